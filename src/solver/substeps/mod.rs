//! Chooses the number of substeps for `time.substeps = "auto"`.
//!
//! One sweep makes a constraint no stiffer than about m / h², so everything stiff or heavily loaded has a longest
//! substep h. Those follow from the model, the settings and the number of particles that have been added. Nothing is
//! read from a backend, so every backend and every run makes the same choice.

mod heap;
mod impact;
mod load;
mod stack;

use glam::DVec3;

use self::heap::Heaps;
use self::impact::Impact;
use self::load::{Load, Sheet};
use self::stack::Stack;
use crate::error::{Diagnostic, Error, Result};
use crate::physics::cloth::Frequencies;
use crate::physics::collider::Collider;
use crate::physics::rigid::RigidBodies;
use crate::scene::description::MOST_SUBSTEPS;
use crate::scene::{Cloth, ClothModel, Substeps};
use crate::text::{grouped, three_figures};
use crate::world::{Body, CoupledBuilder, Model, Placement, StepState, Substance};

pub const FEWEST_AUTO: u32 = 20;
/// The count is a multiple of this, so that it seldom changes while particles are poured.
const ROUNDED_TO: f64 = 5.0;
/// The largest ω h for hinges and for triangles, where ω is their natural frequency: for most of a cloth's, and for nearly
/// all. Up to 1.15 one sweep gives a sheet's mean stiffness exactly, but the order of the sweep adds an error before that.
const MOST_FOR_BENDING: [f64; 2] = [0.75, 1.15];
const MOST_FOR_STRETCHING: [f64; 2] = [0.6, 0.9];
/// Cloth loses about a third of its stiffness with a substep this many times its longest.
const SOFTER_PAST: f64 = 1.8;
/// The largest ω h for springs, and the largest share of a velocity that their damping takes in a substep. Both are
/// half of what Verlet is stable at.
const MOST_FOR_SPRINGS: f64 = 1.0;

/// Why a body needs short substeps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Bending,
    Stretching,
    Load,
    Springs,
    Depth,
    Stack,
    Speed,
    Blows,
    Viscosity,
    Cohesion,
}

impl Cause {
    /// The words that follow "for".
    pub fn words(self) -> &'static str {
        match self {
            Self::Bending => "its bending stiffness",
            Self::Stretching => "its stretch stiffness",
            Self::Load => "the load that it carries",
            Self::Springs => "its springs",
            Self::Depth => "its depth",
            Self::Stack => "the bodies that are stacked on it",
            Self::Speed => "its speed",
            Self::Blows => "the blows that it may take",
            Self::Viscosity => "its viscosity",
            Self::Cohesion => "its cohesion",
        }
    }

    fn remedy(self) -> &'static str {
        match self {
            Self::Bending => "a coarser mesh, a lower `bend` or a higher `density`",
            Self::Stretching => "a coarser mesh, a lower `stretch` or a higher `density`",
            Self::Load => "fewer and heavier particles in it, or a lighter load",
            Self::Springs => "softer springs, less damping or heavier particles",
            Self::Depth => "a larger `radius`, or fewer particles",
            Self::Stack => "a lower stack",
            Self::Speed | Self::Blows => "a lower `velocity` or a shorter fall",
            Self::Viscosity => "a lower `viscosity` or a larger `radius`",
            Self::Cohesion => "a lower `cohesion` or a larger `radius`",
        }
    }
}

/// The longest substep that a body can take for one cause, in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub body: usize,
    pub cause: Cause,
    longest: f64,
}

/// A number of substeps, and the limit that made it more than the fewest.
pub struct Choice {
    pub count: u32,
    pub limit: Option<Limit>,
}

/// What a model's limits on the substep are worked out from.
#[derive(Debug, Default)]
pub struct Limits {
    /// The limits that do not depend on gravity, or on the number of particles.
    fixed: Vec<Limit>,
    sheets: Vec<Sheet>,
    loads: Vec<Load>,
    heaps: Heaps,
    stack: Option<Stack>,
    impacts: Vec<Impact>,
}

impl Limits {
    /// A `stretch` that the scene gives is always met. A preset's threads are so stiff that this would take hundreds of
    /// substeps for a difference that cannot be seen, so they get no more than rigid cloth would under the same load.
    pub fn add_cloth(
        &mut self,
        body: usize,
        keys: &Cloth,
        frequencies: Frequencies,
        is_tethered: bool,
        density_contrast: f64,
    ) {
        let longest =
            |most: [f64; 2], frequencies: [f64; 2]| f64::min(most[0] / frequencies[0], most[1] / frequencies[1]);
        self.fixed.push(Limit { body, cause: Cause::Bending, longest: longest(MOST_FOR_BENDING, frequencies.bending) });
        let exact = longest(MOST_FOR_STRETCHING, frequencies.stretching);
        if keys.stretch.is_some() {
            self.fixed.push(Limit { body, cause: Cause::Stretching, longest: exact });
        } else if keys.model == ClothModel::Constraints {
            let short_enough = if exact.is_finite() { exact } else { 0.0 };
            self.sheets.push(Sheet {
                body,
                is_tethered,
                tear_strain: keys.tear_strain,
                short_enough,
                density_contrast,
            });
        }
    }

    /// Takes the limits of the cloths from the builder, and adds the rest. Call it once every link and seam is there.
    pub fn complete(
        bodies: &[Body],
        rigid: &RigidBodies,
        colliders: &[Collider],
        gravity: DVec3,
        coupled: &mut CoupledBuilder,
    ) -> Self {
        let mut limits = std::mem::take(&mut coupled.substep_limits);
        let owners = Vec::from_iter(
            bodies
                .iter()
                .enumerate()
                .filter(|(_, body)| !body.is_free())
                .flat_map(|(number, body)| (0..body.slots).map(move |_| number)),
        );
        limits.fixed.extend(of_springs(&owners, coupled));
        let rates = (bodies.len()..).zip(rigid.spring_rates(coupled)).filter(|&(_, rate)| rate > 0.0);
        limits.fixed.extend(rates.map(|(body, rate)| Limit {
            body,
            cause: Cause::Springs,
            longest: MOST_FOR_SPRINGS / rate,
        }));
        limits.impacts = impact::find(bodies, rigid, colliders, gravity);
        limits.loads = load::find(bodies, &limits.sheets, &owners, &rigid.hung_masses(), coupled);
        limits.loads.extend(load::of_joints(rigid, bodies.len()));
        limits.heaps = Heaps::new(bodies, rigid, colliders, gravity);
        limits.stack = Stack::find(rigid, bodies.len(), gravity);
        limits
    }
}

/// The limit of the particle with the stiffest springs, by Gershgorin's bound. `owners` has each particle's body.
fn of_springs(owners: &[usize], coupled: &CoupledBuilder) -> Option<Limit> {
    let mut sums = vec![[0.0; 2]; if coupled.springs.is_empty() { 0 } else { coupled.members.len() }];
    for &([a, b], spring) in &coupled.springs {
        for [own, other] in [[a, b], [b, a]].map(|ends| ends.map(|end| end as usize)) {
            let [w, other_w] = [own, other].map(|end| coupled.members[end].inverse_mass);
            sums[own][0] += spring.stiffness * (w + (w * other_w).sqrt());
            sums[own][1] += spring.damping * (w + (w * other_w).sqrt());
        }
    }
    let rates = sums.into_iter().map(|[squared, damping]| f64::sqrt(squared).max(damping));
    let (rate, &body) = rates.zip(owners).max_by(|one, other| one.0.total_cmp(&other.0))?;
    Some(Limit { body, cause: Cause::Springs, longest: MOST_FOR_SPRINGS / rate })
}

impl Model {
    /// The substeps of the coupled particles under these settings. It fails if they would be too many.
    pub fn choose_substeps(&self, step_state: &StepState) -> Result<Choice> {
        let settings = &step_state.settings;
        if let Substeps::Fixed(count) = settings.substeps {
            return Ok(Choice { count, limit: None });
        }
        let tightest = self.limits(step_state).min_by(|one, other| one.longest.total_cmp(&other.longest));
        let Some(limit) = tightest.filter(|limit| settings.dt / limit.longest > FEWEST_AUTO.into()) else {
            return Ok(Choice { count: FEWEST_AUTO, limit: None });
        };
        let needed = (settings.dt / limit.longest / ROUNDED_TO).ceil() * ROUNDED_TO;
        if needed <= MOST_SUBSTEPS.into() {
            return Ok(Choice { count: needed as u32, limit: Some(limit) });
        }
        let needs = format!(
            "`{}` needs {} substeps for {}",
            self.name_of(limit.body),
            three_figures(needed),
            limit.cause.words()
        );
        let most = grouped(MOST_SUBSTEPS.into());
        let fix = format!("use {}; or shorten `time.dt`, or give `time.substeps` a number", limit.cause.remedy());
        Err(Error::at(&self.table_of(limit.body), format!("{needs}, and the most is {most}; {fix}")))
    }

    /// Warns where a given number of substeps is too few for a stiffness or a viscosity that the scene asks for.
    pub fn warn_of_too_few_substeps(&self, step_state: &StepState) -> Vec<Diagnostic> {
        let warning = |Limit { body, cause, longest }| {
            let (slack, result) = match cause {
                Cause::Bending | Cause::Stretching => (SOFTER_PAST, "softer"),
                Cause::Viscosity => (1.0, "thinner"),
                Cause::Cohesion => (1.0, "less cohesive"),
                Cause::Load | Cause::Springs | Cause::Depth | Cause::Stack | Cause::Speed | Cause::Blows => {
                    return None;
                }
            };
            (step_state.h() > longest * slack).then(|| {
                let needed = three_figures((step_state.settings.dt / longest).ceil());
                let needs = format!("`{}` needs {needed} substeps for {}", self.name_of(body), cause.words());
                let fix = "raise `time.substeps`, or leave it out";
                Diagnostic::new(
                    &self.table_of(body),
                    format!("{needs}, and with {} it is {result} than it says; {fix}", step_state.substeps),
                )
            })
        };
        self.limits(step_state).filter_map(warning).collect()
    }

    fn limits(&self, step_state: &StepState) -> impl Iterator<Item = Limit> {
        let Limits { fixed, loads, heaps, stack, impacts, .. } = &self.substep_limits;
        let gravity = step_state.settings.gravity.length();
        let loose = heaps.on_cloth(&self.bodies, step_state);
        let of_loads = loads.iter().map(move |load| load.limit(gravity, loose));
        let of_rigid = stack
            .map(|stack| stack.limit(gravity))
            .into_iter()
            .chain(impacts.iter().map(move |each| each.limit(gravity)));
        fixed.iter().copied().chain(of_loads).chain(of_rigid).chain(heaps.limits(&self.bodies, step_state))
    }

    /// The dotted path of a body's table, such as `cloth.0`. It is empty for a reserve, which has none.
    fn table_of(&self, body: usize) -> String {
        if let Some(number) = body.checked_sub(self.bodies.len()) {
            return format!("rigid.{number}");
        }
        let list = |body: &Body| match (&body.substance, &body.initial.placement) {
            (_, Placement::Reserve(..)) => None,
            (Substance::Cloth { .. }, _) => Some("cloth"),
            (Substance::Rope { .. }, _) => Some("rope"),
            _ => Some("particles"),
        };
        let own = list(&self.bodies[body]);
        let number = self.bodies[..body].iter().filter(|earlier| list(earlier) == own).count();
        own.map_or_else(String::new, |own| self.origins.key(&format!("{own}.{number}")))
    }
}
