//! Reads STL, as text or binary.

use glam::Vec3;

use super::polygon::Polygon;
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
    let is_text = |text: &String| promised != Some(held) && text.trim_start().to_lowercase().starts_with("solid");
    let text = import.decode(bytes).ok().filter(is_text);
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
                "endloop" => mesh.add_polygon(Polygon { corners: &std::mem::take(&mut corners), ..Polygon::default() }),
                _ => {}
            }
            last = (line, word);
        }
        let cut_off = Mistake::on(last.0)("there is no `endsolid`; is the file cut off?".into());
        return if last.1.starts_with("endsolid") { Ok(()) } else { Err(cut_off) };
    }

    let promised = promised.ok_or("this is too short for an STL file; is it cut off?".to_owned())?;
    let promise = format!("it promises {} triangles", grouped(promised));
    if promised > held {
        let advice = "is it cut off? If it is text, save the file as UTF-8";
        return Err(format!("{promise}, and holds {}; {advice}", grouped(held)).into());
    } else if held > promised {
        import.notes.push(format!("{promise}; ignored the bytes for {} more", grouped(held - promised)));
    }
    for facet in bytes[HEADER..].chunks_exact(FACET).take(promised as usize) {
        let [_normal, corners @ ..]: [[u32; 3]; 4] = bytemuck::pod_read_unaligned(&facet[..48]);
        let first = mesh.points.len() as u32;
        for corner in corners {
            mesh.points.push(finite(Vec3::from(corner.map(u32::from_le).map(f32::from_bits)).as_dvec3())?);
        }
        let corners = [first, first + 1, first + 2];
        mesh.triangles.push(corners);
        mesh.record(Polygon { corners: &corners, ..Polygon::default() });
    }
    Ok(())
}
