//! Moves, adds, removes and renames one thing in a scene, and updates the keys that refer to it.

use glam::DVec3;
use toml::Value;
use toml_edit::DocumentMut;

use super::{Edit, document};
use crate::io::scene::Scene;
use crate::scene::keys::Key;
use crate::scene::things::{LISTS, Thing};
use crate::scene::{End, Side, Vector};

impl Scene {
    /// The keys that position a thing. Each comes with its points, and whether its value is a list of points.
    fn places(&self, thing: Thing) -> Vec<(&'static str, Vec<Vector>, bool)> {
        let (file, nth, one) = (&self.description, thing.number, |key, point: Vector| (key, vec![point], false));
        match thing.kind {
            "cloth" => vec![one("position", file.cloth[nth].position)],
            "collider" => vec![one("position", file.collider[nth].position)],
            "rope" => vec![("points", file.rope[nth].points.clone(), true)],
            "force" => Vec::from_iter(file.force[nth].position.map(|point| one("position", point))),
            "spring" => Vec::from_iter(file.spring[nth].anchor.map(|point| one("anchor", point))),
            "link" => Vec::from_iter(file.link[nth].anchor.map(|point| one("anchor", point))),
            "particles" => {
                let keys = &file.particles[nth];
                (keys.positions.iter().map(|points| ("positions", points.clone(), true)))
                    .chain(keys.block.iter().map(|block| one("block.origin", block.origin)))
                    .chain(
                        keys.scatter
                            .iter()
                            .flat_map(|scatter| [one("scatter.min", scatter.min), one("scatter.max", scatter.max)]),
                    )
                    .chain(keys.emitter.iter().map(|emitter| one("emitter.position", emitter.position)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// The centre of a thing, where its gizmo is drawn. `None` for a thing that has no position.
    pub(crate) fn middle_of(&self, thing: Thing) -> Option<DVec3> {
        let points: Vec<DVec3> =
            self.places(thing).into_iter().flat_map(|(_, points, _)| points).map(DVec3::from).collect();
        let block = self
            .description
            .particles
            .get(thing.number)
            .filter(|_| thing.kind == "particles")
            .and_then(|keys| Some((keys.block.as_ref()?, keys.spacing())));
        let inward = block
            .map_or(DVec3::ZERO, |(block, spacing)| (DVec3::from(block.counts.map(f64::from)) - 1.0) * spacing / 2.0);
        (!points.is_empty()).then(|| points.iter().sum::<DVec3>() / points.len() as f64 + inward)
    }

    /// The edits that move a thing by `by`, together with its pin boxes and its keyframes.
    pub(crate) fn moving(&self, thing: Thing, by: DVec3) -> Vec<Edit> {
        // Rounded to ten digits, so that rounding errors from the sum do not show in the file.
        let tidy = |number: f64| format!("{number:.9e}").parse().unwrap_or(number);
        let moved = |point: Vector| Value::from((DVec3::from(point) + by).to_array().map(tidy).to_vec());
        let file = &self.description;
        let nth = thing.number;
        let (boxes, keyframes) = match thing.kind {
            "cloth" => (&file.cloth[nth].pin_boxes[..], &[][..]),
            "particles" => (&file.particles[nth].pin_boxes[..], &[][..]),
            "rope" => (&file.rope[nth].pin_boxes[..], &[][..]),
            "collider" => (&[][..], &file.collider[nth].keyframes[..]),
            _ => Default::default(),
        };
        let own = self.places(thing).into_iter().map(|(key, points, is_list)| {
            (
                key.to_owned(),
                if is_list { Value::Array(points.into_iter().map(moved).collect()) } else { moved(points[0]) },
            )
        });
        let corners = boxes.iter().enumerate().flat_map(|(at, each)| {
            [("min", each.min), ("max", each.max)]
                .map(|(corner, point)| (format!("pin_boxes.{at}.{corner}"), moved(point)))
        });
        let poses = keyframes
            .iter()
            .enumerate()
            .filter_map(|(at, each)| Some((format!("keyframes.{at}.position"), moved(each.position?))));
        own.chain(corners).chain(poses).map(|(key, value)| Edit::Set(thing.key(&key), Some(value))).collect()
    }

    /// Each key that refers to `thing`, with the spring, link or seam (if any) that must be removed along with `thing`.
    fn mentions(&self, thing: Thing) -> Vec<(String, Option<Thing>)> {
        let file = &self.description;
        let name = self.description.name_of(thing);
        if thing.kind == "collider" {
            let cloth = file.cloth.iter().map(|keys| &keys.pins_follow);
            let followed = cloth
                .chain(file.particles.iter().map(|keys| &keys.pins_follow))
                .chain(file.rope.iter().map(|keys| &keys.pins_follow));
            let followers = self.description.things().zip(followed).filter(|(_, followed)| **followed == name);
            return followers.map(|((body, _), _)| (body.key("pins_follow"), None)).collect();
        }
        let end = |end: Option<&End>| end.map(|end| end.0.clone());
        let ties = file.spring.iter().map(|keys| keys.ends()).chain(file.link.iter().map(|keys| keys.ends()));
        let seams = file
            .seam
            .iter()
            .map(|keys| [&keys.from, &keys.to].map(|side| side.as_ref().map(|Side(name, _)| name.clone())));
        let named = ties.map(|ends| [end(ends.from), end(ends.to)]).chain(seams);
        let connections = self
            .description
            .things()
            .map(|(connection, _)| connection)
            .filter(|connection| LISTS[5..].contains(&connection.kind));
        let each = connections.zip(named).flat_map(|(connection, [from, to])| {
            [(connection.key("from.0"), Some(connection), from), (connection.key("to.0"), Some(connection), to)]
        });
        let each = each.chain([("lab.follow.0".into(), None, end(file.lab.follow.as_ref()))]);
        each.filter(|(.., named)| thing.is_body() && *named == name)
            .map(|(key, connection, _)| (key, connection))
            .collect()
    }

    pub(crate) fn add(&self, kind: &'static str, mut keys: toml_edit::Table, document: &mut DocumentMut) {
        if let Some(name) = keys.get("name").and_then(|name| name.as_str()).map(|name| self.description.free_name(name))
        {
            keys["name"] = toml_edit::value(name);
        }
        document::append(document, kind, keys);
    }

    pub(crate) fn remove(&self, thing: Thing, document: &mut DocumentMut) {
        // Default names contain the index, so write out the names of later things before their indices change.
        for (later, name) in self
            .description
            .things()
            .filter(|(each, _)| each.has_name() && each.kind == thing.kind && each.number > thing.number)
        {
            document::set(document, &later.key("name"), Some(&name.into()));
        }
        let mut mentions = self.mentions(thing);
        mentions.dedup_by(|one, other| one.1.is_some() && one.1 == other.1);
        for (key, connection) in mentions.into_iter().rev() {
            match connection {
                Some(connection) => document::remove(document, connection.kind, connection.number),
                None => document::set(document, key.trim_end_matches(".0"), None),
            }
        }
        document::remove(document, thing.kind, thing.number);
    }

    pub(crate) fn rename(&self, thing: Thing, name: &str, document: &mut DocumentMut) {
        let keys = self.mentions(thing).into_iter().map(|(key, _)| key).chain([thing.key("name")]);
        keys.for_each(|key| document::set(document, &key, Some(&name.into())));
    }

    /// After a change of `shape`, `kind` or `type`, removes the keys that do not apply to the new value.
    pub(crate) fn drop_misfits(&self, changed: &str, document: &mut DocumentMut) {
        let Some((thing, _)) = self.description.things().find(|(thing, _)| changed.starts_with(&thing.key(""))) else {
            return;
        };
        let keys = thing.keys();
        let selects = |key: &&Key| key.only.is_some_and(|(selector, _)| thing.key(selector) == changed);
        let table = document::item(document, thing.kind, thing.number).to_string().parse().unwrap_or_default();
        for misfit in keys.iter().filter(selects).filter(|key| !key.suits(&table, &keys)) {
            document::set(document, &thing.key(misfit.name), None);
        }
    }
}
