//! The calls that have led to the current word, with their locals, loop indices and tokens.

use crate::diagnostic::{Diagnostic, trace_calls};
use crate::hash::Map;
use crate::ir::{Loc, TextId};
use crate::lower::cell::{Cell, TokenId};
use crate::options::Math;
use crate::source::Span;
use crate::syntax::{Body, EntryId, LocalRef, Op};
use crate::words::Word;

#[derive(Default)]
pub(crate) struct CallStack<'a> {
    pub frames: Vec<Frame<'a>>,
    /// The user's word that is running; the prelude's words count as part of it.
    pub word: Span,
    /// Whether the builder's location is that of `word`.
    pub is_located: bool,
    /// The built-in word that a token is running, and the user's word that runs the token.
    pub ticked: Option<(&'static str, Span)>,
    /// A hash of the calls that led here.
    pub context: u64,
    /// The least depth that the current definition has reached down to.
    pub lowest: usize,
    /// What `FAST-MATH` or `STRICT-MATH` has put in place of the kernel's `math`.
    pub math: Option<Math>,
    /// Whether `IN-F32` is running.
    pub in_f32: bool,
    tokens: Vec<Callee<'a>>,
    /// By [`Callee::identity`].
    token_ids: Map<(usize, u32), TokenId>,
    frames_made: u32,
}

/// One run of a body.
pub(crate) struct Frame<'a> {
    pub body: &'a Body,
    /// The locals in scope, each with its index in the body.
    pub locals: Vec<(u32, Slot)>,
    /// The indices of the open `DO` loops, less those that `UNLOOP` has discarded.
    pub indices: Vec<Cell>,
    /// Those that it has, which come back at the end of the structure that holds it.
    pub discarded: Vec<Cell>,
    /// For a quotation, the frame that made it.
    pub parent: Option<usize>,
    pub serial: u32,
    /// The depths of the stack and of the return stack on entry.
    pub depth: usize,
    pub returns: usize,
    pub is_prelude: bool,
    /// Whether lints apply. The maths functions work on floats' bits throughout.
    pub is_checked: bool,
    /// Whether its float operations round one by one, whatever the kernel's `math`.
    pub is_exact: bool,
    /// The word that called it; `None` for a kernel's body.
    pub call: Option<Span>,
    pub name: Option<TextId>,
    pub caller: Option<Loc>,
}

#[derive(Clone, Copy)]
pub(crate) enum Slot {
    /// A local that is never assigned is only a name for a cell.
    Fixed(Cell),
    /// The position in the state's variables.
    Variable(usize),
}

/// What an execution token runs.
#[derive(Clone, Copy)]
pub(crate) enum Callee<'a> {
    Builtin(&'static Word),
    Entry(EntryId),
    Quotation { body: &'a Body, maker: Maker },
}

/// The frame in which a quotation stands. It may have ended by the time the quotation runs.
#[derive(Clone, Copy)]
pub(crate) struct Maker {
    position: usize,
    serial: u32,
    is_prelude: bool,
    is_exact: bool,
    name: Option<TextId>,
}

impl Callee<'_> {
    /// Frames are numbered from 1, and no body or word lies at address 0.
    fn identity(self) -> (usize, u32) {
        match self {
            Callee::Builtin(word) => (std::ptr::from_ref(word).addr(), 0),
            Callee::Entry(id) => (0, id.0),
            Callee::Quotation { body, maker } => (std::ptr::from_ref(body).addr(), maker.serial),
        }
    }
}

impl Frame<'_> {
    /// How many cells its stack comment, or the locals that open it, say that it takes.
    pub fn stated_inputs(&self) -> Option<(usize, Span)> {
        if let Some(promise) = self.body.promise {
            return Some((promise.inputs, promise.span));
        }
        let lists = self.body.nodes.iter().map_while(|node| match node.op {
            Op::Bind { taken, .. } => Some((taken, node.span)),
            _ => None,
        });
        lists.reduce(|(sum, first), (taken, _)| (sum + taken, first))
    }
}

impl<'a> CallStack<'a> {
    pub fn frame(&self) -> &Frame<'a> {
        &self.frames[self.frames.len() - 1]
    }

    pub fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("a body is running")
    }

    /// The innermost frame of the user's own code.
    pub fn users_frame(&self) -> Option<&Frame<'a>> {
        self.frames.iter().rfind(|frame| !frame.is_prelude)
    }

    pub fn in_prelude(&self) -> bool {
        self.frame().is_prelude
    }

    /// Whether the current word stands in the kernel's body itself.
    pub fn is_outermost(&self) -> bool {
        self.frames.len() == 1
    }

    pub fn move_to(&mut self, word: Span) {
        (self.word, self.is_located) = (word, false);
    }

    /// A frame for a user's definition that the current word calls.
    pub fn new_frame(&mut self, body: &'a Body) -> Frame<'a> {
        self.frames_made += 1;
        Frame {
            body,
            locals: Vec::new(),
            indices: Vec::new(),
            discarded: Vec::new(),
            parent: None,
            serial: self.frames_made,
            depth: 0,
            returns: 0,
            is_prelude: false,
            is_checked: true,
            is_exact: false,
            call: Some(self.word),
            name: None,
            caller: None,
        }
    }

    pub fn enter_outermost(&mut self, body: &'a Body) {
        let frame = Frame {
            call: None,
            ..self.new_frame(body)
        };
        self.frames = vec![frame];
    }

    /// Labels the calls that led here. That of a definition which is only being tried is made up.
    pub fn trace(&self, diagnostic: Diagnostic, is_made_up: bool) -> Diagnostic {
        self.trace_below(self.frames.len(), diagnostic, is_made_up)
    }

    /// As `trace`, for the calls of the first `count` frames.
    pub fn trace_below(
        &self,
        count: usize,
        diagnostic: Diagnostic,
        is_made_up: bool,
    ) -> Diagnostic {
        let users = self.frames[..count]
            .iter()
            .rev()
            .filter(|frame| !frame.is_prelude);
        let mut calls: Vec<Span> = users.filter_map(|frame| frame.call).collect();
        if is_made_up {
            calls.pop();
        }
        trace_calls(diagnostic, &calls)
    }

    /// `None` if the local is not bound: its scope has ended, or its list had an error.
    pub fn slot(&self, local: LocalRef) -> Option<Slot> {
        let mut frame = self.frame();
        for _ in 0..local.hops {
            frame = &self.frames[frame.parent?];
        }
        let &(index, slot) = frame
            .locals
            .get(frame.body.locals[local.index as usize].slot)?;
        (index == local.index).then_some(slot)
    }

    /// `I`, `J` or `K`: the index of the loop that has `inner` others inside it.
    pub fn loop_index(&self, inner: usize) -> Result<Cell, Box<Diagnostic>> {
        let (mut position, mut skipped) = (Some(self.frames.len() - 1), inner);
        while let Some(Frame {
            indices, parent, ..
        }) = position.map(|position| &self.frames[position])
        {
            if skipped < indices.len() {
                return Ok(Cell {
                    origin: self.word,
                    ..indices[indices.len() - 1 - skipped]
                });
            }
            (position, skipped) = (*parent, skipped - indices.len());
        }
        let message = match inner {
            0 => "`I` is outside any `DO` loop",
            1 => "`J` needs two `DO` loops, one inside the other",
            _ => "`K` needs three `DO` loops, one inside another",
        };
        let error = Diagnostic::error(self.word, message);
        Err(Box::new(match self.is_outermost() {
            true => error,
            false => error
                .help("a definition cannot see its caller's loops: pass the index on the stack"),
        }))
    }

    pub fn unloop(&mut self) -> Result<(), Box<Diagnostic>> {
        let Some(index) = self.frame_mut().indices.pop() else {
            return Err(
                Diagnostic::error(self.word, "`UNLOOP` has no loop left to discard").into(),
            );
        };
        self.frame_mut().discarded.push(index);
        Ok(())
    }

    pub fn token(&mut self, callee: Callee<'a>) -> TokenId {
        *self.token_ids.entry(callee.identity()).or_insert_with(|| {
            self.tokens.push(callee);
            TokenId(self.tokens.len() as u32 - 1)
        })
    }

    pub fn callee(&self, token: TokenId) -> Callee<'a> {
        self.tokens[token.0 as usize]
    }

    /// A quotation that stands in the current frame.
    pub fn quotation(&self, body: &'a Body) -> Callee<'a> {
        let &Frame {
            serial,
            is_prelude,
            is_exact,
            name,
            ..
        } = self.frame();
        let position = self.frames.len() - 1;
        Callee::Quotation {
            body,
            maker: Maker {
                position,
                serial,
                is_prelude,
                is_exact,
                name,
            },
        }
    }

    pub fn quotations_frame(&mut self, body: &'a Body, maker: Maker) -> Frame<'a> {
        let is_running = self
            .frames
            .get(maker.position)
            .is_some_and(|frame| frame.serial == maker.serial);
        Frame {
            parent: is_running.then_some(maker.position),
            is_prelude: maker.is_prelude,
            is_checked: !maker.is_exact,
            is_exact: maker.is_exact,
            name: maker.name,
            ..self.new_frame(body)
        }
    }
}

/// A number that tells a node from the others of its body.
pub(crate) fn site_key(span: Span) -> u64 {
    (span.file as u64) << 32 | span.start as u64
}
