//! Writes a simulation's results to files: particle data, meshes, pictures and plots.

mod csv;
mod file;
mod gif;
mod glb;
mod losses;
mod materials;
mod mp4;
mod npy;
mod obj;
mod pc2;
mod ply;
mod png;
mod recorder;
mod sequence;
mod spool;
mod surface;
#[cfg(feature = "cli")]
pub mod svg;
mod usd;
mod view;

use std::path::{Path, PathBuf};

pub use self::file::Output;
pub use self::losses::losses;
use self::materials::Companions;
pub use self::recorder::{Choices, Every, FRAME_RATES, Recorder};
use self::sequence::{IsOwn, Sequence};
use self::view::View;
use super::files::extension;
use super::scene::Scene;
use crate::error::{Error, Result};
use crate::render::{OffscreenRenderer, PictureSettings};
use crate::world::Model;

/// The file extensions of the formats that hold numbers, and of those that hold pictures.
pub const DATA_FORMATS: [&str; 7] = ["usda", "pc2", "glb", "obj", "ply", "npy", "csv"];
pub const PICTURE_FORMATS: [&str; 3] = ["png", "gif", "mp4"];

/// One `--out`: a single file for all steps, a file for the last step (`Last`), or a numbered file for each (`Each`).
enum Export {
    Csv(Output),
    Usd(Output, Box<usd::Stage>, Companions),
    Pc2(pc2::Caches),
    Glb(Output, Box<glb::Animation>),
    Gif(gif::Animation, Box<OffscreenRenderer>),
    Mp4(mp4::Video, Box<OffscreenRenderer>),
    Last(Still, PathBuf),
    Each(Still, Sequence),
}

/// A format that holds one step.
enum Still {
    Obj { keeps_polygons: bool, companions: Companions },
    Ply { keeps_polygons: bool, companions: Companions },
    Npy,
    Png(Box<OffscreenRenderer>),
}

impl Still {
    fn write(&mut self, out: &mut Output, view: &View) -> Result<()> {
        match self {
            Self::Obj { keeps_polygons, companions } => obj::write(out, view, *keeps_polygons, companions),
            Self::Ply { keeps_polygons, companions } => ply::write(out, view, *keeps_polygons, companions),
            Self::Npy => npy::write(out, view),
            Self::Png(renderer) => png::write(out, renderer, view),
        }
    }
}

impl Export {
    /// Opens an export, so that a bad path fails before the run.
    fn create(path: &Path, choices: Choices, lens: &dyn Fn() -> Result<PictureSettings>) -> Result<Self> {
        let mut output = Output::create(path)?;
        let renderer = || OffscreenRenderer::new(lens()?).map(Box::new);
        let companions = Companions::of(path);
        let (still, is_own): (Still, IsOwn) = match extension(path).as_str() {
            "csv" => return csv::header(&mut output).map(|()| Self::Csv(output)),
            "usda" => return Ok(Self::Usd(output, Box::default(), companions)),
            "pc2" => return Ok(Self::Pc2(pc2::Caches::new(path))),
            "glb" => return Ok(Self::Glb(output, Box::default())),
            "gif" => return Ok(Self::Gif(gif::Animation::new(output), renderer()?)),
            "mp4" => return Ok(Self::Mp4(mp4::Video::new(output, path)?, renderer()?)),
            "obj" => (Still::Obj { keeps_polygons: choices.quads, companions }, obj::is_own),
            "ply" => (Still::Ply { keeps_polygons: choices.quads, companions }, ply::is_own),
            "npy" => (Still::Npy, npy::is_own),
            _ => (Still::Png(renderer()?), png::is_own),
        };
        let is_numbered = choices.every.is_some();
        Ok(if is_numbered { Self::Each(still, Sequence::new(path, is_own)?) } else { Self::Last(still, path.into()) })
    }

    /// Checks that the format can hold this model, before the run. Returns any further files that will be written.
    fn open(&mut self, model: &Model) -> Result<Vec<PathBuf>> {
        match self {
            Self::Pc2(caches) => caches.open(model),
            Self::Glb(output, _) => {
                glb::require_content(model).map(|()| Vec::new()).map_err(|error| output.blame(error))
            }
            _ => Ok(Vec::new()),
        }
    }

    /// What takes the pictures, if this is a picture.
    fn renderer(&mut self) -> Option<&mut OffscreenRenderer> {
        match self {
            Self::Gif(_, renderer)
            | Self::Mp4(_, renderer)
            | Self::Last(Still::Png(renderer), _)
            | Self::Each(Still::Png(renderer), _) => Some(renderer),
            _ => None,
        }
    }

    fn write(&mut self, view: &View) -> Result<()> {
        match self {
            Self::Csv(output) => csv::rows(output, view),
            Self::Usd(output, stage, _) => stage.add(view).map_err(|error| output.blame(error)),
            Self::Pc2(caches) => caches.add(view),
            Self::Glb(output, animation) => animation.add(view).map_err(|error| output.blame(error)),
            Self::Gif(animation, _) if !view.is_last && !animation.has_room_at(view.time()) => Ok(()),
            Self::Gif(animation, renderer) => {
                let picture = renderer.take(view.simulation, view.bounds, view.blend.map(|(_, share)| share))?;
                animation.add(&picture, view.time())
            }
            Self::Mp4(video, renderer) => {
                video.add(renderer.take(view.simulation, view.bounds, view.blend.map(|(_, share)| share))?, view.time())
            }
            Self::Last(still, path) => {
                let mut output = Output::create(path)?;
                still.write(&mut output, view).and_then(|()| output.finish())
            }
            Self::Each(still, sequence) => sequence.add(view.number, |output| still.write(output, view)),
        }
    }

    fn finish(self) -> Result<()> {
        match self {
            Self::Csv(output) => output.finish(),
            Self::Usd(mut output, stage, mut companions) => {
                stage.write(&mut output, &mut companions).and_then(|()| output.finish())
            }
            Self::Pc2(caches) => caches.finish(),
            Self::Glb(output, animation) => animation.finish(output),
            Self::Gif(animation, _) => animation.finish(),
            Self::Mp4(video, _) => video.finish(),
            Self::Last(..) => Ok(()),
            Self::Each(_, sequence) => sequence.finish(),
        }
    }
}

/// Fails if writing to this path would replace one of the files that the scene is made from.
pub fn refuse_overwriting_sources(scene: &Scene, path: &Path) -> Result<()> {
    if scene.is_made_from(path) {
        return Err(file::refusal(path, "the scene is made from this file; choose another name"));
    }
    Ok(())
}

/// Fails unless the path's extension is one of `formats`. `option` names the command-line option in the message.
pub fn require_format(option: &str, path: &Path, formats: &[&str]) -> Result<()> {
    let cause = match extension(path).as_str() {
        format if formats.contains(&format) => return Ok(()),
        "" => "the extension says which format to write".into(),
        format => format!("cannot write `.{format}`"),
    };
    Err(Error::Input(format!("{option} {}: {cause}; use .{}", path.display(), formats.join(", ."))))
}
