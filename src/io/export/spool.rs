//! Holds the data of a binary format until the end of the run, since its header says how much there is.

use std::io::{BufWriter, Seek, Write};

use tempfile::SpooledTempFile;

use super::Output;
use crate::error::{Error, Result};
use crate::text::cause;

/// The data stays in memory up to this many bytes, and then moves to a temporary file.
const IN_MEMORY: usize = 1 << 22;

pub struct Spool {
    file: BufWriter<SpooledTempFile>,
    pub length: u64,
}

impl Default for Spool {
    fn default() -> Self {
        Self { file: BufWriter::new(SpooledTempFile::new(IN_MEMORY)), length: 0 }
    }
}

impl Spool {
    pub fn add(&mut self, bytes: &[u8]) -> Result<()> {
        self.length += bytes.len() as u64;
        self.file.write_all(bytes).map_err(|error| Error::Output(cause(&error)))
    }

    /// Writes the header and then the data, and finishes the output.
    pub fn finish(self, header: &[u8], output: Output) -> Result<()> {
        output.finish_with(|out| {
            let mut data = self.file.into_inner()?;
            data.rewind()?;
            out.write_all(header)?;
            std::io::copy(&mut data, out).map(drop)
        })
    }
}
