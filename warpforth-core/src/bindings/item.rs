//! One kernel's function and module.

use std::fmt::Write;

use warpforth_abi::{DataType, Extent, Mode, Param, ParamKind, Signature, Wire};

use super::{TypePaths, docs, names};
use crate::overrides::combinations;
use crate::ptx::entry_signature;
use crate::{Constant, Kernel, Native, TypeParam};

/// The deepest rows that `warpforth::Row` knows.
const MOST_ROW_AXES: usize = 3;

/// A kernel as Rust will see it.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    /// A Rust identifier.
    pub name: &'a str,
    /// As Rust writes it; empty for a private kernel.
    pub visibility: &'a str,
    /// Plain text for the rustdoc.
    pub comment: &'a str,
    /// The parameters, with the first of each list of types.
    pub signature: &'a Signature,
    /// Its `types`.
    pub types: &'a [TypeParam],
    /// How to name its structs.
    pub paths: &'a TypePaths,
    /// The code for each combination of types. Without any the function still checks types, but
    /// every launch is an error.
    pub instances: &'a [Kernel],
}

impl Binding<'_> {
    /// The function that checks the arguments' types and returns a `Launch`.
    pub fn function(&self) -> String {
        let Binding {
            name,
            visibility,
            signature,
            ..
        } = self;
        let identifiers =
            names::distinct_identifiers(signature.params.iter().map(|p| p.name.as_str()));
        let doc = docs::function(self.comment, signature, &identifiers);
        let (mut generics, mut instance) = (String::new(), String::from("0"));
        for (generic, ty) in self.types.iter().zip(self.type_names()) {
            let _ = write!(generics, ", {ty}: {name}::{ty}");
            instance = format!("({instance}) * {} + {ty}::INDEX", generic.choices.len());
        }
        let kernel = match self.types {
            [] => format!("{name}::KERNEL"),
            _ => format!("{name}::KERNELS[{instance}]"),
        };

        let (mut params, mut args) = (String::new(), String::new());
        for (index, (param, identifier)) in signature.params.iter().zip(&identifiers).enumerate() {
            let mut element = self.element_type(index);
            if let Some(row) = row_type(param, &element) {
                let any = format!("Row{index}");
                let _ = write!(generics, ", {any}: ::warpforth::Row<{element}, {row}>");
                element = any;
            }
            let (ty, constructor) = passing(param, &element);
            let call = match (&param.kind, &param.ty) {
                (ParamKind::Scalar, DataType::Usize | DataType::Isize | DataType::Bool) => {
                    format!(
                        "scalar({identifier} as {})",
                        self.paths.rust_type(&param.element().into())
                    )
                }
                _ => format!("{constructor}::<{element}>({identifier})"),
            };
            let _ = writeln!(params, "    {identifier}: {ty},");
            let _ = writeln!(args, "        ::warpforth::__private::Arg::{call},");
        }
        // The number of parameters and their names are the kernel's, not clippy's to judge.
        format!(
            "{doc}\
             #[allow(clippy::all, clippy::pedantic)]\n\
             {visibility} fn {name}<'a{generics}>(\n{params}) -> ::warpforth::Launch<'a> {{\n    \
                 {kernel}.call([\n{args}    ])\n\
             }}\n"
        )
    }

    /// The module that holds the code. A generic kernel has one in it for each instance.
    pub fn module(&self) -> String {
        let Binding {
            name, visibility, ..
        } = self;
        let items = match self.types {
            [] => self.code(self.instances.first()),
            _ => self.generic_items(),
        };
        format!(
            "#[doc = \"The compiled code of the kernel of the same name.\"]\n\
             #[allow(clippy::all, clippy::pedantic)]\n\
             {visibility} mod {name} {{\n{items}}}\n"
        )
    }

    /// A number keeps two that would be alike apart.
    fn type_names(&self) -> Vec<String> {
        let mut taken: Vec<String> = Vec::new();
        for generic in self.types {
            let name = names::type_name(&generic.name);
            taken.push(if taken.contains(&name) {
                format!("{name}{}", taken.len())
            } else {
                name
            });
        }
        taken
    }

    fn element_type(&self, param: usize) -> String {
        match self
            .types
            .iter()
            .position(|generic| generic.params.contains(&param))
        {
            Some(generic) => self.type_names().swap_remove(generic),
            None => self.paths.rust_type(&self.signature.params[param].ty),
        }
    }

    fn generic_items(&self) -> String {
        let (mut items, kernel) = (String::new(), self.name.trim_start_matches("r#"));
        for (generic, name) in self.types.iter().zip(self.type_names()) {
            let list = Vec::from_iter(generic.choices.iter().map(|it| it.name())).join(", ");
            let message = format!("`{kernel}` is not compiled for `{{Self}}`");
            let note = format!(
                "`{name}` is one of {list}: convert the data, or add to the kernel's `types`"
            );
            let _ = writeln!(
                items,
                "#[doc = \"The types that the kernel is compiled for: {list}.\"]\n\
                 #[diagnostic::on_unimplemented(message = {message:?}, note = {note:?})]\n\
                 pub trait {name}: ::warpforth::Number {{\n\
                     #[doc(hidden)]\nconst INDEX: ::core::primitive::usize;\n\
                 }}"
            );
            for (index, &choice) in generic.choices.iter().enumerate() {
                let ty = self.paths.rust_type(&choice.into());
                let index = format!("const INDEX: ::core::primitive::usize = {index};");
                let _ = writeln!(items, "impl {name} for {ty} {{ {index} }}");
            }
        }
        let mut kernels = Vec::new();
        let choices = combinations(self.types.iter().map(|generic| &generic.choices));
        for (index, choice) in choices.iter().enumerate() {
            let name = Vec::from_iter(choice.iter().map(|it| it.name())).join("_");
            let (doc, code) = (
                "The code for these types.",
                self.code(self.instances.get(index)),
            );
            let _ = writeln!(items, "#[doc = {doc:?}]\npub mod {name} {{\n{code}}}");
            kernels.push(format!("&self::{name}::KERNEL"));
        }
        let is_common = |each: &&(String, Constant)| {
            !matches!(each.1, Constant::Type(_))
                && (self.instances.iter()).all(|other| other.declaration.constants.contains(each))
        };
        let first = self
            .instances
            .iter()
            .take(1)
            .flat_map(|it| &it.declaration.constants);
        let (constants, kernels) = (self.constants(first.filter(is_common)), kernels.join(", "));
        format!(
            "{items}{constants}#[doc(hidden)]\n\
             pub(super) static KERNELS: &[&::warpforth::__private::Kernel] = &[{kernels}];\n"
        )
    }

    fn constants<'c>(&self, constants: impl Iterator<Item = &'c (String, Constant)>) -> String {
        let mut taken =
            Vec::from(["PTX", "SIGNATURE", "SPIRV", "KERNEL", "KERNELS"].map(String::from));
        let mut items = String::new();
        for (name, value) in constants {
            let mut name = match value {
                Constant::Type(_) => names::type_name(name),
                _ => names::identifier(name)
                    .trim_start_matches("r#")
                    .to_uppercase(),
            };
            while taken.contains(&name) {
                name.push('_');
            }
            let number = |ty: &str, value: String| {
                format!("const {name}: ::core::primitive::{ty} = {value}")
            };
            let item = match *value {
                Constant::Type(element) => {
                    format!("type {name} = {}", self.paths.rust_type(&element.into()))
                }
                // So that it can be the length of an array, on any host.
                Constant::Integer(value @ 0..=0xFFFF_FFFF) => number("usize", value.to_string()),
                Constant::Integer(value) => number("i64", value.to_string()),
                Constant::F32(value) => number(
                    "f32",
                    format!("::core::primitive::f32::from_bits({})", value.to_bits()),
                ),
                Constant::F64(value) => number(
                    "f64",
                    format!("::core::primitive::f64::from_bits({})", value.to_bits()),
                ),
            };
            let _ = writeln!(items, "#[doc = \"A constant of the kernel.\"]\npub {item};");
            taken.push(name);
        }
        items
    }

    /// A module for each of an instance's other variants, and the call that tells it of them.
    fn variants(&self, kernel: &Kernel) -> (String, String) {
        if kernel.variant.is_empty() {
            return Default::default();
        }
        let (mut items, mut others) = (String::new(), String::new());
        for (index, other) in kernel.other_variants.iter().enumerate() {
            let code = self.code(Some(other));
            let _ = writeln!(
                items,
                "#[allow(dead_code, unreachable_pub)]\nmod __variant{index} {{\n{code}}}"
            );
            let _ = write!(others, "&__variant{index}::KERNEL, ");
        }
        (
            items,
            format!(".variant(&{:?}, &[{others}])", kernel.variant),
        )
    }

    /// The items of one instance.
    fn code(&self, kernel: Option<&Kernel>) -> String {
        let constants = self.constants(kernel.iter().flat_map(|it| &it.declaration.constants));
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
                format!(
                    "use ::warpforth::__private::lanes;\nmod __native {{\nuse super::lanes;\n{code}}}"
                ),
                format!(
                    ".with_native(b\"{}\", __native::ENTRIES)",
                    info.encode().escape_ascii()
                ),
            ),
            Some(Err(why)) => (String::new(), format!(".interpreted({why:?})")),
            None => Default::default(),
        };
        let (variant_items, variant) = kernel.map_or_else(Default::default, |it| self.variants(it));
        format!(
            r#"{constants}{variant_items}
    #[doc = "The PTX module, with the entry that other languages can launch."]
    pub const PTX: &::core::primitive::str = {ptx:?};
    #[doc = "That entry, as a C declaration."]
    pub const SIGNATURE: &::core::primitive::str = {signature:?};
    {spirv_item}
    {native_item}
    // SAFETY: these come from one run of the compiler that is released with the runtime.
    #[doc(hidden)]
    pub(super) static KERNEL: ::warpforth::__private::Kernel =
        unsafe {{ ::warpforth::__private::Kernel::embedded(PTX, b"{info}", {spirv}){native}{variant} }};
"#
        )
    }
}

fn spirv_item(words: &[u32]) -> String {
    let doc = "The SPIR-V module; empty if the kernel cannot run on Vulkan.";
    format!("#[doc = {doc:?}]\n    pub const SPIRV: &[::core::primitive::u32] = &{words:?};")
}

/// A parameter's Rust type, and the constructor of `Arg` that takes it.
fn passing(param: &Param, element: &str) -> (String, &'static str) {
    let any = |bound| format!("(impl ::warpforth::{bound}<{element}> + ?::core::marker::Sized)");
    let optional = |bound| format!("impl ::warpforth::{bound}<'a, {element}>");
    let table = |ty| format!("::warpforth::{ty}<'_, {element}>");
    match param.kind {
        ParamKind::Scalar => (element.into(), "scalar"),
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

/// The Rust array that the constant extents at the end of a parameter's make, but for its first.
fn row_type(param: &Param, element: &str) -> Option<String> {
    let last_first = param.extents().iter().skip(1).rev().take(MOST_ROW_AXES);
    let counts = last_first.map_while(|extent| match extent {
        Extent::Number(count) => u32::try_from(*count).ok(),
        _ => None,
    });
    let row = counts.fold(element.to_owned(), |inner, count| {
        format!("[{inner}; {count}]")
    });
    (row != element).then_some(row)
}
