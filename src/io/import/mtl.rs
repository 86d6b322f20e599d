//! Reads the material libraries (MTL) of an OBJ file. The shape needs none of this, so a fault is only a warning.

use std::collections::HashMap;

use super::Import;
use crate::geometry::MaterialSlot;
use crate::io::files::beside;
use crate::text;

/// The materials with these names. One that no library defines has only its name.
pub fn materials(import: &mut Import, libraries: &[String], names: &[String]) -> Vec<MaterialSlot> {
    let named = |name: &String| MaterialSlot { name: name.clone(), ..MaterialSlot::default() };
    let mut slots = Vec::from_iter(names.iter().map(named));
    let numbers: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    for library in libraries.iter().flat_map(|line| file_names(line)) {
        let Some(bytes) = import.companion("material file", library, &["mtl"]) else { continue };
        let text = text::from_bytes(&bytes).map(|decoded| decoded.text).unwrap_or_else(|cause| {
            import.notes.push(format!("ignored the material file `{library}`: {cause}"));
            String::new()
        });
        let mut current = None;
        for (keyword, rest) in text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace)) {
            match (keyword.to_lowercase().as_str(), current) {
                ("newmtl", _) => current = numbers.get(rest.trim()).copied(),
                ("kd", Some(slot)) => slots[slot].color = color(rest),
                ("map_kd", Some(slot)) => slots[slot].texture = import.texture(&beside(library, texture_name(rest))),
                _ => {}
            }
        }
    }
    // Modelling tools draw a texture in place of `Kd`, which some of them write as black.
    slots.iter_mut().filter(|slot| slot.texture.is_some()).for_each(|slot| slot.color = Some([1.0; 3]));
    slots
}

/// The files that an `mtllib` line names. It may list several, and each name may have spaces.
fn file_names(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive(".mtl ").map(|name| name.trim().trim_matches('"')).filter(|name| !name.is_empty())
}

/// Parses three levels, or one for a grey.
fn color(words: &str) -> Option<[f32; 3]> {
    let level = |word: &str| word.parse::<f32>().ok().filter(|level| level.is_finite());
    match Vec::from_iter(words.split_whitespace().map_while(level))[..] {
        [red, green, blue, ..] => Some([red, green, blue]),
        [grey] => Some([grey; 3]),
        _ => None,
    }
}

/// The file's name in a line such as `-s 2 2 1 -clamp on my print.png`: what follows the options and their values.
fn texture_name(line: &str) -> &str {
    let mut rest = line.trim();
    let mut is_in_option = false;
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        is_in_option =
            word.starts_with('-') || is_in_option && (["on", "off"].contains(&word) || word.parse::<f64>().is_ok());
        if !is_in_option {
            break;
        }
        rest = after.trim_start();
    }
    rest.trim_matches('"')
}
