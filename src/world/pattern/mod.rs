//! Turns outlines and garments into meshes and seams, before the rest of a model is built.
//!
//! They are all meshed together, since edges that are sewn to each other should have the same number of vertices.

mod border;
mod garment;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use self::border::{Border, Fault};
use super::context::BYTES_A_VERTEX;
use crate::error::{Diagnostic, Error, Result};
use crate::geometry::Mesh;
use crate::memory;
use crate::scene::description::MOST_VERTICES;
use crate::scene::{Description, MeshArrays, Seam, Side, Vertices};
use crate::text::{grouped, three_figures};

/// Edges that are sewn together get the same number of vertices, unless one is over this many spacings long for each of
/// the other's, and the difference is over the next number of spacings. The triangles would then be too uneven.
const MOST_RATIO: f64 = 1.6;
const LEAST_DIFFERENCE: f64 = 1.0;

/// Says which `[[garment]]` each cloth came from, so that messages point at what the user wrote.
#[derive(Debug, Default)]
pub struct Origins {
    /// The number of `[[cloth]]` tables. The panels of garments are numbered after them.
    written: usize,
    garments: Vec<usize>,
}

/// A cloth that is yet to be meshed.
struct Piece {
    /// Its number among the cloths.
    cloth: usize,
    name: String,
    border: Border,
}

/// The scene with a cloth for each panel of a garment, a mesh beside each outline, and seams for stitches and darts.
pub fn expand(written: &Description) -> Result<(Cow<'_, Description>, Origins)> {
    let mut origins = Origins { written: written.cloth.len(), garments: Vec::new() };
    if written.garment.is_empty() && written.cloth.iter().all(|keys| keys.outline.is_none()) {
        return Ok((Cow::Borrowed(written), origins));
    }
    let mut scene = Description { garment: Vec::new(), ..written.clone() };
    let patterns = (0..written.garment.len()).map(|number| garment::checked_pattern(written, number));
    let patterns = patterns.collect::<Result<Vec<_>>>()?;
    let mut stitched = Vec::new();
    for (number, pattern) in patterns.iter().enumerate() {
        scene.cloth.extend(garment::cloths(written, number, pattern));
        origins.garments.extend(pattern.panels.iter().map(|_| number));
        stitched.extend(garment::stitched_edges(written, number, pattern));
    }

    let mut pieces = borders(&scene, &origins)?;
    let named = |side: &Option<Side>| match side {
        Some(Side(cloth, Vertices::Group(group))) => Some((cloth.clone(), group.clone())),
        _ => None,
    };
    stitched.extend(written.seam.iter().filter_map(|seam| Some([named(&seam.from)?, named(&seam.to)?])));
    match_edges(&mut pieces, &stitched);

    let mut panels = Vec::new();
    for Piece { cloth, name, border } in pieces {
        let (mesh, darts) = border.mesh().map_err(|fault| origins.outline_error(cloth, &name, fault))?;
        let time = origins.garment_of(cloth).map_or(Seam::default().time, |number| written.garment[number].time);
        scene.seam.extend(darts.into_iter().map(|[first, second]| seam([(&name, first), (&name, second)], time)));
        match origins.garment_of(cloth) {
            Some(_) => panels.push((mesh, border.is_clockwise())),
            None => scene.cloth[cloth].mesh = Some(arrays(mesh).into()),
        }
    }
    let mut panels = panels.into_iter();
    let mut first = origins.written;
    for (number, pattern) in patterns.iter().enumerate() {
        let cloths = &mut scene.cloth[first..][..pattern.panels.len()];
        scene.seam.extend(garment::assemble(written, number, pattern, panels.by_ref().take(cloths.len()), cloths)?);
        first += pattern.panels.len();
    }
    Ok((Cow::Owned(scene), origins))
}

/// The border of each cloth that has an outline. Too many vertices are refused here, before any is made.
fn borders(scene: &Description, origins: &Origins) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut total = 0.0;
    for (cloth, keys) in scene.cloth.iter().enumerate() {
        let Some(outline) = &keys.outline else { continue };
        if keys.grid.is_some() || keys.lathe.is_some() || keys.mesh.is_some() {
            return Err(Error::at(&format!("cloth.{cloth}"), crate::physics::cloth::NEEDS_ONE_SHAPE));
        }
        let name = keys.name.clone().unwrap_or_else(|| format!("cloth{cloth}"));
        let border = Border::new(&outline.edges, outline.spacing, keys.fit, keys.scale)
            .map_err(|fault| origins.outline_error(cloth, &name, fault))?;
        total += border.size();
        let room = if total <= MOST_VERTICES.into() {
            memory::require(total as u64, BYTES_A_VERTEX, "vertices")
        } else {
            let most = grouped(MOST_VERTICES.into());
            let fix = "make `spacing` larger, and check that the lengths are in metres";
            Err(format!("the panels come to {} vertices or more, and the most is {most}; {fix}", three_figures(total)))
        };
        room.map_err(|cause| Error::at(&origins.key(&format!("cloth.{cloth}.outline.spacing")), cause))?;
        pieces.push(Piece { cloth, name, border });
    }
    Ok(pieces)
}

/// Gives one number of segments to each set of edges that are sewn together, if their lengths allow. Each side of
/// `stitched` is the name of a cloth and that of a group.
fn match_edges(pieces: &mut [Piece], stitched: &[[(String, String); 2]]) {
    let numbers = HashMap::<_, _>::from_iter(pieces.iter().enumerate().map(|(nth, piece)| (piece.name.clone(), nth)));
    let mut partners = BTreeMap::<(usize, &str), Vec<(usize, &str)>>::new();
    for sides in stitched {
        let runs = sides.each_ref().map(|(cloth, group)| {
            numbers.get(cloth).filter(|&&nth| pieces[nth].border.runs.contains_key(group)).map(|&nth| (nth, &**group))
        });
        if let [Some(one), Some(other)] = runs {
            partners.entry(one).or_default().push(other);
            partners.entry(other).or_default().push(one);
        }
    }
    while let Some((first, mut waiting)) = partners.pop_first() {
        let mut set = vec![first];
        while let Some(next) = waiting.pop() {
            if let Some(more) = partners.remove(&next) {
                set.push(next);
                waiting.extend(more);
            }
        }
        let (lengths, fewest): (Vec<_>, Vec<_>) = set.iter().map(|&(nth, run)| pieces[nth].border.measure(run)).unzip();
        let [shortest, longest] = [f64::min, f64::max].map(|pick| lengths.iter().copied().fold(lengths[0], pick));
        if longest <= (MOST_RATIO * shortest).max(shortest + LEAST_DIFFERENCE) {
            let segments = fewest.into_iter().fold((shortest * longest).sqrt().round() as usize, usize::max);
            set.iter().for_each(|&(nth, run)| pieces[nth].border.divide(run, segments));
        }
    }
}

/// A seam between two lists of vertices, each with the name of its cloth.
fn seam(sides: [(&str, Vec<u32>); 2], time: f64) -> Seam {
    let [from, to] = sides.map(|(cloth, vertices)| Some(Side(cloth.into(), Vertices::Listed(vertices))));
    Seam { from, to, time, ..Seam::default() }
}

fn arrays(Mesh { points, triangles, uvs, groups, .. }: Mesh) -> MeshArrays {
    MeshArrays {
        positions: points.into_iter().map(Into::into).collect(),
        triangles,
        uvs,
        groups,
        ..MeshArrays::default()
    }
}

impl Origins {
    fn garment_of(&self, cloth: usize) -> Option<usize> {
        self.garments.get(cloth.checked_sub(self.written)?).copied()
    }

    fn outline_error(&self, cloth: usize, name: &str, (key, cause): Fault) -> Error {
        Error::at(&self.key(&format!("cloth.{cloth}.outline.{key}")), format!("in `{name}`, {cause}"))
    }

    /// The key that the user wrote, for a dotted key of the expanded scene.
    pub fn key(&self, key: &str) -> String {
        let segments = Vec::from_iter(key.split('.'));
        let ["cloth", cloth, rest @ ..] = segments.as_slice() else { return key.into() };
        let Some(number) = cloth.parse().ok().and_then(|cloth| self.garment_of(cloth)) else { return key.into() };
        let rest = match rest {
            ["outline", "spacing"] => &["spacing"],
            ["outline" | "mesh", ..] => &["pattern"],
            other => other,
        };
        [&["garment", number.to_string().as_str()][..], rest].concat().join(".")
    }

    pub fn error(&self, error: Error) -> Error {
        match error {
            Error::Key(Diagnostic { key, cause }) => Error::at(&self.key(&key), cause),
            other => other,
        }
    }

    /// Points warnings at the keys that the user wrote, and drops those that several panels of a garment repeat.
    pub fn warnings(&self, warnings: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let mut kept = Vec::new();
        for Diagnostic { key, cause } in warnings {
            let warning = Diagnostic { key: self.key(&key), cause };
            if !warning.key.starts_with("garment.") || !kept.contains(&warning) {
                kept.push(warning);
            }
        }
        kept
    }
}
