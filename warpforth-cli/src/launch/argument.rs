//! One `--param`.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use warpforth::__private::Arg;
use warpforth_abi::{Element, Param, ParamKind};

use crate::data::{self, Array, Given, Values, little_endian};

/// What is passed for one parameter.
pub(crate) enum Argument {
    /// One value.
    Scalar(Values),
    /// An array, or the variable of a `reduce`.
    Array(Array),
    /// The arrays of a `T[][]`.
    Table(Element, Vec<Values>),
    /// An `optional` array that was left out.
    Absent(Element),
}

impl Argument {
    /// Reads `TYPE[]:VALUES` or `TYPE:VALUE`.
    pub(crate) fn typed(text: &str) -> Result<Self> {
        let (written, values) = text
            .split_once(':')
            .context("expected a type and values, as in `i64[]:1,2,3` or `f64:3.14`")?;
        let ty = Type::parse(written).with_context(|| {
            let elements = Element::ALL.map(Element::name).join(", ");
            format!("`{written}` is not a type: write one of {elements}, and `[]` for an array")
        })?;
        ensure!(
            ty.rank != Rank::Table,
            "only `warpforth run` can pass a table"
        );
        let given = data::read(values, ty.element)?;
        if let Some(doubt) = given.doubt() {
            bail!("{doubt}");
        }
        Self::new(ty, given)
    }

    pub(super) fn new(Type { element, rank }: Type, given: Given) -> Result<Self> {
        match rank {
            Rank::Scalar => {
                let values = given.into_array(element).values;
                let count = values.len();
                ensure!(count == 1, "a scalar is one value, but there are {count}");
                Ok(Self::Scalar(values))
            }
            Rank::Array => Ok(Self::Array(given.into_array(element))),
            Rank::Table => Ok(Self::Table(element, given.into_rows()?)),
        }
    }

    /// The argument as a launch takes it, unless it is a table, which the host cannot hold.
    pub(crate) fn lend(&mut self) -> Option<Arg<'_>> {
        Some(match self {
            Self::Scalar(values) => Arg::scalar_bits(values.element, little_endian(&values.bytes)),
            Self::Array(Array { values, shape }) => {
                Arg::host_bytes_mut(values.element, &mut values.bytes).with_shape(shape)
            }
            Self::Table(..) => return None,
            Self::Absent(element) => Arg::absent(*element),
        })
    }

    /// A table's arrays, or else the one that this is.
    pub(super) fn into_arrays(self) -> Vec<Array> {
        match self {
            Self::Scalar(values) => vec![Array::flat(values)],
            Self::Array(array) => vec![array],
            Self::Table(_, arrays) => arrays.into_iter().map(Array::flat).collect(),
            Self::Absent(element) => vec![Array::flat(Values::new(element))],
        }
    }
}

/// An argument's type, as in `f32[]`.
#[derive(Clone, Copy)]
pub(super) struct Type {
    pub(super) element: Element,
    pub(super) rank: Rank,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rank {
    Scalar,
    Array,
    Table,
}

impl Type {
    pub(super) fn of(param: &Param) -> Self {
        let rank = match param.kind {
            ParamKind::Scalar => Rank::Scalar,
            ParamKind::Array { .. } | ParamKind::Reduce(_) => Rank::Array,
            ParamKind::Table(_) => Rank::Table,
        };
        let element = param.element();
        Self { element, rank }
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.replace(char::is_whitespace, "");
        let mut ranks = [Rank::Scalar, Rank::Array, Rank::Table].into_iter();
        ranks.find_map(|rank| {
            let element = Element::from_name(text.strip_suffix(rank.brackets())?)?;
            Some(Self { element, rank })
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.element.name(), self.rank.brackets())
    }
}

impl Rank {
    fn brackets(self) -> &'static str {
        match self {
            Self::Scalar => "",
            Self::Array => "[]",
            Self::Table => "[][]",
        }
    }
}
