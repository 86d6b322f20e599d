//! What rigid bodies ask of the number of substeps.

use super::RigidBodies;
use super::joint::{Joint, JointForm, Party};
use crate::geometry::DisjointSets;
use crate::world::CoupledBuilder;

impl RigidBodies {
    /// For each body, the mass of all the bodies that it is joined to, itself included.
    pub fn joined_masses(&self) -> Vec<f64> {
        let count = self.bodies.len() as u32;
        let mut groups = DisjointSets::new(count);
        let parts = self.followers.iter().map(|pair| pair.map(|number| number as u32));
        self.joints.iter().filter_map(Joint::bodies).chain(parts).for_each(|[one, other]| _ = groups.join(one, other));
        let mut sums = vec![0.0; self.bodies.len()];
        (0..count).zip(&self.bodies).for_each(|(number, body)| sums[groups.root(number) as usize] += body.mass);
        (0..count).map(|number| sums[groups.root(number) as usize]).collect()
    }

    /// The bodies that are between a hinge and another joint, once for each such hinge.
    pub fn hinged_links(&self) -> impl Iterator<Item = usize> {
        let hinges = self.joints.iter().filter(|joint| joint.form == JointForm::Hinge && !joint.is_fixed());
        hinges.flat_map(|joint| joint.parties.into_iter().zip(joint.splits)).filter_map(|each| match each {
            (Party::Body(number), 2..) => Some(number as usize),
            _ => None,
        })
    }

    /// Each particle that a body hangs from, with its share of that body's joined mass.
    pub fn hung_masses(&self) -> Vec<(u32, f64)> {
        let hung = self.joints.iter().filter_map(|joint| match joint.parties {
            [Party::Body(body), Party::Particle(particle)] => Some((self.lead_of(body) as usize, particle)),
            _ => None,
        });
        let mut counts = vec![0.0; self.bodies.len()];
        hung.clone().for_each(|(body, _)| counts[body] += 1.0);
        let masses = self.joined_masses();
        hung.map(|(body, particle)| (particle, masses[body] / counts[body])).collect()
    }

    /// For each body, the rate of its springs in 1/s: the greater of their frequency and their damping.
    pub fn spring_rates(&self, coupled: &CoupledBuilder) -> Vec<f64> {
        let mut sums = vec![[0.0; 2]; self.bodies.len()];
        for &Joint { parties, points, stiffness, damping, .. } in
            self.joints.iter().filter(|each| each.form == JointForm::Spring)
        {
            let w = |nth: usize| match parties[nth] {
                Party::Body(number) => {
                    let body = &self.bodies[number as usize];
                    let arm = points[nth].wide() + body.compound.offset;
                    body.compound.mass.recip() + arm.length_squared() * body.inverse_moments().max_element()
                }
                Party::Particle(particle) => coupled.members[particle as usize].inverse_mass,
                Party::World => 0.0,
            };
            for party in parties {
                if let Party::Body(number) = party.lead(&self.bodies) {
                    sums[number as usize][0] += stiffness * (w(0) + w(1));
                    sums[number as usize][1] += damping * (w(0) + w(1));
                }
            }
        }
        sums.into_iter().map(|[squared, damping]| f64::sqrt(squared).max(damping)).collect()
    }
}
