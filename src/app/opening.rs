//! Giving the player something to play, and starting it again. If any of that fails, what was playing plays on.

use std::sync::Arc;

use super::cast::{TIMELINE_BUDGET, Workshop};
use super::entry::{Entry, Request};
use super::knobs::Knobs;
use super::picture::Picture;
use super::player::Player;
use super::twin::Twin;
use crate::backend::BackendKind;
use crate::device::Adapters;
use crate::error::Result;
use crate::model::Model;
use crate::render::Renderer;
use crate::scene::saved::{Action, Archive};
use crate::scene::values::Named;
use crate::scene::{Scale, Scene};
use crate::sim::Timeline;

impl Player {
    pub fn new(model: Arc<Model>, backend: BackendKind, mut workshop: Workshop) -> Result<Self> {
        let (scene, knobs) = as_written(&model, backend.resolve(&workshop.adapters)?)?;
        Ok(Self {
            entries: workshop.cast(&scene, &model, &knobs, None)?,
            adapter_name: workshop.adapters.open()?.name,
            asked: (knobs.backend, knobs.settings),
            paused: model.scene.snapshot.is_some(),
            scene,
            model,
            knobs,
            workshop,
            picture: Picture::default(),
            twin: None,
            exact: None,
            convergence: Default::default(),
            rates: Default::default(),
            refusal: None,
            held: None,
            was_resting: true,
            is_touched: false,
        })
    }

    /// Plays a scene from its start, under its own settings.
    pub fn open(&mut self, scene: &Scene) -> Result<()> {
        let model = Arc::new(Model::build(scene)?);
        let (written, knobs) = as_written(&model, self.knobs.backend)?;
        self.start(written, model, knobs, None)?;
        self.paused = scene.snapshot.is_some();
        Ok(())
    }

    /// Gives the scene that is open the timeline of the archive that it came from, at the start or where it was saved.
    pub fn take_recording(&mut self, archive: &Archive, backend: BackendKind, at_start: bool) -> Result<()> {
        let (timeline, simulation) = Timeline::replay(archive, backend, &self.workshop.adapters, TIMELINE_BUDGET)?;
        // The panel and the document are as the recording leaves them.
        let (mut knobs, mut script) = (
            Knobs { backend: simulation.backend.kind(), settings: simulation.moment.settings, ..self.knobs.clone() },
            None,
        );
        for (_, action) in timeline.inputs() {
            match action {
                Action::Set(settings) => knobs.settings = *settings,
                Action::Switch(name) if backend == BackendKind::Auto => {
                    knobs.backend = BackendKind::from_word(name).unwrap_or(knobs.backend)
                }
                Action::Edit(edited) => script = Some(*edited.clone()),
                _ => {}
            }
        }
        let scene =
            script.as_ref().map_or(Ok(self.scene.clone()), |script| self.scene.rescripted(script)?.overridden(&[]))?;
        let model = Arc::new(Model::build_after(&scene.scaled(knobs.scale)?, Some(&self.model))?);
        let mut entry = self.workshop.entry(simulation, timeline, knobs.clone())?;
        entry.script = script;
        self.restarted(scene, model, knobs, vec![entry]);
        (self.is_touched, self.paused) = (true, false);
        if !at_start {
            self.seek(archive.time());
        }
        Ok(())
    }

    /// Pauses on another device, at the last snapshot. The timeline still holds what was done after that. Simulations side by
    /// side go back to their start.
    pub fn recover(&mut self, renderer: Renderer, adapters: Adapters) -> Result<()> {
        self.adapter_name = adapters.open()?.name;
        (self.workshop.renderer, self.workshop.adapters) = (renderer, adapters);
        if self.entries.len() > 1 {
            self.paused = true;
            return self.start(self.scene.clone(), self.model.clone(), self.knobs.clone(), self.twin.clone());
        }
        let (archive, scene) = (self.entries[0].timeline.archive(None)?, self.scene.clone());
        self.take_recording(&archive, BackendKind::Auto, false)?;
        self.scene = scene;
        Ok(())
    }

    /// Back to the start, with the settings as they now are.
    pub fn reset(&mut self) {
        self.paused &= !self.has_blown_up();
        self.start_again(self.twin.clone());
    }

    pub fn start_again(&mut self, twin: Option<Twin>) {
        let started = self.start(self.scene.clone(), self.model.clone(), self.knobs.clone(), twin);
        self.attempt(started);
    }

    /// Starts again with other counts.
    pub fn rescale(&mut self, scale: Scale) {
        let (knobs, model) =
            (Knobs { scale, ..self.knobs.clone() }, self.scene.scaled(scale).and_then(|scene| Model::build(&scene)));
        let started = model.and_then(|model| self.start(self.scene.clone(), model.into(), knobs, self.twin.clone()));
        self.attempt(started);
    }

    /// Goes on in an edited scene, under the panel's settings. Bodies that start as they did keep their state.
    pub fn edit(&mut self, mut scene: Scene) -> Result<()> {
        scene.file.lab = crate::scene::lab::Lab { follow: scene.file.lab.follow.take(), ..self.scene.file.lab.clone() };
        let model = Arc::new(Model::build_after(&scene.scaled(self.knobs.scale)?, Some(&self.model))?);
        if self.is_at_start() {
            return self.start(scene, model, self.knobs.clone(), self.twin.clone());
        }
        let script = |entry: &Entry| {
            let own =
                entry.variant.as_ref().map_or(Ok(scene.clone()), |(number, variant)| scene.varied(*number, variant));
            Ok(own?.scaled(self.knobs.scale)?.script())
        };
        let scripts = self.entries.iter().map(script).collect::<Result<Vec<_>>>()?;
        self.entries.iter_mut().zip(scripts).for_each(|(entry, script)| entry.script = Some(script));
        self.request(Request::Branch);
        (self.scene, self.model, self.is_touched, self.exact, self.held, self.refusal) =
            (scene, model, true, None, None, None);
        Ok(())
    }

    /// Whether what is shown is the scene as it is written.
    pub fn is_at_start(&self) -> bool {
        self.entries.iter().all(|entry| {
            entry.simulation.steps() == 0
                && entry.timeline.inputs().first().is_none_or(|(step, _)| *step > 0 || !self.is_touched)
        })
    }

    fn start(&mut self, scene: Scene, model: Arc<Model>, knobs: Knobs, twin: Option<Twin>) -> Result<()> {
        let entries = self.workshop.cast(&scene, &model, &knobs, twin.as_ref())?;
        self.restarted(scene, model, knobs, entries);
        self.twin = twin.map(|twin| Twin { gaps: Default::default(), ..twin });
        Ok(())
    }

    fn restarted(&mut self, scene: Scene, model: Arc<Model>, knobs: Knobs, entries: Vec<Entry>) {
        self.asked = (knobs.backend, knobs.settings);
        (self.scene, self.model, self.knobs, self.entries, self.twin) = (scene, model, knobs, entries, None);
        (self.exact, self.held, self.refusal, self.was_resting, self.is_touched) = (None, None, None, true, false);
        self.picture.forget();
    }
}

fn as_written(model: &Model, backend: BackendKind) -> Result<(Scene, Knobs)> {
    Ok((model.scene.overridden(&[])?, Knobs { scale: model.scene.scale, ..Knobs::of(&model.scene.file, backend) }))
}
