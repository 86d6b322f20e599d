//! The entry points of the contact shaders, each with the WGSL files that it needs.

use crate::solver::gpu::programs::Program;

/// The WGSL of these passes, after all that a pass over neighbour lists needs.
macro_rules! with_kernels {
    ($($pass:literal),*) => {
        $crate::compute::device::shader::wgsl![
            "solver/coupled",
            "solver/surface_mesh",
            "contact/kernel",
            "contact/primitive",
            "contact/crowd",
            "contact/grid",
            "liquid/kernel",
            "liquid/solid",
            "contact/lists",
            "contact/walk",
            $($pass),*
        ]
    };
}
pub(crate) use with_kernels;

pub const SEARCH: &str = with_kernels!("contact/search");
const CONTACT: &str = with_kernels!("math/fixed_point", "contact/pass");

pub const WATCH: Program = Program::new("watch", SEARCH);
pub const TALLY: Program = Program::new("tally", SEARCH);
pub const SCAN_BUCKETS: Program = Program::new("scan_buckets", SEARCH);
pub const SCAN_BLOCKS: Program = Program::new("scan_blocks", SEARCH);
pub const PLACE: Program = Program::new("place", SEARCH);
pub const FIND_PAIRS: Program = Program::new("find_pairs", SEARCH);
pub const FIND_PRIMITIVES: Program = Program::new("find_primitives", SEARCH);
pub const ADOPT: Program = Program::new("adopt", SEARCH);
pub const END_SEARCH: Program = Program::new("end_search", SEARCH);
pub const SOLVE_PAIRS: Program = Program::new("solve_pairs", CONTACT);
pub const SUM_OVERLAPS: Program = Program::new("sum_overlaps", CONTACT);
pub const SOLVE_PENETRATION: Program = Program::new("solve_penetration", CONTACT);
pub const SUM_SPILLED_OVERLAPS: Program = Program::new("sum_spilled_overlaps", CONTACT);
pub const SOLVE_SPILLED: Program = Program::new("solve_spilled", CONTACT);
pub const APPLY_CORRECTIONS: Program = Program::new("apply_corrections", CONTACT);
pub const SCALE_MASSES: Program = Program::new("scale_masses", CONTACT);
pub const APPLY_ADDED_MASS: Program = Program::new("apply_added_mass", CONTACT);
pub const RESTORE_MASSES: Program = Program::new("restore_masses", CONTACT);
