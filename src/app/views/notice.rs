//! The cards over the viewport that report a blow-up, an error or a success.

use std::time::Duration;

use egui::{Align2, Color32, Rect, RichText, Ui, vec2};

use crate::app::command::Command;
use crate::app::layout::Layout;
use crate::app::state::AppState;
use crate::app::theme;
use crate::scene::lab::PanelControl;

const TOAST_LASTS: Duration = Duration::from_secs(5);

pub fn show(ui: &Ui, viewport: Rect, state: &AppState, commands: &mut Vec<Command>) {
    let player = &state.player;
    let blow_up = player.runs[0].blow_up.as_ref().filter(|_| player.has_blown_up()).map(ToString::to_string);
    let toast = state.toast.as_ref().filter(|(_, since)| since.elapsed() <= TOAST_LASTS);
    if blow_up.is_none() && player.error.is_none() && toast.is_none() {
        return;
    }
    let top = if Layout::of(ui.ctx()).docks_cards { 10.0 } else { 86.0 };
    let width = (viewport.width() - 50.0).clamp(100.0, 420.0);
    let area =
        egui::Area::new(egui::Id::unique("notice")).pivot(Align2::LEFT_TOP).fixed_pos(viewport.min + vec2(12.0, top));
    area.order(egui::Order::Foreground).show(ui.ctx(), |ui| {
        let choices = ["Start again", "Start again with half the timestep"];
        if let Some(choice) = blow_up.and_then(|message| card(ui, width, &message, theme::ERROR, &choices)) {
            let mut settings = player.settings.clone();
            settings.solver.dt /= 2.0;
            commands.extend((choice == 1).then_some(Command::SetControl(PanelControl::Dt, settings)));
            commands.push(Command::Reset);
        }
        if player.error.as_ref().and_then(|message| card(ui, width, message, theme::ERROR, &["Dismiss"])).is_some() {
            commands.push(Command::DismissError);
        }
        if let Some((news, _)) = toast {
            card(ui, width, news, theme::SUCCESS, &[]);
            ui.request_repaint_after_secs(0.5);
        }
    });
}

/// Shows a card, and returns which of its buttons was clicked.
fn card(ui: &mut Ui, width: f32, message: &str, color: Color32, buttons: &[&str]) -> Option<usize> {
    let contents = |ui: &mut Ui| {
        ui.set_max_width(width);
        ui.label(RichText::new(sentence(message)).color(color));
        let clicked = |ui: &mut Ui| Vec::from_iter(buttons.iter().map(|label| ui.button(*label).clicked()));
        (!buttons.is_empty()).then(|| ui.horizontal_wrapped(clicked).inner)?.iter().position(|&is_clicked| is_clicked)
    };
    theme::card().inner_margin(12).stroke((1.0, color)).show(ui, contents).inner
}

/// Gives a message a capital and a full stop. One that starts with a file's name keeps its case.
fn sentence(message: &str) -> String {
    let starts_with_a_word =
        message.split(' ').next().is_some_and(|word| word.chars().all(|letter| letter.is_ascii_alphabetic()));
    let (first, rest) = message.split_at(usize::from(starts_with_a_word && !message.is_empty()));
    format!("{}{rest}{}", first.to_uppercase(), if message.ends_with('?') { "" } else { "." })
}
