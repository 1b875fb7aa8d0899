//! Diagnostics as JSON, shaped like rustc's.

use serde_json::{Value, json};
use warpforth_core::{Diagnostic, Label, Report};

pub(crate) fn diagnostic(report: &Report, diagnostic: &Diagnostic) -> Value {
    let labels = diagnostic.labels.iter().enumerate();
    let spans = labels.map(|(index, label)| span(report, label, index == 0));
    let child = |level, text| json!({ "level": level, "message": text });
    let notes = diagnostic.notes.iter().map(|note| child("note", note));
    let help = diagnostic.help.iter().map(|help| child("help", help));
    json!({
        "level": if diagnostic.is_error() { "error" } else { "warning" },
        "code": diagnostic.name.as_ref().map(|name| json!({ "code": name })),
        "message": diagnostic.message,
        "spans": spans.collect::<Vec<_>>(),
        "children": notes.chain(help).collect::<Vec<_>>(),
        "rendered": report.render(diagnostic, false),
    })
}

fn span(report: &Report, label: &Label, is_primary: bool) -> Value {
    let source = report.source(label.span);
    let start = source.position(label.span.start as usize);
    let end = source.position(label.span.end as usize);
    json!({
        "file_name": source.name(),
        "line_start": start.line,
        "column_start": start.column,
        "line_end": end.line,
        "column_end": end.column,
        "is_primary": is_primary,
        "label": label.text,
        "suggested_replacement": label.replacement,
    })
}
