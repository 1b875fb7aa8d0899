//! The state of reading one kernel's directives, which the other files share.

use warpforth_abi::{DataType, Extent, ParamKind};

use super::arguments::{Arguments, data_type};
use super::{Declarations, extent};
use crate::diagnostic::{Diagnostic, Report};
use crate::ir;
use crate::options::Options;
use crate::source::Span;
use crate::syntax::{Dictionary, Directive, EntryId, Scope};

pub(super) struct Declarer<'a> {
    pub dictionary: &'a mut Dictionary,
    pub scope: Scope,
    pub report: &'a Report,
    pub options: &'a Options,
    pub declarations: Declarations,
    /// The arrays so far, laid out to see whether they fit.
    pub layout: ir::Kernel,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Declarer<'a> {
    pub fn refuse(&mut self, directive: &Directive, error: Diagnostic) {
        self.errors.push(error);
        let span = directive.keyword.to(directive.arguments);
        let span = Span {
            start: directive.keyword.end,
            ..span
        };
        self.dictionary
            .excuse_names(self.report.text(span), span, self.scope);
    }

    pub fn arguments(&self, directive: &Directive) -> Arguments<'a> {
        let before = directive
            .entry
            .map_or(directive.keyword, |id| self.dictionary.entry(id).span);
        Arguments::new(
            self.report.text(directive.arguments),
            directive.arguments,
            before,
        )
    }

    pub fn element(&self, name: &str) -> Option<DataType> {
        data_type(name, self.dictionary, self.scope)
    }

    /// Parses extents that may use the kernel's integer parameters and bound extents.
    pub fn extents(&mut self, text: &str, span: Span) -> Result<Vec<Extent>, Diagnostic> {
        let declarations = &mut self.declarations;
        let mut argument = |id| {
            if let Some(index) = declarations.bound.iter().position(|&bound| bound == id) {
                return Some(Extent::Bound(index as u32));
            }
            let index = declarations.params.iter().position(|&param| param == id)?;
            let param = &declarations.signature.params[index];
            declarations.used_in_extents.push(id);
            (param.kind == ParamKind::Scalar && param.ty.is_integer())
                .then_some(Extent::Param(index as u32))
        };
        extent::list(text, span, self.dictionary, self.scope, Some(&mut argument))
    }

    /// Every declared element type, with the name that has it.
    pub fn elements(&self) -> impl Iterator<Item = (&DataType, EntryId)> {
        let declarations = &self.declarations;
        let params = declarations
            .each_param()
            .map(|(_, param, id)| (&param.ty, id));
        let arrays = declarations
            .arrays
            .iter()
            .map(|local| (&local.ty, local.entry));
        params.chain(arrays)
    }
}
