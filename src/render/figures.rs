//! One simulation's positions, ready to draw. The previous step's are kept here, since only drawing needs them.

use std::ops::Range;

use glam::DVec3;
use wgpu::Buffer;

use super::drawing::Drawing;
use super::parts::{self, Part};
use super::pipelines::THIN;
use super::rigid::{self, RigidPoses};
use super::{Painting, Quality, Renderer};
use crate::compute::device::shader::buffers;
use crate::compute::device::{Dispatch, Gpu};
use crate::error::Result;
use crate::scene::Color;
use crate::simulation::Simulation;
use crate::solver::gpu::CHUNK;
use crate::solver::gpu::layouts::heads_and_tails;
use crate::solver::plan::pieces;
use crate::world::{Home, Model, StepState};

type Position = [f32; 4];
const UPLOAD_BATCH: u64 = 1 << 18;
/// A free body with fewer particles than this is never reduced to points, however large the other bodies are.
const CLOUD: u32 = 10_000;

/// Which instant to draw.
#[derive(Clone, Copy, Debug)]
pub enum Pose {
    /// This fraction of the way from the previous step's positions to the latest.
    Blend(f64),
    /// The start of the step that is under way.
    MidStep,
}

/// How one simulation is drawn, which tells it from others in the same picture.
#[derive(Clone, Copy, Debug, Default)]
pub struct Appearance {
    pub tint: Option<Color>,
    pub offset: DVec3,
    /// The number that picking reports for this simulation.
    pub number: usize,
    pub shows_pins: bool,
    pub has_wireframe: bool,
    /// Whether to use the colours last given to [`Figures::paint`].
    pub is_painted: bool,
}

/// The GPU buffers and draw calls for one simulation's bodies, springs and links.
pub struct Figures {
    gpu: Gpu,
    stores: Vec<Store>,
    pub(super) appearance: Appearance,
    parts: Vec<Part>,
    /// Fills the last of the stores, if there are rigid bodies.
    rigid_poses: Option<RigidPoses>,
    /// The slot at each triangle corner of cloth that can tear, as of the step's start: a step tears only at its end.
    corners: Buffer,
    /// One particle in this many is drawn, in bodies that are drawn as points.
    pub stride: u32,
    /// The radius of the largest liquid particles, or zero if there is no liquid.
    pub(super) drop_radius: f64,
    /// The step state at the start of the last step, or of the one under way. None before the first step.
    remembered: Option<StepState>,
}

/// The buffers for all the coupled particles, or for one chunk of a free body: the GPU backend's own division. The
/// rigid bodies have one too, with no runs.
pub(super) struct Store {
    pub previous: Buffer,
    /// The latest positions: the GPU backend's own buffer where that can be drawn as it is, and otherwise a copy.
    pub current: Buffer,
    /// A colour for each position.
    pub paints: Buffer,
    /// For liquid, the y and z of each velocity. The x follows the position.
    pub tails: Buffer,
    pub corners: Buffer,
    runs: Vec<Run>,
    /// Fills `current` with a subset of the GPU backend's positions, for a body too large to draw in full.
    thinning: Option<Dispatch>,
}

/// A range of one body's slots, and the index at which they start in a [`Store`].
pub(super) struct Run {
    pub body: usize,
    pub slots: Range<u32>,
    pub first: u32,
    /// If the particles are drawn as points, the stride between the slots that are drawn.
    pub points: Option<u32>,
}

impl Run {
    pub fn drawn(&self) -> u32 {
        (self.slots.len() as u32).div_ceil(self.points.unwrap_or(1))
    }
}

fn runs(stores: &[Store]) -> impl Iterator<Item = (&Store, &Run)> {
    stores.iter().flat_map(|store| store.runs.iter().map(move |run| (store, run)))
}

/// The stride at which to draw free particles as points, or None if they are few enough to draw as beads. It is 1 or a
/// prime, so that it does not pick out lines from a regular block.
fn stride_of_points(model: &Model, quality: Quality) -> Option<u32> {
    let count: u64 = model.bodies.iter().map(|body| body.free_slots() as u64).sum();
    let is_prime = |number: &u32| (2..=number.isqrt()).all(|factor| !number.is_multiple_of(factor));
    (count.div_ceil(quality.most_points) as u32..).find(is_prime).filter(|_| count > quality.most_beads)
}

impl Figures {
    pub fn new(renderer: &mut Renderer, simulation: &Simulation) -> Result<Self> {
        let liquids = simulation.model().bodies.iter().filter(|body| body.is_liquid());
        let mut figures = Self {
            gpu: renderer.gpu.clone(),
            stores: Vec::new(),
            appearance: Appearance::default(),
            parts: Vec::new(),
            rigid_poses: None,
            corners: renderer.gpu.storage::<u32>("triangles", simulation.model().coupled.tearing.split_planes.len())?,
            stride: 1,
            drop_radius: liquids.map(|body| body.contact.radius).fold(0.0, f64::max),
            remembered: None,
        };
        figures.attach(renderer, simulation).map(|()| figures)
    }

    /// Binds to the simulation's current backend. Previous positions are kept, so a change of backend does not show.
    pub fn attach(&mut self, renderer: &mut Renderer, simulation: &Simulation) -> Result<()> {
        let gpu = &self.gpu;
        let model = simulation.model();
        let device = simulation.backend.on_device();
        let mut old = std::mem::take(&mut self.stores).into_iter();
        let mut store = |count: usize, on_device: Option<&Buffer>, runs: Vec<Run>| -> Result<Store> {
            let positions = || gpu.storage::<Position>("positions", count);
            let previous = old.next().map_or_else(positions, |store| Ok(store.previous))?;
            let stride = runs.first().and_then(|run| run.points).unwrap_or(1);
            let current = on_device.filter(|_| stride == 1).cloned().map_or_else(positions, Ok)?;
            let thinning = on_device.filter(|_| stride > 1).map(|whole| {
                let thin = gpu.pipeline((THIN, String::new()), || THIN.into(), "thin", vec![("STRIDE", stride)]);
                thin.dispatch(gpu, &buffers([("whole", whole), ("picked", &current)]), count.div_ceil(256) as u32)
            });
            let is_wet = runs.iter().any(|run| model.bodies[run.body].is_liquid());
            let tails = match device.filter(|_| is_wet) {
                Some(device) => device.coupled_tails().clone(),
                None => gpu.storage::<[f32; 2]>("velocities", if is_wet { count } else { 0 })?,
            };
            let paints = gpu.storage::<u32>("colours", count)?;
            Ok(Store { previous, current, paints, tails, corners: self.corners.clone(), runs, thinning })
        };

        let mut coupled_runs = Vec::new();
        let points = stride_of_points(model, renderer.quality);
        self.stride = points.unwrap_or(1);
        for (body, about) in model.bodies.iter().enumerate() {
            if let Home::Coupled { first, .. } = about.home {
                coupled_runs.push(Run { body, slots: 0..about.room(), first, points: None });
                continue;
            }
            for (chunk, slots) in pieces(about.slots, CHUNK.into()).enumerate() {
                let on_device = device.map(|device| device.free_positions(body, chunk));
                let run = Run { body, slots, first: 0, points: points.filter(|_| about.slots >= CLOUD) };
                self.stores.push(store(run.drawn() as usize, on_device, vec![run])?);
            }
        }
        let coupled =
            store(model.coupled.members.len(), device.map(|device| device.coupled_positions()), coupled_runs)?;
        let anchors: Vec<Position> =
            model.coupled.anchors.iter().map(|anchor| anchor.as_vec3().extend(0.0).into()).collect();
        gpu.write(&coupled.current, model.coupled.body_slots as usize, &anchors);

        let anchors = model.coupled.body_slots..model.coupled.members.len() as u32;
        self.parts = parts::of_ties(renderer, &parts::ties_of(&model.coupled), anchors, &coupled)?;
        let of_rigid =
            (!model.rigid.is_empty()).then(|| store(rigid::store_size(model), None, Vec::new())).transpose()?;
        if let Some(store) = &of_rigid {
            self.rigid_poses = Some(RigidPoses::new(gpu, simulation, store, &coupled.current)?);
            self.parts.extend(rigid::parts(renderer, model, store)?);
        }
        self.stores.extend([coupled].into_iter().chain(of_rigid));
        for (store, run) in runs(&self.stores) {
            self.parts.extend(parts::of_body(renderer, &model.bodies[run.body], store, run)?);
        }
        if self.remembered.is_none() {
            self.copy_corners(simulation)?;
        }
        self.refresh(simulation)
    }

    fn copy_corners(&self, simulation: &Simulation) -> Result<()> {
        let coupled = &simulation.model().coupled;
        if let Some(device) = simulation.backend.on_device().filter(|_| !coupled.tearing.split_planes.is_empty()) {
            let mut encoder = self.gpu.encoder();
            encoder.copy_buffer_to_buffer(device.corners(), 0, &self.corners, 0, self.corners.size());
            self.gpu.submit(encoder);
        } else if !coupled.tearing.split_planes.is_empty() {
            let copies = simulation.backend.read_tears().wait()?.copies;
            let slots: Vec<u32> =
                coupled.surface_mesh.corners.iter().zip(copies).map(|(slot, copy)| slot + u32::from(copy)).collect();
            self.gpu.write(&self.corners, 0, &slots);
        }
        Ok(())
    }

    /// The time that a pose shows: the step state at the start of a step, and the seconds into that step.
    pub fn instant(&self, simulation: &Simulation, pose: Pose) -> (StepState, f64) {
        match (self.remembered, pose) {
            (None, _) => (simulation.step_state, 0.0),
            (Some(start), Pose::MidStep) => (start, 0.0),
            (Some(start), Pose::Blend(blend)) => (start, blend * start.settings.dt),
        }
    }

    /// Call when anything but a step has changed the simulation. It is then drawn without interpolation.
    pub fn forget(&mut self, simulation: &Simulation) -> Result<()> {
        self.remembered = None;
        self.copy_corners(simulation)?;
        self.refresh(simulation)
    }

    /// Saves the current positions as the previous ones. Call before a step.
    pub fn remember(&mut self, simulation: &Simulation) -> Result<()> {
        let mut encoder = self.gpu.encoder();
        self.stores.iter().for_each(|store| encoder.copy_buffer_to_buffer(&store.current, 0, &store.previous, 0, None));
        self.gpu.submit(encoder);
        self.remembered = Some(simulation.step_state);
        self.copy_corners(simulation)
    }

    /// Fetches the latest positions from the backend. Call after a step.
    pub fn refresh(&self, simulation: &Simulation) -> Result<()> {
        for thinning in self.stores.iter().flat_map(|store| &store.thinning) {
            let mut encoder = self.gpu.encoder();
            thinning.record(&mut encoder.begin_compute_pass(&Default::default()));
            self.gpu.submit(encoder);
        }
        for (store, run) in runs(&self.stores).filter(|_| simulation.backend.on_device().is_none()) {
            let stride = run.points.unwrap_or(1);
            for batch in pieces(run.drawn(), UPLOAD_BATCH) {
                let slots =
                    run.slots.start + batch.start * stride..run.slots.end.min(run.slots.start + batch.end * stride);
                let first = (run.first + batch.start) as usize;
                if simulation.model().bodies[run.body].is_liquid() {
                    let particles = simulation.backend.read(run.body, slots).wait()?;
                    let (heads, tails): (Vec<_>, Vec<_>) = particles.iter().map(heads_and_tails).unzip();
                    self.gpu.write(&store.current, first, &heads);
                    self.gpu.write(&store.tails, first, &tails);
                } else {
                    self.gpu.write(
                        &store.current,
                        first,
                        &simulation.backend.read_positions(run.body, slots, stride).wait()?,
                    );
                }
            }
        }
        self.rigid_poses.iter().try_for_each(|poses| poses.refresh(&self.gpu, simulation))
    }

    pub fn pose(&mut self, simulation: &Simulation, pose: Pose, appearance: Appearance) {
        self.appearance = appearance;
        let has_velocities = !simulation.step_state.settings.particle_integrator.carries_position(false);
        for part in &mut self.parts {
            let body = part.body.and_then(|body| simulation.model().bodies.get(body));
            let (live_slots, blend) = match (self.remembered, pose) {
                (None, _) => (body.map(|body| body.live_slots_at(&simulation.step_state)), 1.0),
                (Some(start), Pose::MidStep) => (body.map(|body| body.live_slots_at(&start)), 0.0),
                (Some(start), Pose::Blend(blend)) => (body.map(|body| body.live_slots(&start)), blend),
            };
            part.pose(&self.gpu, live_slots, blend, appearance, has_velocities);
        }
    }

    /// Uploads the colours of a painting, which must come from the simulation that these figures draw.
    pub fn paint(&self, painting: &Painting) {
        for (store, run) in runs(&self.stores) {
            let slots = run.slots.clone().step_by(run.points.unwrap_or(1) as usize);
            let colors = slots.map(|slot| painting.color(run.body, slot).0).map(|[r, g, b]| [r, g, b, 0]);
            self.gpu.write(&store.paints, run.first as usize, &Vec::from_iter(colors));
        }
    }

    pub(super) fn drawings(&self) -> impl Iterator<Item = &Drawing> {
        self.shown().map(|part| &part.drawing)
    }

    /// The drawings of the bodies alone, without springs, links and anchors.
    pub(super) fn bodies(&self) -> impl Iterator<Item = &Drawing> {
        self.shown().filter(|part| part.body.is_some()).map(|part| &part.drawing)
    }

    fn shown(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| self.appearance.shows_pins || !part.marks_pins)
    }
}
