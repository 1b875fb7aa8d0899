//! The `param` directive.

use warpforth_abi::{DataType, Extent, Mode, Param, ParamKind, ReduceOp};

use super::arguments::{Arguments, TypeText};
use super::{Declarer, extent};
use crate::diagnostic::{Diagnostic, quote};
use crate::limits;
use crate::source::Span;
use crate::syntax::{Directive, Entity, is_space};

pub(crate) const REDUCTIONS: [(&str, ReduceOp); 7] = [
    ("+", ReduceOp::Add),
    ("*", ReduceOp::Mul),
    ("min", ReduceOp::Min),
    ("max", ReduceOp::Max),
    ("and", ReduceOp::And),
    ("or", ReduceOp::Or),
    ("xor", ReduceOp::Xor),
];

impl<'a> Declarer<'a> {
    /// Extents come last, since one may use a name that a later parameter declares or binds.
    pub fn params(&mut self, directives: &[&Directive]) {
        let (mut types, mut failures) = (Vec::new(), Vec::new());
        for &directive in directives.iter().take(limits::ARGUMENTS + 1) {
            match self.param(directive) {
                Ok(ty) => types.push((directive, ty)),
                Err(error) => failures.push((directive, error)),
            }
        }
        for (directive, error) in failures {
            self.refuse(directive, error);
        }
        for (index, (directive, ty)) in types.iter().enumerate() {
            if let [inside] = ty.brackets[..]
                && !inside.is_empty()
                && let Err(error) = self.param_extents(index, inside, ty)
            {
                self.refuse(directive, error);
            }
        }
        self.order_bound_extents();

        if let Some(last) = directives
            .last()
            .filter(|_| self.declarations.signature.slots().len() > limits::ARGUMENTS)
        {
            let message = format!(
                "the kernel is past the limit of {} arguments",
                limits::ARGUMENTS
            );
            self.errors
                .push(Diagnostic::error(last.keyword, message).help(
                    "pass many arrays as one `T[][]`, and a large struct as an array of one",
                ));
        }
    }

    fn param(&mut self, directive: &Directive) -> Result<TypeText<'a>, Diagnostic> {
        let entry = directive
            .entry
            .expect("the parser drops a `param` without a name");
        let mut arguments = self.arguments(directive);
        let ty = arguments.type_text(|name| self.element(name))?;
        if let [inside] = ty.brackets[..] {
            let mut start = self.report.text(ty.span).rfind(inside).unwrap_or(0);
            for axis in inside.split(',').take(limits::EXTENT_TERMS) {
                let name = axis.trim_matches(is_space);
                if extent::is_new_name(name, self.dictionary, self.scope) {
                    self.bind_extent(name, ty.span, start + axis.find(name).unwrap_or(0));
                }
                start += axis.len() + 1;
            }
        }
        let kind = kind(&ty, &mut arguments)?;
        let mut generics = self.declarations.types.iter_mut();
        if let Some(generic) = generics.find(|it| it.name.to_uppercase() == ty.name.to_uppercase())
        {
            generic.params.push(self.declarations.params.len());
        }
        let name = self.dictionary.entry(entry).name.clone();
        self.declarations.signature.params.push(Param {
            name,
            ty: ty.element.clone(),
            kind,
        });
        self.declarations.params.push(entry);
        Ok(ty)
    }

    /// The name stands `offset` bytes into the type.
    fn bind_extent(&mut self, name: &str, ty: Span, offset: usize) {
        let start = ty.start as usize + offset;
        let span = Span::new(ty.file, start..start + name.len());
        self.declarations.bound.push(self.dictionary.declare(
            name,
            span,
            self.scope,
            Entity::Argument,
        ));
    }

    fn param_extents(&mut self, index: usize, text: &str, ty: &TypeText) -> Result<(), Diagnostic> {
        let parsed = self.extents(text, ty.span)?;
        let mut bytes = Some(i64::from(ty.element.size()));
        for each in parsed
            .iter()
            .filter(|each| matches!(each, Extent::Number(_)))
        {
            let count = extent::positive(each, ty.span, "an array's size")?;
            bytes = bytes
                .and_then(|bytes| bytes.checked_mul(count))
                .filter(|&bytes| bytes < 1 << 62);
        }
        if bytes.is_none() {
            return Err(Diagnostic::error(
                ty.span,
                "no memory can hold an array of this size",
            ));
        }
        if let ParamKind::Array { extents, .. } =
            &mut self.declarations.signature.params[index].kind
        {
            *extents = parsed;
        }
        Ok(())
    }

    /// Numbers the bound extents by first use, which may come before the array that binds one.
    fn order_bound_extents(&mut self) {
        fn renumber(extent: &mut Extent, order: &mut Vec<u32>) {
            match extent {
                Extent::Bound(index) => {
                    let position =
                        order
                            .iter()
                            .position(|seen| seen == index)
                            .unwrap_or_else(|| {
                                order.push(*index);
                                order.len() - 1
                            });
                    *index = position as u32;
                }
                Extent::Binary(_, left, right) => [left, right]
                    .into_iter()
                    .for_each(|side| renumber(side, order)),
                Extent::Number(_) | Extent::Param(_) => {}
            }
        }
        let declarations = &mut self.declarations;
        let mut order = Vec::new();
        for param in &mut declarations.signature.params {
            if let ParamKind::Array { extents, .. } = &mut param.kind {
                extents
                    .iter_mut()
                    .for_each(|extent| renumber(extent, &mut order));
            }
        }
        // Only an error leaves one unused.
        for index in 0..declarations.bound.len() as u32 {
            renumber(&mut Extent::Bound(index), &mut order);
        }
        declarations.bound = order
            .iter()
            .map(|&index| declarations.bound[index as usize])
            .collect();
        let names = declarations
            .bound
            .iter()
            .map(|&id| self.dictionary.entry(id).name.clone());
        declarations.signature.bound = names.collect();
    }
}

/// How a parameter is passed, from its brackets and its clauses.
fn kind(ty: &TypeText, clauses: &mut Arguments) -> Result<ParamKind, Diagnostic> {
    let mut kind = match ty.brackets[..] {
        [] => ParamKind::Scalar,
        [_] => ParamKind::Array {
            extents: Vec::new(),
            mode: Mode::InOut,
            optional: false,
            strided: false,
        },
        ["", ""] => ParamKind::Table(Mode::InOut),
        _ => {
            return Err(Diagnostic::error(
                ty.span,
                "only a table of arrays, `T[][]`, has two pairs of brackets",
            )
            .help("write a matrix as `T[ROWS,COLUMNS]`"));
        }
    };
    let mut has_mode = false;
    while let Some((word, span)) = clauses.word() {
        let clause = word.to_ascii_lowercase();
        let refuse = |reason: &str| Diagnostic::error(span, format!("{} {reason}", quote(word)));
        match (clause.as_str(), &mut kind) {
            ("in" | "out" | "inout", _) if has_mode => {
                return Err(refuse("contradicts or repeats an earlier clause"));
            }
            ("in" | "out" | "inout", ParamKind::Array { mode, .. } | ParamKind::Table(mode)) => {
                *mode = match clause.as_str() {
                    "in" => Mode::In,
                    "out" => Mode::Out,
                    _ => Mode::InOut,
                };
                has_mode = true;
            }
            ("in", ParamKind::Scalar) => has_mode = true,
            ("in" | "out" | "inout", _) => {
                return Err(refuse("needs an array")
                    .help("to get a number back, use `reduce` or a one-element array"));
            }
            ("optional", ParamKind::Array { optional, .. }) => *optional = true,
            ("optional", _) => return Err(refuse("needs an array with one pair of brackets")),
            ("strided", ParamKind::Array { strided, .. }) if ty.brackets != [""] => *strided = true,
            ("strided", _) => {
                return Err(
                    refuse("needs an array with extents").help("declare it as in `f32[M,N]`")
                );
            }
            ("reduce", ParamKind::Scalar) if !has_mode => {
                kind = ParamKind::Reduce(reduction(ty, clauses)?)
            }
            ("reduce", _) => return Err(refuse("needs a scalar with no other clause")),
            _ => {
                return Err(refuse("is not a clause")
                    .help("use `in`, `out`, `inout`, `optional`, `strided`, `reduce`, or `--` for a comment")
                    .suggest(word, ["in", "out", "inout", "optional", "strided", "reduce"]));
            }
        }
    }
    let problem = match kind {
        ParamKind::Scalar if ty.element.size() as usize > 8 * limits::ARGUMENTS => {
            "this struct is too large to pass by value: make it an array of one"
        }
        ParamKind::Scalar => return Ok(kind),
        ParamKind::Array {
            optional: true,
            strided: true,
            ..
        } => "a `strided` array cannot be `optional`",
        _ => return ty.refuse_bool().map(|()| kind),
    };
    Err(Diagnostic::error(ty.span, problem))
}

fn reduction(ty: &TypeText, clauses: &mut Arguments) -> Result<ReduceOp, Diagnostic> {
    let op = clauses.choose("reduction", &REDUCTIONS)?;
    let is_bitwise = matches!(op, ReduceOp::And | ReduceOp::Or | ReduceOp::Xor);
    if ty.element.size() < 4 || matches!(ty.element, DataType::Struct(_)) {
        Err(Diagnostic::error(
            ty.span,
            "`reduce` needs a type of 32 or 64 bits",
        ))
    } else if is_bitwise && ty.element.element().is_float() {
        Err(Diagnostic::error(
            ty.span,
            "a bitwise reduction needs an integer type",
        ))
    } else {
        Ok(op)
    }
}
