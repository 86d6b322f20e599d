// The twin of src/physics/fabric_contact/untangle.rs. The columns of `face` are the corners of the crossed triangle.

const LEAST_DEPTH = 1e-3f;

struct CrossingLevers {
    crosses: bool,
    edge: vec2f,
    face: vec3f,
}

fn crossing_levers(start: vec3f, end: vec3f, face: mat3x3f, thickness: f32) -> CrossingLevers {
    let normal = cross(face[1] - face[0], face[2] - face[0]);
    let height = vec2(dot(normal, start - face[0]), dot(normal, end - face[0]));
    let least = length(normal) * thickness * LEAST_DEPTH;
    if !(least < max(height.x, height.y) && min(height.x, height.y) < -least) {
        return CrossingLevers();
    }
    let along = height.x / (height.x - height.y);
    let point = (start - face[0]) + (end - start) * along;
    let u = dot(cross(point, face[2] - face[0]), normal) / dot(normal, normal);
    let v = dot(cross(face[1] - face[0], point), normal) / dot(normal, normal);
    return CrossingLevers(min(min(u, v), 1.0 - u - v) > 0.0, vec2(1.0 - along, along), vec3(u + v - 1.0, -u, -v));
}

fn shortening(start: vec3f, end: vec3f, face: mat3x3f, wings: mat2x3f) -> vec3f {
    let edge = end - start;
    let normal = cross(face[1] - face[0], face[2] - face[0]);
    var sum = vec3(0.0);
    for (var nth = 0u; nth < 2u; nth++) {
        let own_normal = cross(edge, select(wings[0], wings[1], nth == 1u) - start);
        let line = direction(cross(direction(own_normal), normal));
        let contour = select(line, -line, dot(line, cross(own_normal, edge)) < 0.0);
        sum += contour - normal * (dot(edge, contour) / dot(edge, normal));
    }
    return sum / sqrt(dot(sum, sum) + 0.25);
}

// Zero if the two are in one layer.
fn sorting(face: mat3x3f, layers: vec2f) -> vec3f {
    return direction(cross(face[1] - face[0], face[2] - face[0]) * ((abs(layers.x) - abs(layers.y)) * layers.y));
}

fn untangling_push(way: vec3f, shift: vec3f, parting: f32) -> Push {
    let normal = direction(way);
    let overlap = (parting - dot(normal, shift)) * length(way);
    return Push(overlap, normal * overlap);
}
