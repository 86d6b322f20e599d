//! The commands and the scenes that the docs show.

use std::path::Path;

use crate::support::Folder;

/// Each fenced block of this language, in the README and the manual.
fn blocks(language: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = root
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "md");
    let mut pages = Vec::from_iter(pages);
    pages.sort();
    let texts = std::iter::once(root.join("README.md"))
        .chain(pages)
        .map(|path| std::fs::read_to_string(path).unwrap().replace('\r', ""));
    let own = |text: String| {
        Vec::from_iter(
            text.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).map(String::from),
        )
    };
    texts.flat_map(own).collect()
}

fn folder() -> Folder {
    let mesh = include_str!("../samples/pennant.obj");
    let tutorial =
        include_str!("../../docs/tutorial.md").rsplit("```toml").next().unwrap().split("```").next().unwrap();
    let folder = Folder::with(&[("shirt.obj", mesh), ("figure.obj", mesh), ("shirt.toml", tutorial)]);
    std::fs::write(folder.path("skirt_specification.json"), include_str!("../samples/skirt_specification.json"))
        .unwrap();
    let walk = include_str!("../../docs/blender.md").split("```toml").nth(1).unwrap().split("```").next().unwrap();
    std::fs::write(folder.path("walk.toml"), walk).unwrap();
    std::fs::write(folder.path("skirt.obj"), "v 0 0.3 0 1 0 0\nv 0.1 0.3 0 1 0 0\nv 0 0.2 0 0 0 0\nf 1 2 3").unwrap();
    // A glTF file is known by its contents, whichever of its two extensions it has.
    let figure = crate::figures::with_clip(1, "scale", "LINEAR", &[1.0; 6]);
    std::fs::copy(figure.path("square.gltf"), folder.path("figure.glb")).unwrap();
    std::fs::write(folder.path("play.muslin"), include_bytes!("../samples/recording_v1.muslin")).unwrap();
    folder
}

#[test]
fn every_scene_in_the_docs_loads() {
    let (folder, scenes) = (folder(), blocks("toml"));
    assert!(scenes.len() > 2);
    for scene in scenes {
        std::fs::write(folder.path("s.toml"), scene).unwrap();
        folder.json("check s.toml");
    }
}

/// They are cut down to a few steps of a small scene. With no display, one that opens the window gets as far as saying so.
#[test]
fn every_command_in_the_docs_runs() {
    let (folder, text) = (folder(), blocks("sh").concat());
    let lines = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("muslin ")?.split(" #").next()));
    assert!(lines.len() > 10);
    for line in lines {
        let (line, output) = line.split_once(" > ").map_or((line, None), |(line, output)| (line, Some(output.trim())));
        let mut words = Vec::from_iter(line.split_whitespace());
        while let Some(at) = words.iter().position(|word| ["--steps", "--seconds", "--count"].contains(word)) {
            words.drain(at..at + 2);
        }
        let (shortened, status) = match words[0] {
            "bench" => ("--steps 2 --count 1k", 0),
            "compare" => ("sheet --steps 2", 0),
            "run" | "render" => ("--steps 2", 0),
            "converge" => ("--steps 2 --halvings 2", 0),
            "replay" if words.len() == 2 => ("--json", 0),
            "replay" => ("--size 64x36", 0),
            "scenes" | "check" | "adapters" | "schema" | "completions" => ("", 0),
            _ => ("", 3),
        };
        if status == 3 && !cfg!(target_os = "linux") {
            // Elsewhere there is always a display, so the scene alone is checked.
            words.retain(|word| *word != "--record" && !word.ends_with(".muslin"));
            folder.muslin(&format!("check {}", words.join(" ")), 0);
            continue;
        }
        let mut command = folder.command(&format!("{} {shortened}", words.join(" ")));
        let (printed, said) =
            crate::support::expect_status(command.env("DISPLAY", "").env("WAYLAND_DISPLAY", ""), status);
        assert!(status == 0 || said.contains("there is no display"), "{line}: {said}");
        output.into_iter().for_each(|name| std::fs::write(folder.path(name), &printed).unwrap());
    }
}

#[test]
fn the_manual_names_every_key_that_the_schema_has() {
    fn keys(schema: &serde_json::Value) -> Vec<&str> {
        let own = schema.get("items").unwrap_or(schema)["properties"].as_object().into_iter().flatten();
        own.flat_map(|(name, inner)| keys(inner).into_iter().chain([name.as_str()])).collect()
    }
    let schema: serde_json::Value = serde_json::from_str(&folder().muslin("schema", 0).0).unwrap();
    let words = Vec::from_iter(
        include_str!("../../docs/scenes.md").split(|letter: char| !letter.is_alphanumeric() && letter != '_'),
    );
    assert!(keys(&schema).len() > 100);
    assert_eq!(Vec::from_iter(keys(&schema).into_iter().filter(|key| !words.contains(key))), [""; 0]);
}
