//! The module's exported functions, which exchange bytes with the script through one buffer.

use std::cell::RefCell;

use super::WebPlayer;
use crate::base::optional_code::{EDITOR, run_optional};

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: crate::base::memory::CountingAllocator = crate::base::memory::CountingAllocator;

thread_local! {
    static PLAYER: RefCell<WebPlayer> = RefCell::default();
    static BUFFER: RefCell<Vec<u8>> = RefCell::default();
}

/// Returns a buffer of `length` bytes, into which the script writes a request.
#[unsafe(no_mangle)]
extern "C" fn canal_allocate_request(length: usize) -> *mut u8 {
    BUFFER.set(vec![0; length]);
    BUFFER.with_borrow_mut(|buffer| buffer.as_mut_ptr())
}

/// Handles the request in the buffer: `json_length` bytes of JSON, then a binary payload.
/// Returns the address of the response: a little-endian `u32` length, then that much JSON.
#[unsafe(no_mangle)]
extern "C" fn canal_handle_request(json_length: usize) -> *const u8 {
    exchange_buffer(json_length, WebPlayer::handle_json)
}

/// Like [`canal_handle_request`], for the playground's requests.
#[unsafe(no_mangle)]
extern "C" fn canal_handle_editor_request(json_length: usize) -> *const u8 {
    run_optional::<EDITOR, _>(|| exchange_buffer(json_length, WebPlayer::handle_editor_json))
}

fn exchange_buffer(
    json_length: usize,
    handle: impl FnOnce(&mut WebPlayer, &[u8], &[u8]) -> Vec<u8>,
) -> *const u8 {
    let request = BUFFER.take();
    let (json, payload) = request.split_at(json_length);
    let response = PLAYER.with_borrow_mut(|player| handle(player, json, payload));
    BUFFER.set([&(response.len() as u32).to_le_bytes(), &response[..]].concat());
    BUFFER.with_borrow(|buffer| buffer.as_ptr())
}
