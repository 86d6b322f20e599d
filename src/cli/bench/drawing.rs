//! `muslin bench --draw`: times the renderer.

use std::time::Instant;

use serde_json::json;

use crate::cli::console;
use crate::cli::interrupt::check_interrupt;
use crate::cli::table::Table;
use crate::compute::device::Gpu;
use crate::error::Result;
use crate::render::{OffscreenRenderer, PictureSettings, Quality};
use crate::sandbox::Session;
use crate::text::grouped;

/// The frames that are timed, after one that compiles the shaders.
const FRAMES: usize = 5;

/// The median time of a frame, in milliseconds: at the quality of `render`, and at that of the window on this adapter.
pub struct Row {
    scene: String,
    particles: u64,
    size: [u32; 2],
    best: f64,
    window: f64,
}

pub fn time(simulation: &mut Session, gpu: &Gpu, size: [u32; 2]) -> Result<Row> {
    let bounds = simulation.measure()?.whole().bounds;
    let median = |quality| -> Result<f64> {
        let lens = PictureSettings { gpu: gpu.clone(), size, camera: None };
        let mut times = Vec::new();
        OffscreenRenderer::with_quality(lens, quality)?.with_frame(simulation, bounds, None, |draw| {
            for _ in 0..=FRAMES {
                let start = Instant::now();
                draw();
                gpu.wait().and_then(|()| check_interrupt())?;
                times.push(1e3 * start.elapsed().as_secs_f64());
            }
            Ok(())
        })?;
        Ok(*times[1..].select_nth_unstable_by(FRAMES / 2, f64::total_cmp).1)
    };
    Ok(Row {
        scene: simulation.scene().name().into(),
        particles: simulation.counts()?.iter().sum(),
        size,
        best: median(Quality::FULL)?,
        window: median(Quality::for_window(gpu))?,
    })
}

pub fn print(rows: &[Row], gpu: &Gpu, as_json: bool) -> Result<()> {
    if as_json {
        let row = |Row { scene, particles, size, best, window }: &Row| json!({ "scene": scene, "particles": particles, "size": size, "best_ms": best, "window_ms": window });
        return console::print_json(&json!({ "adapter": gpu.name, "drawing": Vec::from_iter(rows.iter().map(row)) }));
    }
    let table = Table::of(rows)
        .column("scene", |row| &row.scene)
        .column(">particles", |row| grouped(row.particles))
        .column(">size", |row| format!("{}x{}", row.size[0], row.size[1]))
        .column(">best, ms", |row| format!("{:.1}", row.best))
        .column(">window, ms", |row| format!("{:.1}", row.window));
    console::print(format!("Drawing on {}\n{table}", gpu.name))
}
