//! A file's kernels, each with what belongs to it, and the definitions that serve them all.

use lsp_types::{DocumentSymbol, Range, SymbolKind as Kind};
use warpforth_core::ide::{Symbol, SymbolKind};

use super::check::{Checked, Unit};
use super::hover;
use crate::snippet::structure::{Role, Structure};

pub(super) fn of(file: &Checked) -> Vec<DocumentSymbol> {
    let mut outline = Vec::new();
    for unit in &file.units {
        let symbols = || {
            let own = unit.symbols().iter().filter(|it| unit.is_own(it.span));
            own.filter(|symbol| symbol.kind != SymbolKind::Local)
        };
        let is_outer = |it: &&Symbol| it.kernel.is_none() || it.kind == SymbolKind::Kernel;
        for symbol in symbols().filter(is_outer) {
            let inner = symbols().filter(|it| !is_outer(it) && it.kernel == symbol.kernel);
            let children = inner.map(|child| entry(file, unit, child, Vec::new()));
            outline.push(entry(file, unit, symbol, children.collect()));
        }
    }
    in_order(outline)
}

fn entry(
    file: &Checked,
    unit: &Unit,
    symbol: &Symbol,
    children: Vec<DocumentSymbol>,
) -> DocumentSymbol {
    let range = |forth| file.document.range(unit.snippet.to_host(forth));
    let name = range(symbol.span.range());
    let parts = children.iter().map(|child| child.range);
    let parts = parts.chain(last_word(unit, symbol).map(range));
    let cover = |a: Range, b: Range| Range::new(a.start.min(b.start), a.end.max(b.end));
    #[expect(deprecated, reason = "the field has no default")]
    DocumentSymbol {
        name: unit.analysis.report.text(symbol.span).to_owned(),
        detail: Some(hover::heading(unit, symbol)),
        kind: match symbol.kind {
            SymbolKind::Kernel => Kind::MODULE,
            SymbolKind::Word => Kind::FUNCTION,
            SymbolKind::Constant => Kind::CONSTANT,
            SymbolKind::Array => Kind::ARRAY,
            _ => Kind::VARIABLE,
        },
        range: parts.fold(name, cover),
        selection_range: name,
        children: Some(in_order(children)),
        tags: None,
        deprecated: None,
    }
}

/// The `;` of a definition, or the last token of a kernel.
fn last_word(unit: &Unit, symbol: &Symbol) -> Option<std::ops::Range<usize>> {
    let snippet = &unit.snippet;
    let start = snippet.token_at(symbol.span.start as usize)? + 1;
    let rest = snippet.tokens[start..].iter().zip(&unit.roles[start..]);
    let mut rest = rest.take_while(|(token, _)| !snippet.starts_kernel(token));
    let (last, _) = match symbol.kind {
        SymbolKind::Kernel => rest.last(),
        SymbolKind::Word => rest.find(|it| *it.1 == Some(Role::Closes(Structure::DEFINITION))),
        _ => None,
    }?;
    Some(last.bytes.clone())
}

/// Sorts, and drops the repeats of what the kernels of a macro share.
fn in_order(mut symbols: Vec<DocumentSymbol>) -> Vec<DocumentSymbol> {
    symbols.sort_by_key(|symbol| symbol.selection_range.start);
    symbols.dedup_by_key(|symbol| symbol.selection_range);
    symbols
}
