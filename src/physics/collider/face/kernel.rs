//! One face against one obstacle, and the move that a vertex makes of its faces' pushes.
//!
//! A *pair* is a corner of the obstacle with the whole face, or an edge of the obstacle with one side of the face. It
//! pushes only in a direction that its feature faces, so it cannot hold cloth that has started through the obstacle.
//!
//! Where a mesh deforms, each pair takes its feature to move as a whole for the substep, with its closest point.

use super::feature::{CONE_TOLERANCE, Obstacle, Segment, ends_of};
use crate::math::{Lane, Scalar, Vec3};
use crate::physics::collider::kernel::{PENETRATION_TOLERANCE, push_with_friction};
use crate::physics::collider::sweep::SAFE_SHARE;

/// The most steps of conservative advancement for a pair, and the most rounds over the pairs of a fast face.
pub const ADVANCEMENT_STEPS: u32 = 16;
pub const FACE_ROUNDS: u32 = 4;
/// Advancement takes a pair as touching within this multiple of its reach.
pub const TOUCHING_REACH: f64 = 1.05;
/// The deepest that a face is drawn out from, as a share of its longest side: from a sphere or a capsule, and from a box
/// or a mesh. The second is small, since every corner and edge within that distance is looked at in each substep.
pub const DEEPEST_IF_ROUND: f64 = 0.6;
pub const DEEPEST_IF_SHARP: f64 = 0.03;
/// Beside a pin, a push moves the free vertices by at most the depth over the root of this.
pub const LEAST_LEVERAGE: f64 = 0.04;
/// A face is watched by the guard if it would end with less than this share of its radius clear.
pub const WATCHED_SHARE: f64 = 0.75;

/// A face in the middle of a substep, in world space.
pub struct Moving<S> {
    pub positions: [Vec3<S>; 3],
    pub displacements: [Vec3<S>; 3],
    pub w: [S; 3],
    pub radius: S,
    pub attached: u32,
    pub is_link: bool,
    pub bullet: bool,
    pub may_tunnel: bool,
}

/// A pair's closest points.
#[derive(Clone, Copy)]
pub struct Closest<S> {
    /// The barycentric weights of the face's point.
    pub weights: [S; 3],
    /// How far along the feature its own point is.
    along: S,
    /// From the feature's point to the face's.
    pub normal: Vec3<S>,
    pub distance: S,
    /// Whether the two cross if they go on: neither point is on a border.
    can_cross: bool,
    /// Whether the face's point is one of its vertices, which the commit sees to.
    pub is_at_vertex: bool,
    /// Whether the feature's point is an end of an edge, which is the pair of that corner's to see to.
    is_at_end: bool,
}

/// The pairs of a face and an obstacle that would end within some range with no pushes.
pub struct InRange<S> {
    /// In the order of the search. A pair is 4 × its feature + its side.
    pub pairs: Vec<u32>,
    /// Their least clearance, if there are any.
    pub least: S,
}

impl<S: Scalar> Default for InRange<S> {
    fn default() -> Self {
        Self { pairs: Vec::new(), least: S::zero() }
    }
}

/// A face's passage by an obstacle during one substep, in the obstacle's frame.
pub struct Passage<'a, S> {
    pub obstacle: Obstacle<'a, S>,
    pub face: &'a Moving<S>,
    /// Where each vertex would end without pushes, and how far it would have come.
    pub ends: [Vec3<S>; 3],
    pub own_travels: [Vec3<S>; 3],
    /// How far the feature of the pair at hand moves, and the travels relative to that.
    pub carried: Vec3<S>,
    pub travels: [Vec3<S>; 3],
    /// A bound on those travels, for any pair.
    pub longest_travel: S,
    pub pushes: [Vec3<S>; 3],
    /// How far the feature moves that pushed deepest.
    pub rubbed: Vec3<S>,
    /// Whether it travels far enough to pass through something, for the pair at hand and for any so far.
    is_fast: bool,
    was_fast: bool,
    h: S,
    deepest: S,
    /// A pair that would end farther apart than this can do nothing.
    pub range: S,
    /// How far a pair that began too close comes apart in a substep. All at once, the depth would become a speed.
    recovery: S,
    /// The deepest push of this round.
    largest: S,
    /// The shallowest pair that looks as if it is inside the solid.
    sunk: Option<Closest<S>>,
}

/// An array's `map`, which the compiler does not always inline.
#[inline(always)]
pub fn each<T: Copy, U>([a, b, c]: [T; 3], change: impl Fn(T) -> U) -> [U; 3] {
    [change(a), change(b), change(c)]
}

#[inline(always)]
pub fn blend<S: Scalar>([a, b, c]: [Vec3<S>; 3], weights: [S; 3]) -> Vec3<S> {
    a * weights[0] + b * weights[1] + c * weights[2]
}

#[inline(always)]
pub fn plus<S: Lane>(one: [Vec3<S>; 3], other: [Vec3<S>; 3], share: S) -> [Vec3<S>; 3] {
    [one[0] + other[0] * share, one[1] + other[1] * share, one[2] + other[2] * share]
}

#[inline(always)]
pub fn longest<S: Lane>([a, b, c]: [Vec3<S>; 3]) -> S {
    a.dot(a).max(b.dot(b)).max(c.dot(c)).sqrt()
}

impl<S: Scalar> Moving<S> {
    #[inline(always)]
    fn is_fast(&self, rounding: S, travel: S) -> bool {
        !self.may_tunnel && ((self.radius + rounding) * S::splat(SAFE_SHARE)).less(travel)
    }
}

impl<'a, S: Scalar> Passage<'a, S> {
    /// `pushes` are those of the obstacles before this one, in world space.
    #[inline(always)]
    pub fn new(obstacle: Obstacle<'a, S>, face: &'a Moving<S>, pushes: Option<[Vec3<S>; 3]>, h: S) -> Self {
        let surface = obstacle.surface;
        let mut ends = [Vec3::zero(); 3];
        let mut travels = [Vec3::zero(); 3];
        for nth in 0..3 {
            let (x, d) = (face.positions[nth], face.displacements[nth]);
            ends[nth] = surface.local_from_world(x - surface.centre + d);
            // An attached pin has been moved already, along with its collider.
            if face.attached >> nth & 1 == 0 {
                travels[nth] = surface.local_from_world(d - surface.velocity_at(x).unwrap_or(Vec3::zero()) * h);
            }
        }
        let side = longest([ends[1] - ends[0], ends[2] - ends[1], ends[0] - ends[2]]);
        let is_round = surface.rounding.is_positive();
        let deepest = face.radius.max(side * S::splat(if is_round { DEEPEST_IF_ROUND } else { DEEPEST_IF_SHARP }));
        let travel = longest(travels) + obstacle.mesh.map_or(S::zero(), |(mesh, _)| h * S::splat(mesh.speed().into()));
        let is_fast = face.is_fast(surface.rounding, travel);
        let range = if is_round { face.radius } else { deepest };
        Self {
            obstacle,
            face,
            ends,
            own_travels: travels,
            carried: Vec3::zero(),
            travels,
            longest_travel: travel,
            pushes: pushes.map_or([Vec3::zero(); 3], |all| each(all, |push| surface.local_from_world(push))),
            rubbed: Vec3::zero(),
            is_fast,
            was_fast: false,
            h,
            deepest,
            range: if is_fast { range + travel } else { range },
            recovery: h * S::splat(PENETRATION_TOLERANCE),
            largest: S::zero(),
            sunk: None,
        }
    }

    /// Finds the pairs whose clearance is under `range`, by a full search.
    pub fn find_pairs(&self, range: S, found: &mut InRange<S>) {
        found.pairs.clear();
        found.least = range;
        self.obstacle.features(self.ends, range, None, |feature, segment| {
            for pair in (4 * feature..).take(if segment.is_edge && !self.face.is_link { 3 } else { 1 }) {
                let clearance = self.closest(segment, pair, self.ends).distance - self.obstacle.surface.rounding;
                found.pairs.extend(clearance.less(range).then_some(pair));
                found.least = found.least.min(clearance);
            }
        });
    }

    /// Makes this the pair at hand.
    #[inline(always)]
    pub fn turn_to(&mut self, segment: Segment<S>, pair: u32) {
        if let Some(mesh) = self.obstacle.deforming() {
            let [from, to] = ends_of(mesh, pair / 4).map(|point| mesh.point_velocity(point));
            let along = if segment.is_edge { self.closest(segment, pair, self.ends).along } else { S::zero() };
            self.carried = (from + (to - from) * along) * self.h;
            for nth in (0..3).filter(|nth| self.face.attached >> nth & 1 == 0) {
                self.travels[nth] = self.own_travels[nth] - self.carried;
            }
            self.is_fast = self.face.is_fast(S::zero(), longest(self.travels));
        }
        self.was_fast |= self.is_fast;
    }

    /// Whether the pushes might fail to keep the face clear, if it has pairs in range and this is their least clearance.
    pub fn needs_guard(&self, least: S) -> bool {
        self.was_fast || (least.less(self.face.radius * S::splat(WATCHED_SHARE)) && !self.face.may_tunnel)
    }

    /// Pushes the face clear of the pairs that are within [`Self::range`]. Returns the deepest push.
    pub fn resolve(&mut self, pairs: &[u32]) -> S {
        let mut deepest_push = S::zero();
        for _ in 0..FACE_ROUNDS {
            self.largest = S::zero();
            pairs.iter().for_each(|&pair| self.meet(pair));
            deepest_push = deepest_push.max(self.largest);
            if !(self.was_fast && (self.face.radius * S::splat(SAFE_SHARE)).less(self.largest)) {
                break;
            }
        }
        if let Some(sunk) = self.sunk {
            // The far rim of a thin plate looks just the same, so the obstacle itself must agree.
            let radius = self.face.radius;
            let gap = self.obstacle.gap(blend(self.ends, sunk.weights), radius);
            if gap.distance.less(radius * S::splat(SAFE_SHARE))
                && gap.normal.dot(sunk.normal).less(S::splat(CONE_TOLERANCE))
            {
                self.push(sunk.weights, -sunk.normal, self.recovery + sunk.normal.dot(self.moved(sunk.weights)));
            }
        }
        deepest_push.max(self.largest)
    }

    /// Whether a vertex is still being moved out of the obstacle. The face is then left to follow it.
    pub fn starts_inside(&self) -> bool {
        let starts = plus(self.ends, self.travels, S::splat(-1.0));
        starts.into_iter().any(|start| self.obstacle.contains(start, self.face.radius))
    }

    /// How fast a pair can close along `normal`, if the face's vertices take these `paths`.
    #[inline(always)]
    pub fn closing(segment: Segment<S>, pair: u32, normal: Vec3<S>, paths: [Vec3<S>; 3]) -> S {
        let of = |nth: u32| -normal.dot(paths[(pair % 4 + nth) as usize % 3]);
        of(0).max(of(1)).max(of(if segment.is_edge { 0 } else { 2 }))
    }

    #[inline(always)]
    pub fn closest(&self, segment: Segment<S>, pair: u32, at: [Vec3<S>; 3]) -> Closest<S> {
        let zero = S::zero();
        let one = S::splat(1.0);
        let is_within = |share: S| share.is_positive() && share.less(one);
        let mut weights = [zero; 3];
        let mut is_at_end = false;
        let mut along = zero;
        let (offset, is_inner) = if segment.is_edge || self.face.is_link {
            let (first, second) = (pair as usize % 4, (pair as usize % 4 + 1) % 3);
            let (offset, [own, other]) = segment.to_side(at[first], at[second]);
            (weights[first], weights[second]) = (one - own, own);
            is_at_end = segment.is_edge && !is_within(other);
            along = other;
            (offset, is_within(other) && is_within(own))
        } else {
            let foot = segment.to_triangle(at);
            weights = [(one - foot.weights[0]) - foot.weights[1], foot.weights[0], foot.weights[1]];
            (foot.point, foot.is_on_face)
        };
        let distance = offset.length();
        let is_at_vertex = !weights[0].max(weights[1]).max(weights[2]).less(one);
        Closest {
            weights,
            along,
            normal: offset * one.div_or_zero(distance),
            distance,
            can_cross: is_inner,
            is_at_vertex,
            is_at_end,
        }
    }

    /// How far a point of the face has come in the substep, with the pushes so far.
    #[inline(always)]
    fn moved(&self, weights: [S; 3]) -> Vec3<S> {
        blend(plus(self.travels, self.pushes, S::splat(1.0)), weights)
    }

    fn meet(&mut self, pair: u32) {
        let zero = S::zero();
        let rounding = self.obstacle.surface.rounding;
        let reach = self.face.radius + rounding;
        let segment = self.obstacle.segment(pair / 4);
        self.turn_to(segment, pair);
        let touch = if self.is_fast { self.first_touch(segment, pair) } else { None };
        if let Some((touch, time_left)) = touch {
            let leaving = touch.normal.dot(self.moved(touch.weights));
            self.push(touch.weights, touch.normal, touch.distance.min(reach) - (touch.distance + leaving * time_left));
        }
        let now = self.closest(segment, pair, plus(self.ends, self.pushes, S::splat(1.0)));
        if now.is_at_vertex || now.is_at_end {
            return;
        }
        let leaving = now.normal.dot(self.moved(now.weights));
        let has_crossed = now.can_cross
            && match touch {
                Some((touch, _)) => now.normal.dot(touch.normal).less(zero),
                None => !self.is_fast && !self.face.may_tunnel && now.distance.less(leaving),
            };
        let side = S::splat(if has_crossed { -1.0 } else { 1.0 });
        let (normal, distance) = (now.normal * side, now.distance * side);
        let mut depth = (reach - distance).min(self.recovery - leaving * side);
        if let Some((touch, _)) = touch {
            depth = depth.max(touch.distance.min(reach) - distance);
        }
        let is_shallow = now.can_cross && !has_crossed && distance.less(self.deepest) && !rounding.is_positive();
        let may_have_sunk = is_shallow && normal.dot(self.obstacle.outward(pair / 4)).less(zero);
        if !(depth.is_positive() || may_have_sunk) || self.deepest.less(rounding - distance - leaving.abs()) {
            return;
        }
        let facing = self.obstacle.facing(pair / 4, segment, normal);
        if facing.is_outward || (has_crossed && touch.is_some()) {
            self.push(now.weights, normal, depth);
        } else if facing.is_inward && may_have_sunk && self.sunk.is_none_or(|sunk| distance.less(sunk.distance)) {
            self.sunk = Some(now);
        }
    }

    /// Conservative advancement (Mirtich 1996): where the pair first touches, and the share of the substep then left.
    fn first_touch(&self, segment: Segment<S>, pair: u32) -> Option<(Closest<S>, S)> {
        let reach = self.face.radius + self.obstacle.surface.rounding;
        let ends = plus(self.ends, self.pushes, S::splat(1.0));
        let paths = plus(self.travels, self.pushes, S::splat(1.0));
        let mut time_left = S::splat(1.0);
        for step in 1..=ADVANCEMENT_STEPS {
            let now = self.closest(segment, pair, plus(ends, paths, -time_left));
            let closing = Self::closing(segment, pair, now.normal, paths);
            if !(now.distance - now.distance.min(reach) * S::splat(1.0 - SAFE_SHARE)).less(closing * time_left) {
                return None;
            }
            let touches = now.distance.less(reach * S::splat(TOUCHING_REACH));
            if (touches || step == ADVANCEMENT_STEPS) && !now.is_at_end {
                let facing = self.obstacle.facing(pair / 4, segment, now.normal);
                if if now.can_cross { !facing.is_inward } else { facing.is_outward } {
                    // A bullet's vertex must reach the obstacle, to bounce off it.
                    return (!(now.is_at_vertex && self.face.bullet)).then_some((now, time_left));
                }
            }
            time_left = time_left - if touches { now.distance * S::splat(0.5) } else { now.distance - reach } / closing;
            if !time_left.is_positive() {
                break;
            }
        }
        None
    }

    /// Moves a point of the face by `depth` along `normal`, with the least kinetic energy.
    fn push(&mut self, weights: [S; 3], normal: Vec3<S>, depth: S) {
        let w = self.face.w;
        let shares = [w[0] * weights[0], w[1] * weights[1], w[2] * weights[2]];
        let mobility = shares[0] * weights[0] + shares[1] * weights[1] + shares[2] * weights[2];
        if depth.is_positive() && mobility.is_positive() {
            let has_pin = !w[0].min(w[1]).min(w[2]).is_positive();
            let least = if has_pin { w[0].max(w[1]).max(w[2]) * S::splat(LEAST_LEVERAGE) } else { S::zero() };
            self.pushes = plus(self.pushes, each(shares, |share| normal * share), depth / mobility.max(least));
            self.rubbed = Vec3::select(self.largest.less(depth), self.carried, self.rubbed);
            self.largest = self.largest.max(depth);
        }
    }
}

/// One move for all of a vertex's pushes, from their sum, the sum of their squares, and the largest.
///
/// A mean would leave the deepest contact unresolved, and a sum would throw the vertex off. So the sum is scaled to meet
/// the pushes on average (Pierra 1984), and then gains what it lacks along the largest. The order of the faces must not
/// count: favouring one side of each vertex drives a rope round a pulley.
pub fn cover<S: Scalar>(sum: Vec3<S>, squares: S, largest: Vec3<S>) -> Vec3<S> {
    let share = squares.div_or_zero(sum.dot(sum).max(squares));
    let lack = (largest - sum * share).dot(largest).div_or_zero(largest.dot(largest));
    sum * share + largest * lack.max(S::zero()).min(S::splat(1.0) - share)
}

/// Adds Coulomb friction to a vertex's move. It acts on the vertex's own `travel`, so that what sticks does not creep.
pub fn with_friction<S: Scalar>(push: Vec3<S>, travel: Vec3<S>, friction: Option<S>) -> Vec3<S> {
    let size = push.length();
    push_with_friction(push * S::splat(1.0).div_or_zero(size), size, travel, friction)
}
