//! Checks how much memory is available, so that a scene that is too large is refused before anything is allocated.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::platform::IS_BROWSER;
use crate::text::{bytes, grouped};

/// The bytes left free for the program itself, its drivers and its threads. A smaller request is not checked.
pub const RESERVE: u64 = 256 << 20;

/// Fails unless `count` items of `each` bytes fit in memory. The message calls them `things`, and says how many fit.
pub fn require(count: u64, each: u64, things: &str) -> Result<(), String> {
    if count.saturating_mul(each) < RESERVE { Ok(()) } else { require_within(available(), count, each, things) }
}

fn require_within(available: u64, count: u64, each: u64, things: &str) -> Result<(), String> {
    let fitting = available.saturating_sub(RESERVE) / each;
    if count <= fitting {
        return Ok(());
    }
    let needed = bytes(count.saturating_mul(each) as f64);
    let free = bytes(available as f64);
    let [count, fitting] = [count, fitting].map(grouped);
    Err(format!("{count} {things} need {needed} of memory, and {free} is free; at most {fitting} would fit"))
}

/// The bytes that are free for a scene.
pub fn free() -> u64 {
    available().saturating_sub(RESERVE)
}

fn available() -> u64 {
    // A browser does not say what is free. This is half of what WebAssembly can address.
    if IS_BROWSER {
        return 2 << 30;
    }
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram())).ok();
    // A container's file cache counts as used, but can be reclaimed, so only resident memory is subtracted.
    let in_container =
        system.as_ref().and_then(System::cgroup_limits).map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let limits = [system.map(|system| system.available_memory()), in_container, address_space()];
    limits.into_iter().flatten().min().unwrap_or(u64::MAX)
}

/// The bytes of address space left under `ulimit -v`. None if there is no limit.
#[cfg(unix)]
fn address_space() -> Option<u64> {
    let limit = rustix::process::getrlimit(rustix::process::Resource::As).current?;
    let mut system = System::new().ok()?;
    let own = sysinfo::get_current_pid().ok()?;
    system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[own]), false);
    Some(limit.saturating_sub(system.process(own)?.virtual_memory()))
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_that_a_refusal_offers_is_the_largest_that_fits() {
        let within = |count| require_within(RESERVE + 2_400_000_010, count, 24, "particles");
        assert!(within(100_000_000).is_ok());
        assert!(within(100_000_001).unwrap_err().ends_with("at most 100,000,000 would fit"));
        assert!(require(1 << 50, 24, "particles").unwrap_err().contains("of memory"));
    }
}
