//! Semantic highlighting: each word by what it refers to.

use std::collections::BTreeMap;
use std::ops::Range;

use lsp_types::{
    SemanticToken, SemanticTokenModifier as Modifier, SemanticTokenType as Type, SemanticTokens,
    SemanticTokensLegend,
};
use warpforth_abi::Element;
use warpforth_core::ide::{self, SymbolKind, Target, TokenKind};

use super::check::{Checked, Unit};
use crate::snippet;

const TYPES: [Type; 9] = [
    Type::COMMENT,
    Type::FUNCTION,
    Type::KEYWORD,
    Type::MACRO,
    Type::NUMBER,
    Type::PARAMETER,
    Type::STRING,
    Type::TYPE,
    Type::VARIABLE,
];
const MODIFIERS: [Modifier; 3] = [
    Modifier::DECLARATION,
    Modifier::DEFAULT_LIBRARY,
    Modifier::READONLY,
];
const DECLARATION: u32 = 1;
const BUILT_IN: u32 = 2;
const READONLY: u32 = 4;

/// A type, and a bit for each modifier.
type Style = (Type, u32);

/// Styles by the first byte of their Forth, each with its end.
type Styles = BTreeMap<usize, (usize, Style)>;

pub(super) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.into(),
        token_modifiers: MODIFIERS.into(),
    }
}

pub(super) fn of(file: &Checked) -> SemanticTokens {
    let mut all = Styles::new();
    for unit in &file.units {
        for (start, (end, style)) in styles(unit) {
            let host = unit.snippet.to_host(start..end);
            // A signature is Rust's to colour.
            if unit.snippet.region_at(host.start).is_some() {
                all.entry(host.start).or_insert((host.end, style));
            }
        }
    }
    let (mut data, mut previous, mut covered) = (Vec::new(), lsp_types::Position::default(), 0);
    for (start, (end, (kind, modifiers))) in all {
        let start = start.max(covered);
        covered = end.max(start);
        // Tokens may neither overlap nor span lines.
        let lines = snippet::lines(&file.document.text[start..covered]);
        for line in lines.filter(|line| !line.is_empty()) {
            let range = file.document.range(start + line.start..start + line.end);
            let is_same_line = range.start.line == previous.line;
            data.push(SemanticToken {
                delta_line: range.start.line - previous.line,
                delta_start: range.start.character
                    - if is_same_line { previous.character } else { 0 },
                length: range.end.character - range.start.character,
                token_type: TYPES.iter().position(|each| *each == kind).unwrap_or(0) as u32,
                token_modifiers_bitset: modifiers,
            });
            previous = range.start;
        }
    }
    SemanticTokens {
        result_id: None,
        data,
    }
}

fn styles(unit: &Unit) -> Styles {
    let (snippet, mut styles) = (&unit.snippet, Styles::new());
    let mut gap_start = 0;
    for (index, token) in snippet.tokens.iter().enumerate() {
        line_comments(&snippet.forth, gap_start..token.bytes.start, &mut styles);
        gap_start = token.bytes.end;
        let kind = match token.kind {
            TokenKind::Comment | TokenKind::Unclosed(')') => Type::COMMENT,
            TokenKind::Text | TokenKind::Unclosed(_) => Type::STRING,
            TokenKind::Directive => {
                directive(snippet.text(token), token.bytes.start, &mut styles);
                continue;
            }
            TokenKind::Word if snippet.is_included_path(index) => Type::STRING,
            TokenKind::Word => match unit.target(index) {
                Some(target) => {
                    styles.insert(token.bytes.start, (token.bytes.end, style(unit, target)));
                    continue;
                }
                None if unit.roles[index].is_some() => Type::KEYWORD,
                None if ide::is_number(snippet.text(token)) => Type::NUMBER,
                None => continue,
            },
        };
        styles.insert(token.bytes.start, (token.bytes.end, (kind, 0)));
    }
    line_comments(&snippet.forth, gap_start..snippet.forth.len(), &mut styles);

    for (span, target) in unit.own_names() {
        let (kind, mut modifiers) = style(unit, target);
        if matches!(target, Target::Symbol(index) if unit.symbols()[index].span == span) {
            modifiers |= DECLARATION;
        }
        styles.insert(span.start as usize, (span.end as usize, (kind, modifiers)));
    }
    styles
}

fn style(unit: &Unit, target: Target) -> Style {
    match target {
        Target::Builtin(word) if word.is_syntax() => (Type::KEYWORD, 0),
        Target::Builtin(_) => (Type::FUNCTION, BUILT_IN),
        Target::Symbol(index) => match unit.symbols()[index].kind {
            SymbolKind::Kernel | SymbolKind::Word => (Type::FUNCTION, 0),
            SymbolKind::Constant => (Type::VARIABLE, READONLY),
            SymbolKind::Parameter | SymbolKind::Array => (Type::PARAMETER, 0),
            _ => (Type::VARIABLE, 0),
        },
    }
}

/// Comments that start with a backslash make no token, so they lie in the gaps between tokens.
fn line_comments(forth: &str, gap: Range<usize>, styles: &mut Styles) {
    for line in snippet::lines(&forth[gap.clone()]) {
        let line = gap.start + line.start..gap.start + line.end;
        if let Some(start) = forth[line.clone()].find('\\') {
            styles.insert(line.start + start, (line.end, (Type::COMMENT, 0)));
        }
    }
}

/// All of a directive but its names.
fn directive(text: &str, start: usize, styles: &mut Styles) {
    let keyword = text[2..].trim_start();
    let mut offset = text.len()
        - keyword
            .trim_start_matches(|c: char| !c.is_whitespace())
            .len();
    styles.insert(start, (start + offset, (Type::MACRO, 0)));
    let is_mark = |next: char| next.is_whitespace() || "[](),*/+".contains(next);
    for part in text[offset..].split_inclusive(is_mark) {
        let word = part.trim_end_matches(is_mark);
        let (kind, end) = match word {
            _ if word.starts_with("--") || word.starts_with('\\') => (Type::COMMENT, text.len()),
            _ if Element::from_name(word).is_some() => (Type::TYPE, offset + word.len()),
            _ if ide::is_number(word) => (Type::NUMBER, offset + word.len()),
            _ => (Type::KEYWORD, offset + word.len()),
        };
        if offset < end {
            styles.insert(start + offset, (start + end, (kind, 0)));
        }
        if end == text.len() {
            return;
        }
        offset += part.len();
    }
}
