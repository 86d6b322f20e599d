//! Position-based liquid. Its passes walk the same neighbour lists as those of grains, and so are in [`contact`](super::contact).
pub mod kernel;
#[cfg(test)]
mod tests;
