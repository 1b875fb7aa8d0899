//! Functions, instructions and regions.

use super::{Label, Loc, Op, Pure, TextId, Type, Value, Values};

/// One version of a kernel's code.
#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    /// Takes no parameters and yields nothing.
    pub body: Region,
    /// The locals that values stand for, kept only for full debug information.
    pub names: Vec<(Value, TextId)>,
    pub(super) values: Vec<(Type, Def)>,
    pub(super) label_count: u32,
}

impl Function {
    pub fn ty(&self, value: Value) -> Type {
        self.values[value.index()].0
    }

    pub fn def(&self, value: Value) -> Def {
        self.values[value.index()].1
    }

    pub(super) fn add_value(&mut self, ty: Type, def: Def) -> Value {
        self.values.push((ty, def));
        Value(self.values.len() as u32 - 1)
    }

    /// The size of a table indexed by value. Some values may be defined nowhere.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Every value, in the order in which they were made.
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.values.len() as u32).map(Value)
    }

    /// The size of a table indexed by label.
    pub fn label_count(&self) -> usize {
        self.label_count as usize
    }

    pub fn has_checks(&self) -> bool {
        self.body.any(&mut |inst| matches!(inst.op, Op::Check(_)))
    }

    /// A constant's bits, zero-extended.
    pub fn bits(&self, value: Value) -> Option<u64> {
        match self.def(value) {
            Def::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// An integer constant, sign-extended, or a flag as 0 or 1.
    pub fn integer(&self, value: Value) -> Option<i64> {
        match self.values[value.index()] {
            (Type::I32, Def::Const(bits)) => Some(bits as i32 as i64),
            (Type::I64 | Type::Bool, Def::Const(bits)) => Some(bits as i64),
            _ => None,
        }
    }
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Def {
    /// These bits, zero-extended.
    Const(u64),
    Input(Input),
    /// A pure instruction, with its operands padded by [`Value::NONE`].
    Pure(Pure, [Value; 3]),
    /// A region's parameter, or a result of any other instruction.
    Opaque,
}

/// A value that a thread is given. An axis is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// The argument at this position among the signature's slots; see `Kernel::slot_type`.
    Slot(u32),
    /// I32.
    ThreadId(u8),
    /// I32.
    BlockId(u8),
    /// I32. A declared block is a constant instead.
    BlockDim(u8),
    /// I32.
    GridDim(u8),
    /// I32: the thread's row-major position in its block, modulo 32.
    Lane,
    /// I64: the index under `threads`. It never reaches a back end.
    Index(u8),
    /// I32: the entry's derived argument at this position.
    Derived(u32),
}

/// An operation, its operands and its results.
#[derive(Clone, Debug)]
pub(crate) struct Inst {
    pub op: Op,
    pub args: Values,
    pub results: Values,
    pub regions: Vec<Region>,
    pub loc: Loc,
}

impl Inst {
    /// What a loop carries from trip to trip.
    pub fn carried(&self) -> Carried<'_> {
        let counted = usize::from(matches!(self.op, Op::Do(..)));
        let body = &self.regions[0];
        let next = if body.yields() {
            &body.exit.values
        } else {
            &body.params
        };
        Carried {
            params: &body.params[counted..],
            initial: &self.args[2 * counted..],
            next: &next[counted..],
        }
    }

    /// The step of a counted loop, unless its body never reaches it.
    pub fn step(&self) -> Option<Value> {
        let body = &self.regions[0];
        body.yields().then(|| body.exit.values[0])
    }

    /// For a branch of which just one arm goes on: the condition's value after it.
    pub fn surviving_truth(&self) -> Option<bool> {
        let is_guard =
            matches!(self.op, Op::If) && self.regions[0].yields() != self.regions[1].yields();
        is_guard.then(|| self.regions[0].yields())
    }

    /// Whether `test` holds for this instruction or any inside it.
    pub fn any(&self, test: &mut impl FnMut(&Inst) -> bool) -> bool {
        test(self) || self.regions.iter().any(|region| region.any(test))
    }
}

/// The values that a loop carries, without a counted loop's index.
pub(crate) struct Carried<'a> {
    pub params: &'a [Value],
    pub initial: &'a [Value],
    /// What the body yields for them; the parameters themselves if it never does.
    pub next: &'a [Value],
}

impl Carried<'_> {
    pub fn never_changes(&self, position: usize) -> bool {
        let next = self.next[position];
        next == self.params[position] || next == self.initial[position]
    }
}

/// Instructions that run in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
}

impl Region {
    /// A region that does nothing but yield these values.
    pub fn yielding(values: Vec<Value>) -> Region {
        Region {
            exit: Exit::yielding(values),
            ..Region::default()
        }
    }

    /// The first few branches of this region that leave it: each one's condition, and the value
    /// that it has if control stays.
    pub fn early_exits(&self) -> impl Iterator<Item = (Value, bool)> {
        const MOST: usize = 4;
        let exit = |inst: &Inst| inst.surviving_truth().map(|stays| (inst.args[0], stays));
        self.insts.iter().filter_map(exit).take(MOST)
    }

    /// Whether `test` holds for any instruction, at any depth.
    pub fn any(&self, test: &mut impl FnMut(&Inst) -> bool) -> bool {
        self.insts.iter().any(|inst| inst.any(test))
    }

    /// Visits every instruction, each before those inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Inst)) {
        for inst in &self.insts {
            visit(inst);
            for region in &inst.regions {
                region.walk(visit);
            }
        }
    }

    /// Removes the instructions, at any depth, for which `keep` does not hold.
    pub fn retain(&mut self, keep: &impl Fn(&Inst) -> bool) {
        self.insts.retain(keep);
        for region in self.insts.iter_mut().flat_map(|inst| &mut inst.regions) {
            region.retain(keep);
        }
    }

    /// The number of instructions, at any depth.
    pub fn size(&self) -> usize {
        let mut count = 0;
        self.walk(&mut |_| count += 1);
        count
    }

    /// Whether control can reach the end of the region and yield.
    pub fn yields(&self) -> bool {
        self.exit.is_yield()
    }
}

/// How a region ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exit {
    pub target: Target,
    pub values: Vec<Value>,
}

impl Exit {
    pub fn is_yield(&self) -> bool {
        matches!(self.target, Target::Yield)
    }

    pub fn yielding(values: Vec<Value>) -> Exit {
        Exit {
            target: Target::Yield,
            values,
        }
    }

    pub fn breaking(label: Label, values: Vec<Value>) -> Exit {
        Exit {
            target: Target::Break(label),
            values,
        }
    }

    pub fn unreachable() -> Exit {
        Exit {
            target: Target::Unreachable,
            values: Vec::new(),
        }
    }
}

/// Where control goes from the end of a region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Target {
    /// To the instruction that holds the region, which says what the values mean.
    #[default]
    Yield,
    /// Past the enclosing block or loop with this label; the values become its results.
    Break(Label),
    /// Nowhere: the last instruction never ends normally.
    Unreachable,
}
