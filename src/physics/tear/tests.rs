//! Checks the WGSL for tearing against its Rust.

use super::kernel::{COPIES, DETACHED_STRAIN, ProposedSplit, yields_to};
use super::{NO_TEAR_LIMIT, gpu};
use crate::compute::device::shader::wgsl;
use crate::solver::gpu::testing::*;

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    assert_matches_rust(&[gpu::STRAIN], gpu::LAYOUTS, &named![DETACHED_STRAIN, NO_TEAR_LIMIT, COPIES]);
}

#[test]
fn the_wgsl_kernels_agree_with_rust() {
    let wgsl = "put(vec3(f32(yields_to(ProposedSplit(v(0u), s(0u), 1u, 1u), ProposedSplit(v(1u), s(1u), 2u, key % 4u), v(2u)))));";
    assert_twins(wgsl!["tear/kernel"], wgsl, |case| {
        let proposed_split = |n, leaving| ProposedSplit { span: case.v(n), strain: case.s(n), slot: n + 1, leaving };
        [all(yields_to(&proposed_split(0, 1), &proposed_split(1, case.key % 4), case.v(2)).into())]
    });
}

#[test]
fn the_pieces_of_a_torn_vertex_share_its_painted_mass() {
    use crate::scene::{Cloth, Description, Maps, MeshArrays};
    use crate::world::{Alterations, Model};

    let mesh = MeshArrays {
        positions: vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1.0], [0.0, 0.0, 1.0]],
        triangles: vec![[0, 2, 1], [0, 3, 2]],
        attributes: [("weight".into(), vec![1.0, 7.0, 1.0, 1.0])].into(),
        ..MeshArrays::default()
    };
    let maps = Some(Maps { density: Some("weight".into()), ..Maps::default() });
    let cloth = Cloth { mesh: Some(mesh.into()), density: Some(6.0), tear_strain: Some(0.1), maps, ..Cloth::default() };
    let scene = Description { cloth: vec![cloth], ..Description::default() };
    let model = Model::build(&scene, &Alterations::default(), None).unwrap();
    let mut tears = model.coupled.tearing.whole();
    tears.records[0].born[0] = 1;
    tears.copies[3] = 1;

    // Each piece has a third of a triangle of 0.5 m², at 6 kg/m² times the mean of that triangle's weights.
    let slot = model.coupled.tearing.candidates[0].slot as usize;
    let pieces = &model.coupled.weights_after(&tears)[slot..slot + 2];
    assert_eq!([pieces[0].mass, pieces[1].mass, model.bodies[0].weight(0).mass], [3.0, 1.0, 4.0]);
}
