//! Uploads what `shaders/integrate/surroundings.wgsl` reads.

use wgpu::{BindingResource, Buffer, BufferUsages};

use super::layouts::{self, narrow};
use crate::compute::device::shader::{Constants, Resources, buffers};
use crate::compute::device::table::Table;
use crate::compute::device::{Gpu, Uniform};
use crate::error::Result;
use crate::math::Vec3;
use crate::physics::collider::MOST_SURFACES;
use crate::physics::collider::driven::Driven;
use crate::physics::collider::gpu::skin::Skins;
use crate::physics::collider::gpu::{Layout, Surface};
use crate::physics::collider::kernel::{Form, SurfaceVelocity};
use crate::physics::force::MOST_FORCES;
use crate::physics::force::gpu::Attractor;
use crate::scene::settings::Settings;
use crate::world::{CoupledParticles, Model, StepState};

/// The settings, colliders, attractors and air currents on the device. `step_table` holds what changes with each step.
pub struct Surroundings {
    world: Uniform<layouts::World>,
    scenery: Buffer,
    hierarchies: Table,
    /// The entry at which each mesh's hierarchy starts.
    pub starts: Vec<u32>,
    skins: Skins,
    step_table: Table,
    /// The step that the timetable is for.
    timed: Option<StepState>,
}

/// The `override`s that describe the surroundings. Without `settings`, they are only enough to measure energies.
pub fn constants(model: &Model, settings: Option<&Settings>) -> Constants {
    let currents = model.air.as_ref().zip(settings).map_or(0, |(air, settings)| air.currents(settings).count());
    vec![
        ("SURFACES", model.surfaces.len() as u32),
        ("ONLY_PLANES", model.surfaces.iter().all(|surface| surface.form == Form::Plane).into()),
        ("ONLY_FLOORS", model.surfaces.iter().all(|surface| surface.is_floor).into()),
        ("HAS_FRICTION", model.surfaces.iter().any(|surface| surface.friction.is_some()).into()),
        ("SURFACES_MOVE", model.has_moving_colliders().into()),
        ("HAS_MESHES", model.has_meshes().into()),
        ("MESHES_DEFORM", model.has_deforming_colliders().into()),
        ("HAS_OBSTACLES", model.has_obstacles().into()),
        ("ATTRACTORS", model.attractors.len() as u32),
        ("CURRENTS", currents as u32),
        ("LIMITS_SPEED", settings.is_some_and(|settings| settings.speed_limit.is_some()).into()),
    ]
}

fn entry(vector: Vec3<f64>, last: f64) -> [u32; 4] {
    let [x, y, z] = narrow(vector);
    [x, y, z, last as f32].map(f32::to_bits)
}

impl Surroundings {
    pub fn new(gpu: &Gpu, model: &Model) -> Result<Self> {
        let layout = Layout::of(&model.meshes);
        let hierarchies = Table::new(gpu, "mesh colliders", layout.texels.len())?;
        let skins = Skins::new(gpu, &model.meshes, &layout, &hierarchies)?;
        let Layout { texels, starts, .. } = layout;
        hierarchies.write(gpu, texels);

        let mut surfaces: Vec<_> = model.surfaces.iter().map(|surface| Surface::new(surface, &starts)).collect();
        surfaces.resize(MOST_SURFACES, Default::default());
        let mut attractors: Vec<Attractor> = model.attractors.iter().copied().map(Into::into).collect();
        attractors.resize(MOST_FORCES, Default::default());
        let scenery = [bytemuck::cast_slice(&surfaces), bytemuck::cast_slice(&attractors)].concat();
        let scenery = gpu.buffer_with::<u8>("scenery", &scenery, BufferUsages::UNIFORM);
        Ok(Self {
            world: Uniform::new(gpu),
            scenery,
            hierarchies,
            starts,
            skins,
            step_table: Table::new(gpu, "poses", 0)?,
            timed: None,
        })
    }

    pub fn set_world(&mut self, gpu: &Gpu, model: &Model, step_state: &StepState) {
        // Where no shader reads the time, leaving it out saves a write.
        let is_timed = model.varies_in_time() || !model.coupled.tearing.candidates.is_empty();
        let step_state = if is_timed {
            *step_state
        } else {
            StepState { substeps: step_state.substeps, ..StepState::start(step_state.settings) }
        };
        let CoupledParticles { particle_slots, body_slots, .. } = model.coupled;
        self.world.set(gpu, layouts::World { particle_slots, body_slots, ..(&step_state).into() });
    }

    /// Uploads the step's air currents and colliders. Returns whether the table grew, so that bindings are stale.
    pub fn set_step_table(
        &mut self,
        gpu: &Gpu,
        model: &Model,
        step_state: &StepState,
        driven: &Driven,
    ) -> Result<bool> {
        if !(model.air.is_some() || model.has_moving_colliders()) || self.timed == Some(*step_state) {
            return Ok(false);
        }
        let currents = model.air.iter().flat_map(|air| air.currents(&step_state.settings));
        let mut entries = Vec::from_iter(currents.flat_map(|current| {
            let current = current.at::<f64>(step_state.time());
            let wave = Vec3::new(current.phase, current.frequency, 0.0);
            [entry(current.place, (current.flow as u32).into()), entry(current.vector, current.reach), entry(wave, 0.0)]
        }));
        for surface in if model.has_moving_colliders() { model.poses(step_state, driven)? } else { Vec::new() } {
            let [across, up, along] = surface.axes;
            let still = SurfaceVelocity { velocity: Vec3::zero(), spin: Vec3::zero() };
            let SurfaceVelocity { velocity, spin } = surface.drift.unwrap_or(still);
            entries.extend([entry(surface.centre, surface.share.into()), entry(across, 1.0 / step_state.settings.dt)]);
            entries.extend([up, along, velocity, spin].map(|vector| entry(vector, 0.0)));
        }
        self.skins.upload(gpu, step_state, driven);
        let grows = entries.len() > self.step_table.capacity();
        if grows {
            self.step_table = Table::new(gpu, "poses", entries.len())?;
        }
        self.step_table.write(gpu, entries);
        self.timed = Some(*step_state);
        Ok(grows)
    }

    /// Makes the next [`Self::set_step_table`] upload the table, even for the same step.
    pub fn forget_step_table(&mut self) {
        self.timed = None;
    }

    /// Records the skinning of the poses that [`Self::set_step_table`] uploaded, if that has yet to be done.
    pub fn record_deformation(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.skins.record(encoder, &self.hierarchies);
    }

    pub fn resources(&self) -> Resources<'_> {
        let tables = [("hierarchies", &self.hierarchies), ("step_table", &self.step_table)]
            .map(|(name, table)| (name, BindingResource::TextureView(&table.view)));
        [buffers([("world", &self.world.buffer), ("scenery", &self.scenery)]), tables.into()].concat()
    }
}
