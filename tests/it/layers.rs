//! The structure that `docs/architecture.md` describes.

use std::path::{Path, PathBuf};

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// Each source file's top module, with its path and its text.
fn sources() -> Vec<(String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let source = |path: PathBuf| {
        let top = Path::new(path.strip_prefix(&root).unwrap().iter().next().unwrap()).file_stem().unwrap();
        (top.to_str().unwrap().to_owned(), path.clone(), std::fs::read_to_string(&path).unwrap())
    };
    files(&root).into_iter().map(source).filter(|(top, ..)| top != "lib" && top != "main").collect()
}

#[test]
fn each_module_imports_only_from_those_above_it() {
    let layers: Vec<&str> = include_str!("../../src/lib.rs")
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    for (top, path, text) in sources().into_iter().filter(|(_, path, _)| !path.ends_with("tests.rs")) {
        let allowed = &layers[..=layers.iter().position(|layer| *layer == top).unwrap()];
        for after in text.split("crate::").skip(1) {
            let names = after.strip_prefix('{').map_or(after, |group| group.split('}').next().unwrap());
            for name in names.split(", ").take(if after.starts_with('{') { usize::MAX } else { 1 }) {
                let module = name.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
                assert!(allowed.contains(&module), "{} imports from `{module}`", path.display());
            }
        }
    }
}

#[test]
fn only_the_window_knows_winit_and_egui_and_the_physics_knows_no_gpu() {
    for (top, path, text) in sources() {
        assert!(top == "app" || !(text.contains("winit") || text.contains("egui")), "{}", path.display());
        assert!(
            ["device", "backend", "render", "app"].contains(&top.as_str()) || !text.contains("wgpu"),
            "{}",
            path.display()
        );
    }
}

#[test]
fn every_kernel_has_a_shader_with_the_same_functions() {
    let functions = |text: &str| {
        let code = text.split("#[cfg(test)]").next().unwrap();
        let names = code
            .lines()
            .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("fn ")?.split(['<', '(']).next());
        names.map(String::from).collect::<Vec<_>>()
    };
    // The Rust needs these to build a model, or has them where shaders look up a collider.
    let only_in_rust = ["dihedral_angle", "collide", "either", "most_viscosity"];
    for (_, path, text) in sources().into_iter().filter(|(top, path, _)| top == "kernel" && !path.ends_with("mod.rs")) {
        // A twin that binds a resource is among the shared shaders.
        let twin = ["kernel", "shared"].into_iter().find_map(|folder| {
            let shaders = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders").join(folder);
            std::fs::read_to_string(shaders.join(path.file_name()?).with_extension("wgsl")).ok()
        });
        let theirs = functions(&twin.unwrap());
        for name in functions(&text) {
            assert!(theirs.contains(&name) != only_in_rust.contains(&name.as_str()), "{name} in {}", path.display());
        }
    }
}
