//! Refers to the tables that a description lists (bodies, colliders, forces and connections) by number and by name.

use super::body::BodyKeys;
use super::keys::{Described, Key};
use super::pattern::PatternSource;
use super::{Description, Kind};

/// The lists of tables in a scene file. The order matters: the first five are bodies, and the first six have names.
pub const LISTS: [&str; 11] =
    ["cloth", "garment", "particles", "rope", "rigid", "collider", "force", "spring", "link", "seam", "joint"];

/// A reference to one table of a scene: the name of its list, and its index in that list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Thing {
    pub kind: &'static str,
    pub number: usize,
}

impl Thing {
    pub fn key(self, name: &str) -> String {
        format!("{}.{}.{name}", self.kind, self.number)
    }

    /// The keys that this thing's table can have.
    pub fn keys(self) -> Vec<Key> {
        let list = Description::form().keys().into_iter().find(|key| key.name == self.kind);
        list.map_or_else(Vec::new, |key| key.form.keys())
    }

    pub fn is_body(self) -> bool {
        LISTS[..5].contains(&self.kind)
    }

    pub fn has_name(self) -> bool {
        LISTS[..6].contains(&self.kind)
    }
}

impl Description {
    /// Adds another description's bodies, colliders, forces and connections after this one's. Its settings are not used.
    pub fn append(&mut self, other: Self) {
        self.cloth.extend(other.cloth);
        self.garment.extend(other.garment);
        self.particles.extend(other.particles);
        self.rope.extend(other.rope);
        self.rigid.extend(other.rigid);
        self.joint.extend(other.joint);
        self.collider.extend(other.collider);
        self.force.extend(other.force);
        self.spring.extend(other.spring);
        self.link.extend(other.link);
        self.seam.extend(other.seam);
    }

    fn given_names(&self, kind: &str) -> Vec<Option<&str>> {
        match kind {
            "cloth" => self.cloth.iter().map(|keys| keys.name.as_deref()).collect(),
            "garment" => self.garment.iter().map(|keys| keys.name.as_deref()).collect(),
            "particles" => self.particles.iter().map(|keys| keys.name.as_deref()).collect(),
            "rope" => self.rope.iter().map(|keys| keys.name.as_deref()).collect(),
            "rigid" => self.rigid.iter().map(|keys| keys.name.as_deref()).collect(),
            "collider" => self.collider.iter().map(|keys| keys.name.as_deref()).collect(),
            "force" => vec![None; self.force.len()],
            "spring" => vec![None; self.spring.len()],
            "link" => vec![None; self.link.len()],
            "joint" => vec![None; self.joint.len()],
            _ => vec![None; self.seam.len()],
        }
    }

    /// Every thing with its name. The default name is its kind followed by its number, as in `cloth0`.
    pub(crate) fn things(&self) -> impl Iterator<Item = (Thing, String)> {
        LISTS.into_iter().flat_map(|kind| {
            let names = self.given_names(kind).into_iter().enumerate();
            names.map(move |(number, name)| {
                (Thing { kind, number }, name.map_or_else(|| format!("{kind}{number}"), String::from))
            })
        })
    }

    pub(crate) fn name_of(&self, Thing { kind, number }: Thing) -> Option<String> {
        Some(self.given_names(kind).get(number)?.map_or_else(|| format!("{kind}{number}"), String::from))
    }

    /// The keys that every body of particles has. `None` for any other thing.
    pub(crate) fn body_keys(&self, Thing { kind, number }: Thing) -> Option<BodyKeys<'_>> {
        match kind {
            "cloth" => Some(self.cloth[number].shared()),
            "garment" => Some(self.garment[number].shared()),
            "particles" => Some(self.particles[number].shared()),
            "rope" => Some(self.rope[number].shared()),
            _ => None,
        }
    }

    /// The table of the body with this name. That of a panel, such as `shirt.front`, is its garment.
    pub(crate) fn body_named(&self, name: &str) -> Option<Thing> {
        let has_panel = |(thing, known): &(Thing, String)| {
            thing.kind == "garment" && name.strip_prefix(known).is_some_and(|rest| rest.starts_with('.'))
        };
        let exact = self.things().find(|(thing, known)| thing.is_body() && known == name);
        exact.or_else(|| self.things().filter(has_panel).max_by_key(|(_, known)| known.len())).map(|(thing, _)| thing)
    }

    /// The names of the bodies, with a garment's panels in its place. A pattern that is still a file gives none.
    pub(crate) fn body_names(&self) -> Vec<String> {
        let names = |(thing, name): (Thing, String)| match thing.kind {
            "garment" => match &self.garment[thing.number].pattern {
                Some(PatternSource::Panels(own)) => {
                    own.panels.iter().map(|each| format!("{name}.{}", each.name)).collect()
                }
                _ => Vec::new(),
            },
            _ => vec![name],
        };
        self.things().filter(|(thing, _)| thing.is_body()).flat_map(names).collect()
    }

    /// Removes a body or a collider. Those after it are given their default names, which would otherwise change.
    pub(crate) fn remove_named(&mut self, Thing { kind, number }: Thing) {
        macro_rules! remove_from {
            ($($list:ident),*) => {$(
                if kind == stringify!($list) {
                    for (nth, keys) in self.$list.iter_mut().enumerate().skip(number) {
                        keys.name.get_or_insert_with(|| format!("{kind}{nth}"));
                    }
                    self.$list.remove(number);
                }
            )*};
        }
        remove_from!(cloth, garment, particles, rope, rigid, collider);
    }

    /// A name that no thing has: `wanted`, with a number added if that is taken.
    pub(crate) fn free_name(&self, wanted: &str) -> String {
        let stem = wanted.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end();
        let mut names = std::iter::once(wanted.into()).chain((2..).map(|nth| format!("{stem} {nth}")));
        names.find(|name| self.things().all(|(_, taken)| taken != *name)).expect("the names have no end")
    }

    /// The names of the cloths that have seams. A name may appear more than once.
    pub(crate) fn sewn(&self) -> impl Iterator<Item = &str> {
        self.seam.iter().flat_map(|seam| [&seam.from, &seam.to]).flatten().map(|side| side.0.as_str())
    }

    /// Whether any body can collide with another body or with itself, and not only with colliders.
    pub(crate) fn has_contact(&self) -> bool {
        let colliding_cloths = self.cloth.iter().filter(|cloth| cloth.collide).count();
        let colliding_ropes = self.rope.iter().filter(|rope| rope.collide).count();
        self.particles.iter().any(|body| body.kind != Kind::Dust || (body.collide && colliding_cloths > 0))
            || self.cloth.iter().any(|cloth| cloth.self_collision)
            || self.garment.iter().any(|garment| garment.collide || garment.self_collision)
            || self.rope.iter().any(|rope| rope.self_collision)
            || colliding_cloths + colliding_ropes > 1
    }
}
