//! The keys of a cloth's `outline`, and a sewing pattern as plain values.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Vector;
use super::keys::{Described, Form, table};

table!(
/// A flat panel, given by its border. It lies in the XY plane and faces +Z, and its warp runs along Y.
Outline {
    /// The edges of the border, in order. Each starts where the one before it ends, and the first where the last ends.
    edges: Vec<Edge> = Vec::new(),
    /// The distance between neighbouring vertices, after `fit` and `scale`.
    spacing: f64 = 0.02 => positive(0.005..=0.2).unit("m"),
});

table!(
/// One edge of an outline: a straight line, a Bézier curve or an arc of a circle.
Edge {
    /// The name of the group of vertices along the edge. Edges in a row may share one. The default is `edge0`, `edge1`
    /// and so on.
    name: Option<String> = None,
    /// The point at which the edge ends.
    to: Option<[f64; 2]> = None => unit("m"),
    /// The control points of a Bézier curve: one for a quadratic curve, or two for a cubic.
    control: Vec<[f64; 2]> = Vec::new() => unit("m"),
    /// Makes the edge an arc of a circle that passes through this point.
    through: Option<[f64; 2]> = None => unit("m"),
    /// The wedges that are cut out of the edge and sewn shut.
    darts: Vec<Dart> = Vec::new(),
});

table!(
/// A wedge that is cut out of a panel, at right angles to an edge. Sewing it shut makes the panel a cone.
Dart {
    /// The middle of the dart, as a fraction of the way along its edge.
    at: f64 = 0.5 => fraction(),
    /// The length of edge that the dart takes out.
    width: f64 = 0.03 => positive(0.005..=0.2).unit("m"),
    /// The distance from the edge to the dart's tip.
    depth: f64 = 0.1 => positive(0.01..=0.5).unit("m"),
});

impl Edge {
    /// The name of its group, if it is the `nth` edge of its outline.
    pub(crate) fn group(&self, nth: usize) -> String {
        self.name.clone().unwrap_or_else(|| format!("edge{nth}"))
    }
}

/// Where the sewing pattern of a garment comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum PatternSource {
    /// The path of a file in GarmentCode's format. [`Scene::description`](crate::Scene::description) reads such a file
    /// into panels.
    File(String),
    /// The pattern itself.
    Panels(Arc<SewingPattern>),
}

/// The panels of a garment, and the stitches between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SewingPattern {
    /// The panels. Each becomes a cloth, whose name is the garment's, a dot, and its own.
    pub panels: Vec<Panel>,
    /// The pairs of edges that are sewn together.
    pub stitches: Vec<Stitch>,
}

/// A flat piece of a garment. Its front is the side from which its edges run anticlockwise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panel {
    /// A name that no other panel of the pattern has.
    pub name: String,
    /// The border, as in an [`Outline`].
    pub edges: Vec<Edge>,
    /// The panel's rotation out of the XY plane, in degrees about X, then Y, then Z.
    pub rotation: Vector,
    /// The panel's place in the garment, in metres.
    pub position: Vector,
}

/// Two edges of a pattern that are sewn together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stitch {
    /// For each side, the name of a panel and the name of one of its edges.
    pub sides: [(String, String); 2],
    /// Whether the start of one edge is sewn to the start of the other, so that one panel's front continues as the
    /// other's back. Otherwise it is sewn to the end.
    pub right_wrong: bool,
}

impl PatternSource {
    pub(crate) fn file(&self) -> Option<&str> {
        if let Self::File(name) = self { Some(name) } else { None }
    }
}

impl Described for PatternSource {
    fn form() -> Form {
        Form::Text
    }
}

impl From<SewingPattern> for PatternSource {
    fn from(pattern: SewingPattern) -> Self {
        Self::Panels(pattern.into())
    }
}

impl From<String> for PatternSource {
    fn from(name: String) -> Self {
        Self::File(name)
    }
}

impl From<PatternSource> for String {
    fn from(source: PatternSource) -> Self {
        // A scene file cannot hold panels. With this for a name, loading one fails and says why.
        source.file().unwrap_or("(panels that a program gave)").into()
    }
}
