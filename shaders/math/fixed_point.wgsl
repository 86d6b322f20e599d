// Sums that many invocations add to are kept in fixed point, where the order of addition does not matter. Each number is
// two words: whole units, and fine parts of one.

const PARTS_A_UNIT = 32768.0f;

fn to_fixed_point(units: f32) -> vec2i {
    return vec2i(vec2(round(units), round((units - round(units)) * PARTS_A_UNIT)));
}

fn from_fixed_point(words: vec2i) -> f32 {
    return f32(words.x) + f32(words.y) / PARTS_A_UNIT;
}
