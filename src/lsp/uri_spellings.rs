//! Accepts URIs that RFC 3986, and therefore `lsp_types`, rejects. Helix, for one, sends `[`, `]`
//! and `^` unencoded.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lsp_server::{Message, Notification, Response};
use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use rustc_hash::FxHashMap;
use serde_json::Value;

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-');

/// Maps each normalised URI to the client's spelling, by which the client identifies its document.
#[derive(Clone, Default)]
pub struct UriSpellings(Arc<Mutex<FxHashMap<String, String>>>);

impl UriSpellings {
    /// Percent-encodes each invalid URI in the `params` of an incoming message.
    pub fn normalise(&self, params: &mut Value) {
        visit_uris(params, &mut |uri| {
            if uri.parse::<Uri>().is_err() {
                let bytes = Vec::from_iter(percent_decode_str(uri));
                let original = std::mem::replace(uri, percent_encode(&bytes, ENCODED).to_string());
                self.lock().insert(uri.clone(), original);
            }
        });
    }

    /// Restores the client's spellings in an outgoing `message`.
    pub fn restore(&self, mut message: Message) -> Message {
        let originals = self.lock();
        if let Message::Notification(Notification { params: value, .. })
        | Message::Response(Response { response_result: Ok(value), .. }) = &mut message
            && !originals.is_empty()
        {
            visit_uris(value, &mut |uri| {
                if let Some(original) = originals.get(uri) {
                    uri.clone_from(original);
                }
            });
        }
        message
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn visit_uris(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit_uris(item, visit)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match (name.as_str(), field) {
                    ("uri" | "rootUri", Value::String(uri)) => visit(uri),
                    // A `WorkspaceEdit` is keyed by URI.
                    ("changes", Value::Object(edits)) => {
                        for (mut uri, list) in std::mem::take(edits) {
                            visit(&mut uri);
                            edits.insert(uri, list);
                        }
                    }
                    (_, field) => visit_uris(field, visit),
                }
            }
        }
        _ => {}
    }
}
