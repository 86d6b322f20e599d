//! Faces against obstacles on the CPU: the reference's own pushes and guard, with a [cache](super::cache) for the search.
//!
//! A face that is near nothing is not looked at until the fastest vertex could have used up its margin.

use rayon::prelude::*;

use super::cache::{MOVE_WEIGHT, Nearby, Stir};
use super::kernel::longest;
use super::reference::{Push, Pushed};
use crate::compute::threads::share;
use crate::compute::vector::Vector;
use crate::math::{Bounds, Vec3};
use crate::physics::collider::kernel::Form;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::plan::Substep;
use crate::solver::reference::Step;
use crate::solver::schedule::PATCH_SIZE;

/// The faces in one thread's task.
const TASK: usize = 256;
/// The cost of a face that is near an obstacle, in edges.
const WORK_A_FACE: u64 = 64;

#[derive(Default)]
pub struct FaceCache {
    tasks: Vec<Task>,
    /// For each tile, where its particles would have ended the last substep, and their pace since.
    tiles: Vec<(Vec<Vec3<f32>>, Pace)>,
    stir: Stir,
    /// A bound on how much of any face's margin has been used up in this step.
    odometer: f64,
    pushes: Vec<Push<f32>>,
}

#[derive(Default)]
struct Task {
    /// For each face, the reading of the odometer until which it can be passed over.
    wakes: Vec<f64>,
    nearby: Vec<Nearby>,
    pairs: Vec<u32>,
    pushes: Vec<Push<f32>>,
    watched: Vec<u32>,
    awake: u64,
}

/// The greatest squares of a vertex's move since the last substep, and of its displacement in this one.
#[derive(Clone, Copy, Default)]
struct Pace {
    moved: f32,
    travel: f32,
}

impl FaceCache {
    pub fn collide<L: Vector>(&mut self, step: &Step<f32>, coupled: &mut CoupledParticles<L>, substep: Substep) {
        let faces = &step.model.faces.all;
        let is_fresh = substep.starts_step() || self.tasks.is_empty();
        self.tasks.resize_with(faces.len().div_ceil(TASK), Task::default);
        if is_fresh {
            self.stir = stir(step);
            self.odometer = 0.0;
        }
        let pace = self.pace(step, coupled);
        self.stir.so_far += f64::from(self.stir.stride);
        // The move into a step's first substep may be a jump to another state, and no list is older than that.
        self.odometer += if is_fresh { 0.0 } else { f64::from(MOVE_WEIGHT * pace.moved.sqrt() + self.stir.stride) };
        let Self { stir, odometer, .. } = *self;
        let now = if is_fresh { f64::INFINITY } else { odometer + f64::from(pace.travel.sqrt()) };

        let work = faces.len() as u64 / 8 + WORK_A_FACE * self.tasks.iter().map(|task| task.awake).sum::<u64>();
        let progress = &*coupled;
        let tasks = (&mut self.tasks, faces.par_chunks(TASK)).into_par_iter().enumerate();
        share(tasks, work, |(number, (task, faces))| {
            task.wakes.resize(faces.len(), 0.0);
            task.nearby.resize(faces.len(), Nearby::default());
            task.awake = 0;
            for (nth, wake) in task.wakes.iter_mut().enumerate() {
                if now < *wake {
                    continue;
                }
                task.awake += 1;
                let nearby = &mut task.nearby[nth];
                let moving = step.moving(&faces[nth], progress);
                let mut left = nearby.left(&moving, &stir);
                if is_fresh || left.is_nan() || left <= longest(moving.displacements) {
                    nearby.renew(step, &moving, &stir, substep);
                    left = nearby.left(&moving, &stir);
                }
                *wake = if nearby.obstacles.is_empty() { odometer + f64::from(left) } else { 0.0 };
                let mut pushed = Pushed::none();
                for list in &mut nearby.obstacles {
                    let mut passage = step.passage(&moving, list.surface, &pushed, substep);
                    list.within(&passage, passage.range, &stir, &mut task.pairs);
                    pushed.add(&mut passage, list.surface, &task.pairs);
                }
                task.watched.extend(pushed.is_watched.then_some((number * TASK + nth) as u32));
                pushed.list(faces[nth].live_slots(step.coupled), &mut task.pushes);
            }
        });
        self.pushes.clear();
        self.tasks.iter_mut().for_each(|task| self.pushes.append(&mut task.pushes));
        step.apply_pushes(coupled, &mut self.pushes, substep);

        let watched = self.tasks.iter_mut().flat_map(|task| task.watched.drain(..)).collect();
        step.guard_faces(coupled, watched, substep, |face, moving| {
            let Task { nearby, pairs, .. } = &mut self.tasks[face as usize / TASK];
            let nearby = &mut nearby[face as usize % TASK];
            if longest(moving.displacements) < nearby.left(moving, &stir) {
                return nearby.obstacles.iter_mut().find_map(|list| {
                    let passage = step.passage(moving, list.surface, &Pushed::none(), substep);
                    list.within(&passage, moving.radius + longest(passage.travels), &stir, pairs);
                    passage.barrier(list.surface, pairs)
                });
            }
            step.barrier(moving, pairs, substep)
        });
    }

    fn pace<L: Vector>(&mut self, step: &Step<f32>, coupled: &CoupledParticles<L>) -> Pace {
        let count = coupled.tiles.len();
        self.tiles.resize_with(count, Default::default);
        let each = (&mut self.tiles, &coupled.tiles, &coupled.records[..count]).into_par_iter();
        share(each, (count * PATCH_SIZE) as u64, |((ends, pace), tile, records)| {
            let has_faces = tile.slots.end > step.coupled.particle_slots;
            ends.resize(if has_faces { tile.slots.len() } else { 0 }, Vec3::zero());
            *pace = ends.iter_mut().zip(&records.0).fold(Pace::default(), |pace, (end, record)| {
                let d = record.displacement();
                let moved = std::mem::replace(end, record.position() + d) - *end;
                pace.max(Pace { moved: moved.dot(moved), travel: d.dot(d) })
            });
        });
        self.tiles.iter().fold(Pace::default(), |most, &(_, pace)| most.max(pace))
    }
}

impl Pace {
    /// It compares, since `f32::max` is slow for its care over NaN.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        let max = |one: f32, other: f32| if one < other { other } else { one };
        Self { moved: max(self.moved, other.moved), travel: max(self.travel, other.travel) }
    }
}

fn stir(step: &Step<f32>) -> Stir {
    let h = step.around.world.h;
    let mut stir = Stir::default();
    let poses = if step.model.has_moving_colliders() { step.step_state.substeps } else { 1 };
    for surface in (1..=poses).flat_map(|pose| step.around.surfaces(pose)).filter(|each| each.form.is_obstacle()) {
        let bounds = if let Form::Mesh(instance) = surface.form {
            let root = step.model.meshes[instance.number as usize].nodes[0];
            Bounds::around([root.min, root.max].map(|corner| corner.map(f64::from).into()))
        } else {
            Bounds::around([surface.half_size.wide(), -surface.half_size.wide()]).grown(surface.rounding.into())
        };
        for corner in bounds.corners() {
            let corner = surface.centre + surface.world_from_local(corner.into());
            stir.scale = stir.scale.max(corner.length()).max(surface.centre.length());
            stir.stride = stir.stride.max(surface.velocity_at(corner).map_or(0.0, |velocity| velocity.length() * h));
        }
        stir.turn = stir.turn.max(surface.drift.map_or(0.0, |drift| drift.spin.length() * h));
    }
    stir
}
