//! The typed description of a scene, and its rules. A TOML file, the inspector and a program each fill one in.

pub mod body;
pub mod cloth;
pub mod collider;
pub mod connection;
pub mod description;
pub mod fabric;
pub mod force;
pub mod integrator;
pub mod keys;
pub mod lab;
mod likeness;
pub mod maps;
pub mod mesh;
pub mod particles;
pub mod pattern;
pub mod rigid;
pub mod rules;
pub mod settings;
pub mod things;
pub mod values;

pub use self::body::PinBox;
pub use self::cloth::{Cloth, ClothModel, Garment, Lathe, Pattern, Seam, Side, Vertices};
pub use self::collider::{ClipName, Collider, Shape};
pub use self::connection::{End, Link, Place, Rope, Spring};
pub use self::description::{Air, Camera, Description, Vector};
pub use self::force::{Force, ForceKind};
pub use self::integrator::Integrator;
pub use self::maps::Maps;
pub use self::mesh::{MeshArrays, MeshSource};
pub use self::particles::{Block, Kind, Mass, Particles, Scatter};
pub use self::settings::Substeps;
pub use self::values::Color;
