//! Tests that the comparison with the reference passes a sound backend, and names the pass in which a flawed one errs.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::lockstep::Failure;
use super::*;
use crate::compute::device::Pending;
use crate::io::snapshot::{Action, Gust, Spot};
use crate::physics::Particle;
use crate::physics::contact::cache::ContactCache;
use crate::physics::rigid::RigidPass;
use crate::physics::rigid::kernel::Kinematics;
use crate::physics::rigid::state::{RigidMemory, RigidState};
use crate::physics::tear::{TearRanges, Tears};
use crate::sandbox::Session;
use crate::scene::settings::Settings;
use crate::simulation::tests::{BUSY, CROWDED, JOINED, SNAGGED, TAILORED, TUMBLED};
use crate::solver::BackendKind::{Cpu, Gpu};
use crate::solver::plan::{Pass, Start};
use crate::solver::{Backend, Measurement, Scratch};
use crate::world::{Model, StepControl, StepState};

type Flaw = fn(&Pass, &mut Settings);

/// Wraps a backend, and runs some of its passes with slightly wrong settings.
struct Flawed {
    sound: Box<dyn Backend>,
    flaw: Flaw,
}

impl Backend for Flawed {
    fn run(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<()> {
        passes.iter().try_for_each(|pass| {
            let mut step_state = *step_state;
            (self.flaw)(pass, &mut step_state.settings);
            self.sound.run(&step_state, std::slice::from_ref(pass))
        })
    }
    fn kind(&self) -> BackendKind {
        self.sound.kind()
    }
    fn remade(&self, model: Arc<Model>) -> Result<Box<dyn Backend>> {
        Ok(Box::new(Self { sound: self.sound.remade(model)?, flaw: self.flaw }))
    }
    fn write_control(&mut self, control: &StepControl) {
        self.sound.write_control(control)
    }
    fn hardware(&self) -> String {
        self.sound.hardware()
    }
    fn model(&self) -> &Arc<Model> {
        self.sound.model()
    }
    fn write(&mut self, body: usize, first_slot: u32, particles: &[Particle<f64>]) -> Result<()> {
        self.sound.write(body, first_slot, particles)
    }
    fn read(&self, body: usize, slots: Range<u32>) -> Pending<Vec<Particle<f64>>> {
        self.sound.read(body, slots)
    }
    fn read_pair_forces(&self, slots: Range<u32>) -> Pending<Vec<crate::physics::force::kernel::Pull<f64>>> {
        self.sound.read_pair_forces(slots)
    }
    fn read_scratch(&self) -> Pending<Scratch> {
        self.sound.read_scratch()
    }
    fn read_tears_in(&self, ranges: TearRanges) -> Pending<Tears> {
        self.sound.read_tears_in(ranges)
    }
    fn write_tears(&mut self, tears: &Tears) -> Result<()> {
        self.sound.write_tears(tears)
    }
    fn read_contact_cache(&self) -> Pending<ContactCache> {
        self.sound.read_contact_cache()
    }
    fn write_contact_cache(&mut self, touches: &ContactCache) -> Result<()> {
        self.sound.write_contact_cache(touches)
    }
    fn read_rigid_bodies(&self) -> Pending<Vec<Kinematics>> {
        self.sound.read_rigid_bodies()
    }
    fn read_rigid_memory(&self) -> Pending<RigidMemory> {
        self.sound.read_rigid_memory()
    }
    fn write_rigid(&mut self, state: &RigidState) -> Result<()> {
        self.sound.write_rigid(state)
    }
    fn wait(&mut self) -> Result<()> {
        self.sound.wait()
    }
    fn request_measurement(&mut self, step_state: &StepState) -> Result<()> {
        self.sound.request_measurement(step_state)
    }
    fn take_measurements(&mut self, wait: bool) -> Result<Vec<Measurement>> {
        self.sound.take_measurements(wait)
    }
}

fn compare_flawed(backend: BackendKind, text: &str, flaw: Flaw) -> Comparison {
    let built = Scene::from_toml(text).unwrap().build().unwrap();
    let flawed = Flawed { sound: built.backend(backend, &Adapters::for_tests()).unwrap(), flaw };
    let session = Session::on(&built, Box::new(flawed), Settings::of(&built.scene.description)).unwrap();
    lockstep::run(session, 20, &mut || Ok(())).unwrap()
}

fn compare_sound(backend: BackendKind, text: &str) -> Comparison {
    compare_flawed(backend, text, |_, _| {})
}

/// Checks that the GPU is close to the reference but not the same, and that no pass goes untested.
fn assert_agrees(text: &str) {
    let result = compare_sound(Gpu, text);
    assert!(result.passed() && result.max_error > 0.0 && result.idle_passes.is_empty(), "{text}: {result:?}");
}

/// Checks that the comparison fails, and blames the pass called `name`.
fn assert_named(backend: BackendKind, text: &str, name: &str, flaw: Flaw) -> Comparison {
    let result = compare_flawed(backend, text, flaw);
    assert!(matches!(&result.failure, Some(Failure::Mismatch { pass, .. }) if pass == name), "{name}: {result}");
    result
}

#[test]
fn a_sound_backend_agrees_under_every_integrator_and_with_more_iterations() {
    for name in crate::scene::Integrator::ALL.map(|each| each.name()) {
        assert_agrees(&format!("time.iterations = 2\nintegrator.cloth = '{name}'\n{}", BUSY.replace("verlet", name)));
    }
}

#[test]
fn springs_gravity_and_bullets_agree_under_mixed_integrators() {
    let pairs = [("rk4", "rk4"), ("leapfrog", "verlet-textbook"), ("verlet", "velocity-verlet"), ("euler", "rk4")];
    for (particles, cloth) in pairs {
        assert_agrees(&format!("integrator = {{ particles = '{particles}', cloth = '{cloth}' }}\n{JOINED}"));
    }
}

#[test]
fn all_that_cloth_can_have_agrees_and_a_wrong_wind_is_named() {
    for cloth in ["verlet", "verlet-textbook"] {
        assert_agrees(&format!("integrator.cloth = '{cloth}'\n{TAILORED}"));
    }
    assert_named(Gpu, TAILORED, "air", |pass, settings| {
        settings.wind.x += f64::from(matches!(pass, Pass::Aerodynamics { .. }))
    });
}

#[test]
fn faces_against_every_kind_of_obstacle_agree() {
    assert_agrees(SNAGGED);
}

#[test]
fn every_kind_of_contact_agrees_and_a_wrong_viscosity_is_named() {
    assert_agrees(CROWDED);
    assert_named(Gpu, CROWDED, "particle contacts", |pass, settings| {
        settings.dt *= if matches!(pass, Pass::Pairs { .. }) { 1.2 } else { 1.0 }
    });
}

#[test]
fn rigid_bodies_agree_and_a_wrong_gravity_on_them_is_named() {
    let result = compare_sound(Gpu, TUMBLED);
    assert!(result.passed() && !result.idle_passes.iter().any(|pass| pass.starts_with("rigid")), "{result:?}");
    assert_named(Gpu, TUMBLED, "rigid contact search", |pass, settings| {
        settings.gravity *= if matches!(pass, Pass::Rigid { pass: RigidPass::Begin { .. }, .. }) { 1.05 } else { 1.0 }
    });
}

#[test]
fn a_held_sheet_held_dust_and_a_wind_zone_agree_on_every_backend() {
    let grab =
        |body: &str, index| Action::Grab { spot: Spot { body: body.into(), index, at: DVec3::ZERO }, radius: 0.1 };
    let blow = Action::Blow(Gust { through: DVec3::splat(0.3), velocity: DVec3::new(1.0, 4.0, 2.0), radius: 0.7 });
    let lift = vec![grab("sheet", 400), Action::Move(DVec3::Y)];
    for (actions, least_drift) in [(lift, 0.1), (vec![grab("dust", 3)], 0.05), (vec![blow], 0.05)] {
        for backend in [Gpu, Cpu] {
            let result = lockstep::run(Session::for_tests(BUSY, backend).doing(&actions), 12, &mut || Ok(())).unwrap();
            // A sheet that is lifted or blown away never lands on the sphere.
            let is_busy = result.idle_passes.iter().all(|pass| pass == "faces against colliders");
            assert!(result.passed() && is_busy && result.drift > least_drift, "{result:?}");
        }
    }
}

#[test]
fn one_slightly_wrong_pass_is_named() {
    let flaws: [(&str, Flaw); 4] = [
        ("advance dust", |pass, settings| {
            settings.gravity *= if matches!(pass, Pass::Advance { body: 1, .. }) { 1.02 } else { 1.0 }
        }),
        ("integrate and project phase 1", |pass, settings| {
            settings.gravity *=
                if matches!(pass, Pass::Project { start: Start::Integrate { .. }, .. }) { 1.05 } else { 1.0 };
        }),
        ("project phase 2", |pass, settings| {
            settings.dt *= if matches!(pass, Pass::Project { phase: 1, .. }) { 1.05 } else { 1.0 }
        }),
        ("collide and commit", |pass, settings| {
            settings.dt *= if matches!(pass, Pass::Commit { .. }) { 1.01 } else { 1.0 }
        }),
    ];
    for (name, flaw) in flaws {
        let comparison = assert_named(Gpu, BUSY, name, flaw);
        assert!(comparison.max_error > comparison.tolerance);
    }
}

#[test]
fn the_cpu_is_allowed_no_error_at_all() {
    let sound = compare_sound(Cpu, BUSY);
    assert!(sound.passed() && [sound.tolerance, sound.max_error, sound.drift] == [0.0; 3], "{sound:?}");
    assert_named(Cpu, BUSY, "project phase 2", |pass, settings| {
        settings.dt *= if matches!(pass, Pass::Project { phase: 1, .. }) { 1.00001 } else { 1.0 }
    });
}

#[test]
fn a_particle_that_rounding_decides_is_a_tie_and_no_failure() {
    // Each of these ends a substep within a rounding of the floor: some bounce in f32 and not in f64.
    let list = |y: fn(f64) -> f64| (0..200).map(|nth| [0.0, y(2.0 + f64::from(nth) / 31.0), 0.0]).collect::<Vec<_>>();
    let text = format!(
        "time = {{ dt = 0.1, substeps = 5 }}\nworld.gravity = [0, 0, 0]\n[[collider]]\nshape = 'plane'\nrestitution = 1\n\
         [[particles]]\nradius = 0.1\npositions = {:?}\nvelocities = {:?}",
        list(|speed| 0.1 + 0.1 * speed),
        list(|speed| -speed)
    );
    let comparison = compare_sound(Gpu, &text);
    assert!(comparison.passed() && comparison.ties > 0, "{comparison:?}");
}

#[test]
fn a_pass_that_changes_nothing_is_reported() {
    let comparison = compare_sound(Gpu, "world.gravity = [0, 0, 0]\n[[particles]]\nname = 'still'\nblock = {}");
    assert_eq!(comparison.idle_passes, ["advance still"]);
}
