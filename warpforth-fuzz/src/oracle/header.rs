//! Reads a kernel's directives, in the forms that the generator writes.

use super::{Element, Step, malformed};

#[derive(Debug)]
pub(crate) struct Header {
    pub declarations: Vec<Declaration>,
    /// Names in extents that nothing declares.
    pub bound: Vec<String>,
    /// The extents of `threads`; empty for a `grid` kernel.
    pub threads: Vec<String>,
    pub block: Option<[i64; 3]>,
    pub float: Element,
    pub math: Math,
}

#[derive(Debug)]
pub(crate) struct Declaration {
    pub name: String,
    pub element: Element,
    pub role: Role,
    /// Each is a sum of products. A `T[]` has its own name here, which names its length.
    pub extents: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    Scalar,
    Reduce(String),
    In,
    Out,
    InOut,
    /// A `T[][]` that is only read.
    Rows,
    Shared,
    Private,
    Table(Vec<i64>),
}

impl Header {
    pub fn read(source: &str) -> Step<Header> {
        let mut header = Header {
            declarations: Vec::new(),
            bound: Vec::new(),
            threads: Vec::new(),
            block: None,
            float: Element::Float(8),
            math: Math::Strict,
        };
        for directive in source.lines().filter_map(|line| line.strip_prefix("\\!")) {
            let words: Vec<&str> = directive.split_whitespace().collect();
            if header.directive(&words).is_none() {
                return malformed(format!("cannot read the directive `{directive}`"));
            }
        }
        Ok(header)
    }

    fn directive(&mut self, words: &[&str]) -> Option<()> {
        match *words {
            ["kernel" | "allow" | "stack", ..] => {}
            ["float", width] => self.float = Element::named(width)?,
            ["math", "strict"] => self.math = Math::Strict,
            ["math", "contract"] => self.math = Math::Contract,
            ["threads", extents] => self.threads = extents.split(',').map(String::from).collect(),
            ["block", sizes] => {
                let mut sizes = sizes
                    .split(',')
                    .chain(["1", "1"])
                    .map(|size| size.parse().ok());
                self.block = Some([sizes.next()??, sizes.next()??, sizes.next()??]);
            }
            ["param", name, ty] if !ty.ends_with(']') => self.declare(name, ty, Role::Scalar)?,
            ["param", name, ty, "reduce", op] => self.declare(name, ty, Role::Reduce(op.into()))?,
            ["param", name, ty, "in"] if ty.ends_with("[][]") => {
                self.declare(name, ty.strip_suffix("[]")?, Role::Rows)?;
            }
            ["param", name, ty, "in"] => self.declare(name, ty, Role::In)?,
            ["param", name, ty, "out"] => self.declare(name, ty, Role::Out)?,
            ["param", name, ty] => self.declare(name, ty, Role::InOut)?,
            ["shared", name, ty] => self.declare(name, ty, Role::Shared)?,
            ["private", name, ty] => self.declare(name, ty, Role::Private)?,
            ["table", name, ty, ref items @ ..] => {
                let numbers: Option<_> = items.iter().map(|item| item.parse().ok()).collect();
                self.declare(
                    name,
                    &format!("{ty}[{}]", items.len()),
                    Role::Table(numbers?),
                )?;
            }
            _ => return None,
        }
        Some(())
    }

    fn declare(&mut self, name: &str, ty: &str, role: Role) -> Option<()> {
        let (element, extents) = match ty.strip_suffix(']').and_then(|ty| ty.split_once('[')) {
            None => (ty, Vec::new()),
            Some((element, "")) => (element, vec![name.into()]),
            Some((element, extents)) => {
                let is_declared = self.declarations.iter().any(|other| other.name == extents);
                if extents.chars().all(char::is_alphabetic) && !is_declared {
                    self.bound.push(extents.into());
                }
                (element, extents.split(',').map(String::from).collect())
            }
        };
        let element = Element::named(element)?;
        self.declarations.push(Declaration {
            name: name.into(),
            element,
            role,
            extents,
        });
        Some(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Math {
    Strict,
    Contract,
    Fast,
}
