use std::path::{Path, PathBuf};

use clap::Args;

use super::console;
use super::options::{Changes, Hardware};
use super::run::Run;
use crate::error::{Error, Result};
use crate::scene::{self, Scene};

#[derive(Args)]
pub struct Window {
    /// A built-in scene's name, a .toml file or a mesh
    scene: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    hardware: Hardware,
}

/// Why no window could be opened.
struct NoDisplay(&'static str);

impl Window {
    pub fn execute(self) -> Result<()> {
        let scene = self.changes.load(self.scene.as_deref().unwrap_or(Path::new(scene::DEFAULT)))?;
        let Some(NoDisplay(why)) = self.open(&scene)? else { return console::carry_on() };
        let name = scene.name();
        if self.scene.is_some() {
            return Err(Error::Device(format!(
                "{why}; try `muslin run {name}`, or `muslin render {name} --out picture.png`"
            )));
        }
        console::say(format!("note: {why}, so this is `muslin run {name}`"));
        Run { scene: name.into(), changes: self.changes, hardware: self.hardware, ..Run::default() }.execute()
    }

    #[cfg(feature = "window")]
    fn open(&self, scene: &Scene) -> Result<Option<NoDisplay>> {
        let Some(display) = crate::app::Display::connect() else {
            super::options::build(scene)?;
            return Ok(Some(NoDisplay("there is no display to open a window on")));
        };
        let (adapters, model) = (self.hardware.start()?, super::options::build(scene)?);
        let launch = crate::app::Launch { scene: scene.clone(), model, backend: self.hardware.backend, adapters };
        display.run(launch, || console::carry_on().is_err()).map(|()| None)
    }

    #[cfg(not(feature = "window"))]
    fn open(&self, _: &Scene) -> Result<Option<NoDisplay>> {
        Ok(Some(NoDisplay("this build has no window for a display: it lacks the `window` feature")))
    }
}
