//! Writes an animation as USD text (`.usda`). A time code is one frame at a given frame rate, and otherwise one step, or
//! one nominal step if steps differ in length.

mod mesh;
mod prim;

use glam::{DAffine3, DMat4, DVec3};

use self::prim::{Prim, list, quoted, triple};
use super::materials::{Companions, Materials};
use super::surface::{ClosedStitches, GREY, Surface};
use super::{Output, View};
use crate::error::Result;
use crate::physics::collider::kernel::{Form, Surface as Shape};
use crate::scene::Color;
use crate::world::Body;

/// How far from its centre a plane is drawn, in metres.
const PLANE_REACH: f64 = 10.0;
const TRANSFORMED: &str = "uniform token[] xformOpOrder = [\"xformOp:transform\"]";

/// A USD stage, which collects time samples of every body and collider until it is written.
#[derive(Default)]
pub struct Stage {
    prims: Vec<Prim>,
    /// The seconds per time code. Unless it has been set, it is the step's length at the first sample.
    pub dt: Option<f64>,
    /// Whether cloth may be cut later on. It is then in triangles, so that its number of faces stays the same.
    pub expects_cuts: bool,
    codes: Vec<f64>,
    closed: ClosedStitches,
    materials: Materials,
}

impl Stage {
    pub fn add(&mut self, view: &View) -> Result<()> {
        let simulation = view.simulation;
        let dt = *self.dt.get_or_insert(view.simulation.step_state.settings.dt);
        let model = simulation.model();
        let code = (view.time() / dt * 1e6).round() / 1e6;
        if self.codes.last() == Some(&code) {
            return Ok(());
        }
        for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| body.mesh().triangles.is_empty()) {
            let mut samples = Vec::new();
            view.visit(number, |sample| {
                samples.push(sample);
                Ok(())
            })?;
            let prim = self.prim(of_body(body));
            prim.sample("point3f[] points", code, list(samples.iter().map(|sample| triple(sample.position.into()))))?;
            let velocities = samples.iter().map(|sample| triple(sample.velocity.into()));
            prim.sample("vector3f[] velocities", code, list(velocities))?;
            if body.is_rope() {
                let ends = (1..body.slots).filter(|&end| body.is_severed(end - 1)).chain([body.slots]);
                let counts = ends.scan(0, |start, end| Some(end - std::mem::replace(start, end)));
                prim.sample("int[] curveVertexCounts", code, list(counts))?;
            } else {
                prim.sample("int64[] ids", code, list(samples.iter().map(|sample| sample.index)))?;
                prim.sample("float[] widths", code, list(samples.iter().map(|_| 2.0 * body.contact.radius as f32)))?;
            }
        }
        for surface in Surface::of_cloth(view, !self.expects_cuts, &mut self.closed)? {
            let prim = mesh::prim(&surface, vec![painted(surface.color)], &mut self.materials);
            let prim = self.prim(prim);
            mesh::sample(prim, code, &surface)?;
            let velocities = surface.vertices.iter().map(|vertex| triple(vertex.velocity));
            prim.sample("vector3f[] velocities", code, list(velocities))?;
        }
        for (body, now) in view.rigid_bodies()? {
            let surface = body.shape.mesh.as_ref().map(|_| Surface::of_rigid(body, true));
            let shape = body.solid(&now).surface;
            self.add_solid(code, (&body.name, body.color), &shape, surface, body.world_from_own(&now))?;
        }
        for (number, collider) in model.colliders.iter().enumerate() {
            let surface = Surface::of_collider(collider, view.time(), true);
            let looks = (collider.name.as_str(), collider.color.unwrap_or(GREY));
            self.add_solid(code, looks, &collider.surface, surface, view.world_from_collider(number))?;
        }
        for prim in &mut self.prims {
            let is_there = std::mem::take(&mut prim.is_there);
            if let Some(&first) = self.codes.first().filter(|_| prim.lacks("token visibility")) {
                prim.sample("token visibility", first, quoted("invisible"))?;
            }
            prim.sample("token visibility", code, quoted(if is_there { "inherited" } else { "invisible" }))?;
        }
        self.codes.push(code);
        Ok(())
    }

    /// Samples a rigid body or a collider, which has a transform. `surface` is its mesh, if it is one.
    fn add_solid(
        &mut self,
        code: f64,
        (name, color): (&str, Color),
        shape: &Shape<f64>,
        surface: Option<Surface>,
        world_from_own: DAffine3,
    ) -> Result<()> {
        let lines = vec![painted(color.0), TRANSFORMED.into()];
        let (prim, size) = match &surface {
            Some(surface) => (mesh::prim(surface, lines, &mut self.materials), DVec3::ONE),
            None => of_shape(name, shape, lines),
        };
        let prim = self.prim(prim);
        surface.map_or(Ok(()), |surface| mesh::sample(prim, code, &surface))?;
        let matrix = DMat4::from(world_from_own * DAffine3::from_scale(size));
        let rows = matrix.to_cols_array_2d().map(|[x, y, z, w]| format!("({x}, {y}, {z}, {w})"));
        prim.sample("matrix4d xformOp:transform", code, format!("({})", rows.join(", ")))
    }

    /// Finds the prim with the same static data as `new`, or else adds `new`. An edit to the scene can so add a prim.
    fn prim(&mut self, new: Prim) -> &mut Prim {
        let nth = self.prims.iter().position(|known| !known.is_there && known.is_like(&new)).unwrap_or_else(|| {
            self.prims.push(new);
            self.prims.len() - 1
        });
        self.prims[nth].is_there = true;
        &mut self.prims[nth]
    }

    pub fn write(self, out: &mut Output, companions: &mut Companions) -> Result<()> {
        let rate = (1e9 / self.dt.unwrap_or(1.0)).round() / 1e9;
        let [start, end] = [self.codes.first(), self.codes.last()].map(|code| code.copied().unwrap_or_default());
        writeln!(out, "#usda 1.0\n(\n    defaultPrim = \"Muslin\"\n    upAxis = \"Y\"\n    metersPerUnit = 1")?;
        writeln!(out, "    timeCodesPerSecond = {rate}\n    framesPerSecond = {rate}")?;
        writeln!(out, "    startTimeCode = {start}\n    endTimeCode = {end}\n)")?;
        writeln!(out, "\ndef Xform \"Muslin\"\n{{")?;
        let mut taken = Vec::new();
        if !self.materials.all.is_empty() {
            mesh::write_materials(out, &self.materials, companions)?;
            taken.push(mesh::SCOPE.into());
        }
        self.prims.into_iter().try_for_each(|prim| prim.write(out, &mut taken))?;
        writeln!(out, "}}")
    }
}

fn painted(levels: [u8; 3]) -> String {
    let linear = levels.map(|level| (f64::from(level) / 255.0).powf(2.2));
    format!("color3f[] primvars:displayColor = [{}]", triple(linear.into()))
}

/// The prim for a rope, or for particles.
fn of_body(body: &Body) -> Prim {
    let mut lines = vec![painted(body.color.0)];
    if !body.is_rope() {
        return Prim::new("Points", &body.name, lines);
    }
    lines.push("uniform token type = \"linear\"".into());
    lines.push(format!("float[] widths = [{}] (interpolation = \"constant\")", 2.0 * body.contact.radius as f32));
    Prim::new("BasisCurves", &body.name, lines)
}

/// The prim for a shape that is not a mesh, and the scale that its transform must include. `lines` has some of its attributes.
fn of_shape(name: &str, shape: &Shape<f64>, mut lines: Vec<String>) -> (Prim, DVec3) {
    let half = shape.half_size.wide();
    let radius = shape.rounding;
    let round = format!("double radius = {radius}");
    let (kind, own) = match shape.form {
        Form::Plane => {
            let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
            let points = list(corners.map(|(x, z)| triple(DVec3::new(x, 0.0, z) * PLANE_REACH)));
            let faces = ["int[] faceVertexCounts = [3, 3]", "int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]"];
            let lines = faces.into_iter().chain(mesh::AS_IT_IS).map(String::from);
            ("Mesh", lines.chain([format!("point3f[] points = {points}")]).collect())
        }
        _ if radius == 0.0 => ("Cube", vec!["double size = 2".into()]),
        _ if half == DVec3::ZERO => ("Sphere", vec![round]),
        _ => ("Capsule", vec![round, format!("double height = {}", 2.0 * half.y), "uniform token axis = \"Y\"".into()]),
    };
    lines.extend(own);
    (Prim::new(kind, name, lines), if kind == "Cube" { half } else { DVec3::ONE })
}
