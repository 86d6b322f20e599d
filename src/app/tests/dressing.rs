//! The pre-roll, clips, patterns and caches in the window.

use super::*;
use crate::scene::ClipName;
use crate::scene::things::Thing;
use crate::simulation::Simulation;

const FIGURE: &str = "[[collider]]\nname = 'figure'\nshape = 'mesh'\nmannequin.spacing = 0.04\n";
const BADGE: &str = "[[cloth]]\ngrid = { size = [0.04, 0.04], vertices = [2, 2] }\nposition = [0.12, 0.5, 0.1]\npins = [0]\npins_follow = 'figure'\n";

fn finish_pre_roll(window: &mut Window) {
    while window.state().player.pre_roll_progress().is_some() {
        assert_eq!(steps(window), 0);
        frames(window, 1);
    }
}

#[test]
fn picking_a_clip_starts_again_with_a_pre_roll_that_has_the_bits_of_a_command_and_is_not_run_twice() {
    let mut window = window(&format!("{BADGE}{FIGURE}"));
    frames(&mut window, 5);
    assert!(steps(&window) > 0);
    window.state_mut().player.paused = true;
    window.state_mut().selection = Some(Thing { kind: "collider", number: 0 });
    frames(&mut window, 2);
    choose(&mut window, "animation", "walk");
    finish_pre_roll(&mut window);

    let scene = window.state().scene().clone();
    assert_eq!(scene.description.collider[0].animation, Some(ClipName::Name("walk".into())));
    assert!(scene.description.time.pre_roll > 0.0 && steps(&window) == 0);
    let dressed = Simulation::new(&scene, BackendKind::Reference).unwrap().hash().unwrap();
    assert_eq!(hash(&window), dressed);

    let player = &mut window.state_mut().player;
    player.start(player.setup()).unwrap();
    assert!(player.pre_roll_progress().is_none());
    assert_eq!(hash(&window), dressed);
}

#[test]
fn a_dropped_pattern_becomes_a_garment_and_a_dropped_cache_goes_to_the_figure() {
    let (mut window, folder) = on_disk("[[collider]]\nshape = 'plane'");
    let written = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name)
    };
    let points = [[9.0_f32, 0.0, 0.0], [9.0, 1.0, 0.0], [9.0, 0.0, 1.0]];
    let header = [1, 3, 0, 1_f32.to_bits(), 1];
    let cache =
        written("flap.pc2", &[b"POINTCACHE2\0", bytemuck::cast_slice(&header), bytemuck::cast_slice(&points)].concat());
    drop_file(&mut window, cache.clone());
    window.get_by_label_contains("add the figure's mesh first");

    drop_file(&mut window, written("flap.obj", b"v 9 0 0\nv 9 1 0\nv 9 0 1\nf 1 2 3"));
    click(&mut window, "Figure");
    click(&mut window, "Add as a figure");
    drop_file(&mut window, cache);
    assert_eq!(window.state().scene().description.collider[1].cache.as_deref(), Some("flap.pc2"));

    let pattern = include_bytes!("../../../tests/samples/skirt_specification.json");
    drop_file(&mut window, written("skirt_specification.json", pattern));
    let player = &window.state().player;
    assert!(player.error.is_none() && player.paused && player.pre_roll_progress().is_some(), "{:?}", player.error);
    assert!(session(&window).bodies().all(|name| name.starts_with("skirt.")) && session(&window).bodies().count() > 1);
    let pivot = window.state().gizmo().unwrap().pivot;
    assert!(
        pivot.y > 0.3 && window.state().scene().sizes_of(Thing { kind: "garment", number: 0 }).len() == 1,
        "{pivot}"
    );
}
