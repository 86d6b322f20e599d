//! Builds a `[[cloth]]` body.

use glam::DVec3;

use super::builder::PoolBuilder;
use super::site::Site;
use super::skin::Balloon;
use super::weave::Weave;
use super::{Body, Recipe, Substance, Tether, rotation, shape};
use crate::error::Result;
use crate::kernel::air::Sail;
use crate::kernel::tear::COPIES;
use crate::mesh::{Mesh, geodesic};
use crate::scene::file::{BodyKeys, Cloth, ClothModel};
use crate::text::{find_name, suggest, three_figures};

pub(super) fn build(site: &mut Site, keys: &Cloth, pool: &mut PoolBuilder) -> Result<Body> {
    let fabric = keys.fabric();
    if keys.model == ClothModel::Springs && fabric.stretch.is_none() {
        return Err(site.error("model", "cloth made of springs needs `stretch`, their stiffness in N/m; try 50"));
    } else if keys.model == ClothModel::Springs && keys.tear_strain.is_some() {
        return Err(site.error("tear_strain", "cloth made of springs cannot tear; remove `model` or `tear_strain`"));
    }
    let (mut mesh, cut) = (placed_mesh(site, keys, pool)?, &site.altered(keys.name.as_deref()).triangles);
    let (mut pins, uncut) = (pins(site, keys, &mesh)?, mesh.points.len() as u32);
    let mut origins = Vec::new();
    if !cut.is_empty() {
        origins = mesh.take_cuts(cut).ok_or_else(|| site.error("", "the snapshot's cuts do not fit this mesh"))?;
        let copies =
            Vec::from_iter((uncut..).zip(&origins).filter(|(_, origin)| pins.contains(origin)).map(|(copy, _)| copy));
        pins.extend(copies);
    }
    let mut masses = vec![0.0; mesh.points.len()];
    for &triangle in &mesh.triangles {
        let share = fabric.density * mesh.area_of(triangle) / 3.0;
        triangle.iter().for_each(|&corner| masses[corner as usize] += share);
    }
    let recipe = Recipe::Listed { positions: mesh.points.clone(), velocities: Vec::new() };
    let mut body = site.body(&BodyKeys { pins: &pins, ..keys.shared() }, recipe, masses.len() as u32, &masses)?;
    (body.radius, body.area, body.pattern) = (keys.thickness / 2.0, mesh.area(), keys.pattern.clone());
    body.substance = Substance::Cloth { self_collision: keys.self_collision };
    body.sail = Sail {
        face: keys.drag_coefficient,
        lift: keys.lift_coefficient,
        skin: keys.skin_friction,
        bluff: 0.0,
        scoop: keys.scoop,
    };
    body.spares = if keys.tear_strain.is_some() { (COPIES - 1) * body.slots } else { 0 };

    let first = pool.admit(&mut body);
    if super::air::is_in(site.scene) || keys.inflate.is_some() || keys.tear_strain.is_some() {
        body.first_corner = pool.corners.len() as u32;
        pool.corners.extend(mesh.triangles.iter().flatten().map(|vertex| first + vertex));
    }
    if let Some(limit) = keys.tear_strain {
        body.first_fray = pool.tearing.add(&mesh, &body, first, fabric.density, limit);
    }
    let inflate = keys.inflate.filter(|_| cut.is_empty());
    if let Some(share) = inflate {
        let rest = rest_volume(site, &mesh)?;
        let fray = keys.tear_strain.map(|_| body.first_fray);
        pool.balloons.push(Balloon {
            slots: pool.slots() - body.room()..pool.slots(),
            volumes: [rest, rest * share],
            since: site.altered(keys.name.as_deref()).since,
            fray,
        });
    }
    let first_corner = keys.tear_strain.map(|_| body.first_corner);
    let weave = Weave { mesh: &mesh, fabric, first, first_corner, holds_air: inflate.is_some() };
    weave.add_to(pool, keys.model);
    weave.warn_if_too_stiff(site, keys.model);
    if keys.damping.is_some_and(|damping| damping > 0.0) && fabric.bend == 0.0 && fabric.stretch.is_none() {
        site.warn("damping", "`damping` does nothing, since the cloth has neither `bend` nor `stretch`");
    }
    if keys.tethers.unwrap_or(fabric.stretch.is_none() && keys.tear_strain.is_none()) {
        add_tethers(&mesh, &body, first, pool);
    }
    Ok(Body { triangles: mesh.triangles, origins, uvs: mesh.uvs, groups: mesh.groups, ..body })
}

fn placed_mesh(site: &mut Site, keys: &Cloth, pool: &PoolBuilder) -> Result<Mesh> {
    let copies = u64::from(if keys.tear_strain.is_some() { COPIES } else { 1 });
    let mut mesh = match (&keys.grid, &keys.mesh, &keys.lathe) {
        (Some(grid), None, None) => {
            site.require_room(pool, "grid.vertices", grid.vertices.map(u64::from).iter().product::<u64>() * copies)?;
            Mesh::grid(grid.size, grid.vertices)
        }
        (None, Some(name), None) => shape::read(site, name, keys.weld, keys.fit.is_some() || keys.scale != 1.0)?,
        (None, None, Some(lathe)) => shape::turn(site, lathe)?,
        _ => return Err(site.error("", "[[cloth]] needs exactly one of `grid`, `mesh` and `lathe`")),
    };
    site.require_room(pool, "mesh", mesh.points.len() as u64 * copies)?;
    shape::resize(&mut mesh, keys.fit, keys.scale);
    let turn = rotation(keys.rotation);
    mesh.points.iter_mut().for_each(|point| *point = turn * *point + DVec3::from(keys.position));
    Ok(mesh)
}

/// Those that are listed, and then those of groups and of the top.
fn pins(site: &Site, keys: &Cloth, mesh: &Mesh) -> Result<Vec<u32>> {
    let mut pins = keys.pins.clone();
    for (at, name) in keys.pin_groups.iter().enumerate() {
        let names: Vec<&str> = mesh.groups.keys().map(String::as_str).collect();
        let unknown = || {
            site.error(
                &format!("pin_groups.{at}"),
                format!("the mesh has no group `{name}`; {}", suggest(name, &names)),
            )
        };
        pins.extend(&mesh.groups[names[find_name(name, &names).ok_or_else(unknown)?]]);
    }
    if keys.pin_top > 0.0 {
        let bounds = mesh.bounds();
        let lowest = bounds.max.y - keys.pin_top * bounds.size().y - 1e-9;
        pins.extend((0..).zip(&mesh.points).filter(|(_, point)| point.y >= lowest).map(|(index, _)| index));
    }
    Ok(pins)
}

fn rest_volume(site: &Site, mesh: &Mesh) -> Result<f64> {
    let (border, volume) =
        (mesh.border_length(), mesh.triangles.iter().map(|&triangle| mesh.volume_under(triangle)).sum());
    if border > 0.0 {
        let cause =
            format!("the mesh is not closed, so it cannot hold air: it has {} m of open edges", three_figures(border));
        return Err(site.error("inflate", format!("{cause}; fill its holes, or remove `inflate`")));
    }
    Some(volume)
        .filter(|&volume| volume > 0.0)
        .ok_or_else(|| site.error("inflate", "the mesh is closed, but holds no volume"))
}

/// Two tethers a vertex, since one leaves a crease where the nearest pin changes.
fn add_tethers(mesh: &Mesh, body: &Body, first: u32, pool: &mut PoolBuilder) {
    let pins: Vec<u32> = (0..body.slots).filter(|&index| body.weight(index as usize).is_pinned()).collect();
    if pins.is_empty() {
        return;
    }
    for (index, routes) in geodesic::two_nearest(mesh, &pins).into_iter().enumerate() {
        let tethers = routes.into_iter().flatten().filter(|_| !body.weight(index).is_pinned()).map(|route| {
            // Unfolding can fall a little short where a surface curves, and a tether must be slack at rest.
            let straight = mesh.points[index].distance(mesh.points[route.source as usize]);
            Tether { pin: first + route.source, length: route.length.max(straight) }
        });
        pool.tether(first + index as u32, tethers);
    }
}
