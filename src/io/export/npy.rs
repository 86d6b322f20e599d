//! Writes particles as a NumPy array.

use super::{Output, View};
use crate::error::Result;
use crate::simulation::Sample;

/// NumPy's format 1.0: a row of x, y, z, vx, vy and vz for each particle, at the backend's precision.
pub fn write(out: &mut Output, view: &View) -> Result<()> {
    let counts = view.simulation.counts()?;
    let is_single = view.simulation.is_single_precision();
    let width = if is_single { 4 } else { 8 };
    let rows = counts.iter().sum::<u64>() + view.simulation.rigid_bodies().count() as u64;
    // The header is padded so that, with the ten bytes before it, the data starts at byte 128.
    let header =
        format!("{:117}\n", format!("{{'descr': '<f{width}', 'fortran_order': False, 'shape': ({rows}, 6), }}"));
    out.write_all(&[b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat())?;
    let mut row = |sample: Sample| {
        sample.position.into_iter().chain(sample.velocity).try_for_each(|number| match is_single {
            true => out.write_all(&(number as f32).to_le_bytes()),
            false => out.write_all(&number.to_le_bytes()),
        })
    };
    (0..counts.len()).try_for_each(|body| view.visit(body, &mut row))?;
    view.rigid_bodies()?.try_for_each(|(_, now)| row(now.sample()))
}

/// Whether a file starts as `write` starts one: with rows of six floats.
pub fn is_own(head: &[u8]) -> bool {
    let header = String::from_utf8_lossy(head.get(10..128).unwrap_or_default());
    header.starts_with("{'descr': '<f") && header.trim_end().ends_with(", 6), }")
}
