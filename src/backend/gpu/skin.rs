//! What the passes for air, balloons, seams, carried pins and tearing read and write.

use wgpu::Buffer;

use super::layouts::{self, widen};
use crate::device::Gpu;
use crate::device::shader::{Resources, buffers};
use crate::error::Result;
use crate::kernel::tear::Wish;
use crate::math::Vec3;
use crate::model::tearing::Scar;
use crate::model::{Pool, Tears};

pub struct SkinStorage {
    pub corners: Buffer,
    fans: Buffer,
    areas: Buffer,
    sails: Buffer,
    riders: Buffer,
    balloons: Buffer,
    stitches: Buffer,
    stitched: Buffer,
    frays: Buffer,
    creases: Buffer,
}

impl SkinStorage {
    pub fn new(gpu: &Gpu, pool: &Pool) -> Result<Self> {
        let (fans, slots) = (&pool.skin.fans, pool.area_slots());
        let fans: Vec<u32> = fans.starts[..=slots]
            .iter()
            .map(|start| start + slots as u32 + 1)
            .chain(fans.items.iter().copied())
            .collect();
        let sails = pool.sails.iter().map(|sail| sail.cast::<f32>());
        let sails: Vec<_> = sails
            .map(|sail| layouts::Sail {
                face: sail.face,
                lift: sail.lift,
                skin: sail.skin,
                bluff: sail.bluff,
                scoop: sail.scoop,
            })
            .collect();
        let riders = pool.riders.iter().map(|rider| layouts::Rider {
            position: rider.position.as_vec3().into(),
            slot: rider.slot,
            surface: rider.surface,
            padding: [0; 3],
        });
        let balloons = pool.balloons.iter().map(|balloon| layouts::Balloon {
            slots: [balloon.slots.start, balloon.slots.end],
            volumes: balloon.volumes.map(|volume| volume as f32),
            fray: balloon.fray.unwrap_or(u32::MAX),
            since: balloon.since as f32,
        });
        let (mut stitches, mut stitched) = (Vec::new(), Vec::<u32>::new());
        for stitch in &pool.stitches {
            let members = [stitched.len(), stitched.len() + stitch.slots.len()].map(|at| at as u32);
            stitches.push(layouts::Stitch {
                members,
                open: stitch.open as f32,
                duration: stitch.duration as f32,
                since: stitch.since as f32,
                padding: 0,
            });
            stitched.extend(&stitch.slots);
        }
        let creases = pool.tearing.creases.iter().map(|crease| layouts::Crease {
            rests: crease.rests.map(|rest| rest as f32),
            sides: crease.sides,
            fray: crease.fray,
            mass: crease.mass as f32,
        });
        Ok(Self {
            corners: gpu.storage::<u32>("triangles", pool.skin.corners.len())?,
            fans: gpu.storage_with("triangles", &fans)?,
            areas: gpu.storage::<[f32; 4]>("areas", slots)?,
            sails: gpu.storage_with("sails", &sails)?,
            riders: gpu.storage_with("pins", &riders.collect::<Vec<_>>())?,
            balloons: gpu.storage_with("balloons", &balloons.collect::<Vec<_>>())?,
            stitches: gpu.storage_with("seams", &stitches)?,
            stitched: gpu.storage_with("seams", &stitched)?,
            frays: gpu.storage::<layouts::Fray>("vertices that can tear", pool.tearing.frays.len())?,
            creases: gpu.storage_with("corners that can tear", &creases.collect::<Vec<_>>())?,
        })
    }

    pub fn resources(&self) -> Resources<'_> {
        buffers([
            ("corners", &self.corners),
            ("fans", &self.fans),
            ("areas", &self.areas),
            ("sails", &self.sails),
            ("riders", &self.riders),
            ("balloons", &self.balloons),
            ("stitches", &self.stitches),
            ("stitched", &self.stitched),
            ("frays", &self.frays),
            ("creases", &self.creases),
        ])
    }

    /// `pool` has these tears in it.
    pub fn write(&self, gpu: &Gpu, pool: &Pool, tears: &Tears) {
        let each = pool.tearing.frays.iter().zip(&tears.scars).zip(pool.tearing.torn_bodies(tears));
        let frays = each.map(|((fray, scar), has_torn)| layouts::Fray {
            wish: Default::default(),
            slot: fray.slot,
            limit: fray.limit as f32,
            leader: fray.leader,
            body_has_torn: has_torn.into(),
            born: scar.born,
            is_spent: scar.is_spent.into(),
        });
        gpu.write(&self.frays, 0, &frays.collect::<Vec<_>>());
        gpu.write(&self.corners, 0, &pool.skin.corners);
    }

    /// `pool` is the model's own.
    pub fn read_tears(&self, gpu: &Gpu, pool: &Pool) -> Result<Tears> {
        let corners: Vec<u32> = gpu.read(&self.corners, 0, pool.tearing.creases.len())?;
        let frays: Vec<layouts::Fray> = gpu.read(&self.frays, 0, pool.tearing.frays.len())?;
        Ok(Tears {
            copies: corners.iter().zip(&pool.skin.corners).map(|(now, whole)| (now - whole) as u8).collect(),
            scars: frays.iter().map(|fray| Scar { born: fray.born, is_spent: fray.is_spent != 0 }).collect(),
        })
    }

    pub fn read_areas(&self, gpu: &Gpu, pool: &Pool) -> Result<Vec<Vec3<f64>>> {
        Ok(gpu
            .read(&self.areas, 0, pool.area_slots())?
            .into_iter()
            .map(|[x, y, z, _]: [f32; 4]| widen([x, y, z]))
            .collect())
    }

    pub fn read_wishes(&self, gpu: &Gpu, pool: &Pool) -> Result<Vec<Wish<f64>>> {
        let wishes =
            gpu.read::<layouts::Fray>(&self.frays, 0, pool.tearing.frays.len())?.into_iter().map(|fray| fray.wish);
        Ok(wishes
            .map(|wish| Wish {
                strain: wish.strain.into(),
                span: widen(wish.span),
                slot: wish.slot,
                leaving: wish.leaving,
            })
            .collect())
    }
}
