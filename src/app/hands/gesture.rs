//! One press of a button, from down to up.

use egui::{Modifiers, PointerButton, Pos2};
use glam::DVec3;

use super::{GUST, PINCH, Press, SLACK, Tool};
use crate::app::building::gizmo::{self, Handle};
use crate::app::sandbox::Sandbox;
use crate::app::stage::Pane;
use crate::error::Result;
use crate::io::snapshot::{Action, Blade, Gust, Spot, Spout};
use crate::physics::collider::kernel::Form;
use crate::render::{Hit, Struck};
use crate::scene::things::Thing;
use crate::simulation::Numbering;

/// In seconds: how long a still press waits to become a grab, and the least that a gust or a stream lasts.
const HOLD_AFTER: f64 = 0.3;
const LEAST_STREAM: f64 = 0.15;

pub enum Gesture {
    Orbit,
    Pan,
    Gizmo(Handle),
    /// On something, and not yet a drag.
    CachedContact(Found),
    /// `at` is where it is drawn, and `offset` how far that is from where it is.
    Hold {
        at: DVec3,
        offset: DVec3,
    },
    Stream {
        at: DVec3,
        offset: DVec3,
    },
    Cut,
    /// It did all that it does as it began.
    Done,
}

/// What was under the pointer.
pub struct Found {
    at: DVec3,
    offset: DVec3,
    what: What,
}

enum What {
    Particle {
        spot: Spot,
        is_pinned: bool,
    },
    Collider(usize),
    /// A plane is most of the picture, so it counts as empty space.
    Ground,
}

fn find(sandbox: &mut Sandbox, pane: &Pane, at: Pos2) -> Result<Option<Found>> {
    let hit = sandbox.player.pick(pane.number, pane.in_view(at), pane.heights(egui::Vec2::splat(SLACK)).x)?;
    let entries = &sandbox.player.entries;
    Ok(hit.map(|Hit { what, at }| match what {
        Struck::Collider(number) => {
            let is_ground = entries[0].simulation.model().colliders[number].surface.form == Form::Plane;
            Found { at, offset: DVec3::ZERO, what: if is_ground { What::Ground } else { What::Collider(number) } }
        }
        Struck::Particle { figure, body, slot } => {
            let simulation = &entries[figure].simulation;
            let offset = entries[figure].appearance.offset;
            let body = &simulation.model().bodies[body];
            let spot = Spot {
                body: body.name.clone(),
                index: Numbering::vertex_in(body, &simulation.step_state, slot),
                at: at - offset,
            };
            Found { at, offset, what: What::Particle { is_pinned: body.weight(spot.index as usize).is_pinned(), spot } }
        }
    }))
}

impl Gesture {
    pub fn begin(
        sandbox: &mut Sandbox,
        pane: &Pane,
        at: Pos2,
        button: PointerButton,
        modifiers: Modifiers,
    ) -> Result<Self> {
        if modifiers.shift || button == PointerButton::Middle {
            return Ok(Self::Pan);
        } else if modifiers.alt || button != PointerButton::Primary {
            return Ok(Self::Orbit);
        } else if let Some(handle) = gizmo::handle_at(sandbox, pane, at) {
            return Ok(Self::Gizmo(handle));
        }
        let tool = sandbox.hands.tool;
        let found = find(sandbox, pane, at)?;
        let unit = sandbox.unit();
        let up = -sandbox.player.knobs.settings.gravity.normalize_or(DVec3::NEG_Y);
        // With nothing to go by, a tool works over the middle of the fabric, or else of the action.
        let in_the_air = pane.over(sandbox.player.middle(), at);
        let is_solid = |found: &&Found| {
            !matches!(found.what, What::Ground) || found.at.distance(pane.eye()) < in_the_air.distance(pane.eye())
        };
        let solid = found.as_ref().filter(is_solid).map(|found| found.at);
        let offset = found.as_ref().map_or(DVec3::ZERO, |found| found.offset);
        let gesture = match (tool, found) {
            (Tool::Grab, Some(found @ Found { what: What::Particle { .. } | What::Collider(_), .. })) => {
                Self::CachedContact(found)
            }
            (Tool::Pin, Some(Found { what: What::Particle { spot, is_pinned }, .. })) => {
                sandbox.pin(spot, !is_pinned);
                Self::Done
            }
            (Tool::Grab | Tool::Pin, _) => Self::Orbit,
            (Tool::Cut, _) => Self::Cut,
            (Tool::Blow, _) => Self::Stream { at: solid.unwrap_or(in_the_air), offset },
            (Tool::Pour, _) => Self::Stream {
                at: solid.unwrap_or(in_the_air),
                offset: offset - up * solid.map_or(0.0, |_| 0.35 * unit),
            },
            (Tool::Shoot, _) => {
                let target = solid.unwrap_or(in_the_air);
                let path = (target - pane.eye()).clamp_length_max(1.5 * unit) * 0.9;
                let flight = path.length() / (7.0 * unit.sqrt());
                let velocity = path / flight - sandbox.player.knobs.settings.gravity * flight / 2.0;
                sandbox.player.begin(Action::Shoot { from: target - offset - path, velocity, radius: 0.04 * unit });
                Self::Done
            }
        };
        if let Self::Stream { at, offset } = gesture {
            let action = stream(sandbox, pane, at, offset);
            sandbox.player.begin(action);
        }
        sandbox.player.paused &= !matches!(tool, Tool::Blow | Tool::Pour | Tool::Shoot);
        Ok(gesture)
    }
}

/// The action that pours or blows at a point.
fn stream(sandbox: &Sandbox, pane: &Pane, at: DVec3, offset: DVec3) -> Action {
    let unit = sandbox.unit();
    if sandbox.hands.tool == Tool::Pour {
        Action::Pour(Spout { stuff: sandbox.hands.stuff, at: at - offset, radius: 0.01 * unit })
    } else {
        let velocity = (at - pane.eye()).normalize_or_zero() * 8.0 * unit.sqrt();
        Action::Blow(Gust { through: at - offset, velocity, radius: pane.metres(GUST, at) })
    }
}

impl Press {
    pub(super) fn move_to(&mut self, sandbox: &mut Sandbox, pane: &Pane, to: Pos2, now: f64) {
        if let Gesture::CachedContact(Found { at, offset, what }) = &self.gesture
            && (self.is_drag || now - self.since[0] > HOLD_AFTER)
        {
            match what {
                What::Particle { spot, .. } => {
                    sandbox.player.begin(Action::Grab { spot: spot.clone(), radius: pane.metres(PINCH, *at) })
                }
                What::Collider(collider) => sandbox.player.begin(Action::Lift { collider: *collider, at: *at }),
                What::Ground => {}
            }
            self.gesture = Gesture::Hold { at: *at, offset: *offset };
        }
        // What was picked may be a little aside from the pointer, and must not jump to it.
        let carried = |at: DVec3| at + pane.beside(at, to) - pane.beside(at, self.from);
        match &self.gesture {
            _ if to == self.to => {}
            Gesture::Orbit => sandbox.player.camera(1.0).orbit(pane.heights(to - self.to)),
            Gesture::Pan => sandbox.player.camera(1.0).pan(pane.heights(to - self.to)),
            Gesture::Gizmo(handle) => handle.drag(sandbox, pane, self.from, to),
            Gesture::Hold { at, offset } => sandbox.player.act(Action::Move(carried(*at) - offset)),
            Gesture::Stream { at, offset } => {
                let action = stream(sandbox, pane, at + pane.over(*at, to) - pane.over(*at, self.from), *offset);
                sandbox.player.act(action)
            }
            Gesture::CachedContact(_) | Gesture::Cut | Gesture::Done => {}
        }
    }

    pub(super) fn end(&self, sandbox: &mut Sandbox, pane: &Pane) -> Result<()> {
        match &self.gesture {
            Gesture::Orbit if !self.is_drag && self.button == PointerButton::Primary => sandbox.selection = None,
            Gesture::CachedContact(Found { what: What::Particle { spot, .. }, .. }) => {
                sandbox.selection = sandbox.player.scene.file.body_named(&spot.body)
            }
            Gesture::CachedContact(Found { what: What::Collider(number), .. }) => {
                sandbox.selection = Some(Thing { kind: "collider", number: *number })
            }
            Gesture::Hold { .. } | Gesture::Stream { .. } => {
                sandbox.hands.release_at = Some(self.since[1] + LEAST_STREAM)
            }
            Gesture::Cut if self.is_drag => {
                let offset =
                    find(sandbox, pane, self.from.lerp(self.to, 0.5))?.map_or(DVec3::ZERO, |found| found.offset);
                sandbox.player.begin(Action::Cut(Blade {
                    from: pane.eye() - offset,
                    edges: [self.from, self.to].map(|at| pane.ray(at)),
                }));
            }
            _ => {}
        }
        Ok(())
    }
}
