//! The state of writing one entry: its text, registers and labels.

use std::fmt::{self, Display, Write};

use warpforth_abi::{Entry, Slot};

use super::debug_tables::Tables;
use super::line_to;
use super::select::Selection;
use crate::analysis::read_only_arrays;
use crate::ir::{Def, Function, Input, Kernel, Loc, Space, TextId, Type, Value};
use crate::pipeline::Finished;

/// Appends one instruction to a [`Writer`].
macro_rules! emit {
    ($writer:expr, $($format:tt)*) => {
        $writer.instruction(format_args!($($format)*))
    };
}
pub(super) use emit;

/// Each file's prefix and declared type, indexed by [`Type`] or by [`HALF_FILE`].
const REGISTER_FILES: [(&str, &str); 6] = [
    ("%p", "pred"),
    ("%r", "b32"),
    ("%rd", "b64"),
    ("%f", "f32"),
    ("%fd", "f64"),
    ("%rs", "b16"),
];

/// The 16-bit registers, which no value has and conversions need.
const HALF_FILE: u8 = 5;

/// A register or an immediate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Register { file: u8, number: u32 },
    Immediate(Type, u64),
}

impl Operand {
    /// A register's file and number.
    pub fn register(self) -> Option<(u8, u32)> {
        match self {
            Operand::Register { file, number } => Some((file, number)),
            Operand::Immediate(..) => None,
        }
    }
}

impl Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Operand::Register { file, number } => {
                out.write_str(REGISTER_FILES[file as usize].0)?;
                number.fmt(out)
            }
            Operand::Immediate(Type::F32, bits) => write!(out, "0f{bits:08X}"),
            Operand::Immediate(Type::F64, bits) => write!(out, "0d{bits:016X}"),
            Operand::Immediate(Type::I32, bits) => (bits as i32).fmt(out),
            // Its magnitude does not fit, so it cannot be written with a minus.
            Operand::Immediate(_, bits @ 0x8000_0000_0000_0000) => write!(out, "{bits:#x}"),
            Operand::Immediate(_, bits) => (bits as i64).fmt(out),
        }
    }
}

/// A place to branch to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mark(u32);

impl Display for Mark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "$L{}", self.0)
    }
}

/// What a break needs: where to go, and the values to set.
pub(super) type Landing<'a> = (Mark, &'a [Value]);

/// The code that all of an entry's checks share, and the registers that feed it.
#[derive(Clone, Copy)]
pub(super) struct Handler {
    pub start: Mark,
    /// The address of the fault slot.
    pub slot: Operand,
    /// What the slot's `claimed` was when this thread tried to claim it.
    pub was_claimed: Operand,
    pub site: Operand,
    /// The report's two operands and its array.
    pub details: [Operand; 3],
    /// Counts loop trips.
    pub trips: Operand,
}

pub(super) struct Writer<'a> {
    pub kernel: &'a Kernel,
    pub entry: &'a Entry,
    pub function: &'a Function,
    pub selection: &'a Selection,
    /// The block, unless the launch chooses it.
    pub block: Option<[u32; 3]>,
    pub slots: Vec<Slot>,
    pub target: u32,
    /// Instructions that run first, to fetch what the others use.
    pub prologue: String,
    pub text: String,
    /// Instructions that run only after a fault.
    pub cold: String,
    pub landings: Vec<Option<Landing<'a>>>,
    /// The inputs that have a register, which the prologue must fill.
    pub inputs: Vec<(Input, Operand)>,
    /// The register that holds the start of each space's block, once it is used.
    pub space_bases: Vec<(Space, Operand)>,
    /// For each array, whether nothing can write to it while the kernel runs.
    pub read_only: Vec<bool>,
    /// For each value, whether a safe access depends on it. Made when it is first needed.
    pub address_inputs: Option<Vec<bool>>,
    /// The number of the warp's last lane, once a shuffle has needed it.
    pub last_lane: Option<Operand>,
    pub faults: Option<Handler>,
    /// Whether the warp was found whole, with no check or label since.
    pub lanes_are_counted: bool,
    /// Whether the buffer for printed values is declared.
    pub prints: bool,
    pub debug: &'a mut Tables,
    pub current_loc: Option<Loc>,
    /// The function's names, in the order of their values.
    pub locals: Vec<(Value, TextId)>,
    /// The value whose register each value uses.
    representatives: Vec<Value>,
    registers: Vec<Option<Operand>>,
    register_counts: [u32; 6],
    mark_count: u32,
}

impl<'a> Writer<'a> {
    pub fn new(
        finished: &'a Finished,
        entry: &'a Entry,
        function: &'a Function,
        selection: &'a Selection,
        debug: &'a mut Tables,
    ) -> Self {
        let kernel = &finished.kernel;
        // Other languages may give the public entry any block.
        let tiling = entry.tiling.filter(|_| entry.private);
        let mut locals = function.names.clone();
        locals.sort_by_key(|&(value, _)| value);
        Writer {
            kernel,
            entry,
            function,
            selection,
            block: kernel.signature.geometry.block(tiling),
            slots: kernel.signature.slots(),
            target: finished.info.target,
            prologue: String::new(),
            text: String::new(),
            cold: String::new(),
            landings: vec![None; function.label_count()],
            inputs: Vec::new(),
            space_bases: Vec::new(),
            read_only: read_only_arrays(kernel, function, entry.private),
            address_inputs: None,
            last_lane: None,
            faults: None,
            lanes_are_counted: false,
            prints: false,
            debug,
            current_loc: None,
            locals,
            representatives: super::coalesce::representatives(function, selection),
            registers: vec![None; function.value_count()],
            register_counts: [0; 6],
            mark_count: 0,
        }
    }

    pub fn instruction(&mut self, instruction: fmt::Arguments) {
        self.text.push('\t');
        let _ = self.text.write_fmt(instruction);
        self.text.push_str(";\n");
    }

    /// Sends what `write` emits to the cold code instead.
    pub fn out_of_line(&mut self, write: impl FnOnce(&mut Self)) {
        std::mem::swap(&mut self.text, &mut self.cold);
        write(self);
        std::mem::swap(&mut self.text, &mut self.cold);
    }

    /// Sends what `write` emits to the prologue instead.
    pub fn up_front(&mut self, write: impl FnOnce(&mut Self)) {
        std::mem::swap(&mut self.text, &mut self.prologue);
        write(self);
        std::mem::swap(&mut self.text, &mut self.prologue);
    }

    pub fn mark(&mut self) -> Mark {
        self.mark_count += 1;
        Mark(self.mark_count)
    }

    pub fn place(&mut self, mark: Mark) {
        line_to!(self.text, "{mark}:");
        // A branch arrives here from another line.
        self.current_loc = None;
        self.lanes_are_counted = false;
    }

    /// A value as an operand that may be an immediate.
    pub fn operand(&mut self, value: Value) -> Operand {
        let value = self.representatives[value.index()];
        if let Some(known) = self.registers[value.index()] {
            return known;
        }
        let (ty, def) = (self.function.ty(value), self.function.def(value));
        let operand = match def {
            Def::Const(bits) if ty != Type::Bool => Operand::Immediate(ty, bits),
            _ => self.scratch(ty),
        };
        match def {
            Def::Input(input) => self.inputs.push((input, operand)),
            Def::Const(truth) if ty == Type::Bool => {
                self.up_front(|writer| emit!(writer, "setp.ne.u32 {operand}, {truth}, 0"));
            }
            _ => {}
        }
        self.registers[value.index()] = Some(operand);
        operand
    }

    /// A value as an operand that must be a register.
    pub fn register(&mut self, value: Value) -> Operand {
        let operand = self.operand(value);
        let Operand::Immediate(ty, _) = operand else {
            return operand;
        };
        let register = self.scratch(ty);
        self.copy(ty, register, operand);
        register
    }

    /// Values as registers, with commas between them.
    pub fn register_list(&mut self, values: &[Value]) -> String {
        let registers: Vec<String> = values
            .iter()
            .map(|&value| self.register(value).to_string())
            .collect();
        registers.join(", ")
    }

    /// That list in braces.
    pub fn vector(&mut self, values: &[Value]) -> String {
        format!("{{{}}}", self.register_list(values))
    }

    pub fn scratch(&mut self, ty: Type) -> Operand {
        self.allocate(ty as u8)
    }

    pub fn scratch16(&mut self) -> Operand {
        self.allocate(HALF_FILE)
    }

    pub fn copy(&mut self, ty: Type, to: Operand, from: Operand) {
        if to != from {
            emit!(self, "mov.{} {to}, {from}", register_type(ty));
        }
    }

    pub fn declare_registers(&self, out: &mut String) {
        for ((prefix, ty), count) in REGISTER_FILES.into_iter().zip(self.register_counts) {
            if count > 0 {
                line_to!(out, "\t.reg .{ty} {prefix}<{count}>;");
            }
        }
    }

    fn allocate(&mut self, file: u8) -> Operand {
        let number = self.register_counts[file as usize];
        self.register_counts[file as usize] += 1;
        Operand::Register { file, number }
    }
}

/// The type suffix for moving a value.
pub(super) fn register_type(ty: Type) -> &'static str {
    REGISTER_FILES[ty as usize].1
}
