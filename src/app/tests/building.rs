//! Building, saving, reloading and exporting.

use super::*;

const WRITTEN: &str = "# A ball\n[[collider]]\nname = 'ball'\nshape = 'sphere'\nradius = 0.2 # small\n";

#[test]
fn all_that_can_be_added_runs_together_and_is_undone_one_at_a_time() {
    let mut window = window("");
    update::files::close_document(window.state_mut(), CloseReason::New);
    frames(&mut window, 2);
    choose(&mut window, "Runs on", "cpu");
    let items = views::outline::TEMPLATES.map(|(label, ..)| label);
    for item in items {
        click(&mut window, "Add");
        click(&mut window, item);
        window.query_by_label("MORE").into_iter().for_each(|more| more.click());
        window.run_steps(4);
        assert_eq!(window.state().player.error, None, "{item}");
    }
    assert_eq!((names(&window).len(), session(&window).bodies().count()), (17, 10));
    items.iter().for_each(|_| keys(&mut window, Modifiers::COMMAND, Key::Z));
    assert_eq!(names(&window), ["floor"]);
    assert!(session(&window).bodies().count() == 0 && !window.state().unsaved().is_any());
    click(&mut window, "Redo");
    assert_eq!(names(&window), ["hammock", "floor"]);
}

#[test]
fn the_inspector_and_the_gizmo_edit_the_file_and_keep_its_comments() {
    let (mut window, folder) = on_disk(WRITTEN);
    let on_the_ball = seen(&window, [0.1, 0.0, 0.1]);
    tap(&mut window, on_the_ball);
    type_in(&mut window, "Radius, m", "-1");
    window.get_by_label_contains("`radius` must be more than 0, not -1");
    type_in(&mut window, "Radius, m", "0.25");
    let [middle, above] = [0.0, 0.05].map(|y| seen(&window, [0.0, y, 0.0]));
    let on_the_arrow = middle + (above - middle).normalized() * 50.0;
    drag(&mut window, on_the_arrow, on_the_arrow + (above - middle) * 2.0, 2);
    type_in(&mut window, "Substeps", "7");
    keys(&mut window, Modifiers::COMMAND, Key::S);
    let expected = WRITTEN.replace("0.2 ", "0.25 ") + "position = [0, 0.1, 0]\n\n[time]\nsubsteps = 7\n";
    assert_eq!(std::fs::read_to_string(folder.path().join("mine.toml")).unwrap(), expected);

    click(&mut window, "Duplicate");
    assert_eq!(names(&window), ["ball", "ball 2"]);
    keys(&mut window, Modifiers::NONE, Key::Delete);
    assert_eq!(names(&window), ["ball"]);
}

#[test]
fn quitting_or_opening_with_unsaved_edits_asks_first() {
    let (mut window, folder) = on_disk(WRITTEN);
    from_menu(&mut window, "Add", "Rope");
    keys(&mut window, Modifiers::COMMAND, Key::N);
    click(&mut window, "Cancel");
    keys(&mut window, Modifiers::COMMAND, Key::Q);
    assert!(names(&window) == ["rope", "ball"] && !window.state().has_quit);
    click(&mut window, "Save");
    assert!(window.state().has_quit);
    assert_eq!(Scene::load(folder.path().join("mine.toml")).unwrap().description.rope.len(), 1);
}

#[test]
fn a_changed_file_is_reloaded_and_a_typo_in_it_leaves_the_old_scene_running() {
    let (mut window, folder) = on_disk(WRITTEN);
    rewrite(&mut window, &folder, &WRITTEN.replace("radius", "raddius"));
    window.get_by_label_contains("mine.toml:5:1: unknown key `raddius`");
    assert!(names(&window) == ["ball"] && steps(&window) > 1);
    rewrite(&mut window, &folder, &WRITTEN.replace("'ball'", "'globe'"));
    assert!(names(&window) == ["globe"] && window.state().player.error.is_none());
}

#[test]
fn everything_that_was_saved_comes_back_when_it_is_dropped_on_the_window() {
    let (mut window, folder) = on_disk(WRITTEN);
    from_menu(&mut window, "Add", "Rope");
    click(&mut window, "Pour 5");
    let above = seen(&window, [0.0, 0.2, 0.0]);
    drag(&mut window, above, above, 12);
    click(&mut window, "Pause");
    let saved = (steps(&window), hash(&window));
    from_menu(&mut window, "File", "Save everything");
    click(&mut window, "Save");
    keys(&mut window, Modifiers::COMMAND, Key::N);

    drop_file(&mut window, folder.path().join("mine.muslin"));
    assert_eq!((steps(&window), hash(&window)), saved);
    assert_eq!(names(&window), ["rope", "ball"]);
    assert_eq!(window.state().player.runs[0].timeline.start().0, 0);
}

#[test]
fn the_timeline_is_exported_in_the_background() {
    let (mut window, folder) = on_disk(WRITTEN);
    from_menu(&mut window, "Add", "Hammock");
    frames(&mut window, 3);
    click(&mut window, "Pause");
    keys(&mut window, Modifiers::COMMAND, Key::E);
    choose(&mut window, "Format", "NPY, for NumPy");
    choose(&mut window, "Frames", "at steps");
    click(&mut window, "Choose a file…");
    window.run_steps(2);
    click(&mut window, "Export");
    while window.state().export.is_some() {
        window.step();
    }
    let length = |step: u64| folder.path().join(format!("mine_{step:06}.npy")).metadata().unwrap().len();
    assert_eq!([length(0), length(steps(&window))], [128, 128 + 33 * 25 * 48]);
}

#[test]
fn saving_asks_before_it_replaces_a_newer_file_that_would_not_load() {
    let (mut window, folder) = on_disk(WRITTEN);
    rewrite(&mut window, &folder, "newer = ");
    keys(&mut window, Modifiers::COMMAND, Key::S);
    window.get_by_role_and_label(Role::Button, "Replace");
    assert_eq!(std::fs::read_to_string(folder.path().join("mine.toml")).unwrap(), "newer = ");
}

#[test]
fn a_window_that_is_closed_with_no_chance_to_ask_keeps_its_edits_in_another_file() {
    let (mut window, folder) = on_disk(WRITTEN);
    from_menu(&mut window, "Add", "Rope");
    save_on_exit(window.state_mut(), |said| assert!(said[0].ends_with("mine-unsaved-1.toml"))).unwrap();
    let ropes = |name| Scene::load(folder.path().join(name)).unwrap().description.rope.len();
    assert_eq!(["mine.toml", "mine-unsaved-1.toml"].map(ropes), [0, 1]);
}
