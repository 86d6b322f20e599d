//! Where a speck's path meets a moving triangle, and how it is pushed back. Times are fractions of the step.

use crate::math::{Lane, Scalar, Vec3};
use crate::physics::Motion;
use crate::physics::closest::closest;
use crate::physics::collider::kernel::push_with_friction;
use crate::physics::contact::primitive::{Spot, from_spot};

/// Enough halvings to find a time to the last bit of an f32.
pub const BISECTIONS: u32 = 24;
/// A path that misses a triangle by less than this fraction of its skin crosses it, so that none slips between two.
pub const NEAR_MISS: f64 = 0.25;
/// A speck that ends nearer to a triangle than this fraction of its skin is unsafe: rounding could lose its side.
pub const LEAST_CLEARANCE: f64 = 0.5;
/// A speck that starts nearer to a triangle than this fraction of its skin has no side to be kept on.
pub const NO_SIDE: f64 = 0.125;
/// The [`Touch::order`] of an overlap is this, plus the distance as a fraction of the reach.
pub const OVERLAPS: f64 = 2.0;
/// An edge comes this much later in the order than a face, and a corner twice as much. Beside an edge, the distances to
/// the two differ by less than a rounding, while the normals differ by far more.
pub const EDGE_PENALTY: f64 = 1e-4;
/// A speck that rides on a triangle keeps about this barycentric distance from its edges, clear of any crease.
pub const INSET: f64 = 0.05;

/// A speck's straight path, from the time of its `birth`, which for most is zero, to the end of the step.
#[derive(Clone, Copy, Debug)]
pub struct Path<L> {
    pub start: Vec3<L>,
    pub end: Vec3<L>,
    pub birth: L,
    pub radius: L,
}

/// A box at the start of the step and at its end. Each `high` is negated, so the union of boxes is their minimum.
#[derive(Clone, Copy, Debug)]
pub struct MovingBox<L> {
    pub early_low: Vec3<L>,
    pub early_high: Vec3<L>,
    pub late_low: Vec3<L>,
    pub late_high: Vec3<L>,
}

/// A [`Facet`](super::Facet), with its corners at the start of the step and at its end.
#[derive(Clone, Copy, Debug)]
pub struct MovingTriangle<S> {
    pub starts: [Vec3<S>; 3],
    pub ends: [Vec3<S>; 3],
    pub radius: S,
    pub skin: S,
    pub friction_root: S,
}

/// A path's crossing of a triangle, or its end's overlap with one.
#[derive(Clone, Copy, Debug)]
pub struct Touch<S> {
    /// The least is resolved first. For a crossing it is the time, and for an overlap it is at least [`OVERLAPS`].
    pub order: S,
    pub spot: Spot<S>,
    /// The direction from the triangle to the speck's own side, at the end of the step.
    pub normal: Vec3<S>,
    /// How far along the normal the path ends from the spot, in metres.
    pub height: S,
}

pub fn box_around<S: Scalar>(triangle: &MovingTriangle<S>) -> MovingBox<S> {
    let least = |[a, b, c]: [Vec3<S>; 3]| a.zip(b, S::min).zip(c, S::min).map(|each| each - triangle.radius);
    MovingBox {
        early_low: least(triangle.starts),
        early_high: least(triangle.starts.map(|corner| -corner)),
        late_low: least(triangle.ends),
        late_high: least(triangle.ends.map(|corner| -corner)),
    }
}

pub fn box_union<S: Scalar>(one: MovingBox<S>, other: MovingBox<S>) -> MovingBox<S> {
    MovingBox {
        early_low: one.early_low.zip(other.early_low, S::min),
        early_high: one.early_high.zip(other.early_high, S::min),
        late_low: one.late_low.zip(other.late_low, S::min),
        late_high: one.late_high.zip(other.late_high, S::min),
    }
}

/// Whether the speck is within its radius of the box at any one time.
#[inline(always)]
pub fn enters_box<L: Lane>(bounds: &MovingBox<L>, path: &Path<L>) -> L::Mask {
    let low = bounds.early_low + (bounds.late_low - bounds.early_low) * path.birth - path.start;
    let high = bounds.early_high + (bounds.late_high - bounds.early_high) * path.birth + path.start;
    let before = [low.x, low.y, low.z, high.x, high.y, high.z];
    let low = bounds.late_low - path.end;
    let high = bounds.late_high + path.end;
    let after = [low.x, low.y, low.z, high.x, high.y, high.z];
    let mut passes_each_side = !L::zero().is_positive();
    for side in 0..6 {
        passes_each_side = passes_each_side & before[side].min(after[side]).less(path.radius);
    }
    if !L::any(passes_each_side) {
        return passes_each_side;
    }
    let mut outside_at_first = L::zero();
    let mut outside_at_last = L::zero();
    for side in 0..6 {
        let change = before[side] - after[side];
        outside_at_first = outside_at_first.max((before[side] - path.radius).div_or_zero(change));
        outside_at_last = outside_at_last.max((after[side] - path.radius).div_or_zero(-change));
    }
    passes_each_side & (outside_at_first + outside_at_last).less(L::splat(1.0))
}

/// The vectors from a triangle's first corner to its second, to its third and to a point.
fn arms_to<S: Scalar>([a, b, c]: [Vec3<S>; 3], point: Vec3<S>) -> [Vec3<S>; 3] {
    [b - a, c - a, point - a]
}

fn between<S: Scalar>(from: [Vec3<S>; 3], to: [Vec3<S>; 3], time: S) -> [Vec3<S>; 3] {
    [0, 1, 2].map(|nth| from[nth] + (to[nth] - from[nth]) * time)
}

pub fn unit_or_zero<S: Scalar>(vector: Vec3<S>) -> Vec3<S> {
    vector * S::splat(1.0).div_or_zero(vector.length())
}

/// The cubic with these Bernstein coefficients, which is exact at 0 and at 1.
fn cubic_at<S: Scalar>([a, b, c, d]: [S; 4], time: S) -> S {
    let rest = S::splat(1.0) - time;
    (a * rest + b * time * S::splat(3.0)) * (rest * rest) + (c * rest * S::splat(3.0) + d * time) * (time * time)
}

/// Two times from 0 to 1, in order, that cut a cubic into pieces which only rise or only fall.
fn turning_points<S: Scalar>([a, b, c, d]: [S; 4]) -> [S; 2] {
    let signed = |value: S, by: S| if by.less(S::zero()) { -value } else { value };
    let ratio = |over: S, under: S| signed(over, under).div_or_zero(under.abs()).max(S::zero()).min(S::splat(1.0));
    let constant = b - a;
    let linear = (c - b) - constant;
    let square = (d - c) - (c - b) - linear;
    let sum = -(linear + signed((linear * linear - square * constant).max(S::zero()).sqrt(), linear));
    let one = ratio(sum, square);
    let other = ratio(constant, sum);
    [one.min(other), one.max(other)]
}

/// Where the speck's centre first passes through the triangle.
///
/// The four points lie in one plane at the roots of a cubic (Provot 1997), which are bracketed by its turning points.
/// Conservative advancement would take hundreds of steps, since in a whole step a triangle turns by far more than its
/// distance from a speck that lies on it.
pub fn find_crossing<S: Scalar>(triangle: &MovingTriangle<S>, path: &Path<S>) -> Option<Touch<S>> {
    let starts = arms_to(between(triangle.starts, triangle.ends, path.birth), path.start);
    let ends = arms_to(triangle.ends, path.end);
    let early = starts[0].cross(starts[1]);
    let mixed = starts[0].cross(ends[1]) + ends[0].cross(starts[1]);
    let late = ends[0].cross(ends[1]);
    let third = S::splat(1.0 / 3.0);
    let volumes = [
        early.dot(starts[2]),
        (early.dot(ends[2]) + mixed.dot(starts[2])) * third,
        (late.dot(starts[2]) + mixed.dot(ends[2])) * third,
        late.dot(ends[2]),
    ];
    if volumes.iter().all(|volume| volume.is_positive() == volumes[0].is_positive()) {
        return None;
    }
    let is_in_front = |time: S| cubic_at(volumes, time).is_positive();
    let [first, second] = turning_points(volumes);
    for [mut before, mut after] in [[S::zero(), first], [first, second], [second, S::splat(1.0)]] {
        let was_in_front = is_in_front(before);
        if is_in_front(after) == was_in_front {
            continue;
        }
        for _ in 0..BISECTIONS {
            let middle = (before + after) * S::splat(0.5);
            *(if is_in_front(middle) == was_in_front { &mut before } else { &mut after }) = middle;
        }
        let arms = between(starts, ends, before);
        let spot = closest(arms);
        if from_spot(arms, spot).length().less(triangle.skin * S::splat(NEAR_MISS)) {
            let normal = unit_or_zero(if was_in_front { late } else { -late });
            return Some(Touch { order: before, spot, normal, height: normal.dot(ends[2]) });
        }
    }
    None
}

/// How far from the triangle the speck starts.
pub fn start_distance<S: Scalar>(triangle: &MovingTriangle<S>, path: &Path<S>) -> S {
    let arms = arms_to(between(triangle.starts, triangle.ends, path.birth), path.start);
    from_spot(arms, closest(arms)).length()
}

/// Where the speck ends nearer to the triangle than `least`.
pub fn find_overlap<S: Scalar>(triangle: &MovingTriangle<S>, path: &Path<S>, least: S) -> Option<Touch<S>> {
    let arms = arms_to(triangle.ends, path.end);
    let spot = closest(arms);
    let span = from_spot(arms, spot);
    let height = span.length();
    let reach = triangle.radius + path.radius;
    height.less(least).then(|| {
        let weights = [spot[0], spot[1], S::splat(1.0) - spot[0] - spot[1]];
        let edges = weights.iter().filter(|weight| weight.less(S::splat(1e-6))).count();
        let order = S::splat(OVERLAPS) + height / reach + S::splat(EDGE_PENALTY * edges as f64);
        // Rounding tilts a short span, and not the face's own normal.
        let front = arms[0].cross(arms[1]);
        let facing = if front.dot(arms[2]).is_positive() { front } else { -front };
        Touch { order, spot, normal: unit_or_zero(if edges == 0 { facing } else { span }), height }
    })
}

/// Whether a path with no worse touch than this may be left as it is.
pub fn is_safe<S: Scalar>(triangle: &MovingTriangle<S>, touch: &Touch<S>) -> bool {
    !touch.order.less(S::splat(OVERLAPS)) && (triangle.skin * S::splat(LEAST_CLEARANCE)).less(touch.height)
}

/// The distance that a whole speck is pushed to. One that began the step overlapping comes out only as fast as it
/// presses in, so that it does not jump.
pub fn whole_clearance<S: Scalar>(triangle: &MovingTriangle<S>, path: &Path<S>, touch: &Touch<S>) -> S {
    let start = start_distance(triangle, path);
    (start + (start - touch.height)).max(triangle.skin).min(triangle.radius + path.radius)
}

/// How far a point of the triangle moves in the step.
pub fn spot_travel<S: Scalar>(triangle: &MovingTriangle<S>, [u, v]: Spot<S>) -> Vec3<S> {
    let [a, b, c] = [0, 1, 2].map(|nth| triangle.ends[nth] - triangle.starts[nth]);
    a + (b - a) * u + (c - a) * v
}

/// The shift that ends a path at `clearance` from the triangle, and the speck's new velocity, with Coulomb friction.
pub fn push_back<S: Scalar>(
    triangle: &MovingTriangle<S>,
    path: &Path<S>,
    touch: &Touch<S>,
    clearance: S,
    friction: S,
    velocity: Vec3<S>,
    inverse_dt: S,
) -> Motion<S> {
    let carried = spot_travel(triangle, touch.spot);
    let travel = path.end - path.start - carried * (S::splat(1.0) - path.birth);
    let depth = (clearance - touch.height).max(S::zero());
    // Friction cannot take back the part of the path from before the two touched.
    let slip = travel * depth.div_or_zero(depth.max(-touch.normal.dot(travel)));
    let relative = velocity - carried * inverse_dt;
    // A speck that has crossed may have bounced off a collider beyond, and must not keep that speed either.
    let closing = -touch.normal.dot(relative);
    let impulse = if touch.order.less(S::splat(OVERLAPS)) { closing } else { closing.max(S::zero()) };
    Motion {
        displacement: push_with_friction(touch.normal, depth, slip, Some(friction)),
        velocity: velocity + push_with_friction(touch.normal, impulse, relative, Some(friction)),
    }
}

/// The last resort: the shift that leaves a speck where it touched the triangle, and the triangle's velocity there.
pub fn ride<S: Scalar>(triangle: &MovingTriangle<S>, path: &Path<S>, touch: &Touch<S>, inverse_dt: S) -> Motion<S> {
    let [u, v] = touch.spot;
    let weights = Vec3::new(u, v, S::splat(1.0) - u - v).map(|weight| weight.max(S::splat(INSET)));
    let sum = weights.x + weights.y + weights.z;
    let spot = [weights.x / sum, weights.y / sum];
    let arms = arms_to(triangle.ends, path.end);
    let front = unit_or_zero(arms[0].cross(arms[1]));
    let height = if front.dot(touch.normal).less(S::zero()) { -triangle.skin } else { triangle.skin };
    Motion { displacement: front * height - from_spot(arms, spot), velocity: spot_travel(triangle, spot) * inverse_dt }
}

/// The velocity of a speck that a collider has pushed along `normal`. Its speed is at most `fastest`, or cloth that
/// closes on the collider at a small angle would shoot it out.
pub fn blocked_velocity<S: Scalar>(velocity: Vec3<S>, normal: Vec3<S>, fastest: S) -> Vec3<S> {
    let along = velocity - normal * normal.dot(velocity).min(S::zero());
    along * fastest.div_or_zero(along.length()).min(S::splat(1.0))
}
