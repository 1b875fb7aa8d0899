//! Turns users' names into text that PTX, which is ASCII throughout, takes as names and no more.

use warpforth_abi::{DataType, Element, Mode, ParamKind, Signature, Slot};

/// Names that PTX, the assembler or our own output gives another meaning. `A7` is undocumented; the
/// assembler takes every other short name, and every other word in its own executable.
const RESERVED: [&str; 6] = [
    "_",
    "A7",
    "WARP_SZ",
    "function_name",
    "inlined_at",
    "vprintf",
];

/// The name of a kernel's public entry: its own, if PTX allows that.
///
/// A hyphen becomes `_`, and any other unusable character `_u` and its code in hexadecimal.
pub fn entry_symbol(name: &str) -> String {
    let mut symbol = String::new();
    for character in name.chars() {
        match character {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => symbol.push(character),
            '-' => symbol.push('_'),
            _ => symbol.push_str(&format!("_u{:x}", u32::from(character))),
        }
    }
    if symbol
        .bytes()
        .next()
        .is_none_or(|first| first.is_ascii_digit())
    {
        symbol.insert(0, '_');
    }
    if RESERVED.contains(&symbol.as_str()) {
        symbol.push_str("_kernel");
    }
    // The assembler keeps names that start with two underscores for itself.
    if symbol.starts_with("__") {
        symbol.insert(0, 'k');
    }
    symbol
}

/// The public entry as a C declaration.
pub fn entry_signature(signature: &Signature) -> String {
    let declare = |slot| {
        let name = entry_symbol(&signature.slot_name(slot));
        let Slot::Param(index) = slot else {
            let element = signature.scalar_element(slot).unwrap_or(Element::I64);
            return format!("{} {name}", c_number(element));
        };
        let param = &signature.params[index as usize];
        let element = match signature.scalar_element(slot) {
            Some(first) if param.ty.as_struct().is_some() => c_number(first).into(),
            _ => c_type(&param.ty),
        };
        let constness = |mode| if mode == Mode::In { "const " } else { "" };
        match param.kind {
            ParamKind::Scalar => format!("{element} {name}"),
            ParamKind::Reduce(_) => format!("{element} *{name}"),
            ParamKind::Array { mode, .. } => format!("{}{element} *{name}", constness(mode)),
            ParamKind::Table(mode) => format!(
                "const struct {{ {}{element} *data; int64_t length; }} *{name}",
                constness(mode)
            ),
        }
    };
    let arguments: Vec<String> = signature.slots().into_iter().map(declare).collect();
    format!(
        "void {}({})",
        entry_symbol(&signature.name),
        arguments.join(", ")
    )
}

fn c_type(ty: &DataType) -> String {
    match ty {
        DataType::Number(element) => c_number(*element).into(),
        DataType::Usize => "size_t".into(),
        DataType::Isize => "ptrdiff_t".into(),
        DataType::Bool => "bool".into(),
        DataType::Struct(layout) => format!("struct {}", entry_symbol(&layout.name)),
    }
}

fn c_number(element: Element) -> &'static str {
    match element {
        Element::I8 => "int8_t",
        Element::U8 => "uint8_t",
        Element::I16 => "int16_t",
        Element::U16 => "uint16_t",
        Element::I32 => "int32_t",
        Element::U32 => "uint32_t",
        Element::I64 => "int64_t",
        Element::U64 => "uint64_t",
        Element::F16 => "__half",
        Element::F8E4M3 => "__nv_fp8_e4m3",
        Element::F8E5M2 => "__nv_fp8_e5m2",
        Element::Bf16 => "__nv_bfloat16",
        Element::F32 => "float",
        Element::F64 => "double",
    }
}

/// Text for a comment or for between quotes: all but plain ASCII is escaped as C's octal bytes.
pub(super) fn escaped(text: &str) -> String {
    let mut plain = String::new();
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\') => plain.push(byte.into()),
            _ => plain.push_str(&format!("\\{byte:03o}")),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_identifiers() {
        for (name, symbol) in [
            ("saxpy", "saxpy"),
            ("row-softmax", "row_softmax"),
            ("2x", "_2x"),
            ("größe", "gr_uf6_udfe"),
            ("a$fast", "a_u24fast"),
            ("WARP_SZ", "WARP_SZ_kernel"),
            ("A7", "A7_kernel"),
            ("__x", "k__x"),
            ("-", "k__kernel"),
        ] {
            assert_eq!(entry_symbol(name), symbol);
        }
    }

    #[test]
    fn text_cannot_leave_its_quotes() {
        assert_eq!(escaped("a\"b\n\\é"), r"a\042b\012\134\303\251");
    }
}
