//! Makes the cloths and the seams of a `[[garment]]`.

use std::collections::HashMap;

use glam::DVec3;

use super::{arrays, seam};
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::math::Bounds;
use crate::scene::pattern::{Outline, PatternSource, SewingPattern};
use crate::scene::{Cloth, Color, Description, Garment, Seam};
use crate::text::{counted, grouped, suggest};
use crate::world::context::{MOST_BODIES, PALETTE};
use crate::world::shape::rotation;

/// The garment's pattern, once each of its stitches is known to name edges that exist.
pub fn checked_pattern(scene: &Description, number: usize) -> Result<&SewingPattern> {
    let refuse = |cause: String| Err(Error::at(&format!("garment.{number}.pattern"), cause));
    let pattern = match &scene.garment[number].pattern {
        Some(PatternSource::Panels(pattern)) => pattern,
        Some(_) => {
            return refuse("this names a file; give the pattern's panels, or load the scene as a `Scene`".into());
        }
        None => return refuse("[[garment]] needs `pattern`, the path of a file in GarmentCode's format".into()),
    };
    if !(1..=MOST_BODIES).contains(&pattern.panels.len()) {
        let has = counted(pattern.panels.len(), "panel", "panels");
        return refuse(format!("the pattern has {has}; it can have from 1 to {}", grouped(MOST_BODIES as u64)));
    }
    let mut edges_of = HashMap::new();
    for panel in &pattern.panels {
        let points = panel.edges.iter().flat_map(|edge| edge.to.iter().chain(&edge.control).chain(&edge.through));
        let darts = || panel.edges.iter().flat_map(|edge| &edge.darts);
        let mut numbers = points.flatten().chain(&panel.rotation).chain(&panel.position);
        let edges = Vec::from_iter(panel.edges.iter().enumerate().map(|(nth, edge)| edge.group(nth)));
        if !numbers.all(|&number| (number as f32).is_finite()) {
            return refuse(format!("the numbers of panel `{}` must be finite, and under 3.4e38", panel.name));
        } else if !darts().all(|dart| dart.at > 0.0 && dart.width > 0.0 && dart.depth > 0.0 && dart.depth.is_finite()) {
            return refuse(format!("the numbers of each dart of panel `{}` must be more than 0", panel.name));
        } else if edges_of.insert(panel.name.as_str(), edges).is_some() {
            return refuse(format!("the pattern has two panels that are named `{}`", panel.name));
        }
    }
    for (nth, stitch) in pattern.stitches.iter().enumerate() {
        for (panel, edge) in &stitch.sides {
            let Some(edges) = edges_of.get(panel.as_str()) else {
                let names = Vec::from_iter(pattern.panels.iter().map(|panel| panel.name.as_str()));
                return refuse(format!("stitch {nth} names the missing panel `{panel}`; {}", suggest(panel, &names)));
            };
            if !edges.contains(edge) {
                let has = edges.join("`, `");
                return refuse(format!("stitch {nth} names the missing edge `{edge}` of `{panel}`, which has `{has}`"));
            }
        }
    }
    Ok(pattern)
}

fn cloth_name(scene: &Description, number: usize, panel: &str) -> String {
    format!("{}.{panel}", scene.garment[number].name.clone().unwrap_or_else(|| format!("garment{number}")))
}

/// A cloth with an outline for each panel. They have one colour, since they are one garment.
pub fn cloths(scene: &Description, number: usize, pattern: &SewingPattern) -> Vec<Cloth> {
    let keys = &scene.garment[number];
    let rank = scene.particles.len() + scene.cloth.len() + number;
    let each = pattern.panels.iter().map(|panel| Cloth {
        name: Some(cloth_name(scene, number, &panel.name)),
        color: keys.color.or(Some(Color::hex(PALETTE[rank % PALETTE.len()]))),
        outline: Some(Outline { edges: panel.edges.clone(), spacing: keys.spacing }),
        pin_groups: Vec::new(),
        pin_top: 0.0,
        ..keys.panel()
    });
    each.collect()
}

/// The two sides of each stitch, as the name of a cloth and that of a group.
pub fn stitched_edges(scene: &Description, number: usize, pattern: &SewingPattern) -> Vec<[(String, String); 2]> {
    let named = |(panel, edge): &(String, String)| (cloth_name(scene, number, panel), edge.clone());
    pattern.stitches.iter().map(|stitch| stitch.sides.each_ref().map(named)).collect()
}

/// Puts each panel's mesh in its place, gives it to its cloth, and returns the seams. Each mesh comes with whether its
/// edges run clockwise.
pub fn assemble(
    scene: &Description,
    number: usize,
    pattern: &SewingPattern,
    flat: impl Iterator<Item = (Mesh, bool)>,
    cloths: &mut [Cloth],
) -> Result<Vec<Seam>> {
    let keys = &scene.garment[number];
    let mut meshes = Vec::new();
    for ((mut mesh, is_clockwise), panel) in flat.zip(&pattern.panels) {
        if is_clockwise {
            (0..mesh.triangles.len()).for_each(|triangle| mesh.turn_over(triangle));
            // A texture must not be mirrored on the panel's front, and a dart must point out of it.
            mesh.uvs.iter_mut().flatten().for_each(|[u, _]| *u = -*u);
            mesh.points.iter_mut().for_each(|point| point.z = -point.z);
        }
        let turn = rotation(panel.rotation);
        mesh.points.iter_mut().for_each(|point| *point = turn * *point + DVec3::from(panel.position));
        meshes.push(mesh);
    }

    let mesh_of = HashMap::<_, _>::from_iter(pattern.panels.iter().map(|panel| &panel.name).zip(&meshes));
    let seams = Vec::from_iter(pattern.stitches.iter().map(|stitch| {
        let [from, to] = stitch.sides.each_ref().map(|(panel, _)| cloth_name(scene, number, panel));
        let [first, mut second] = stitch.sides.each_ref().map(|(panel, edge)| mesh_of[panel].groups[edge].clone());
        if !stitch.right_wrong {
            second.reverse();
        }
        seam([(&from, first), (&to, second)], keys.time)
    }));

    let pins =
        pins(keys, pattern, &meshes).map_err(|(key, cause)| Error::at(&format!("garment.{number}.{key}"), cause))?;
    share_out_shrinking(keys, pattern, &meshes, cloths)
        .map_err(|(key, cause)| Error::at(&format!("garment.{number}.{key}"), cause))?;
    // With no pins at all, each panel keeps `pins_follow`, and warns that it does nothing.
    let has_pins = pins.iter().any(|own| !own.is_empty());
    for ((cloth, mesh), pins) in cloths.iter_mut().zip(meshes).zip(pins) {
        cloth.pins_follow = keys.pins_follow.clone().filter(|_| !pins.is_empty() || !has_pins);
        cloth.pins = pins;
        cloth.mesh = Some(arrays(mesh).into());
    }
    Ok(seams)
}

/// Leaves `shrink` on the panels that `shrink_groups` names, whole or by their edges. The error is a key and the cause.
fn share_out_shrinking(
    keys: &Garment,
    pattern: &SewingPattern,
    meshes: &[Mesh],
    cloths: &mut [Cloth],
) -> Result<(), (String, String)> {
    let mut known = Vec::new();
    for ((panel, mesh), cloth) in pattern.panels.iter().zip(meshes).zip(cloths) {
        let edges = Vec::from_iter(mesh.groups.keys().map(|edge| (format!("{}.{edge}", panel.name), edge)));
        let is_whole = keys.shrink_groups.is_empty() || keys.shrink_groups.contains(&panel.name);
        let named = edges.iter().filter(|(name, _)| !is_whole && keys.shrink_groups.contains(name));
        cloth.shrink_groups = named.map(|(_, edge)| edge.to_string()).collect();
        if !is_whole && cloth.shrink_groups.is_empty() {
            cloth.shrink = None;
        }
        known.extend(edges.into_iter().map(|(name, _)| name).chain([panel.name.clone()]));
    }
    let Some((nth, name)) = keys.shrink_groups.iter().enumerate().find(|(_, name)| !known.contains(name)) else {
        return Ok(());
    };
    let known = Vec::from_iter(known.iter().map(String::as_str));
    Err((
        format!("shrink_groups.{nth}"),
        format!("the garment has no panel or group `{name}`; {}", suggest(name, &known)),
    ))
}

/// The pinned vertices of each panel. The keys that choose them treat the garment as one piece. The error is a key and
/// the cause.
fn pins(keys: &Garment, pattern: &SewingPattern, meshes: &[Mesh]) -> Result<Vec<Vec<u32>>, (String, String)> {
    let turn = rotation(keys.rotation);
    let mut vertices = Vec::new();
    for (panel, mesh) in meshes.iter().enumerate() {
        let placed = mesh.points.iter().map(|&point| turn * (point * keys.scale) + DVec3::from(keys.position));
        vertices.extend((0..).zip(placed).map(|(index, point)| (panel, index, point)));
    }
    let mut pins = vec![Vec::new(); meshes.len()];
    for (nth, &pin) in keys.pins.iter().enumerate() {
        let has = counted(vertices.len(), "vertex", "vertices");
        let missing = || (format!("pins.{nth}"), format!("cannot pin {pin}: the garment has {has}, counted from 0"));
        let &(panel, index, _) = vertices.get(pin as usize).ok_or_else(missing)?;
        pins[panel].push(index);
    }

    let mut groups = Vec::new();
    for (nth, (panel, mesh)) in pattern.panels.iter().zip(meshes).enumerate() {
        groups.extend(mesh.groups.iter().map(|(edge, group)| (format!("{}.{edge}", panel.name), nth, group)));
    }
    for (nth, name) in keys.pin_groups.iter().enumerate() {
        let Some(&(_, panel, group)) = groups.iter().find(|(known, ..)| known == name) else {
            let names = Vec::from_iter(groups.iter().map(|(known, ..)| known.as_str()));
            let cause = format!("the garment has no group `{name}`; {}", suggest(name, &names));
            return Err((format!("pin_groups.{nth}"), cause));
        };
        pins[panel].extend(group);
    }

    let whole = Bounds::around(vertices.iter().map(|&(.., point)| point));
    let mut pin_within = |bounds: Bounds| {
        let inside = vertices.iter().filter(|&&(.., point)| bounds.grown(1e-9).contains(point));
        inside.map(|&(panel, index, _)| pins[panel].push(index)).count()
    };
    if keys.pin_top > 0.0 {
        pin_within(Bounds { min: whole.min.with_y(whole.max.y - keys.pin_top * whole.size().y), ..whole });
    }
    for (nth, pin_box) in keys.pin_boxes.iter().enumerate() {
        if pin_within(Bounds { min: pin_box.min.into(), max: pin_box.max.into() }) == 0 {
            let cause =
                format!("this pin box holds nothing: the garment lies from {:.3} to {:.3}", whole.min, whole.max);
            return Err((format!("pin_boxes.{nth}"), cause));
        }
    }
    Ok(pins)
}
