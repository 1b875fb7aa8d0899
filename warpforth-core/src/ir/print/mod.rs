//! Writes the IR as text, which `parse` reads back.
//!
//! ```text
//! kernel total
//! param x f32[n] in
//! param sum f32 reduce add
//! array x global f32 param x
//! grid 1
//! {
//!   %0:f32 = do ^0 0, $n, 0.0:f32 (%1, %2:f32) {
//!     %3 = mul %1, 4
//!     %4:f32 = load.global.f32 @x $x, %3
//!     %5:f32 = fadd %2, %4
//!     yield 1, %5
//!   }
//!   contribute $sum %0
//! }
//! ```
//!
//! Values (`%`) and labels (`^`) are numbered in the order written. A value or a constant is an
//! I64 unless it says otherwise, or an F64 if it is a constant with a point. `$x` is a parameter's
//! or a bound extent's slot, `#x` the slot of a parameter's length, and `@x` an array. A yield of
//! nothing and an empty `else` are left out.
//!
//! Invalid IR is printed too, with `?` for whatever it lacks.

mod declarations;
mod text;

use std::fmt::Write;

use warpforth_abi::Slot;

use self::text::{join_words, quoted, text_at};
use super::names::{Spelled, input_name, mnemonic};
use super::{
    Check, Def, Exit, Function, Input, Inst, Kernel, Label, Loc, MatrixOp, Op, Print, Region,
    Target, Type, Value,
};

/// Whether each instruction is followed by a comment that says where it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Locations {
    Hidden,
    Shown,
}

/// A kernel's declarations, and then its code.
pub(crate) fn print(kernel: &Kernel, function: &Function, locations: Locations) -> String {
    declarations::print(kernel) + &print_function(kernel, function, locations)
}

/// One version of a kernel's code, on its own.
pub(crate) fn print_function(kernel: &Kernel, function: &Function, locations: Locations) -> String {
    let printer = Printer {
        locations,
        ..Printer::new(kernel, function)
    };
    let mut out = String::from("{\n");
    printer.region(&function.body, 1, &mut out);
    out + "}\n"
}

pub(super) struct Printer<'a> {
    kernel: &'a Kernel,
    function: &'a Function,
    locations: Locations,
    slots: Vec<Slot>,
    arrays: Vec<String>,
    values: Numbering,
    labels: Numbering,
}

impl<'a> Printer<'a> {
    pub fn new(kernel: &'a Kernel, function: &'a Function) -> Printer<'a> {
        let mut values = Numbering::new('%', function.value_count());
        let mut labels = Numbering::new('^', function.label_count());
        function.body.walk(&mut |inst| {
            let params = inst.regions.iter().flat_map(|region| &region.params);
            for value in inst.results.iter().chain(params) {
                values.add(value.index());
            }
            if let Some(label) = inst.op.label() {
                labels.add(label.index());
            }
        });
        let (slots, arrays) = (kernel.signature.slots(), declarations::array_names(kernel));
        Printer {
            kernel,
            function,
            locations: Locations::Hidden,
            slots,
            arrays,
            values,
            labels,
        }
    }

    fn region(&self, region: &Region, depth: usize, out: &mut String) {
        let indent = "  ".repeat(depth);
        for inst in &region.insts {
            let opening = if inst.regions.is_empty() { "" } else { " {" };
            let line = format!("{indent}{}{opening}", self.head(inst));
            let _ = match self.locations {
                Locations::Hidden => writeln!(out, "{line}"),
                Locations::Shown => writeln!(out, "{line:<63} ; {}", self.location(inst.loc)),
            };
            for (position, inner) in inst.regions.iter().enumerate() {
                if position > 0 && !(inner.insts.is_empty() && is_implied(&inner.exit)) {
                    let _ = writeln!(out, "{indent}}} else {{");
                }
                self.region(inner, depth + 1, out);
            }
            if !inst.regions.is_empty() {
                let _ = writeln!(out, "{indent}}}");
            }
        }
        if !is_implied(&region.exit) {
            let _ = writeln!(out, "{indent}{}", self.exit(&region.exit));
        }
    }

    /// An instruction, up to the brace of its first region.
    pub fn head(&self, inst: &Inst) -> String {
        let mut operands: Vec<String> = inst.args.iter().map(|&arg| self.operand(arg)).collect();
        // A check's last operand names an array.
        if let Op::Check(
            Check::Bounds { .. } | Check::Reach | Check::Aligned(_) | Check::Lowered(_),
        ) = inst.op
            && let Some(last) = inst.args.last()
            && let Some(&(Type::I32, Def::Const(id))) = self.function.values.get(last.index())
            && id < self.arrays.len() as u64
        {
            operands[inst.args.len() - 1] = self.array(id as u32);
        }
        let mut parts = Vec::new();
        if !inst.results.is_empty() {
            parts.push(format!("{} =", self.definitions(&inst.results)));
        }
        parts.extend([
            mnemonic(inst.op),
            self.immediate(inst.op),
            operands.join(", "),
        ]);
        let with_params = inst
            .regions
            .iter()
            .filter(|region| !region.params.is_empty());
        parts.extend(with_params.map(|region| format!("({})", self.definitions(&region.params))));
        join_words(parts)
    }

    /// The file, line and column of a location, and the definition that holds it.
    pub fn location(&self, loc: Loc) -> String {
        let Some(location) = self.kernel.locations.get(loc.0 as usize) else {
            return "?".into();
        };
        let file = text_at(&self.kernel.files, location.file).escape_debug();
        let position = format!("{file}:{}:{}", location.line, location.column);
        match location.definition {
            Some(name) => format!(
                "{position} in {}",
                quoted(text_at(&self.kernel.texts, name.0))
            ),
            None => position,
        }
    }

    /// The part of an operation that its mnemonic leaves out.
    fn immediate(&self, op: Op) -> String {
        match op {
            Op::Block(label) | Op::Loop(label, _) | Op::Do(label, _) => self.label(label),
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => {
                access.array.map_or_else(String::new, |id| self.array(id.0))
            }
            Op::Clear(array) => self.array(array.0),
            Op::Ptx { id, .. } => match self.kernel.inline_ptx.get(id.0 as usize) {
                Some(ptx) => format!("{:?}", ptx.template.text),
                None => "?".into(),
            },
            Op::Contribute(param) => self.slot(Slot::Param(param)),
            Op::Check(Check::Aligned(number) | Check::Lowered(number)) => format!("[{number}]"),
            Op::Matrix(MatrixOp::CopyWait(groups)) => format!("[{groups}]"),
            Op::Hopper(mut op) => {
                let number = op.spelling().1.map(|number| format!("[{number}]"));
                let array = op.array_mut().map(|array| self.array(array.0));
                join_words(number.into_iter().chain(array).collect())
            }
            Op::Check(Check::Holds(text)) | Op::Print(Print::Text(text)) => {
                format!("{:?}", text_at(&self.kernel.texts, text.0))
            }
            Op::Pure(_)
            | Op::If
            | Op::Check(
                Check::Bounds { .. } | Check::Reach | Check::Found { .. } | Check::Likely,
            )
            | Op::Barrier
            | Op::WarpBarrier
            | Op::Fence(_)
            | Op::Shuffle(_)
            | Op::Vote(_)
            | Op::Matrix(_)
            | Op::Print(Print::Integer | Print::Float) => String::new(),
        }
    }

    fn exit(&self, exit: &Exit) -> String {
        let target = match exit.target {
            Target::Yield => "yield".into(),
            Target::Break(label) => format!("break {}", self.label(label)),
            Target::Unreachable => "unreachable".into(),
        };
        let values: Vec<String> = exit
            .values
            .iter()
            .map(|&value| self.operand(value))
            .collect();
        join_words(vec![target, values.join(", ")])
    }

    fn definitions(&self, values: &[Value]) -> String {
        let definition = |value: &Value| {
            let name = self.values.name(value.index());
            match self.function.values.get(value.index()) {
                Some((Type::I64, _)) | None => name,
                Some((ty, _)) => format!("{name}:{}", ty.spelling()),
            }
        };
        values.iter().map(definition).collect::<Vec<_>>().join(", ")
    }

    fn operand(&self, value: Value) -> String {
        match self.function.values.get(value.index()) {
            Some(&(ty, Def::Const(bits))) => constant(ty, bits),
            Some(&(_, Def::Input(Input::Slot(at)))) if (at as usize) < self.slots.len() => {
                self.slot(self.slots[at as usize])
            }
            Some(&(_, Def::Input(input))) => input_name(input),
            _ => self.values.name(value.index()),
        }
    }

    fn slot(&self, slot: Slot) -> String {
        let sigil = if matches!(slot, Slot::Length(_)) {
            '#'
        } else {
            '$'
        };
        format!(
            "{sigil}{}",
            declarations::slot_name(&self.kernel.signature, slot)
        )
    }

    fn array(&self, id: u32) -> String {
        format!("@{}", text_at(&self.arrays, id))
    }

    fn label(&self, label: Label) -> String {
        self.labels.name(label.index())
    }
}

/// New numbers for values or labels, in the order that they are added.
struct Numbering {
    sigil: char,
    numbers: Vec<Option<u32>>,
    next: u32,
}

impl Numbering {
    fn new(sigil: char, count: usize) -> Numbering {
        Numbering {
            sigil,
            numbers: vec![None; count],
            next: 0,
        }
    }

    fn add(&mut self, index: usize) {
        if let Some(number @ None) = self.numbers.get_mut(index) {
            *number = Some(self.next);
            self.next += 1;
        }
    }

    fn name(&self, index: usize) -> String {
        match self.numbers.get(index) {
            Some(Some(number)) => format!("{}{number}", self.sigil),
            _ => format!("{}?{index}", self.sigil),
        }
    }
}

fn constant(ty: Type, bits: u64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match ty {
        Type::Bool => (bits != 0).to_string(),
        Type::I32 => format!("{}:i32", bits as i32),
        Type::I64 => (bits as i64).to_string(),
        Type::F32 if single.is_nan() => format!("{bits:#x}:f32"),
        Type::F32 => format!("{single:?}:f32"),
        Type::F64 if double.is_nan() => format!("{bits:#x}:f64"),
        Type::F64 => format!("{double:?}"),
    }
}

fn is_implied(exit: &Exit) -> bool {
    exit.target == Target::Yield && exit.values.is_empty()
}
