//! Tests of each action on each backend, and of rewinding and replaying.

use glam::DVec3;

use super::{Session, Timeline};
use crate::Sample;
use crate::compute::device::Adapters;
use crate::io::scene::edit::Edit;
use crate::io::snapshot::{Action, Blade, Gust, Hand, Spot, Spout, Stuff};
use crate::scene::settings::Settings;
use crate::simulation::tests::{BUSY, TAILORED, assert_same_motion};
use crate::solver::BackendKind;

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]\n";
/// A cloth a metre square, upright in the XY plane and centred on the origin, with index 0 at the top left.
const CURTAIN: &str =
    "[[cloth]]\nname = 'curtain'\ngrid = { vertices = [11, 11] }\nrotation = [90, 0, 0]\npins = [0, 10]\n";

fn on_each(text: &str) -> impl Iterator<Item = Session> {
    BackendKind::CONCRETE.into_iter().map(move |backend| Session::for_tests(text, backend))
}

fn spot(body: &str, index: u64, at: [f64; 3]) -> Spot {
    Spot { body: body.into(), index, at: at.into() }
}

/// A horizontal cut at height `y`, which reaches `half_width` to each side.
fn blade(y: f64, half_width: f64) -> Action {
    let edges = [-half_width, half_width].map(|x| DVec3::new(x, 0.0, -2.0));
    Action::Cut(Blade { from: DVec3::new(0.0, y, 2.0), edges })
}

#[test]
fn what_is_held_comes_to_the_hand_and_flies_on_when_it_is_let_go() {
    let bodies = [
        "particles]]\npositions = [[0, 0, 0]]",
        "particles]]\npositions = [[0, 0, 0]]\nkind = 'grain'",
        "rope]]\npoints = [[0, 0, 0], [0, 0.01, 0]]",
    ];
    for (body, integrator) in bodies.into_iter().zip(["verlet-textbook", "semi-implicit", "verlet"]) {
        let text = format!("{WEIGHTLESS}integrator = {{ particles = '{integrator}' }}\n[[{body}\nname = 'it'");
        for simulation in on_each(&text) {
            let grab = Action::Grab { spot: spot("it", 0, [0.0; 3]), radius: 0.1 };
            let mut simulation = simulation.doing(&[grab, Action::Move(DVec3::X * 0.2)]).after(30);
            assert!(simulation.positions("it")[0].distance(DVec3::X * 0.2) < 1e-3, "{body}");
            for step in 1..=30 {
                simulation = simulation.doing(&[Action::Move(DVec3::new(0.2, 0.0, f64::from(step) / 60.0))]).after(1);
            }
            let speed = simulation.doing(&[Action::Release]).after(5).samples()[0].velocity[2];
            assert!((0.6..1.05).contains(&speed), "{body}: {speed}");
        }
    }
}

#[test]
fn a_hand_lifts_a_whole_sheet_and_cannot_pull_one_off_its_pins() {
    for simulation in on_each("world.drag = 4\n[[cloth]]\nname = 'sheet'\ngrid = { vertices = [21, 21] }") {
        let grab = Action::Grab { spot: spot("sheet", 220, [0.0; 3]), radius: 0.08 };
        let height = simulation.doing(&[grab, Action::Move(DVec3::Y)]).after(50).positions("sheet")[220].y;
        // The cloth in the hand crumples, by some millimetres either way.
        assert!((0.97..1.01).contains(&height), "{height}");
    }
    for simulation in on_each(CURTAIN) {
        let grab = Action::Grab { spot: spot("curtain", 115, [0.0, -0.5, 0.0]), radius: 0.05 };
        let hem = simulation.doing(&[grab, Action::Move(DVec3::Z * 50.0)]).after(40).positions("curtain")[115];
        assert!(hem.z > 0.8 && hem.distance(DVec3::new(-0.5, 0.5, 0.0)) < 1.05 * 1.25_f64.sqrt(), "{hem}");
    }
}

#[test]
fn a_collider_follows_the_hand_pushes_what_it_meets_and_stays_where_it_is_left() {
    let text = format!(
        "{WEIGHTLESS}collider = [{{ shape = 'box' }}, {{ shape = 'sphere', position = [0, 9, 0] }}]\n[[particles]]\npositions = [[0.6, 0, 0]]"
    );
    for simulation in on_each(&text) {
        let lift = |collider| Action::Lift { collider, at: DVec3::ZERO };
        let simulation = simulation.doing(&[lift(0), Action::Move(DVec3::X * 0.3)]).after(40);
        let simulation = simulation.doing(&[lift(1), Action::Move(DVec3::Y)]).after(2);
        let moved = simulation.model().world_from_start(0, &simulation.step_state, 0.0).translation;
        assert!(moved.distance(DVec3::X * 0.3) < 1e-4);
        assert!(simulation.samples()[0].position[0] > 0.81);
    }
}

#[test]
fn a_pin_holds_a_vertex_where_it_is_and_a_freed_one_falls() {
    for simulation in on_each(&CURTAIN.replace("90", "0")) {
        let simulation = simulation.after(10);
        let before = simulation.positions("curtain");
        let pin = |index, is_pinned| Action::Pin { spot: spot("curtain", index, [0.0; 3]), is_pinned };
        let after = simulation.doing(&[pin(120, true), pin(0, false)]).after(20).positions("curtain");
        assert!(after[120] == before[120] && after[10] == before[10] && after[0].y < -0.2);
    }
}

#[test]
fn what_is_cut_off_falls_freely_and_no_cloth_is_lost() {
    let rope = "[[rope]]\nname = 'rope'\npoints = [[0.7, 0.5, 0], [0.7, -0.5, 0]]\nsubdivide = 10\npins = [0]\ncollide = false";
    for keys in ["", "tear_strain = 0.5\n", "model = 'springs'\nstretch = 200\n"] {
        for simulation in on_each(&format!("{CURTAIN}{keys}{rope}")) {
            let simulation = simulation.doing(&[blade(0.001, 1.0)]).after(30);
            let cloth = simulation.positions("curtain");
            let rope = simulation.positions("rope");
            assert_eq!((cloth.len(), simulation.model().bodies[0].mesh().area as f32), (121 + 11, 1.0));
            assert!(cloth[44].y > -0.1 && rope[4].y > 0.09);
            for hem in [cloth[115], rope[10]] {
                assert!((hem.y + 0.5 + 9.81 / 8.0).abs() < 0.01, "{keys}: {hem}");
            }
        }
    }
}

#[test]
fn a_cut_slides_no_vertex_through_the_layer_under_it() {
    let tube = |radius: f64, spacing: f64| {
        format!("[[cloth]]\nlathe = {{ profile = [[{radius}, -0.3], [{radius}, 0.3]], spacing = {spacing} }}\n")
    };
    let edges = [-0.5, 0.5].map(|x| DVec3::new(x, 0.7 * x, -2.0));
    let [alone, lined] = [String::new(), tube(0.195, 0.02)].map(|lining| {
        let simulation = Session::for_tests(&format!("{}{lining}", tube(0.2, 0.08)), BackendKind::Cpu);
        let simulation = simulation.doing(&[Action::Cut(Blade { from: DVec3::Z * 2.0, edges })]);
        assert_eq!(simulation.crossings().unwrap(), []);
        simulation.scene().alterations.bodies["cloth0"].slid.len()
    });
    assert!(lined < alone, "the lining must be in the way of some: {lined} and {alone} corners slid");
}

#[test]
fn cloth_that_has_torn_can_be_cut_and_keeps_every_vertex_off_the_cut_as_it_was() {
    for simulation in on_each(TAILORED) {
        let simulation = simulation.after(10);
        let before = simulation.particles("sheet").unwrap();
        let after = simulation.doing(&[blade(0.6, 1.0)]).particles("sheet").unwrap();
        assert!(17 * 13 < before.len() && before.len() < after.len());
        let is_off = |(before, _): &(Sample, Sample)| (before.position[1] - 0.6).abs() > 0.15;
        let (before, after): (Vec<_>, Vec<_>) = before.into_iter().zip(after).filter(is_off).unzip();
        assert!(before.len() > 20);
        assert_same_motion(&before, &after, 0.0);
    }
}

#[test]
fn a_gust_brings_what_is_in_its_beam_to_its_own_speed_and_leaves_the_rest() {
    let particles = "[[particles]]\npositions = [[0, 0, 0], [0, 0, 5], [2, 0, 0]]\npins = [1]";
    for simulation in on_each(&format!("{WEIGHTLESS}{particles}")) {
        let gust = Action::Blow(Gust { through: DVec3::ZERO, velocity: DVec3::Z * 3.0, radius: 1.0 });
        let speeds =
            Vec::from_iter(simulation.doing(&[gust]).after(90).samples().iter().map(|sample| sample.velocity[2]));
        assert!((speeds[0] - 3.0).abs() < 0.01 && speeds[1..] == [0.0; 2], "{speeds:?}");
    }
}

#[test]
fn a_spout_pours_as_much_at_any_step_and_its_supply_grows() {
    for (backend, dt, steps) in
        [(BackendKind::Cpu, "1/60", 210), (BackendKind::Cpu, "1/20", 70), (BackendKind::Gpu, "1/10", 35)]
    {
        let simulation = Session::for_tests(&format!("time = {{ dt = '{dt}', substeps = 4 }}"), backend);
        let spout = Action::Pour(Spout { stuff: Stuff::Sand, at: DVec3::ZERO, radius: 0.01, rate: 1.0 });
        let sand = simulation.doing(&[spout]).after(steps).positions("poured sand");
        // Layers of seven, 22 mm apart, leave at 1 m/s.
        assert_eq!(sand.len(), 7 * (3.5_f64 / 0.022).ceil() as usize);
        assert!((sand[0].y / (-3.5 - 9.81 * 3.5 * 3.5 / 2.0) - 1.0).abs() < 0.02, "{}", sand[0]);
    }
}

#[test]
fn a_shot_gives_cloth_its_momentum() {
    for simulation in on_each(&format!("{WEIGHTLESS}[[cloth]]\ngrid = {{ size = [0.3, 0.3], vertices = [7, 7] }}")) {
        let shot = Action::Shoot { from: DVec3::Y * 0.2, velocity: DVec3::NEG_Y * 2.0, radius: 0.04, mass: None };
        let simulation = simulation.doing(&[shot]).after(15);
        let [ball, cloth] = [0, 1].map(|nth| {
            let body = &simulation.model().bodies[nth];
            let samples = simulation.particles(&body.name).unwrap();
            samples.iter().map(|at| body.weight(at.index as usize).mass * at.velocity[1]).sum::<f64>()
        });
        assert!(cloth < -0.02 && (ball + cloth + 2.0 * 300.0 * 0.08_f64.powi(3)).abs() < 1e-3, "{ball} and {cloth}");
    }
}

#[test]
fn an_edit_keeps_the_bodies_that_start_as_they_did_and_starts_the_others_afresh() {
    for simulation in on_each(BUSY) {
        let simulation = simulation.after(8);
        let edits = [
            Edit::Set("cloth.0.density".into(), Some(0.5.into())),
            Edit::Set("particles.1.scatter.count".into(), Some(20.into())),
            Edit::Add("particles", "name = 'tap'\nemitter = { rate = 60 }".into()),
        ];
        let script = simulation.scene().edited(&edits).unwrap().script();
        let before = ["jet", "sheet"].map(|name| simulation.particles(name).unwrap());
        let simulation = simulation.doing(&[Action::Edit(script.into())]);
        assert_eq!(["jet", "sheet"].map(|name| simulation.particles(name).unwrap()), before);
        assert_eq!(simulation.after(3).counts().unwrap()[1..3], [20, 3]);
    }
}

#[test]
fn seams_and_balloons_that_an_edit_starts_afresh_take_their_time_again() {
    let panel = |x| format!("[[cloth]]\ngrid = {{ vertices = [3, 3] }}\nposition = [{x}, 0, 0]\ncollide = false\n");
    let seam = "seam = [{ from = ['cloth0', 'last_column'], to = ['cloth1', 'first_column'], time = 0.4 }]\n";
    let ball = "[[cloth]]\nlathe = { profile = [[0, 0.2], [0.2, 0], [0, -0.2]], spacing = 0.1 }\nstretch = 50\n";
    let edits = [
        Edit::Set("cloth.1.position".into(), Some(vec![0.8, 0.0, 0.0].into())),
        Edit::Set("cloth.2.inflate".into(), Some(2.0.into())),
    ];
    for simulation in on_each(&format!("{WEIGHTLESS}{seam}{}{}{ball}", panel(-0.7), panel(0.7))) {
        let edited = simulation.scene().edited(&edits).unwrap();
        let fresh =
            Session::of(&edited.build().unwrap(), simulation.backend.kind(), &Adapters::for_tests()).unwrap().after(6);
        let simulation = simulation.after(30).doing(&[Action::Edit(edited.script().into())]).after(6);
        for name in ["cloth0", "cloth1", "cloth2"] {
            let pairs = simulation.positions(name).into_iter().zip(fresh.positions(name));
            assert!(pairs.map(|(one, other)| one.distance(other)).all(|gap| gap < 1e-3), "{name}");
        }
    }
}

const STEPS: u64 = 70;

/// Plays a session with every kind of action, and returns the hash after each step too.
fn played(backend: BackendKind, budget: usize) -> (Session, Timeline, Vec<u64>) {
    let text = format!("time.substeps = 3\ncollider = [{{ shape = 'sphere', position = [0, -1.2, 0] }}]\n{CURTAIN}");
    let mut simulation = Session::for_tests(&text, backend);
    let mut timeline = Timeline::new(&simulation, &Adapters::for_tests(), budget).unwrap();
    let edit = Edit::Set("cloth.0.density".into(), Some(0.4.into()));
    let script = [
        (2, Action::Grab { spot: spot("curtain", 60, [0.0; 3]), radius: 0.15 }),
        (3, Action::Move(DVec3::Z * 0.3)),
        (10, Action::Pour(Spout { stuff: Stuff::Sand, at: DVec3::new(0.0, -0.6, 0.0), radius: 0.01, rate: 1.0 })),
        (20, Action::Set(Settings { substeps: 4.into(), ..simulation.step_state.settings })),
        (25, Action::Lift { collider: 0, at: DVec3::ZERO }),
        (26, Action::Move(DVec3::Y * 0.1)),
        (35, blade(0.1, 0.3)),
        (35, Action::Pin { spot: spot("curtain", 120, [0.0; 3]), is_pinned: true }),
        (40, Action::Edit(simulation.scene().edited(&[edit]).unwrap().script().into())),
        (50, Action::Blow(Gust { through: DVec3::ZERO, velocity: DVec3::NEG_Z, radius: 0.4 })),
        (65, Action::Release),
    ];
    let mut hashes = vec![simulation.hash().unwrap()];
    timeline.hashes_every_step = true;
    for step in 1..=STEPS {
        simulation.step().unwrap();
        timeline.arrive(&mut simulation).unwrap();
        for (_, action) in script.iter().filter(|(at, _)| *at == step) {
            timeline.act(&mut simulation, action.clone()).unwrap();
        }
        hashes.push(simulation.hash().unwrap());
    }
    timeline.settle();
    (simulation, timeline, hashes)
}

fn go_to(step: u64, simulation: &mut Session, timeline: &mut Timeline) -> u64 {
    timeline.seek(simulation, step as f64 / 60.0).unwrap();
    while simulation.steps() < step {
        simulation.step().unwrap();
        timeline.arrive(simulation).unwrap();
    }
    simulation.hash().unwrap()
}

#[test]
fn rewinding_and_running_forward_gives_the_hashes_of_the_unbroken_run() {
    for backend in BackendKind::CONCRETE {
        let (mut simulation, mut timeline, hashes) = played(backend, 1 << 30);
        for step in [62, 33, 0, 36, STEPS] {
            let hash = go_to(step, &mut simulation, &mut timeline);
            assert_eq!(hash, hashes[step as usize], "step {step} on {backend:?}");
        }
        timeline.settle();
        assert_eq!(timeline.divergence, None);
    }
}

#[test]
fn a_timeline_keeps_within_its_budget_and_still_reaches_its_start() {
    let (mut simulation, mut timeline, hashes) = played(BackendKind::Cpu, 12_000);
    assert!(timeline.bytes() <= 12_000 && played(BackendKind::Cpu, 1 << 30).1.bytes() > 12_000, "{}", timeline.bytes());
    assert_eq!(go_to(5, &mut simulation, &mut timeline), hashes[5]);
}

#[test]
fn doing_something_new_in_the_past_lets_go_and_forgets_what_followed() {
    let (mut simulation, mut timeline, _) = played(BackendKind::Cpu, 1 << 30);
    go_to(15, &mut simulation, &mut timeline);
    timeline.act(&mut simulation, blade(0.0, 1.0)).unwrap();
    assert_eq!(Vec::from_iter(timeline.inputs().iter().map(|(step, _)| *step)), [2, 3, 10, 15, 15]);
    assert_eq!((timeline.end.0, &simulation.hand), (15, &Hand::Idle));
}

#[test]
fn a_recording_replays_exactly_and_another_backend_is_told_where_it_first_differs() {
    let (simulation, timeline, hashes) = played(BackendKind::Cpu, 1 << 30);
    let archive = timeline.archive(Some(&simulation)).unwrap().written_and_read();
    let replay = |backend| {
        let (mut timeline, mut simulation) = Timeline::replay(&archive, backend, &Adapters::for_tests(), 0).unwrap();
        while timeline.has_future(&simulation) {
            simulation.step().unwrap();
            timeline.arrive(&mut simulation).unwrap();
        }
        (simulation.hash().unwrap(), timeline.divergence)
    };
    assert_eq!(replay(BackendKind::Auto), (hashes[STEPS as usize], None));
    assert!(replay(BackendKind::Reference).1.unwrap().contains("at step 1: that was made by Muslin"));
}

#[test]
fn an_action_that_fails_leaves_the_recorded_future_as_it_was() {
    let (mut simulation, mut timeline, _) = played(BackendKind::Cpu, usize::MAX);
    let inputs = timeline.inputs().to_vec();
    timeline.seek(&mut simulation, 0.0).unwrap();
    assert!(timeline.act(&mut simulation, Action::Switch("abacus".into())).is_err());
    assert!(timeline.end.0 == STEPS && timeline.inputs() == inputs);
}

#[test]
fn automatic_substeps_follow_what_is_poured() {
    let tube = "collider = [{ shape = 'box', size = [0.012, 2, 0.012], inside = true }]";
    let mut session = Session::for_tests(tube, BackendKind::Cpu);
    let counts = [0..1, 1..40, 40..160].map(|heights| {
        let grains = Vec::from_iter(heights.map(|nth| [DVec3::Y * (0.01 * f64::from(nth) - 0.995), DVec3::ZERO]));
        session.give(Stuff::Sand, 0.005, &grains).unwrap();
        session.step().unwrap();
        session.substeps()
    });
    // The count grows as the root of the depth.
    assert!(counts[0] == 20 && counts[1] > 20 && counts[2].abs_diff(2 * counts[1]) <= 5, "{counts:?}");
}
