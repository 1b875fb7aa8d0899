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
mod number;
mod outline;
mod parser;
mod usage;

pub(crate) use ast::{
    Assignment, Body, Directive, Do, If, KernelText, Label, Literal, LocalRef, Node, Op, Program,
    Scratch, Start,
};
pub(crate) use dictionary::{Dictionary, Entity, Entry, EntryId, FieldUse, Meaning, Name, Scope};
pub use lexer::{Kind as TokenKind, Token};
pub(crate) use lexer::{is_comment, is_space, tokenize};
pub(crate) use number::{NotANumber, parse_number};
pub(crate) use outline::outline;
pub(crate) use parser::{parse, parse_prelude_word};
pub(crate) use usage::{Slip, check_names, find_slips, look_alike, unknown_words};
