//! Undo and Redo, and what is shown after a rewind.

use super::*;
use crate::io::snapshot::Action;

/// All that Undo must bring back.
#[derive(Debug, PartialEq)]
struct State {
    things: Vec<String>,
    settings: crate::scene::settings::Settings,
    /// For each simulation: its step, its hash, and its timeline's last step.
    simulations: Vec<(u64, u64, u64)>,
    counts: Vec<u64>,
    inputs: Vec<(u64, Action)>,
}

fn state(window: &Window) -> State {
    let player = &window.state().player;
    let each = player.runs.iter().map(|run| (run.session.steps(), run.session.hash().unwrap(), run.timeline.end.0));
    State {
        things: names(window),
        settings: player.settings.solver,
        simulations: each.collect(),
        counts: session(window).counts().unwrap(),
        inputs: player.runs[0].timeline.inputs().to_vec(),
    }
}

fn pause(window: &mut Window) -> State {
    if !window.state().player.paused {
        click(window, "Pause");
    }
    state(window)
}

fn undo(window: &mut Window) -> State {
    keys(window, Modifiers::COMMAND, Key::Z);
    state(window)
}

fn redo(window: &mut Window) -> State {
    keys(window, Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    state(window)
}

fn play(window: &mut Window, count: u32) {
    window.state_mut().player.paused = false;
    frames(window, count);
}

fn is_listed(window: &Window, name: &str) -> bool {
    window.query_all_by_label_contains(name).next().is_some()
}

#[test]
fn edits_settings_and_every_tool_are_undone_and_redone_one_at_a_time_to_the_same_bits() {
    for backend in ["cpu", "gpu"] {
        let mut window = window(CURTAIN);
        choose(&mut window, "Runs on", backend);
        let mut states = vec![pause(&mut window)];
        let mut done = |window: &mut Window| {
            play(window, 2);
            states.push(pause(window));
        };
        from_menu(&mut window, "Add", "Rope");
        done(&mut window);
        type_in(&mut window, "Substeps", "7");
        done(&mut window);
        // Those that aim at the cloth come first, while it is still where it started.
        for button in ["Pin 2", "Cut 3", "Grab 1", "Blow 4", "Pour 5", "Shoot 6"] {
            use_tool(&mut window, button);
            done(&mut window);
        }
        for (nth, earlier) in states.iter().enumerate().rev().skip(1) {
            assert!(states[nth + 1].inputs.len() > earlier.inputs.len(), "change {nth} did nothing");
            assert_eq!(undo(&mut window), *earlier, "undoing change {nth} on {backend}");
        }
        for (nth, later) in states.iter().enumerate().skip(1) {
            assert_eq!(redo(&mut window), *later, "redoing change {nth} on {backend}");
        }
    }
}

#[test]
fn a_whole_drag_of_a_slider_is_one_change_and_a_new_change_forgets_what_could_be_redone() {
    let mut window = window(CURTAIN);
    let before = pause(&mut window);
    let slider = window.get_by_role_and_label(Role::Slider, "Substeps").rect();
    press(&mut window, slider.left_center(), true);
    for along in [20.0, 40.0, 60.0] {
        window.hover_at(slider.left_center() + egui::vec2(along, 0.0));
        frames(&mut window, 1);
    }
    press(&mut window, slider.left_center() + egui::vec2(60.0, 0.0), false);
    assert!(state(&window).inputs.len() > 2);
    assert_eq!(undo(&mut window), before);
    use_tool(&mut window, "Cut 3");
    let cut = state(&window);
    assert_eq!(redo(&mut window), cut);
}

#[test]
fn gestures_and_undos_that_share_a_slow_frame_each_count() {
    let mut window = window(CURTAIN);
    click(&mut window, "Shoot 6");
    let pos = seen(&window, [0.0, 0.0, 0.0]);
    window.input_mut().events.extend([true, false].repeat(3).into_iter().map(|pressed| button_event(pos, pressed)));
    frames(&mut window, 2);
    assert_eq!(state(&window).counts, [3, 121]);
    let modifiers = Modifiers::COMMAND;
    let presses = [true, false].repeat(2).into_iter();
    let key = |pressed| egui::Event::Key { key: Key::Z, physical_key: None, pressed, repeat: false, modifiers };
    window.input_mut().events.extend(presses.map(key));
    frames(&mut window, 2);
    assert_eq!(state(&window).counts, [1, 121]);
}

#[test]
fn whatever_starts_the_scene_again_or_forgets_the_future_is_undone_with_the_whole_timeline() {
    let text = format!("lab.controls = ['integrators', 'exact', 'count', 'resolution', 'substeps']\n{CURTAIN}");
    let text = format!("{text}[[particles]]\nscatter = {{ min = [1, 0, 0], max = [1.1, 0.1, 0.1], count = 5 }}");
    let (mut window, folder) = on_disk(&text);
    unfold(&mut window, "COMPARE");
    use_tool(&mut window, "Cut 3");
    use_tool(&mut window, "Pour 5");
    let end = pause(&mut window);
    rewind_to(&mut window, 10);
    let rewound = state(&window);

    type Loss<'a> = (&'a str, &'a dyn Fn(&mut Window));
    let discard = |window: &mut Window| click(window, "Discard");
    let losses: [Loss; 13] = [
        ("R", &|window| keys(window, Modifiers::NONE, Key::R)),
        ("Reset", &|window| click(window, "Reset")),
        ("count", &|window| type_in(window, "Particle count", "9")),
        ("resolution", &|window| type_in(window, "Cloth detail", "8")),
        ("twin", &|window| choose(window, "Twin differs in", "Timestep")),
        ("side by side", &|window| click(window, "euler")),
        ("exact", &|window| window.get_by_role_and_label(Role::CheckBox, "Exact answer").click()),
        ("a setting", &|window| type_in(window, "Substeps", "3")),
        ("an edit", &|window| from_menu(window, "Add", "Rope")),
        ("Continue from here", &|window| click(window, "Continue from here")),
        ("New", &|window| {
            keys(window, Modifiers::COMMAND, Key::N);
            discard(window);
        }),
        ("the gallery", &|window| {
            click(window, "Scenes");
            click(window, "sheet");
            discard(window);
        }),
        ("a reload", &|window| rewrite(window, &folder, CURTAIN)),
    ];
    for (name, lose) in losses {
        lose(&mut window);
        frames(&mut window, 1);
        let lost = pause(&mut window);
        assert!(!lost.inputs.iter().any(|(_, action)| matches!(action, Action::Pour(_))), "{name} kept the pour");
        assert_eq!(undo(&mut window), rewound, "undoing {name}");
        assert_eq!(redo(&mut window), lost, "redoing {name}");
        assert_eq!(undo(&mut window), rewound, "undoing {name} again");
    }
    rewind_to(&mut window, 0);
    play(&mut window, end.simulations[0].0 as u32);
    assert_eq!(state(&window), end);
}

#[test]
fn twins_and_variants_are_undone_together_and_rewound_to_the_scene_as_it_was_written() {
    let variants = "lab.variant = [{ set = { world.drag = 1 } }, { integrator = 'euler' }]\n";
    for lab in ["", variants] {
        let mut window = window(&format!("{lab}{CURTAIN}velocity = [0, 0, 1]"));
        if lab.is_empty() {
            unfold(&mut window, "COMPARE");
            choose(&mut window, "Twin differs in", "Substeps");
        }
        frames(&mut window, 5);
        let before = pause(&mut window);
        from_menu(&mut window, "Add", "Rope");
        play(&mut window, 5);
        let after = pause(&mut window);
        assert!(after.simulations.len() == 2 && after.things == ["curtain", "rope"]);
        assert_eq!(undo(&mut window), before);
        assert_eq!(redo(&mut window), after);
        rewind_to(&mut window, 2);
        assert!(names(&window) == ["curtain"] && window.state().scene().overrides().is_empty());
    }
}

#[test]
fn undoing_a_delete_brings_the_cloth_back_with_its_cut() {
    let mut window = window(CURTAIN);
    use_tool(&mut window, "Cut 3");
    let cut = pause(&mut window);
    assert!(cut.counts[0] > 121);
    click(&mut window, "curtain cloth");
    keys(&mut window, Modifiers::NONE, Key::Delete);
    assert!(state(&window).counts.is_empty());
    assert_eq!(undo(&mut window), cut);
}

#[test]
fn undoing_an_open_goes_back_to_the_earlier_file() {
    let (mut window, folder) = on_disk(CURTAIN);
    let other = folder.path().join("other.toml");
    std::fs::write(&other, "").unwrap();
    drop_file(&mut window, other.clone());
    undo(&mut window);
    from_menu(&mut window, "Add", "Rope");
    keys(&mut window, Modifiers::COMMAND, Key::S);
    assert_eq!(std::fs::read_to_string(other).unwrap(), "");
    assert_eq!(Scene::load(folder.path().join("mine.toml")).unwrap().description.things().count(), 2);
}

#[test]
fn a_lesson_that_repeats_by_itself_adds_nothing_to_undo() {
    let mut window = window(&format!("lab.repeat = 0.5\n{SPRING}"));
    frames(&mut window, 48);
    assert!(steps(&window) < 5 && window.state().history.next(super::super::history::Direction::Undo).is_none());
}

#[test]
fn after_a_rewind_the_list_the_inspector_and_the_panel_show_the_scene_of_that_moment() {
    let mut window = window(CURTAIN);
    frames(&mut window, 10);
    let substeps = window.state().player.settings.solver.substeps;
    type_in(&mut window, "Substeps", "7");
    from_menu(&mut window, "Add", "Wind");
    from_menu(&mut window, "Add", "Rod");
    let end = pause(&mut window);
    assert!(is_listed(&window, "rod") && is_listed(&window, "Duplicate"));

    rewind_to(&mut window, 5);
    let player = &window.state().player;
    assert!(!is_listed(&window, "rod") && !is_listed(&window, "Duplicate") && window.state().selected().is_none());
    assert!(player.built.colliders.is_empty() && player.built.air.is_none());
    assert_eq!(player.settings.solver.substeps, substeps);

    play(&mut window, end.simulations[0].0 as u32 - 5);
    assert_eq!(state(&window), end);
    rewind_to(&mut window, 5);
    click(&mut window, "Continue from here");
    frames(&mut window, 20);
    assert!(names(&window) == ["curtain"] && session(&window).model().colliders.is_empty());
}

#[test]
fn the_selection_stays_on_its_thing_when_a_rewind_brings_back_one_that_came_before_it() {
    let balls = "collider = [{ name = 'one', shape = 'sphere' }, { name = 'two', shape = 'sphere' }]";
    let mut window = window(balls);
    frames(&mut window, 10);
    click(&mut window, "one collider");
    keys(&mut window, Modifiers::NONE, Key::Delete);
    click(&mut window, "two collider");
    rewind_to(&mut window, 5);
    let state = window.state();
    assert_eq!(names(&window), ["one", "two"]);
    assert_eq!(state.scene().description.name_of(state.selected().unwrap()).unwrap(), "two");
}
