//! Writes point caches (PC2). A cache has a point for each vertex of a cloth's mesh file, in that file's order, units
//! and axes, so that it plays on the file itself.

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::file::refusal;
use super::materials::{one_word, unique};
use super::spool::Spool;
use super::{Output, View};
use crate::error::Result;
use crate::world::Model;

/// The caches of one `--out`: one for each cloth that came from a mesh file.
pub struct Caches {
    path: PathBuf,
    caches: Vec<Cache>,
    samples: u32,
}

struct Cache {
    cloth: String,
    points: usize,
    output: Output,
    data: Spool,
}

/// Each cloth that gets a cache, by its body's number, with its cache's path: `F.pc2`, or `F_NAME.pc2` if there are several.
pub fn paths(path: &Path, model: &Model) -> Vec<(usize, PathBuf)> {
    let cloths = Vec::from_iter((0..model.bodies.len()).filter(|&body| model.bodies[body].mesh().file.is_some()));
    let mut taken = Vec::new();
    let mut own_path = |body: usize| {
        // Some file systems ignore letter case.
        let name = unique(one_word(&model.bodies[body].name), |name| taken.contains(&name.to_lowercase()));
        taken.push(name.to_lowercase());
        let mut file = path.file_stem().unwrap_or_default().to_owned();
        file.push(format!("_{name}.pc2"));
        path.with_file_name(file)
    };
    cloths.iter().map(|&body| (body, if cloths.len() == 1 { path.into() } else { own_path(body) })).collect()
}

impl Caches {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), caches: Vec::new(), samples: 0 }
    }

    /// Opens a file for each cloth, and returns their paths.
    pub fn open(&mut self, model: &Model) -> Result<Vec<PathBuf>> {
        let paths = paths(&self.path, model);
        if paths.is_empty() {
            let why = "a point cache plays on a mesh file, and no cloth here came from one; write a .usda or a .glb";
            return Err(refusal(&self.path, why));
        }
        for (body, path) in &paths {
            let body = &model.bodies[*body];
            let points = body.mesh().file.as_ref().map_or(0, |file| file.points.len());
            self.caches.push(Cache {
                cloth: body.name.clone(),
                points,
                output: Output::create(path)?,
                data: Spool::default(),
            });
        }
        Ok(paths.into_iter().map(|(_, path)| path).collect())
    }

    /// Adds a sample. Where a vertex has been torn or cut, its point follows the piece that kept its index.
    pub fn add(&mut self, view: &View) -> Result<()> {
        let bodies = &view.simulation.model().bodies;
        for cache in &mut self.caches {
            let number = bodies.iter().position(|body| body.name == cache.cloth);
            let file = number.and_then(|number| bodies[number].mesh().file.as_deref());
            let Some((number, file)) = number.zip(file.filter(|file| file.points.len() == cache.points)) else {
                let why =
                    format!("`{}` is removed or changes its mesh at {:.2} s; write a .usda", cache.cloth, view.time());
                return Err(refusal(&self.path, &why));
            };
            let file_from_world = bodies[number].mesh().world_from_file.inverse();
            let mut positions = Vec::new();
            view.visit(number, |sample| {
                positions.push(file_from_world.transform_point3(DVec3::from(sample.position)));
                Ok(())
            })?;
            for (&unmoved, vertex) in file.points.iter().zip(&file.vertices) {
                let point = vertex.map_or(unmoved, |vertex| positions[vertex as usize]).as_vec3().to_array();
                cache
                    .data
                    .add(point.map(f32::to_le_bytes).as_flattened())
                    .map_err(|error| cache.output.blame(error))?;
            }
        }
        self.samples += 1;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        for Cache { points, output, data, .. } in self.caches {
            // The version, the number of points, the first frame, the frames a sample and the number of samples.
            let fields = [1, points as u32, 0_f32.to_bits(), 1_f32.to_bits(), self.samples].map(u32::to_le_bytes);
            data.finish(&[b"POINTCACHE2\0", fields.as_flattened()].concat(), output)?;
        }
        Ok(())
    }
}
