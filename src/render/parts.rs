//! Builds the draw calls for each kind of body, and for springs and links.

use std::ops::Range;

use wgpu::{Buffer, BufferUsages, TextureView};

use super::drawing::Drawing;
use super::figures::{Run, Store};
use super::finish;
use super::layouts::{Look, RenderVertex, Strand};
use super::pipelines::Material;
use super::textures::Batch;
use super::{Appearance, Renderer, linear};
use crate::compute::device::shader::buffers;
use crate::compute::device::{Gpu, Uniform};
use crate::error::Result;
use crate::geometry::Adjacency;
use crate::physics::particles::emitter::LiveSlots;
use crate::scene::Color;
use crate::solver::gpu::layouts::Ring;
use crate::world::{Body, CoupledParticles, Substance, beside};

const STEEL: Color = Color::hex(0x6b7280);
const PIN: Color = Color::hex(0xff4f6d);
const PIN_PIXELS: f32 = 5.5;
const LEAST_PIXELS: f32 = 0.8;
const COIL_SEGMENTS: u32 = 192;
/// In a scene with more springs than this, they are drawn straight, without coils.
const MOST_COILS: usize = 300;
/// A body with fewer particles than this is drawn in one shade, without speckle.
const CROWD: u32 = 30;
/// The relative speed at which liquid foams is that of a fall through about one particle's radius, under this gravity.
const FOAM_GRAVITY: f32 = 9.81;
/// The most that a cloth's edge is drawn out from its surface, as a share of the length of that edge.
const THICKEST_EDGE: f64 = 0.1;

/// One draw call of a simulation, with its uniforms.
pub struct Part {
    pub body: Option<usize>,
    pub drawing: Drawing,
    pub marks_pins: bool,
    /// Whether its store's paints are its own colours, which it has unless it is tinted.
    pub has_own_paints: bool,
    /// Whether tints and overlays apply. Pin markers, springs, links and wholly pinned particles keep their colour.
    takes_tint: bool,
    /// The uniform's values before [`Part::pose`] sets the interpolation and the appearance.
    plain: Look,
    look: Uniform<Look>,
    ring: Uniform<Ring>,
}

/// What a part draws, apart from its positions.
pub struct Shape {
    pub material: Material,
    pub look: Look,
    pub buffers: Vec<(&'static str, Buffer)>,
    pub texture: Option<TextureView>,
    pub indices: Option<Buffer>,
    pub count: u32,
}

/// A spring or a link between two positions of a store. `size` is the radius of the particle that it is in proportion to.
pub struct Tie {
    pub ends: [u32; 2],
    pub size: f32,
    pub is_spring: bool,
}

impl Shape {
    /// A shape of `count` vertices, which needs no buffers of its own.
    pub fn new(material: Material, look: Look, count: u32) -> Self {
        Self { material, look, buffers: Vec::new(), texture: None, indices: None, count }
    }

    fn beads(look: Look, count: usize) -> Self {
        Self::new(Material::SphereImpostor, look, 3 * count as u32)
    }

    fn strands(gpu: &Gpu, look: Look, strands: &[Strand]) -> Result<Self> {
        let buffers = vec![("strands", gpu.storage_with("strands", strands)?)];
        Ok(Self { buffers, ..Self::new(Material::Strand, look, 6 * look.segments * strands.len() as u32) })
    }
}

impl Part {
    pub fn new(renderer: &mut Renderer, store: &Store, body: Option<usize>, shape: Shape) -> Self {
        let look = Uniform::new(&renderer.gpu);
        let mut ring = Uniform::new(&renderer.gpu);
        ring.set(&renderer.gpu, Ring { slots: u32::MAX, oldest_slot: 0, live: u32::MAX, born_earlier: u32::MAX });
        let mut resources = buffers([
            ("look", &look.buffer),
            ("ring", &ring.buffer),
            ("previous", &store.previous),
            ("current", &store.current),
            ("paints", &store.paints),
            ("tails", &store.tails),
            ("corners", &store.corners),
        ]);
        resources.extend(shape.buffers.iter().map(|(name, buffer)| (*name, buffer.as_entire_binding())));
        let drawing = renderer.drawing(shape.material, &resources, shape.texture.as_ref(), shape.indices, shape.count);
        Self {
            body,
            drawing,
            marks_pins: false,
            has_own_paints: false,
            takes_tint: body.is_some(),
            plain: shape.look,
            look,
            ring,
        }
    }

    pub fn pose(
        &mut self,
        gpu: &Gpu,
        live_slots: Option<LiveSlots>,
        blend: f64,
        appearance: Appearance,
        has_velocities: bool,
    ) {
        live_slots.into_iter().for_each(|live_slots| self.ring.set(gpu, live_slots.into()));
        let is_painted = match self.drawing.material {
            Material::Rigid => self.has_own_paints && appearance.tint.is_none(),
            _ => appearance.is_painted && self.takes_tint,
        };
        let look = Look {
            color: appearance.tint.filter(|_| self.takes_tint).map_or(self.plain.color, linear),
            offset: appearance.offset.as_vec3().into(),
            blend: blend as f32,
            painted_slots: if is_painted { u32::MAX } else { 0 },
            stripes: if is_painted { [0.0; 2] } else { self.plain.stripes },
            foam_per_speed: if has_velocities && !is_painted { self.plain.foam_per_speed } else { 0.0 },
            figure: appearance.number as u32,
            body: self.body.unwrap_or(0) as u32,
            ..self.plain
        };
        self.look.set(gpu, look);
    }
}

/// The parts for one run of a body, with markers on its pins.
pub fn of_body(renderer: &mut Renderer, body: &Body, store: &Store, run: &Run) -> Result<Vec<Part>> {
    let gpu = &renderer.gpu.clone();
    let mesh = body.mesh();
    let batches = renderer.textures.batches(
        mesh.file.as_deref().filter(|_| !mesh.has_own_color),
        mesh.triangles.len(),
        !mesh.uvs.is_empty(),
    );
    let mut part = |shape| Part::new(renderer, store, Some(run.body), shape);
    let radius = body.contact.radius as f32;
    let look = Look {
        color: linear(body.color),
        radius,
        first: run.first,
        first_slot: run.slots.start,
        segments: 1,
        least_pixels: LEAST_PIXELS,
        stride: run.points.unwrap_or(1),
        ..Look::default()
    };
    let mut parts = if body.is_rope() {
        let link = |index: u64| Strand { ends: [index, index + 1].map(|index| body.slot(index)), radius, coil: 0.0 };
        let links: Vec<Strand> = body.links().map(u64::from).map(link).collect();
        // The beads round off the corners between links.
        vec![part(Shape::strands(gpu, look, &links)?), part(Shape::beads(look, run.slots.len()))]
    } else if run.points.is_some() {
        vec![part(Shape::new(Material::Point, Look { speckle: 0.75, ..look }, run.drawn()))]
    } else if body.is_liquid() {
        let look = Look { foam_per_speed: (FOAM_GRAVITY * radius).sqrt().recip(), ..look };
        Material::SPLATS.map(|material| part(Shape::new(material, look, 3 * run.drawn()))).into()
    } else if body.mesh().triangles.is_empty() {
        let speckle = if body.slots < CROWD { 0.0 } else { 0.28 };
        let is_sand = body.substance == Substance::Grain && body.slots >= CROWD && body.contact.bullet != Some(true);
        let material = if is_sand { Material::Grain } else { Material::SphereImpostor };
        let beads = part(Shape { material, ..Shape::beads(Look { speckle, ..look }, run.slots.len()) });
        vec![Part { takes_tint: !body.weights.iter().all(|weight| weight.is_pinned()), ..beads }]
    } else {
        cloth(gpu, body, look, batches)?.into_iter().map(&mut part).collect()
    };
    parts.extend(pins(gpu, body, run, look).map(|pins| Part { marks_pins: true, takes_tint: false, ..part(pins) }));
    Ok(parts)
}

/// A marker bead on each pinned particle of the run. None if it has no pins, or is drawn as points.
fn pins(gpu: &Gpu, body: &Body, run: &Run, look: Look) -> Option<Shape> {
    let pinned = (0..).zip(&body.weights).filter(|(_, weight)| weight.is_pinned()).map(|(index, _)| body.slot(index));
    let drawn =
        pinned.filter(|slot| run.slots.contains(slot) && run.points.is_none()).map(|slot| slot - run.slots.start);
    let indices = Vec::from_iter(drawn.flat_map(|nth| 3 * nth..3 * nth + 3));
    let buffer = (!indices.is_empty()).then(|| gpu.buffer_with("pins", &indices, BufferUsages::INDEX))?;
    let look = Look { color: linear(PIN), radius: 1.1 * look.radius, least_pixels: PIN_PIXELS, ..look };
    Some(Shape { indices: Some(buffer), ..Shape::beads(look, indices.len() / 3) })
}

fn cloth(gpu: &Gpu, body: &Body, mut look: Look, batches: Vec<Batch>) -> Result<Vec<Shape>> {
    let can_tear = body.spares > 0;
    let slots = body.mesh().triangles.iter().flatten().map(|&index| body.slot(index.into())).collect::<Vec<_>>();
    let (finish, uvs) = finish::of_cloth(body);
    (look.finish, look.first_corner) = (finish, body.mesh().first_corner);
    if let Some(pattern) = &body.mesh().pattern {
        (look.stripes, look.stripe_color) = (pattern.stripes.map(|count| count as f32), linear(pattern.color));
    }
    // Corners with the same vertex and UV share a wedge, unless the cloth can tear. Each vertex's wedges form a linked
    // list, from `latest` through `earlier`.
    let mut wedges = Vec::<RenderVertex>::new();
    let mut latest = vec![None; body.room() as usize];
    let mut earlier = Vec::new();
    let indices = (0..).zip(&slots).map(|(corner, &vertex)| {
        let uv = uvs[corner as usize];
        let mut chain = std::iter::successors(latest[vertex as usize], |&wedge: &u32| earlier[wedge as usize]);
        chain.find(|&wedge| !can_tear && wedges[wedge as usize].uv == uv).unwrap_or_else(|| {
            earlier.push(latest[vertex as usize].replace(wedges.len() as u32));
            wedges.push(RenderVertex { uv, vertex, corner });
            wedges.len() as u32 - 1
        })
    });
    let indices: Vec<u32> = indices.collect();
    let entry = |corner: u32| if can_tear { [corner; 2] } else { beside(corner).map(|other| slots[other]) };
    let fans = Adjacency::new(body.room() as usize, slots.iter().copied().zip((0..).map(entry)));
    let buffers = vec![
        ("fan_starts", gpu.storage_with("normals", &fans.starts)?),
        ("fans", gpu.storage_with("normals", &fans.items)?),
        ("wedges", gpu.storage_with("vertices", &wedges)?),
    ];
    let shape = |batch: Batch| {
        let own = Vec::from_iter(batch.corners.iter().map(|&corner| indices[corner as usize]));
        Shape {
            material: if can_tear { Material::TornCloth } else { Material::Cloth },
            look: Look { color: batch.color.unwrap_or(look.color), ..look },
            buffers: buffers.clone(),
            texture: batch.texture,
            indices: Some(gpu.buffer_with("triangles", &own, BufferUsages::INDEX | BufferUsages::STORAGE)),
            count: own.len() as u32,
        }
    };
    // An edge has one colour, which a texture or several materials would not match.
    let edges = match &batches[..] {
        [Batch { texture: None, color, .. }] => {
            Some(edges(gpu, body, Look { color: color.unwrap_or(look.color), ..look })?)
        }
        _ => None,
    };
    Ok(batches.into_iter().map(shape).chain(edges).collect())
}

/// A strand along each edge of a cloth's border, which shows its thickness. If it can tear, any edge may become one.
fn edges(gpu: &Gpu, body: &Body, look: Look) -> Result<Shape> {
    let can_tear = body.spares > 0;
    let vertices = body.mesh().triangles.as_flattened();
    let ends = |corner: u32| [vertices[corner as usize], vertices[beside(corner)[0]]];
    let at_vertex = Adjacency::new(body.slots as usize, vertices.iter().copied().zip(0..));
    let strand = |corner: u32| {
        let [from, to] = ends(corner);
        let beyond = at_vertex.of(to).iter().copied().find(|&other| ends(other)[1] == from);
        let length = (body.start(from).position - body.start(to).position).length();
        let ends =
            if can_tear { [corner, beyond.unwrap_or(corner)] } else { [from, to].map(|end| body.slot(end.into())) };
        let radius = body.contact.radius.min(THICKEST_EDGE * length) as f32;
        (can_tear || beyond.is_none()).then_some(Strand { ends, radius, coil: 0.0 })
    };
    let strands = Vec::from_iter((0..vertices.len() as u32).filter_map(strand));
    let shape = Shape::strands(gpu, Look { least_pixels: 0.6, ..look }, &strands)?;
    Ok(Shape { material: if can_tear { Material::TornEdge } else { Material::Strand }, ..shape })
}

/// The springs and links between particles, sized in proportion to those at their ends.
pub fn ties_of(coupled: &CoupledParticles) -> Vec<Tie> {
    let size =
        |ends: [u32; 2]| ends.map(|end| coupled.members[end as usize].radius as f32).into_iter().fold(0.0, f32::max);
    coupled
        .connections
        .iter()
        .map(|tie| Tie { ends: tie.ends, size: size(tie.ends), is_spring: tie.is_spring })
        .collect()
}

/// The parts for springs and links, and for the positions of a store that are their `anchors`.
pub fn of_ties(renderer: &mut Renderer, ties: &[Tie], anchors: Range<u32>, store: &Store) -> Result<Vec<Part>> {
    let look = Look { color: linear(STEEL), least_pixels: LEAST_PIXELS, ..Look::default() };
    let mut shapes = Vec::new();
    let can_coil = ties.iter().filter(|tie| tie.is_spring).count() <= MOST_COILS;
    for (coiled, segments, thickness, coil) in [(true, COIL_SEGMENTS, 0.07, 0.5), (false, 1, 0.15, 0.0)] {
        let own = ties.iter().filter(|tie| (tie.is_spring && can_coil) == coiled);
        let strands = Vec::from_iter(own.map(|tie| Strand {
            ends: tie.ends,
            radius: thickness * tie.size,
            coil: coil * tie.size,
        }));
        if !strands.is_empty() {
            shapes.push(Shape::strands(&renderer.gpu, Look { segments, ..look }, &strands)?);
        }
    }
    if !anchors.is_empty() {
        let radius = 0.45 * ties.iter().map(|tie| tie.size).fold(f32::MAX, f32::min);
        shapes.push(Shape::beads(Look { radius, first: anchors.start, ..look }, anchors.len()));
    }
    Ok(shapes.into_iter().map(|shape| Part::new(renderer, store, None, shape)).collect())
}
