//! Tests of reading meshes in every format, from sound and damaged files.

use base64::Engine;

use super::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

/// Reads a mesh from memory. Gives the mesh and its warnings, a line each, or the error.
pub fn parse(name: &str, bytes: impl AsRef<[u8]>) -> Result<(Mesh, String), String> {
    let files = Files::default();
    files.contents().insert(name.into(), bytes.as_ref().into());
    let mut warnings = Vec::new();
    let mesh = Mesh::read(&files, name, true, &mut warnings).map_err(|error| error.to_string())?;
    Ok((mesh, warnings.join("\n")))
}

fn ply(format: &str) -> Vec<u8> {
    let header = format!(
        "ply\r\nformat {format} 1.0\r\ncomment a square\r\nelement vertex 4\r\nproperty float x\r\nproperty float y\r\n\
         property float z\r\nproperty char heat\r\nelement face 1\r\nproperty list uchar int vertex_indices\r\nend_header\r\n"
    );
    let word = |bits: u32| if format.contains("big") { bits.to_be_bytes() } else { bits.to_le_bytes() };
    let vertices = CORNERS.iter().flat_map(|corner| corner.iter().flat_map(|each| word(each.to_bits())).chain([0xff]));
    let body: Vec<u8> = match format {
        "ascii" => b"0 0 0 -1\n1 0 0 -1\n1 1 0 -1\n0 1 0 -1\n4 0 1 2 3".into(),
        _ => vertices.chain([4]).chain((0..4).flat_map(word)).collect(),
    };
    [header.into_bytes(), body].concat()
}

fn stl(binary: bool) -> Vec<u8> {
    let facets = [[0, 1, 2], [0, 2, 3]].map(|facet| facet.map(|corner| CORNERS[corner]));
    if binary {
        let each = facets.map(|facet| [&[0; 12], bytemuck::bytes_of(&facet), &[0; 2]].concat());
        return [format!("{:80}", "solid, yet binary").as_bytes(), &2_u32.to_le_bytes(), &each.concat()].concat();
    }
    let vertices = |facet: [[f32; 3]; 3]| facet.map(|[x, y, z]| format!("vertex {x} {y} {z}\n")).concat();
    let each = facets.map(|facet| format!("facet normal 0 0 1\nouter loop\n{}endloop\nendfacet\n", vertices(facet)));
    format!("solid square\n{}endsolid", each.concat()).into()
}

/// The square as a triangle fan, halved and shifted, under two nodes whose transforms undo that.
fn gltf(binary: bool) -> Vec<u8> {
    let blob = bytemuck::bytes_of(&CORNERS.map(|[x, y, z]| [x / 2.0 + 1.0, y / 2.0, z])).to_vec();
    let uri =
        format!(r#""uri": "data:application/octet-stream;base64,{}","#, base64::prelude::BASE64_STANDARD.encode(&blob));
    let text = format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "scenes": [{{ "nodes": [0] }}],
        "nodes": [{{ "name": "dress", "scale": [2, 2, 2], "children": [1] }}, {{ "mesh": 0, "translation": [-1, 0, 0] }}],
        "meshes": [{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }}, "mode": 6 }}] }}],
        "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [1, 0, 0], "max": [2, 1, 0] }}],
        "bufferViews": [{{ "buffer": 0, "byteLength": 48 }}], "buffers": [{{ {} "byteLength": 48 }}] }}"#,
        if binary { "" } else { &uri }
    );
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    if binary {
        [b"glTF\x02\0\0\0\0\0\0\0".into(), chunk(b"JSON", text.as_bytes()), chunk(b"BIN\0", &blob)].concat()
    } else {
        text.into()
    }
}

fn squares() -> Vec<(&'static str, Vec<u8>)> {
    let plys = ["ascii", "binary_little_endian", "binary_big_endian"].map(|format| ("a.PLY", ply(format)));
    let others = [("a.stl", stl(false)), ("a.stl", stl(true)), ("a.gltf", gltf(false)), ("a.glb", gltf(true))];
    plys.into_iter().chain(others).collect()
}

#[test]
fn every_format_gives_the_same_square() {
    let faces = ["f 1 2 3 4", "f 1/1/1 2/2/1 3//1 4/4 # quad", "f -4 -3 -2 -1", "f 1 2 \\\r\n 3 4\r\n"];
    for (name, bytes) in squares().into_iter().chain(faces.map(|face| ("a.obj", format!("{SQUARE}{face}").into()))) {
        let mesh = parse(name, bytes).unwrap().0;
        assert_eq!(mesh.points, CORNERS.map(|corner| glam::Vec3::from(corner).as_dvec3()), "{name}");
        assert_eq!(mesh.triangles, [[0, 1, 2], [0, 2, 3]], "{name}");
    }
    assert_eq!(parse("a.glb", gltf(true)).unwrap().0.groups["dress"], [0, 1, 2, 3]);
}

#[test]
fn a_file_cut_off_anywhere_is_refused_by_name_and_no_wrong_byte_panics() {
    for (name, bytes) in squares() {
        for at in 0..bytes.len() - 2 {
            assert!(parse(name, &bytes[..at]).unwrap_err().starts_with(name), "{name} at {at}");
            for wrong in [0, b'0', b'9', 0xff] {
                parse(name, [&bytes[..at], &[wrong], &bytes[at + 1..]].concat()).ok();
            }
        }
    }
}

#[test]
fn mistakes_have_their_line_and_cause() {
    let in_obj = [
        ("f 1 2 9", "vertex 9"),
        ("f 0 1 2", "vertex 0"),
        ("f -5 1 2", "vertex -5"),
        ("f 1 2", "three corners"),
        ("v 1,5 0 0", "comma"),
        ("v nan 0 0", "finite"),
        ("v 1 2", "three numbers"),
    ];
    let changed = |bytes: Vec<u8>, old: &str, new: &str| String::from_utf8(bytes).unwrap().replacen(old, new, 1);
    let others = [
        ("a.ply:13", changed(ply("ascii"), "1 0 0", "1 x 0"), "`x` is not a number"),
        ("a.ply:16", changed(ply("ascii"), "1 2 3", "1 2 7"), "vertex 7"),
        ("a.stl:5", changed(stl(false), "1 0 0", "1,0 0 0"), "comma"),
        ("a.gltf:3", changed(gltf(false), "\"mode\"", "mode"), "not glTF"),
    ];
    let in_obj = in_obj.map(|(record, cause)| ("a.obj:5", format!("{SQUARE}{record}"), cause));
    for (place, text, cause) in in_obj.into_iter().chain(others) {
        let said = parse(place.split(':').next().unwrap(), text).unwrap_err();
        assert!(said.starts_with(&format!("{place}: ")) && said.contains(cause), "{said}");
    }
}

#[test]
fn a_uv_seam_is_welded_and_keeps_its_uvs_and_a_missing_material_is_a_warning() {
    let text = "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 0.5 1\n\
                f 1/1 2/1 3/1\ng back hem\nf 4/2 6/1 5/2";
    let (mesh, said) = parse("a.obj", text).unwrap();
    assert_eq!((&mesh.triangles, &mesh.groups["hem"]), (&vec![[0, 1, 2], [0, 2, 3]], &vec![0, 3, 2]));
    assert_eq!(mesh.uvs, [[[0.0; 2]; 3], [[0.5, 1.0], [0.5, 1.0], [0.0; 2]]]);
    assert!(said.contains("`gone.mtl` is missing") && said.contains("turned 1 face"), "{said}");
}

#[test]
fn a_concave_polygon_keeps_its_area_from_any_first_corner() {
    let outline = [(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)];
    for first in 0..8 {
        let mut mesh =
            Mesh { points: outline.map(|(y, z)| DVec3::new(4.0, y.into(), z.into())).into(), ..Mesh::default() };
        let corners = [0, 1, 2, 3, 4, 5, 6, 7].map(|corner| (corner + first) % 8);
        mesh.add_polygon(polygon::Polygon { corners: &corners, ..Default::default() });
        assert_eq!(mesh.area(), 5.0);
    }
}

#[test]
fn a_mesh_remembers_the_files_own_vertices_polygons_and_normals() {
    let text = "v 9 9 9\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 1 0 0\nv 2 0 0\nv 1 1 0\nvn 0 0 2\n\
                f 2 3 6\nf 2//1 3//1 4//1 5//1\nf 6 7 8";
    let mesh = parse("a.obj", text).unwrap().0;
    let file = mesh.file.as_ref().unwrap();
    assert_eq!(file.vertices, [None, Some(0), Some(1), Some(2), Some(3), Some(1), Some(4), Some(2)]);
    assert_eq!((file.points[0], file.polygons.of(1)), (DVec3::splat(9.0), &[1, 2, 3, 4][..]));
    assert_eq!(Vec::from_iter(file.triangle_runs()), [(1, 0..2), (2, 2..3)]);
    assert_eq!(file.normals[2..4], [glam::Vec3::ZERO, glam::Vec3::Z]);
    assert!(file.fits(&mesh) && !file.fits(&Mesh { triangles: vec![[0, 1, 4]; 3], ..mesh.clone() }));
}

#[test]
fn an_obj_gets_its_materials_and_textures_from_its_library() {
    let library =
        "newmtl print\nKd 0 0 0\nmap_Kd -s 1 1 1 C:\\art\\my print.png\nnewmtl plain red\nKd 1 0 0\nmap_Kd gone.png";
    let text = format!("mtllib a b.mtl\n{SQUARE}usemtl plain red\nf 1 2 3\nusemtl print\nf 1 3 4");
    let files = Files::default();
    for (name, text) in [("in/a.obj", text.as_str()), ("in/a b.mtl", library), ("in/my print.png", "pixels")] {
        files.contents().insert(name.into(), text.as_bytes().into());
    }
    let mut warnings = Vec::new();
    let file = Mesh::read(&files, "in/a.obj", true, &mut warnings).unwrap().file.unwrap();
    let [plain, print] = [0, 1].map(|triangle| &file.materials[file.material_of(triangle).unwrap()]);
    assert_eq!((plain.name.as_str(), plain.color, &plain.texture), ("plain red", Some([1.0, 0.0, 0.0]), &None));
    assert_eq!((print.color, print.texture.as_deref()), (Some([1.0; 3]), Some(&b"pixels"[..])));
    assert_eq!(warnings, ["in/a.obj: the texture `gone.png` is missing; the shape does not need it"]);
}

#[test]
fn colours_and_properties_become_attributes_and_welded_vertices_take_their_mean() {
    let text = "v 0 0 0 1 0 0\nv 1 0 0 0.5 0 0\nv 1 1 0 0 0 0\nv 1 0 0 1 0 0\nv 0 -1 0\nf 1 2 3\nf 1 5 4";
    let red = &parse("a.obj", text).unwrap().0.attributes["red"];
    assert!(red[..3] == [1.0, 0.75, 0.0] && red[3].is_nan(), "{red:?}");

    let text = String::from_utf8(ply("ascii")).unwrap();
    assert_eq!(parse("a.ply", &text).unwrap().0.attributes["heat"], [-1.0; 4]);
    let coloured = text.replace("char heat", "uchar green").replace("-1", "51");
    assert_eq!(parse("a.ply", coloured).unwrap().0.attributes["green"], [0.2; 4]);
}
