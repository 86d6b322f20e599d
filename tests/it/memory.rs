//! A long run needs no more memory than a short one.

use std::process::Stdio;

use crate::support::{Folder, wait_until};

const NOISE_KB: u64 = 20_000;

fn peak_kb(line: &str) -> u64 {
    let folder = Folder::with(&[]);
    let mut child = folder.command(line).stdout(Stdio::null()).spawn().unwrap();
    let mut peak = None;
    wait_until("it ends", || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let kb = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")?.trim().parse().ok());
        peak = peak.max(kb);
        child.try_wait().unwrap().is_some()
    });
    assert!(child.wait().unwrap().success(), "`{line}` failed");
    peak.unwrap()
}

fn assert_no_growth(command: &str, short: &str, long: &str) {
    // The first run fills the driver's cache of shaders, and compiling them has a peak of its own.
    let [_, short, long] = [short, short, long].map(|length| peak_kb(&format!("{command} {length}")));
    assert!(long < short + NOISE_KB, "`{command}` grew from {short} kB to {long} kB");
}

#[test]
fn stepping_on_the_gpu_keeps_no_memory() {
    assert_no_growth("run hammock --backend gpu", "--steps 2", "--steps 8");
}

#[test]
fn drawing_keeps_no_memory() {
    assert_no_growth("render spring --every 1 --size 64x64 --out a.gif", "--seconds 0.1", "--seconds 1");
}
