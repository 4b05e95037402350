//! Defines `ProcessPrng`, which the standard library would import from `bcryptprimitives.dll`.
//! Wine 8, the version in Debian 12, lacks that library and would not start the programs.

#[link(name = "advapi32")]
unsafe extern "system" {
    /// `RtlGenRandom`, which reads the same generator.
    fn SystemFunction036(buffer: *mut u8, length: u32) -> u8;
}

/// # Safety
/// `buffer` must be valid for writes of `length` bytes.
#[unsafe(export_name = "ProcessPrng")]
unsafe extern "system" fn fill_random(buffer: *mut u8, length: usize) -> i32 {
    // SAFETY: the caller guarantees `length` bytes at `buffer`.
    u32::try_from(length).map_or(0, |length| unsafe { SystemFunction036(buffer, length) }.into())
}

/// The import table entry through which callers reach `ProcessPrng`.
#[used]
#[unsafe(export_name = "__imp_ProcessPrng")]
static IMPORT_ENTRY: unsafe extern "system" fn(*mut u8, usize) -> i32 = fill_random;
