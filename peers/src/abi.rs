//! The calling convention of `pretok_bench/native/engine.h`, and the only raw pointers in the crate.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;

pub use bitcannon::Span;
use pyo3::prelude::*;

#[derive(Clone, Copy)]
pub enum Failure {
    Capacity = -1,
    Memory = -2,
    Panic = -3,
    TooLong = -4,
    StackLimit = -5,
    BacktrackLimit = -6,
    Search = -7,
}

/// The failures that `engine.h` does not name.
pub const MESSAGES: [(Failure, &str); 5] = [
    (Failure::Panic, "the engine panicked"),
    (Failure::TooLong, "the text is too long for 32-bit offsets"),
    (Failure::StackLimit, "fancy-regex reached its stack limit (StackOverflow, 1,000,000 entries)"),
    (
        Failure::BacktrackLimit,
        "fancy-regex reached its backtrack limit (BacktrackLimitExceeded, 1,000,000 per match)",
    ),
    (Failure::Search, "fancy-regex failed to search"),
];

/// One thread's state of an engine.
pub trait Splitter: Send + Sync + 'static {
    /// Writes the pieces to the front of `out` and returns their number.
    fn split(&mut self, text: &str, out: &mut [Span]) -> Result<usize, Failure>;

    /// The classify pass alone, in an engine that has one.
    fn classify(&mut self, _text: &str) -> Result<(), Failure> {
        Ok(())
    }
}

/// Appends to the caller's buffer.
pub struct Pieces<'a> {
    out: &'a mut [Span],
    pub count: usize,
}

impl<'a> Pieces<'a> {
    pub fn new(out: &'a mut [Span]) -> Self {
        Self { out, count: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, start: usize, end: usize) -> Result<(), Failure> {
        *self.out.get_mut(self.count).ok_or(Failure::Capacity)? = Span::new(start as u32, end as u32);
        self.count += 1;
        Ok(())
    }
}

/// A `pretok_split_fn`. No panic leaves it.
///
/// # Safety
/// `context` is the address of a live `Handle` made from an `S`, `text` holds `len` bytes of valid UTF-8,
/// and `spans` has room for `capacity` pairs. A pointer may be null where its length is 0.
unsafe extern "C" fn entry<S: Splitter, const CLASSIFY_ONLY: bool>(
    context: *mut c_void,
    text: *const u8,
    len: usize,
    spans: *mut Span,
    capacity: usize,
) -> i64 {
    if len == 0 {
        return 0;
    }
    if len >= u32::MAX as usize {
        return Failure::TooLong as i64;
    }
    let (splitter, text) =
        unsafe { (&mut *context.cast::<S>(), str::from_utf8_unchecked(slice::from_raw_parts(text, len))) };
    let out = if capacity == 0 { &mut [] } else { unsafe { slice::from_raw_parts_mut(spans, capacity) } };
    let run = || if CLASSIFY_ONLY { splitter.classify(text).map(|()| 0) } else { splitter.split(text, out) };
    match catch_unwind(AssertUnwindSafe(run)).unwrap_or(Err(Failure::Panic)) {
        Ok(count) => count as i64,
        Err(failure) => failure as i64,
    }
}

/// Owns a splitter, and gives Python its address and those of the C functions that take it.
#[pyclass(frozen)]
pub struct Handle {
    #[pyo3(get)]
    address: usize,
    #[pyo3(get)]
    split: usize,
    #[pyo3(get)]
    classify: usize,
    free: unsafe fn(usize),
}

impl Handle {
    pub fn new<S: Splitter>(splitter: S) -> Self {
        Self {
            address: Box::into_raw(Box::new(splitter)) as usize,
            split: entry::<S, false> as *const () as usize,
            classify: entry::<S, true> as *const () as usize,
            free: |address| drop(unsafe { Box::from_raw(address as *mut S) }),
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: `new` paired this function with this address.
        unsafe { (self.free)(self.address) }
    }
}
