//! Reads the sewing patterns that a scene's garments name.

use super::Scene;
use crate::error::{Error, Result};
use crate::io::import::garment_code;
use crate::scene::Description;
use crate::scene::pattern::{PatternSource, SewingPattern};

impl Scene {
    /// Replaces each pattern's file by its panels.
    pub(super) fn read_patterns(&self, description: &mut Description) -> Result<()> {
        for (number, keys) in description.garment.iter_mut().enumerate() {
            if let Some(pattern) = self.read_pattern(number)? {
                keys.pattern = Some(pattern.into());
            }
        }
        Ok(())
    }

    fn read_pattern(&self, number: usize) -> Result<Option<SewingPattern>> {
        let Some(PatternSource::File(name)) = &self.description.garment[number].pattern else { return Ok(None) };
        let key = format!("garment.{number}.pattern");
        let pattern = garment_code::read(&self.read_file(&key, name)?);
        pattern.map(Some).map_err(|cause| self.locate(Error::at(&key, format!("in `{name}`: {cause}"))))
    }

    /// The name of each body that the scene's tables give, with a garment's panels in place of the garment.
    pub(crate) fn body_names(&self) -> Result<Vec<String>> {
        let mut description = self.description.clone();
        self.read_patterns(&mut description).map(|()| description.body_names())
    }

    /// The dotted key and the path of each pattern file.
    pub(super) fn pattern_files(&self) -> impl Iterator<Item = (String, &str)> {
        let each = self.description.garment.iter().enumerate();
        each.filter_map(|(number, keys)| Some((format!("garment.{number}.pattern"), keys.pattern.as_ref()?.file()?)))
    }
}
