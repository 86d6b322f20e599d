// Scalar helpers for the kernels. The twin of src/math/lane.rs.

fn div_or_zero(numerator: f32, denominator: f32) -> f32 {
    return select(0.0, numerator / denominator, denominator > TINY);
}

// A polynomial atan2. The built-in one may be 4096 ULP off, and differently so on each GPU.
fn arctangent(y: f32, x: f32) -> f32 {
    let rise = abs(y);
    let run = abs(x);
    let slope = div_or_zero(min(rise, run), max(rise, run));
    let square = slope * slope;
    var sum = 0.0028662257 * square - 0.0161657367;
    sum = sum * square + 0.0429096138;
    sum = sum * square - 0.07528964;
    sum = sum * square + 0.1065626393;
    sum = sum * square - 0.1420889944;
    sum = sum * square + 0.1999355085;
    sum = sum * square - 0.3333314528;
    let octant = slope * (sum * square + 1.0);
    let quadrant = select(octant, PI / 2.0 - octant, run < rise);
    let half_turn = select(quadrant, PI - quadrant, x < 0.0);
    return select(half_turn, -half_turn, y < 0.0);
}

fn ease(time: f32, duration: f32) -> f32 {
    let share = min(time / duration, 1.0);
    return share * share * (3.0 - share - share);
}
