//! Options that several commands share.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use clap::Args;

use super::console;
use crate::compute::device::Adapters;
use crate::error::{Error, Result};
use crate::io::export::{FRAME_RATES, Output, losses, require_format};
use crate::io::files::{as_meant, extension, is_same_file};
use crate::io::scene::{BuiltScene, Override, Scene};
use crate::io::snapshot::Archive;
use crate::render::{LONGEST_SIDE, PictureSettings};
use crate::scene::values::{Named, parse_count};
use crate::solver::BackendKind;
use crate::text::comma_hint;
use crate::world::Model;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Changing the scene")]
pub struct Changes {
    /// The step's length: 0.02, 1/50, "20 ms" or "50 Hz"
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true)]
    dt: Option<String>,
    /// Substeps in a step: a number, or auto
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    substeps: Option<String>,
    /// Passes over the constraints in a substep
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    iterations: Option<String>,
    /// The integrator of both particles and cloth: euler, semi-implicit, verlet, verlet-textbook, velocity-verlet, leapfrog or rk4
    #[arg(long, value_name = "NAME")]
    integrator: Option<String>,
    /// Any scene key, as in cloth.0.bend=1e-4 or cloth.shirt.density=0.3; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Changes {
    pub fn overrides(&self) -> Result<Vec<Override>> {
        let set = self.set.iter().map(|change| match change.split_once('=') {
            Some((key, value)) => Ok(Override::new(format!("--set {change}"), key, value)),
            None => Err(Error::Input(format!("--set {change}: write KEY=VALUE, as in --set world.drag=0.5"))),
        });
        let named = [
            ("dt", "time.dt", &self.dt),
            ("substeps", "time.substeps", &self.substeps),
            ("iterations", "time.iterations", &self.iterations),
            ("integrator", "integrator.particles", &self.integrator),
            ("integrator", "integrator.cloth", &self.integrator),
        ];
        let named = named.into_iter().filter_map(|(option, key, value)| {
            value.as_ref().map(|value| Ok(Override::new(format!("--{option} {value}"), key, value)))
        });
        named.chain(set).collect()
    }

    /// The last option, as it was typed, that sets `key` or any key within it.
    pub fn option_for(&self, key: &str) -> Option<String> {
        self.overrides().ok()?.into_iter().rfind(|change| change.is_within(key)).map(|change| change.option)
    }

    pub fn load(&self, scene: &Path) -> Result<Scene> {
        Scene::load_with(scene, &self.overrides()?)
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Where it runs")]
pub struct Hardware {
    /// auto, gpu, cpu or reference. auto is a hardware GPU if there is one, else cpu
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = BackendKind::from_word)]
    pub backend: BackendKind,
    /// A GPU, by its number or part of its name in `muslin adapters`
    #[arg(long, value_name = "TEXT")]
    adapter: Option<String>,
    /// The number of threads of the cpu backend [default: one for each core]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Hardware {
    /// Starts the thread pool, and returns the adapters to choose from.
    pub fn start(&self) -> Result<Adapters> {
        static STARTED: OnceLock<Result<()>> = OnceLock::new();
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        let refuse = |error| Error::Input(format!("cannot start the threads: {error}; try fewer --threads"));
        STARTED.get_or_init(|| threads.build_global().map_err(refuse)).clone()?;
        Ok(Adapters::new(self.adapter.clone()))
    }

    /// For a command that draws nothing. There `--adapter` can only be for simulating, so it makes `auto` mean `gpu`.
    pub fn without_drawing(&self) -> Self {
        let is_implied = self.backend == BackendKind::Auto && self.adapter.is_some();
        Self { backend: if is_implied { BackendKind::Gpu } else { self.backend }, ..self.clone() }
    }

    /// A warning for each option that has no effect on these backends. With `draws`, the adapter is always used.
    pub fn idle_options(&self, backends: &[BackendKind], draws: bool) -> Vec<String> {
        let used = backends.last().map_or("", |backend| backend.name());
        let idle = |option: String, owner: BackendKind| {
            let name = owner.name();
            (!backends.contains(&owner))
                .then(|| format!("{option} is for --backend {name}, and has no effect on the {used} backend"))
        };
        let adapter = self.adapter.as_ref().filter(|_| !draws);
        let adapter = adapter.and_then(|text| idle(format!("--adapter {text}"), BackendKind::Gpu));
        let threads = self.threads.and_then(|count| idle(format!("--threads {count}"), BackendKind::Cpu));
        adapter.into_iter().chain(threads).collect()
    }

    /// The backend to use. If the option was `auto`, prints a note of which was chosen.
    pub fn choose(&self, adapters: &Adapters) -> Result<BackendKind> {
        let chosen = self.backend.resolve(adapters)?;
        if self.backend == BackendKind::Auto {
            let why = match chosen {
                BackendKind::Gpu => format!("on {}", adapters.open()?.name),
                _ => "as there is no hardware GPU".into(),
            };
            console::say(format!("note: using the {} backend, {why}", chosen.name()));
        }
        Ok(chosen)
    }
}

/// Builds a scene, and prints its warnings.
pub fn build(scene: &Scene) -> Result<Arc<BuiltScene>> {
    scene.build().inspect(|built| console::warn(&built.warnings))
}

#[derive(Args, Clone, Default)]
pub struct Length {
    /// How many steps to take [default: 120]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = |text: &str| count(text, 0))]
    steps: Option<u64>,
    /// How long to simulate, in place of --steps
    #[arg(long, value_name = "S", conflicts_with = "steps", allow_negative_numbers = true, value_parser = seconds)]
    seconds: Option<f64>,
}

impl Length {
    /// The number of steps to take, if each lasts `dt` seconds.
    pub fn steps(&self, dt: f64) -> u64 {
        self.steps.or(self.seconds.map(|seconds| (seconds / dt).round() as u64)).unwrap_or(120)
    }

    pub fn is_given(&self) -> bool {
        self.steps.is_some() || self.seconds.is_some()
    }

    /// As [`Length::steps`], but zero steps is an error.
    pub fn some_steps(&self, scene: &Scene) -> Result<u64> {
        let none = || Error::Input("--steps or --seconds comes to no step at all; ask for one at least".into());
        Some(self.steps(scene.description.time.dt)).filter(|&steps| steps > 0).ok_or_else(none)
    }
}

fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..f64::MAX).contains(seconds));
    seconds.ok_or(format!("it must be a number, 0 or more{}", comma_hint(text)))
}

fn count(text: &str, least: u64) -> Result<u64, String> {
    let count = parse_count(text).filter(|&count| count >= least);
    count.ok_or(format!("it must be a whole number, {least} or more, like 500, 20k or 1.5M"))
}

pub fn positive_count(text: &str) -> Result<u64, String> {
    count(text, 1)
}

#[derive(Args, Clone, Default)]
pub struct Size {
    /// The size of pictures, in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
}

impl Size {
    pub fn pixels(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }

    /// The warning to give if `--size` was set and the command writes no picture.
    pub fn idle_option(&self) -> Option<String> {
        self.size.map(|[width, height]| {
            format!("--size {width}x{height} has no effect, since no --out is a .png, a .gif or an .mp4")
        })
    }

    pub fn lens(&self, adapters: &Adapters) -> Result<PictureSettings> {
        Ok(PictureSettings { gpu: adapters.open()?, size: self.pixels(), camera: None })
    }
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    (text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?])))
        .ok_or(format!("a size is written like 1280x720, with each side from 1 to {LONGEST_SIDE}"))
}

/// Opens the `.muslin` file for a snapshot or a recording, if a path was given. `option` names it in errors.
pub fn archive_output(option: &str, path: Option<&Path>) -> Result<Option<Output>> {
    path.map(|path| require_format(option, path, &["muslin"]).and_then(|()| Output::create(path))).transpose()
}

/// Whether the SCENE argument is a `.muslin` file that holds a recording.
pub fn is_recording(scene: &Path) -> bool {
    Archive::is_named_by(scene) && Archive::read(&as_meant(scene)).is_ok_and(|archive| archive.recording.is_some())
}

/// Fails if `output` is the recording that was given as SCENE, since writing it would lose the timeline.
pub fn refuse_overwriting_recording(scene: &Path, output: &Path) -> Result<()> {
    if is_same_file(&as_meant(scene), output) && is_recording(scene) {
        let path = output.display();
        return Err(Error::Output(format!("cannot write {path}: its recording would be lost; choose another name")));
    }
    Ok(())
}

/// Warnings of what the outputs leave out, and of `--quads` if it has no effect.
pub fn idle_output(out: &[PathBuf], quads: bool, model: &Model) -> Vec<String> {
    let is_idle = quads && !out.iter().any(|path| matches!(extension(path).as_str(), "obj" | "ply"));
    let idle = is_idle.then(|| "--quads has no effect, since no --out is an .obj or a .ply".to_owned());
    out.iter().flat_map(|path| losses(path, model)).chain(idle).collect()
}

pub fn within(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let wrong = format!("it must be a number from {} to {}{}", range.start(), range.end(), comma_hint(text));
    text.parse().ok().filter(|number| range.contains(number)).ok_or(wrong)
}

pub fn frame_rate(text: &str) -> Result<f64, String> {
    within(text, FRAME_RATES)
}
