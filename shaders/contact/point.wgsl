// Which slots take part in contact, and where in the order by cell each one is.

const ABSENT = 0xffffffffu;
const UNSORTED = 0xfffffffeu;

// The contact state of one slot.
struct Point {
    listed_at: vec3f,
    body: u32,
    // ABSENT if the slot takes no part in contact, and UNSORTED if it does so only as a corner of primitives.
    bucket: u32,
    // ABSENT if the slot is in no size class.
    place: u32,
    // Holds the sphere's `split` while a sort moves it.
    split: f32,
    // The slot at the place that has this slot's number, for passes that have no binding left for `sorted`.
    placed: u32,
}

@group(0) @binding(31) var<storage, read_write> points: array<Point>;
