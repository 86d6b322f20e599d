//! From a scene's text to its keys, and from a key back to its place in the text.

use std::sync::Arc;

use serde_path_to_error::Segment;
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::explain::{explain, last_word};
use super::file::{SceneFile, VERSION};
use super::keys::Described;
use super::overrides::Override;
use crate::error::{Error, Result};
use crate::files::Files;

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
        }
    }

    pub fn generated(name: &str, text: String) -> Self {
        Self { has_lines: false, ..Self::new(name, Files::default(), text) }
    }

    pub fn table(&self) -> Result<Table> {
        self.text.parse().map_err(|error| self.syntax_error(&error))
    }

    pub fn parse(&mut self, overrides: &[Override]) -> Result<SceneFile> {
        let mut root = Value::Table(self.table()?);
        (self.overridden, self.overrides) = (Vec::new(), overrides.to_vec());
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
        let (offset, whole) = self.offset_of(key);
        match self.overridden.iter().rfind(|(set, _)| !whole && within(set, key)) {
            Some((_, option)) => option.clone(),
            None => self.place_at(offset),
        }
    }

    /// Where the key, or as much of it as the file has, is written; and whether that was all of it.
    fn offset_of(&self, key: &str) -> (Option<usize>, bool) {
        let Ok(root) = DeTable::parse(&self.text) else { return (None, false) };
        let root = DeValue::Table(root.into_inner());
        let (mut node, mut offset) = (&root, None);
        for segment in key.split('.') {
            let child = match node {
                DeValue::Table(table) => table.get_key_value(segment).map(|(key, value)| (key.span(), value)),
                other => segment.parse().ok().and_then(|index: usize| other.get(index)).map(|item| (item.span(), item)),
            };
            let Some((span, value)) = child else { return (offset, false) };
            (node, offset) = (value.get_ref(), Some(span.start));
        }
        (offset, true)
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
        let near = offset.and_then(|at| self.text.as_bytes().get(at.saturating_sub(1)..at + 2));
        let number = offset.and_then(|at| self.text.get(..at)).map_or(0, |before| before.matches('\n').count());
        let line = self.text.lines().nth(number).unwrap_or_default();
        let hint = match near {
            Some([b'0'..=b'9', b',', b'0'..=b'9']) => "; write decimals with a point, as in 0.02",
            _ if line.contains('\u{a0}') => "; this line has a no-break space, as pasted text often does",
            _ if line.contains(['“', '”', '‘', '’']) => "; write straight quotes, not curly ones",
            _ => "",
        };
        Error::Input(format!("{}: this is not valid TOML: {}{hint}", self.place_at(offset), error.message()))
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
