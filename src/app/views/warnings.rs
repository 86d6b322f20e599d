//! The scene's warnings, each with a button if one change would mend it.

use egui::{RichText, Ui};
use toml::Table;

use crate::app::command::Command;
use crate::app::state::AppState;
use crate::app::theme;
use crate::error::Diagnostic;
use crate::io::scene::edit::Edit;
use crate::scene::Substeps;
use crate::scene::lab::PanelControl;

pub fn show(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let player = &state.player;
    let leader = player.leader();
    let say = |ui: &mut Ui, warning: &str| ui.label(RichText::new(warning).small().color(theme::ACCENT));

    // These follow the panel's substeps, so those that were true as the scene opened are left out.
    let at_start = player.built.warn_of_too_few_substeps(&player.built.start);
    let now = leader.session.model().warn_of_too_few_substeps(&leader.session.step_state);
    for warning in player.built.warnings.iter().filter(|text| !at_start.iter().any(|old| text.ends_with(&old.cause))) {
        say(ui, warning);
        let mut diagnostics = player.built.model.warnings.iter().filter(|each| warning.ends_with(&each.cause));
        if let Some((label, edit)) = diagnostics.find_map(|each| suggested_edit(state, each)) {
            commands.extend(ui.button(label).clicked().then_some(Command::Edit(edit)));
        }
    }
    if !now.is_empty() && !leader.fixed.contains(&PanelControl::Substeps) {
        now.iter().for_each(|warning| _ = say(ui, warning.cause.split(';').next().unwrap_or_default()));
        let mut settings = player.settings.clone();
        settings.solver.substeps = Substeps::Auto;
        let is_clicked = ui.button("Take as many substeps as it needs").clicked();
        commands.extend(is_clicked.then_some(Command::SetControl(PanelControl::Substeps, settings)));
    }
    let others =
        player.factory.renderer.warnings().iter().chain(&leader.tears.warnings).chain(&leader.timeline.divergence);
    others.for_each(|warning| _ = say(ui, warning));
}

/// The edit that a warning spells out, as in "add `scale = 0.01`", or the removal of a key that "does nothing".
fn suggested_edit(state: &AppState, Diagnostic { key, cause }: &Diagnostic) -> Option<(String, Edit)> {
    let (thing, _) =
        state.scene().description.things().find(|(thing, _)| format!("{key}.").starts_with(&thing.key("")))?;
    let own = key.rsplit('.').next()?;
    if cause.starts_with(&format!("`{own}` does nothing")) {
        return Some((format!("Remove {own}"), Edit::Set(key.clone(), None)));
    }
    let quoted = cause.split('`').skip(1).step_by(2);
    let (name, value) =
        quoted.filter_map(|text| text.parse::<Table>().ok()).find_map(|table| table.into_iter().next())?;
    let is_own = thing.keys().iter().any(|each| each.name == name);
    is_own.then(|| (format!("Set {name} to {value}"), Edit::Set(thing.key(&name), Some(value))))
}
