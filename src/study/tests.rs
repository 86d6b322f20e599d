use std::ops::Range;
use std::sync::Arc;

use super::lockstep::Failure;
use super::*;
use crate::backend::{Backend, Measurement, Scratch};
use crate::kernel::Particle;
use crate::model::{Model, Settings};
use crate::model::{Moment, Tears, Touches};
use crate::plan::{Pass, Start};
use crate::sim::tests::{BUSY, CROWDED, JOINED, TAILORED};

/// A backend with the settings a little off in some of its passes.
struct Flawed {
    sound: Box<dyn Backend>,
    flaw: fn(&Pass, &mut Settings),
}

impl Backend for Flawed {
    fn run(&mut self, moment: &Moment, passes: &[Pass]) -> Result<()> {
        passes.iter().try_for_each(|pass| {
            let mut moment = *moment;
            (self.flaw)(pass, &mut moment.settings);
            self.sound.run(&moment, std::slice::from_ref(pass))
        })
    }
    fn kind(&self) -> BackendKind {
        self.sound.kind()
    }
    fn remade(&self, model: Arc<Model>) -> Result<Box<dyn Backend>> {
        Ok(Box::new(Self { sound: self.sound.remade(model)?, flaw: self.flaw }))
    }
    fn write_grip(&mut self, grip: &[crate::model::Held]) {
        self.sound.write_grip(grip)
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
    fn read(&self, body: usize, slots: Range<u32>) -> Result<Vec<Particle<f64>>> {
        self.sound.read(body, slots)
    }
    fn read_joints(&self, slots: Range<u32>) -> Result<Vec<crate::kernel::force::Pull<f64>>> {
        self.sound.read_joints(slots)
    }
    fn read_scratch(&self) -> Result<Scratch> {
        self.sound.read_scratch()
    }
    fn read_tears(&self) -> Result<Tears> {
        self.sound.read_tears()
    }
    fn write_tears(&mut self, tears: &Tears) -> Result<()> {
        self.sound.write_tears(tears)
    }
    fn read_touches(&self) -> Result<Touches> {
        self.sound.read_touches()
    }
    fn write_touches(&mut self, touches: &Touches) -> Result<()> {
        self.sound.write_touches(touches)
    }
    fn read_overflows(&self) -> Result<u64> {
        self.sound.read_overflows()
    }
    fn wait(&mut self) -> Result<()> {
        self.sound.wait()
    }
    fn request_measurement(&mut self, moment: &Moment) -> Result<()> {
        self.sound.request_measurement(moment)
    }
    fn take_measurements(&mut self, wait: bool) -> Result<Vec<Measurement>> {
        self.sound.take_measurements(wait)
    }
}

fn compare_flawed(text: &str, flaw: fn(&Pass, &mut Settings)) -> Comparison {
    compare_on(BackendKind::Gpu, text, flaw)
}

fn compare_on(backend: BackendKind, text: &str, flaw: fn(&Pass, &mut Settings)) -> Comparison {
    let Simulation { backend, moment, .. } = Simulation::for_tests(text, backend);
    lockstep::run(Simulation::on(Box::new(Flawed { sound: backend, flaw }), moment.settings).unwrap(), 20, &mut || {
        Ok(())
    })
    .unwrap()
}

#[test]
fn a_sound_backend_agrees_under_every_integrator_and_with_more_iterations() {
    for integrator in crate::kernel::integrate::Integrator::ALL.map(|each| each.name()) {
        let text =
            format!("time.iterations = 2\nintegrator.cloth = '{integrator}'\n{}", BUSY.replace("verlet", integrator));
        let comparison = compare_flawed(&text, |_, _| {});
        assert!(
            comparison.passed() && comparison.max_error > 0.0 && comparison.idle_passes.is_empty(),
            "{comparison:?}"
        );
    }
}

#[test]
fn springs_gravity_and_bullets_agree_under_mixed_integrators() {
    for (particles, cloth) in
        [("rk4", "rk4"), ("leapfrog", "verlet-textbook"), ("verlet", "velocity-verlet"), ("euler", "rk4")]
    {
        let comparison = compare_flawed(
            &format!("integrator = {{ particles = '{particles}', cloth = '{cloth}' }}\n{JOINED}"),
            |_, _| {},
        );
        assert!(
            comparison.passed() && comparison.max_error > 0.0 && comparison.idle_passes.is_empty(),
            "{comparison:?}"
        );
    }
}

#[test]
fn all_that_cloth_can_have_agrees_and_no_pass_goes_untested() {
    for cloth in ["verlet", "verlet-textbook"] {
        let comparison = compare_flawed(&format!("integrator.cloth = '{cloth}'\n{TAILORED}"), |_, _| {});
        assert!(comparison.passed() && comparison.idle_passes.is_empty(), "{comparison:?}");
    }
}

#[test]
fn every_kind_of_contact_agrees_and_a_wrong_viscosity_is_named() {
    let comparison = compare_flawed(CROWDED, |_, _| {});
    assert!(comparison.passed() && comparison.idle_passes.is_empty(), "{comparison:?}");
    let comparison = compare_flawed(CROWDED, |pass, settings| {
        settings.dt *= if matches!(pass, Pass::Pairs { .. }) { 1.2 } else { 1.0 }
    });
    assert!(
        matches!(&comparison.failure, Some(Failure::Mismatch { pass, .. }) if pass == "particle contacts"),
        "{comparison}"
    );
}

#[test]
fn a_held_sheet_agrees_on_every_backend() {
    use crate::scene::saved::{Action, Spot};

    for backend in [BackendKind::Gpu, BackendKind::Cpu] {
        let grab = Action::Grab { spot: Spot { body: "sheet".into(), index: 400, at: glam::DVec3::ZERO }, radius: 0.1 };
        let held = Simulation::for_tests(BUSY, backend).doing(&[grab, Action::Move(glam::DVec3::Y)]);
        let comparison = lockstep::run(held, 12, &mut || Ok(())).unwrap();
        assert!(comparison.passed() && comparison.idle_passes.is_empty() && comparison.drift > 0.1, "{comparison:?}");
    }
}

#[test]
fn a_wrong_wind_is_named() {
    let comparison =
        compare_flawed(TAILORED, |pass, settings| settings.wind.x += f64::from(matches!(pass, Pass::Blow { .. })));
    assert!(matches!(&comparison.failure, Some(Failure::Mismatch { pass, .. }) if pass == "air"), "{comparison}");
}

#[test]
fn one_slightly_wrong_pass_is_named() {
    type Flaw = fn(&Pass, &mut Settings);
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
        let comparison = compare_flawed(BUSY, flaw);
        assert!(
            matches!(&comparison.failure, Some(Failure::Mismatch { pass, .. }) if pass == name),
            "{name}: {comparison}"
        );
        assert!(comparison.max_error > comparison.tolerance);
    }
}

#[test]
fn the_cpu_is_allowed_no_error_at_all() {
    let sound = compare_on(BackendKind::Cpu, BUSY, |_, _| {});
    assert!(sound.passed() && [sound.tolerance, sound.max_error, sound.drift] == [0.0; 3], "{sound:?}");
    let flawed = compare_on(BackendKind::Cpu, BUSY, |pass, settings| {
        settings.dt *= if matches!(pass, Pass::Project { phase: 1, .. }) { 1.00001 } else { 1.0 }
    });
    assert!(matches!(&flawed.failure, Some(Failure::Mismatch { pass, .. }) if pass == "project phase 2"), "{flawed}");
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
    let comparison = compare_flawed(&text, |_, _| {});
    assert!(comparison.passed() && comparison.ties > 0, "{comparison:?}");
}

#[test]
fn a_pass_that_changes_nothing_is_reported() {
    let comparison = compare_flawed("world.gravity = [0, 0, 0]\n[[particles]]\nname = 'still'\nblock = {}", |_, _| {});
    assert_eq!(comparison.idle_passes, ["advance still"]);
}
