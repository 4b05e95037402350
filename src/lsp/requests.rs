//! Request handlers.

use lsp_server::{ErrorCode, Request, Response};
use lsp_types::{self as lsp, Position, Range, TextEdit, Uri};
use serde_json::{Value, from_value};

use super::convert::{self, MAX_LOCATIONS, to_json};
use super::lines::{LineIndex, changed_ranges};
use super::references::References;
use super::snapshot::Snapshot;
use super::workspace::{Document, Workspace};
use crate::base::colour::Colour;
use crate::base::source::{FileId, Span};
use crate::ide::{Analysis, colours, completion, document_symbols};
use crate::syntax;

struct RequestError(ErrorCode, String);

type RequestResult<T = Value> = Result<T, RequestError>;

impl From<serde_json::Error> for RequestError {
    fn from(error: serde_json::Error) -> Self {
        Self(ErrorCode::InvalidParams, error.to_string())
    }
}

impl From<String> for RequestError {
    fn from(reason: String) -> Self {
        Self(ErrorCode::RequestFailed, reason)
    }
}

pub fn handle_request(workspace: &Workspace, Request { id, method, params }: Request) -> Response {
    match dispatch(workspace, &method, &params) {
        Ok(result) => Response { id, response_result: Ok(result) },
        Err(RequestError(code, message)) => Response::new_err(id, code as i32, message),
    }
}

fn dispatch(workspace: &Workspace, method: &str, params: &Value) -> RequestResult {
    let handler: fn(&DocumentRequest) -> RequestResult = match method {
        "textDocument/completion" => handle_completion,
        "textDocument/hover" => handle_hover,
        "textDocument/definition" => handle_definition,
        "textDocument/references" => handle_references,
        "textDocument/documentHighlight" => handle_highlights,
        "textDocument/prepareRename" => handle_prepare_rename,
        "textDocument/rename" => handle_rename,
        "textDocument/documentSymbol" => handle_symbols,
        "textDocument/codeAction" => handle_quick_fixes,
        "textDocument/documentColor" => handle_document_colours,
        "textDocument/colorPresentation" => handle_colour_presentations,
        "textDocument/formatting" => handle_formatting,
        _ => {
            return Err(RequestError(ErrorCode::MethodNotFound, format!("there is no `{method}`")));
        }
    };
    let uri: Uri = from_value(params["textDocument"]["uri"].clone())?;
    let Some(document) = workspace.document(&uri) else { return Ok(Value::Null) };
    let (snapshot, lines) = (&*document.snapshot, &document.buffer.lines);
    handler(&DocumentRequest { workspace, document, snapshot, lines, params })
}

/// A request about an open file.
struct DocumentRequest<'a> {
    workspace: &'a Workspace,
    document: &'a Document,
    snapshot: &'a Snapshot,
    lines: &'a LineIndex,
    params: &'a Value,
}

impl DocumentRequest<'_> {
    fn analysis(&self) -> &Analysis {
        self.snapshot.analysis()
    }

    fn offset(&self) -> RequestResult<usize> {
        Ok(self.lines.offset(from_value::<Position>(self.params["position"].clone())?))
    }

    fn range(&self) -> RequestResult<Range> {
        Ok(from_value(self.params["range"].clone())?)
    }

    fn find_references(&self, name: Span) -> RequestResult<References> {
        Ok(References::find(self.workspace, &self.snapshot.canonical_path, name)?)
    }
}

fn handle_completion(request: &DocumentRequest) -> RequestResult {
    let offset = request.offset()?;
    let analysis = request.document.declarations(offset);
    let list = completion::complete(analysis, &request.lines.text, offset);
    let word =
        request.lines.range(Span::new(FileId::default(), offset - list.prefix.len()..offset));
    let items = (0..)
        .zip(list.items)
        .map(|(rank, completion)| convert::to_completion(rank, completion, word));
    Ok(to_json(lsp::CompletionList { is_incomplete: list.is_incomplete, items: items.collect() }))
}

fn handle_hover(request: &DocumentRequest) -> RequestResult {
    let Some((span, description)) = request.analysis().hover(request.offset()?) else {
        return Ok(Value::Null);
    };
    let text = format!("```canal\n{}\n```\n\n{}", description.heading, description.doc);
    let contents = lsp::HoverContents::Markup(convert::to_markdown(text.trim_end().into()));
    Ok(to_json(lsp::Hover { contents, range: Some(request.lines.range(span)) }))
}

fn handle_definition(request: &DocumentRequest) -> RequestResult {
    Ok(to_json(
        request
            .analysis()
            .definition(request.offset()?)
            .map(|span| request.snapshot.location(span)),
    ))
}

fn handle_references(request: &DocumentRequest) -> RequestResult {
    let Some((name, _)) = request.analysis().name_at(request.offset()?) else {
        return Ok(Value::Null);
    };
    let with_declarations = request.params["context"]["includeDeclaration"] == true;
    Ok(to_json(Vec::from_iter(request.find_references(name)?.locations(with_declarations))))
}

fn handle_highlights(request: &DocumentRequest) -> RequestResult {
    let name = request.analysis().name_at(request.offset()?).map(|(name, _)| name);
    let found = request.analysis().references(name).into_iter().map(|(span, _)| span);
    let own = found.filter(|span| span.file == FileId::default()).take(MAX_LOCATIONS);
    Ok(own
        .map(|span| {
            to_json(lsp::DocumentHighlight { range: request.lines.range(span), kind: None })
        })
        .collect())
}

fn handle_prepare_rename(request: &DocumentRequest) -> RequestResult {
    Ok(to_json(request.lines.range(request.analysis().prepare_rename(request.offset()?)?)))
}

fn handle_rename(request: &DocumentRequest) -> RequestResult {
    let new: String = from_value(request.params["newName"].clone())?;
    let references =
        request.find_references(request.analysis().prepare_rename(request.offset()?)?)?;
    references.check_rename(&new)?;
    let mut edit = to_json(convert::workspace_edit(references.locations(true), &new));
    // `WorkspaceEdit` holds a `HashMap`, whose order varies between runs.
    edit.sort_all_objects();
    Ok(edit)
}

fn handle_symbols(request: &DocumentRequest) -> RequestResult {
    let (symbols, mut capacity) =
        (document_symbols::document_symbols(request.analysis().items()), MAX_LOCATIONS);
    Ok(to_json(convert::to_symbols(symbols, request.lines, &mut capacity)))
}

fn handle_quick_fixes(request: &DocumentRequest) -> RequestResult {
    let requested_range = request.range()?;
    let fixes = request.snapshot.diagnostics().iter().filter_map(|found| {
        let (span, fix) = (found.span?, found.fix.as_ref()?);
        let range = (span.file == FileId::default()).then(|| request.lines.range(span))?;
        let overlaps = range.start.line <= requested_range.end.line
            && requested_range.start.line <= range.end.line;
        let location = overlaps.then(|| request.snapshot.location(fix.span))?;
        Some(to_json(lsp::CodeAction {
            title: fix.title.clone(),
            kind: Some(lsp::CodeActionKind::QUICKFIX),
            is_preferred: Some(true),
            diagnostics: Some(vec![convert::to_diagnostic(request.snapshot, found)]),
            edit: Some(convert::workspace_edit([location], &fix.replacement)),
            ..Default::default()
        }))
    });
    Ok(fixes.collect())
}

fn handle_document_colours(request: &DocumentRequest) -> RequestResult {
    let swatch = |(span, Colour([red, green, blue, alpha]))| {
        let color = lsp::Color { red, green, blue, alpha };
        to_json(lsp::ColorInformation { range: request.lines.range(span), color })
    };
    Ok(colours::document_colours(request.analysis())
        .into_iter()
        .take(MAX_LOCATIONS)
        .map(swatch)
        .collect())
}

fn handle_colour_presentations(request: &DocumentRequest) -> RequestResult {
    let lsp::Color { red, green, blue, alpha } = from_value(request.params["color"].clone())?;
    let range = request.range()?;
    let labels = colours::colour_presentations(Colour([red, green, blue, alpha])).into_iter();
    let present = |label: String| {
        let text_edit = Some(TextEdit::new(range, label.clone()));
        to_json(lsp::ColorPresentation { label, text_edit, additional_text_edits: None })
    };
    Ok(labels.map(present).collect())
}

/// A file with syntax errors is left as it is; its diagnostics say why.
fn handle_formatting(request: &DocumentRequest) -> RequestResult {
    let old = &*request.lines.text;
    let Some(new) = syntax::format(old).ok().filter(|new| new != old) else {
        return Ok(Value::Array(Vec::new()));
    };
    let [mut removed, mut added] = changed_ranges(old, &new);
    // No position lies between the two characters of a CRLF.
    if old[..removed.start].ends_with('\r') {
        (removed.start, added.start) = (removed.start - 1, added.start - 1);
    }
    if old[..removed.end].ends_with('\r') && old[removed.end..].starts_with('\n') {
        (removed.end, added.end) = (removed.end + 1, added.end + 1);
    }
    let range = request.lines.range(Span::new(FileId::default(), removed));
    Ok(to_json([TextEdit::new(range, new[added].into())]))
}
