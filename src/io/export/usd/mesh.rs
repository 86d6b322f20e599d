//! Writes surfaces as USD meshes, and their materials as `UsdPreviewSurface` networks.

use glam::Vec3;

use super::prim::{Prim, identifier, list, triple};
use crate::error::Result;
use crate::io::export::Output;
use crate::io::export::materials::{Companions, Materials};
use crate::io::export::surface::Surface;

/// The name of the scope that holds the materials, and its path.
pub const SCOPE: &str = "Materials";
const SCOPE_PATH: &str = "/Muslin/Materials";
/// Keeps a mesh from being subdivided, and shows both of its sides.
pub const AS_IT_IS: [&str; 2] = ["uniform token subdivisionScheme = \"none\"", "uniform bool doubleSided = 1"];
const BINDS: &str = "prepend apiSchemas = [\"MaterialBindingAPI\"]";

/// A prim with those attributes of a surface that do not change with time. `lines` has some more.
pub fn prim(surface: &Surface, mut lines: Vec<String>, materials: &mut Materials) -> Prim {
    lines.push(format!("int[] faceVertexCounts = {}", list(surface.faces.iter().map(|face| face.corners.len()))));
    lines.extend(AS_IT_IS.map(String::from));
    if surface.has_uvs {
        let uvs = list(surface.corners.iter().map(|corner| corner.uv).map(|[u, v]| format!("({u}, {v})")));
        lines.push(format!("texCoord2f[] primvars:st = {uvs} (interpolation = \"faceVarying\")"));
    }
    if surface.has_normals {
        let each = if vertex_normals(surface).is_some() { "vertex" } else { "faceVarying" };
        lines.push(format!("normal3f[] normals (interpolation = \"{each}\")"));
    }
    for (nth, slot) in surface.used_materials().filter(|_| surface.has_materials).enumerate() {
        let number = materials.number(&surface.materials[slot], identifier);
        let name = &materials.all[number].1;
        let faces = list((0..surface.faces.len()).filter(|&face| surface.faces[face].material == slot));
        lines.extend([
            format!("def GeomSubset \"slot{nth}\" ({BINDS})\n        {{"),
            "    uniform token elementType = \"face\"\n            uniform token familyName = \"materialBind\"".into(),
            format!("    int[] indices = {faces}"),
            format!("    rel material:binding = <{SCOPE_PATH}/{name}>\n        }}"),
        ]);
    }
    if surface.has_materials {
        lines.push("uniform token subsetFamily:materialBind:familyType = \"partition\"".into());
    }
    Prim::new("Mesh", &surface.name, lines)
}

/// Adds the attributes of a surface that may change.
pub fn sample(prim: &mut Prim, code: f64, surface: &Surface) -> Result<()> {
    prim.sample("point3f[] points", code, list(surface.vertices.iter().map(|vertex| triple(vertex.position))))?;
    if surface.has_normals {
        let normals = vertex_normals(surface).unwrap_or_else(|| surface.corners.iter().map(|at| at.normal).collect());
        let short = |normal: &Vec3| format!("({:.4}, {:.4}, {:.4})", normal.x, normal.y, normal.z);
        prim.sample("normal3f[] normals", code, list(normals.iter().map(short)))?;
    }
    prim.sample("int[] faceVertexIndices", code, list(surface.corners.iter().map(|corner| corner.vertex)))
}

/// One normal for each vertex, which takes a quarter of the room or less. None if the surface has a sharp edge.
fn vertex_normals(surface: &Surface) -> Option<Vec<Vec3>> {
    let mut normals = vec![Vec3::Y; surface.vertices.len()];
    surface.corners.iter().for_each(|corner| normals[corner.vertex as usize] = corner.normal);
    surface.corners.iter().all(|corner| normals[corner.vertex as usize] == corner.normal).then_some(normals)
}

pub fn write_materials(out: &mut Output, materials: &Materials, companions: &mut Companions) -> Result<()> {
    writeln!(out, "    def Scope \"{SCOPE}\"\n    {{")?;
    for (material, name) in &materials.all {
        let path = format!("{SCOPE_PATH}/{name}");
        let [red, green, blue] = material.color.unwrap_or([1.0; 3]);
        let color = match material.texture {
            Some(_) => format!("color3f inputs:diffuseColor.connect = <{path}/Texture.outputs:rgb>"),
            None => format!("color3f inputs:diffuseColor = ({red}, {green}, {blue})"),
        };
        writeln!(out, "        def Material \"{name}\"\n        {{")?;
        writeln!(out, "            token outputs:surface.connect = <{path}/Surface.outputs:surface>")?;
        shader(
            out,
            "Surface",
            "UsdPreviewSurface",
            &[&color, "float inputs:roughness = 0.8", "token outputs:surface"],
        )?;
        if let Some(bytes) = &material.texture {
            let inputs = [
                &format!("asset inputs:file = @./{}@", companions.texture(bytes)?),
                &format!("float4 inputs:scale = ({red}, {green}, {blue}, 1)"),
                &format!("float2 inputs:st.connect = <{path}/UVs.outputs:result>"),
                "token inputs:sourceColorSpace = \"sRGB\"",
                "token inputs:wrapS = \"repeat\"",
                "token inputs:wrapT = \"repeat\"",
                "float3 outputs:rgb",
            ];
            shader(out, "Texture", "UsdUVTexture", &inputs)?;
            shader(
                out,
                "UVs",
                "UsdPrimvarReader_float2",
                &["string inputs:varname = \"st\"", "float2 outputs:result"],
            )?;
        }
        writeln!(out, "        }}")?;
    }
    writeln!(out, "    }}")
}

fn shader(out: &mut Output, name: &str, id: &str, lines: &[&str]) -> Result<()> {
    writeln!(
        out,
        "            def Shader \"{name}\"\n            {{\n                uniform token info:id = \"{id}\""
    )?;
    lines.iter().try_for_each(|line| writeln!(out, "                {line}"))?;
    writeln!(out, "            }}")
}
