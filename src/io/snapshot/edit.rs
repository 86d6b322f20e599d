//! Carries a snapshot over to a changed scene, so that the bodies that are the same go on as they were.

use std::collections::BTreeMap;

use glam::DVec3;

use super::Snapshot;
use crate::scene::Description;
use crate::world::Altered;

/// The alterations that a scene's bodies have by name, and the offsets that its colliders have by number.
pub type Changes<'a> = (&'a mut BTreeMap<String, Altered>, &'a mut BTreeMap<usize, DVec3>);

impl Snapshot {
    /// Makes tears into cuts, and a collider's shift into an offset, so that a new model can be built with them.
    pub fn settle_into(&mut self, (bodies, colliders): Changes) {
        for torn in self.bodies.iter_mut().filter(|body| !body.born.is_empty()) {
            bodies.entry(torn.name.clone()).or_default().triangles = std::mem::take(&mut torn.triangles);
            (torn.born, torn.spent) = Default::default();
        }
        if let Some((collider, shift)) = self.shift.take() {
            *colliders.entry(collider).or_default() += shift;
        }
    }

    /// Keeps the state and the alterations of each body that `is_kept`. The rest of `names`, which are the bodies of
    /// the `new` scene, start now.
    pub fn carry_over(
        &mut self,
        [old, new]: [&Description; 2],
        names: Vec<String>,
        is_kept: impl Fn(&str) -> bool,
        (bodies, colliders): Changes,
    ) {
        // Overlap caused by a new radius or thickness is not compression, so those bodies' contacts are dropped.
        let is_same_size = Vec::from_iter(self.bodies.iter().map(|body| new.is_as_thick_as(old, &body.name)));
        self.contacts.retain(|each| is_same_size[each.particle.0 as usize] && is_same_size[each.other.0 as usize]);
        // A body that restarts keeps its entry, since contacts refer to entries by position. Clearing the name stops its
        // state from being restored.
        self.bodies.iter_mut().filter(|body| !is_kept(&body.name)).for_each(|body| body.name.clear());
        self.rigid.bodies.retain(|body| is_kept(&body.name));

        let altered = |name: String| match is_kept(&name) {
            true => bodies.remove_entry(&name),
            false => Some((name, Altered { since: self.time(), ..Altered::default() })),
        };
        *bodies = names.into_iter().filter_map(altered).collect();
        let moved = |(&was, &by): (&usize, &DVec3)| Some((new.collider_like(old.collider.get(was)?)?, by));
        *colliders = colliders.iter().filter_map(moved).collect();
    }
}
