//! Reads sewing patterns in the JSON format of GarmentCode (Korosteleva and Sorkine-Hornung 2023).

use glam::DVec2;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::geometry::Polygon;
use crate::memory;
use crate::scene::pattern::{Edge, Panel, SewingPattern, Stitch};
use crate::text::{self, Decoded, counted};

/// The parser's memory use for each byte of text, in bytes, on a long list of short numbers.
const BYTES_A_BYTE: u64 = 80;

#[derive(Deserialize)]
#[serde(expecting = "an object with a `pattern`")]
struct Specification {
    pattern: Pattern,
    #[serde(default)]
    properties: Properties,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `panels`")]
struct Pattern {
    panels: Map<String, Value>,
    /// Two sides, and after them perhaps the word `right_wrong`.
    #[serde(default)]
    stitches: Vec<Vec<Value>>,
}

#[derive(Deserialize)]
#[serde(default, expecting = "an object")]
struct Properties {
    units_in_meter: f64,
    curvature_coords: Coordinates,
    /// Whether the direction of each panel's edges says which side is its front. In older files +Z is.
    normalized_edge_loops: bool,
}

impl Default for Properties {
    fn default() -> Self {
        Self { units_in_meter: 100.0, curvature_coords: Coordinates::Relative, normalized_edge_loops: false }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Coordinates {
    /// Fractions of an edge's chord: along it, and to its left.
    Relative,
    Absolute,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `vertices` and `edges`")]
struct WrittenPanel {
    vertices: Vec<[f64; 2]>,
    edges: Vec<WrittenEdge>,
    #[serde(default)]
    translation: [f64; 3],
    #[serde(default)]
    rotation: [f64; 3],
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `endpoints`")]
struct WrittenEdge {
    endpoints: [usize; 2],
    curvature: Option<Value>,
}

#[derive(Deserialize)]
#[serde(tag = "type", content = "params", rename_all = "lowercase", expecting = "an object with `type` and `params`")]
enum Curvature {
    Quadratic([[f64; 2]; 1]),
    Cubic([[f64; 2]; 2]),
    /// As in SVG: the radius, whether it is the larger arc, and whether it turns anticlockwise.
    Circle(f64, Flag, Flag),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a flag must be 0, 1, true or false")]
enum Flag {
    Word(bool),
    Number(f64),
}

impl Flag {
    fn sign(&self) -> f64 {
        if matches!(self, Self::Word(false) | Self::Number(0.0)) { -1.0 } else { 1.0 }
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `panel` and `edge`")]
struct WrittenSide {
    panel: String,
    edge: u32,
}

/// Reads a pattern, in metres. Edge n of a panel is named `edgen`. The error gives the cause, and the place in the file.
pub fn read(bytes: &[u8]) -> Result<SewingPattern, String> {
    memory::require(bytes.len() as u64, BYTES_A_BYTE, "bytes of pattern")?;
    let text = text::from_bytes(bytes).and_then(Decoded::without_strays)?;
    let root = serde_json::from_str(&text).map_err(|error| format!("this is not valid JSON: {error}"))?;
    let Specification { pattern, properties } =
        typed(&root, "").map_err(|cause| format!("this is not a pattern in GarmentCode's format: {cause}"))?;
    if properties.units_in_meter <= 0.0 {
        return Err(format!("`properties.units_in_meter` must be more than 0, not {}", properties.units_in_meter));
    }
    let panels = pattern.panels.iter().map(|(name, keys)| panel(name, keys, &properties));
    let stitches = pattern.stitches.iter().enumerate().map(|(nth, items)| stitch(nth, items));
    Ok(SewingPattern { panels: panels.collect::<Result<_, _>>()?, stitches: stitches.collect::<Result<_, _>>()? })
}

/// Converts the value at the path `place`.
fn typed<T: DeserializeOwned>(value: &Value, place: &str) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        match format!("{place}.{}", error.path()).trim_matches('.') {
            "" => error.inner().to_string(),
            place => format!("at `{place}`, {}", error.inner()),
        }
    })
}

fn panel(name: &str, keys: &Value, properties: &Properties) -> Result<Panel, String> {
    let place = format!("pattern.panels.{name}");
    let written: WrittenPanel = typed(keys, &place)?;
    let metres = |point: DVec2| (point / properties.units_in_meter).to_array();
    let mut edges = Vec::new();
    let mut starts = Vec::new();
    for (nth, WrittenEdge { endpoints, curvature }) in written.edges.iter().enumerate() {
        let has = counted(written.vertices.len(), "vertex", "vertices");
        let [from, to] = endpoints.map(|end| {
            let missing = || format!("edge {nth} of panel `{name}` names vertex {end}, but the panel has {has}");
            written.vertices.get(end).copied().map(DVec2::from).ok_or_else(missing)
        });
        let (from, to) = (from?, to?);
        let previous = (nth + written.edges.len() - 1) % written.edges.len();
        if written.edges[previous].endpoints[1] != endpoints[0] {
            return Err(format!("edge {nth} of panel `{name}` does not start where edge {previous} ends"));
        }
        let control = |[along, left]: [f64; 2]| match properties.curvature_coords {
            Coordinates::Relative => metres(from + (to - from) * along + (to - from).perp() * left),
            Coordinates::Absolute => metres(DVec2::new(along, left)),
        };
        let place = format!("{place}.edges[{nth}].curvature");
        let mut edge = Edge { name: Some(format!("edge{nth}")), to: Some(metres(to)), ..Edge::default() };
        match curvature {
            None => {}
            // Older files have only quadratic curves, and give just the control point.
            Some(point @ Value::Array(_)) => edge.control = vec![control(typed(point, &place)?)],
            Some(curvature) => match typed(curvature, &place)? {
                Curvature::Quadratic(points) => edge.control = points.map(control).into(),
                Curvature::Cubic(points) => edge.control = points.map(control).into(),
                Curvature::Circle(radius, is_large, is_anticlockwise) => {
                    let half = from.distance(to) / 2.0;
                    // A half circle's radius is often a rounding short.
                    if radius < 0.999 * half {
                        return Err(format!("at `{place}`, the radius {radius} is under half of the chord, {half}"));
                    }
                    let rise = radius + is_large.sign() * (radius * radius - half * half).max(0.0).sqrt();
                    let outwards = -(to - from).normalize_or_zero().perp() * is_anticlockwise.sign();
                    edge.through = Some(metres(from.midpoint(to) + outwards * rise));
                }
            },
        }
        edges.push(edge);
        starts.push(from);
    }
    if !properties.normalized_edge_loops && Polygon(starts.clone()).signed_area() < 0.0 {
        for (edge, start) in edges.iter_mut().zip(starts) {
            edge.to = Some(metres(start));
            edge.control.reverse();
        }
        edges.reverse();
    }
    let position = written.translation.map(|each| each / properties.units_in_meter);
    Ok(Panel { name: name.into(), edges, rotation: written.rotation, position })
}

fn stitch(nth: usize, items: &[Value]) -> Result<Stitch, String> {
    let right_wrong = match items {
        [_, _] => false,
        [_, _, word] if word == "right_wrong" => true,
        _ => return Err(format!("stitch {nth} must be two edges, which only \"right_wrong\" may follow")),
    };
    let side = |at: usize| {
        let WrittenSide { panel, edge } = typed(&items[at], &format!("pattern.stitches[{nth}][{at}]"))?;
        Ok::<_, String>((panel, format!("edge{edge}")))
    };
    Ok(Stitch { sides: [side(0)?, side(1)?], right_wrong })
}
