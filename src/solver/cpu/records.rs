//! A patch's particles as an array of structs, so that a constraint's lane can gather any particle in one load.
//!
//! Lanes are filled a *quad* (four floats) at a time into four *rows*, which are then transposed so that each vector
//! holds one axis.

use crate::compute::simd::place::PLACES;
use crate::compute::vector::{Vector, transpose};
use crate::math::Vec3;

const _: () = assert!(PLACES == crate::solver::schedule::PATCH_SIZE + 1);

/// One particle: its position, its inverse mass, its displacement and a zero.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Record(pub [f32; 8]);

/// The records of one patch, and a spare for idle lanes.
#[derive(Clone)]
#[repr(align(64))]
pub struct Records(pub [Record; PLACES]);

/// Row r holds a quad for each of the lanes r, r + 4, r + 8, …
pub type Rows<L> = [L; 4];

/// What a constraint needs of its N particles.
pub struct Corners<L, const N: usize> {
    /// The vectors from the first particle to each particle. The first is zero.
    pub arms: [Vec3<L>; N],
    pub w: [L; N],
}

impl Record {
    pub fn position(&self) -> Vec3<f32> {
        Vec3::new(self.0[0], self.0[1], self.0[2])
    }

    pub fn set_inverse_mass(&mut self, w: f32) {
        self.0[3] = w;
    }

    pub fn displace(&mut self, by: Vec3<f32>) {
        let Vec3 { x, y, z } = self.displacement() + by;
        *self.quad(1) = [x, y, z, 0.0];
    }

    pub fn displacement(&self) -> Vec3<f32> {
        Vec3::new(self.0[4], self.0[5], self.0[6])
    }

    #[inline(always)]
    fn quad(&mut self, nth: usize) -> &mut [f32; 4] {
        &mut self.0.as_chunks_mut().0[nth]
    }
}

impl Records {
    pub fn new() -> Self {
        Self([Record::default(); PLACES])
    }

    /// Loads each lane's corners and displacements. The two are subtracted separately, as in the reference.
    #[inline(always)]
    pub fn gather<L: Vector, const N: usize>(&self, places: &[L::Places; N]) -> (Corners<L, N>, [Rows<L>; N]) {
        // Subtract the first corner from the others, but not its inverse mass, so that theirs come out beside the arms.
        let opposite = L::load_eights(|_| &[-1.0, -1.0, -1.0, 0.0, -1.0, -1.0, -1.0, 0.0]);
        let mut corners = Corners { arms: [Vec3::zero(); N], w: [L::zero(); N] };
        let mut first = [[L::zero(); 2]; 4];
        let mut d = [[L::zero(); 4]; N];
        for corner in 0..N {
            let mut rows = [L::zero(); 4];
            for row in 0..4 {
                let own = L::load_eights(|nth| &places[corner].as_ref()[4 * nth + row].of(&self.0).0);
                [rows[row], d[corner][row]] = L::halves(own);
                if corner == 0 {
                    first[row] = [own[0] * opposite[0], own[1] * opposite[1]];
                } else {
                    rows[row] = L::add_halves([own[0] + first[row][0], own[1] + first[row][1]]);
                }
            }
            let [x, y, z, w] = transpose(rows);
            (corners.arms[corner], corners.w[corner]) =
                (if corner == 0 { Vec3::zero() } else { Vec3::new(x, y, z) }, w);
        }
        (corners, d)
    }

    /// Adds `moves` to the displacements. `known` saves loading them, if the caller still has them from `gather`.
    #[inline(always)]
    pub fn scatter<L: Vector>(&mut self, places: &L::Places, known: Option<&Rows<L>>, moves: Vec3<L>) {
        let moves = by_lane(moves);
        for row in 0..4 {
            for nth in 0..L::WIDTH / 4 {
                let place = places.as_ref()[4 * nth + row].of_mut(&mut self.0).quad(1);
                match known {
                    Some(d) => (d[row] + moves[row]).store_quad(nth, place),
                    None => moves[row].add_quad(nth, place),
                }
            }
        }
    }

    /// The displacements of the patch's `nth` vector of particles.
    #[inline(always)]
    pub fn displacements<L: Vector>(&self, nth: usize) -> Vec3<L> {
        let run = &self.0[nth * L::WIDTH..][..L::WIDTH];
        let mut d = [L::zero(); 4];
        for row in 0..4 {
            d[row] = L::halves(L::load_eights(|nth| &run[4 * nth + row].0))[1];
        }
        by_axis(d)
    }

    #[inline(always)]
    pub fn store<L: Vector>(&mut self, nth: usize, x: Vec3<L>, w: L, d: Vec3<L>) {
        let run = &mut self.0[nth * L::WIDTH..][..L::WIDTH];
        let halves = [transpose([x.x, x.y, x.z, w]), by_lane(d)];
        for row in 0..4 {
            for nth in 0..L::WIDTH / 4 {
                halves[0][row].store_quad(nth, run[4 * nth + row].quad(0));
                halves[1][row].store_quad(nth, run[4 * nth + row].quad(1));
            }
        }
    }
}

/// Each corner's displacement relative to the first corner's.
#[inline(always)]
pub fn shifts<L: Vector, const N: usize>(d: &[Rows<L>; N]) -> [Vec3<L>; N] {
    let mut shifts = [Vec3::zero(); N];
    for corner in 1..N {
        shifts[corner] = by_axis(d[corner]) - by_axis(d[0]);
    }
    shifts
}

/// Stores each lane as x, y, z and a zero, in lane order.
#[inline(always)]
pub fn store_quads<L: Vector>(vector: Vec3<L>, quads: &mut [[f32; 4]]) {
    let rows = by_lane(vector);
    let quads = &mut quads[..L::WIDTH];
    for row in 0..4 {
        for nth in 0..L::WIDTH / 4 {
            rows[row].store_quad(nth, &mut quads[4 * nth + row]);
        }
    }
}

#[inline(always)]
fn by_axis<L: Vector>(rows: Rows<L>) -> Vec3<L> {
    let [x, y, z, _] = transpose(rows);
    Vec3::new(x, y, z)
}

#[inline(always)]
fn by_lane<L: Vector>(vector: Vec3<L>) -> Rows<L> {
    transpose([vector.x, vector.y, vector.z, L::zero()])
}
