//! Walks a glTF file's node hierarchy, to find which nodes are shown and their world transforms.

use glam::{DMat4, DQuat, DVec3, Mat4, Quat, Vec4};

use super::Document;
use super::buffers::Buffers;
use super::document::{Node, item};

/// The visibility, world transforms and inherited names of a file's nodes.
pub struct Hierarchy {
    /// The nodes that are shown, depth first.
    pub shown: Vec<usize>,
    /// How many nodes of the scene have a mesh, and are hidden.
    pub hidden_meshes: usize,
    /// The transform of every node in the file, since a joint may be outside the scene.
    pub world_from_node: Vec<DMat4>,
    /// Each node with its parent, which comes before it.
    pub descent: Vec<(usize, Option<usize>)>,
    /// For each node, its nearest ancestor that has a name.
    named_above: Vec<Option<usize>>,
    /// For each node, how many of it and its ancestors have names. Each name becomes a vertex group.
    pub names_over: Vec<u64>,
}

impl Hierarchy {
    pub fn of(document: &Document) -> Result<Self, String> {
        let nodes = &document.nodes;
        let mut has_parent = vec![false; nodes.len()];
        for &child in nodes.iter().flat_map(|node| &node.children) {
            item(nodes, child, "node")?;
            has_parent[child] = true;
        }
        let roots: Vec<usize> = (0..nodes.len()).filter(|&node| !has_parent[node]).collect();
        // A file with no scene is a library of nodes, and modelling tools import all of them.
        let scene = match document.scenes.is_empty() {
            true => &roots,
            false => &item(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes,
        };

        let mut hierarchy = Self {
            shown: Vec::new(),
            hidden_meshes: 0,
            world_from_node: vec![DMat4::IDENTITY; nodes.len()],
            descent: Vec::new(),
            named_above: vec![None; nodes.len()],
            names_over: vec![0; nodes.len()],
        };
        let mut is_seen = vec![false; nodes.len()];
        let mut is_hidden = vec![false; nodes.len()];
        for (tops, is_in_scene) in [(scene, true), (&roots, false)] {
            let mut waiting: Vec<(usize, Option<usize>)> = tops.iter().rev().map(|&top| (top, None)).collect();
            while let Some((index, parent)) = waiting.pop() {
                let node = item(nodes, index, "node")?;
                match std::mem::replace(&mut is_seen[index], true) {
                    true if is_in_scene => {
                        return Err(format!("node {index} is in the scene twice; export the file again"));
                    }
                    true => continue,
                    false => hierarchy.place(nodes, index, parent),
                }
                let hides = node.extensions.visibility.as_ref().is_some_and(|own| own.visible == Some(false));
                is_hidden[index] = hides || parent.is_some_and(|parent| is_hidden[parent]);
                if is_in_scene && is_hidden[index] {
                    hierarchy.hidden_meshes += usize::from(node.mesh.is_some());
                } else if is_in_scene {
                    hierarchy.shown.push(index);
                }
                waiting.extend(node.children.iter().rev().map(|&child| (child, Some(index))));
            }
        }
        Ok(hierarchy)
    }

    /// Computes a node's transform and names from its parent's, which must have been placed already.
    fn place(&mut self, nodes: &[Node], index: usize, parent: Option<usize>) {
        self.descent.push((index, parent));
        self.world_from_node[index] = parent_from_local(&nodes[index]);
        self.names_over[index] = nodes[index].name.is_some().into();
        if let Some(parent) = parent {
            self.world_from_node[index] = self.world_from_node[parent] * self.world_from_node[index];
            self.names_over[index] += self.names_over[parent];
            self.named_above[index] = nodes[parent].name.as_ref().map(|_| parent).or(self.named_above[parent]);
        }
    }

    /// The names of a node and of its ancestors.
    pub fn names<'a>(&self, nodes: &'a [Node], index: usize) -> impl Iterator<Item = &'a str> {
        let upwards = std::iter::successors(Some(index), |&node| self.named_above[node]);
        upwards.filter_map(|node| nodes[node].name.as_deref())
    }
}

/// A node's local transform. It is computed in f32, as the exporter's was, so that vertices which coincided there
/// coincide here too and are welded.
fn parent_from_local(node: &Node) -> DMat4 {
    let composed = || {
        let rotation = node.rotation.map_or(Quat::IDENTITY, |parts| Quat::from_vec4(Vec4::from(parts)));
        Mat4::from_scale_rotation_translation(node.scale.unwrap_or([1.0; 3]).into(), rotation, node.translation.into())
    };
    node.matrix.as_ref().map_or_else(composed, Mat4::from_cols_array).as_dmat4()
}

/// How many copies of its mesh a node shows: one, unless it has `EXT_mesh_gpu_instancing`.
pub fn instance_count(node: &Node, buffers: &Buffers) -> Result<usize, String> {
    let first = node.extensions.instancing.as_ref().and_then(|instancing| instancing.attributes.values().next());
    first.map_or(Ok(1), |&accessor| Ok(buffers.accessor(accessor)?.count))
}

/// The transform of each copy of a node's mesh, in the node's own space.
pub fn instances(node: &Node, buffers: &Buffers) -> Result<impl Iterator<Item = DMat4>, String> {
    let count = instance_count(node, buffers)?;
    let accessor = |name: &str| node.extensions.instancing.as_ref()?.attributes.get(name).copied();
    let translations = accessor("TRANSLATION").map(|accessor| buffers.read(accessor, count)).transpose()?;
    let rotations = accessor("ROTATION").map(|accessor| buffers.read(accessor, count)).transpose()?;
    let scales = accessor("SCALE").map(|accessor| buffers.read(accessor, count)).transpose()?;
    Ok((0..count).map(move |nth| {
        DMat4::from_scale_rotation_translation(
            scales.as_ref().map_or(DVec3::ONE, |all| all[nth].into()),
            // A quantised quaternion is not exactly of unit length.
            rotations.as_ref().map_or(DQuat::IDENTITY, |all| DQuat::from_array(all[nth]).normalize()),
            translations.as_ref().map_or(DVec3::ZERO, |all| all[nth].into()),
        )
    }))
}
