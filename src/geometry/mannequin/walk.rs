//! The mannequin's walk, on the spot.

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3, DVec4, EulerRot};

use super::{ARM, BONES, CHEST, FOOT, FOREARM, PELVIS, SHIN, THIGH, on_side};
use crate::geometry::Rig;
use crate::geometry::clip::{Channel, Clip, Interpolation, Property};
use crate::math::Bounds;

/// The time from one strike of a heel to its next, in seconds.
const PERIOD: f64 = 1.2;
const KEYS: usize = 10;
/// The flexion of each joint of the leg in ordinary gait, in degrees, at each tenth of the time from a heel's strike.
const HIP: [f64; KEYS] = [22.0, 20.0, 12.0, 2.0, -7.0, -13.0, -7.0, 9.0, 21.0, 24.0];
const KNEE: [f64; KEYS] = [4.0, 15.0, 15.0, 9.0, 5.0, 11.0, 36.0, 57.0, 47.0, 17.0];
const ANKLE: [f64; KEYS] = [0.0, -3.0, 3.0, 7.0, 10.0, 7.0, -12.0, -10.0, 1.0, 2.0];

pub fn add_to(rig: &mut Rig) {
    let wave = |key: usize| (TAU * key as f64 / KEYS as f64).cos();
    let turning = |bone: usize, angles: &dyn Fn(usize) -> [f64; 3]| {
        let rotation = |[x, y, z]: [f64; 3]| DQuat::from_euler(EulerRot::YXZ, y, x, z).into();
        cyclic(Property::Rotation(bone), |key| rotation(angles(key).map(f64::to_radians)))
    };
    let mut channels = vec![
        turning(PELVIS, &|key| [0.0, -5.0 * wave(key), 2.5 * wave(key + 8)]),
        turning(CHEST, &|key| [1.5, 9.0 * wave(key), -3.0 * wave(key + 8)]),
    ];
    for (side, lead) in [(1.0, 0), (-1.0, KEYS / 2)] {
        let own = |key: usize| (key + lead) % KEYS;
        channels.extend([
            turning(on_side(THIGH, side), &|key| [-HIP[own(key)], 4.0 * wave(key), -2.5 * (side + wave(key + 8))]),
            turning(on_side(SHIN, side), &|key| [KNEE[own(key)], 0.0, 0.0]),
            turning(on_side(FOOT, side), &|key| [-ANKLE[own(key)], 0.0, 0.0]),
            turning(on_side(ARM, side), &|key| [3.0 + 13.0 * wave(own(key)), 0.0, -16.0 * side]),
            turning(on_side(FOREARM, side), &|key| [-20.0 + 9.0 * wave(own(key)), 0.0, -4.0 * side]),
        ]);
    }
    rig.clips.push(Clip { name: Some(super::WALK.into()), channels, ..Clip::default() });

    // The hips sway over the leg that bears the weight, and sink until the lower foot is on the floor.
    let place = |key: usize| {
        let points = rig.skin(&rig.skinning(rig.pose(0, PERIOD * key as f64 / KEYS as f64), DAffine3::IDENTITY));
        (BONES[PELVIS].1 + DVec3::new(0.015 * wave(key + 7), -Bounds::around(points).min.y, 0.0)).extend(0.0)
    };
    let moving = cyclic(Property::Translation(PELVIS), place);
    rig.clips[0].channels.push(moving);
}

/// A closed Catmull-Rom spline through a value for each key.
fn cyclic(property: Property, value: impl Fn(usize) -> DVec4) -> Channel {
    let span = PERIOD / KEYS as f64;
    let all: [DVec4; KEYS] = std::array::from_fn(value);
    let with_tangents = |key: usize| {
        let tangent = (all[(key + 1) % KEYS] - all[(key + KEYS - 1) % KEYS]) / (2.0 * span);
        [tangent, all[key % KEYS], tangent]
    };
    Channel {
        property,
        interpolation: Interpolation::CubicSpline,
        times: (0..=KEYS).map(|key| key as f64 * span).collect(),
        values: (0..=KEYS).flat_map(with_tangents).collect(),
    }
}
