//! The things that a description lists, by kind and number, and by name.

use super::keys::{Described, Key};
use super::{Description, Kind};

/// The lists of a scene file.
pub const LISTS: [&str; 8] = ["cloth", "particles", "rope", "collider", "force", "spring", "link", "seam"];

/// One table of one of those lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Thing {
    pub kind: &'static str,
    pub number: usize,
}

impl Thing {
    pub fn key(self, name: &str) -> String {
        format!("{}.{}.{name}", self.kind, self.number)
    }

    /// Those that its table can have.
    pub fn keys(self) -> Vec<Key> {
        Description::form()
            .keys()
            .into_iter()
            .filter(|key| key.name == self.kind)
            .flat_map(|key| key.form.keys())
            .collect()
    }

    pub fn is_body(self) -> bool {
        LISTS[..3].contains(&self.kind)
    }

    pub fn has_name(self) -> bool {
        LISTS[..4].contains(&self.kind)
    }
}

impl Description {
    fn given_names(&self, kind: &str) -> Vec<Option<&str>> {
        match kind {
            "cloth" => self.cloth.iter().map(|keys| keys.name.as_deref()).collect(),
            "particles" => self.particles.iter().map(|keys| keys.name.as_deref()).collect(),
            "rope" => self.rope.iter().map(|keys| keys.name.as_deref()).collect(),
            "collider" => self.collider.iter().map(|keys| keys.name.as_deref()).collect(),
            "force" => vec![None; self.force.len()],
            "spring" => vec![None; self.spring.len()],
            "link" => vec![None; self.link.len()],
            _ => vec![None; self.seam.len()],
        }
    }

    /// Each with its name, which is its kind and its number unless it is given.
    pub(crate) fn things(&self) -> impl Iterator<Item = (Thing, String)> {
        LISTS.into_iter().flat_map(|kind| {
            let names = self.given_names(kind).into_iter().enumerate();
            names.map(move |(number, name)| {
                (Thing { kind, number }, name.map_or(format!("{kind}{number}"), String::from))
            })
        })
    }

    pub(crate) fn name_of(&self, thing: Thing) -> Option<String> {
        self.things().find(|(each, _)| *each == thing).map(|(_, name)| name)
    }

    pub(crate) fn body_named(&self, name: &str) -> Option<Thing> {
        self.things().find(|(thing, known)| thing.is_body() && known == name).map(|(thing, _)| thing)
    }

    /// `wanted`, with a number if something has that name.
    pub(crate) fn free_name(&self, wanted: &str) -> String {
        let stem = wanted.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end();
        let mut names = std::iter::once(wanted.into()).chain((2..).map(|nth| format!("{stem} {nth}")));
        names.find(|name| self.things().all(|(_, taken)| taken != *name)).expect("the names have no end")
    }

    /// The names of the cloths that have seams. One may come twice.
    pub(crate) fn sewn(&self) -> impl Iterator<Item = &str> {
        self.seam.iter().flat_map(|seam| [&seam.from, &seam.to]).flatten().map(|side| side.0.as_str())
    }

    /// Whether its bodies can touch each other or themselves, and not only colliders. No other place decides that.
    pub(crate) fn has_contact(&self) -> bool {
        let colliding_cloths = self.cloth.iter().filter(|cloth| cloth.collide).count();
        let has_colliding_rope = self.rope.iter().any(|rope| rope.collide);
        self.particles.iter().any(|body| body.kind != Kind::Dust)
            || self.cloth.iter().any(|cloth| cloth.self_collision)
            || colliding_cloths > 1
            || (colliding_cloths == 1 && has_colliding_rope)
    }
}
