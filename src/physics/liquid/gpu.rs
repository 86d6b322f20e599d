//! Liquid on the GPU: its buffers, and the dispatches of its passes.

use wgpu::Buffer;

use super::kernel;
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::{Resources, buffers};
use crate::compute::device::{Dispatch, Gpu, Pending};
use crate::error::Result;
use crate::physics::contact::Contacts;
use crate::physics::contact::cache::ContactCache;
use crate::physics::contact::gpu::pairs::PairLists;
use crate::physics::contact::gpu::primitives::PrimitiveLists;
use crate::physics::contact::gpu::programs::with_kernels;
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::layouts::{Vec3f, widen};
use crate::solver::gpu::programs::Program;
use crate::solver::plan::Substep;

shader_structs! {
    Density { gradient: Vec3f, sum: f32, squares: f32, growth: f32, padding: [u32; 2] }
    Pressure { normal: Vec3f, push: f32, walls: Vec3f, separation: f32 }
}

const SOURCE: &str = with_kernels!("math/fixed_point", "contact/pass", "liquid/pass");
const PAIRS: &str =
    with_kernels!("math/fixed_point", "contact/pass", "contact/pairs", "liquid/pass", "liquid/walls", "liquid/pairs");

const WEIGH_BALLS: Program = Program::new("weigh_balls", SOURCE);
const WEIGH_SPILLED_BALLS: Program = Program::new("weigh_spilled_balls", SOURCE);
pub const FIND_PRESSURES: Program = Program::new("find_pressures", PAIRS);
const FLOW: Program = Program::new("flow_in_pairs", PAIRS);
const PUSH_BALLS: Program = Program::new("push_balls", SOURCE);
const PUSH_SPILLED_BALLS: Program = Program::new("push_spilled_balls", SOURCE);

/// The device buffers of liquid, which `shaders/liquid/pass.wgsl` describes.
pub struct LiquidStorage {
    compressions: Buffer,
    pressures: Buffer,
    from_balls: Buffer,
    /// How many slots the buffers hold: all where there is liquid, and otherwise none.
    slots: usize,
}

impl LiquidStorage {
    pub fn new(gpu: &Gpu, contacts: &Contacts) -> Result<Self> {
        let slots = if contacts.has_liquid() { contacts.body_of.len() } else { 0 };
        Ok(Self {
            compressions: gpu.storage::<f32>("liquid", slots)?,
            pressures: gpu.storage::<Pressure>("liquid", slots)?,
            from_balls: gpu.storage::<Density>("liquid", slots)?,
            slots,
        })
    }

    pub fn resources(&self) -> Resources<'_> {
        buffers([
            ("compressions", &self.compressions),
            ("pressures", &self.pressures),
            ("from_balls", &self.from_balls),
        ])
    }

    pub fn read_compressions(&self, gpu: &Gpu) -> Pending<Vec<f64>> {
        gpu.read::<f32>(&self.compressions, 0, self.slots).map_each(f64::from)
    }

    pub fn write_compressions(&self, gpu: &Gpu, touches: &ContactCache) {
        let compressions = (0..self.slots as u32).map(|slot| touches.liquid_compression(slot) as f32);
        gpu.write(&self.compressions, 0, &compressions.collect::<Vec<_>>());
    }

    pub fn read_pressures(&self, gpu: &Gpu) -> Pending<Vec<kernel::Pressure<f64>>> {
        gpu.read::<Pressure>(&self.pressures, 0, self.slots).map_each(|each| kernel::Pressure {
            push: each.push.into(),
            separation: each.separation.into(),
            normal: widen(each.normal),
            walls: widen(each.walls),
        })
    }
}

impl<'a> Dispatcher<'a> {
    pub fn find_pressures(&mut self, substep: Substep) -> Vec<Dispatch> {
        let mut all = self.over_queries(WEIGH_SPILLED_BALLS, self.among_balls(), |kind| kind.is_grain);
        all.extend(self.over_lists(WEIGH_BALLS, substep, self.among_balls()));
        all.extend(self.weigh_rigid_bodies(substep));
        all.extend(self.over_pairs(FIND_PRESSURES, substep, self.wet_pairs()));
        all
    }

    /// Applies the corrections from liquid within each size class, and then those between liquid and larger balls.
    pub fn flow(&mut self, substep: Substep) -> Vec<Dispatch> {
        let mut all = self.over_pairs(FLOW, substep, self.wet_pairs());
        let pushes = self.over_lists(PUSH_BALLS, substep, self.among_balls());
        if !pushes.is_empty() {
            all.extend(pushes);
            all.extend(self.over_queries(PUSH_SPILLED_BALLS, self.among_balls(), |kind| kind.is_grain));
            all.push(self.apply_sums(substep));
        }
        all
    }

    /// The lists of the size classes that have liquid.
    fn wet_pairs(&self) -> impl Iterator<Item = &'a PairLists> + use<'a> {
        let (contacts, storage) = self.contact();
        storage.pairs.iter().filter(|lists| contacts.size_classes[lists.size_class].has_liquid)
    }

    /// The lists of the size classes whose liquid meets larger balls.
    fn among_balls(&self) -> impl Iterator<Item = &'a PrimitiveLists> + use<'a> {
        let (contacts, storage) = self.contact();
        storage.primitives.iter().filter(|lists| contacts.size_classes[lists.size_class].meets_balls)
    }
}
