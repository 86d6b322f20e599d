//! Checks the border of a panel, cuts its darts, and meshes it.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use glam::DVec2;

use crate::geometry::{Curve, Mesh, Polygon};
use crate::scene::pattern::Edge;
use crate::text::{grouped, three_figures};

/// The limit on the edges and darts of one panel. The search for crossings can take quadratic time.
const MOST_PIECES: usize = 2000;
/// A curve gets a segment for each turn by this many radians, however wide the spacing.
const MOST_TURN: f64 = PI / 3.0;
/// A dart's tip stands this many spacings in front of its panel. A panel that is exactly flat could not buckle.
const TIP_RISE: f64 = 0.01;

/// What is wrong with an outline: a key inside it, such as `edges.2.to`, and the cause.
pub type Fault = (String, String);
/// The vertices along each side of a dart, from its mouth to its tip.
pub type Legs = [Vec<u32>; 2];

/// The border of a panel, in the units of its outline.
pub struct Border {
    pieces: Vec<Piece>,
    /// The name of each edge.
    names: Vec<String>,
    /// The pieces along each named run of edges, in order. The legs of darts are in none.
    pub runs: BTreeMap<String, Vec<usize>>,
    /// The first leg of each dart. The second is the next piece.
    darts: Vec<usize>,
    /// The size of one unit in metres, and the distance between vertices in units.
    metres: f64,
    spacing: f64,
}

/// A part of the border between two corners.
struct Piece {
    curve: Curve,
    edge: usize,
    segments: usize,
}

impl Piece {
    fn fewest_segments(&self) -> usize {
        ((self.curve.turning() / MOST_TURN).ceil() as usize).max(1)
    }
}

impl Border {
    /// `spacing` is in metres, after the panel has been resized by `fit` and `scale`.
    pub fn new(edges: &[Edge], spacing: f64, fit: Option<f64>, scale: f64) -> Result<Self, Fault> {
        let count = edges.len() + edges.iter().map(|edge| edge.darts.len()).sum::<usize>();
        if edges.len() < 2 {
            let example = "[{ to = [1, 0] }, { to = [0, 1] }, { to = [0, 0] }]";
            return Err(("edges".into(), format!("an outline needs `edges` that enclose an area, as in {example}")));
        } else if count > MOST_PIECES {
            let [count, most] = [count, MOST_PIECES].map(|number| grouped(number as u64));
            return Err(("edges".into(), format!("the outline has {count} edges and darts; the most is {most}")));
        }
        let names = Vec::from_iter(edges.iter().enumerate().map(|(nth, edge)| edge.group(nth)));
        let mut border =
            Self { pieces: Vec::new(), names, runs: BTreeMap::new(), darts: Vec::new(), metres: scale, spacing };
        for edge in 0..edges.len() {
            border.pieces.push(Piece { curve: curve_of(edges, edge)?, edge, segments: 0 });
        }
        border.require_simple(|piece| piece.curve.corners().to_vec(), "")?;
        border.cut_darts(edges)?;
        border.require_simple(|piece| piece.curve.corners().to_vec(), "; make the dart smaller, or move it")?;

        let [min, max] = border.polygon().bounds();
        border.metres *= fit.map_or(1.0, |fit| fit / (max - min).max_element());
        border.spacing /= border.metres;
        for piece in &mut border.pieces {
            piece.segments = ((piece.curve.length() / border.spacing).round() as usize).max(piece.fewest_segments());
        }
        // A dart's legs are equally long, but might be rounded differently.
        border.darts.iter().for_each(|&leg| border.pieces[leg + 1].segments = border.pieces[leg].segments);
        Ok(border)
    }

    fn polygon(&self) -> Polygon {
        Polygon(self.pieces.iter().flat_map(|piece| piece.curve.corners()).copied().collect())
    }

    pub fn is_clockwise(&self) -> bool {
        self.polygon().signed_area() < 0.0
    }

    /// The polygon with these corners for each piece, unless it crosses itself. `fix` ends the error's message.
    fn require_simple(&self, corners: impl Fn(&Piece) -> Vec<DVec2>, fix: &str) -> Result<Polygon, Fault> {
        let each = self.pieces.iter().flat_map(|piece| corners(piece).into_iter().map(|corner| (corner, piece.edge)));
        let (points, edge_of): (Vec<_>, Vec<_>) = each.unzip();
        let polygon = Polygon(points);
        let Some(sides) = polygon.first_crossing() else { return Ok(polygon) };
        let [first, second] = sides.map(|side| edge_of[side]);
        let label = |edge: usize| format!("edge {edge} (`{}`)", self.names[edge]);
        let other = if first == second { "itself".into() } else { label(first) };
        Err((format!("edges.{second}"), format!("the outline crosses itself: {} meets {other}{fix}", label(second))))
    }

    /// Replaces each edge by the pieces between its darts and by their legs, and finds the runs.
    fn cut_darts(&mut self, edges: &[Edge]) -> Result<(), Fault> {
        let inwards = if self.is_clockwise() { -1.0 } else { 1.0 };
        let mut along = vec![Vec::new(); edges.len()];
        for Piece { curve: whole, edge, .. } in std::mem::take(&mut self.pieces) {
            let piece = |curve| Piece { curve, edge, segments: 0 };
            let mut darts = Vec::from_iter(edges[edge].darts.iter().enumerate());
            darts.sort_by(|one, other| one.1.at.total_cmp(&other.1.at));
            let mut done = 0.0;
            for (nth, dart) in darts {
                let [opens, closes] = [-0.5, 0.5].map(|side| dart.at * whole.length() + side * dart.width);
                if opens <= done || closes >= whole.length() {
                    let length = three_figures(whole.length());
                    let cause = format!("this dart reaches another, or an end of its edge, which is {length} long");
                    return Err((format!("edges.{edge}.darts.{nth}"), format!("{cause}; change `at` or `width`")));
                }
                let [first, second] = [opens, closes].map(|distance| whole.at(distance));
                let tip = first.midpoint(second) + (second - first).normalize_or_zero().perp() * inwards * dart.depth;
                along[edge].push(self.pieces.len());
                self.darts.push(self.pieces.len() + 1);
                let legs = [[first, tip], [tip, second]].map(Curve::polyline);
                self.pieces.extend([whole.part(done, opens)].into_iter().chain(legs).map(piece));
                done = closes;
            }
            along[edge].push(self.pieces.len());
            self.pieces.push(piece(whole.part(done, whole.length())));
        }

        // A run may pass from the last edge to the first, so the walk begins where the name changes.
        let previous = |edge: usize| &self.names[(edge + edges.len() - 1) % edges.len()];
        let first = (0..edges.len()).find(|&edge| self.names[edge] != *previous(edge)).unwrap_or(0);
        for edge in (first..edges.len()).chain(0..first) {
            let name = &self.names[edge];
            if name != previous(edge) && self.runs.contains_key(name) {
                let cause = format!("two edges that do not follow each other are named `{name}`; rename one");
                return Err((format!("edges.{edge}.name"), cause));
            }
            self.runs.entry(name.clone()).or_default().extend(&along[edge]);
        }
        Ok(())
    }

    /// About how many vertices the mesh will have.
    pub fn size(&self) -> f64 {
        let on_border: f64 = self.pieces.iter().map(|piece| piece.segments as f64).sum();
        on_border + self.polygon().signed_area().abs() / self.spacing / self.spacing / 0.75_f64.sqrt()
    }

    /// The length of a run, in spacings, and the fewest segments that it can have.
    pub fn measure(&self, run: &str) -> (f64, usize) {
        let pieces = || self.runs[run].iter().map(|&piece| &self.pieces[piece]);
        let length: f64 = pieces().map(|piece| piece.curve.length()).sum();
        (length / self.spacing, pieces().map(Piece::fewest_segments).sum())
    }

    /// Divides a run into this many segments, as evenly as its corners allow.
    pub fn divide(&mut self, run: &str, segments: usize) {
        let (length, fewest) = self.measure(run);
        let run = &self.runs[run];
        let mut left = segments;
        for &piece in run {
            let piece = &mut self.pieces[piece];
            let share = piece.curve.length() / self.spacing / length;
            piece.segments = ((share * (segments - fewest) as f64) as usize).max(piece.fewest_segments());
            left -= piece.segments;
        }
        for _ in 0..left {
            let step = |&piece: &usize| self.pieces[piece].curve.length() / (self.pieces[piece].segments as f64 + 0.5);
            let coarsest = *run.iter().max_by(|one, other| step(one).total_cmp(&step(other))).expect("no run is empty");
            self.pieces[coarsest].segments += 1;
        }
    }

    /// The mesh, and the legs of each dart. The mesh has a group for each run, in
    /// order along it, and its UVs are its positions in metres.
    pub fn mesh(&self) -> Result<(Mesh, Vec<Legs>), Fault> {
        let corners = |Piece { curve, segments, .. }: &Piece| {
            Vec::from_iter((0..*segments).map(|nth| curve.at(curve.length() * nth as f64 / *segments as f64)))
        };
        let polygon = self.require_simple(corners, " at this `spacing`; make that smaller")?;
        let failed = || ("edges".into(), "the outline is too narrow to be meshed; move its edges apart".into());
        let mut mesh = polygon.fill(self.spacing).ok_or_else(failed)?;
        let uv = |vertex: u32| (mesh.points[vertex as usize].truncate() * self.metres).as_vec2().to_array();
        mesh.uvs = mesh.triangles.iter().map(|triangle| triangle.map(uv)).collect();

        let mut starts = vec![0];
        self.pieces.iter().for_each(|piece| starts.push(starts[starts.len() - 1] + piece.segments as u32));
        let vertices = |piece: usize| (starts[piece]..=starts[piece + 1]).map(|at| at % polygon.0.len() as u32);
        for (name, run) in &self.runs {
            // A piece starts where the one before it ends, or will once the dart between them is sewn.
            let later = run.iter().flat_map(|&piece| vertices(piece).skip(1));
            let first = starts[run[0]];
            let group = [first].into_iter().chain(later.filter(|&vertex| vertex != first));
            mesh.groups.insert(name.clone(), group.collect());
        }
        for &leg in &self.darts {
            mesh.points[starts[leg + 1] as usize].z = TIP_RISE * self.spacing;
        }
        let legs = self.darts.iter().map(|&leg| [vertices(leg).collect(), vertices(leg + 1).rev().collect()]);
        Ok((mesh, legs.collect()))
    }
}

fn curve_of(edges: &[Edge], nth: usize) -> Result<Curve, Fault> {
    let end = |nth: usize| {
        let missing = || (format!("edges.{nth}"), "an edge needs `to`, the point at which it ends".to_owned());
        edges[nth].to.map(DVec2::from).ok_or_else(missing)
    };
    let from = end((nth + edges.len() - 1) % edges.len())?;
    let to = end(nth)?;
    let fault = |key: &str, cause: &str| (format!("edges.{nth}.{key}"), format!("edge {nth} {cause}"));
    let Edge { control, through, .. } = &edges[nth];
    match (control.len(), through) {
        _ if from == to => Err(fault("to", "ends where it starts, at the end of the edge before it; remove it")),
        (0..=2, None) => Ok(Curve::bezier(from, &Vec::from_iter(control.iter().copied().map(DVec2::from)), to)),
        (_, None) => Err(fault("control", "has over two `control` points; give one or two, or use more edges")),
        (0, &Some(through)) => Curve::arc(from, through.into(), to)
            .ok_or_else(|| fault("through", "has its `through` in line with its ends, so no arc passes through them")),
        (_, Some(_)) => Err(fault("through", "has both `control` and `through`; remove one")),
    }
}
