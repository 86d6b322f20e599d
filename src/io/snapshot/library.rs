//! The library's calls that go through a stored snapshot: changing the scene in a run, and saving to a file.

use std::io::Write;
use std::sync::Arc;

use super::Archive;
use crate::error::{Error, Result};
use crate::io::scene::Scene;
use crate::physics::Particle;
use crate::scene::Description;
use crate::scene::settings::Settings;
use crate::simulation::{Definition, Simulation};
use crate::text::{cause, suggest};
use crate::world::Model;

impl Simulation {
    /// Changes the scene between two steps: adds bodies or colliders, removes them, or changes their keys.
    ///
    /// A body goes on from where it is, with its attachments and pin targets, if it keeps its name and the keys that
    /// say how it starts. Any other starts now, and has no pre-roll. One whose pins follow a collider is moved as far
    /// as that has moved. This builds the scene again and waits for the device, so it is not for every frame.
    ///
    /// ```
    /// use muslin::description::{Description, Particles};
    /// use muslin::{BackendKind, Simulation};
    ///
    /// let positions = || Some(vec![[0.0; 3]]);
    /// let ball = |name: &str| Particles { name: Some(name.into()), positions: positions(), ..Default::default() };
    /// let description = Description { particles: vec![ball("first")], ..Default::default() };
    /// let mut simulation = Simulation::from_description(&description, BackendKind::Cpu)?;
    /// simulation.step()?;
    ///
    /// simulation.edit(|scene| scene.particles.push(ball("second")))?;
    /// assert!(simulation.particles("first")?[0].position[1] < simulation.particles("second")?[0].position[1]);
    /// simulation.remove("first")?;
    /// assert!(simulation.bodies().eq(["second"]));
    /// # Ok::<(), muslin::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Simulation::from_description`]. The simulation is then unchanged.
    pub fn edit(&mut self, change: impl FnOnce(&mut Description)) -> Result<(), Error> {
        self.require_submitted()?;
        let Definition { description: old, alterations } = &*self.definition;
        let mut new = old.clone();
        change(&mut new);
        new.check()?;

        let mut snapshot = self.restart_snapshot()?;
        let mut alterations = alterations.clone();
        snapshot.settle_into((&mut alterations.bodies, &mut alterations.colliders));
        alterations.reserves.retain(|each| each.keys.name.as_ref().is_none_or(|name| new.body_named(name).is_none()));
        let reserves = Vec::from_iter(alterations.reserves.iter().filter_map(|each| each.keys.name.as_deref()));
        let starts_alike = new.likeness_to(old);
        let is_kept = |name: &str| reserves.contains(&name) || starts_alike(name);
        let changes = (&mut alterations.bodies, &mut alterations.colliders);
        snapshot.carry_over([old, &new], new.body_names(), is_kept, changes);
        snapshot.settings = snapshot.settings.edited(Settings::of(old), Settings::of(&new));
        if new.air.is_none() {
            snapshot.settings.wind = Default::default();
        }

        let model = Arc::new(Model::build(&new, &alterations, Some(self.model()))?);
        let mut next = Self::empty(self.backend.remade(model.clone())?, snapshot.settings);
        next.start_from(Some(&snapshot), snapshot.settings)?;
        next.warnings = model.warnings.iter().map(ToString::to_string).collect();
        next.is_on_callers_device = self.is_on_callers_device;
        let kept = Vec::from_iter(model.names().filter(|name| is_kept(name)));
        drop(starts_alike);
        next.definition = Arc::new(Definition { description: new, alterations });
        next.take_over_control(self, &kept)?;
        next.place_followers(&kept)?;
        *self = next;
        Ok(())
    }

    /// Removes a body, a garment or a collider, as [`Simulation::edit`] would. The others keep their names.
    ///
    /// # Errors
    /// [`Error::Input`] if nothing has this name, and [`Error::Key`] if a spring, a seam or a pin still refers to it.
    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        let things = Vec::from_iter(self.description().things().filter(|(thing, _)| thing.has_name()));
        let Some(&(thing, _)) = things.iter().find(|(_, each)| each == name) else {
            let names = Vec::from_iter(things.iter().map(|(_, name)| name.as_str()));
            return Err(Error::Input(format!("nothing is named `{name}`; {}", suggest(name, &names))));
        };
        self.edit(|scene| scene.remove_named(thing))
    }

    /// Writes a `.muslin` file, which [`Scene::load`], the command line and the window go on from.
    ///
    /// The file holds the text of the `scene` that the simulation was made from, the meshes that it names, the state,
    /// gravity and wind. It has no attachments, wind zones or pin targets.
    ///
    /// # Errors
    /// [`Error::Input`] if the simulation differs from the scene, or a collider has been moved or deformed, and
    /// [`Error::Output`] if writing fails.
    pub fn save(&self, scene: &Scene, mut out: impl Write) -> Result<(), Error> {
        self.require_submitted()?;
        let driven = &self.step_control().driven;
        let refuse = |what: &str| Err(Error::Input(format!("a file cannot hold {what}; use `snapshot` instead")));
        if !(driven.poses.is_empty() && driven.skins.is_empty()) {
            return refuse("a collider that a program has moved");
        } else if scene.description()? != *self.description()
            || self.definition.alterations != scene.alterations.for_model()
        {
            return refuse("a simulation that has been edited, or that was not made from this scene");
        }
        let archive = Archive::new(scene, Arc::new(self.stored_snapshot()?), self.maker(), None);
        archive.write(&mut out).map_err(|error| Error::Output(format!("cannot write the snapshot: {}", cause(&error))))
    }

    /// Moves each new body whose pins follow a collider as far as the collider has moved, or its pins would jump there.
    fn place_followers(&mut self, kept: &[&str]) -> Result<()> {
        let model = self.model().clone();
        let now = self.step_state;
        for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| !kept.contains(&body.name.as_str())) {
            let Some(collider) = body.pins_follow else { continue };
            let world_from_start = model.driven_from_start(collider, &now, &self.step_control().driven, 0.0);
            self.backend.fill(number, &now, |index| {
                let start = body.start(index as u32);
                Particle { position: world_from_start.transform_point3(start.position.wide()).into(), ..start }
            })?;
        }
        self.refresh()
    }
}
