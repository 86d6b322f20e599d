//! Warns of what a scene has that a format cannot hold.

use std::path::Path;

use super::glb;
use crate::io::files::extension;
use crate::world::{Body, Model};

/// A warning for each thing that an export to this path leaves out or changes.
pub fn losses(path: &Path, model: &Model) -> Vec<String> {
    let is_cloth = |body: &Body| !body.mesh().triangles.is_empty();
    let about = |test: &dyn Fn(&Body) -> bool, words: &str| {
        let names = Vec::from_iter(model.bodies.iter().filter(|body| test(body)).map(|body| body.name.as_str()));
        (!names.is_empty()).then(|| words.replace("{}", &format!("`{}`", names.join("`, `"))))
    };
    let warnings = match extension(path).as_str() {
        "obj" if !model.bodies.iter().any(is_cloth) && model.rigid.is_empty() => {
            vec![Some(
                "an .obj holds cloth and rigid bodies, and this scene has none; write particles to a .ply or a .csv"
                    .into(),
            )]
        }
        "pc2" => vec![
            (!model.rigid.is_empty())
                .then(|| "no .pc2 is written for a rigid body; a .usda or a .glb has its motion".into()),
            about(
                &|body| is_cloth(body) && body.mesh().file.is_none(),
                "no .pc2 is written for {}, with no mesh file to play on",
            ),
            about(
                &|body| body.mesh().file.is_some() && (body.spares > 0 || !body.mesh().origins.is_empty()),
                "a .pc2 cannot add vertices, so faces of {} will stretch across any tear or cut; a .usda or a .glb shows those",
            ),
        ],
        "ply" => {
            vec![(!model.rigid.is_empty()).then(|| {
                "a .ply holds only the centre of a rigid body; an .obj, a .usda or a .glb has its shape".into()
            })]
        }
        "glb" => {
            let of_cloth = model.bodies.iter().map(|body| &body.mesh().file);
            let of_colliders = model.colliders.iter().flat_map(|collider| &collider.mesh).map(|mesh| &mesh.file);
            let of_rigid = model.rigid.bodies.iter().flat_map(|body| &body.shape.mesh).map(|mesh| &mesh.file);
            let materials = of_cloth.chain(of_colliders).chain(of_rigid).flatten().flat_map(|file| &file.materials);
            let mut unfit =
                materials.filter(|each| each.texture.as_ref().is_some_and(|image| glb::media_type(image).is_none()));
            let lacks = |name| format!("a .glb leaves out the texture of `{name}`, which is neither PNG nor JPEG");
            vec![
                about(
                    &|body| !is_cloth(body),
                    "a .glb holds cloth, rigid bodies and mesh colliders, and leaves out {}",
                ),
                unfit.next().map(|material| lacks(&material.name)),
            ]
        }
        _ => Vec::new(),
    };
    warnings.into_iter().flatten().collect()
}
