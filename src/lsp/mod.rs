//! The language server: the protocol around [`crate::ide`].
//!
//! This thread applies edits and answers requests. Another parses and resolves each new text, and
//! each full check has a thread of its own, which the next edit cancels.

mod capabilities;
mod convert;
mod diagnostics;
mod lines;
mod references;
mod requests;
mod snapshot;
mod uri;
mod uri_spellings;
mod workspace;

use lsp_server::{Connection, ErrorCode, Message, Notification, ProtocolError, Response};
use lsp_types::notification as notify;
use serde_json::Value;

use self::diagnostics::Checker;
use self::uri_spellings::UriSpellings;
use self::workspace::Workspace;

/// Serves one client until it disconnects. Returns whether it sent `shutdown` first.
pub fn serve(connection: Connection) -> Result<bool, ProtocolError> {
    let (id, mut client) = connection.initialize_start()?;
    connection.initialize_finish(id, convert::to_json(capabilities::initialize_result()))?;
    let spellings = UriSpellings::default();
    spellings.normalise(&mut client);
    let (sender, sender_spellings) = (connection.sender.clone(), spellings.clone());
    // If the client has disconnected, the loop below terminates.
    let send = move |message: Message| drop(sender.send(sender_spellings.restore(message)));
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        send(capabilities::file_watcher_registration().into());
    }
    // `None` after `shutdown`.
    let mut workspace =
        Some(Workspace::new(workspace_roots(&client), Checker::start(send.clone())));
    for message in &connection.receiver {
        match (message, &mut workspace) {
            (Message::Notification(notification), _) if notification.method == "exit" => break,
            (Message::Request(request), None) => {
                let (code, message) = (ErrorCode::InvalidRequest, "the server has shut down");
                send(Response::new_err(request.id, code as i32, message.into()).into());
            }
            (Message::Request(request), Some(_)) if request.method == "shutdown" => {
                workspace = None;
                send(Response::new_ok(request.id, ()).into());
            }
            (Message::Request(mut request), Some(workspace)) => {
                spellings.normalise(&mut request.params);
                send(requests::handle_request(workspace, request).into());
            }
            (Message::Notification(mut notification), Some(workspace)) => {
                spellings.normalise(&mut notification.params);
                handle_notification(workspace, &notification);
            }
            (Message::Notification(_) | Message::Response(_), _) => {}
        }
    }
    Ok(workspace.is_none())
}

fn workspace_roots(client: &Value) -> Vec<std::path::PathBuf> {
    let listed = client["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
    let uris = listed.chain([&client["rootUri"]]).filter_map(|uri| uri.as_str()?.parse().ok());
    uris.filter_map(|uri| uri::to_path(&uri)).collect()
}

fn handle_notification(workspace: &mut Workspace, notification: &Notification) {
    fn extract_params<N: notify::Notification>(notification: &Notification) -> Option<N::Params> {
        (notification.method == N::METHOD).then(|| notification.clone().extract(N::METHOD).ok())?
    }
    if let Some(change) = extract_params::<notify::DidChangeTextDocument>(notification) {
        workspace.edit(change.text_document, change.content_changes);
    } else if let Some(opened) = extract_params::<notify::DidOpenTextDocument>(notification) {
        workspace.open(opened.text_document);
    } else if let Some(closed) = extract_params::<notify::DidCloseTextDocument>(notification) {
        workspace.close(&closed.text_document.uri);
    } else if let Some(saved) = extract_params::<notify::DidSaveTextDocument>(notification) {
        workspace.reread_from_disk(&saved.text_document.uri);
    } else if let Some(watched) = extract_params::<notify::DidChangeWatchedFiles>(notification) {
        watched.changes.iter().for_each(|change| workspace.changed_on_disk(&change.uri));
    } else if let Some(folders) = extract_params::<notify::DidChangeWorkspaceFolders>(notification)
    {
        workspace.change_folders(folders.event);
    }
}
