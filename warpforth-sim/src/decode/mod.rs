//! Turns the statements of an entry into a [`Program`].

mod arithmetic;
mod asynchronous;
mod carry;
mod control;
mod memory;
mod operands;
mod scopes;
mod warp;

use std::collections::HashMap;

use crate::kernel::FrameSizes;
use crate::program::{
    self, Draft, Guard, Op, Origin, Pc, Preset, Program, Virtual, VirtualRegister,
};
use crate::syntax::{At, Opcode, Operand, Parsed, Shape, Token, Variable, unsupported};
use crate::types::{Class, Type};
use crate::{ParseError, Space};
use scopes::{Meaning, ScopeId, Scopes};

/// One instruction, as written.
pub(crate) struct Statement<'a> {
    pub guard: Option<Operand<'a>>,
    pub opcode: Token<'a>,
    pub operands: Vec<Operand<'a>>,
}

impl<'a> Statement<'a> {
    fn exactly<const N: usize>(&self) -> Parsed<&[Operand<'a>; N]> {
        self.operands
            .as_slice()
            .try_into()
            .map_err(|_| self.wrong_count(N))
    }

    fn wrong_count(&self, wanted: usize) -> ParseError {
        let (name, given) = (self.opcode.text, self.operands.len());
        self.opcode
            .at
            .error(format!("`{name}` takes {wanted} operands, not {given}"))
    }

    /// Turns a missing or unknown modifier into an error.
    fn known<T>(&self, found: Option<T>) -> Parsed<T> {
        found.map_or_else(|| unsupported(self.opcode), Ok)
    }
}

pub(crate) struct Decoder<'a, 'm> {
    pub scopes: Scopes<'a>,
    module_variables: &'m HashMap<&'a str, Variable>,
    /// The offsets given to unplaced variables, by where they are declared.
    placed: HashMap<At, u32>,
    frame: FrameSizes,
    registers: Vec<VirtualRegister>,
    presets: HashMap<(Preset, Class), Virtual>,
    drafts: Vec<Draft>,
    branches: Vec<Branch<'a>>,
    /// Just past the last unguarded `ret`.
    end_of_body: Option<usize>,
    /// The carry flag, once an instruction has used it.
    carry: Option<Virtual>,
    /// These two describe the statement being decoded.
    guard: Option<Guard>,
    origin: Origin,
}

/// A branch whose label may be still to come.
struct Branch<'a> {
    draft: usize,
    scope: ScopeId,
    label: &'a str,
    at: At,
}

impl<'a, 'm> Decoder<'a, 'm> {
    pub fn new(module_variables: &'m HashMap<&'a str, Variable>) -> Self {
        Self {
            scopes: Scopes::new(),
            module_variables,
            placed: HashMap::new(),
            frame: FrameSizes::default(),
            registers: Vec::new(),
            presets: HashMap::new(),
            drafts: Vec::new(),
            branches: Vec::new(),
            end_of_body: None,
            carry: None,
            guard: None,
            origin: Origin {
                ptx_line: 0,
                position: None,
            },
        }
    }

    pub fn decode(&mut self, statement: &Statement<'a>) -> Parsed<()> {
        self.origin.ptx_line = statement.opcode.at.line;
        self.guard = statement
            .guard
            .as_ref()
            .map(|guard| self.guard(guard))
            .transpose()?;
        let first = self.drafts.len();

        let opcode = &mut Opcode::new(statement.opcode.text);
        match opcode.name {
            "addc" | "subc" => self.carry_chain(opcode, statement),
            "add" | "sub" if statement.opcode.text.contains(".cc") => {
                self.carry_chain(opcode, statement)
            }
            "mov" => self.mov(opcode, statement),
            "setp" => self.setp(opcode, statement),
            "cvt" => self.cvt(opcode, statement),
            "cvta" => self.cvta(opcode, statement),
            "ld" => self.load(opcode, statement),
            "st" => self.store(opcode, statement),
            "atom" | "red" => self.atomic(opcode, statement),
            "cp" => self.copy_async(opcode, statement),
            "membar" | "fence" => self.fence(opcode, statement),
            "bra" => self.branch(opcode, statement),
            "ret" | "exit" | "trap" => self.leave(opcode, statement),
            "pmevent" => Self::profiler_event(opcode, statement),
            "call" => self.call(opcode, statement),
            "bar" | "barrier" => self.barrier(opcode, statement),
            "activemask" => self.active_mask(opcode, statement),
            "shfl" => self.shuffle(opcode, statement),
            "vote" => self.vote(opcode, statement),
            "match" => self.match_any(opcode, statement),
            "redux" => self.reduce(opcode, statement),
            "ldmatrix" => self.load_matrix(opcode, statement),
            "stmatrix" => self.store_matrix(opcode, statement),
            "elect" => self.elect(opcode, statement),
            "mbarrier" => self.mbarrier(opcode, statement),
            "mapa" => self.map_address(opcode, statement),
            "wgmma" => self.wgmma(opcode, statement),
            "setmaxnreg" => self.set_register_count(opcode, statement),
            "mma" => self.mma(opcode, statement),
            _ => self.arithmetic(opcode, statement),
        }?;
        statement.known(opcode.is_understood().then_some(()))?;

        if let Some(draft) = self.drafts.get_mut(first) {
            draft.counted = true;
        }
        Ok(())
    }

    /// `end` is the entry's closing brace.
    pub fn finish(mut self, end: At) -> Parsed<(Program, FrameSizes)> {
        self.guard = None;
        self.origin.ptx_line = end.line;
        self.emit(Op::Exit, Vec::new(), Vec::new());

        for Branch {
            draft,
            scope,
            label,
            at,
        } in self.branches
        {
            let Some(target) = self.scopes.label(scope, label) else {
                return at.fail(format!("there is no label `{label}`"));
            };
            self.drafts[draft].op = Op::Branch(target);
        }
        let cold = self.end_of_body.unwrap_or(self.drafts.len());
        Ok((
            program::assemble(self.drafts, cold, &self.registers),
            self.frame,
        ))
    }

    pub fn set_position(&mut self, position: u32) {
        self.origin.position = Some(position);
    }

    pub fn declare_param(&mut self, name: Token<'a>, index: usize, ty: Type) -> Parsed<()> {
        self.scopes
            .declare(name.text, name.at, Meaning::Param(index, ty))
    }

    pub fn declare_register(&mut self, name: Token<'a>, class: Class) -> Parsed<()> {
        let register = self.temporary(class);
        self.scopes
            .declare(name.text, name.at, Meaning::Register(register))
    }

    pub fn declare_label(&mut self, name: Token<'a>) -> Parsed<()> {
        self.scopes
            .declare(name.text, name.at, Meaning::Label(self.drafts.len() as Pc))
    }

    pub fn declare_variable(&mut self, name: &'a str, space: Space, shape: Shape) -> Parsed<()> {
        self.scopes.declare(
            name,
            shape.at,
            Meaning::Variable(Variable::Unplaced(space, shape)),
        )
    }

    fn emit(&mut self, op: Op, outputs: Vec<Virtual>, inputs: Vec<Virtual>) {
        let (guard, origin) = (self.guard, self.origin);
        self.drafts.push(Draft {
            op,
            guard,
            outputs,
            inputs,
            counted: false,
            origin,
        });
    }
}
