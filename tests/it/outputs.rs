//! Outputs spare the files that went into them, leave no drafts, and play in real time.

use crate::support::Folder;

const MESH: &str = include_str!("../samples/pennant.obj");
const SPECK: &str = "[[particles]]\npositions = [[0, 0, 0]]\nvelocity = [1, 0, 0]";

#[track_caller]
fn assert_spared(folder: &Folder, line: &str, name: &str) {
    let before = std::fs::read(folder.path(name)).unwrap();
    let said = folder.muslin(line, 2).1;
    assert!(said.contains("the scene is made from this file"), "{line}: {said}");
    assert!(std::fs::read(folder.path(name)).unwrap() == before, "{line}");
}

#[test]
fn no_output_replaces_the_mesh_that_a_snapshot_was_made_from() {
    let folder = Folder::with(&[]);
    std::fs::create_dir(folder.path("parts")).unwrap();
    std::fs::write(folder.path("parts/s.toml"), "[[cloth]]\nmesh = 'q.obj'").unwrap();
    std::fs::write(folder.path("parts/q.obj"), MESH).unwrap();
    folder.muslin("run parts/s.toml --steps 1 --save a.muslin", 0);
    folder.muslin("run a.muslin --steps 1 --save b.muslin", 0);
    folder.muslin("run parts/q.obj --steps 1 --save c.muslin", 0);

    std::fs::write(folder.path("parts/q.obj"), format!("# Edited since\n{MESH}")).unwrap();
    for snapshot in ["a", "b", "c"] {
        assert_spared(&folder, &format!("run {snapshot}.muslin --out parts/q.obj"), "parts/q.obj");
        // A result of the same name in another folder is no source, even the second time.
        folder.muslin(&format!("run {snapshot}.muslin --steps 1 --out q.obj"), 0);
    }
    std::fs::remove_dir_all(folder.path("parts")).unwrap();
    std::fs::write(folder.path("q.obj"), MESH).unwrap();
    assert_spared(&folder, "run b.muslin --out q.obj", "q.obj");
}

#[test]
fn a_sequence_does_not_remove_a_frame_that_became_a_mesh() {
    let folder = Folder::with(&[("q.obj", MESH), ("s.toml", "[[cloth]]\nmesh = 'f_000005.obj'")]);
    folder.muslin("run q.obj --steps 5 --every 5 --out f.obj", 0);
    folder.muslin("run s.toml --steps 0 --save a.muslin", 0);
    assert_spared(&folder, "run a.muslin --steps 1 --every 1 --out f.obj", "f_000005.obj");
}

#[test]
fn no_command_replaces_a_scene_file_whatever_its_extension() {
    for (command, name) in [
        ("run --out", "s.csv"),
        ("run --log", "s.csv"),
        ("render --size 8x8 --out", "s.gif"),
        ("bench --out", "s.json"),
    ] {
        assert_spared(&Folder::with(&[(name, SPECK)]), &format!("{command} {name} {name}"), name);
    }
}

#[test]
fn a_recording_and_its_mesh_are_spared_but_a_snapshot_may_be_brought_up_to_date() {
    let folder = Folder::with(&[("s.toml", SPECK), ("pennant.obj", MESH)]);
    std::fs::write(folder.path("r.muslin"), include_bytes!("../samples/recording_v1.muslin")).unwrap();
    assert_spared(&folder, "replay r.muslin --backend cpu --out pennant.obj", "pennant.obj");
    for line in ["run r.muslin --save r.muslin", "r.muslin --dt 0.01 --record r.muslin"] {
        assert!(folder.muslin(line, 2).1.contains("its recording would be lost"));
    }
    folder.muslin("run s.toml --steps 2 --save a.muslin", 0);
    folder.muslin("run a.muslin --steps 2 --save a.muslin", 0);
    assert_eq!(folder.json("run a.muslin --steps 0")["steps"], 4);
}

/// An endless run that has begun its draft. A shell runs `setup` first.
#[cfg(unix)]
fn endless_run(folder: &Folder, setup: &str) -> std::process::Child {
    let line = format!("{setup}; exec \"$0\" run spring --steps 1G --backend reference --out out.csv");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &line, env!("CARGO_BIN_EXE_muslin")]).current_dir(folder.path(""));
    let child = shell.stderr(std::process::Stdio::null()).spawn().unwrap();
    crate::support::wait_until("a draft of the result appears", || folder.names().len() == 1);
    child
}

#[cfg(unix)]
#[test]
fn a_signal_that_ends_a_run_leaves_no_draft_with_no_terminal_either() {
    use std::os::unix::process::ExitStatusExt;

    for (signal, number) in [("HUP", libc::SIGHUP), ("USR1", libc::SIGUSR1), ("XCPU", libc::SIGXCPU)] {
        let folder = Folder::with(&[]);
        let mut child = endless_run(&folder, "ulimit -c 0");
        crate::support::send(&child, signal);
        assert_eq!((child.wait().unwrap().signal(), folder.names()), (Some(number), vec![]));
    }
}

/// A run ends by the first signal that it heeds, and that would be the hang-up.
#[cfg(unix)]
#[test]
fn a_hang_up_that_was_ignored_from_the_start_stays_ignored() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::with(&[]);
    let mut child = endless_run(&folder, "trap '' HUP");
    ["HUP", "TERM"].iter().for_each(|signal| crate::support::send(&child, signal));
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
}

#[test]
fn a_gif_plays_in_real_time_at_any_step_length() {
    let folder = Folder::with(&[("s.toml", SPECK)]);
    for (dt, every) in [("1/60", 1), ("1/60", 2), ("1/50", 1), ("1/90", 1), ("1/240", 1), ("1/1000", 7), ("1/8", 1)] {
        folder.muslin(&format!("render s.toml --seconds 0.5 --dt {dt} --every {every} --size 4x4 --out a.gif"), 0);
        let decoder = gif::Decoder::new(std::fs::File::open(folder.path("a.gif")).unwrap()).unwrap();
        let delays = Vec::from_iter(decoder.into_iter().map(|frame| frame.unwrap().delay));
        // Viewers slow down a delay of under two hundredths, so the last picture may have to wait that long.
        let last_appears: u16 = delays[..delays.len() - 1].iter().sum();
        assert!((50..=53).contains(&last_appears) && delays.iter().all(|&delay| delay >= 2), "{dt}: {delays:?}");
    }
    let said = folder.muslin("render s.toml --steps 1 --dt 700 --size 4x4 --out a.gif", 2).1;
    assert!(said.contains("a.gif: a frame would last 700 s"), "{said}");
}

#[test]
fn usd_of_a_variable_step_has_the_rate_of_the_display_and_plays_in_real_time() {
    let folder = Folder::with(&[("s.toml", SPECK)]);
    for options in ["--every 1", "--every frame --jitter 0.5", "--jitter 0.5"] {
        let report = folder.json(&format!("run s.toml --seconds 0.5 --fps 24 --variable-step {options} --out a.usda"));
        let usd = folder.read("a.usda");
        let field = |name: &str| -> f64 {
            usd.split(&format!("{name} = ")).nth(1).unwrap().lines().next().unwrap().parse().unwrap()
        };
        assert_eq!([field("timeCodesPerSecond"), field("framesPerSecond")], [24.0; 2], "{options}");
        assert!((field("endTimeCode") / 24.0 - report["time"].as_f64().unwrap()).abs() < 1e-6, "{options}");
        assert_eq!(report["steps"], 12);
    }
}

#[test]
fn a_run_with_jitter_goes_on_from_its_snapshot_as_if_unbroken() {
    let folder = Folder::with(&[("s.toml", "[[cloth]]\ngrid = { vertices = [4, 4] }\npins = [0]")]);
    for backend in crate::support::BACKENDS.map(|backend| backend.name()) {
        let run = |line: String| folder.json(&format!("run {line} --backend {backend}"));
        for display in ["--fps 50 --jitter 0.6 --variable-step", "--fps 50 --variable-step", "--fps 50 --jitter 0.6"] {
            let whole = run(format!("s.toml --steps 12 {display}"));
            run(format!("s.toml --steps 5 {display} --save a.muslin"));
            assert_eq!(run(format!("a.muslin --steps 7 {display}"))["hash"], whole["hash"], "{backend} {display}");
            run("a.muslin --steps 3 --save b.muslin".into());
            assert_eq!(run("b.muslin --steps 4".into())["hash"], whole["hash"], "{backend} {display}");
        }
    }
}

#[test]
fn a_snapshot_of_a_variable_step_goes_on_at_a_fixed_step_when_asked() {
    let folder = Folder::with(&[("s.toml", SPECK)]);
    let time = |line: &str| folder.json(&format!("run {line}"))["time"].as_f64().unwrap();
    let saved = time("s.toml --steps 5 --fps 24 --jitter 0.9 --variable-step --save a.muslin");
    assert!((time("a.muslin --steps 3 --dt 0.5") - saved - 1.5).abs() < 1e-12);
    assert!((time("a.muslin --steps 6 --fps 60") - saved - 0.1).abs() < 1e-12);
}
