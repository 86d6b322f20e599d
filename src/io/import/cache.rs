//! Reads a point cache: a PC2 file, or a numbered sequence of mesh files.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use crate::error::{Error, Result};
use crate::io::files::{Files, beside, extension, folder_of};
use crate::math::Bounds;
use crate::memory;
use crate::text::{counted, grouped};

const PC2_MARK: &[u8] = b"POINTCACHE2\0";
const PC2_HEADER: usize = 32;
/// A cache whose first sample is this many times as large as its mesh, or as small, is probably in other units.
const MOST_SIZE_RATIO: f64 = 5.0;

/// The positions of a mesh file's own vertices, at even times.
pub struct Cache {
    pub samples: Vec<Vec<[f32; 3]>>,
    pub frames_a_sample: f64,
}

impl Cache {
    /// Reads the cache of the mesh file `mesh`, whose own vertices are at `points`.
    pub fn read(files: &Files, name: &str, mesh: &str, points: &[DVec3], warnings: &mut Vec<String>) -> Result<Self> {
        let path = files.path(name);
        let require_count = |found: usize| {
            let has = counted(found, "point", "points");
            let needs = counted(points.len(), "vertex", "vertices");
            let fix = "export both from the same object, with the same modifiers";
            (found == points.len())
                .then_some(())
                .ok_or_else(|| format!("it has {has}, and `{mesh}` has {needs}; {fix}"))
        };
        let cache = match extension(&path).as_str() {
            "pc2" => files.read(name).and_then(|bytes| pc2(&bytes, require_count)),
            "obj" => Ok(sequence(files, name, require_count)?),
            _ => Err("a cache is a .pc2 file, or the first .obj file of a numbered sequence".into()),
        };
        let cache = cache.map_err(|cause| Error::input(path.display(), cause))?;
        warnings.extend(misfit(&cache.samples[0], points).map(|cause| format!("{}: {cause}", path.display())));
        Ok(cache)
    }
}

fn pc2(bytes: &[u8], require_count: impl Fn(usize) -> Result<(), String>) -> Result<Cache, String> {
    if !bytes.starts_with(PC2_MARK) {
        return Err("this is not a PC2 file, which starts with `POINTCACHE2`".into());
    }
    let (header, body) = bytes.split_at_checked(PC2_HEADER).ok_or("it ends within its header; is it cut off?")?;
    let words = header[PC2_MARK.len()..].as_chunks().0;
    let [count, samples] = [words[1], words[4]].map(|word| u32::from_le_bytes(word) as usize);
    let frames_a_sample = f64::from(f32::from_le_bytes(words[3]));
    require_count(count)?;
    let sample_bytes = count * size_of::<Vec3>();
    let whole = body.len() / sample_bytes;
    if samples == 0 || !(1e-6..1e6).contains(&frames_a_sample) {
        return Err(format!("its header gives {samples} samples, {frames_a_sample} frames apart; export it again"));
    } else if body.len() as u64 != samples as u64 * sample_bytes as u64 {
        let fix = if whole < samples { "is it cut off?" } else { "export it again" };
        let says = counted(samples, "sample", "samples");
        return Err(format!(
            "its header gives {says}, and its length is that of {:.2}; {fix}",
            body.len() as f64 / sample_bytes as f64
        ));
    }
    memory::require(body.len() as u64, 3, "bytes of cache")?;
    let point = |bytes: &[[u8; 4]; 3]| bytes.map(f32::from_le_bytes);
    let sample = |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.as_chunks().0.iter().map(point));
    let samples = Vec::from_iter(body.chunks(sample_bytes).map(sample));
    if let Some(nth) = samples.iter().position(|sample| !sample.as_flattened().iter().all(|each| each.is_finite())) {
        return Err(format!("sample {} has a number that is not finite; export it again", grouped(nth as u64)));
    }
    Ok(Cache { samples, frames_a_sample })
}

/// A file's name in three parts: all up to the number at the end of its stem, that number's digits, and the extension.
fn numbered(name: &str) -> Option<[&str; 3]> {
    let (stem, extension) = name.rsplit_once('.')?;
    let start = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (start.len() < stem.len()).then_some([start, &stem[start.len()..], extension])
}

fn sequence(files: &Files, first: &str, require_count: impl Fn(usize) -> Result<(), String>) -> Result<Cache> {
    let path = files.path(first);
    let refuse = |cause| Error::input(path.display(), cause);
    let last_part = |name: &str| name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let own_name = last_part(first);
    let unnumbered = || refuse("the name of a sequence's first file ends in its number, as in `walk_0001.obj`".into());
    let [start, digits, ending] = numbered(&own_name).ok_or_else(unnumbered)?;
    let first_number: u64 = digits.parse().map_err(|_| unnumbered())?;
    let neighbours: Vec<String> = if files.is_packed(first) {
        files
            .contents()
            .keys()
            .map(|name| last_part(name))
            .filter(|name| files.is_packed(&beside(first, name)))
            .collect()
    } else {
        let entries = folder_of(&path).read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    };
    let number_of = |name: &str| {
        let [own_start, digits, own_ending] = numbered(name)?;
        let is_alike = own_start.eq_ignore_ascii_case(start) && own_ending.eq_ignore_ascii_case(ending);
        digits.parse().ok().filter(|&number: &u64| is_alike && number > first_number)
    };
    let later = neighbours.iter().filter_map(|name| Some((number_of(name)?, beside(first, name))));
    let frames = BTreeMap::from_iter(later.chain([(first_number, first.to_owned())]));

    let numbers = Vec::from_iter(frames.keys().copied());
    let stride = numbers.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap_or(1);
    if let Some(pair) = numbers.windows(2).find(|pair| pair[1] - pair[0] != stride) {
        let missing = format!("{start}{:0width$}.{ending}", pair[0] + stride, width = digits.len());
        return Err(refuse(format!("the sequence has a gap: `{missing}` is missing, and frame {} follows", pair[1])));
    }
    let sample = |name: &String| {
        let points = super::parse(files, name, false)?.0.points;
        require_count(points.len()).map_err(|cause| Error::input(files.path(name).display(), cause))?;
        Ok(points.iter().map(|point| point.as_vec3().into()).collect())
    };
    Ok(Cache { samples: frames.values().map(sample).collect::<Result<_>>()?, frames_a_sample: stride as f64 })
}

/// Why a cache's first sample seems to be in other units or axes than its mesh, if it does.
fn misfit(sample: &[[f32; 3]], points: &[DVec3]) -> Option<String> {
    let sample = Vec::from_iter(sample.iter().map(|&point| Vec3::from(point).as_dvec3()));
    let [cached, own] = [&sample, points].map(|all| Bounds::around(all.iter().copied()));
    let ratio = cached.size().length() / own.size().length();
    if !(1.0 / MOST_SIZE_RATIO..MOST_SIZE_RATIO).contains(&ratio) {
        return Some(format!("the cache is {ratio:.3} times the size of its mesh; export both in the same units"));
    }
    let error = |turn: fn(DVec3) -> DVec3| -> f64 {
        sample.iter().zip(points).map(|(one, other)| turn(*one - cached.centre()).distance(*other - own.centre())).sum()
    };
    let has_z_up = 3.0 * error(|point| DVec3::new(point.x, point.z, -point.y)) < error(|point| point);
    has_z_up.then(|| "the cache seems to have Z up, and its mesh Y up; export both with the same axes".into())
}
