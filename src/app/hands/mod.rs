//! What the pointer does on the stage: it moves the camera or the gizmo, or becomes a tool's actions.

mod gesture;
mod tool;

use egui::{Align2, CursorIcon, Event, PointerButton, Pos2, Response, Stroke, Ui};

use self::gesture::Gesture;
pub use self::tool::{Tool, toolbar};
use super::entry::Request;
use super::sandbox::Sandbox;
use super::stage::Pane;
use super::theme;
use crate::error::Result;
use crate::io::snapshot::{Action, Hand, Stuff};

/// In points of the screen: how near a body must be to be picked, and the radii of a pinch and of a gust.
const SLACK: f32 = 7.5;
const PINCH: f32 = 22.0;
const GUST: f32 = 70.0;

pub struct Hands {
    pub tool: Tool,
    pub stuff: Stuff,
    press: Option<Press>,
    /// The simulated time at which the hand is to let go, so that a click lasts long enough to do something.
    release_at: Option<f64>,
}

/// A button that is down.
struct Press {
    button: PointerButton,
    pane: usize,
    from: Pos2,
    to: Pos2,
    /// Whether it has moved far enough to be no click.
    is_drag: bool,
    /// When it began: for the user, and in the simulation.
    since: [f64; 2],
    gesture: Gesture,
}

impl Default for Hands {
    fn default() -> Self {
        Self { tool: Tool::Grab, stuff: Stuff::Sand, press: None, release_at: None }
    }
}

impl Hands {
    /// Call when what it was doing no longer exists.
    pub fn drop_everything(&mut self) {
        (self.press, self.release_at) = (None, None);
    }
}

/// Events are taken in order, since a slow frame may hold a whole gesture.
pub fn follow(ui: &Ui, stage: &Response, panes: &[Pane], sandbox: &mut Sandbox) -> Result<()> {
    let (events, now) = ui.input(|input| (input.events.clone(), input.time));
    let is_free = |at: Pos2| ui.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id());
    let mut latest = None;
    for event in events {
        match (event, &sandbox.hands.press) {
            (Event::PointerButton { pos, button, pressed: true, modifiers }, None) if is_free(pos) => {
                let Some(pane) = panes.iter().find(|pane| pane.rect.contains(pos)) else { continue };
                let_go(sandbox, f64::MAX);
                let gesture = Gesture::begin(sandbox, pane, pos, button, modifiers)?;
                let since = [now, sandbox.player.leader().simulation.time()];
                sandbox.hands.press =
                    Some(Press { button, pane: pane.number, from: pos, to: pos, is_drag: false, since, gesture });
            }
            (Event::PointerMoved(to), Some(_)) => latest = Some(to),
            (Event::PointerButton { pos, button, pressed: false, .. }, Some(press)) if press.button == button => {
                latest = None;
                drag(sandbox, panes, pos, now);
                release(sandbox, panes)?;
            }
            _ => {}
        }
    }
    if let Some(press) = &sandbox.hands.press {
        // A release can be lost with the focus.
        let is_down = ui.input(|input| input.pointer.button_down(press.button));
        drag(sandbox, panes, latest.unwrap_or(press.to), now);
        if !is_down {
            release(sandbox, panes)?;
        }
    }
    let player = &sandbox.player;
    let entry = sandbox.player.leader();
    // A file can have been saved in the middle of a gesture.
    let is_abandoned = entry.simulation.hand != Hand::Idle && !entry.is_replaying() && entry.requests.is_empty();
    if is_abandoned && sandbox.hands.press.is_none() {
        sandbox.hands.release_at.get_or_insert(0.0);
    }
    // Once it has been wound back, letting go would forget all that followed.
    if entry.requests.back().map_or(entry.is_replaying(), |request| matches!(request, Request::Seek(_))) {
        sandbox.hands.release_at = None;
    }
    let_go(sandbox, if player.paused { f64::MAX } else { player.leader().simulation.time() });
    if stage.hovered() {
        sandbox
            .player
            .camera(1.0)
            .zoom(ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp()));
    }
    Ok(())
}

fn drag(sandbox: &mut Sandbox, panes: &[Pane], to: Pos2, now: f64) {
    let Some(mut press) = sandbox.hands.press.take() else { return };
    press.is_drag |= press.from.distance(to) > 3.0;
    press.move_to(sandbox, &panes[press.pane.min(panes.len() - 1)], to, now);
    sandbox.hands.press = Some(Press { to, ..press });
}

fn release(sandbox: &mut Sandbox, panes: &[Pane]) -> Result<()> {
    sandbox.hands.press.take().map_or(Ok(()), |press| press.end(sandbox, &panes[press.pane.min(panes.len() - 1)]))
}

fn let_go(sandbox: &mut Sandbox, time: f64) {
    if sandbox.hands.release_at.take_if(|due| *due <= time).is_some() {
        sandbox.player.act(Action::Release);
    }
}

/// The tool's cursor and hint, and what it is in the middle of.
pub fn show(ui: &Ui, stage: &Response, panes: &[Pane], sandbox: &Sandbox) {
    let (Hands { tool, press, .. }, painter) = (&sandbox.hands, ui.painter_at(stage.rect));
    let is_holding = matches!(press, Some(Press { gesture: Gesture::Hold { .. }, .. }));
    if let Some(at) = stage.hover_pos().or(press.as_ref().map(|press| press.to)) {
        ui.set_cursor_icon(match tool {
            Tool::Grab if is_holding => CursorIcon::Grabbing,
            Tool::Grab => CursorIcon::Default,
            _ => CursorIcon::Crosshair,
        });
        let ring = Some(GUST).filter(|_| *tool == Tool::Blow).or(is_holding.then_some(PINCH / 2.0));
        painter
            .extend(ring.map(|radius| egui::Shape::circle_stroke(at, radius, (1.2, theme::TEXT.gamma_multiply(0.6)))));
    }
    if let Some(Press { gesture: Gesture::Cut, from, to, .. }) = press {
        painter.line_segment([*from, *to], Stroke::new(2.0, theme::TROUBLE));
    }
    if is_holding && sandbox.player.paused {
        panes[0].chip(&painter, Align2::CENTER_BOTTOM, "Nothing moves while it is paused. Space plays.", theme::ACCENT);
    } else if *tool == Tool::Grab && sandbox.player.leader().simulation.bodies().count() == 0 {
        panes[0].chip(&painter, Align2::CENTER_BOTTOM, "Choose something from Add, or pour some sand", theme::ACCENT);
    } else if panes.len() == 1
        && sandbox.player.scene.file.lab.plots.is_empty()
        && sandbox.player.picture.overlay.is_none()
    {
        panes[0].chip(
            &painter,
            Align2::CENTER_BOTTOM,
            &format!("{}  ·  Right-drag orbits  ·  Scroll zooms", tool.hint()),
            theme::FAINT,
        );
    }
}
