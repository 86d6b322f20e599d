//! Formats a benchmark's results as tables, JSON and plot lines.

use std::fmt;

use serde_json::json;

use super::baseline::Earlier;
use crate::cli::table::Table;
use crate::io::export::svg::Line;
use crate::solver::BackendKind;
use crate::solver::plan::pass_label;
use crate::study::bench::Timing;
use crate::text::{bytes, grouped, three_figures};

/// The version of the JSON format, which users keep as baselines.
pub const VERSION: u64 = 1;

/// All the results of one `muslin bench`.
#[derive(Default)]
pub struct Report {
    pub rows: Vec<Row>,
    pub devices: Vec<Device>,
    pub real_time: Vec<RealTime>,
}

/// The timing of one scene, at one particle count, on one backend.
pub struct Row {
    pub scene: String,
    pub backend: BackendKind,
    pub adapter: Option<String>,
    pub hardware: String,
    pub steps: u64,
    pub timing: Timing,
    pub earlier: Option<Earlier>,
}

/// The speed of a plain memory copy on one backend.
pub struct Device {
    pub backend: BackendKind,
    pub copy_bytes_a_second: f64,
}

/// The largest particle count at which a ladder's scene reached 60 steps a second on one backend.
pub struct RealTime {
    pub scene: &'static str,
    pub backend: BackendKind,
    /// None if even the smallest count was too slow.
    pub particles: Option<u64>,
}

fn ms(seconds: f64) -> String {
    three_figures(seconds * 1e3)
}

impl Row {
    fn hash(&self) -> String {
        format!("{:016x}", self.timing.hash)
    }

    /// The speed-up over the baseline, and whether the two state hashes match.
    fn speed_up(&self) -> Option<(f64, bool)> {
        self.earlier.as_ref().map(|old| (old.ms_per_step / (self.timing.quantile(0.5) * 1e3), old.hash == self.hash()))
    }
}

impl Report {
    fn copy_speed(&self, backend: BackendKind) -> f64 {
        self.devices
            .iter()
            .find(|device| device.backend == backend)
            .map_or(f64::NAN, |device| device.copy_bytes_a_second)
    }

    /// A line that names each backend and the hardware that it ran on.
    pub fn hardware(&self) -> String {
        let mut each: Vec<_> =
            self.rows.iter().map(|row| format!("{}: {}", row.backend.name(), row.hardware)).collect();
        each.dedup();
        each.join("; ")
    }

    /// The rows, grouped by scene and backend.
    fn series(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|one, next| one.scene == next.scene && one.backend == next.backend)
    }

    pub fn lines(&self) -> Vec<Line> {
        let line = |rows: &[Row]| Line {
            name: format!("{} on {}", rows[0].scene, rows[0].backend.name()),
            points: rows.iter().map(|row| (row.timing.particles.max(1) as f64, row.timing.quantile(0.5))).collect(),
        };
        self.series().map(line).collect()
    }

    pub fn json(&self) -> serde_json::Value {
        let real_time = self
            .real_time
            .iter()
            .map(|each| json!({ "scene": each.scene, "backend": each.backend.name(), "particles": each.particles }));
        json!({
            "version": VERSION,
            "results": self.rows.iter().map(|row| self.row_json(row)).collect::<Vec<_>>(),
            "real_time": real_time.collect::<Vec<_>>(),
        })
    }

    fn row_json(&self, row: &Row) -> serde_json::Value {
        let timing = &row.timing;
        let passes =
            timing.profile.0.iter().map(|(name, seconds)| json!({ "name": name, "ms_per_step": seconds * 1e3 }));
        let mut json = json!({
            "scene": row.scene,
            "backend": row.backend.name(),
            "adapter": row.adapter,
            "hardware": row.hardware,
            "particles": timing.particles,
            "steps": row.steps,
            "ms_per_step": timing.quantile(0.5) * 1e3,
            "ms_per_step_p10": timing.quantile(0.1) * 1e3,
            "ms_per_step_p90": timing.quantile(0.9) * 1e3,
            "ms_per_step_queued": timing.queued * 1e3,
            "particles_per_second": timing.particles_a_second,
            "bytes_per_second": timing.bytes_a_second,
            "copy_bytes_per_second": self.copy_speed(row.backend),
            "passes": passes.collect::<Vec<_>>(),
            "hash": row.hash(),
        });
        if let Some(dispatches) = timing.dispatches_a_step {
            json["dispatches_per_step"] = json!(dispatches.ceil() as u64);
        }
        if let Some(((speed_up, same_hash), old)) = row.speed_up().zip(row.earlier.as_ref()) {
            json["baseline"] = json!({ "ms_per_step": old.ms_per_step, "speed_up": speed_up, "same_hash": same_hash });
        }
        json
    }

    fn main_table(&self) -> Table {
        let has_baseline = self.rows.iter().any(|row| row.earlier.is_some());
        let headings = [
            "scene",
            ">particles",
            "backend",
            ">steps",
            ">ms a step",
            ">10% to 90%",
            ">queued",
            ">M particles/s",
            ">GB/s",
            ">of a copy",
            "hash",
            "baseline",
        ];
        let mut table = Table::new(&headings[..headings.len() - usize::from(!has_baseline)]);
        // Keep the scenes in the order given, with the backends for each count next to each other.
        let mut rows: Vec<&Row> = self.rows.iter().collect();
        rows.sort_by_key(|row| (self.rows.iter().position(|first| first.scene == row.scene), row.timing.particles));
        for row @ Row { scene, backend, steps, timing, .. } in rows {
            let against = row
                .speed_up()
                .map(|(speed_up, same)| format!("{speed_up:.2} × as fast{}", if same { "" } else { ", another hash" }));
            let cells = [
                scene.clone(),
                grouped(timing.particles),
                backend.name().into(),
                grouped(*steps),
                ms(timing.quantile(0.5)),
                format!("{} to {}", ms(timing.quantile(0.1)), ms(timing.quantile(0.9))),
                ms(timing.queued),
                three_figures(timing.particles_a_second / 1e6),
                three_figures(timing.bytes_a_second / 1e9),
                format!("{:.0}%", 100.0 * timing.bytes_a_second / self.copy_speed(*backend)),
                row.hash(),
            ];
            table.add(cells.into_iter().chain(has_baseline.then(|| against.unwrap_or("-".into()))).collect::<Vec<_>>());
        }
        table
    }

    /// The time of each pass, at the largest count of each scene on each backend.
    fn pass_table(&self) -> Table {
        let mut table = Table::new(&["time by pass", "", ">ms a step", ">share"]);
        for row in self.series().filter_map(|rows| rows.iter().max_by_key(|row| row.timing.particles)) {
            let mut title = format!("{}, {} on {}", row.scene, grouped(row.timing.particles), row.backend.name());
            for (name, seconds) in &row.timing.profile.0 {
                let share = format!("{:.0}%", 100.0 * seconds / row.timing.profile.total());
                table.add([std::mem::take(&mut title), pass_label(name).into(), ms(*seconds), share]);
            }
        }
        table
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}\n\n{}\n\n{}\n", self.hardware(), self.main_table(), self.pass_table())?;
        for RealTime { scene, backend, particles } in &self.real_time {
            let count =
                particles.map_or("no count that was tried".into(), |count| format!("{} particles", grouped(count)));
            writeln!(out, "On {}, {scene} held 60 steps a second with {count}.", backend.name())?;
        }
        for device in &self.devices {
            writeln!(
                out,
                "A plain copy on {} moves {} a second.",
                device.backend.name(),
                bytes(device.copy_bytes_a_second)
            )?;
        }
        write!(
            out,
            "Ms a step is the median, with a wait after each. Queued is the mean with one wait at the end, and gives the rates."
        )
    }
}
