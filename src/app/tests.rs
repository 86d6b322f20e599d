//! The real panel, driven as a person would.

mod benchmark;
mod building;
mod controls;
mod dressing;
mod gizmo;
mod history;
mod import;
mod saving;
mod small;
mod steady;
mod tools;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::accesskit::Role;
use egui::{Key, Modifiers, PointerButton, Pos2, pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::DVec3;

use super::playback::{Run, checkpoint, drawing, stepping};
use super::state::{AppState, CloseReason};
use super::update::files::save_on_exit;
use super::*;
use crate::compute::device::{Adapters, Gpu};
use crate::error::Error;
use crate::io::scene::Scene;
use crate::render::{Camera, Quality, Renderer};
use crate::sandbox::Session;
use crate::scene::Integrator;
use crate::simulation::tests::{BUSY, assert_same_motion};
use crate::solver::BackendKind;

type Window = Harness<'static, AppState>;

fn window(text: &str) -> Window {
    window_of(&Scene::from_toml(text).unwrap(), PathBuf::new(), 1.0)
}

fn window_of(scene: &Scene, path: PathBuf, scale: f32) -> Window {
    let model = scene.build().unwrap();
    let backend = BackendKind::Reference;
    let adapters = Adapters::for_tests();
    let renderer = Renderer::new(&Gpu::for_tests(), wgpu::TextureFormat::Rgba8Unorm, Quality::QUICK);
    let mut state =
        AppState::new(Launch { model, path, backend, adapters, record: None, replays: false }, renderer).unwrap();
    state.dialogs.is_built_in_only = true;
    let show = |ui: &mut egui::Ui, state: &mut AppState| {
        let panes = frame::run(ui, state);
        ui.data_mut(|data| data.insert_temp(egui::Id::NULL, panes));
    };
    let mut window =
        Harness::builder().with_size([1280.0, 1400.0]).with_pixels_per_point(scale).build_ui_state(show, state);
    theme::apply(&window.ctx);
    frames(&mut window, 1);
    window
}

fn session(window: &Window) -> &Session {
    &window.state().player.runs[0].session
}

fn steps(window: &Window) -> u64 {
    session(window).steps()
}

fn hash(window: &Window) -> u64 {
    session(window).hash().unwrap()
}

/// Where a point is drawn, by the matrix that draws it.
fn seen(window: &Window, point: impl Into<DVec3>) -> Pos2 {
    let pane = window.ctx.data(|data| data.get_temp::<Vec<egui::Rect>>(egui::Id::NULL)).unwrap()[0];
    let camera = window.state().player.view.camera.unwrap();
    let clip = camera.clip_from_world(pane.aspect_ratio()).project_point3(point.into().as_vec3());
    pane.center() + egui::vec2(clip.x, -clip.y) * pane.size() / 2.0
}

fn button_event(pos: Pos2, pressed: bool) -> egui::Event {
    egui::Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

fn press(window: &mut Window, pos: Pos2, pressed: bool) {
    window.hover_at(pos);
    window.event(button_event(pos, pressed));
    window.step();
}

/// The button stays down at the end for so many frames.
fn drag(window: &mut Window, from: Pos2, to: Pos2, held: u32) {
    press(window, from, true);
    window.hover_at(to);
    frames(window, held);
    press(window, to, false);
    frames(window, 1);
}

fn tap(window: &mut Window, at: Pos2) {
    window.event(egui::Event::PointerMoved(at));
    window.step();
    window.input_mut().events.extend([true, false].map(|pressed| button_event(at, pressed)));
    frames(window, 1);
}

fn unfold(window: &mut Window, section: &str) {
    window.get_by_label(section).click();
    window.run_steps(4);
}

/// Frames that each last one step, and are given the time to finish it.
fn frames(window: &mut Window, count: u32) {
    let has_work = |run: &Run| run.step.is_under_way() || run.target_time.is_some() || !run.requests.is_empty();
    for _ in 0..count {
        window.run_steps(2);
        let player = &mut window.state_mut().player;
        stepping::advance(player, player.settings.solver.dt).unwrap();
        while player.runs.iter().any(has_work) {
            stepping::advance(player, 0.0).unwrap();
        }
    }
    window.run_steps(2);
}

fn click(window: &mut Window, label: &str) {
    window.get_by_role_and_label(Role::Button, label).click();
    frames(window, 1);
}

fn choose(window: &mut Window, row: &str, choice: &str) {
    window.get_by_role_and_label(Role::ComboBox, row).click();
    window.run_steps(3);
    click(window, choice);
}

fn type_in(window: &mut Window, row: &str, typed: &str) {
    window.get_by_role_and_label(Role::SpinButton, row).focus();
    window.run_steps(2);
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(typed.into()));
    window.key_press(Key::Enter);
    frames(window, 1);
}

fn names(window: &Window) -> Vec<String> {
    window.state().scene().description.things().map(|(_, name)| name).collect()
}

fn from_menu(window: &mut Window, menu: &str, item: &str) {
    click(window, menu);
    window.get(egui_kittest::kittest::By::new().role(Role::Button).label_contains(item)).click();
    frames(window, 2);
}

fn keys(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.key_press_modifiers(modifiers, key);
    frames(window, 2);
}

/// A window on `mine.toml`, in a folder of its own.
fn on_disk(text: &str) -> (Window, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, text).unwrap();
    (window_of(&Scene::load(&path).unwrap(), path, 1.0), folder)
}

fn rewrite(window: &mut Window, folder: &tempfile::TempDir, text: &str) {
    std::fs::write(folder.path().join("mine.toml"), text).unwrap();
    while !update::files::reload_if_changed(window.state_mut()) {
        std::thread::sleep(Duration::from_millis(20));
    }
    frames(window, 2);
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        crate::io::files::read_bytes(&self.0)
    }
}

fn drop_file(window: &mut Window, path: PathBuf) {
    window.input_mut().dropped_files.push(Arc::new(Dropped(path)));
    frames(window, 2);
}

/// Clicks the timeline where a step is. It shows ten seconds.
fn rewind_to(window: &mut Window, step: u64) {
    let rail = window.get_by_role_and_label(Role::Slider, "timeline").rect().shrink2(egui::vec2(14.0, 0.0));
    tap(window, rail.left_center() + egui::vec2(rail.width() * step as f32 / 600.0, 0.0));
    assert_eq!(steps(window), step);
}

const CURTAIN: &str = "world = { gravity = [0, 0, 0], drag = 5 }
    [[cloth]]
    name = 'curtain'
    grid = { vertices = [11, 11] }
    rotation = [90, 0, 0]
    pins = [0, 10]\n";

/// One press on [`CURTAIN`], dragged over several frames, with time for the hand to let go.
fn use_tool(window: &mut Window, button: &str) {
    click(window, button);
    let from = seen(window, [-0.3, -0.21, 0.0]);
    press(window, from, true);
    for x in [-0.1, 0.1, 0.3] {
        window.hover_at(seen(window, [x, -0.21, 0.0]));
        frames(window, 1);
    }
    let to = seen(window, [0.3, -0.21, 0.0]);
    press(window, to, false);
    frames(window, 9);
}

#[test]
fn pause_step_and_reset_do_what_they_say() {
    let mut window = window(BUSY);
    frames(&mut window, 3);
    click(&mut window, "Pause");
    frames(&mut window, 2);
    assert_eq!(steps(&window), 3);
    assert!(!window.state().player.is_busy());
    click(&mut window, "Step");
    assert_eq!(steps(&window), 4);
    click(&mut window, "Reset");
    assert_eq!(steps(&window), 0);
    window.key_press(Key::Space);
    frames(&mut window, 3);
    assert_eq!(steps(&window), 2);
}

#[test]
fn a_small_window_has_room_for_the_timeline() {
    let mut window = window(BUSY);
    window.set_size(egui::vec2(640.0, 480.0));
    frames(&mut window, 2);
    let track = window.get_by_role_and_label(Role::Slider, "timeline").rect();
    assert!(track.left() >= window.get_by_label("Reset").rect().right() && track.width() > 200.0, "{track}");
}

#[test]
fn settings_and_the_backend_change_with_no_jolt() {
    let mut window = window(BUSY);
    frames(&mut window, 8);
    click(&mut window, "Pause");
    let before = session(&window).samples();
    choose(&mut window, "Runs on", "gpu");
    choose(&mut window, "Cloth integrator", "euler");
    for (row, typed) in [("Timestep", "20 ms"), ("Substeps", "300"), ("Iterations", "0")] {
        type_in(&mut window, row, typed);
    }
    let session = session(&window);
    let settings = session.step_state.settings;
    assert_eq!((session.backend.kind(), settings.cloth_integrator), (BackendKind::Gpu, Integrator::Euler));
    assert_eq!((settings.dt, settings.substeps, settings.iterations), (0.02, 300.into(), 1));
    assert_same_motion(&before, &session.samples(), 1e-5);
}

#[test]
fn the_count_and_the_resolution_start_the_scene_again_at_that_size() {
    let mut window = window("[[particles]]\nscatter = {}\n[[cloth]]\ngrid = { vertices = [10, 5] }");
    unfold(&mut window, "SIZE, GRAVITY AND WIND");
    type_in(&mut window, "Particle count", "2.5k");
    type_in(&mut window, "Cloth detail", "20");
    let slots: Vec<u32> = window.state().player.leader().session.model().bodies.iter().map(|body| body.slots).collect();
    assert_eq!(slots, [2500, 200]);
}

#[test]
fn time_by_pass_is_measured_only_while_it_is_shown() {
    let mut window = window(BUSY);
    frames(&mut window, 2);
    assert!(window.state().player.leader().step.profile.is_none());
    window.get_by_label("TIME BY PASS").click();
    frames(&mut window, 3);
    window.get_by_label("collide and commit");
}

#[test]
fn a_blow_up_pauses_and_says_so_and_reset_recovers() {
    let mut window = window(
        "time.substeps = 20\nparticles = [{ name = 'spark', positions = [[0, 0, 0]] }]\n\
         spring = [{ from = ['spark', 0], anchor = [0, 0, 0], stiffness = 1e6 }]",
    );
    frames(&mut window, 6);
    assert!(window.state().player.paused);
    window.get_by_label_contains("blew up at step 5: body `spark`");
    window.state_mut().player.settings.solver.dt = 1e-9;
    click(&mut window, "Reset");
    frames(&mut window, 6);
    assert!(steps(&window) == 6 && window.query_by_label_contains("blew up").is_none());
}

#[test]
fn the_gallery_opens_a_scene_and_has_a_picture_of_each() {
    let mut window = window(BUSY);
    click(&mut window, "Scenes");
    window.run_steps(3);
    click(&mut window, "fountain");
    assert_eq!((window.state().player.title(), window.state().player.settings.solver.substeps), ("Fountain", 4.into()));
    let names = crate::io::scene::BUILT_IN.iter().map(|(name, _)| name);
    assert!(names.eq(views::gallery::THUMBNAILS.iter().map(|(name, _)| name)));
}

#[test]
fn a_drag_orbits_and_with_shift_it_pans() {
    let mut window = window(BUSY);
    let start = Camera::new(None, crate::math::Bounds::around([glam::DVec3::ZERO]).grown(1.0), 1.0);
    for (button, modifiers) in [(PointerButton::Secondary, Modifiers::NONE), (PointerButton::Primary, Modifiers::SHIFT)]
    {
        window.state_mut().player.view.camera = Some(start);
        let from = pos2(800.0, 200.0);
        let to = pos2(900.0, 200.0);
        window.hover_at(from);
        window.event_modifiers(egui::Event::PointerButton { pos: from, button, pressed: true, modifiers }, modifiers);
        window.event_modifiers(egui::Event::PointerMoved(to), modifiers);
        window.event_modifiers(egui::Event::PointerButton { pos: to, button, pressed: false, modifiers }, modifiers);
        window.run_steps(2);
        let eye = window.state().player.view.camera.unwrap().eye();
        assert!(eye.distance(start.eye()) > 0.1);
        let keeps_distance = (eye.length() - start.eye().length()).abs() < 1e-4;
        assert_eq!(keeps_distance, !modifiers.shift, "only an orbit keeps the distance");
    }
}

const SPRING: &str = "time = { dt = 0.1, substeps = 1 }
    world.gravity = [0, 0, 0]
    particles = [{ name = 'bob', positions = [[1, 0, 0]], mass = 1 }]
    spring = [{ from = ['bob', 0], anchor = [0, 0, 0], rest = 0, stiffness = 4 }]";

#[test]
fn integrators_run_side_by_side_over_an_exact_solution() {
    let mut window =
        window(&format!("lab = {{ controls = ['integrators', 'dt'], plots = ['error', 'phase'] }}\n{SPRING}"));
    window.get_by_label_contains("1.00 s: semi-implicit");
    click(&mut window, "euler");
    click(&mut window, "rk4");
    frames(&mut window, 10);
    let player = &window.state().player;
    let errors = player.runs.iter().map(|run| {
        let (time, at) = run.trail.as_ref().unwrap().followed().last().unwrap();
        let exact = player.exact.as_ref().unwrap().trail.position_at(0, time - 0.03).unwrap();
        assert!((exact.x - (2.0 * (time - 0.03)).cos()).abs() < 1e-8);
        (at.position.x - (2.0 * time).cos()).abs()
    });
    assert!(matches!(errors.collect::<Vec<_>>()[..], [euler, rk4] if euler > 0.05 && rk4 < 1e-4));
}

#[test]
fn one_variant_blowing_up_leaves_the_others_running_under_the_panels_settings() {
    let variants = "lab.variant = [{ set = { spring.0.stiffness = 1e30 } }, { set = { time.substeps = 3 } }]";
    let mut window = window(&format!("{variants}\n{SPRING}"));
    window.state_mut().player.settings.solver.substeps = 2.into();
    frames(&mut window, 20);
    let [wild, calm] = &window.state().player.runs[..] else { panic!("there are two variants") };
    assert!(wild.blow_up.is_some() && !window.state().player.paused);
    assert_eq!([wild, calm].map(|run| run.session.substeps()), [2, 3]);
    assert_eq!(calm.session.steps(), 20);
}

#[test]
fn every_built_in_scene_opens_and_plays_with_every_plot() {
    use crate::scene::lab::Chart;
    use crate::scene::values::Named;

    let mut window = window("");
    for &(name, text) in [("empty", "")].iter().chain(crate::io::scene::BUILT_IN) {
        let player = &mut window.state_mut().player;
        // A whole pre-roll would take minutes on the reference.
        player.open(&Scene::named(name, &text.replace("pre_roll =", "# "), &[]).unwrap()).unwrap();
        player.scene.description.lab.plots = Chart::choices().into_iter().map(|(_, chart)| chart).collect();
        (player.settings.timing.slow_motion, player.scene.description.lab.repeat) = (1.0, None);
        frames(&mut window, 8);
        assert!(window.state().player.error.is_none() && steps(&window) > 0, "{name}");
    }
}
