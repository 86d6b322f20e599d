//! Moving, turning and scaling with the gizmo.

use super::*;
use crate::app::gizmo::Part;
use crate::app::viewport::Pane;
use crate::math::Bounds;

/// Looks along -Z from far away, so that the screen is nearly the XY plane.
const FRONT: &str = "camera = { position = [0, 1, 40], target = [0, 1, 0], fov = 5 }\nworld.gravity = [0, 0, 0]\n";
/// A tube from y = 1 to 1.4, which was modelled above its origin as a garment is.
const TUBE: &str = "[[cloth]]\nname = 'tube'\nlathe = { profile = [[0.1, 1.4], [0.1, 1]], spacing = 0.1 }\n";

fn selected(text: &str, name: &str) -> Window {
    let mut window = window(&format!("{FRONT}{text}"));
    click(&mut window, "Pause");
    click(&mut window, "Reset");
    window.get_by_label_contains(name).click();
    frames(&mut window, 1);
    window
}

fn line_of(window: &Window, part: Part) -> Vec<Pos2> {
    let rect = window.ctx.data(|data| data.get_temp::<Vec<egui::Rect>>(egui::Id::NULL)).unwrap()[0];
    let pane = Pane { number: 0, rect, camera: window.state().player.view.camera.unwrap() };
    window.state().gizmo().unwrap().parts(&pane).into_iter().find(|(each, _)| *each == part).unwrap().1
}

fn middle(window: &Window) -> Pos2 {
    seen(window, window.state().gizmo().unwrap().pivot)
}

/// Drags the ring that faces the eye a quarter of the way round, anticlockwise.
fn quarter_turn(window: &mut Window) {
    keys(window, Modifiers::NONE, Key::T);
    let middle = middle(window);
    drag(window, middle + egui::vec2(56.0, -56.0), middle + egui::vec2(-56.0, -56.0), 1);
}

fn scale_by(window: &mut Window, factor: f32) {
    keys(window, Modifiers::NONE, Key::S);
    let (middle, on_rim) = (middle(window), line_of(window, Part::Rim)[24]);
    drag(window, on_rim, middle + (on_rim - middle) * factor, 1);
}

fn start_bounds(window: &Window) -> Bounds {
    let body = &session(window).model().bodies[0];
    Bounds::around((0..body.slots).map(|index| body.start(index).position.wide()))
}

fn text(window: &Window) -> String {
    window.state().scene().source.text.to_string()
}

#[test]
fn a_garment_turns_and_scales_about_its_own_centre_and_each_drag_is_one_undo() {
    let mut window = selected(TUBE, "tube cloth");
    let (written, before) = (text(&window), start_bounds(&window));
    quarter_turn(&mut window);
    assert!(text(&window).contains("rotation = [0, 0, 90]"), "{}", text(&window));
    scale_by(&mut window, 1.5);
    let after = start_bounds(&window);
    let [x, y, z] = before.size().to_array();
    assert!(after.centre().abs_diff_eq(before.centre(), 1e-5), "{after:?}");
    assert!(after.size().abs_diff_eq(DVec3::new(y, x, z) * 1.5, 1e-5), "{after:?}");

    (0..2).for_each(|_| keys(&mut window, Modifiers::COMMAND, Key::Z));
    assert_eq!((text(&window), start_bounds(&window)), (written, before));
}

#[test]
fn a_ring_that_is_seen_edge_on_turns_the_way_that_its_near_side_is_dragged() {
    let mut window = selected("[[collider]]\nname = 'crate'\nshape = 'box'", "crate collider");
    click(&mut window, "Turn T");
    let on_ring = line_of(&window, Part::Ring(1))[40];
    // The ring's radius is 80 points, so this is half a radian.
    drag(&mut window, on_ring, on_ring + egui::vec2(40.0, 0.0), 1);
    assert_eq!(window.state().scene().description.collider[0].rotation, [0.0, 29.0, 0.0]);
}

#[test]
fn each_shape_of_collider_is_scaled_by_its_own_keys() {
    for (shape, expected) in [
        ("shape = 'sphere'", "radius = 1\n"),
        ("shape = 'box'\nsize = [1, 0.2, 0.3]", "size = [2, 0.4, 0.6]"),
        ("shape = 'capsule'", "radius = 0.2\nlength = 2\n"),
        ("shape = 'mesh'\nlathe = { profile = [[0.2, 1], [0.2, 0]], spacing = 0.2 }", "scale = 2\n"),
    ] {
        let mut window = selected(&format!("[[collider]]\nname = 'prop'\n{shape}\n"), "prop collider");
        scale_by(&mut window, 2.0);
        assert!(text(&window).contains(expected) && !text(&window).contains("\nposition"), "{}", text(&window));
    }
}

#[test]
fn pins_and_keyframes_go_with_what_is_turned_or_scaled() {
    let boxed = format!("{TUBE}pin_boxes = [{{ min = [-1, 1.39, -1], max = [1, 1.41, 1] }}]\n");
    let mut window = selected(&boxed, "tube cloth");
    let pins = |window: &Window| {
        Vec::from_iter(session(window).model().bodies[0].weights.iter().map(|weight| weight.is_pinned()))
    };
    let before = pins(&window);
    assert!(before.contains(&true) && before.contains(&false));
    scale_by(&mut window, 2.0);
    assert_eq!(pins(&window), before);
    quarter_turn(&mut window);
    assert!(pins(&window) == before && start_bounds(&window).size().x > 0.79);

    let keyed = "[[collider]]\nname = 'rod'\nshape = 'capsule'\nloop = false\n\
                 keyframes = [{ time = 1, position = [1, 0, 0], rotation = [0, 0, 360] }]";
    let mut window = selected(keyed, "rod collider");
    quarter_turn(&mut window);
    assert!(text(&window).contains("position = [0, 1, 0], rotation = [0, 0, 450]"), "{}", text(&window));
}

#[test]
fn a_thing_that_cannot_turn_keeps_its_arrows() {
    let mut window = selected("[[rope]]\nname = 'cord'\npoints = [[0, 1, 0], [0, 2, 0]]", "cord rope");
    keys(&mut window, Modifiers::NONE, Key::T);
    let on_arrow = line_of(&window, Part::Arrow(0))[1];
    let metre = seen(&window, [1.0, 1.5, 0.0]) - middle(&window);
    drag(&mut window, on_arrow, on_arrow + metre * 0.5, 1);
    assert_eq!(window.state().scene().description.rope[0].points, [[0.5, 1.0, 0.0], [0.5, 2.0, 0.0]]);
}
