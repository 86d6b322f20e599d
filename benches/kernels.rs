//! Each kernel alone, on one number at a time and on the widest SIMD lanes: `cargo bench --bench kernels`.

// The kernels are private to the library, so they are compiled again here.
#![allow(dead_code, unused_imports, clippy::needless_range_loop)]

#[path = "../src/compute"]
mod compute {
    pub mod simd;
    pub mod vector;
}
#[path = "../src/math/mod.rs"]
mod math;
#[path = "../src/physics"]
mod physics {
    pub mod closest;
    pub mod cloth {
        pub mod edge;
        pub mod hinge;
        pub mod tether;
    }
    pub mod collider {
        pub mod deformation;
        /// The real one needs most of the library, and no kernel calls it.
        pub mod deformer {
            #[derive(Debug)]
            pub struct Deformer;
        }
        pub mod hierarchy;
        pub mod kernel;
        pub mod mesh;
    }
    pub mod constraint;
    pub mod force {
        pub mod kernel;
    }
    pub mod integrate {
        pub mod kernel;
    }
    pub mod substep;
    pub use substep::*;
}
#[path = "../src/scene"]
mod scene {
    pub mod integrator;
    pub use integrator::Integrator;
}

use compute::simd::InstructionSet;
use compute::vector::{Vector, WithVector};
use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use math::{Lane, Vec3, random};
use physics::cloth::{edge, hinge, tether};
use physics::collider::kernel::{Approach, Form, Surface, collide};
use physics::constraint::{ConstraintKernel, Parameters};
use physics::force::kernel::attraction;
use physics::integrate::kernel::{Stages, stage};
use physics::{Motion, Particle, World};
use scene::Integrator;

const CASES: usize = 256;
const WORLD: World<f64> = World {
    gravity: Vec3 { x: 0.0, y: -9.81, z: 0.0 },
    drag: 0.1,
    h: 1e-3,
    inverse_h: 1e3,
    resting_speed: 0.02,
    least_softness: 0.25,
    sweep_softness: 0.5,
    softness_per_compliance: 1e6,
    force_share: 1.0,
};

#[derive(Clone, Copy, Debug)]
enum Kernel {
    Edge,
    Hinge,
    Tether,
    CollideWithBox,
    Attraction,
    Rk4Stage,
}

use Kernel::*;
const KERNELS: [Kernel; 6] = [Edge, Hinge, Tether, CollideWithBox, Attraction, Rk4Stage];

fn main() {
    divan::main();
}

#[divan::bench(args = KERNELS)]
fn scalar(bencher: Bencher, kernel: Kernel) {
    let cases = cases(|key, draw| random::signed_unit(key, draw) as f32);
    bencher.counter(ItemsCount::new(CASES)).bench_local(|| run(kernel, &cases));
}

#[divan::bench(args = KERNELS)]
fn widest(bencher: Bencher, kernel: Kernel) {
    struct Job<'a, 'b>(Bencher<'a, 'b>, Kernel);

    impl WithVector for Job<'_, '_> {
        type Output = ();

        fn with<L: Vector>(self) {
            let cases = cases(|key, draw| L::from_fn(|lane| random::signed_unit(key * 16 + lane as u32, draw) as f32));
            self.0.counter(ItemsCount::new(CASES * L::WIDTH)).bench_local(|| {
                L::run(
                    #[inline(always)]
                    || run(self.1, &cases),
                )
            });
        }
    }

    InstructionSet::widest().choose(Job(bencher, kernel));
}

fn cases<L: Lane>(number: impl Fn(u32, u32) -> L) -> Vec<[Vec3<L>; 3]> {
    let vector = |key, draw| Vec3::new(number(key, draw), number(key, draw + 1), number(key, draw + 2));
    (0..CASES as u32).map(|key| [0, 3, 6].map(|draw| vector(key, draw))).collect()
}

#[inline(always)]
fn run<L: Lane>(kernel: Kernel, cases: &[[Vec3<L>; 3]]) {
    let (world, half, axes) =
        (black_box(WORLD.cast::<L>()), black_box(L::splat(0.5)), glam::DVec3::AXES.map(Into::into));
    let size = Vec3::new(half, half, half);
    let (form, centre) = (Form::Solid, Vec3::zero());
    let solid = Surface {
        form,
        is_floor: false,
        centre,
        axes,
        half_size: size,
        rounding: half,
        friction: Some(half),
        restitution: half,
        drift: None,
        share: 0.0,
    };
    let (solid, parameters) =
        (black_box(solid), Parameters { rest: half, compliance: half, damping_time: None, linearised: None });
    for &[a, b, c] in cases {
        let (particle, motion) = (Particle { position: a, carried: b }, Motion { displacement: c, velocity: b });
        let so_far = Stages { evaluation_point: motion, proposal: motion };
        match kernel {
            Edge => keep(edge::Edge::project(&world, [centre, a], [centre, b], [b.x.abs(), half], [parameters], [c.x])),
            Hinge => keep(hinge::Hinge::project(
                &world,
                [centre, a, b, c],
                [centre, c, b, a],
                [a.x.abs(), b.x.abs(), c.x.abs(), half],
                [parameters; 2],
                [c.x, c.y],
            )),
            Tether => keep(tether::project_tether(a, half, half)),
            CollideWithBox => keep(collide(
                &world,
                &solid,
                &[],
                Approach { position: a, velocity: b, radius: half, may_be_inside: true },
                motion,
            )),
            Attraction => keep(attraction(a, half, half)),
            Rk4Stage => keep(stage(&world, Integrator::Rk4, 1, particle, false, so_far, c)),
        }
    }
}

#[inline(always)]
fn keep<T>(result: T) {
    black_box(result);
}
