//! Writes one output as a sequence of numbered files: `F_000012.obj` for `F.obj`.
//!
//! A sequence is one output, so a run replaces all of it. The exception is a run from a snapshot, which keeps the
//! frames that led up to that snapshot.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::file::{Draft, failed, refusal, replaceable};
use super::{Output, png};
use crate::error::Result;
use crate::io::files::{extension, folder_of};
use crate::platform::IS_BROWSER;

/// A file whose number is farther than this from the frame before it is more likely named for a date than for a step.
const LONGEST_GAP: u64 = 100_000;
/// How many bytes at the start of a file are read to tell whether Muslin wrote it.
const HEAD: u64 = 4096;

/// Tells from the start of a file whether Muslin wrote it, in one format.
pub type IsOwn = fn(&[u8]) -> bool;

/// The numbered files of one `--out`, with any that an earlier run left under the same name.
pub struct Sequence {
    path: PathBuf,
    is_own: IsOwn,
    /// The numbers of the files that were there before this run.
    older: BTreeSet<u64>,
    has_begun: bool,
    /// The older frames that this run replaces or removes.
    outdated: BTreeSet<u64>,
    /// If there are outdated frames, new ones wait here until the end, so that an interrupted run changes no old file.
    waiting: Vec<(u64, Draft)>,
}

impl Sequence {
    pub fn new(path: &Path, is_own: IsOwn) -> Result<Self> {
        let number_of = |found: PathBuf| {
            let number = found.file_stem()?.to_string_lossy().rsplit('_').next()?.parse().ok()?;
            (frame_path(path, number).file_name() == found.file_name()).then_some(number)
        };
        let mut older = BTreeSet::new();
        // A download replaces nothing.
        if !IS_BROWSER {
            let entries = folder_of(path).read_dir().map_err(|error| failed(path, &error))?;
            older.extend(entries.flatten().filter_map(|entry| number_of(entry.path())));
            older.iter().chain([&0]).try_for_each(|&number| replaceable(&frame_path(path, number)).map(drop))?;
        }
        Ok(Self { path: path.into(), is_own, older, has_begun: false, outdated: BTreeSet::new(), waiting: Vec::new() })
    }

    /// The existing files that the sequence may replace or remove.
    pub fn older_files(&self) -> Vec<PathBuf> {
        self.older.iter().map(|&number| frame_path(&self.path, number)).collect()
    }

    /// Adds the frame that `write` makes. Numbers must rise from one call to the next.
    pub fn add(&mut self, number: u64, write: impl FnOnce(&mut Output) -> Result<()>) -> Result<()> {
        if self.older.contains(&number) {
            self.require_own(number)?;
        }
        let mut output = Output::create(&frame_path(&self.path, number))?;
        write(&mut output)?;
        let draft = output.close()?;
        if !std::mem::replace(&mut self.has_begun, true) {
            self.outdated = self.outdated_by(number, &draft)?;
        }
        if self.outdated.is_empty() {
            return draft.publish();
        }
        self.waiting.push((number, draft));
        Ok(())
    }

    /// Publishes the waiting frames, and removes the outdated ones that they did not replace.
    pub fn finish(mut self) -> Result<()> {
        Output::without_interruption(|| {
            for (number, draft) in self.waiting {
                draft.publish()?;
                self.outdated.remove(&number);
            }
            for path in self.outdated.iter().map(|&number| frame_path(&self.path, number)) {
                match std::fs::remove_file(&path) {
                    Err(error) if error.kind() != ErrorKind::NotFound => return Err(failed(&path, &error)),
                    _ => {}
                }
            }
            Ok(())
        })
    }

    /// The older frames to replace or remove, given this run's first frame. Fails if the earlier frames, which would
    /// stay, do not lead to this run's first state.
    fn outdated_by(&self, first: u64, draft: &Draft) -> Result<BTreeSet<u64>> {
        let mut frames = frames_among(&self.older, first);
        frames.iter().try_for_each(|&number| self.require_own(number))?;
        let mut outdated = frames.split_off(&first);
        let Some(&earliest) = frames.first() else { return Ok(outdated) };
        // A run's last step is always written, so the run that saved the snapshot wrote this same frame.
        let shared_frame = frame_path(&self.path, first);
        if outdated.remove(&first)
            && holds_same_state(&shared_frame, draft.location()).map_err(|error| failed(&shared_frame, &error))?
        {
            return Ok(outdated);
        }
        let why = format!(
            "this run starts at step {first}, and the frames from {} on do not lead to its state there; \
             move them, or choose another name",
            frame_path(&self.path, earliest).display()
        );
        Err(refusal(&self.path, &why))
    }

    /// Fails unless Muslin wrote the file with this number. Anything else is the user's, whatever its name.
    fn require_own(&self, number: u64) -> Result<()> {
        let path = frame_path(&self.path, number);
        let why = "is named like one of its frames, but is not a frame that Muslin wrote; \
                   move it, or choose another name";
        match head(&path) {
            Ok(head) if !(self.is_own)(&head) => Err(refusal(&self.path, &format!("{} {why}", path.display()))),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(failed(&path, &error)),
            _ => Ok(()),
        }
    }
}

fn frame_path(path: &Path, number: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{number:06}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

/// The numbers that belong to one sequence with a run that starts at `first`. A name like `F_20260131.obj` does not.
fn frames_among(numbers: &BTreeSet<u64>, first: u64) -> BTreeSet<u64> {
    let mut frames = BTreeSet::new();
    let mut longest_gap = LONGEST_GAP;
    for &number in numbers {
        let gap = number - frames.last().unwrap_or(&0);
        // A long gap that comes twice in a row is taken to be from a large `--every`.
        let is_repeated = numbers.contains(&number.saturating_add(gap));
        if gap <= longest_gap || is_repeated {
            longest_gap = longest_gap.max(gap);
            frames.insert(number);
        } else if number.abs_diff(first) <= LONGEST_GAP {
            frames.insert(number);
        }
    }
    frames
}

fn head(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(HEAD).read_to_end(&mut bytes).map(|_| bytes)
}

fn holds_same_state(frame: &Path, draft: &Path) -> std::io::Result<bool> {
    // A run's camera depends on where its bodies start, so two pictures of one state may differ in their pixels.
    if extension(frame) == "png" {
        return Ok(png::description(&head(frame)?) == png::description(&head(draft)?));
    }
    let bytes = |path| File::open(path).map(|file| BufReader::new(file).bytes().map_while(Result::ok));
    Ok(bytes(frame)?.eq(bytes(draft)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_no_frame_but_a_step_of_a_very_long_run_is() {
        let frames = |numbers: &[u64], first| Vec::from_iter(frames_among(&numbers.iter().copied().collect(), first));
        assert_eq!(frames(&[0, 5, 260_131, 20_260_131, 20_260_201], 0), [0, 5]);
        assert_eq!(frames(&[0, 1_000_000, 2_000_000, 2_500_000, 20_260_131], 0), [0, 1_000_000, 2_000_000, 2_500_000]);
        assert_eq!(frames(&[700_000, 700_010, 20_260_131], 700_010), [700_000, 700_010]);
    }
}
