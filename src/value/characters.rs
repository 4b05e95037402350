//! The texts of single ASCII characters, which are allocated once and shared.

use std::sync::LazyLock;

use super::Value;

static CHARACTERS: LazyLock<[Value; 128]> =
    LazyLock::new(|| std::array::from_fn(|code| Value::text(char::from(code as u8).to_string())));

#[inline(always)]
pub(super) fn get_ascii_text(character: u8) -> &'static Value {
    &CHARACTERS[usize::from(character)]
}
