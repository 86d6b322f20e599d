//! Video, as ffmpeg reads it back.

use std::process::Command;

use crate::support::{Folder, expect_status};

/// A red ball crosses a view that is 2 m high, at 1 m/s.
const BALL: &str = "world.gravity = [0, 0, 0]\ncamera = { position = [0, 0, 20], target = [0, 0, 0], fov = 5.725 }
    particles = [{ positions = [[-0.5, 0, 0]], velocity = [1, 0, 0], radius = 0.2, color = '#ff0000' }]";

#[test]
fn a_video_shows_a_ball_at_its_true_speed_at_any_frame_rate_and_size() {
    let folder = Folder::with(&[("s.toml", BALL)]);
    for (options, rate) in [("", 30.0), ("--fps 24", 24.0), ("--every 6", 10.0)] {
        folder.muslin(&format!("render s.toml --backend cpu --seconds 0.5 --size 63x64 --out a:b.mp4 {options}"), 0);
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.arg("-i").arg(folder.path("a:b.mp4")).args(["-f", "rawvideo", "-pix_fmt", "rgb24", "-"]);
        let read = ffmpeg.output().unwrap();
        assert!(String::from_utf8_lossy(&read.stderr).contains(&format!(" {rate} fps")), "{options}");
        let frames = read.stdout.as_chunks::<3>().0.chunks(64 * 64);
        assert_eq!(frames.len() as f64, 0.5 * rate + 1.0);
        for (nth, frame) in frames.enumerate() {
            let red = frame.iter().enumerate().filter(|(_, [red, green, _])| red / 2 > *green);
            let xs = Vec::from_iter(red.map(|(at, _)| ((at % 64) as f64 - 31.0) / 32.0));
            let x = xs.iter().sum::<f64>() / xs.len() as f64;
            assert!((x + 0.5 - nth as f64 / rate).abs() < 0.025, "{options}: frame {nth} has {x}");
        }
    }
    assert_eq!(folder.names(), ["a:b.mp4", "s.toml"]);
}

#[test]
fn with_no_ffmpeg_it_says_so_before_the_first_step_and_leaves_the_old_file() {
    let folder = Folder::with(&[("s.toml", BALL), ("a.mp4", "older")]);
    let (_, said) = expect_status(folder.command("render s.toml --steps 1000000000 --out a.mp4").env("PATH", ""), 2);
    assert!(said.contains("video needs the program ffmpeg"), "{said}");
    assert_eq!((folder.read("a.mp4"), folder.names().len()), ("older".into(), 2));
}

#[test]
fn bench_times_drawing_at_each_size_and_count() {
    let folder = Folder::with(&[("s.toml", "[[particles]]\nblock = { counts = [4, 4, 4] }")]);
    let report = folder.json("bench s.toml --backend cpu --steps 1 --count 64,512 --draw 32x32,64x48");
    let rows = report["drawing"].as_array().unwrap();
    let found = rows.iter().map(|row| [&row["particles"], &row["size"][1]].map(|each| each.as_u64().unwrap()));
    assert!(found.eq([[64, 32], [64, 48], [512, 32], [512, 48]]), "{report}");
    assert!(rows.iter().all(|row| row["best_ms"].as_f64() > Some(0.0) && row["window_ms"].as_f64() > Some(0.0)));
}
