//! Parses a PLY file's header, which declares the records that follow it.

use crate::geometry::MaterialSlot;
use crate::io::import::binary::Kind;
use crate::io::import::{Import, Mistake};
use crate::text::{counted, likely_meant};

/// The declarations and the size of a PLY header.
pub struct Header {
    pub elements: Vec<Element>,
    /// The byte order of a binary file. None for a text file.
    pub is_big_endian: Option<bool>,
    /// The header's length in bytes, and in lines.
    pub length: usize,
    pub lines: usize,
}

/// A kind of record, such as `vertex` or `face`, and how many of them the file has.
pub struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

/// One field of a record: a number, or a list of numbers.
pub struct Property {
    pub name: String,
    pub kind: Kind,
    /// For a list, the number type of its length. None for a single number.
    pub length: Option<Kind>,
}

impl Header {
    pub fn read(bytes: &[u8], import: &mut Import) -> Result<Self, Mistake> {
        let mut header = Self { elements: Vec::new(), is_big_endian: None, length: 0, lines: 0 };
        let mut has_begun = false;
        let mut bare_lines = Vec::new();
        for record in bytes.split_inclusive(|&byte| byte == b'\n') {
            header.length += record.len();
            header.lines += 1;
            let wrong = Mistake::on(header.lines);
            let text = String::from_utf8_lossy(record);
            let lower_case = text.trim_start_matches('\u{feff}').to_lowercase();
            let words: Vec<&str> = lower_case.split_whitespace().collect();
            match (words.as_slice(), header.elements.last_mut()) {
                ([], _) => {}
                (["ply"] | ["format", "ascii", ..], _) => has_begun = true,
                _ if !has_begun => return Err(wrong("a PLY file starts with `ply`".into())),
                (["format", order @ ("binary_little_endian" | "binary_big_endian"), ..], _) => {
                    header.is_big_endian = Some(order.contains("big"));
                }
                (["comment", "texturefile", _, ..], _) => {
                    let name = Vec::from_iter(text.split_whitespace().skip(2)).join(" ");
                    let texture = import.texture(&name);
                    import.mesh.file_mut().materials.push(MaterialSlot { name, color: None, texture });
                }
                (["comment" | "obj_info", ..], _) => {}
                (["end_header"], _) => {
                    if let Some(first) = bare_lines.first() {
                        let lines = counted(bare_lines.len(), "line", "lines");
                        import.notes.push(format!("ignored {lines} of text in the header, from line {first}"));
                    }
                    return Ok(header);
                }
                _ if !is_declaration(&text, &words) => bare_lines.push(header.lines),
                (["element", name, count], _) => {
                    let count = count.parse().map_err(|_| wrong(format!("`{count}` is not a count")))?;
                    header.elements.push(Element { name: (*name).into(), count, properties: Vec::new() });
                }
                (["property", "list", length, each, name], Some(element)) => {
                    let length = Some(kind(length).map_err(&wrong)?);
                    let kind = kind(each).map_err(wrong)?;
                    element.properties.push(Property { name: (*name).into(), kind, length });
                }
                (["property", each, name, ..], Some(element)) if *each != "list" => {
                    let kind = kind(each).map_err(wrong)?;
                    element.properties.push(Property { name: (*name).into(), kind, length: None });
                }
                _ => {
                    let forms = "one reads like `format ascii 1.0`, `element vertex 8` or `property float x`";
                    return Err(wrong(format!("`{}` is not a PLY declaration; {forms}", text.trim().escape_debug())));
                }
            }
        }
        Err(Mistake::on(header.lines + 1)("there is no `end_header`; is the file cut off?".into()))
    }
}

/// Whether a line was meant as a declaration, even a misspelt one. Skipping such a line would misread every record.
///
/// `words` are the line's words in lower case. Free text may start with `Property` or `Format`, and declare nothing.
fn is_declaration(line: &str, words: &[&str]) -> bool {
    const KEYWORDS: [&str; 3] = ["element", "property", "format"];
    let is_shaped_like_one = match (likely_meant(words[0], &KEYWORDS), &words[1..]) {
        (Some("element"), [_, count]) => count.parse::<f64>().is_ok(),
        (Some("property"), [each, ..]) => *each == "list" || kind(each).is_ok(),
        (Some("format"), [encoding, ..]) => encoding.starts_with("binary"),
        _ => false,
    };
    is_shaped_like_one || line.split_whitespace().next().is_some_and(|first| KEYWORDS.contains(&first))
}

fn kind(name: &str) -> Result<Kind, String> {
    Ok(match name {
        "char" | "int8" => Kind::Signed(1),
        "short" | "int16" => Kind::Signed(2),
        "int" | "int32" => Kind::Signed(4),
        "int64" => Kind::Signed(8),
        "uchar" | "uint8" => Kind::Unsigned(1),
        "ushort" | "uint16" => Kind::Unsigned(2),
        "uint" | "uint32" => Kind::Unsigned(4),
        "uint64" => Kind::Unsigned(8),
        "float" | "float32" => Kind::Float(4),
        "double" | "float64" => Kind::Float(8),
        _ => return Err(format!("PLY has no type `{name}`")),
    })
}
