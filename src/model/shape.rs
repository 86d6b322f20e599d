//! The mesh that a `[[cloth]]` or a `[[collider]]` names or describes.

use glam::DVec3;

use super::site::{BYTES_A_VERTEX, Site};
use crate::error::Result;
use crate::memory;
use crate::mesh::Mesh;
use crate::scene::MIND_THE_BACKSLASH;
use crate::scene::file::{Lathe, MOST_VERTICES};
use crate::text::{grouped, three_figures};

/// Over so many metres across, a mesh was probably made in centimetres; and over the next, in millimetres.
const LIKE_CENTIMETRES: f64 = 10.0;
const LIKE_MILLIMETRES: f64 = 300.0;

pub fn read(site: &mut Site, name: &str, weld: bool, is_sized: bool) -> Result<Mesh> {
    let files = site.scene.files();
    files.read(name).map_err(|cause| {
        let path = files.path(name);
        let hint = match path.exists() {
            true => "",
            false if name.contains(char::is_control) => MIND_THE_BACKSLASH,
            false => "; paths start at the scene's folder",
        };
        site.error("mesh", format!("cannot read `{}`: {cause}{hint}", path.display()))
    })?;
    let mesh = Mesh::read(files, name, weld, site.warnings)?;
    let size = mesh.bounds().size().max_element();
    if !is_sized && size > LIKE_CENTIMETRES {
        let (unit, scale) = if size > LIKE_MILLIMETRES { ("millimetres", 0.001) } else { ("centimetres", 0.01) };
        let size = three_figures(size);
        site.warn(
            "mesh",
            format!(
                "the mesh is {size} m across; if it is in {unit}, add `scale = {scale}`, or give its size in `fit`"
            ),
        );
    }
    Ok(mesh)
}

pub fn turn(site: &Site, Lathe { profile, spacing, depth }: &Lathe) -> Result<Mesh> {
    let within = profile.get(1..profile.len().saturating_sub(1)).unwrap_or_default();
    let is_sound = profile.len() >= 2
        && profile.iter().all(|[radius, _]| *radius >= 0.0)
        && profile.iter().any(|[radius, _]| *radius > 0.0)
        && within.iter().all(|[radius, _]| *radius > 0.0)
        && profile.windows(2).all(|pair| pair[0] != pair[1]);
    if !is_sound {
        let rule = "two or more different points of [radius, height], with a radius of 0 only at its ends";
        return Err(site.error("lathe.profile", format!("a `profile` is {rule}, as in [[0.2, 1], [0.4, 0]]")));
    }
    let count = Mesh::lathe_size(profile, *spacing);
    if count > MOST_VERTICES.into() {
        let cause = format!("this comes to {count:.1e} vertices; the most is {}", grouped(MOST_VERTICES.into()));
        return Err(site.error("lathe.spacing", cause));
    }
    memory::require(count as u64, BYTES_A_VERTEX, "vertices").map_err(|cause| site.error("lathe.spacing", cause))?;
    let mut mesh = Mesh::lathe(profile, *spacing);
    mesh.points.iter_mut().for_each(|point| point.z *= depth);
    Ok(mesh)
}

pub fn resize(mesh: &mut Mesh, fit: Option<f64>, scale: f64) {
    let bounds = mesh.bounds();
    let (centre, fit) = fit.map_or((DVec3::ZERO, 1.0), |fit| (bounds.centre(), fit / bounds.size().max_element()));
    mesh.points.iter_mut().for_each(|point| *point = (*point - centre) * fit * scale);
}
