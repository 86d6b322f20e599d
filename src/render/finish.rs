//! How each fabric looks.

use glam::{DVec2, DVec3, Mat2, Vec2};

use super::layouts::Finish;
use crate::math::Bounds;
use crate::scene::fabric::Material;
use crate::world::Body;

/// A plain weave. In a [`Finish`], lengths are in metres and the rest are shares from 0 to 1.
const PLAIN: Finish = Finish {
    // The columns of the matrix that takes texture coordinates to lengths along the weft and the warp.
    threads_from_uv: [0.0; 4],
    // The size of the unevenness in the yarn or the hide, how much it changes the colour, and how steep it is.
    mottle_size: [0.002, 0.006],
    mottle: 0.05,
    bumps: 0.03,
    // The distance between threads, and how many the warp passes before the pattern repeats. With no pitch, it is not woven.
    pitch: 0.0012,
    repeat: 2.0,
    // How far the weft is from being dyed.
    pale_weft: 0.0,
    roughness: 0.8,
    gloss: 0.3,
    satin: 0.0,
    sheen: 0.3,
    translucency: 0.4,
};

fn of_material(material: Option<Material>) -> Finish {
    let sheet = Finish { pitch: 0.0, sheen: 0.0, translucency: 0.0, ..PLAIN };
    match material {
        None | Some(Material::Cotton) => PLAIN,
        Some(Material::Silk) => {
            let satin = Finish { pitch: 0.0003, repeat: 5.0, roughness: 0.42, gloss: 4.5, satin: 1.0, ..PLAIN };
            Finish { mottle: 0.0, bumps: 0.0, sheen: 0.15, translucency: 0.7, ..satin }
        }
        Some(Material::Wool) => {
            let twill = Finish { pitch: 0.002, repeat: 3.0, gloss: 0.0, sheen: 0.7, translucency: 0.15, ..PLAIN };
            Finish { mottle_size: [0.003; 2], mottle: 0.22, bumps: 0.15, ..twill }
        }
        Some(Material::Denim) => {
            let twill = Finish { repeat: 4.0, pale_weft: 0.3, sheen: 0.15, translucency: 0.03, ..PLAIN };
            Finish { mottle_size: [0.002, 0.02], mottle: 0.2, ..twill }
        }
        Some(Material::Leather) => {
            Finish { mottle_size: [0.002; 2], mottle: 0.12, bumps: 0.1, roughness: 0.4, gloss: 1.6, ..sheet }
        }
        Some(Material::Rubber) => {
            Finish { mottle: 0.0, bumps: 0.0, roughness: 0.25, gloss: 1.2, translucency: 0.25, ..sheet }
        }
    }
}

/// A cloth's finish, and the texture coordinates of its corners. A mesh that has none is projected along its thinnest axis.
pub fn of_cloth(body: &Body) -> (Finish, Vec<[f32; 2]>) {
    let mesh = body.mesh();
    let corners = mesh.triangles.as_flattened().iter();
    let points = Vec::from_iter(corners.map(|&vertex| body.start(vertex).position.wide()));
    let (uvs, size) = if mesh.uvs.is_empty() {
        let thinnest = Bounds::around(points.iter().copied()).size().min_position();
        let axes = [[2, 1], [0, 2], [0, 1]][thinnest];
        (points.iter().map(|point| axes.map(|axis| point[axis] as f32)).collect(), Vec2::ONE)
    } else {
        (mesh.uvs.as_flattened().to_vec(), size_of_uv(points.as_chunks().0, &mesh.uvs))
    };
    let threads_from_uv = Mat2::from_angle(-mesh.warp_angle.to_radians() as f32) * Mat2::from_diagonal(size);
    (Finish { threads_from_uv: threads_from_uv.to_cols_array(), ..of_material(mesh.material) }, uvs)
}

/// The mean length on the cloth of a unit of u, and of a unit of v.
fn size_of_uv(triangles: &[[DVec3; 3]], uvs: &[[[f32; 2]; 3]]) -> Vec2 {
    let mut lengths = DVec2::ZERO;
    let mut area = 0.0;
    for (&[a, b, c], uvs) in triangles.iter().zip(uvs) {
        let [first, second] = [uvs[1], uvs[2]].map(|uv| (Vec2::from(uv) - Vec2::from(uvs[0])).as_dvec2());
        let [along_u, along_v] = [(b - a) * second.y - (c - a) * first.y, (c - a) * first.x - (b - a) * second.x];
        lengths += DVec2::new(along_u.length(), along_v.length());
        area += first.perp_dot(second).abs();
    }
    (lengths / area.max(f64::MIN_POSITIVE)).as_vec2()
}
