//! One constraint of any kind, as the model stores it.

use crate::math::Scalar;
use crate::physics::constraint::Parameters;

/// The most particles in a constraint, and below, the most *rows* (scalar constraint functions). The shaders in
/// `shaders/solver/` have room for no more.
pub const MOST_PARTICLES_A_CONSTRAINT: usize = 4;
pub const MOST_ROWS: usize = 2;
pub const NO_CORNER_MAP: u32 = u32::MAX;

/// A constraint of any kind. `Index` is a particle's number while the model is built, and then its place in a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint<Index> {
    indices: [Index; MOST_PARTICLES_A_CONSTRAINT],
    count: u8,
    /// How many of the leading particles are *ordered*: at those, constraints are solved in one global order, even
    /// across the borders of patches. Stiff constraints need that, or the borders would show in the strain. Soft ones
    /// do not, and are scheduled in fewer phases.
    pub ordered_count: u8,
    pub rows: [PackedParameters; MOST_ROWS],
    /// In cloth that can tear, the number of its [`CornerMap`](crate::physics::tear::CornerMap).
    pub corner_map: u32,
    /// See [`Parameters::linearised`].
    pub is_linearised: bool,
}

/// The [`Parameters`] of one scalar constraint function, packed because these are most of a cloth's memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, packed(4))]
pub struct PackedParameters {
    pub rest: f64,
    pub compliance: f64,
    pub damping_time: f32,
}

impl PackedParameters {
    pub fn undamped(rest: f64, compliance: f64) -> Self {
        Self { rest, compliance, damping_time: 0.0 }
    }
}

impl Constraint<u32> {
    /// The particles must all differ.
    pub fn new<const N: usize, const ROWS: usize>(particles: [u32; N], rows: [PackedParameters; ROWS]) -> Self {
        const { assert!(N <= MOST_PARTICLES_A_CONSTRAINT && ROWS <= MOST_ROWS) };
        Self {
            indices: std::array::from_fn(|nth| particles.get(nth).copied().unwrap_or(0)),
            count: N as u8,
            ordered_count: N as u8,
            rows: std::array::from_fn(|nth| rows.get(nth).copied().unwrap_or_default()),
            corner_map: NO_CORNER_MAP,
            is_linearised: false,
        }
    }
}

impl<Index: Copy> Constraint<Index> {
    pub fn particles(&self) -> &[Index] {
        &self.indices[..self.count.into()]
    }

    pub fn particles_mut(&mut self) -> &mut [Index] {
        &mut self.indices[..self.count.into()]
    }

    /// The particles at which the order of solving is kept. See [`Constraint::ordered_count`].
    pub fn ordered(&self) -> &[Index] {
        &self.indices[..self.ordered_count.into()]
    }

    pub fn renumbered<Other: Default>(&self, renumber: impl Fn(Index) -> Other) -> Constraint<Other> {
        let Self { count, ordered_count, rows, corner_map, is_linearised, .. } = *self;
        let indices = std::array::from_fn(|nth| self.particles().get(nth).copied().map(&renumber).unwrap_or_default());
        Constraint { indices, count, ordered_count, rows, corner_map, is_linearised }
    }

    /// The parameters of the `nth` row. The flags say whether any constraint in the model is damped, or linearised.
    pub fn parameters<S: Scalar>(&self, nth: usize, is_damped: bool, has_linearised: bool) -> Parameters<S> {
        let PackedParameters { rest, compliance, damping_time } = self.rows[nth];
        Parameters {
            rest: S::splat(rest),
            compliance: S::splat(compliance),
            damping_time: is_damped.then(|| S::splat(damping_time.into())),
            linearised: has_linearised.then(|| S::splat(self.is_linearised.into())),
        }
    }
}
