//! PLY, as text or binary of either byte order.

use glam::DVec3;

use super::{Import, Mistake, finite, number};
use crate::mesh::Uv;
use crate::text::{self, counted, grouped};

struct Element {
    name: String,
    count: u64,
    properties: Vec<Property>,
}

struct Property {
    name: String,
    kind: Kind,
    /// For a list, the kind of its length.
    length: Option<Kind>,
}

/// With its size in bytes.
#[derive(Clone, Copy)]
enum Kind {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

/// What follows the header.
struct Body<'a> {
    rest: &'a [u8],
    line: usize,
    /// None for text.
    is_big_endian: Option<bool>,
}

pub(super) fn read(import: &mut Import) -> Result<(), Mistake> {
    let is_binary = import.bytes.windows(13).take(4096).any(|run| run == b"format binary");
    let text = (!is_binary).then(|| text::from_bytes(import.bytes)).transpose()?;
    let (elements, mut body) = header(text.as_ref().map_or(import.bytes, String::as_bytes), import)?;
    let (mut uvs, mut faces) = (Vec::<Uv>::new(), Vec::new());
    for element in elements.iter().filter(|element| !element.properties.is_empty()) {
        let find =
            |names: &[&str]| element.properties.iter().position(|property| names.contains(&property.name.as_str()));
        let (axes, uv) = (
            ["x", "y", "z"].map(|axis| find(&[axis])),
            [find(&["s", "u", "texture_u"]), find(&["t", "v", "texture_v"])],
        );
        let (corners, own_uvs) = (find(&["vertex_indices", "vertex_index"]), find(&["texcoord"]));
        let mut record = vec![Vec::new(); element.properties.len()];
        for _ in 0..element.count {
            body.record(element, &mut record).map_err(|cause| body.mistake(cause))?;
            let single = |at: Option<usize>| record[at?].first().copied();
            match (element.name.as_str(), axes.map(single), corners) {
                ("vertex", [Some(x), Some(y), Some(z)], _) => {
                    import.mesh.points.push(finite(DVec3::new(x, y, z)).map_err(|cause| body.mistake(cause))?);
                    uvs.extend(single(uv[0]).zip(single(uv[1])).map(|(u, v)| [u as f32, v as f32]));
                }
                ("vertex", ..) => return Err("its vertices have no `x`, `y` and `z`".to_owned().into()),
                ("face", _, Some(at)) => {
                    faces.push((body.place(), record[at].clone(), own_uvs.map(|at| record[at].clone())))
                }
                _ => {}
            }
        }
    }

    let count = import.mesh.points.len();
    for (line, corners, own) in faces {
        if let Some(wrong) =
            corners.iter().find(|&&corner| !(0.0..count as f64).contains(&corner) || corner.fract() != 0.0)
        {
            return Err(Mistake {
                line,
                cause: format!(
                    "a face names vertex {wrong}, but the file has {}",
                    counted(count, "vertex", "vertices")
                ),
            });
        } else if corners.len() < 3 {
            return Err(Mistake { line, cause: "a face needs three corners or more".into() });
        }
        let own: Vec<Uv> = match own {
            Some(numbers) => numbers.as_chunks().0.iter().map(|&[u, v]| [u as f32, v as f32]).collect(),
            None => corners.iter().filter_map(|&corner| uvs.get(corner as usize).copied()).collect(),
        };
        import.mesh.add_polygon(&corners.iter().map(|&corner| corner as u32).collect::<Vec<_>>(), &own);
    }
    Ok(())
}

fn header<'a>(bytes: &'a [u8], import: &mut Import) -> Result<(Vec<Element>, Body<'a>), Mistake> {
    let (mut elements, mut body) = (Vec::<Element>::new(), Body { rest: bytes, line: 1, is_big_endian: None });
    for record in bytes.split_inclusive(|&byte| byte == b'\n') {
        let (text, wrong) = (String::from_utf8_lossy(record), Mistake::on(body.line));
        let words: Vec<&str> = text.split_whitespace().collect();
        (body.rest, body.line) = (&body.rest[record.len()..], body.line + 1);
        match (words.as_slice(), elements.last_mut()) {
            (["ply"] | ["format", "ascii", ..], _) => {}
            _ if body.line == 2 => return Err(wrong("a PLY file starts with `ply`".into())),
            (["format", order @ ("binary_little_endian" | "binary_big_endian"), ..], _) => {
                body.is_big_endian = Some(order.contains("big"))
            }
            (["comment", "TextureFile", name @ ..], _) => drop(import.look_for("texture", &name.join(" "))),
            ([] | ["comment" | "obj_info", ..], _) => {}
            (["element", name, count], _) => {
                let count = count.parse().map_err(|_| wrong(format!("`{count}` is not a count")))?;
                elements.push(Element { name: (*name).into(), count, properties: Vec::new() });
            }
            (["property", "list", length, each, name], Some(element)) => {
                let (kind, length) = (kind(each).map_err(&wrong)?, Some(kind(length).map_err(&wrong)?));
                element.properties.push(Property { name: (*name).into(), kind, length });
            }
            (["property", each, name], Some(element)) => element.properties.push(Property {
                name: (*name).into(),
                kind: kind(each).map_err(wrong)?,
                length: None,
            }),
            (["end_header"], _) => return Ok((elements, body)),
            _ => return Err(wrong(format!("`{}` does not belong in a PLY header", text.trim().escape_debug()))),
        }
    }
    Err(Mistake::on(body.line)("there is no `end_header`; is the file cut off?".into()))
}

fn kind(name: &str) -> Result<Kind, String> {
    Ok(match name {
        "char" | "int8" => Kind::Signed(1),
        "short" | "int16" => Kind::Signed(2),
        "int" | "int32" => Kind::Signed(4),
        "uchar" | "uint8" => Kind::Unsigned(1),
        "ushort" | "uint16" => Kind::Unsigned(2),
        "uint" | "uint32" => Kind::Unsigned(4),
        "float" | "float32" => Kind::Float(4),
        "double" | "float64" => Kind::Float(8),
        _ => return Err(format!("PLY has no type `{name}`")),
    })
}

impl Body<'_> {
    fn place(&self) -> Option<usize> {
        self.is_big_endian.is_none().then_some(self.line)
    }

    fn mistake(&self, cause: String) -> Mistake {
        Mistake { line: self.place(), cause }
    }

    /// The numbers of each property.
    fn record(&mut self, element: &Element, record: &mut [Vec<f64>]) -> Result<(), String> {
        let cut_off =
            || format!("it ends before its {} `{}` records do; is it cut off?", grouped(element.count), element.name);
        for (property, numbers) in element.properties.iter().zip(record) {
            numbers.clear();
            for _ in 0..property.length.map_or(Some(Ok(1.0)), |kind| self.next(kind)).ok_or_else(cut_off)?? as u64 {
                numbers.push(self.next(property.kind).ok_or_else(cut_off)??);
            }
        }
        Ok(())
    }

    fn next(&mut self, kind: Kind) -> Option<Result<f64, String>> {
        let Some(is_big_endian) = self.is_big_endian else {
            let blank = self.rest.split_off(..self.rest.iter().position(|byte| !byte.is_ascii_whitespace())?)?;
            self.line += blank.iter().filter(|&&byte| byte == b'\n').count();
            let word =
                self.rest.split_off(..self.rest.iter().position(u8::is_ascii_whitespace).unwrap_or(self.rest.len()))?;
            // A normal that is NaN does no harm, and a position is tested later.
            let word = String::from_utf8_lossy(word);
            return Some(word.parse().or_else(|_| number(&word)));
        };
        let (Kind::Signed(size) | Kind::Unsigned(size) | Kind::Float(size)) = kind;
        let (bytes, append) =
            (self.rest.split_off(..size)?.iter(), |bits: u64, &byte: &u8| bits << 8 | u64::from(byte));
        let bits = if is_big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) };
        Some(Ok(match kind {
            Kind::Signed(_) => ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64,
            Kind::Unsigned(_) => bits as f64,
            Kind::Float(4) => f32::from_bits(bits as u32).into(),
            Kind::Float(_) => f64::from_bits(bits),
        }))
    }
}
