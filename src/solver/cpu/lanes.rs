//! Moves single particles' values into and out of the lanes of SIMD structs.

use crate::compute::simd::hints::prefer_huge_pages;
use crate::compute::vector::Vector;
use crate::math::Vec3;
use crate::physics::contact::kernel::{Memory, Response};
use crate::physics::force::kernel::Pull;
use crate::physics::liquid::kernel::{Density, Pressure};
use crate::physics::rigid::contact::manifold::ContactPoint;
use crate::physics::rigid::contact::problem::{Impulses, Problem, Side};
use crate::physics::rigid::kernel::{InverseMass, Twist};
use crate::physics::{Motion, Particle};

/// A value whose fields are SIMD vectors. `One` is the value of a single lane.
pub trait Lanes<L: Vector>: Copy {
    type One: Copy;

    fn blank() -> Self;
    fn lane(&self, lane: usize) -> Self::One;
    fn set_lane(&mut self, lane: usize, value: Self::One);
    /// Takes `value` in the lanes of the mask, and keeps the rest.
    fn set_where(&mut self, mask: L::Mask, value: Self);
}

impl<L: Vector> Lanes<L> for L {
    type One = f32;

    #[inline(always)]
    fn blank() -> Self {
        L::zero()
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        self.lanes()[lane]
    }
    #[inline(always)]
    fn set_lane(&mut self, lane: usize, value: f32) {
        self.lanes_mut()[lane] = value;
    }
    #[inline(always)]
    fn set_where(&mut self, mask: L::Mask, value: Self) {
        *self = L::select(mask, value, *self);
    }
}

impl<L: Vector, T: Lanes<L>, const N: usize> Lanes<L> for [T; N] {
    type One = [T::One; N];

    #[inline(always)]
    fn blank() -> Self {
        [T::blank(); N]
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> Self::One {
        let mut values = [self[0].lane(lane); N];
        for nth in 1..N {
            values[nth] = self[nth].lane(lane);
        }
        values
    }
    #[inline(always)]
    fn set_lane(&mut self, lane: usize, values: Self::One) {
        for nth in 0..N {
            self[nth].set_lane(lane, values[nth]);
        }
    }
    #[inline(always)]
    fn set_where(&mut self, mask: L::Mask, values: Self) {
        for nth in 0..N {
            self[nth].set_where(mask, values[nth]);
        }
    }
}

macro_rules! by_field {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl<L: Vector> Lanes<L> for $name<L> {
            type One = $name<f32>;

            #[inline(always)]
            fn blank() -> Self {
                Self { $($field: Lanes::<L>::blank()),* }
            }
            #[inline(always)]
            fn lane(&self, lane: usize) -> Self::One {
                $name { $($field: self.$field.lane(lane)),* }
            }
            #[inline(always)]
            fn set_lane(&mut self, lane: usize, value: Self::One) {
                $(self.$field.set_lane(lane, value.$field);)*
            }
            #[inline(always)]
            fn set_where(&mut self, mask: L::Mask, value: Self) {
                $(self.$field.set_where(mask, value.$field);)*
            }
        }
    )*};
}

by_field! {
    Vec3 { x, y, z }
    Particle { position, carried }
    Motion { displacement, velocity }
    Pull { acceleration, potential }
    Memory { anchor, compression }
    Response { push, separation }
    Density { sum, gradient, squares, growth }
    Pressure { push, separation, normal, walls }
    Twist { linear, angular }
    InverseMass { linear, angular }
    ContactPoint { point, normal, offset, flow, push, friction, fading }
    Side { centre, offset, axes, rounding, friction, restitution, twist, before, w, load, footing }
    Problem { sides, tolerance, weight, shock, footings }
    Impulses { lasting, parting }
}

/// Enough zeroed vectors to hold `particles` lanes.
pub fn blanks<L: Vector, T: Lanes<L>>(particles: usize) -> Vec<T> {
    let count = particles.div_ceil(L::WIDTH);
    let mut vectors = Vec::with_capacity(count);
    prefer_huge_pages(vectors.spare_capacity_mut());
    vectors.resize(count, T::blank());
    vectors
}

#[inline(always)]
pub fn get<L: Vector, T: Lanes<L>>(vectors: &[T], nth: usize) -> T::One {
    vectors[nth / L::WIDTH].lane(nth % L::WIDTH)
}

#[inline(always)]
pub fn set<L: Vector, T: Lanes<L>>(vectors: &mut [T], nth: usize, value: T::One) {
    vectors[nth / L::WIDTH].set_lane(nth % L::WIDTH, value);
}

/// A vector with one item's `number` in each lane. Lanes past the last item hold zero.
pub fn across<L: Vector, T>(items: &[T], number: impl Fn(&T) -> f64) -> L {
    L::from_fn(|lane| items.get(lane).map_or(0.0, |item| number(item) as f32))
}
