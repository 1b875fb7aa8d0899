//! Text to words, and words to a syntax tree.
//!
//! Forth has no grammar apart from its dictionary: a parameter may be called `CASE`, and `[IF]`
//! decides what is parsed next. So the parser keeps the dictionary, and has the lowering evaluate
//! constants as it goes. Other names are looked up only when the file has been read, because a
//! kernel's body may use a later definition.

mod ast;
mod dictionary;
mod keyword;
mod lexer;
mod name;
mod number;
mod outline;
mod parser;
mod program;
mod usage;

pub(crate) use ast::{
    Assignment, Body, Do, If, Label, Literal, LocalRef, Node, Op, Scratch, Start,
};
pub use dictionary::{DeclaredStruct, ExistingType};
pub(crate) use dictionary::{Dictionary, Entity, Entry, FieldUse, Meaning};
pub use lexer::{Kind as TokenKind, Token};
pub(crate) use lexer::{Slip, is_comment, is_space, tokenize};
pub(crate) use name::{EntryId, Name, Scope};
pub(crate) use number::{NotANumber, parse_number};
pub(crate) use outline::outline;
pub(crate) use parser::{parse, prelude_body};
pub(crate) use program::{Directive, KernelText, Program};
pub(crate) use usage::{check_names, find_slips, look_alike, unknown_words};
