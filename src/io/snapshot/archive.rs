//! The `.muslin` file: a signature, a version, one CBOR value, and the XXH3 checksum of all that. The version and the
//! checksum are little-endian. Every version keeps this envelope.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::start::require_same_start;
use super::{Action, Origin, Script, Snapshot};
use crate::error::{Error, Result};
use crate::io::files::{Files, extension, read_bytes};
use crate::io::scene::{Override, Scene, Source};
use crate::memory;
use crate::scene::Description;
use crate::scene::settings::Settings;

const SIGNATURE: &[u8; 8] = b"\x89MUSLIN\n";
/// Version 1 differs in what it stores for a contact, and in the rules by which its mesh files are imported.
/// Version 3 added automatic substeps, version 4 straight cuts and the tools' settings, and version 5 rigid bodies.
const VERSION: u32 = 5;

/// The contents of a `.muslin` file: a scene with its files, a snapshot, and perhaps a recording.
#[derive(Clone, Serialize, Deserialize)]
pub struct Archive {
    /// The path or the scene name to show in messages.
    #[serde(skip)]
    pub name: String,
    pub maker: Provenance,
    files: BTreeMap<String, ByteBuf>,
    /// The names of the files that are imported by version 1's rules, because the saved state was made by those rules.
    #[serde(default)]
    files_from_version_1: BTreeSet<String>,
    script: Script,
    /// The path that the scene was first loaded from, if the script's own name is that of an earlier snapshot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<String>,
    snapshot: Arc<Snapshot>,
    pub recording: Option<Recording>,
}

/// The release, backend and adapter that made an archive. Results repeat bit for bit only on the same ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub release: String,
    pub backend: String,
    pub adapter: Option<String>,
}

/// The starting point and the inputs of a run, from which it can be replayed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recording {
    /// The scene that the run starts in. Without a `snapshot`, it starts at that scene's own start under `settings`.
    pub script: Script,
    pub snapshot: Option<Arc<Snapshot>>,
    pub settings: Settings,
    pub backend: String,
    /// Each action, with the number of steps that had been taken when it was applied.
    pub inputs: Vec<(u64, Action)>,
    /// The number of `inputs` that came before the archive's snapshot.
    pub applied: usize,
    /// The state hashes by step, each taken before that step's inputs were applied.
    pub hashes: BTreeMap<u64, u64>,
    /// The last step of the recording, and its time in seconds.
    pub end: (u64, f64),
}

impl Archive {
    pub fn is_named_by(path: &Path) -> bool {
        extension(path) == "muslin"
    }

    pub fn new(scene: &Scene, snapshot: Arc<Snapshot>, maker: Provenance, recording: Option<Recording>) -> Self {
        let files = scene.files();
        Self {
            name: scene.name().into(),
            maker,
            files: files.contents().iter().map(|(name, bytes)| (name.clone(), bytes.to_vec().into())).collect(),
            files_from_version_1: files.from_version_1.clone(),
            script: scene.script(),
            origin: scene.source.origin.as_ref().map(|origin| origin.scene.clone()),
            snapshot,
            recording,
        }
    }

    /// Streams the archive to `out`, since a snapshot may be too large to copy in memory.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut summed = BufWriter::new(Summed { out, checksum: Xxh3::new() });
        summed.write_all(&[&SIGNATURE[..], &VERSION.to_le_bytes()].concat())?;
        ciborium::into_writer(self, &mut summed).map_err(|error| match error {
            ciborium::ser::Error::Io(error) => error,
            ciborium::ser::Error::Value(cause) => io::Error::other(cause),
        })?;
        let Summed { out, checksum } = summed.into_inner()?;
        out.write_all(&checksum.digest().to_le_bytes())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let archive = read_bytes(path).and_then(|bytes| Self::from_bytes(&bytes));
        let archive = archive.map_err(|cause| Error::input(&name, cause))?;
        Ok(Self { name, ..archive })
    }

    /// Decodes an archive. The error gives only the cause: the caller adds the file's name.
    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let damaged = "this snapshot is damaged or cut short: its checksum is wrong; fetch or save it again";
        let rest =
            bytes.strip_prefix(SIGNATURE).ok_or("this is not a Muslin snapshot, since it does not begin as one")?;
        let (version, rest) = rest.split_first_chunk().ok_or(damaged)?;
        let (value, checksum) = rest.split_last_chunk().ok_or(damaged)?;
        if xxh3_64(&bytes[..bytes.len() - checksum.len()]) != u64::from_le_bytes(*checksum) {
            return Err(damaged.into());
        }
        memory::require(value.len() as u64, 2, "bytes of snapshot")?;
        let version = u32::from_le_bytes(*version);
        if !(1..=VERSION).contains(&version) {
            return Err(format!("this Muslin reads snapshots up to version {VERSION}, not {version}; update Muslin"));
        }
        let mut archive: Self = ciborium::from_reader(value)
            .map_err(|error| format!("this snapshot is not laid out as it should be: {error}"))?;
        if version == 1 {
            archive.files_from_version_1 = archive.files.keys().cloned().collect();
            let first = archive.recording.iter_mut().flat_map(|recording| &mut recording.snapshot);
            first.chain([&mut archive.snapshot]).for_each(|snapshot| Arc::make_mut(snapshot).migrate_from_version_1());
        }
        Ok(archive)
    }

    pub fn time(&self) -> f64 {
        self.snapshot.time()
    }

    pub fn require_recording(&self) -> Result<&Recording> {
        let name = &self.name;
        let cause = format!("this is a snapshot with no recording; `muslin run {name}` goes on from it");
        self.recording.as_ref().ok_or_else(|| Error::input(name, cause))
    }

    /// The scene exactly as it was saved, with its snapshot.
    pub fn as_saved(&self) -> Result<Scene> {
        let contents = self.files.iter().map(|(name, bytes)| (name.clone(), bytes[..].into())).collect();
        let files = Files::packed(contents, self.files_from_version_1.clone());
        let scene = self.origin.as_ref().unwrap_or(&self.script.name).clone();
        let origin = Origin { scene, snapshot: self.name.clone().into() };
        let source = Source { origin: Some(origin), ..Source::generated(&self.name, files, String::new()) };
        let bare = Scene::read(source, &[])?;
        let check = |settings: &Settings| bare.overridden(&settings.overrides(&Description::default(), &self.name));
        if let Some(recording) = &self.recording {
            for (_, action) in &recording.inputs {
                if let Action::Set(settings) = action {
                    check(settings)?;
                }
            }
            check(&recording.settings)?;
            recording.snapshot.as_ref().map(|first| check(&first.settings)).transpose()?;
        }
        check(&self.snapshot.settings)?;
        let script = Script { name: self.name.clone(), ..self.script.clone() };
        Ok(Scene { snapshot: Some(self.snapshot.clone()), ..bare.rescripted(&script)? })
    }

    /// The scene to continue in: the saved one, overridden by the snapshot's settings and then by `changes`.
    pub fn scene(&self, changes: &[Override]) -> Result<Scene> {
        let saved = self.as_saved()?;
        let mut script = saved.script();
        let mut settings = self.snapshot.settings;
        if self.snapshot.variable_step.is_some() {
            settings.dt = saved.description.time.dt;
        }
        script.overrides.extend(settings.overrides(&saved.description, &self.name));
        script.overrides.extend_from_slice(changes);
        let changed = saved.rescripted(&script)?;
        require_same_start(&saved, &changed)?;
        Ok(Scene { snapshot: saved.snapshot.clone(), ..changed })
    }
}

/// A writer that computes the checksum of the bytes that pass through it.
struct Summed<'a> {
    out: &'a mut dyn Write,
    checksum: Xxh3,
}

impl Write for Summed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&taken| self.checksum.update(&bytes[..taken]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
impl Archive {
    pub fn written_and_read(&self) -> Self {
        let mut bytes = Vec::new();
        self.write(&mut bytes).unwrap();
        Self::from_bytes(&bytes).unwrap()
    }
}

impl std::fmt::Display for Provenance {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let adapter = self.adapter.as_ref().map_or(String::new(), |name| format!(" ({name})"));
        write!(out, "Muslin {} on {}{adapter}", self.release, self.backend)
    }
}
