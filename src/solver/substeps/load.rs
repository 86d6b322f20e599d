//! The substep at which ropes, links and cloth that should not stretch keep their length under their load.
//!
//! Under one sweep, a rigid constraint between particles of inverse masses w₁ and w₂ gives way by 0.75 (w₁ + w₂) h² for
//! each newton. Its load is taken to be the weight of its *group*, which is all that links, springs and seams join it to.

use std::collections::BTreeMap;

use super::stack::SHORTEST;
use super::{Cause, Limit};
use crate::physics::rigid::RigidBodies;
use crate::world::{Body, CoupledBuilder, Family};

const GIVE: f64 = 0.75;
/// The strains that are allowed: of a rope or a chain of links, across a whole cloth, and where a cloth is held.
const ROPE_STRAIN: f64 = 0.004;
const SHEET_STRAIN: f64 = 0.0022;
const POINT_STRAIN: f64 = 0.05;
/// The gap that is allowed in a joint, as a share of its rigid body's radius.
const JOINT_STRAIN: f64 = 0.005;
/// The twist that is allowed in a hinge, in radians. It is no stiffer than its body's least moment of inertia over h².
const HINGE_TWIST: f64 = 0.03;
/// Where cloth can tear, the strain at a point is kept to this share of `tear_strain`, but not under the least.
const SHARE_OF_TEAR_STRAIN: f64 = 0.05;
const LEAST_POINT_STRAIN: f64 = 0.002;
/// The shares of a body's own weight, and of the particles on it, that tethers leave to its constraints.
const OWN_LEFT_BY_TETHERS: f64 = 0.04;
const LOOSE_LEFT_BY_TETHERS: f64 = 0.25;
/// The most that a heap and that one particle count for, as multiples of the mass of the body that they may lie on. Mass
/// scaling stiffens the body under a heap, and most of a large one lies on something else.
const MOST_HEAP: f64 = 30.0;
const MOST_BALL: f64 = 1000.0;
/// A link's stretch is compared with its length, or with this share of the cloth or rope in its group if that is more.
const LEAST_LINK: f64 = 0.1;

/// A cloth whose substep follows from its load.
#[derive(Debug)]
pub struct Sheet {
    pub body: usize,
    pub is_tethered: bool,
    pub tear_strain: Option<f64>,
    /// The substep at which it has its whole stiffness. Zero for rigid cloth.
    pub short_enough: f64,
    /// Its mean density over its least. The lightest part gives way the most.
    pub density_contrast: f64,
}

/// The grains, liquid and rigid bodies that may come to lie on cloth or rope, in kilograms.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loose {
    pub all: f64,
    pub heaviest: f64,
}

/// A cloth, a rope or a set of links, with what it carries.
#[derive(Debug)]
pub struct Load {
    body: usize,
    /// Its strain over the strain allowed, for each newton and each s² of h².
    give: f64,
    /// The mass that hangs on it, and the pull of springs in newtons.
    mass: f64,
    pull: f64,
    /// The share of [`Loose`] mass that it bears, and its own mass.
    loose_share: f64,
    own_mass: f64,
    short_enough: f64,
}

impl Load {
    pub fn limit(&self, gravity: f64, loose: Loose) -> Limit {
        let lying = loose.all.min(MOST_HEAP * self.own_mass).max(loose.heaviest.min(MOST_BALL * self.own_mass));
        let force = gravity * (self.mass + self.loose_share * lying) + self.pull;
        Limit {
            body: self.body,
            cause: Cause::Load,
            longest: (force * self.give).sqrt().recip().max(self.short_enough),
        }
    }
}

/// Sums over the particles of one group.
#[derive(Clone, Default)]
struct Group {
    /// The mass that is not pinned.
    mass: f64,
    /// The greatest tension that one of its springs starts with.
    pull: f64,
    /// The [size] of its largest cloth or rope.
    size: f64,
    /// The number of its links that end at an anchor.
    anchors: f64,
    /// Sums over its links, of w₁ + w₂ and of their lengths.
    link_inverse_masses: f64,
    link_lengths: f64,
    /// The greatest inverse mass at the end of a link, and the body that has it.
    lightest: (f64, usize),
}

/// The length of a rope, or the side of a square of a cloth's area.
fn size(body: &Body) -> f64 {
    let point = |index| body.start(index).position.wide();
    body.mesh().area.sqrt() + body.links().map(|at| point(at).distance(point(at + 1))).sum::<f64>()
}

fn moving_mass(body: &Body) -> f64 {
    body.weights.iter().filter(|weight| !weight.is_pinned()).map(|weight| weight.mass).sum()
}

/// `owners` has the body of each of the builder's particles but the anchors. `hung` has the particles that rigid bodies
/// hang from, with the mass on each.
pub fn find(
    bodies: &[Body],
    sheets: &[Sheet],
    owners: &[usize],
    hung: &[(u32, f64)],
    coupled: &CoupledBuilder,
) -> Vec<Load> {
    let (group_of, mut groups) = groups(bodies, owners, coupled);
    for &(particle, mass) in hung {
        groups.entry(group_of[particle as usize]).or_default().mass += mass;
    }
    let of_fabric = |number: usize, is_tethered: bool, give: f64, short_enough: f64| {
        let body = &bodies[number];
        let group = &groups[&group_of[body.coupled_slots().start as usize]];
        let own_mass = moving_mass(body);
        let [own_share, loose_share] =
            if is_tethered { [OWN_LEFT_BY_TETHERS, LOOSE_LEFT_BY_TETHERS] } else { [1.0; 2] };
        let mass = (group.mass - own_mass).max(0.0) + own_share * own_mass;
        let loose_share = if body.contact.collides { loose_share } else { 0.0 };
        Load { body: number, give, mass, pull: group.pull, loose_share, own_mass, short_enough }
    };
    let mut ends = vec![0.0; bodies.len()];
    coupled
        .connections
        .iter()
        .flat_map(|each| each.ends)
        .chain(hung.iter().map(|&(particle, _)| particle))
        .filter_map(|end| owners.get(end as usize))
        .for_each(|&body| ends[body] += 1.0);

    let mut loads = Vec::new();
    for sheet in sheets.iter().filter(|sheet| moving_mass(&bodies[sheet.body]) > 0.0) {
        let give = give_of_sheet(&bodies[sheet.body], ends[sheet.body], sheet.tear_strain) * sheet.density_contrast;
        loads.push(of_fabric(sheet.body, sheet.is_tethered, give, sheet.short_enough));
    }
    for (number, rope) in bodies.iter().enumerate().filter(|(_, body)| body.is_rope()) {
        // Each particle is at the end of two links, and the whole load runs through all of them.
        let inverse_masses: f64 = rope.weights.iter().map(|weight| 2.0 * weight.inverse_mass).sum();
        let is_pinned = rope.weights.iter().any(|weight| weight.is_pinned());
        loads.push(of_fabric(number, is_pinned, GIVE * inverse_masses / size(rope) / ROPE_STRAIN, 0.0));
    }
    for group in groups.values().filter(|group| group.link_lengths > 0.0) {
        // Two anchors may pull against each other, but more of them share the load.
        let strain = GIVE * group.link_inverse_masses / group.link_lengths / (group.anchors / 2.0).max(1.0);
        let Group { mass, pull, lightest: (_, body), .. } = *group;
        loads.push(Load {
            body,
            give: strain / ROPE_STRAIN,
            mass,
            pull,
            loose_share: 0.0,
            own_mass: 0.0,
            short_enough: 0.0,
        });
    }
    loads
}

/// The load on the joints of each rigid body that has any. The first rigid body has the number `first`.
pub fn of_joints(rigid: &RigidBodies, first: usize) -> Vec<Load> {
    let masses = rigid.joined_masses();
    let on = |number: usize, give: f64, short_enough: f64| {
        let load = Load {
            body: first + number,
            give,
            mass: masses[number],
            pull: 0.0,
            loose_share: 0.0,
            own_mass: 0.0,
            short_enough,
        };
        (load.mass > rigid.bodies[number].compound.mass * (1.0 + 1e-9) && !rigid.bodies[number].is_fixed)
            .then_some(load)
    };
    let bodies = rigid.bodies.iter().enumerate();
    let opening = bodies
        .filter_map(|(number, body)| on(number, 1.0 / (body.compound.mass * body.compound.radius * JOINT_STRAIN), 0.0));
    let twisting = rigid.hinged_links().filter_map(|number| {
        let body = &rigid.bodies[number];
        on(number, body.compound.radius * body.inverse_moments().max_element() / HINGE_TWIST, SHORTEST)
    });
    opening.chain(twisting).collect()
}

/// [`Load::give`] for a cloth at which `ends` links and springs end, as if it were a square grid.
///
/// The load passes through one row of edges, and also through one edge at each point that holds the cloth.
fn give_of_sheet(cloth: &Body, ends: f64, tear_strain: Option<f64>) -> f64 {
    let vertices = f64::from(cloth.slots);
    let pins = cloth.weights.iter().filter(|weight| weight.is_pinned()).count() as f64;
    let edges_in_a_row = vertices.sqrt();
    let strain_of_one_edge = GIVE * 2.0 * (vertices - pins) / moving_mass(cloth) / (size(cloth) / edges_in_a_row);
    let points = if ends > 0.0 { ends } else { pins };
    let allowed_at_a_point = tear_strain
        .map_or(POINT_STRAIN, |strain| (strain * SHARE_OF_TEAR_STRAIN).clamp(LEAST_POINT_STRAIN, POINT_STRAIN));
    let at_points = if points > 0.0 { strain_of_one_edge / points / allowed_at_a_point } else { 0.0 };
    at_points.max(strain_of_one_edge / edges_in_a_row / SHEET_STRAIN)
}

/// For each particle, the lowest-numbered particle of its group; and the groups, by that number.
fn groups(bodies: &[Body], owners: &[usize], coupled: &CoupledBuilder) -> (Vec<usize>, BTreeMap<usize, Group>) {
    // A disjoint-set forest, in which all of a cloth or a rope starts as one set.
    let is_fabric = |particle: usize| bodies[owners[particle]].family() == Family::Cloth;
    let first_of = |particle: usize| {
        if is_fabric(particle) { bodies[owners[particle]].coupled_slots().start as usize } else { particle }
    };
    let mut parents = Vec::from_iter((0..owners.len()).map(first_of));
    let mut is_joined = Vec::from_iter((0..owners.len()).map(is_fabric));
    let sewn = coupled.stitches.iter().flat_map(|stitch| stitch.slots.windows(2).map(|pair| [pair[0], pair[1]]));
    for ends in coupled.connections.iter().map(|connection| connection.ends).chain(sewn) {
        // An anchor is always a connection's second end, and joins nothing.
        let [one, other] = ends.map(|end| if (end as usize) < owners.len() { end } else { ends[0] }).map(|end| {
            let mut at = end as usize;
            is_joined[at] = true;
            while parents[at] != at {
                parents[at] = parents[parents[at]];
                at = parents[at];
            }
            at
        });
        parents[one.max(other)] = one.min(other);
    }
    // Each parent has a lower number than its child, and so has its own root by now.
    (0..parents.len()).for_each(|particle| parents[particle] = parents[parents[particle]]);

    let mut groups = BTreeMap::<usize, Group>::new();
    for (particle, member) in
        coupled.members.iter().enumerate().take(owners.len()).filter(|&(particle, _)| is_joined[particle])
    {
        let group = groups.entry(parents[particle]).or_default();
        group.mass += if member.inverse_mass > 0.0 { member.mass } else { 0.0 };
        if is_fabric(particle) && first_of(particle) == particle {
            group.size = group.size.max(size(&bodies[owners[particle]]));
        }
    }
    let springs = coupled.springs.iter().filter(|(ends, _)| {
        !(is_fabric(ends[0] as usize) && owners.get(ends[1] as usize) == owners.get(ends[0] as usize))
    });
    for (ends, spring) in springs {
        let [from, to] = ends.map(|end| coupled.positions[end as usize]);
        let group = groups.entry(parents[ends[0] as usize]).or_default();
        group.pull = group.pull.max(spring.stiffness * (from.distance(to) - spring.rest).abs());
    }
    for link in coupled.connections.iter().filter(|connection| !connection.is_spring) {
        let group = groups.entry(parents[link.ends[0] as usize]).or_default();
        for end in link.ends.map(|end| end as usize) {
            let w = coupled.members[end].inverse_mass;
            group.link_inverse_masses += w;
            group.anchors += f64::from(end >= owners.len());
            if w > group.lightest.0 {
                group.lightest = (w, owners[end]);
            }
        }
        let radius = bodies[owners[link.ends[0] as usize]].contact.radius;
        group.link_lengths += link.rest.max(LEAST_LINK * group.size).max(radius);
    }
    (parents, groups)
}
