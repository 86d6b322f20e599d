//! Waiting and background work on threads.

pub use pollster::block_on;

/// Runs `work` in the background.
pub fn spawn(work: impl FnOnce() + Send + 'static) {
    std::thread::spawn(work);
}

/// Long work calls this often. The system already shares time among threads.
pub fn yield_now() {}
