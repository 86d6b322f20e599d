//! Counter-based random numbers: they can be drawn for any particle in any order, and are the same on every backend.
//!
//! `shaders/math/random.wgsl` is the same generator in WGSL.

use super::{Lane, Vec3};

/// The number of a particle's first draw for its velocity, and of its first for its position.
pub const VELOCITY_DRAW: u32 = 0;
pub const POSITION_DRAW: u32 = 3;
/// About half of a cube's points lie outside its ball, so this many tries all miss once in 2e10.
pub const BALL_TRIES: u32 = 32;

/// MurmurHash3's finaliser: a bijection in which every input bit affects every output bit.
fn stir(mut bits: u32) -> u32 {
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
    bits ^ (bits >> 16)
}

/// Derives a child's key from its parent's: a body's from the scene's, a particle's from its body's, and so on.
pub fn branch(key: u32, member: u32) -> u32 {
    stir(key ^ stir(member.wrapping_add(0x9e37_79b9)))
}

pub fn key_from_seed(seed: i64) -> u32 {
    branch(stir(seed as u32), (seed >> 32) as u32)
}

/// Uniform in (-1, 1), and exact in f32.
pub fn signed_unit(key: u32, draw: u32) -> f64 {
    f64::from((branch(key, draw) >> 8) | 1) / f64::from(1 << 23) - 1.0
}

/// Uniform in the cube from -1 to 1. Uses three draws.
pub fn in_cube<L: Lane>(key: u32, draw: u32) -> Vec3<L> {
    Vec3::new(signed_unit(key, draw), signed_unit(key, draw + 1), signed_unit(key, draw + 2)).cast()
}

/// Uniform in the unit ball, by rejection. Points are tested as integers, so rounding cannot change which is taken.
pub fn in_ball<L: Lane>(key: u32, draw: u32) -> Vec3<L> {
    const RADIUS: i32 = 1 << 14;
    for attempt in 0..BALL_TRIES {
        let [x, y, z] = [0, 1, 2].map(|axis| ((branch(key, draw + 3 * attempt + axis) >> 17) | 1) as i32 - RADIUS);
        if x * x + y * y + z * z <= RADIUS * RADIUS {
            return Vec3::new(f64::from(x), f64::from(y), f64::from(z)).cast() * L::splat(1.0 / f64::from(RADIUS));
        }
    }
    Vec3::zero()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean(of: impl Fn(u32) -> f64) -> f64 {
        (0..100_000).map(|number| of(branch(key_from_seed(0), number))).sum::<f64>() / 1e5
    }

    #[test]
    fn the_cube_has_the_moments_of_a_uniform_one() {
        let point = |key| in_cube::<f64>(key, 0);
        assert!(mean(|key| point(key).x).abs() < 0.006);
        assert!((mean(|key| point(key).y.powi(2)) - 1.0 / 3.0).abs() < 0.004);
        assert!(mean(|key| point(key).x * point(key).z).abs() < 0.004);
    }

    #[test]
    fn an_eighth_of_the_ball_lies_within_half_its_radius() {
        let radius = |key| in_ball::<f64>(key, 0).length();
        assert_eq!(mean(|key| f64::from(radius(key) > 1.0)), 0.0);
        assert!((mean(|key| f64::from(radius(key) < 0.5)) - 0.125).abs() < 0.004);
    }
}
