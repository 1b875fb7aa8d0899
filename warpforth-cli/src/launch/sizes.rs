//! The lengths that a kernel declares for its arrays, worked out from the other arguments.

use anyhow::{Result, bail, ensure};
use warpforth_abi::{Extent, ParamKind, Signature, Slot};

use super::Argument;
use crate::data::{Array, Number};

/// An argument, and what its text says about its length.
pub(super) struct Unfitted {
    pub(super) argument: Argument,
    /// Whether zeros may follow: it ends in `...`, or was left out.
    pub(super) is_padded: bool,
    /// The length of a first row that may be a header that numbers the columns.
    pub(super) column_numbers: Option<usize>,
}

/// The numbers that extents are made of.
pub(super) struct Sizes<'a> {
    signature: &'a Signature,
    scalars: Vec<i64>,
    /// For each bound extent, its value and the parameter whose length that is.
    bound: Vec<(i64, &'a str)>,
}

impl<'a> Sizes<'a> {
    pub(super) fn new(signature: &'a Signature, arguments: &[Unfitted]) -> Self {
        let scalar = |each: &Unfitted| match &each.argument {
            Argument::Scalar(values) => match values.numbers().next() {
                Some(Number::Integer(integer)) => integer as i64,
                _ => 0,
            },
            _ => 0,
        };
        // The longest array that is given in full decides, or else the longest of all.
        let mut bound = vec![(false, 0, ""); signature.bound.len()];
        for (param, each) in signature.params.iter().zip(arguments) {
            if let (ParamKind::Array { extents, .. }, Argument::Array(array)) =
                (&param.kind, &each.argument)
            {
                for (which, size) in claims(extents, array) {
                    bound[which] = bound[which].max((!each.is_padded, size as i64, &*param.name));
                }
            }
        }
        Self {
            signature,
            scalars: arguments.iter().map(scalar).collect(),
            bound: bound.into_iter().map(|(_, len, by)| (len, by)).collect(),
        }
    }

    /// Gives an array its declared shape, which it must fill. Extents that make no sense are left
    /// for the launch to explain.
    pub(super) fn fit(&self, unfitted: &mut Unfitted, extents: &[Extent]) -> Result<()> {
        let Argument::Array(Array { shape, values }) = &mut unfitted.argument else {
            return Ok(());
        };
        let declared: Option<Vec<usize>> = extents.iter().map(|each| self.evaluate(each)).collect();
        let Some(declared) = declared.filter(|declared| !declared.is_empty()) else {
            return Ok(());
        };
        let Some(len) = declared.iter().copied().try_fold(1, usize::checked_mul) else {
            return Ok(());
        };
        // Rows of another length would be read askew.
        let has_rows = declared.len() > 1 && shape.len() == declared.len();
        ensure!(
            !has_rows || shape[1..] == declared[1..],
            "it has the shape {shape:?}, but the kernel declares {declared:?}"
        );
        let given = values.len();
        if given > len || given < len && !unfitted.is_padded {
            let cure = match unfitted.column_numbers {
                Some(width) if given == len + width => format!("; {NUMBERED_HEADER}"),
                _ if given < len => "; end it with `...` to pad it with zeros".to_owned(),
                _ => String::new(),
            };
            let plural = if given == 1 { "" } else { "s" };
            let wanted = self.describe(extents, &declared, len);
            bail!("it has {given} element{plural}, but {wanted}{cure}");
        }
        values.pad(len)?;
        if given < len || shape.len() < 2 {
            *shape = declared;
        }
        Ok(())
    }

    fn describe(&self, extents: &[Extent], declared: &[usize], len: usize) -> String {
        match *extents {
            [Extent::Bound(which)] => {
                let name = &self.signature.bound[which as usize];
                format!(
                    "`{name}` is {len}, the length of `{}`",
                    self.bound[which as usize].1
                )
            }
            [_] => format!("the kernel declares {len}"),
            _ => format!("the kernel declares {declared:?}, which is {len}"),
        }
    }

    fn evaluate(&self, extent: &Extent) -> Option<usize> {
        let value = extent.evaluate(&|slot| match slot {
            Slot::Param(index) => self.scalars[index as usize],
            Slot::Bound(index) => self.bound[index as usize].0,
            _ => unreachable!("an extent names only parameters and bound extents"),
        });
        value?.try_into().ok()
    }
}

/// The bound extents that an array gives: all on its axes if it has their shape, or else its only one.
fn claims(extents: &[Extent], array: &Array) -> Vec<(usize, usize)> {
    let bound = |(extent, &size): (&Extent, &usize)| match *extent {
        Extent::Bound(which) => Some((which as usize, size)),
        _ => None,
    };
    if extents.len() > 1 && array.shape.len() == extents.len() {
        return extents.iter().zip(&array.shape).filter_map(bound).collect();
    }
    let numbers = extents.iter().filter_map(|extent| match *extent {
        Extent::Number(number) => Some(number as usize),
        _ => None,
    });
    let is_solved = numbers.clone().count() + 1 == extents.len();
    let size = array.values.len().div_ceil(numbers.product());
    let axes = extents.iter().filter(|_| is_solved);
    axes.filter_map(|extent| bound((extent, &size))).collect()
}

pub(super) const NUMBERED_HEADER: &str = "its first row looks like a header that numbers the \
    columns: name them, or save with `header=False`";
