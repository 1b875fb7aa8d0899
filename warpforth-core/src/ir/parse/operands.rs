//! Reads constants, inputs, and the names of values, arrays and parameters.

use warpforth_abi::Slot;

use super::reader::Reader;
use super::tokens::{Parsed, Tokens, error};
use crate::diagnostic::quote;
use crate::ir::names::{Spelled, input_named};
use crate::ir::typing::input_type;
use crate::ir::{ArrayId, Def, Input, Type, Value};

impl Reader<'_> {
    /// Any number of operands, with commas between them.
    pub(super) fn operands(&mut self, tokens: &mut Tokens) -> Parsed<Vec<Value>> {
        if tokens.at_line_end() || matches!(tokens.peek(), "(" | "{") {
            return Ok(Vec::new());
        }
        tokens.list(|tokens| self.operand(tokens))
    }

    fn operand(&mut self, tokens: &mut Tokens) -> Parsed<Value> {
        let start = tokens.here();
        let input = match tokens.peek() {
            "%" => return self.values.look_up(tokens),
            "@" => {
                let id = self.array(tokens)?;
                return Ok(self.constant(Type::I32, id.0.into()));
            }
            "$" | "#" => Input::Slot(self.slot(tokens)?),
            _ => match tokens.accept(input_named) {
                Some(input) => input,
                None => return constant(tokens).map(|(ty, bits)| self.constant(ty, bits)),
            },
        };
        let Some(ty) = input_type(self.kernel, &self.slots, input) else {
            return error(tokens.since(start), "the kernel has no such input");
        };
        let function = &mut self.function;
        Ok(*self
            .inputs
            .entry(input)
            .or_insert_with(|| function.add_value(ty, Def::Input(input))))
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let function = &mut self.function;
        *self
            .constants
            .entry((ty, bits))
            .or_insert_with(|| function.add_value(ty, Def::Const(bits)))
    }

    pub(super) fn array(&self, tokens: &mut Tokens) -> Parsed<ArrayId> {
        let start = tokens.here();
        tokens.expect("@")?;
        let name = tokens.name()?;
        let arrays = &self.kernel.arrays;
        match arrays.iter().position(|array| array.name == name) {
            Some(index) => Ok(ArrayId(index as u32)),
            None => error(
                tokens.since(start),
                format!("there is no array {}", quote(&name)),
            ),
        }
    }

    /// The position of a slot. The parameters' own slots come first, in order.
    pub(super) fn slot(&self, tokens: &mut Tokens) -> Parsed<u32> {
        let start = tokens.here();
        let is_length = tokens.eat("#");
        if !is_length {
            tokens.expect("$")?;
        }
        let name = tokens.name()?;
        let signature = &self.kernel.signature;
        let is_named = |slot: &Slot| match *slot {
            Slot::Param(index) => !is_length && signature.params[index as usize].name == name,
            Slot::Bound(index) => !is_length && signature.bound[index as usize] == name,
            Slot::Length(index) => is_length && signature.params[index as usize].name == name,
            _ => !is_length && signature.slot_name(*slot) == name,
        };
        match self.slots.iter().position(is_named) {
            Some(position) => Ok(position as u32),
            None => error(tokens.since(start), "the kernel has no such argument"),
        }
    }
}

/// The `:type` after a value or a constant, if there is one.
pub(super) fn annotation(tokens: &mut Tokens) -> Parsed<Option<Type>> {
    tokens
        .eat(":")
        .then(|| tokens.read("a type", Type::spelled))
        .transpose()
}

fn constant(tokens: &mut Tokens) -> Parsed<(Type, u64)> {
    let start = *tokens;
    let text = tokens.take();
    let candidates = match annotation(tokens)? {
        Some(ty) => vec![ty],
        None if text.parse::<i128>().is_ok() => vec![Type::I64],
        None => vec![Type::Bool, Type::I64, Type::F64],
    };
    match candidates
        .into_iter()
        .find_map(|ty| Some((ty, bits(text, ty)?)))
    {
        Some(constant) => Ok(constant),
        None if text.parse::<f64>().is_err() => start.expected("an operand"),
        None => error(
            tokens.since(start.here()),
            "this number does not fit its type",
        ),
    }
}

/// An integer may be written signed or unsigned, and any number as its bits in hexadecimal.
fn bits(text: &str, ty: Type) -> Option<u64> {
    if let Some(digits) = text.strip_prefix("0x").filter(|_| ty != Type::Bool) {
        return u64::from_str_radix(digits, 16)
            .ok()
            .filter(|&bits| bits <= ty.mask());
    }
    match ty {
        Type::Bool => text.parse::<bool>().ok().map(u64::from),
        Type::F32 => text.parse().ok().map(|number: f32| number.to_bits().into()),
        Type::F64 => text.parse().ok().map(f64::to_bits),
        Type::I32 | Type::I64 => {
            let number: i128 = text.parse().ok()?;
            let fits = (-(1 << (ty.width() - 1))..1 << ty.width()).contains(&number);
            fits.then_some(number as u64 & ty.mask())
        }
    }
}
