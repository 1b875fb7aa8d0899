//! The syntax tree.
//!
//! Forth's control words come down to five forms: `If`, `Do`, `Loop`, `Block` and `Break`.

use warpforth_abi::DataType;

use super::{EntryId, Name};
use crate::ir::Template;
use crate::source::Span;
use crate::words::Word;

/// The code of a definition, a quotation or a kernel.
#[derive(Debug, Default)]
pub(crate) struct Body {
    pub nodes: Vec<Node>,
    pub locals: Vec<Local>,
    /// Whether it holds an `EXIT`, which breaks to [`Label::EXIT`].
    pub exits: bool,
    /// The words that open and close it.
    pub opening: Span,
    pub closing: Span,
    /// What its stack comment says.
    pub promise: Option<Promise>,
    /// Whether a comment or a list of locals speaks of a float stack, with `F:`.
    pub names_float_stack: bool,
    /// The PTX that stands in for a definition's code where the device has it, and its first word.
    pub ptx: Option<(Box<Template>, Span)>,
}

/// The cells that a definition is said to take and to leave.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Promise {
    pub inputs: usize,
    pub outputs: usize,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Local {
    pub name: String,
    pub span: Span,
    /// How many of the body's locals are in scope before it.
    pub slot: usize,
    /// Whether `TO` or `+TO` names it.
    pub assigned: bool,
    /// Whether `F:` stands before it.
    pub is_float: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalRef {
    /// How many quotations lie between the use and the body that has the local.
    pub hops: u32,
    /// The index in [`Body::locals`].
    pub index: u32,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub op: Op,
    /// The word, or the first word of a structure.
    pub span: Span,
    /// Where the word that closes a structure starts.
    pub closing: u32,
}

impl Node {
    pub fn new(op: Op, span: Span) -> Node {
        Node {
            op,
            span,
            closing: span.start,
        }
    }

    /// The start of its last word.
    pub fn last_word(&self) -> Span {
        Span {
            start: self.closing,
            end: self.closing,
            ..self.span
        }
    }
}

#[derive(Debug)]
pub(crate) enum Op {
    /// A word to look up in the dictionary.
    Name(Name),
    Builtin(&'static Word),
    Literal(Literal),
    Local(LocalRef),
    /// Brings consecutive locals into scope: `taken` from the stack, then `zeroed` more.
    Bind {
        first: usize,
        taken: usize,
        zeroed: usize,
    },
    Assign {
        target: Box<Node>,
        how: Assignment,
    },
    /// Gives a `CONSTANT` or a `VALUE` the top cell, which the parser could not work out, or
    /// `ALLOT`s that many bytes to a name.
    Define(EntryId),
    /// Pushes the address of a private array, which it has zeroed.
    Scratch(Box<Scratch>),
    Tick(Box<Node>),
    Quotation(Box<Body>),
    If(Box<If>),
    Do(Box<Do>),
    /// Repeats until a break.
    Loop(Label, Vec<Node>),
    Block(Label, Vec<Node>),
    /// Goes past the end of the enclosing structure that has the label.
    Break(Label),
    Unloop,
    /// `[ … ]`.
    Evaluate(Vec<Node>),
    Print(String),
    Abort(String),
    /// Code with an error that has been reported.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assignment {
    /// `TO`
    Set,
    /// `+TO`
    Add,
    /// `INTO`
    Combine,
}

#[derive(Debug)]
pub(crate) struct Scratch {
    pub name: Span,
    pub ty: DataType,
    pub extents: Vec<i64>,
}

#[derive(Debug)]
pub(crate) struct If {
    pub then: Vec<Node>,
    pub otherwise: Vec<Node>,
}

#[derive(Debug)]
pub(crate) struct Do {
    pub start: Start,
    pub unrolled: bool,
    /// What `LEAVE` breaks to, if the loop has one.
    pub label: Option<Label>,
    pub body: Vec<Node>,
    /// Whether it closes with `+LOOP`.
    pub takes_step: bool,
    pub closing: Span,
}

/// When a counted loop runs at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    /// `DO`
    Always,
    /// `?DO`
    IfUnequal,
    /// `+DO`
    IfLess,
}

/// Names a structure, uniquely within a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub u32);

impl Label {
    /// The whole body.
    pub const EXIT: Label = Label(0);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Literal {
    Integer(i64),
    /// An integer in hexadecimal or binary, which may well be a float's bits.
    Bits(i64),
    /// A float, as each width has it.
    Float {
        double: f64,
        single: f32,
    },
}

impl Literal {
    pub fn integer(self) -> Option<i64> {
        match self {
            Literal::Integer(number) | Literal::Bits(number) => Some(number),
            Literal::Float { .. } => None,
        }
    }

    /// The same number as a float.
    pub fn as_float(self) -> Literal {
        match self.integer() {
            Some(number) => Literal::Float {
                double: number as f64,
                single: number as f32,
            },
            None => self,
        }
    }
}

impl std::fmt::Display for Literal {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Literal::Integer(number) => write!(out, "{number}"),
            Literal::Bits(bits) => write!(out, "${bits:X}"),
            Literal::Float { double, .. } => write!(out, "{double:?}"),
        }
    }
}
