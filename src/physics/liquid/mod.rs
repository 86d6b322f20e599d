//! Position-based liquid. It shares neighbour lists with grains, so its passes are in [`contact`](super::contact).
pub mod kernel;
#[cfg(test)]
mod tests;
