//! The walk over a kernel's words, and the parts that it works with.

use super::calls::{CallStack, Names};
use super::cell::{Cell, Kind, Sort};
use super::check::{Checker, Finding};
use super::control::Control;
use super::emit::Emitter;
use super::fuel::{Fuel, Work};
use super::input::Input;
use super::listing::{Side, StackListing};
use super::report::Reporter;
use super::sorts::Mixtures;
use super::stack::State;
use crate::diagnostic::Diagnostic;
use crate::ir::{Loc, Location, Type, Value};
use crate::source::Span;
use crate::syntax::{Literal, Node, Op};

/// Making a diagnostic is slow, and an inlined word may make the same one very often.
const STEPS_PER_DIAGNOSTIC: usize = 20;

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

impl From<Box<Diagnostic>> for Stop {
    fn from(error: Box<Diagnostic>) -> Stop {
        Stop::Error(error)
    }
}

pub(super) type Step<T = ()> = Result<T, Stop>;

pub(super) struct Lowerer<'a> {
    pub input: Input<'a>,
    pub code: Emitter,
    /// The cells of the path that is being followed.
    pub state: State,
    pub calls: CallStack<'a>,
    pub names: Names,
    pub control: Control,
    pub mixtures: Mixtures,
    pub reporter: Reporter,
    pub fuel: Fuel,
    pub listing: Option<&'a mut StackListing>,
}

impl<'a> Lowerer<'a> {
    pub fn new(input: Input<'a>, budget: Work) -> Lowerer<'a> {
        Lowerer {
            input,
            code: Emitter::new(input.declarations.float),
            state: State::default(),
            calls: CallStack::default(),
            names: Names::default(),
            control: Control::new(input.is_alone()),
            mixtures: Mixtures::default(),
            reporter: Reporter::default(),
            fuel: Fuel::new(budget),
            listing: None,
        }
    }

    /// Runs nodes until they end or become unreachable.
    pub fn nodes(&mut self, nodes: &'a [Node]) -> Step {
        let is_users = !self.calls.in_prelude();
        for node in nodes {
            if is_users {
                self.calls.move_to(node.span);
            }
            self.spend(1)?;
            if self.listing.is_some() && is_users {
                self.list_stack(Side::Before, node.span);
            }
            match self.node(node) {
                Ok(()) => {}
                Err(Stop::Error(error)) => {
                    self.report(*error);
                    self.lose_stack();
                }
                Err(stop) => return Err(stop),
            }
            if self.code.misused_token.is_some() {
                self.report_misused_token();
            }
            if self.control.exit.is_some() {
                break;
            }
            if self.listing.is_some() && is_users {
                self.list_stack(Side::After, node.last_word());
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
            Op::Assign { target, how } => self.assign(target, *how),
            Op::Define(id) => self.define(*id),
            Op::Scratch(array) => self.scratch(array),
            Op::Tick(target) => self.tick(target),
            Op::Quotation(body) => self.quotation(body),
            Op::If(arms) => self.if_else(arms),
            Op::Do(counted) => self.do_loop(counted, node.span),
            Op::Loop(label, body) => self.begin_loop(*label, body, node.span),
            Op::Block(label, body) => self.block(*label, |this| this.scope(body)),
            Op::Break(label) => self.break_to(*label),
            Op::Unloop => Ok(self.calls.unloop()?),
            Op::Evaluate(body) => {
                let outer = self.control.open_bracket();
                self.scope(body)?;
                self.control.bracket = outer;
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
            Literal::Integer(number) => (self.code.ir.i64(number), Sort::Integer),
            Literal::Bits(bits) => (self.code.ir.i64(bits), Sort::Bits),
            Literal::Float { double, single } => {
                let (ty, bits) = match self.code.float_type() {
                    Type::F32 => (Type::F32, single.to_bits().into()),
                    ty => (ty, double.to_bits()),
                };
                (self.code.ir.constant(ty, bits), Sort::Float)
            }
        };
        self.push_value(value, sort)
    }

    /// A cell that the current word has made.
    pub fn cell(&self, kind: Kind, sort: Sort) -> Cell {
        Cell {
            kind,
            origin: self.calls.word,
            sort,
        }
    }

    pub fn number(&mut self, number: i64) -> Cell {
        let value = self.code.ir.i64(number);
        self.cell(Kind::Value(value), Sort::Integer)
    }

    pub fn poison(&self) -> Cell {
        self.cell(Kind::Poison, Sort::Unknown)
    }

    pub fn push_value(&mut self, value: Value, sort: Sort) -> Step {
        self.push(self.cell(Kind::Value(value), sort))
    }

    /// Counts work, and fails if a limit has been passed.
    pub fn spend(&mut self, steps: usize) -> Step {
        self.fuel.burnt += steps as u64;
        let budget = self.fuel.budget;
        if self.fuel.burnt <= budget.steps && self.code.operations() <= budget.operations {
            return Ok(());
        }
        Err(Stop::Limit(Box::new(self.checker().too_large(&self.fuel))))
    }

    pub fn limit(&self, error: Diagnostic) -> Stop {
        Stop::Limit(Box::new(self.calls.trace(error, self.input.is_guessing())))
    }

    /// Makes the current word the location of new instructions.
    pub fn locate(&mut self) {
        if self.calls.is_located || self.input.is_alone() {
            return;
        }
        let (word, frame) = (self.calls.word, self.calls.users_frame());
        let position = self.input.sources[word.file as usize].position(word.start as usize);
        let locations = &mut self.code.kernel.locations;
        locations.push(Location {
            file: word.file,
            bytes: word.start..word.end,
            line: position.line,
            column: position.column,
            definition: frame.and_then(|frame| frame.name),
            caller: frame.and_then(|frame| frame.caller),
        });
        self.code.ir.loc = Loc(locations.len() as u32 - 1);
        self.calls.is_located = true;
    }

    /// Runs other words, and then makes the current one current again.
    pub fn inside<T>(&mut self, run: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.locate();
        let (word, loc) = (self.calls.word, self.code.ir.loc);
        let result = run(self);
        (self.calls.word, self.code.ir.loc, self.calls.is_located) = (word, loc, true);
        result
    }

    /// Records the stack before or after a word, if a listing is wanted.
    pub fn list_stack(&mut self, side: Side, word: Span) {
        if let Some(listing) = self.listing.take() {
            listing.record(side, word, self.calls.context, || {
                self.checker().listed_stack()
            });
            self.listing = Some(listing);
        }
    }

    pub fn checker(&self) -> Checker<'_> {
        Checker {
            input: &self.input,
            code: &self.code,
            state: &self.state,
            calls: &self.calls,
            names: &self.names,
            control: &self.control,
            mixtures: &self.mixtures,
        }
    }

    /// Reports an error, unless the cells that led to it were made up.
    pub fn report(&mut self, error: Diagnostic) {
        if !self.input.is_guessing() {
            self.report_even_if_guessing(error);
        }
    }

    pub fn report_even_if_guessing(&mut self, diagnostic: Diagnostic) {
        self.fuel.burn(STEPS_PER_DIAGNOSTIC);
        let diagnostic = self.calls.trace(diagnostic, self.input.is_guessing());
        self.reporter.add(diagnostic, None);
    }

    /// Reports what a lint has found, if anything.
    pub fn lint(&mut self, check: impl FnOnce(Checker) -> Option<Finding>) {
        if !self.calls.frame().is_checked {
            return;
        }
        let Some(finding) = check(self.checker()) else {
            return;
        };
        self.reporter.lints_fired += 1;
        let Some(diagnostic) = finding.diagnostic.filter(|_| !self.input.is_guessing()) else {
            return;
        };
        if finding.blames_order {
            self.state.spoil_top();
        }
        self.fuel.burn(STEPS_PER_DIAGNOSTIC);
        let diagnostic = self.calls.trace(*diagnostic, false);
        match finding.is_lasting {
            true => self.reporter.add_lasting(diagnostic),
            false => self.reporter.add(diagnostic, finding.culprit),
        }
    }

    fn report_misused_token(&mut self) {
        let origin = self.code.misused_token.take().unwrap_or_default();
        let error = Diagnostic::error(self.calls.word, "an execution token is used as a number")
            .label(origin, "this exists only at compile time")
            .help("keep it on the stack or in a local, and run it with `EXECUTE`");
        self.report(error);
    }
}
