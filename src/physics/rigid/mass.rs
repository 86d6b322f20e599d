//! The volume, the centre of mass and the inertia of a solid of uniform density.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};

use crate::physics::collider::hierarchy::Hierarchy;

/// Jacobi's method converges quadratically, and a 3 by 3 matrix needs about four sweeps.
const JACOBI_SWEEPS: usize = 8;

/// The mass properties of a shape, in its own frame.
#[derive(Clone, Copy, Debug)]
pub struct MassProperties {
    pub volume: f64,
    pub area: f64,
    pub centre: DVec3,
    /// Turns the X, Y and Z axes into the principal axes.
    pub principal_axes: DQuat,
    /// The moments of inertia about those axes for each kilogram, in m².
    pub moments: DVec3,
}

impl MassProperties {
    fn symmetric(volume: f64, area: f64, moments: DVec3) -> Self {
        Self { volume, area, centre: DVec3::ZERO, principal_axes: DQuat::IDENTITY, moments }
    }

    pub fn of_box(size: DVec3) -> Self {
        let DVec3 { x, y, z } = size;
        Self::symmetric(x * y * z, 2.0 * (x * y + y * z + z * x), (size.length_squared() - size * size) / 12.0)
    }

    /// A capsule along Y. With no length, it is a sphere.
    pub fn of_capsule(radius: f64, length: f64) -> Self {
        let square = radius * radius;
        let tube = PI * square * length;
        let caps = 4.0 / 3.0 * PI * square * radius;
        let along = tube * square / 2.0 + caps * 0.4 * square;
        let across = tube * (square / 4.0 + length * length / 12.0)
            + caps * (0.4 * square + length * length / 4.0 + 0.375 * length * radius);
        let area = 2.0 * PI * radius * (length + 2.0 * radius);
        Self::symmetric(tube + caps, area, DVec3::new(across, along, across) / (tube + caps))
    }

    /// Sums over the tetrahedra between each triangle and one point (Tonon 2004). The hierarchy knows which side of each
    /// triangle is outside, so cavities and badly wound files come out right.
    pub fn of_mesh(mesh: &Hierarchy) -> Self {
        let point = |corner: u32| glam::Vec3::from(mesh.points[corner as usize]).as_dvec3();
        let apex = (0..mesh.points.len() as u32).map(point).sum::<DVec3>() / mesh.points.len() as f64;
        let mut volume = 0.0;
        let mut area = 0.0;
        let mut first_moment = DVec3::ZERO;
        let mut second_moment = DMat3::ZERO;
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.corners.map(|corner| point(corner) - apex);
            let own = a.dot(b.cross(c)) / 6.0 * f64::from(triangle.winding);
            volume += own;
            area += (b - a).cross(c - a).length() / 2.0;
            first_moment += (a + b + c) * own / 4.0;
            second_moment += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (own / 20.0);
        }
        let centre = first_moment / volume;
        let (principal_axes, spread) = diagonalise(second_moment / volume - outer(centre));
        Self { volume, area, centre: apex + centre, principal_axes, moments: spread.element_sum() - spread }
    }
}

/// The outer product of a vector with itself.
pub fn outer(arm: DVec3) -> DMat3 {
    DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
}

/// The eigenvectors of a symmetric matrix, as a rotation, and its eigenvalues.
pub fn diagonalise(matrix: DMat3) -> (DQuat, DVec3) {
    let seen_from = |axes: DQuat| DMat3::from_quat(axes.inverse()) * matrix * DMat3::from_quat(axes);
    let mut axes = DQuat::IDENTITY;
    for about in (0..3).cycle().take(3 * JACOBI_SWEEPS) {
        let [p, q] = [1, 2].map(|turn| (about + turn) % 3);
        let now = seen_from(axes).to_cols_array_2d();
        // A symmetric body keeps its own axes, which rounding alone would turn by any angle.
        if now[p][q].abs() > 1e-7 * (now[p][p] + now[q][q]) {
            let angle = (2.0 * now[p][q] / (now[p][p] - now[q][q])).atan() / 2.0;
            axes = (axes * DQuat::from_axis_angle(DVec3::AXES[about], angle)).normalize();
        }
    }
    let diagonal = seen_from(axes);
    (axes, DVec3::new(diagonal.x_axis.x, diagonal.y_axis.y, diagonal.z_axis.z))
}
