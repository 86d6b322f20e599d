//! Painted maps, and pins by a mesh file's own numbers.

use muslin::description::{Description, MeshArrays};
use muslin::{BackendKind, Error, Scene, Simulation};

use crate::support::{BACKENDS, Folder, G, Run, assert_near, mean};

const DENSITY: f64 = 0.2;
/// Two triangles of a square with no vertex shared, after a vertex that is in no face.
const SPLIT: &str = "v 9 9 9\nv 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 0\nv 1 0 1\nv 0 0 1\nf 2 4 3\nf 5 7 6";

/// A cloth with these keys: a strip along Z, of square cells and three vertices across. Its attribute `paint` is a
/// function of the share of the way along it.
fn strip(keys: &str, length: f64, rows: u32, paint: impl Fn(f64) -> f64) -> Description {
    let cell = length / f64::from(rows - 1);
    let corners = (0..rows - 1).flat_map(|row| [3 * row, 3 * row + 1]);
    let mesh = MeshArrays {
        positions: (0..3 * rows).map(|at| [f64::from(at % 3) * cell, 0.0, f64::from(at / 3) * cell]).collect(),
        triangles: corners.flat_map(|at| [[at, at + 3, at + 4], [at, at + 4, at + 1]]).collect(),
        attributes: [("paint".into(), (0..3 * rows).map(|at| paint(f64::from(at / 3) * cell / length)).collect())]
            .into(),
        ..MeshArrays::default()
    };
    let mut scene = Scene::from_toml(&format!("[[cloth]]\ngrid = {{}}\n{keys}")).unwrap().description().unwrap();
    scene.cloth[0].grid = None;
    scene.cloth[0].mesh = Some(mesh.into());
    scene
}

fn started(scene: &Description, backend: BackendKind) -> Run {
    Run(Simulation::from_description(scene, backend).unwrap())
}

#[test]
fn a_hanging_strip_stretches_as_its_painted_stiffness_and_weight_say() {
    let keys = "rotation = [90, 0, 0]\npins = [0, 1, 2]\nstretch = 200\nbend = 0\nself_collision = false\n\
                maps = { stretch = 'paint', stretch_range = [2, 1], density = 'paint', density_range = [1, 3] }";
    let mut scene = strip(keys, 1.0, 9, |along| along);
    scene.world.drag = 30.0;
    // At s from the top, the weight below is ρ g (2 - s - s²) = ρ g (2 + s)(1 - s), and the modulus is 200 (2 - s).
    let wanted = DENSITY * G / 200.0 * (3.5 - 4.0 * 2_f64.ln());
    for backend in BACKENDS {
        assert_near(-mean(&started(&scene, backend).steps(40).x()[24..]).y - 1.0, wanted, 0.02);
    }
}

#[test]
fn a_cantilever_sags_as_its_painted_rigidity_says() {
    let keys = "pins = [0, 1, 2, 3, 4, 5]\nbend = 0.05\nself_collision = false\nmaps = { bend = 'paint' }";
    let rigidity = |along: f64| 1.0 - 0.8 * along;
    let mut scene = strip(keys, 0.28, 8, rigidity);
    scene.world.drag = 30.0;
    // Each row turns by its moment, ρ g a² / 2 with a the length beyond it, times its width over its rigidity.
    let sag = |row: f64| DENSITY * G * (0.28 - 0.04 * row).powi(3) / 2.0 * 0.04 / (0.05 * rigidity(row / 7.0));
    let wanted: f64 = (1..7).map(f64::from).map(sag).sum();
    for backend in BACKENDS {
        assert_near(-mean(&started(&scene, backend).steps(40).x()[21..]).y, wanted, 0.05);
    }
}

#[test]
fn one_stiff_or_light_band_gets_the_substeps_of_a_cloth_that_is_all_like_it() {
    let substeps = |keys: &str| {
        let scene = strip(keys, 4.0, 201, |along| f64::from((0.5..0.506).contains(&along)));
        f64::from(started(&scene, BackendKind::Cpu).0.substeps())
    };
    for (plain, painted, all) in [
        ("stretch = 100", "stretch = 'paint', stretch_range = [1, 16]", "stretch = 1600"),
        ("stretch = 100", "density = 'paint', density_range = [1, 0.0625]", "stretch = 100\ndensity = 0.0125"),
        ("bend = 0.01", "bend = 'paint', bend_range = [1, 16]", "bend = 0.16"),
    ] {
        let with_band = substeps(&format!("{plain}\nmaps = {{ {painted} }}"));
        assert!(with_band > 2.0 * substeps(plain) && with_band <= 1.1 * substeps(all), "{painted}: {with_band}");
    }
}

#[test]
fn vertex_colours_pin_where_they_are_full() {
    let mesh = "v 0 0 0 1 0 0\nv 1 0 0 0.9961 0 0\nv 1 0 1 0 1 0\nv 0 0 1 0 0 0\nf 1 4 3 2";
    let folder = Folder::with(&[("m.obj", mesh), ("s.toml", "[[cloth]]\nmesh = 'm.obj'\nmaps.pin = 'red'")]);
    let mut run = Run(Simulation::new(&Scene::load(folder.path("s.toml")).unwrap(), BackendKind::Cpu).unwrap());
    assert_eq!(Vec::from_iter(run.steps(5).x().iter().map(|point| point.y == 0.0)), [true, true, false, false]);
    let said = folder.muslin("check s.toml --set cloth.0.maps.pin=weight", 2).1;
    assert!(said.contains("no attribute `weight`; the choices are `blue`, `green`, `red`"), "{said}");
}

#[test]
fn a_map_that_cannot_be_used_is_refused_by_its_key() {
    for (keys, value, key, cause) in [
        ("maps.pin = 'paint'", 2.0, "maps.pin", "`paint` is 2 at vertex 3"),
        ("maps.density = 'paint'", 0.0, "maps.density", "`density_range = [0.1, 1]`"),
        ("maps.bend = 'paint'", -1.0, "maps.bend", "multiplies `bend` by -1"),
        ("maps.bend = 'paint'", f64::NAN, "maps.bend", "no value at vertex 3"),
        ("maps.stretch = 'paint'", 1.0, "maps.stretch", "does not stretch"),
    ] {
        let scene = strip(keys, 1.0, 2, |along| if along > 0.0 { value } else { 1.0 });
        let Err(Error::Key(wrong)) = Simulation::from_description(&scene, BackendKind::Cpu) else { panic!("{keys}") };
        assert!(wrong.key == format!("cloth.0.{key}") && wrong.cause.contains(cause), "{wrong:?}");
    }
}

#[test]
fn pin_vertices_go_by_the_file_and_other_numbers_that_do_not_get_a_warning() {
    let load = |keys: &str| {
        let folder = Folder::with(&[("m.obj", SPLIT), ("s.toml", &format!("[[cloth]]\nmesh = 'm.obj'\n{keys}"))]);
        Simulation::new(&Scene::load(folder.path("s.toml")).unwrap(), BackendKind::Cpu)
    };
    let mut run = Run(load("pin_vertices = [4, 6]").unwrap());
    assert_eq!(Vec::from_iter(run.steps(5).x().iter().map(|point| point.y == 0.0)), [true, false, false, true]);
    assert!(run.0.warnings().all(|warning| !warning.contains("pin_vertices")));
    assert!(load("pin_vertices = [7]").err().unwrap().to_string().contains("the mesh has 7 vertices"));

    for (keys, wanted) in [
        ("pin_vertices = [0]", "vertex 0 is in no face"),
        ("pins = [3]", "is the file's vertex 6, counted from 0; to pin by the file's own numbers, use `pin_vertices`"),
        ("[[link]]\nfrom = ['cloth0', 1]\nanchor = [0, 1, 0]", "for the file's vertex 1, write 0"),
        ("[[seam]]\nfrom = ['cloth0', [0]]\nto = ['cloth0', [2]]", "vertex 2 of `cloth0` is the file's vertex 3"),
    ] {
        let said = Vec::from_iter(load(keys).unwrap().warnings().map(String::from)).join("\n");
        assert!(said.contains(wanted), "{said}");
    }
}
