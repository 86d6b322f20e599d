//! `muslin bench`: times the steps of scenes on one or two backends.

mod baseline;
mod drawing;
mod page;
mod report;
mod survey;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;

use self::baseline::Baseline;
use self::page::Page;
use self::report::{Report, Row};
use self::survey::{Brief, Survey};
use super::console::{self, Progress};
use super::interrupt::check_interrupt;
use super::options::{Changes, Hardware, Length, build, positive_count, size};
use crate::compute::device::Adapters;
use crate::error::{Error, Result};
use crate::io::export::{Output, refuse_overwriting_sources, require_format, svg};
use crate::io::files::extension;
use crate::io::scene::Scene;
use crate::sandbox::Session;
use crate::solver::BackendKind;
use crate::study::ladder::{self, Climb, LADDERS, Patience, Stop};
use crate::study::{bandwidth, bench};
use crate::text::grouped;

/// The ladders of a plain `bench`, and the longest that one of their counts may be expected to take.
const USUAL_LADDERS: usize = 2;
const USUAL_PATIENCE: Patience = Patience::EachCount(Duration::from_secs(60));

#[derive(Args)]
pub struct Bench {
    /// Built-in scenes' names, or .toml files [default: ladders of dust and of cloth]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    length: Length,
    /// Scale each scene's generated bodies to these totals, as in 1M,4M
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = positive_count)]
    count: Vec<u64>,
    /// Time both gpu and cpu, as the ladders do unless --backend names one
    #[arg(long, conflicts_with = "backend")]
    both: bool,
    /// Write a plot to an .svg, or the results to a .json; may be repeated
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Check the GPU, climb all five ladders within five minutes, and write a page with plots beside it
    #[arg(long, value_name = "FILE.md", conflicts_with = "scenes")]
    report: Option<PathBuf>,
    /// Time drawing instead, at these sizes, of each scene as it is after its steps
    #[arg(long, value_name = "WxH,…", value_delimiter = ',', value_parser = size, requires = "scenes")]
    #[arg(conflicts_with_all = ["both", "out", "baseline"])]
    draw: Vec<[u32; 2]>,
    /// Compare with the .json of an earlier run
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    hardware: Hardware,
}

impl Bench {
    pub fn execute(self) -> Result<ExitCode> {
        let mut scenes = Vec::new();
        for name in &self.scenes {
            let scene = self.changes.load(name)?;
            scenes.extend(self.count.iter().map(|&count| scene.with_count(count)).collect::<Result<Vec<_>>>()?);
            scenes.extend(self.count.is_empty().then_some(scene));
        }
        if !self.draw.is_empty() {
            return self.time_drawing(&scenes).map(|()| ExitCode::SUCCESS);
        }
        for path in &self.out {
            scenes.iter().try_for_each(|scene| refuse_overwriting_sources(scene, path))?;
        }
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let output =
            |path: &PathBuf| require_format("--out", path, &["svg", "json"]).and_then(|()| Output::create(path));
        let outputs = self.out.iter().map(output).collect::<Result<Vec<_>>>()?;
        let page = |path: &Path| require_format("--report", path, &["md"]).and_then(|()| Page::create(path));
        let page = self.report.as_deref().map(page).transpose()?;
        let adapters = self.hardware.start()?;
        let mut report = Report::default();

        let backends = self.backends(&adapters)?;
        console::warn(&self.hardware.idle_options(&backends, false));
        let outcome = match page {
            Some(page) => self.survey(page, &backends, adapters, &mut report)?,
            None => {
                backends.iter().try_for_each(|&backend| self.time_all(&scenes, backend, &adapters, &mut report))?;
                Ok(ExitCode::SUCCESS)
            }
        };
        baseline.inspect(|baseline| baseline.annotate(&mut report.rows));

        let printed = if self.json { console::print_json(&report.json()) } else { console::print(&report) };
        for (mut output, path) in outputs.into_iter().zip(&self.out) {
            if extension(path) == "svg" {
                svg::write(output, &report.hardware(), &report.lines())?;
            } else {
                writeln!(output, "{:#}", report.json()).and_then(|()| output.finish())?;
            }
        }
        printed.and(outcome)
    }

    fn time_drawing(&self, scenes: &[Scene]) -> Result<()> {
        let adapters = self.hardware.start()?;
        let gpu = adapters.open()?;
        let mut rows = Vec::new();
        for scene in scenes {
            let mut simulation = Session::of(&build(scene)?, self.hardware.choose(&adapters)?, &adapters)?;
            (0..self.length.some_steps(scene)?).try_for_each(|_| simulation.step().and_then(|()| check_interrupt()))?;
            for &size in &self.draw {
                rows.push(drawing::time(&mut simulation, &gpu, size)?);
            }
        }
        drawing::print(&rows, &gpu, self.json)
    }

    fn backends(&self, adapters: &Adapters) -> Result<Vec<BackendKind>> {
        let is_open = self.scenes.is_empty() && self.hardware.backend == BackendKind::Auto;
        if self.both || (is_open && (self.report.is_some() || adapters.list().is_ok())) {
            return Ok(vec![BackendKind::Gpu, BackendKind::Cpu]);
        }
        Ok(vec![self.hardware.without_drawing().choose(adapters)?])
    }

    /// Times the scenes, or with none, the usual ladders.
    fn time_all(&self, scenes: &[Scene], backend: BackendKind, adapters: &Adapters, report: &mut Report) -> Result<()> {
        let time =
            |scene: &Scene| time_scene(scene, self.length.some_steps(scene)?, backend, adapters, Patience::Unlimited);
        report.rows.extend(scenes.iter().map(time).collect::<Result<Vec<_>>>()?);
        for ladder in LADDERS[..USUAL_LADDERS].iter().filter(|_| scenes.is_empty()) {
            let scene = ladder.scene(&self.changes.overrides()?)?;
            let time = |count| time(&scene.with_count(count)?);
            let mut climb = match &self.count[..] {
                [] => Climb::new(ladder.counts, USUAL_PATIENCE, time),
                counts => Climb::new(counts, Patience::Unlimited, time),
            };
            match climb.stop.take() {
                Some(Stop { count, cause: Error::Input(why) }) if !climb.rows.is_empty() => console::say(format!(
                    "note: {} on {} stops short of {}: {why}",
                    ladder.name,
                    backend.name(),
                    grouped(count)
                )),
                Some(Stop { cause, .. }) => return Err(cause),
                None => {}
            }
            if self.count.is_empty() { report.add(ladder, backend, climb) } else { report.rows.extend(climb.rows) }
        }
        with_copy_speed(report.rows.iter_mut().filter(|row| row.backend == backend), backend, adapters)
    }

    /// Writes the page of `--report`. The inner result is how the command is to end, once all else is written too.
    fn survey(
        &self,
        page: Page,
        backends: &[BackendKind],
        adapters: Adapters,
        report: &mut Report,
    ) -> Result<Result<ExitCode>> {
        let steps =
            |scene: &Scene| if self.length.is_given() { self.length.some_steps(scene) } else { Ok(ladder::STEPS) };
        let brief = Brief { backends, overrides: &self.changes.overrides()?, counts: &self.count, steps: &steps };
        let survey = Survey::run(&brief, adapters)?;
        page.write(&survey)?;
        let outcome = match survey.failure() {
            Some(error) => Err(error.clone()),
            None if survey.has_mismatch() => {
                console::say("error: the GPU does not agree with the reference; the report says where");
                Ok(ExitCode::FAILURE)
            }
            None => Ok(ExitCode::SUCCESS),
        };
        survey.climbs.into_iter().for_each(|(ladder, backend, climb)| report.add(ladder, backend, climb));
        Ok(outcome)
    }
}

fn time_scene(scene: &Scene, steps: u64, backend: BackendKind, adapters: &Adapters, patience: Patience) -> Result<Row> {
    check_interrupt()?;
    let mut simulation = Session::of(&build(scene)?, backend, adapters)?;
    let model = simulation.model();
    let slots = model.bodies.iter().map(|body| u64::from(body.slots)).sum::<u64>() + model.rigid.bodies.len() as u64;
    let mut progress = Progress::new(&format!("{}, {} on {}", scene.name(), grouped(slots), backend.name()), 2 * steps);
    let timing =
        bench::time(&mut simulation, steps, &mut || progress.tick().and_then(|()| patience.allow(Duration::ZERO)))?;
    let adapter = simulation.adapter_name().map(String::from);
    let hardware = simulation.backend.hardware();
    let scene = scene.name().into();
    Ok(Row { scene, backend, adapter, hardware, steps, timing, copy_bytes_a_second: f64::NAN, baseline: None })
}

fn with_copy_speed<'a>(
    rows: impl Iterator<Item = &'a mut Row>,
    backend: BackendKind,
    adapters: &Adapters,
) -> Result<()> {
    bandwidth::of_a_copy(backend, adapters).map(|speed| rows.for_each(|row| row.copy_bytes_a_second = speed))
}
