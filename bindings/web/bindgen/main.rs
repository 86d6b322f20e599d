//! Does the job of `wasm-bindgen --target web`. That program also has a test runner, and takes minutes more to build.
//! It then compresses the module with Zopfli, which writes smaller gzip files than `gzip` does.

use std::error::Error;
use std::fs::File;
use std::num::NonZero;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: muslin-bindgen MODULE.wasm FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true).remove_name_section(true).remove_producers_section(true);
    bindgen.generate(folder)?;

    let bound = File::open(Path::new(folder).join("muslin_bg.wasm"))?;
    let compressed = File::create(Path::new(folder).join("muslin.wasm.gzip"))?;
    let options = zopfli::Options { iteration_count: NonZero::<u64>::MIN, ..Default::default() };
    Ok(zopfli::compress(options, zopfli::Format::Gzip, bound, compressed)?)
}
