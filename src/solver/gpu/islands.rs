//! Small bodies on the GPU: one dispatch takes them through many substeps, with a workgroup for each island.
//!
//! Whether a model runs so depends on the model and the device alone. Its passes then use this one pipeline however a
//! step is cut up, so that a compiler cannot round two cuts differently.

use std::sync::LazyLock;

use super::dispatch::Dispatcher;
use super::layouts::{IslandJob, SubstepStages};
use super::programs::Program;
use super::project::{self, PATCH_WORDS, Teams};
use crate::compute::device::shader::wgsl;
use crate::compute::device::{Dispatch, Gpu};
use crate::solver::plan::{MOST_TURNS, Pass, Start, commit_turns};
use crate::solver::schedule::{KINDS, Patch, Schedule, islands};
use crate::world::Model;

/// The most substeps in one dispatch.
pub const MOST_SUBSTEPS: usize = 32;
pub const SUMS_AREAS: u32 = 1;
pub const BLOWS: u32 = 2;
pub const ENDS_SUBSTEP: u32 = 4;
/// The most times that a workgroup takes up new patches in a phase. With more, separate dispatches would be quicker.
const MOST_TURNS_A_PHASE: usize = 2;
/// The storage buffers that the shader binds in a vacuum, and in air.
const BINDINGS: [usize; 2] = [10, 14];

static SOURCE: LazyLock<String> =
    LazyLock::new(|| project::PATCH_SOURCE.clone() + wgsl!["integrate/commit", "solver/island"]);

pub fn program(has_air: bool) -> Program {
    let air = if has_air { wgsl!["solver/surface_mesh", "air/vertex"] } else { wgsl!["air/vacuum"] };
    Program::new("step_island", &SOURCE).with(air)
}

/// How a model's islands are laid out on the device.
pub struct Islands {
    count: u32,
    teams: Teams,
    /// Where they start in the schedule's table.
    first_word: u32,
    has_air: bool,
    /// Whether the commit follows straight on from the constraints.
    commits: bool,
    /// Bounds on the loop iterations of one invocation: in its longest sweep, and in the rest of a substep.
    turns: [u64; 2],
}

impl Islands {
    /// Appends the islands to the schedule's `table`, as `shaders/solver/island.wgsl` reads them. None if some island is
    /// too large for a workgroup, or the device cannot bind all that they need.
    pub fn new(gpu: &Gpu, model: &Model, table: &mut Vec<u32>) -> Option<Self> {
        let coupled = &model.coupled;
        let schedule = &coupled.schedule;
        let has_air = model.air.is_some();
        let is_worthwhile = schedule.constraint_count() > 0 && !coupled.has_pair_forces();
        if !is_worthwhile || gpu.most_bindings() < BINDINGS[usize::from(has_air)] {
            return None;
        }
        let islands = islands(coupled);
        let count = islands.starts.len() as u32 - 1;
        let by_phase = (0..count).flat_map(|island| {
            let own = islands.of(island);
            let before = |patch: u32| own.partition_point(|&other| other < patch);
            schedule.phases.iter().map(move |phase| &own[before(phase.start)..before(phase.end)])
        });
        let by_phase = Vec::from_iter(by_phase);
        let widest = by_phase.iter().map(|patches| patches.len()).max()?;
        let teams = Teams::new(gpu, schedule, widest as u32);
        if widest > MOST_TURNS_A_PHASE * teams.count as usize {
            return None;
        }

        let rounds = widest.div_ceil(teams.count as usize) as u64;
        let slots_a_lane = rounds * u64::from(teams.room.div_ceil(teams.size));
        let colours = |patch: &Patch| patch.colours.iter().map(|own| own.len() as u64).sum();
        let most_colours: u64 = schedule.patches.iter().map(colours).max()?;
        let turns =
            [rounds * most_colours * 4 + slots_a_lane * commit_turns(model), slots_a_lane * commit_turns(model)];
        if turns[0] + turns[1] > MOST_TURNS {
            return None;
        }
        let first_word = append(schedule, &by_phase, teams.count as usize, table);
        let commits = model.only_constraints_correct() && model.contacts.is_none() && model.faces.all.is_empty();
        Some(Self { count, teams, first_word, has_air, commits, turns })
    }

    /// How many of the leading passes one dispatch can take. It is 0 if the first is not for the islands.
    pub fn run_length(&self, model: &Model, passes: &[Pass]) -> usize {
        self.script(model, passes).1
    }

    /// The stages for as many leading passes as fit in one dispatch, and the number of those passes.
    fn script(&self, model: &Model, passes: &[Pass]) -> (Vec<SubstepStages>, usize) {
        let phases = model.coupled.schedule.phases.len() as u32;
        let mut script: Vec<SubstepStages> = Vec::new();
        let mut turns = 0;
        for (taken, pass) in passes.iter().enumerate() {
            let Some(stage) = self.stage(pass, phases) else { return (script, taken) };
            let is_joined = script.last().is_some_and(|last| follows(last, &stage, phases));
            turns +=
                u64::from(stage.end_sweep - stage.first_sweep) * self.turns[0] + u64::from(!is_joined) * self.turns[1];
            if turns > MOST_TURNS || (!is_joined && script.len() == MOST_SUBSTEPS) {
                return (script, taken);
            }
            match script.last_mut() {
                Some(last) if is_joined => *last = joined(last, &stage),
                _ => script.push(stage),
            }
        }
        (script, passes.len())
    }

    fn stage(&self, pass: &Pass, phases: u32) -> Option<SubstepStages> {
        let none = SubstepStages::default();
        match *pass {
            Pass::Areas if self.has_air => Some(SubstepStages { flags: SUMS_AREAS, ..none }),
            Pass::Aerodynamics { substep } => Some(SubstepStages { substep: substep.into(), flags: BLOWS, ..none }),
            Pass::Project { phase, start, substep_number } => {
                let first_sweep = if start == Start::LaterIteration { phases + phase } else { phase };
                let substep = project::substep_of(start, substep_number).into();
                Some(SubstepStages { substep, first_sweep, end_sweep: first_sweep + 1, ..none })
            }
            Pass::Commit { substep } if self.commits => {
                Some(SubstepStages { substep: substep.into(), flags: ENDS_SUBSTEP, ..none })
            }
            _ => None,
        }
    }
}

/// Whether the shader, which takes the stages of a substep in a fixed order, would take `next` right after `so_far`.
fn follows(so_far: &SubstepStages, next: &SubstepStages, phases: u32) -> bool {
    let has_sweeps = so_far.end_sweep > 0;
    match next.flags {
        _ if so_far.flags & ENDS_SUBSTEP != 0 => false,
        ENDS_SUBSTEP => true,
        BLOWS => so_far.flags == SUMS_AREAS && !has_sweeps,
        SUMS_AREAS => false,
        // All later iterations have the numbers of the second.
        _ => !has_sweeps || next.first_sweep == so_far.end_sweep.min(phases + so_far.end_sweep % phases),
    }
}

/// Passes that do not depend on the substep have zeros for it, so the greater number is the true one.
fn joined(so_far: &SubstepStages, next: &SubstepStages) -> SubstepStages {
    let mut both = if so_far.end_sweep == 0 { *next } else { *so_far };
    if so_far.end_sweep > 0 {
        both.end_sweep += next.end_sweep - next.first_sweep;
    }
    both.flags = so_far.flags | next.flags;
    both.substep.number = so_far.substep.number.max(next.substep.number);
    both.substep.is_first_substep = so_far.substep.is_first_substep | next.substep.is_first_substep;
    both
}

/// `by_phase` has the patches of each island in each phase. Returns the word at which their ranges of turns start.
fn append(schedule: &Schedule, by_phase: &[&[u32]], teams: usize, table: &mut Vec<u32>) -> u32 {
    // The header of a patch with nothing in it, for teams that have no other.
    let idle = table.len() as u32;
    table.extend([0; PATCH_WORDS as usize]);
    let mut ranges = Vec::new();
    for patches in by_phase {
        ranges.push(table.len() as u32);
        for turn in patches.chunks(teams) {
            let most_colours = |kind: usize| {
                turn.iter().map(|&patch| schedule.patches[patch as usize].colours[kind].len() as u32).fold(0, u32::max)
            };
            table.extend([0, 0].into_iter().chain((0..KINDS).flat_map(|kind| [0, most_colours(kind)])));
            table.extend((0..teams).map(|team| turn.get(team).map_or(idle, |patch| patch * PATCH_WORDS)));
        }
        ranges.push(table.len() as u32);
    }
    let first_word = table.len() as u32;
    table.extend(ranges);
    first_word
}

impl Dispatcher<'_> {
    /// One dispatch for all of `passes`, which must be no more than a [run](Islands::run_length).
    pub fn step_islands(&mut self, islands: &Islands, passes: &[Pass]) -> Vec<Dispatch> {
        let (script, _) = islands.script(self.model, passes);
        let section = &self.storage.coupled.sections[0];
        let mut job = IslandJob {
            constraints: self.constraint_tables(section),
            islands: islands.first_word,
            count: script.len() as u32,
            ..IslandJob::default()
        };
        job.substeps[..script.len()].copy_from_slice(&script);
        let phases = self.model.coupled.schedule.phases.len() as u32;
        let own = vec![("PHASES", phases), ("COMMITS", islands.commits.into())];
        let constants = [own, self.patch_constants(islands.teams), self.commit_constants()].concat();
        self.on_coupled(program(islands.has_air), constants, section.resources(), job, islands.count)
    }
}
