//! Results as files.

mod csv;
mod file;
mod gif;
mod npy;
mod obj;
mod ply;
mod png;
mod recorder;
mod sequence;
pub mod svg;
mod usd;
mod view;

use std::path::{Path, PathBuf};

pub use file::Output;
pub use recorder::{Every, Recorder};
use view::View;

use crate::error::{Error, Result};
use crate::files::extension;
use crate::render::{Lens, Photographer};

/// The extensions of those that hold numbers, and of those that hold pictures.
pub const DATA_FORMATS: [&str; 5] = ["usda", "obj", "ply", "npy", "csv"];
pub const PICTURE_FORMATS: [&str; 2] = ["png", "gif"];

/// One `--out`: a file that holds every step that it is given, or a file for each.
enum Export {
    Csv(Output),
    Usd(Output, usd::Stage),
    Gif(gif::Animation, Box<Photographer>),
    Each { path: PathBuf, numbered: bool, still: Still },
}

enum Still {
    Obj,
    Ply,
    Npy,
    Png(Box<Photographer>),
}

impl Export {
    /// Finds a bad path now, and not after the simulation. With `numbered`, there will be more steps than one.
    fn create(path: &Path, numbered: bool, lens: &dyn Fn() -> Result<Lens>) -> Result<Self> {
        let (mut output, photographer) = (Output::create(path)?, || Photographer::new(lens()?).map(Box::new));
        let still = match extension(path).as_str() {
            "csv" => return csv::header(&mut output).map(|()| Self::Csv(output)),
            "usda" => return Ok(Self::Usd(output, usd::Stage::default())),
            "gif" => return Ok(Self::Gif(gif::Animation::new(output), photographer()?)),
            "obj" => Still::Obj,
            "ply" => Still::Ply,
            "npy" => Still::Npy,
            _ => Still::Png(photographer()?),
        };
        let export = Self::Each { path: path.into(), numbered, still };
        export.older_stills().iter().try_for_each(|older| file::replaceable(older).map(drop))?;
        Ok(export)
    }

    /// What it may write over, if it makes a file for each step.
    fn older_stills(&self) -> Vec<PathBuf> {
        match self {
            Self::Each { path, numbered: true, .. } => {
                [sequence::existing(path), vec![sequence::member(path, 0)]].concat()
            }
            Self::Each { path, .. } => vec![path.clone()],
            _ => Vec::new(),
        }
    }

    fn write(&mut self, view: &View) -> Result<()> {
        match self {
            Self::Csv(output) => csv::rows(output, view),
            Self::Usd(output, stage) => stage.add(view).map_err(|error| output.blame(error)),
            Self::Gif(animation, photographer) => {
                animation.add(&photographer.take(view.simulation, view.bounds)?, view.time())
            }
            Self::Each { path, numbered, still } => {
                let mut output =
                    Output::create(&if *numbered { sequence::member(path, view.number) } else { path.clone() })?;
                match still {
                    Still::Obj => obj::write(&mut output, view),
                    Still::Ply => ply::write(&mut output, view),
                    Still::Npy => npy::write(&mut output, view),
                    Still::Png(photographer) => {
                        png::write(&mut output, &photographer.take(view.simulation, view.bounds)?)
                    }
                }?;
                output.finish()
            }
        }
    }

    fn finish(self) -> Result<()> {
        match self {
            Self::Csv(output) => output.finish(),
            Self::Usd(mut output, stage) => stage.write(&mut output).and_then(|()| output.finish()),
            Self::Gif(animation, _) => animation.finish(),
            Self::Each { .. } => Ok(()),
        }
    }
}

/// `option` is for the message.
pub fn require_format(option: &str, path: &Path, formats: &[&str]) -> Result<()> {
    let format = extension(path);
    if formats.contains(&format.as_str()) {
        return Ok(());
    }
    let cause = if format.is_empty() {
        "the extension says which format to write".into()
    } else {
        format!("cannot write `.{format}`")
    };
    Err(Error::Input(format!("{option} {}: {cause}; use .{}", path.display(), formats.join(", ."))))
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
