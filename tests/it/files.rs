//! Files as people save them, and work that must not be lost.

use crate::support::{Folder, expect_status};

const SCENE: &str = "# café\n[time]\ndt = 0.02\n[[cloth]]\nmesh = 'parts/square.obj'\nmaterial = 'silk'\npins = [0]\n";
const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf 1 2 3 4\n";

const SAVERS: [fn(&str) -> Vec<u8>; 6] = [
    |text| text.replace('\n', "\r\n").into(),
    |text| text.replace('\n', "\r").into(),
    |text| format!("\u{feff}{text}").into(),
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    as_windows_1252,
];

fn as_windows_1252(text: &str) -> Vec<u8> {
    text.chars().map(|letter| letter as u8).collect()
}

fn folder_with(scene: &[u8], mesh: &[u8]) -> Folder {
    let folder = Folder::with(&[]);
    std::fs::create_dir(folder.path("parts")).unwrap();
    [("s.TOML", scene), ("parts/square.obj", mesh)]
        .iter()
        .for_each(|(name, bytes)| std::fs::write(folder.path(name), bytes).unwrap());
    folder
}

#[test]
fn however_a_file_was_saved_or_typed_it_gives_the_same_result() {
    let hash =
        |scene: &[u8], mesh: &[u8]| folder_with(scene, mesh).json("run s.TOML --steps 5 --backend cpu")["hash"].clone();
    let clean = hash(SCENE.as_bytes(), SQUARE.as_bytes());
    SAVERS.iter().for_each(|save| assert_eq!(hash(&save(SCENE), &save(SQUARE)), clean));
    for (old, new) in
        [("0.02", "'20 ms'"), ("0.02", "'50 Hz'"), ("silk", "Silk"), ("parts/square.obj", r"Parts\SQUARE.OBJ")]
    {
        assert_eq!(hash(SCENE.replace(old, new).as_bytes(), SQUARE.as_bytes()), clean, "{new}");
    }
}

#[test]
fn a_stray_byte_in_a_name_or_a_path_gets_its_place_and_the_advice_to_save_as_utf_8() {
    for (scene, mesh, status, place) in [
        ("name = 'café'", "", 2, "s.TOML:8:1: `caf\u{fffd}`"),
        ("pin_groups = ['hem', 'épaule']", "", 2, "s.TOML:8:22: "),
        ("'densité' = 1", "", 2, "s.TOML:8:1: "),
        ("densité = 1", "", 2, "s.TOML:8:"),
        ("[[collider]]\nmesh = 'épaule.obj'", "", 2, "s.TOML:9:1: "),
        ("", "g épaule", 2, "square.obj:6: "),
        ("", "o Würfel", 2, "square.obj:6: "),
        ("", "v\u{a0}1 2 3", 2, "square.obj:6: "),
        ("", "v 1\u{a0}2 3", 2, "square.obj:6: "),
        ("", "mtllib étoffe.mtl", 0, "square.obj: the shape does not need its material file"),
    ] {
        let folder =
            folder_with(&as_windows_1252(&format!("{SCENE}{scene}")), &as_windows_1252(&format!("{SQUARE}{mesh}")));
        let said = folder.muslin("check s.TOML", status).1;
        assert!(said.contains(place) && said.contains("save the file as UTF-8"), "{said}");
    }
}

#[test]
fn a_replacement_character_in_sound_utf_8_is_part_of_a_name() {
    let scene = format!("{SCENE}pin_groups = ['caf\u{fffd}']");
    let folder = folder_with(scene.as_bytes(), format!("g caf\u{fffd}\n{SQUARE}").as_bytes());
    assert_eq!(folder.json("check s.TOML")["bodies"][0]["particles"], 4);
}

#[test]
fn a_path_or_a_name_on_the_command_line_may_be_in_any_letter_case() {
    let folder = Folder::with(&[("s.toml", "[[cloth]]\ngrid = { vertices = [3, 3] }")]);
    assert_eq!(
        folder.json("run S.TOML --set cloth.CLOTH0.pin_groups=['First_Row'] --set world.drag=.5"),
        folder.json("run s.toml --set cloth.0.pins=[0,1,2] --set world.drag=0.5")
    );
    assert_eq!(folder.muslin("completions BASH", 0), folder.muslin("completions bash", 0));
}

#[cfg(unix)]
#[test]
fn a_scene_may_come_down_a_pipe() {
    use std::io::Write;

    let ((reader, mut writer), folder) = (std::io::pipe().unwrap(), Folder::with(&[]));
    writer.write_all(b"[[cloth]]\ngrid = {}\nname = 'piped'").unwrap();
    drop(writer);
    assert!(expect_status(folder.command("check /dev/stdin").stdin(reader), 0).0.contains("piped"));
}

#[test]
fn no_part_of_a_mesh_is_misread_or_left_out_in_silence() {
    let folder = Folder::with(&[("a.obj", &SQUARE.replace("1 0 1", "1 0 1.#QNAN0"))]);
    assert!(folder.muslin("check a.obj", 2).1.contains("a.obj:3: `1.#QNAN0` is not a number"));
    let facet = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    std::fs::write(folder.path("a.stl"), [&[0; 80][..], &[1, 0, 0, 0], &facet, &[0; 2], &facet, &[0; 2]].concat())
        .unwrap();
    assert!(folder.muslin("check a.stl", 0).1.contains("ignored the bytes for 1 more"));
}

#[test]
fn a_name_cannot_run_into_the_numbers_beside_it() {
    let folder = Folder::with(&[("s.toml", "[[cloth]]\ngrid = { vertices = [2, 2] }\nname = 'a;b\\'")]);
    folder.muslin("run s.toml --steps 0 --out a.obj --out a.csv", 0);
    assert_eq!(folder.json("check a.obj")["bodies"][0]["particles"], 4);
    assert!(folder.read("a.csv").contains("0,\"a;b\\\",0,"));
}

/// A limit on the address space stands for a small machine.
#[cfg(target_os = "linux")]
#[test]
fn what_the_memory_cannot_hold_is_refused_before_the_run() {
    let folder =
        Folder::with(&[("long.toml", &format!("[[particles]]\npositions = [{}]", "[0,0,0],".repeat(4_000_000)))]);
    for (line, cause) in [
        ("check long.toml", "bytes of scene need"),
        ("check sheet --set cloth.0.grid.vertices=[620,620] --set cloth.0.tear_strain=1", "vertices need"),
        ("render spring --steps 1G --size 8192x8192 --out a.png", "pixels need"),
        (
            "run fountain --steps 1G --set particles.0.emitter.lifetime=1000 --set particles.0.emitter.rate=7e4 --save a.muslin",
            "in a snapshot need",
        ),
    ] {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("ulimit -v 3000000; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_muslin")]);
        // Each thread reserves address space.
        shell.envs([("RAYON_NUM_THREADS", "1"), ("LP_NUM_THREADS", "1"), ("MALLOC_ARENA_MAX", "1")]);
        let said = expect_status(shell.current_dir(folder.path("")), 2).1;
        assert!(said.contains(cause) && said.contains("would fit"), "{said}");
    }
}

#[test]
fn a_git_lfs_pointer_is_named_for_what_it_is() {
    let folder = folder_with(SCENE.as_bytes(), b"version https://git-lfs.github.com/spec/v1\n");
    assert!(
        folder
            .muslin("check s.TOML", 2)
            .1
            .contains("s.TOML:5:1: cannot read `parts/square.obj`: this is a Git LFS pointer")
    );
}

/// A limit on a file's size stands for the full disk.
#[cfg(unix)]
#[test]
fn a_full_disk_is_an_ordinary_error_and_leaves_the_older_file_alone() {
    for option in ["--out old.csv", "--out old.usda", "--save old.muslin"] {
        let name = option.split(' ').nth(1).unwrap();
        let (folder, mut shell) = (Folder::with(&[(name, "older")]), std::process::Command::new("sh"));
        let line = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" run sheet --steps 0 --backend cpu {option}");
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_muslin")]).current_dir(folder.path(""));
        assert!(expect_status(&mut shell, 2).1.contains(&format!("cannot write {name}")));
        assert_eq!((folder.read(name).as_str(), folder.path("").read_dir().unwrap().count()), ("older", 1));
    }
}

#[test]
fn a_closed_pipe_is_an_ordinary_error() {
    for line in ["completions bash", "--help"] {
        let ((reader, writer), folder) = (std::io::pipe().unwrap(), Folder::with(&[]));
        drop(reader);
        let said = expect_status(folder.command(line).stdout(writer), 2).1;
        assert!(said.starts_with("error: cannot print"), "{said}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_lost_device_has_status_3_and_no_result() {
    let folder = Folder::with(&[("s.toml", "[[particles]]\nblock = {}"), ("old.csv", "older")]);
    let lines = ["run --out old.csv --every 1", "compare", "bench", "render --size 8x8 --out a.gif"];
    for (line, call) in lines.into_iter().flat_map(|line| [1, 2, 3, 8, 13, 21].map(|call| (line, call))) {
        let mut command = folder.command(&format!("{line} s.toml --backend gpu --steps 30 --json"));
        let (printed, said) =
            expect_status(command.envs(folder.failing_driver()).env("LOSE_DEVICE_AT", call.to_string()), 3);
        assert!(
            printed.is_empty() && said.contains("lost") && !said.contains("panicked"),
            "{line}, at call {call}: {said}"
        );
    }
    assert_eq!((folder.read("old.csv").as_str(), folder.path("").read_dir().unwrap().count()), ("older", 3));
}

#[test]
fn an_output_that_cannot_or_must_not_be_written_is_refused_before_the_run() {
    let folder = folder_with(SCENE.as_bytes(), SQUARE.as_bytes());
    std::fs::write(folder.path("locked.csv"), "older").unwrap();
    let mut permissions = folder.path("locked.csv").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("locked.csv"), permissions).unwrap();
    std::fs::create_dir(folder.path("late_999999.obj")).unwrap();
    std::fs::write(folder.path("frame_000007.obj"), SQUARE).unwrap();
    for (out, cause) in [
        ("late.obj --every 1", "late_999999.obj: it is a folder"),
        (
            "frame.obj --every 1 --set cloth.0.mesh=frame_000007.obj",
            "frame_000007.obj: the scene is made from this file",
        ),
        ("locked.csv", "it is read-only"),
        ("new.csv/", "it names a folder"),
        (&format!("{}.csv", "long".repeat(80)), "cannot write long"),
        ("parts/../parts/square.obj", "the scene is made from this file"),
    ] {
        let said = folder.muslin(&format!("run s.TOML --steps 1G --out {out}"), 2).1;
        assert!(said.contains(cause), "{said}");
    }
}

#[cfg(unix)]
#[test]
fn writing_over_a_file_keeps_its_permissions_and_a_link_to_it() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("own.csv", "older")]);
    std::fs::set_permissions(folder.path("own.csv"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("own.csv", folder.path("link.csv")).unwrap();
    folder.muslin("run spring --steps 0 --out link.csv", 0);
    assert!(folder.path("link.csv").is_symlink() && folder.read("own.csv").starts_with("step,"));
    assert_eq!(folder.path("own.csv").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    symlink("later.csv", folder.path("dangling.csv")).unwrap();
    folder.muslin("run spring --steps 0 --out dangling.csv", 0);
    assert!(folder.path("dangling.csv").is_symlink() && folder.read("later.csv").starts_with("step,"));
}

#[test]
fn every_mesh_format_that_is_text_reads_the_same_however_it_was_saved() {
    let ply = "ply\nformat ascii 1.0\ncomment café\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
               element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n2 0 0\n0 1 0\n3 0 1 2\n";
    let stl = "solid café\nfacet\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";
    let folder = Folder::with(&[]);
    for ((name, text), save) in
        [("a.Ply", ply), ("a.STL", stl)].into_iter().flat_map(|file| SAVERS.map(|save| (file, save)))
    {
        std::fs::write(folder.path(name), save(text)).unwrap();
        assert_eq!(folder.json(&format!("check {name}"))["bodies"][0]["area"], 1.0);
    }
}

/// The slow scene is stopped in the middle of a step that would take hours.
#[cfg(unix)]
#[test]
fn an_interrupt_has_status_130_and_leaves_an_older_result_alone_and_no_draft() {
    let slow = "sheet --substeps 10000 --iterations 100";
    for (scene, signal, status) in [("spring", "INT", Some(130)), (slow, "INT", Some(130)), (slow, "TERM", None)] {
        let folder = Folder::with(&[("out.csv", "older")]);
        let files = || folder.path("").read_dir().unwrap().count();
        let mut child =
            folder.command(&format!("run {scene} --steps 1G --backend reference --out out.csv")).spawn().unwrap();
        crate::support::wait_until("a draft of the result appears", || files() == 2);
        crate::support::send(&child, signal);
        assert_eq!(child.wait().unwrap().code(), status);
        assert_eq!((folder.read("out.csv").as_str(), files()), ("older", 1));
    }
}
