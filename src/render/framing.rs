//! Estimates the region that a scene's bodies will move in, before it runs, so that the camera can stay still.

use glam::DVec3;

use crate::geometry::Mesh;
use crate::math::Bounds;
use crate::physics::collider::kernel::{Form, extract};
use crate::physics::rigid::joint::Party;
use crate::physics::rigid::kernel::Kinematics;
use crate::scene;
use crate::scene::settings::Settings;
use crate::world::{Body, Family, Model, Placement};

const SAMPLES: u32 = 2000;

/// The box that the bodies are expected to stay in. If the scene has a camera, the box is extended to include its own
/// centre mirrored in the camera's target.
pub fn expected_bounds(model: &Model, settings: &Settings, camera: Option<&scene::Camera>) -> Bounds {
    let bounds = guess(model, settings);
    camera.map_or(bounds, |camera| bounds.with(2.0 * DVec3::from(camera.target) - bounds.centre()))
}

fn guess(model: &Model, settings: &Settings) -> Bounds {
    let planes = || model.surfaces.iter().filter(|surface| surface.form == Form::Plane);
    let above_ground =
        |point: DVec3| planes().fold(point.into(), |point, plane| extract(plane, &[], point, 0.0)).wide();
    let centres: Vec<DVec3> =
        model.attractors.iter().map(|each| each.position.wide()).chain(model.coupled.anchors.iter().copied()).collect();
    let bodies =
        model.bodies.iter().filter(|body| !matches!(body.initial.placement, Placement::Reserve(..))).map(|body| {
            Bounds::around(expected_points(body, settings.gravity, &centres).into_iter().map(above_ground))
                .grown(body.contact.radius)
        });
    let shapes = model.colliders.iter().filter(|collider| collider.surface.form != Form::Plane).flat_map(|collider| {
        let half = collider.surface.half_size.wide();
        let rounding = collider.surface.rounding;
        let own = collider.mesh.as_deref().map_or(Bounds { min: -half, max: half }, Mesh::bounds);
        let poses = collider.track.keyframe_times().map(|time| collider.track.world_from_local(time));
        poses.map(move |pose| Bounds::around(own.corners().map(|corner| pose.transform_point3(corner))).grown(rounding))
    });
    let rigid = model.rigid.bodies.iter().map(|body| {
        let Kinematics { position, twist, .. } = body.start;
        let flight = flight_points(position.wide(), twist.linear.wide(), settings.gravity, None);
        Bounds::around(flight.map(above_ground)).grown(body.shape.thickness).union(body.bounds(&body.start))
    });
    let swings = model.rigid.joints.iter().filter_map(|joint| {
        let [Party::Body(body), Party::World] = joint.parties else { return None };
        let body = &model.rigid.bodies[body as usize];
        let anchor = joint.points[1].wide();
        let arm = body.start.position.wide() - anchor;
        let down = settings.gravity.normalize_or_zero();
        let far_side = anchor - arm + 2.0 * down * down.dot(arm);
        let lowest = anchor + down * (arm.length() + body.shape.radius);
        Some(Bounds::around([anchor, far_side, lowest].map(above_ground)))
    });
    let mut bounds = bodies.chain(rigid).chain(swings).chain(shapes).fold(Bounds::EMPTY, Bounds::union);
    if bounds.is_empty() {
        return Bounds::around([DVec3::ZERO]).grown(0.5);
    }
    // Include a floor that the bodies will land on, unless it is very far below.
    for plane in planes().filter(|plane| plane.axes[1].wide().dot(settings.gravity) < 0.0) {
        let height = plane.axes[1].wide().dot(bounds.centre() - plane.centre.wide());
        if height < 10.0 * bounds.size().length().max(1.0) {
            bounds = bounds.with(bounds.centre() - plane.axes[1].wide() * height);
        }
    }
    // A lone particle should not fill the view.
    let widest = model.bodies.iter().map(|body| body.contact.radius).fold(1e-6, f64::max);
    bounds.union(Bounds::around([bounds.centre()]).grown((8.0 * widest).min(bounds.size().length().max(0.5))))
}

/// Points that a sample of a body's particles may reach: where they start, and where they will hang, swing round the
/// nearest of `centres`, or fly.
fn expected_points(body: &Body, gravity: DVec3, centres: &[DVec3]) -> Vec<DVec3> {
    let down = gravity.normalize_or_zero();
    let mut points = Vec::new();
    let count = if body.emitter().is_some() { SAMPLES } else { body.slots };
    let sampled =
        || (0..count).step_by(count.div_ceil(SAMPLES) as usize).chain([count - 1]).map(|index| body.start(index));

    let pinned = (0..).zip(&body.weights).filter(|(_, weight)| weight.is_pinned());
    let pins = Bounds::around(pinned.map(|(index, _)| body.start(index).position.wide()));
    if !pins.is_empty() && body.family() == Family::Cloth {
        points.extend(sampled().map(|particle| particle.position.wide()));
        let reach = points.iter().map(|point| point.distance(point.clamp(pins.min, pins.max))).fold(0.0, f64::max);
        points.extend(pins.corners().map(|pin| pin + down * reach));
        return points;
    }
    for particle in sampled() {
        let x = particle.position.wide();
        let v = particle.carried.wide();
        if let Some(&centre) = centres.iter().min_by(|one, other| one.distance(x).total_cmp(&other.distance(x))) {
            let [ahead, below] = [v.normalize_or_zero(), down].map(|direction| direction * centre.distance(x));
            points.extend([x, 2.0 * centre - x, centre + ahead, centre - ahead, centre + below]);
            continue;
        }
        points.extend(flight_points(x, v, gravity, body.emitter().map(|emitter| emitter.lifetime)));
    }
    points
}

/// The start, the middle and the end of a throw from `x` at the velocity `v`. An emitter's particle has a `lifetime`.
fn flight_points(x: DVec3, v: DVec3, gravity: DVec3, lifetime: Option<f64>) -> [DVec3; 3] {
    let aloft = gravity.try_normalize().map_or(1.0, |down| (-2.0 * v.dot(down) / gravity.length()).max(0.0));
    let flight = lifetime.map_or(aloft, |lifetime| aloft.max(0.5).min(lifetime));
    [0.0, flight / 2.0, flight].map(|time| x + v * time + gravity * time * time / 2.0)
}
