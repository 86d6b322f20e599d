//! What can go wrong, sorted by who can put it right.

/// A failure, with a message that names the place, the cause and, where there is one, the fix.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene, a mesh or an option is wrong.
    #[error("{0}")]
    Input(String),
    /// A result could not be written.
    #[error("{0}")]
    Output(String),
    /// There is no usable adapter or display, or the device failed.
    #[error("{0}")]
    Device(String),
    /// A position or a velocity is no longer finite.
    #[error(
        "the simulation blew up at step {step}: body `{body}` has a value that is not finite; \
         try more substeps, a smaller dt or another integrator"
    )]
    #[non_exhaustive]
    BlowUp {
        /// The first step that left such a value.
        step: u64,
        /// The name of the first body that has one.
        body: String,
    },
    /// The user asked to stop.
    #[error("interrupted")]
    Interrupted,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
