//! Holds the data of a binary format until the end of the run, since its header says how much there is.

use std::io::{BufWriter, Seek, Write};

use tempfile::SpooledTempFile;

use super::Output;
use crate::error::{Error, Result};
use crate::io::transfers::{LARGEST_TRANSFER, too_large_to_download};
use crate::platform::IS_BROWSER;
use crate::text::cause;

/// The data stays in memory up to this many bytes, and then moves to a temporary file. A browser has none.
pub const IN_MEMORY: usize = if IS_BROWSER { LARGEST_TRANSFER } else { 1 << 22 };

/// The error for a failure of a spooled file.
pub fn failed(error: std::io::Error) -> Error {
    Error::Output(cause(&if IS_BROWSER { too_large_to_download() } else { error }))
}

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
        self.file.write_all(bytes).map_err(failed)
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
