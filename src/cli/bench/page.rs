//! Writes a [`Survey`] as a page of Markdown, with a plot of each ladder beside it.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::report::{Row, invocations, line_of, ms, percent};
use super::survey::{CHECKED_STEPS, Survey};
use crate::compute::device::describe_kind;
use crate::error::Result;
use crate::io::export::{Output, svg};
use crate::solver::BackendKind;
use crate::solver::plan::pass_label;
use crate::study::ladder::{Climb, LADDERS, Ladder, Stop};
use crate::text::{bytes, grouped, three_figures};

const IN_A_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The files of a page. They are opened before anything is measured, so that a bad path wastes no time.
pub struct Page {
    text: Output,
    /// The plot of each of [`LADDERS`].
    plots: Vec<(PathBuf, Output)>,
}

impl Page {
    pub fn create(path: &Path) -> Result<Self> {
        let plot = |ladder: &Ladder| {
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{}.svg", ladder.name));
            let path = path.with_file_name(name);
            Output::create(&path).map(|output| (path, output))
        };
        Ok(Self { text: Output::create(path)?, plots: LADDERS.iter().map(plot).collect::<Result<_>>()? })
    }

    pub fn write(mut self, survey: &Survey) -> Result<()> {
        let mut sections = vec![machine(survey), real_time(survey)];
        sections.extend((!survey.checks.is_empty()).then(|| checks(survey)));
        for (ladder, (path, plot)) in LADDERS.iter().zip(self.plots) {
            let climbs = Vec::from_iter(climbs_of(survey, ladder));
            let timed = climbs.iter().filter(|(_, climb)| !climb.rows.is_empty());
            let lines = Vec::from_iter(timed.map(|(_, climb)| line_of(&climb.rows)));
            sections.push(format!("## {}", capitalised(ladder.subject)));
            if !lines.is_empty() {
                svg::write(plot, &capitalised(ladder.subject), &lines)?;
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let link = utf8_percent_encode(&name, IN_A_LINK);
                sections.push(format!("![The time of a step against the count]({link})"));
                sections.push(rungs(&Vec::from_iter(climbs.iter().flat_map(|(_, climb)| &climb.rows))));
            }
            for (backend, climb) in climbs {
                sections.extend(climb.stop.iter().map(|stop| why_it_stopped(backend, stop)));
                sections.extend(climb.rows.last().filter(|_| backend == BackendKind::Gpu).map(passes));
            }
        }
        sections.push(METHOD.into());
        writeln!(self.text, "{}", sections.join("\n\n"))?;
        self.text.finish()
    }
}

const METHOD: &str = "## Method

Every figure was measured by `muslin bench --report`. A step is 1/60 s. Its time is the median with a wait after each step, and
\"queued\" is the mean with one wait at the end. A count runs in real time if that median is at most 1/60 s. Bytes are the least
that a pass must read and write, so a pass that is near the speed of a plain copy is limited by memory. Invocations are a range
where the GPU decides for itself whether a dispatch is needed.";

fn climbs_of<'a>(survey: &'a Survey, ladder: &Ladder) -> impl Iterator<Item = (BackendKind, &'a Climb<Row>)> {
    survey.climbs.iter().filter(|(own, ..)| own.name == ladder.name).map(|(_, backend, climb)| (*backend, climb))
}

fn machine(survey: &Survey) -> String {
    let mut facts = Vec::new();
    match &survey.adapter {
        Some(Ok(gpu)) => {
            let info = gpu.adapter.get_info();
            facts.push(format!(
                "Adapter: {} ({}, {})",
                text(&info.name),
                describe_kind(info.device_type),
                info.backend
            ));
            facts.push(format!("Driver: {}", text(format!("{} {}", info.driver, info.driver_info).trim())));
        }
        Some(Err(error)) => facts.push(format!("Adapter: none; {}", text(error))),
        None => {}
    }
    for backend in BackendKind::CONCRETE {
        let mut rows = survey.climbs.iter().flat_map(|(.., climb)| &climb.rows);
        let Some(row) = rows.find(|row| row.backend == backend) else { continue };
        facts.extend((backend != BackendKind::Gpu).then(|| format!("`{}`: {}", backend.name(), text(&row.hardware))));
        let speed = Some(row.copy_bytes_a_second).filter(|speed| speed.is_finite());
        facts.extend(speed.map(|speed| format!("A plain copy on `{}`: {} a second", backend.name(), bytes(speed))));
    }
    let [os, arch] = [std::env::consts::OS, std::env::consts::ARCH];
    facts.push(format!("Muslin {} on {os}, {}", env!("CARGO_PKG_VERSION"), text(arch)));
    facts.push(format!("The run took {} seconds", survey.took.as_secs()));
    format!("# Muslin benchmark\n\n- {}", facts.join("\n- "))
}

fn real_time(survey: &Survey) -> String {
    let mut backends = Vec::from_iter(survey.climbs.iter().map(|(_, backend, _)| format!(">{}", backend.name())));
    backends.dedup();
    let largest = |(_, climb): (BackendKind, &Climb<Row>)| match climb.real_time {
        None if climb.rows.is_empty() => "not measured".into(),
        None => format!("under {}", grouped(climb.rows[0].timing.particles)),
        Some(count) if climb.rows.iter().all(|row| row.timing.particles <= count) => {
            format!("{} or more", grouped(count))
        }
        Some(count) => grouped(count),
    };
    let row = |ladder: &Ladder| {
        [capitalised(ladder.subject)].into_iter().chain(climbs_of(survey, ladder).map(largest)).collect()
    };
    let headings = Vec::from_iter(["Particles of"].into_iter().chain(backends.iter().map(String::as_str)));
    format!("## The largest counts that run in real time\n\n{}", table(&headings, LADDERS.iter().map(row)))
}

fn checks(survey: &Survey) -> String {
    let rows = survey.checks.iter().map(|(ladder, outcome)| {
        let result = match outcome {
            Ok(comparison) if comparison.passed() => text(comparison),
            Ok(comparison) => format!("**FAILS:** {}", text(comparison)),
            Err(error) => format!("not checked: {}", text(error)),
        };
        vec![capitalised(ladder.subject), result]
    });
    let how = format!("Each is `muslin compare` on a small count, for {CHECKED_STEPS} steps. Errors are in metres.");
    format!("## The GPU against the reference\n\n{how}\n\n{}", table(&["Scene", "Result"], rows))
}

fn rungs(rows: &[&Row]) -> String {
    let headings = ["Backend", ">Particles", ">Substeps", ">ms a step", ">Queued", ">M particles/s", ">Of a copy"];
    let cells = |row: &&Row| {
        let timing = &row.timing;
        vec![
            row.backend.name().into(),
            grouped(timing.particles),
            grouped(timing.substeps.into()),
            ms(timing.quantile(0.5)),
            ms(timing.queued),
            three_figures(timing.particles_a_second / 1e6),
            percent(timing.bytes_a_second, row.copy_bytes_a_second),
        ]
    };
    table(&headings, rows.iter().map(cells))
}

fn passes(row: &Row) -> String {
    let headings = ["Pass", ">ms a step", ">Bytes", ">Of a copy", ">Invocations"];
    let rows = row.timing.profile.0.iter().map(|pass| {
        let speed = percent(pass.bytes / pass.seconds, row.copy_bytes_a_second);
        vec![text(pass_label(&pass.name)), ms(pass.seconds), bytes(pass.bytes), speed, invocations(pass)]
    });
    format!("The passes of {} particles on `gpu`:\n\n{}", grouped(row.timing.particles), table(&headings, rows))
}

fn why_it_stopped(backend: BackendKind, Stop { count, cause }: &Stop) -> String {
    format!("On `{}` the ladder stopped short of {}: {}.", backend.name(), grouped(*count), text(cause))
}

/// A heading that starts with `>` is of a column that is aligned to the right.
fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let names = headings.iter().map(|heading| heading.trim_start_matches('>').into()).collect();
    let rules = headings.iter().map(|heading| if heading.starts_with('>') { "--:" } else { "---" }.into()).collect();
    let lines = [names, rules].into_iter().chain(rows).map(|cells: Vec<String>| format!("| {} |", cells.join(" | ")));
    Vec::from_iter(lines).join("\n")
}

/// Text from a driver or an error, on one line, with nothing left that Markdown would act on.
fn text(raw: impl ToString) -> String {
    let line = Vec::from_iter(raw.to_string().split_whitespace()).join(" ");
    line.chars().flat_map(|each| "\\`*_[]<>|&~$".contains(each).then_some('\\').into_iter().chain([each])).collect()
}

fn capitalised(words: &str) -> String {
    words[..1].to_uppercase() + &words[1..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drivers_text_cannot_break_a_table_or_become_markup() {
        assert_eq!(text("a | <b>\n*c*"), r"a \| \<b\> \*c\*");
    }
}
