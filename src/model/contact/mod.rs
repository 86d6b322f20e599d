//! Who can touch whom.
//!
//! Particles of like size make a *tier*, and meet each other in *pairs*. All else is met as a
//! [facet](crate::kernel::facet), by the smaller party. So no particle has a long list, whatever the sizes.

mod horizon;
mod kin;
mod tier;
mod touch;

use std::ops::Range;

use glam::DVec3;

pub use self::horizon::Horizon;
pub use self::tier::Tier;
pub use self::touch::{Touch, Touches, touches_of};
use super::{Body, Family, Moment, Pool, Substance};
use crate::error::{Error, Result};
use crate::kernel::contact::Matter;
use crate::kernel::facet::MOST_BALLAST;
use crate::memory;
use crate::mesh::Adjacency;
use crate::scene::Scene;
use crate::text::three_figures;

/// A particle that reaches over more edges than this is a ball for the fabric's vertices to meet.
const BALL_IN_EDGES: f64 = 3.5;
/// Cloth that is thinner than this share of its longest edge can cross edge through edge.
const SEALED: f64 = 0.7;

#[derive(Debug)]
pub struct Contacts {
    /// By slot. An anchor has none.
    pub body_of: Vec<u32>,
    /// By body.
    pub kinds: Vec<Kind>,
    pub tiers: Vec<Tier>,
    /// For each body, and within that each body: whether the first's particles meet the second's facets.
    pub meets: Vec<bool>,
    /// For each slot, the facets that it is too near at rest to meet, in order.
    pub kin: Adjacency<u32>,
    /// Lists hold what is this much out of range, and serve until something has moved half as far.
    pub margin: f64,
    pub horizon: Horizon,
    pub has_friction: bool,
    /// Whether any particle can touch a fabric.
    pub has_loans: bool,
}

#[derive(Debug)]
pub struct Kind {
    pub matter: Matter<f64>,
    /// None if its particles meet nothing.
    pub tier: Option<usize>,
    /// Those of the skin's triangles that are its facets. Empty if nothing meets them.
    pub facets: Range<u32>,
    /// A fabric's mean edge.
    pub edge: f64,
    /// How many times its own mass a contact may add to one of its vertices. A balloon takes none: its edges are taut
    /// already, and mass that stiffened them would give them energy.
    pub most_ballast: f64,
}

impl Contacts {
    /// Adds the facets that it needs to the pool's skin.
    pub(super) fn build(
        scene: &Scene,
        bodies: &[Body],
        pool: &mut Pool,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let can_touch = |body: &&Body| body.substance != Substance::Dust;
        let meets_itself =
            |body: &Body| !matches!(body.substance, Substance::Cloth { self_collision: false } | Substance::Rope);
        if bodies.iter().filter(can_touch).count() < 2 && !bodies.iter().filter(can_touch).any(meets_itself) {
            return Ok(None);
        }
        let mut kinds: Vec<Kind> = bodies.iter().map(Kind::of).collect();
        let mut tiers = tier::group_particles(bodies, &mut kinds);
        let count = bodies.len();
        let meets: Vec<bool> = (0..count * count).map(|at| meets(bodies, &kinds, at / count, at % count)).collect();
        let is_met = |facets: usize| (0..count).any(|body| meets[body * count + facets]);
        let meets_any = |body: usize| meets[body * count..][..count].contains(&true);
        tiers.extend(tier::group_fabrics(bodies, &mut kinds, tiers.len(), meets_any));
        if tiers.is_empty() {
            return Ok(None);
        }
        for (number, body) in bodies.iter().enumerate().filter(|&(number, _)| is_met(number)) {
            kinds[number].facets = add_facets(body, pool);
        }

        let margins = kinds.iter().zip(bodies).filter(|(kind, _)| kind.takes_part());
        let margins =
            margins.map(|(kind, body)| if body.family == Family::Cloth { 0.3 * kind.edge } else { body.radius });
        let margin = margins.fold(f64::MAX, f64::min);
        let pooled = (0..).zip(bodies).flat_map(|(number, body)| body.pool_slots().map(move |_| number));
        let kin = Adjacency::new(0, std::iter::empty());
        let has_friction = bodies.iter().filter(can_touch).any(|body| body.friction > 0.0);
        let has_loans =
            (0..count * count).any(|at| meets[at] && bodies[at / count].family != bodies[at % count].family);
        let horizon = Horizon::round(scene, pool.start_positions(bodies), margin);
        let mut contacts = Self {
            body_of: pooled.collect(),
            kinds,
            tiers: Vec::new(),
            meets,
            kin,
            margin,
            horizon,
            has_friction,
            has_loans,
        };
        for balloon in &pool.balloons {
            contacts.kinds[contacts.body_of[balloon.slots.start as usize] as usize].most_ballast = 0.0;
        }
        contacts.tiers = tiers.into_iter().map(|members| Tier::new(members, bodies, &contacts)).collect();

        let slots = u64::from(pool.body_slots);
        memory::require(slots, contacts.bytes().div_ceil(slots), "particles with their neighbours")
            .map_err(|cause| Error::Input(format!("{}: {cause}", scene.name())))?;
        contacts.kin = kin::find(scene, &contacts, bodies, pool)?;
        warnings.extend(contacts.thin_cloth(scene, bodies));
        Ok(Some(contacts))
    }

    /// Of its lists in f32, when they are full.
    pub fn bytes(&self) -> u64 {
        self.tiers.iter().map(Tier::bytes).sum()
    }

    pub fn kind(&self, slot: u32) -> &Kind {
        &self.kinds[self.body_of[slot as usize] as usize]
    }

    pub fn meets(&self, body: usize, facets_of: usize) -> bool {
        self.meets[body * self.kinds.len() + facets_of]
    }

    pub fn has_pairs(&self) -> bool {
        self.tiers.iter().any(|tier| tier.most_pairs > 0)
    }

    pub fn has_facets(&self) -> bool {
        self.tiers.iter().any(|tier| tier.most_facets > 0)
    }

    pub fn has_liquid(&self) -> bool {
        self.tiers.iter().any(|tier| tier.has_liquid)
    }

    /// For each of the bodies' slots, whether it takes part in the step that starts at `moment`.
    ///
    /// A particle does not in the step of its birth or its death, and a spare does not until tearing takes it.
    pub fn present(&self, bodies: &[Body], pool: &Pool, moment: &Moment) -> Vec<bool> {
        let each = bodies.iter().zip(&self.kinds).flat_map(|(body, kind)| {
            let (roll, slots) = (body.roll_call(moment), body.pool_slots());
            (0..).zip(slots).map(move |(own, slot)| {
                kind.takes_part() && roll.rank(own) < roll.elders && pool.members[slot as usize].mass > 0.0
            })
        });
        each.collect()
    }

    fn thin_cloth<'a>(&'a self, scene: &'a Scene, bodies: &'a [Body]) -> impl Iterator<Item = String> {
        let cloths = move || bodies.iter().enumerate().filter(|(_, body)| !body.triangles.is_empty());
        cloths().enumerate().filter_map(move |(nth, (number, body))| {
            let needed = SEALED * edges(body).fold(0.0, f64::max);
            (2.0 * body.radius < needed && cloths().any(|(other, _)| self.meets(other, number))).then(|| {
                let (place, name) = (scene.place(&format!("cloth.{nth}.thickness")), &body.name);
                let enough = three_figures(needed * 1.01);
                format!("{place}: `{name}` is too thin for its mesh, so cloth that meets it may cross edge through edge; a `thickness` of {enough} would do")
            })
        })
    }
}

impl Kind {
    pub fn takes_part(&self) -> bool {
        self.tier.is_some() || !self.facets.is_empty()
    }

    fn of(body: &Body) -> Self {
        let mut matter = Matter { radius: body.radius, grip: body.friction.sqrt(), ..Matter::default() };
        if let Substance::Liquid { viscosity, cohesion } = body.substance {
            matter = Matter { wetness: 1.0, viscosity, cohesion, ..matter };
        }
        let (sum, count) = edges(body).fold((0.0, 0.0), |(sum, count), edge| (sum + edge, count + 1.0));
        Self { matter, tier: None, facets: 0..0, edge: sum / f64::max(count, 1.0), most_ballast: MOST_BALLAST }
    }
}

/// The rest lengths of a fabric's edges.
fn edges(body: &Body) -> impl Iterator<Item = f64> {
    let links = (1..body.slots).take_while(|_| body.is_rope()).map(|end| [end - 1, end]);
    let ends = body.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).chain(links);
    ends.map(|ends| ends.map(|index| body.start(index).position.wide())).map(|[a, b]| DVec3::distance(a, b))
}

fn meets(bodies: &[Body], kinds: &[Kind], own: usize, other: usize) -> bool {
    let (body, facets) = (&bodies[own], &bodies[other]);
    let is_a_ball_to = |particles: usize, fabric: usize| bodies[particles].radius > BALL_IN_EDGES * kinds[fabric].edge;
    if own == other {
        return body.substance == Substance::Cloth { self_collision: true };
    }
    [body, facets].iter().all(|each| each.collides && each.substance != Substance::Dust)
        && match (body.family, facets.family) {
            (Family::Particles, Family::Particles) => kinds[own].tier < kinds[other].tier,
            (Family::Particles, Family::Cloth) => !is_a_ball_to(own, other),
            (Family::Cloth, Family::Particles) => is_a_ball_to(other, own),
            // Ropes cross link through link, which no particle would notice.
            (Family::Cloth, Family::Cloth) => !(body.is_rope() && facets.is_rope()),
        }
}

/// Cloth that can tear has its facets in the skin already, where tearing keeps them true.
fn add_facets(body: &Body, pool: &mut Pool) -> Range<u32> {
    if body.spares > 0 {
        return body.first_corner / 3..body.first_corner / 3 + body.triangles.len() as u32;
    }
    let facets: Vec<[u32; 3]> = match body.substance {
        Substance::Cloth { .. } => body.triangles.clone(),
        // Of a link that has been cut, only its first end is left.
        Substance::Rope => {
            (0..body.slots - 1).map(|at| [at, at + u32::from(!body.severed.contains(&at)), at]).collect()
        }
        _ => (0..body.slots).map(|index| [index; 3]).collect(),
    };
    let (corners, first) = (&mut pool.skin.corners, body.pool_slots().start);
    let start = corners.len() as u32 / 3;
    corners.extend(facets.as_flattened().iter().map(|&index| first + body.slot(index.into())));
    start..start + facets.len() as u32
}
