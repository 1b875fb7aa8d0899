//! The state of the walk, and its main loop.

use super::calls::{Binding, Callee, Frame};
use super::control::{Divergence, Loops, OpenLabel, Path};
use super::memory::{Place, PlaceId};
use super::report::StackListing;
use super::stack::{Hint, Kind, State};
use crate::declare::Declarations;
use crate::diagnostic::Diagnostic;
use crate::hash::Map;
use crate::ir::{self, Builder, Check, Exit, Loc, Location, Region, Rules, TextId, Type, Value};
use crate::limits;
use crate::source::{Source, Span};
use crate::syntax::{Dictionary, Literal, Node, Op};
use crate::words::Sort;

/// Why a word did not finish.
pub(super) enum Stop {
    /// The word is wrong, and the walk goes on after it.
    Error(Box<Diagnostic>),
    /// A limit is passed, and the walk ends.
    Limit(Box<Diagnostic>),
    /// Code that is evaluated alone has run out of cells.
    NeedsMore,
    /// Code that is evaluated alone has used something that only a kernel has.
    NeedsKernel,
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Stop {
        Stop::Error(Box::new(error))
    }
}

pub(super) type Step<T = ()> = Result<T, Stop>;

/// Why code is being run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To make a kernel's IR.
    Kernel,
    /// To give the parser the value of a constant, outside any kernel.
    Constant,
    /// To check a definition that no kernel calls, on made-up cells.
    Uncalled,
}

pub(super) struct Lowerer<'a> {
    pub dictionary: &'a Dictionary,
    pub declarations: &'a Declarations,
    pub sources: &'a [Source],
    pub purpose: Purpose,

    pub ir: Builder,
    pub kernel: ir::Kernel,
    pub diagnostics: Vec<Diagnostic>,
    pub listing: Option<&'a mut StackListing>,
    pub keeps_names: bool,
    texts: Map<String, TextId>,

    pub state: State,
    /// How the current region ends, once nothing more in it can run.
    pub exit: Option<Exit>,
    /// The user's word that is running; the prelude's words count as part of it.
    pub word: Span,
    /// Whether the builder's location is that of `word`.
    pub is_located: bool,
    /// What the inputs of the current primitive have in common.
    pub inputs: Hint,
    /// The least depth that the current definition has reached down to.
    pub lowest: usize,
    pub float: Type,
    pub has_used_floats: bool,

    pub frames: Vec<Frame<'a>>,
    pub labels: Vec<OpenLabel>,
    /// The breaks whose labels are still open.
    pub breaks: Vec<Path>,
    /// For each break, the code and the values that its join has turned out to need.
    pub patches: Vec<Region>,
    pub loops: Loops,
    /// A hash of the calls that led here.
    pub context: u64,

    /// What each entry of the dictionary is in this kernel.
    pub bindings: Vec<Binding>,
    pub is_called: Vec<bool>,
    pub places: Vec<Place>,
    /// The arrays that a program can have an address in.
    pub named_places: Vec<PlaceId>,
    /// The array behind `\! stack dynamic`, and the one that collectives use.
    pub stack_place: Option<PlaceId>,
    pub posts_place: Option<PlaceId>,
    pub tokens: Vec<Callee<'a>>,

    /// The innermost branch on which the threads of a block disagree.
    pub divergence: Option<Divergence>,
    pub last_barrier: Option<Span>,
    /// How many run-time branches, and structures of any kind, are open.
    pub guards: usize,
    pub nesting: usize,
    /// Whether every loop is unrolled, as between `[` and `]`.
    pub is_evaluating: bool,
    /// How many run-time branches and pending breaks there were at the innermost `[`.
    pub bracket: (usize, usize),
    pub steps_left: u64,
    /// How many values belong to attempts at loops that were thrown away.
    pub discarded: usize,
    /// The last number given to a frame or an epoch.
    pub serial: u32,
}

impl<'a> Lowerer<'a> {
    pub fn new(
        dictionary: &'a Dictionary,
        declarations: &'a Declarations,
        sources: &'a [Source],
        purpose: Purpose,
        steps_left: u64,
    ) -> Lowerer<'a> {
        Lowerer {
            dictionary,
            declarations,
            sources,
            purpose,
            // What counts as a constant must not depend on the optimiser's identities.
            ir: Builder::new(Rules {
                simplify: false,
                share: true,
            }),
            kernel: ir::Kernel::default(),
            diagnostics: Vec::new(),
            listing: None,
            keeps_names: false,
            texts: Map::default(),
            state: State::default(),
            exit: None,
            word: Span::default(),
            is_located: false,
            inputs: Hint::UNKNOWN,
            lowest: 0,
            float: declarations.float,
            has_used_floats: false,
            frames: Vec::new(),
            labels: Vec::new(),
            breaks: Vec::new(),
            patches: Vec::new(),
            loops: Loops::default(),
            context: 0,
            bindings: Vec::new(),
            is_called: Vec::new(),
            places: Vec::new(),
            named_places: Vec::new(),
            stack_place: None,
            posts_place: None,
            tokens: Vec::new(),
            divergence: None,
            last_barrier: None,
            guards: 0,
            nesting: 0,
            is_evaluating: purpose == Purpose::Constant,
            bracket: (0, 0),
            steps_left,
            discarded: 0,
            serial: 0,
        }
    }

    /// Whether the code runs outside any kernel.
    pub fn is_alone(&self) -> bool {
        matches!(self.purpose, Purpose::Constant)
    }

    /// Whether the cells that the code is given are made up.
    pub fn is_guessing(&self) -> bool {
        matches!(self.purpose, Purpose::Uncalled)
    }

    /// Runs nodes until they end or become unreachable.
    pub fn nodes(&mut self, nodes: &'a [Node]) -> Step {
        let is_users = !self.in_prelude();
        for node in nodes {
            if is_users {
                (self.word, self.is_located) = (node.span, false);
            }
            self.spend(1)?;
            if self.listing.is_some() && is_users {
                self.list_stack_before(node.span);
            }
            match self.node(node) {
                Ok(()) => {}
                Err(Stop::Error(error)) => {
                    self.report(*error);
                    self.lose_stack();
                }
                Err(stop) => return Err(stop),
            }
            if self.exit.is_some() {
                break;
            }
            if self.listing.is_some() && is_users {
                self.list_stack(node.last_word());
            }
        }
        Ok(())
    }

    fn node(&mut self, node: &'a Node) -> Step {
        match &node.op {
            Op::Name(name) => self.name(*name, node.span),
            Op::Builtin(word) => self.builtin(word, node.span),
            Op::Literal(literal) => self.literal(*literal),
            Op::Local(local) => self.local(*local),
            Op::Bind {
                first,
                taken,
                zeroed,
            } => self.bind(*first, *taken, *zeroed),
            Op::Assign { target, adds } => self.assign(target, *adds),
            Op::Define(id) => self.define(*id),
            Op::Tick(target) => self.tick(target),
            Op::Quotation(body) => self.quotation(body),
            Op::If(arms) => self.if_else(arms),
            Op::Do(counted) => self.do_loop(counted, node.span),
            Op::Loop(label, body) => self.begin_loop(*label, body, node.span),
            Op::Block(label, body) => self.block(*label, |this| this.scope(body)),
            Op::Break(label) => self.break_to(*label),
            Op::Unloop => self.unloop(),
            Op::Evaluate(body) => {
                let was_evaluating = std::mem::replace(&mut self.is_evaluating, true);
                let outer = std::mem::replace(&mut self.bracket, (self.guards, self.breaks.len()));
                self.scope(body)?;
                (self.is_evaluating, self.bracket) = (was_evaluating, outer);
                Ok(())
            }
            Op::Print(text) => self.print_text(text),
            Op::Abort(text) => self.abort(text),
            Op::Invalid => {
                self.lose_stack();
                Ok(())
            }
        }
    }

    pub fn literal(&mut self, literal: Literal) -> Step {
        let (value, sort) = match literal {
            Literal::Integer(number) => (self.ir.i64(number), Sort::Integer),
            Literal::Bits(bits) => (self.ir.i64(bits), Sort::Bits),
            Literal::Float { double, single } => {
                let ty = self.float_type();
                let bits = if ty == Type::F32 {
                    single.to_bits().into()
                } else {
                    double.to_bits()
                };
                (self.ir.constant(ty, bits), Sort::Float)
            }
        };
        self.push(self.cell(Kind::Value(value), Hint::of(sort)))
    }

    /// Counts work against the limits.
    pub fn spend(&mut self, steps: u64) -> Step {
        if self.steps_left < steps {
            return Err(self.too_large(limits::STEPS as usize, "words"));
        }
        self.steps_left -= steps;
        if self.operations() > limits::OPERATIONS {
            return Err(self.too_large(limits::OPERATIONS, "operations"));
        }
        Ok(())
    }

    /// The size of the kernel so far.
    pub fn operations(&self) -> usize {
        self.ir.value_count() - self.discarded
    }

    /// Counts work against the limits, but leaves it to the next word to fail.
    pub fn owe(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps as u64);
    }

    /// Counts a quick pass over some things, each far less work than a word.
    pub fn owe_for_scan(&mut self, count: usize) {
        self.owe(count / 16);
    }

    /// Makes the current word the location of new instructions.
    pub fn locate(&mut self) {
        if self.is_located || self.is_alone() {
            return;
        }
        let position = self.sources[self.word.file as usize].position(self.word.start as usize);
        let frame = self.frames.iter().rfind(|frame| !frame.is_prelude);
        self.kernel.locations.push(Location {
            file: self.word.file,
            bytes: self.word.start..self.word.end,
            line: position.line,
            column: position.column,
            definition: frame.and_then(|frame| frame.name),
            caller: frame.and_then(|frame| frame.caller),
        });
        self.ir.loc = Loc(self.kernel.locations.len() as u32 - 1);
        self.is_located = true;
    }

    /// Runs other words, and then makes the current one current again.
    pub fn inside<T>(&mut self, run: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.locate();
        let (word, loc) = (self.word, self.ir.loc);
        let result = run(self);
        (self.word, self.ir.loc, self.is_located) = (word, loc, true);
        result
    }

    pub fn text(&mut self, text: &str) -> TextId {
        self.owe_for_scan(text.len());
        if let Some(&id) = self.texts.get(text) {
            return id;
        }
        let id = TextId(self.kernel.texts.len() as u32);
        self.kernel.texts.push(text.into());
        self.texts.insert(text.into(), id);
        id
    }

    /// Adds an instruction that has no results.
    pub fn emit(&mut self, op: ir::Op, args: Vec<Value>) {
        // Such an instruction makes no value, by which the size of a kernel is otherwise judged.
        self.owe(limits::STEPS as usize / limits::OPERATIONS);
        self.ir.effect(op, args, &[]);
    }

    /// Raises a fault unless the flag is true. The phrase follows "kernel `name` ".
    pub fn require(&mut self, flag: Value, phrase: &str) {
        if self.ir.bits(flag) != Some(1) {
            let text = self.text(phrase);
            self.emit(ir::Op::Check(Check::Holds(text)), vec![flag]);
        }
    }

    pub fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }
}
