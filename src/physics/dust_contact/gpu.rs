//! Dust contact on the GPU: its buffers and its dispatches.

use std::collections::BTreeMap;
use std::ops::Range;

use super::DustContact;
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::{buffers, resources_of, wgsl};
use crate::compute::device::{Buffers, Dispatch, Gpu};
use crate::error::Result;
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::programs::{PARTICLE_GROUP, Program};
use crate::solver::plan::pieces;
use crate::world::Model;

const SOURCE: &str = wgsl![
    "solver/surface_mesh",
    "particles/kernel",
    "contact/kernel",
    "contact/primitive",
    "dust_contact/kernel",
    "dust_contact/pass"
];
const NOTE_TRIANGLES: Program = Program::new("note_triangles", SOURCE);
const NOTE_SPECKS: Program = Program::new("note_specks", SOURCE);
const FIT_LEAVES: Program = Program::new("fit_leaves", SOURCE);
const FIT_LEVEL: Program = Program::new("fit_level", SOURCE);
pub const STOP_SPECKS: Program = Program::new("stop_specks", SOURCE);

shader_structs! {
    Facet { slots: [u32; 3], first_corner: u32, radius: f32, skin: f32, friction_root: f32, padding: u32 }
    MovingTriangle { starts: [f32; 12], ends: [f32; 12], radius: f32, skin: f32, friction_root: f32, padding: u32 }
    MovingBox { early_low: [f32; 4], early_high: [f32; 4], late_low: [f32; 4], late_high: [f32; 4] }
    DustJob {
        first: u32, count: u32, first_slot: u32, first_start: u32,
        first_leaf: u32, substeps: u32, may_tunnel: u32, radius: f32, friction_root: f32,
    }
}

impl From<super::Facet> for Facet {
    fn from(super::Facet { slots, first_corner, radius, skin, friction_root }: super::Facet) -> Self {
        let [radius, skin, friction_root] = [radius, skin, friction_root].map(|each| each as f32);
        Self { slots, first_corner, radius, skin, friction_root, padding: 0 }
    }
}

/// The device buffers of dust contact.
pub struct DustStorage {
    buffers: Buffers,
    /// Where the specks of each span began the step, by the body's number and the span's first slot.
    starts: BTreeMap<(usize, u32), wgpu::Buffer>,
}

impl DustStorage {
    /// A free body has a span for each `chunk` of its slots.
    pub fn new(gpu: &Gpu, model: &Model, contact: &DustContact, chunk: u32) -> Result<Self> {
        let label = "triangles that stop dust";
        let buffers = Buffers::from([
            ("facets", gpu.storage_as::<Facet>(label, &contact.facets)?),
            ("triangles", gpu.storage::<MovingTriangle>(label, contact.triangles())?),
            ("boxes", gpu.storage::<MovingBox>(label, contact.leaves().end as usize)?),
        ]);
        let mut starts = BTreeMap::new();
        for number in contact.bodies() {
            let body = &model.bodies[number];
            for slots in pieces(body.slots, if body.is_free() { chunk } else { body.slots }.into()) {
                starts.insert((number, slots.start), gpu.storage::<[f32; 4]>("dust", slots.len())?);
            }
        }
        Ok(Self { buffers, starts })
    }
}

impl<'a> Dispatcher<'a> {
    pub fn begin_dust_contact(&mut self) -> Vec<Dispatch> {
        let (contact, _) = self.dust();
        let mut all = vec![self.over_nodes(NOTE_TRIANGLES, contact.leaves())];
        for body in contact.bodies() {
            all.extend(self.over_specks(NOTE_SPECKS, body, &(0..self.model.bodies[body].slots)));
        }
        all
    }

    pub fn refit_for_dust(&mut self) -> Vec<Dispatch> {
        let programs = std::iter::once(FIT_LEAVES).chain(std::iter::repeat(FIT_LEVEL));
        let levels = self.dust().0.levels().into_iter().rev();
        programs.zip(levels).map(|(program, nodes)| self.over_nodes(program, nodes)).collect()
    }

    pub fn dust_contact(&mut self, body: usize, slots: &Range<u32>) -> Vec<Dispatch> {
        self.over_specks(STOP_SPECKS, body, slots)
    }

    fn dust(&self) -> (&'a DustContact, &'a DustStorage) {
        let both = self.model.dust_contact.as_ref().zip(self.storage.dust.as_ref());
        both.expect("no plan has dust contact where the model has none")
    }

    /// The hierarchy meets no collider, so one pipeline of each program serves every scene.
    fn over_nodes(&self, program: Program, nodes: Range<u32>) -> Dispatch {
        let count = nodes.len() as u32;
        let job = self.gpu.uniform(DustJob { first: nodes.start, count, ..DustJob::default() });
        let own = resources_of(&self.dust().1.buffers);
        let resources = [self.storage.coupled_resources(), own, buffers([("job", &job)])].concat();
        program.pipeline(self.gpu, Vec::new()).dispatch(self.gpu, &resources, count.div_ceil(PARTICLE_GROUP))
    }

    fn over_specks(&mut self, program: Program, body: usize, slots: &Range<u32>) -> Vec<Dispatch> {
        let storage = self.storage;
        let (contact, dust) = self.dust();
        let about = &self.model.bodies[body];
        let each = storage.bodies[body].spans_over(slots).map(|(span, slots)| {
            let job = DustJob {
                first: span.place(slots.start),
                count: slots.len() as u32,
                first_slot: slots.start,
                first_start: slots.start - span.slots.start,
                first_leaf: contact.leaves().start,
                substeps: self.substeps,
                may_tunnel: (about.contact.bullet == Some(false)).into(),
                radius: about.contact.radius as f32,
                friction_root: about.contact.friction.sqrt() as f32,
            };
            let starts = buffers([("speck_starts", &dust.starts[&(body, span.slots.start)])]);
            let resources = [storage.span_resources(body, span), resources_of(&dust.buffers), starts].concat();
            let constants = vec![("INTEGRATOR", self.settings.particle_integrator as u32)];
            self.dispatch(program.clone(), constants, resources, job, job.count.div_ceil(PARTICLE_GROUP))
        });
        each.collect()
    }
}
