//! Tests of stepping, reading and restoring a simulation on every backend, and scenes that other tests share.

use std::time::Instant;

use glam::DVec3;

use super::*;
use crate::compute::device::Adapters;
use crate::io::scene::Scene;
use crate::sandbox::Session;
use crate::scene::Integrator;

/// A scene with an emitter, dust, cloth and colliders. Particles are both born and dying from the sixth step on.
pub const BUSY: &str = "
    time.substeps = 6
    world.drag = 0.5
    integrator.particles = 'verlet'
    [[particles]]
    name = 'jet'
    emitter = { position = [0, 0.1, 0], rate = 900, lifetime = 0.1 }
    velocity = [1, -1, 0]
    [[particles]]
    name = 'dust'
    scatter = { count = 300 }
    velocity_spread = [2, 2, 2]
    pins = [7]
    [[cloth]]
    name = 'sheet'
    grid = { vertices = [30, 25] }
    position = [0, 0.32, 0]
    pins = [0, 29]
    [[collider]]
    shape = 'sphere'
    radius = 0.3
    position = [0.2, 0, 0.3]
    [[collider]]
    shape = 'plane'
    restitution = 0.5";

/// A scene with springs, links, mutual gravity and an attractor, between bodies of both families.
pub const JOINED: &str = "
    time.substeps = 6
    world.speed_limit = 40
    spring = [{ from = ['stars', 3], to = ['rope', 8], damping = 0.01, stiffness = 5 }, { from = ['stars', 1], anchor = [0, 2, 0] }]
    link = [{ from = ['stars', 0], to = ['net', 15] }, { from = ['stars', 2], anchor = [1, 2, 0], stiffness = 50 }]
    force = [{ type = 'mutual-gravity', constant = 0.01, softening = 0.1 }, { type = 'attractor', softening = 0.2 }]
    collider = [
        { shape = 'box', size = [3, 0.01, 3], position = [0, -0.1, 0], restitution = 0.5 },
        { shape = 'capsule', radius = 0.01, rotation = [90, 0, 0], position = [0, -0.013, 0] },
    ]
    particles = [{ name = 'stars', scatter = { count = 300 }, mass = 0.1, velocity_spread = [1, 30, 1], bullet = true, pins = [9] }]
    cloth = [{ name = 'net', grid = { vertices = [4, 4] }, pins = [0], model = 'springs', stretch = 20 }]
    rope = [{ name = 'rope', points = [[0, 1, 0], [1, 1, 0]], subdivide = 8, pins = [0] }]";

/// A scene in which coarse cloth and rope, slow and fast, meet the corners and edges of every kind of obstacle.
pub const SNAGGED: &str = "
    time.substeps = 8
    cloth = [
        { grid = { vertices = [7, 6] }, position = [0, 0.23, 0], rotation = [3, 10, 2], collide = false, stretch = 30, tear_strain = 0.1 },
        { grid = { vertices = [5, 6] }, position = [2, 0.6, 0], rotation = [5, 20, 0], collide = false, velocity = [0, -6, 0] },
        { grid = { vertices = [6, 5] }, position = [4, 0.1, 0], rotation = [0, 30, 4], collide = false, velocity = [0, -1, 0] },
    ]
    rope = [{ points = [[3.6, 0.06, -0.5], [3.7, 0.06, 0.5]], subdivide = 5, collide = false }]
    particles = [{ radius = 0.002, scatter = { min = [-0.3, 0.3, -0.3], max = [2.3, 2, 0.3], count = 90 }, velocity = [0, -20, 0] }]
    collider = [
        { shape = 'box', size = [0.4, 0.4, 0.3], rotation = [5, 25, 0], velocity = [0, 0.5, 0] },
        { shape = 'mesh', lathe = { profile = [[0, 0], [0.2, 0.2], [0, 0.3]], spacing = 0.1 }, position = [2, 0, 0], spin = [0, 90, 20] },
        { shape = 'capsule', radius = 0.004, length = 2, rotation = [0, 3, 90], position = [4, 0, 0] },
        { shape = 'sphere', radius = 0.02, position = [4.1, -0.1, 0.3], velocity = [0, 1, 0] },
    ]";

/// A scene with every cloth feature. Within ten steps the sheet has torn, and the bag has hit the moving mesh.
pub const TAILORED: &str = "
    time.substeps = 6
    air = { wind = [3, 0, 1], turbulence = 0.5 }
    force = [{ type = 'vortex' }, { type = 'noise' }, { type = 'wind', radius = 1 }]
    seam = [{ from = ['flag', 'last_column'], to = ['sheet', [3, 4, 5]], time = 0.5 }]
    particles = [
        { name = 'dust', scatter = { min = [-0.3, 0, -0.3], max = [0.3, 0.6, 0.3], count = 200 }, mass = 1e-4 },
        { name = 'shot', scatter = { min = [-2, 0.1, 0], max = [-1, 0.3, 0.1], count = 20 }, velocity = [60, 0, 0], bullet = true },
    ]
    [[cloth]]
    name = 'sheet'
    grid = { vertices = [17, 13] }
    position = [0, 1, 0]
    velocity = [0, -3, 0]
    pins = [0, 16]
    tethers = true
    stretch = 10
    damping = 5
    tear_strain = 0.1
    [[cloth]]
    name = 'flag'
    material = 'cotton'
    grid = { size = [0.4, 0.3], vertices = [5, 4] }
    position = [-0.5, 1.1, -0.5]
    pins = [0]
    pins_follow = 'vase'
    lift_coefficient = 0.5
    skin_friction = 0.1
    scoop = 0.2
    [[cloth]]
    name = 'bag'
    lathe = { profile = [[0, 0.1], [0.1, 0], [0, -0.1]], spacing = 0.05 }
    position = [0.35, 0.2, 0]
    stretch = 50
    inflate = 1.5
    [[cloth]]
    name = 'patch'
    grid = { size = [0.1, 0.1], vertices = [3, 3] }
    position = [0.35, 0.31, 0]
    [[collider]]
    name = 'vase'
    shape = 'mesh'
    lathe = { profile = [[0, 0], [0.2, 0.2], [0, 0.5]], spacing = 0.2 }
    velocity = [1, 0, 0]
    spin = [0, 90, 20]";

/// A scene in which every kind of contact occurs within ten steps, with particles being born and dying.
pub const CROWDED: &str = "
    time.substeps = 6
    collider = [{ shape = 'plane', position = [0, -0.06, 0] }]
    rope = [{ points = [[-0.3, -0.025, 0], [0.3, -0.025, 0]], subdivide = 12, pins = [0, 12] }]
    [[particles]]
    name = 'sand'
    kind = 'grain'
    block = { origin = [-0.12, 0.02, -0.05], counts = [5, 5, 5], spacing = 0.0195, jitter = 0.001 }
    [[particles]]
    name = 'water'
    kind = 'liquid'
    radius = 0.008
    cohesion = 0.3
    block = { origin = [-0.02, 0.02, -0.05], counts = [6, 6, 6], spacing = 0.015, jitter = 0.001 }
    [[particles]]
    name = 'tap'
    kind = 'liquid'
    emitter = { position = [0.1, 0.05, 0], radius = 0.03, rate = 500, lifetime = 0.08 }
    velocity = [-0.5, -0.5, 0]
    [[particles]]
    name = 'ball'
    kind = 'grain'
    radius = 0.1
    mass = 0.05
    positions = [[0, 0.1, 0.13]]
    [[cloth]]
    name = 'sheet'
    grid = { size = [0.4, 0.4], vertices = [19, 19] }
    pins = [0, 18, 342, 360]
    thickness = 0.01
    self_collision = true
    tear_strain = 0.1
    [[cloth]]
    name = 'patch'
    grid = { size = [0.1, 0.1], vertices = [5, 5] }
    position = [0.1, 0.012, -0.12]
    rotation = [0, 20, 0]";

/// Rigid bodies of every shape, with every joint. Within ten steps they have met each other, cloth, grains and liquid.
pub const TUMBLED: &str = "
    time.substeps = 6
    air.wind = [2, 0, 0]
    collider = [{ shape = 'plane' }, { shape = 'box', size = [0.2, 0.1, 0.3], position = [-0.22, 0.05, 0], velocity = [0.3, 0, 0] }]
    rigid = [
        { name = 'crate', shape = 'box', size = [0.2, 0.1, 0.15], position = [0, 0.06, 0], rotation = [2, 10, 3] },
        { shape = 'box', size = [0.1, 0.1, 0.1], position = [0.03, 0.2, 0], rotation = [30, 20, 10], restitution = 0.4 },
        { shape = 'capsule', radius = 0.03, length = 0.2, position = [0.02, 0.33, 0], rotation = [0, 20, 80], velocity = [0, -1, 0] },
        { shape = 'mesh', lathe = { profile = [[0, 0], [0.07, 0.02], [0.03, 0.05], [0, 0.1]], spacing = 0.04 }, position = [0.16, 0.03, 0], velocity = [-0.3, 0, 0] },
        { name = 'ball', shape = 'sphere', radius = 0.05, position = [0.17, 0.2, 0.01], spin = [0, 0, 200] },
        { name = 'float', shape = 'box', size = [0.06, 0.04, 0.1], position = [1.02, 0.1, 0.03], rotation = [5, 10, 15], velocity = [0, -0.5, 0] },
        { name = 'parcel', shape = 'box', size = [0.06, 0.06, 0.06], position = [2, 0.37, 0], rotation = [30, 10, 40] },
        { name = 'door', shape = 'box', size = [0.2, 0.02, 0.1], position = [3.1, 0.5, 0] },
        { name = 'bob', shape = 'sphere', radius = 0.03, position = [3.25, 0.5, 0] },
    ]
    joint = [
        { type = 'hinge', from = 'door', anchor = [3, 0.5, 0], limits = [-10, 40], speed = 30, torque = 0.05 },
        { from = 'bob', to = 'door', anchor = [3.2, 0.5, 0] },
    ]
    link = [{ from = ['bob', [0, 0.03, 0]], to = ['cord', 3] }]
    spring = [{ from = ['ball', [0, 0.05, 0]], anchor = [0.2, 0.6, 0], stiffness = 3 }]
    rope = [{ name = 'cord', points = [[3.5, 0.6, 0], [3.25, 0.6, 0]], subdivide = 3, density = 0.5 }]
    cloth = [{ grid = { size = [0.2, 0.2], vertices = [5, 5] }, position = [2, 0.3, 0], density = 2, pins = [0, 4, 20, 24] }]
    particles = [
        { kind = 'liquid', radius = 0.01, block = { origin = [1, 0.01, 0], counts = [4, 3, 4], jitter = 0.0005 } },
        { kind = 'grain', radius = 0.01, block = { origin = [1, 0.14, 0], counts = [2, 2, 2], jitter = 0.0005, spacing = 0.022 }, velocity = [0, -1, 0] },
    ]";

/// Each scene on each backend.
fn every_case() -> impl Iterator<Item = (BackendKind, &'static str)> {
    let scenes = [BUSY, JOINED, TAILORED, CROWDED, TUMBLED];
    BackendKind::CONCRETE.into_iter().flat_map(move |backend| scenes.map(|scene| (backend, scene)))
}

impl Session {
    pub(crate) fn for_tests(text: &str, backend: BackendKind) -> Self {
        Self::of(&Scene::from_toml(text).unwrap().build().unwrap(), backend, &Adapters::for_tests()).unwrap()
    }

    pub(crate) fn after(mut self, steps: u64) -> Self {
        (0..steps).for_each(|_| self.step().unwrap());
        self
    }

    pub(crate) fn doing(mut self, actions: &[crate::io::snapshot::Action]) -> Self {
        actions.iter().for_each(|action| self.act(action, &Adapters::for_tests()).unwrap());
        self
    }

    pub(crate) fn positions(&self, body: &str) -> Vec<DVec3> {
        self.particles(body).unwrap().iter().map(|sample| sample.position.into()).collect()
    }

    pub(crate) fn samples(&self) -> Vec<Sample> {
        self.bodies().flat_map(|body| self.particles(body).unwrap()).collect()
    }
}

pub fn assert_same_motion(before: &[Sample], after: &[Sample], tolerance: f64) {
    assert_eq!(before.len(), after.len());
    for (before, after) in before.iter().zip(after) {
        let apart = |one, other| DVec3::from(one).distance(DVec3::from(other));
        let moved = apart(before.position, after.position).max(apart(before.velocity, after.velocity));
        assert!(moved <= tolerance, "{before:?} became {after:?}");
    }
}

#[test]
fn reading_and_loading_at_any_step_keeps_the_hash() {
    for (backend, scene) in every_case() {
        let text = format!("time.iterations = 2\n{scene}");
        let [mut one, mut other] = [(); 2].map(|()| Session::for_tests(&text, backend));
        for _ in 0..10 {
            other.load(&one.state().unwrap()).unwrap();
            other.step().unwrap();
            std::mem::swap(&mut one, &mut other);
        }
        assert_eq!(one.hash().unwrap(), Session::for_tests(&text, backend).after(10).hash().unwrap());
    }
}

#[test]
fn a_snapshot_goes_through_its_bytes_and_on_to_the_same_hash() {
    for (backend, scene) in every_case() {
        let first = Session::for_tests(scene, backend).after(10);
        let archive = first.archive(None).unwrap().written_and_read();
        let model = archive.scene(&[]).unwrap().build().unwrap();
        let second =
            Session::on(&model, first.backend.remade(model.model.clone()).unwrap(), first.step_state.settings).unwrap();
        assert_eq!(second.after(4).hash().unwrap(), first.after(4).hash().unwrap(), "{backend:?} {scene}");
    }
}

#[test]
fn lists_that_are_kept_within_the_margin_miss_no_contact() {
    let swarm = "world.gravity = [0, 0, 0]\n[[particles]]\nkind = 'grain'\nvelocity_spread = [1, 1, 1]\n\
                 block = { counts = [7, 7, 7], spacing = 0.03, jitter = 0.004 }";
    for backend in BackendKind::CONCRETE {
        let mut eager = Session::for_tests(swarm, backend);
        for _ in 0..3 {
            let mut passes = eager.plan(WORK_LIMIT);
            let searches = passes.iter_mut().filter(|pass| matches!(pass, Pass::Search { .. }));
            searches.for_each(|pass| *pass = Pass::Search { always: true });
            let step_state = eager.step_state;
            eager.backend.submit(&step_state, &passes).unwrap();
            eager.end_step();
        }
        assert!(eager.state().unwrap().touches.pairs.len() > 4);
        assert_eq!(eager.state().unwrap(), Session::for_tests(swarm, backend).after(3).state().unwrap());
    }
}

#[test]
fn a_change_of_settings_keeps_every_position_and_velocity() {
    let changes: [fn(Settings) -> Settings; 8] = [
        |old| Settings { dt: 0.05, ..old },
        |old| Settings { substeps: 11.into(), ..old },
        |old| Settings { gravity: DVec3::X, ..old },
        |old| Settings { cloth_integrator: Integrator::VerletTextbook, substeps: 20.into(), ..old },
        |old| Settings { particle_integrator: Integrator::VerletTextbook, dt: 0.01, ..old },
        |old| Settings { cloth_integrator: Integrator::Rk4, particle_integrator: Integrator::VelocityVerlet, ..old },
        |old| Settings { cloth_integrator: Integrator::Leapfrog, particle_integrator: Integrator::Euler, ..old },
        |old| Settings { particle_integrator: Integrator::SemiImplicit, ..old },
    ];
    for (backend, scene) in every_case() {
        let mut simulation = Session::for_tests(scene, backend);
        // Each integrator has pipelines of its own, which are slow to build for the larger scenes.
        for change in &changes[..if [BUSY, JOINED].contains(&scene) { 8 } else { 4 }] {
            simulation = simulation.after(3);
            let before = simulation.samples();
            let time = simulation.time();
            let settings = change(simulation.step_state.settings);
            simulation.apply(settings).unwrap();
            assert_same_motion(&before, &simulation.samples(), 0.0);
            assert_eq!(simulation.time(), time);
        }
    }
}

#[test]
fn verlet_stays_on_the_parabola_through_changes_of_step() {
    for backend in BackendKind::CONCRETE {
        let mut simulation = Session::for_tests("[[cloth]]\ngrid = { vertices = [2, 2] }", backend);
        for (dt, substeps) in [(0.1, 1), (0.01, 3), (0.07, 2)] {
            let settings = Settings { dt, substeps: substeps.into(), ..simulation.step_state.settings };
            simulation.apply(settings).unwrap();
            simulation = simulation.after(5);
        }
        let corner = simulation.samples()[0];
        assert!((corner.position[1] + 9.81 * 0.9 * 0.9 / 2.0).abs() < 1e-5);
        assert!((corner.velocity[1] + 9.81 * 0.9).abs() < 1e-5);
    }
}

#[test]
fn a_change_of_backend_goes_on_from_the_same_state() {
    let mut simulation = Session::for_tests(BUSY, BackendKind::Reference).after(8);
    for backend in BackendKind::CONCRETE {
        let before = simulation.samples();
        simulation.switch(backend, &Adapters::for_tests()).unwrap();
        assert_same_motion(&before, &simulation.samples(), 1e-6);
        simulation.step().unwrap();
    }
}

#[test]
fn a_step_cut_short_by_every_deadline_gives_the_same_bits() {
    let text = BUSY.replace("count = 300", "count = 9000");
    for backend in BackendKind::CONCRETE {
        let mut simulation = Session::for_tests(&text, backend);
        let mut frames = 0;
        for _ in 0..3 {
            let mut step = PacedStep::new();
            step.begin(&simulation);
            while !step.work(&mut simulation, Instant::now()).unwrap() {
                frames += 1;
            }
        }
        assert!(frames > 3 * 6 * 2, "it was cut only {frames} times");
        assert_eq!(simulation.hash().unwrap(), Session::for_tests(&text, backend).after(3).hash().unwrap());
    }
}

#[test]
fn measurements_are_the_sums_over_the_particles() {
    for backend in BackendKind::CONCRETE {
        let mut simulation = Session::for_tests(&BUSY.replace("count = 300", "count = 2500"), backend).after(9);
        let measurement = simulation.measure().unwrap();
        for (body, summary) in simulation.model().bodies.iter().zip(measurement.bodies) {
            let samples = simulation.particles(&body.name).unwrap();
            let sum = |each: fn(&Sample) -> f64| {
                samples.iter().map(|at| body.weight(at.index as usize).mass * each(at)).sum::<f64>()
            };
            assert!((summary.kinetic / sum(|at| DVec3::from(at.velocity).length_squared() / 2.0) - 1.0).abs() < 1e-5);
            assert!((summary.potential / sum(|at| 9.81 * at.position[1]) - 1.0).abs() < 1e-5);
            assert_eq!(summary.bounds, crate::math::Bounds::around(samples.iter().map(|at| at.position.into())));
        }
    }
}

#[test]
fn all_that_a_program_drives_agrees_with_the_reference_pass_by_pass() {
    let text = "
        [[cloth]]
        name = 'sheet'
        grid = { size = [0.3, 0.3], vertices = [8, 8] }
        position = [0, 0.101, 0]
        pins = [0]
        [[collider]]
        name = 'ball'
        shape = 'mesh'
        lathe = { profile = [[0, 0.1], [0.1, 0.09], [0, -0.1]], spacing = 0.05 }
        kinematic = true
        deformable = true";
    for backend in [BackendKind::Cpu, BackendKind::Gpu] {
        let mut session = crate::sandbox::Session::for_tests(text, backend);
        let description = session.scene().description().unwrap();
        session.definition = Arc::new(Definition { description, ..Default::default() });
        let mesh = session.model().colliders[0].mesh.clone().unwrap();
        let swollen = Vec::from_iter(mesh.points.iter().map(|point| (point * 1.05).as_vec3().to_array()));
        let rotation = glam::DQuat::from_rotation_y(0.05).into();
        session.set_vertices("ball", &swollen).unwrap();
        session.set_pose("ball", drive::Pose { position: [0.0, 0.005, 0.0], rotation }).unwrap();
        session.set_pin_targets("sheet", &[(0, [-0.14, 0.11, -0.15])]).unwrap();
        let result = crate::study::lockstep::run(session, 1, &mut || Ok(())).unwrap();
        assert!(result.passed() && !result.idle_passes.contains(&"move pins".into()), "{result:?}");
        assert!(result.drift > 0.005, "the colliders and the pin moved nothing: {result:?}");
    }
}
