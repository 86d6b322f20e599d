//! The structure that `docs/architecture.md` describes.

use std::path::{Path, PathBuf};

/// Each imports only from its own layer and those before it.
const LAYERS: [&[&str]; 15] = [
    &["error", "text"],
    &["memory"],
    &["math"],
    &["geometry"],
    &["scene"],
    &["compute"],
    &["world", "physics", "solver"],
    &["simulation"],
    &["io"],
    &["sandbox"],
    &["render"],
    &["io::export"],
    &["study"],
    &["app"],
    &["cli"],
];

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// Each module's path, such as `physics::seam::gpu`, with its code. Tests and comments are left out.
fn modules() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let module = |path: PathBuf| {
        let stem = path.strip_prefix(&root).unwrap().with_extension("");
        let parts = stem.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod");
        let text = std::fs::read_to_string(&path).unwrap().replace('\r', "");
        let before_tests = ["\n#[cfg(test)]\nmod tests {", "\n#[cfg(test)]\nimpl "]
            .map(|start| text.find(start).unwrap_or(text.len()));
        let code = text[..before_tests[0].min(before_tests[1])].lines();
        let code = Vec::from_iter(code.filter(|line| !line.trim_start().starts_with("//"))).join("\n");
        (Vec::from_iter(parts).join("::"), code)
    };
    let all = files(&root).into_iter().map(module);
    all.filter(|(name, _)| name != "lib" && name != "main" && !name.contains("::test")).collect()
}

/// The layer of the module that a path starts with.
fn layer(path: &str) -> usize {
    let starts_with =
        |module: &&str| path.strip_prefix(*module).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    LAYERS
        .iter()
        .rposition(|modules| modules.iter().any(starts_with))
        .unwrap_or_else(|| panic!("{path} is in no layer"))
}

#[test]
fn each_module_imports_only_from_its_own_layer_and_lower_ones() {
    for (name, code) in modules() {
        for after in code.split("crate::").skip(1) {
            let group = after.strip_prefix('{').map(|group| group.split('}').next().unwrap());
            for path in group.map_or(vec![after.lines().next().unwrap()], |group| group.split(", ").collect()) {
                assert!(layer(path) <= layer(&name), "{name} imports {path}");
            }
        }
    }
}

#[test]
fn only_the_window_knows_winit_and_egui_and_only_the_gpu_code_knows_wgpu() {
    for (name, code) in modules() {
        assert!(name.starts_with("app") || !(code.contains("winit") || code.contains("egui")), "{name}");
        let may_know_wgpu = ["compute::device", "gpu", "render", "app"].iter().any(|part| name.contains(part));
        assert!(may_know_wgpu || !code.contains("wgpu"), "{name}");
    }
}

#[test]
fn the_engine_names_no_option_and_only_its_blocking_calls_wait() {
    let may_wait = [
        "compute::device::adapter",
        "compute::device::buffer",
        "compute::device::stopwatch",
        "compute::device",
        "simulation::blocking",
        "simulation::pace",
        "solver::backend",
        "solver::transfer",
        "solver::gpu",
        "solver::gpu::measure",
        "solver::cpu::measure",
        "solver::reference",
    ];
    for (name, code) in modules().into_iter().filter(|(name, _)| layer(name) <= layer("simulation")) {
        assert!(!code.contains(" --") && !code.contains("`--"), "{name} names an option");
        assert!(
            may_wait.contains(&name.as_str()) || !(code.contains(".wait()") || code.contains("pollster")),
            "{name} waits"
        );
    }
}

#[test]
fn every_kernel_has_a_shader_with_the_same_functions() {
    let functions = |code: &str| {
        let names = code
            .lines()
            .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("fn ")?.split(['<', '(']).next());
        names.map(String::from).collect::<Vec<_>>()
    };
    // The Rust needs these to build a model, or has them where shaders look up a collider.
    let only_in_rust = ["dihedral_angle", "collide", "either", "most_viscosity"];
    let shaders = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    for (name, code) in modules() {
        let Some(name) = name.strip_prefix("physics::") else { continue };
        let twin = shaders.join(name.replace("::", "/")).with_extension("wgsl");
        // A kernel is marked as such by its twin, and a file of that name must have one.
        let wgsl = std::fs::read_to_string(twin).unwrap_or_default();
        if name.ends_with("::kernel") || wgsl.contains("twin of") {
            for function in functions(&code) {
                assert!(
                    functions(&wgsl).contains(&function) != only_in_rust.contains(&function.as_str()),
                    "{function} in {name}"
                );
            }
        }
    }
}
