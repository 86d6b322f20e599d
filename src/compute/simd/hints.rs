//! Hints about memory, which change only the speed.

use std::mem::MaybeUninit;

/// Asks for the cache line at any address, ahead of its use.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch reads nothing and never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::without_provenance(address));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Asks for huge pages for memory that has not been touched yet, so that a sweep over it has fewer TLB misses.
pub fn prefer_huge_pages<T>(room: &mut [MaybeUninit<T>]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = room.as_mut_ptr();
        let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        if let Some(length @ HUGE_PAGE..) = size_of_val(room).checked_sub(skipped) {
            let advice = rustix::mm::Advice::LinuxHugepage;
            // SAFETY: these pages are within `room`, and the advice changes no byte. A refusal costs only speed.
            let _ =
                unsafe { rustix::mm::madvise(start.byte_add(skipped).cast(), length / HUGE_PAGE * HUGE_PAGE, advice) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = room;
}
