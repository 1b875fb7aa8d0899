//! What the server offers, and what it needs to know of the client.

use lsp_types::*;

use super::highlight;

pub(super) fn of_server() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let rename = RenameOptions {
        prepare_provider: Some(true),
        work_done_progress_options: Default::default(),
    };
    let highlighting = SemanticTokensOptions {
        legend: highlight::legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        code_action_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions::default()),
        definition_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        semantic_tokens_provider: Some(highlighting.into()),
        ..Default::default()
    }
}

/// The optional requests that the client takes.
pub(super) struct Client {
    pub(super) watches_files: bool,
    pub(super) refreshes_hints: bool,
    pub(super) refreshes_highlighting: bool,
}

impl Client {
    pub(super) fn new(capabilities: &ClientCapabilities) -> Self {
        let has = |flag: fn(&WorkspaceClientCapabilities) -> Option<bool>| {
            capabilities.workspace.as_ref().and_then(flag) == Some(true)
        };
        Self {
            watches_files: has(|it| it.did_change_watched_files.as_ref()?.dynamic_registration),
            refreshes_hints: has(|it| it.inlay_hint.as_ref()?.refresh_support),
            refreshes_highlighting: has(|it| it.semantic_tokens.as_ref()?.refresh_support),
        }
    }
}
