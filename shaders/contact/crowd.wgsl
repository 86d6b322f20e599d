// The twin of src/physics/contact/crowd.rs. It has the maths of contacts that a list has no room for.

const CROWD_WEIGHT = 16.0f;
const CROWD_SEPARATION = 4.0f;
const BANDS = 16u;

fn crowd_of(neighbours: u32, room: u32) -> u32 {
    return select(0u, 2u << firstLeadingBit(max(neighbours, 2u) - 1u), neighbours > room);
}

fn share_in_crowd(w: f32, others_w: f32, crowd: f32) -> f32 {
    return div_or_zero(w, (w + others_w) * split(crowd));
}

fn hastened(response: Response, crowd: f32) -> Response {
    return Response(response.push, response.separation * select(1.0, CROWD_SEPARATION, crowd > 0.0));
}

fn weight_in_crowd(crowd: f32) -> f32 {
    return select(1.0, CROWD_WEIGHT / crowd, crowd > CROWD_WEIGHT);
}

fn band_of(gap: f32, margin: f32) -> u32 {
    return u32(clamp((gap / margin + 1.0) * f32(BANDS / 2u), 0.0, f32(BANDS - 1u)));
}
