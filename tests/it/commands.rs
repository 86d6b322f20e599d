//! The commands, their output and their exit statuses.

use serde_json::{Value, json};

use crate::support::{BACKENDS, Folder, G, assert_near, expect_status, on_each_backend};

const SCENE: &str = "[[particles]]\nname = 'a, \"b\"'\npositions = [[0, 1, 0], [0.1, 2, 0]]\nmass = 3\n\
                     [[cloth]]\nname = 'sheet'\ngrid = { vertices = [3, 2] }\npins = [0]\n[[cloth]]\ngrid = { vertices = [2, 2] }";

fn folder() -> Folder {
    Folder::with(&[("scene.toml", SCENE)])
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn a_scene_of_version_1_loads_whole() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/");
    let read = |name| std::fs::read_to_string(format!("{sample}{name}")).unwrap();
    let folder = Folder::with(&[("scene.toml", &read("scene_v1.toml")), ("pennant.obj", &read("pennant.obj"))]);
    let report = folder.json("run scene.toml --seconds 0.2");
    assert!(report["steps"] == 10 && report["warnings"] == json!([]), "{report}");
    assert_eq!(
        column(&report["bodies"], "name"),
        json!(["listed", "particles1", "particles2", "particles3", "grid", "cloth1", "rope0"])
    );
    assert_eq!(column(&report["bodies"], "particles"), json!([2, 24, 50, 20, 15, 5, 7]));
    assert_near(report["bodies"][5]["area"].as_f64().unwrap(), 6.0, 1e-12);
    assert_eq!(folder.json("check pennant.obj")["bodies"][0]["triangles"], 3);

    std::fs::write(folder.path("cloth.toml"), read("scene_v1_cloth.toml")).unwrap();
    let report = folder.json("run cloth.toml --steps 3");
    assert!(
        column(&report["bodies"], "name") == json!(["particles0", "panel", "bag"]) && report["warnings"] == json!([]),
        "{report}"
    );

    std::fs::write(folder.path("contact.toml"), read("scene_v1_contact.toml")).unwrap();
    assert_eq!(column(&folder.json("run contact.toml --steps 6")["bodies"], "particles"), json!([27, 10, 81, 2]));
}

#[test]
fn the_csv_reads_back_exactly_and_has_every_step_asked_for() {
    for (backend, mut run) in BACKENDS.into_iter().zip(on_each_backend(SCENE)) {
        let folder = folder();
        folder.muslin(&format!("run scene.toml --backend {} --steps 5 --every 2 --out out.csv", backend.name()), 0);
        let text = folder.read("out.csv").replace("\"a, \"\"b\"\"\"", "quoted");
        let rows: Vec<Vec<&str>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
        assert_eq!(
            rows.chunks(12).map(|step| [step[0][0], step[0][1]]).collect::<Vec<_>>(),
            ["0", "2", "4", "5"].map(|step| [step, "quoted"])
        );
        for ((row, x), v) in rows[36..].iter().zip(run.steps(5).x()).zip(run.v()) {
            let parse = |cell: &&str| {
                if backend.name() == "reference" {
                    cell.parse().unwrap()
                } else {
                    f64::from(cell.parse::<f32>().unwrap())
                }
            };
            assert_eq!(row[3..].iter().map(parse).collect::<Vec<f64>>(), [x.to_array(), v.to_array()].concat());
        }
    }
}

#[test]
fn an_obj_has_an_object_for_each_cloth_and_a_sequence_is_numbered() {
    let folder = folder();
    folder.muslin("run scene.toml --steps 3 --every 2 --out cloth.obj", 0);
    let last = folder.read("cloth_000003.obj");
    let vertex = |corner: &str| corner.split('/').next().unwrap().parse::<u32>().unwrap();
    let corners = Vec::from_iter(
        last.lines().filter_map(|line| line.strip_prefix("f ")).flat_map(|face| face.split(' ')).map(vertex),
    );
    let faces = corners.as_chunks::<3>().0;
    assert!(last.starts_with("o sheet\nv -0.5 0.0 -0.5\n") && faces.ends_with(&[[7, 9, 10], [7, 10, 8]]), "{last}");
    assert!(folder.path("cloth_000000.obj").exists() && folder.path("cloth_000002.obj").exists());
}

#[test]
fn the_report_has_the_energy_and_overrides_reach_any_key() {
    let report =
        folder().json("run scene.toml --steps 0 --set cloth.sheet.position=[0,10,0] --set cloth.1.velocity=[2,0,0]");
    assert_near(report["energy"]["potential"].as_f64().unwrap(), G * (3.0 * 3.0 + 0.2 * 10.0), 1e-6);
    assert_near(report["energy"]["kinetic"].as_f64().unwrap(), 0.2 * 4.0 / 2.0, 1e-6);
    let report = folder().json("run scene.toml --steps 1 --dt 1/4 --substeps 2 --integrator Semi_Implicit");
    assert_near(1.0 - report["bodies"][0]["min"][1].as_f64().unwrap(), 3.0 * G / 64.0, 1e-6);
}

#[test]
fn bench_simulates_what_run_does_and_scales_a_scene() {
    let folder = folder();
    for backend in BACKENDS.map(|backend| backend.name()) {
        let timed = &folder.json(&format!("bench scene.toml --steps 7 --backend {backend}"))["results"][0];
        assert_eq!(timed["hash"], folder.json(&format!("run scene.toml --steps 7 --backend {backend}"))["hash"]);
        assert!(timed["ms_per_step_p10"].as_f64() <= timed["ms_per_step"].as_f64());
    }
    assert_eq!(
        column(&folder.json("bench --steps 1 --count 100,0.4k --backend cpu")["results"], "particles"),
        json!([100, 400, 100, 400])
    );
}

#[test]
fn bench_times_every_pass_plots_both_backends_and_compares_with_a_baseline() {
    let folder = Folder::with(&[("old.json", include_str!("../samples/baseline_v1.json"))]);
    let line = "bench --steps 2 --count 1024 --baseline old.json --out new.json --out plot.svg";
    let results = folder.json(line)["results"].take();
    assert_eq!(column(&results, "backend"), json!(["gpu", "gpu", "cpu", "cpu"]));
    for row in results.as_array().unwrap() {
        let number = |value: &serde_json::Value| value.as_f64().unwrap();
        let speed_up = number(&row["baseline"]["ms_per_step"]) / number(&row["ms_per_step"]);
        assert_near(number(&row["baseline"]["speed_up"]), speed_up, 1e-9);
        assert!(row["passes"].as_array().unwrap().iter().all(|pass| number(&pass["ms_per_step"]) > 0.0), "{row}");
        assert!(number(&row["copy_bytes_per_second"]) > 0.0);
    }
    assert_near(
        results[0]["bytes_per_second"].as_f64().unwrap(),
        48.0 * results[0]["particles_per_second"].as_f64().unwrap(),
        1e-9,
    );
    assert!(column(&results[1]["passes"], "name").to_string().contains("collide and commit"));
    assert!(folder.read("plot.svg").contains("cloth on cpu"));

    let again = folder.json("bench --steps 2 --count 1024 --backend cpu --baseline new.json");
    assert_eq!(again["results"][1]["baseline"]["same_hash"], true);
    assert!(
        folder
            .muslin("bench --steps 3 --count 9 --backend cpu --baseline new.json", 0)
            .1
            .contains("has no 3 steps of dust")
    );
    assert!(folder.muslin("bench --baseline plot.svg", 2).1.contains("line 1"));
}

#[test]
fn bench_gives_the_bytes_and_the_invocations_of_each_pass() {
    let passes = folder().json("bench --steps 2 --count 1024 --backend gpu")["results"][0]["passes"].take();
    // Dust reads and writes a position and a velocity, with an invocation for each speck.
    assert_eq!([&passes[0]["bytes_per_step"], &passes[0]["invocations_per_step"]], [48 * 1024, 1024]);
}

#[test]
fn a_report_keeps_the_rows_before_a_limit_and_says_why_it_stopped() {
    let folder = folder();
    folder.muslin("bench --report report.md --backend cpu --steps 2 --count 64,2000M", 0);
    let page = folder.read("report.md");
    for ladder in ["dust", "cloth", "crumple", "pile", "dam"] {
        assert!(page.contains(&format!("](report-{ladder}.svg)")), "{page}");
        assert!(folder.read(&format!("report-{ladder}.svg")).contains(&format!("{ladder} on cpu")));
    }
    assert_eq!(page.matches("stopped short of 2,000,000,000").count(), 5, "{page}");
    assert!(folder.muslin("bench --report report.txt", 2).1.contains(".md"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_checks_the_gpu_and_goes_on_after_it_is_lost() {
    let folder = folder();
    let mut command = folder.command("bench --report report.md --backend gpu --steps 1 --substeps 2 --count 64");
    std::fs::write(folder.path("lose-device"), "").unwrap();
    expect_status(command.envs(folder.failing_driver()), 3);
    let page = folder.read("report.md");
    assert!(page.contains("- Driver: ") && page.contains("| Dust | not checked: "), "{page}");
    assert!(page.contains("| Grains | agrees with the reference") && page.contains("particles on `gpu`"), "{page}");
}

#[cfg(target_os = "linux")]
#[test]
fn bench_times_passes_on_the_host_where_the_device_gives_timestamps_of_zero() {
    let folder = folder();
    let mut command = folder.command("bench scene.toml --steps 2 --backend gpu --json");
    let (printed, _) = expect_status(command.envs(folder.failing_driver()).env("ZERO_TIMESTAMPS", "1"), 0);
    let passes = &serde_json::from_str::<Value>(&printed).unwrap()["results"][0]["passes"];
    let times = Vec::from_iter(passes.as_array().unwrap().iter().map(|pass| pass["ms_per_step"].as_f64().unwrap()));
    assert!(times.len() > 1 && times.iter().all(|&time| time > 0.0), "{passes}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_count_that_memory_cannot_hold_is_refused_with_one_that_it_can() {
    let folder = Folder::with(&[
        ("dust.toml", "[[particles]]\nscatter = { count = 9e8 }"),
        ("cloth.toml", "[[cloth]]\ngrid = { vertices = [2800, 2800] }"),
    ]);
    for scene in ["dust.toml", "cloth.toml"] {
        let line =
            format!("ulimit -v 2000000; exec '{}' run {scene} --backend cpu --threads 1", env!("CARGO_BIN_EXE_muslin"));
        let (_, said) =
            expect_status(std::process::Command::new("sh").args(["-c", &line]).current_dir(folder.path("")), 2);
        assert!(said.contains("of memory") && said.contains("would fit"), "{said}");
    }
}

#[test]
fn every_built_in_scene_is_listed_and_printed_and_agrees_with_the_reference() {
    let folder = folder();
    let listed = folder.json("scenes");
    // Whole pre-rolls would take minutes on a software GPU. `compare_checks_the_pre_roll_too` has a short one.
    let compared = folder.json("compare --steps 4 --backend gpu --set time.pre_roll=0");
    assert_eq!(folder.json("compare --steps 2 --backend cpu")["pass"], true);
    assert_eq!(column(&listed["scenes"], "name"), column(&compared["results"], "scene"));
    assert!(compared["pass"] == true && listed["scenes"].as_array().unwrap().len() >= 4);
    std::fs::write(folder.path("copy.toml"), folder.muslin("scenes drape", 0).0).unwrap();
    assert_eq!(folder.json("run copy.toml --steps 2")["hash"], folder.json("run drape --steps 2")["hash"]);
}

#[test]
fn the_frame_rate_changes_nothing_but_a_variable_step_does() {
    let folder = folder();
    let plain = folder.json("run scene.toml --steps 30");
    for display in ["24", "144 --jitter 0.7", "5"] {
        assert_eq!(folder.json(&format!("run scene.toml --steps 30 --fps {display}"))["hash"], plain["hash"]);
    }
    let slow = folder.json("run scene.toml --steps 30 --fps 5");
    assert_eq!(slow["frames"], 6);
    assert_near(slow["dropped"].as_f64().unwrap(), 6.0 * 7.0 / 60.0, 1e-9);
    assert_ne!(folder.json("run scene.toml --steps 30 --fps 60 --jitter 0.2 --variable-step")["hash"], plain["hash"]);
}

#[test]
fn frames_are_blended_and_the_log_has_every_step() {
    let folder = Folder::with(&[(
        "scene.toml",
        "world.gravity = [0, 0, 0]\n[[particles]]\npositions = [[0, 0, 0]]\nvelocity = [3, 0, 0]\nmass = 2",
    )]);
    folder.muslin(
        "run scene.toml --steps 5 --fps 150 --every frame --out frames.csv --log log.csv --backend reference",
        0,
    );
    for (frame, row) in folder.read("frames.csv").lines().skip(1).enumerate().skip(3) {
        assert_near(row.split(',').nth(3).unwrap().parse().unwrap(), 3.0 * (frame as f64 / 150.0 - 1.0 / 60.0), 1e-9);
    }
    let log = folder.read("log.csv");
    assert!(log.starts_with("step,time,kinetic,potential,total\n0,0.0,9.0,") && log.lines().count() == 7, "{log}");
}

#[test]
fn converge_finds_each_order_and_where_f32_gives_out() {
    let report = folder().json("converge eight --steps 40 --halvings 7");
    for (row, order) in report["results"].as_array().unwrap().iter().zip([1.0, 1.0, 2.0, 2.0, 2.0, 2.0, 4.0]) {
        assert_near(row["order"].as_f64().unwrap(), order, 0.05);
    }
    let finest = &report["results"][6]["levels"][7];
    assert!(finest["error_f32"].as_f64().unwrap() > 1e4 * finest["error"].as_f64().unwrap());
}

#[test]
fn render_writes_a_png_of_the_size_asked_for() {
    let folder = folder();
    folder.muslin("render drape --steps 1 --size 131x77 --out picture.png", 0);
    let file = std::io::Cursor::new(std::fs::read(folder.path("picture.png")).unwrap());
    let (mut reader, mut pixels) = (png::Decoder::new(file).read_info().unwrap(), vec![0; 131 * 77 * 3]);
    assert_eq!(reader.next_frame(&mut pixels).map(|frame| (frame.width, frame.height)).unwrap(), (131, 77));
    assert!(pixels.chunks(3).filter(|pixel| pixel[1] > pixel[0].saturating_add(40)).count() > 100, "the cloth is teal");
}

#[test]
fn a_blow_up_has_status_1_and_its_step_and_body_and_keeps_the_steps_before() {
    let folder = Folder::with(&[(
        "scene.toml",
        "time.substeps = 1\nworld.gravity = [0, 0, 0]\n\
        spring = [{ from = ['spark', 0], anchor = [0, 0, 0], stiffness = 3.6e13 }]\n[[particles]]\nblock = {}\n\
        [[particles]]\nname = 'spark'\npositions = [[0, 0, 0]]\nvelocity = [1, 0, 0]\nmass = 1",
    )]);
    // The speed grows by 1e10 a step.
    for (backend, step) in [("gpu", 5), ("reference", 18)] {
        let (printed, said) =
            folder.muslin(&format!("run scene.toml --backend {backend} --json --every 1 --out out.csv"), 1);
        assert_eq!(
            serde_json::from_str::<Value>(&printed).unwrap()["blow_up"],
            json!({ "step": step, "body": "spark" })
        );
        assert!(said.contains(&format!("step {step}: body `spark`")), "{said}");
        assert!(folder.read("out.csv").lines().last().unwrap().starts_with(&format!("{},spark", step - 1)));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_driver_or_display_it_says_what_to_do() {
    let bare = |line: &str, status| {
        let missing =
            [("VK_ICD_FILENAMES", "/none"), ("VK_DRIVER_FILES", "/none"), ("DISPLAY", ""), ("WAYLAND_DISPLAY", "")];
        crate::support::expect_status(folder().command(line).envs(missing), status)
    };
    assert!(bare("run scene.toml --backend gpu", 3).1.contains("--backend"));
    assert!(bare("adapters", 3).1.contains("install"));
    assert!(bare("scene.toml", 3).1.contains("muslin run scene.toml"));
    let (printed, said) = bare("--substeps 2", 0);
    assert!(said.contains("display") && printed.contains("hash"));
}
