//! Diagnostics as JSON, shaped like rustc's.

use serde::Serialize;
use warpforth_core::{Diagnostic, Label, Report};

#[derive(Serialize)]
struct Message<'a> {
    level: &'a str,
    code: Option<Code<'a>>,
    message: &'a str,
    spans: Vec<Span<'a>>,
    children: Vec<Child<'a>>,
    rendered: String,
}

#[derive(Serialize)]
struct Code<'a> {
    code: &'a str,
}

#[derive(Serialize)]
struct Child<'a> {
    level: &'a str,
    message: &'a str,
}

#[derive(Serialize)]
struct Span<'a> {
    file_name: &'a str,
    line_start: u32,
    column_start: u32,
    line_end: u32,
    column_end: u32,
    is_primary: bool,
    label: &'a str,
    suggested_replacement: Option<&'a str>,
}

/// A diagnostic on one line.
pub(crate) fn diagnostic(report: &Report, diagnostic: &Diagnostic) -> serde_json::Result<String> {
    let labels = diagnostic.labels.iter().enumerate();
    let spans = labels.map(|(index, label)| span(report, label, index == 0));
    let notes = diagnostic.notes.iter().map(|note| ("note", note));
    let help = diagnostic.help.iter().map(|help| ("help", help));
    let children = notes
        .chain(help)
        .map(|(level, message)| Child { level, message });
    serde_json::to_string(&Message {
        level: if diagnostic.is_error() {
            "error"
        } else {
            "warning"
        },
        code: diagnostic.name.as_deref().map(|code| Code { code }),
        message: &diagnostic.message,
        spans: spans.collect(),
        children: children.collect(),
        rendered: report.render(diagnostic, false),
    })
}

fn span<'a>(report: &'a Report, label: &'a Label, is_primary: bool) -> Span<'a> {
    let source = report.source(label.span);
    let start = source.position(label.span.start as usize);
    let end = source.position(label.span.end as usize);
    Span {
        file_name: source.name(),
        line_start: start.line,
        column_start: start.column,
        line_end: end.line,
        column_end: end.column,
        is_primary,
        label: &label.text,
        suggested_replacement: label.replacement.as_deref(),
    }
}
