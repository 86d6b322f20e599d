//! The viewport's own interface: pointer input, and what is drawn over the scene.

use egui::{Align2, CursorIcon, Event, Pos2, Response, Stroke, Ui};

use super::{annotations, gizmo};
use crate::app::command::{Command, PointerInput};
use crate::app::state::AppState;
use crate::app::theme;
use crate::app::tools::{GRAB_RADIUS, GUST_RADIUS, Gesture, Press, Tool, Tools};
use crate::app::viewport::Pane;

pub fn read_pointer(ui: &Ui, viewport: &Response, panes: Vec<Pane>, commands: &mut Vec<Command>) {
    let is_covered = |at: Pos2| ui.layer_id_at(at).is_some_and(|layer| layer != ui.layer_id());
    let is_on_viewport = |at: Pos2| viewport.rect.contains(at) && !is_covered(at);
    let fingers = ui.multi_touch().filter(|fingers| is_on_viewport(fingers.start_pos));
    let mut input = ui.input(|input| PointerInput {
        events: input.events.clone(),
        state: input.pointer.clone(),
        fingers,
        time: input.time,
        panes,
    });
    input.events.retain(|event| !matches!(event, Event::PointerButton { pos, pressed: true, .. } if is_covered(*pos)));
    commands.push(Command::Pointer(input.into()));
    let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp());
    commands.extend((viewport.hovered() && fingers.is_none()).then_some(Command::Zoom(zoom)));
}

/// Draws the gizmo and the annotations, and then the tool's cursor, gesture and hint.
pub fn show(ui: &Ui, viewport: &Response, panes: &[Pane], state: &AppState) {
    let player = &state.player;
    for pane in panes {
        let painter = ui.painter_at(pane.rect);
        gizmo::show(&painter, pane, state, viewport.hover_pos());
        painter.vline(pane.rect.left(), pane.rect.y_range(), (2.0 * pane.number as f32, theme::PANEL));
        annotations::show(painter, *pane, player);
    }
    let Tools { tool, press, settings, .. } = &state.tools;
    let painter = ui.painter_at(viewport.rect);
    let is_holding = matches!(press, Some(Press { gesture: Gesture::Hold(_), .. }));
    if let Some(at) = viewport.hover_pos().or(press.as_ref().map(|press| press.to)) {
        ui.set_cursor_icon(match tool {
            Tool::Grab if is_holding => CursorIcon::Grabbing,
            Tool::Grab => CursorIcon::Default,
            _ => CursorIcon::Crosshair,
        });
        let ring = match tool {
            Tool::Blow => Some(GUST_RADIUS),
            Tool::Paint => Some(settings.brush_radius as f32),
            _ => is_holding.then_some(GRAB_RADIUS / 2.0),
        };
        // A light line on a dark one shows against any backdrop.
        for stroke in [(2.6, theme::PANEL.gamma_multiply(0.5)), (1.2, theme::TEXT)] {
            painter.extend(ring.map(|radius| egui::Shape::circle_stroke(at, radius, stroke)));
        }
    }
    match press {
        Some(Press { gesture: Gesture::Cut | Gesture::Join(..), from, to, .. }) => {
            painter.line_segment([*from, *to], Stroke::new(2.0, theme::MARK));
        }
        Some(Press { gesture: Gesture::Stroke(.., path), .. }) => {
            let dab =
                |&at| egui::Shape::circle_filled(at, settings.brush_radius as f32, theme::MARK.gamma_multiply(0.12));
            painter.extend(path.iter().map(dab));
        }
        _ => {}
    }
    let hint = |text: &str, color| panes[0].chip(&painter, Align2::CENTER_BOTTOM, text, color);
    if let Some(share) = player.pre_roll_progress() {
        hint(&format!("Pre-roll: sewing and dressing, {:.0}%", 100.0 * share), theme::ACCENT);
    } else if is_holding && player.paused {
        hint("Nothing moves while it is paused. Space plays.", theme::ACCENT);
    } else if *tool == Tool::Grab && player.leader().session.bodies().count() == 0 {
        hint("Drop a figure or a garment here, choose something from Add, or pour some sand", theme::ACCENT);
    } else if panes.len() == 1 && player.scene.description.lab.plots.is_empty() && player.view.overlay.is_none() {
        let action = state.gizmo().map_or(tool.hint(), |gizmo| gizmo.mode.hint());
        let text = if theme::is_touch(ui.ctx()) {
            let action = action.replace("Click", "Tap").replace("click", "tap").replace("the button", "a finger");
            format!("{action}\nTwo fingers orbit and zoom")
        } else {
            format!("{action}  ·  Right-drag orbits  ·  Scroll zooms  ·  F1 helps")
        };
        hint(&text, theme::FAINT);
    }
}
