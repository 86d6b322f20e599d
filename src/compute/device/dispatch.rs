//! Dispatches that are made once, and recorded as often as they are needed.

use std::ops::{AddAssign, Sub};

use super::Compute;

/// A pipeline with its bind group and workgroup count.
pub struct Dispatch {
    pub(super) pipeline: Compute,
    group: wgpu::BindGroup,
    /// For an indirect dispatch, the most that it can have.
    pub workgroups: u32,
    /// The buffer, and the offset in bytes, at which the device finds the count of workgroups.
    indirect: Option<(wgpu::Buffer, u64)>,
}

/// The work that some dispatches hand to the device.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Launches {
    pub dispatches: u64,
    /// The invocations that always run.
    pub invocations: u64,
    /// The most further invocations that indirect dispatches run, if the device finds that they are needed.
    pub indirect_invocations: u64,
}

impl Dispatch {
    pub(super) fn new(pipeline: Compute, group: wgpu::BindGroup, workgroups: u32) -> Self {
        Self { pipeline, group, workgroups, indirect: None }
    }

    /// The same dispatch, with its counts of workgroups read from `arguments` at this word when it runs.
    pub fn indirect(self, arguments: &wgpu::Buffer, word: usize) -> Self {
        Self { indirect: Some((arguments.clone(), 4 * word as u64)), ..self }
    }

    pub fn record(&self, pass: &mut wgpu::ComputePass) -> Launches {
        pass.set_pipeline(self.pipeline.compiled());
        pass.set_bind_group(0, &self.group, &[]);
        let invocations = u64::from(self.workgroups) * u64::from(self.pipeline.workgroup_size());
        match &self.indirect {
            None => {
                pass.dispatch_workgroups(self.workgroups, 1, 1);
                Launches { dispatches: 1, invocations, indirect_invocations: 0 }
            }
            Some((arguments, offset)) => {
                pass.dispatch_workgroups_indirect(arguments, *offset);
                Launches { dispatches: 1, invocations: 0, indirect_invocations: invocations }
            }
        }
    }
}

impl AddAssign for Launches {
    fn add_assign(&mut self, more: Self) {
        self.dispatches += more.dispatches;
        self.invocations += more.invocations;
        self.indirect_invocations += more.indirect_invocations;
    }
}

impl Sub for Launches {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            dispatches: self.dispatches - earlier.dispatches,
            invocations: self.invocations - earlier.invocations,
            indirect_invocations: self.indirect_invocations - earlier.indirect_invocations,
        }
    }
}
