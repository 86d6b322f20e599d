//! Feeds Muslin damaged copies of some files, and keeps each one that makes it panic.
//!
//! `cargo run --example fuzz -- 600 a.obj b.toml c.muslin` gives each file a thread for ten minutes. Small files go furthest.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use muslin::{BackendKind, Scene, Simulation};
use xxhash_rust::xxh3::xxh3_64;

/// Values at which parsers tend to go wrong: as text, as little-endian words, and as CBOR.
const AWKWARD: [&[u8]; 16] = [
    b"0",
    b"-1",
    b"1e30",
    b"1e-30",
    b"nan",
    b"4294967295",
    b"\n",
    b"/",
    b"[",
    b"\"",
    b"\xc3\xa9",
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\0\0\xc0\x7f",
    b"\x1a\xff\xff\xff\xff",
    b"\xf9\x7e\0",
];

fn damaged(sound: &[u8], case: u64) -> Vec<u8> {
    let (mut bytes, mut draws) = (sound.to_vec(), 0_u64);
    let mut below = |count: usize| {
        draws += 1;
        xxh3_64([case, draws].map(u64::to_le_bytes).as_flattened()) as usize % count.max(1)
    };
    for _ in 0..=below(3) {
        let (at, other) = (below(bytes.len()), below(sound.len()));
        let until = |length: usize| (at + length).min(bytes.len());
        let word = bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || b".-".contains(byte)).count();
        let awkward = AWKWARD[below(AWKWARD.len())];
        let (end, new) = match below(7) {
            0 => (until(1), vec![below(256) as u8]),
            1 => (until(1), Vec::from_iter(bytes.get(at).map(|byte| byte ^ 1 << below(8)))),
            2 => (until(word), awkward.into()),
            3 => (until(awkward.len()), awkward.into()),
            4 => (until(below(40)), Vec::new()),
            5 => (at, sound[other..sound.len().min(other + below(60))].into()),
            _ => (until(if below(8) == 0 { sound.len() } else { word }), below(20).to_string().into()),
        };
        bytes.splice(at..end, new);
    }
    bytes
}

/// Returns the cases tried, and the panics.
fn fuzz(path: &Path, deadline: Instant) -> std::io::Result<[u64; 2]> {
    let (sound, folder) = (std::fs::read(path)?, tempfile::tempdir()?);
    let (name, [mut cases, mut panics]) = (path.file_name().unwrap_or_default(), [0; 2]);
    // A snapshot gets a true checksum, or nothing behind that would be reached.
    let checksum = if path.extension().is_some_and(|extension| extension == "muslin") { 8 } else { 0 };
    while Instant::now() < deadline && panics < 10 {
        cases += 1;
        let (mut bytes, copy) = (damaged(&sound[..sound.len() - checksum], cases), folder.path().join(name));
        bytes.extend(xxh3_64(&bytes).to_le_bytes().into_iter().take(checksum));
        std::fs::write(&copy, &bytes)?;
        if std::panic::catch_unwind(|| Simulation::new(&Scene::load(&copy)?, BackendKind::Cpu)?.step()).is_err() {
            panics += 1;
            std::fs::write(format!("panic-{cases}-{}", name.display()), bytes)?;
        }
    }
    Ok([cases, panics])
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let deadline =
        Instant::now() + Duration::from_secs(arguments.next().ok_or("give the seconds, and then the files")?.parse()?);
    let threads =
        arguments.map(|path| (path.clone(), std::thread::spawn(move || fuzz(&PathBuf::from(path), deadline))));
    let mut status = ExitCode::SUCCESS;
    for (path, thread) in Vec::from_iter(threads) {
        let [cases, panics] = thread.join().map_err(|_| "the fuzzer itself has panicked")??;
        println!("{path}: {cases} cases, {panics} panics");
        status = if panics > 0 { ExitCode::FAILURE } else { status };
    }
    Ok(status)
}
