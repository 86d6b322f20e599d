//! Checks mesh colliders against shapes whose distance is known in closed form.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::deformation::Deformation;
use super::hierarchy::{Hierarchy, Posed};
use super::mesh::mesh_gap;
use crate::geometry::Mesh;
use crate::io::scene::Scene;
use crate::math::random::in_cube;

/// A box whose sides are grids, wound at random. Its points are welded, so it is closed.
fn cuboid(centre: DVec3, half: DVec3, cuts: u32) -> Mesh {
    let mut mesh = Mesh::default();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let mut number = |u: u32, v: u32| {
            let mut point = DVec3::splat(side);
            point[(axis + 1) % 3] = f64::from(2 * u) / f64::from(cuts) - 1.0;
            point[(axis + 2) % 3] = f64::from(2 * v) / f64::from(cuts) - 1.0;
            let point = centre + point * half;
            let known = mesh.points.iter().position(|&other| other == point);
            mesh.points.extend(known.is_none().then_some(point));
            known.unwrap_or(mesh.points.len() - 1) as u32
        };
        let cells = (0..cuts * cuts).map(|nth| (nth % cuts, nth / cuts));
        let quads = Vec::from_iter(
            cells.map(|(u, v)| [number(u, v), number(u + 1, v), number(u + 1, v + 1), number(u, v + 1)]),
        );
        mesh.triangles.extend(quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, d, c]]));
    }
    mesh
}

fn joined(mut one: Mesh, other: &Mesh) -> Mesh {
    let first = one.points.len() as u32;
    one.points.extend(&other.points);
    one.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
    one
}

fn box_distance(point: DVec3, half: DVec3) -> f64 {
    let beyond = point.abs() - half;
    beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
}

/// Requires the `exact` signed distance at points of a box, as far as `reach` outside and inside, and the sign beyond.
fn assert_exact(mesh: Posed, sense: f64, [centre, half]: [DVec3; 2], reach: f64, exact: impl Fn(DVec3) -> f64) {
    for key in 0..4000 {
        let point = centre + in_cube::<f64>(key, 0).wide() * half;
        let found = mesh_gap(mesh, sense, point.into(), reach / 4.0, reach).gap.distance;
        let exact = exact(point).min(reach);
        let is_right = if exact < -reach { found <= exact + 1e-6 } else { (found - exact).abs() < 1e-6 };
        assert!(is_right, "{found} at {point}, not {exact}");
    }
}

#[test]
fn a_small_table_in_a_large_room_has_its_exact_signed_distance() {
    let (room, table) = (DVec3::splat(50.0), DVec3::new(0.3, 0.001, 0.2));
    let mesh = Hierarchy::new(&joined(cuboid(DVec3::ZERO, room, 1), &cuboid(DVec3::ZERO, table, 4)));
    let exact = |point| box_distance(point, table).min(-box_distance(point, room));
    assert_exact(mesh.at_rest(), -1.0, [DVec3::ZERO, table + 0.004], 0.002, exact);
    assert_exact(mesh.at_rest(), -1.0, [room, DVec3::splat(0.5)], 0.1, exact);
}

#[test]
fn a_deforming_mesh_has_the_distances_of_its_shape_at_each_moment_of_a_step() {
    let cube = cuboid(DVec3::ZERO, DVec3::ONE, 8);
    let hierarchy = &Hierarchy::new(&cube);
    let half = DVec3::new(0.2, 2.0, 0.5);
    let turn = DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, 0.7));
    let points = |half: DVec3, x: f64| {
        Vec::from_iter(cube.points.iter().map(|&point| (turn * (point * half) + DVec3::X * x).as_vec3().to_array()))
    };
    let deformation = Deformation::new(hierarchy, [points(half, 1.0), points(DVec3::ONE, 2.0)], 1.0);
    for share in [0.0, 0.25, 1.0] {
        let centre = DVec3::X * (1.0 + share);
        let exact = |point: DVec3| box_distance(turn.inverse() * (point - centre), half.lerp(DVec3::ONE, share));
        let mesh = Posed { hierarchy, deformation: Some(&deformation), share: share as f32 };
        assert_exact(mesh, 1.0, [centre, DVec3::splat(1.5)], 0.1, exact);
    }
}

#[test]
fn a_small_hole_leaves_a_mesh_its_inside_and_an_open_mesh_has_none() {
    let mut cube = cuboid(DVec3::ZERO, DVec3::ONE, 8);
    cube.triangles.remove(70);
    let distance =
        |mesh: &Hierarchy, key| mesh_gap(mesh.at_rest(), 1.0, in_cube::<f64>(key, 0) * 0.9, 0.01, 0.01).gap.distance;
    let holed = Hierarchy::new(&cube);
    assert!((0..2000).all(|key| distance(&holed, key) < 0.0));
    cube.triangles.drain(..127);
    let open = Hierarchy::new(&cube);
    assert!((0..2000).all(|key| distance(&open, key) > 0.0));
}

#[test]
fn copies_of_a_mesh_share_their_memory() {
    let vase = "[[collider]]\nshape = 'mesh'\nlathe = { profile = [[0, 0], [0.2, 0.2], [0, 0.5]], spacing = 0.2 }";
    let text = format!("{vase}\n{vase}\nposition = [1, 0, 0]\ninside = true\n{vase}\nscale = 2");
    let model = Scene::from_toml(&text).unwrap().build().unwrap().model.clone();
    let [first, copy, larger] = [0, 1, 2].map(|nth| model.colliders[nth].mesh.clone().unwrap());
    assert!(model.meshes.len() == 2 && Arc::ptr_eq(&first, &copy) && first != larger);
}
