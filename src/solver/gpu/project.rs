//! The projection of constraints on the device: one program solves every kind.

use super::section::entries;
use std::sync::LazyLock;

use super::dispatch::Dispatcher;
use super::layouts;
use super::programs::Program;
use crate::compute::device::shader::{Dispatch, wgsl};
use crate::physics::ConstraintKind;
use crate::solver::plan::{Start, Substep};
use crate::solver::schedule::KINDS;
use crate::world::CoupledParticles;

/// The words in a patch's header: the range of its slots, and a range of colours for each kind.
pub const PATCH_WORDS: u32 = 2 + 2 * KINDS as u32;

/// WGSL has no generics, so the functions that choose among the kinds of constraint are generated from their list.
static SOURCE: LazyLock<String> = LazyLock::new(|| {
    let mut source = String::from(wgsl!["solver/coupled", "solver/constraint", "cloth/tether", "solver/project"]);
    let mut sweeps = String::new();
    let mut choices = String::new();
    for (number, kind) in ConstraintKind::ALL.into_iter().enumerate() {
        source += kind.wgsl();
        sweeps += &format!("sweep(header, lane, Sizes({number}u, {}u, {}u));\n", kind.particles(), kind.rows());
        choices += &format!("if kind == {number}u {{ return {}(world, input); }}\n", kind.wgsl_function());
    }
    format!(
"{source}
             const KINDS = {KINDS}u;
             fn sweep_kinds(header: u32, lane: u32) {{ {sweeps} }}
             fn solve_kind(kind: u32, input: ConstraintInput) -> ConstraintOutput {{ {choices} return ConstraintOutput(); }}"
)
});

pub fn program() -> Program {
    Program::new("project", &SOURCE)
}

/// The schedule as `shaders/solver/project.wgsl` reads it, and where each kind's damping times and excesses start in it.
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
        let coupled = &self.model.coupled;
        let in_phase = &coupled.schedule.phases[phase as usize];
        let substep = if let Start::Integrate { substep } = start {
            substep
        } else {
            Substep { number, is_first_substep: false }
        };
        let constants = vec![
            ("INTEGRATES", matches!(start, Start::Integrate { .. }).into()),
            (
                "KINDS_PRESENT",
                ConstraintKind::ALL
                    .map(|kind| u32::from(!coupled.schedule.of(kind).is_empty()) << kind as u32)
                    .iter()
                    .sum(),
            ),
            ("FIRST_PHASE", (phase == 0).into()),
            ("HAS_TETHERS", (!coupled.tethers.is_empty()).into()),
            ("KEEPS_MULTIPLIERS", (self.settings.iterations > 1).into()),
            ("IS_DAMPED", coupled.is_damped.into()),
            ("SHRINKS", coupled.shrinking.is_used().into()),
            ("HAS_LINEARISED", coupled.has_linearised.into()),
        ];
        let mut all = Vec::new();
        for section in &storage.sections {
            let patches = in_phase.start.max(section.patches.start)..in_phase.end.min(section.patches.end);
            if patches.is_empty() {
                continue;
            }
            let offsets = ConstraintKind::ALL.map(|kind| {
                let skipped = section.spans[kind as usize].start * entries(kind);
                let to_entries = section.first_of(kind as usize).wrapping_sub(skipped);
                let [damping_times_at, excesses_at] = storage.rows_at[kind as usize];
                [to_entries as u32, damping_times_at, excesses_at, 0]
            });
            let job = layouts::Project {
                first_patch: patches.start,
                substep: substep.number,
                is_first_substep: substep.is_first_substep.into(),
                later_iteration: (start == Start::LaterIteration).into(),
                shrinks_since: coupled.shrinking.since as f32,
                shrink_duration: coupled.shrinking.duration as f32,
                padding: [0; 2],
                offsets,
            };
            all.extend(self.on_coupled(program(), constants.clone(), section.resources(), job, patches.len() as u32));
        }
        all
    }
}
