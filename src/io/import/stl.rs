//! Reads STL, as text or binary.

use glam::Vec3;

use super::{Import, Mistake, finite, point};
use crate::text::grouped;

const HEADER: usize = 84;
const FACET: usize = 50;

pub fn read(import: &mut Import) -> Result<(), Mistake> {
    let bytes = import.bytes;
    let promised =
        bytes.get(HEADER - 4..HEADER).map(|count| u64::from(u32::from_le(bytemuck::pod_read_unaligned(count))));
    let held = (bytes.len().saturating_sub(HEADER) / FACET) as u64;
    // Some binary files start with `solid` too, so a file whose size matches its triangle count is read as binary.
    let text = import
        .decode(bytes)
        .ok()
        .filter(|text| promised != Some(held) && text.trim_start().to_lowercase().starts_with("solid"));
    let mesh = &mut import.mesh;
    if let Some(text) = text {
        let mut corners = Vec::new();
        let mut last = (1, String::new());
        for (line, mut words) in (1..).zip(text.lines().map(str::split_whitespace)) {
            let Some(word) = words.next().map(str::to_lowercase) else { continue };
            match word.as_str() {
                "vertex" => {
                    corners.push(mesh.points.len() as u32);
                    mesh.points.push(point(words).map_err(Mistake::on(line))?);
                }
                "endloop" if corners.len() < 3 => return Err(Mistake::on(line)("a facet needs three vertices".into())),
                "endloop" => mesh.add_polygon(&std::mem::take(&mut corners), &[]),
                _ => {}
            }
            last = (line, word);
        }
        let is_whole = last.1.starts_with("endsolid");
        return is_whole
            .then_some(())
            .ok_or_else(|| Mistake::on(last.0)("there is no `endsolid`; is the file cut off?".into()));
    }

    let promised = promised.ok_or("this is too short for an STL file; is it cut off?".to_owned())?;
    if promised > held {
        return Err(format!(
            "it promises {} triangles, and holds {}; is it cut off? If it is text, save the file as UTF-8",
            grouped(promised),
            grouped(held)
        )
        .into());
    }
    if held > promised {
        let more = grouped(held - promised);
        import.notes.push(format!("it promises {} triangles; ignored the bytes for {more} more", grouped(promised)));
    }
    for facet in bytes[HEADER..].chunks_exact(FACET).take(promised as usize) {
        let [_normal, corners @ ..]: [[u32; 3]; 4] = bytemuck::pod_read_unaligned(&facet[..48]);
        let first = mesh.points.len() as u32;
        for corner in corners {
            mesh.points.push(finite(Vec3::from(corner.map(u32::from_le).map(f32::from_bits)).as_dvec3())?);
        }
        mesh.triangles.push([first, first + 1, first + 2]);
    }
    Ok(())
}
