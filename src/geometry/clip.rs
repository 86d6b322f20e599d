//! Animation clips: keyframed channels, interpolated as glTF defines.

use glam::{DQuat, DVec4, Vec3};

/// One animation of a [`Rig`](super::Rig).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    /// For a point cache, every point in each frame. They replace the rig's own.
    pub frames: Vec<Vec<Vec3>>,
    pub frames_a_second: f64,
}

/// The keyframes of one property.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub property: Property,
    pub interpolation: Interpolation,
    /// In seconds. There is at least one, and none is earlier than the one before it.
    pub times: Vec<f64>,
    /// A value for each time. A cubic spline has three: the tangent before, the value, and the tangent after.
    pub values: Vec<DVec4>,
}

/// What a channel sets, with the number of the node or of the morph target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Weight(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

impl Clip {
    /// The time of its last keyframe or frame, in seconds.
    pub fn duration(&self) -> f64 {
        let of_frames = if self.frames.len() > 1 { (self.frames.len() - 1) as f64 / self.frames_a_second } else { 0.0 };
        self.channels.iter().map(|channel| channel.times[channel.times.len() - 1]).fold(of_frames, f64::max)
    }

    /// The cached points at a time, on straight lines between frames. None if it is not a point cache.
    pub fn points_at(&self, time: f64) -> Option<Vec<Vec3>> {
        let last = self.frames.len().checked_sub(1)?;
        let frame = (time * self.frames_a_second).clamp(0.0, last as f64);
        let [from, to] = [frame.floor(), frame.ceil()].map(|nth| &self.frames[nth as usize]);
        Some(from.iter().zip(to).map(|(from, to)| *from + (*to - *from) * frame.fract() as f32).collect())
    }
}

impl Channel {
    /// The value at a time. It holds still before the first keyframe and after the last.
    pub fn value_at(&self, time: f64) -> DVec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let [from, to] = [next.saturating_sub(1), next.min(self.times.len() - 1)];
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (time - self.times[from]) / span } else { 0.0 };
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => self.values[from],
            (Interpolation::Linear, Property::Rotation(_)) => {
                rotation_of(self.values[from]).slerp(rotation_of(self.values[to]), t).into()
            }
            (Interpolation::Linear, _) => self.values[from].lerp(self.values[to], t),
            (Interpolation::CubicSpline, _) => {
                let [start, leaving] = [self.values[3 * from + 1], self.values[3 * from + 2] * span];
                let [arriving, end] = [self.values[3 * to] * span, self.values[3 * to + 1]];
                let rest = 1.0 - t;
                start.lerp(end, t * t * (3.0 - 2.0 * t)) + (leaving * rest - arriving * t) * t * rest
            }
        }
    }
}

/// A rotation from a quaternion of any length, since rounding and splines do not keep it at 1.
pub fn rotation_of(quaternion: DVec4) -> DQuat {
    DQuat::from_vec4(quaternion.normalize_or(DVec4::W))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn channel(property: Property, interpolation: Interpolation, values: &[DVec4]) -> Channel {
        Channel { property, interpolation, times: vec![1.0, 3.0], values: values.into() }
    }

    #[test]
    fn a_step_holds_until_the_next_keyframe_and_every_channel_holds_beyond_its_ends() {
        let values = [DVec4::X, DVec4::Y];
        let step = channel(Property::Translation(0), Interpolation::Step, &values);
        assert_eq!([0.0, 2.9, 3.0, 9.0].map(|time| step.value_at(time)), [DVec4::X, DVec4::X, DVec4::Y, DVec4::Y]);
        let line = channel(Property::Translation(0), Interpolation::Linear, &values);
        assert_eq!([0.0, 1.5, 9.0].map(|time| line.value_at(time).y), [0.0, 0.25, 1.0]);
    }

    #[test]
    fn a_rotation_turns_at_an_even_rate_by_the_shorter_way() {
        let values = [DQuat::IDENTITY.into(), -DVec4::from(DQuat::from_rotation_z(2.0))];
        let turned = rotation_of(channel(Property::Rotation(0), Interpolation::Linear, &values).value_at(1.5));
        assert!(turned.angle_between(DQuat::from_rotation_z(0.5)) < 1e-6, "{turned}");
    }

    #[test]
    fn a_spline_through_a_cubic_and_its_slopes_is_that_cubic() {
        let key = |time: f64| [3.0 * time * time, time.powi(3), 3.0 * time * time].map(DVec4::splat);
        let spline = channel(Property::Weight(0), Interpolation::CubicSpline, &[key(1.0), key(3.0)].concat());
        for time in [1.0, 1.3, 2.5, 3.0] {
            assert!((spline.value_at(time).x - time.powi(3)).abs() < 1e-12);
        }
    }
}
