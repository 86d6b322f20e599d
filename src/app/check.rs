//! The lockstep check against the reference, from the panel.

use egui::{ProgressBar, RichText, Ui};

use super::job::{Job, Status};
use super::player::Player;
use super::theme;
use crate::error::Result;
use crate::sandbox::Session;
use crate::solver::BackendKind;
use crate::study::{Comparison, lockstep};

const STEPS: u64 = 30;

/// With the backend that it is of.
pub type Lockstep = (BackendKind, Job<Comparison>);

pub fn show(ui: &mut Ui, player: &mut Player, check: &mut Option<Lockstep>) {
    let help =
        "As `muslin compare` does, from this moment: both take the same steps from the same state, and must agree.";
    let backend = Some(player.knobs.backend).filter(|&kind| kind != BackendKind::Reference).unwrap_or(BackendKind::Gpu);
    match check.as_ref().map(|(checked, job)| (checked.name(), job.status())) {
        Some((_, Status::Working(share))) => {
            ui.request_repaint_after_secs(0.1);
            let bar = |ui: &mut Ui| (ui.button("Stop").clicked(), ui.add(ProgressBar::new(share).show_percentage())).0;
            check.take_if(|_| ui.horizontal(bar).inner);
            return;
        }
        Some((name, Status::Done(outcome))) => {
            let passed = outcome.as_ref().is_ok_and(Comparison::passed);
            let text = outcome.as_ref().map_or_else(ToString::to_string, |comparison| format!("{name}: {comparison}"));
            ui.label(RichText::new(text).color(if passed { theme::GOOD } else { theme::TROUBLE }));
        }
        None => {}
    }
    if ui.button(format!("Check {} against the reference", backend.name())).on_hover_text(help).clicked() {
        let started = start(player, backend);
        *check = player.attempt(started);
    }
}

fn start(player: &mut Player, backend: BackendKind) -> Result<Lockstep> {
    let scene = player.archive()?.scene(&[])?;
    let adapters = player.workshop.adapters.clone();
    let job = Job::start(STEPS, move |progress| {
        lockstep::run(Session::of(&scene.build()?, backend, &adapters)?, STEPS, progress)
    });
    Ok((backend, job))
}
