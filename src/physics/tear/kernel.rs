//! Tearing: a vertex splits across its most stretched edge (Müller, Heidelberger, Hennix and Ratcliff 2007).

use crate::math::{Scalar, Vec3};

/// The slots of a vertex that can tear: its own, and spares for the pieces.
pub const COPIES: u32 = 4;

/// The strain of a vertex whose triangles touch only there. It splits at once, and no neighbour waits for it.
pub const PARTED: f64 = 1e-20;

/// How a vertex would split.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ProposedSplit<S> {
    /// Zero if no edge is past the limit.
    pub strain: S,
    /// The stretched edge.
    pub span: Vec3<S>,
    /// The slot that splits, and a bit for each corner of the vertex's fan that leaves it. None if it has no spare.
    pub slot: u32,
    pub leaving: u32,
}

impl<S: Scalar> ProposedSplit<S> {
    pub fn none() -> Self {
        Self { strain: S::zero(), span: Vec3::zero(), slot: 0, leaving: 0 }
    }

    pub fn cast<T: Scalar>(&self) -> ProposedSplit<T> {
        ProposedSplit {
            strain: T::splat(self.strain.into()),
            span: self.span.cast(),
            slot: self.slot,
            leaving: self.leaving,
        }
    }
}

/// Whether a neighbour's split, `span` away, will take the strain off this one. Those along the crack go ahead together,
/// so that it can run, and those across it wait, so that it stays one line.
pub fn yields_to<S: Scalar>(own: &ProposedSplit<S>, other: &ProposedSplit<S>, span: Vec3<S>) -> bool {
    let is_ahead = own.strain.less(other.strain) || (!other.strain.less(own.strain) && other.slot < own.slot);
    let aligned = own.span.dot(span);
    other.leaving != 0 && is_ahead && (S::splat(0.15) * own.span.dot(own.span) * span.dot(span)).less(aligned * aligned)
}
