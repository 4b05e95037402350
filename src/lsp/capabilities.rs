//! What the server announces to the client, and registers with it.

use lsp_server::Request;
use lsp_types::notification::{DidChangeWatchedFiles, Notification as _};
use lsp_types::request::{RegisterCapability, Request as _};
use lsp_types::{self as lsp, OneOf};

use super::convert::to_json;

pub fn initialize_result() -> lsp::InitializeResult {
    let version = Some(env!("CARGO_PKG_VERSION").into());
    let server_info = Some(lsp::ServerInfo { name: "canal".into(), version });
    lsp::InitializeResult { capabilities: server_capabilities(), server_info }
}

fn server_capabilities() -> lsp::ServerCapabilities {
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion =
        lsp::CompletionOptions { trigger_characters: Some(vec![".".into()]), ..Default::default() };
    let rename = lsp::RenameOptions {
        prepare_provider: Some(true),
        work_done_progress_options: Default::default(),
    };
    let code_actions = lsp::CodeActionOptions {
        code_action_kinds: Some(vec![lsp::CodeActionKind::QUICKFIX]),
        ..Default::default()
    };
    let workspace = lsp::WorkspaceServerCapabilities {
        workspace_folders: Some(lsp::WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        }),
        file_operations: None,
    };
    lsp::ServerCapabilities {
        position_encoding: Some(lsp::PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(completion),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        document_symbol_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(code_actions.into()),
        color_provider: Some(true.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        workspace: Some(workspace),
        ..Default::default()
    }
}

/// Asks the client to report changes to the files that a scene can read.
pub fn file_watcher_registration() -> Request {
    let glob_pattern = lsp::GlobPattern::String("**/*.{scene,png,jpg,jpeg,svg}".into());
    let watchers = vec![lsp::FileSystemWatcher { glob_pattern, kind: None }];
    let registrations = vec![lsp::Registration {
        id: "files".into(),
        method: DidChangeWatchedFiles::METHOD.into(),
        register_options: Some(to_json(lsp::DidChangeWatchedFilesRegistrationOptions { watchers })),
    }];
    let params = lsp::RegistrationParams { registrations };
    Request::new(0.into(), RegisterCapability::METHOD.into(), params)
}
