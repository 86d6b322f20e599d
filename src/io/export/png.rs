//! Writes pictures as PNG.

use super::{Output, View};
use crate::error::{Error, Result};
use crate::render::OffscreenRenderer;

/// Takes a picture and writes it, with text chunks that say that Muslin wrote it and which state it shows.
pub fn write(out: &mut Output, renderer: &mut OffscreenRenderer, view: &View) -> Result<()> {
    let picture = renderer.take(view.simulation, view.bounds, view.blend.map(|(_, share)| share))?;
    let [min, max] = [view.bounds.min, view.bounds.max].map(|corner| corner.as_vec3());
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.size[0], picture.size[1]);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let encode = || {
        encoder.add_text_chunk("Software".into(), "Muslin".into())?;
        encoder.add_text_chunk("Comment".into(), format!("Step {}, with bodies from {min} to {max}", view.number))?;
        encoder.write_header()?.write_image_data(picture.pixels.as_flattened())
    };
    encode().map_err(|error| Error::Output(format!("cannot encode the picture: {error}")))?;
    out.write_all(&bytes)
}

/// A PNG's size in pixels and its text chunks, read from the first bytes of the file.
pub fn description(head: &[u8]) -> Option<((u32, u32), Vec<String>)> {
    let reader = png::Decoder::new(std::io::Cursor::new(head)).read_info().ok()?;
    let texts = reader.info().uncompressed_latin1_text.iter().map(|chunk| chunk.text.clone());
    Some((reader.info().size(), texts.collect()))
}

/// Whether a file starts as `write` starts one.
pub fn is_own(head: &[u8]) -> bool {
    description(head).is_some_and(|(_, texts)| texts.first().is_some_and(|software| software == "Muslin"))
}
