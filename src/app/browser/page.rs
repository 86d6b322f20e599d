//! The page round the canvas. `bindings/web/site/page.js` is the other side of each call here.

use wasm_bindgen::prelude::*;

/// Every function that returns a promise in JavaScript is `suspending`, and looks like a call that waits from here.
#[expect(deprecated, reason = "wasm-bindgen marks its support for JSPI as experimental in this way")]
mod imports {
    use super::*;

    #[wasm_bindgen]
    extern "C" {
        #[derive(Clone)]
        pub type Page;
        /// The unsaved work that an earlier visit to this page left.
        pub type KeptWork;

        #[wasm_bindgen(method, getter)]
        pub fn canvas(this: &Page) -> web_sys::HtmlCanvasElement;
        /// The address, from its `?` or its `#` on.
        #[wasm_bindgen(method, getter)]
        pub fn link(this: &Page) -> String;

        /// Waits for input, or for so many milliseconds, and then for the display. Returns an `Input` as JSON.
        #[wasm_bindgen(method, suspending, js_name = nextFrame)]
        pub fn next_frame(this: &Page, milliseconds: f64) -> String;
        /// Takes an `Output` as JSON.
        #[wasm_bindgen(method, js_name = endFrame)]
        pub fn end_frame(this: &Page, output: &str);
        /// Replaces the sandbox with a message.
        #[wasm_bindgen(method)]
        pub fn fail(this: &Page, message: &str);

        #[wasm_bindgen(method, js_name = pickFiles)]
        pub fn pick_files(this: &Page, opens: bool);
        /// Reads a file that an event has offered.
        #[wasm_bindgen(method, catch, suspending, js_name = readFile)]
        pub fn read_file(this: &Page, id: u32) -> Result<JsValue, JsValue>;
        #[wasm_bindgen(method)]
        pub fn download(this: &Page, name: &str, bytes: &[u8]);

        #[wasm_bindgen(method, js_name = copyText)]
        pub fn copy_text(this: &Page, text: &str);
        /// The whole address that ends in this link.
        #[wasm_bindgen(method, js_name = addressOf)]
        pub fn address_of(this: &Page, link: &str) -> String;

        #[wasm_bindgen(method, getter, js_name = keptWork)]
        pub fn kept_work(this: &Page) -> Option<KeptWork>;
        /// Stores a `.muslin` file, for a reload to open.
        #[wasm_bindgen(method, js_name = keepWork)]
        pub fn keep_work(this: &Page, name: &str, bytes: &[u8], has_edits: bool, is_unsaved: bool);
        /// Puts a link in the address bar, for a reload to open, and forgets any stored work.
        #[wasm_bindgen(method, js_name = keepLink)]
        pub fn keep_link(this: &Page, link: &str);

        #[wasm_bindgen(method, getter)]
        pub fn name(this: &KeptWork) -> String;
        #[wasm_bindgen(method, getter)]
        pub fn bytes(this: &KeptWork) -> Vec<u8>;
        #[wasm_bindgen(method, getter, js_name = hasEdits)]
        pub fn has_edits(this: &KeptWork) -> bool;
        #[wasm_bindgen(method, getter, js_name = isUnsaved)]
        pub fn is_unsaved(this: &KeptWork) -> bool;
    }
}

pub use self::imports::{KeptWork, Page};
