//! The scenes that are embedded in the program, from `assets/scenes`.

use crate::error::{Error, Result};
use crate::text::suggest;

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../assets/scenes/", $name, ".toml")))),*]
    };
}

/// The name and the TOML text of each scene, in the order in which they are listed to the user.
pub const BUILT_IN: &[(&str, &str)] = embed![
    "cascade",
    "fountain",
    "sheet",
    "drape",
    "flag",
    "tablecloth",
    "swatches",
    "cusick",
    "bias",
    "skirt",
    "sewing",
    "walk",
    "cape",
    "shirt",
    "tear",
    "balloon",
    "parachute",
    "whirlwind",
    "hammock",
    "hourglass",
    "dam",
    "downpour",
    "drops",
    "folding",
    "layers",
    "ribbon",
    "towel",
    "knot",
    "scarf",
    "stack",
    "marbles",
    "pendulums",
    "pulley",
    "cluster",
    "trampoline",
    "dominoes",
    "wrecking",
    "raft",
    "waterwheel",
    "spring",
    "orbit",
    "polygon",
    "timestep",
    "convergence",
    "interpolation",
    "jitter",
    "spiral",
    "bounce",
    "bullet",
    "far",
    "springs",
    "substeps",
    "book",
    "eight",
    "planets",
    "galaxy"
];

pub const DEFAULT: &str = BUILT_IN[0].0;

pub fn built_in(name: &str) -> Result<&'static str> {
    let found = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|&(_, text)| text).ok_or_else(|| {
        let names: Vec<_> = BUILT_IN.iter().map(|&(name, _)| name).collect();
        Error::Input(format!("`{name}` is neither a file nor a built-in scene; {}", suggest(name, &names)))
    })
}
