//! A program that fills in its own scene, and drives it.

use glam::DVec3;
use muslin::description::{Cloth, Collider, Description, MeshArrays, MeshSource, Particles, Shape};
use muslin::{Attachment, BackendKind, Control, Error, Scene, Simulation, WindZone};

use crate::support::{BACKENDS, Folder, G, Run, assert_near, on_each_backend};

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]";

fn square() -> MeshArrays {
    let positions = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1.0], [0.0, 0.0, 1.0]];
    MeshArrays { positions, triangles: vec![[0, 2, 1], [0, 3, 2]], ..MeshArrays::default() }
}

fn with_mesh(mesh: MeshArrays) -> Description {
    let cloth = Cloth { mesh: Some(mesh.into()), pins: vec![0], ..Cloth::default() };
    Description { cloth: vec![cloth], ..Description::default() }
}

fn key_of<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
    match outcome {
        Err(Error::Key(diagnostic)) => diagnostic.key,
        other => panic!("{other:?}"),
    }
}

fn control(run: &mut Run, change: impl FnOnce(&mut Control)) -> Result<(), Error> {
    let mut control = run.0.control();
    change(&mut control);
    run.0.set_control(control)
}

#[test]
fn a_description_gives_the_hash_of_the_same_scene_as_a_file() {
    let obj = "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf 1 3 2\nf 1 4 3";
    let folder = Folder::with(&[("m.obj", obj), ("s.toml", "[[cloth]]\nmesh = 'm.obj'\npins = [0]")]);
    let scene = Scene::load(folder.path("s.toml")).unwrap();
    let mut read = scene.description().unwrap();
    let Some(MeshSource::Arrays(mesh)) = &mut read.cloth[0].mesh else { panic!("the mesh was not read") };
    assert!(std::sync::Arc::make_mut(mesh).file.take().is_some());
    assert_eq!(read, with_mesh(square()));
    for backend in BACKENDS {
        let [from_file, from_code] =
            [Simulation::new(&scene, backend), Simulation::from_description(&with_mesh(square()), backend)];
        assert_eq!(
            Run(from_file.unwrap()).steps(10).0.hash().unwrap(),
            Run(from_code.unwrap()).steps(10).0.hash().unwrap()
        );
    }
}

#[test]
fn a_wrong_description_is_refused_by_its_key() {
    type Mistake = fn(&mut Description, &mut MeshArrays);
    let mistakes: [(&str, Mistake); 13] = [
        ("time.substeps", |scene, _| scene.time.substeps = 0.into()),
        ("time.dt", |scene, _| scene.time.dt = -1.0),
        ("world.gravity.1", |scene, _| scene.world.gravity[1] = f64::NAN),
        ("cloth.0.density", |scene, _| scene.cloth[0].density = Some(0.0)),
        ("cloth.0.pins.0", |scene, _| scene.cloth[0].pins = vec![4]),
        ("particles.0", |scene, _| scene.particles.push(Particles::default())),
        ("collider.0.radius", |scene, _| {
            scene.collider.push(Collider { shape: Some(Shape::Box), radius: Some(1.0), ..Collider::default() })
        }),
        ("collider.0.mesh", |scene, _| {
            scene.collider.push(Collider {
                shape: Some(Shape::Mesh),
                mesh: Some(MeshSource::File("a.obj".into())),
                ..Collider::default()
            })
        }),
        ("cloth.0.mesh.triangles.1", |_, mesh| mesh.triangles[1][2] = 9),
        ("cloth.0.mesh.triangles.0", |_, mesh| mesh.triangles[0] = [0, 1, 1]),
        ("cloth.0.mesh.positions.4", |_, mesh| mesh.positions.push([5.0; 3])),
        ("cloth.0.mesh.uvs", |_, mesh| mesh.uvs.push(Default::default())),
        ("cloth.0.mesh.groups.hem", |_, mesh| drop(mesh.groups.insert("hem".into(), vec![4]))),
    ];
    for (key, mistake) in mistakes {
        let (mut scene, mut mesh) = (with_mesh(square()), square());
        mistake(&mut scene, &mut mesh);
        scene.cloth[0].mesh = Some(mesh.into());
        assert_eq!(key_of(Simulation::from_description(&scene, BackendKind::Cpu)), key);
    }
}

#[test]
fn gravity_that_is_set_between_steps_accelerates_from_then_on() {
    for mut run in on_each_backend(&format!("{WEIGHTLESS}\n[[particles]]\npositions = [[0, 0, 0]]")) {
        run.steps(10);
        control(&mut run, |control| control.gravity = [G, 0.0, 0.0]).unwrap();
        assert_near(run.steps(30).v()[0].x, G * 0.5, 1e-4);
    }
}

#[test]
fn an_attachment_closes_its_gap_at_40_a_second_and_no_faster_than_its_reach_allows() {
    for kind in ["dust", "grain"] {
        let text = format!(
            "{WEIGHTLESS}\ntime.dt = 0.001\n[[particles]]\nname = 'p'\nkind = '{kind}'\npositions = [[0, 0, 0], [0, 1, 0], [0, 2, 0]]\npins = [2]"
        );
        for mut run in on_each_backend(&text) {
            let targets = vec![(0, [0.05, 0.0, 0.0]), (1, [9.0, 1.0, 0.0]), (2, [1.0; 3])];
            control(&mut run, |control| control.attachments.push(Attachment { body: "p".into(), targets, reach: 0.1 }))
                .unwrap();
            let x = run.steps(25).x();
            assert_near(0.05 - x[0].x, 0.05 * (-1.0_f64).exp(), 0.03);
            assert_near(x[1].x, 40.0 * 0.1 * 0.025, 1e-3);
            assert_eq!(x[2], DVec3::new(0.0, 2.0, 0.0));
        }
    }
}

#[test]
fn a_wind_zone_brings_light_and_heavy_things_up_to_its_speed_at_6_a_second() {
    let text =
        format!("{WEIGHTLESS}\n[[particles]]\npositions = [[0, 0, 0], [1, 0, 0], [0, 2, 0]]\nmass = [0.001, 50, 1]");
    for mut run in on_each_backend(&text) {
        let zone = WindZone { through: [0.0; 3], velocity: [3.0, 0.0, 0.0], radius: 1.0 };
        control(&mut run, |control| control.wind_zones.push(zone)).unwrap();
        let v = run.steps(20).v();
        // Twenty implicit steps, each of a tenth. Gusts change the rate a little.
        v[..2].iter().for_each(|v| assert_near(v.x, 3.0 * (1.0 - 1.1_f64.powi(-20)), 0.03));
        assert_eq!(v[2], DVec3::ZERO);
    }
}

#[test]
fn a_wrong_control_is_refused_by_its_key_and_changes_nothing() {
    fn attach(control: &mut Control, body: &str, indices: &[u64], reach: f64) {
        let targets = indices.iter().map(|&index| (index, [0.0; 3])).collect();
        control.attachments.push(Attachment { body: body.into(), targets, reach });
    }
    type Mistake = fn(&mut Control);
    let mistakes: [(&str, Mistake); 8] = [
        ("gravity", |control| control.gravity[0] = f64::INFINITY),
        ("wind", |control| control.wind[0] = 1.0),
        ("attachments.0.body", |control| attach(control, "shirt", &[0], 1.0)),
        ("attachments.0.reach", |control| attach(control, "cloth0", &[0], 0.0)),
        ("attachments.0.targets.1", |control| attach(control, "cloth0", &[0, 4], 1.0)),
        ("attachments.0.targets.2", |control| attach(control, "cloth0", &[1, 2, 1], 1.0)),
        ("attachments", |control| attach(control, "cloth0", &[0; 4097], 1.0)),
        ("wind_zones.0.radius", |control| {
            control.wind_zones.push(WindZone { through: [0.0; 3], velocity: [1.0; 3], radius: -1.0 })
        }),
    ];
    let mut run = Run(Simulation::from_description(&with_mesh(square()), BackendKind::Cpu).unwrap());
    let before = run.0.control();
    for (key, mistake) in mistakes {
        assert_eq!(key_of(control(&mut run, mistake)), key);
        assert_eq!(run.0.control(), before);
    }
}

#[test]
fn a_read_arrives_with_no_wait_and_holds_the_state_of_its_request() {
    let text = "[[cloth]]\nname = 'sheet'\ngrid = { vertices = [8, 8] }\npins = [0]";
    for (mut ahead, mut waiting) in on_each_backend(text).zip(on_each_backend(text)) {
        (0..5).for_each(|_| ahead.0.submit_step().unwrap());
        let pending = ahead.0.request_particles("sheet").unwrap();
        (0..5).for_each(|_| ahead.0.submit_step().unwrap());
        while !pending.is_ready() {
            std::thread::yield_now();
        }
        assert_eq!(pending.wait().unwrap(), waiting.steps(5).0.particles("sheet").unwrap());
    }
}
