//! The compiler's errors and warnings, and its suggestions as quick fixes.

use lsp_types::{
    CodeAction, CodeActionKind, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity,
    NumberOrString, TextEdit, WorkspaceEdit,
};
use warpforth_core as compiler;

use super::check::{Checked, Unit};
use super::workspace::Workspace;
use crate::snippet::Form;

pub(super) fn of(workspace: &Workspace, file: &Checked) -> Vec<Diagnostic> {
    let around = file.errors.iter().map(|(bytes, message)| Diagnostic {
        range: file.document.range(bytes.clone()),
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some("warpforth".into()),
        message: message.clone(),
        ..Default::default()
    });
    let converted = converted(workspace, file).into_iter();
    around.chain(converted.map(|each| each.0)).collect()
}

/// The fixes for the diagnostics on the lines of `range`.
pub(super) fn fixes(
    workspace: &Workspace,
    file: &Checked,
    range: lsp_types::Range,
) -> Vec<CodeAction> {
    let mut actions = Vec::new();
    for (diagnostic, unit, original) in converted(workspace, file) {
        let lines = diagnostic.range;
        if lines.end.line < range.start.line || range.end.line < lines.start.line {
            continue;
        }
        for label in original.labels.iter().filter(|it| unit.is_own(it.span)) {
            let bytes = unit.snippet.to_host(label.span.range());
            let old = unit.report.text(label.span);
            // A directive that a signature stands for has no text to replace.
            let is_written = file.document.text[bytes.clone()] == *old;
            let Some(new) = label.replacement.as_ref().filter(|_| is_written) else {
                continue;
            };
            let edit = TextEdit::new(file.document.range(bytes), new.clone());
            actions.push(CodeAction {
                title: match new.is_empty() {
                    true => format!("Remove `{old}`"),
                    false => format!("Replace `{old}` with `{new}`"),
                },
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostic.clone()]),
                edit: Some(WorkspaceEdit::new(
                    [(file.document.uri.clone(), vec![edit])].into(),
                )),
                is_preferred: Some(true),
                ..Default::default()
            });
        }
    }
    actions
}

fn converted<'a>(
    workspace: &Workspace,
    file: &'a Checked,
) -> Vec<(Diagnostic, &'a Unit, &'a compiler::Diagnostic)> {
    let mut all: Vec<(Diagnostic, _, _)> = Vec::new();
    for unit in file.units.iter().filter(|unit| !unit.snippet.has_gaps) {
        for original in unit.report.diagnostics() {
            // The kernels of a macro share its definitions, and so their mistakes.
            if let Some(new) = convert(workspace, file, unit, original)
                && !(all.iter())
                    .any(|(old, ..)| old.range == new.range && old.message == new.message)
            {
                all.push((new, unit, original));
            }
        }
    }
    all
}

fn convert(
    workspace: &Workspace,
    file: &Checked,
    unit: &Unit,
    original: &compiler::Diagnostic,
) -> Option<Diagnostic> {
    let original = match unit.snippet.form {
        Form::Tokens => &warpforth_embed::respelled(original),
        Form::File | Form::String => original,
    };
    let top = || (unit.snippet.tokens.first()).map_or(0..0, |token| token.bytes.clone());
    let mut message = original.message.clone();
    let mut labels = &original.labels[..];
    let forth = match labels {
        [first, rest @ ..] if unit.is_own(first.span) => {
            if !first.text.is_empty() {
                message += &format!("\n{}", first.text);
            }
            labels = rest;
            first.span.range()
        }
        _ if !unit.is_root() => return None,
        [] => top(),
        [first, ..] => {
            let name = unit.report.source(first.span).name();
            message = format!(
                "{name}:{}: {message}",
                unit.report.position(first.span).line
            );
            let cause = labels.iter().find(|label| unit.is_own(label.span));
            cause.map_or_else(
                || unit.snippet.inclusion(name).unwrap_or_else(top),
                |label| label.span.range(),
            )
        }
    };
    for note in &original.notes {
        message += &format!("\nnote: {note}");
    }
    if let Some(help) = &original.help {
        message += &format!("\nhelp: {help}");
    }
    let related = labels.iter().filter_map(|label| {
        let text = Some(&label.text).filter(|text| !text.is_empty());
        Some(DiagnosticRelatedInformation {
            location: workspace.locate(file, unit, &unit.report, label.span)?,
            message: text.unwrap_or(&original.message).clone(),
        })
    });
    Some(Diagnostic {
        range: file.document.range(unit.snippet.to_host(forth)),
        severity: Some(match original.is_error() {
            true => DiagnosticSeverity::ERROR,
            false => DiagnosticSeverity::WARNING,
        }),
        code: (original.name.as_deref()).map(|name| NumberOrString::String(name.into())),
        source: Some("warpforth".into()),
        message,
        related_information: Some(related.collect()),
        ..Default::default()
    })
}
