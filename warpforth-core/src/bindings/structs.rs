//! The Rust types of structs, and the checks that Rust lays them out as the kernel does.

use std::collections::BTreeMap;
use std::fmt::Write;

use warpforth_abi::{DataType, Element, Field, Struct};

use super::names::{distinct_identifiers, identifier, is_identifier, type_name};
use crate::DeclaredStruct;

/// How Rust names each struct, by its name in Forth.
#[derive(Clone, Debug, Default)]
pub struct TypePaths(BTreeMap<String, String>);

impl TypePaths {
    /// The paths of these structs, from a module that is `depth` below the one that defines them.
    pub fn of(structs: &[DeclaredStruct], depth: usize) -> TypePaths {
        let mut paths = TypePaths::default();
        for declared in structs {
            let name = &declared.layout.name;
            paths.insert(
                name,
                match &declared.existing {
                    Some(existing) => existing.path.clone(),
                    None => "super::".repeat(depth) + &type_name(name),
                },
            );
        }
        paths
    }

    /// Sets a struct's path, which must be valid Rust.
    pub fn insert(&mut self, name: &str, path: String) {
        self.0.insert(name.to_owned(), path);
    }

    /// A type, by a path that no item of the user's can hide unless it is a struct's.
    pub fn rust_type(&self, ty: &DataType) -> String {
        match ty {
            DataType::Struct(layout) => {
                let known = self.0.get(&layout.name).cloned();
                known.unwrap_or_else(|| type_name(&layout.name))
            }
            DataType::Number(Element::F16 | Element::Bf16 | Element::F8E4M3 | Element::F8E5M2) => {
                format!("::warpforth::{}", ty.name())
            }
            _ => format!("::core::primitive::{}", ty.name()),
        }
    }

    /// A field's type.
    pub fn field_type(&self, field: &Field) -> String {
        let extents = field.extents.iter().rev();
        extents.fold(self.rust_type(&field.ty), |inner, count| {
            format!("[{inner}; {count}]")
        })
    }

    /// What lets arrays hold a struct that is defined beside its kernels. It is sound only together
    /// with the struct's [`checks`](Self::checks).
    pub fn plain_data(&self, layout: &Struct, traits: &[&str]) -> String {
        let path = self.path(layout);
        // SAFETY: the checks show that the fields are plain data, and that they fill the struct.
        let implement =
            |name| format!("unsafe impl ::warpforth::bytemuck::{name} for {path} {{}}\n");
        traits.iter().map(implement).collect()
    }

    /// An item that compiles only if the Rust type has the struct's layout. `fields` are their Rust
    /// names, or none if they are out of sight.
    pub fn checks(&self, layout: &Struct, fields: &[String]) -> String {
        let (
            path,
            Struct {
                name, size, align, ..
            },
        ) = (self.path(layout), layout);
        let mut code = String::from("#[allow(clippy::all, clippy::pedantic)]\nconst _: () = {\n");
        let _ = writeln!(code, "::warpforth::__private::is_element::<{path}>();");
        let mut require = |condition: String, problem: String| {
            let message = format!("the layout of `{name}` does not match `{path}`: {problem}");
            let _ = writeln!(code, "::core::assert!({condition}, \"{{}}\", {message:?});");
        };
        for (field, member) in layout.fields.iter().zip(fields) {
            let (offset, help) = (field.offset, "restate every field, in the same order");
            require(
                format!("::core::mem::offset_of!({path}, {member}) == {offset}"),
                format!(
                    "the kernel has `{member}` at byte {offset}\nhelp: {help}, of a `#[repr(C)]` type"
                ),
            );
        }
        require(
            format!("::core::mem::size_of::<{path}>() == {size}"),
            format!("the kernel's has {size} bytes\nhelp: restate every field, and any alignment"),
        );
        require(
            format!("::core::mem::align_of::<{path}>() >= {align}"),
            format!(
                "the kernel's is aligned to {align} bytes\nhelp: restate it with narrower fields"
            ),
        );
        for (field, member) in layout.fields.iter().zip(fields) {
            let check = format!(
                "::warpforth::__private::is_restated::<{}, _>",
                self.field_type(field)
            );
            let _ = writeln!(code, "let _ = |value: &{path}| {check}(&value.{member});");
        }
        code + "};\n"
    }

    /// The items of a struct that Forth text declares.
    pub(super) fn items(&self, declared: &DeclaredStruct) -> String {
        let layout = &declared.layout;
        if declared.existing.is_some() {
            return self.checks_of(declared);
        }
        let (name, align, fields) = (self.path(layout), layout.align, field_names(declared));
        let mut code = format!(
            "#[doc = \"A struct that kernels share with Rust.\"]\n\
             #[derive(Clone, Copy, Debug, PartialEq)]\n\
             #[repr(C, align({align}))]\n\
             #[allow(clippy::all, clippy::pedantic)]\n\
             pub struct {name} {{\n"
        );
        for (field, member) in layout.fields.iter().zip(&fields) {
            let (offset, ty) = (field.offset, self.field_type(field));
            let _ = writeln!(
                code,
                "    #[doc = \"At byte {offset}.\"]\n    pub {member}: {ty},"
            );
        }
        let _ = writeln!(
            code,
            "}}\nimpl ::core::default::Default for {name} {{\n    \
                 fn default() -> Self {{ ::warpforth::bytemuck::Zeroable::zeroed() }}\n\
             }}"
        );
        code + &self.plain_data(layout, &["Zeroable", "Pod"]) + &self.checks(layout, &fields)
    }

    /// The checks of a struct that Forth text declares, and some Rust defines.
    pub fn checks_of(&self, declared: &DeclaredStruct) -> String {
        match &declared.existing {
            Some(existing) if existing.is_opaque => self.checks(&declared.layout, &[]),
            _ => self.checks(&declared.layout, &field_names(declared)),
        }
    }

    fn path(&self, layout: &Struct) -> String {
        self.rust_type(&DataType::Struct(layout.clone().into()))
    }
}

fn field_names(declared: &DeclaredStruct) -> Vec<String> {
    let names = declared
        .layout
        .fields
        .iter()
        .map(|field| field.name.as_str());
    let is_kept = |name: &str| {
        is_identifier(name) && (declared.existing.is_some() || !name.contains(char::is_uppercase))
    };
    match declared.existing.is_some() || names.clone().all(is_kept) {
        true => names
            .map(|name| {
                if is_kept(name) {
                    name.into()
                } else {
                    identifier(name)
                }
            })
            .collect(),
        false => distinct_identifiers(names),
    }
}
