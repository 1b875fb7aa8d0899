//! Renames a symbol in every file that uses it, unless that would change what any name means.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use lsp_types::{Location, Range, TextEdit, WorkspaceEdit};
use warpforth_core::Span;
use warpforth_core::ide::{SymbolKind, Target};

use super::check::{Checked, Unit};
use super::document::{Document, to_path};
use super::navigation::{self, Uses};
use super::workspace::Workspace;
use crate::snippet::Form;

/// The name that would change. `None` leaves the question to any other server of the file.
pub(super) fn prepare(
    workspace: &Workspace,
    file: &Checked,
    offset: usize,
) -> Result<Option<Range>> {
    let name = renamable(workspace, file, offset)?;
    Ok(name.map(|(unit, span, _)| file.document.range(unit.snippet.to_host(span.range()))))
}

#[expect(
    clippy::mutable_key_type,
    reason = "the protocol's type has URIs as keys"
)]
pub(super) fn edit(
    workspace: &Workspace,
    file: &Checked,
    offset: usize,
    name: &str,
) -> Result<Option<WorkspaceEdit>> {
    let Some((unit, _, target)) = renamable(workspace, file, offset)? else {
        return Ok(None);
    };
    let is_word = !name.is_empty() && !name.contains(char::is_whitespace);
    ensure!(is_word, "a name is one word");
    let uses = Uses::of(workspace, file, unit, target).context("its definition is in no file")?;
    ensure_same_meaning(workspace, file, &uses, name)?;

    let mut changes = HashMap::<_, Vec<_>>::new();
    for Location { uri, range } in uses.places {
        changes
            .entry(uri)
            .or_default()
            .push(TextEdit::new(range, name.into()));
    }
    Ok(Some(WorkspaceEdit::new(changes)))
}

fn renamable<'a>(
    workspace: &Workspace,
    file: &'a Checked,
    offset: usize,
) -> Result<Option<(&'a Unit, Span, Target)>> {
    let Some((unit, span, target)) = file.name_at(offset) else {
        return Ok(None);
    };
    // That is a Rust function, whose callers only rust-analyzer knows.
    if let (Form::Tokens, Target::Symbol(index)) = (unit.snippet.form, target)
        && unit.symbols()[index].kind == SymbolKind::Kernel
    {
        return Ok(None);
    }
    let definition = navigation::locate(workspace, file, unit, target);
    let path = definition.and_then(|place| to_path(&place.uri));
    ensure!(
        matches!(target, Target::Symbol(_)) && !path.is_some_and(|it| workspace.shipped.holds(&it)),
        "`{}` ships with the compiler",
        unit.analysis.report.text(span)
    );
    Ok(Some((unit, span, target)))
}

/// Checks every file again as it would be, and compares what its names refer to.
fn ensure_same_meaning(
    workspace: &Workspace,
    file: &Checked,
    uses: &Uses,
    name: &str,
) -> Result<()> {
    let renamed = |document: &Document| {
        let places = uses.places.iter().rev().filter(|it| it.uri == document.uri);
        places.fold(document.clone(), |document, place| {
            document.edited(Some(place.range), name.into())
        })
    };
    let files: Vec<_> = uses.others.iter().chain([file]).collect();
    let edited: Vec<_> = files.iter().map(|file| renamed(&file.document)).collect();
    let (saved, mut unsaved) = (workspace.unsaved(), workspace.unsaved());
    unsaved.extend(
        edited
            .iter()
            .filter_map(|it| Some((it.path.clone()?, it.text.clone()))),
    );

    for (file, edited) in files.into_iter().zip(edited) {
        let old = Checked::new(file.document.clone(), &saved, Vec::new);
        let new = Checked::new(Rc::new(edited), &unsaved, Vec::new);
        let path = old.document.path.as_deref().and_then(|it| it.file_name());
        ensure!(
            meaning(&old) == meaning(&new),
            "`{name}` is taken, or cannot be a name, in {}",
            path.unwrap_or("this file".as_ref()).display()
        );
    }
    Ok(())
}

/// What each name refers to, and how many errors there are.
fn meaning(file: &Checked) -> (Vec<Target>, usize) {
    let targets = file.units.iter().flat_map(Unit::names).map(|name| name.1);
    let diagnostics = file.units.iter().flat_map(|unit| unit.report.diagnostics());
    let errors = file.errors.len() + diagnostics.filter(|it| it.is_error()).count();
    (targets.collect(), errors)
}
