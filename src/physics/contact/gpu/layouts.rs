//! The Rust side of the structs in `shaders/contact/`, where their fields are described.

use crate::compute::device::layout::shader_structs;
use crate::solver::gpu::layouts::{Ring, Vec3f};

shader_structs! {
    ContactMaterial { radius: f32, friction_root: f32, wetness: f32, viscosity: f32, cohesion: f32 }
    Memory { anchor: Vec3f, compression: f32 }
    Grid { per_cell: f32, buckets: u32 }
    Kind {
        material: ContactMaterial, first_slot: u32, ring: Ring, grid: Grid, first_bucket: u32, most_added_mass: f32,
        size_rank: u32,
    }
    Point { listed_at: Vec3f, body: u32, bucket: u32, place: u32, split: f32, placed: u32 }
    Placed { listed_at: Vec3f, slot: u32, body: u32, crowd: f32, contacts: f32, in_order: u32 }
    Sphere { position: Vec3f, w: f32, displacement: Vec3f, split: f32 }
    Block {
        horizon: [f32; 4],
        first: u32, count: u32, margin: f32, room: u32,
        remembers: u32, substep: u32, is_first_substep: u32, always: u32,
        reach: f32, first_primitive: u32, primitives: u32, helpers: u32,
        buckets: u32, first_place: u32, padding: [u32; 2],
    }
}
