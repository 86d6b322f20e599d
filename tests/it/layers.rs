//! The structure that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each imports only from its own layer and those before it.
const LAYERS: [&[&str]; 16] = [
    &["error", "text"],
    &["platform"],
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
        "platform",
        "platform::browser",
        "platform::native",
        "compute::device::adapter",
        "compute::device::pending",
        "compute::device::readback",
        "compute::device::stopwatch",
        "compute::device",
        "simulation::blocking",
        "simulation::pace",
        "solver::backend",
        "solver::transfer",
        "solver::gpu",
        "solver::gpu::measure",
        "solver::cpu",
        "solver::cpu::measure",
        "solver::reference",
    ];
    for (name, code) in modules().into_iter().filter(|(name, _)| layer(name) <= layer("simulation")) {
        assert!(!code.contains(" --") && !code.contains("`--"), "{name} names an option");
        assert!(
            may_wait.contains(&name.as_str()) || !(code.contains(".wait()") || code.contains("block_on")),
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
    // The Rust needs these to build a model or to choose by lane, or has them where shaders look up a collider.
    let only_in_rust = ["dihedral_angle", "collide", "weigh_walls", "either", "either_party"];
    // The shaders have these in another file, inline them into their one caller, or have an operator for them.
    let elsewhere = ["may_skip", "gap_to_mesh", "first_root", "mesh_impact", "glance", "signed_gap", "spread"];
    let of_rigid_bodies = ["tolerance", "offer_points", "facets", "half_sizes", "separations"];
    let only_in_rust = [
        &only_in_rust[..],
        &elsewhere,
        &of_rigid_bodies,
        &["slowness", "may_skip_deforming", "sides", "each", "blend", "plus"],
    ]
    .concat();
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

/// Each module's code, by the module's path.
type Sources = BTreeMap<String, String>;

/// The paths that a `use` imports: `a::{self, b::{c, d}}` gives `a::self`, `a::b::c` and `a::b::d`.
fn expand_use(tree: &str) -> Vec<String> {
    let mut prefixes = vec![String::new()];
    let mut paths = Vec::new();
    for piece in tree.split_inclusive(['{', ',', '}']) {
        let name = piece.trim_end_matches(['{', ',', '}']).trim();
        let path = format!("{}{name}", prefixes.last().unwrap());
        if piece.ends_with('{') {
            prefixes.push(path);
        } else if !name.is_empty() {
            paths.push(path);
        }
        prefixes.pop_if(|_| piece.ends_with('}'));
    }
    paths
}

/// The names that a module's `use` declarations bind, each with its path.
fn uses(code: &str) -> Vec<(String, String)> {
    let is_use = |at: usize| {
        let before = code[..at].rsplit('\n').next().unwrap().trim();
        before.is_empty() || (before.starts_with("pub") && !before.contains(' '))
    };
    let starts = code.match_indices("use ").filter(|(at, _)| is_use(*at));
    let paths = starts.flat_map(|(at, word)| expand_use(code[at + word.len()..].split(';').next().unwrap()));
    let bind = |import: String| {
        let path = import.split(" as ").next().unwrap().trim_end_matches("::self");
        let name = import.split_once(" as ").map_or(path.rsplit("::").next().unwrap(), |(_, alias)| alias);
        (name.to_owned(), path.to_owned())
    };
    paths.map(bind).collect()
}

/// The module that defines what `path` names in `module`, following imports and re-exports. None for another crate.
fn definer(sources: &Sources, module: &str, path: &str) -> Option<String> {
    let mut here = module.to_owned();
    for (nth, name) in path.split("::").enumerate() {
        let child = if here.is_empty() { name.to_owned() } else { format!("{here}::{name}") };
        let imports = uses(sources.get(&here).map_or("", String::as_str));
        here = match (name, imports.iter().find(|(bound, source)| bound == name && source != name)) {
            ("crate", _) => String::new(),
            ("self", _) => here,
            ("super", _) => here.rsplit_once("::").map_or("", |(parent, _)| parent).to_owned(),
            _ if sources.contains_key(&child) => child,
            (_, Some((_, source))) => definer(sources, &here, source)?,
            _ => return (nth > 0).then_some(here),
        };
    }
    Some(here)
}

/// A cycle of imports among these modules, with its first module repeated at the end.
///
/// An `impl` of a type from another file counts as an import by that file, whose code can then call the methods.
fn import_cycle(sources: &Sources) -> Option<String> {
    let mut edges = BTreeSet::new();
    for (module, code) in sources {
        let words = code.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
        let inline = words.filter(|word| word.contains("::")).map(String::from);
        // The prefix of a group, such as `super::` in `use super::{a, b}`, names nothing by itself.
        let paths = inline.filter(|path| !path.ends_with("::")).chain(uses(code).into_iter().map(|(_, path)| path));
        edges.extend(paths.filter_map(|path| Some((module.clone(), definer(sources, module, &path)?))));
        let inherent = code.lines().filter(|line| line.starts_with("impl") && !line.contains(" for "));
        let types =
            inherent.filter_map(|line| line.trim_end_matches([' ', '{', '}']).rsplit(' ').next()?.split('<').next());
        edges.extend(types.filter_map(|name| Some((definer(sources, module, name)?, module.clone()))));
    }
    edges.retain(|(from, to)| from != to);
    // An import of a module that imports nothing is on no cycle. Once those are gone, every walk ends in a cycle.
    while let Some(edge) = edges.iter().find(|(_, to)| !edges.iter().any(|(from, _)| from == to)).cloned() {
        edges.remove(&edge);
    }
    let mut walk = vec![edges.first()?.0.as_str()];
    loop {
        let (_, next) = edges.iter().find(|(from, _)| from == walk.last().unwrap()).unwrap();
        if let Some(start) = walk.iter().position(|module| module == next) {
            return Some(format!("{} -> {next}", walk[start..].join(" -> ")));
        }
        walk.push(next);
    }
}

#[test]
fn the_files_of_the_window_import_each_other_in_no_cycle() {
    let mut sources = Sources::from_iter(modules().into_iter().filter(|(name, _)| name.starts_with("app")));
    assert_eq!(import_cycle(&sources), None);

    // Each of these would close a cycle, and the check must see it.
    for (module, line, other) in [
        ("app::state", "use super::{command::{self, Command}};", "app::command"),
        ("app::state", "fn f() { crate::app::command::g() }", "app::command"),
        ("app::playback::player", "use crate::app::Launch;", "app::state"),
        ("app::frame", "impl AppState {}", "app::state"),
    ] {
        let before = sources[module].clone();
        sources.insert(module.into(), format!("{before}\n{line}"));
        let cycle = import_cycle(&sources).unwrap_or_default();
        assert!(cycle.contains(module) && cycle.contains(other), "`{line}` in {module} gives the cycle `{cycle}`");
        sources.insert(module.into(), before);
    }
}
