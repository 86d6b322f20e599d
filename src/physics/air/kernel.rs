//! The air's velocity field, and the drag and lift that it gives a particle.

use crate::math::{Lane, Vec3};

/// The shape of a [`Current`], which decides what its `place` and `vector` mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flow {
    /// `vector` is the velocity at `place`. It fades with distance, unless `reach` is 0.
    Jet,
    /// `vector` runs along the axis through `place`, and its length is the peak speed.
    Vortex,
    /// `vector` is the amplitude, and `place` the wave vector, in waves a metre. They are perpendicular, so the flow
    /// has no divergence.
    Wave,
}

/// One of the velocity fields that add up to the air's.
#[derive(Clone, Copy, Debug)]
pub struct Current<L> {
    pub flow: Flow,
    pub place: Vec3<L>,
    pub vector: Vec3<L>,
    /// One over the radius, in 1/m.
    pub reach: L,
    /// For a wave: its phase in turns at the start of the step, and its frequency in turns a second.
    pub phase: L,
    pub frequency: L,
}

impl Current<f64> {
    /// This current, with its phase advanced to the step that starts at `time`.
    pub fn at<L: Lane>(&self, time: f64) -> Current<L> {
        let [reach, phase, frequency] =
            [self.reach, (self.phase + self.frequency * time).fract(), self.frequency].map(L::splat);
        Current { flow: self.flow, place: self.place.cast(), vector: self.vector.cast(), reach, phase, frequency }
    }
}

/// How hard the air pushes on a particle. All but `scoop` are half the air's density times a coefficient.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aerodynamics<L> {
    /// Pressure drag, lift and skin friction, each for a square metre of cloth.
    pub face: L,
    pub lift: L,
    pub skin_friction: L,
    /// The drag of a particle with no faces, as in dust or a rope, already multiplied by its cross-section.
    pub body_drag: L,
    /// The share of the wind along a face that presses on its back, as in a canopy full of air. It has no unit.
    pub scoop: L,
}

impl Aerodynamics<f64> {
    #[inline(always)]
    pub fn cast<L: Lane>(&self) -> Aerodynamics<L> {
        Aerodynamics {
            face: L::splat(self.face),
            lift: L::splat(self.lift),
            skin_friction: L::splat(self.skin_friction),
            body_drag: L::splat(self.body_drag),
            scoop: L::splat(self.scoop),
        }
    }
}

/// A current's velocity at `position`, `elapsed` seconds after the start of the step.
#[inline(always)]
pub fn flow_at<L: Lane>(current: &Current<L>, position: Vec3<L>, elapsed: L) -> Vec3<L> {
    let one = L::splat(1.0);
    let offset = (position - current.place) * current.reach;
    match current.flow {
        Flow::Jet => {
            let spread = one + offset.dot(offset);
            current.vector * (one / (spread * spread))
        }
        Flow::Vortex => {
            let swirl = current.vector.cross(offset);
            swirl * (L::splat(2.0) / (one + swirl.dot(swirl).div_or_zero(current.vector.dot(current.vector))))
        }
        Flow::Wave => {
            // Two parabolas stand in for a sine, since processors round sines differently.
            let turns = current.place.dot(position) + (current.phase + current.frequency * elapsed);
            let part = turns - turns.floor() - L::splat(0.5);
            current.vector * (part * (L::splat(8.0) - L::splat(16.0) * part.abs()))
        }
    }
}

/// The share of the relative wind that drag at this rate gives in a substep. It is implicit, so it never exceeds 1.
#[inline(always)]
fn implicit_drag_share<L: Lane>(rate: L, h: L) -> L {
    rate * h / (L::splat(1.0) + rate * h)
}

/// The velocity that a particle with no faces gains in a substep from `wind`, the air's velocity relative to it.
#[inline(always)]
pub fn drag<L: Lane>(wind: Vec3<L>, body_drag: L, w: L, h: L) -> Vec3<L> {
    wind * implicit_drag_share(body_drag * w * wind.length(), h)
}

/// As [`drag`], for any particle. `area` is its share of the cloth's area, along the normal. Pressure along that normal
/// gives both drag and lift.
#[inline(always)]
pub fn blow<L: Lane>(wind: Vec3<L>, area: Vec3<L>, aero: Aerodynamics<L>, w: L, h: L) -> Vec3<L> {
    let size = area.length();
    let normal = area * L::splat(1.0).div_or_zero(size);
    let along = wind - normal * normal.dot(wind);
    let through = normal.dot(wind) + aero.scoop * along.length();
    let rubbing = (aero.skin_friction * size + aero.body_drag) * wind.length();
    let pressing = (aero.face * through.abs() + aero.lift * along.length()) * size;
    normal * (through * implicit_drag_share((rubbing + pressing) * w, h)) + along * implicit_drag_share(rubbing * w, h)
}

/// A third of a triangle's area, along its normal. Summed over the triangles at the vertex `at`, it is also the
/// gradient of a closed mesh's volume.
#[inline(always)]
pub fn area_share<L: Lane>(at: Vec3<L>, next: Vec3<L>, last: Vec3<L>) -> Vec3<L> {
    (next - at).cross(last - at) * L::splat(1.0 / 6.0)
}
