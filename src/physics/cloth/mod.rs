//! Builds a `[[cloth]]` body.

mod anchors;
pub mod bending;
pub mod edge;
mod fabric;
pub mod hinge;
mod painted;
pub mod shrink;
#[cfg(test)]
mod tests;
pub mod tether;
pub mod triangle;
mod warp;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use self::fabric::FabricConstraints;
pub use self::fabric::{Frequencies, angle_row};
use self::painted::Painted;
use self::shrink::Shrunk;
use crate::error::Result;
use crate::geometry::{Mesh, MeshFile, Uv};
use crate::physics::air;
use crate::physics::air::kernel::Aerodynamics;
use crate::physics::balloon::{Balloon, rest_volume};
use crate::physics::follow::Following;
use crate::physics::seam::border_triangles;
use crate::physics::tear::kernel::COPIES;
use crate::scene::body::BodyKeys;
use crate::scene::fabric::Material;
use crate::scene::maps::Map;
use crate::scene::{Cloth, ClothModel, Pattern};
use crate::text::{counted, find_name, suggest};
use crate::world::shape::{self, rotation};
use crate::world::{Body, BuildContext, CoupledBuilder, Placement, Substance};

pub const NEEDS_ONE_SHAPE: &str = "[[cloth]] needs exactly one of `grid`, `mesh`, `lathe` and `outline`";

/// A cloth's triangles, with its texture coordinates, vertex groups and pattern.
#[derive(Debug, Default, PartialEq)]
pub struct ClothMesh {
    pub triangles: Vec<[u32; 3]>,
    /// For each vertex that a cut has made, the vertex that it copies. The copies are numbered after the rest.
    pub origins: Vec<u32>,
    /// The area at rest, and the largest share of its starting length that any edge has lost by then.
    pub area: f64,
    pub shrink: f64,
    pub uvs: Vec<[Uv; 3]>,
    pub groups: BTreeMap<String, Vec<u32>>,
    pub pattern: Option<Pattern>,
    /// The preset, and the turn of the warp in degrees, which say how it is drawn.
    pub material: Option<Material>,
    pub warp_angle: f64,
    /// For each [`Map`], its attribute at each vertex. It is empty if the cloth has no such map.
    pub maps: [Vec<f64>; 3],
    /// Whether the scene gives it a `color`, which is then drawn in place of its file's materials.
    pub has_own_color: bool,
    /// The file that the mesh was read from, if any. Cuts and tears keep the order of the triangles that it refers to.
    pub file: Option<Arc<MeshFile>>,
    /// The transform that sized and placed the file's points.
    pub world_from_file: DAffine3,
    pub layer: u32,
    pub following: Following,
    /// The index of its first corner in the model's surface mesh, and of its first vertex among the tear candidates.
    pub first_corner: u32,
    pub first_candidate: u32,
}

pub fn build(context: &mut BuildContext, keys: &Cloth, coupled: &mut CoupledBuilder) -> Result<Body> {
    let fabric = keys.fabric().map_err(|(key, cause)| context.error(key, cause))?;
    if keys.model == ClothModel::Springs
        && fabric.stretch.is_none_or(|[warp, weft, shear]| weft != warp || 2.0 * shear != warp)
    {
        return Err(context
            .error("model", "cloth made of springs needs one number for `stretch`, their stiffness in N/m; try 50"));
    } else if keys.model == ClothModel::Springs && keys.tear_strain.is_some() {
        return Err(context.error("tear_strain", "cloth made of springs cannot tear; remove `model` or `tear_strain`"));
    }
    let mut mesh = sized_mesh(context, keys, coupled)?;
    painted::add_attributes(context, keys, &mut mesh)?;
    let turn = rotation(keys.rotation);
    let warps = Vec::from_iter(warp::directions(&mesh, keys.lathe.is_some(), keys.warp_angle).map(|warp| turn * warp));
    mesh.points.iter_mut().for_each(|point| *point = turn * *point + DVec3::from(keys.position));
    let cut = &context.altered(keys.name.as_deref()).triangles;
    let mut pins = pins(context, keys, &mesh)?;
    let band = group_vertices(context, "shrink_groups", &keys.shrink_groups, &mesh)?;
    let shrunk = Shrunk::new(context, keys, &mesh, &warps, &band)?;
    let uncut = mesh.points.len() as u32;
    let mut origins = Vec::new();
    if !cut.is_empty() {
        origins = mesh.take_cuts(cut).ok_or_else(|| context.error("", "the snapshot's cuts do not fit this mesh"))?;
        let copies =
            Vec::from_iter((uncut..).zip(&origins).filter(|(_, origin)| pins.contains(origin)).map(|(copy, _)| copy));
        pins.extend(copies);
    }
    let slid = &context.altered(keys.name.as_deref()).slid;
    mesh.slide_corners(slid).ok_or_else(|| context.error("", "the snapshot's cuts do not fit this mesh"))?;
    let painted = Painted::read(context, keys.maps.as_ref(), &fabric, &mesh)?;
    pins.extend(painted.pins());
    let density = |triangle: [u32; 3]| fabric.density * painted.density.over(triangle);
    let mut masses = vec![0.0; mesh.points.len()];
    let rest_area = |nth: usize| shrunk.as_ref().map_or(mesh.area_of(mesh.triangles[nth]), |own| own.area_of(nth));
    let area = (0..mesh.triangles.len()).map(rest_area).sum();
    for (nth, &triangle) in mesh.triangles.iter().enumerate() {
        let share = density(triangle) * rest_area(nth) / 3.0;
        triangle.iter().for_each(|&corner| masses[corner as usize] += share);
    }
    let placement = Placement::Listed { positions: mesh.points.clone(), velocities: Vec::new() };
    let mut body = context.body(&BodyKeys { pins: &pins, ..keys.shared() }, placement, masses.len() as u32, &masses)?;
    let following = Following::new(context, keys, &mut body, &painted.pin, &painted.max_distance)?;
    body.substance = Substance::Cloth { mesh: Box::default() };
    body.contact.radius = keys.thickness / 2.0;
    body.contact.self_collision = keys.self_collision;
    body.aerodynamics = Aerodynamics {
        face: keys.drag_coefficient.unwrap_or(1.0),
        lift: keys.lift_coefficient.unwrap_or(0.0),
        skin_friction: keys.skin_friction.unwrap_or(0.0),
        body_drag: 0.0,
        scoop: keys.scoop.unwrap_or(0.0),
    };
    body.spares = if keys.tear_strain.is_some() { (COPIES - 1) * body.slots } else { 0 };

    let first = coupled.admit(&mut body);
    let first_corner = coupled.corners.len() as u32;
    if air::is_in(context.scene) || keys.inflate.is_some() || keys.tear_strain.is_some() {
        coupled.corners.extend(mesh.triangles.iter().flatten().map(|vertex| first + vertex));
    }
    let first_candidate =
        keys.tear_strain.map(|limit| coupled.tearing.add(&mesh, &body, first, first_corner, density, limit));
    let inflate = keys.inflate.filter(|_| cut.is_empty());
    if let Some(share) = inflate {
        let rest = rest_volume(context, &mesh)?;
        coupled.balloons.push(Balloon {
            slots: coupled.slots() - body.room()..coupled.slots(),
            volumes: [rest, rest * share],
            since: context.scene.time.began(context.altered(keys.name.as_deref()).since),
            candidate: first_candidate,
        });
    }
    let constraints = FabricConstraints {
        mesh: &mesh,
        warps: &warps,
        weights: &body.weights,
        fabric,
        painted: &painted,
        first,
        first_corner: first_candidate.map(|_| first_corner),
        holds_air: inflate.is_some(),
    };
    let earlier = coupled.constraints.each_ref().map(Vec::len);
    let mut frequencies = constraints.add_to(coupled, keys.model);
    if let Some(shrunk) = &shrunk {
        shrunk.apply(&mesh, first, earlier, coupled);
        if first_candidate.is_some() {
            shrunk.apply_to_tearing(&mesh, first_corner, coupled);
        }
        shrink::begin(context, keys, &mut coupled.shrinking);
        frequencies = shrunk.frequencies(frequencies);
    }
    if !context.scene.seam.is_empty() {
        coupled.border_triangles.extend(border_triangles(&mesh, &warps, fabric, first));
    }
    if keys.damping.is_some_and(|damping| damping > 0.0) && fabric.bend[0] == 0.0 && fabric.stretch.is_none() {
        context.warn("damping", "`damping` does nothing, since the cloth has neither `bend` nor `stretch`");
    }
    if keys.warp_angle != 0.0 && fabric.stretch.is_none() && fabric.bend[0] == fabric.bend[1] && shrunk.is_none() {
        context.warn("warp_angle", "`warp_angle` does nothing, since the cloth has no `stretch` or `material`");
    }
    let is_tethered =
        keys.tethers.unwrap_or(fabric.stretch.is_none() && keys.tear_strain.is_none() && shrunk.is_none());
    if is_tethered {
        anchors::add_tethers(context.scene, &mesh, &body, first, coupled);
    }
    coupled.substep_limits.add_cloth(context.earlier.len(), keys, frequencies, is_tethered, painted.density.contrast());
    let mesh = ClothMesh {
        maps: Map::ALL.map(|map| painted::attribute(&mesh, map.attribute(keys.maps.as_ref()))),
        area,
        shrink: shrunk.map_or(0.0, |shrunk| shrunk.most),
        triangles: mesh.triangles,
        origins,
        uvs: mesh.uvs,
        groups: mesh.groups,
        pattern: keys.pattern.clone(),
        material: keys.material,
        warp_angle: keys.warp_angle,
        has_own_color: keys.color.is_some(),
        world_from_file: mesh.file.as_ref().map_or(DAffine3::IDENTITY, |file| shape::world_from_file(file, keys)),
        file: mesh.file,
        layer: keys.layer,
        following,
        first_corner,
        first_candidate: first_candidate.unwrap_or(0),
    };
    Ok(Body { substance: Substance::Cloth { mesh: mesh.into() }, ..body })
}

fn sized_mesh(context: &mut BuildContext, keys: &Cloth, coupled: &CoupledBuilder) -> Result<Mesh> {
    let copies = u64::from(if keys.tear_strain.is_some() { COPIES } else { 1 });
    // An outline has been given its `mesh` by now.
    let mut mesh = match (&keys.grid, &keys.mesh, &keys.lathe) {
        (Some(grid), None, None) => {
            context.require_room(
                coupled,
                "grid.vertices",
                grid.vertices.map(u64::from).iter().product::<u64>() * copies,
            )?;
            Mesh::grid(grid.size, grid.vertices)
        }
        (None, Some(source), None) => shape::from_source(context, source, keys.fit.is_some() || keys.scale != 1.0)?,
        (None, None, Some(lathe)) => shape::turn(context, lathe, false)?,
        _ => return Err(context.error("", NEEDS_ONE_SHAPE)),
    };
    context.require_room(coupled, "mesh", mesh.points.len() as u64 * copies)?;
    shape::resize(&mut mesh, keys.fit, keys.scale);
    Ok(mesh)
}

/// The pinned vertices: those of `pins`, then of `pin_vertices` and `pin_groups`, and then of `pin_top`.
fn pins(context: &mut BuildContext, keys: &Cloth, mesh: &Mesh) -> Result<Vec<u32>> {
    let mut pins = keys.pins.clone();
    let count = mesh.file.as_ref().map_or(mesh.points.len(), |file| file.vertices.len());
    for (at, &number) in keys.pin_vertices.iter().enumerate() {
        let key = format!("pin_vertices.{at}");
        if number as usize >= count {
            let has = counted(count, "vertex", "vertices");
            return Err(context.error(&key, format!("cannot pin {number}: the mesh has {has}, counted from 0")));
        }
        match mesh.file.as_ref().map_or(Some(number), |file| file.vertices[number as usize]) {
            Some(vertex) => pins.push(vertex),
            None => context.warn(&key, format!("the file's vertex {number} is in no face, so pinning it does nothing")),
        }
    }
    pins.extend(group_vertices(context, "pin_groups", &keys.pin_groups, mesh)?);
    if keys.pin_top > 0.0 {
        let bounds = mesh.bounds();
        let lowest = bounds.max.y - keys.pin_top * bounds.size().y - 1e-9;
        pins.extend((0..).zip(&mesh.points).filter(|(_, point)| point.y >= lowest).map(|(index, _)| index));
    }
    Ok(pins)
}

/// The vertices of the groups that `key` lists.
fn group_vertices(context: &BuildContext, key: &str, groups: &[String], mesh: &Mesh) -> Result<Vec<u32>> {
    let mut vertices = Vec::new();
    for (at, name) in groups.iter().enumerate() {
        let names: Vec<&str> = mesh.groups.keys().map(String::as_str).collect();
        let unknown = || {
            context.error(&format!("{key}.{at}"), format!("the mesh has no group `{name}`; {}", suggest(name, &names)))
        };
        vertices.extend(&mesh.groups[names[find_name(name, &names).ok_or_else(unknown)?]]);
    }
    Ok(vertices)
}
