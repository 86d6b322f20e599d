//! A mesh file that is about to join the scene: what it is, what units it is in, and where it goes.

use std::path::{Path, PathBuf};

use glam::DVec3;
use toml::Value;

use crate::app::gizmo::start_mesh;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::io::files::{Files, extension};
use crate::io::scene::edit::Edit;
use crate::io::scene::{BuiltScene, Scene};
use crate::math::Bounds;
use crate::scene::Vector;
use crate::scene::things::Thing;
use crate::world::shape::rotation;

/// A body has no border, or small ones at its eyes and mouth. A garment's hems are long: over this many times the
/// square root of its area.
const LEAST_HEM: f64 = 1.0;
/// The share of the cloth's height that is pinned, if its top edge is.
const TOP_EDGE: f64 = 0.02;
/// A mesh whose lowest point is higher than this many metres was not modelled on a figure that stands on the floor.
const HIGHEST_HEM: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Figure,
    Garment,
}

impl Role {
    pub fn kind(self) -> &'static str {
        match self {
            Self::Figure => "collider",
            Self::Garment => "cloth",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    pub metres: f64,
    /// A mesh is taken to be in the first unit in which its longest side measures no more than this.
    longest: f64,
}

pub const UNITS: [Unit; 5] = [
    Unit { name: "metres", metres: 1.0, longest: 10.0 },
    Unit { name: "decimetres", metres: 0.1, longest: 25.0 },
    Unit { name: "centimetres", metres: 0.01, longest: 300.0 },
    Unit { name: "millimetres", metres: 0.001, longest: f64::INFINITY },
    Unit { name: "inches", metres: 0.0254, longest: 0.0 },
];

/// The values of a mesh's `scale`, `rotation` and `position`.
#[derive(Clone, Copy, Debug)]
struct Placing {
    scale: f64,
    rotation: Vector,
    position: DVec3,
}

impl Placing {
    fn of(self, own: Bounds) -> Bounds {
        Bounds::around(own.corners().map(|corner| rotation(self.rotation) * corner * self.scale + self.position))
    }
}

/// The figure that a new garment is for, or the garment that a new figure is to wear.
#[derive(Clone)]
pub struct Partner {
    pub name: String,
    pub bounds: Bounds,
    /// None if it has `fit`, which moves a mesh by an amount that the scene does not say.
    placing: Option<Placing>,
}

impl Partner {
    /// The selected mesh in this role, or else the last.
    fn find(built: &BuiltScene, role: Role, selected: Option<Thing>) -> Option<Self> {
        let file = &built.scene.description;
        let sizing = |Thing { number, .. }: Thing| match role {
            Role::Figure => Some(&file.collider[number])
                .filter(|keys| built.colliders[number].mesh.is_some() && !keys.inside)
                .map(|keys| (keys.fit, keys.scale.unwrap_or(1.0))),
            Role::Garment => {
                Some(&file.cloth[number]).filter(|keys| keys.mesh.is_some()).map(|keys| (keys.fit, keys.scale))
            }
        };
        let meshes = file.things().filter(|(thing, _)| thing.kind == role.kind() && sizing(*thing).is_some());
        let (thing, name) = meshes.max_by_key(|(thing, _)| Some(*thing) == selected)?;
        let (fit, scale) = sizing(thing)?;
        let (position, rotation) = built.scene.pose_of(thing)?;
        let placing = fit.is_none().then_some(Placing { scale, rotation, position });
        Some(Self { name, bounds: start_mesh(built, thing).bounds(), placing })
    }

    pub fn can_be_copied(&self) -> bool {
        self.placing.is_some()
    }
}

/// What is known of the file, and what the user has chosen. It starts with a guess at each choice.
#[derive(Clone)]
pub struct Import {
    pub path: PathBuf,
    pub triangles: usize,
    /// In the file's own units and axes.
    own_bounds: Bounds,
    figure: Option<Partner>,
    garment: Option<Partner>,

    pub role: Role,
    /// Whether to take the partner's units, axes and position, as two meshes from one project should.
    pub copies_partner: bool,
    pub unit: Unit,
    pub is_z_up: bool,
    pub pins_top: bool,
}

impl Import {
    pub fn read(path: &Path, built: &BuiltScene, selected: Option<Thing>) -> Result<Self> {
        let mesh = Mesh::read(&Files::default(), &path.display().to_string(), true, &mut Vec::new())?;
        let own_bounds = mesh.bounds();
        let size = own_bounds.size();
        let is_gltf = matches!(extension(path).as_str(), "gltf" | "glb");
        let is_body = mesh.border_length() < LEAST_HEM * mesh.area().sqrt();
        let mut import = Self {
            path: path.into(),
            triangles: mesh.triangles.len(),
            own_bounds,
            figure: Partner::find(built, Role::Figure, selected),
            garment: Partner::find(built, Role::Garment, selected),
            role: Role::Garment,
            copies_partner: false,
            unit: UNITS.into_iter().find(|unit| size.max_element() <= unit.longest).unwrap_or(UNITS[0]),
            // glTF is always Y up. Elsewhere, people and their clothes are taller than they are wide or deep.
            is_z_up: !is_gltf && size.y > 0.0 && size.z > 1.5 * size.y && size.z > 1.05 * size.x,
            pins_top: false,
        };
        import.set_role(if is_body { Role::Figure } else { Role::Garment });
        Ok(import)
    }

    /// Sets the role, and guesses whether the mesh comes from the same project as its partner in that role.
    pub fn set_role(&mut self, role: Role) {
        self.role = role;
        self.copies_partner = self.partner().is_some_and(|partner| {
            partner.placing.map(|placing| placing.of(self.own_bounds)).is_some_and(|own| match role {
                Role::Figure => is_worn(partner.bounds, own),
                Role::Garment => is_worn(own, partner.bounds),
            })
        });
    }

    pub fn partner(&self) -> Option<&Partner> {
        if self.role == Role::Figure { self.garment.as_ref() } else { self.figure.as_ref() }
    }

    /// A mesh keeps the place that its file gives it, unless that is off its figure, under the floor or far away.
    fn placing(&self) -> Placing {
        if let Some(placing) = self.partner().and_then(|partner| partner.placing).filter(|_| self.copies_partner) {
            return placing;
        }
        let rotation = if self.is_z_up { [-90.0, 0.0, 0.0] } else { [0.0; 3] };
        let unmoved = Placing { scale: self.unit.metres, rotation, position: DVec3::ZERO };
        let bounds = unmoved.of(self.own_bounds);
        let position = match self.partner().filter(|_| self.role == Role::Garment) {
            Some(figure) if is_worn(bounds, figure.bounds) => DVec3::ZERO,
            Some(figure) => figure.bounds.centre() - bounds.centre(),
            None => {
                let aside = bounds.centre().with_y(0.0);
                let is_far = aside.length() > bounds.size().length();
                let is_over_floor = (-0.02 * bounds.size().y..=HIGHEST_HEM).contains(&bounds.min.y);
                -aside * f64::from(is_far) - DVec3::Y * bounds.min.y * f64::from(!is_over_floor)
            }
        };
        // To a tenth of a millimetre.
        Placing { position: (position * 1e4).round() / 1e4, ..unmoved }
    }

    /// Where the mesh will be in the scene.
    pub fn bounds(&self) -> Bounds {
        self.placing().of(self.own_bounds)
    }

    /// The edits that add the mesh as `thing`.
    pub fn edits(&self, scene: &Scene, thing: Thing) -> Vec<Edit> {
        let name = name_from(&self.path, thing);
        let mesh = Value::from(scene.name_for(&self.path));
        let shape = if self.role == Role::Figure { "shape = \"mesh\"\n" } else { "" };
        let mut edits = vec![Edit::Add(thing.kind, format!("name = {name}\n{shape}mesh = {mesh}\n"))];

        let mut set =
            |key: &str, value: Option<Value>| edits.extend(value.map(|value| Edit::Set(thing.key(key), Some(value))));
        let Placing { scale, rotation, position } = self.placing();
        set("scale", (scale != 1.0).then(|| scale.into()));
        set("rotation", (rotation != [0.0; 3]).then(|| rotation.to_vec().into()));
        set("position", (position != DVec3::ZERO).then(|| position.to_array().to_vec().into()));
        if self.role == Role::Garment && self.pins_top {
            set("pin_top", Some(TOP_EDGE.into()));
            set("pins_follow", self.partner().map(|figure| figure.name.as_str().into()));
        }
        edits
    }
}

/// A name for the thing that is made from a file.
pub fn name_from(path: &Path, thing: Thing) -> Value {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
    // GarmentCode ends each file's name so.
    let stem = stem.trim_end_matches("_specification");
    // A name may not start as a spreadsheet's formula does.
    let name = Some(stem.trim_start_matches(['=', '+', '-', '@', ' '])).filter(|name| !name.is_empty());
    name.unwrap_or(thing.kind).into()
}

/// Whether a garment in this box could be on a figure in that one: about its size, and on it above the ankles.
fn is_worn(garment: Bounds, figure: Bounds) -> bool {
    let height = figure.size().max_element();
    let mut body = figure.grown(0.1 * height);
    body.min.y = figure.min.y + 0.1 * figure.size().y;
    body.contains(garment.centre()) && (0.08..2.5).contains(&(garment.size().max_element() / height))
}
