//! The one layout of a kernel's arguments, which the compiler and the runtime both follow.

use crate::{DataType, Element, Extent, ParamKind, Signature};

/// One argument of an entry. The first number in each is a position among the parameters, unless it
/// says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// A scalar's value, a struct's first number, or the lowest address of an array, a table or a
    /// `reduce` variable.
    Param(u32),
    /// The value of the extent with this position in [`Signature::bound`].
    Bound(u32),
    /// The number of elements in a parameter, or of arrays in a table.
    Length(u32),
    /// A later number of a struct that is passed by value, by its offset.
    Field(u32, u32, Element),
    /// How many elements of a `strided` array lie before the one whose indices are all zero.
    Origin(u32),
    /// How many elements a `strided` array's neighbours along this axis are apart, with a sign.
    Stride(u32, u32),
    /// The offset in shared memory of the array with this position in [`Signature::shared`].
    SharedStart(u32),
}

impl Signature {
    /// The arguments of the public entry, in order. Private entries start with the same ones.
    ///
    /// Each parameter has the slot at its own position. Then come the bound extents, the lengths,
    /// what else each parameter needs, and the starts of the shared arrays.
    pub fn slots(&self) -> Vec<Slot> {
        let params = || (0..).zip(&self.params);
        let mut slots: Vec<Slot> = params().map(|(index, _)| Slot::Param(index)).collect();
        slots.extend((0..self.bound.len() as u32).map(Slot::Bound));
        let with_lengths = params().filter(|(_, param)| param.passes_length());
        slots.extend(with_lengths.map(|(index, _)| Slot::Length(index)));
        for (index, param) in params() {
            if let (ParamKind::Scalar, DataType::Struct(_)) = (&param.kind, &param.ty) {
                let later = param.ty.numbers().into_iter().skip(1);
                slots.extend(later.map(|(offset, element)| Slot::Field(index, offset, element)));
            } else if param.is_strided() {
                slots.push(Slot::Origin(index));
                let axes = 0..param.extents().len() as u32;
                slots.extend(axes.map(|axis| Slot::Stride(index, axis)));
            }
        }
        slots.extend((0..self.shared.len() as u32).map(Slot::SharedStart));
        slots
    }

    /// An extent's value, from the slots of the parameters and of the bound extents.
    pub fn evaluate(&self, extent: &Extent, slots: &[i64]) -> Option<i64> {
        extent.evaluate(&|slot| match slot {
            Slot::Param(index) => slots[index as usize],
            Slot::Bound(index) => slots[self.params.len() + index as usize],
            _ => unreachable!("an extent names only parameters and bound extents"),
        })
    }

    /// The type of a slot that holds the caller's own number. Any other is an address or an `i64`.
    pub fn scalar_element(&self, slot: Slot) -> Option<Element> {
        match slot {
            Slot::Param(index) => {
                let param = &self.params[index as usize];
                (param.kind == ParamKind::Scalar).then(|| param.ty.first_element())
            }
            Slot::Field(_, _, element) => Some(element),
            _ => None,
        }
    }

    /// A name for a slot, made from those of its parameter and its field.
    pub fn slot_name(&self, slot: Slot) -> String {
        let name = |index: u32| &self.params[index as usize].name;
        let field = |index: u32, offset| {
            let mut path = self.params[index as usize].ty.path_to(offset);
            path.insert(0, name(index).clone());
            path.join("_")
        };
        match slot {
            Slot::Param(index) if self.scalar_element(slot).is_some() => field(index, 0),
            Slot::Param(index) => name(index).clone(),
            Slot::Bound(index) => self.bound[index as usize].clone(),
            Slot::Length(index) => format!("{}_length", name(index)),
            Slot::Field(index, offset, _) => field(index, offset),
            Slot::Origin(index) => format!("{}_origin", name(index)),
            Slot::Stride(index, axis) => format!("{}_stride_{axis}", name(index)),
            Slot::SharedStart(index) => format!("{}_start", self.shared[index as usize].name),
        }
    }
}

impl Extent {
    /// The extent's value, or `None` on overflow or division by zero.
    pub fn evaluate(&self, slot: &impl Fn(Slot) -> i64) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Param(index) => Some(slot(Slot::Param(*index))),
            Self::Bound(index) => Some(slot(Slot::Bound(*index))),
            Self::Binary(op, left, right) => op.apply(left.evaluate(slot)?, right.evaluate(slot)?),
        }
    }
}
