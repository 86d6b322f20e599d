//! Mesa's software Vulkan driver, with a device that is lost on cue. `Device::destroy` takes gentler paths through wgpu.
//!
//! It is lost at the call that `LOSE_DEVICE_AT` counts, or when a file named `lose-device` appears. The next device is sound.
//! A file named `lose-surface` loses the window's surface in the same way. With `ZERO_TIMESTAMPS` set, every timestamp is zero.

#![cfg(target_os = "linux")]
#![expect(unsafe_code, reason = "a driver speaks C")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, Ordering::SeqCst};

type Pointer = *mut c_void;
/// No call that is wrapped takes more arguments, and on 64-bit Linux each is passed in a register.
type Call = unsafe extern "C" fn(Pointer, Pointer, Pointer, Pointer, Pointer, Pointer) -> i32;
type Lookup = unsafe extern "C" fn(Pointer, *const c_char) -> Pointer;

const DEVICE_LOST: i32 = -4;
const SURFACE_LOST: i32 = -1_000_000_000;
const RTLD_NOW: c_int = 2;
const WRAPPED: [(&CStr, Call); 9] = [
    (c"vkCreateDevice", wrapper::<0>),
    (c"vkQueueSubmit", wrapper::<1>),
    (c"vkWaitSemaphores", wrapper::<2>),
    (c"vkGetSemaphoreCounterValue", wrapper::<3>),
    (c"vkWaitForFences", wrapper::<4>),
    (c"vkAcquireNextImageKHR", acquire::<5>),
    (c"vkQueuePresentKHR", wrapper::<6>),
    (c"vkCreateXlibSurfaceKHR", create_surface::<7>),
    (c"vkCreateXcbSurfaceKHR", create_surface::<8>),
];

static ORIGINALS: [AtomicPtr<c_void>; WRAPPED.len()] = [const { AtomicPtr::new(std::ptr::null_mut()) }; WRAPPED.len()];
static DEVICE_LOOKUP: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
static CALLS: AtomicU64 = AtomicU64::new(0);
static IS_LOST: AtomicBool = AtomicBool::new(false);
static SURFACE_IS_LOST: AtomicBool = AtomicBool::new(false);
static FILL_BUFFER: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> Pointer;
    fn dlsym(library: Pointer, name: *const c_char) -> Pointer;
}

fn mesa(name: &CStr) -> Pointer {
    unsafe { dlsym(dlopen(c"libvulkan_lvp.so".as_ptr(), RTLD_NOW), name.as_ptr()) }
}

fn is_cued() -> bool {
    let number = CALLS.fetch_add(1, SeqCst) + 1;
    std::env::var("LOSE_DEVICE_AT") == Ok(number.to_string()) || std::fs::remove_file("lose-device").is_ok()
}

unsafe extern "C" fn wrapper<const NTH: usize>(
    a: Pointer,
    b: Pointer,
    c: Pointer,
    d: Pointer,
    e: Pointer,
    f: Pointer,
) -> i32 {
    let is_lost = NTH > 0 && (is_cued() || IS_LOST.load(SeqCst));
    IS_LOST.store(is_lost, SeqCst);
    if is_lost {
        DEVICE_LOST
    } else {
        unsafe { transmute::<Pointer, Call>(ORIGINALS[NTH].load(SeqCst))(a, b, c, d, e, f) }
    }
}

unsafe extern "C" fn acquire<const NTH: usize>(
    a: Pointer,
    b: Pointer,
    c: Pointer,
    d: Pointer,
    e: Pointer,
    f: Pointer,
) -> i32 {
    SURFACE_IS_LOST.fetch_or(std::fs::remove_file("lose-surface").is_ok(), SeqCst);
    if SURFACE_IS_LOST.load(SeqCst) { SURFACE_LOST } else { unsafe { wrapper::<NTH>(a, b, c, d, e, f) } }
}

unsafe extern "C" fn create_surface<const NTH: usize>(
    a: Pointer,
    b: Pointer,
    c: Pointer,
    d: Pointer,
    e: Pointer,
    f: Pointer,
) -> i32 {
    SURFACE_IS_LOST.store(false, SeqCst);
    unsafe { transmute::<Pointer, Call>(ORIGINALS[NTH].load(SeqCst))(a, b, c, d, e, f) }
}

/// Stands in for `vkCmdCopyQueryPoolResults`, whose last two arguments it has no use for.
unsafe extern "C" fn copy_zeros(commands: Pointer, _: Pointer, _: u32, count: u32, buffer: Pointer, offset: u64) {
    type Fill = unsafe extern "C" fn(Pointer, Pointer, u64, u64, u32);
    unsafe { transmute::<Pointer, Fill>(FILL_BUFFER.load(SeqCst))(commands, buffer, offset, 8 * u64::from(count), 0) }
}

unsafe fn look_up(lookup: Pointer, owner: Pointer, name: *const c_char) -> Pointer {
    let (original, name) = unsafe { (transmute::<Pointer, Lookup>(lookup)(owner, name), CStr::from_ptr(name)) };
    let (kept, own) = match WRAPPED.iter().position(|&(wrapped, _)| wrapped == name) {
        _ if original.is_null() => return original,
        Some(nth) => (&ORIGINALS[nth], WRAPPED[nth].1 as Pointer),
        None if name == c"vkGetDeviceProcAddr" => (&DEVICE_LOOKUP, look_up_on_device as Pointer),
        None if name == c"vkCmdCopyQueryPoolResults" && std::env::var_os("ZERO_TIMESTAMPS").is_some() => {
            FILL_BUFFER.store(unsafe { look_up(lookup, owner, c"vkCmdFillBuffer".as_ptr()) }, SeqCst);
            return copy_zeros as Pointer;
        }
        None => return original,
    };
    kept.store(original, SeqCst);
    own
}

unsafe extern "C" fn look_up_on_device(device: Pointer, name: *const c_char) -> Pointer {
    unsafe { look_up(DEVICE_LOOKUP.load(SeqCst), device, name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vk_icdGetInstanceProcAddr(instance: Pointer, name: *const c_char) -> Pointer {
    unsafe { look_up(mesa(c"vk_icdGetInstanceProcAddr"), instance, name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> i32 {
    let negotiate = mesa(c"vk_icdNegotiateLoaderICDInterfaceVersion");
    unsafe { transmute::<Pointer, unsafe extern "C" fn(*mut u32) -> i32>(negotiate)(version) }
}
