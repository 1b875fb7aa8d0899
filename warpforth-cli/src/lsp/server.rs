//! The loop that receives messages, and hands each request to its feature.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow, bail};
use lsp_server::{Connection, ErrorCode, Message, Response};
use lsp_types::notification::{self as notice, Notification};
use lsp_types::request::{self, Request};
use lsp_types::{InitializeParams, PublishDiagnosticsParams, TextEdit, Uri};
use serde_json::{Value, from_value, json};

use super::capabilities::Client;
use super::document::{Document, to_path};
use super::workspace::Workspace;
use super::{completion, diagnostics, highlight, hints, hover, navigation, outline, rename};
use crate::snippet::Language;
use crate::{files, format};

pub(super) struct Server {
    connection: Connection,
    client: Client,
    workspace: Workspace,
    /// Whether hints may have changed in a file other than the one being edited.
    needs_refresh: bool,
    requests_sent: i32,
}

impl Server {
    pub(super) fn new(connection: Connection, params: &InitializeParams) -> Self {
        let folders = params.workspace_folders.iter().flatten();
        let folders = folders.filter_map(|folder| to_path(&folder.uri));
        Self {
            connection,
            client: Client::new(&params.capabilities),
            workspace: Workspace::new(folders.collect()),
            needs_refresh: false,
            requests_sent: 0,
        }
    }

    pub(super) fn run(mut self) -> Result<()> {
        if self.client.watches_files {
            let watcher = json!({ "globPattern": "**/*.{forth,fs,fth,4th}" });
            let registration = json!({
                "id": "forth-files",
                "method": notice::DidChangeWatchedFiles::METHOD,
                "registerOptions": { "watchers": [watcher] },
            });
            self.ask::<request::RegisterCapability>(json!({ "registrations": [registration] }))?;
        }
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => {
                    return Ok(());
                }
                Message::Request(request) => {
                    let response = self.respond(request);
                    self.connection.sender.send(response.into())?;
                }
                Message::Notification(exit) if exit.method == notice::Exit::METHOD => break,
                Message::Notification(notice) => {
                    log(survive(|| self.take_notice(&notice.method, notice.params)));
                }
                Message::Response(_) => {}
            }
            // While edits queue up, checking all but the last would only fall behind.
            if self.connection.receiver.is_empty() {
                self.publish()?;
            }
        }
        bail!("the editor left without asking the server to shut down")
    }

    fn respond(&mut self, request: lsp_server::Request) -> Response {
        let failure =
            |code, error: String| Response::new_err(request.id.clone(), code as i32, error);
        match survive(|| self.answer(&request.method, request.params)) {
            Ok(Some(answer)) => Response::new_ok(request.id, answer),
            Ok(None) => failure(ErrorCode::MethodNotFound, request.method),
            Err(error) if error.is::<serde_json::Error>() => {
                failure(ErrorCode::InvalidParams, error.to_string())
            }
            Err(error) => failure(ErrorCode::RequestFailed, format!("{error:#}")),
        }
    }

    /// `None` for a method that is not offered.
    fn answer(&mut self, method: &str, params: Value) -> Result<Option<Value>> {
        let workspace = &mut self.workspace;
        let mut at = || -> Result<_> {
            let file = workspace.checked(&from_value(params["textDocument"]["uri"].clone())?)?;
            let position: Option<_> = from_value(params["position"].clone())?;
            let offset = position.map_or(0, |position| file.document.offset(position));
            Ok((file, offset))
        };
        let range = || from_value(params["range"].clone());
        Ok(Some(match method {
            request::CodeActionRequest::METHOD => {
                let (file, _) = at()?;
                json!(diagnostics::fixes(workspace, &file, range()?))
            }
            request::Completion::METHOD => {
                let (file, offset) = at()?;
                json!(completion::at(&file, offset))
            }
            request::DocumentSymbolRequest::METHOD => json!(outline::of(&at()?.0)),
            request::Formatting::METHOD => json!(formatting(&at()?.0.document)),
            request::GotoDefinition::METHOD => {
                let (file, offset) = at()?;
                json!(navigation::definition(workspace, &file, offset))
            }
            request::HoverRequest::METHOD => {
                let (file, offset) = at()?;
                json!(hover::at(&file, offset))
            }
            request::InlayHintRequest::METHOD => json!(hints::within(&at()?.0, range()?)),
            request::PrepareRenameRequest::METHOD => {
                let (file, offset) = at()?;
                json!(rename::prepare(workspace, &file, offset)?)
            }
            request::References::METHOD => {
                let (file, offset) = at()?;
                let with_definition = params["context"]["includeDeclaration"] == true;
                json!(navigation::references(
                    workspace,
                    &file,
                    offset,
                    with_definition
                ))
            }
            request::Rename::METHOD => {
                let (file, offset) = at()?;
                let name: String = from_value(params["newName"].clone())?;
                json!(rename::edit(workspace, &file, offset, &name)?)
            }
            request::SemanticTokensFullRequest::METHOD => json!(highlight::of(&at()?.0)),
            _ => return Ok(None),
        }))
    }

    fn take_notice(&mut self, method: &str, params: Value) -> Result<()> {
        match method {
            notice::DidOpenTextDocument::METHOD => {
                let file =
                    from_value::<lsp_types::DidOpenTextDocumentParams>(params)?.text_document;
                let language = match &*file.language_id {
                    "rust" => Language::Rust,
                    _ => Language::Forth,
                };
                let document = Document::new(file.uri, language, file.text);
                self.needs_refresh |= self.workspace.update(document, file.version);
            }
            notice::DidChangeTextDocument::METHOD => {
                let params: lsp_types::DidChangeTextDocumentParams = from_value(params)?;
                let mut document = self.workspace.document(&params.text_document.uri)?.clone();
                for change in params.content_changes {
                    document = document.edited(change.range, change.text);
                }
                self.needs_refresh |= self
                    .workspace
                    .update(document, params.text_document.version);
            }
            notice::DidCloseTextDocument::METHOD => {
                let file =
                    from_value::<lsp_types::DidCloseTextDocumentParams>(params)?.text_document;
                self.workspace.close(&file.uri);
                self.needs_refresh = true;
                self.send_diagnostics(file.uri, Vec::new(), None)?;
            }
            notice::DidSaveTextDocument::METHOD | notice::DidChangeWatchedFiles::METHOD => {
                self.workspace.forget_disk();
                self.needs_refresh = true;
            }
            _ => {}
        }
        Ok(())
    }

    /// Sends the diagnostics of each file that has changed, or that includes one that has.
    fn publish(&mut self) -> Result<()> {
        for (uri, version) in self.workspace.take_unpublished() {
            let workspace = &mut self.workspace;
            let found = survive(|| {
                let file = workspace.checked(&uri)?;
                Ok(diagnostics::of(workspace, &file))
            });
            self.send_diagnostics(uri, log(found).unwrap_or_default(), Some(version))?;
        }
        if std::mem::take(&mut self.needs_refresh) {
            if self.client.refreshes_hints {
                self.ask::<request::InlayHintRefreshRequest>(Value::Null)?;
            }
            if self.client.refreshes_highlighting {
                self.ask::<request::SemanticTokensRefresh>(Value::Null)?;
            }
        }
        Ok(())
    }

    fn send_diagnostics(
        &self,
        uri: Uri,
        diagnostics: Vec<lsp_types::Diagnostic>,
        version: Option<i32>,
    ) -> Result<()> {
        let params = PublishDiagnosticsParams::new(uri, diagnostics, version);
        let method = notice::PublishDiagnostics::METHOD.to_owned();
        let message = lsp_server::Notification::new(method, params);
        Ok(self.connection.sender.send(message.into())?)
    }

    /// Sends a request whose answer does not matter.
    fn ask<R: Request>(&mut self, params: Value) -> Result<()> {
        self.requests_sent += 1;
        let request = lsp_server::Request::new(self.requests_sent.into(), R::METHOD.into(), params);
        Ok(self.connection.sender.send(request.into())?)
    }
}

fn formatting(document: &Document) -> Vec<TextEdit> {
    let edits = format::edits(&document.text, document.language).into_iter();
    edits
        .map(|edit| TextEdit::new(document.range(edit.bytes), edit.text))
        .collect()
}

/// Makes a panic an error, so that a bug costs one answer and not the session.
fn survive<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("the server has met a bug; its log has the details")))
}

/// Editors keep a server's standard error as its log.
fn log<T>(result: Result<T>) -> Option<T> {
    (result.inspect_err(|error| files::eprint(&format!("error: {error:#}\n")))).ok()
}
