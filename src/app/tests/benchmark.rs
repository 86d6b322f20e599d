//! The panel's benchmark.

use super::*;
use crate::study::ladder::{LADDERS, REAL_TIME};
use crate::text::grouped;

#[test]
fn the_benchmark_times_both_backends_and_names_the_largest_count_that_ran_in_real_time() {
    let mut window = window(BUSY);
    unfold(&mut window, "BENCHMARK");
    window.state_mut().benchmark.start(Adapters::new(None), Duration::from_secs(8));
    while window.state().benchmark.time_left().is_some() {
        std::thread::sleep(Duration::from_millis(50));
    }
    window.run_steps(2);

    let curves = window.state().benchmark.curves();
    assert_eq!(Vec::from_iter(curves.iter().map(|curve| curve.backend)), [BackendKind::Gpu, BackendKind::Cpu]);
    assert_eq!(curves[1].points[0].0, LADDERS[0].counts[0]);
    let in_time = curves[1].points.iter().filter(|(_, seconds)| *seconds <= REAL_TIME);
    let largest = in_time.map(|(count, _)| *count).max().unwrap();
    let verdict = format!("cpu: {}", curves[1].verdict.as_ref().unwrap());
    assert!(verdict.contains(&format!(" {} in real time", grouped(largest))), "{verdict}");
    window.get_by_label(&verdict);
}

#[test]
fn the_benchmark_pauses_the_scene_and_can_be_stopped() {
    let mut window = window(BUSY);
    unfold(&mut window, "BENCHMARK");
    click(&mut window, "Run the benchmark");
    assert!(window.state().player.paused && window.state().benchmark.time_left().is_some());
    click(&mut window, "Stop");
    assert!(window.state().benchmark.time_left().is_none());
    window.get_by_label("Run the benchmark");
}
