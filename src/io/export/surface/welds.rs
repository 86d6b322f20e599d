//! Makes one surface of cloths that are sewn together, with one vertex for each stitch that has closed.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::Vec3;

use super::{Corner, Surface};
use crate::world::Model;

/// A stitch counts as closed when its vertices are within this many metres, and within this share of a triangle's side.
const WIDEST_GAP: f64 = 0.005;
const SHARE_OF_A_SIDE: f64 = 0.25;

/// The stitches that were closed in the first frame that was written with this, each by its first vertex's cloth and
/// index. An animation welds only those, so that its mesh stays the same.
#[derive(Default)]
pub struct ClosedStitches(Option<HashSet<(String, u32)>>);

/// A vertex of one of the cloths: that cloth's place among them, and the vertex's index.
type Member = (usize, u32);

pub fn weld(cloths: Vec<Surface>, model: &Model, closed: &mut ClosedStitches) -> Vec<Surface> {
    let mut stitches = stitches(&cloths, model);
    let named = |stitch: &Vec<Member>| (cloths[stitch[0].0].name.clone(), stitch[0].1);
    let is_closed = |stitch: &&Vec<Member>| {
        let vertex = |&(cloth, index): &Member| cloths[cloth].vertices[index as usize];
        let mesh = model.bodies[vertex(&stitch[0]).particle.0].mesh();
        let most = WIDEST_GAP.min(SHARE_OF_A_SIDE * (2.0 * mesh.area / mesh.triangles.len() as f64).sqrt());
        stitch.iter().all(|member| vertex(member).position.distance(vertex(&stitch[0]).position) <= most)
    };
    let closed = closed.0.get_or_insert_with(|| stitches.iter().filter(is_closed).map(named).collect());
    stitches.retain(|stitch| closed.contains(&named(stitch)));
    if stitches.is_empty() {
        return cloths;
    }
    let leaders = stitches.iter().flat_map(|stitch| stitch.iter().map(|&member| (member, stitch[0]))).collect();
    let pieces = pieces(&cloths, &leaders);
    pieces.iter().map(|piece| merge(&cloths, piece, &leaders)).collect()
}

/// The vertices of each stitch, in order.
fn stitches(cloths: &[Surface], model: &Model) -> Vec<Vec<Member>> {
    let mut members = HashMap::new();
    for (nth, cloth) in cloths.iter().enumerate().filter(|_| !model.coupled.stitches.is_empty()) {
        let body = &model.bodies[cloth.vertices[0].particle.0];
        let slot = |index: u32| body.coupled_slots().start + body.slot(index.into());
        members.extend((0..body.slots).map(|index| (slot(index), (nth, index))));
    }
    let sorted = |slots: &[u32]| {
        let mut stitch = Vec::from_iter(slots.iter().map(|slot| members[slot]));
        stitch.sort_unstable();
        stitch
    };
    model.coupled.stitches.iter().map(|stitch| sorted(&stitch.slots)).collect()
}

/// The sets of cloths that stitches join. Each cloth comes with whether it must be turned over, to face as the first does.
fn pieces(cloths: &[Surface], leaders: &BTreeMap<Member, Member>) -> Vec<BTreeMap<usize, bool>> {
    // For each two cloths that are joined, how many more of their shared edges run the same way than run opposite ways.
    let mut clashes = vec![BTreeMap::<usize, i64>::new(); cloths.len()];
    let mut count = |one: usize, other: usize, vote: i64| {
        *clashes[one].entry(other).or_default() += vote;
        *clashes[other].entry(one).or_default() += vote;
    };
    leaders.iter().for_each(|(member, leader)| count(member.0, leader.0, 0));
    let mut edges = HashMap::new();
    for (nth, cloth) in cloths.iter().enumerate() {
        for corners in cloth.faces.iter().map(|face| cloth.corners_of(face)) {
            let leader = |at: usize| leaders.get(&(nth, corners[at % corners.len()].vertex));
            for (from, to) in (0..corners.len()).filter_map(|at| leader(at).zip(leader(at + 1))).filter(|(a, b)| a != b)
            {
                if let Some((other, rises)) = edges.insert((from.min(to), from.max(to)), (nth, from < to)) {
                    count(nth, other, if rises == (from < to) { 1 } else { -1 });
                }
            }
        }
    }
    let mut is_reached = vec![false; cloths.len()];
    let mut pieces = Vec::new();
    for seed in 0..cloths.len() {
        let mut piece = BTreeMap::new();
        let mut waiting = vec![(seed, false)];
        while let Some((cloth, is_turned)) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[cloth], true) {
                piece.insert(cloth, is_turned);
                waiting.extend(clashes[cloth].iter().map(|(&other, &votes)| (other, is_turned != (votes > 0))));
            }
        }
        pieces.extend((!piece.is_empty()).then_some(piece));
    }
    pieces
}

fn merge(cloths: &[Surface], piece: &BTreeMap<usize, bool>, leaders: &BTreeMap<Member, Member>) -> Surface {
    let first = &cloths[*piece.keys().next().expect("a piece has a cloth")];
    let mut whole = Surface { name: first.name.clone(), color: first.color, ..Surface::default() };
    let mut number_of_leader = HashMap::new();
    for (&nth, &is_turned) in piece {
        let cloth = &cloths[nth];
        let mut numbers = Vec::with_capacity(cloth.vertices.len());
        for (index, &vertex) in (0..).zip(&cloth.vertices) {
            let next = whole.vertices.len() as u32;
            let number =
                leaders.get(&(nth, index)).map_or(next, |leader| *number_of_leader.entry(leader).or_insert(next));
            whole.vertices.extend((number == next).then_some(vertex));
            numbers.push(number);
        }
        whole.panels.extend((piece.len() > 1).then(|| (cloth.name.clone(), whole.faces.len())));
        let renumbered = |corner: &Corner| {
            // The panels' own normals would show the seam as a crease, so there they are left to be smoothed.
            let is_sewn = leaders.contains_key(&(nth, corner.vertex));
            let normal = if is_sewn { Vec3::ZERO } else { corner.normal * if is_turned { -1.0 } else { 1.0 } };
            Corner { vertex: numbers[corner.vertex as usize], uv: corner.uv, normal }
        };
        for face in &cloth.faces {
            // Where a seam gathers, neighbours share a stitch, and the edge between them goes.
            let mut corners = Vec::from_iter(cloth.corners_of(face).iter().map(renumbered));
            corners.dedup_by_key(|corner| corner.vertex);
            let first = corners[0].vertex;
            corners.pop_if(|last| last.vertex == first);
            if corners.len() >= 3 {
                if is_turned {
                    corners[1..].reverse();
                }
                whole.add_face(corners, whole.materials.len() + face.material);
            }
        }
        whole.materials.extend_from_slice(&cloth.materials);
        whole.has_uvs |= cloth.has_uvs;
        whole.has_normals |= cloth.has_normals;
        whole.has_materials |= cloth.has_materials;
    }
    whole
}
