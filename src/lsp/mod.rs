//! The language server: its message loop and the open documents.

mod document;
mod features;
mod text;

use std::collections::{HashMap, HashSet};
use std::process::ExitCode;

use anyhow::{Context, Result};
use gen_lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    DocumentFormattingParams, DocumentRangeFormattingParams, HoverParams, TextDocumentContentChangeEvent,
    TextDocumentIdentifier, Uri,
};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value, json};

use crate::output;
use crate::project::Options;
use document::Document;

struct Server {
    connection: Connection,
    options: Options,
    documents: HashMap<Uri, Document>,
    /// The documents whose diagnostics are out of date.
    stale: HashSet<Uri>,
}

pub fn serve(options: Options) -> Result<ExitCode> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start()?;
    let capabilities = json!({
        // A change of 1 asks for the whole text.
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "documentFormattingProvider": true,
        "documentRangeFormattingProvider": true,
        "codeActionProvider": { "codeActionKinds": [features::QUICK_FIX, features::FIX_ALL] },
        "hoverProvider": true,
    });
    let server_info = json!({ "name": "offlift", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": server_info }))?;
    let shut_down = Server { connection, options, documents: HashMap::new(), stale: HashSet::new() }.run()?;
    threads.join()?;
    Ok(if shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Server {
    /// Returns whether the client asked for the end before it left.
    fn run(mut self) -> Result<bool> {
        while let Ok(message) = self.connection.receiver.recv() {
            // Take in a burst of keystrokes before analysing any of them.
            let burst: Vec<_> = [message].into_iter().chain(self.connection.receiver.try_iter()).collect();
            let mut burst = burst.into_iter();
            while let Some(message) = burst.next() {
                match message {
                    Message::Request(request) if request.method == "shutdown" => {
                        self.connection.sender.send(Response::new_ok(request.id, ()).into())?;
                        return self.await_exit(burst).map(|()| true);
                    }
                    Message::Request(request) => self.connection.sender.send(self.respond(request).into())?,
                    Message::Notification(notification) => {
                        self.take_note(notification).unwrap_or_else(|error| output::text::failure(&error));
                    }
                    Message::Response(_) => {}
                }
            }
            self.publish_diagnostics()?;
        }
        Ok(false)
    }

    /// The channel closes after `exit`. Until then, the protocol wants every request refused.
    fn await_exit(&self, received: impl Iterator<Item = Message>) -> Result<()> {
        for message in received.chain(&self.connection.receiver) {
            if let Message::Request(Request { id, .. }) = message {
                let refusal = Response::new_err(id, ErrorCode::InvalidRequest as i32, "the server is shut down".into());
                self.connection.sender.send(refusal.into())?;
            }
        }
        Ok(())
    }

    fn respond(&self, Request { id, method, params }: Request) -> Response {
        let (code, message) = match self.answer(&method, params) {
            Ok(Some(result)) => return Response::new_ok(id, result),
            Ok(None) => (ErrorCode::MethodNotFound, format!("{method} is not supported")),
            Err(error) if error.is::<serde_json::Error>() => (ErrorCode::InvalidParams, error.to_string()),
            Err(error) => (ErrorCode::RequestFailed, format!("{error:#}")),
        };
        Response::new_err(id, code as i32, message)
    }

    fn answer(&self, method: &str, params: Value) -> Result<Option<Value>> {
        let open = |id: &TextDocumentIdentifier| self.documents.get(&id.uri).context("the document is not open");
        let result = match method {
            "textDocument/formatting" => {
                let params: DocumentFormattingParams = from_value(params)?;
                features::format(open(&params.text_document)?, None)
            }
            "textDocument/rangeFormatting" => {
                let params: DocumentRangeFormattingParams = from_value(params)?;
                features::format(open(&params.text_document)?, Some(params.range))
            }
            "textDocument/codeAction" => {
                let params: CodeActionParams = from_value(params)?;
                features::code_actions(open(&params.text_document)?, &params)
            }
            "textDocument/hover" => {
                let params = from_value::<HoverParams>(params)?.text_document_position_params;
                features::hover(open(&params.text_document)?, params.position)
            }
            _ => return Ok(None),
        };
        result.map(Some)
    }

    fn take_note(&mut self, Notification { method, params }: Notification) -> Result<()> {
        match &*method {
            "textDocument/didOpen" => {
                let opened = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.store(opened.uri, opened.version, opened.text);
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document, mut content_changes } = from_value(params)?;
                let uri = text_document.text_document_identifier.uri;
                // After a change that was not asked for, edits against the old text would corrupt the new.
                self.documents.remove(&uri);
                match content_changes.pop() {
                    Some(TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole)) => {
                        self.store(uri, text_document.version, whole.text);
                    }
                    _ => anyhow::bail!("a change of {} does not hold the whole text", uri.0),
                }
            }
            "textDocument/didClose" => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.documents.remove(&uri);
                self.stale.insert(uri);
            }
            // The saved file may define a module that another one uses.
            "textDocument/didSave" => self.stale.extend(self.documents.keys().cloned()),
            _ => {}
        }
        Ok(())
    }

    fn store(&mut self, uri: Uri, version: i32, text: String) {
        self.documents.insert(uri.clone(), Document::new(&uri, version, text, self.options.clone()));
        self.stale.insert(uri);
    }

    fn publish_diagnostics(&mut self) -> Result<()> {
        for uri in self.stale.drain() {
            let params = match self.documents.get(&uri) {
                Some(open) => {
                    json!({ "uri": uri, "version": open.version, "diagnostics": features::diagnostics(open) })
                }
                None => json!({ "uri": uri, "diagnostics": [] }),
            };
            self.connection.sender.send(Notification::new("textDocument/publishDiagnostics".into(), params).into())?;
        }
        Ok(())
    }
}
