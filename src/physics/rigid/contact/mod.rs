//! Contact between two rigid bodies, or between one and a collider.
//!
//! Each pair that is near keeps a [manifold](manifold::Manifold) of a few points, from [closed forms](convex) or from
//! the [triangles](mesh) of meshes. The points remember their impulses, and the [solver](solve) starts from those.

mod convex;
pub mod manifold;
mod mesh;
pub mod picks;
pub mod problem;
pub mod search;
pub mod solve;

#[cfg(test)]
pub use self::convex::{BISECTIONS, LEVEL};
#[cfg(test)]
pub use self::mesh::{EDGE_CONE, ROUND_CONE, VERTEX_CONE};
