//! Curves in a plane, as polylines that are measured along their length.

use glam::DVec2;

/// The number of straight pieces that stand for a curve. Those of a whole circle stray by under 1e-4 of its radius.
const SMOOTHNESS: u32 = 256;
/// Three points count as in line if they turn by less than this many radians.
pub const STRAIGHT: f64 = 1e-9;

/// A curve in a plane.
#[derive(Clone, Debug)]
pub struct Curve {
    points: Vec<DVec2>,
    /// How far along the curve each point is.
    distances: Vec<f64>,
}

impl Curve {
    /// Straight lines from each point to the next.
    pub fn polyline(points: impl IntoIterator<Item = DVec2>) -> Self {
        let mut points = Vec::from_iter(points);
        points.dedup();
        let mut distances = vec![0.0];
        points.windows(2).for_each(|pair| distances.push(distances[distances.len() - 1] + pair[0].distance(pair[1])));
        Self { points, distances }
    }

    /// Samples a function of a parameter that runs from 0 to 1. The ends are given, so that they are exact.
    fn sampled(from: DVec2, to: DVec2, point: impl Fn(f64) -> DVec2) -> Self {
        let within = (1..SMOOTHNESS).map(|nth| point(f64::from(nth) / f64::from(SMOOTHNESS)));
        Self::polyline([from].into_iter().chain(within).chain([to]))
    }

    /// A Bézier curve, by de Casteljau's algorithm. With no control points it is a straight line.
    pub fn bezier(from: DVec2, controls: &[DVec2], to: DVec2) -> Self {
        if controls.is_empty() {
            return Self::polyline([from, to]);
        }
        Self::sampled(from, to, |t| {
            let mut points = [&[from], controls, &[to]].concat();
            for count in (1..points.len()).rev() {
                (0..count).for_each(|nth| points[nth] = points[nth].lerp(points[nth + 1], t));
            }
            points[0]
        })
    }

    /// The arc of a circle through three points. None if they are in line, and the second is not between the others.
    pub fn arc(from: DVec2, through: DVec2, to: DVec2) -> Option<Self> {
        // By the inscribed angle theorem, the turn at any point of an arc is half of the angle that the arc spans.
        let half = (through - from).try_normalize()?.angle_to((to - through).try_normalize()?);
        if half.sin().abs() < STRAIGHT {
            return (half.cos() > 0.0).then(|| Self::polyline([from, to]));
        }
        let chord = |t: f64| DVec2::from_angle((t - 1.0) * half).rotate(to - from) * (t * half).sin() / half.sin();
        Some(Self::sampled(from, to, |t| from + chord(t)))
    }

    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The points of the polyline, without the last. Those of a loop of curves make a polygon.
    pub fn corners(&self) -> &[DVec2] {
        &self.points[..self.points.len() - 1]
    }

    /// The point at this distance along the curve.
    pub fn at(&self, distance: f64) -> DVec2 {
        let next = self.distances.partition_point(|&each| each <= distance).max(1);
        let Some(&beyond) = self.distances.get(next) else { return self.points[next - 1] };
        let before = self.distances[next - 1];
        self.points[next - 1].lerp(self.points[next], (distance - before) / (beyond - before))
    }

    /// The part between two distances along the curve.
    pub fn part(&self, from: f64, to: f64) -> Self {
        // A point that is a rounding error from an end would give the part a side with no clear direction.
        let margin = STRAIGHT * self.length();
        let is_within = |distance: f64| from + margin < distance && distance < to - margin;
        let within = self.points.iter().zip(&self.distances).filter(|(_, distance)| is_within(**distance));
        Self::polyline([self.at(from)].into_iter().chain(within.map(|(point, _)| *point)).chain([self.at(to)]))
    }

    /// The angle that the curve turns through in all, to either side, in radians.
    pub fn turning(&self) -> f64 {
        self.points.windows(3).map(|near| (near[1] - near[0]).angle_to(near[2] - near[1]).abs()).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn an_arc_keeps_to_its_circle_the_long_way_round_too() {
        for degrees in [30.0_f64, -100.0, 180.0, 300.0] {
            let on_circle = |share: f64| DVec2::from_angle(degrees.to_radians() * share) * 2.0;
            let arc = Curve::arc(on_circle(0.0), on_circle(0.2), on_circle(1.0)).unwrap();
            assert!((arc.length() / (2.0 * degrees.abs() * PI / 180.0) - 1.0).abs() < 1e-4);
            assert!(arc.at(0.7 * arc.length()).distance(on_circle(0.7)) < 2e-4);
        }
    }

    #[test]
    fn a_quadratic_curve_has_the_length_of_its_parabola() {
        let parabola = Curve::bezier(DVec2::ZERO, &[DVec2::new(0.5, 0.0)], DVec2::ONE);
        assert!((parabola.length() - (5.0_f64.sqrt() / 2.0 + 2.0_f64.asinh() / 4.0)).abs() < 1e-5);
    }
}
