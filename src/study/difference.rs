//! Measures how far apart two backends are, particle by particle.

use glam::DVec3;

use crate::error::Result;
use crate::math::Vec3;
use crate::physics::contact::Contacts;
use crate::physics::contact::cache::{CachedContact, contacts_of};
use crate::physics::contact::kernel::WHOLE_OVERLAP;
use crate::physics::rigid::contact::manifold::Manifold;
use crate::solver::plan::Pass;
use crate::solver::{Backend, Scratch};
use crate::world::{Home, Model, State, StepState};

/// A backend's state and scratch data, which may be read in the middle of a step.
#[derive(Clone, PartialEq)]
pub struct Contents {
    pub state: State,
    pub scratch: Scratch,
}

impl Contents {
    /// `end` is the step state at the end of the step under way, which decides which particles count as alive.
    pub fn of(backend: &dyn Backend, end: StepState) -> Result<Self> {
        Ok(Self { state: backend.read_state(end)?, scratch: backend.read_scratch().wait()? })
    }
}

/// The quantity in which two backends differ most, for one particle.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub body: usize,
    pub index: u64,
    pub quantity: &'static str,
    pub values: [DVec3; 2],
    /// The difference in metres, with velocities multiplied by the substep. It is divided by the particle's distance
    /// from the origin where that is over 1 m.
    pub error: f64,
}

/// The difference for each stored particle, and then for each rigid body. `after` a pass, the scratch data between passes is compared too.
pub fn differences(model: &Model, sides: [&Contents; 2], after: Option<&Pass>) -> Vec<Difference> {
    let mid_step = after.is_some();
    let step_state = sides[0].state.step_state;
    let h = step_state.h();
    let mut all = Vec::new();
    for (body, about) in model.bodies.iter().enumerate() {
        for (nth, index) in about.stored(&step_state).enumerate() {
            let particles = sides.map(|side| side.state.bodies[body][nth]);
            let scale = particles[1].position.length().max(1.0);
            let difference = |quantity, values: [DVec3; 2], to_metres: f64| {
                let error = values[0].distance(values[1]) * to_metres / scale;
                Difference { body, index, quantity, values, error: if error.is_nan() { f64::INFINITY } else { error } }
            };
            let mut worst = difference("position", particles.map(|each| each.position.wide()), 1.0);
            let mut consider = |other: Difference| worst = if other.error > worst.error { other } else { worst };
            let carried = particles.map(|each| each.carried.wide());
            let is_a_position = step_state.settings.integrator(about.family()).carries_position(false);
            consider(if is_a_position {
                difference("position before last", carried, 1.0)
            } else {
                difference("velocity", carried, h)
            });
            if about.spares > 0 && index < about.slots.into() {
                let candidate = (u64::from(about.mesh().first_candidate) + index) as usize;
                let fan = model.coupled.surface_mesh.fans.of(model.coupled.tearing.candidates[candidate].slot);
                let copies = |side: &Contents| {
                    fan.iter().map(|&corner| side.state.tears.copies[corner as usize]).collect::<Vec<_>>()
                };
                let records = sides.map(|side| side.state.tears.records[candidate]);
                // A split is discrete, so any difference in the tear records counts as an error of 1.
                if records[0] != records[1] || copies(sides[0]) != copies(sides[1]) {
                    let values = records.map(|record| DVec3::from(record.born.map(f64::from)));
                    consider(Difference { error: 1.0, ..difference("split otherwise, at steps", values, 0.0) });
                }
                let splits = sides.map(|side| side.scratch.proposed_splits[candidate]);
                let edge = difference("its most stretched edge", splits.map(|split| split.span.wide()), 1.0);
                let is_another = splits[0].leaving != splits[1].leaving || edge.error > 1e-3 * splits[1].span.length();
                consider(Difference { error: if is_another { 1.0 } else { edge.error } * f64::from(mid_step), ..edge });
            }
            if let (Home::Coupled { first, .. }, true) = (&about.home, mid_step) {
                let slot = (first + about.slot(index)) as usize;
                consider(difference("displacement", sides.map(|side| side.scratch.displacements[slot].wide()), 1.0));
                let proposals = sides.map(|side| &side.scratch.proposals[slot]);
                consider(difference("proposed velocity", proposals.map(|each| each.velocity.wide()), h));
                consider(difference("proposed displacement", proposals.map(|each| each.displacement.wide()), 1.0));
                if let Some(contacts) = &model.contacts {
                    let points = sides.map(|side| side.scratch.points[slot]);
                    let listed_at = points.map(|point| point.listed_at.map_or(DVec3::ZERO, Vec3::wide));
                    consider(difference("its neighbours listed at", listed_at, 1.0));
                    // Splits and pressures mean nothing before the passes that find them.
                    if matches!(after, Some(Pass::Search { .. })) {
                        consider(difference("split", points.map(|point| DVec3::X * point.split), 1.0));
                    }
                    let touches = sides.map(|side| &side.state.touches);
                    if about.is_liquid() && matches!(after, Some(Pass::Pressure { .. })) {
                        let radius = about.contact.radius;
                        let pressures = points.map(|point| point.pressure);
                        let factors = pressures.map(|each| DVec3::new(each.push, each.separation, 0.0));
                        consider(difference("pressure", factors, 0.25 / radius));
                        consider(difference("normal", pressures.map(|each| each.normal.wide()), 0.25 * radius));
                        let walls = pressures.map(|each| each.walls.wide());
                        consider(difference("the gradient of its walls", walls, 0.25 * radius * radius));
                        let compressions = touches.map(|all| DVec3::X * all.liquid_compression(slot as u32));
                        consider(difference("compression", compressions, 0.25 * radius));
                    }
                    let corner_of = |primitive: u32| model.coupled.surface_mesh.corners[3 * primitive as usize];
                    let pairs = memories(contacts, touches.map(|all| &all.pairs[..]), slot as u32, |other| other);
                    let primitives = memories(contacts, touches.map(|all| &all.primitives[..]), slot as u32, corner_of);
                    pairs.chain(primitives).for_each(|(quantity, values)| consider(difference(quantity, values, 1.0)));
                }
                if model.coupled.area_slots() > 0 {
                    let areas = sides.map(|side| side.scratch.areas[slot].wide());
                    consider(difference("area", areas, 1.0 / areas[1].length().sqrt().max(1e-3)));
                }
                if model.coupled.has_pair_forces() {
                    let accelerations = sides.map(|side| side.scratch.pair_forces[slot].acceleration.wide());
                    consider(difference("joint acceleration", accelerations, h * h));
                    let probes = sides.map(|side| &side.scratch.evaluation_points[slot]);
                    consider(difference("probe", probes.map(|probe| probe.displacement.wide()), 1.0));
                    consider(difference("probed velocity", probes.map(|probe| probe.velocity.wide()), h));
                }
            }
            all.push(worst);
        }
    }
    all.extend((0..model.rigid.bodies.len()).map(|number| of_rigid_body(model, sides, number)));
    all
}

fn of_rigid_body(model: &Model, sides: [&Contents; 2], number: usize) -> Difference {
    let h = sides[0].state.step_state.h();
    let shape = &model.rigid.bodies[number].shape;
    let states = sides.map(|side| side.state.rigid.bodies[number]);
    let scale = states[1].position.length().max(1.0);
    let difference = |quantity, values: [DVec3; 2], to_metres: f64| {
        let error = values[0].distance(values[1]) * to_metres / scale;
        let error = if error.is_nan() { f64::INFINITY } else { error };
        Difference { body: model.bodies.len() + number, index: 0, quantity, values, error }
    };
    // Many choices of points are as good as each other, so only the deepest is compared, and that loosely.
    let overlaps = sides.map(|side| {
        let manifolds = &side.state.rigid.memory.manifolds;
        let first = manifolds.partition_point(|each| each.solids[0] < number as u32);
        let own = manifolds[first..].iter().take_while(|each| each.solids[0] == number as u32);
        DVec3::X * own.flat_map(Manifold::gaps_when_found).fold(0.0, |most, gap| f64::max(most, -gap))
    });
    let all = [
        difference("position", states.map(|now| now.position.wide()), 1.0),
        difference("velocity", states.map(|now| now.twist.linear.wide()), h),
        difference("orientation", states.map(|now| now.orientation.vector.wide()), 2.0 * shape.radius),
        difference("spin", states.map(|now| now.twist.angular.wide()), h * shape.radius),
        difference("its deepest overlap at", overlaps, 1e-3),
    ];
    all.into_iter().max_by(|one, other| one.error.total_cmp(&other.error)).expect("there are several")
}

/// Each side's cached anchor and compression, for each of one slot's contacts. A contact that has only just begun has
/// no history, so where one side lacks it, the other's is compared with a pair that barely touches.
fn memories(
    contacts: &Contacts,
    lists: [&[CachedContact]; 2],
    slot: u32,
    slot_of: impl Fn(u32) -> u32,
) -> impl Iterator<Item = (&'static str, [DVec3; 2])> {
    let lists = lists.map(|list| contacts_of(list, slot..slot + 1));
    lists.into_iter().flatten().flat_map(move |touch| {
        let reach = contacts.kind(slot).material.radius + contacts.kind(slot_of(touch.other)).material.radius;
        let barely = touch.memory.anchor.wide().normalize_or_zero() * reach;
        let found = lists.map(|list| list.iter().find(|each| each.other == touch.other).map(|each| each.memory));
        let anchors = found.map(|memory| memory.map_or(barely, |memory| memory.anchor.wide()));
        // In a contact with cloth or rope, a compression is a length only while it is less than the overlap.
        let compressions = found.map(|memory| Some(memory?.compression).filter(|&length| length < WHOLE_OVERLAP / 2.0));
        let compressions = compressions[0].zip(compressions[1]).map_or([0.0; 2], Into::into);
        [("a contact anchored at", anchors), ("a contact compressed by", compressions.map(|length| DVec3::X * length))]
    })
}
