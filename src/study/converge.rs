//! Measures how each integrator's error falls as its step is halved, and where rounding takes over.

use std::sync::Arc;

use glam::DVec3;

use super::Progress;
use crate::error::Result;
use crate::io::scene::{BuiltScene, Scene};
use crate::sandbox::Session;
use crate::scene::Integrator;
use crate::scene::settings::Settings;
use crate::solver::reference::Reference;
use crate::solver::{Backend, plan};
use crate::world::{StepControl, StepState};

/// The error is the largest at this many times in a run, so that a chance crossing of the true path does not hide it.
const CHECKPOINTS: u64 = 8;
/// Errors are measured against RK4 in f64, with its step halved this many more times than at the finest level.
const FINER: u32 = 3;
/// The work, as `Pass::work` counts it, that limits the default number of halvings. It takes some seconds.
const EFFORT: f64 = 1.5e8;
/// The fixed overhead of a pass, in the same units.
const WORK_A_PASS: u64 = 3;

/// One integrator's errors at each step length, and the order of convergence fitted to them.
#[derive(Clone, Debug)]
pub struct Curve {
    pub integrator: Integrator,
    pub levels: Vec<Level>,
    /// The measured order in f64 and in f32. None if the error is all rounding, or never follows a power law.
    pub orders: [Option<f64>; 2],
    /// The change in energy by the end (drift) and its largest magnitude (swing), as fractions of the energy at the
    /// start. Both are measured in f64 at the scene's own step.
    pub energy_drift: f64,
    pub energy_swing: f64,
    /// See [`measured_stability_limit`].
    pub stability_limit: Option<f64>,
}

/// One integrator's result at one substep length `h`, in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub h: f64,
    /// The number of force evaluations over the whole run.
    pub cost: u64,
    /// The largest position error of any particle in metres, in f64 and in f32. Infinite after a blow-up.
    pub errors: [f64; 2],
}

/// A convergence study: one scene, run under every integrator with its step halved up to `halvings` times.
pub struct Study {
    pub model: Arc<BuiltScene>,
    pub settings: Settings,
    pub steps: u64,
    pub halvings: u32,
}

impl Study {
    /// `settings` must have a fixed number of substeps, since automatic ones would undo the halving.
    pub fn new(model: Arc<BuiltScene>, settings: Settings, steps: u64, halvings: Option<u32>) -> Self {
        let mut study = Self { model, settings, steps, halvings: halvings.unwrap_or(10) };
        let passes = plan::plan(&study.model, &StepState::start(settings), &StepControl::default(), plan::WORK_LIMIT);
        let work: u64 = passes.iter().map(|pass| pass.work(&study.model) + WORK_A_PASS).sum();
        while halvings.is_none() && study.halvings > 2 && study.total_steps() as f64 * work as f64 > EFFORT {
            study.halvings -= 1;
        }
        study
    }

    pub fn total_steps(&self) -> u64 {
        let each_curve = (2 << self.halvings) - 1;
        self.steps.saturating_mul(2 * Integrator::ALL.len() as u64 * each_curve + (1 << (self.halvings + FINER)))
    }

    /// Returns a curve for each integrator. `single` is the backend for the f32 runs.
    pub fn run(&self, single: Box<dyn Backend>, progress: Progress) -> Result<Vec<Curve>> {
        let double = Box::new(Reference::<f64>::new(self.model.model.clone())?);
        let mut simulations =
            [Session::on(&self.model, double, self.settings)?, Session::on(&self.model, single, self.settings)?];
        let exact = self.trace(&mut simulations[0], Integrator::Rk4, self.halvings + FINER, progress)?;
        simulations[0].measure()?.require_finite(&self.model)?;
        let size = exact.iter().flatten().map(|point| point.length()).fold(0.0, f64::max);

        let curve = |integrator: Integrator| {
            let mut levels = Vec::new();
            for halving in 0..=self.halvings {
                let mut errors = [0.0; 2];
                for (error, simulation) in errors.iter_mut().zip(&mut simulations) {
                    *error = farthest(&self.trace(simulation, integrator, halving, progress)?, &exact);
                }
                let h = StepState::start(self.settings).h() / f64::from(1 << halving);
                let substeps = (self.steps * u64::from(StepState::start(self.settings).substeps)) << halving;
                levels.push(Level { h, cost: substeps * u64::from(integrator.force_evaluations()), errors });
            }
            let orders = [(0, f64::EPSILON), (1, f32::EPSILON.into())].map(|(precision, epsilon)| {
                // Once the f32 error is a quarter above the f64 error, it is mostly rounding, so the fit stops there.
                let sound = levels.iter().take_while(|level| {
                    precision == 0 || !(1.25..f64::MAX).contains(&(level.errors[1] / level.errors[0]))
                });
                order(&sound.map(|level| level.errors[precision] / size).collect::<Vec<_>>(), epsilon)
            });
            let (energy_drift, energy_swing) = self.energy(&mut simulations[0], integrator)?;
            let stability_limit = measured_stability_limit(integrator)?;
            Ok(Curve { integrator, levels, orders, energy_drift, energy_swing, stability_limit })
        };
        Integrator::ALL.into_iter().map(curve).collect()
    }

    fn restart(&self, simulation: &mut Session, integrator: Integrator, halvings: u32) -> Result<()> {
        let dt = self.settings.dt / f64::from(1 << halvings);
        simulation.step_state.settings =
            Settings { dt, particle_integrator: integrator, cloth_integrator: integrator, ..self.settings };
        simulation.reset()
    }

    /// Runs the scene, and returns every particle's position at each checkpoint.
    fn trace(
        &self,
        simulation: &mut Session,
        integrator: Integrator,
        halvings: u32,
        progress: Progress,
    ) -> Result<Vec<Vec<DVec3>>> {
        self.restart(simulation, integrator, halvings)?;
        let checkpoint = |nth: u64| {
            while simulation.steps() < (self.steps * nth).div_ceil(CHECKPOINTS) << halvings {
                simulation.start_step()?;
                progress()?;
            }
            Ok(simulation.state()?.positions().collect())
        };
        (1..=CHECKPOINTS).map(checkpoint).collect()
    }

    fn energy(&self, simulation: &mut Session, integrator: Integrator) -> Result<(f64, f64)> {
        self.restart(simulation, integrator, 0)?;
        let start = simulation.measure()?.whole().total();
        let mut drift = 0.0;
        let mut swing = 0.0_f64;
        for _ in 0..self.steps {
            simulation.start_step()?;
            drift = (simulation.measure()?.whole().total() - start) / start.abs();
            swing = if drift.is_finite() { swing.max(drift.abs()) } else { f64::NAN };
        }
        Ok((drift, swing))
    }
}

fn farthest(ours: &[Vec<DVec3>], exact: &[Vec<DVec3>]) -> f64 {
    let pairs = ours.iter().zip(exact).flat_map(|(ours, exact)| ours.iter().zip(exact));
    let gaps = pairs.map(|(ours, exact)| ours.distance(*exact));
    gaps.map(|gap| if gap.is_nan() { f64::INFINITY } else { gap }).fold(0.0, f64::max)
}

/// Fits the order of convergence to errors that are given as fractions of the scene's size. It uses only the levels
/// that follow a power law: small against the scene, large against rounding, and no finer than the most accurate.
fn order(errors: &[f64], epsilon: f64) -> Option<f64> {
    let best = (0..errors.len()).min_by(|&one, &other| errors[one].total_cmp(&errors[other]))?;
    // If the error rises again at finer levels, about half of its minimum is already rounding.
    let floor = (300.0 * epsilon).max(if best + 1 < errors.len() { 2.0 * errors[best] } else { 0.0 });
    let usable = (0..=best).filter(|&level| (floor..0.2).contains(&errors[level]));
    let points: Vec<(f64, f64)> = usable.map(|level| (level as f64, errors[level].log2())).collect();
    let mean = points.iter().map(|point| point.0).sum::<f64>() / points.len() as f64;
    let sum =
        |term: &dyn Fn(f64, f64) -> f64| points.iter().map(|&(level, error)| term(level - mean, error)).sum::<f64>();
    (points.len() > 1).then(|| -sum(&|level, error| level * error) / sum(&|level, _| level * level))
}

/// The largest ω h at which a spring's oscillation does not grow, found by bisection. None if it grows at any step.
fn measured_stability_limit(integrator: Integrator) -> Result<Option<f64>> {
    // One step from (x, v) = (1, 0) along X and (0, 1) along Y gives both columns of the step's 2 by 2 matrix.
    let scene = Scene::from_toml(
        "time.substeps = 1\nworld.gravity = [0, 0, 0]\nparticles = [{ positions = [[1, 0, 0]], velocity = [0, 1, 0], mass = 1 }]\n\
         spring = [{ from = ['particles0', 0], anchor = [0, 0, 0], rest = 0, stiffness = 1 }]",
    )?;
    let settings = Settings { particle_integrator: integrator, ..Settings::of(&scene.description) };
    let built = scene.build()?;
    let mut simulation = Session::on(&built, Box::new(Reference::<f64>::new(built.model.clone())?), settings)?;
    let mut stable = 0.0;
    let mut unstable = 5.0;
    for _ in 0..24 {
        let dt = f64::midpoint(stable, unstable);
        simulation.step_state.settings.dt = dt;
        simulation.reset()?;
        simulation.start_step()?;
        let after = simulation.request_sample(0, 0).wait()?;
        let ([a, b, _], [c, d, _]) = (after.position, after.velocity);
        let determinant = a * d - b * c;
        // Stable if both eigenvalues are within the unit circle.
        let is_stable = determinant <= 1.0 + 1e-12 && (a + d).abs() <= 1.0 + determinant + 1e-12;
        (stable, unstable) = if is_stable { (dt, unstable) } else { (stable, dt) };
    }
    Ok((stable > 1e-3).then_some(stable))
}

/// The error of (sin(1 + h) − sin 1) / h as a derivative, in f64 and in f32: the simplest example of the trade between
/// truncation and rounding.
pub fn finite_difference_errors(h: f64) -> [f64; 2] {
    let single = ((1.0 + h as f32).sin() - 1_f32.sin()) / h as f32;
    [((1.0 + h).sin() - 1_f64.sin()) / h, single.into()].map(|slope| (slope - 1_f64.cos()).abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_measured_stability_limits_are_those_of_the_theory() {
        for integrator in Integrator::ALL {
            let rounded = |limit: Option<f64>| limit.map(|limit| (limit * 1e4).round());
            let measured = measured_stability_limit(integrator).unwrap();
            assert_eq!(rounded(measured), rounded(integrator.stability_limit()), "{integrator:?}");
        }
    }

    #[test]
    fn an_order_is_read_from_the_straight_part_of_the_curve() {
        let errors = [f64::INFINITY, 3.0, 0.16, 0.04, 0.01, 0.0025, 0.0011, 0.003];
        assert!((order(&errors, 1e-7).unwrap() - 2.0).abs() < 1e-9);
        assert_eq!(order(&[1e-16, 3e-16, 2e-16], f64::EPSILON), None);
    }

    #[test]
    fn a_finite_difference_is_off_by_half_its_step_times_the_curvature_until_rounding_wins() {
        assert!((finite_difference_errors(1e-5)[0] / (0.5e-5 * 1_f64.sin()) - 1.0).abs() < 1e-3);
        assert_eq!(finite_difference_errors(1e-9)[1], 1_f64.cos());
    }
}
