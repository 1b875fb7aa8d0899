//! The stack after each line, as an inlay hint.

use std::collections::BTreeMap;

use lsp_types::{InlayHint, InlayHintKind, InlayHintLabel, Range};
use warpforth_core::ide::TokenKind;

use super::check::Checked;
use crate::snippet::structure::{Role, Structure};

pub(super) fn within(file: &Checked, range: Range) -> Vec<InlayHint> {
    let document = &file.document;
    let mut hints = BTreeMap::new();
    // The kernels of a macro share its definitions, and the first has the last word.
    for unit in file.units.iter().rev() {
        let mut last: Option<(usize, _)> = None;
        for (index, token) in unit.snippet.tokens.iter().enumerate() {
            let end = unit.snippet.to_host(token.bytes.clone()).end;
            let line = document.line_of(end);
            let earlier = last.filter(|last| last.0 == line).map(|last| last.1);
            // A definition's name and its stack comment leave the stack as it was.
            let stack = match (token.kind, unit.roles[index]) {
                (TokenKind::Directive, _) => None,
                (_, Some(Role::Closes(Structure::DEFINITION))) => unit.stack_after(index),
                _ => unit.stack_after(index).or(earlier),
            };
            last = stack.map(|stack| (line, stack));
            hints.extend(stack.map(|stack| (line, (end, stack))));
        }
    }
    let lines = range.start.line as usize..=range.end.line as usize;
    let wanted = hints.into_iter().filter(|(line, _)| lines.contains(line));
    let hint = |(_, (end, stack)): (_, (_, &_))| InlayHint {
        position: document.position(end),
        label: InlayHintLabel::String(ToString::to_string(stack)),
        kind: Some(InlayHintKind::TYPE),
        padding_left: Some(true),
        padding_right: None,
        text_edits: None,
        tooltip: None,
        data: None,
    };
    wanted.map(hint).collect()
}
