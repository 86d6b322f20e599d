//! Builds the draw calls for each kind of body, and for springs and links.

use wgpu::{Buffer, BufferUsages};

use super::drawing::Drawing;
use super::figures::{Run, Store};
use super::layouts::{Look, RenderVertex, Strand};
use super::pipelines::Material;
use super::{Appearance, Renderer, linear};
use crate::compute::device::shader::{Resources, buffers};
use crate::compute::device::{Gpu, Uniform};
use crate::error::Result;
use crate::geometry::Adjacency;
use crate::physics::particles::emitter::LiveSlots;
use crate::scene::Color;
use crate::solver::gpu::layouts::Ring;
use crate::world::{Body, CoupledParticles, beside};

const STEEL: Color = Color::hex(0xaab0bd);
const PIN: Color = Color::hex(0xff4f6d);
const PIN_PIXELS: f32 = 5.5;
const COIL_SEGMENTS: u32 = 192;
/// In a scene with more springs than this, they are drawn straight, without coils.
const MOST_COILS: usize = 300;
/// A body with fewer particles than this is drawn in one shade, without speckle.
const CROWD: u32 = 30;

/// One draw call of a simulation, with its uniforms.
pub struct Part {
    pub body: Option<usize>,
    pub drawing: Drawing,
    pub marks_pins: bool,
    /// Whether tints and overlays apply. Pin markers, springs, links and wholly pinned particles keep their colour.
    takes_tint: bool,
    /// The uniform's values before [`Part::pose`] sets the interpolation and the appearance.
    plain: Look,
    look: Uniform<Look>,
    ring: Uniform<Ring>,
}

/// The material and geometry of a part, apart from its positions.
struct Shape<'a> {
    material: Material,
    resources: Resources<'a>,
    indices: Option<Buffer>,
    count: u32,
}

impl Part {
    fn new(renderer: &mut Renderer, store: &Store, body: Option<usize>, plain: Look, shape: Shape) -> Self {
        let look = Uniform::new(&renderer.gpu);
        let mut ring = Uniform::new(&renderer.gpu);
        ring.set(&renderer.gpu, Ring { slots: u32::MAX, oldest_slot: 0, live: u32::MAX, born_earlier: u32::MAX });
        let own = buffers([
            ("look", &look.buffer),
            ("ring", &ring.buffer),
            ("previous", &store.previous),
            ("current", &store.current),
            ("paints", &store.paints),
        ]);
        let drawing = renderer.drawing(shape.material, &[own, shape.resources].concat(), shape.indices, shape.count);
        Self { body, drawing, marks_pins: false, takes_tint: body.is_some(), plain, look, ring }
    }

    fn beads(renderer: &mut Renderer, store: &Store, body: Option<usize>, look: Look, count: usize) -> Self {
        Self::new(
            renderer,
            store,
            body,
            look,
            Shape { material: Material::SphereImpostor, resources: Vec::new(), indices: None, count: 3 * count as u32 },
        )
    }

    fn strands(
        renderer: &mut Renderer,
        store: &Store,
        body: Option<usize>,
        look: Look,
        strands: &[Strand],
    ) -> Result<Self> {
        let list = renderer.gpu.storage_with("strands", strands)?;
        let count = 6 * look.segments * strands.len() as u32;
        Ok(Self::new(
            renderer,
            store,
            body,
            look,
            Shape { material: Material::Strand, resources: buffers([("strands", &list)]), indices: None, count },
        ))
    }

    pub fn pose(&mut self, gpu: &Gpu, live_slots: Option<LiveSlots>, blend: f64, appearance: Appearance) {
        live_slots.into_iter().for_each(|live_slots| self.ring.set(gpu, live_slots.into()));
        let is_painted = appearance.is_painted && self.takes_tint;
        let look = Look {
            color: appearance.tint.filter(|_| self.takes_tint).map_or(self.plain.color, linear),
            offset: appearance.offset.as_vec3().into(),
            blend: blend as f32,
            painted_slots: if is_painted { u32::MAX } else { 0 },
            stripes: if is_painted { [0.0; 2] } else { self.plain.stripes },
            least_pixels: if self.marks_pins { PIN_PIXELS } else { 0.8 },
            figure: appearance.number as u32,
            body: self.body.unwrap_or(0) as u32,
            ..self.plain
        };
        self.look.set(gpu, look);
    }
}

pub fn of_body(renderer: &mut Renderer, body: &Body, store: &Store, run: &Run) -> Result<Vec<Part>> {
    let radius = body.contact.radius as f32;
    let number = Some(run.body);
    let look = Look {
        color: linear(body.color),
        radius,
        first: run.first,
        first_slot: run.slots.start,
        segments: 1,
        stride: run.points.unwrap_or(1),
        ..Look::default()
    };
    if body.is_rope() {
        let link = |index: u64| Strand { ends: [index, index + 1].map(|index| body.slot(index)), radius, coil: 0.0 };
        let links: Vec<Strand> = body.links().map(u64::from).map(link).collect();
        // The beads round off the corners between links.
        return Ok(vec![
            Part::strands(renderer, store, number, look, &links)?,
            Part::beads(renderer, store, number, look, run.slots.len()),
        ]);
    }
    if run.points.is_some() {
        let shape = Shape { material: Material::Point, resources: Vec::new(), indices: None, count: run.drawn() };
        return Ok(vec![Part::new(renderer, store, number, Look { speckle: 0.75, ..look }, shape)]);
    }
    if body.is_liquid() {
        let shape = |material| Shape { material, resources: Vec::new(), indices: None, count: 3 * run.drawn() };
        return Ok([Material::Front, Material::Bulk]
            .map(|material| Part::new(renderer, store, number, look, shape(material)))
            .into());
    }
    if body.mesh().triangles.is_empty() {
        let speckle = if body.slots < CROWD { 0.0 } else { 0.28 };
        let beads = Part::beads(renderer, store, number, Look { speckle, ..look }, run.slots.len());
        return Ok(vec![Part { takes_tint: !body.weights.iter().all(|weight| weight.is_pinned()), ..beads }]);
    }

    of_cloth(renderer, body, store, run, look).map(|part| vec![part])
}

/// A marker bead on each pinned particle of the run. None if it has no pins, or is drawn as points.
pub fn of_pins(renderer: &mut Renderer, body: &Body, store: &Store, run: &Run) -> Option<Part> {
    let pinned = (0..).zip(&body.weights).filter(|(_, weight)| weight.is_pinned()).map(|(index, _)| body.slot(index));
    let drawn =
        pinned.filter(|slot| run.slots.contains(slot) && run.points.is_none()).map(|slot| slot - run.slots.start);
    let indices = Vec::from_iter(drawn.flat_map(|nth| 3 * nth..3 * nth + 3));
    let buffer = (!indices.is_empty()).then(|| renderer.gpu.buffer_with("pins", &indices, BufferUsages::INDEX))?;
    let radius = 1.1 * body.contact.radius as f32;
    let look = Look {
        color: linear(PIN),
        radius,
        first: run.first,
        first_slot: run.slots.start,
        stride: 1,
        ..Look::default()
    };
    let shape = Shape {
        material: Material::SphereImpostor,
        resources: Vec::new(),
        indices: Some(buffer),
        count: indices.len() as u32,
    };
    Some(Part { marks_pins: true, takes_tint: false, ..Part::new(renderer, store, Some(run.body), look, shape) })
}

fn of_cloth(renderer: &mut Renderer, body: &Body, store: &Store, run: &Run, mut look: Look) -> Result<Part> {
    let can_tear = body.spares > 0;
    let slots = body.mesh().triangles.iter().flatten().map(|&index| body.slot(index.into())).collect::<Vec<_>>();
    let uvs = body.mesh().pattern.as_ref().map_or(&[][..], |_| body.mesh().uvs.as_flattened());
    if let Some(pattern) = &body.mesh().pattern {
        (look.stripes, look.stripe_color) = (pattern.stripes.map(|count| count as f32), linear(pattern.color));
    }
    // Corners with the same vertex and UV share a wedge, unless the cloth can tear. Each vertex's wedges form a linked
    // list, from `latest` through `earlier`.
    let mut wedges = Vec::<RenderVertex>::new();
    let mut latest = vec![None; body.room() as usize];
    let mut earlier = Vec::new();
    let indices = (0..).zip(&slots).map(|(corner, &vertex)| {
        let uv = uvs.get(corner as usize).copied().unwrap_or_default();
        let mut chain = std::iter::successors(latest[vertex as usize], |&wedge: &u32| earlier[wedge as usize]);
        chain.find(|&wedge| !can_tear && wedges[wedge as usize].uv == uv).unwrap_or_else(|| {
            earlier.push(latest[vertex as usize].replace(wedges.len() as u32));
            wedges.push(RenderVertex { uv, vertex, corner });
            wedges.len() as u32 - 1
        })
    });
    let indices: Vec<u32> = indices.collect();
    let entry = |corner: u32| if can_tear { [corner; 2] } else { beside(corner).map(|other| slots[other]) };
    let gpu = &renderer.gpu;
    let fans = Adjacency::new(body.room() as usize, slots.iter().copied().zip((0..).map(entry)));
    let starts = gpu.storage_with("normals", &fans.starts)?;
    let fans = gpu.storage_with("normals", &fans.items)?;
    let wedges = gpu.storage_with("vertices", &wedges)?;
    let shape = Shape {
        material: if can_tear { Material::TornCloth } else { Material::Cloth },
        resources: buffers([
            ("fan_starts", &starts),
            ("fans", &fans),
            ("wedges", &wedges),
            ("corners", &store.corners),
        ]),
        indices: Some(gpu.buffer_with("triangles", &indices, BufferUsages::INDEX | BufferUsages::STORAGE)),
        count: indices.len() as u32,
    };
    Ok(Part::new(renderer, store, Some(run.body), Look { first_corner: body.mesh().first_corner, ..look }, shape))
}

/// The parts for springs, links and their anchors, sized in proportion to the particles at their ends.
pub fn of_ties(renderer: &mut Renderer, coupled: &CoupledParticles, store: &Store) -> Result<Vec<Part>> {
    let size =
        |ends: [u32; 2]| ends.map(|end| coupled.members[end as usize].radius as f32).into_iter().fold(0.0, f32::max);
    let look = Look { color: linear(STEEL), ..Look::default() };
    let mut parts = Vec::new();
    let can_coil = coupled.connections.iter().filter(|tie| tie.is_spring).count() <= MOST_COILS;
    for (coiled, segments, thickness, coil) in [(true, COIL_SEGMENTS, 0.07, 0.5), (false, 1, 0.15, 0.0)] {
        let ties = coupled.connections.iter().filter(|tie| (tie.is_spring && can_coil) == coiled);
        let strands: Vec<_> = ties
            .map(|tie| Strand { ends: tie.ends, radius: thickness * size(tie.ends), coil: coil * size(tie.ends) })
            .collect();
        if !strands.is_empty() {
            parts.push(Part::strands(renderer, store, None, Look { segments, ..look }, &strands)?);
        }
    }
    if !coupled.anchors.is_empty() {
        let radius = 0.45 * coupled.connections.iter().map(|tie| size(tie.ends)).fold(f32::MAX, f32::min);
        parts.push(Part::beads(
            renderer,
            store,
            None,
            Look { radius, first: coupled.body_slots, ..look },
            coupled.anchors.len(),
        ));
    }
    Ok(parts)
}
