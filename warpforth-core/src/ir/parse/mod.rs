//! Reads the text that `print` writes, and gives only IR that passes the verifier.
//!
//! Text written by hand may take liberties. Values and labels have any names, which can be used
//! again once their region has ended. `;` starts a comment. These may be left out: the `kernel`
//! line, the `array` line of an array parameter, an array's `offset`, a label that no break names,
//! and the type of a result unless its instruction holds regions.

mod code;
mod declarations;
mod operands;
mod reader;
mod scope;
#[cfg(test)]
mod tests;
mod tokens;

use self::tokens::{Parsed, Tokens, error};
use super::verify::find_violation;
use super::{Function, Kernel, Loc};
use crate::limits;
use crate::source::{Source, Span};

/// Each function with its kernel's declarations, or the first error. There is at least one, and
/// every later one starts with its `kernel` line.
pub(crate) fn parse(source: &Source) -> Parsed<Vec<(Kernel, Function)>> {
    if source.text().len() > limits::SOURCE_BYTES {
        let message = format!("the text is longer than {} bytes", limits::SOURCE_BYTES);
        return error(Span::default(), message);
    }
    let mut tokens = Tokens::new(source.text());
    let mut functions = Vec::new();
    loop {
        functions.push(function(source, &mut tokens)?);
        tokens.skip_blank_lines();
        match tokens.peek() {
            "" => return Ok(functions),
            "kernel" => {}
            _ => return tokens.expected("the end of the text"),
        }
    }
}

fn function(source: &Source, tokens: &mut Tokens) -> Parsed<(Kernel, Function)> {
    let mut kernel = declarations::parse(tokens)?;
    let function = code::parse(source, tokens, &mut kernel)?;
    if let Err(violation) = find_violation(&kernel, &function) {
        let (loc, message) = match violation.inst {
            Some(inst) => (inst.loc, code::invalid(inst.op, &violation.reason)),
            None => (
                Loc::default(),
                format!("the body is invalid: {}", violation.reason),
            ),
        };
        let bytes = &kernel.location(loc).bytes;
        return error(
            Span {
                file: 0,
                start: bytes.start,
                end: bytes.end,
            },
            message,
        );
    }
    Ok((kernel, function))
}
