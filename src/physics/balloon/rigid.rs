//! The rigid motion that has the same momentum and angular momentum as some particles.
//!
//! Damping their motion towards it conserves both (Müller, Heidelberger, Hennix and Ratcliff 2007, section 3.5).

use crate::math::{Scalar, Vec3};

/// Mass-weighted sums over particles. r is a particle's offset from any one origin, and d its displacement.
#[derive(Clone, Copy, Debug)]
pub struct Moments<S> {
    pub mass: S,
    /// The sums of r, of d, and of r × d.
    pub offset: Vec3<S>,
    pub linear: Vec3<S>,
    pub angular: Vec3<S>,
    /// The sums of r's xx, yy and zz, and of its yz, zx and xy.
    pub squares: Vec3<S>,
    pub products: Vec3<S>,
}

impl<S: Scalar> Moments<S> {
    pub fn of(offset: Vec3<S>, displacement: Vec3<S>, mass: S) -> Self {
        let Vec3 { x, y, z } = offset;
        Self {
            mass,
            offset: offset * mass,
            linear: displacement * mass,
            angular: offset.cross(displacement) * mass,
            squares: Vec3::new(x * x, y * y, z * z) * mass,
            products: Vec3::new(y * z, z * x, x * y) * mass,
        }
    }

    pub fn none() -> Self {
        Self::of(Vec3::zero(), Vec3::zero(), S::zero())
    }

    /// Adds these moments to sums in f64, so that rounding does not build up over many particles.
    pub fn add_to(&self, sums: &mut Moments<f64>) {
        sums.mass += self.mass.into();
        sums.offset += self.offset.cast();
        sums.linear += self.linear.cast();
        sums.angular += self.angular.cast();
        sums.squares += self.squares.cast();
        sums.products += self.products.cast();
    }
}

/// A displacement that is `shift + turn × (r − centre)` at the offset r.
#[derive(Clone, Copy, Debug)]
pub struct RigidMotion<S> {
    pub shift: Vec3<S>,
    pub turn: Vec3<S>,
    /// The centre of mass, and the root mean square of the distances from it.
    pub centre: Vec3<S>,
    pub radius: S,
}

pub fn rigid_motion<S: Scalar>(sums: &Moments<S>) -> RigidMotion<S> {
    let one = S::splat(1.0);
    let per_mass = one.div_or_zero(sums.mass);
    let centre = sums.offset * per_mass;
    let of_centre = Moments::of(centre, sums.linear * per_mass, sums.mass);
    let squares = sums.squares - of_centre.squares;
    let spread = squares.x + squares.y + squares.z;
    // The inertia is scaled to about 1, or a small body's determinant would underflow.
    let scale = one.div_or_zero(spread);
    let diagonal = Vec3::new(one, one, one) - squares * scale;
    let off = (of_centre.products - sums.products) * scale;
    let a = Vec3::new(diagonal.x, off.z, off.y);
    let b = Vec3::new(off.z, diagonal.y, off.x);
    let c = Vec3::new(off.y, off.x, diagonal.z);
    let angular = (sums.angular - of_centre.angular) * scale;
    let turn = Vec3::new(b.cross(c).dot(angular), c.cross(a).dot(angular), a.cross(b).dot(angular))
        * one.div_or_zero(a.dot(b.cross(c)));
    let radius = (spread.max(S::zero()) * per_mass).sqrt();
    RigidMotion { shift: sums.linear * per_mass, turn, centre, radius }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::in_cube;

    #[test]
    fn a_rigid_motion_is_found_again_at_any_size() {
        for (key, size) in (0..).zip([1e-3, 1.0, 100.0]) {
            let shift = in_cube::<f64>(key, 0);
            let turn = in_cube::<f64>(key, 3);
            let mut sums = Moments::none();
            for nth in 2..9 {
                let offset = in_cube::<f64>(key, 3 * nth) * size;
                Moments::of(offset, shift + turn.cross(offset), f64::from(nth) * size * size).add_to(&mut sums);
            }
            let found = rigid_motion(&sums);
            let at_the_origin = found.shift - found.turn.cross(found.centre);
            assert!((at_the_origin - shift).length() < 1e-9 && (found.turn - turn).length() < 1e-9, "{found:?}");
        }
    }
}
