use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::console::{self, Progress};
use super::options::{Changes, Hardware, Length, build, positive_count};
use super::table::Table;
use crate::backend::BackendKind;
use crate::device::Adapters;
use crate::error::{Error, Result};
use crate::model::Settings;
use crate::scene::Scene;
use crate::sim::Simulation;
use crate::study::bench::{self, Timing};
use crate::text::{grouped, three_figures};

const LADDERS: [(&str, &str, &[u64]); 2] = [
    ("dust", include_str!("../../assets/bench/dust.toml"), &[1_000, 10_000, 100_000, 1_000_000, 4_000_000, 16_000_000]),
    ("cloth", include_str!("../../assets/bench/cloth.toml"), &[1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20]),
];
/// A ladder stops before a rung that would take more seconds than this.
const PATIENCE: f64 = 60.0;

#[derive(Args)]
pub struct Bench {
    /// Built-in scenes' names, or .toml files [default: ladders of dust and of cloth]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    length: Length,
    /// Scale each scene's generated bodies to these totals, as in 1M,4M
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = positive_count)]
    count: Vec<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    hardware: Hardware,
}

struct Row {
    scene: String,
    backend: BackendKind,
    adapter: Option<String>,
    steps: u64,
    timing: Timing,
}

impl Bench {
    pub fn execute(self) -> Result<()> {
        let scenes = self.scenes.iter().map(|name| self.changes.load(name)).collect::<Result<Vec<_>>>()?;
        let adapters = self.hardware.adapters();
        let backend = self.hardware.choose(&adapters)?;
        let time = |scene: &Scene| self.time(scene, backend, &adapters);

        let mut rows = Vec::new();
        for scene in &scenes {
            let scaled = self.count.iter().map(|&count| scene.with_count(count)).collect::<Result<Vec<_>>>()?;
            for scene in if scaled.is_empty() { std::slice::from_ref(scene) } else { &scaled } {
                rows.push(time(scene)?);
            }
        }
        for (name, text, rungs) in LADDERS.into_iter().filter(|_| scenes.is_empty()) {
            let scene = Scene::named(name, text, &self.changes.overrides()?)?;
            let mut seconds_a_particle = 0.0;
            for &count in if self.count.is_empty() { rungs } else { &self.count } {
                let stop = |why: String| console::say(format!("note: {name} stops short of {}: {why}", grouped(count)));
                if self.count.is_empty() && seconds_a_particle * count as f64 > PATIENCE {
                    stop("it would take over a minute here; --count asks for it all the same".into());
                    break;
                }
                match scene.with_count(count).and_then(|scene| time(&scene)) {
                    Ok(row) => {
                        seconds_a_particle = 2.0 * row.steps as f64 * row.timing.queued / count as f64;
                        rows.push(row);
                    }
                    Err(Error::Input(why)) if seconds_a_particle > 0.0 => {
                        stop(why);
                        break;
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        if self.json {
            console::print_json(&json!({ "results": rows.iter().map(Row::json).collect::<Vec<_>>() }))
        } else {
            print_table(&rows)
        }
    }

    fn time(&self, scene: &Scene, backend: BackendKind, adapters: &Adapters) -> Result<Row> {
        let steps = self.length.some_steps(scene)?;
        let mut simulation = Simulation::on(backend.create(&build(scene)?, adapters)?, Settings::of(&scene.file))?;
        let slots = simulation.model().bodies.iter().map(|body| u64::from(body.slots)).sum();
        let mut progress = Progress::new(&format!("{}, {}", scene.name(), grouped(slots)), 2 * steps);
        let timing = bench::time(&mut simulation, steps, &mut || progress.tick())?;
        Ok(Row {
            scene: scene.name().into(),
            backend,
            adapter: simulation.adapter_name().map(String::from),
            steps,
            timing,
        })
    }
}

impl Row {
    fn json(&self) -> serde_json::Value {
        let timing = &self.timing;
        let mut row = json!({
            "scene": self.scene,
            "backend": self.backend.name(),
            "adapter": self.adapter,
            "particles": timing.particles,
            "steps": self.steps,
            "ms_per_step": timing.quantile(0.5) * 1e3,
            "ms_per_step_p10": timing.quantile(0.1) * 1e3,
            "ms_per_step_p90": timing.quantile(0.9) * 1e3,
            "ms_per_step_queued": timing.queued * 1e3,
            "particles_per_second": timing.particles_a_second,
            "hash": format!("{:016x}", timing.hash),
        });
        if let Some(dispatches) = timing.dispatches_a_step {
            row["dispatches_per_step"] = json!(dispatches.ceil() as u64);
        }
        row
    }
}

fn print_table(rows: &[Row]) -> Result<()> {
    let mut table = Table::new(&[
        "scene",
        "backend",
        ">particles",
        ">steps",
        ">ms a step",
        ">10% to 90%",
        ">queued",
        ">M particles/s",
        "hash",
    ]);
    for Row { scene, backend, steps, timing, .. } in rows {
        let ms = |seconds: f64| three_figures(seconds * 1e3);
        table.add([
            scene.clone(),
            backend.name().into(),
            grouped(timing.particles),
            grouped(*steps),
            ms(timing.quantile(0.5)),
            format!("{} to {}", ms(timing.quantile(0.1)), ms(timing.quantile(0.9))),
            ms(timing.queued),
            three_figures(timing.particles_a_second / 1e6),
            format!("{:016x}", timing.hash),
        ]);
    }
    let adapter = rows.iter().find_map(|row| row.adapter.as_deref()).unwrap_or("the CPU");
    console::print(format!(
        "On {adapter}.\n\n{table}\n\nMs a step is the median, with a wait after each. Queued is the mean with one wait at the \
         end, and gives the rate."
    ))
}
