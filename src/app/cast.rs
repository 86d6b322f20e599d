//! Sets the stage for a scene: one simulation, or one for each variant.

use std::sync::Arc;

use glam::DVec3;

use super::entry::Entry;
use super::knobs::Knobs;
use super::theme;
use super::twin::Twin;
use crate::compute::device::Adapters;
use crate::error::Result;
use crate::io::scene::{BuiltScene, Scene};
use crate::math::Bounds;
use crate::physics::collider::kernel::Form;
use crate::render::{Appearance, Renderer, expected_bounds};
use crate::sandbox::{Session, Timeline};
use crate::scene::Color;
use crate::scene::lab::{PanelControl, Variant};
use crate::scene::settings::Settings;
use crate::scene::values::Named;
use crate::world::Model;

const PALETTE: [u32; 5] = [0xff7a6b, 0x5fc8f0, 0xf7cd5e, 0x7fdc9a, 0xc79bf5];

/// The bytes that all of the timelines may take between them.
pub const TIMELINE_BUDGET: usize = 256_000_000;

/// What simulations are made with.
pub struct Workshop {
    pub renderer: Renderer,
    pub adapters: Adapters,
    /// Whether every step is to be hashed, for a recording.
    pub records: bool,
    /// How many have been made. No two get the same jitter, as no two runs do on a real display.
    pub runs: u32,
}

impl Workshop {
    /// `scene.file.lab` is as the panel now has it. A twin stands in for its variants, and a snapshot has none.
    pub fn cast(
        &mut self,
        scene: &Scene,
        model: &Arc<BuiltScene>,
        panel: &Knobs,
        twin: Option<&Twin>,
    ) -> Result<Vec<Entry>> {
        let lab = &scene.file.lab;
        let plain = [Variant::default(), Variant::default()];
        let has_variants = !lab.variant.is_empty() && twin.is_none() && model.scene.snapshot.is_none();
        let variants = if has_variants { &lab.variant[..] } else { &plain[..=usize::from(twin.is_some())] };
        let bounds = expected_bounds(model, &panel.settings, scene.file.camera.as_ref());
        let offset = lab.offset.map_or_else(|| usual_offset(model, bounds), DVec3::from);

        let mut entries = Vec::new();
        for (number, variant) in variants.iter().enumerate() {
            let varied = scene.varied(number, variant)?;
            let model = if variant.set.is_empty() { model.clone() } else { varied.scaled(panel.scale)?.build()? };
            let own = Settings::of(&varied.file);
            let mut knobs = Knobs::of(&varied.file, panel.backend);
            let (mut fixed, free): (Vec<_>, Vec<_>) = PanelControl::choices()
                .into_iter()
                .map(|(_, control)| control)
                .partition(|&control| variant.fixes(control));
            free.into_iter().for_each(|control| knobs.copy(panel, control));
            if let Some(twin) = twin.filter(|_| number == 1) {
                fixed.push(twin.control);
                knobs.copy(&twin.knobs, twin.control);
            }

            let simulation = Session::on(&model, model.backend(knobs.backend, &self.adapters)?, knobs.settings)?;
            let timeline = Timeline::new(&simulation, &self.adapters, TIMELINE_BUDGET / variants.len())?;
            let mut entry = self.entry(simulation, timeline, knobs)?;
            entry.fixed = fixed;
            if has_variants {
                entry.variant = Some((number, variant.clone()));
                let tint = variant
                    .color
                    .or(variant.integrator.map(theme::of_integrator))
                    .unwrap_or(Color::hex(PALETTE[number % PALETTE.len()]));
                entry.appearance = Appearance {
                    tint: Some(tint),
                    offset: offset * (number as f64 - (variants.len() - 1) as f64 / 2.0),
                    ..Appearance::default()
                };
                let unnamed = || {
                    variant
                        .integrator
                        .map_or(format!("variant {}", number + 1), |_| own.particle_integrator.name().into())
                };
                entry.name = variant.name.clone().unwrap_or_else(unnamed);
            }
            entry.appearance.number = number;
            entries.push(entry);
        }
        Ok(entries)
    }

    pub fn entry(&mut self, simulation: Session, mut timeline: Timeline, knobs: Knobs) -> Result<Entry> {
        timeline.hashes_every_step = self.records;
        let mut entry = Entry::new(simulation, timeline, knobs, &mut self.renderer)?;
        self.runs += 1;
        entry.clock.seed = self.runs;
        Ok(entry)
    }
}

/// Particles are best compared in one place. Sheets would hide each other, so they stand in a row where there is
/// nothing but a floor to leave behind.
fn usual_offset(model: &Model, bounds: Bounds) -> DVec3 {
    let has_cloth = model.bodies.iter().any(|body| !body.mesh().triangles.is_empty());
    let is_open = model.surfaces.iter().all(|surface| surface.form == Form::Plane && surface.axes[1].x == 0.0);
    if has_cloth && is_open { DVec3::X * bounds.size().x.max(bounds.size().z / 2.0) * 1.2 } else { DVec3::ZERO }
}
