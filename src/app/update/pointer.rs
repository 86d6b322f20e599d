//! Turns the pointer's presses, drags and releases into moves of the camera, edits, or actions of a tool.

use egui::{Event, Modifiers, PointerButton, Pos2};
use glam::DVec3;

use super::changes::begin_action;
use super::{brush, editing, join};
use crate::app::command::PointerInput;
use crate::app::gizmo::Handle;
use crate::app::playback::{Request, drawing};
use crate::app::state::AppState;
use crate::app::tools::{Aim, GRAB_RADIUS, GUST_RADIUS, Gesture, Part, Press, Tool, ToolSettings};
use crate::app::viewport::Pane;
use crate::error::Result;
use crate::io::snapshot::{Action, Blade, Gust, Hand, Spot, Spout};
use crate::physics::collider::kernel::Form;
use crate::render::{Hit, PickTarget};
use crate::scene::things::Thing;
use crate::simulation::Numbering;

/// How long a still press waits to become a grab, and the least that a gust or a stream lasts, in seconds.
const HOLD_AFTER: f64 = 0.3;
const LEAST_STREAM: f64 = 0.15;
/// How near to the pointer a body must be to be picked, in points of the screen.
const PICK_RADIUS: f32 = 7.5;

/// Takes the events in order, since a slow frame may hold a whole gesture.
pub fn follow(state: &mut AppState, input: &PointerInput) -> Result<()> {
    let panes = &input.panes;
    let now = input.time;
    if let Some(fingers) = input.fingers {
        return move_camera(state, panes, fingers);
    }
    let mut latest = None;
    for event in &input.events {
        match (event, &state.tools.press) {
            (&Event::PointerButton { pos, button, pressed: true, modifiers }, None) => {
                let Some(pane) = panes.iter().find(|pane| pane.rect.contains(pos)) else { continue };
                release_tool_if_due(state, f64::MAX);
                let gesture = begin(state, pane, pos, button, modifiers)?;
                let simulated_start = state.player.leader().session.time();
                state.tools.press = Some(Press {
                    button,
                    pane: pane.number,
                    from: pos,
                    to: pos,
                    is_drag: false,
                    real_start: now,
                    simulated_start,
                    gesture,
                });
            }
            (&Event::PointerMoved(to), Some(_)) => latest = Some(to),
            (&Event::PointerButton { pos, button, pressed: false, .. }, Some(press)) if press.button == button => {
                latest = None;
                drag(state, panes, pos, now);
                release(state, panes)?;
            }
            _ => {}
        }
    }
    if let Some(press) = &state.tools.press {
        // The event of a release is lost if the window loses the focus.
        let is_down = input.state.button_down(press.button);
        drag(state, panes, latest.unwrap_or(press.to), now);
        if !is_down {
            release(state, panes)?;
        }
    }
    let run = state.player.leader();
    // A file that was saved in the middle of a gesture opens with its tool still in use.
    let is_abandoned = run.session.hand != Hand::Idle && !run.is_replaying() && run.requests.is_empty();
    if is_abandoned && state.tools.press.is_none() {
        state.tools.release_at.get_or_insert(0.0);
    }
    // After a rewind, a release would discard the rest of the timeline.
    if run.requests.back().map_or(run.is_replaying(), |request| matches!(request, Request::Seek(_))) {
        state.tools.release_at = None;
    }
    release_tool_if_due(state, if state.player.paused { f64::MAX } else { run.session.time() });
    Ok(())
}

/// Two fingers orbit and three pan. They end what the first finger began, but make no cut and no selection.
fn move_camera(state: &mut AppState, panes: &[Pane], fingers: egui::MultiTouchInfo) -> Result<()> {
    state.tools.press.take_if(|press| !matches!(press.gesture, Gesture::Hold(_) | Gesture::Stream(_)));
    release(state, panes)?;
    release_tool_if_due(state, f64::MAX);
    let camera = state.player.camera(1.0);
    let drag = panes[0].heights(fingers.translation_delta);
    if fingers.num_touches == 2 {
        camera.orbit(drag)
    } else {
        camera.pan(drag)
    }
    camera.zoom(fingers.zoom_delta);
    Ok(())
}

fn release_tool_if_due(state: &mut AppState, time: f64) {
    if state.tools.release_at.take_if(|due| *due <= time).is_some() {
        state.player.act(Action::Release);
    }
}

/// Finds what is under the pointer. A plane is most of the picture, so it is no part, and counts as empty space.
fn pick(state: &mut AppState, pane: &Pane, at: Pos2) -> Result<Option<(Aim, Option<Part>)>> {
    let radius = pane.heights(egui::Vec2::splat(PICK_RADIUS)).x;
    let hit = drawing::pick(&mut state.player, pane.number, pane.in_view(at), radius)?;
    let runs = &state.player.runs;
    Ok(hit.map(|Hit { what, at }| match what {
        PickTarget::Collider(number) => {
            let is_ground = runs[0].session.model().colliders[number].surface.form == Form::Plane;
            (Aim { at, offset: DVec3::ZERO }, (!is_ground).then_some(Part::Collider(number)))
        }
        PickTarget::Particle { figure, body, slot } => {
            let session = &runs[figure].session;
            let offset = runs[figure].appearance.offset;
            let Some(body) = session.model().bodies.get(body) else {
                let name = session.model().rigid.bodies[slot as usize].name.clone();
                return (Aim { at, offset }, Some(Part::Rigid(Spot { body: name, index: 0, at: at - offset })));
            };
            let index = Numbering::vertex_in(body, &session.step_state, slot);
            let spot = Spot { body: body.name.clone(), index, at: at - offset };
            (Aim { at, offset }, Some(Part::Particle { spot, is_pinned: body.weight(index as usize).is_pinned() }))
        }
    }))
}

/// Decides what a press of a button does, by the tool and by what is under the pointer.
fn begin(state: &mut AppState, pane: &Pane, at: Pos2, button: PointerButton, keys: Modifiers) -> Result<Gesture> {
    if keys.shift || button == PointerButton::Middle {
        return Ok(Gesture::Pan);
    } else if keys.alt || button != PointerButton::Primary {
        return Ok(Gesture::Orbit);
    } else if let Some((gizmo, part)) = state.gizmo().and_then(|gizmo| Some((gizmo, gizmo.part_at(pane, at)?))) {
        return Ok(Gesture::Gizmo(Handle::new(gizmo, part, state.scene(), &state.player.built).into()));
    }
    let tool = state.tools.tool;
    let picked = pick(state, pane, at)?;
    let unit = state.unit();
    let up = -state.player.settings.solver.gravity.normalize_or(DVec3::NEG_Y);
    // With nothing under the pointer, a tool works in the upright plane through the middle of the scene.
    let in_the_air = pane.in_upright_plane(state.player.middle(), at);
    let is_near = |aim: &Aim| aim.at.distance(pane.eye()) < in_the_air.distance(pane.eye());
    let solid = picked.filter(|(aim, part)| part.is_some() || is_near(aim));
    let mut aim = solid.as_ref().map_or(Aim { at: in_the_air, offset: DVec3::ZERO }, |(aim, _)| *aim);
    if tool == Tool::Pour && solid.is_some() {
        aim.offset -= up * (0.35 * unit);
    }
    let gesture = match (tool, solid.and_then(|(_, part)| part)) {
        (Tool::Grab, Some(part)) => Gesture::Pressed(aim, part),
        (Tool::Pin, Some(Part::Particle { spot, is_pinned })) => {
            editing::pin(state, spot, !is_pinned);
            Gesture::Done
        }
        (Tool::Pin, Some(Part::Rigid(spot))) => {
            join::pin(state, &spot)?;
            Gesture::Done
        }
        (Tool::Paint, Some(Part::Particle { spot, .. })) => Gesture::Stroke(spot.body, aim.offset, vec![at]),
        (Tool::Join, Some(Part::Particle { spot, .. } | Part::Rigid(spot))) => Gesture::Join(spot, aim),
        (Tool::Grab | Tool::Pin | Tool::Paint | Tool::Join, _) => Gesture::Orbit,
        (Tool::Cut, _) => Gesture::Cut,
        (Tool::Blow | Tool::Pour, _) => {
            begin_action(state, stream(state, pane, aim.at, aim.offset));
            Gesture::Stream(aim)
        }
        (Tool::Shoot, _) => {
            let path = (aim.at - pane.eye()).clamp_length_max(1.5 * unit) * 0.9;
            let flight = path.length() / (7.0 * unit.sqrt());
            let velocity = path / flight - state.player.settings.solver.gravity * flight / 2.0;
            begin_action(
                state,
                Action::Shoot {
                    from: aim.at - aim.offset - path,
                    velocity,
                    radius: state.shot_radius(),
                    mass: Some(state.shot_mass()),
                },
            );
            Gesture::Done
        }
    };
    state.player.paused &= !matches!(tool, Tool::Blow | Tool::Pour | Tool::Shoot);
    Ok(gesture)
}

fn drag(state: &mut AppState, panes: &[Pane], to: Pos2, now: f64) {
    let Some(mut press) = state.tools.press.take() else { return };
    let pane = &panes[press.pane.min(panes.len() - 1)];
    press.is_drag |= press.from.distance(to) > 3.0;
    if let Gesture::Pressed(aim, part) = &press.gesture
        && (press.is_drag || now - press.real_start > HOLD_AFTER)
    {
        let hold = match part {
            Part::Particle { spot, .. } | Part::Rigid(spot) => {
                Action::Grab { spot: spot.clone(), radius: pane.metres(GRAB_RADIUS, aim.at) }
            }
            Part::Collider(collider) => Action::Lift { collider: *collider, at: aim.at },
        };
        begin_action(state, hold);
        press.gesture = Gesture::Hold(*aim);
    }
    // What was picked may be a little aside from the pointer, and must not jump to it.
    let carried = |at: DVec3| at + pane.at_depth_of(at, to) - pane.at_depth_of(at, press.from);
    match &mut press.gesture {
        _ if to == press.to => {}
        Gesture::Orbit => state.player.camera(1.0).orbit(pane.heights(to - press.to)),
        Gesture::Pan => state.player.camera(1.0).pan(pane.heights(to - press.to)),
        Gesture::Gizmo(handle) => editing::set_edited_scene(state, handle.drag(state.unit(), pane, press.from, to)),
        Gesture::Hold(Aim { at, offset }) => state.player.act(Action::Move(carried(*at) - *offset)),
        Gesture::Stream(Aim { at, offset }) => {
            let moved = *at + pane.in_upright_plane(*at, to) - pane.in_upright_plane(*at, press.from);
            state.player.act(stream(state, pane, moved, *offset))
        }
        Gesture::Stroke(.., path) => path.push(to),
        Gesture::Pressed(..) | Gesture::Cut | Gesture::Join(..) | Gesture::Done => {}
    }
    state.tools.press = Some(Press { to, ..press });
}

fn release(state: &mut AppState, panes: &[Pane]) -> Result<()> {
    let Some(press) = state.tools.press.take() else { return Ok(()) };
    let pane = &panes[press.pane.min(panes.len() - 1)];
    let scene = &state.player.scene.description;
    match press.gesture {
        Gesture::Orbit if !press.is_drag && press.button == PointerButton::Primary => state.selection = None,
        Gesture::Pressed(_, Part::Particle { spot, .. } | Part::Rigid(spot)) => {
            state.selection = scene.body_named(&spot.body)
        }
        Gesture::Pressed(_, Part::Collider(number)) => state.selection = Some(Thing { kind: "collider", number }),
        Gesture::Hold(_) | Gesture::Stream(_) => state.tools.release_at = Some(press.simulated_start + LEAST_STREAM),
        Gesture::Cut if press.is_drag => {
            let offset = pick(state, pane, press.from.lerp(press.to, 0.5))?.map_or(DVec3::ZERO, |(aim, _)| aim.offset);
            let edges = [press.from, press.to].map(|at| pane.ray(at));
            begin_action(state, Action::Cut(Blade { from: pane.eye() - offset, edges }));
        }
        Gesture::Stroke(body, offset, path) => brush::paint(state, pane, &body, offset, &path)?,
        Gesture::Join(from, Aim { at, offset }) if press.is_drag => {
            let to = match pick(state, pane, press.to)? {
                Some((_, Some(Part::Particle { spot, .. } | Part::Rigid(spot)))) => Ok(spot),
                Some((aim, Some(Part::Collider(_)))) => Err(aim.at),
                _ => Err(pane.at_depth_of(at, press.to) - offset),
            };
            join::add(state, &from, to)?;
        }
        _ => {}
    }
    Ok(())
}

/// The action that pours or blows at a point.
fn stream(state: &AppState, pane: &Pane, at: DVec3, offset: DVec3) -> Action {
    let unit = state.unit();
    let ToolSettings { stuff, flow, strength, .. } = state.tools.settings;
    if state.tools.tool == Tool::Pour {
        Action::Pour(Spout { stuff, at: at - offset, radius: 0.01 * unit, rate: flow })
    } else {
        let velocity = (at - pane.eye()).normalize_or_zero() * 8.0 * strength * unit.sqrt();
        Action::Blow(Gust { through: at - offset, velocity, radius: pane.metres(GUST_RADIUS, at) })
    }
}
