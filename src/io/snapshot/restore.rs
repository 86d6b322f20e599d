//! Puts a simulation in the state of a snapshot.

use super::Snapshot;
use super::contacts::touches;
use super::state::BodyState;
use crate::error::{Error, Result};
use crate::geometry;
use crate::math::Vec3;
use crate::physics::tear::Tears;
use crate::scene::description::MOST_SUBSTEPS;
use crate::scene::settings::Settings;
use crate::simulation::Simulation;
use crate::text::grouped;
use crate::world::{Body, Placement, Shift, StepState};

impl Simulation {
    /// Restores a snapshot; or with none, returns to the model's start under `settings`.
    pub(crate) fn start_from(&mut self, snapshot: Option<&Snapshot>, settings: Settings) -> Result<()> {
        self.backend.take_measurements(true)?;
        match snapshot {
            Some(snapshot) => self.restore_stored(snapshot),
            None => self.restart(settings),
        }
    }

    fn restore_stored(&mut self, snapshot: &Snapshot) -> Result<()> {
        let model = self.model().clone();
        let misfit = |name: &str, cause: String| {
            Error::at("", format!("the snapshot's `{name}` {cause}; change only what leaves the bodies as they were"))
        };
        let saved = |body: &Body| snapshot.bodies.iter().find(|saved| saved.name == body.name);
        let shift = snapshot
            .shift
            .filter(|&(number, _)| model.colliders.get(number).is_some_and(|each| each.track.offset.is_some()));
        let mut step_state = StepState {
            step: snapshot.step,
            since: (snapshot.since.0.min(snapshot.step), snapshot.since.1),
            shift: shift.map(|(collider, to)| Shift { collider, from: to, to }),
            ..StepState::start(snapshot.settings)
        };
        let mut tears = model.coupled.tearing.whole();
        for (body, saved) in model.bodies.iter().filter_map(|body| Some((body, saved(body)?))) {
            if let Placement::Reserve(nth, _) = body.initial.placement {
                step_state.added[nth] = saved.particles.len().min(body.slots as usize) as u32;
            }
            tear(body, saved, &mut tears)
                .ok_or_else(|| misfit(&body.name, "has tears that do not fit the scene".into()))?;
            let has = saved.particles.len() as u64;
            let takes = (body.live(&step_state).count() + saved.born.len()) as u64;
            if has != takes {
                let cause = format!("has {} particles, and the scene makes {}", grouped(has), grouped(takes));
                return Err(misfit(&body.name, cause));
            }
        }

        // Carried velocities belong to the substep that they were saved under, except before the first.
        step_state.substeps = match snapshot.substeps.filter(|_| !step_state.is_first_step()) {
            Some(count) if (1..=MOST_SUBSTEPS).contains(&count) => count,
            Some(count) => return Err(Error::at("", format!("the snapshot is damaged: no step has {count} substeps"))),
            None => step_state.fitted(&model)?.substeps,
        };
        self.backend.write_rigid(&snapshot.rigid.restored(&model)?)?;
        self.backend.write_tears(&tears)?;
        self.backend.write_contact_cache(&touches(&model, &step_state, &tears, snapshot))?;
        for (number, body) in model.bodies.iter().enumerate() {
            let live = body.live(&step_state);
            let saved = saved(body);
            let born: std::collections::BTreeMap<u64, u64> = body.born(&tears).into_iter().zip(live.end..).collect();
            self.backend.fill(number, &step_state, |stored| {
                let index = if stored < live.end { Some(stored) } else { born.get(&stored).copied() };
                let Some((saved, index)) = saved.zip(index) else { return body.start(stored as u32) };
                let mut particle = saved.particles.get((index - live.start) as usize);
                // A particle may have been moving when it was pinned.
                if body.weight(stored as usize % body.slots as usize).is_pinned() && body.pins_follow.is_none() {
                    particle.carried = Vec3::zero();
                }
                particle
            })?;
        }
        self.step_state = step_state;
        self.clear_control();
        self.refresh()
    }
}

/// Adds one body's saved tears to `tears`. Returns `None` if they do not fit the body's mesh.
fn tear(body: &Body, saved: &BodyState, tears: &mut Tears) -> Option<()> {
    if saved.born.is_empty() {
        return Some(());
    }
    let origins = geometry::origins(&body.mesh().triangles, body.slots as usize, &saved.triangles)
        .filter(|origins| body.spares > 0 && origins.len() == saved.born.len() && !saved.born.contains(&0))?;
    let records = &mut tears.records[body.mesh().first_candidate as usize..][..body.slots as usize];
    let mut copies = Vec::new();
    for (origin, &step) in origins.into_iter().zip(&saved.born) {
        let born = &mut records[origin as usize].born;
        let spare = born.iter().position(|&step| step == 0)?;
        born[spare] = step;
        copies.push(spare as u8 + 1);
    }
    let corners = &mut tears.copies[body.mesh().first_corner as usize..];
    for (copy, vertex) in corners.iter_mut().zip(saved.triangles.as_flattened()) {
        *copy = vertex.checked_sub(body.slots).map_or(0, |nth| copies[nth as usize]);
    }
    for &vertex in &saved.spent {
        records.get_mut(vertex as usize)?.is_out_of_spares = true;
    }
    Some(())
}
