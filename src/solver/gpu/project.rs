//! The projection of constraints on the device: one program solves every kind.

use std::sync::LazyLock;

use super::dispatch::Dispatcher;
use super::layouts;
use super::programs::Program;
use super::section::{Section, entries};
use crate::compute::device::shader::{Constants, wgsl};
use crate::compute::device::{Dispatch, Gpu};
use crate::physics::ConstraintKind;
use crate::solver::plan::{Start, Substep};
use crate::solver::schedule::{COLOUR_SIZE, KINDS, Schedule};
use crate::world::CoupledParticles;

/// The words in a patch's header: the range of its slots, and a range of colours for each kind.
pub const PATCH_WORDS: u32 = 2 + 2 * KINDS as u32;

/// WGSL has no generics, so the functions that choose among the kinds of constraint are generated from their list.
pub static PATCH_SOURCE: LazyLock<String> = LazyLock::new(|| {
    let mut source =
        String::from(wgsl!["solver/coupled", "solver/constraint", "cloth/tether", "integrate/begin", "solver/patch"]);
    let mut sweeps = String::new();
    let mut choices = String::new();
    for (number, kind) in ConstraintKind::ALL.into_iter().enumerate() {
        source += kind.wgsl();
        sweeps += &format!("sweep(visit, Sizes({number}u, {}u, {}u));\n", kind.particles(), kind.rows());
        choices += &format!("if kind == {number}u {{ return {}(world, input); }}\n", kind.wgsl_function());
    }
    format!(
"{source}
             const KINDS = {KINDS}u;
             fn sweep_kinds(visit: Visit) {{ {sweeps} }}
             fn solve_kind(kind: u32, input: ConstraintInput) -> ConstraintOutput {{ {choices} return ConstraintOutput(); }}"
)
});

pub fn program() -> Program {
    Program::new("project", &PATCH_SOURCE).with(wgsl!["solver/project"])
}

/// How a workgroup is divided among patches. Sizes are powers of two, so that few pipelines serve all scenes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Teams {
    /// The patches that a workgroup solves at once.
    pub count: u32,
    /// The invocations for each patch.
    pub size: u32,
    /// The particles that each patch has workgroup memory for.
    pub room: u32,
}

impl Teams {
    /// As many teams as fit the device, up to `wanted`, with room for any patch.
    ///
    /// On hardware a team has an invocation for each constraint of the widest colour, so that many invocations share the
    /// memory of a patch. A software driver takes them one after another, and there an idle one costs as much as any.
    pub fn new(gpu: &Gpu, schedule: &Schedule, wanted: u32) -> Self {
        const BYTES_A_PARTICLE: u32 = 32;
        const LEAST_ROOM: u32 = 64;

        let limits = gpu.device.limits();
        let patches = &schedule.patches;
        let most_members = patches.iter().map(|patch| patch.members.len() as u32).fold(LEAST_ROOM, u32::max);
        let room = most_members.next_power_of_two();
        let colours = patches.iter().flat_map(|patch| patch.colours.iter().zip(&schedule.kinds));
        let widths = colours.flat_map(|(own, kind)| own.clone().map(|colour| kind.span(&(colour..colour + 1)).len()));
        let widest = widths.max().unwrap_or(COLOUR_SIZE) as u32;
        let subgroup = gpu.adapter.get_info().subgroup_max_size.next_power_of_two();
        let most = if gpu.is_software { COLOUR_SIZE / 2 } else { COLOUR_SIZE } as u32;
        let size = widest.next_power_of_two().max(subgroup).min(most);
        let invocations = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let fitting = (limits.max_compute_workgroup_storage_size / (room * BYTES_A_PARTICLE)).min(invocations / size);
        Self { count: wanted.min(fitting), size, room }
    }
}

/// The substep of a [`Pass::Project`](crate::solver::plan::Pass::Project), as far as the pass depends on it.
pub fn substep_of(start: Start, number: u32) -> Substep {
    match start {
        Start::Integrate { substep } => substep,
        _ => Substep { number, is_first_substep: false },
    }
}

/// The schedule as `shaders/solver/patch.wgsl` reads it, and where each kind's damping times and excesses start in it.
pub fn schedule_table(coupled: &CoupledParticles) -> (Vec<u32>, [[u32; 2]; KINDS]) {
    let schedule = &coupled.schedule;
    let members_at = schedule.patches.len() as u32 * PATCH_WORDS;
    let mut table = Vec::new();
    for patch in &schedule.patches {
        table.extend([members_at + patch.members.start, members_at + patch.members.end]);
        let mut colours_at = members_at + schedule.members.len() as u32;
        for (colours, kind) in patch.colours.iter().zip(&schedule.kinds) {
            table.extend([colours_at + colours.start, colours_at + colours.end]);
            colours_at += kind.starts.len() as u32;
        }
    }
    table.extend(&schedule.members);
    table.extend(schedule.kinds.iter().flat_map(|kind| &kind.starts));
    let rows_at = ConstraintKind::ALL.map(|kind| {
        let start = table.len() as u32;
        let damped = schedule.of(kind).iter().take_while(|_| coupled.is_damped);
        table.extend(damped.flat_map(|each| coupled.rows_of(each, kind.rows())).map(|row| row.damping_time.to_bits()));
        let excesses_at = table.len() as u32;
        let shrinking = schedule.of(kind).iter().take_while(|_| coupled.shrinking.is_used());
        let rows = shrinking.flat_map(|each| (each.first_row as usize..).take(kind.rows()));
        table.extend(rows.map(|row| coupled.shrinking.excess(row).to_bits()));
        [start, excesses_at]
    });
    (table, rows_at)
}

impl Dispatcher<'_> {
    pub fn project(&mut self, phase: u32, start: Start, number: u32) -> Vec<Dispatch> {
        let storage = &self.storage.coupled;
        let in_phase = &self.model.coupled.schedule.phases[phase as usize];
        let substep = substep_of(start, number);
        let mut constants = self.patch_constants(storage.teams);
        constants.extend([
            ("INTEGRATES", matches!(start, Start::Integrate { .. }).into()),
            ("FIRST_PHASE", (phase == 0).into()),
        ]);
        let mut all = Vec::new();
        for section in &storage.sections {
            let patches = in_phase.start.max(section.patches.start)..in_phase.end.min(section.patches.end);
            if patches.is_empty() {
                continue;
            }
            let job = layouts::Project {
                constraints: self.constraint_tables(section),
                first_patch: patches.start,
                substep: substep.number,
                is_first_substep: substep.is_first_substep.into(),
                later_iteration: (start == Start::LaterIteration).into(),
            };
            all.extend(self.on_coupled(program(), constants.clone(), section.resources(), job, patches.len() as u32));
        }
        all
    }

    /// The `override`s of `shaders/solver/patch.wgsl`.
    pub fn patch_constants(&self, teams: Teams) -> Constants {
        let coupled = &self.model.coupled;
        let bit = |kind| u32::from(!coupled.schedule.of(kind).is_empty()) << kind as u32;
        vec![
            ("TEAM_SIZE", teams.size),
            ("GROUP_SIZE", teams.count * teams.size),
            ("PATCH_ROOM", teams.room),
            ("GROUP_ROOM", teams.count * teams.room),
            ("KINDS_PRESENT", ConstraintKind::ALL.map(bit).iter().sum()),
            ("HAS_TETHERS", (!coupled.tethers.is_empty()).into()),
            ("KEEPS_MULTIPLIERS", (self.settings.iterations > 1).into()),
            ("IS_DAMPED", coupled.is_damped.into()),
            ("SHRINKS", coupled.shrinking.is_used().into()),
            ("HAS_LINEARISED", coupled.has_linearised.into()),
        ]
    }

    pub fn constraint_tables(&self, section: &Section) -> layouts::ConstraintTables {
        let offsets = ConstraintKind::ALL.map(|kind| {
            let skipped = section.spans[kind as usize].start * entries(kind);
            let to_entries = section.first_of(kind as usize).wrapping_sub(skipped);
            let [damping_times_at, excesses_at] = self.storage.coupled.rows_at[kind as usize];
            [to_entries as u32, damping_times_at, excesses_at, 0]
        });
        let shrinking = &self.model.coupled.shrinking;
        layouts::ConstraintTables {
            offsets,
            shrinks_since: shrinking.since as f32,
            shrink_duration: shrinking.duration as f32,
            padding: [0; 2],
        }
    }
}
