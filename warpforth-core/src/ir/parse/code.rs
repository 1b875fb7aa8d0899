//! Reads regions and instructions exactly as they are written, folding and sharing nothing.

use std::collections::HashMap;

use super::operands::annotation;
use super::reader::Reader;
use super::scope::{Name, Scope};
use super::tokens::{Parsed, Tokens, error};
use crate::diagnostic::{Diagnostic, count, quote};
use crate::ir::names::{all_ops, is_word_character, mnemonic};
use crate::ir::typing::region_count;
use crate::ir::verify::definition;
use crate::ir::{
    Check, Def, Exit, Function, HopperOp, InlinePtx, Inst, Kernel, Label, Loc, Location, MatrixOp,
    Op, Print, Region, Template, TextId, Type, Value, Values, typing,
};
use crate::limits;
use crate::source::{Source, Span};

/// Reads the body. Each instruction's location is its place in the IR's text.
pub(super) fn parse(source: &Source, tokens: &mut Tokens, kernel: &mut Kernel) -> Parsed<Function> {
    kernel.files.push(source.name().into());
    let mut reader = Reader {
        source,
        slots: kernel.signature.slots(),
        kernel,
        function: Function::default(),
        ops: all_ops().into_iter().map(|op| (mnemonic(op), op)).collect(),
        values: Scope::new("%"),
        labels: Scope::new("^"),
        constants: HashMap::new(),
        inputs: HashMap::new(),
        depth: 0,
    };
    reader.locate(tokens.here());
    reader.function.body = reader.region(tokens, Vec::new())?;
    Ok(reader.function)
}

/// A result or a region's parameter, and its type if that is written.
type Definition = (Name, Option<Type>);

impl Reader<'_> {
    fn region(&mut self, tokens: &mut Tokens, params: Vec<Definition>) -> Parsed<Region> {
        if self.depth > limits::NESTING {
            return error(
                tokens.here(),
                format!("regions nest over {} deep", limits::NESTING),
            );
        }
        tokens.expect("{")?;
        tokens.skip_blank_lines();
        self.depth += 1;
        let outer_values = self.values.mark();
        let params = self.define(params, &[], Def::Opaque)?;
        let mut insts = Vec::new();
        while !matches!(tokens.peek(), "}" | "yield" | "break" | "unreachable") {
            insts.push(self.inst(tokens)?);
            tokens.end_line()?;
        }
        let exit = self.exit(tokens)?;
        tokens.skip_blank_lines();
        tokens.expect("}")?;
        self.values.forget_since(outer_values);
        self.depth -= 1;
        Ok(Region {
            params,
            insts,
            exit,
        })
    }

    fn exit(&mut self, tokens: &mut Tokens) -> Parsed<Exit> {
        if tokens.eat("unreachable") {
            Ok(Exit::unreachable())
        } else if tokens.eat("break") {
            Ok(Exit::breaking(
                self.labels.look_up(tokens)?,
                self.operands(tokens)?,
            ))
        } else {
            tokens.eat("yield");
            Ok(Exit::yielding(self.operands(tokens)?))
        }
    }

    fn inst(&mut self, tokens: &mut Tokens) -> Parsed<Inst> {
        let mut names = Vec::new();
        if tokens.peek() == "%" {
            names = self.definitions(tokens)?;
            tokens.expect("=")?;
        }
        let span = tokens.here();
        let loc = self.locate(span);
        let outer_labels = self.labels.mark();
        let op = self.op(tokens)?;
        let args = self.operands(tokens)?;
        let regions = self.regions(tokens, op)?;
        self.labels.forget_since(outer_labels);

        let mut types = Vec::new();
        if regions.is_empty() {
            let operands: Vec<Type> = args.iter().map(|&arg| self.function.ty(arg)).collect();
            types = typing::results(self.kernel, op, &operands)
                .or_else(|reason| error(span, invalid(op, &reason)))?;
            if types.len() != names.len() {
                let reason = format!("it gives {}", count(types.len(), "value"));
                return error(span, invalid(op, &reason));
            }
        }
        let results = self.define(names, &types, definition(op, &args))?;
        Ok(Inst {
            op,
            args: Values::Listed(args),
            results: Values::Listed(results),
            regions,
            loc,
        })
    }

    /// A mnemonic, and whatever follows it that belongs to the operation.
    fn op(&mut self, tokens: &mut Tokens) -> Parsed<Op> {
        let mut op = self.mnemonic(tokens)?;
        match &mut op {
            Op::Block(label) | Op::Loop(label, _) | Op::Do(label, _) => {
                *label = Label(self.function.label_count);
                self.function.label_count += 1;
                if tokens.peek() == "^" {
                    self.labels.define(self.labels.name(tokens)?, *label)?;
                }
            }
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => {
                access.array = (tokens.peek() == "@")
                    .then(|| self.array(tokens))
                    .transpose()?;
            }
            Op::Clear(array) => *array = self.array(tokens)?,
            Op::Ptx { id, is_collective } => {
                let span = tokens.here();
                let template = Template::parse(&tokens.string()?)
                    .map_err(|message| Diagnostic::error(span, message))?;
                id.0 = self.kernel.inline_ptx.len() as u32;
                *is_collective = template.is_collective;
                // No pass needs the Forth body, so the text leaves it out.
                let fallback = Function::default();
                self.kernel
                    .inline_ptx
                    .push(InlinePtx { template, fallback });
            }
            Op::Contribute(param) => *param = self.slot(tokens)?,
            Op::Check(Check::Aligned(number) | Check::Lowered(number)) => {
                *number = bracketed(tokens, 1 << 24)?;
            }
            Op::Matrix(MatrixOp::CopyWait(groups)) => *groups = bracketed(tokens, 255)? as u8,
            Op::Hopper(op) => {
                if let (name, Some(_)) = op.spelling() {
                    let (span, number) = (tokens.here(), bracketed(tokens, 1 << 24)?);
                    let mut all = HopperOp::all(number).into_iter();
                    match all.find(|op| op.spelling() == (name, Some(number))) {
                        Some(numbered) => *op = numbered,
                        None => return error(tokens.since(span), "this number is too large"),
                    }
                }
                if let Some(array) = op.array_mut() {
                    *array = self.array(tokens)?;
                }
            }
            Op::Check(Check::Holds(text)) | Op::Print(Print::Text(text)) => {
                *text = TextId(self.kernel.texts.len() as u32);
                self.kernel.texts.push(tokens.string()?);
            }
            _ => {}
        }
        Ok(op)
    }

    fn mnemonic(&self, tokens: &mut Tokens) -> Parsed<Op> {
        let word = tokens.peek();
        if word.starts_with(is_word_character) && !self.ops.contains_key(word) {
            let mut known: Vec<&str> = self.ops.keys().map(String::as_str).collect();
            known.sort_unstable();
            let message = format!("unknown operation {}", quote(word));
            return Err(Diagnostic::error(tokens.here(), message)
                .suggest(word, known)
                .into());
        }
        tokens.read("an instruction or `}`", |word| self.ops.get(word).copied())
    }

    fn regions(&mut self, tokens: &mut Tokens, op: Op) -> Parsed<Vec<Region>> {
        if region_count(op) == 0 {
            return Ok(Vec::new());
        }
        let mut params = Vec::new();
        if tokens.eat("(") {
            params = self.definitions(tokens)?;
            tokens.expect(")")?;
        }
        let mut regions = vec![self.region(tokens, params)?];
        if op == Op::If {
            let written = tokens.eat("else").then(|| self.region(tokens, Vec::new()));
            regions.push(written.transpose()?.unwrap_or_default());
        }
        Ok(regions)
    }

    fn definitions(&self, tokens: &mut Tokens) -> Parsed<Vec<Definition>> {
        tokens.list(|tokens| Ok((self.values.name(tokens)?, annotation(tokens)?)))
    }

    /// Makes values, each of its written type, or else of the inferred one, or else an I64.
    fn define(
        &mut self,
        names: Vec<Definition>,
        inferred: &[Type],
        def: Def,
    ) -> Parsed<Vec<Value>> {
        let mut values = Vec::new();
        for (name, written) in names {
            let ty = written
                .or(inferred.get(values.len()).copied())
                .unwrap_or(Type::I64);
            let value = self.function.add_value(ty, def);
            self.values.define(name, value)?;
            values.push(value);
        }
        Ok(values)
    }

    fn locate(&mut self, span: Span) -> Loc {
        let position = self.source.position(span.start as usize);
        self.kernel.locations.push(Location {
            bytes: span.start..span.end,
            line: position.line,
            column: position.column,
            ..Location::default()
        });
        Loc(self.kernel.locations.len() as u32 - 1)
    }
}

fn bracketed(tokens: &mut Tokens, most: u32) -> Parsed<u32> {
    tokens.expect("[")?;
    let number = tokens.number(0, most)?;
    tokens.expect("]")?;
    Ok(number)
}

pub(super) fn invalid(op: Op, reason: &str) -> String {
    format!("this `{}` is invalid: {reason}", mnemonic(op))
}
