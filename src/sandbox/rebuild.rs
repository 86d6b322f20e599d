//! Structural changes during a run: take a snapshot, change it and the scene, build a new model, and continue in that.

use glam::DVec3;

use super::Session;
use crate::error::{Error, Result};
use crate::io::scene::Scene;
use crate::io::snapshot::{Hand, SavedAlterations, Script, Snapshot, Stuff, Supply};
use crate::scene::settings::Settings;

/// The initial capacities, in particles, of a supply of sand or water and of shot. A full supply doubles its capacity.
const FIRST_ROOM: u32 = 1024;
const FIRST_SHOTS: u32 = 16;

impl Session {
    /// Applies `change` to the scene and a snapshot, and continues from the result. Existing tears become cuts in the
    /// mesh, and a carried collider is put down. On failure the session is unchanged.
    pub fn rebuild(&mut self, change: impl FnOnce(&mut Scene, &mut Snapshot) -> Result<()>) -> Result<()> {
        let mut scene = Scene::clone(self.scene());
        let mut snapshot = Snapshot { hand: self.hand.clone(), ..self.restart_snapshot()? };
        snapshot.settle_into((&mut scene.alterations.bodies, &mut scene.alterations.colliders));
        if matches!(snapshot.hand, Hand::Carrying { .. }) {
            snapshot.hand = Hand::Idle;
        }
        scene.snapshot = None;
        change(&mut scene, &mut snapshot)?;
        self.go_to_scene(&scene, Some(&snapshot), snapshot.settings)
    }

    /// Goes to a snapshot of `scene`, or with none, to its start under `settings`. It builds a model only if the scene
    /// differs from the current one.
    pub fn go_to_scene(&mut self, scene: &Scene, snapshot: Option<&Snapshot>, settings: Settings) -> Result<()> {
        let is_same = scene.script() == self.scene().script();
        let built = if is_same { self.built.clone() } else { scene.build_after(Some(self.model()))? };
        self.go_to(&built, snapshot, settings)
    }

    /// Continues in an edited scene. Bodies whose initial state is unchanged keep their state, and the rest restart.
    pub fn edit(&mut self, script: &Script) -> Result<()> {
        self.rebuild(|scene, snapshot| {
            let old = std::mem::replace(scene, scene.rescripted(script)?);
            scene.alterations = old.alterations;
            let names = scene.body_names()?;
            let Scene { description, alterations: SavedAlterations { bodies, supplies, colliders }, .. } = scene;
            supplies.retain(|supply| description.body_named(&supply.name).is_none());
            let starts_alike = description.likeness_to(&old.description);
            let is_kept = |name: &str| supplies.iter().any(|supply| supply.name == name) || starts_alike(name);
            snapshot.carry_over([&old.description, description], names, is_kept, (bodies, colliders));
            Ok(())
        })
    }

    /// Makes the next shot, and those after it, this heavy.
    pub fn weigh_next_shot(&mut self, radius: f64, at: DVec3, mass: f64) -> Result<()> {
        if !((mass as f32).is_normal() && mass > 0.0) {
            return Err(Error::Input(format!("a shot's mass must be more than 0, not {mass}")));
        }
        let body = self.supply(Stuff::Shot, radius, at, 1)?;
        let weights = &self.model().bodies[body];
        let fired = weights.live(&self.step_state).end as usize;
        let masses = Vec::from_iter((0..fired).map(|nth| weights.weight(nth).mass).chain([mass]));
        if weights.weight(fired).mass == mass {
            return Ok(());
        }
        self.rebuild(|scene, _| {
            let mut shots = scene.alterations.supplies.iter_mut().filter(|supply| supply.stuff == Stuff::Shot);
            shots.next().expect("it was just made").masses = masses;
            Ok(())
        })
    }

    pub fn remove_supply(&mut self, stuff: Stuff) -> Result<()> {
        self.rebuild(|scene, snapshot| {
            for supply in scene.alterations.supplies.extract_if(.., |supply| supply.stuff == stuff) {
                snapshot.bodies.iter_mut().filter(|body| body.name == supply.name).for_each(|body| body.name.clear());
            }
            snapshot.hand = Hand::Idle;
            Ok(())
        })
    }

    /// The number of the body that holds `stuff`. The body is created or enlarged to fit `more` further particles.
    pub fn supply(&mut self, stuff: Stuff, radius: f64, at: DVec3, more: u32) -> Result<usize> {
        let scene = self.scene();
        let supplies = &scene.alterations.supplies;
        let known = supplies.iter().position(|supply| supply.stuff == stuff);
        let number = scene.description.particles.len() + known.unwrap_or(supplies.len());
        let needed = known.map_or(0, |nth| self.step_state.added[nth]) + more;
        if known.is_some_and(|nth| supplies[nth].room >= needed) {
            return Ok(number);
        }
        let (name, least) = match stuff {
            Stuff::Sand => ("poured sand", FIRST_ROOM),
            Stuff::Water => ("poured water", FIRST_ROOM),
            Stuff::Shot => ("shot", FIRST_SHOTS),
        };
        let room = needed.next_power_of_two().max(least);
        self.rebuild(|scene, _| {
            let supplies = &mut scene.alterations.supplies;
            match known {
                Some(nth) => supplies[nth].room = room,
                None => supplies.push(Supply {
                    stuff,
                    name: scene.description.free_name(name),
                    radius,
                    room,
                    at,
                    masses: Vec::new(),
                }),
            }
            Ok(())
        })?;
        Ok(number)
    }
}
