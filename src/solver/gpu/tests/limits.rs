//! Tests of scenes that exceed a device's limits. The binding limit is set very low, so that they stay quick.

use super::*;

const BINDING: u64 = 256 << 10;

fn sheet(side: u32, keys: &str) -> String {
    format!("time.substeps = 2\n[[cloth]]\ngrid = {{ vertices = [{side}, {side}] }}\npins = [0]\n{keys}")
}

#[test]
fn constraints_that_outgrow_a_binding_are_split_over_several_and_no_bit_changes() {
    for text in [sheet(80, ""), sheet(40, "tear_strain = 0.05\nvelocity = [0, -9, 0]")] {
        let mut split = simulation(&text, Gpu::with_binding_limit(BINDING), CHUNK).after(3);
        let whole = simulation(&text, Gpu::for_tests(), CHUNK).after(3);
        assert!(split.backend.on_device().unwrap().storage.coupled.sections.len() > 1);
        assert!(split.state().unwrap() == whole.state().unwrap());
        assert!(split.measure().unwrap().whole().kinetic > 0.0);
    }
}

#[test]
fn cloth_of_any_size_either_runs_or_is_refused_with_what_to_do() {
    for keys in ["", "tear_strain = 0.5", "damping = 5", "model = 'springs'\nstretch = 1", "[air]"] {
        let gpu = Gpu::with_binding_limit(BINDING);
        let runs = [30, 44, 52, 64, 90, 91].map(|side| {
            let scene = Scene::from_toml(&sheet(side, keys)).unwrap();
            let built = scene.build().unwrap();
            match GpuBackend::new(gpu.clone(), built.model.clone(), CHUNK) {
                Ok(backend) => {
                    Session::on(&built, Box::new(backend), Settings::of(&scene.description)).unwrap().step().unwrap()
                }
                Err(error) => {
                    assert!(matches!(&error, Error::Input(why) if why.contains("the cpu backend")), "{error}");
                    return false;
                }
            }
            true
        });
        assert!(runs[0] && !runs[5], "with `{keys}`: {runs:?}");
    }
}
