//! Compares a scene before and after an edit, to decide which bodies and colliders can keep their state.

use std::collections::{HashMap, HashSet};

use super::body::BodyKeys;
use super::rigid::{Joint, Rigid};
use super::{Cloth, Collider, Description, Garment, Particles, Rope};

fn pins<'a>(keys: BodyKeys<'a>) -> impl PartialEq + use<'a> {
    (keys.pins, keys.pin_boxes, keys.pins_follow)
}

fn cloth(keys: &Cloth) -> impl PartialEq {
    let shape = (&keys.grid, &keys.lathe, &keys.outline, &keys.mesh, keys.weld, keys.fit, keys.scale);
    let start = (keys.rotation, keys.position, keys.velocity, &keys.shrink, &keys.shrink_groups);
    let held =
        (&keys.follows, keys.pin_stiffness.is_some(), &keys.pin_vertices, keys.maps.as_ref().map(|maps| &maps.pin));
    (shape, start, held, pins(keys.shared()), &keys.pin_groups, keys.pin_top, keys.inflate.is_some())
}

fn garment(keys: &Garment) -> impl PartialEq {
    let start = (keys.rotation, keys.position, keys.velocity, &keys.shrink, &keys.shrink_groups);
    (&keys.pattern, keys.spacing, keys.time, keys.scale, start, pins(keys.shared()), &keys.pin_groups, keys.pin_top)
}

/// The keys that decide how particles start. An emitter's position and velocity are left out: they can change in a run.
fn particles(keys: &Particles, seed: i64) -> impl PartialEq {
    let births = keys.emitter.as_ref().map(|emitter| (emitter.rate, emitter.lifetime));
    let throw = births.is_none().then_some((keys.velocity, keys.velocity_spread, seed));
    let block = keys.block.as_ref().map(|block| (block, keys.spacing()));
    (&keys.positions, &keys.velocities, block, &keys.scatter, births, throw, pins(keys.shared()))
}

fn rope(keys: &Rope) -> impl PartialEq {
    (&keys.points, keys.subdivide, keys.velocity, pins(keys.shared()))
}

fn rigid(keys: &Rigid) -> impl PartialEq {
    let shape = (keys.shape, keys.radius, keys.size, keys.length, &keys.mesh, &keys.lathe, keys.fit, keys.scale);
    (shape, keys.position, keys.rotation, keys.velocity, keys.spin)
}

/// The keys that say where a joint holds its bodies. Its motor and its limits can change in a run.
fn joint(keys: &Joint) -> impl PartialEq {
    (keys.r#type, &keys.from, &keys.to, keys.anchor, keys.axis)
}

impl Description {
    /// Tells by a body's name whether it starts as it does in `other`. A joint holds its bodies where they start, and so
    /// do pins on a rigid body. So if one is new, or one of their bodies has changed, all that are so held count as changed.
    pub(crate) fn likeness_to<'a>(&'a self, other: &'a Self) -> impl Fn(&str) -> bool + 'a {
        let theirs = other.rigid_by_name();
        let ours = self.rigid_by_name().into_iter();
        let of_rigid: HashMap<String, bool> = ours
            .map(|(name, keys)| (theirs.get(&name).is_some_and(|other| rigid(keys) == rigid(other)), name))
            .map(|(is_alike, name)| (name, is_alike))
            .collect();
        let mut held: HashSet<String> =
            self.joint.iter().flat_map(|keys| [&keys.from, &keys.to]).flatten().cloned().collect();
        for (thing, name) in self.things() {
            let carrier = self
                .body_keys(thing)
                .and_then(|keys| keys.pins_follow)
                .filter(|&carrier| of_rigid.contains_key(carrier));
            held.extend(carrier.into_iter().flat_map(|carrier| [carrier.into(), name.clone()]));
        }
        let alone = move |name: &str| of_rigid.get(name).copied().unwrap_or_else(|| self.starts_alike(other, name));
        let mut earlier = other.joint.iter();
        let are_held_alike = self.joint.iter().all(|keys| earlier.any(|old| joint(old) == joint(keys)))
            && held.iter().all(|name| alone(name));
        move |name| alone(name) && (are_held_alike || !held.contains(name))
    }

    fn rigid_by_name(&self) -> HashMap<String, &Rigid> {
        self.things()
            .filter(|(thing, _)| thing.kind == "rigid")
            .map(|(thing, name)| (name, &self.rigid[thing.number]))
            .collect()
    }

    /// Whether both scenes have a body of this name, with the same initial particles. A seam can close gently only from
    /// where its panels start, so sewn cloths count as unchanged only if all of them and all seams are.
    fn starts_alike(&self, other: &Self, name: &str) -> bool {
        let sewn = [self, other].map(Self::sewn_tables);
        let table = self.body_named(name).and_then(|thing| self.name_of(thing));
        if table.is_some_and(|table| sewn.iter().any(|names| names.contains(&table))) {
            self.seam == other.seam && sewn.iter().flatten().all(|sewn| self.is_made_alike(other, sewn))
        } else {
            self.is_made_alike(other, name)
        }
    }

    /// Whether this scene has no pre-roll, or one that dresses the same cloth on the same figures as `other` does.
    pub(crate) fn is_dressed_alike(&self, other: &Self) -> bool {
        fn figures(scene: &Description) -> Vec<impl PartialEq> {
            let meshes = scene.collider.iter().filter(|keys| keys.shape == Some(super::Shape::Mesh));
            meshes
                .map(|keys| Collider { name: None, color: None, friction: 0.0, restitution: 0.0, ..keys.clone() })
                .collect()
        }
        let layers = |scene: &Self| {
            Vec::from_iter(scene.cloth.iter().map(|keys| keys.layer).chain(scene.garment.iter().map(|keys| keys.layer)))
        };
        let pre_roll = self.time.pre_roll;
        let mut worn = self.things().filter(|(thing, _)| matches!(thing.kind, "cloth" | "garment"));
        pre_roll == 0.0
            || (pre_roll == other.time.pre_roll
                && figures(self) == figures(other)
                && layers(self) == layers(other)
                && worn.all(|(_, name)| self.starts_alike(other, &name)))
    }

    /// The names of the garments, and of the cloths that have seams or darts or that shrink. They ease in together.
    fn sewn_tables(&self) -> Vec<String> {
        let has_darts =
            |keys: &Cloth| keys.outline.iter().flat_map(|own| &own.edges).any(|edge| !edge.darts.is_empty());
        let sewn = self.things().filter(|(thing, name)| match thing.kind {
            "cloth" => {
                self.cloth[thing.number].shrink.is_some()
                    || has_darts(&self.cloth[thing.number])
                    || self.sewn().any(|sewn| sewn == name)
            }
            kind => kind == "garment",
        });
        sewn.map(|(_, name)| name).collect()
    }

    fn is_made_alike(&self, theirs: &Self, name: &str) -> bool {
        self.body_named(name).zip(theirs.body_named(name)).is_some_and(|(one, other)| match one.kind {
            kind if kind != other.kind => false,
            "cloth" => cloth(&self.cloth[one.number]) == cloth(&theirs.cloth[other.number]),
            "garment" => garment(&self.garment[one.number]) == garment(&theirs.garment[other.number]),
            "rigid" => rigid(&self.rigid[one.number]) == rigid(&theirs.rigid[other.number]),
            "rope" => rope(&self.rope[one.number]) == rope(&theirs.rope[other.number]),
            _ => {
                particles(&self.particles[one.number], self.world.seed)
                    == particles(&theirs.particles[other.number], theirs.world.seed)
            }
        })
    }

    /// Whether the body of this name has the same thickness or radius in both scenes.
    pub(crate) fn is_as_thick_as(&self, other: &Self, name: &str) -> bool {
        let size = |scene: &Self| {
            scene.body_named(name).map(|body| match body.kind {
                "cloth" => scene.cloth[body.number].thickness,
                "garment" => scene.garment[body.number].thickness,
                "rope" => scene.rope[body.number].radius,
                "rigid" => 0.0,
                _ => scene.particles[body.number].radius,
            })
        };
        size(self) == size(other)
    }

    /// The number of the first collider with the same shape and initial pose as `other`.
    pub(crate) fn collider_like(&self, other: &Collider) -> Option<usize> {
        let pose = |keys: &Collider| (keys.shape, keys.position, keys.rotation);
        self.collider.iter().position(|keys| pose(keys) == pose(other))
    }
}
