//! Tests of the glTF reader, on files built here and on samples from real tools.

use base64::Engine;
use glam::DVec3;
use meshoptimizer_rs::{Workspace, codec};
use serde_json::{Value, json};

use crate::geometry::Mesh;
use crate::io::import::tests::parse;

const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
const QUARTER_TURN_ABOUT_Z: [f64; 4] = [0.0, 0.0, std::f64::consts::FRAC_1_SQRT_2, std::f64::consts::FRAC_1_SQRT_2];
const I8: u32 = 5120;
const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
const F32: u32 = 5126;

const SLEEVE: &[u8] = include_bytes!("../../../../tests/samples/gltf/sleeve.glb");
const COMPRESSED_SLEEVES: [&[u8]; 3] = [
    include_bytes!("../../../../tests/samples/gltf/sleeve_ext_meshopt.glb"),
    include_bytes!("../../../../tests/samples/gltf/sleeve_khr_meshopt.glb"),
    include_bytes!("../../../../tests/samples/gltf/sleeve_draco.glb"),
];
const DRACO_GRID: &[u8] = include_bytes!("../../../../tests/samples/gltf/grid_draco.glb");

/// A glTF file that a test builds. It starts as one node with one triangle, which faces +Z.
struct File(Value);

impl File {
    fn new() -> Self {
        let mut file = Self(json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [], "bufferViews": [], "buffers": [],
        }));
        file.floats("VEC3", 3, &TRIANGLE);
        file
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.0[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn buffer(&mut self, bytes: &[u8]) -> usize {
        let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
        self.push("buffers", json!({ "uri": uri, "byteLength": bytes.len() }))
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let buffer = self.buffer(bytes);
        self.push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }))
    }

    fn accessor(&mut self, kind: &str, count: usize, component: u32, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "type": kind, "count": count, "componentType": component }))
    }

    fn fractions(&mut self, kind: &str, count: usize, component: u32, bytes: &[u8]) -> usize {
        let accessor = self.accessor(kind, count, component, bytes);
        self.0["accessors"][accessor]["normalized"] = true.into();
        accessor
    }

    fn floats(&mut self, kind: &str, count: usize, numbers: &[f32]) -> usize {
        self.accessor(kind, count, F32, bytemuck::cast_slice(numbers))
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.0["meshes"][0]["primitives"][0]
    }

    fn set(&mut self, attribute: &str, accessor: usize) {
        self.primitive()["attributes"][attribute] = accessor.into();
    }

    /// Adds a set of joints, with the same four for each vertex and their weights in 255ths.
    fn bind(&mut self, set: usize, joints: [u8; 4], weights: [u8; 4]) {
        let joints = self.accessor("VEC4", 3, U8, &joints.repeat(3));
        let weights = self.fractions("VEC4", 3, U8, &weights.repeat(3));
        self.set(&format!("JOINTS_{set}"), joints);
        self.set(&format!("WEIGHTS_{set}"), weights);
    }

    /// Replaces an accessor's view with a compressed one, whose fallback buffer has no data.
    fn compress(&mut self, accessor: usize, bytes: &[u8], mut meshopt: Value) {
        let length = meshopt["count"].as_u64().unwrap() * meshopt["byteStride"].as_u64().unwrap();
        let fallback = self.push("buffers", json!({ "byteLength": length }));
        meshopt["buffer"] = self.buffer(bytes).into();
        meshopt["byteLength"] = bytes.len().into();
        let view = json!({
            "buffer": fallback, "byteLength": length, "byteStride": meshopt["byteStride"],
            "extensions": { "KHR_meshopt_compression": meshopt },
        });
        self.0["accessors"][accessor]["bufferView"] = self.push("bufferViews", view).into();
    }

    fn parse(&self) -> Result<(Mesh, String), String> {
        parse("a.gltf", self.0.to_string())
    }

    fn mesh(&self) -> Mesh {
        self.parse().unwrap().0
    }

    #[track_caller]
    fn assert_points(&self, wanted: &[[f64; 3]]) {
        let points = self.mesh().points;
        let is_near = |(got, wanted): (&DVec3, &[f64; 3])| got.distance((*wanted).into()) < 1e-4;
        assert!(points.len() == wanted.len() && points.iter().zip(wanted).all(is_near), "{points:?}");
    }

    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        let said = self.parse().unwrap_err();
        assert!(said.starts_with("a.gltf") && said.contains(cause), "{said}");
    }
}

fn normals(mesh: &Mesh) -> Vec<DVec3> {
    mesh.triangles.iter().map(|&triangle| mesh.area_vector(triangle).normalize()).collect()
}

#[test]
fn a_skin_puts_the_mesh_where_its_joints_are_and_its_own_node_does_not_move_it() {
    let mut file = File::new();
    let inverse_bind = file.floats("MAT4", 1, &glam::Mat4::from_translation(glam::Vec3::NEG_X).to_cols_array());
    file.bind(0, [0; 4], [255, 0, 0, 0]);
    file.0["skins"] = json!([{ "joints": [2], "inverseBindMatrices": inverse_bind }]);
    file.0["nodes"] = json!([
        { "mesh": 0, "skin": 0, "translation": [7, 7, 7] },
        { "scale": [0.5, 0.5, 0.5], "children": [2] },
        { "translation": [4, 0, 0], "rotation": QUARTER_TURN_ABOUT_Z },
    ]);
    file.assert_points(&[[2.0, -0.5, 0.0], [2.0, 0.0, 0.0], [1.5, -0.5, 0.0]]);
}

#[test]
fn every_set_of_joints_counts_and_weights_are_made_to_add_up_to_one() {
    let mut file = File::new();
    file.bind(0, [0, 99, 99, 99], [60, 0, 0, 0]);
    file.bind(1, [99, 1, 99, 99], [0, 180, 0, 0]);
    file.0["skins"] = json!([{ "joints": [1, 2] }]);
    file.0["nodes"] = json!([{ "mesh": 0, "skin": 0 }, { "translation": [4, 0, 0] }, { "translation": [0, 0, 4] }]);
    file.assert_points(&[[1.0, 0.0, 3.0], [2.0, 0.0, 3.0], [1.0, 1.0, 3.0]]);
    file.bind(1, [2, 0, 0, 0], [1, 0, 0, 0]);
    file.assert_refused("mesh 0: it names joint 2 of 2");
}

#[test]
fn morph_targets_have_the_weights_of_the_node_or_else_of_the_mesh_and_come_before_the_skin() {
    let mut file = File::new();
    let targets = [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(|shift| file.floats("VEC3", 3, &shift.repeat(3)));
    file.primitive()["targets"] = json!(targets.map(|accessor| json!({ "POSITION": accessor })));
    file.assert_points(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    file.0["meshes"][0]["weights"] = json!([0.5, -1]);
    file.assert_points(&[[0.5, 0.0, -1.0], [1.5, 0.0, -1.0], [0.5, 1.0, -1.0]]);
    file.bind(0, [0; 4], [255, 0, 0, 0]);
    file.0["skins"] = json!([{ "joints": [1] }]);
    file.0["nodes"] = json!([{ "mesh": 0, "skin": 0, "weights": [0, 1] }, { "scale": [2, 2, 2] }]);
    file.assert_points(&[[0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [0.0, 2.0, 2.0]]);
}

#[test]
fn a_mirror_in_a_node_a_joint_or_an_instance_leaves_the_front_in_front() {
    let mut file = File::new();
    let mirror = json!([-1, 1, 1]);
    let scales = file.floats("VEC3", 1, &[-1.0, 1.0, 1.0]);
    let instance = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": scales } } });
    file.bind(0, [0; 4], [255, 0, 0, 0]);
    file.0["skins"] = json!([{ "joints": [1] }]);
    for nodes in [
        json!([{ "mesh": 0, "scale": mirror }]),
        json!([{ "scale": mirror, "children": [1] }, { "mesh": 0, "scale": mirror }]),
        json!([{ "mesh": 0, "skin": 0 }, { "scale": mirror }]),
        json!([{ "mesh": 0, "skin": 0, "scale": mirror }, {}]),
        json!([{ "mesh": 0, "extensions": instance }]),
    ] {
        file.0["nodes"] = nodes;
        assert_eq!(normals(&file.mesh()), [DVec3::Z], "{}", file.0["nodes"]);
    }
}

#[test]
fn a_mesh_appears_once_for_each_node_and_each_instance() {
    let mut file = File::new();
    let attributes = json!({
        "TRANSLATION": file.floats("VEC3", 2, &[0.0, 0.0, 1.0, 0.0, 0.0, 2.0]),
        "ROTATION": file.fractions("VEC4", 2, I8, &[0, 0, 0, 127, 0, 0, 90, 90]),
    });
    file.0["scenes"][0]["nodes"] = json!([0, 1]);
    let instances = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file.push("nodes", json!({ "name": "row", "mesh": 0, "scale": [2, 2, 2], "extensions": instances }));
    let plain = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let first = [[0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [0.0, 2.0, 2.0]];
    let turned = [[0.0, 0.0, 4.0], [0.0, 2.0, 4.0], [-2.0, 0.0, 4.0]];
    file.assert_points(&[plain, first, turned].concat());
    assert_eq!(file.mesh().groups["row"], [3, 4, 5, 6, 7, 8]);

    file.0["nodes"][1]["extensions"]["KHR_node_visibility"] = json!({ "visible": false });
    file.assert_points(&plain);
    assert_eq!(file.parse().unwrap().1, "a.gltf: ignored 1 mesh that the file hides");
}

#[test]
fn a_sparse_accessor_replaces_elements_of_its_view_or_of_zeros() {
    let mut file = File::new();
    let indices = file.view(&[1, 2]);
    let values = file.view(bytemuck::cast_slice(&[2.0_f32, 0.0, 0.0, 0.0, 0.0, 3.0]));
    file.0["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": { "bufferView": indices, "componentType": U8 }, "values": { "bufferView": values },
    });
    file.assert_points(&[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    file.0["accessors"][0]["sparse"]["count"] = 2.into();
    file.0["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    file.assert_points(&[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 0.0, 3.0]]);
}

#[test]
fn quantised_positions_are_integers_or_fractions_and_quantised_uvs_take_the_materials_transform() {
    let mut file = File::new();
    let padded = [0, 0, 0, 9, 127, 0, 0, 9, 0, (-128_i8).cast_unsigned(), 0, 9];
    let positions = file.accessor("VEC3", 3, I8, &padded);
    file.set("POSITION", positions);
    file.0["bufferViews"][positions]["byteStride"] = 4.into();
    file.assert_points(&[[0.0, 0.0, 0.0], [127.0, 0.0, 0.0], [0.0, -128.0, 0.0]]);
    file.0["accessors"][positions]["normalized"] = true.into();
    file.assert_points(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]);

    let transform = json!({ "offset": [0.5, 0.75], "scale": [0.125, 0.25], "rotation": std::f64::consts::FRAC_PI_2 });
    file.0["materials"] = json!([{ "normalTexture": { "extensions": { "KHR_texture_transform": transform } } }]);
    file.primitive()["material"] = 0.into();
    let quantised = file.accessor("VEC2", 3, U8, &[0, 0, 2, 0, 0, 2]);
    file.set("TEXCOORD_0", quantised);
    assert_eq!(file.mesh().uvs, [[[0.5, 0.25], [0.5, 0.5], [1.0, 0.25]]]);
    let floats = file.floats("VEC2", 3, &[0.0, 0.0, 2.0, 0.0, 0.0, 2.0]);
    file.set("TEXCOORD_0", floats);
    assert_eq!(file.mesh().uvs, [[[0.0, 1.0], [2.0, 1.0], [0.0, -1.0]]]);
}

/// The sample files cover the other modes and filters. These filters are meant for normals and colours, which are not
/// read, but nothing stops a file from using them for positions.
#[test]
fn meshopt_decodes_index_sequences_and_octahedral_and_colour_filters() {
    let axes = [1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0];
    let workspace = &mut Workspace::default();
    for (filter, component, filtered) in [
        ("OCTAHEDRAL", I16, codec::encode_filter_oct(3, 8, 16, &axes, workspace).unwrap()),
        ("COLOR", U16, codec::encode_filter_color(3, 8, 16, &axes, workspace).unwrap()),
    ] {
        let mut file = File::new();
        let positions = file.fractions("VEC3", 3, component, &[]);
        let bytes = codec::encode_vertex_buffer(&filtered, 3, 8, Default::default(), workspace).unwrap();
        let meshopt = json!({ "mode": "ATTRIBUTES", "filter": filter, "count": 3, "byteStride": 8 });
        file.compress(positions, &bytes, meshopt);
        file.set("POSITION", positions);
        let indices = file.accessor("SCALAR", 3, U16, &[]);
        let bytes = codec::encode_index_sequence(&[2, 1, 0], Default::default(), workspace).unwrap();
        file.compress(indices, &bytes, json!({ "mode": "INDICES", "count": 3, "byteStride": 2 }));
        file.primitive()["indices"] = indices.into();
        file.assert_points(&[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
        assert_eq!(file.mesh().triangles, [[2, 1, 0]]);
    }
}

#[test]
fn what_real_tools_compress_has_the_triangles_and_uvs_of_the_original() {
    /// The centre, the normal and the mean UV of each triangle.
    fn facts(bytes: &[u8]) -> Vec<[DVec3; 3]> {
        let (mesh, warnings) = parse("a.gltf", bytes).unwrap();
        assert_eq!((mesh.points.len(), mesh.triangles.len(), warnings.as_str()), (24 + 3 * 4, 36 + 3 * 2, ""));
        let mean = |corners: [DVec3; 3]| corners.iter().sum::<DVec3>() / 3.0;
        let each = mesh.triangles.iter().zip(normals(&mesh)).zip(&mesh.uvs);
        each.map(|((&triangle, normal), uvs)| {
            [mean(mesh.corners(triangle)), normal, mean(uvs.map(|[u, v]| DVec3::new(u.into(), v.into(), 0.0)))]
        })
        .collect()
    }

    // gltfpack rounds the patches to the sleeve's grid, whose step is 3.7 mm for them.
    let original = facts(SLEEVE);
    for (nth, compressed) in COMPRESSED_SLEEVES.map(facts).iter().enumerate() {
        for [centre, normal, uv] in &original {
            let is_it = |other: &[DVec3; 3]| {
                other[0].distance(*centre) < 5e-3 && other[1].dot(*normal) > 0.99 && other[2].distance(*uv) < 1e-3
            };
            assert!(compressed.iter().any(is_it), "sample {nth} lacks the triangle at {centre}");
        }
    }

    let grid = parse("a.gltf", DRACO_GRID).unwrap().0;
    assert_eq!((grid.points.len(), grid.triangles.len()), (25 * 25, 2 * 24 * 24));
    assert!(normals(&grid).iter().all(|normal| normal.distance(DVec3::Z) < 1e-9));
    for (&triangle, uvs) in grid.triangles.iter().zip(&grid.uvs) {
        let is_near = |(point, uv): (&DVec3, &[f32; 2])| point.truncate().as_vec2().distance((*uv).into()) < 1e-3;
        assert!(grid.corners(triangle).iter().zip(uvs).all(is_near));
    }
}

#[test]
fn only_an_extension_that_may_change_the_shape_refuses_a_file() {
    let mut file = File::new();
    file.set("_PIN", 99);
    file.0["materials"] = json!([{ "extensions": { "ACME_fur": {} }, "alphaMode": 7 }]);
    file.0["animations"] = json!([{ "channels": [{ "target": { "path": "pointer" } }] }]);
    file.0["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 }, "ACME_optional": {} });
    file.0["extensionsRequired"] =
        json!(["KHR_texture_basisu", "KHR_lights_punctual", "KHR_animation_pointer", "ACME_fur"]);
    assert_eq!(file.mesh().area(), 0.5);
    file.primitive()["extensions"] = json!({ "ACME_fur": {} });
    file.assert_refused("it needs the extension `ACME_fur`");
    file.0["extensionsRequired"] = json!(["ACME_squeeze"]);
    file.assert_refused("it needs the extension `ACME_squeeze`");
}

#[test]
fn a_file_with_no_mesh_says_so_and_one_with_no_scene_shows_all_its_nodes() {
    File(json!({ "asset": { "version": "2.0" }, "scenes": [{}] })).assert_refused("there is no mesh in this file");
    let mut file = File::new();
    file.0["scenes"] = json!([{}, { "nodes": [0] }]);
    file.assert_refused("there is no mesh in its default scene");
    file.0["scenes"] = json!([]);
    assert_eq!(file.mesh().area(), 0.5);
}

#[test]
fn a_few_bytes_that_stand_for_a_huge_mesh_are_refused() {
    let zeros = |count: u64| json!({ "type": "VEC3", "componentType": F32, "count": count });
    let assert_refused = |cause: &str, change: &dyn Fn(&mut File)| {
        let mut file = File::new();
        change(&mut file);
        file.assert_refused(cause);
    };
    assert_refused("4.3e9 vertices; the most is", &|file| file.0["accessors"][0] = zeros(u32::MAX.into()));
    assert_refused("vertices; the most is", &|file| {
        let attributes = json!({ "attributes": { "SCALE": file.push("accessors", zeros(1_000_000_000)) } });
        file.0["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": attributes });
    });
    assert_refused("morph targets and groups; the most is", &|file| {
        file.0["accessors"][0] = zeros(1_000_000);
        file.primitive()["targets"] = json!(vec![json!({ "POSITION": 0 }); 1000]);
    });
    assert_refused("the meshopt data comes to 12,000,000,000 bytes", &|file| {
        file.compress(0, &[0xa0; 64], json!({ "mode": "ATTRIBUTES", "count": 1_000_000_000, "byteStride": 12 }))
    });
    assert_refused("node 0 is in the scene twice", &|file| file.0["nodes"][0]["children"] = json!([0]));

    let count = DRACO_GRID.windows(12).position(|run| run == b"\"count\":3456").unwrap();
    let understated = [&DRACO_GRID[..count], b"\"count\":   3", &DRACO_GRID[count + 12..]].concat();
    assert!(parse("a.gltf", &understated).unwrap_err().contains("1152 faces"));
}

#[test]
fn a_wrong_byte_anywhere_in_a_compressed_file_gives_a_mesh_or_an_error_that_names_the_file() {
    for sound in COMPRESSED_SLEEVES.into_iter().chain([DRACO_GRID]) {
        for (at, wrong) in (0..sound.len()).zip([0, b'9', 0xff].into_iter().cycle()) {
            match parse("a.gltf", [&sound[..at], &[wrong], &sound[at + 1..]].concat()) {
                Ok((mesh, _)) => assert!(mesh.area() > 0.0),
                Err(said) => assert!(said.starts_with("a.gltf"), "{said}"),
            }
        }
    }
}

#[test]
fn a_primitive_keeps_its_material_its_normals_and_what_is_painted_on_it() {
    let mut file = File::new();
    let view = file.view(b"pixels");
    let surface = json!({ "baseColorFactor": [1, 0.5, 0, 1], "baseColorTexture": { "index": 0 } });
    file.0["materials"] = json!([{}, { "name": "print", "pbrMetallicRoughness": surface }]);
    file.0["textures"] = json!([{ "source": 0 }]);
    file.0["images"] = json!([{ "bufferView": view }]);
    file.0["nodes"][0]["scale"] = json!([-2, 1, 1]);
    file.primitive()["material"] = 1.into();
    for (name, kind, numbers) in [
        ("NORMAL", "VEC3", &[0.6, 0.0, 0.8].repeat(3)[..]),
        ("COLOR_0", "VEC3", &[1.0, 0.214_041, 0.0].repeat(3)),
        ("_PIN", "SCALAR", &[1.0, 0.5, 0.0]),
    ] {
        let accessor = file.floats(kind, 3, numbers);
        file.set(name, accessor);
    }
    file.set("_BROKEN", 99);

    let (mesh, said) = file.parse().unwrap();
    let source = mesh.file.unwrap();
    let print = &source.materials[source.material_of(0).unwrap()];
    assert_eq!((print.name.as_str(), print.color), ("print", Some([1.0, 0.5, 0.0])));
    assert_eq!(print.texture.as_deref(), Some(&b"pixels"[..]));
    assert!(source.normals[0].distance(glam::Vec3::new(-0.3, 0.0, 0.8).normalize()) < 1e-6);
    assert_eq!((&mesh.attributes["_PIN"][..], mesh.attributes["red"][0]), (&[1.0, 0.5, 0.0][..], 1.0));
    // The sRGB standard has a level of one half give 21.4% of the light.
    assert!((mesh.attributes["green"][0] - 0.5).abs() < 1e-5);
    assert!(said.contains("ignored the attribute `_BROKEN`"), "{said}");
}
