use super::Output;
use crate::error::{Error, Result};
use crate::render::Picture;

pub fn write(out: &mut Output, picture: &Picture) -> Result<()> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.size[0], picture.size[1]);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    (encoder.write_header().and_then(|mut writer| writer.write_image_data(picture.pixels.as_flattened())))
        .map_err(|error| Error::Output(format!("cannot encode the picture: {error}")))?;
    out.write_all(&bytes)
}
