//! What a parameter or an array holds: a number, or a struct laid out as C would.

use std::sync::Arc;

use crate::Element;
use crate::wire::{wire_enum, wire_struct};

/// The type of a scalar, a field, or an array's element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DataType {
    /// A number of a fixed width.
    Number(Element),
    /// Rust's `usize`, which a kernel sees as an `i64`.
    Usize,
    /// Rust's `isize`.
    Isize,
    /// A byte that is 0 or 1, which a kernel sees as a flag. Only a scalar parameter has this type.
    Bool,
    /// Fields.
    Struct(Arc<Struct>),
}

impl DataType {
    /// The built-in type with this name, in any letter case.
    pub fn from_name(name: &str) -> Option<DataType> {
        let mut others = [Self::Usize, Self::Isize, Self::Bool].into_iter();
        (Element::from_name(name).map(Self::Number))
            .or_else(|| others.find(|other| other.name().eq_ignore_ascii_case(name)))
    }

    /// The name as written.
    pub fn name(&self) -> &str {
        match self {
            Self::Number(element) => element.name(),
            Self::Usize => "usize",
            Self::Isize => "isize",
            Self::Bool => "bool",
            Self::Struct(layout) => &layout.name,
        }
    }

    /// The number that stores it. For a struct that is the widest unsigned one that can be aligned.
    pub fn element(&self) -> Element {
        match self {
            Self::Number(element) => *element,
            Self::Usize | Self::Isize => Element::I64,
            Self::Bool => Element::U8,
            Self::Struct(layout) => match layout.align {
                1 => Element::U8,
                2 => Element::U16,
                4 => Element::U32,
                _ => Element::U64,
            },
        }
    }

    /// The number that it starts with.
    pub fn first_element(&self) -> Element {
        match self {
            Self::Struct(layout) => layout.fields[0].ty.first_element(),
            _ => self.element(),
        }
    }

    /// Whether any number in it passes a test.
    pub fn holds(&self, test: &impl Fn(Element) -> bool) -> bool {
        match self {
            Self::Struct(layout) => layout.fields.iter().any(|field| field.ty.holds(test)),
            _ => test(self.element()),
        }
    }

    /// The layout, if this is a struct.
    pub fn as_struct(&self) -> Option<&Arc<Struct>> {
        match self {
            Self::Struct(layout) => Some(layout),
            _ => None,
        }
    }

    /// Whether a scalar of this type can be part of an extent.
    pub fn is_integer(&self) -> bool {
        !matches!(self, Self::Bool | Self::Struct(_)) && !self.element().is_float()
    }

    /// Size in bytes, which is a multiple of the alignment and not zero.
    pub fn size(&self) -> u32 {
        match self {
            Self::Struct(layout) => layout.size,
            _ => self.element().size(),
        }
    }

    /// Alignment in bytes.
    pub fn align(&self) -> u32 {
        match self {
            Self::Struct(layout) => layout.align,
            _ => self.element().size(),
        }
    }

    /// Each number that it is made of, with its offset, in the order of memory.
    pub fn numbers(&self) -> Vec<(u32, Element)> {
        let Self::Struct(layout) = self else {
            return vec![(0, self.element())];
        };
        let mut numbers = Vec::new();
        for field in &layout.fields {
            let (inner, size) = (field.ty.numbers(), field.ty.size());
            for start in (field.offset..field.offset + field.size()).step_by(size as usize) {
                numbers.extend(inner.iter().map(|&(at, element)| (start + at, element)));
            }
        }
        numbers
    }

    /// The way to the number at an offset, as the names of fields and the indices into them.
    pub fn path_to(&self, offset: u32) -> Vec<String> {
        let fields = self.as_struct().map_or(&[][..], |layout| &layout.fields);
        let Some(field) = fields.iter().rfind(|field| field.offset <= offset) else {
            return Vec::new();
        };
        let (within, size) = (offset - field.offset, field.ty.size());
        let mut path = vec![field.name.clone()];
        path.extend((!field.extents.is_empty()).then(|| (within / size).to_string()));
        path.extend(field.ty.path_to(within % size));
        path
    }

    fn depth(&self) -> u32 {
        self.as_struct().map_or(0, |layout| layout.depth)
    }
}

impl From<Element> for DataType {
    fn from(element: Element) -> Self {
        Self::Number(element)
    }
}

/// A `#[repr(C)]` struct without padding, so that all its bytes are those of numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Struct {
    /// The name as written.
    pub name: String,
    /// The fields, in the order of memory.
    pub fields: Vec<Field>,
    /// Size in bytes.
    pub size: u32,
    /// Alignment in bytes.
    pub align: u32,
    depth: u32,
}

/// A part of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name as written.
    pub name: String,
    /// Its type, or that of each element.
    pub ty: DataType,
    /// Row-major extents; empty unless it is an array.
    pub extents: Vec<u32>,
    /// Bytes from the start of the struct.
    pub offset: u32,
}

impl Field {
    /// Size in bytes.
    pub fn size(&self) -> u32 {
        (self.extents.iter()).fold(self.ty.size(), |size, &count| size.saturating_mul(count))
    }
}

/// Why fields make no struct.
#[derive(Clone, Debug, PartialEq)]
pub struct LayoutError {
    /// The position of the field at fault, unless it is the whole struct.
    pub field: Option<usize>,
    /// What is wrong.
    pub message: String,
    /// The cure.
    pub help: String,
}

impl Struct {
    /// The size of the largest struct.
    pub const MOST_BYTES: u32 = 1 << 16;
    /// The greatest alignment, which is that of an allocation.
    pub const MOST_ALIGN: u32 = 256;
    /// How deeply structs may nest.
    pub const MOST_DEPTH: u32 = 16;

    /// Lays out fields, given as a name, a type and extents, with an alignment of at least `align`.
    pub fn new(
        name: &str,
        align: u32,
        fields: impl IntoIterator<Item = (String, DataType, Vec<u32>)>,
    ) -> Result<Struct, LayoutError> {
        let mut layout = Struct {
            name: name.into(),
            fields: Vec::new(),
            size: 0,
            align,
            depth: 1,
        };
        for (position, (name, ty, extents)) in fields.into_iter().enumerate() {
            let field = Field {
                name,
                ty,
                extents,
                offset: layout.size,
            };
            layout.add(field).map_err(|(message, help)| LayoutError {
                field: Some(position),
                message,
                help,
            })?;
        }
        let (message, help) = if layout.fields.is_empty() {
            (format!("`{name}` has no fields"), "add one".into())
        } else if !align.is_power_of_two() || align > Self::MOST_ALIGN {
            let help = format!("use a power of two up to {}", Self::MOST_ALIGN);
            (format!("`{name}` cannot be aligned to {align}"), help)
        } else if let gap @ 1.. = padding(layout.size, layout.align) {
            let help = format!("add a last field of {gap} `u8`s, so that every byte has a value");
            (format!("`{name}` would end in padding"), help)
        } else {
            return Ok(layout);
        };
        Err(LayoutError {
            field: None,
            message,
            help,
        })
    }

    /// The field with this name, in any letter case.
    pub fn field(&self, name: &str) -> Option<&Field> {
        let name = name.to_uppercase();
        (self.fields.iter()).find(|field| field.name.to_uppercase() == name)
    }

    fn add(&mut self, field: Field) -> Result<(), (String, String)> {
        let (name, end) = (&field.name, self.size.saturating_add(field.size()));
        let (problem, help) = if self.field(name).is_some() {
            let help = "rename one: letter case means nothing in Forth";
            ("is declared twice".into(), help.into())
        } else if field.ty == DataType::Bool {
            let help = "a kernel could store any byte there: use `u8`";
            ("cannot be a `bool`".into(), help.into())
        } else if field.size() == 0 {
            ("is empty".into(), "remove it".into())
        } else if end > Self::MOST_BYTES {
            let problem = format!("ends past the limit of {} bytes", Self::MOST_BYTES);
            (problem, "pass it as an array of its own".into())
        } else if field.ty.depth() >= Self::MOST_DEPTH {
            let problem = format!("nests structs past the limit of {}", Self::MOST_DEPTH);
            (problem, "flatten some of them".into())
        } else if let gap @ 1.. = padding(self.size, field.ty.align()) {
            let help = format!("put wider fields first, or a field of {gap} `u8`s before this one");
            ("would have padding before it".into(), help)
        } else {
            self.size = end;
            self.align = self.align.max(field.ty.align());
            self.depth = self.depth.max(field.ty.depth() + 1);
            self.fields.push(field);
            return Ok(());
        };
        Err((format!("the field `{name}` {problem}"), help))
    }
}

fn padding(offset: u32, align: u32) -> u32 {
    offset.next_multiple_of(align) - offset
}

wire_enum!(DataType { 0 Number(element), 1 Usize, 2 Isize, 3 Bool, 4 Struct(layout) });
wire_struct!(Struct {
    name,
    fields,
    size,
    align,
    depth
});
wire_struct!(Field {
    name,
    ty,
    extents,
    offset
});

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;

    fn field(name: &str, ty: impl Into<DataType>, extents: &[u32]) -> (String, DataType, Vec<u32>) {
        (name.into(), ty.into(), extents.into())
    }

    #[test]
    fn the_layout_is_that_of_repr_c() {
        #[repr(C)]
        struct Inner(i16, [u8; 2]);
        #[repr(C, align(16))]
        struct Outer(f64, [Inner; 3], [f32; 3]);

        let inner = [field("a", Element::I16, &[]), field("b", Element::U8, &[2])];
        let inner = DataType::Struct(Struct::new("Inner", 1, inner).unwrap().into());
        let fields = [
            field("x", Element::F64, &[]),
            field("y", inner, &[3]),
            field("z", Element::F32, &[3]),
        ];
        let outer = Struct::new("Outer", 16, fields).unwrap();
        assert_eq!(outer.size as usize, size_of::<Outer>());
        assert_eq!(outer.align as usize, align_of::<Outer>());
        assert_eq!(outer.fields[2].offset as usize, offset_of!(Outer, 2));

        let outer = DataType::Struct(outer.into());
        assert_eq!(outer.numbers()[6], (15, Element::U8));
        assert_eq!(outer.path_to(15), ["y", "1", "b", "1"]);
    }

    #[test]
    fn padding_is_refused_where_it_would_be() {
        let (narrow, wide) = (field("a", Element::U8, &[]), field("b", Element::F32, &[]));
        let error = |fields: [_; 2]| Struct::new("S", 1, fields).unwrap_err();
        let between = error([narrow.clone(), wide.clone()]);
        assert_eq!(between.field, Some(1));
        assert!(between.help.contains("3 `u8`s"));
        assert_eq!(error([wide, narrow]).field, None);
    }
}
