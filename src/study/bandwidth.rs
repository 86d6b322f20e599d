//! Measures how fast memory can be copied, as a yardstick for a step's memory traffic.

use std::time::Instant;

use rayon::prelude::*;

use crate::compute::device::Adapters;
use crate::error::Result;
use crate::solver::BackendKind;

/// The size of each of the two buffers, in bytes: more than most caches hold, and no more than every GPU can bind.
const SIZE: usize = 128 << 20;
const COPIES_A_ROUND: u32 = 4;
const ROUNDS: u32 = 4;

/// The bytes read plus the bytes written per second, in the fastest of a few rounds.
pub fn of_a_copy(backend: BackendKind, adapters: &Adapters) -> Result<f64> {
    if backend == BackendKind::Gpu {
        let gpu = adapters.open()?;
        let from = gpu.storage::<u8>("copy", SIZE)?;
        let to = gpu.storage::<u8>("copy", SIZE)?;
        return best(|| {
            let mut encoder = gpu.encoder();
            (0..COPIES_A_ROUND).for_each(|_| encoder.copy_buffer_to_buffer(&from, 0, &to, 0, None));
            gpu.submit(encoder);
            gpu.wait()
        });
    }
    let from = vec![1_u8; SIZE];
    let mut to = vec![2_u8; SIZE];
    let piece = SIZE.div_ceil(if backend == BackendKind::Cpu { rayon::current_num_threads() } else { 1 });
    best(|| {
        for _ in 0..COPIES_A_ROUND {
            to.par_chunks_mut(piece).zip(from.par_chunks(piece)).for_each(|(to, from)| to.copy_from_slice(from));
            std::hint::black_box(&to);
        }
        Ok(())
    })
}

fn best(mut round: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..ROUNDS).try_fold(0.0, |best: f64, _| {
        let start = Instant::now();
        round().map(|()| best.max(2.0 * SIZE as f64 * f64::from(COPIES_A_ROUND) / start.elapsed().as_secs_f64()))
    })
}
