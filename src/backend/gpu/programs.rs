//! The compute shaders, and the pipelines that a scene has needed so far.

use std::collections::HashMap;

use crate::device::Gpu;
use crate::device::shader::{Compute, Constants, Shader, wgsl};

pub const PARTICLE_GROUP: u32 = 256;
pub const MEASURE_GROUP: u32 = 64;
const MOST_INHERITED: usize = 200;

pub const KERNELS: &str = wgsl![
    "shared/types",
    "kernel/lane",
    "kernel/random",
    "kernel/force",
    "kernel/integrate",
    "kernel/emit",
    "kernel/constraint",
    "kernel/edge",
    "kernel/hinge",
    "kernel/tether",
    "kernel/collide",
    "kernel/sweep",
    "kernel/air",
    "kernel/balloon",
    "kernel/rigid",
    "kernel/seam",
    "kernel/hand",
    "kernel/tear",
    "kernel/contact",
    "kernel/liquid",
    "kernel/facet",
    "kernel/grid",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    entry_point: &'static str,
    own_source: &'static str,
}

const SHARED: &str = wgsl!["shared/store", "shared/field", "shared/surroundings"];
const JOINT: &str = wgsl!["shared/pool", "pass/joint"];

const CLOTH: &str = wgsl!["shared/pool", "shared/skin", "pass/cloth"];
const TEAR: &str = wgsl!["shared/pool", "shared/skin", "pass/tear"];
const SEARCH: &str = wgsl!["shared/pool", "shared/skin", "shared/contact", "pass/search"];
const CONTACT: &str = wgsl!["shared/pool", "shared/skin", "shared/contact", "pass/contact"];

pub const ADVANCE: Program = Program { entry_point: "advance", own_source: wgsl!["pass/advance"] };
pub const PROBE: Program = Program { entry_point: "probe", own_source: JOINT };
pub const SPRINGS: Program = Program { entry_point: "pull_springs", own_source: JOINT };
pub const GRAVITATE: Program = Program { entry_point: "gravitate", own_source: JOINT };
pub const STAGE: Program = Program { entry_point: "stage_pool", own_source: JOINT };
pub const KICK: Program = Program { entry_point: "kick_pool", own_source: JOINT };
pub const PROJECT: Program = Program { entry_point: "project", own_source: wgsl!["shared/pool", "pass/project"] };
pub const COMMIT: Program = Program { entry_point: "commit_pool", own_source: wgsl!["shared/pool", "pass/commit"] };
pub const CARRY_PINS: Program = Program { entry_point: "carry_pins", own_source: CLOTH };
pub const SUM_AREAS: Program = Program { entry_point: "sum_areas", own_source: CLOTH };
pub const BLOW_POOL: Program = Program { entry_point: "blow_pool", own_source: CLOTH };
pub const HOLD: Program = Program { entry_point: "hold", own_source: wgsl!["shared/pool", "pass/hold"] };
pub const INFLATE: Program = Program { entry_point: "inflate", own_source: CLOTH };
pub const SEW: Program = Program { entry_point: "sew", own_source: CLOTH };
pub const STRAIN: Program = Program { entry_point: "strain", own_source: TEAR };
pub const SPLIT: Program = Program { entry_point: "split_vertices", own_source: TEAR };
pub const REWEIGH: Program = Program { entry_point: "reweigh", own_source: TEAR };
pub const REWIRE: Program = Program { entry_point: "rewire", own_source: TEAR };
pub const WATCH: Program = Program { entry_point: "watch", own_source: SEARCH };
pub const TALLY: Program = Program { entry_point: "tally", own_source: SEARCH };
pub const SCAN_BUCKETS: Program = Program { entry_point: "scan_buckets", own_source: SEARCH };
pub const SCAN_BLOCKS: Program = Program { entry_point: "scan_blocks", own_source: SEARCH };
pub const PLACE: Program = Program { entry_point: "place", own_source: SEARCH };
pub const FIND_PAIRS: Program = Program { entry_point: "find_pairs", own_source: SEARCH };
pub const FIND_FACETS: Program = Program { entry_point: "find_facets", own_source: SEARCH };
pub const ADOPT: Program = Program { entry_point: "adopt", own_source: SEARCH };
pub const END_SEARCH: Program = Program { entry_point: "end_search", own_source: SEARCH };
pub const FIND_PRESSURES: Program = Program { entry_point: "find_pressures", own_source: CONTACT };
pub const MEET_PAIRS: Program = Program { entry_point: "meet_pairs", own_source: CONTACT };
pub const LOAD_FACETS: Program = Program { entry_point: "load_facets", own_source: CONTACT };
pub const BEAR: Program = Program { entry_point: "bear", own_source: CONTACT };
pub const GIVE_WAY: Program = Program { entry_point: "give_way", own_source: CONTACT };
pub const LEND: Program = Program { entry_point: "lend", own_source: CONTACT };
pub const TAKE_BALLAST: Program = Program { entry_point: "take_ballast", own_source: CONTACT };
pub const REPAY: Program = Program { entry_point: "repay", own_source: CONTACT };
pub const MEASURE: Program = Program { entry_point: "measure", own_source: wgsl!["pass/measure"] };

/// One for each source.
#[cfg(test)]
pub const ALL: [Program; 10] = [ADVANCE, HOLD, WATCH, BEAR, SEW, SPLIT, PROBE, PROJECT, COMMIT, MEASURE];

impl Program {
    pub fn searches(self) -> bool {
        self.own_source == SEARCH
    }

    pub fn source(self) -> String {
        [KERNELS, SHARED, self.own_source].concat()
    }
}

#[derive(Clone, Default)]
pub struct Pipelines {
    shaders: HashMap<&'static str, Shader>,
    built: HashMap<(Program, Constants), Compute>,
}

impl Pipelines {
    /// For a model that is much like this one's. Once there are many, most will not be needed again.
    pub fn inherited(&self) -> Self {
        if self.built.len() < MOST_INHERITED {
            self.clone()
        } else {
            Self { shaders: self.shaders.clone(), ..Self::default() }
        }
    }

    pub fn get(&mut self, gpu: &Gpu, program: Program, constants: Constants) -> &Compute {
        self.built.entry((program, constants)).or_insert_with_key(|(_, constants)| {
            let shader = self.shaders.entry(program.own_source).or_insert_with(|| Shader::new(gpu, &program.source()));
            shader.compute(gpu, program.entry_point, constants)
        })
    }
}
