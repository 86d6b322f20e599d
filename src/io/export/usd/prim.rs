//! Collects the time samples of a USD prim. USD lists each attribute's samples together, so each has a temporary file.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Seek, Write};

use glam::DVec3;
use tempfile::SpooledTempFile;

use crate::error::Result;
use crate::io::export::Output;
use crate::io::export::materials::unique;
use crate::io::export::spool::{IN_MEMORY, failed};

/// One object of a USD stage: a body or a collider.
pub struct Prim {
    kind: &'static str,
    name: String,
    /// The lines of USD for the attributes that do not change with time.
    lines: Vec<String>,
    attributes: Vec<Attribute>,
    /// Whether the prim is present in the time sample that is being added.
    pub is_there: bool,
}

struct Attribute {
    declaration: &'static str,
    samples: SpooledTempFile,
    /// The latest value, and the last time code at which it was repeated without being written.
    latest: (String, Option<f64>),
    has_changed: bool,
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", "))
}

pub fn triple(vector: DVec3) -> String {
    let [x, y, z] = vector.as_vec3().to_array();
    format!("({x:?}, {y:?}, {z:?})")
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " "))
}

/// The nearest thing to a name that USD takes for a prim.
pub fn identifier(name: &str) -> String {
    let mut name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        name.insert(0, '_');
    }
    name
}

impl Prim {
    pub fn new(kind: &'static str, name: &str, lines: Vec<String>) -> Self {
        Self { kind, name: name.into(), lines, attributes: Vec::new(), is_there: false }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (self.kind, &self.name, &self.lines) == (other.kind, &other.name, &other.lines)
    }

    pub fn lacks(&self, declaration: &str) -> bool {
        self.attributes.iter().all(|attribute| attribute.declaration != declaration)
    }

    /// Adds an attribute's value at a time code. Of a run of equal values, only the first and the last are kept.
    pub fn sample(&mut self, declaration: &'static str, code: f64, value: String) -> Result<()> {
        let Some(attribute) = self.attributes.iter_mut().find(|attribute| attribute.declaration == declaration) else {
            let mut samples = SpooledTempFile::new(IN_MEMORY);
            writeln!(samples, "            {code}: {value},").map_err(failed)?;
            self.attributes.push(Attribute { declaration, samples, latest: (value, None), has_changed: false });
            return Ok(());
        };
        if attribute.latest.0 == value {
            attribute.latest.1 = Some(code);
            return Ok(());
        }
        let (old, held_until) = std::mem::replace(&mut attribute.latest, (value, None));
        attribute.has_changed = true;
        let mut samples = held_until.map(|then| (then, &old)).into_iter().chain([(code, &attribute.latest.0)]);
        samples
            .try_for_each(|(code, value)| writeln!(attribute.samples, "            {code}: {value},"))
            .map_err(failed)
    }

    /// Writes the prim under a valid identifier that is not yet in `taken`. Its original name becomes the display name.
    pub fn write(self, out: &mut Output, taken: &mut Vec<String>) -> Result<()> {
        let name = unique(identifier(&self.name), |name| taken.iter().any(|other| other == name));
        writeln!(out, "    def {} \"{name}\" (displayName = {})\n    {{", self.kind, quoted(&self.name))?;
        taken.push(name);
        self.lines.iter().try_for_each(|line| writeln!(out, "        {line}"))?;
        for Attribute { declaration, mut samples, latest: (latest, _), has_changed } in self.attributes {
            if !has_changed {
                writeln!(out, "        {declaration} = {latest}")?;
                continue;
            }
            writeln!(out, "        {declaration}.timeSamples = {{")?;
            samples.rewind().map_err(|error| out.blame(failed(error)))?;
            for line in BufReader::new(samples).lines() {
                let line = line.map_err(|error| out.blame(failed(error)))?;
                writeln!(out, "{line}")?;
            }
            writeln!(out, "        }}")?;
        }
        writeln!(out, "    }}")
    }
}
