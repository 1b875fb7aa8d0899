//! A word's effect and meaning, and the stack before and after it.

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};
use warpforth_core::ide::{Builtin, Symbol, SymbolKind, Target, TokenKind};

use super::check::{Checked, Unit};
use crate::snippet::{line_end, line_start};

pub(super) fn at(file: &Checked, offset: usize) -> Option<Hover> {
    let word = file.units_at(offset).find_map(|(unit, at)| {
        let index = unit.snippet.token_at(at)?;
        let token = &unit.snippet.tokens[index];
        let host = unit.snippet.to_host(token.bytes.clone());
        let is_touched = token.kind == TokenKind::Word && (host.start..=host.end).contains(&offset);
        is_touched.then_some((unit, index, host))
    });
    let (bytes, parts) = match word {
        Some((unit, index, host)) => {
            let entry = unit.target(index).map(|target| describe(unit, target));
            (host, [entry, stacks(unit, index)])
        }
        None => {
            let (unit, span, target) = file.name_at(offset)?;
            (
                unit.snippet.to_host(span.range()),
                [Some(describe(unit, target)), None],
            )
        }
    };
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| Hover {
        contents: HoverContents::Markup(markdown(parts.join("\n\n---\n\n"))),
        range: Some(file.document.range(bytes)),
    })
}

pub(super) fn markdown(value: String) -> MarkupContent {
    let kind = MarkupKind::Markdown;
    MarkupContent { kind, value }
}

fn stacks(unit: &Unit, index: usize) -> Option<String> {
    let before = unit.stack_before(&unit.snippet.tokens[index]);
    let before = before.map(|stack| format!("before {stack}"));
    let after = unit
        .stack_after(index)
        .map(|stack| format!("after  {stack}"));
    let lines: Vec<_> = before.into_iter().chain(after).collect();
    (!lines.is_empty()).then(|| code("text", &lines.join("\n")))
}

fn describe(unit: &Unit, target: Target) -> String {
    let (heading, meaning) = match target {
        Target::Builtin(word) => (
            format!("{} ( {} )", word.name(), word.effect()),
            meaning(word),
        ),
        Target::Symbol(index) => {
            let symbol = &unit.symbols()[index];
            (heading(unit, symbol), comment(unit, symbol))
        }
    };
    format!("{}\n\n{meaning}", code("forth", &heading))
        .trim_end()
        .into()
}

/// A built-in word's entry in the reference.
pub(super) fn meaning(word: Builtin) -> String {
    let example = word.example().map(|example| {
        let line = format!("{}  \\ leaves {}", example.code, example.leaves);
        format!("\n\n{}", code("forth", &line))
    });
    word.meaning() + &example.unwrap_or_default()
}

/// How a symbol is declared, on one line.
pub(super) fn heading(unit: &Unit, symbol: &Symbol) -> String {
    let report = &unit.analysis.report;
    let (text, span) = (report.source(symbol.span).text(), symbol.span.range());
    let name = &text[span.clone()];
    let line = text[line_start(text, span.start)..line_end(text, span.start)].trim();
    match symbol.kind {
        SymbolKind::Local => format!("{{ {name} }}"),
        SymbolKind::Word => {
            let rest = text[span.end..].trim_start();
            let closer = [("( ", ')'), ("{ ", '}'), ("{: ", '}')];
            let closer = closer.iter().find(|pair| rest.starts_with(pair.0));
            let effect = closer.and_then(|pair| Some(&rest[..=rest.find(pair.1)?]));
            let words = [":", name]
                .into_iter()
                .chain(effect.unwrap_or("").split_whitespace());
            words.collect::<Vec<_>>().join(" ")
        }
        _ => match &symbol.value {
            Some(value) if !line.split_whitespace().any(|word| word == value) => {
                format!("{line}  \\ {value}")
            }
            _ => line.to_owned(),
        },
    }
}

/// The comment lines right above a symbol.
pub(super) fn comment(unit: &Unit, symbol: &Symbol) -> String {
    let text = unit.analysis.report.source(symbol.span).text();
    let above = text[..line_start(text, symbol.span.start as usize)]
        .lines()
        .rev();
    let comments = above.map_while(|line| match line.trim() {
        _ if symbol.kind == SymbolKind::Local => None,
        "\\" => Some(""),
        line => line.strip_prefix("\\ "),
    });
    let mut lines: Vec<_> = comments.collect();
    lines.reverse();
    lines.join("\n")
}

/// A block of Markdown, whose fence is longer than any run of backticks in it.
fn code(language: &str, text: &str) -> String {
    let longest = text.split(|next| next != '`').map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
