//! The real window, on an X server of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::{Folder, expect_status, send, wait_until};

const SCREEN: [usize; 2] = [1280, 800];

/// Ends its process if a test fails first.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

struct Desktop {
    muslin: Process,
    _server: Process,
    display: String,
    window: String,
    folder: Folder,
}

impl Desktop {
    fn open(scene: &str, options: &str) -> Self {
        Self::at_scale(scene, options, 1.0)
    }

    fn at_scale(scene: &str, options: &str, scale: f64) -> Self {
        let folder = Folder::with(&[("scene.toml", scene)]);
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            &format!("{}x{}x24", SCREEN[0], SCREEN[1]),
        ]);
        server.arg("-fbdir").arg(folder.path("")).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Process(server.spawn().expect("tests/run installs Xvfb"));
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let muslin = folder
            .command(&format!("scene.toml {options}"))
            .env("DISPLAY", &display)
            .env("WAYLAND_DISPLAY", "")
            .envs(folder.failing_driver())
            .env("WINIT_X11_SCALE_FACTOR", scale.to_string())
            .spawn();

        let mut desktop =
            Self { muslin: Process(muslin.unwrap()), _server: server, display, window: String::new(), folder };
        wait_until("the window has drawn its title", || {
            desktop.window = desktop.xdotool("search --onlyvisible --name ^Muslin.+scene").trim().into();
            !desktop.window.is_empty()
        });
        desktop.xdotool("windowfocus --sync @");
        desktop
    }

    fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool")
            .args(line.replace('@', &self.window).split(' '))
            .env("DISPLAY", &self.display)
            .output();
        String::from_utf8(output.expect("tests/run installs xdotool").stdout).unwrap()
    }

    /// The pixels right of the panel and above the timeline, from the server's own frame buffer.
    fn stage(&self) -> Vec<u8> {
        let file = std::fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        file[file.len() - 4 * SCREEN[0] * SCREEN[1]..]
            .chunks(4 * SCREEN[0])
            .take(SCREEN[1] - 90)
            .flat_map(|row| &row[4 * 400..])
            .copied()
            .collect()
    }

    /// The middle of what is pure red.
    fn red(&self) -> Option<(usize, usize)> {
        let (stage, width) = (self.stage(), SCREEN[0] - 400);
        let red = Vec::from_iter(
            (0..).zip(stage.chunks(4)).filter(|(_, bgr)| bgr[2] > 130 && bgr[0].max(bgr[1]) < 40).map(|(at, _)| at),
        );
        red.get(red.len() / 2).map(|at: &usize| (400 + at % width, at / width))
    }

    fn wait_for_changes(&self, count: u32) {
        for _ in 0..count {
            let before = self.stage();
            wait_until("the picture changes", || self.stage() != before);
        }
    }

    fn wait_for_stillness(&self) {
        let (mut last, mut looks) = (self.stage(), 0);
        wait_until("the picture is still", || {
            looks = if std::mem::replace(&mut last, self.stage()) == last { looks + 1 } else { 0 };
            looks == 15
        });
    }

    fn quit(mut self) -> Folder {
        self.xdotool("key ctrl+q");
        wait_until("it has quit", || self.muslin.0.try_wait().unwrap().is_some());
        assert_eq!(self.muslin.0.wait().unwrap().code(), Some(0));
        self.folder
    }
}

/// On the driver that the window had, since another may give other bits.
fn json_on_same_driver(folder: &Folder, line: &str) -> serde_json::Value {
    let (printed, _) = expect_status(folder.command(&format!("{line} --json")).envs(folder.failing_driver()), 0);
    serde_json::from_str(&printed).unwrap()
}

#[test]
fn a_drag_catches_a_small_thing_at_any_display_scale_and_its_recording_replays_exactly() {
    let scene = "world.gravity = [0, 0, 0]\ncamera = { position = [0, 0, 3] }\n[[particles]]\npositions = [[0, 0, 0]]";
    for (scale, backend) in [(1.0, "cpu"), (1.5, "gpu"), (2.0, "cpu")] {
        let desktop = Desktop::at_scale(
            &format!("{scene}\ncolor = '#ff0000'"),
            &format!("--backend {backend} --record r.muslin"),
            scale,
        );
        desktop.xdotool("windowsize --sync @ 1280 800");
        desktop.wait_for_stillness();
        let (x, y) = desktop.red().unwrap();
        desktop.xdotool(&format!("mousemove {x} {y} mousedown 1 mousemove {} {}", x + 120, y + 50));
        wait_until("the particle has followed", || {
            desktop.red().is_some_and(|now| now.0.abs_diff(x + 120).max(now.1.abs_diff(y + 50)) < 4)
        });
        desktop.xdotool("mouseup 1");
        let folder = desktop.quit();
        let [replayed, saved] = ["replay r.muslin", &format!("run r.muslin --steps 0 --backend {backend}")]
            .map(|line| json_on_same_driver(&folder, line));
        assert!(replayed == saved && replayed["bodies"][0]["max"][0].as_f64().unwrap() > 0.1, "{replayed} and {saved}");
    }
}

#[test]
fn a_window_that_is_terminated_keeps_its_edits_and_ends_by_the_signal() {
    use std::os::unix::process::ExitStatusExt;

    let scene = "world.gravity = [0, 0, 0]\n[[particles]]\nname = 'gone'\npositions = [[0, 0, 0]]\ncolor = '#ff0000'";
    let mut desktop = Desktop::open(scene, "--backend cpu");
    wait_until("the particle shows", || desktop.red().is_some());
    desktop.wait_for_stillness();
    let (x, y) = desktop.red().unwrap();
    desktop.xdotool(&format!("mousemove {x} {y} click 1"));
    wait_until("the title marks an edit", || desktop.xdotool("key Delete getwindowname @").contains('•'));
    send(&desktop.muslin.0, "TERM");
    assert_eq!(desktop.muslin.0.wait().unwrap().signal(), Some(15));
    assert_eq!(
        ["scene.toml", "scene-unsaved-1.toml"].map(|name| desktop.folder.read(name).contains("gone")),
        [true, false]
    );
}

#[test]
fn the_window_runs_pauses_zooms_survives_shrinking_and_hiding_and_quits() {
    for backend in crate::support::BACKENDS {
        let desktop = Desktop::open(
            "[[cloth]]\ngrid = { vertices = [12, 12] }\npins = [0, 11]",
            &format!("--backend {}", backend.name()),
        );
        desktop.wait_for_changes(4);
        desktop.xdotool("mousemove 900 400 key space");
        desktop.wait_for_stillness();
        let before = desktop.stage();
        desktop.xdotool("click 4");
        wait_until("the wheel zooms", || desktop.stage() != before);
        desktop.xdotool("key space windowsize @ 1 1 sleep 0.3 windowunmap --sync @ sleep 0.3 windowmap --sync @");
        desktop.xdotool("windowsize @ 1100 700 windowfocus --sync @");
        desktop.wait_for_changes(4);
        desktop.quit();
    }
}

#[test]
fn the_window_answers_in_the_middle_of_a_step_that_would_take_hours() {
    let scene = "time = { substeps = 10000, iterations = 10 }\n[[cloth]]\ngrid = { vertices = [400, 400] }\npins = [0]";
    let desktop = Desktop::open(scene, "--backend reference");
    desktop.wait_for_stillness();
    let before = desktop.stage();
    desktop.xdotool("mousemove 900 400 click 4");
    wait_until("the wheel zooms", || desktop.stage() != before);
    desktop.quit();
}

#[test]
fn after_a_lost_device_the_window_goes_on_and_keeps_its_recording() {
    let scene = "[[cloth]]\ngrid = { vertices = [12, 12] }\npins = [0, 11]";
    let desktop = Desktop::open(scene, "--backend gpu --record r.muslin");
    desktop.wait_for_changes(4);
    std::fs::write(desktop.folder.path("lose-device"), "").unwrap();
    wait_until("the device is lost", || !desktop.folder.path("lose-device").exists());
    wait_until("it has paused", || {
        let before = desktop.stage();
        desktop.wait_for_stillness();
        desktop.xdotool("mousemove 900 400 click 4 sleep 0.5");
        desktop.stage() != before
    });
    desktop.xdotool("key space");
    desktop.wait_for_changes(8);
    assert_eq!(json_on_same_driver(&desktop.quit(), "replay r.muslin")["warnings"], serde_json::json!([]));
}

#[test]
fn a_lost_surface_is_made_again_and_the_scene_runs_on() {
    let desktop = Desktop::open("[[cloth]]\ngrid = { vertices = [12, 12] }\npins = [0, 11]", "--backend cpu");
    desktop.wait_for_changes(4);
    std::fs::write(desktop.folder.path("lose-surface"), "").unwrap();
    wait_until("the surface is lost", || !desktop.folder.path("lose-surface").exists());
    desktop.wait_for_changes(8);
    desktop.quit();
}
