//! From a scene's text to its keys, and from a key back to its place in the text.

use std::sync::{Arc, OnceLock};

use serde_path_to_error::Segment;
use toml::{Table, Value};

use super::explain::{explain, last_word, syntax_hint};
use super::file::{SceneFile, VERSION};
use super::keys::Described;
use super::overrides::Override;
use super::place::Places;
use super::saved::Origin;
use crate::error::{Error, Result};
use crate::files::Files;
use crate::memory;
use crate::text::{STRAY, illegible};

/// The memory that the parser takes for each byte of a long list of short numbers.
const BYTES_A_BYTE: u64 = 100;

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub files: Arc<Files>,
    pub text: Arc<str>,
    /// Whether the user has seen the text, so that a line in it is worth naming.
    pub has_lines: bool,
    /// Each overridden key, and the option that set it.
    pub overridden: Vec<(String, String)>,
    pub overrides: Vec<Override>,
    /// None unless the scene came out of a snapshot.
    pub origin: Option<Origin>,
    /// Found when a message first needs one.
    pub places: Arc<OnceLock<Places>>,
}

impl Source {
    pub fn new(name: &str, files: Files, text: String) -> Self {
        Self {
            name: name.into(),
            files: files.into(),
            text: text.into(),
            has_lines: true,
            overridden: Vec::new(),
            overrides: Vec::new(),
            origin: None,
            places: Arc::default(),
        }
    }

    pub fn generated(name: &str, files: Files, text: String) -> Self {
        Self { has_lines: false, ..Self::new(name, files, text) }
    }

    pub fn table(&self) -> Result<Table> {
        memory::require(self.text.len() as u64, BYTES_A_BYTE, "bytes of scene")
            .map_err(|cause| Error::Input(format!("{}: {cause}", self.name)))?;
        self.text.parse().map_err(|error| self.syntax_error(&error))
    }

    /// Refuses a key or a string that has a stray byte. One in a comment does no harm.
    pub fn require_legible(&self) -> Result<()> {
        match first_with_stray(&Value::Table(self.table()?)) {
            Some((key, word)) => Err(Error::Input(format!("{}: {}", self.place(&key), illegible(&word)))),
            None => Ok(()),
        }
    }

    pub fn parse(&mut self, overrides: &[Override]) -> Result<SceneFile> {
        let mut root = Value::Table(self.table()?);
        (self.overridden, self.overrides, self.places) = (Vec::new(), overrides.to_vec(), Arc::default());
        for change in overrides {
            self.overridden.push((change.apply(&mut root)?, change.option.clone()));
        }
        let refuse = |key: &str, cause: String| Error::Input(format!("{}: {cause}", self.place(key)));

        // A later version has keys that this one lacks, and those are not the cause.
        if let Some(version) = root.get("version").and_then(Value::as_integer).filter(|v| !(1..=VERSION).contains(v)) {
            let fix = if version > VERSION { "update Muslin" } else { "write `version = 1`" };
            return Err(refuse(
                "version",
                format!("this Muslin reads scenes of version {VERSION}, not {version}; {fix}"),
            ));
        }
        if let Some((key, number)) = unusable_number(&root) {
            let cause = format!("`{}` must be a finite number under 3.4e38, not {number:e}", last_word(&key));
            return Err(refuse(&key, cause));
        }
        SceneFile::form().conform(&mut root).map_err(|(key, cause)| refuse(&key, cause))?;
        serde_path_to_error::deserialize(root).map_err(|error| {
            let segments = error.path().iter().map(|segment| match segment {
                Segment::Seq { index } => index.to_string(),
                other => other.to_string(),
            });
            let key = segments.collect::<Vec<_>>().join(".");
            refuse(&key, explain(&key, error.inner().message()))
        })
    }

    pub fn place(&self, key: &str) -> String {
        let within = |inner: &str, outer: &str| format!("{inner}.").starts_with(&format!("{outer}."));
        if let Some((_, option)) = self.overridden.iter().rfind(|(set, _)| within(key, set)) {
            return option.clone();
        }
        let (offset, whole) = self.places.get_or_init(|| Places::of(&self.text)).find(key);
        match self.overridden.iter().rfind(|(set, _)| !whole && within(set, key)) {
            Some((_, option)) => option.clone(),
            None => self.place_at(offset),
        }
    }

    /// Whether the text or an override gives this dotted key a value, even if that is its default.
    pub fn gives(&self, key: &str) -> bool {
        // Finding the places parses the text again, which a search for the word nearly always saves.
        let is_written =
            || self.text.contains(last_word(key)) && self.places.get_or_init(|| Places::of(&self.text)).find(key).1;
        self.overridden.iter().any(|(set, _)| set == key) || is_written()
    }

    fn place_at(&self, offset: Option<usize>) -> String {
        let Some(before) = offset.filter(|_| self.has_lines).and_then(|offset| self.text.get(..offset)) else {
            return self.name.clone();
        };
        let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
        format!("{}:{}:{column}", self.name, before.matches('\n').count() + 1)
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let offset = error.span().map(|span| span.start);
        let hint = offset.map_or("", |at| syntax_hint(&self.text, at));
        Error::Input(format!("{}: this is not valid TOML: {}{hint}", self.place_at(offset), error.message()))
    }
}

/// The first key or string that has a stray byte, after the dotted key at which it is.
fn first_with_stray(value: &Value) -> Option<(String, String)> {
    let under = |name: String, child| {
        let own = name.contains(STRAY).then(|| (String::new(), name.clone()));
        let (rest, word) = own.or_else(|| first_with_stray(child))?;
        Some((format!("{name}.{rest}").trim_end_matches('.').into(), word))
    };
    match value {
        Value::String(text) => text.contains(STRAY).then(|| (String::new(), text.clone())),
        Value::Array(items) => items.iter().enumerate().find_map(|(index, item)| under(index.to_string(), item)),
        Value::Table(table) => table.iter().find_map(|(name, item)| under(name.clone(), item)),
        _ => None,
    }
}

/// The key of the first number that would not be finite in f32.
fn unusable_number(value: &Value) -> Option<(String, f64)> {
    let under = |name: &dyn std::fmt::Display, child| {
        unusable_number(child).map(|(rest, number)| (format!("{name}.{rest}").trim_end_matches('.').into(), number))
    };
    match value {
        Value::Float(number) => (!(*number as f32).is_finite()).then(|| (String::new(), *number)),
        Value::Array(items) => items.iter().enumerate().find_map(|(index, item)| under(&index, item)),
        Value::Table(table) => table.iter().find_map(|(name, item)| under(name, item)),
        _ => None,
    }
}
