//! Builds a `[[cloth]]` body. Masses and stiffnesses come from areas, so that a finer mesh is the same fabric.

use glam::DVec3;

use super::body::Site;
use super::pool::PoolBuilder;
use super::schedule::Constraint;
use super::{Body, Recipe, Tether, rotation};
use crate::error::Result;
use crate::kernel::force::Spring;
use crate::kernel::hinge::dihedral_angle;
use crate::math::Bounds;
use crate::mesh::{Mesh, geodesic};
use crate::scene::file::{Cloth, ClothModel};
use crate::text;

pub(super) fn build(site: &mut Site, keys: &Cloth, pool: &mut PoolBuilder) -> Result<Body> {
    if keys.model == ClothModel::Springs && keys.stretch.is_none() {
        return Err(site.error("model", "cloth made of springs needs `stretch`, their stiffness in N/m; try 50"));
    }
    let mut mesh = source_mesh(site, keys, pool)?;
    place(&mut mesh, keys);

    let mut masses = vec![0.0; mesh.points.len()];
    for &triangle in &mesh.triangles {
        let share = keys.density * mesh.area_of(triangle) / 3.0;
        triangle.iter().for_each(|&corner| masses[corner as usize] += share);
    }
    let recipe = Recipe::Listed { positions: mesh.points.clone(), velocities: Vec::new() };
    let mut body = site.body(&keys.shared(), recipe, masses.len() as u32, &masses)?;
    body.radius = keys.thickness / 2.0;
    body.area = mesh.area();

    let first = pool.admit(&mut body);
    add_constraints(&mesh, keys, first, pool);
    if keys.tethers.unwrap_or(keys.stretch.is_none()) {
        add_tethers(&mesh, &body, first, pool);
    }
    body.triangles = mesh.triangles;
    Ok(body)
}

fn source_mesh(site: &mut Site, keys: &Cloth, pool: &PoolBuilder) -> Result<Mesh> {
    match (&keys.grid, &keys.mesh) {
        (Some(grid), None) => {
            site.require_room(pool, "grid.vertices", grid.vertices.map(u64::from).iter().product())?;
            Ok(Mesh::grid(grid.size, grid.vertices))
        }
        (None, Some(name)) => {
            let path = site.scene.resolve(name);
            if !Mesh::is_named_by(&path) {
                return Err(
                    site.error("mesh", format!("cannot read `{name}`: a mesh is an .obj file; export it as one"))
                );
            }
            let text = text::read(&path).map_err(|cause| {
                site.error(
                    "mesh",
                    format!("cannot read `{}`: {cause}; paths start at the scene's folder", path.display()),
                )
            })?;
            let mesh = Mesh::parse(&path, &text, keys.weld, site.warnings)?;
            site.require_room(pool, "mesh", mesh.points.len() as u64).map(|()| mesh)
        }
        _ => Err(site.error("", "[[cloth]] needs exactly one of `grid` and `mesh`")),
    }
}

fn place(mesh: &mut Mesh, keys: &Cloth) {
    let bounds = Bounds::around(mesh.points.iter().copied());
    let (centre, fit) = keys.fit.map_or((DVec3::ZERO, 1.0), |fit| (bounds.centre(), fit / bounds.size().max_element()));
    let turn = rotation(keys.rotation);
    for point in &mut mesh.points {
        *point = turn * ((*point - centre) * fit * keys.scale) + DVec3::from(keys.position);
    }
}

/// With A the area of an edge's triangles and l its length, it has stiffness `stretch` A/l², and its hinge `bend` l²/A.
fn add_constraints(mesh: &Mesh, keys: &Cloth, first: u32, pool: &mut PoolBuilder) {
    mesh.for_each_edge(|edge| {
        let [a, b] = edge.ends;
        let arm = |to: u32| mesh.points[to as usize] - mesh.points[a as usize];
        let area = |wings: &[u32]| wings.iter().map(|&wing| mesh.area_of([a, b, wing])).sum::<f64>();
        let square = arm(b).length_squared();
        let (particles, rest) = ([first + a, first + b], square.sqrt());
        let compliance = keys.stretch.map_or(0.0, |stretch| square / (stretch * area(edge.wings)));
        match keys.model {
            ClothModel::Constraints => pool.edges.push(Constraint { particles, rest, compliance }),
            ClothModel::Springs => {
                pool.springs.push((particles, Spring { stiffness: 1.0 / compliance, rest, damping: 0.0 }))
            }
        }
        for wings in edge.wings.windows(2).filter(|_| keys.bend > 0.0) {
            pool.hinges.push(Constraint {
                particles: [a, b, wings[0], wings[1]].map(|vertex| first + vertex),
                rest: dihedral_angle([b, wings[0], wings[1]].map(|to| arm(to).into())),
                compliance: area(wings) / (keys.bend * square),
            });
        }
    });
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
