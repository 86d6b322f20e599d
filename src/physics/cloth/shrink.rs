//! Cloth that shrinks. Its rest shape is smaller than the shape that it starts in, as that of stretched elastic is.
//!
//! A curved mesh that shrinks unevenly has no shape in space that fits, so the rest shape is only a length for each edge.
//! The constraints' rest values ease from the starting shape to that one, since a jump would fling the cloth.

use std::array::from_fn;
use std::collections::{BTreeSet, HashMap};

use glam::{DMat2, DVec2, DVec3};

use super::Frequencies;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::math::Scalar;
use crate::physics::{ConstraintKind, ease};
use crate::scene::fabric::Directional;
use crate::scene::{Cloth, ClothModel};
use crate::solver::schedule::KINDS;
use crate::text::three_figures;
use crate::world::{BuildContext, CoupledBuilder, beside};

/// The time that cloth takes to shrink, in seconds.
const DURATION: f64 = 1.0;
const MOST_SHRINK: f64 = 0.9;

/// How the rest values of a model's constraints change while its cloth shrinks.
#[derive(Clone, Debug, Default)]
pub struct Shrinking {
    /// The time at which it begins, and how long it takes, in seconds.
    pub since: f64,
    pub duration: f64,
    /// For each row, its rest value at the start less its last one. Rows past the end do not change.
    excesses: Vec<f32>,
}

impl Shrinking {
    /// Whether any cloth shrinks.
    pub fn is_used(&self) -> bool {
        !self.excesses.is_empty()
    }

    pub fn excess(&self, row: usize) -> f32 {
        self.excesses.get(row).copied().unwrap_or(0.0)
    }

    pub fn set_excess(&mut self, row: usize, excess: f64) {
        self.excesses.resize(self.excesses.len().max(row + 1), 0.0);
        self.excesses[row] = excess as f32;
    }

    /// The share of each excess that is left at this time. `shaders/solver/project.wgsl` has its twin.
    pub fn share_left<S: Scalar>(&self, time: S) -> S {
        S::splat(1.0) - ease(time - S::splat(self.since), S::splat(self.duration))
    }
}

/// The rest shape of one cloth that shrinks.
pub struct Shrunk {
    /// For each corner of each triangle, the rest length of the side that it faces.
    sides: Vec<f64>,
    /// The largest share of its length that any edge loses.
    pub most: f64,
}

impl Shrunk {
    /// None if the cloth does not shrink. `band` has the vertices of its `shrink_groups`.
    pub fn new(
        context: &mut BuildContext,
        keys: &Cloth,
        mesh: &Mesh,
        warps: &[DVec3],
        band: &[u32],
    ) -> Result<Option<Self>> {
        let shares = match &keys.shrink {
            None => [0.0; 2],
            Some(Directional::Same(share)) => [*share; 2],
            Some(Directional::Woven(own)) => [own.warp, own.weft],
        };
        let most = shares[0].max(shares[1]);
        if most == 0.0 {
            if !keys.shrink_groups.is_empty() {
                context.warn("shrink_groups", "`shrink_groups` does nothing, since the cloth has no `shrink`");
            }
            return Ok(None);
        }
        check(keys, most).map_err(|cause| context.error("shrink", cause))?;

        let band = BTreeSet::from_iter(band);
        let mut sides = vec![0.0; 3 * mesh.triangles.len()];
        let mut lengths = Vec::new();
        let mut edge_of = vec![0; sides.len()];
        let mut shrinks_any = false;
        mesh.for_each_edge(|edge| {
            let [a, b] = edge.ends.map(|end| mesh.points[end as usize]);
            let shrinks = keys.shrink_groups.is_empty() || edge.ends.iter().all(|end| band.contains(end));
            let [of_warp, of_weft] = shares.map(|share| if shrinks { 1.0 - share } else { 1.0 });
            let shrunk = edge.facing.iter().map(|&corner| {
                let along = warps[corner as usize / 3] * (b - a).dot(warps[corner as usize / 3]);
                (along * of_warp + (b - a - along) * of_weft).length()
            });
            edge.facing.iter().for_each(|&corner| edge_of[corner as usize] = lengths.len());
            lengths.push(shrunk.sum::<f64>() / edge.facing.len() as f64);
            shrinks_any |= shrinks;
        });
        if !shrinks_any {
            let cause = "nothing shrinks, since no edge of the mesh has both of its ends in `shrink_groups`";
            context.warn("shrink_groups", cause);
        }
        keep_triangles_open(mesh, &edge_of, 1.0 - most, &mut lengths);
        sides.iter_mut().zip(edge_of).for_each(|(side, edge)| *side = lengths[edge]);
        Ok(Some(Self { sides, most }))
    }

    /// The vectors from a triangle's first corner to the other two at rest, in a plane.
    fn arms(&self, triangle: usize) -> DMat2 {
        let [a, b, c] = from_fn(|nth| self.sides[3 * triangle + nth]);
        let along = (b * b + c * c - a * a) / (2.0 * c);
        DMat2::from_cols(DVec2::new(c, 0.0), DVec2::new(along, (b * b - along * along).max(0.0).sqrt()))
    }

    pub fn area_of(&self, triangle: usize) -> f64 {
        self.arms(triangle).determinant() / 2.0
    }

    /// Gives the rest shape to the constraints that were made for the starting shape. They follow the `earlier` ones of
    /// each kind, and the cloth's first vertex has the coupled number `first`.
    pub fn apply(&self, mesh: &Mesh, first: u32, earlier: [usize; KINDS], coupled: &mut CoupledBuilder) {
        let CoupledBuilder { constraints, rows, shrinking, .. } = coupled;
        let own = |kind: ConstraintKind| &constraints[kind as usize][earlier[kind as usize]..];
        let area_share = |triangle: usize| self.area_of(triangle) / mesh.area_of(mesh.triangles[triangle]);
        let mut facing = HashMap::new();
        mesh.for_each_edge(|edge| _ = facing.insert(edge.ends.map(|end| first + end), edge.facing[0] as usize));

        for kind in [ConstraintKind::Edge, ConstraintKind::Hinge] {
            for constraint in own(kind) {
                let [a, b] = from_fn(|nth| constraint.particles()[nth]);
                // A hinge whose spine is not an edge holds no length, and keeps its stiffness.
                let Some(&corner) = facing.get(&[a.min(b), a.max(b)]) else { continue };
                let length = mesh.points[(a - first) as usize].distance(mesh.points[(b - first) as usize]);
                let row = constraint.first_row as usize;
                if rows[row].rest > 0.0 {
                    rows[row].rest = self.sides[corner];
                    shrinking.set_excess(row, length - self.sides[corner]);
                }
                if kind == ConstraintKind::Hinge {
                    // A hinge's stiffness goes as the square of its spine, over its area.
                    rows[row + 1].compliance *= area_share(corner / 3) * (length / self.sides[corner]).powi(2);
                }
            }
        }
        for (triangle, constraint) in own(ConstraintKind::Triangle).iter().enumerate() {
            let row = constraint.first_row as usize;
            let before: [f64; 4] = from_fn(|nth| rows[row + nth].rest);
            // The warp is the same sum of the arms as before, and the weft is at right angles to it.
            let arms = self.arms(triangle);
            let warp = (arms * DVec2::new(before[0], before[1])).normalize();
            let after = (arms.inverse() * DMat2::from_cols(warp, warp.perp())).to_cols_array();
            for nth in 0..4 {
                rows[row + nth].rest = after[nth];
                rows[row + nth].compliance /= area_share(triangle);
                shrinking.set_excess(row + nth, before[nth] - after[nth]);
            }
        }
    }

    /// Gives the rest shape to a cloth that can tear, whose corners start at `first_corner`.
    pub fn apply_to_tearing(&self, mesh: &Mesh, first_corner: u32, coupled: &mut CoupledBuilder) {
        for (corner, planes) in (0..).zip(&mut coupled.tearing.split_planes[first_corner as usize..]) {
            let [next, previous] = beside(corner);
            let triangle = corner as usize / 3;
            planes.rests = [self.sides[previous], self.sides[next]];
            planes.mass *= self.area_of(triangle) / mesh.area_of(mesh.triangles[triangle]);
        }
    }

    /// Bounds on the frequencies at rest, from those in the starting shape with the same masses.
    pub fn frequencies(&self, Frequencies { bending, stretching }: Frequencies) -> Frequencies {
        let left = 1.0 - self.most;
        Frequencies { bending: bending.map(|each| each / left), stretching: stretching.map(|each| each / left.sqrt()) }
    }
}

/// Sets when the model's cloth shrinks. An edit restarts all of it or none, so one time serves.
pub fn begin(context: &BuildContext, keys: &Cloth, shrinking: &mut Shrinking) {
    shrinking.since = context.scene.time.began(context.altered(keys.name.as_deref()).since);
    shrinking.duration = DURATION.min(context.scene.time.longest_sewing(shrinking.since));
}

fn check(keys: &Cloth, most: f64) -> Result<(), String> {
    let strain = most / (1.0 - most);
    if most > MOST_SHRINK {
        Err(format!("`shrink` is the share of a length that is lost, and can be {MOST_SHRINK} at most, not {most}"))
    } else if keys.model == ClothModel::Springs {
        Err("cloth made of springs cannot shrink; remove `model` or `shrink`".into())
    } else if keys.inflate.is_some() {
        Err("a balloon cannot shrink; remove `inflate` or `shrink`".into())
    } else if keys.tear_strain.is_some_and(|limit| limit <= strain) {
        let strain = three_figures(strain);
        Err(format!("this cloth starts at a strain of {strain}, and would tear at once; raise its `tear_strain`"))
    } else {
        Ok(())
    }
}

/// Shortens any side that the other two sides of its triangle can no longer span, as happens at the rim of a band. No
/// side ends up under `least` times its starting length, so this stops.
fn keep_triangles_open(mesh: &Mesh, edge_of: &[usize], least: f64, lengths: &mut [f64]) {
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        for corner in 0..edge_of.len() {
            let [next, previous] = beside(corner as u32);
            let [a, b, c] = [corner, next, previous].map(|each| mesh.points[mesh.vertex_at(each as u32) as usize]);
            let slack = (a.distance(b) + a.distance(c) - b.distance(c)) * least * least / 2.0;
            let longest = lengths[edge_of[next]] + lengths[edge_of[previous]] - slack;
            if lengths[edge_of[corner]] > longest + slack / 2.0 && slack > 1e-12 * longest {
                lengths[edge_of[corner]] = longest;
                is_changed = true;
            }
        }
    }
}
