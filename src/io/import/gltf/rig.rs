//! Reads what a glTF file's animations need: its nodes, skins and morph targets, and the clips themselves.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DAffine3, DMat4, DVec3, DVec4, Mat4, Vec3, Vec4};
use serde::Deserialize;

use super::buffers::Buffers;
use super::document::{Node, item};
use super::nodes::{self, Hierarchy};
use super::primitive::{Reader, Size};
use super::skin;
use crate::geometry::clip::{Channel, Clip, Interpolation, Property, rotation_of};
use crate::geometry::rig::{Joint, MorphTarget, RigNode, Transform};
use crate::geometry::{Adjacency, Rig};
use crate::memory;

#[derive(Deserialize)]
struct Animation {
    name: Option<String>,
    channels: Vec<AnimationChannel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct AnimationChannel {
    sampler: usize,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: String,
}

#[derive(Deserialize)]
struct Sampler {
    input: usize,
    output: usize,
    interpolation: Option<String>,
}

/// A rig as it is read. Its vertices are in the order in which the mesh was read.
struct Rigging<'a> {
    buffers: &'a Buffers<'a>,
    rig: Rig,
    /// The rig's number for each node of the file.
    numbers: HashMap<usize, usize>,
    influences: Vec<(u32, (u32, f32))>,
    /// The rig's joints for each skin of the file, and its morph targets for each node.
    skins: HashMap<usize, Range<usize>>,
    targets: HashMap<usize, Range<usize>>,
    /// The channels that set something else than a node's transform or weights.
    ignored: usize,
}

/// The rig, and how many channels were ignored.
pub fn read<'a>(hierarchy: &Hierarchy, buffers: &'a Buffers<'a>) -> Result<(Rig, usize), String> {
    let document = buffers.document;
    let numbers: HashMap<_, _> = hierarchy.descent.iter().map(|&(index, _)| index).zip(0..).collect();
    let each = hierarchy.descent.iter();
    let nodes = each.map(|&(index, parent)| rig_node(&document.nodes[index], parent.map(|parent| numbers[&parent])));
    let rig = Rig { nodes: nodes.collect(), ..Rig::default() };
    let (influences, skins, targets) = Default::default();
    let mut rigging = Rigging { buffers, rig, numbers, influences, skins, targets, ignored: 0 };
    for &index in &hierarchy.shown {
        let Some(mesh) = document.nodes[index].mesh else { continue };
        rigging.add_mesh(index, mesh).map_err(|cause| format!("mesh {mesh}: {cause}"))?;
    }
    for (number, animation) in document.animations.as_array().into_iter().flatten().enumerate() {
        let animation = Animation::deserialize(animation).map_err(|error| error.to_string());
        let clip = animation.and_then(|animation| rigging.clip(animation));
        rigging.rig.clips.push(clip.map_err(|cause| format!("animation {number}: {cause}"))?);
    }
    let influences = Adjacency::new(rigging.rig.points.len(), rigging.influences.iter().copied());
    Ok((Rig { influences, ..rigging.rig }, rigging.ignored))
}

fn rig_node(node: &Node, parent: Option<usize>) -> RigNode {
    if let Some(matrix) = &node.matrix {
        let fixed = DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
        return RigNode { fixed, ..RigNode::at(parent, DVec3::ZERO) };
    }
    let rest = Transform {
        translation: Vec3::from(node.translation).as_dvec3(),
        rotation: rotation_of(node.rotation.map_or(DVec4::W, |parts| Vec4::from(parts).as_dvec4())),
        scale: node.scale.map_or(DVec3::ONE, |parts| Vec3::from(parts).as_dvec3()),
    };
    RigNode { parent, fixed: DAffine3::IDENTITY, rest }
}

impl Rigging<'_> {
    fn number_of(&self, node: usize) -> Result<usize, String> {
        item(&self.buffers.document.nodes, node, "node")?;
        self.numbers
            .get(&node)
            .copied()
            .ok_or_else(|| format!("node {node} is its own ancestor; export the file again"))
    }

    fn add_joint(&mut self, node: usize, node_from_bind: DMat4) -> Result<u32, String> {
        let joint = Joint { node: self.number_of(node)?, node_from_bind: DAffine3::from_mat4(node_from_bind) };
        self.rig.joints.push(joint);
        Ok(self.rig.joints.len() as u32 - 1)
    }

    fn joints_of(&mut self, index: usize) -> Result<Range<usize>, String> {
        if !self.skins.contains_key(&index) {
            let skin = item(&self.buffers.document.skins, index, "skin")?;
            let first = self.rig.joints.len();
            for (&node, matrix) in skin.joints.iter().zip(skin::inverse_bind_matrices(skin, self.buffers)?) {
                self.add_joint(node, matrix)?;
            }
            self.rig.skin_joints.extend(first..self.rig.joints.len());
            self.skins.insert(index, first..self.rig.joints.len());
        }
        Ok(self.skins[&index].clone())
    }

    fn add_mesh(&mut self, index: usize, mesh: usize) -> Result<(), String> {
        let buffers = self.buffers;
        let node = &buffers.document.nodes[index];
        let mesh = item(&buffers.document.meshes, mesh, "mesh")?;
        let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
        let first_target = self.rig.targets.len();
        let count = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        let target = |nth| MorphTarget { rest_weight: weights.get(nth).copied().unwrap_or(0.0), shifts: Vec::new() };
        self.rig.targets.extend((0..count).map(target));
        self.targets.insert(index, first_target..first_target + count);

        for node_from_instance in nodes::instances(node, buffers)? {
            let own_joint = self.add_joint(index, node_from_instance)?;
            for primitive in &mesh.primitives {
                let Some(size) = Size::of(primitive, buffers)? else { continue };
                let reader = Reader::new(primitive, size, buffers)?;
                let points = reader.points(&[])?;
                let first = self.rig.points.len() as u32;
                self.rig.points.extend(points.iter().map(|point| point.as_vec3()));
                for (target, own) in primitive.targets.iter().zip(&mut self.rig.targets[first_target..]) {
                    let Some(&accessor) = target.get("POSITION") else { continue };
                    let shifts = buffers.read(accessor, points.len())?.into_iter().map(|by| DVec3::from(by).as_vec3());
                    own.shifts.extend((first..).zip(shifts).filter(|&(_, shift)| shift != Vec3::ZERO));
                }
                let sets = if node.skin.is_some() { skin::influences(&reader)? } else { Vec::new() };
                let joints = node.skin.filter(|_| !sets.is_empty()).map(|skin| self.joints_of(skin)).transpose()?;
                for (vertex, nth) in (first..).zip(0..points.len()) {
                    let Some(joints) = &joints else {
                        self.influences.push((vertex, (own_joint, 1.0)));
                        continue;
                    };
                    for (joint, weight) in skin::weighted_joints(&sets, nth, joints.len())? {
                        self.influences.push((vertex, ((joints.start + joint) as u32, weight as f32)));
                    }
                }
            }
        }
        Ok(())
    }

    fn clip(&mut self, Animation { name, channels, samplers }: Animation) -> Result<Clip, String> {
        let mut clip = Clip { name, ..Clip::default() };
        for AnimationChannel { sampler, target } in channels {
            let sampler = item(&samplers, sampler, "sampler")?;
            let Some((node, path @ ("translation" | "rotation" | "scale" | "weights"))) =
                target.node.zip(Some(target.path.as_str()))
            else {
                self.ignored += 1;
                continue;
            };
            let (interpolation, values_a_key) = match sampler.interpolation.as_deref().unwrap_or("LINEAR") {
                "STEP" => (Interpolation::Step, 1),
                "LINEAR" => (Interpolation::Linear, 1),
                "CUBICSPLINE" => (Interpolation::CubicSpline, 3),
                other => return Err(format!("glTF has no interpolation `{other}`; export the file again")),
            };
            let times = self.times(sampler.input)?;
            let count = values_a_key * times.len();
            let mut add = |property, values| {
                clip.channels.push(Channel { property, interpolation, times: times.clone(), values });
            };
            let number = self.number_of(node)?;
            match path {
                "translation" => add(Property::Translation(number), self.values::<3>(sampler.output, count)?),
                "rotation" => add(Property::Rotation(number), self.values::<4>(sampler.output, count)?),
                "scale" => add(Property::Scale(number), self.values::<3>(sampler.output, count)?),
                _ => {
                    let targets = self.targets.get(&node).cloned().unwrap_or_default();
                    let all = self.values::<1>(sampler.output, count * targets.len())?;
                    for (nth, target) in targets.clone().enumerate() {
                        add(Property::Weight(target), all.iter().copied().skip(nth).step_by(targets.len()).collect());
                    }
                }
            }
        }
        Ok(clip)
    }

    fn times(&self, accessor: usize) -> Result<Vec<f64>, String> {
        let keys = self.values::<1>(accessor, self.buffers.accessor(accessor)?.count)?;
        let times = Vec::from_iter(keys.iter().map(|key| key.x));
        if times.is_empty() || !times.is_sorted() {
            return Err(format!("accessor {accessor} must hold one time or more, in order; export the file again"));
        }
        Ok(times)
    }

    fn values<const N: usize>(&self, accessor: usize, count: usize) -> Result<Vec<DVec4>, String> {
        // An accessor with no data can claim any count.
        if self.buffers.accessor(accessor)?.buffer_view.is_none() {
            memory::require(count as u64, 4 * size_of::<DVec4>() as u64, "keyframes")?;
        }
        let padded = |value: [f64; N]| DVec4::from(std::array::from_fn(|nth| value.get(nth).copied().unwrap_or(0.0)));
        let values = Vec::from_iter(self.buffers.read(accessor, count)?.into_iter().map(padded));
        if !values.iter().all(|value| value.is_finite()) {
            return Err(format!("accessor {accessor} has a number that is not finite; export the file again"));
        }
        Ok(values)
    }
}
