//! Recording steps and drawing work into an encoder that the caller submits.

use std::collections::btree_map::Entry;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use wgpu::CommandEncoder;

use super::GpuBackend;
use super::mesh::{DeviceMesh, MeshBuffers};
use crate::compute::device::Uploader;
use crate::error::{Error, Result};
use crate::solver::backend::by_substeps;
use crate::solver::plan::Pass;
use crate::world::StepState;

/// What a backend needs to record into encoders that are not its own.
pub struct Recording {
    uploader: Uploader,
    /// One for each step that has not been seen to finish. It gets a message then, or ends if its encoder is dropped.
    receipts: Vec<Receiver<()>>,
}

impl Recording {
    /// Forgets the steps that have finished, and fails if one never will.
    fn check(&mut self) -> Result<()> {
        let mut was_dropped = false;
        self.receipts.retain(|receipt| {
            let outcome = receipt.try_recv();
            was_dropped |= outcome == Err(TryRecvError::Disconnected);
            outcome.is_err()
        });
        let cause = "an encoder with a recorded step was dropped, and the simulation cannot go on; submit every one";
        if was_dropped { Err(Error::Device(cause.into())) } else { Ok(()) }
    }
}

impl GpuBackend {
    pub fn record_step(&mut self, encoder: &mut CommandEncoder, step_state: &StepState, passes: &[Pass]) -> Result<()> {
        self.with_uploader(|backend, uploader| {
            let gpu = backend.gpu.clone();
            backend.meshes.values_mut().for_each(|mesh| mesh.keep(encoder, step_state));
            for (step_state, passes) in by_substeps(&backend.model.clone(), step_state, passes) {
                for passes in uploader.record(&gpu, encoder, |gpu| backend.upload(gpu, &step_state, passes))? {
                    backend.storage.around.record_deformation(encoder);
                    backend.record(&step_state, passes, encoder.begin_compute_pass(&Default::default()));
                }
            }
            Ok(())
        })?;
        let (sender, receipt) = mpsc::channel();
        encoder.on_submitted_work_done(move || _ = sender.send(()));
        self.recording.get_mut().iter_mut().next().expect("it was just used").receipts.push(receipt);
        Ok(())
    }

    pub fn record_mesh(
        &mut self,
        encoder: &mut CommandEncoder,
        body: usize,
        step_state: &StepState,
        blend: f64,
    ) -> Result<MeshBuffers> {
        self.with_uploader(|Self { gpu, model, storage, meshes, .. }, uploader| {
            let mesh = match meshes.entry(body) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(DeviceMesh::new(gpu, &model.bodies[body], storage, body)?),
            };
            uploader.record(gpu, encoder, |gpu| {
                mesh.set_instant(gpu, &model.bodies[body], step_state, blend);
                Ok(())
            })?;
            Ok(mesh.record(encoder))
        })
    }

    /// Keeps the present positions of the bodies that are drawn, before a step that the backend submits itself.
    pub fn keep_meshes(&mut self, step_state: &StepState) {
        if !self.meshes.is_empty() {
            let mut encoder = self.gpu.encoder();
            self.meshes.values_mut().for_each(|mesh| mesh.keep(&mut encoder, step_state));
            self.gpu.submit(encoder);
        }
    }

    /// Waits for all submitted work, and fails if a recorded step was not in it.
    pub fn require_submitted(&self) -> Result<()> {
        let mut recording = self.recording.borrow_mut();
        let Some(recording) = recording.as_mut().filter(|recording| !recording.receipts.is_empty()) else {
            return Ok(());
        };
        self.gpu.poll(wgpu::PollType::wait_indefinitely())?;
        recording.check()?;
        let cause = "a recorded step is still in its encoder; submit that first";
        if recording.receipts.is_empty() { Ok(()) } else { Err(Error::Device(cause.into())) }
    }

    fn with_uploader<T>(&mut self, work: impl FnOnce(&mut Self, &mut Uploader) -> Result<T>) -> Result<T> {
        let fresh = || Recording { uploader: Uploader::new(&self.gpu), receipts: Vec::new() };
        let mut recording = self.recording.take().unwrap_or_else(fresh);
        let outcome = recording.check().and_then(|()| work(self, &mut recording.uploader));
        self.recording.replace(Some(recording));
        outcome
    }
}
