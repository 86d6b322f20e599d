//! Formats a benchmark's results as tables, JSON and plot lines.

use std::borrow::Borrow;
use std::fmt;

use serde::Serialize;
use serde_json::json;

use crate::cli::table::Table;
use crate::io::export::svg::Line;
use crate::simulation::PassCost;
use crate::solver::BackendKind;
use crate::solver::plan::pass_label;
use crate::study::bench::Timing;
use crate::study::ladder::{Climb, Ladder};
use crate::text::{bytes, grouped, three_figures};

/// The version of the JSON format, which users keep as baselines.
pub const VERSION: u64 = 1;

/// All the results of one `muslin bench`.
#[derive(Default)]
pub struct Report {
    pub rows: Vec<Row>,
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
    /// The speed of a plain memory copy on this backend.
    pub copy_bytes_a_second: f64,
    pub baseline: Option<Gain>,
}

/// How a row compares with the baseline's result for the same work. The fields are its keys in JSON.
#[derive(Serialize)]
pub struct Gain {
    /// The baseline's time.
    pub ms_per_step: f64,
    pub speed_up: f64,
    pub same_hash: bool,
}

/// The largest particle count at which a ladder's scene reached 60 steps a second on one backend.
pub struct RealTime {
    pub scene: &'static str,
    pub backend: BackendKind,
    /// None if even the smallest count was too slow.
    pub particles: Option<u64>,
}

pub fn ms(seconds: f64) -> String {
    three_figures(seconds * 1e3)
}

pub fn percent(part: f64, whole: f64) -> String {
    Some(100.0 * part / whole).filter(|share| share.is_finite()).map_or("-".into(), |share| format!("{share:.0}%"))
}

pub fn invocations(pass: &PassCost) -> String {
    match pass.invocations.map(|range| range.map(|count| grouped(count.round() as u64))) {
        None => "-".into(),
        Some([least, most]) if least == most => least,
        Some([least, most]) => format!("{least} to {most}"),
    }
}

/// The rows of one scene on one backend, for a plot.
pub fn line_of(rows: &[Row]) -> Line {
    Line {
        name: format!("{} on {}", rows[0].scene, rows[0].backend.name()),
        points: rows.iter().map(|row| (row.timing.particles.max(1) as f64, row.timing.quantile(0.5))).collect(),
    }
}

impl Row {
    pub fn hash(&self) -> String {
        format!("{:016x}", self.timing.hash)
    }

    fn json(&self) -> serde_json::Value {
        let timing = &self.timing;
        let passes = timing.profile.0.iter().map(|pass| {
            let mut json = json!({
                "name": pass.name,
                "ms_per_step": pass.seconds * 1e3,
                "bytes_per_step": pass.bytes.round() as u64,
            });
            if let Some([least, most]) = pass.invocations {
                json["invocations_per_step"] = json!(least.round() as u64);
                json["most_invocations_per_step"] = json!(most.round() as u64);
            }
            json
        });
        let mut json = json!({
            "scene": self.scene,
            "backend": self.backend.name(),
            "adapter": self.adapter,
            "hardware": self.hardware,
            "particles": timing.particles,
            "steps": self.steps,
            "ms_per_step": timing.quantile(0.5) * 1e3,
            "ms_per_step_p10": timing.quantile(0.1) * 1e3,
            "ms_per_step_p90": timing.quantile(0.9) * 1e3,
            "ms_per_step_queued": timing.queued * 1e3,
            "particles_per_second": timing.particles_a_second,
            "bytes_per_second": timing.bytes_a_second,
            "copy_bytes_per_second": self.copy_bytes_a_second,
            "passes": passes.collect::<Vec<_>>(),
            "hash": self.hash(),
        });
        if let Some(dispatches) = timing.dispatches_a_step {
            json["dispatches_per_step"] = json!(dispatches.ceil() as u64);
        }
        if let Some(gain) = &self.baseline {
            json["baseline"] = json!(gain);
        }
        json
    }
}

impl Borrow<Timing> for Row {
    fn borrow(&self) -> &Timing {
        &self.timing
    }
}

impl Report {
    pub fn add(&mut self, ladder: &Ladder, backend: BackendKind, climb: Climb<Row>) {
        self.real_time.push(RealTime { scene: ladder.name, backend, particles: climb.real_time });
        self.rows.extend(climb.rows);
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
        self.series().map(line_of).collect()
    }

    pub fn json(&self) -> serde_json::Value {
        let real_time = self
            .real_time
            .iter()
            .map(|each| json!({ "scene": each.scene, "backend": each.backend.name(), "particles": each.particles }));
        json!({
            "version": VERSION,
            "results": self.rows.iter().map(Row::json).collect::<Vec<_>>(),
            "real_time": real_time.collect::<Vec<_>>(),
        })
    }

    fn main_table(&self) -> String {
        // Keep the scenes in the order given, with the backends for each count next to each other.
        let mut rows: Vec<&Row> = self.rows.iter().collect();
        rows.sort_by_key(|row| (self.rows.iter().position(|first| first.scene == row.scene), row.timing.particles));
        let quantile = |row: &Row, share| ms(row.timing.quantile(share));
        let mut table = Table::of(&rows)
            .column("scene", |row| &row.scene)
            .column(">particles", |row| grouped(row.timing.particles))
            .column("backend", |row| row.backend.name())
            .column(">steps", |row| grouped(row.steps))
            .column(">ms a step", |row| quantile(row, 0.5))
            .column(">10% to 90%", |row| format!("{} to {}", quantile(row, 0.1), quantile(row, 0.9)))
            .column(">queued", |row| ms(row.timing.queued))
            .column(">M particles/s", |row| three_figures(row.timing.particles_a_second / 1e6))
            .column(">GB/s", |row| three_figures(row.timing.bytes_a_second / 1e9))
            .column(">of a copy", |row| percent(row.timing.bytes_a_second, row.copy_bytes_a_second))
            .column("hash", |row| row.hash());
        if rows.iter().any(|row| row.baseline.is_some()) {
            table = table.column("baseline", |row| match row.baseline {
                Some(Gain { speed_up, same_hash: true, .. }) => format!("{speed_up:.2} × as fast"),
                Some(Gain { speed_up, .. }) => format!("{speed_up:.2} × as fast, another hash"),
                None => "-".into(),
            });
        }
        table.to_string()
    }

    /// The time of each pass, at the largest count of each scene on each backend.
    fn pass_table(&self) -> String {
        let mut lines = Vec::new();
        for row in self.series().filter_map(|rows| rows.iter().max_by_key(|row| row.timing.particles)) {
            let mut title = format!("{}, {} on {}", row.scene, grouped(row.timing.particles), row.backend.name());
            for pass in &row.timing.profile.0 {
                lines.push([
                    std::mem::take(&mut title),
                    pass_label(&pass.name).into(),
                    ms(pass.seconds),
                    percent(pass.seconds, row.timing.profile.total()),
                    bytes(pass.bytes),
                    percent(pass.bytes / pass.seconds, row.copy_bytes_a_second),
                    invocations(pass),
                ]);
            }
        }
        let headings = ["time by pass", "", ">ms a step", ">share", ">moves", ">of a copy", ">invocations"]
            .into_iter()
            .enumerate();
        headings.fold(Table::of(&lines), |table, (nth, heading)| table.column(heading, |line| &line[nth])).to_string()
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
        for rows in self.rows.chunk_by(|one, next| one.backend == next.backend) {
            let speed = bytes(rows[0].copy_bytes_a_second);
            writeln!(out, "A plain copy on {} moves {speed} a second.", rows[0].backend.name())?;
        }
        write!(
            out,
            "Ms a step is the median, with a wait after each. Queued is the mean with one wait at the end, and gives the rates."
        )
    }
}
