//! Results as files.

pub mod csv;
mod file;
mod obj;
pub mod png;
pub mod svg;
mod view;

use std::path::{Path, PathBuf};

pub use file::Output;
pub use view::View;

use crate::error::{Error, Result};

/// One `--out`: a file that holds every step that it is given, or a file for each.
pub enum Export {
    Csv(Output),
    Obj { path: PathBuf, numbered: bool },
}

impl Export {
    /// Finds a bad path now, and not after the simulation. With `sequence`, there will be more steps than one.
    pub fn create(path: &Path, sequence: bool) -> Result<Self> {
        match extension(path).as_str() {
            "csv" => {
                let mut output = Output::create(path)?;
                csv::header(&mut output).map(|()| Self::Csv(output))
            }
            "obj" => Output::create(path).map(|_| Self::Obj { path: path.into(), numbered: sequence }),
            other => Err(Error::Input(format!("--out {}: cannot write `.{other}`; use .csv or .obj", path.display()))),
        }
    }

    pub fn holds_only_cloth(&self) -> bool {
        matches!(self, Self::Obj { .. })
    }

    pub fn write(&mut self, view: &View) -> Result<()> {
        match self {
            Self::Csv(output) => csv::rows(output, view),
            Self::Obj { path, numbered } => {
                let mut output =
                    Output::create(&if *numbered { with_number(path, view.number) } else { path.clone() })?;
                obj::write(&mut output, view)?;
                output.finish()
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Csv(output) => output.finish(),
            Self::Obj { .. } => Ok(()),
        }
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn with_number(path: &Path, number: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{number:06}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

/// Three numbers, each in the fewest digits that read back exactly at the backend's precision.
struct Exact {
    vector: [f64; 3],
    separator: char,
    single_precision: bool,
}

impl std::fmt::Display for Exact {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { vector: [x, y, z], separator, single_precision } = *self;
        if single_precision {
            write!(out, "{:?}{separator}{:?}{separator}{:?}", x as f32, y as f32, z as f32)
        } else {
            write!(out, "{x:?}{separator}{y:?}{separator}{z:?}")
        }
    }
}
