//! `pad NAME… to N`: the extents that a launch may round up.

use warpforth_abi::{Extent, Mode, Padding, Param, ParamKind};

use super::arguments::Arguments;
use super::{Declarer, extent};
use crate::diagnostic::{Diagnostic, quote};
use crate::source::Span;

const LARGEST_MULTIPLE: i64 = 256;

impl Declarer<'_> {
    pub(super) fn pad(&mut self, arguments: &mut Arguments) -> Result<(), Diagnostic> {
        let mut extents = Vec::new();
        while extents.is_empty() || !arguments.starts_with("to") {
            let (word, span) = arguments.expect_word("names and a multiple, as in `COLS to 8`")?;
            for name in word.split(',').filter(|name| !name.is_empty()) {
                let extent = self.extents(name, span)?.remove(0);
                self.check_axis(&extent, name, span)?;
                extents.push(extent);
            }
        }
        arguments.word();
        let (text, span) = arguments.rest("a multiple")?;
        let multiple = extent::constant(text, span, self.dictionary, self.scope)?;
        if !(1..=LARGEST_MULTIPLE).contains(&multiple) || multiple.count_ones() != 1 {
            let message = format!("the multiple must be a power of two up to {LARGEST_MULTIPLE}");
            return Err(Diagnostic::error(span, message));
        }
        let multiple = multiple as u32;
        self.declarations.signature.padding = Some(Padding { extents, multiple });
        Ok(())
    }

    /// A launch must be able to make, row by row, a copy of each array that would grow.
    fn check_axis(&self, extent: &Extent, name: &str, span: Span) -> Result<(), Diagnostic> {
        let (name, params) = (quote(name), &self.declarations.signature.params);
        let is_name = matches!(extent, Extent::Param(_) | Extent::Bound(_));
        if !is_name || !params.iter().any(|param| param.extents().contains(extent)) {
            let message = format!("{name} must be the name of an array parameter's extent");
            return Err(Diagnostic::error(span, message));
        }
        let mut grown = params
            .iter()
            .filter(|param| param.extents().iter().any(|axis| axis.uses(extent)));
        match grown.find(|param| !can_grow(param, extent)) {
            None => Ok(()),
            Some(param) => Err(Diagnostic::error(
                span,
                format!("{} cannot be padded along {name}", quote(&param.name)),
            )
            .note("the name must stand alone on the first or the last axis")
            .note("the array must be `in` or `out`, and neither `optional` nor `strided`")),
        }
    }

    /// Refuses what would have to follow the larger extents, and does not.
    pub(super) fn settle_padding(&mut self, pad: Option<Span>) {
        let declarations = &self.declarations;
        let has_rival = declarations.threads.is_some()
            || !declarations.maps.is_empty()
            || !declarations.signature.shared.is_empty();
        if let (Some(span), true) = (pad, has_rival) {
            let message = "`pad` cannot be used with `threads`, a `map`, or a shared array that is \
                           sized at launch";
            self.errors.push(Diagnostic::error(span, message));
        }
    }
}

fn can_grow(param: &Param, extent: &Extent) -> bool {
    let axes = param.extents();
    let fits = |(position, axis): (usize, &Extent)| {
        !axis.uses(extent) || axis == extent && (position == 0 || position + 1 == axes.len())
    };
    let is_plain = matches!(
        param.kind,
        ParamKind::Array {
            mode: Mode::In | Mode::Out,
            optional: false,
            strided: false,
            ..
        }
    );
    is_plain && axes.iter().enumerate().all(fits)
}
