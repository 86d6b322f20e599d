//! The tools' settings, the brush, joins, and what the panel explains.

use super::*;
use crate::render::Overlay;
use crate::scene::maps::Map;

const STAGE: &str = "world.gravity = [0, 0, 0]\ncamera = { position = [0, 0, 4], target = [0, 0, 0] }\n";

/// An upright cloth a metre square, with 9 vertices along each side and index 0 at the top left.
fn curtain(name: &str, x: f64) -> String {
    format!(
        "[[cloth]]\nname = '{name}'\ngrid = {{ vertices = [9, 9] }}\nrotation = [90, 0, 0]\nposition = [{x}, 0, 0]\n"
    )
}

fn stroke(window: &mut Window, from: [f64; 3], to: [f64; 3]) {
    let [from, to] = [from, to].map(|point| seen(window, point));
    drag(window, from, to, 1);
    frames(window, 1);
    assert_eq!(window.state().player.error, None);
}

fn count(window: &Window, body: &str) -> usize {
    session(window).particles(body).unwrap().len()
}

#[test]
fn twice_the_flow_pours_twice_as_much_and_what_was_poured_can_be_removed() {
    let [usual, double] = ["100", "200"].map(|flow| {
        let mut window = window(&format!("{STAGE}{}", curtain("far", 2.0)));
        click(&mut window, "Pour 5");
        type_in(&mut window, "Flow", flow);
        let at = seen(&window, DVec3::ZERO);
        drag(&mut window, at, at, 20);
        let poured = count(&window, "poured sand");
        window.get_by_label_contains(&format!("poured sand ({poured})"));
        click(&mut window, "Remove");
        assert!(session(&window).bodies().eq(["far"]));
        click(&mut window, "Undo");
        assert_eq!(count(&window, "poured sand"), poured);
        poured as f64
    });
    assert!((double / usual - 2.0).abs() < 0.2, "{usual}, {double}");
}

#[test]
fn each_shot_keeps_the_mass_that_it_was_given() {
    let mut window = window(&format!("{STAGE}{}", curtain("far", 2.0)));
    click(&mut window, "Shoot 6");
    for (grams, y) in [("50", 0.5), ("2000", -0.5)] {
        type_in(&mut window, "Mass", grams);
        let at = seen(&window, [0.0, y, 0.0]);
        tap(&mut window, at);
    }
    let shots = &session(&window).model().bodies[session(&window).number_of("shot").unwrap()];
    assert_eq!([0, 1].map(|nth| shots.weight(nth).mass), [0.05, 2.0]);
}

#[test]
fn twice_the_strength_blows_twice_as_fast() {
    let [usual, double] = ["100", "200"].map(|strength| {
        let mut window = window(&format!("{STAGE}{}", curtain("sheet", 0.0)));
        click(&mut window, "Blow 4");
        type_in(&mut window, "Strength", strength);
        let at = seen(&window, DVec3::ZERO);
        press(&mut window, at, true);
        frames(&mut window, 2);
        DVec3::from(session(&window).control().wind_zones[0].velocity).length()
    });
    assert!((double / usual - 2.0).abs() < 1e-9);
}

#[test]
fn the_brush_pins_a_row_erases_some_and_makes_a_stripe_heavy() {
    let mut window = window(&format!("{STAGE}{}", curtain("sheet", 0.0)));
    let pins = |window: &Window| {
        let body = &session(window).model().bodies[0];
        Vec::from_iter((0..81).filter(|&vertex| body.weight(vertex).is_pinned()))
    };
    click(&mut window, "Paint 7");
    stroke(&mut window, [-0.49, 0.375, 0.0], [0.49, 0.375, 0.0]);
    assert_eq!(pins(&window), Vec::from_iter(9..18));
    window.get_by_label("Erase").click();
    stroke(&mut window, [0.0, 0.375, 0.0], [0.49, 0.375, 0.0]);
    assert_eq!(pins(&window), Vec::from_iter(9..13));

    window.get_by_label("Erase").click();
    click(&mut window, "Heavy");
    assert_eq!(window.state().player.view.overlay, Some(Overlay::Map(Map::Density)));
    let mass = |window: &Window| session(window).model().bodies[0].weights.iter().map(|each| each.mass).sum::<f64>();
    let before = mass(&window);
    stroke(&mut window, [-0.49, 0.0, 0.0], [0.49, 0.0, 0.0]);
    // One row of the eight is ten times as heavy.
    assert!((mass(&window) / before - (1.0 + 9.0 / 8.0)).abs() < 1e-9);
    click(&mut window, "Grab 1");
    assert_eq!(window.state().player.view.overlay, None);
}

#[test]
fn a_drag_adds_a_spring_a_link_or_a_seam() {
    let mut window = window(&format!("{STAGE}{}{}", curtain("left", -0.6), curtain("right", 0.6)));
    click(&mut window, "Join 8");
    stroke(&mut window, [-0.6, 0.0, 0.0], [0.6, 0.0, 0.0]);
    click(&mut window, "Link");
    stroke(&mut window, [-0.6, 0.375, 0.0], [-0.6, 0.875, 0.0]);
    click(&mut window, "Seam");
    stroke(&mut window, [-0.12, -0.125, 0.0], [0.12, -0.125, 0.0]);

    let scene = &window.state().scene().description;
    let end = |name: &str, index: u32| Some(crate::scene::End(name.into(), index.into()));
    let spring = &scene.spring[0];
    assert_eq!((&spring.from, &spring.to, spring.rest), (&end("left", 40), &end("right", 40), Some(1.2)));
    assert!(scene.link[0].from == end("left", 13) && (scene.link[0].rest.unwrap() - 0.5).abs() < 0.01);
    let sides = [&scene.seam[0].from, &scene.seam[0].to].map(|side| format!("{:?}", side.as_ref().unwrap().1));
    assert!(sides[0].contains("last_column") && sides[1].contains("first_column"), "{sides:?}");
}

#[test]
fn the_inspector_shows_what_a_material_stands_for_and_leaves_the_stage_alone() {
    let mut window = window(&format!("{STAGE}{}material = 'denim'", curtain("sheet", 0.0)));
    let at = seen(&window, DVec3::ZERO);
    tap(&mut window, at);
    assert_eq!(seen(&window, DVec3::ZERO), at);
    let weight = window.get_by_role_and_label(Role::Button, "Density, kg/m²");
    assert!(weight.rect().right() < 350.0);
    weight.click();
    frames(&mut window, 1);
    assert_eq!(window.state().scene().description.cloth[0].density, Some(0.324));
}

#[test]
fn a_warning_offers_the_change_that_mends_it() {
    let mut window = window(&format!("time.substeps = 1\n{STAGE}{}bend = 1\nwarp_angle = 5", curtain("sheet", 0.0)));
    click(&mut window, "Take as many substeps as it needs");
    click(&mut window, "Remove warp_angle");
    assert!(session(&window).substeps() >= 20);
    assert!(window.query_by_label_contains("softer than it says").is_none());
    assert!(window.query_by_label_contains("does nothing").is_none());
}

#[test]
fn f1_lists_every_tool() {
    let mut window = window(STAGE);
    window.key_press(Key::F1);
    window.run_steps(3);
    window.get_by_label("8  Join");
    click(&mut window, "Close");
    assert!(window.query_by_label("8  Join").is_none());
}

#[test]
fn the_slider_of_the_spring_lesson_goes_past_its_stable_step() {
    let mut window = window_of(&Scene::load("spring").unwrap(), PathBuf::new(), 1.0);
    let rail = window.get_by_role_and_label(Role::Slider, "Timestep").rect();
    drag(&mut window, rail.center(), rail.right_center(), 1);
    let omega = window.state().player.runs[0].fastest_spring.unwrap();
    assert!(window.state().player.settings.solver.dt * omega > 8_f64.sqrt(), "RK4 is stable up to this");
}
