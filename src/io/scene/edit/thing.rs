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
            "garment" => vec![one("position", file.garment[nth].position)],
            "collider" => vec![one("position", file.collider[nth].position)],
            "rigid" => vec![one("position", file.rigid[nth].position)],
            "joint" => Vec::from_iter(file.joint[nth].anchor.map(|point| one("anchor", point))),
            "rope" => vec![("points", file.rope[nth].points.clone(), true)],
            "force" => Vec::from_iter(file.force[nth].position.map(|point| one("position", point))),
            "spring" => Vec::from_iter(file.spring[nth].anchor.map(|point| one("anchor", point))),
            "link" => Vec::from_iter(file.link[nth].anchor.map(|point| one("anchor", point))),
            "particles" => {
                let keys = &file.particles[nth];
                let listed = keys.positions.iter().map(|points| ("positions", points.clone(), true));
                let block = keys.block.iter().map(|block| one("block.origin", block.origin));
                let scatter =
                    keys.scatter.iter().flat_map(|own| [one("scatter.min", own.min), one("scatter.max", own.max)]);
                let emitter = keys.emitter.iter().map(|emitter| one("emitter.position", emitter.position));
                listed.chain(block).chain(scatter).chain(emitter).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The centre of a thing, where its gizmo is drawn. `None` for a thing that has no position.
    pub(crate) fn middle_of(&self, thing: Thing) -> Option<DVec3> {
        let points = Vec::from_iter(self.places(thing).into_iter().flat_map(|(_, points, _)| points).map(DVec3::from));
        let body = self.description.particles.get(thing.number).filter(|_| thing.kind == "particles");
        let inward = match body.and_then(|keys| Some((keys.block.as_ref()?, keys.spacing()))) {
            Some((block, spacing)) => (DVec3::from(block.counts.map(f64::from)) - 1.0) * spacing / 2.0,
            None => DVec3::ZERO,
        };
        (!points.is_empty()).then(|| points.iter().sum::<DVec3>() / points.len() as f64 + inward)
    }

    /// The edits that move a thing by `by`, together with its pin boxes and its keyframes.
    pub(crate) fn moving(&self, thing: Thing, by: DVec3) -> Vec<Edit> {
        // Rounded to ten digits, so that rounding errors from the sum do not show in the file.
        let tidy = |number: f64| format!("{number:.9e}").parse().unwrap_or(number);
        let moved = |point: Vector| Value::from((DVec3::from(point) + by).to_array().map(tidy).to_vec());
        let mut edits = Vec::new();
        let mut set = |key: &str, value| edits.push(Edit::Set(thing.key(key), Some(value)));
        for (key, points, is_list) in self.places(thing) {
            set(key, if is_list { Value::Array(points.into_iter().map(moved).collect()) } else { moved(points[0]) });
        }
        for (nth, pin_box) in self.description.body_keys(thing).iter().flat_map(|keys| keys.pin_boxes).enumerate() {
            set(&format!("pin_boxes.{nth}.min"), moved(pin_box.min));
            set(&format!("pin_boxes.{nth}.max"), moved(pin_box.max));
        }
        let collider = self.description.collider.get(thing.number).filter(|_| thing.kind == "collider");
        for (nth, keyframe) in collider.iter().flat_map(|keys| &keys.keyframes).enumerate() {
            keyframe.position.into_iter().for_each(|point| set(&format!("keyframes.{nth}.position"), moved(point)));
        }
        edits
    }

    /// Each key that refers to `thing`, with the spring, link, seam or joint (if any) that must be removed along with `thing`,
    /// and what follows the name in the key's value: for a garment, a dot and a panel.
    fn mentions(&self, thing: Thing) -> Vec<(String, Option<Thing>, &str)> {
        let file = &self.description;
        let name = file.name_of(thing);
        let things = file.things().map(|(each, _)| each);
        let follows = |body: &Thing| file.body_keys(*body).is_some_and(|keys| keys.pins_follow == name.as_deref());
        let followers =
            file.things().map(|(each, _)| each).filter(follows).map(|body| (body.key("pins_follow"), None, ""));
        if thing.kind == "collider" {
            let cloths = file.cloth.iter().enumerate().filter(|(_, keys)| keys.follows == name);
            return followers.chain(cloths.map(|(number, _)| (format!("cloth.{number}.follows"), None, ""))).collect();
        }
        // The keys that can name a body and, in the same order, the names that they hold.
        let connections = things.filter(|each| LISTS[7..].contains(&each.kind));
        let keys = connections.flat_map(|each| {
            let keys = if each.kind == "joint" { ["from", "to"] } else { ["from.0", "to.0"] };
            keys.map(|key| (each.key(key), Some(each)))
        });
        let ties = file.spring.iter().map(|keys| keys.ends()).chain(file.link.iter().map(|keys| keys.ends()));
        let ends = ties.flat_map(|ends| [ends.from, ends.to]).map(|end| end.map(|End(body, _)| body));
        let sides = file.seam.iter().flat_map(|keys| [keys.from.as_ref(), keys.to.as_ref()]);
        let names = ends.chain(sides.map(|side| side.map(|Side(body, _)| body)));
        let names = names.chain(file.joint.iter().flat_map(|keys| [keys.from.as_ref(), keys.to.as_ref()]));
        let followed = file.lab.follow.as_ref().map(|End(body, _)| body);
        let all = keys.zip(names).chain([(("lab.follow.0".into(), None), followed)]);
        let own = all.filter_map(|((key, connection), named)| {
            let named = named.filter(|named| file.body_named(named) == Some(thing))?;
            Some((key, connection, named.strip_prefix(name.as_deref()?)?))
        });
        own.chain(followers.filter(|_| thing.kind == "rigid")).collect()
    }

    pub(crate) fn add(&self, kind: &'static str, mut keys: toml_edit::Table, document: &mut DocumentMut) {
        if let Some(name) = keys.get("name").and_then(|name| name.as_str()) {
            keys["name"] = toml_edit::value(self.description.free_name(name));
        }
        document::append(document, kind, keys);
    }

    pub(crate) fn remove(&self, thing: Thing, document: &mut DocumentMut) {
        // Default names contain the index, so write out the names of later things before their indices change.
        let is_later = |each: &Thing| each.has_name() && each.kind == thing.kind && each.number > thing.number;
        for (later, name) in self.description.things().filter(|(each, _)| is_later(each)) {
            document::set(document, &later.key("name"), Some(&name.into()));
        }
        let mut mentions = self.mentions(thing);
        mentions.dedup_by(|one, other| one.1.is_some() && one.1 == other.1);
        for (key, connection, _) in mentions.into_iter().rev() {
            match connection {
                Some(connection) => document::remove(document, connection),
                None => document::set(document, key.trim_end_matches(".0"), None),
            }
        }
        document::remove(document, thing);
    }

    pub(crate) fn rename(&self, thing: Thing, name: &str, document: &mut DocumentMut) {
        let keys = self.mentions(thing).into_iter().map(|(key, _, rest)| (key, rest)).chain([(thing.key("name"), "")]);
        keys.for_each(|(key, rest)| document::set(document, &key, Some(&format!("{name}{rest}").into())));
    }

    /// After a change of `shape`, `kind` or `type`, removes the keys that do not apply to the new value.
    pub(crate) fn drop_misfits(&self, changed: &str, document: &mut DocumentMut) {
        let Some((thing, _)) = self.description.things().find(|(thing, _)| changed.starts_with(&thing.key(""))) else {
            return;
        };
        let keys = thing.keys();
        let selects = |key: &&Key| key.only.is_some_and(|(selector, _)| thing.key(selector) == changed);
        let table = document::item(document, thing).to_string().parse().unwrap_or_default();
        for misfit in keys.iter().filter(selects).filter(|key| !key.suits(&table, &keys)) {
            document::set(document, &thing.key(misfit.name), None);
        }
    }
}
