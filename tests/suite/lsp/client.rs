//! An LSP client for a `canal lsp` process. The benchmark uses it too.

use std::collections::VecDeque;
use std::io::BufReader;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Client {
    server: Child,
    incoming: Receiver<Message>,
    /// `publishDiagnostics` parameters that arrived while waiting for another message.
    pending_diagnostics: VecDeque<Value>,
    request_count: i32,
}

impl Client {
    pub fn start(root: Option<&str>) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_canal"));
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?)
                .try_for_each(|it| sender.send(it).ok())
        });
        let mut client =
            Self { server, incoming, pending_diagnostics: VecDeque::new(), request_count: 0 };
        client.request("initialize", json!({ "capabilities": {}, "rootUri": root })).unwrap();
        client.notify("initialized", json!({}));
        client
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    /// The result, or the error's message.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.request_count += 1;
        self.send(Request::new(self.request_count.into(), method.into(), params).into());
        loop {
            match self.incoming.recv_timeout(TIMEOUT).expect("the server answers") {
                Message::Response(response) => {
                    return response.response_result.map_err(|it| it.message);
                }
                Message::Notification(published) => {
                    self.pending_diagnostics.push_back(published.params)
                }
                Message::Request(_) => {}
            }
        }
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        let document = json!({ "uri": uri, "languageId": "canal", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, uri: &str, version: i32, changes: Value) {
        let document = json!({ "uri": uri, "version": version });
        let params = json!({ "textDocument": document, "contentChanges": changes });
        self.notify("textDocument/didChange", params);
    }

    /// Waits for the next diagnostics for `uri` that satisfy `predicate`.
    pub fn wait_for_diagnostics(&mut self, uri: &str, predicate: impl Fn(&Value) -> bool) -> Value {
        let is_match = |list: &Value| list["uri"] == uri && predicate(list);
        while !self.pending_diagnostics.iter().any(is_match) {
            match self.incoming.recv_timeout(TIMEOUT) {
                Ok(Message::Notification(published)) => {
                    self.pending_diagnostics.push_back(published.params)
                }
                Ok(_) => {}
                Err(error) => panic!("{error}, after {:#?}", self.pending_diagnostics),
            }
        }
        let match_index = self.pending_diagnostics.iter().position(is_match).unwrap();
        let diagnostics = self.pending_diagnostics[match_index]["diagnostics"].take();
        let mut index = 0..;
        self.pending_diagnostics
            .retain(|list| index.next() > Some(match_index) || list["uri"] != uri);
        diagnostics
    }

    /// Sends `shutdown` and `exit`, and returns the server's exit code.
    pub fn shutdown(mut self) -> Option<i32> {
        self.request("shutdown", Value::Null).unwrap();
        self.exit()
    }

    /// Sends `exit`, and returns the server's exit code.
    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes the server's input, at which it must end.
        self.server.wait().unwrap();
    }
}
