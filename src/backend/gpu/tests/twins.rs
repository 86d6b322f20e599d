//! Each WGSL kernel against its Rust twin in f64, on the same random input.

use crate::backend::gpu::programs::KERNELS;
use crate::device::Gpu;
use crate::device::shader::{Shader, buffers};
use crate::kernel::collide::{self, Form, Surface};
use crate::kernel::constraint::Law;
use crate::kernel::emit::{self, Births, Nozzle};
use crate::kernel::integrate::{self, Integrator};
use crate::kernel::{
    Motion, Particle, World, air, balloon, contact, edge, facet, force, hinge, liquid, rigid, seam, sweep, tear, tether,
};
use crate::math::Vec3;
use crate::math::random::in_cube;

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
        let particle = Particle(v(0u), v(1u));
        let motion = Motion(v(2u), v(3u));
";

struct Case {
    key: u32,
    world: World<f64>,
    particle: Particle<f64>,
    motion: Motion<f64>,
}

impl Case {
    fn new(key: u32) -> Self {
        let (v, drag) = (|n: u32| in_cube(key, 100 + 3 * n), in_cube::<f64>(key, 227).x.abs());
        Self {
            key,
            world: World { gravity: v(9), drag, h: 0.25, inverse_h: 4.0, resting_speed: 0.125, least_softness: 0.25 },
            particle: Particle { position: v(0), carried: v(1) },
            motion: Motion { displacement: v(2), velocity: v(3) },
        }
    }

    fn v(&self, n: u32) -> Vec3<f64> {
        in_cube(self.key, 100 + 3 * n)
    }

    fn s(&self, n: u32) -> f64 {
        in_cube::<f64>(self.key, 200 + 3 * n).x.abs()
    }
}

fn all(number: f64) -> Vec3<f64> {
    Vec3::new(number, number, number)
}

fn assert_twins<const N: usize>(wgsl: &str, rust: impl Fn(&Case) -> [Vec3<f64>; N]) {
    let (gpu, count) = (Gpu::for_tests(), CASES as usize * N);
    let results = gpu.storage::<[f32; 4]>("results", count).unwrap();
    let pipeline = Shader::new(&gpu, &[KERNELS, HARNESS, wgsl, "}"].concat()).compute(&gpu, "twin", &Vec::new());
    let mut encoder = gpu.encoder();
    pipeline
        .dispatch(&gpu, &buffers([("results", &results)]), CASES / 64)
        .record(&mut encoder.begin_compute_pass(&Default::default()));
    gpu.queue.submit([encoder.finish()]);

    let expected = (0..CASES).flat_map(|key| rust(&Case::new(key)));
    for (nth, (ours, exact)) in gpu.read::<[f32; 4]>(&results, 0, count).unwrap().into_iter().zip(expected).enumerate()
    {
        let (ours, exact) = (glam::Vec4::from(ours).truncate().as_dvec3(), exact.wide());
        assert!(
            ours.distance(exact) < 2e-5 * exact.length().max(1.0),
            "case {}, value {}: {ours}, not {exact}",
            nth / N,
            nth % N
        );
    }
}

fn integrator(case: &Case) -> Integrator {
    Integrator::ALL[case.key as usize % Integrator::ALL.len()]
}

#[test]
fn integrate() {
    let wgsl = "let integrator = key % 7u;
        let opening = s(0u) < 0.5;
        let probe = first_probe(world, integrator, particle, opening);
        let next = stage(world, integrator, key % 4u, particle, opening, Stages(probe, motion), v(4u));
        let after = commit(world, integrator, relocate(integrator, particle, opening, v(5u)), motion);
        put_motion(next.probe); put_motion(next.proposal);
        put_motion(limit_speed(world, correct(world, motion, v(4u)), 4.0));
        put(after.position); put(half_kick(world, after.carried, v(4u)));";
    assert_twins(wgsl, |case @ &Case { key, ref world, particle, motion }| {
        let (integrator, opening) = (integrator(case), case.s(0) < 0.5);
        let so_far =
            integrate::Stages { probe: integrate::first_probe(world, integrator, particle, opening), proposal: motion };
        let next = integrate::stage(world, integrator, key % 4, particle, opening, so_far, case.v(4));
        let after =
            integrate::commit(world, integrator, integrate::relocate(integrator, particle, opening, case.v(5)), motion);
        let limited = integrate::limit_speed(world, integrate::correct(world, motion, case.v(4)), 4.0);
        let [[a, b], [c, d], [e, f]] =
            [next.probe, next.proposal, limited].map(|each| [each.displacement, each.velocity]);
        [a, b, c, d, e, f, after.position, integrate::half_kick(world, after.carried, case.v(4))]
    });
}

#[test]
fn force() {
    let wgsl = "let spring = spring_pull(Spring(s(0u), s(1u), s(2u)), v(2u), v(3u), 0.5 + s(3u), 0.5);
        let sum = both(both(ambient(world, v(0u), v(1u)), attraction(v(4u), s(4u), s(5u))), spring);
        put(sum.acceleration); put(vec3(sum.potential));";
    assert_twins(wgsl, |case| {
        let (v, s) = (|n| case.v(n), |n| case.s(n));
        let mut sum = force::ambient(&case.world, v(0), v(1));
        sum += force::attraction(v(4), s(4), s(5));
        sum += force::spring_pull(
            force::Spring { stiffness: s(0), rest: s(1), damping: s(2) },
            v(2),
            v(3),
            0.5 + s(3),
            0.5,
        );
        [sum.acceleration, all(sum.potential)]
    });
}

#[test]
fn edge_and_tether() {
    let wgsl = "let solved = restore_length(world, v(0u), v(2u) / 8.0, vec2(s(0u), s(1u)), Law(s(2u), s(3u) / 32.0, s(6u), f32(key % 2u)), s(4u));
        put(solved.moves[0]); put(solved.moves[1]); put(vec3(solved.multiplier)); put(rein_in(v(1u), s(5u), s(6u)));";
    assert_twins(wgsl, |case| {
        let s = |n| case.s(n);
        let ([a, b], multiplier) = edge::restore_length(
            &case.world,
            case.v(0),
            case.v(2) * 0.125,
            [s(0), s(1)],
            Law { rest: s(2), compliance: s(3) / 32.0, lag: Some(s(6)), linearised: Some((case.key % 2).into()) },
            s(4),
        );
        [a, b, all(multiplier), tether::rein_in(case.v(1), s(5), s(6))]
    });
}

#[test]
fn hinge() {
    let wgsl = "let w = vec4(s(0u), s(1u), s(2u), s(3u));
        let spine = Law(max(0.0, s(7u) - 0.2), s(8u) / 32.0, s(9u), f32(key % 2u));
        let laws = array(spine, Law(3.0 * v(3u).x, s(4u) / 4.0, s(6u), f32(key % 2u)));
        let solved = restore_hinge(world, Arms(v(0u), v(1u), v(2u)), Arms(v(4u), v(5u), v(6u)), w, laws, vec2(s(10u), s(5u)));
        put(solved.moves[0]); put(solved.moves[1]); put(solved.moves[2]); put(solved.moves[3]);
        put(vec3(solved.multipliers, 0.0));";
    assert_twins(wgsl, |case| {
        let (arms, w) = ([0, 1, 2].map(|n| case.v(n)), [0, 1, 2, 3].map(|n| case.s(n)));
        let linearised = Some((case.key % 2).into());
        let laws = [
            Law { rest: (case.s(7) - 0.2).max(0.0), compliance: case.s(8) / 32.0, lag: Some(case.s(9)), linearised },
            Law { rest: 3.0 * case.v(3).x, compliance: case.s(4) / 4.0, lag: Some(case.s(6)), linearised },
        ];
        let ([a, b, c, d], [for_length, for_angle]) =
            hinge::restore_hinge(&case.world, arms, [4, 5, 6].map(|n| case.v(n)), w, laws, [case.s(10), case.s(5)]);
        [a, b, c, d, Vec3::new(for_length, for_angle, 0.0)]
    });
}

fn surface(case: &Case) -> Surface<f64> {
    Surface {
        form: [Form::Plane, Form::Solid, Form::Hollow][case.key as usize % 3],
        is_floor: false,
        centre: case.v(4) * 0.25,
        axes: [Vec3::new(0.6, 0.8, 0.0), Vec3::new(0.0, 0.0, 1.0), Vec3::new(0.8, -0.6, 0.0)],
        half_size: case.v(5).map(f64::abs),
        rounding: case.s(0) / 2.0,
        friction: Some(case.s(1)),
        restitution: case.s(2),
        drift: Some(collide::Drift { velocity: case.v(6), spin: Vec3::zero() }),
    }
}

const SURFACE: &str = "let surface = Surface(v(4u) * 0.25, key % 3u, vec3(0.6, 0.8, 0.0), s(0u) / 2.0,
    vec3(0.0, 0.0, 1.0), s(1u), vec3(0.8, -0.6, 0.0), s(2u), abs(v(5u)), 0u);";

#[test]
fn collide() {
    let wgsl = "put(extract(gap(surface, v(0u), vec3(0.0)), v(0u), 0.125));
        let approach = Approach(v(1u), 0.125, key % 2u == 0u);
        let slow = Motion(motion.displacement * s(3u), motion.velocity);
        put_motion(push_out(world, surface, gap(surface, v(0u), slow.displacement), approach, slow, v(6u)));
        put(move_towards(v(0u), v(1u), 2.0 * s(4u)));";
    assert_twins(&[SURFACE, wgsl].concat(), |case| {
        let may_be_inside = case.key % 2 == 0;
        let approach = collide::Approach { position: case.v(0), velocity: case.v(1), radius: 0.125, may_be_inside };
        let slow = Motion { displacement: case.motion.displacement * case.s(3), ..case.motion };
        let stopped = collide::collide(&case.world, &surface(case), &[], approach, slow);
        let moved = collide::move_towards(case.v(0), case.v(1), 2.0 * case.s(4));
        [collide::extract(&surface(case), &[], case.v(0), 0.125), stopped.displacement, stopped.velocity, moved]
    });
}

#[test]
fn sweep() {
    let wgsl = "let start = extract(gap(surface, v(0u), vec3(0.0)), v(0u), 0.25);
        let impact = find_impact(surface, start, vec3(0.0), v(1u) * 4.0, 0.125, 0.01);
        put(vec3(impact.share)); put(deflect(surface, surface.across, v(2u)));";
    assert_twins(&[SURFACE, wgsl].concat(), |case| {
        let surface = surface(case);
        let impact = sweep::find_impact(
            &surface,
            &[],
            collide::extract(&surface, &[], case.v(0), 0.25),
            Vec3::zero(),
            case.v(1) * 4.0,
            0.125,
            0.01,
        );
        [all(impact.map_or(2.0, |impact| impact.share)), sweep::deflect(&surface, surface.axes[0], case.v(2))]
    });
}

#[test]
fn emit_and_random() {
    let wgsl = "let birth = birth_moment(Births(12345u, 4000000u, 107374182u, 0u), key);
        let born = newborn(Nozzle(v(0u), s(0u), v(1u), 77u, v(2u)), key);
        put(vec3(f32(birth.substep), birth.share, 0.0)); put(born.position); put(born.carried);
        put_motion(first_motion(world, key % 7u, v(1u), v(2u), s(1u)));";
    assert_twins(wgsl, |case| {
        let births = Births { first_tick: 12345, ticks_between: 4_000_000, ticks_per_substep: 107_374_182 };
        let (substep, share) = emit::birth_moment(births, case.key);
        let nozzle =
            Nozzle { key: 77, position: case.v(0), radius: case.s(0), velocity: case.v(1), velocity_spread: case.v(2) };
        let born = emit::newborn(&nozzle, case.key);
        let first = emit::first_motion(&case.world, integrator(case), case.v(1), case.v(2), case.s(1));
        [Vec3::new(substep.into(), share, 0.0), born.position, born.carried, first.displacement, first.velocity]
    });
}

#[test]
fn air() {
    let wgsl = "put(flow_at(Current(v(0u), key % 3u, v(1u), s(0u), s(1u), s(2u)), v(2u), s(3u)));
        put(blow(v(0u), v(1u), Sail(s(0u), s(1u), s(2u), s(3u), s(5u)), s(4u), 0.25)); put(drag(v(0u), s(0u), s(1u), 0.25));
        put(area_share(v(0u), v(1u), v(2u))); put(impel(world, key % 7u, particle, s(0u) < 0.5, v(4u)).carried);";
    assert_twins(wgsl, |case| {
        let (v, s, flow) =
            (|n| case.v(n), |n| case.s(n), [air::Flow::Jet, air::Flow::Vortex, air::Flow::Wave][case.key as usize % 3]);
        [
            air::flow_at(
                &air::Current { flow, place: v(0), vector: v(1), reach: s(0), phase: s(1), frequency: s(2) },
                v(2),
                s(3),
            ),
            air::blow(
                v(0),
                v(1),
                air::Sail { face: s(0), lift: s(1), skin: s(2), bluff: s(3), scoop: s(5) },
                s(4),
                0.25,
            ),
            air::drag(v(0), s(0), s(1), 0.25),
            air::area_share(v(0), v(1), v(2)),
            integrate::impel(&case.world, integrator(case), case.particle, s(0) < 0.5, v(4)).carried,
        ]
    });
}

#[test]
fn balloon_seam_and_tear() {
    let wgsl = "put(vec3(pressure(world, volume_share(v(0u), v(1u), v(2u), 1.0), vec2(s(0u), s(1u)), s(2u))));
        let yields = yields_to(Wish(v(0u), s(0u), 1u, 1u), Wish(v(1u), s(1u), 2u, key % 4u), v(2u));
        put(vec3(heft(1.0 + s(0u)), draw_in(s(1u), s(2u), s(3u), s(4u)), f32(yields)));";
    assert_twins(wgsl, |case| {
        let (v, s) = (|n| case.v(n), |n| case.s(n));
        let wish = |n, leaving| tear::Wish { span: v(n), strain: s(n), slot: n + 1, leaving };
        let yields = tear::yields_to(&wish(0, 1), &wish(1, case.key % 4), v(2));
        [
            all(balloon::pressure(&case.world, balloon::volume_share(v(0), v(1), v(2), 1.0), [s(0), s(1)], s(2))),
            Vec3::new(seam::heft(1.0 + s(0)), seam::draw_in(s(1), s(2), s(3), s(4)), yields.into()),
        ]
    });
}

#[test]
fn rigid_motion_and_its_damping() {
    let wgsl = "var sums: Moments;
        for (var nth = 0u; nth < 8u; nth++) { sums = add_moments(sums, moments_of(v(nth), v(nth + 8u), 1.0 + s(nth))); }
        put(rigid_motion(sums).shift);
        put(rigid_motion(sums).turn);
        put(rolling_resistance(v(0u), 40.0 * s(2u), rigid_motion(sums).radius));
        put(vec3(damping(s(0u) - 0.2, 0.1 * s(1u), 0.5)));";
    assert_twins(wgsl, |case| {
        let mut sums = rigid::Moments::none();
        (0..8).for_each(|nth| rigid::Moments::of(case.v(nth), case.v(nth + 8), 1.0 + case.s(nth)).add_to(&mut sums));
        let motion = rigid::rigid_motion(&sums);
        let braking = balloon::rolling_resistance(case.v(0), 40.0 * case.s(2), motion.radius);
        [motion.shift, motion.turn, braking, all(balloon::damping(case.s(0) - 0.2, 0.1 * case.s(1), 0.5))]
    });
}

#[test]
fn hand() {
    assert_twins("put(tug(world, v(0u), 2.0 * s(0u), v(1u)));", |case| {
        [crate::kernel::hand::tug(&case.world, case.v(0), 2.0 * case.s(0), case.v(1))]
    });
}

#[test]
fn contact_and_facet() {
    let wgsl = "let touch = sphere_contact(v(0u), v(1u) * s(0u) * s(1u), 2.0, vec2(key, 7u));
        let resisted = resist(touch, true, s(2u), 0.1, Memory(v(2u), select(s(3u), APART, key % 2u == 0u)));
        put(resisted.response.push); put(resisted.response.shove); put(resisted.memory.anchor);
        let met = facet_contact(mat3x3(v(0u), v(1u) * f32(min(key % 4u, 1u)), v(2u)), mat3x3(v(3u), v(4u), v(5u)), 2.0);
        put(met.contact.span); put(met.contact.normal * met.contact.overlap);
        let firm = firmness(s(0u), levers(met.spot), vec4(1.0, 2.0, 3.0, 4.0), vec4(2.0, s(1u), s(2u), s(3u)));
        put(vec3(firm, loan(unloaded(s(3u), s(1u), s(0u)), s(0u), 2.0, s(1u), s(2u), 999.0, 1000.0), split(8.0 * s(0u))));";
    assert_twins(wgsl, |case @ &Case { key, .. }| {
        let (v, s) = (|n| case.v(n), |n| case.s(n));
        let touch = contact::sphere_contact(v(0), v(1) * s(0) * s(1), 2.0, || contact::parting(key, 7));
        let memory = contact::Memory { anchor: v(2), compression: if key % 2 == 0 { contact::APART } else { s(3) } };
        let (response, memory) = contact::resist(&touch, Some(s(2)), 0.1, memory);
        let (met, spot) =
            facet::facet_contact([v(0), v(1) * f64::from((key % 4).min(1)), v(2)], [v(3), v(4), v(5)], 2.0);
        let firm = facet::firmness(s(0), facet::levers(spot), [1.0, 2.0, 3.0, 4.0], [2.0, s(1), s(2), s(3)]);
        let shares = Vec3::new(
            firm,
            facet::loan(facet::unloaded(s(3), s(1), s(0)), s(0), 2.0, s(1), s(2), 999.0, 1000.0),
            contact::split(8.0 * s(0)),
        );
        [response.push, response.shove, memory.anchor, met.span, met.normal * met.overlap, shares]
    });
}

#[test]
fn liquid() {
    let wgsl = "let own = Matter(0.3 + 0.2 * s(0u), 0.0, 1.0, s(1u), s(2u));
        let other = Matter(0.4, 0.0, 0.0, 0.1, 0.5);
        let touch = sphere_contact(v(0u), v(1u), own.radius + 0.4, vec2(key, 7u));
        let density = with_wall(with_neighbour(Density(1.4, v(2u), s(3u), 0.0), touch, own.radius, 0.4), Gap(s(4u), v(3u)), v(6u) / 32.0, own.radius);
        let pressed = pressure_of(world, density, own.radius, s(5u) / 32.0);
        let pressure = pressed.pressure;
        let sum = with_response(flow(world, touch, v(4u), own, other, mat2x2(pressure, v(5u).xy)), off_walls(density, pressure), 1.0);
        put(vec3(pressure, range(own, other))); put(sum.push); put(sum.shove); put(vec3(pressed.compression));";
    assert_twins(wgsl, |case @ &Case { key, ref world, .. }| {
        let (v, s) = (|n| case.v(n), |n| case.s(n));
        let own =
            contact::Matter { radius: 0.3 + 0.2 * s(0), grip: 0.0, wetness: 1.0, viscosity: s(1), cohesion: s(2) };
        let other = contact::Matter { radius: 0.4, grip: 0.0, wetness: 0.0, viscosity: 0.1, cohesion: 0.5 };
        let touch = contact::sphere_contact(v(0), v(1), own.radius + 0.4, || contact::parting(key, 7));
        let density = liquid::with_neighbour(
            liquid::Density { sum: 1.4, gradient: v(2), squares: s(3), growth: 0.0 },
            &touch,
            own.radius,
            0.4,
        );
        let density =
            liquid::with_wall(density, collide::Gap { distance: s(4), normal: v(3) }, v(6) * (1.0 / 32.0), own.radius);
        let (pressure, compression) = liquid::pressure_of(world, density, own.radius, s(5) / 32.0);
        let mut sum = liquid::flow(world, &touch, v(4), [&own, &other], [pressure, [v(5).x, v(5).y]]);
        sum.add(liquid::off_walls(density, pressure), 1.0);
        [Vec3::new(pressure[0], pressure[1], liquid::range(&own, &other)), sum.push, sum.shove, all(compression)]
    });
}
