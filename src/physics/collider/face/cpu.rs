//! Faces against obstacles on the CPU: the reference's own pushes and guard, with a quicker search for the same pairs.
//!
//! A [`Group`] of faces sleeps until the fastest vertex could have brought it within range of an obstacle. One that is
//! awake rules out most of its faces at once, and each of the rest tests [its own list](super::list) of features.

use rayon::prelude::*;

use super::group::{Group, Moment, Stir};
use super::kernel::InRange;
use super::list::{Interval, least_lane, set_bits};
use super::reference::Push;
use crate::compute::threads::share;
use crate::compute::vector::{Vector, by_column};
use crate::math::Vec3;
use crate::solver::cpu::Context;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::plan::Substep;
use crate::solver::schedule::PATCH_SIZE;

/// The faces in one thread's task.
const TASK: usize = 256;
/// The cost of a face that is in a group that is awake, and of one that tests its list, in edges.
const WORK_AWAKE: u64 = 4;
const WORK_LISTED: u64 = 64;
/// The number of [`Interval`]s in a step.
const INTERVALS: u32 = 2;

pub struct FaceCache<L> {
    tasks: Vec<Task<L>>,
    /// For each tile, where its particles would have ended the last substep, and their pace since.
    tiles: Vec<(Vec<Vec3<L>>, Pace)>,
    stir: Stir,
    steps: u64,
    /// A bound on how much nearer to being in range any face has come in this step.
    odometer: f64,
    pushes: Vec<Push<f32>>,
}

struct Task<L> {
    groups: Vec<Group<L>>,
    found: InRange<f32>,
    pushes: Vec<Push<f32>>,
    watched: Vec<u32>,
    /// The cost of its last substep.
    work: u64,
}

/// The longest move of a vertex since the last substep, and the longest displacement in this one.
#[derive(Clone, Copy, Default)]
struct Pace {
    moved: f32,
    travel: f32,
}

impl<L: Vector> FaceCache<L> {
    pub fn new() -> Self {
        Self {
            tasks: Vec::new(),
            tiles: Vec::new(),
            stir: Stir::default(),
            steps: 0,
            odometer: 0.0,
            pushes: Vec::new(),
        }
    }

    pub fn collide(&mut self, context: &Context<L>, coupled: &mut CoupledParticles<L>, substep: Substep) {
        let step = &context.scalar;
        let pace = self.pace(coupled, step.coupled.particle_slots as usize);
        if substep.starts_step() || self.tasks.is_empty() {
            self.start_step(context);
        } else {
            self.odometer += f64::from(self.stir.closing(pace.moved));
        }
        let substeps = step.step_state.substeps;
        let until = (substep.number + 1).next_multiple_of(substeps.div_ceil(INTERVALS)).min(substeps);
        let interval = Interval { step: self.steps, until: until as f32 / substeps as f32 };
        let moment =
            &Moment { context, substep, stir: self.stir, interval, odometer: self.odometer, travel: pace.travel };

        let work = self.tasks.iter().map(|task| task.work).sum();
        let particles = &*coupled;
        share(self.tasks.par_iter_mut(), work, |task| {
            task.work = task.groups.len() as u64;
            for group in task.groups.iter_mut().filter(|group| group.is_awake(moment)) {
                let lanes = group.screen(moment, particles);
                task.work += WORK_AWAKE * L::WIDTH as u64 + WORK_LISTED * u64::from(lanes.count_ones());
                for lane in set_bits(lanes) {
                    let number = group.first + lane;
                    let face = &step.model.faces.all[number];
                    let pushed = group.push(moment, lane, &step.moving(face, particles), &mut task.found);
                    task.watched.extend(pushed.is_watched.then_some(number as u32));
                    pushed.list(face.live_slots(step.coupled), &mut task.pushes);
                }
            }
        });
        self.pushes.clear();
        self.tasks.iter_mut().for_each(|task| self.pushes.append(&mut task.pushes));
        step.apply_pushes(coupled, &mut self.pushes, substep);

        let watched = self.tasks.iter_mut().flat_map(|task| task.watched.drain(..)).collect();
        step.guard_faces(coupled, watched, substep, |face, moving| {
            let face = face as usize;
            let Task { groups, found, .. } = &mut self.tasks[face / TASK];
            groups[face % TASK / L::WIDTH].barrier(moment, face % L::WIDTH, moving, found)
        });
    }

    /// Wakes every group, since the state and the obstacles may have jumped since the last step.
    fn start_step(&mut self, Context { scalar: step, .. }: &Context<L>) {
        let count = step.model.faces.all.len();
        for first in (self.tasks.len() * TASK..count).step_by(TASK) {
            let firsts = (first..count.min(first + TASK)).step_by(L::WIDTH);
            let groups = firsts.map(|first| Group::new(step, first)).collect();
            let found = InRange::default();
            self.tasks.push(Task { groups, found, pushes: Vec::new(), watched: Vec::new(), work: 0 });
        }
        self.stir = Stir::of(step);
        self.steps += 1;
        self.odometer = 0.0;
        for task in &mut self.tasks {
            task.groups.iter_mut().for_each(Group::wake);
            task.work += WORK_AWAKE * TASK as u64;
        }
    }

    /// The slots before `first_slot` are of particles that have no faces.
    fn pace(&mut self, coupled: &CoupledParticles<L>, first_slot: usize) -> Pace {
        let count = coupled.tiles.len();
        self.tiles.resize_with(count, Default::default);
        let each = (&mut self.tiles, &coupled.tiles, &coupled.records[..count]).into_par_iter();
        share(each, (count * PATCH_SIZE) as u64, |((ends, pace), tile, records)| {
            let places = if tile.slots.end as usize > first_slot { tile.slots.len() } else { 0 };
            *pace = L::run(
                #[inline(always)]
                || {
                    ends.resize(places.div_ceil(L::WIDTH), Vec3::zero());
                    let mut moved = L::zero();
                    let mut travel = L::zero();
                    for (nth, end) in ends.iter_mut().enumerate() {
                        let [x, y, z, _, dx, dy, dz, _] = by_column::<L, 8>(
                            #[inline(always)]
                            |lane| &records.0[(nth * L::WIDTH + lane).min(places - 1)].0,
                        );
                        let d = Vec3::new(dx, dy, dz);
                        let change = std::mem::replace(end, Vec3::new(x, y, z) + d) - *end;
                        moved = moved.max(change.dot(change));
                        travel = travel.max(d.dot(d));
                    }
                    Pace { moved: -least_lane(-moved.sqrt()), travel: -least_lane(-travel.sqrt()) }
                },
            );
        });
        self.tiles.iter().fold(Pace::default(), |most, (_, pace)| Pace {
            moved: most.moved.max(pace.moved),
            travel: most.travel.max(pace.travel),
        })
    }
}
