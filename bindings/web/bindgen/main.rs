//! Does the job of `wasm-bindgen --target web`. That program also has a test runner, and takes minutes more to build.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: muslin-bindgen MODULE.wasm FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true).remove_name_section(true).remove_producers_section(true);
    Ok(bindgen.generate(folder)?)
}
