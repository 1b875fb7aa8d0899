//! Gives kernels their Rust names, and their places among the modules that folders become.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use super::names::{identifier, type_name};
use super::{Binding, TypePaths};
use crate::diagnostic::quote;
use crate::{Declaration, DeclaredStruct, Diagnostic, Kernel, Report, Span};

/// A module of kernels and of other modules. It displays as its items' Rust code.
#[derive(Clone, Debug, Default)]
pub struct ModuleTree {
    items: BTreeMap<String, Item>,
    /// The origin and the code of each struct. All stand in the outermost module, so that the files
    /// which include one have one type for it.
    structs: BTreeMap<String, (String, String)>,
}

#[derive(Clone, Debug)]
enum Item {
    Kernel { origin: String, code: String },
    Folder(ModuleTree),
}

impl ModuleTree {
    /// Adds a kernel to the module for `folders`, as `name` if that is given. If its name is
    /// taken, the error goes into the report of its source.
    ///
    /// A declaration without `instances` gets a function that cannot be launched.
    pub fn add(
        &mut self,
        folders: &[String],
        name: Option<&str>,
        declaration: &Declaration,
        instances: &[Kernel],
        report: &mut Report,
    ) {
        let name = name.map(str::to_owned);
        let Some(name) = name.or_else(|| default_name(declaration, report)) else {
            let message = "a kernel called `main` takes its file's name, and a string has none";
            let error = Diagnostic::error(declaration.name_span, message);
            return report.add(error.help("rename the kernel, or add `, name = my_kernel`"));
        };
        self.add_structs(&declaration.structs, report);
        let binding = Binding {
            name: &name,
            visibility: "pub",
            comment: &declaration.doc,
            signature: &declaration.signature,
            types: &declaration.types,
            paths: &TypePaths::of(&declaration.structs, folders.len()),
            instances,
        };
        let item = Item::Kernel {
            origin: origin(&declaration.signature.name, declaration.name_span, report),
            code: binding.function() + &binding.module(),
        };
        if let Err(clash) = self.insert(folders, &name, item) {
            let error = Diagnostic::error(declaration.name_span, clash);
            report.add(error.help("rename one of them"));
        }
    }

    /// The name of some kernel or folder in it; empty if it has none.
    pub fn first_name(&self) -> &str {
        self.items.keys().next().map_or("", String::as_str)
    }

    fn add_structs(&mut self, structs: &[DeclaredStruct], report: &mut Report) {
        let paths = TypePaths::of(structs, 0);
        for declared in structs {
            let (name, code) = (type_name(&declared.layout.name), paths.items(declared));
            let new = (
                origin(&declared.layout.name, declared.span, report),
                code.clone(),
            );
            let (first, known) = self.structs.entry(name.clone()).or_insert(new);
            if *known != code {
                let error = Diagnostic::error(declared.span, clash("this struct", first, &name));
                report.add(error.help("give them the same fields, or rename one of them"));
            }
        }
    }

    fn insert(&mut self, folders: &[String], name: &str, item: Item) -> Result<(), String> {
        let mut module = self;
        for folder in folders {
            let key = identifier(folder);
            let empty = Item::Folder(ModuleTree::default());
            match module.items.entry(key.clone()).or_insert(empty) {
                Item::Folder(inner) => module = inner,
                Item::Kernel { origin, .. } => {
                    return Err(clash("this kernel's folder", origin, &key));
                }
            }
        }
        match module.items.get(name) {
            Some(Item::Kernel { origin, .. }) => Err(clash("this kernel", origin, name)),
            Some(Item::Folder(_)) => Err(clash("this kernel", "a folder", name)),
            None => {
                module.items.insert(name.to_owned(), item);
                Ok(())
            }
        }
    }
}

fn clash(claimant: &str, holder: &str, name: &str) -> String {
    format!("{claimant} and {holder} would both be `{name}` in Rust")
}

impl fmt::Display for ModuleTree {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.structs.values()).try_for_each(|(_, code)| out.write_str(code))?;
        self.items.iter().try_for_each(|(name, item)| match item {
            Item::Kernel { code, .. } => out.write_str(code),
            Item::Folder(module) => writeln!(
                out,
                "#[doc = \"The kernels of a folder.\"]\n\
                 #[allow(clippy::module_inception)]\n\
                 pub mod {name} {{\n{module}}}"
            ),
        })
    }
}

/// Whether a kernel is called `main`, as most of the original's are, and so needs another name.
pub fn is_main(declaration: &Declaration) -> bool {
    declaration.signature.name.eq_ignore_ascii_case("main")
}

/// The kernel's name or, for one called `main`, its file's.
fn default_name(declaration: &Declaration, report: &Report) -> Option<String> {
    if !is_main(declaration) {
        return Some(identifier(&declaration.signature.name));
    }
    let source = report.source(declaration.name_span);
    let stem = source.path().and(Path::new(source.name()).file_stem())?;
    Some(identifier(&stem.to_string_lossy()))
}

fn origin(name: &str, span: Span, report: &Report) -> String {
    let (file, line) = (report.source(span).name(), report.position(span).line);
    format!("{} ({file}:{line})", quote(name))
}
