//! Makes, checks and transforms the mesh of a `[[cloth]]` or a `[[collider]]`.

use glam::{DAffine3, DMat3, DVec3};

use super::BuildContext;
use super::context::BYTES_A_VERTEX;
use crate::error::Result;
use crate::geometry::{Mesh, MeshFile};
use crate::math::Bounds;
use crate::memory;
use crate::scene::description::MOST_VERTICES;
use crate::scene::{Cloth, Lathe, MeshArrays, MeshSource};
use crate::text::{grouped, three_figures};

/// A mesh wider than this many metres was probably made in centimetres; wider than the next constant, in millimetres.
const LIKE_CENTIMETRES: f64 = 10.0;
const LIKE_MILLIMETRES: f64 = 300.0;

/// Checks a mesh's arrays and copies them into a [`Mesh`]. It warns of a suspiciously large mesh, unless `is_sized`
/// says that the scene sets the size itself.
pub fn from_source(context: &mut BuildContext, source: &MeshSource, is_sized: bool) -> Result<Mesh> {
    let MeshSource::Arrays(arrays) = source else {
        return Err(context.error("mesh", "this names a file; give the mesh's arrays, or load the scene as a `Scene`"));
    };
    let MeshArrays { positions, triangles, uvs, groups, attributes, file, .. } = MeshArrays::clone(arrays);
    let points = positions.into_iter().map(DVec3::from).collect();
    let mut mesh = Mesh { points, triangles, uvs, groups, attributes, file: None };
    mesh.file = file.filter(|file| file.fits(&mesh));
    if let Some((key, cause)) = first_fault(&mesh) {
        return Err(context.error(&format!("mesh.{key}"), cause));
    }
    let size = mesh.bounds().size().max_element();
    if !is_sized && size > LIKE_CENTIMETRES {
        let (unit, scale) = if size > LIKE_MILLIMETRES { ("millimetres", 0.001) } else { ("centimetres", 0.01) };
        let size = three_figures(size);
        let fix = format!("if it is in {unit}, add `scale = {scale}`, or give its size in `fit`");
        context.warn("mesh", format!("the mesh is {size} m across; {fix}"));
    }
    Ok(mesh)
}

/// The first fault in a mesh, as the key at fault and the cause.
fn first_fault(mesh: &Mesh) -> Option<(String, &'static str)> {
    let is_missing = |&index: &u32| index as usize >= mesh.points.len();
    let mut is_used = vec![false; mesh.points.len()];
    if mesh.triangles.is_empty() {
        return Some(("triangles".into(), "the mesh has no triangle"));
    }
    if let Some(nth) = mesh.points.iter().position(|point| !point.as_vec3().is_finite()) {
        return Some((format!("positions.{nth}"), "a position must be finite, and under 3.4e38"));
    }
    for (nth, &triangle) in mesh.triangles.iter().enumerate() {
        if triangle.iter().any(is_missing) {
            return Some((format!("triangles.{nth}"), "this triangle names a vertex that `positions` does not have"));
        } else if mesh.area_of(triangle) == 0.0 {
            return Some((format!("triangles.{nth}"), "this triangle has no area; remove it"));
        }
        triangle.iter().for_each(|&corner| is_used[corner as usize] = true);
    }
    if let Some(nth) = is_used.iter().position(|is_used| !is_used) {
        return Some((format!("positions.{nth}"), "this vertex is in no triangle; remove it"));
    }
    if !mesh.uvs.is_empty() && mesh.uvs.len() != mesh.triangles.len() {
        return Some(("uvs".into(), "there must be one entry for each triangle, or none at all"));
    }
    if let Some((name, _)) = mesh.attributes.iter().find(|(_, values)| values.len() != mesh.points.len()) {
        return Some((format!("attributes.{name}"), "there must be one value for each of `positions`"));
    }
    let (name, _) = mesh.groups.iter().find(|(_, indices)| indices.iter().any(is_missing))?;
    Some((format!("groups.{name}"), "this group names a vertex that `positions` does not have"))
}

/// Checks a lathe's profile, and revolves it about Y into a mesh.
pub fn turn(context: &BuildContext, Lathe { profile, spacing, depth }: &Lathe, joins_ends: bool) -> Result<Mesh> {
    let within = profile.get(1..profile.len().saturating_sub(1)).unwrap_or_default();
    let is_sound = profile.len() >= 2
        && profile.iter().all(|[radius, _]| *radius >= 0.0)
        && profile.iter().any(|[radius, _]| *radius > 0.0)
        && within.iter().all(|[radius, _]| *radius > 0.0)
        && profile.windows(2).all(|pair| pair[0] != pair[1]);
    if !is_sound {
        let rule = "two or more different points of [radius, height], with a radius of 0 only at its ends";
        return Err(context.error("lathe.profile", format!("a `profile` is {rule}, as in [[0.2, 1], [0.4, 0]]")));
    }
    let count = Mesh::lathe_size(profile, *spacing);
    if count > MOST_VERTICES.into() {
        let cause = format!("this comes to {count:.1e} vertices; the most is {}", grouped(MOST_VERTICES.into()));
        return Err(context.error("lathe.spacing", cause));
    }
    memory::require(count as u64, BYTES_A_VERTEX, "vertices").map_err(|cause| context.error("lathe.spacing", cause))?;
    let mut mesh = Mesh::lathe(profile, *spacing, joins_ends);
    mesh.points.iter_mut().for_each(|point| point.z *= depth);
    Ok(mesh)
}

/// With `fit`, centres the mesh on the origin and scales its longest side to `fit`. Then multiplies by `scale`.
pub fn resize(mesh: &mut Mesh, fit: Option<f64>, scale: f64) {
    let (centre, fit) = fitted(mesh.bounds(), fit);
    mesh.points.iter_mut().for_each(|point| *point = (*point - centre) * fit * scale);
}

/// The transform that [`resize`] applies to a mesh with these bounds.
pub fn resizing(bounds: Bounds, fit: Option<f64>, scale: f64) -> DAffine3 {
    let (centre, fit) = fitted(bounds, fit);
    DAffine3::from_scale(DVec3::splat(fit * scale)) * DAffine3::from_translation(-centre)
}

/// The point that `fit` moves to the origin, and the factor that it scales by.
fn fitted(bounds: Bounds, fit: Option<f64>) -> (DVec3, f64) {
    fit.map_or((DVec3::ZERO, 1.0), |fit| (bounds.centre(), fit / bounds.size().max_element()))
}

/// What a cloth's `fit`, `scale`, `rotation` and `position` do to the points of its file.
pub fn world_from_file(file: &MeshFile, keys: &Cloth) -> DAffine3 {
    let used = file.points.iter().zip(&file.vertices).filter(|(_, vertex)| vertex.is_some());
    let bounds = Bounds::around(used.map(|(&point, _)| point));
    DAffine3::from_mat3_translation(rotation(keys.rotation), keys.position.into())
        * resizing(bounds, keys.fit, keys.scale)
}

/// The rotation by these angles about the world's X axis, then Y, then Z.
pub fn rotation(degrees: [f64; 3]) -> DMat3 {
    let DVec3 { x, y, z } = DVec3::from(degrees.map(f64::to_radians));
    DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x)
}
