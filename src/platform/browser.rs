//! Waiting and background work on a browser's one thread.
//!
//! A call that waits suspends its whole stack, through WebAssembly's JavaScript Promise Integration (JSPI). Other tasks
//! run meanwhile, so no lock may be held across such a call.

use std::cell::Cell;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use web_time::Instant;

/// How long background work runs before it lets the page draw a frame.
const TIME_SLICE: Duration = Duration::from_millis(30);

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function);
}

/// Wakes a task by resolving the promise that it is suspended on.
struct Resolve(Function);

impl Wake for Resolve {
    fn wake(self: Arc<Self>) {
        self.0.call0(&JsValue::UNDEFINED).expect("resolving a promise does not throw");
    }
}

#[expect(deprecated, reason = "wasm-bindgen marks its support for JSPI as experimental in this way")]
fn suspend_until(promise: &Promise) {
    js_sys::futures::jspi_block_on_promise(promise).expect("this module's promises are never rejected");
}

pub fn block_on<T>(future: impl IntoFuture<Output = T>) -> T {
    let mut future = pin!(future.into_future());
    loop {
        let mut waker = Waker::noop().clone();
        let woken = Promise::new(&mut |resolve, _| waker = Arc::new(Resolve(resolve)).into());
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => suspend_until(&woken),
        }
    }
}

/// Runs `work` as a task with a stack of its own. It must call [`yield_now`] often.
pub fn spawn(work: impl FnOnce() + Send + 'static) {
    js_sys::futures::spawn_local(async { work() });
}

/// Lets the page handle input and draw, if a time slice has passed since it last did.
pub fn yield_now() {
    thread_local!(static RESUMED: Cell<Instant> = Cell::new(Instant::now()));
    if RESUMED.get().elapsed() > TIME_SLICE {
        suspend_until(&Promise::new(&mut |resolve, _| set_timeout(&resolve)));
        RESUMED.set(Instant::now());
    }
}
