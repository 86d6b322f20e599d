//! The contents of a snapshot or a recording: plain data in a scene's terms, with no slot, schedule or buffer.
//!
//! These types are the `.muslin` format. A field may be added with a default; any other change needs a new version, and
//! a migration from the old one.

mod action;
mod alterations;
mod archive;
mod capture;
mod contacts;
mod edit;
mod library;
mod origin;
mod restore;
mod rigid;
mod start;
mod state;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::action::{Action, Blade, Gust, Hand, Spot, Spout};
pub use self::alterations::{SavedAlterations, Stuff, Supply};
pub use self::archive::{Archive, Provenance, Recording};
pub use self::origin::Origin;
pub use self::state::{BodyState, Particles, Snapshot, VariableStep};
use super::scene::{Override, Scale, Scene, Source};
use crate::error::Result;

/// Everything needed to build a scene again, except the files that it names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Script {
    name: String,
    text: Arc<str>,
    overrides: Vec<Override>,
    scale: Scale,
    pub alterations: SavedAlterations,
}

impl Script {
    pub fn bytes(&self) -> usize {
        self.text.len() + self.alterations.bodies.values().map(|body| size_of_val(&body.triangles[..])).sum::<usize>()
    }

    /// A copy with this name, and without its scaling, its alterations and its last `dropped` overrides.
    pub fn as_written(&self, name: &str, dropped: usize) -> Self {
        Self {
            name: name.into(),
            text: self.text.clone(),
            overrides: self.overrides[..self.overrides.len().saturating_sub(dropped)].to_vec(),
            scale: Scale::AS_WRITTEN,
            alterations: SavedAlterations::default(),
        }
    }

    /// Whether the two have the same text, overrides and scale. Their names and alterations may differ.
    pub fn is_written_like(&self, other: &Self) -> bool {
        (&self.text, &self.overrides, self.scale) == (&other.text, &other.overrides, other.scale)
    }
}

impl Scene {
    pub(crate) fn script(&self) -> Script {
        let Source { name, text, overrides, .. } = self.source.clone();
        Script { name, text, overrides, scale: self.scale, alterations: self.alterations.clone() }
    }

    /// The scene with one more override. It goes on from the same snapshot, if it has one.
    pub(crate) fn changed(&self, change: Override) -> Result<Self> {
        let mut script = self.script();
        script.overrides.push(change);
        let changed = self.rescripted(&script)?;
        if self.snapshot.is_some() {
            start::require_same_start(self, &changed)?;
        }
        Ok(Self { snapshot: self.snapshot.clone(), ..changed })
    }

    /// Reads the scene that `script` describes, using this scene's files.
    pub(crate) fn rescripted(&self, script: &Script) -> Result<Self> {
        let mut source = self.source.clone();
        (source.name, source.text) = (script.name.clone(), script.text.clone());
        let scene = Self::read(source, &script.overrides)?.scaled(script.scale)?;
        Ok(Self { alterations: script.alterations.clone(), ..scene })
    }
}
