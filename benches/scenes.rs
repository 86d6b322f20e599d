//! A step of each benchmark scene, on each backend: `cargo bench --bench scenes`.

use divan::Bencher;
use muslin::{BackendKind, Scene, Simulation};

const BACKENDS: [BackendKind; 3] = [BackendKind::Gpu, BackendKind::Cpu, BackendKind::Reference];

fn main() {
    divan::main();
}

fn time_steps(bencher: Bencher, scene: &str, backend: BackendKind) {
    let scene = Scene::from_toml(scene).expect("the scene is valid");
    let mut simulation = Simulation::new(&scene, backend).expect("there is an adapter");
    let mut step = || simulation.step().expect("the scene is stable");
    // The first two steps build the pipelines.
    step();
    step();
    bencher.bench_local(step);
}

#[divan::bench(args = BACKENDS, sample_count = 30)]
fn dust(bencher: Bencher, backend: BackendKind) {
    time_steps(bencher, &include_str!("../assets/bench/dust.toml").replace("count = 1000", "count = 1e6"), backend);
}

#[divan::bench(args = BACKENDS, sample_count = 30)]
fn cloth(bencher: Bencher, backend: BackendKind) {
    time_steps(bencher, include_str!("../assets/bench/cloth.toml"), backend);
}

#[divan::bench(args = BACKENDS, sample_count = 30)]
fn skirt(bencher: Bencher, backend: BackendKind) {
    time_steps(bencher, include_str!("../assets/bench/skirt.toml"), backend);
}
