//! Decompresses the web player in a page. Browsers only decompress gzip, whose output is 50% larger
//! than LZMA's. The page uses each instance once, so nothing is freed.

use std::io::Read;

/// Allocates `length` bytes for the Z85 text.
#[unsafe(no_mangle)]
pub extern "C" fn allocate(length: usize) -> *mut u8 {
    vec![0; length].leak().as_mut_ptr()
}

/// Returns the decompressed bytes, prefixed with their length as a little-endian `u32`.
///
/// # Safety
/// `text` and `length` must describe a buffer from [`allocate`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn unpack(text: *const u8, length: usize) -> *const u8 {
    let packed = z85::decode(unsafe { std::slice::from_raw_parts(text, length) }).unwrap();
    let mut bytes = vec![0; 4];
    let mut reader = lzma_rust2::LzmaReader::new_mem_limit(&packed[..], u32::MAX, None).unwrap();
    let length = reader.read_to_end(&mut bytes).unwrap() as u32;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    bytes.leak().as_ptr()
}
