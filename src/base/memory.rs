//! Allocation accounting, so that excessive memory use is a diagnostic and not an abort.
//!
//! Every count stays zero in a program that does not install [`CountingAllocator`].

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering};

use super::diagnostic::{Diagnostic, DiagnosticCode, Result};
use super::limits::COMPILATION_BYTES;

/// The approximate size of the system allocator's header for each block.
const BLOCK_OVERHEAD: isize = 16;
/// A thread updates `TOTAL_BYTES` in batches of at least this size, to avoid contention.
const FLUSH_THRESHOLD: usize = 32 << 10;
/// A job of at most this size is allowed regardless of the process total.
const EXEMPT_BYTES: usize = 128 << 20;

static TOTAL_BYTES: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    static THREAD_BYTES: Cell<isize> = const { Cell::new(0) };
    static FLUSHED_BYTES: Cell<isize> = const { Cell::new(0) };
}

/// Bytes that this thread has allocated and not freed. Only differences are meaningful.
pub fn allocated_bytes() -> isize {
    THREAD_BYTES.get()
}

/// Whether a job may allocate `additional` bytes, reaching `job_bytes`, with the process total
/// staying within `limit`.
pub fn fits_within_limit(job_bytes: u64, additional: u64, limit: u64) -> bool {
    let total = TOTAL_BYTES.load(Ordering::Relaxed).max(0) as u64;
    job_bytes <= EXEMPT_BYTES as u64 || job_bytes.max(total.saturating_add(additional)) <= limit
}

/// Limits the memory that parsing or compilation allocates after the guard's creation.
pub struct MemoryGuard {
    allocated_at_start: isize,
}

impl Default for MemoryGuard {
    fn default() -> Self {
        Self { allocated_at_start: allocated_bytes() }
    }
}

impl MemoryGuard {
    pub fn check(&self) -> Result<()> {
        let job_bytes = allocated_bytes().wrapping_sub(self.allocated_at_start).max(0);
        if fits_within_limit(job_bytes as u64, 0, COMPILATION_BYTES) {
            return Ok(());
        }
        let mebibytes = COMPILATION_BYTES >> 20;
        Err(Diagnostic::error(
            DiagnosticCode::Limit,
            format!("reading this passes the limit on memory: {mebibytes} MiB"),
        )
        .help("let a loop or a function make what repeats"))
    }
}

/// `Vec::push` that grows a large `list` by an eighth, since doubling could overshoot a limit.
#[inline]
pub fn push<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() && size_of_val(&**list) > EXEMPT_BYTES / 8 {
        list.reserve_exact(list.len() / 8);
    }
    list.push(item);
}

/// The system allocator, with allocation accounting.
pub struct CountingAllocator;

fn record_bytes(bytes: isize) {
    let allocated = THREAD_BYTES.get().wrapping_add(bytes);
    THREAD_BYTES.set(allocated);
    let unflushed = allocated.wrapping_sub(FLUSHED_BYTES.get());
    if unflushed.unsigned_abs() >= FLUSH_THRESHOLD {
        FLUSHED_BYTES.set(allocated);
        TOTAL_BYTES.fetch_add(unflushed, Ordering::Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record_allocation(
            unsafe { System.alloc(layout) },
            (layout.size() as isize).wrapping_add(BLOCK_OVERHEAD),
        )
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { System.alloc_zeroed(layout) };
        record_allocation(block, (layout.size() as isize).wrapping_add(BLOCK_OVERHEAD))
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record_bytes(-(layout.size() as isize) - BLOCK_OVERHEAD);
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let moved = unsafe { System.realloc(block, layout, size) };
        record_allocation(moved, size as isize - layout.size() as isize)
    }
}

/// Records `bytes` unless the allocation failed.
fn record_allocation(block: *mut u8, bytes: isize) -> *mut u8 {
    if !block.is_null() {
        record_bytes(bytes);
    }
    block
}
