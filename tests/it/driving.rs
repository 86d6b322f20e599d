//! A program that moves colliders and pins, changes the scene, and goes back to snapshots.

use glam::{DQuat, DVec3, Mat4, Vec3};
use muslin::description::{Collider, Description, MeshArrays, Shape};
use muslin::{Attachment, BackendKind, Error, Pose, Scene, Simulation};

use crate::support::{BACKENDS, Folder, G, Run, assert_near, farthest, on_each_backend};

const DT: f64 = 1.0 / 60.0;
const SHEET: &str = "[[cloth]]\nname = 'sheet'\ngrid = { size = [0.4, 0.4], vertices = [6, 6] }\npins = [0, 5]\n";

fn description(text: &str) -> Description {
    Scene::from_toml(text).unwrap().description().unwrap()
}

fn message<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
    outcome.unwrap_err().to_string()
}

/// A ball on a tray of two triangles. The tray's left side is on joint 0, and its right side on joint 1.
fn ball_on_a_tray() -> Description {
    let mesh = MeshArrays {
        positions: vec![[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0], [-1.0, 0.0, 1.0]],
        triangles: vec![[0, 2, 1], [0, 3, 2]],
        joints: [0, 1, 1, 0].map(|joint| [joint, 0, 0, 0]).into(),
        weights: vec![[1.0, 0.0, 0.0, 0.0]; 4],
        ..MeshArrays::default()
    };
    let tray = Collider { shape: Some(Shape::Mesh), mesh: Some(mesh.into()), friction: 0.0, ..Collider::default() };
    let collider = vec![Collider { name: Some("tray".into()), deformable: true, kinematic: true, ..tray }];
    Description { collider, ..description("[[particles]]\npositions = [[0.1, 0.05, 0.3]]\nradius = 0.05") }
}

#[test]
fn a_bat_that_a_program_swings_sends_a_ball_off_at_twice_its_speed() {
    let text = "world.gravity = [0, 0, 0]\nparticles = [{ positions = [[1, 0, 0]], radius = 0.05 }]
        collider = [{ name = 'bat', shape = 'box', kinematic = true, restitution = 1 }]";
    for mut run in on_each_backend(text) {
        for step in 1..=20 {
            run.0.set_pose("bat", Pose::at([3.0 * DT * f64::from(step), 0.0, 0.0])).unwrap();
            run.steps(1);
        }
        assert_near(run.v()[0].x, 6.0, 1e-3);
        assert_near(run.steps(5).0.pose("bat").unwrap().position[0], 1.0, 1e-9);
    }
}

#[test]
fn a_pose_turns_the_pins_that_follow_the_collider() {
    let text = format!(
        "{SHEET}pins_follow = 'rail'\n[[collider]]\nname = 'rail'\nshape = 'sphere'\nradius = 0.01\nposition = [0, 1, 0]\nkinematic = true"
    );
    for mut run in on_each_backend(&text) {
        let arm = run.x()[0] - DVec3::Y;
        for step in 1..=20 {
            let rotation = DQuat::from_rotation_y(0.05 * f64::from(step)).into();
            run.0.set_pose("rail", Pose { position: [0.0, 1.0, 0.0], rotation }).unwrap();
            run.steps(1);
        }
        assert!(run.x()[0].distance(DVec3::Y + DQuat::from_rotation_y(1.0) * arm) < 1e-6);
    }
}

#[test]
fn vertices_that_rise_evenly_lift_a_ball_at_their_speed() {
    for backend in BACKENDS {
        let mut run = Run(Simulation::from_description(&ball_on_a_tray(), backend).unwrap());
        for step in 1..=30 {
            let y = 0.01 * step as f32;
            run.0.set_vertices("tray", &[[-1.0, y, -1.0], [1.0, y, -1.0], [1.0, y, 1.0], [-1.0, y, 1.0]]).unwrap();
            run.steps(1);
        }
        assert_near(run.x()[0].y, 0.35, 1e-3);
        assert_near(run.v()[0].y, 0.6, 1e-2);
        // The tray stops, and the ball falls back onto it.
        assert_near(run.steps(30).x()[0].y, 0.35, 1e-3);
    }
}

#[test]
fn a_joint_that_tilts_a_tray_makes_a_ball_slide_as_on_a_slope() {
    for backend in BACKENDS {
        let mut run = Run(Simulation::from_description(&ball_on_a_tray(), backend).unwrap());
        let joints = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y * 0.2)].map(|each| each.to_cols_array_2d());
        run.0.set_joints("tray", &joints).unwrap();
        let early = run.steps(20).v()[0].length();
        assert_near((run.steps(10).v()[0].length() - early) / (10.0 * DT), G * 0.1_f64.atan().sin(), 1e-2);
        assert_eq!(run.0.joints("tray").unwrap(), joints);
    }
}

#[test]
fn the_joints_of_a_clip_given_by_hand_move_a_figure_as_the_clip_does() {
    let figure = |keys: &str| {
        let badge =
            "[[cloth]]\ngrid = { size = [0.02, 0.02], vertices = [2, 2] }\nposition = [0.1, 0.3, 0.2]\npins = [0]";
        let figure = "name = 'figure'\nshape = 'mesh'\nmannequin.spacing = 0.04\nscale = 0.9\ndeformable = true";
        let text = format!("{badge}\npins_follow = 'figure'\n[[collider]]\n{figure}\n{keys}");
        Run(Simulation::new(&Scene::from_toml(&text).unwrap(), BackendKind::Cpu).unwrap())
    };
    let [mut played, mut driven] = ["animation = 'walk'"; 2].map(figure);
    let start = played.x()[0];
    // The first pose that is set stops the clip.
    driven.0.set_joints("figure", &played.0.joints("figure").unwrap()).unwrap();
    driven.steps(3);
    assert!(driven.x()[0].distance(start) < 1e-5);
    for _ in 0..15 {
        driven.0.set_joints("figure", &played.steps(1).0.joints("figure").unwrap()).unwrap();
        assert!(driven.steps(1).x()[0].distance(played.x()[0]) < 1e-5);
    }
    assert!(played.x()[0].distance(start) > 0.05);
}

#[test]
fn a_pin_reaches_its_target_in_one_step_at_an_even_speed_and_stays() {
    for mut run in on_each_backend(SHEET) {
        let goal = run.x()[5] + DVec3::new(-0.01, 0.02, 0.0);
        run.0.set_pin_targets("sheet", &[(5, goal.into())]).unwrap();
        assert!(run.steps(1).x()[5].distance(goal) < 1e-7);
        assert_near(run.v()[5].y, 0.02 / DT, 1e-3);
        assert!(run.steps(2).x()[5].distance(goal) < 1e-7 && run.v()[5] == DVec3::ZERO);
    }
}

#[test]
fn a_weight_under_a_pin_that_accelerates_hangs_at_the_angle_of_the_two_accelerations() {
    let text = "[[rope]]\nname = 'line'\npoints = [[0, 0, 0], [-0.3, -0.4, 0]]\npins = [0]";
    for mut run in on_each_backend(text) {
        for step in 1..=40 {
            let time = DT * f64::from(step);
            run.0.set_pin_targets("line", &[(0, [0.75 * G * time * time / 2.0, 0.0, 0.0])]).unwrap();
            run.steps(1);
        }
        let x = run.x();
        assert!((x[x.len() - 1] - x[0]).distance(DVec3::new(-0.3, -0.4, 0.0)) < 0.01, "{x:?}");
    }
}

#[test]
fn what_cannot_be_driven_is_refused_by_name_and_changes_nothing() {
    let mut scene = ball_on_a_tray();
    scene.cloth = description(SHEET).cloth;
    scene.collider.push(Collider { shape: Some(Shape::Plane), position: [0.0, -1.0, 0.0], ..Collider::default() });
    let [mut run, mut untouched] =
        [(); 2].map(|()| Run(Simulation::from_description(&scene, BackendKind::Cpu).unwrap()));
    let simulation = &mut run.0;
    let transposed = Mat4::from_translation(Vec3::X).transpose().to_cols_array_2d();
    for (outcome, wanted) in [
        (simulation.set_pose("trey", Pose::at([0.0; 3])), "did you mean `tray`"),
        (simulation.set_pose("collider1", Pose::at([0.0; 3])), "`kinematic = true`"),
        (simulation.set_pose("tray", Pose::at([f64::NAN; 3])), "position: it must be finite"),
        (simulation.set_pose("tray", Pose { position: [0.0; 3], rotation: [0.0; 4] }), "rotation: a quaternion"),
        (simulation.set_vertices("collider1", &[]), "`deformable = true`"),
        (simulation.set_vertices("tray", &[[0.0; 3]]), "vertices: `tray` has 4 vertices, not 1"),
        (simulation.set_vertices("tray", &[[f32::INFINITY; 3]; 4]), "vertices.0: a position must be finite"),
        (simulation.set_joints("tray", &[]), "joints: `tray` has 2 joints, not 0"),
        (simulation.set_joints("tray", &[transposed; 2]), "joints.0: a matrix's last row"),
        (
            simulation.set_pin_targets("sheet", &[(0, [1.0; 3]), (1, [0.0; 3])]),
            "targets.1: particle 1 of `sheet` is not pinned",
        ),
        (simulation.set_pin_targets("sheet", &[(36, [0.0; 3])]), "has no particle 36"),
        (simulation.set_pin_targets("sheet", &[(0, [1.0; 3]); 2]), "has a target already"),
        (simulation.edit(|scene| scene.cloth[0].pins.push(99)), "cloth.0.pins"),
        (simulation.remove("shet"), "did you mean `sheet`"),
    ] {
        let said = message(outcome);
        assert!(said.contains(wanted), "{said}");
    }
    assert_eq!(run.steps(3).0.hash().unwrap(), untouched.steps(3).0.hash().unwrap());

    scene.collider[0].deformable = false;
    assert!(message(Simulation::from_description(&scene, BackendKind::Cpu)).starts_with("collider.0.mesh.joints"));
}

#[test]
fn bodies_that_are_added_and_removed_leave_the_others_on_their_way() {
    let text = "particles = [{ positions = [[1, 0, 0]] }, { positions = [[2, 0, 0]] }]";
    for (mut run, mut undisturbed) in on_each_backend(text).zip(on_each_backend(text)) {
        let sheet = description(SHEET).cloth;
        run.steps(10).0.edit(|scene| scene.cloth = sheet).unwrap();
        assert!(run.x_of("sheet").iter().all(|vertex| vertex.y == 0.0));
        run.steps(10).0.remove("particles0").unwrap();
        assert!(run.0.bodies().eq(["particles1", "sheet"]));
        assert!(farthest(&run.steps(10).x_of("particles1"), &undisturbed.steps(30).x_of("particles1")) < 1e-5);
    }
}

#[test]
fn an_edit_keeps_all_that_was_set_and_puts_a_new_cape_where_its_collider_has_gone() {
    let text = format!("{SHEET}[[collider]]\nname = 'hero'\nshape = 'sphere'\nposition = [0, -3, 0]\nkinematic = true");
    for mut run in on_each_backend(&text) {
        let pin = run.x()[0];
        let mut control = run.0.control();
        control.gravity = [0.0; 3];
        control.attachments.push(Attachment { body: "sheet".into(), targets: vec![(35, [0.0; 3])], reach: 0.01 });
        run.0.set_control(control.clone()).unwrap();
        run.0.set_pose("hero", Pose::at([2.0, -3.0, 0.0])).unwrap();
        run.steps(1).0.set_pin_targets("sheet", &[(0, (pin + 0.01).into())]).unwrap();

        let cape = description(&format!("{}pins_follow = 'hero'", SHEET.replace("sheet", "cape"))).cloth;
        run.0.edit(|scene| drop(scene.cloth.splice(..0, cape))).unwrap();
        assert_eq!((run.0.control(), run.0.pose("hero").unwrap()), (control, Pose::at([2.0, -3.0, 0.0])));
        assert!(run.x_of("cape")[0].distance(pin + DVec3::X * 2.0) < 1e-6);
        assert!(run.steps(1).x_of("sheet")[0].distance(pin + 0.01) < 1e-6);
        assert!(message(run.0.remove("hero")).contains("pins_follow"));
    }
}

#[test]
fn a_snapshot_brings_back_the_bodies_and_all_that_was_set_bit_for_bit() {
    let mut scene = ball_on_a_tray();
    scene.cloth = description(&format!("{SHEET}position = [0, 0.3, 0]")).cloth;
    for backend in BACKENDS {
        let mut run = Run(Simulation::from_description(&scene, backend).unwrap());
        run.steps(5).0.set_pose("tray", Pose::at([0.0, 0.02, 0.0])).unwrap();
        run.0.set_pin_targets("sheet", &[(0, [-0.19, 0.3, -0.2])]).unwrap();
        run.0.set_joints("tray", &[Mat4::from_translation(Vec3::Y * 0.01).to_cols_array_2d(); 2]).unwrap();
        let snapshot = run.0.snapshot().unwrap();
        let wanted = run.steps(10).0.hash().unwrap();
        for is_edited in [false, true] {
            run.0.set_pose("tray", Pose::at([0.0; 3])).unwrap();
            is_edited.then(|| run.0.remove("sheet").unwrap());
            run.steps(2).0.restore(&snapshot).unwrap();
            assert_eq!((run.0.steps(), run.steps(10).0.hash().unwrap()), (5, wanted), "{backend:?}");
        }
    }
}

#[test]
fn a_saved_file_goes_on_as_the_simulation_does() {
    let folder = Folder::with(&[]);
    let scene =
        Scene::from_toml(SHEET).unwrap().with_table("cloth", "{ grid.vertices = [3, 3], position = [2, 0, 0] }");
    let scene = scene.unwrap().with_table("collider", "{ shape = 'plane', position = [0, -0.1, 0], kinematic = true }");
    let scene = scene.unwrap().with("cloth.sheet.bend", "1e-4").unwrap();
    let mut run = Run(Simulation::new(&scene, BackendKind::Cpu).unwrap());
    run.steps(10).0.save(&scene, std::fs::File::create(folder.path("s.muslin")).unwrap()).unwrap();
    let hash = format!("{:016x}", run.steps(5).0.hash().unwrap());
    assert_eq!(folder.json("run s.muslin --steps 5 --backend cpu")["hash"], hash);

    let saved = Scene::load(folder.path("s.muslin")).unwrap();
    assert_eq!(Simulation::new(&saved.with("world.drag", "1").unwrap(), BackendKind::Cpu).unwrap().steps(), 10);
    assert!(message(saved.with("cloth.0.position", "[1, 1, 1]")).contains("cannot be changed here"));
    assert!(message(run.0.save(&Scene::from_toml(SHEET).unwrap(), Vec::new())).contains("not made from this scene"));
    run.0.set_pose("collider0", Pose::at([0.0; 3])).unwrap();
    assert!(message(run.0.save(&scene, Vec::new())).contains("that a program has moved"));
}

#[test]
fn the_normals_of_a_tube_point_straight_out_and_a_copy_interpolates_in_a_line() {
    for mut run in
        on_each_backend("[[cloth]]\nname = 'tube'\nlathe = { profile = [[0.2, 0.4], [0.2, 0]], spacing = 0.05 }")
    {
        let before = run.0.mesh("tube").unwrap();
        let after = run.steps(6).0.mesh("tube").unwrap();
        for (position, normal) in before.positions().chunks(3).zip(before.normals().chunks(3)) {
            assert!(Vec3::from_slice(normal).dot(Vec3::from_slice(position).with_y(0.0).normalize()) > 0.99);
        }
        let fallen = before.positions()[1] - after.interpolated(&before, 0.25).positions()[1];
        assert_near(fallen.into(), 0.25 * G * 0.01 / 2.0, 1e-2);
        assert_eq!(before.indices(), run.0.triangles("tube").unwrap().as_flattened());
    }
}
