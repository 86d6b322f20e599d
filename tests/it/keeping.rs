//! Snapshots, recordings and exports, from the command line.

use serde_json::json;

use crate::support::Folder;

const SCENE: &str = "time.substeps = 4
    [[particles]]
    name = 'sand \"fine\"'
    kind = 'grain'
    emitter = { position = [0, 0.1, 0], rate = 120, lifetime = 0.2 }
    [[cloth]]
    mesh = 'pennant.obj'
    fit = 0.5
    position = [2, 0, 0]
    collide = false
    [[cloth]]
    name = '2nd sheet'
    grid = { vertices = [4, 3] }
    pins = [0, 3]
    [[collider]]
    shape = 'sphere'
    position = [0, -2, 0]
    velocity = [6, 0, 0]";

fn folder() -> Folder {
    Folder::with(&[("s.toml", SCENE), ("pennant.obj", include_str!("../samples/pennant.obj"))])
}

#[test]
fn a_snapshot_needs_no_other_file_and_goes_on_as_if_unbroken() {
    for backend in crate::support::BACKENDS.map(|backend| backend.name()) {
        let folder = folder();
        let whole = folder.json(&format!("run s.toml --steps 30 --backend {backend} --dt 0.02"));
        folder.json(&format!("run s.toml --steps 18 --backend {backend} --dt 0.02 --save half.muslin"));
        ["s.toml", "pennant.obj"].iter().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
        assert_eq!(folder.json(&format!("run half.muslin --steps 12 --backend {backend}")), whole);
    }
}

#[test]
fn every_command_takes_a_snapshot_for_a_scene() {
    let folder = folder();
    folder.json("run s.toml --steps 6 --save a.muslin");
    assert_eq!(folder.json("check a.muslin")["bodies"][0]["particles"], 12);
    assert_eq!(folder.json("compare a.muslin --steps 3")["pass"], true);
    assert_eq!(
        folder.json("bench a.muslin --steps 3 --backend cpu")["results"][0]["hash"],
        folder.json("run s.toml --steps 9 --backend cpu")["hash"]
    );
    assert_eq!(folder.json("render a.muslin --steps 1 --size 32x32 --out a.png")["steps"], 7);
    assert_eq!(folder.json("run a.muslin --steps 1 --dt 0.1")["time"], 0.2);
    let said = folder.muslin("run a.muslin --set cloth.1.grid.vertices=[5,5]", 2).1;
    assert!(said.contains("`2nd sheet` has 12 particles, and the scene makes 25"), "{said}");
    assert!(folder.muslin("replay a.muslin --json", 2).1.contains("a.muslin: this is a snapshot with no recording"));
}

#[test]
fn a_damaged_snapshot_or_one_of_a_later_version_is_refused_by_name() {
    let folder = folder();
    folder.json("run s.toml --steps 1 --save a.muslin");
    let sound = std::fs::read(folder.path("a.muslin")).unwrap();
    let (mut flipped, mut later) = (sound.clone(), sound[..sound.len() - 8].to_vec());
    (flipped[200], later[8]) = (flipped[200] ^ 1, 99);
    later.extend(xxhash_rust::xxh3::xxh3_64(&later).to_le_bytes());
    for (bytes, cause) in [
        (flipped, "damaged"),
        (sound[..99].into(), "cut short"),
        (later, "not 99; update Muslin"),
        (vec![], "not a Muslin snapshot"),
    ] {
        std::fs::write(folder.path("b.muslin"), bytes).unwrap();
        let said = folder.muslin("run b.muslin", 2).1;
        assert!(said.starts_with("error: b.muslin: ") && said.contains(cause), "{said}");
    }
}

/// It holds a woven strip on the bias, after five steps with automatic substeps.
#[test]
fn a_snapshot_of_version_3_opens_with_its_weave_and_its_automatic_substeps() {
    let folder = Folder::with(&[]);
    std::fs::write(folder.path("w.muslin"), include_bytes!("../samples/woven_v3.muslin")).unwrap();
    let saved = folder.json("run w.muslin --steps 0 --backend cpu");
    assert_eq!((&saved["steps"], &saved["substeps_for"]["cause"]), (&json!(5), &json!("stretching")));
    assert!((saved["bodies"][0]["min"][1].as_f64().unwrap() + 0.10037563).abs() < 1e-8);
}

/// It was made in the window, with every tool, an edit, and a change of settings and of backend.
#[test]
fn a_recording_of_version_1_opens_whole_and_replays() {
    let folder = Folder::with(&[]);
    std::fs::write(folder.path("r.muslin"), include_bytes!("../samples/recording_v1.muslin")).unwrap();
    let counts = |line: &str| {
        let report = folder.json(line);
        json!(
            report["bodies"]
                .as_array()
                .unwrap()
                .iter()
                .map(|body| [&body["name"], &body["particles"]])
                .collect::<Vec<_>>()
        )
    };
    let saved = counts("run r.muslin --steps 0 --backend cpu");
    assert_eq!(saved, json!([["poured sand", 49], ["shot", 1], ["curtain", 86], ["pennant", 5], ["rope0", 7]]));
    let replayed = counts("replay r.muslin --backend cpu");
    assert_eq!((&replayed[0], &replayed[1]), (&saved[0], &saved[1]));
}

/// Pins were painted on a curtain, which was cut at a slant and shot. Then sand was poured, and removed.
#[test]
fn a_recording_of_version_4_opens_whole_and_replays() {
    let folder = Folder::with(&[]);
    std::fs::write(folder.path("r.muslin"), include_bytes!("../samples/tools_v4.muslin")).unwrap();
    for line in ["run r.muslin --steps 0 --backend cpu", "replay r.muslin --backend cpu"] {
        let report = folder.json(line);
        let [shot, curtain] = &report["bodies"].as_array().unwrap()[..] else { panic!("{report}") };
        assert_eq!(json!([report["steps"], shot["particles"], curtain["particles"]]), json!([211, 1, 90]));
        assert!((curtain["min"][1].as_f64().unwrap() + 13.87).abs() < 0.1, "the piece that was cut off has fallen");
    }
}

/// A door has swung down to its stop, and a crate is held in the air by the hand.
#[test]
fn a_recording_of_version_5_opens_whole_and_replays() {
    let folder = Folder::with(&[]);
    std::fs::write(folder.path("r.muslin"), include_bytes!("../samples/rigid_v5.muslin")).unwrap();
    for line in ["run r.muslin --steps 5 --backend cpu", "replay r.muslin --backend cpu"] {
        let report = folder.json(line);
        let heights = [0, 1, 2].map(|nth| report["bodies"][nth]["position"][1].as_f64().unwrap());
        assert!(heights.iter().zip([0.446, 0.525, 0.05]).all(|(got, saved)| (got - saved).abs() < 0.03), "{heights:?}");
    }
}

#[test]
fn npy_ply_and_obj_hold_the_numbers_of_the_csv() {
    let folder = folder();
    folder.json("run s.toml --steps 6 --backend cpu --out a.csv --out a.npy --out a.ply --out a.obj");
    let row = |line: &str| {
        Vec::from_iter(
            line.rsplitn(7, ',').take(6).map(|word| word.parse::<f32>().unwrap()).collect::<Vec<_>>().into_iter().rev(),
        )
    };
    let rows = Vec::from_iter(folder.read("a.csv").lines().skip(1).map(row));
    let floats = |bytes: &[u8]| Vec::from_iter(bytes[..24].as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)));

    let [npy, ply] = ["a.npy", "a.ply"].map(|name| std::fs::read(folder.path(name)).unwrap());
    assert!(
        String::from_utf8_lossy(&npy[..128]).contains("{'descr': '<f4', 'fortran_order': False, 'shape': (29, 6), }")
    );
    assert_eq!(Vec::from_iter(npy[128..].chunks(24).map(floats)), rows);
    let vertices = &ply[ply.windows(11).position(|bytes| bytes == b"end_header\n").unwrap() + 11..];
    assert_eq!(Vec::from_iter(vertices.chunks(8 * 4 + 3).take(29).map(floats)), rows);
    assert_eq!(folder.json("check a.ply")["bodies"][0]["triangles"], 3 + 12);

    let obj = folder.read("a.obj");
    let sheet = obj.split("o 2nd sheet").nth(1).unwrap();
    assert!(
        sheet.matches("\nvt ").count() == 12 && sheet.contains("vt 0 0\n") && sheet.contains("vt 1 1\n"),
        "{sheet}"
    );
}

#[test]
fn usd_has_time_samples_colliders_and_names_as_text() {
    let folder = folder();
    folder.json("run s.toml --steps 5 --every 2 --out a.usda");
    let usd = folder.read("a.usda");
    for part in [
        "timeCodesPerSecond = 60\n",
        "endTimeCode = 5\n",
        "def Points \"sand__fine_\" (displayName = \"sand \\\"fine\\\"\")",
        "def Mesh \"_2nd_sheet\"",
        "primvars:st",
        "def Sphere \"collider0\"",
        "5: ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0.5, -2, 0, 1)),",
        "4: [0, 1, 2, 3, 4, 5, 6, 7],",
    ] {
        assert!(usd.contains(part), "{part} is not in {usd}");
    }
}

#[test]
fn an_animation_has_its_frames_in_real_time_and_ends_on_the_last_picture() {
    let folder = folder();
    for out in ["a.gif --every 3", "a.png"] {
        folder.json(&format!("render s.toml --steps 14 --size 96x64 --set camera.fov=45 --out {out}"));
    }
    let open = |name| std::io::BufReader::new(std::fs::File::open(folder.path(name)).unwrap());
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let (mut shown, mut delays) = (vec![0; 96 * 64 * 3], Vec::new());
    for frame in options.read_info(open("a.gif")).unwrap().into_iter().map(Result::unwrap) {
        let changed = shown.chunks_mut(3).zip(frame.buffer.chunks(4)).filter(|(_, new)| new[3] > 0);
        changed.for_each(|(old, new)| old.copy_from_slice(&new[..3]));
        delays.push(frame.delay);
    }
    assert_eq!(delays, [5, 5, 5, 5, 3, 3]);
    let mut last = vec![0; shown.len()];
    png::Decoder::new(open("a.png")).read_info().unwrap().next_frame(&mut last).unwrap();
    let error: u32 = shown.iter().zip(&last).map(|(one, other)| u32::from(one.abs_diff(*other))).sum();
    assert!(error < 2 * last.len() as u32, "{error}");
}
