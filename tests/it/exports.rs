//! Exports fit the mesh that came in, and play at true speed.

use glam::DVec3;
use serde_json::Value;

use crate::support::{Folder, G, farthest};

/// A quad and a triangle in centimetres with Z up, and a material each. Two vertices are doubled, and one is in no face.
const BANNER: &str = "mtllib banner.mtl\nv 0 0 200\nv 50 0 200\nv 50 50 200\nv 0 50 200\nv 7 8 9\nv 50 0 200\nv 90 0 200\n\
                      v 50 50 200\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0.6 0.8\n\
                      usemtl print\nf 1/1/1 2/2/1 3/3/1 4/4/1\nusemtl plain red\nf 6/1/1 7/2/1 8/3/1";
const LIBRARY: &str = "newmtl print\nmap_Kd print.png\nnewmtl plain red\nKd 1 0 0";
const IMAGE: &[u8] = b"\x89PNG and so on";
const SCENE: &str =
    "[[cloth]]\nname = 'banner'\nmesh = 'banner.obj'\nscale = 0.01\nrotation = [-90, 0, 0]\nposition = [1, 0, 0]\n";
/// Two panels of 3 by 3 vertices that face opposite ways, and whose seam closes in 12 steps.
const SEWN: &str = "world = { gravity = [0, 0, 0], drag = 5 }\nseam = [{ from = ['a', 'last_row'], to = ['b', 'last_row'], time = 0.2 }]\n\
                    [[cloth]]\nname = 'a'\ngrid = { vertices = [3, 3] }\n\
                    [[cloth]]\nname = 'b'\ngrid = { vertices = [3, 3] }\nposition = [0, 0, 1.1]\nrotation = [180, 0, 0]";
/// The most that a straight line between two steps of a fall is off, in metres: g dt² / 8.
const INTERPOLATION: f64 = G / 3600.0 / 8.0 + 1e-5;

fn folder(more: &str) -> Folder {
    let folder =
        Folder::with(&[("banner.obj", BANNER), ("banner.mtl", LIBRARY), ("s.toml", &format!("{SCENE}{more}"))]);
    std::fs::write(folder.path("print.png"), IMAGE).unwrap();
    folder
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

fn floats(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four).into()).collect()
}

fn vectors(numbers: &[f64]) -> Vec<DVec3> {
    numbers.chunks(3).map(DVec3::from_slice).collect()
}

fn records<'a>(obj: &'a str, keyword: &str) -> Vec<Vec<&'a str>> {
    let lines = obj.lines().map(|line| Vec::from_iter(line.split(' ')));
    lines.filter(|words| words[0] == keyword).map(|words| words[1..].to_vec()).collect()
}

fn points(obj: &str, keyword: &str) -> Vec<DVec3> {
    vectors(&Vec::from_iter(records(obj, keyword).concat().iter().map(|word| word.parse().unwrap())))
}

/// The samples of a point cache.
fn cache(folder: &Folder, name: &str) -> Vec<Vec<DVec3>> {
    let bytes = bytes(folder, name);
    let [points, samples] = [16, 28].map(|at| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize);
    assert_eq!((&bytes[..16], bytes.len()), (&b"POINTCACHE2\0\x01\0\0\0"[..], 32 + 12 * points * samples));
    vectors(&floats(&bytes[32..])).chunks(points).map(Vec::from).collect()
}

pub struct Glb {
    pub json: Value,
    binary: Vec<u8>,
}

impl Glb {
    pub fn read(folder: &Folder, name: &str) -> Self {
        let bytes = bytes(folder, name);
        let [whole, text] = [8, 12].map(|at| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize);
        assert_eq!(whole, bytes.len());
        Self { json: serde_json::from_slice(&bytes[20..20 + text]).unwrap(), binary: bytes[28 + text..].into() }
    }

    fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    fn view(&self, owner: &Value) -> &[u8] {
        let view = self.item("bufferViews", &owner["bufferView"]);
        let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        &self.binary[start..start + length]
    }

    fn floats(&self, accessor: &Value) -> Vec<f64> {
        floats(self.view(self.item("accessors", accessor)))
    }

    /// The time of each key of the first mesh's animation, and its points then.
    fn frames(&self) -> Vec<(f64, Vec<DVec3>)> {
        let primitive = &self.json["meshes"][0]["primitives"][0];
        let sampler = &self.json["animations"][0]["samplers"][0];
        let targets = primitive["targets"].as_array().unwrap();
        let posed = |weights: &[f64]| {
            let mut numbers = self.floats(&primitive["attributes"]["POSITION"]);
            for (target, weight) in targets.iter().zip(weights) {
                numbers
                    .iter_mut()
                    .zip(self.floats(&target["POSITION"]))
                    .for_each(|(sum, shift)| *sum += weight * shift);
            }
            vectors(&numbers)
        };
        self.floats(&sampler["input"])
            .into_iter()
            .zip(self.floats(&sampler["output"]).chunks(targets.len()).map(posed))
            .collect()
    }
}

#[test]
fn a_point_cache_falls_in_the_files_own_vertices_units_and_axes_at_true_times() {
    for (options, rate, count) in [("", 24.0, 7), ("--fps 25", 25.0, 7), ("--every 5", 12.0, 4)] {
        let folder = folder("");
        folder.muslin(&format!("run s.toml --backend cpu --steps 15 --out a.pc2 {options}"), 0);
        let samples = cache(&folder, "a.pc2");
        assert_eq!(samples.len(), count, "{options}");
        for (frame, sample) in samples.iter().enumerate() {
            let fall = DVec3::Z * 100.0 * G / 2.0 * (frame as f64 / rate).powi(2);
            let mut wanted = Vec::from_iter(points(BANNER, "v").iter().map(|point| point - fall));
            wanted[4] = DVec3::new(7.0, 8.0, 9.0);
            assert!(farthest(sample, &wanted) < 100.0 * INTERPOLATION, "{options}: frame {frame}");
        }
    }
}

#[test]
fn each_cloth_from_a_file_gets_a_cache_and_the_rest_get_a_word() {
    let more = "[[cloth]]\nname = 'a/b'\nmesh = 'banner.obj'\nfit = 2\ntear_strain = 1\n[[cloth]]\nname = 'sheet'\ngrid.vertices = [2, 2]";
    let folder = folder(more);
    let said = folder.muslin("run s.toml --backend cpu --steps 0 --out a.pc2", 0).1;
    for name in ["a_banner.pc2", "a_a_b.pc2"] {
        assert!(farthest(&cache(&folder, name)[0], &points(BANNER, "v")) < 1e-3, "{name}");
    }
    assert!(said.contains("no .pc2 is written for `sheet`") && said.contains("faces of `a/b` will stretch"), "{said}");
    assert!(folder.muslin("run flag --steps 1G --out b.pc2", 2).1.contains("no cloth here came from one"));
    assert!(folder.muslin("run spring --steps 1G --out b.glb", 2).1.contains("this scene has none"));
    assert!(!folder.names().iter().any(|name| name.starts_with(['.', 'b']) && !name.starts_with("banner")));
}

#[test]
fn a_glb_plays_the_fall_with_its_materials_and_texture() {
    let folder = folder("");
    folder.muslin("run s.toml --backend cpu --steps 15 --fps 25 --out a.glb", 0);
    let glb = Glb::read(&folder, "a.glb");
    let frames = glb.frames();
    assert_eq!(frames.len(), 7);
    for (frame, (time, points)) in frames.iter().enumerate() {
        let height = 2.0 - G / 2.0 * time * time;
        assert!(
            (time - frame as f64 / 25.0).abs() < 1e-7 && points.iter().all(|at| (at.y - height).abs() < INTERPOLATION)
        );
    }
    assert_eq!([0, 1].map(|nth| glb.json["materials"][nth]["name"].clone()), ["print", "plain red"]);
    assert_eq!(glb.view(&glb.json["images"][0]), IMAGE);
    assert_eq!(folder.json("check a.glb")["bodies"][0]["particles"], 5);
}

#[test]
fn a_glb_shows_a_tear() {
    let scene = "[[cloth]]\ngrid.vertices = [3, 4]\npin_groups = ['first_row']\nstretch = 5\ntear_strain = 0.05\nvelocity = [0, 0, 9]";
    let folder = Folder::with(&[("s.toml", scene)]);
    folder.muslin("run s.toml --backend cpu --steps 10 --every 5 --out a.glb --out a.obj", 0);
    let obj = folder.read("a_000010.obj");
    let vertices = points(&obj, "v");
    let number = |corner: &&str| corner.split('/').next().unwrap().parse::<usize>().unwrap();
    let corners = Vec::from_iter(records(&obj, "f").concat().iter().map(|corner| vertices[number(corner) - 1]));
    assert!(vertices.len() > 12 && farthest(&Glb::read(&folder, "a.glb").frames()[2].1, &corners) < 1e-5);
}

#[test]
fn an_obj_keeps_materials_and_quads_and_turns_its_normals_with_the_cloth() {
    let post = "pins = [0, 1, 2, 3, 4]\npins_follow = 'post'\n[[collider]]\nname = 'post'\nshape = 'sphere'\nspin = [0, 900, 0]";
    let folder = folder(post);
    std::fs::write(folder.path("a.mtl"), "the user's own").unwrap();
    for (option, sides) in [("", &[3, 3, 3][..]), ("--quads", &[4, 3])] {
        folder.muslin(&format!("run s.toml --backend cpu --steps 6 --out a.obj {option}"), 0);
        let obj = folder.read("a.obj");
        assert_eq!(Vec::from_iter(records(&obj, "f").iter().map(Vec::len)), sides);
        assert_eq!(records(&obj, "usemtl"), [&["print"][..], &["plain", "red"]]);
        assert_eq!((records(&obj, "mtllib"), records(&obj, "vt").len()), (vec![vec!["a_2.mtl"]], 4));
        // The file's (0, 0.6, 0.8) is (0, 0.8, -0.6) in the scene, and has since made a quarter turn about Y.
        let normals = points(&obj, "vn");
        assert!(farthest(&normals, &vec![DVec3::new(-0.6, 0.8, 0.0); normals.len()]) < 1e-3, "{normals:?}");
    }
    assert_eq!((folder.read("a.mtl").as_str(), bytes(&folder, "a_texture.png")), ("the user's own", IMAGE.into()));
    assert!(folder.read("a_2.mtl").contains("map_Kd ./a_texture.png\nnewmtl plain red\nKd 1 0 0\n"));
    assert_eq!(folder.json("check a.obj")["warnings"], serde_json::json!([]));
}

#[test]
fn usd_and_ply_keep_quads_normals_and_materials_even_from_a_snapshot_alone() {
    let folder = folder("");
    folder.muslin("run s.toml --backend cpu --steps 0 --save a.muslin", 0);
    ["banner.obj", "banner.mtl", "print.png"].iter().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
    folder.muslin("run a.muslin --backend cpu --seconds 0.25 --fps 24 --quads --out a.usda --out a.ply", 0);
    let usd = folder.read("a.usda");
    for part in [
        "timeCodesPerSecond = 24\n",
        "endTimeCode = 6\n",
        "faceVertexCounts = [4, 3]",
        "faceVertexIndices = [0, 1, 2, 3, 1, 4, 2]",
        "0.8000, -0.6000)",
        "int[] indices = [1]\n            rel material:binding = </Muslin/Materials/plain_red>",
        "@./a_texture.png@",
    ] {
        assert!(usd.contains(part), "{part} is not in {usd}");
    }
    let ply = String::from_utf8_lossy(&bytes(&folder, "a_000006.ply")).into_owned();
    for part in ["element face 2\n", "float nz\n", "material 1 plain_red\n", "TextureFile a_texture.png\n"] {
        assert!(ply.contains(part), "{part} is not in {ply}");
    }
    assert_eq!(folder.json("check a_000006.ply")["bodies"][0]["triangles"], 3);
    assert_eq!(bytes(&folder, "a_texture.png"), IMAGE);
}

#[test]
fn a_seam_is_welded_once_it_has_closed() {
    let folder = Folder::with(&[("s.toml", SEWN)]);
    folder.muslin("run s.toml --backend cpu --steps 15 --every 15 --out a.obj --out a.glb --save a.muslin", 0);
    let [open, closed] = ["a_000000.obj", "a_000015.obj"].map(|name| folder.read(name));
    assert_eq!((records(&open, "o").len(), points(&open, "v").len()), (2, 18));
    assert_eq!((records(&closed, "o").len(), points(&closed, "v").len()), (1, 15));
    assert_eq!(records(&closed, "g"), [["a"], ["b"]]);
    // No face is turned over when it is read, so the panels face one way.
    assert_eq!(folder.json("check a_000015.obj")["warnings"], serde_json::json!([]));

    // An animation keeps the mesh of its first frame.
    let meshes = |name| Glb::read(&folder, name).json["meshes"].as_array().unwrap().len();
    folder.muslin("run a.muslin --backend cpu --steps 5 --out b.glb --out b.usda", 0);
    assert_eq!([meshes("a.glb"), meshes("b.glb"), folder.read("b.usda").matches("def Mesh").count()], [2, 1, 1]);
}

#[test]
fn a_picture_between_two_steps_shows_its_own_instant() {
    let scene = "world.gravity = [0, 0, 0]\ncamera = { position = [0, 0, 3], target = [0, 0, 0] }\n\
                 [[particles]]\npositions = [[-0.5, 0, 0]]\nradius = 0.2\nvelocity = [1, 0, 0]";
    let folder = Folder::with(&[("s.toml", scene)]);
    folder.muslin("render s.toml --backend cpu --size 32x32 --dt 1 --steps 1 --fps 2 --out long.png", 0);
    folder.muslin("render s.toml --backend cpu --size 32x32 --dt 0.5 --steps 2 --every 1 --out short.png", 0);
    let pixels = |name: &str| {
        let mut pixels = vec![0; 32 * 32 * 3];
        png::Decoder::new(std::io::Cursor::new(bytes(&folder, name)))
            .read_info()
            .unwrap()
            .next_frame(&mut pixels)
            .unwrap();
        pixels
    };
    let apart = |one: &str, other: &str| -> u32 {
        pixels(one).iter().zip(pixels(other)).map(|(one, other)| u32::from(one.abs_diff(other))).sum()
    };
    assert!(10 * apart("long_000001.png", "short_000001.png") < apart("long_000001.png", "short_000002.png"));
}
