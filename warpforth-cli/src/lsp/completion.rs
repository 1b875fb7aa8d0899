//! What can be written at the cursor.

use std::collections::BTreeSet;
use std::ops::Range;

use lsp_types::{CompletionItem, CompletionItemKind as Kind, Documentation, TextEdit};
use warpforth_abi::Element;
use warpforth_core::WARNINGS;
use warpforth_core::ide::{self, Builtin, Symbol, SymbolKind, TokenKind};

use super::check::{Checked, Unit};
use super::hover;
use crate::snippet::structure::{Role, Structure};
use crate::snippet::{self, Form, Language, line_start};

/// The fixed words that may follow a directive's keyword.
const CLAUSES: [(&str, &str); 7] = [
    ("param", "in out inout optional strided reduce"),
    ("struct", "align bind opaque"),
    ("shared", "align"),
    ("private", "align"),
    ("float", "f32 f64"),
    ("math", "strict contract fast"),
    ("stack", "dynamic"),
];

pub(super) fn at(file: &Checked, offset: usize) -> Option<Vec<CompletionItem>> {
    let is_in_forth = |(unit, _): &(&Unit, _)| unit.snippet.region_at(offset).is_some();
    let (unit, at) = file.units_at(offset).find(is_in_forth)?;
    let (snippet, host) = (&unit.snippet, &file.document.text);
    let region = &snippet.region_at(offset)?.host;
    let line = &host[line_start(host, offset).max(region.start)..offset];

    let index = snippet.token_at(at);
    let directive = snippet.forth[line_start(&snippet.forth, at)..at].trim_start();
    let directive = directive
        .strip_prefix("\\!")
        .filter(|_| snippet.form != Form::Tokens);
    let is_in_text = index.is_some_and(|index| {
        let token = &snippet.tokens[index];
        !matches!(token.kind, TokenKind::Word | TokenKind::Directive) && token.bytes.contains(&at)
    });
    let is_in_comment = line.split(' ').any(|word| match snippet.form {
        Form::Tokens => word.starts_with("//"),
        Form::File | Form::String => word == "\\" || word == "--" && directive.is_some(),
    });
    if is_in_text || is_in_comment {
        return None;
    }

    // Editors end a word at `-` or `@`, so each item says how much it replaces.
    let is_boundary =
        |next: char| next.is_whitespace() || directive.is_some() && "[,(*/+!".contains(next);
    let typed = line.rsplit(is_boundary).next().unwrap_or(line);
    let previous = line[..line.len() - typed.len()]
        .split_whitespace()
        .next_back();
    let items = match (directive, previous.map(str::to_uppercase).as_deref()) {
        (Some(text), _) => in_directive(unit, at, &text[..text.len().saturating_sub(typed.len())]),
        (_, Some("INCLUDE" | "REQUIRE")) => paths(unit, file),
        (_, Some(":")) => return None,
        _ => symbols(unit, at, |_| true)
            .into_iter()
            .chain(builtins())
            .collect(),
    };
    Some(replacing(items, file, offset - typed.len()..offset))
}

/// Keeps the first item of each name, since that hides the others, and ranks them in order.
fn replacing(
    items: Vec<CompletionItem>,
    file: &Checked,
    typed: Range<usize>,
) -> Vec<CompletionItem> {
    let (range, mut seen) = (file.document.range(typed), BTreeSet::new());
    let items = items
        .into_iter()
        .filter(|item| seen.insert(item.label.to_uppercase()));
    let place = |(rank, item): (usize, CompletionItem)| CompletionItem {
        text_edit: Some(TextEdit::new(range, item.label.clone()).into()),
        sort_text: Some(format!("{rank:05}")),
        ..item
    };
    items.enumerate().map(place).collect()
}

/// `before` is the directive up to the word being typed.
fn in_directive(unit: &Unit, at: usize, before: &str) -> Vec<CompletionItem> {
    let mut words = before.split_whitespace();
    let Some(keyword) = words.next().map(str::to_lowercase) else {
        return plain(ide::directives().iter().copied(), Kind::KEYWORD);
    };
    let declares = [
        "kernel", "param", "shared", "private", "table", "const", "types", "variants", "map",
        "ring", "struct", "field",
    ]
    .contains(&&*keyword);
    let is_in_brackets = before.matches('[').count() > before.matches(']').count();
    let is_number = |kind| matches!(kind, SymbolKind::Constant | SymbolKind::Parameter);
    let numbers = || symbols(unit, at, is_number);
    let clauses = CLAUSES.iter().filter(|row| row.0 == keyword);
    match (&*keyword, words.count()) {
        ("kernel", _) => Vec::new(),
        (_, 0) if declares => Vec::new(),
        ("allow", _) => plain(WARNINGS.iter().copied(), Kind::ENUM_MEMBER),
        ("threads" | "block" | "grid" | "pad" | "cluster" | "min-blocks", _) => numbers(),
        _ if is_in_brackets => numbers(),
        ("types", _) => plain(Element::ALL.map(Element::name), Kind::TYPE_PARAMETER),
        (_, 1) if declares && keyword != "struct" => {
            let others = ["usize", "isize", "bool"].into_iter();
            let structs = unit
                .analysis
                .names
                .iter()
                .flat_map(|names| &names.structs)
                .map(String::as_str);
            let elements = plain(Element::ALL.map(Element::name), Kind::TYPE_PARAMETER);
            [
                elements,
                plain(others.chain(structs), Kind::TYPE_PARAMETER),
                symbols(unit, at, |kind| kind == SymbolKind::Constant),
            ]
            .concat()
        }
        _ => plain(clauses.flat_map(|row| row.1.split(' ')), Kind::KEYWORD),
    }
}

fn paths(unit: &Unit, file: &Checked) -> Vec<CompletionItem> {
    let files = snippet::files_under(&unit.folder, 2).flatten();
    let files = files.filter(|path| {
        Language::of(path) == Some(Language::Forth) && Some(path) != file.document.path.as_ref()
    });
    let names = files.filter_map(|path| {
        let name = path.strip_prefix(&unit.folder).ok()?.to_str()?;
        Some(name.replace(std::path::MAIN_SEPARATOR, "/"))
    });
    plain(
        names.chain(ide::library_files().map(|file| file.0.into())),
        Kind::FILE,
    )
}

/// The program's own names that are in scope, the innermost first.
fn symbols(unit: &Unit, at: usize, is_wanted: impl Fn(SymbolKind) -> bool) -> Vec<CompletionItem> {
    let is_before = |symbol: &Symbol| unit.is_own(symbol.span) && symbol.span.end as usize <= at;
    let mut kernels = unit
        .symbols()
        .iter()
        .filter(|it| it.kind == SymbolKind::Kernel);
    let kernel = kernels.rfind(|it| is_before(it)).and_then(|it| it.kernel);
    let is_visible = |symbol: &&Symbol| match symbol.kind {
        SymbolKind::Kernel => false,
        _ if symbol.is_private && !unit.is_own(symbol.span) => false,
        _ if symbol.kernel.is_some() && symbol.kernel != kernel => false,
        SymbolKind::Local => is_before(symbol) && reaches(unit, symbol, at),
        _ => true,
    };
    let symbols = unit.symbols().iter().rev().filter(is_visible);
    let item = |symbol: &Symbol| CompletionItem {
        label: unit.analysis.report.text(symbol.span).to_owned(),
        kind: Some(match symbol.kind {
            SymbolKind::Word | SymbolKind::Kernel => Kind::FUNCTION,
            SymbolKind::Constant => Kind::CONSTANT,
            _ => Kind::VARIABLE,
        }),
        detail: Some(hover::heading(unit, symbol)),
        documentation: documentation(hover::comment(unit, symbol)),
        ..Default::default()
    };
    let words = |symbol: &Symbol| match (symbol.kind, item(symbol)) {
        (SymbolKind::Field, field) => Vec::from(["", "@", "!"].map(|suffix| CompletionItem {
            label: format!(".{}{suffix}", field.label),
            kind: Some(Kind::FIELD),
            ..field.clone()
        })),
        (_, item) => vec![item],
    };
    symbols
        .filter(|it| is_wanted(it.kind))
        .flat_map(words)
        .collect()
}

/// Whether a local is still in scope: its structure has not ended, and no definition is open.
fn reaches(unit: &Unit, local: &Symbol, at: usize) -> bool {
    let tokens = unit.snippet.tokens.iter().zip(&unit.roles);
    let between = local.span.end as usize..at;
    let mut open = Vec::new();
    for (token, role) in tokens.filter(|(token, _)| between.contains(&token.bytes.start)) {
        match *role {
            Some(Role::Opens(it) | Role::Divides(it) | Role::Closes(it))
                if it.is_list() || it.is_conditional() => {}
            Some(Role::Opens(structure)) => open.push(structure),
            Some(Role::Divides(_)) if open.is_empty() && unit.snippet.is(token, "ELSE") => {
                return false;
            }
            Some(Role::Closes(_)) if open.pop().is_none() => return false,
            _ => {}
        }
    }
    !open.contains(&Structure::DEFINITION)
}

fn builtins() -> impl Iterator<Item = CompletionItem> {
    Builtin::all().map(|word| CompletionItem {
        label: word.name().to_owned(),
        kind: Some(match word.is_syntax() {
            true => Kind::KEYWORD,
            false => Kind::FUNCTION,
        }),
        detail: Some(format!("( {} )", word.effect())),
        documentation: documentation(hover::meaning(word)),
        ..Default::default()
    })
}

fn plain(labels: impl IntoIterator<Item = impl Into<String>>, kind: Kind) -> Vec<CompletionItem> {
    let item = |label: String| CompletionItem {
        label,
        kind: Some(kind),
        ..Default::default()
    };
    labels.into_iter().map(Into::into).map(item).collect()
}

fn documentation(text: String) -> Option<Documentation> {
    (!text.is_empty()).then(|| Documentation::MarkupContent(hover::markdown(text)))
}
