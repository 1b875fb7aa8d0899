//! What the compiler knows of the array that an address came from.

use warpforth_abi::Element;

use crate::ir::{ArrayId, Space, Value};

/// The array that an address came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Provenance {
    pub class: Class,
    /// Where the array starts in its space, or if that is not known, as bits.
    pub base: Value,
    /// Its size in bytes.
    pub length: Value,
    /// Its [`ArrayId`], as an I32.
    pub number: Value,
    /// The length of a row, if the class has columns.
    pub columns: Value,
    /// Its size in elements, where that is at hand.
    pub count: Option<Value>,
}

/// What is known at compile time about an array, or about all those that an address may be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Class {
    pub space: Option<Space>,
    pub array: Option<ArrayId>,
    /// Its element, if that is a number.
    pub element: Option<Element>,
    /// Its element, if that is a struct.
    pub layout: Option<StructId>,
    pub axes: Option<AxesId>,
    /// Whether it may have gaps, so that only an index on every axis leads to an element. The
    /// length of such an array is zero.
    pub is_strided: bool,
    pub writable: Writable,
    /// The base is a multiple of this.
    pub align: u32,
    pub has_columns: bool,
    /// For the entries of a `T[][]` parameter, the arrays that they point to.
    pub rows: Option<ArrayId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writable {
    Yes,
    No,
    DependsOnArray,
}

impl Class {
    pub(super) const UNKNOWN: Class = Class {
        space: None,
        array: None,
        element: None,
        layout: None,
        axes: None,
        is_strided: false,
        writable: Writable::DependsOnArray,
        align: 1,
        has_columns: false,
        rows: None,
    };

    /// What holds of an array that may be either.
    pub fn meet(self, other: Class) -> Class {
        fn common<T: PartialEq>(first: Option<T>, second: Option<T>) -> Option<T> {
            if first == second { first } else { None }
        }
        Class {
            space: common(self.space, other.space),
            array: common(self.array, other.array),
            element: common(self.element, other.element).filter(|_| self.rows == other.rows),
            layout: common(self.layout, other.layout),
            axes: common(self.axes, other.axes),
            is_strided: self.is_strided || other.is_strided,
            writable: if self.writable == other.writable {
                self.writable
            } else {
                Writable::DependsOnArray
            },
            align: self.align.min(other.align),
            has_columns: self.has_columns && other.has_columns,
            rows: common(self.rows, other.rows),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StructId(pub(super) usize);

/// Equal axes have one id, so arrays of one shape keep it where they meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AxesId(pub(super) usize);

/// An array's shape. Its values are constants, or are made before the body starts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Axes {
    pub extents: Vec<Value>,
    /// In bytes. Empty for a row-major array.
    pub strides: Vec<Value>,
    /// Whether each index is checked against its extent, as the bounds of the whole array would let
    /// it stray into a neighbouring part or a gap.
    pub is_part: bool,
}
