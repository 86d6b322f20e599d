//! The structs that the drawing shaders read.

use crate::compute::device::layout::shader_structs;

shader_structs! {
    Frame {
        clip_from_world: [f32; 16],
        world_from_clip: [f32; 16],
        shadow_from_world: [f32; 16],
        viewport: [f32; 4],
        eye: [f32; 3], pixel_angle: f32,
        to_light: [f32; 3], shadow_texel: f32,
        focus: [f32; 3], reach: f32,
        backdrop: [f32; 3], drop_radius: f32,
    }
    Look {
        color: [f32; 3], radius: f32,
        offset: [f32; 3], blend: f32,
        first: u32, first_slot: u32, speckle: f32, segments: u32,
        stride: u32, first_corner: u32, stripes: [f32; 2],
        stripe_color: [f32; 3], painted_slots: u32,
        least_pixels: f32, figure: u32, body: u32, foam_per_speed: f32,
        finish: Finish,
    }
    Finish {
        threads_from_uv: [f32; 4],
        mottle_size: [f32; 2], mottle: f32, bumps: f32,
        pitch: f32, repeat: f32, pale_weft: f32, roughness: f32,
        gloss: f32, satin: f32, sheen: f32, translucency: f32,
    }
    RenderVertex { uv: [f32; 2], vertex: u32, corner: u32 }
    Strand { ends: [u32; 2], radius: f32, coil: f32 }
    RigidInstance { half_size: [f32; 3], rounding: f32, body: u32, orientation: u32, quarters: f32, padding: u32 }
    FixedPoint { point: [f32; 3], party: u32 }
    Placement { world_from_vertex: [f32; 16], tint: [f32; 3], first_collider: u32 }
    SceneryVertex { position: [f32; 3], u: f32, normal: [f32; 3], v: f32, color: [f32; 3], collider: u32 }
}
