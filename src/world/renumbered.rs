//! Warns of keys that name a cloth's vertex by a number that means another vertex in the mesh's file.
//!
//! Welding and dropping vertices renumbers them, and a user may well have read the number in a modelling tool.

use super::Names;
use crate::error::Diagnostic;
use crate::scene::{Description, Side, Vertices};

pub fn warnings(scene: &Description, names: &Names) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut check = |key: String, body: &str, numbers: &[u32], is_pin: bool| {
        let Some(file) = names.get(body).and_then(|body| body.mesh().file.as_ref()) else { return };
        let as_in_file = |number: u32| file.vertices.get(number as usize).copied().flatten();
        let mut changed = numbers.iter().filter(|&&number| as_in_file(number) != Some(number));
        // A vertex that a cut has made is not in the file at all.
        let Some((number, really)) = changed.find_map(|&number| Some((number, file.number_of(number)?))) else {
            return;
        };
        let fix = match as_in_file(number) {
            _ if is_pin => "to pin by the file's own numbers, use `pin_vertices`".into(),
            Some(now) => format!("for the file's vertex {number}, write {now}; only `pin_vertices` takes its numbers"),
            None => format!("the file's vertex {number} is in no face"),
        };
        let cause = "vertices were welded or dropped, so";
        let cause = format!("{cause} vertex {number} of `{body}` is the file's vertex {really}, counted from 0; {fix}");
        warnings.push(Diagnostic::new(&key, cause));
    };
    for (thing, name) in scene.things().filter(|(thing, _)| thing.kind == "cloth") {
        check(thing.key("pins"), &name, &scene.cloth[thing.number].pins, true);
    }
    for (number, seam) in scene.seam.iter().enumerate() {
        for (key, side) in [("from", &seam.from), ("to", &seam.to)] {
            if let Some(Side(body, Vertices::Listed(numbers))) = side {
                check(format!("seam.{number}.{key}"), body, numbers, false);
            }
        }
    }
    for (key, end) in scene.keyed_ends() {
        check(key, &end.0, end.index().as_slice(), false);
    }
    warnings
}
