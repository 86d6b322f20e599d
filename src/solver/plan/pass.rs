use std::ops::Range;

use crate::world::Model;

/// `is_first_substep` says that particles carry their true velocities, as they do in the first substep under new settings.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    /// Takes some of a free body's particles through whole substeps: births, integration and colliders. Of a body in the
    /// pool, it takes those that are born in the step.
    Advance { body: usize, slots: Range<u32>, substeps: Range<u32>, is_first_substep: bool },
    /// Says where the pool's joint forces are needed: for a substep's first stage, or just where the particles stand.
    SetEvaluationPoints { at_start: bool, substep: Substep },
    /// Sets the joint forces to those of the springs.
    Springs { is_first_substep: bool },
    /// Adds some particles' gravity on some others to the joint forces.
    Gravitate { slots: Range<u32>, sources: Range<u32> },
    /// One stage of each integrator that has so many.
    Stage { number: u32, is_first_substep: bool },
    /// Solves the constraints in each patch of a phase. The first phase begins with the tethers.
    Project { phase: u32, start: Start },
    /// Ends the pool's substep: colliders, and then new positions and velocities.
    Commit { substep: Substep },
    /// Velocity Verlet's second kick. With no joint forces, it is part of the commit.
    Kick,
    /// Takes the pins that follow colliders to where those will be at the substep's end.
    CarryPins { substep: Substep },
    /// Sums the area of each vertex's triangles, along their normals.
    Areas,
    /// Gives the pool's particles what the air does in a substep.
    Blow { substep: Substep },
    /// Gives some particles of a body a velocity towards their targets. `attachments` is a range of those of the control.
    Attach { body: usize, attachments: Range<u32>, is_first_substep: bool },
    /// Gives a body's particles what one wind zone of the control does in a whole step.
    WindZone { body: usize, zone: u32, is_first_substep: bool },
    /// Corrects the displacements, to keep each balloon's volume.
    Inflate { substep: Substep },
    /// Corrects the displacements, to close the seams.
    Sew { substep: Substep },
    /// Adds the mass that particles lend to the fabric that they press on.
    ScaleMasses,
    /// Gives the lenders their share of what the constraints did, and their mass back.
    RestoreMasses,
    /// Lists each particle's neighbours, if it is to `always` or if any has moved half the margin since the last time.
    Search { always: bool },
    /// Finds the pressure in each particle of liquid.
    Pressure { substep: Substep },
    /// Corrects each particle for the others of its tier.
    Pairs { substep: Substep },
    /// Corrects particles and the facets that they touch.
    Primitives { substep: Substep },
    /// Finds how each vertex would tear.
    Strain,
    /// Splits those that need not wait for a neighbour, and points the constraints at the pieces.
    Split,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Substep {
    /// Always 0 where nothing varies in time, so that every substep has the same passes.
    pub number: u32,
    pub is_first_substep: bool,
}

/// What a [`Pass::Project`] starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Start {
    /// Nothing yet: it integrates first.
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
    /// The name that JSON reports and benchmark baselines hold, and which therefore never changes.
    pub fn name(&self, model: &Model) -> String {
        match *self {
            Self::Advance { body, .. } => format!("advance {}", model.bodies[body].name),
            Self::SetEvaluationPoints { .. } => "probe".into(),
            Self::Springs { .. } => "springs".into(),
            Self::Gravitate { .. } => "mutual gravity".into(),
            Self::Stage { number, .. } => format!("stage {}", number + 1),
            Self::Project { phase, start: Start::Integrate { .. } } => {
                format!("integrate and project phase {}", phase + 1)
            }
            Self::Project { phase, .. } => format!("project phase {}", phase + 1),
            Self::Commit { .. } => "collide and commit".into(),
            Self::Kick => "second kick".into(),
            Self::CarryPins { .. } => "carry pins".into(),
            Self::Areas => "areas".into(),
            Self::Blow { .. } => "air".into(),
            Self::Attach { .. } => "hold".into(),
            Self::WindZone { .. } => "wind zone".into(),
            Self::Inflate { .. } => "inflate".into(),
            Self::Sew { .. } => "sew".into(),
            Self::ScaleMasses => "lend mass".into(),
            Self::RestoreMasses => "repay mass".into(),
            Self::Search { .. } => "neighbour search".into(),
            Self::Pressure { .. } => "liquid pressure".into(),
            Self::Pairs { .. } => "particle contacts".into(),
            Self::Primitives { .. } => "facet contacts".into(),
            Self::Strain => "strain".into(),
            Self::Split => "split".into(),
        }
    }
}
