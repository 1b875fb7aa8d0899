//! One kernel's function and module.

use warpforth_abi::{Element, Mode, Param, ParamKind, Wire};

use super::{docs, names};
use crate::ptx::entry_signature;
use crate::{Kernel, Native};

/// A kernel as Rust will see it.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    /// A Rust identifier.
    pub name: &'a str,
    /// As Rust writes it; empty for a private kernel.
    pub visibility: &'a str,
    /// Plain text for the rustdoc.
    pub comment: &'a str,
    /// The parameters, whose extents do not matter here.
    pub params: &'a [Param],
    /// The code. Without it the function still checks types, but every launch is an error.
    pub kernel: Option<&'a Kernel>,
}

impl Binding<'_> {
    /// The function that checks the arguments' types and returns a `Launch`.
    pub fn function(&self) -> String {
        let Binding {
            name, visibility, ..
        } = self;
        let identifiers = names::distinct_identifiers(self.params.iter().map(|p| p.name.as_str()));
        let doc = docs::function(self.comment, self.params, &identifiers);
        let (mut params, mut args) = (String::new(), String::new());
        for (param, identifier) in self.params.iter().zip(&identifiers) {
            let (ty, constructor) = passing(param);
            let element = element_type(param.element());
            params += &format!("    {identifier}: {ty},\n");
            args += &format!(
                "        ::warpforth::__private::Arg::{constructor}::<{element}>({identifier}),\n"
            );
        }
        // The number of parameters and their names are the kernel's, not clippy's to judge.
        format!(
            "#[doc = {doc:?}]\n\
             #[allow(clippy::all, clippy::pedantic)]\n\
             {visibility} fn {name}<'a>(\n{params}) -> ::warpforth::Launch<'a> {{\n    \
                 {name}::KERNEL.call([\n{args}    ])\n\
             }}\n"
        )
    }

    /// The module that holds the code.
    pub fn module(&self) -> String {
        let Binding {
            name,
            visibility,
            kernel,
            ..
        } = self;
        let ptx = kernel.map_or("", |kernel| &kernel.ptx);
        let signature = kernel.map_or_else(String::new, |k| entry_signature(&k.info.signature));
        let info = kernel.map_or_else(Vec::new, |kernel| kernel.info.encode());
        let info = info.escape_ascii();
        let (spirv_item, spirv) = match cfg!(feature = "spirv") {
            true => (spirv_item(kernel.map_or(&[], |k| &k.spirv)), "SPIRV"),
            false => (String::new(), "&[]"),
        };
        let (native_item, native) = match kernel.map(|kernel| &kernel.native) {
            Some(Ok(Native { code, info })) => (
                format!("mod native {{\nuse ::warpforth::__private::lanes;\n{code}}}"),
                format!(
                    ".with_native(b\"{}\", native::ENTRIES)",
                    info.encode().escape_ascii()
                ),
            ),
            Some(Err(why)) => (String::new(), format!(".interpreted({why:?})")),
            None => Default::default(),
        };
        format!(
            r#"#[doc = "The compiled code of the kernel of the same name."]
#[allow(clippy::all, clippy::pedantic)]
{visibility} mod {name} {{
    #[doc = "The PTX module, with the entry that other languages can launch."]
    pub const PTX: &::core::primitive::str = {ptx:?};
    #[doc = "That entry, as a C declaration."]
    pub const SIGNATURE: &::core::primitive::str = {signature:?};
    {spirv_item}
    {native_item}
    // SAFETY: these come from one run of the compiler that is released with the runtime.
    #[doc(hidden)]
    pub(super) static KERNEL: ::warpforth::__private::Kernel =
        unsafe {{ ::warpforth::__private::Kernel::embedded(PTX, b"{info}", {spirv}){native} }};
}}
"#
        )
    }
}

fn spirv_item(words: &[u32]) -> String {
    let doc = "The SPIR-V module; empty if the kernel cannot run on Vulkan.";
    format!("#[doc = {doc:?}]\n    pub const SPIRV: &[::core::primitive::u32] = &{words:?};")
}

/// A parameter's Rust type, and the constructor of `Arg` that takes it.
fn passing(param: &Param) -> (String, &'static str) {
    let element = element_type(param.element());
    let any = |bound| format!("(impl ::warpforth::{bound}<{element}> + ?::core::marker::Sized)");
    let optional = |bound| format!("impl ::warpforth::{bound}<'a, {element}>");
    let table = |ty| format!("::warpforth::{ty}<'_, {element}>");
    match param.kind {
        ParamKind::Scalar => (element.clone(), "scalar"),
        ParamKind::Reduce(_) => (format!("&'a mut {}", any("Accumulator")), "reduce"),
        ParamKind::Array {
            mode,
            optional: may_be_absent,
            ..
        } => match (mode, may_be_absent) {
            (Mode::In, false) => (format!("&'a {}", any("Array")), "array"),
            (_, false) => (format!("&'a mut {}", any("ArrayMut")), "array_mut"),
            (Mode::In, true) => (optional("Optional"), "optional"),
            (_, true) => (optional("OptionalMut"), "optional_mut"),
        },
        ParamKind::Table(Mode::In) => (format!("&'a {}", table("Table")), "table"),
        ParamKind::Table(_) => (format!("&'a mut {}", table("TableMut")), "table_mut"),
    }
}

/// The type by a path that no item of the user's can hide.
fn element_type(element: Element) -> String {
    match element {
        Element::F16 | Element::Bf16 | Element::F8E4M3 | Element::F8E5M2 => {
            format!("::warpforth::{}", element.name())
        }
        _ => format!("::core::primitive::{}", element.name()),
    }
}
