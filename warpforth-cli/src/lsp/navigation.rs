//! From a name to its definition, and to its uses.

use lsp_types::Location;
use warpforth_core::Span;
use warpforth_core::ide::{Builtin, SymbolKind, Target};

use super::check::{Checked, Unit};
use super::document::{Document, to_path};
use super::workspace::Workspace;
use crate::snippet::Language;

pub(super) fn definition(workspace: &Workspace, file: &Checked, offset: usize) -> Option<Location> {
    if let Some((unit, _, target)) = file.name_at(offset) {
        return locate(workspace, file, unit, target);
    }
    let (unit, at) = file.units_at(offset).next()?;
    let index = unit.snippet.token_at(at)?;
    if !unit.snippet.is_included_path(index) {
        return locate(workspace, file, unit, unit.target(index)?);
    }
    let name = unit
        .snippet
        .text(&unit.snippet.tokens[index])
        .trim_matches('"');
    let path = workspace.shipped.library_file(name);
    let path = path.or_else(|| unit.folder.join(name).canonicalize().ok())?;
    Some(Location::new(workspace.uri(&path), Default::default()))
}

pub(super) fn references(
    workspace: &Workspace,
    file: &Checked,
    offset: usize,
    with_definition: bool,
) -> Option<Vec<Location>> {
    let (unit, _, target) = file.name_at(offset)?;
    let Uses {
        definition,
        mut places,
        ..
    } = Uses::of(workspace, file, unit, target)?;
    places.retain(|place| with_definition || *place != definition);
    Some(places)
}

/// Everywhere that one thing is named.
pub(super) struct Uses {
    pub(super) definition: Location,
    /// In order, with the definition.
    pub(super) places: Vec<Location>,
    /// The files that may name it, beside the one that was asked about.
    pub(super) others: Vec<Checked>,
}

impl Uses {
    pub(super) fn of(
        workspace: &Workspace,
        file: &Checked,
        unit: &Unit,
        target: Target,
    ) -> Option<Self> {
        let definition = locate(workspace, file, unit, target)?;
        let name = name(unit, target);
        let others = match target {
            Target::Symbol(index) if is_shared(unit, index) => {
                sharers(workspace, file, &definition, name)
            }
            _ => Vec::new(),
        };
        let mut places = Vec::new();
        for file in others.iter().chain([file]) {
            for unit in &file.units {
                let report = &unit.analysis.report;
                let is_alike = |span| warpforth_core::same_name(report.text(span), name);
                let mut verdicts: Vec<(Target, bool)> = Vec::new();
                for (span, target) in unit.names().filter(|&(span, _)| is_alike(span)) {
                    if !verdicts.iter().any(|verdict| verdict.0 == target) {
                        let place = locate(workspace, file, unit, target);
                        verdicts.push((target, place.as_ref() == Some(&definition)));
                    }
                    if verdicts.contains(&(target, true)) {
                        places.extend(locate_span(workspace, file, unit, span));
                    }
                }
            }
        }
        places.sort_by_key(|place| (place.uri.as_str().to_owned(), place.range.start));
        places.dedup();
        Some(Self {
            definition,
            places,
            others,
        })
    }
}

/// Whether other files can see a symbol.
fn is_shared(unit: &Unit, index: usize) -> bool {
    let symbol = &unit.symbols()[index];
    symbol.kernel.is_none() && symbol.kind != SymbolKind::Local
}

/// The other files that mention a name, or the file that defines it.
fn sharers(
    workspace: &Workspace,
    file: &Checked,
    definition: &Location,
    name: &str,
) -> Vec<Checked> {
    let Some(path) = to_path(&definition.uri) else {
        return Vec::new();
    };
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let (documents, unsaved) = (
        workspace.search(&path, &[name, &file_name]),
        workspace.unsaved(),
    );
    let others = documents
        .into_iter()
        .filter(|it| it.uri != file.document.uri);
    others
        .map(|it| Checked::new(it, &unsaved, Vec::new))
        .collect()
}

fn name(unit: &Unit, target: Target) -> &str {
    match target {
        Target::Symbol(index) => unit.analysis.report.text(unit.symbols()[index].span),
        Target::Builtin(word) => word.name(),
    }
}

pub(super) fn locate(
    workspace: &Workspace,
    file: &Checked,
    unit: &Unit,
    target: Target,
) -> Option<Location> {
    match target {
        Target::Symbol(index) => locate_span(workspace, file, unit, unit.symbols()[index].span),
        Target::Builtin(word) => locate_builtin(workspace, word),
    }
}

fn locate_span(workspace: &Workspace, file: &Checked, unit: &Unit, span: Span) -> Option<Location> {
    workspace.locate(file, unit, &unit.analysis.report, span)
}

fn locate_builtin(workspace: &Workspace, word: Builtin) -> Option<Location> {
    let (path, text, start) = workspace.shipped.definition(word)?;
    let document = Document::new(workspace.uri(&path), Language::Forth, text.into());
    Some(document.location(start..start + word.name().len()))
}
