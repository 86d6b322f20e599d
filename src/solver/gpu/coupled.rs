//! The coupled particles on the device.

use std::ops::Range;

use super::islands::Islands;
use super::layouts::{self, Weight, widen};
use super::project::{Teams, schedule_table};
use super::section::Section;
use super::storage::particle_buffers;
use crate::compute::device::{Buffers, Gpu, Pending};
use crate::error::{Error, Result};
use crate::physics::ConstraintKind;
use crate::physics::air::gpu::Aerodynamics;
use crate::physics::collider::gpu::AttachedPin;
use crate::physics::force::kernel::Pull;
use crate::physics::tear::{self, Tears};
use crate::physics::{balloon, seam, spring};
use crate::solver::Scratch;
use crate::solver::schedule::KINDS;
use crate::text::grouped;
use crate::world::{CoupledParticles, Model};

/// The buffers of the coupled particles and their constraints.
pub struct CoupledStorage {
    /// The particles' buffers and those of every feature, by their names in the shaders.
    pub buffers: Buffers,
    pub sections: Vec<Section>,
    /// Where each kind's damping times start in the schedule's table, and where the excesses of its rest values do.
    pub rows_at: [[u32; 2]; KINDS],
    /// The workgroup of a phase, which has one team.
    pub teams: Teams,
    pub islands: Option<Islands>,
}

impl CoupledStorage {
    pub fn new(gpu: &Gpu, model: &Model, chunk: u32) -> Result<Self> {
        let coupled = &model.coupled;
        let count = coupled.members.len();
        let most = gpu.most_in_a_binding::<layouts::Motion>();
        if count > most {
            let cause = format!("{} cannot bind {} vertices at once", gpu.name, grouped(count as u64));
            let fix = format!("at most {} would fit, or use the cpu backend", grouped(most as u64));
            return Err(Error::Input(format!("{cause}; {fix}")));
        }
        let (heads, tails) = particle_buffers(gpu, count)?;
        let anchors: Vec<[f32; 4]> = coupled.anchors.iter().map(|anchor| anchor.as_vec3().extend(0.0).into()).collect();
        gpu.write(&heads, coupled.body_slots as usize, &anchors);
        let sections = Section::all(gpu, coupled, chunk as usize)?;
        let (mut table, rows_at) = schedule_table(coupled);
        let islands = if sections.len() == 1 { Islands::new(gpu, model, &mut table) } else { None };
        // The table of fans starts with where each slot's corners are in it.
        let fans = &coupled.surface_mesh.fans;
        let slots = coupled.area_slots();
        let starts = fans.starts[..=slots].iter().map(|start| start + slots as u32 + 1);
        let fans = Vec::from_iter(starts.chain(fans.items.iter().copied()));

        let mut buffers = Buffers::from([
            ("heads", heads),
            ("tails", tails),
            ("weights", gpu.storage::<Weight>("masses", count)?),
            ("members", gpu.storage::<layouts::Member>("tethers", count)?),
            ("progress", gpu.storage::<layouts::Progress>("displacements", count)?),
            ("residuals", gpu.storage::<[f32; 4]>("residuals", count)?),
            ("proposals", gpu.storage::<layouts::Motion>("proposals", count)?),
            ("evaluation_points", gpu.storage::<layouts::Motion>("evaluation points", coupled.pair_force_slots())?),
            ("pair_forces", gpu.storage::<layouts::Pull>("forces", coupled.pair_force_slots())?),
            ("table", gpu.storage_with("patches", &table)?),
            ("corners", gpu.storage::<u32>("triangles", coupled.surface_mesh.corners.len())?),
            ("fans", gpu.storage_with("triangles", &fans)?),
            ("areas", gpu.storage::<[f32; 4]>("areas", slots)?),
            ("aerodynamics", gpu.storage_as::<Aerodynamics>("vertices in the air", &coupled.aerodynamics)?),
            ("attached_pins", gpu.storage_as::<AttachedPin>("pins", &coupled.attached_pins)?),
        ]);
        for feature in [balloon::gpu::buffers, seam::gpu::buffers, spring::gpu::buffers, tear::gpu::buffers] {
            buffers.extend(feature(gpu, coupled)?);
        }
        let teams = Teams::new(gpu, &coupled.schedule, 1);
        Ok(Self { buffers, sections, rows_at, teams, islands })
    }

    /// Uploads all that tearing can change. `tears` must already have been applied to `coupled`.
    pub fn write(&self, gpu: &Gpu, coupled: &CoupledParticles, tears: &Tears) {
        let members = coupled.members.iter().enumerate().map(|(slot, member)| layouts::Member {
            tethers: coupled.tethers.get(slot).map_or_else(Default::default, |tethers| tethers.map(Into::into)),
            radius: member.radius as f32,
            bullet: member.bullet.into(),
            may_tunnel: member.may_tunnel.into(),
            inverse_mass: member.inverse_mass as f32,
        });
        let weights = Vec::from_iter(coupled.members.iter().map(|member| Weight::from(member.weight())));
        let at_rest = |&Weight { inverse_mass, .. }| layouts::Progress { displacement: [0.0; 3], inverse_mass };
        gpu.write(&self.buffers["members"], 0, &members.collect::<Vec<_>>());
        gpu.write(&self.buffers["progress"], 0, &Vec::from_iter(weights.iter().map(at_rest)));
        gpu.write(&self.buffers["weights"], 0, &weights);
        self.sections.iter().for_each(|section| section.write(gpu, coupled));
        gpu.write(&self.buffers["corners"], 0, &coupled.surface_mesh.corners);
        tear::gpu::write(gpu, &self.buffers, coupled, tears);
    }

    pub fn read_pair_forces(&self, gpu: &Gpu, slots: Range<u32>) -> Pending<Vec<Pull<f64>>> {
        gpu.read::<layouts::Pull>(&self.buffers["pair_forces"], slots.start as usize, slots.len()).map_each(Into::into)
    }

    /// Reads all of the scratch but [`Scratch::points`], which contact's own storage holds.
    pub fn read_scratch(&self, gpu: &Gpu, coupled: &CoupledParticles) -> Pending<Scratch> {
        let motions = |name, count| gpu.read::<layouts::Motion>(&self.buffers[name], 0, count).map_each(Into::into);
        let multipliers = ConstraintKind::ALL
            .into_iter()
            .flat_map(|kind| self.sections.iter().map(move |section| section.read_multipliers(gpu, kind)));
        let progress = gpu.read::<layouts::Progress>(&self.buffers["progress"], 0, coupled.members.len());
        let vectors =
            |name, count| gpu.read(&self.buffers[name], 0, count).map_each(|[x, y, z, _]: [f32; 4]| widen([x, y, z]));
        let proposed_splits = tear::gpu::read_proposed_splits(gpu, &self.buffers, coupled.tearing.candidates.len());
        let pulled = coupled.pair_force_slots();
        Pending::ready(Scratch::default())
            .with(|all| &mut all.proposals, motions("proposals", coupled.members.len()))
            .with(|all| &mut all.displacements, progress.map_each(|so_far| widen(so_far.displacement)))
            .with(|all| &mut all.multipliers, Pending::concat(multipliers))
            .with(|all| &mut all.evaluation_points, motions("evaluation_points", pulled))
            .with(|all| &mut all.pair_forces, self.read_pair_forces(gpu, 0..pulled as u32))
            .with(|all| &mut all.areas, vectors("areas", coupled.area_slots()))
            .with(|all| &mut all.residuals, vectors("residuals", coupled.members.len()))
            .with(|all| &mut all.proposed_splits, proposed_splits)
    }
}
