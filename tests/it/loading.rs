//! Loading takes time in proportion to the scene.

use std::time::Instant;

use muslin::{BackendKind, Scene, Simulation};

/// Scraps that can tear, sewn and linked in pairs, with a body of grains for each pair.
fn scraps(pairs: u32) -> String {
    let pair = |nth: u32| {
        let [x, z] = [nth % 32, nth / 32];
        let keys = "grid = { size = [0.1, 0.1], vertices = [3, 3] }\ntear_strain = 0.5";
        format!(
            "[[cloth]]\nname = 'a{nth}'\n{keys}\nposition = [{x}, 0, {z}]\n\
             [[cloth]]\nname = 'b{nth}'\n{keys}\nposition = [{x}.2, 0, {z}]\n\
             [[particles]]\nkind = 'grain'\npositions = [[{x}, 0.1, {z}]]\n\
             [[seam]]\nfrom = ['a{nth}', 'last_column']\nto = ['b{nth}', 'first_column']\n\
             [[link]]\nfrom = ['a{nth}', 0]\nto = ['b{nth}', 2]\n"
        )
    };
    "time.substeps = 1\n".to_owned() + &String::from_iter((0..pairs).map(pair))
}

#[test]
fn thirty_times_the_bodies_take_nothing_like_nine_hundred_times_as_long() {
    let seconds = |text: &str| {
        let start = Instant::now();
        let mut simulation = Simulation::new(&Scene::from_toml(text).unwrap(), BackendKind::Cpu).unwrap();
        simulation.step().unwrap();
        assert!(simulation.hash().is_ok() && simulation.crossings().unwrap().is_empty());
        start.elapsed().as_secs_f64()
    };
    // The least of three, and a wide bound, since other tests run meanwhile.
    let [few, many] = [40, 1200].map(scraps).map(|text| (0..3).map(|_| seconds(&text)).fold(f64::MAX, f64::min));
    assert!(many < 150.0 * few, "{few} s and {many} s");
}
