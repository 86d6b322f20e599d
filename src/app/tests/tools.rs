//! The tools, the timeline and the twin.

use super::*;
use crate::app::job::Status;
use crate::render::Overlay;

fn pins(window: &Window, body: usize) -> Vec<usize> {
    let body = &session(window).model().bodies[body];
    (0..body.slots as usize).filter(|&index| body.weight(index).is_pinned()).collect()
}

#[test]
fn the_very_particle_under_the_pointer_is_picked_at_any_display_scale() {
    let others = "[[particles]]\nblock = { origin = [0.7, 0, 0], counts = [1, 5, 1], spacing = 0.05 }\n\
                  [[rope]]\npoints = [[-0.7, 0, 0], [-0.7, 0.4, 0]]\nsubdivide = 8";
    for scale in [1.0, 1.5, 2.0] {
        let mut window = window_of(&Scene::from_toml(&format!("{CURTAIN}{others}")).unwrap(), PathBuf::new(), scale);
        window.key_press(Key::Num2);
        frames(&mut window, 2);
        for point in [[0.7, 0.15, 0.0], [0.23, -0.07, 0.0], [-0.5, 0.5, 0.0], [-0.7, 0.26, 0.0]] {
            let at = seen(&window, point);
            tap(&mut window, at);
        }
        assert_eq!([0, 1, 2].map(|body| pins(&window, body)), [vec![3], vec![10, 6 * 11 + 7], vec![5]], "at {scale}");
    }
}

#[test]
fn a_drag_pulls_cloth_or_a_collider_and_on_empty_space_it_orbits() {
    let mut window = window(&format!("{CURTAIN}[[collider]]\nshape = 'sphere'\nradius = 0.1\nposition = [0.9, 0, 0]"));
    let camera = window.state().player.view.camera;
    for (from, moved) in [([0.0, -0.5, 0.0], egui::vec2(60.0, -90.0)), ([0.9, 0.0, 0.0], egui::vec2(0.0, 100.0))] {
        let from = seen(&window, from);
        drag(&mut window, from, from + moved, 40);
        let session = session(&window);
        let ball = session.model().world_from_start(0, &session.step_state, 0.0).transform_point3(DVec3::X * 0.9);
        let now = seen(&window, if moved.y < 0.0 { session.positions("curtain")[115] } else { ball });
        assert!(now.distance(from + moved) < 8.0, "{now} is not {}", from + moved);
    }
    assert_eq!(window.state().player.view.camera, camera);
    drag(&mut window, pos2(400.0, 200.0), pos2(450.0, 200.0), 1);
    assert_ne!(window.state().player.view.camera, camera);
}

#[test]
fn a_rigid_body_is_dragged_by_the_point_that_was_grabbed_and_can_be_pinned_there() {
    let mut window =
        window(&format!("{CURTAIN}[[rigid]]\nshape = 'box'\nsize = [0.2, 0.2, 0.2]\nposition = [0.9, 0, 0]"));
    let from = seen(&window, [0.9, 0.0, 0.1]);
    drag(&mut window, from, from + egui::vec2(0.0, 100.0), 40);
    let pose = session(&window).rigid_motion("rigid0").unwrap().pose;
    let held = DVec3::from(pose.position) + glam::DQuat::from_array(pose.rotation) * DVec3::Z * 0.1;
    assert!(seen(&window, held).distance(from + egui::vec2(0.0, 100.0)) < 8.0, "{held}");
    window.state_mut().player.paused = true;
    window.key_press(Key::Num2);
    frames(&mut window, 2);
    let middle = seen(&window, pose.position);
    tap(&mut window, middle);
    assert_eq!(session(&window).model().rigid.joints.len(), 1);
    frames(&mut window, 30);
    tap(&mut window, middle);
    assert_eq!(session(&window).model().rigid.joints.len(), 0);
}

#[test]
fn the_add_menu_hinges_the_selected_body_and_the_inspector_shows_its_mass() {
    let mut window = window("[[rigid]]\nname = 'crate'\nshape = 'box'\nsize = [0.4, 0.4, 0.4]");
    click(&mut window, "crate rigid");
    click(&mut window, "Mass, kg");
    assert_eq!(window.state().scene().description.rigid[0].mass, Some(32.0));
    click(&mut window, "Add");
    click(&mut window, "Hinge");
    let joint = &window.state().scene().description.joint[0];
    assert_eq!((joint.from.as_deref(), joint.r#type), (Some("crate"), crate::scene::rigid::JointKind::Hinge));
    assert_eq!(window.state().selected().map(|thing| thing.kind), Some("joint"));
}

#[test]
fn each_of_the_other_tools_does_its_work() {
    let mut window = window(CURTAIN);
    let [left, middle, right] = [-0.6, 0.0, 0.6].map(|x| seen(&window, [x, 0.01, 0.0]));
    click(&mut window, "Cut 3");
    drag(&mut window, left, right, 1);
    assert_eq!(session(&window).counts().unwrap(), [132]);
    click(&mut window, "Blow 4");
    drag(&mut window, middle, middle, 10);
    assert!(session(&window).positions("curtain")[60].z < -0.01);
    click(&mut window, "Pour 5");
    click(&mut window, "Water");
    tap(&mut window, middle);
    frames(&mut window, 15);
    click(&mut window, "Shoot 6");
    tap(&mut window, middle);
    assert_eq!(Vec::from_iter(session(&window).bodies()), ["poured water", "shot", "curtain"]);
    assert!(matches!(session(&window).counts().unwrap()[..], [35..=70, 1, 132]));
}

#[test]
fn scrubbing_back_and_playing_on_repeats_what_the_hand_did() {
    let mut window = window(CURTAIN);
    let hem = seen(&window, [0.0, -0.5, 0.0]);
    frames(&mut window, 20);
    drag(&mut window, hem, hem + egui::vec2(80.0, -80.0), 30);
    let end = steps(&window);
    let before = hash(&window);
    let track = window.get_by_role_and_label(Role::Slider, "timeline").rect();
    tap(&mut window, track.left_center() + egui::vec2(24.0, 0.0));
    assert!(window.state().player.paused && (1..20).contains(&steps(&window)), "{}", steps(&window));
    click(&mut window, "Play");
    while steps(&window) < end {
        frames(&mut window, 1);
    }
    assert_eq!(hash(&window), before);

    window.key_press(Key::Comma);
    frames(&mut window, 1);
    click(&mut window, "Continue from here");
    assert_eq!(window.state().player.runs[0].timeline.end.0, end - 1);
}

#[test]
fn a_twin_keeps_level_gets_the_same_tool_uses_and_is_measured_against_the_first() {
    for (difference, most) in [("Runs on", 1e-4), ("Timestep", 1.0)] {
        let mut window = window(CURTAIN);
        unfold(&mut window, "COMPARE");
        choose(&mut window, "Twin differs in", difference);
        let hem = seen(&window, [0.0, -0.5, 0.0]);
        drag(&mut window, hem, hem + egui::vec2(30.0, -60.0), 10);
        click(&mut window, "Pause");
        while window.state().player.is_busy() {
            frames(&mut window, 1);
        }
        let player = &window.state().player;
        let [one, other] = [0, 1].map(|nth| &player.runs[nth].session);
        let hems = [one, other].map(|each| each.positions("curtain")[115]);
        let (time, [largest, _]) = *player.twin.as_ref().unwrap().distances.back().unwrap();
        assert!((one.time() - other.time()).abs() < 1e-9 && time == one.time());
        assert!(hems[0].y > -0.45 && hems[0].distance(hems[1]) < 0.02);
        assert!(largest > 0.0 && largest < most, "{difference}: {largest}");
    }
}

#[test]
fn the_lockstep_comparison_starts_from_the_panel() {
    let mut window = window(BUSY);
    unfold(&mut window, "COMPARE");
    click(&mut window, "Check gpu against the reference");
    while matches!(window.state().lockstep.as_ref().unwrap().1.status(), Status::Working(_)) {
        std::thread::sleep(Duration::from_millis(20));
    }
    window.run_steps(2);
    window.get_by_label_contains("gpu: agrees with the reference");
}

#[test]
fn an_overlay_is_scaled_to_what_it_shows() {
    let loose = CURTAIN.replace("pins = [0, 10]", "").replace("drag = 5", "drag = 0");
    let mut window = window(&format!("{loose}velocity = [0, 0, 4]"));
    for (overlay, top) in [
        (Overlay::Speed, Some(5.0)),
        (Overlay::Strain, Some(0.01)),
        (Overlay::Contacts, Some(2.0)),
        (Overlay::Patches, None),
    ] {
        let player = &mut window.state_mut().player;
        player.view.overlay = Some(overlay);
        while player.is_overlay_stale() {
            drawing::paint(player).unwrap();
        }
        assert_eq!(player.view.ramp_top, top, "{overlay:?}");
    }
}

#[test]
fn the_overlay_of_crossings_finds_them_and_lets_them_go() {
    // The scrap has three edges across it, and the sheet's one diagonal passes it by.
    let mut window = window(
        "[[cloth]]\ngrid = { vertices = [2, 2] }\n\
         [[cloth]]\ngrid = { size = [0.1, 0.1], vertices = [2, 2] }\nrotation = [90, 0, 0]\nposition = [0.3, 0, 0]\n\
         collide = false",
    );
    let player = &mut window.state_mut().player;
    player.view.overlay = Some(Overlay::Crossings);
    while player.is_overlay_stale() {
        drawing::find_crossings(player).unwrap();
    }
    assert_eq!(player.runs[0].crossings.found.as_ref().map(Vec::len), Some(3));
    player.view.overlay = None;
    drawing::find_crossings(player).unwrap();
    assert!(player.runs[0].crossings.found.is_none() && !player.is_overlay_stale());
}

#[test]
fn after_a_lost_device_it_goes_on_from_its_last_snapshot_to_the_same_hash() {
    let mut window = window(&format!("{CURTAIN}velocity = [0, 0, 1]"));
    let move_to_a_new_device = |window: &mut Window| {
        let adapters = Adapters::new(None);
        let renderer = Renderer::new(&adapters.open().unwrap(), wgpu::TextureFormat::Rgba8Unorm, Quality::QUICK);
        checkpoint::recover(&mut window.state_mut().player, renderer, adapters).unwrap();
        frames(window, 1);
        click(window, "Play");
        while steps(window) < 40 {
            frames(window, 1);
        }
        hash(window)
    };
    choose(&mut window, "Runs on", "gpu");
    let before = move_to_a_new_device(&mut window);
    let player = &mut window.state_mut().player;
    player.factory.adapters.open().unwrap().device.destroy();
    let outcome = stepping::advance(player, 1.0).and_then(|()| player.runs[0].session.hash());
    assert!(matches!(outcome, Err(Error::Device(_))));
    assert_eq!(move_to_a_new_device(&mut window), before);
}

#[test]
fn what_is_done_during_a_seek_is_done_where_the_seek_ends() {
    let mut window = window(CURTAIN);
    frames(&mut window, 20);
    let player = &mut window.state_mut().player;
    player.seek(12.0 / 60.0);
    player.act(crate::io::snapshot::Action::Release);
    frames(&mut window, 1);
    let timeline = &window.state().player.runs[0].timeline;
    assert_eq!((steps(&window), timeline.inputs()[0].0, timeline.end.0), (12, 12, 12));
}
