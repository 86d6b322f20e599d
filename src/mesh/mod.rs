//! Triangle meshes: making them, reading them, and measuring along them.

mod clean;
pub mod geodesic;
mod obj;
mod polygon;
mod topology;

use std::path::Path;

use glam::DVec3;
pub use topology::Adjacency;

use crate::error::{Error, Result};

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Flat in XZ and centred on the origin. The diagonals alternate, or a hanging strip would twist.
    pub fn grid(size: [f64; 2], [columns, rows]: [u32; 2]) -> Self {
        let along = |index: u32, count: u32, length: f64| (f64::from(index) / f64::from(count - 1) - 0.5) * length;
        let points = (0..rows * columns)
            .map(|index| {
                DVec3::new(along(index % columns, columns, size[0]), 0.0, along(index / columns, rows, size[1]))
            })
            .collect();
        let cells = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| (row, column)));
        let triangles = cells.flat_map(|(row, column)| {
            let [a, b, c, d] = [0, 1, columns, columns + 1].map(|offset| row * columns + column + offset);
            if (row + column) % 2 == 0 { [[a, c, d], [a, d, b]] } else { [[a, c, b], [b, c, d]] }
        });
        Self { points, triangles: triangles.collect() }
    }

    /// Reads and cleans a mesh file's text. Whatever the cleaning removed is added to `warnings`.
    pub fn parse(path: &Path, text: &str, weld: bool, warnings: &mut Vec<String>) -> Result<Self> {
        let name = path.display();
        let (read, mut notes) =
            obj::parse(text).map_err(|(line, cause)| Error::Input(format!("{name}:{line}: {cause}")))?;
        let mesh = clean::clean(read, weld, &mut notes);
        if mesh.triangles.is_empty() {
            return Err(Error::Input(format!(
                "{name}: there is no face with any area; export the mesh with its faces"
            )));
        }
        warnings.extend(notes.iter().map(|note| format!("{name}: {note}")));
        Ok(mesh)
    }

    /// Whether the file's name is that of a format which [`Mesh::parse`] reads.
    pub fn is_named_by(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"))
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [DVec3; 3] {
        triangle.map(|corner| self.points[corner as usize])
    }

    pub fn area_of(&self, triangle: [u32; 3]) -> f64 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a).length() / 2.0
    }

    pub fn area(&self) -> f64 {
        self.triangles.iter().map(|&triangle| self.area_of(triangle)).sum()
    }
}
