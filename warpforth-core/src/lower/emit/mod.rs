//! Writes one kernel's IR: values, arrays and checked accesses. It knows nothing of words or stacks.

mod access;
mod addresses;
mod arrays;
mod handle;
mod parts;
mod provenance;
mod rings;
mod shape;
mod values;

use std::sync::Arc;

use warpforth_abi::{DataType, Struct};

use super::cell::ProvenanceId;
use crate::hash::Map;
use crate::ir::{
    ArrayId, Binary, Builder, Check, Compare, Counting, Exit, Kernel, Op, PtxId, Rules, TextId,
    Type, Value,
};
use crate::source::Span;
use provenance::AxesId;

pub(super) use addresses::{Pointer, TAG_SHIFT, tag};
pub(super) use arrays::TABLE_ENTRY_BYTES;
pub(super) use handle::{Handle, Ring};
pub(super) use provenance::{Axes, Provenance, Writable};
pub(super) use shape::{Mark, Shape};

pub(super) struct Emitter {
    pub ir: Builder,
    pub kernel: Kernel,
    /// The width at which float words work.
    pub float: Type,
    pub has_used_floats: bool,
    /// The origin of a token whose bits were asked for, until that has been reported.
    pub misused_token: Option<Span>,
    /// Values that all the threads of a block share, though their definitions do not show it.
    pub uniform: Vec<Value>,
    /// The arrays that a program can have an address in.
    pub named_arrays: Vec<ProvenanceId>,
    /// The array behind `\! stack dynamic`, and the one that collectives use.
    pub stack_array: Option<ProvenanceId>,
    pub posts_array: Option<ProvenanceId>,
    /// How much of the IR belongs to attempts at loops that were thrown away.
    pub discarded: usize,
    /// By the address of the template, and the float width of its Forth body.
    pub ptx_ids: Map<(usize, Type), PtxId>,
    /// Whether the kernel must wait for stores of tiles before it ends.
    pub stores_tiles: bool,
    provenances: Vec<Provenance>,
    handles: Vec<(ArrayId, Handle)>,
    /// The array of each `SCRATCH`, for each call of its word that is open at one time.
    pub scratch_arrays: Map<(Span, usize), ProvenanceId>,
    layouts: Vec<Arc<Struct>>,
    axes: Vec<Axes>,
    axes_ids: Map<Axes, AxesId>,
    /// The element of the arrays behind each `T[][]` parameter.
    row_types: Map<ArrayId, DataType>,
    texts: Map<String, TextId>,
    /// How many instructions have no result.
    effects: usize,
}

impl Emitter {
    pub fn new(float: Type) -> Emitter {
        Emitter {
            // What counts as a constant must not depend on the optimiser's identities.
            ir: Builder::new(Rules {
                simplify: false,
                share: true,
            }),
            kernel: Kernel::default(),
            float,
            has_used_floats: false,
            misused_token: None,
            uniform: Vec::new(),
            named_arrays: Vec::new(),
            stack_array: None,
            posts_array: None,
            discarded: 0,
            ptx_ids: Map::default(),
            stores_tiles: false,
            provenances: Vec::new(),
            handles: Vec::new(),
            scratch_arrays: Map::default(),
            layouts: Vec::new(),
            axes: Vec::new(),
            axes_ids: Map::default(),
            row_types: Map::default(),
            texts: Map::default(),
            effects: 0,
        }
    }

    /// The size of the kernel so far.
    pub fn operations(&self) -> usize {
        self.ir.value_count() + self.effects - self.discarded
    }

    pub fn text(&mut self, text: &str) -> TextId {
        if let Some(&id) = self.texts.get(text) {
            return id;
        }
        let id = TextId(self.kernel.texts.len() as u32);
        self.kernel.texts.push(text.into());
        self.texts.insert(text.into(), id);
        id
    }

    /// Adds an instruction that has no results.
    pub fn emit(&mut self, op: Op, args: Vec<Value>) {
        self.effects += 1;
        self.ir.effect(op, args, &[]);
    }

    /// Counts a use of a word as all that a back end may write out for it.
    pub fn count_ptx(&mut self, id: PtxId) {
        let ptx = self.kernel.ptx(id);
        self.effects += ptx.template.instructions.len() + ptx.fallback.value_count();
    }

    /// Adds a check, unless constants show that it passes.
    pub fn check(&mut self, check: Check, args: Vec<Value>) {
        if !check.surely_passes(&self.ir, &args) {
            self.emit(Op::Check(check), args);
        }
    }

    /// Raises a fault unless the flag is true. The phrase follows "kernel `name` ".
    pub fn require(&mut self, flag: Value, phrase: &str) {
        if self.ir.bits(flag) != Some(1) {
            let text = self.text(phrase);
            self.emit(Op::Check(Check::Holds(text)), vec![flag]);
        }
    }

    /// A sum. Every address starts at offset zero, so that case is worth sparing.
    pub fn plus(&mut self, a: Value, b: Value) -> Value {
        match (self.ir.bits(a), self.ir.bits(b)) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            _ => self.ir.binary(Binary::Add, a, b),
        }
    }

    /// The bytes in `count` elements of this size.
    pub fn scale(&mut self, count: Value, size: u32) -> Value {
        match size {
            1 => count,
            _ => self.ir.binary_with(Binary::Mul, count, size.into()),
        }
    }

    /// Emits a loop over `start..limit` that threads values through `body`, for the compiler's own
    /// needs.
    pub fn fold_range(
        &mut self,
        start: Value,
        limit: Value,
        initial: Vec<Value>,
        body: impl FnOnce(&mut Self, Value, Vec<Value>) -> Vec<Value>,
    ) -> Vec<Value> {
        let types: Vec<Type> = initial.iter().map(|&value| self.ir.ty(value)).collect();
        let runs = self.ir.compare(Compare::Lt, start, limit);
        self.ir.begin(&[]);
        let mut params = self.ir.begin(&[&[Type::I64], &types[..]].concat());
        let index = params.remove(0);
        let next = [vec![self.ir.i64(1)], body(self, index, params)].concat();
        let region = self.ir.end(Exit::yielding(next));
        let op = Op::Do(self.ir.label(), Counting::Crossing);
        let results = self.ir.control(
            op,
            [&[start, limit], &initial[..]].concat(),
            vec![region],
            &types,
        );
        let taken = self.ir.end(Exit::yielding(results));
        self.ir.begin(&[]);
        let skipped = self.ir.end(Exit::yielding(initial));
        self.ir
            .control(Op::If, vec![runs], vec![taken, skipped], &types)
    }
}
