//! Giving the player something to play, and starting it again. If any of that fails, what was playing plays on.

use std::sync::Arc;

use super::Player;
use crate::app::cast::{TIMELINE_BUDGET, Workshop};
use crate::app::entry::Entry;
use crate::app::knobs::Knobs;
use crate::app::picture::Picture;
use crate::app::twin::Twin;
use crate::error::Result;
use crate::io::scene::{BuiltScene, Scene};
use crate::io::snapshot::Archive;
use crate::sandbox::Timeline;
use crate::solver::BackendKind;

impl Player {
    pub fn new(model: Arc<BuiltScene>, backend: BackendKind, mut workshop: Workshop) -> Result<Self> {
        let (scene, knobs) = as_written(&model, backend.resolve(&workshop.adapters)?)?;
        Ok(Self {
            entries: workshop.cast(&scene, &model, &knobs, None)?,
            adapter_name: workshop.adapters.open()?.name,
            asked: vec![(knobs.backend, knobs.settings)],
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
            changes: Vec::new(),
            dragged: None,
        })
    }

    /// Plays a scene from its start, under its own settings.
    pub fn open(&mut self, scene: &Scene) -> Result<()> {
        let model = scene.build()?;
        let (written, knobs) = as_written(&model, self.knobs.backend)?;
        self.start(written, model, knobs, None)?;
        self.paused = scene.snapshot.is_some();
        Ok(())
    }

    /// Gives the scene that is open the timeline of the archive that it came from, at the start or where it was saved.
    pub fn take_recording(&mut self, archive: &Archive, backend: BackendKind, at_start: bool) -> Result<()> {
        let (timeline, simulation) = Timeline::replay(archive, backend, &self.workshop.adapters, TIMELINE_BUDGET)?;
        let knobs = Knobs {
            backend: simulation.backend.kind(),
            settings: simulation.step_state.settings,
            ..self.knobs.clone()
        };
        let entry = self.workshop.entry(simulation, timeline, knobs.clone())?;
        // A reset goes to the scene's own start, and not to the moment that was saved.
        let model = self.scene.scaled(knobs.scale)?.build_after(Some(&self.model))?;
        self.restarted(self.scene.clone(), model, knobs, vec![entry], None);
        self.is_touched = true;
        self.paused = false;
        self.follow_timeline()?;
        if !at_start {
            self.seek(archive.time());
        }
        Ok(())
    }

    /// Whether what is shown is the scene as it is written.
    pub fn is_at_start(&self) -> bool {
        self.entries.iter().all(|entry| {
            entry.simulation.steps() == 0
                && entry.timeline.inputs().first().is_none_or(|(step, _)| *step > 0 || !self.is_touched)
        })
    }

    pub(super) fn start(
        &mut self,
        scene: Scene,
        model: Arc<BuiltScene>,
        knobs: Knobs,
        twin: Option<Twin>,
    ) -> Result<()> {
        let entries = self.workshop.cast(&scene, &model, &knobs, twin.as_ref())?;
        self.restarted(scene, model, knobs, entries, twin.map(|twin| Twin { gaps: Default::default(), ..twin }));
        Ok(())
    }

    pub(super) fn restarted(
        &mut self,
        scene: Scene,
        model: Arc<BuiltScene>,
        knobs: Knobs,
        entries: Vec<Entry>,
        twin: Option<Twin>,
    ) {
        (self.scene, self.model, self.knobs, self.entries, self.twin) = (scene, model, knobs, entries, twin);
        self.asked = self.on_panel();
        (self.exact, self.held, self.refusal, self.was_resting, self.is_touched) = (None, None, None, true, false);
        self.picture.forget();
    }
}

fn as_written(model: &BuiltScene, backend: BackendKind) -> Result<(Scene, Knobs)> {
    Ok((model.scene.overridden(&[])?, Knobs { scale: model.scene.scale, ..Knobs::of(&model.scene.file, backend) }))
}
