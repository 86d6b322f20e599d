//! Runs a flag in the wind, and prints where its free corner is: `cargo run --release --example flag`.

use muslin::{BackendKind, Scene, Simulation};

const FLAG: &str = r#"
    air = { wind = [6, 0, 1], turbulence = 0.3 }

    [[cloth]]
    name = "flag"
    grid = { size = [1.5, 1], vertices = [30, 20] }
    rotation = [90, 0, 0]
    pin_groups = ["first_column"]
"#;

fn main() -> Result<(), muslin::Error> {
    let mut simulation = Simulation::new(&Scene::from_toml(FLAG)?, BackendKind::Auto)?;
    for _ in 0..8 {
        (0..15).try_for_each(|_| simulation.step())?;
        let [x, y, z] = simulation.particles("flag")?[29].position;
        println!("{:.2} s: ({x:.3}, {y:.3}, {z:.3})", simulation.time());
    }
    Ok(())
}
