//! `canal lsp`.

use lsp_server::Connection;

use super::output::{CommandResult, Failure};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::lsp;

const EXAMPLES: &str = "\
An editor starts this for you. In Neovim:
  vim.lsp.config('canal', { cmd = { 'canal', 'lsp' }, filetypes = { 'canal' } })";

/// Serve an editor over standard input and output, by the Language Server Protocol
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Some editors add this; there is no other transport
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
}

pub fn run(_: Arguments) -> CommandResult {
    let (connection, threads) = Connection::stdio();
    let is_clean_shutdown = lsp::serve(connection).map_err(connection_error)?;
    threads.join().map_err(connection_error)?;
    if is_clean_shutdown { Ok(()) } else { Err(Failure::Reported) }
}

fn connection_error(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(DiagnosticCode::Protocol, format!("cannot talk to the editor: {error}"))
        .help("`canal lsp` is for an editor to start; `canal check` prints the same errors")
}
