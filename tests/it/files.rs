//! Files as people save them, and writes that fail.

use crate::support::Folder;

const SCENE: &str = "# café\n[time]\ndt = 0.02\n[[cloth]]\nmesh = 'parts/square.obj'\nmaterial = 'silk'\npins = [0]\n";
const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf 1 2 3 4\n";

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
    let savers: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|letter| letter as u8).collect(),
    ];
    savers.iter().for_each(|save| assert_eq!(hash(&save(SCENE), &save(SQUARE)), clean));
    for (old, new) in
        [("0.02", "'20 ms'"), ("0.02", "'50 Hz'"), ("silk", "Silk"), ("parts/square.obj", r"Parts\SQUARE.OBJ")]
    {
        assert_eq!(hash(SCENE.replace(old, new).as_bytes(), SQUARE.as_bytes()), clean, "{new}");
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
        assert!(crate::support::expect_status(&mut shell, 2).1.contains(&format!("cannot write {name}")));
        assert_eq!((folder.read(name).as_str(), folder.path("").read_dir().unwrap().count()), ("older", 1));
    }
}

#[test]
fn a_closed_pipe_is_an_ordinary_error() {
    let ((reader, writer), folder) = (std::io::pipe().unwrap(), Folder::with(&[]));
    drop(reader);
    let said = crate::support::expect_status(folder.command("completions bash").stdout(writer), 2).1;
    assert!(said.starts_with("error: cannot print"), "{said}");
}
