//! Sets the stage for a scene: one simulation, or one for each variant.

use std::sync::Arc;

use glam::DVec3;

use super::entry::Entry;
use super::knobs::Knobs;
use super::theme;
use crate::backend::BackendKind;
use crate::device::Adapters;
use crate::error::Result;
use crate::kernel::collide::Form;
use crate::math::Bounds;
use crate::model::Model;
use crate::render::{Appearance, Renderer, Scenery, expected_bounds};
use crate::scene::Scene;
use crate::scene::lab::{Control, Variant};
use crate::scene::values::{Color, Named};
use crate::sim::Simulation;

const PALETTE: [u32; 5] = [0xff7a6b, 0x5fc8f0, 0xf7cd5e, 0x7fdc9a, 0xc79bf5];

/// What simulations are made with.
pub struct Workshop {
    pub renderer: Renderer,
    pub adapters: Adapters,
    pub backend: BackendKind,
    /// How many have been made. No two get the same jitter, as no two runs do on a real display.
    pub runs: u32,
}

impl Workshop {
    /// `scene.file.lab` is as the panel now has it.
    pub fn cast(&mut self, scene: &Scene, model: &Arc<Model>, panel: &Knobs) -> Result<(Vec<Entry>, Scenery)> {
        let (lab, alone) = (&scene.file.lab, [Variant::default()]);
        let variants = if lab.variant.is_empty() { &alone } else { &lab.variant[..] };
        let bounds = expected_bounds(model, &panel.settings, scene.file.camera.as_ref());
        let offset = lab.offset.map_or_else(|| usual_offset(model, bounds), DVec3::from);

        let (mut entries, mut focus) = (Vec::new(), Bounds::EMPTY);
        for (number, variant) in variants.iter().enumerate() {
            let varied = scene.varied(number, variant)?;
            let model = if variant.set.is_empty() {
                model.clone()
            } else {
                Arc::new(Model::build(&varied.scaled(panel.scale)?)?)
            };
            let (own, mut knobs) = (Knobs::of(&varied.file), Knobs::of(&varied.file));
            let (fixed, free): (Vec<_>, Vec<_>) =
                Control::choices().into_iter().map(|(_, control)| control).partition(|&control| variant.fixes(control));
            free.into_iter().for_each(|control| knobs.copy(panel, control));

            let simulation = Simulation::on(self.backend.create(&model, &self.adapters)?, knobs.settings)?;
            let mut entry = Entry::new(simulation, knobs, &mut self.renderer)?;
            self.runs += 1;
            (entry.fixed, entry.clock.seed) = (fixed, self.runs);
            if !lab.variant.is_empty() {
                let tint = variant
                    .color
                    .or(variant.integrator.map(theme::of_integrator))
                    .unwrap_or(Color::hex(PALETTE[number % PALETTE.len()]));
                entry.appearance = Appearance {
                    tint: Some(tint),
                    offset: offset * (number as f64 - (variants.len() - 1) as f64 / 2.0),
                };
                let unnamed = || {
                    variant
                        .integrator
                        .map_or(format!("variant {}", number + 1), |_| own.settings.particle_integrator.name().into())
                };
                entry.name = variant.name.clone().unwrap_or_else(unnamed);
            }
            focus = focus
                .union(Bounds { min: bounds.min + entry.appearance.offset, max: bounds.max + entry.appearance.offset });
            entries.push(entry);
        }
        Ok((entries, Scenery::new(&mut self.renderer, model, focus)?))
    }
}

/// Particles are best compared in one place. Sheets would hide each other, so they stand in a row where there is
/// nothing but a floor to leave behind.
fn usual_offset(model: &Model, bounds: Bounds) -> DVec3 {
    let has_cloth = model.bodies.iter().any(|body| !body.triangles.is_empty());
    let is_open = model.surfaces.iter().all(|surface| surface.form == Form::Plane && surface.axes[1].x == 0.0);
    if has_cloth && is_open { DVec3::X * bounds.size().x.max(bounds.size().z / 2.0) * 1.2 } else { DVec3::ZERO }
}
