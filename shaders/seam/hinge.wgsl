// The hinge across a seam. The twin of src/physics/seam/hinge.rs.

const CLOSED = 2.0f;
const OPEN = 4.0f;

fn solve_seamhinge(world: World, input: ConstraintInput) -> ConstraintOutput {
    let size = input.rows[0];
    let spine = arm_for_gradient(input.arms[1], input.shifts[1], size.linearised);
    let left = arm_for_gradient(input.arms[2], input.shifts[2], size.linearised);
    let right = arm_for_gradient(input.arms[3], input.shifts[3], size.linearised);
    let spread = div_or_zero(dot(spine, spine) + dot(left, left) + dot(right, right), size.rest * size.rest * 3.0);
    var hinge = input;
    hinge.w *= saturate((OPEN - spread) / (OPEN - CLOSED));
    hinge.rows[0].rest = 0.0;
    return solve_hinge(world, hinge);
}
