//! Makes the runs of a scene: one, or one for each variant, or two for a twin.

use std::sync::Arc;

use glam::DVec3;

use super::dressing::Dressing;
use super::run::Run;
use super::settings::{RunSettings, Twin};
use crate::app::theme;
use crate::compute::device::Adapters;
use crate::error::Result;
use crate::io::scene::{BuiltScene, Scene};
use crate::math::Bounds;
use crate::physics::collider::kernel::Form;
use crate::render::{Renderer, expected_bounds};
use crate::sandbox::{Session, Timeline};
use crate::scene::Color;
use crate::scene::lab::{PanelControl, Variant};
use crate::scene::settings::Settings;
use crate::scene::values::Named;
use crate::simulation::pre_roll::undressed;
use crate::solver::BackendKind;
use crate::world::Model;

const PALETTE: [u32; 5] = [0xff7a6b, 0x5fc8f0, 0xf7cd5e, 0x7fdc9a, 0xc79bf5];

/// The bytes that all of the timelines may take between them.
pub const TIMELINE_BUDGET: usize = 256_000_000;

/// What the runs of a scene are made from. The fields are those of the `Player` that plays them.
pub struct Setup {
    pub scene: Scene,
    pub built: Arc<BuiltScene>,
    pub settings: RunSettings,
    pub twin: Option<Twin>,
}

impl Setup {
    /// A scene under its own settings.
    pub fn as_written(built: Arc<BuiltScene>, backend: BackendKind) -> Result<Self> {
        let settings = RunSettings { scale: built.scene.scale, ..RunSettings::of(&built.scene.description, backend) };
        Ok(Self { scene: built.scene.overridden(&[])?, built, settings, twin: None })
    }
}

/// Makes runs, and holds the renderer and the adapters that they share.
pub struct RunFactory {
    pub renderer: Renderer,
    pub adapters: Adapters,
    /// Whether every step is to be hashed, for a recording.
    pub hashes_every_step: bool,
    /// The count of runs made so far. It seeds each run's jitter, which differs between runs on a real display too.
    pub runs_made: u32,
}

impl RunFactory {
    /// Makes a run for each of the lab's variants. A twin replaces the variants, and a snapshot has none.
    /// A pre-roll that one of the `earlier` runs has been through is not run again.
    pub fn make_runs(&mut self, setup: &Setup, earlier: &[Run]) -> Result<Vec<Run>> {
        let Setup { scene, built, settings: panel, twin } = setup;
        self.renderer.forget_warnings();
        let lab = &scene.description.lab;
        let plain = [Variant::default(), Variant::default()];
        let has_variants = !lab.variant.is_empty() && twin.is_none() && built.scene.snapshot.is_none();
        let variants = if has_variants { &lab.variant[..] } else { &plain[..=usize::from(twin.is_some())] };
        let bounds = expected_bounds(built, &panel.solver, scene.description.camera.as_ref());
        let offset = lab.offset.map_or_else(|| usual_offset(built, bounds), DVec3::from);

        let mut runs = Vec::new();
        for (number, variant) in variants.iter().enumerate() {
            let varied = scene.varied(number, variant)?;
            let built = if variant.set.is_empty() { built.clone() } else { varied.scaled(panel.scale)?.build()? };
            let mut settings = RunSettings::of(&varied.description, panel.backend);
            let controls = PanelControl::choices().into_iter().map(|(_, control)| control);
            let (mut fixed, free): (Vec<_>, Vec<_>) = controls.partition(|&control| variant.fixes(control));
            free.into_iter().for_each(|control| settings.copy(panel, control));
            if let Some(twin) = twin.as_ref().filter(|_| number == 1) {
                fixed.push(twin.control);
                settings.copy(&twin.settings, twin.control);
            }

            let (session, dressing) = self.make_session(&built, &settings, earlier)?;
            let timeline = Timeline::new(&session, &self.adapters, TIMELINE_BUDGET / variants.len())?;
            let mut run = self.make_run(session, timeline, settings)?;
            run.dressing = dressing;
            run.fixed = fixed;
            if has_variants {
                run.variant = Some((number, variant.clone()));
                let color = variant.color.or(variant.integrator.map(theme::of_integrator));
                run.appearance.tint = color.or(Some(Color::hex(PALETTE[number % PALETTE.len()])));
                run.appearance.offset = offset * (number as f64 - (variants.len() - 1) as f64 / 2.0);
                let integrator =
                    variant.integrator.map(|_| Settings::of(&varied.description).particle_integrator.name().into());
                run.name = variant.name.clone().or(integrator).unwrap_or_else(|| format!("variant {}", number + 1));
            }
            run.appearance.number = number;
            runs.push(run);
        }
        Ok(runs)
    }

    /// A session at its start, and its pre-roll if that is still to be run.
    fn make_session(
        &self,
        built: &Arc<BuiltScene>,
        settings: &RunSettings,
        earlier: &[Run],
    ) -> Result<(Session, Option<Dressing>)> {
        let backend = built.backend(settings.backend, &self.adapters)?;
        if !built.starts_with_pre_roll() {
            return Ok((Session::on(built, backend, settings.solver)?, None));
        }
        let is_alike = |run: &&Run| {
            run.dressing.is_none()
                && Arc::ptr_eq(run.session.model(), &built.model)
                && run.session.backend.kind() == backend.kind()
        };
        if let Some(dressed) = earlier.iter().filter(is_alike).find_map(|run| run.session.dressed.clone()) {
            return Ok((Session::wearing(built, backend, settings.solver, dressed)?, None));
        }
        let session = Session::wearing(built, backend, settings.solver, undressed(built))?;
        let dressing = Dressing::begin(&session)?;
        Ok((session, Some(dressing)))
    }

    pub fn make_run(&mut self, mut session: Session, mut timeline: Timeline, settings: RunSettings) -> Result<Run> {
        session.request_measurement()?;
        timeline.hashes_every_step = self.hashes_every_step;
        let mut run = Run::new(session, timeline, settings, &mut self.renderer)?;
        self.runs_made += 1;
        run.clock.seed = self.runs_made;
        Ok(run)
    }
}

/// The default offset between variants. Particles are best compared in one place. Sheets would hide each other,
/// so they stand in a row, provided that the scene has no collider but a floor.
fn usual_offset(model: &Model, bounds: Bounds) -> DVec3 {
    let has_cloth = model.bodies.iter().any(|body| !body.mesh().triangles.is_empty());
    let is_open = model.surfaces.iter().all(|surface| surface.form == Form::Plane && surface.axes[1].x == 0.0);
    if has_cloth && is_open { DVec3::X * bounds.size().x.max(bounds.size().z / 2.0) * 1.2 } else { DVec3::ZERO }
}
