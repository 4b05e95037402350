//! Translators' gettext PO files: reading, updating, and applying a translation to a text.

mod catalog;
mod labels;
mod lines;
mod message;
mod similar;
#[cfg(test)]
mod tests;
mod update;

pub use catalog::{Catalog, get_catalog_path, retain_entries};
pub use labels::{Labels, list_missing_labels};
pub use message::{Message, get_message_id, translate_text};
pub use update::update_catalog;
