//! Fabric contact on the GPU: its dispatches, and the buffers that `shaders/fabric_contact/buffers.wgsl` describes.

use super::kernel::RELAXATION;
use super::reference::Handover;
use super::untangle::UNTANGLING_SPEED;
use super::vertices::FAR;
use super::{BRANCHES, FabricContact, ROUNDS, elements, vertices};
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::{buffers, resources_of, wgsl};
use crate::compute::device::{Buffers, Dispatch, Gpu, Pending};
use crate::error::Result;
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::layouts::{Ring, Vec3f, widen};
use crate::solver::gpu::programs::{PARTICLE_GROUP, Program};
use crate::solver::plan::Substep;
use crate::world::{Family, Model, StepState};

const SOURCE: &str = wgsl![
    "math/fixed_point",
    "solver/coupled",
    "solver/surface_mesh",
    "contact/kernel",
    "contact/primitive",
    "fabric_contact/proximity",
    "fabric_contact/kernel",
    "fabric_contact/guard",
    "fabric_contact/untangle",
    "fabric_contact/buffers",
    "fabric_contact/bounds",
    "fabric_contact/pair",
    "fabric_contact/search",
    "fabric_contact/list",
    "fabric_contact/zones",
    "fabric_contact/paths"
];
pub const BEGIN_STEP: Program = Program::new("begin_step", SOURCE);
const TAKE_UP_TEARS: Program = Program::new("take_up_tears", SOURCE);
const EXTEND_PATHS: Program = Program::new("extend_paths", SOURCE);
const REFIT: Program = Program::new("refit", SOURCE);
const TEST_PAIRS: Program = Program::new("test_pairs", SOURCE);
const PUSH_APART: Program = Program::new("push_apart", SOURCE);
const MERGE_ZONES: Program = Program::new("merge_zones", SOURCE);
const END_SUBSTEP: Program = Program::new("end_substep", SOURCE);

pub const FIND_TANGLES: u32 = 0;
pub const ADD_LOADS: u32 = 1;
pub const ADD_CORRECTIONS: u32 = 2;
pub const FIND_UNSAFE: u32 = 3;
pub const FIND_UNSAFE_AGAIN: u32 = 4;
pub const STATUS_WORDS: usize = 64;
pub const SLOT_WORDS: usize = 12;
pub const IS_TANGLED: usize = 8;
pub const LIST_HEAD: usize = 3;
pub const DISPATCH_WORDS: usize = 12;
/// The entries in each element's list, where they fit a binding. A shorter list costs time, but loses nothing.
const ROOM: usize = 64;
const LEAST_ROOM: usize = 4;
/// The unit of the fixed-point sums, in mean margins.
const UNIT_IN_MARGINS: f64 = 1.0 / 128.0;

shader_structs! {
    Vertex {
        rest: Vec3f, seam_distance: f32,
        radius: f32, least_reach: f32, friction_root: f32, width: f32,
        margin: f32, weld: u32, body: u32, layer: f32,
    }
    Element { slots: [u32; 3], flags: u32, wings: [u32; 3], triangle: u32, rest_area: f32, rest_size: f32, padding: [u32; 2] }
    Track { start: Vec3f, w: f32, end: Vec3f, margin: f32, forecast_start: [f32; 4], forecast_end: [f32; 4], earlier: Vec3f, padding: u32 }
    Node { sides: [f32; 16], axis: Vec3f, on_border: u32 }
    BodyRing { first_slot: u32, ring: Ring }
    FabricJob {
        number: u32, substep: u32, is_first_substep: u32, changes_velocities: u32,
        particle_integrator: u32, cloth_integrator: u32, relaxation: f32,
        untangling_speed: f32, elements: u32, particles: u32, room: u32,
        first_list: u32, unit: f32,
    }
}

impl From<elements::Element> for Element {
    fn from(elements::Element { slots, flags, wings, triangle, rest_area, rest_size }: elements::Element) -> Self {
        Self { slots, flags, wings, triangle, rest_area, rest_size, padding: [0; 2] }
    }
}

/// The device buffers of fabric contact.
pub struct FabricStorage {
    buffers: Buffers,
    /// The arguments of the indirect dispatches, for even and for odd rounds.
    workgroups: [wgpu::Buffer; 2],
    /// The fields that are the same for every dispatch.
    job: FabricJob,
}

impl FabricStorage {
    /// The lists are shortened until they have at most `chunk` entries in all.
    pub fn new(gpu: &Gpu, model: &Model, fabric: &FabricContact, chunk: u32) -> Result<Self> {
        let slots = fabric.vertices.len();
        let count = fabric.elements.len();
        let starts = &fabric.neighbours.starts;
        let mut neighbours = Vec::from_iter(starts.iter().map(|start| start + starts.len() as u32));
        neighbours.extend(&fabric.neighbours.items);
        let spare_words = gpu.most_in_a_binding::<u32>().saturating_sub(neighbours.len() + LIST_HEAD * count);
        let room = ROOM.min(spare_words / 2 / count).min(2 * chunk as usize / count).max(LEAST_ROOM);
        let lists = gpu.storage::<u32>("triangles that collide", neighbours.len() + (LIST_HEAD + 2 * room) * count)?;
        gpu.write(&lists, 0, &neighbours);

        let elements = || gpu.storage_as::<Element>("triangles that collide", &fabric.elements);
        let mut buffers = Buffers::from([
            ("vertices", gpu.storage_with::<vertices::Vertex>("vertices that collide", &fabric.vertices)?),
            ("elements", elements()?),
            ("tracks", gpu.storage::<Track>("vertices that collide", slots)?),
            ("nodes", gpu.storage::<Node>("triangles that collide", count + count / BRANCHES + fabric.groups())?),
            ("lists", lists),
            ("sums", gpu.storage::<u32>("vertices that collide", STATUS_WORDS + (SLOT_WORDS + 1) * slots + count)?),
            ("rings", gpu.storage::<BodyRing>("bodies", model.bodies.len())?),
        ]);
        if !model.coupled.tearing.candidates.is_empty() {
            buffers.insert("whole_elements", elements()?);
        }
        let real = fabric.elements.iter().filter(|element| element.flags != 0);
        let margins = real.map(|element| f64::from(fabric.vertices[element.slots[0] as usize].margin));
        let job = FabricJob {
            elements: count as u32,
            particles: if fabric.has_particles { model.coupled.particle_slots } else { 0 },
            room: room as u32,
            first_list: neighbours.len() as u32,
            unit: (UNIT_IN_MARGINS * margins.clone().sum::<f64>() / margins.count() as f64) as f32,
            ..FabricJob::default()
        };
        let arguments = [[0_u32, 1, 1]; (ROUNDS as usize + 2) * DISPATCH_WORDS / 3];
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT;
        Ok(Self { buffers, workgroups: [(); 2].map(|()| gpu.buffer_with("workgroups", &arguments, usage)), job })
    }

    /// Uploads which particles are alive in the step that starts at `step_state`.
    pub fn set_rings(&self, gpu: &Gpu, model: &Model, step_state: &StepState) {
        let bodies =
            model.bodies.iter().take_while(|body| body.family() == Family::Particles && self.job.particles > 0);
        let each = bodies
            .map(|body| BodyRing { first_slot: body.coupled_slots().start, ring: body.live_slots(step_state).into() });
        gpu.write(&self.buffers["rings"], 0, &Vec::from_iter(each));
    }

    pub fn read_handovers(&self, gpu: &Gpu, slots: usize) -> Pending<Vec<Handover>> {
        let tracks = gpu.read::<Track>(&self.buffers["tracks"], 0, slots);
        let words = gpu.read::<u32>(&self.buffers["sums"], STATUS_WORDS, slots * SLOT_WORDS);
        tracks.zip(words).map(|(tracks, words)| {
            let each = tracks.iter().zip(words.chunks(SLOT_WORDS)).map(|(track, words)| Handover {
                start: widen(track.end),
                earlier: widen(track.earlier) + (widen(track.end) - widen(track.start)),
                is_tangled: words[IS_TANGLED] != 0,
            });
            each.collect()
        })
    }
}

/// What a dispatch has an invocation for, in the order of a round's indirect arguments.
#[derive(Clone, Copy)]
enum Over {
    ElementsAndParticles,
    Elements,
    Slots,
    OneWorkgroup,
}

impl<'a> Dispatcher<'a> {
    pub fn begin_fabric_contact(&mut self) -> Vec<Dispatch> {
        let job = self.fabric_storage().job;
        let mut all = vec![self.fabric_dispatch(BEGIN_STEP, 0, job, 0, self.model.coupled.body_slots)];
        if !self.model.coupled.tearing.candidates.is_empty() {
            all.push(self.fabric_dispatch(TAKE_UP_TEARS, 0, job, 0, job.elements));
        }
        all
    }

    pub fn fabric_contact(&mut self, substep: Substep, changes_velocities: bool) -> Vec<Dispatch> {
        let job = FabricJob {
            substep: substep.number,
            is_first_substep: substep.is_first_substep.into(),
            changes_velocities: changes_velocities.into(),
            particle_integrator: self.settings.particle_integrator as u32,
            cloth_integrator: self.settings.cloth_integrator as u32,
            untangling_speed: -FAR as f32,
            ..self.fabric_storage().job
        };
        let first = FabricJob { relaxation: RELAXATION as f32, untangling_speed: UNTANGLING_SPEED as f32, ..job };
        let mut all = vec![self.fabric_dispatch(EXTEND_PATHS, 0, job, 0, self.model.coupled.body_slots)];
        for number in 0..ROUNDS {
            let job = if number == 0 { first } else { FabricJob { number, ..job } };
            all.push(self.if_needed(number, REFIT, 0, job, Over::Elements));
            if number == 0 && substep.starts_step() {
                all.push(self.if_needed(number, TEST_PAIRS, FIND_TANGLES, job, Over::Elements));
            }
            all.push(self.if_needed(number, TEST_PAIRS, ADD_LOADS, job, Over::ElementsAndParticles));
            // Whatever has a load asks for the next round too.
            all.push(self.if_needed(number + 1, TEST_PAIRS, ADD_CORRECTIONS, job, Over::ElementsAndParticles));
            all.push(self.if_needed(number + 1, PUSH_APART, 0, job, Over::Slots));
        }
        let job = FabricJob { number: ROUNDS, ..job };
        all.push(self.if_needed(ROUNDS, REFIT, 0, job, Over::Elements));
        all.push(self.if_needed(ROUNDS, TEST_PAIRS, FIND_UNSAFE, job, Over::ElementsAndParticles));
        all.push(self.if_needed(ROUNDS + 1, MERGE_ZONES, FIND_UNSAFE_AGAIN, job, Over::OneWorkgroup));
        all.push(self.fabric_dispatch(END_SUBSTEP, 0, job, 0, 1));
        all
    }

    fn fabric_storage(&self) -> &'a FabricStorage {
        self.storage.fabric.as_ref().expect("no plan has fabric contact where the model has none")
    }

    /// A dispatch that runs only if an earlier one has asked for round `number`.
    fn if_needed(&mut self, number: u32, program: Program, task: u32, job: FabricJob, over: Over) -> Dispatch {
        let word = number as usize * DISPATCH_WORDS + 3 * over as usize;
        let arguments = &self.fabric_storage().workgroups[number as usize % 2];
        let most = match over {
            Over::ElementsAndParticles => job.elements + job.particles,
            Over::Elements => job.elements,
            Over::Slots => self.model.coupled.body_slots,
            Over::OneWorkgroup => 1,
        };
        self.fabric_dispatch(program, task, job, number + 1, most).indirect(arguments, word)
    }

    /// `next` is the round that the dispatch may ask for.
    fn fabric_dispatch(
        &mut self,
        program: Program,
        task: u32,
        job: FabricJob,
        next: u32,
        invocations: u32,
    ) -> Dispatch {
        let storage = self.fabric_storage();
        let mut own = resources_of(&storage.buffers);
        let workgroups = &storage.workgroups;
        own.extend(buffers([("workgroups", &workgroups[next as usize % 2]), ("odd_workgroups", &workgroups[1])]));
        let workgroups = invocations.div_ceil(PARTICLE_GROUP);
        if program == PUSH_APART {
            return self.on_coupled(program, Vec::new(), own, job, workgroups).remove(0);
        }
        // The rest meet no collider, so one pipeline of each serves every scene.
        let job = self.gpu.uniform(job);
        let resources = [self.storage.coupled_resources(), own, buffers([("job", &job)])].concat();
        program.pipeline(self.gpu, vec![("TASK", task)]).dispatch(self.gpu, &resources, workgroups)
    }
}
