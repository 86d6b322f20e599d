//! A device's compiled shaders and pipelines, which every simulation on it shares.

use std::collections::HashMap;

use super::Gpu;
use super::shader::{Compute, Constants, Shader};

/// Past this many pipelines the cache starts again, since most of them would go unused.
const MOST_PIPELINES: usize = 400;

#[derive(Debug, Default)]
pub struct Pipelines {
    shaders: HashMap<&'static str, Shader>,
    built: HashMap<(&'static str, &'static str, Constants), Compute>,
}

impl Gpu {
    /// The pipeline for an entry point of the shader that `key` stands for. `source` is called if that is new.
    pub fn pipeline(
        &self,
        key: &'static str,
        source: impl FnOnce() -> String,
        entry_point: &'static str,
        constants: Constants,
    ) -> Compute {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let Pipelines { shaders, built } = &mut *pipelines;
        if built.len() > MOST_PIPELINES {
            built.clear();
        }
        let compile = |(.., constants): &(_, _, Constants)| {
            shaders.entry(key).or_insert_with(|| Shader::new(self, &source())).compute(self, entry_point, constants)
        };
        built.entry((key, entry_point, constants)).or_insert_with_key(compile).clone()
    }
}
