//! The entry points of the contact shaders, each with the WGSL files that it needs.

use crate::compute::device::shader::wgsl;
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
            "contact/point",
            "contact/lists",
            "contact/walk",
            $($pass),*
        ]
    };
}
pub(crate) use with_kernels;

const SORT: &str = with_kernels!("integrate/begin", "contact/sort");
const LIST_PAIRS_SOURCE: &str = with_kernels!("contact/pairs", "contact/list_pairs");
const LIST_PRIMITIVES: &str = with_kernels!("contact/list_primitives");
const CONTACT: &str = with_kernels!("math/fixed_point", "contact/pass");
const PAIRS: &str = with_kernels!("math/fixed_point", "contact/pass", "contact/pairs", "contact/solve_pairs");

/// A program of the sort, with subgroup operations or without.
pub fn sort(entry_point: &'static str, has_subgroups: bool) -> Program {
    Program::new(entry_point, SORT).with(if has_subgroups { wgsl!["math/scan_subgroups"] } else { wgsl!["math/scan"] })
}

pub const LIST_PAIRS: Program = Program::new("list_pairs", LIST_PAIRS_SOURCE);
pub const FIND_PRIMITIVES: Program = Program::new("find_primitives", LIST_PRIMITIVES);
pub const ADOPT: Program = Program::new("adopt", LIST_PRIMITIVES);
pub const SOLVE_PAIRS: Program = Program::new("solve_pairs", PAIRS);
pub const SUM_OVERLAPS: Program = Program::new("sum_overlaps", CONTACT);
pub const SOLVE_PENETRATION: Program = Program::new("solve_penetration", CONTACT);
pub const SUM_SPILLED_OVERLAPS: Program = Program::new("sum_spilled_overlaps", CONTACT);
pub const SOLVE_SPILLED: Program = Program::new("solve_spilled", CONTACT);
pub const APPLY_CORRECTIONS: Program = Program::new("apply_corrections", CONTACT);
pub const SCALE_MASSES: Program = Program::new("scale_masses", CONTACT);
pub const APPLY_ADDED_MASS: Program = Program::new("apply_added_mass", CONTACT);
pub const RESTORE_MASSES: Program = Program::new("restore_masses", CONTACT);
