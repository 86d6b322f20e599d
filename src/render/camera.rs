//! A camera that orbits a target point.

use glam::camera::rh::proj::directx;
use glam::camera::rh::view::look_at_mat4;
use glam::{DVec3, Mat3, Mat4, Vec2, Vec3};

use crate::math::Bounds;
use crate::scene;

/// The largest pitch, in radians. It is just short of vertical, where the view's up direction is undefined.
const STEEPEST: f32 = 1.56;

/// A perspective camera, placed by its distance and direction from the point that it looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    target: Vec3,
    distance: f32,
    /// In radians: yaw is about Y from +Z, and pitch is above the horizontal.
    yaw: f32,
    pitch: f32,
    /// The vertical field of view, in radians.
    fov: f32,
}

impl Camera {
    /// The scene's own camera if it has one, or else one that frames `bounds`. `aspect` is width over height.
    pub fn new(given: Option<&scene::Camera>, bounds: Bounds, aspect: f32) -> Self {
        let Some(given) = given else { return Self::framing(bounds, aspect) };
        let target = DVec3::from(given.target).as_vec3();
        let offset = DVec3::from(given.position).as_vec3() - target;
        let pitch = offset.y.atan2(offset.x.hypot(offset.z)).clamp(-STEEPEST, STEEPEST);
        let yaw = offset.x.atan2(offset.z);
        Self { target, distance: offset.length(), yaw, pitch, fov: given.fov.to_radians() as f32 }
    }

    /// A camera that just fits `bounds` in view, looking at the XY plane from a little above and to one side.
    fn framing(bounds: Bounds, aspect: f32) -> Self {
        let mut camera = Self { target: Vec3::ZERO, distance: 0.0, yaw: 0.45, pitch: 0.3, fov: 35_f32.to_radians() };
        camera.frame(bounds, aspect);
        camera
    }

    /// Moves so that `bounds` just fits in view, and keeps looking the same way.
    pub fn frame(&mut self, bounds: Bounds, aspect: f32) {
        self.target = bounds.centre().as_vec3();
        let slope = Vec2::new(aspect, 1.0) * self.view_height() / 2.0 * 0.95;
        let needed = bounds.corners().map(|corner| {
            let seen = self.world_from_view().transpose() * (corner.as_vec3() - self.target);
            seen.z + (seen.truncate().abs() / slope).max_element()
        });
        self.distance = needed.into_iter().fold(0.0, f32::max);
    }

    fn world_from_view(&self) -> Mat3 {
        Mat3::from_rotation_y(self.yaw) * Mat3::from_rotation_x(-self.pitch)
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.world_from_view().z_axis * self.distance
    }

    /// The world direction through a point of the view. `point` is in view heights from the centre, with y down.
    pub fn ray(&self, point: Vec2) -> DVec3 {
        let seen = (Vec2::new(point.x, -point.y) * self.view_height()).extend(-1.0);
        (self.world_from_view() * seen).as_dvec3().normalize()
    }

    /// Where a world point appears, in the coordinates of [`Camera::ray`]. None if it is behind the eye.
    pub fn project(&self, point: DVec3) -> Option<Vec2> {
        let seen = self.world_from_view().transpose() * (point - self.eye().as_dvec3()).as_vec3();
        (seen.z < 0.0).then(|| Vec2::new(seen.x, -seen.y) / (-seen.z * self.view_height()))
    }

    /// The height of the view at a distance of one metre, in metres.
    pub fn view_height(&self) -> f32 {
        2.0 * (self.fov / 2.0).tan()
    }

    pub fn clip_from_world(&self, aspect: f32) -> Mat4 {
        directx::perspective_infinite_reverse(self.fov, aspect, self.distance / 100.0)
            * look_at_mat4(self.eye(), self.target, Vec3::Y)
    }

    /// Turns about the target. `drag` is in view heights, with y down.
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= 4.0 * drag.x;
        self.pitch = (self.pitch + 4.0 * drag.y).clamp(-STEEPEST, STEEPEST);
    }

    /// Moves sideways, so that points at the target's depth follow the pointer.
    pub fn pan(&mut self, drag: Vec2) {
        self.target += self.world_from_view() * Vec3::new(-drag.x, drag.y, 0.0) * self.view_height() * self.distance;
    }

    pub fn zoom(&mut self, magnification: f32) {
        self.distance = (self.distance / magnification).clamp(1e-6, 1e15);
    }
}
