//! Colliders that deform: by a glTF clip, a PC2 file or a sequence of meshes.

use base64::Engine;
use glam::{DQuat, DVec3};
use muslin::{Scene, Simulation};
use serde_json::{Value, json};

use crate::support::{BACKENDS, Folder, G, Run, assert_near, farthest, mean};

const SQUARE: [[f32; 3]; 4] = [[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0], [-1.0, 0.0, 1.0]];
const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]\n";
const CACHED: &str = "[[collider]]\nname = 'figure'\nshape = 'mesh'\nmesh = 'square.obj'\ncache = 'square.pc2'\n";
const ANIMATED: &str = "[[collider]]\nname = 'figure'\nshape = 'mesh'\nmesh = 'square.gltf'\n";
/// It rides 0.1 m over the square.
const RIDER: &str = "[[particles]]\npositions = [[0.5, 0.1, 0.25]]\npins = [0]\npins_follow = 'figure'\n";

fn obj(points: [[f32; 3]; 4]) -> String {
    points.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat() + "f 4 3 2 1\n"
}

fn pc2(samples: &[Vec<[f32; 3]>], frames_a_sample: f32) -> Vec<u8> {
    let header = [1, samples[0].len() as u32, 0, frames_a_sample.to_bits(), samples.len() as u32];
    [&b"POINTCACHE2\0"[..], bytemuck::cast_slice(&header), bytemuck::cast_slice(&samples.concat())].concat()
}

/// The square, with a cache of one second in which each corner is at `place(corner, time)`.
fn with_cache(place: impl Fn(DVec3, f64) -> DVec3) -> Folder {
    let sample = |frame| SQUARE.map(|at| place(at.map(f64::from).into(), f64::from(frame) / 24.0).as_vec3().into());
    let folder = Folder::with(&[("square.obj", &obj(SQUARE))]);
    let samples = Vec::from_iter((0..=24).map(|frame| sample(frame).to_vec()));
    std::fs::write(folder.path("square.pc2"), pc2(&samples, 1.0)).unwrap();
    folder
}

fn runs(folder: &Folder, text: &str) -> impl Iterator<Item = Run> + use<> {
    std::fs::write(folder.path("s.toml"), text).unwrap();
    let scene = Scene::load(folder.path("s.toml")).unwrap();
    BACKENDS.into_iter().map(move |backend| Run(Simulation::new(&scene, backend).unwrap()))
}

/// The square in centimetres, skinned to a joint under a node that scales it. It has a morph target that lifts it 1 m.
/// Its one clip has one channel, with keyframes at 0 and at 1 s.
pub fn with_clip(node: u32, path: &str, interpolation: &str, values: &[f32]) -> Folder {
    let (mut accessors, mut views, mut bytes) = (Vec::<Value>::new(), Vec::<Value>::new(), Vec::<u8>::new());
    let mut store = |kind: &str, width: usize, numbers: &[f32]| {
        views.push(json!({ "buffer": 0, "byteOffset": bytes.len(), "byteLength": 4 * numbers.len() }));
        bytes.extend(bytemuck::cast_slice(numbers));
        let count = numbers.len() / width;
        accessors.push(json!({ "bufferView": views.len() - 1, "componentType": 5126, "type": kind, "count": count }));
        accessors.len() - 1
    };
    let corners = [3, 2, 1, 3, 1, 0].map(|corner: usize| SQUARE[corner].map(|each| 100.0 * each));
    let attributes = json!({
        "POSITION": store("VEC3", 3, corners.as_flattened()),
        "JOINTS_0": store("VEC4", 4, &[0.0; 24]),
        "WEIGHTS_0": store("VEC4", 4, &[1.0, 0.0, 0.0, 0.0].repeat(6)),
    });
    let targets = json!([{ "POSITION": store("VEC3", 3, &[0.0, 100.0, 0.0].repeat(6)) }]);
    let (kind, width) = match path {
        "weights" => ("SCALAR", 1),
        "rotation" => ("VEC4", 4),
        _ => ("VEC3", 3),
    };
    let sampler = json!({ "input": store("SCALAR", 1, &[0.0, 1.0]), "output": store(kind, width, values), "interpolation": interpolation });
    let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
    let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(&bytes));
    let file = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0, 2] }], "skins": [{ "joints": [1] }],
        "nodes": [{ "scale": [0.01, 0.01, 0.01], "children": [1] }, {}, { "mesh": 0, "skin": 0 }],
        "meshes": [{ "primitives": [{ "attributes": attributes, "targets": targets }] }],
        "animations": [{ "name": "Wave", "samplers": [sampler], "channels": [channel] }],
        "accessors": accessors, "bufferViews": views, "buffers": [{ "uri": uri, "byteLength": bytes.len() }],
    });
    Folder::with(&[("square.gltf", &file.to_string())])
}

#[test]
fn a_pin_rides_a_skin_and_a_morph_target_under_each_interpolation() {
    let start = DVec3::new(0.5, 0.1, 0.25);
    let turn = DQuat::from_rotation_z(1.0).as_quat().to_array();
    let turning = with_clip(1, "rotation", "LINEAR", &[[0.0, 0.0, 0.0, 1.0], turn].concat());
    // Tangents of 0 and 2 make the spline t².
    let morphing = with_clip(2, "weights", "CUBICSPLINE", &[0.0, 0.0, 0.0, 2.0, 1.0, 2.0]);
    let jumping = with_clip(1, "translation", "STEP", &[0.0, 0.0, 30.0, 0.0, 0.0, 50.0]);
    for (folder, keys, exact) in [
        (&turning, "animation = 'Wave'", DQuat::from_rotation_z(0.25) * start),
        (&turning, "animation = 0\nspeed = 2", DQuat::from_rotation_z(0.5) * start),
        (&turning, "animation = 0\nspeed = 8\nloop = false", DQuat::from_rotation_z(1.0) * start),
        (&turning, "", start),
        (&morphing, "animation = 0", start + DVec3::Y / 16.0),
        (&jumping, "animation = 0", start),
    ] {
        for mut run in runs(folder, &format!("{RIDER}{ANIMATED}{keys}")) {
            assert!(run.steps(15).x()[0].distance(exact) < 2e-6, "{keys}: {}, not {exact}", run.x()[0]);
        }
    }
}

#[test]
fn a_figure_eases_from_its_default_pose_into_its_clip_in_the_pre_roll() {
    let folder = with_clip(1, "translation", "LINEAR", &[0.0, 0.0, 30.0, 0.0, 0.0, 50.0]);
    let rope = "[[rope]]\npoints = [[0.5, 0.1, 0.25], [0.5, 0.2, 0.25]]\npins = [0]\npins_follow = 'figure'\n";
    for mut run in runs(&folder, &format!("time.pre_roll = 0.5\n{rope}{ANIMATED}animation = 0")) {
        assert!(run.0.time() == 0.0 && run.x()[0].distance(DVec3::new(0.5, 0.1, 0.55)) < 2e-6, "{}", run.x()[0]);
        assert_near(run.steps(30).x()[0].z, 0.65, 1e-5);
    }
}

#[test]
fn a_cache_that_travels_goes_on_from_its_end_and_another_fades_back_without_a_jump() {
    for mut run in runs(&with_cache(|at, time| at + DVec3::X * time), &format!("{RIDER}{CACHED}")) {
        assert_near(run.steps(150).x()[0].x, 3.0, 1e-5);
    }
    for mut run in runs(&with_cache(|at, time| at * (1.0 + time)), &format!("{RIDER}{CACHED}")) {
        let path = Vec::from_iter((0..130).map(|_| run.steps(1).x()[0].x));
        assert!(path.windows(2).all(|pair| 60.0 * (pair[1] - pair[0]).abs() < 1.0), "{path:?}");
        assert_near(path[59], 1.0, 1e-5);
    }
}

#[test]
fn a_stretching_belt_drags_a_particle_as_coulombs_law_says() {
    // The belt's speed at x is x / (1 + t), so the particle slips until it has caught up, and then rides.
    let text = format!("[[particles]]\npositions = [[0.8, 0.01, 0]]\n{CACHED}friction = 0.5");
    for mut run in runs(&with_cache(|at, time| at.with_x(at.x * (1.0 + time))), &text) {
        assert_near(run.steps(6).v()[0].x, 0.5 * G * 0.1, 0.01);
        assert_near(run.steps(42).v()[0].x, run.x()[0].x / 1.8, 1e-3);
    }
}

#[test]
fn a_thin_deforming_bat_hits_a_ball_at_one_plus_restitution_times_its_speed() {
    let text =
        format!("{WEIGHTLESS}[[particles]]\nradius = 0.001\npositions = [[0.2, 1.3, 0.1]]\n{CACHED}restitution = 0.5");
    for mut run in runs(&with_cache(|at, time| at + DVec3::Y * 30.0 * time), &text) {
        assert_near(run.steps(6).v()[0].y, 45.0, 1e-3);
    }
}

#[test]
fn the_edges_and_corners_of_a_deforming_mesh_lift_and_carry_cloth_whose_vertices_miss_it() {
    let folder = with_cache(|at, time| at * 0.15 + DVec3::new(0.1, 0.3, 0.0) * time);
    let cloth = "[[cloth]]\ngrid = { size = [0.4, 0.4], vertices = [2, 2] }\nbend = 1\nposition = [0, 0.002, 0]\n";
    for mut run in runs(&folder, &format!("{cloth}{CACHED}friction = 1")) {
        let speed = mean(&run.steps(40).v());
        assert!(speed.distance(DVec3::new(0.1, 0.3, 0.0)) < 0.02, "{speed}");
        assert!((mean(&run.x()).y - 0.202).abs() < 0.004, "{:?}", run.x());
    }
}

#[test]
fn a_sequence_of_meshes_plays_as_a_cache_does_and_a_snapshot_holds_either() {
    let lifted = |frame: u16| SQUARE.map(|[x, _, z]| [x, f32::from(frame * frame) / 64.0, z]);
    let folder = Folder::with(&[("square.obj", &obj(SQUARE))]);
    (0..6).for_each(|nth| std::fs::write(folder.path(&format!("f_{:03}.obj", 8 + 2 * nth)), obj(lifted(nth))).unwrap());
    std::fs::write(folder.path("square.pc2"), pc2(&Vec::from_iter((0..6).map(|nth| lifted(nth).to_vec())), 2.0))
        .unwrap();
    let mut ends = Vec::new();
    for cache in ["square.pc2", "f_008.obj"] {
        let text = format!("{RIDER}{}fps = 12", CACHED.replace("square.pc2", cache));
        ends.extend(runs(&folder, &text).map(|mut run| run.steps(30).x()[0]));
        let whole = folder.json("run s.toml --backend cpu --steps 30");
        folder.json("run s.toml --backend cpu --steps 10 --save s.muslin");
        let elsewhere = Folder::with(&[]);
        std::fs::copy(folder.path("s.muslin"), elsewhere.path("s.muslin")).unwrap();
        assert_eq!(elsewhere.json("run s.muslin --backend cpu --steps 20")["hash"], whole["hash"]);
    }
    assert!(farthest(&ends, &[DVec3::new(0.5, 0.1 + 9.0 / 64.0, 0.25); 6]) < 1e-6, "{ends:?}");
}

#[test]
fn a_bad_clip_or_cache_is_refused_by_name() {
    let folder = with_clip(1, "scale", "LINEAR", &[1.0; 6]);
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path(name), bytes).unwrap();
    let good = pc2(&[SQUARE.to_vec(), SQUARE.to_vec()], 1.0);
    ["square.obj", "f1.obj", "f2.obj", "f4.obj", "g1.obj"].iter().for_each(|name| write(name, obj(SQUARE).as_bytes()));
    write("g2.obj", format!("v 0 0 0\n{}", obj(SQUARE)).as_bytes());
    write("three.pc2", &pc2(&[SQUARE[..3].to_vec()], 1.0));
    write("cut.pc2", &good[..good.len() - 12]);
    write("nan.pc2", &pc2(&[SQUARE.to_vec(), vec![[f32::NAN; 3]; 4]], 1.0));
    write("z_up.pc2", &pc2(&[SQUARE.map(|[x, y, z]| [x, -z, y]).to_vec()], 1.0));
    write("cm.pc2", &pc2(&[SQUARE.map(|at| at.map(|each| 100.0 * each)).to_vec()], 1.0));
    let cached = |name: &str| CACHED.replace("square.pc2", name);
    for (text, status, message) in [
        (format!("{ANIMATED}animation = 'run'"), 2, "s.toml:9:1: there is no clip `run`; the mesh has 0 `Wave`"),
        (format!("{ANIMATED}animation = 1"), 2, "there is no clip 1"),
        (ANIMATED.replace("gltf", "obj") + "animation = 0", 2, "this mesh has none"),
        (cached("three.pc2"), 2, "three.pc2: it has 3 points, and `square.obj` has 4 vertices"),
        (cached("cut.pc2"), 2, "its header gives 2 samples, and its length is that of 1.75; is it cut off?"),
        (cached("nan.pc2"), 2, "nan.pc2: sample 1 has a number that is not finite"),
        (cached("none.pc2"), 2, "s.toml:9:1: cannot read"),
        (cached("f1.obj"), 2, "the sequence has a gap: `f3.obj` is missing"),
        (cached("g1.obj"), 2, "g2.obj: it has 5 points"),
        (cached("cm.pc2").replace("mesh = 'square.obj'", "mannequin = {}"), 2, "the vertices of a `mesh` file"),
        (cached("z_up.pc2"), 0, "the cache seems to have Z up"),
        (cached("cm.pc2"), 0, "export both in the same units"),
    ] {
        write("s.toml", format!("{RIDER}{text}").as_bytes());
        let said = folder.muslin("run s.toml --steps 0 --backend cpu", status).1;
        assert!(said.contains(message), "{said}");
    }
}
