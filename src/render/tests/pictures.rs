//! Whole pictures at the best quality: what must be true of them, and whether they still look as they did.

use std::path::Path;

use crate::compute::device::Gpu;
use crate::render::{OffscreenRenderer, Picture, PictureSettings};
use crate::sandbox::Session;
use crate::solver::BackendKind;

const SIZE: [u32; 2] = [160, 120];
const FLOOR: &str = "[[collider]]\nshape = 'plane'\n";

fn picture(eye: [f64; 3], text: &str) -> Picture {
    let text = format!("camera = {{ position = {eye:?}, target = [0, 0, 0], fov = 30 }}\n{text}");
    let mut session = Session::for_tests(&text, BackendKind::Cpu);
    let bounds = session.measure().unwrap().whole().bounds;
    let lens = PictureSettings { gpu: Gpu::for_tests(), size: SIZE, camera: None };
    OffscreenRenderer::new(lens).unwrap().take(&session, bounds, None).unwrap()
}

/// The mean difference of two pictures, in levels.
fn difference(one: &[u8], other: &[u8]) -> f64 {
    one.iter().zip(other).map(|(one, other)| f64::from(one.abs_diff(*other))).sum::<f64>() / one.len() as f64
}

/// The mean curvature of the green channel along the rows of the picture's middle, in levels. It is 0 for any gradient.
fn roughness(picture: &Picture) -> f64 {
    let rows = picture.pixels.chunks(SIZE[0] as usize).skip(45).take(30);
    let bend = |run: &[[u8; 3]]| (f64::from(run[0][1]) - 2.0 * f64::from(run[2][1]) + f64::from(run[4][1])).abs();
    let bends = Vec::from_iter(rows.flat_map(|row| row[55..105].windows(5).map(bend)));
    bends.iter().sum::<f64>() / bends.len() as f64
}

fn block(kind: &str, color: &str) -> String {
    let block = "origin = [-0.23, 0.01, -0.23], counts = [24, 5, 24], jitter = 0.003";
    format!("[[particles]]\nkind = '{kind}'\ncolor = '{color}'\nblock = {{ {block} }}\n")
}

fn tube(material: &str) -> String {
    let lathe = "profile = [[0.05, 0.08], [0.09, -0.08]], spacing = 0.01";
    format!("[[cloth]]\nlathe = {{ {lathe} }}\ncolor = '#4060a0'\nmaterial = '{material}'\n")
}

#[test]
fn no_particle_shows_in_a_still_pool_and_every_grain_does_in_sand() {
    let [pool, sand] = ["liquid", "grain"].map(|kind| roughness(&picture([0.0, 0.9, 0.5], &block(kind, "#4aa8e0"))));
    assert!(pool < 2.5 && sand > 25.0, "{pool}, {sand}");
}

#[test]
fn silk_denim_and_leather_of_one_colour_can_be_told_apart() {
    let [silk, denim, leather] = ["silk", "denim", "leather"].map(|name| picture([0.0, 0.05, 0.25], &tube(name)));
    for (one, other) in [(&silk, &denim), (&denim, &leather), (&leather, &silk)] {
        assert!(difference(one.pixels.as_flattened(), other.pixels.as_flattened()) > 4.0);
    }
    assert!(roughness(&denim) > 4.0 * roughness(&silk), "only the twill shows a weave");
}

#[test]
fn a_shadow_is_softer_the_farther_it_falls() {
    let steepest = |height: f64| {
        // The slab is out of sight, along the light from the middle of the picture.
        let at = [-0.52 / 0.72 * height - 0.5, height, 0.46 / 0.72 * height];
        let slab = format!("[[collider]]\nshape = 'box'\nsize = [1, 0.01, 1]\nposition = {at:?}");
        let picture = picture([0.3, 0.4, 0.0], &format!("{FLOOR}color = '#ffffff'\n{slab}"));
        let rows = picture.pixels.chunks(SIZE[0] as usize).map(|row| row.iter().map(|pixel| f64::from(pixel[1])).sum());
        let rows: Vec<f64> = rows.collect();
        rows[40..80].windows(4).map(|run| run[3] - run[0]).fold(0.0, f64::max)
    };
    let [near, far] = [0.15, 0.8].map(steepest);
    assert!(near > 1.5 * far && far > 0.0, "{near}, {far}");
}

/// After a change that is meant, look at the files that this names, and copy them over the samples.
#[test]
fn the_pictures_look_as_they_did() {
    let ball = "[[collider]]\nshape = 'sphere'\nradius = 0.08\nposition = [0, 0.08, 0]\ncolor = '#d9534a'";
    let scenes = [
        ("water", [0.6, 0.7, 1.0], format!("{}{FLOOR}{ball}", block("liquid", "#4aa8e0"))),
        ("sand", [0.3, 0.45, 0.6], format!("{}{FLOOR}{ball}", block("grain", "#e8c07a"))),
        ("silk", [0.1, 0.2, 0.4], format!("{}{FLOOR}position = [0, -0.1, 0]", tube("silk"))),
    ];
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let changed = scenes.into_iter().filter_map(|(name, eye, text)| {
        let drawn = picture(eye, &text).pixels.into_flattened();
        let sample =
            image::open(root.join(format!("tests/samples/pictures/{name}.png"))).map(|sample| sample.into_rgb8());
        let new = std::env::temp_dir().join(format!("muslin-{name}.png"));
        (!sample.is_ok_and(|sample| difference(&sample, &drawn) < 1.0))
            .then(|| image::save_buffer(&new, &drawn, SIZE[0], SIZE[1], image::ColorType::Rgb8).map(|()| new).unwrap())
    });
    assert_eq!(Vec::from_iter(changed), [] as [&Path; 0]);
}
