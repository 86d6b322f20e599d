//! `muslin scenes`: lists the built-in scenes, or prints one's file.

use clap::Args;
use serde_json::json;

use super::console;
use super::table::Table;
use crate::error::Result;
use crate::io::scene::{BUILT_IN, Scene, built_in};

#[derive(Args)]
pub struct Scenes {
    /// Print this scene's file, to start one of your own from
    name: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Scenes {
    pub fn execute(self) -> Result<()> {
        if let Some(name) = &self.name {
            let file = built_in(name)?;
            return if self.json {
                console::print_json(&json!({ "name": name, "file": file }))
            } else {
                console::print(file.trim_end())
            };
        }
        let mut table = Table::new(&["scene", "about"]);
        let mut rows = Vec::new();
        for &(name, text) in BUILT_IN {
            let about = Scene::from_toml(text)?.description.about;
            table.add([name.into(), about.split_inclusive(". ").next().unwrap_or_default().into()]);
            rows.push(json!({ "name": name, "about": about }));
        }
        if self.json { console::print_json(&json!({ "scenes": rows })) } else { console::print(table) }
    }
}
