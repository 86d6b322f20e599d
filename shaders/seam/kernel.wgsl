// The mathematics of a stitch. The twin of src/physics/seam/kernel.rs.

const IMMOVABLE = 1e9f;

fn effective_mass(w: f32) -> f32 {
    return select(IMMOVABLE, 1.0 / w, w > 0.0);
}

fn closing_share(spread: f32, open: f32, time: f32, duration: f32) -> f32 {
    return div_or_zero(max(spread - open * (1.0 - ease(time, duration)), 0.0), spread);
}
