//! Reads what deforms a scene's mesh colliders, into their meshes' arrays.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use super::Scene;
use crate::error::Result;
use crate::geometry::Rig;
use crate::io::import::Cache;
use crate::scene::collider::FRAMES_A_SECOND;
use crate::scene::{Description, MeshArrays, MeshSource};

impl Scene {
    /// `description` is this scene's, with its mesh files read. Colliders that name the same files share the result.
    pub(super) fn read_animations(&self, description: &mut Description, warnings: &mut Vec<String>) -> Result<()> {
        let mut known = HashMap::<_, (Arc<MeshArrays>, f64)>::new();
        for (nth, (keys, written)) in description.collider.iter_mut().zip(&self.description.collider).enumerate() {
            let (Some(MeshSource::Arrays(arrays)), Some(MeshSource::File(name))) = (&mut keys.mesh, &written.mesh)
            else {
                continue;
            };
            if keys.animation.is_none() && keys.cache.is_none() && !keys.deformable {
                continue;
            }
            let (animated, frames_a_sample) = match known.entry((name, &written.cache)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let mut animated = MeshArrays::clone(arrays);
                    let frames_a_sample = match &written.cache {
                        Some(cache) => {
                            self.read_cache(&format!("collider.{nth}.cache"), cache, name, &mut animated, warnings)?
                        }
                        None => self.read_rig(name, &mut animated, warnings).map(|()| 1.0)?,
                    };
                    entry.insert((animated.into(), frames_a_sample))
                }
            };
            arrays.clone_from(animated);
            if keys.cache.take().is_some() {
                keys.fps = Some(keys.fps.unwrap_or(FRAMES_A_SECOND) / *frames_a_sample);
            }
        }
        Ok(())
    }

    fn read_rig(&self, name: &str, arrays: &mut MeshArrays, warnings: &mut Vec<String>) -> Result<()> {
        let rig = Rig::read(self.files(), name, warnings)?.zip(arrays.file.as_ref());
        arrays.rig = rig.map(|(rig, file)| rig.renumbered(&file.firsts(arrays.positions.len())).into());
        Ok(())
    }

    /// Returns how many frames there are from one of the cache's samples to the next.
    fn read_cache(
        &self,
        key: &str,
        name: &str,
        mesh: &str,
        arrays: &mut MeshArrays,
        warnings: &mut Vec<String>,
    ) -> Result<f64> {
        self.read_file(key, name)?;
        let file = arrays.file.as_ref().expect("a mesh that was read remembers its file");
        let Cache { samples, frames_a_sample } = Cache::read(self.files(), name, mesh, &file.points, warnings)?;
        let firsts = file.firsts(arrays.positions.len());
        let kept = |sample: Vec<[f32; 3]>| firsts.iter().map(|&first| sample[first as usize]).collect();
        arrays.frames = samples.into_iter().map(kept).collect();
        Ok(frames_a_sample)
    }
}
