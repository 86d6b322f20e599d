//! Mesh connectivity: adjacency lists, edges and consistent winding.

use super::Mesh;

/// A list of items for each key from 0 up, stored in one array (compressed sparse rows).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Adjacency<T> {
    /// The index in `items` at which each key's list starts, followed by the total length.
    pub starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T: Copy + Default> Adjacency<T> {
    /// Groups the items by key with a counting sort, so items with the same key keep their order.
    pub fn new(keys: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0_u32; keys + 1];
        pairs.clone().for_each(|(key, _)| starts[key as usize + 1] += 1);
        (0..keys).for_each(|key| starts[key + 1] += starts[key]);
        let mut items = vec![T::default(); starts[keys] as usize];
        let mut next = starts.clone();
        pairs.for_each(|(key, item)| {
            items[next[key as usize] as usize] = item;
            next[key as usize] += 1;
        });
        Self { starts, items }
    }

    /// Adds the list of the next key.
    pub fn push(&mut self, items: &[T]) {
        self.starts.resize(self.starts.len().max(1), 0);
        self.items.extend(items);
        self.starts.push(self.items.len() as u32);
    }

    pub fn of(&self, key: u32) -> &[T] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

/// An edge, with the corner that faces it in each of its triangles: one at a border, and more than two if it is
/// non-manifold. Corner 3 t + k is vertex k of triangle t.
pub struct MeshEdge<'a> {
    pub ends: [u32; 2],
    pub facing: &'a [u32],
}

impl Mesh {
    /// For each vertex, the other two corners of each of its triangles, in winding order.
    pub fn fans(&self) -> Adjacency<[u32; 2]> {
        let corners = self.triangles.iter().flat_map(|&[a, b, c]| [(a, [b, c]), (b, [c, a]), (c, [a, b])]);
        Adjacency::new(self.points.len(), corners)
    }

    /// Flips triangles so that neighbours are wound alike, as far as the surface allows, and closed components face
    /// outwards. Returns how many triangles disagreed with the majority of their component.
    pub fn orient_consistently(&mut self) -> usize {
        let corners = (0..).zip(&self.triangles).flat_map(|(number, triangle)| triangle.map(|corner| (corner, number)));
        let at_vertex: Adjacency<u32> = Adjacency::new(self.points.len(), corners);
        let sides = |[a, b, c]: [u32; 3]| [(a, b), (b, c), (c, a)];
        let mut reached = vec![false; self.triangles.len()];
        let mut dissenters = 0;
        for seed in 0..self.triangles.len() {
            let mut piece = Vec::from_iter((!std::mem::replace(&mut reached[seed], true)).then_some(seed));
            let mut done = 0;
            let mut turned = 0;
            let mut is_closed = true;
            while let Some(&number) = piece.get(done) {
                for (a, b) in sides(self.triangles[number]) {
                    let mut sharers = 0;
                    for other in at_vertex.of(a).iter().map(|&other| other as usize) {
                        let shares = self.triangles[other].contains(&b);
                        sharers += usize::from(shares);
                        if shares && !std::mem::replace(&mut reached[other], true) {
                            if sides(self.triangles[other]).contains(&(a, b)) {
                                self.turn_over(other);
                                turned += 1;
                            }
                            piece.push(other);
                        }
                    }
                    is_closed &= sharers > 1;
                }
                done += 1;
            }
            let volume: f64 = piece.iter().map(|&number| self.volume_under(self.triangles[number])).sum();
            if if is_closed { volume < 0.0 } else { 2 * turned > piece.len() } {
                piece.iter().for_each(|&number| self.turn_over(number));
            }
            dissenters += turned.min(piece.len() - turned);
        }
        dissenters
    }

    pub fn turn_over(&mut self, triangle: usize) {
        self.triangles[triangle].swap(1, 2);
        self.uvs.get_mut(triangle).into_iter().for_each(|uvs| uvs.swap(1, 2));
    }

    /// The total length of the edges that have an odd number of triangles. It is zero for a closed mesh.
    pub fn border_length(&self) -> f64 {
        let mut length = 0.0;
        self.for_each_edge(|MeshEdge { ends: [a, b], facing }| {
            length += (facing.len() % 2) as f64 * self.points[a as usize].distance(self.points[b as usize]);
        });
        length
    }

    pub fn vertex_at(&self, corner: u32) -> u32 {
        self.triangles.as_flattened()[corner as usize]
    }

    /// Visits every edge once, sorted by its two vertex numbers.
    pub fn for_each_edge(&self, mut visit: impl FnMut(MeshEdge)) {
        let sides = self.triangles.iter().flat_map(|&[a, b, c]| [(b, c), (c, a), (a, b)]);
        let by_lower_end = (0..).zip(sides).map(|(facing, (a, b))| (a.min(b), (a.max(b), facing)));
        let spokes: Adjacency<(u32, u32)> = Adjacency::new(self.points.len(), by_lower_end);
        let mut sorted = Vec::new();
        let mut facing = Vec::new();
        for hub in 0..self.points.len() as u32 {
            spokes.of(hub).clone_into(&mut sorted);
            sorted.sort_unstable();
            for same_edge in sorted.chunk_by(|one, other| one.0 == other.0) {
                facing.clear();
                facing.extend(same_edge.iter().map(|&(_, corner)| corner));
                visit(MeshEdge { ends: [hub, same_edge[0].0], facing: &facing });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triangles_that_were_turned_over_are_turned_back() {
        let grid = Mesh::grid([1.0, 1.0], [6, 5]);
        let mut mixed = grid.clone();
        mixed.triangles.iter_mut().skip(1).step_by(3).for_each(|triangle| triangle.swap(1, 2));
        assert_eq!(mixed.orient_consistently(), 13);
        assert_eq!(mixed.triangles, grid.triangles);
    }

    #[test]
    fn a_grid_has_the_edges_that_eulers_formula_gives() {
        let mesh = Mesh::grid([1.0, 2.0], [5, 7]);
        let mut edges = 0;
        let mut border = 0;
        mesh.for_each_edge(|edge| {
            edges += 1;
            border += usize::from(edge.facing.len() == 1);
        });
        assert_eq!(mesh.points.len() + mesh.triangles.len() - edges, 1);
        assert_eq!(border, 2 * (4 + 6));
    }
}
