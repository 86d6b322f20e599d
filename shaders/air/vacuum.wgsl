// Stands in for vertex.wgsl where there is no air, so that a shader needs none of its bindings.

const HAS_AIR = false;

fn sum_area(slot: u32) {}

fn blow_on(slot: u32, substep: Substep) {}
