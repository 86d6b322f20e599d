//! What the player shows on the stage, and what is under a point of it.

use std::sync::Arc;
use std::time::Instant;

use glam::Vec2;

use super::entry::Entry;
use super::painting::Subject;
use super::player::Player;
use crate::error::Result;
use crate::math::Bounds;
use crate::render::{Camera, Figures, Hit, Overlay, Scenery, Target, expected_bounds};
use crate::world::Model;

#[derive(Default)]
pub struct Picture {
    /// None until the first frame, whose shape decides the framing.
    pub camera: Option<Camera>,
    pub overlay: Option<Overlay>,
    pub has_wireframe: bool,
    pub shows_pins: bool,
    /// The value at the end of the ramp that is in use.
    pub top: Option<f64>,
    /// With the model that it is of.
    scenery: Option<(Arc<Model>, Scenery)>,
    /// What was last painted, and when it may be done again.
    pub painted: Option<(Subject, Instant)>,
}

impl Picture {
    /// Call when the entries are new.
    pub fn forget(&mut self) {
        (self.scenery, self.painted) = (None, None);
    }
}

impl Player {
    /// Where the action is expected.
    pub fn focus(&self) -> Bounds {
        if let Some((_, scenery)) =
            self.picture.scenery.as_ref().filter(|(model, _)| Arc::ptr_eq(model, self.entries[0].simulation.model()))
        {
            return scenery.focus;
        }
        let Bounds { min, max } = expected_bounds(&self.model, &self.knobs.settings, self.scene.file.camera.as_ref());
        Bounds::around(self.entries.iter().flat_map(|entry| [min, max].map(|corner| corner + entry.appearance.offset)))
    }

    /// That of the cloth as it now is. With none, that of the focus.
    pub fn middle(&self) -> glam::DVec3 {
        self.leader().cloth_bounds().reduce(Bounds::union).unwrap_or_else(|| self.focus()).centre()
    }

    /// Cloth on its way to infinity would cover the simulations beside it.
    pub fn hides(&self, entry: &Entry) -> bool {
        entry.variant.is_some()
            && self.entries.len() > 1
            && entry.cloth_bounds().any(|cloth| cloth.size().length() > 2.0 * self.focus().size().length())
    }

    pub fn camera(&mut self, aspect: f32) -> &mut Camera {
        let camera = self.picture.camera.unwrap_or_else(|| {
            let mut camera = Camera::new(self.scene.file.camera.as_ref(), self.focus(), aspect);
            // A scene's own camera is meant for a whole stage.
            camera.zoom(if self.twin.is_some() && self.scene.file.camera.is_some() { 0.8 } else { 1.0 });
            camera
        });
        self.picture.camera.insert(camera)
    }

    /// Twins have a pane each. Otherwise there is one.
    pub fn draw(&mut self, pane: usize, target: &Target) -> Result<()> {
        let camera = *self.camera(target.viewport[2] as f32 / target.viewport[3] as f32);
        self.with_posed(pane, |renderer, scenery, figures| renderer.draw(target, &camera, scenery, figures))
    }

    /// See [`Renderer::pick`](crate::render::Renderer::pick).
    pub fn pick(&mut self, pane: usize, pointer: Vec2, slack: f32) -> Result<Option<Hit>> {
        let camera = *self.camera(1.0);
        self.with_posed(pane, |renderer, scenery, figures| renderer.pick(&camera, pointer, slack, scenery, figures))?
    }

    fn with_posed<T>(
        &mut self,
        pane: usize,
        work: impl FnOnce(&mut crate::render::Renderer, &Scenery, &[&Figures]) -> T,
    ) -> Result<T> {
        if let ([leader, follower], Some(_)) = (&mut self.entries[..], &self.twin) {
            let behind = follower.simulation.time() - leader.simulation.time()
                + (1.0 - leader.blend) * leader.simulation.step_state.settings.dt;
            follower.blend = (1.0 - behind / follower.simulation.step_state.settings.dt).clamp(0.0, 1.0);
        }
        for (nth, entry) in self.entries.iter_mut().enumerate() {
            let appearance = &mut entry.appearance;
            let picture = &self.picture;
            (appearance.has_wireframe, appearance.shows_pins) = (picture.has_wireframe, picture.shows_pins);
            appearance.is_painted =
                picture.painted.is_some() && (picture.overlay.is_some() || (self.twin.is_some() && nth == 1));
        }
        let instants = Vec::from_iter(self.entries.iter_mut().map(Entry::pose));
        let is_shown = |(nth, entry): &(usize, &Entry)| {
            (self.twin.is_none() || *nth == pane) && entry.blow_up.is_none() && !self.hides(entry)
        };
        let shown = Vec::from_iter(self.entries.iter().enumerate().filter(is_shown).map(|(nth, _)| nth));

        let model = self.entries[0].simulation.model();
        let focus = self.focus();
        let (_, scenery) = match self.picture.scenery.take() {
            Some(kept) if Arc::ptr_eq(&kept.0, model) => self.picture.scenery.insert(kept),
            _ => self.picture.scenery.insert((model.clone(), Scenery::new(&mut self.workshop.renderer, model, focus)?)),
        };
        let (step_state, seconds) = instants[shown.first().copied().unwrap_or(0)];
        scenery.pose(&self.workshop.renderer, model, &step_state, seconds);
        let figures = Vec::from_iter(shown.into_iter().map(|nth| &self.entries[nth].figures));
        Ok(work(&mut self.workshop.renderer, scenery, &figures))
    }
}
