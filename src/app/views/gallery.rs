//! The built-in scenes, as cards. `assets/thumbnails/make` draws their pictures.

use egui::{Align2, Color32, ColorImage, FontId, Modal, Rect, Response, Sense, TextureHandle, Ui, vec2};

use crate::app::command::Command;
use crate::app::layout::Layout;
use crate::app::state::{AppState, CloseReason};
use crate::app::theme;
use crate::io::scene::{BUILT_IN, Scene};

macro_rules! embed {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!("../../../assets/thumbnails/", $name, ".webp")))),*]
    };
}

/// Each scene's picture.
pub const THUMBNAILS: &[(&str, &[u8])] = embed![
    "cascade" "fountain" "sheet" "drape" "flag" "tablecloth" "swatches" "cusick" "bias" "skirt" "sewing" "walk"
    "cape" "shirt" "tear" "balloon" "parachute" "whirlwind" "hammock" "hourglass" "dam" "downpour" "drops" "folding"
    "layers" "ribbon" "towel" "knot" "scarf" "stack" "marbles" "pendulums" "pulley" "cluster"
    "trampoline" "dominoes" "wrecking" "raft" "waterwheel"
    "spring" "orbit" "polygon" "timestep" "convergence" "interpolation" "jitter" "spiral" "bounce"
    "bullet" "far" "springs" "substeps" "book" "eight" "planets" "galaxy"
];
/// The built-in scenes from this one on are lessons.
const FIRST_LESSON: &str = "spring";
const PICTURE: egui::Vec2 = vec2(176.0, 110.0);
const CAPTION: f32 = 26.0;

#[derive(Clone)]
struct Card {
    name: &'static str,
    title: String,
    about: String,
    is_lesson: bool,
    picture: TextureHandle,
}

fn decode(bytes: &[u8]) -> Option<ColorImage> {
    let picture = image::load_from_memory(bytes).ok()?.into_rgb8();
    Some(ColorImage::from_rgb([picture.width(), picture.height()].map(|side| side as usize), &picture))
}

fn cards(ui: &Ui) -> Vec<Card> {
    let id = egui::Id::unique("cards");
    ui.data(|data| data.get_temp(id)).unwrap_or_else(|| {
        let first_lesson = BUILT_IN.iter().take_while(|(name, _)| *name != FIRST_LESSON).count();
        let cards = Vec::from_iter(BUILT_IN.iter().enumerate().filter_map(|(nth, &(name, text))| {
            let file = Scene::named(name, text, &[]).ok()?.description;
            let picture = THUMBNAILS.iter().find(|(own, _)| *own == name).and_then(|(_, bytes)| decode(bytes))?;
            let picture = ui.load_texture(name, picture, Default::default());
            Some(Card { name, title: file.title, about: file.about, is_lesson: nth >= first_lesson, picture })
        }));
        ui.data_mut(|data| data.insert_temp(id, cards.clone()));
        cards
    })
}

fn card(ui: &mut Ui, size: egui::Vec2, Card { name, title, about, picture, .. }: &Card) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(size.x, size.y + CAPTION), Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 6, ui.style().interact(&response).bg_fill);
    let corners = egui::CornerRadius { nw: 6, ne: 6, sw: 0, se: 0 };
    egui::Image::new(picture).corner_radius(corners).paint_at(ui, Rect::from_min_size(rect.min, size));
    let middle = rect.left_bottom() - vec2(0.0, CAPTION / 2.0);
    let color = if response.hovered() { Color32::WHITE } else { theme::TEXT };
    painter.text(middle + vec2(9.0, 0.0), Align2::LEFT_CENTER, title, FontId::proportional(13.0), color);
    response.on_hover_text(format!("{about}\n\nmuslin {name}"))
}

pub fn show(ui: &Ui, state: &AppState, commands: &mut Vec<Command>) {
    if !state.dialogs.shows_gallery {
        return;
    }
    let cards = cards(ui);
    let margins = if Layout::of(ui.ctx()).is_narrow { vec2(44.0, 110.0) } else { vec2(90.0, 130.0) };
    let room = (ui.content_rect().size() - margins).max(vec2(100.0, 0.0));
    let columns = (room.x / (PICTURE.x + 8.0)).floor().clamp(2.0, 6.0);
    let size = PICTURE * ((room.x / columns - 8.0) / PICTURE.x).min(1.0);
    let mut chosen = None;
    let shown = Modal::new(egui::Id::unique("gallery")).show(ui.ctx(), |ui| {
        ui.spacing_mut().item_spacing = vec2(8.0, 8.0);
        ui.set_width(columns * (size.x + 8.0) + 4.0);
        let heading = |ui: &mut Ui| ui.heading("Scenes");
        let is_closed = egui::Sides::new().show(ui, heading, |ui| ui.button("Close").clicked()).1;
        egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            for are_lessons in [false, true] {
                if are_lessons {
                    ui.heading("Lessons");
                }
                ui.horizontal_wrapped(|ui| {
                    for each in cards.iter().filter(|each| each.is_lesson == are_lessons) {
                        chosen = card(ui, size, each).clicked().then_some(each.name).or(chosen);
                    }
                });
            }
        });
        is_closed
    });
    commands.push(Command::ShowGallery(!shown.inner && !shown.should_close() && chosen.is_none()));
    commands.extend(chosen.map(|name| Command::RequestClose(CloseReason::Open(name.into()))));
}
