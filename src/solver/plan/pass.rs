//! The passes that a step is made of.

use std::ops::Range;

use crate::physics::rigid::RigidPass;
use crate::world::Model;

/// One operation of a step, which every backend implements.
///
/// `is_first_substep` marks the first substep under new settings, when particles carry their true velocities.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    /// Takes some of a free body's particles through whole substeps: births, integration and colliders. For a coupled
    /// body, it takes only the particles that are born in the step.
    Advance { body: usize, slots: Range<u32>, substeps: Range<u32>, is_first_substep: bool },
    /// Sets where pair forces (springs and mutual gravity) are evaluated: at the integrator's first stage if `at_start`
    /// is set, and otherwise at the current positions.
    SetEvaluationPoints { at_start: bool, substep: Substep },
    /// Sets the pair forces to those of the springs.
    Springs { is_first_substep: bool },
    /// Adds the gravity of `sources` on `slots` to the pair forces.
    Gravitate { slots: Range<u32>, sources: Range<u32> },
    /// Runs stage `number`, counted from 0, of each integrator that has such a stage.
    Stage { number: u32, is_first_substep: bool },
    /// Solves the constraints in each patch of a phase. The first phase begins with the tethers. `substep_number`
    /// is 0 unless cloth shrinks, since nothing else in the constraints varies in time.
    Project { phase: u32, start: Start, substep_number: u32 },
    /// Corrects the displacements, to keep triangles and links clear of the colliders' corners and edges.
    CollideFaces { substep: Substep },
    /// Ends the coupled particles' substep: resolves colliders, and then writes the new positions and velocities.
    Commit { substep: Substep },
    /// Velocity Verlet's second kick. Without pair forces, it is part of the commit.
    Kick,
    /// Moves the attached pins to where their colliders will be at the end of the substep.
    MoveAttachedPins { substep: Substep },
    /// Moves the control's `count` pins a substep towards their targets. `substeps_left` counts this substep too.
    MovePins { count: u32, substeps_left: u32 },
    /// Sums the area of each vertex's triangles, along their normals.
    Areas,
    /// Applies one substep of aerodynamic forces to the coupled particles.
    Aerodynamics { substep: Substep },
    /// Gives a body's attached particles a velocity towards their targets. `attachments` indexes the control's list.
    Attach { body: usize, attachments: Range<u32>, is_first_substep: bool },
    /// Applies a whole step of one of the control's wind zones to a body.
    WindZone { body: usize, zone: u32, is_first_substep: bool },
    /// Corrects the displacements, to keep each balloon's volume.
    Inflate { substep: Substep },
    /// Corrects the displacements, to hold soft pins and the vertices that have a `max_distance` near their targets.
    Follow { substep: Substep },
    /// Corrects the displacements, to close the seams.
    Sew { substep: Substep },
    /// Mass scaling: adds part of each particle's mass to the fabric that it presses on, before the constraints.
    ScaleMasses,
    /// Ends mass scaling: gives the donors their share of the constraints' corrections, and removes the added mass.
    RestoreMasses,
    /// Rebuilds the neighbour lists, if `always` is set or a particle has moved half the margin since the last search.
    Search { always: bool },
    /// Finds the pressure in each particle of liquid.
    Pressure { substep: Substep },
    /// Solves contact and liquid flow between particles of the same size class.
    Pairs { substep: Substep },
    /// Solves contact between particles and primitives: triangles, ropes' links and large balls.
    Primitives { substep: Substep },
    /// Notes where the coupled particles start the step, for fabric contact.
    BeginFabricContact,
    /// Corrects the committed particles, so that cloth and rope keep apart and nothing passes through them. Before a
    /// body's first substep, it changes positions alone.
    FabricContact { substep: Substep, changes_velocities: bool },
    /// Notes where dust and cloth start the step.
    BeginDustContact,
    /// Fits the hierarchy that dust is tested against to the cloth's motion over the step.
    RefitForDust,
    /// Puts some of a body's dust back on the side of the cloth where it started the step.
    DustContact { body: usize, slots: Range<u32> },
    /// One of the passes of the rigid bodies.
    Rigid { pass: RigidPass, substep: Substep },
    /// Proposes a split for each tear candidate.
    ProposeSplits,
    /// Makes the proposed splits that need not wait for a neighbour's, and points constraints at the new vertices.
    Split,
}

/// Which substep of the step a pass belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Substep {
    /// At most 1 where nothing varies in time, so that all later substeps have the same passes.
    pub number: u32,
    pub is_first_substep: bool,
}

impl Substep {
    pub fn starts_step(self) -> bool {
        self.number == 0
    }
}

/// What a [`Pass::Project`] starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Start {
    /// No displacements yet: the pass integrates first.
    Integrate { substep: Substep },
    /// The displacements so far, with multipliers at zero.
    FirstIteration,
    /// The displacements and the multipliers so far.
    LaterIteration,
}

/// The words that people see for a pass of this [name](Pass::name).
pub fn pass_label(name: &str) -> &str {
    match name {
        "probe" => "evaluation points",
        "hold" => "attachments",
        "lend mass" => "mass scaling",
        "repay mass" => "mass scaling, reaction",
        "facet contacts" => "triangle contacts",
        other => other,
    }
}

impl Pass {
    /// Whether it acts on a free body, and so under [`StepState::of_free_bodies`](crate::world::StepState::of_free_bodies).
    pub fn is_free(&self, model: &Model) -> bool {
        match *self {
            Self::Advance { body, .. }
            | Self::Attach { body, .. }
            | Self::WindZone { body, .. }
            | Self::DustContact { body, .. } => model.bodies[body].is_free(),
            _ => false,
        }
    }

    /// The name that JSON reports and benchmark baselines hold, and which therefore never changes.
    pub fn name(&self, model: &Model) -> String {
        match *self {
            Self::Advance { body, .. } => format!("advance {}", model.bodies[body].name),
            Self::SetEvaluationPoints { .. } => "probe".into(),
            Self::Springs { .. } => "springs".into(),
            Self::Gravitate { .. } => "mutual gravity".into(),
            Self::Stage { number, .. } => format!("stage {}", number + 1),
            Self::Project { phase, start: Start::Integrate { .. }, .. } => {
                format!("integrate and project phase {}", phase + 1)
            }
            Self::Project { phase, .. } => format!("project phase {}", phase + 1),
            Self::CollideFaces { .. } => "faces against colliders".into(),
            Self::Commit { .. } => "collide and commit".into(),
            Self::Kick => "second kick".into(),
            Self::MoveAttachedPins { .. } => "carry pins".into(),
            Self::MovePins { .. } => "move pins".into(),
            Self::Areas => "areas".into(),
            Self::Aerodynamics { .. } => "air".into(),
            Self::Attach { .. } => "hold".into(),
            Self::WindZone { .. } => "wind zone".into(),
            Self::Inflate { .. } => "inflate".into(),
            Self::Follow { .. } => "follow".into(),
            Self::Sew { .. } => "sew".into(),
            Self::ScaleMasses => "lend mass".into(),
            Self::RestoreMasses => "repay mass".into(),
            Self::Search { .. } => "neighbour search".into(),
            Self::Pressure { .. } => "liquid pressure".into(),
            Self::Pairs { .. } => "particle contacts".into(),
            Self::Primitives { .. } => "facet contacts".into(),
            Self::BeginFabricContact | Self::FabricContact { .. } => "cloth and rope contacts".into(),
            Self::BeginDustContact | Self::RefitForDust | Self::DustContact { .. } => "dust against cloth".into(),
            Self::Rigid { pass, .. } => pass.name().into(),
            Self::ProposeSplits => "strain".into(),
            Self::Split => "split".into(),
        }
    }
}
