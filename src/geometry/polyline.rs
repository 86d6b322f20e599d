//! Orders a set of vertices into a path along a mesh's edges, such as the border of a panel.

use std::collections::{BTreeMap, BTreeSet};

/// A path along a mesh's edges, as its vertices in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Polyline {
    pub vertices: Vec<u32>,
    /// Whether the last vertex is joined to the first.
    pub is_closed: bool,
}

impl Polyline {
    /// The line that the edges of `triangles` make through all of `vertices`. None if they branch, or fall into pieces.
    pub fn through(vertices: &BTreeSet<u32>, triangles: &[[u32; 3]]) -> Option<Self> {
        let mut triangles_on_edge: BTreeMap<[u32; 2], u32> = BTreeMap::new();
        for [a, b] in directed_edges(triangles).filter(|ends| ends.iter().all(|end| vertices.contains(end))) {
            *triangles_on_edge.entry([a.min(b), a.max(b)]).or_default() += 1;
        }
        // Try border edges alone first: where a border turns a corner, an inner edge may cut across it.
        let border = triangles_on_edge.iter().filter(|(_, count)| **count == 1).map(|(ends, _)| ends);
        Self::along(vertices, border).or_else(|| Self::along(vertices, triangles_on_edge.keys()))
    }

    fn along<'a>(vertices: &BTreeSet<u32>, edges: impl Iterator<Item = &'a [u32; 2]>) -> Option<Self> {
        let mut neighbours: BTreeMap<u32, Vec<u32>> = vertices.iter().map(|&vertex| (vertex, Vec::new())).collect();
        for &[a, b] in edges {
            neighbours.get_mut(&a)?.push(b);
            neighbours.get_mut(&b)?.push(a);
        }
        if neighbours.values().any(|list| list.len() > 2) {
            return None;
        }
        let end = neighbours.iter().find(|(_, list)| list.len() < 2).map(|(&vertex, _)| vertex);
        let mut next = end.or(vertices.first().copied());
        let mut line = Self { vertices: Vec::new(), is_closed: end.is_none() };
        while let Some(vertex) = next {
            line.vertices.push(vertex);
            next = neighbours.remove(&vertex)?.into_iter().find(|other| neighbours.contains_key(other));
        }
        neighbours.is_empty().then_some(line)
    }

    /// 1 for a border that runs the way that its triangles are wound, −1 for one that runs against it, and 0 for a line
    /// that has triangles on both sides.
    pub fn winding(&self, triangles: &[[u32; 3]]) -> f64 {
        let steps: BTreeSet<[u32; 2]> = self.vertices.windows(2).map(|pair| [pair[0], pair[1]]).collect();
        let votes = directed_edges(triangles)
            .map(|[a, b]| f64::from(steps.contains(&[a, b])) - f64::from(steps.contains(&[b, a])));
        votes.sum::<f64>() / steps.len().max(1) as f64
    }
}

fn directed_edges(triangles: &[[u32; 3]]) -> impl Iterator<Item = [u32; 2]> {
    triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Mesh;

    fn through(vertices: &[u32]) -> Option<Polyline> {
        Polyline::through(&vertices.iter().copied().collect(), &Mesh::grid([1.0; 2], [3; 2]).triangles)
    }

    #[test]
    fn a_border_is_followed_round_its_corners() {
        assert_eq!(through(&[0, 1, 2, 3, 6]), Some(Polyline { vertices: vec![2, 1, 0, 3, 6], is_closed: false }));
        let rim = through(&[0, 1, 2, 3, 5, 6, 7, 8]).unwrap();
        assert_eq!(rim, Polyline { vertices: vec![0, 1, 2, 5, 8, 7, 6, 3], is_closed: true });
    }

    #[test]
    fn an_inner_line_is_a_line_but_a_region_and_scattered_vertices_are_not() {
        assert_eq!(through(&[1, 4, 7]).unwrap().vertices, [1, 4, 7]);
        assert_eq!(through(&[0, 1, 2, 3, 4, 5]), None);
        assert_eq!(through(&[0, 8]), None);
    }
}
