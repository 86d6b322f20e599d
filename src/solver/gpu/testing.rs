//! Test helpers that check a feature's WGSL against its Rust.

use super::programs::{KERNELS, Program};
use crate::compute::device::layout::{Layout, constant};
use crate::compute::device::shader::{Shader, assert_portable, buffers};
use crate::compute::device::{Compute, Gpu};
use crate::math::Vec3;
use crate::math::random::in_cube;
use crate::physics::{Motion, Particle, World};
use crate::scene::Integrator;

const CASES: u32 = 512;

/// In both languages `v(n)` is the case's nth random vector and `s(n)` its nth number from 0 to 1.
const HARNESS: &str = "
    @group(0) @binding(0) var<storage, read_write> results: array<vec4f>;
    var<private> key: u32;
    var<private> written: u32;
    fn v(n: u32) -> vec3f { return in_cube(key, 100u + 3u * n); }
    fn s(n: u32) -> f32 { return abs(in_cube(key, 200u + 3u * n).x); }
    fn put(value: vec3f) { results[written] = vec4(value, 0.0); written++; }
    fn put_motion(motion: Motion) { put(motion.displacement); put(motion.velocity); }
    @compute @workgroup_size(64) fn twin(@builtin(global_invocation_id) id: vec3u) {
        key = id.x;
        written = key * (arrayLength(&results) / 512u);
        var world: World;
        world.gravity = v(9u);
        world.drag = s(9u);
        world.h = 0.25;
        world.inverse_h = 4.0;
        world.resting_speed = 0.125;
        world.least_softness = 0.25;
        world.sweep_softness = 0.5;
        world.softness_per_compliance = 16.0;
        world.force_share = 1.0;
        let particle = Particle(v(0u), v(1u));
        let motion = Motion(v(2u), v(3u));
";

/// One set of random inputs, which [`HARNESS`] also makes in WGSL.
pub struct Case {
    pub key: u32,
    pub world: World<f64>,
    pub particle: Particle<f64>,
    pub motion: Motion<f64>,
}

impl Case {
    fn new(key: u32) -> Self {
        let v = |n: u32| in_cube(key, 100 + 3 * n);
        let drag = in_cube::<f64>(key, 227).x.abs();
        Self {
            key,
            world: World {
                gravity: v(9),
                drag,
                h: 0.25,
                inverse_h: 4.0,
                resting_speed: 0.125,
                least_softness: 0.25,
                sweep_softness: 0.5,
                softness_per_compliance: 16.0,
                force_share: 1.0,
            },
            particle: Particle { position: v(0), carried: v(1) },
            motion: Motion { displacement: v(2), velocity: v(3) },
        }
    }

    pub fn v(&self, n: u32) -> Vec3<f64> {
        in_cube(self.key, 100 + 3 * n)
    }

    pub fn s(&self, n: u32) -> f64 {
        in_cube::<f64>(self.key, 200 + 3 * n).x.abs()
    }
}

pub fn all(number: f64) -> Vec3<f64> {
    Vec3::new(number, number, number)
}

/// Runs `wgsl` on the device and `rust` in f64, on the same random cases, and requires the same values.
///
/// `kernels` is the WGSL that it needs beyond what every program has.
pub fn assert_twins<const N: usize>(kernels: &str, wgsl: &str, rust: impl Fn(&Case) -> [Vec3<f64>; N]) {
    let gpu = Gpu::for_tests();
    let count = CASES as usize * N;
    let results = gpu.storage::<[f32; 4]>("results", count).unwrap();
    let shader = Shader::new(&gpu, &[KERNELS, kernels, HARNESS, wgsl, "}"].concat());
    let dispatch =
        Compute::new(&gpu, &shader, "twin", Vec::new()).dispatch(&gpu, &buffers([("results", &results)]), CASES / 64);
    let mut encoder = gpu.encoder();
    dispatch.record(&mut encoder.begin_compute_pass(&Default::default()));
    let found = gpu.read_after::<[f32; 4]>(encoder, &results, 0..count).wait().unwrap();

    for (key, values) in (0..).zip(found.chunks(N)) {
        for (nth, exact) in rust(&Case::new(key)).map(Vec3::wide).into_iter().enumerate() {
            let ours = glam::Vec4::from(values[nth]).truncate().as_dvec3();
            let tolerance = 2e-5 * exact.length().max(1.0);
            assert!(ours.distance(exact) < tolerance, "case {key}, value {nth}: {ours}, not {exact}");
        }
    }
}

pub fn integrator(case: &Case) -> Integrator {
    Integrator::ALL[case.key as usize % Integrator::ALL.len()]
}

/// Pairs each constant with its name, for [`assert_matches_rust`].
macro_rules! named {
    ($($constant:ident),* $(,)?) => { [$((stringify!($constant), $constant as f64)),*] };
}
pub(crate) use named;

/// Translates the programs for every platform, and requires that they have these struct layouts and constants.
pub fn assert_matches_rust(programs: &[Program], layouts: &[Layout], constants: &[(&str, f64)]) {
    let modules = Vec::from_iter(programs.iter().map(|program| assert_portable(&program.source())));
    layouts.iter().for_each(|layout| layout.assert_matches(&modules));
    for &(name, value) in constants {
        assert_eq!(constant(&modules, name), value as f32, "{name}");
    }
}
