//! Reads what is painted on a primitive's vertices: colours (`COLOR_n`) and custom attributes (`_NAME`).

use super::primitive::Reader;
use crate::geometry::srgb_from_linear;
use crate::io::import::CHANNELS;

/// An attribute of one number a vertex, with the name by which a scene refers to it.
pub type Painted = (String, Vec<f64>);

/// Each component of each colour and custom attribute. One that cannot be read is added to `faults`.
pub fn read(reader: &Reader, faults: &mut Vec<String>) -> Vec<Painted> {
    let mut painted = Vec::new();
    for name in reader.attribute_names().filter(|name| name.starts_with('_') || name.starts_with("COLOR_")) {
        let components = components(reader, name).unwrap_or_else(|cause| {
            faults.push(format!("ignored the attribute `{name}`: {cause}"));
            Vec::new()
        });
        let is_scalar = components.len() == 1;
        for (nth, mut values) in components.into_iter().enumerate() {
            let label = match name.strip_prefix("COLOR_") {
                Some("0") => CHANNELS[nth].into(),
                Some(set) => format!("{}_{set}", CHANNELS[nth]),
                None if is_scalar => name.into(),
                None => format!("{name}.{}", ["x", "y", "z", "w"][nth]),
            };
            // glTF's colours are linear, and those of OBJ and PLY are sRGB. One painting must give one map in all three.
            if name.starts_with("COLOR_") && nth < 3 {
                values.iter_mut().for_each(|value| *value = srgb_from_linear(*value));
            }
            painted.push((label, values));
        }
    }
    painted
}

fn components(reader: &Reader, name: &str) -> Result<Vec<Vec<f64>>, String> {
    fn apart<const N: usize>(reader: &Reader, name: &str) -> Result<Vec<Vec<f64>>, String> {
        let elements = reader.attribute::<N>(name)?.unwrap_or_default();
        Ok((0..N).map(|nth| elements.iter().map(|element| element[nth]).collect()).collect())
    }
    match reader.kind_of(name)? {
        "VEC2" => apart::<2>(reader, name),
        "VEC3" => apart::<3>(reader, name),
        "VEC4" => apart::<4>(reader, name),
        _ => apart::<1>(reader, name),
    }
}
