//! Writes a kernel's declarations, one to a line.

use std::collections::BTreeSet;

use warpforth_abi::{DataType, Extent, Field, Geometry, Param, ParamKind, Signature, Slot};

use super::text::{join_words, quoted, text_at};
use crate::ir::names::Spelled;
use crate::ir::{Array, Kernel, Space};

pub(super) fn print(kernel: &Kernel) -> String {
    let signature = &kernel.signature;
    let mut lines = vec![format!("kernel {}", quoted(&signature.name))];
    lines.extend(signature.params.iter().map(|each| param(signature, each)));
    lines.extend(signature.shared.iter().map(|array| {
        let (name, sizes) = (quoted(&array.name), extents(signature, &array.extents));
        let (size, align) = (array.element_size, array.align);
        format!("sized {name} {size}[{sizes}] align {align}")
    }));
    let arrays = kernel.arrays.iter().zip(array_names(kernel));
    lines.extend(arrays.map(|(each, name)| array(signature, each, &name)));
    for row in kernel.table_data.chunks(32) {
        let digits: String = row.iter().map(|byte| format!("{byte:02x}")).collect();
        lines.push(format!("data {digits}"));
    }
    match &signature.geometry {
        Geometry::Threads(sizes) => lines.push(format!("threads {}", extents(signature, sizes))),
        Geometry::Grid { grid, block } => {
            if !grid.is_empty() {
                lines.push(format!("grid {}", extents(signature, grid)));
            }
            lines.extend(block.map(|[x, y, z]| format!("block {x}, {y}, {z}")));
        }
    }
    if kernel.target != 0 {
        lines.push(format!("target {}", kernel.target));
    }
    lines.extend(kernel.min_blocks.map(|count| format!("min-blocks {count}")));
    lines.join("\n") + "\n"
}

/// The arrays' names as they are written, made distinct.
pub(super) fn array_names(kernel: &Kernel) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let distinct = |(id, array): (usize, &Array)| {
        let mut name = array.name.clone();
        while !taken.insert(name.clone()) {
            name = format!("{name}.{id}");
        }
        quoted(&name)
    };
    kernel.arrays.iter().enumerate().map(distinct).collect()
}

/// A slot's name. Its parameter's stands for a length, which has another sigil.
pub(super) fn slot_name(signature: &Signature, slot: Slot) -> String {
    quoted(match slot {
        Slot::Bound(index) => text_at(&signature.bound, index),
        Slot::Param(index) | Slot::Length(index) => signature
            .params
            .get(index as usize)
            .map_or("?", |param| &param.name),
        _ => return quoted(&signature.slot_name(slot)),
    })
}

fn param(signature: &Signature, param: &Param) -> String {
    let kind = match &param.kind {
        ParamKind::Scalar => String::new(),
        ParamKind::Reduce(op) => format!(" reduce {}", op.spelling()),
        ParamKind::Array {
            extents: sizes,
            mode,
            optional,
            strided,
        } => {
            let strided = if *strided { " strided" } else { "" };
            let optional = if *optional { " optional" } else { "" };
            format!(
                "[{}] {}{optional}{strided}",
                extents(signature, sizes),
                mode.spelling()
            )
        }
        ParamKind::Table(mode) => format!("[][] {}", mode.spelling()),
    };
    format!(
        "param {} {}{kind}",
        quoted(&param.name),
        data_type(&param.ty)
    )
}

/// A struct is written out in place, as in `struct Pair 4 (key u32, values f32[3])`.
fn data_type(ty: &DataType) -> String {
    let DataType::Struct(layout) = ty else {
        return ty.name().into();
    };
    let field = |field: &Field| {
        let start = format!("{} {}", quoted(&field.name), data_type(&field.ty));
        match field.extents.is_empty() {
            true => start,
            false => format!("{start}{:?}", field.extents),
        }
    };
    let fields: Vec<String> = layout.fields.iter().map(field).collect();
    let (name, align) = (quoted(&layout.name), layout.align);
    format!("struct {name} {align} ({})", fields.join(", "))
}

fn array(signature: &Signature, array: &Array, name: &str) -> String {
    let (space, element) = (array.space.spelling(), array.element.name());
    let mut words = vec![format!("array {name} {space} {element}")];
    if let Some(index) = array.param {
        words.push(format!(
            "param {}",
            slot_name(signature, Slot::Param(index))
        ));
    }
    if array.space != Space::Global {
        words.push(format!("offset {} bytes {}", array.offset, array.bytes));
    }
    if array.align != array.element.size() {
        words.push(format!("align {}", array.align));
    }
    words.extend(array.struct_size.map(|size| format!("struct {size}")));
    if array.writable {
        words.push("writable".into());
    }
    join_words(words)
}

fn extents(signature: &Signature, sizes: &[Extent]) -> String {
    sizes
        .iter()
        .map(|size| extent(signature, size))
        .collect::<Vec<_>>()
        .join(", ")
}

fn extent(signature: &Signature, size: &Extent) -> String {
    match size {
        Extent::Number(number) => number.to_string(),
        Extent::Param(index) => slot_name(signature, Slot::Param(*index)),
        Extent::Bound(index) => slot_name(signature, Slot::Bound(*index)),
        Extent::Binary(op, left, right) => {
            format!(
                "({} {} {})",
                extent(signature, left),
                op.spelling(),
                extent(signature, right)
            )
        }
    }
}
