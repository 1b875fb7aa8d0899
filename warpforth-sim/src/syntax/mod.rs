//! Tokens, and the parts of PTX that need no context: opcodes, operands and declarations.

mod debug;
mod error;
mod lexer;
mod literal;
mod opcode;
mod operand;
mod variable;

pub(crate) use debug::DebugInfo;
pub use error::ParseError;
pub(crate) use error::{At, Parsed, declared_twice};
pub(crate) use lexer::{Kind, Token, Tokens, unsupported};
pub(crate) use literal::Literal;
pub(crate) use opcode::Opcode;
pub(crate) use operand::{Form, Operand};
pub(crate) use variable::{Declaration, Shape, Variable};
