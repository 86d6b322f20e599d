//! Tests of rewinding and replaying.

use glam::DVec3;

use super::hands::{CURTAIN, blade, spot};
use crate::compute::device::Adapters;
use crate::io::snapshot::{Action, Gust, Hand, Spout, Stuff};
use crate::sandbox::{Session, Timeline};
use crate::scene::settings::Settings;
use crate::solver::BackendKind;

const STEPS: u64 = 70;

/// Plays a session with every kind of action, and returns the hash after each step too.
fn played(backend: BackendKind, budget: usize) -> (Session, Timeline, Vec<u64>) {
    let text = format!("time.substeps = 3\ncollider = [{{ shape = 'sphere', position = [0, -1.2, 0] }}]\n{CURTAIN}");
    let mut simulation = Session::for_tests(&text, backend);
    let mut timeline = Timeline::new(&simulation, &Adapters::for_tests(), budget).unwrap();
    let edit = crate::io::scene::edit::Edit::Set("cloth.0.density".into(), Some(0.4.into()));
    let script = [
        (2, Action::Grab { spot: spot("curtain", 60, [0.0; 3]), radius: 0.15 }),
        (3, Action::Move(DVec3::Z * 0.3)),
        (10, Action::Pour(Spout { stuff: Stuff::Sand, at: DVec3::new(0.0, -0.6, 0.0), radius: 0.01 })),
        (20, Action::Set(Settings { substeps: 4, ..simulation.step_state.settings })),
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
        script
            .iter()
            .filter(|(at, _)| *at == step)
            .for_each(|(_, action)| timeline.act(&mut simulation, action.clone()).unwrap());
        hashes.push(simulation.hash().unwrap());
    }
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
            assert_eq!(
                go_to(step, &mut simulation, &mut timeline),
                hashes[step as usize],
                "step {step} on {backend:?}"
            );
        }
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
