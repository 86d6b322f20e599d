//! The cutting tool, which splits cloth and severs ropes.

use std::collections::{HashMap, HashSet};

use glam::DVec3;

use super::Session;
use crate::error::Result;
use crate::geometry::snap::{Slide, snap};
use crate::geometry::{self, Mesh};
use crate::io::snapshot::{Blade, BodyState, Particles};
use crate::physics::Particle;
use crate::world::{Altered, Body};

/// How far along the segment between two points it passes through the blade, if it does.
fn crossing(Blade { from, edges: [first, last] }: &Blade, ends: [DVec3; 2]) -> Option<f64> {
    let normal = first.cross(*last);
    let [one, other] = ends.map(|end| (end - from).dot(normal));
    let share = one / (one - other);
    let through = ends[0].lerp(ends[1], share) - from;
    let is_between = first.cross(through).dot(normal) >= 0.0 && through.cross(*last).dot(normal) >= 0.0;
    ((one < 0.0) != (other < 0.0) && is_between).then_some(share)
}

fn crosses(blade: &Blade, ends: [DVec3; 2]) -> bool {
    crossing(blade, ends).is_some()
}

/// A cloth's triangles, as earlier cuts and tears have left them.
fn triangles_of<'a>(body: &'a Body, altered: Option<&'a Altered>) -> &'a [[u32; 3]] {
    altered.map(|altered| &altered.triangles).filter(|cut| !cut.is_empty()).unwrap_or(&body.mesh().triangles)
}

/// Slides a cloth's vertices over its surface onto the blade, at rest and where they are now. Pins stay, and so does a
/// vertex that would pass through other cloth. `all_cloth` has this cloth's points from `first` on.
fn slide_onto(
    blade: &Blade,
    body: &Body,
    particles: &mut Particles,
    altered: &mut Altered,
    (all_cloth, first): (&mut Mesh, usize),
) {
    let triangles = triangles_of(body, Some(altered)).to_vec();
    let now = Vec::from_iter((0..particles.len()).map(|vertex| particles.get(vertex)));
    let x = |vertex: u32| now[vertex as usize].position.wide();
    let mut rest = vec![DVec3::ZERO; now.len()];
    let mut is_fixed = vec![false; now.len()];
    for (&vertex, &whole) in triangles.as_flattened().iter().zip(body.mesh().triangles.as_flattened()) {
        rest[vertex as usize] = body.start(whole).position.wide();
        is_fixed[vertex as usize] = body.weight(whole as usize).is_pinned();
    }
    let apart = Vec::from_iter(0..all_cloth.points.len() as u32);
    let slides = loop {
        let slides = snap(&rest, &triangles, |ends| crossing(blade, ends.map(x)), |vertex| is_fixed[vertex as usize]);
        if slides.is_empty() {
            break slides;
        }
        slides.iter().for_each(|slide| all_cloth.points[first + slide.vertex as usize] = slide.goal(x));
        let piercings = all_cloth.crossings(&apart);
        let crossed = HashSet::<u32>::from_iter(piercings.iter().flat_map(|at| at.edge.into_iter().chain(at.triangle)));
        let is_crossed = |slide: &Slide| crossed.contains(&(first as u32 + slide.vertex));
        if !slides.iter().any(is_crossed) {
            break slides;
        }
        for slide in &slides {
            all_cloth.points[first + slide.vertex as usize] = x(slide.vertex);
            is_fixed[slide.vertex as usize] = is_crossed(slide);
        }
    };
    let mut slid = HashMap::new();
    for slide @ Slide { vertex, towards, share } in slides {
        let [from, to] = [vertex, towards].map(|end| now[end as usize]);
        let position = from.position + (to.position - from.position) * share;
        particles
            .set(vertex as usize, Particle { position, carried: from.carried + (to.carried - from.carried) * share });
        slid.insert(vertex, slide.goal(|end| rest[end as usize]));
    }
    let corners = (0..).zip(triangles.as_flattened());
    altered.slid.extend(corners.filter_map(|(corner, vertex)| Some((corner, *slid.get(vertex)?))));
}

impl Session {
    /// Cuts all cloth and rope that the blade crosses. Cloth splits along its edges, so no triangle is lost.
    pub fn cut(&mut self, blade: &Blade) -> Result<()> {
        let model = self.model().clone();
        self.rebuild(|scene, snapshot| {
            let is_cut = |body: &Body| body.is_rope() || !body.mesh().triangles.is_empty();
            let mut bodies =
                Vec::from_iter(model.bodies.iter().zip(&mut snapshot.bodies).filter(|(body, _)| is_cut(body)));
            let mut all_cloth = Mesh::default();
            let mut firsts = Vec::new();
            for (body, BodyState { particles, .. }) in &bodies {
                let first = all_cloth.points.len();
                let triangles = triangles_of(body, scene.alterations.bodies.get(&body.name));
                all_cloth
                    .triangles
                    .extend(triangles.iter().map(|triangle| triangle.map(|vertex| vertex + first as u32)));
                all_cloth.points.extend((0..particles.len()).map(|vertex| particles.get(vertex).position.wide()));
                firsts.push(first);
            }
            for ((body, BodyState { particles, .. }), first) in bodies.iter_mut().zip(firsts) {
                let altered = scene.alterations.bodies.entry(body.name.clone()).or_default();
                // Cloth that shrinks has rest lengths that do not follow from its points.
                if body.mesh().shrink == 0.0 {
                    slide_onto(blade, body, particles, altered, (&mut all_cloth, first));
                }
                let x = |index: u32| particles.get(index as usize).position.wide();
                altered.severed.extend(body.links().filter(|&first| crosses(blade, [first, first + 1].map(x))));

                let mut triangles = triangles_of(body, Some(altered)).to_vec();
                let middles =
                    Vec::from_iter(triangles.iter().map(|triangle| triangle.map(x).iter().sum::<DVec3>() / 3.0));
                let origins = geometry::cut(&mut triangles, particles.len(), |a, b| {
                    crosses(blade, [a.min(b), a.max(b)].map(|nth| middles[nth]))
                });
                for &origin in &origins {
                    if let Some(&is_pinned) = altered.pins.get(&origin) {
                        altered.pins.insert(particles.len() as u32, is_pinned);
                    }
                    particles.push(particles.get(origin as usize));
                }
                if !origins.is_empty() {
                    altered.triangles = triangles;
                }
            }
            Ok(())
        })
    }
}
