//! Reads the JSON of an earlier benchmark, to compare with.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::report::{Row, VERSION};
use crate::cli::console;
use crate::error::{Error, Result};
use crate::io::files::read_text;
use crate::text::{Decoded, grouped};

/// The results in the file that `--baseline` names.
#[derive(Deserialize)]
pub struct Baseline {
    #[serde(skip)]
    path: PathBuf,
    results: Vec<Earlier>,
}

/// One result from a baseline.
#[derive(Clone, Deserialize)]
pub struct Earlier {
    scene: String,
    backend: String,
    particles: u64,
    steps: u64,
    pub ms_per_step: f64,
    pub hash: String,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Heading {
            version: u64,
        }

        let name = path.display();
        let text = read_text(path)
            .and_then(Decoded::without_strays)
            .map_err(|cause| Error::Input(format!("--baseline {name}: {cause}")))?;
        let refuse = |error: serde_json::Error| {
            Error::Input(format!("--baseline {name}: {error}; a baseline is what `muslin bench --out F.json` writes"))
        };
        let Heading { version } = serde_json::from_str(&text).map_err(refuse)?;
        if version > VERSION {
            return Err(Error::Input(format!(
                "--baseline {name}: this Muslin reads version {VERSION}, not {version}; update Muslin"
            )));
        }
        Ok(Self { path: path.into(), ..serde_json::from_str(&text).map_err(refuse)? })
    }

    /// Gives each row the baseline's result for the same scene, backend, particles and steps. Warns if there is none.
    pub fn annotate(&self, rows: &mut [Row]) {
        for row in rows {
            let work = (row.scene.as_str(), row.backend.name(), row.timing.particles, row.steps);
            let same = |old: &&Earlier| (old.scene.as_str(), old.backend.as_str(), old.particles, old.steps) == work;
            let earlier = self.results.iter().find(same).cloned();
            if earlier.is_none() {
                let ((scene, backend, particles, steps), path) = (work, self.path.display());
                console::say(format!(
                    "warning: {path} has no {steps} steps of {scene} with {} particles on {backend}",
                    grouped(particles)
                ));
            }
            row.earlier = earlier;
        }
    }
}
