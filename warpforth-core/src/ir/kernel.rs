//! What a kernel declares, shared by every version of its code.

use warpforth_abi::{DataType, Element, Signature, Slot};

use super::{ArrayId, InlinePtx, Loc, PtxId, Space, TextId, Type};

/// A kernel's declarations, and the tables that its instructions index.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kernel {
    pub signature: Signature,
    pub arrays: Vec<Array>,
    /// The contents of [`Space::Table`].
    pub table_data: Vec<u8>,
    /// The declared floor, as in 80 for `sm_80`; zero if there is none.
    pub target: u32,
    /// How many blocks should fit on a multiprocessor.
    pub min_blocks: Option<u32>,
    pub is_persistent: bool,
    /// The blocks in a cluster, if there are several.
    pub cluster: Option<u32>,
    /// Each thread's registers at the start, if warpgroups then share them out anew.
    pub registers: Option<u32>,
    pub maps: Vec<warpforth_abi::TensorMap>,
    pub products: Vec<super::Product>,
    /// Names of source files, never absolute.
    pub files: Vec<String>,
    /// Never empty: the first is the kernel's own declaration.
    pub locations: Vec<Location>,
    /// Names, messages and printed text.
    pub texts: Vec<String>,
    pub inline_ptx: Vec<InlinePtx>,
}

impl Kernel {
    pub fn array(&self, id: ArrayId) -> &Array {
        &self.arrays[id.0 as usize]
    }

    /// Adds an array, which starts after the others of its space unless that is the global one.
    pub fn add_array(&mut self, array: Array) -> ArrayId {
        let offset = self.next_offset(array.space, array.align);
        self.arrays.push(Array { offset, ..array });
        ArrayId(self.arrays.len() as u32 - 1)
    }

    /// Where a further array would start.
    pub fn next_offset(&self, space: Space, align: u32) -> u32 {
        // Arrays are added in order, so the last ends the block.
        let last = self.arrays.iter().rfind(|array| array.space == space);
        let end = last.map_or(0, |last| last.offset + last.bytes);
        end.next_multiple_of(align)
    }

    pub fn ptx(&self, id: PtxId) -> &InlinePtx {
        &self.inline_ptx[id.0 as usize]
    }

    pub fn location(&self, loc: Loc) -> &Location {
        &self.locations[loc.0 as usize]
    }

    pub fn text(&self, id: TextId) -> &str {
        &self.texts[id.0 as usize]
    }

    /// The type of [`Input::Slot`](super::Input) for a slot.
    pub fn slot_type(&self, slot: Slot) -> Type {
        self.scalar_element(slot).map_or(Type::I64, Type::holding)
    }

    /// The declared type of a slot that is a scalar parameter, or a number in one.
    pub fn scalar_element(&self, slot: Slot) -> Option<Element> {
        self.signature.scalar_element(slot)
    }

    /// The alignment of a space's block of memory, which suits the widest access.
    pub fn space_align(&self, space: Space) -> u32 {
        let arrays = self.arrays.iter().filter(|array| array.space == space);
        arrays.map(|array| array.align).fold(16, u32::max)
    }

    /// The size of the block of memory that holds all arrays of a space other than the global.
    pub fn space_bytes(&self, space: Space) -> u32 {
        let arrays = self.arrays.iter().filter(|array| array.space == space);
        arrays
            .map(|array| array.offset + array.bytes)
            .max()
            .unwrap_or(0)
    }
}

/// Memory that overlaps no other array's, except that global arrays may overlap if the kernel only
/// reads them or is called through its public entry.
///
/// A `T[][]` parameter is two arrays: its entries, and all the arrays that they point to.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub name: String,
    pub space: Space,
    pub element: Element,
    /// The size of each struct, if it holds structs. `element` then says only how they are aligned.
    pub struct_size: Option<u32>,
    /// The parameter whose slot holds the address of the array's first element, if there is one.
    pub param: Option<u32>,
    /// Whether a store to it can pass its checks.
    pub writable: bool,
    /// Where it starts in its space's block of memory; zero for a global array.
    pub offset: u32,
    /// Its size; zero for a global array, and for a shared one that is sized at launch.
    pub bytes: u32,
    /// The alignment of its first element, in bytes.
    pub align: u32,
    /// For a shared array with a swizzle.
    pub tiles: Option<super::TileLayout>,
}

impl Array {
    /// The same array with this type of element.
    pub fn holding(self, ty: &DataType) -> Array {
        Array {
            element: ty.element(),
            struct_size: ty.as_struct().map(|layout| layout.size),
            align: self.align.max(ty.align()),
            ..self
        }
    }

    /// The distance between elements.
    pub fn element_size(&self) -> u32 {
        self.struct_size.unwrap_or(self.element.size())
    }

    /// The array that a parameter points to or, without one, those that a table's entries do.
    pub fn global(name: &str, element: Element, param: Option<u32>, writable: bool) -> Array {
        Array {
            param,
            writable,
            ..Array::local(name, Space::Global, element, 0, element.size())
        }
    }

    /// An array of the kernel's own, which [`Kernel::add_array`] gives its offset.
    pub fn local(name: &str, space: Space, element: Element, bytes: u32, align: u32) -> Array {
        Array {
            name: name.into(),
            space,
            element,
            struct_size: None,
            param: None,
            writable: space != Space::Table,
            offset: 0,
            bytes,
            align,
            tiles: None,
        }
    }
}

/// A word in the user's source, and the calls that it was inlined through.
#[derive(Clone, Debug, Default)]
pub(crate) struct Location {
    /// An index into [`Kernel::files`].
    pub file: u32,
    /// The word's bytes in the file's text.
    pub bytes: std::ops::Range<u32>,
    pub line: u32,
    pub column: u32,
    /// The name of the definition that holds the word; `None` in the body.
    pub definition: Option<TextId>,
    /// The call of that definition.
    pub caller: Option<Loc>,
}
