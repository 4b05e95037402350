//! The parser, the syntax tree and the formatter.

mod allow;
mod builder;
mod chunked_parser;
mod comments;
mod decode;
mod entry_errors;
mod error_messages;
mod expression;
mod format;
mod grammar;
mod item;
pub mod keywords;
mod literal;
mod machine;
mod notes;
mod parse;
mod statement;
#[cfg(test)]
mod tests;
mod text;
mod token_hints;
pub mod tree;
mod unclosed;
pub mod walk;

pub use allow::AllowList;
pub use comments::strip_comments;
pub use decode::decode;
pub use format::format;
pub use notes::strip_notes;
pub use parse::{parse, parse_expression};
