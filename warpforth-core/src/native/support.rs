//! Which kernels are left to the interpreter.

use warpforth_abi::ReduceOp;

use crate::analysis::{read_only_arrays, surely_ends};
use crate::ir::{AtomicOp, Feature, Function, Inst, Kernel, Op, Region, Space, Target, Value};

/// More would take rustc minutes.
const MOST_OPERATIONS: usize = 20_000;

/// More would overflow rustc's stack.
const DEEPEST: usize = 200;

/// Why the kernel cannot run natively, if it cannot, as a clause.
pub(super) fn check(kernel: &Kernel, function: &Function) -> Result<(), &'static str> {
    if function.body.size() > MOST_OPERATIONS || depth(&function.body) > DEEPEST {
        return Err("it is too large to compile as Rust");
    }
    let read_only = read_only_arrays(kernel, function, true);
    let mut verdict = Ok(());
    function
        .body
        .walk(&mut |inst| match inst.op.info().feature {
            Some(
                Feature::MatrixLoads
                | Feature::TensorCores
                | Feature::AsyncCopies
                | Feature::Hopper,
            ) => {
                verdict = Err("it uses tensor cores or asynchronous copies");
            }
            Some(Feature::HalfAtomics | Feature::Bf16Atomics) => {
                verdict = Err("it adds 16-bit floats atomically");
            }
            Some(Feature::Printing) => verdict = Err("it prints"),
            Some(Feature::ApproxTanh | Feature::Bf16Conversion | Feature::Tf32Conversion)
            | None => {
                if inst.op.is_loop() && waits(function, &read_only, inst) {
                    verdict = Err("it may wait in a loop for another thread");
                }
            }
        });
    verdict
}

fn depth(region: &Region) -> usize {
    let inner = region.insts.iter().flat_map(|inst| &inst.regions);
    inner.map(|region| 1 + depth(region)).max().unwrap_or(0)
}

/// Whether only another thread could end a loop. A gang runs until it ends or meets a barrier, so
/// that thread might never get its turn.
fn waits(function: &Function, read_only: &[bool], inst: &Inst) -> bool {
    if surely_ends(function, inst) || inst.any(&mut |inner| inner.op == Op::Barrier) {
        return false;
    }
    let mut taint = Taint {
        function,
        read_only,
        body: &inst.regions[0],
        sources: vec![Source::Invariant; function.value_count()],
        has_polled_exit: false,
        retries: false,
    };
    for &param in &taint.body.params {
        taint.sources[param.index()] = Source::Progress;
    }
    // The second walk sees what the first found to be carried round the loop.
    taint.walk(taint.body, Source::Invariant);
    for (&param, &next) in taint.body.params.iter().zip(&taint.body.exit.values) {
        let carried = taint.sources[next.index()].max(Source::Progress);
        taint.sources[param.index()] = carried;
    }
    taint.walk(taint.body, Source::Invariant);
    taint.has_polled_exit && !taint.retries
}

/// What makes a value change from one trip of a loop to the next.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Source {
    Invariant,
    /// The loop's own work.
    Progress,
    /// A read that is the same on each trip, of memory that other threads write.
    Poll,
}

struct Taint<'a> {
    function: &'a Function,
    read_only: &'a [bool],
    body: &'a Region,
    sources: Vec<Source>,
    has_polled_exit: bool,
    /// Whether it has a compare-and-swap that learns from its failure, and so needs nobody's help.
    retries: bool,
}

impl Taint<'_> {
    /// `control` is the source of the conditions that lead here. Gives that of what it yields.
    fn walk(&mut self, region: &Region, control: Source) -> Source {
        for inst in &region.insts {
            let mut source = self.of(&inst.args);
            if inst.op.info().reads.is_some() && source == Source::Invariant {
                source = self.repeated_read(inst);
            }
            if let Op::Atomic(AtomicOp::CompareSwap, _) = inst.op {
                self.retries |= self.sources[inst.args[2].index()] != Source::Invariant;
            }
            let control = control.max(source);
            for inner in &inst.regions {
                for param in &inner.params {
                    self.sources[param.index()] = source.max(Source::Progress);
                }
                source = source.max(self.walk(inner, control));
            }
            if inst.op.label().is_some() {
                source = source.max(Source::Progress);
            }
            for result in &inst.results {
                self.sources[result.index()] = source;
            }
        }
        let leaves = matches!(region.exit.target, Target::Break(_));
        self.has_polled_exit |= leaves && control == Source::Poll;
        self.of(&region.exit.values)
    }

    fn of(&self, values: &[Value]) -> Source {
        let sources = values.iter().map(|value| self.sources[value.index()]);
        sources.max().unwrap_or(Source::Invariant)
    }

    fn repeated_read(&self, inst: &Inst) -> Source {
        match inst.op {
            // A counter that the loop itself advances, as in a queue of work.
            Op::Atomic(AtomicOp::Combine(ReduceOp::Add), _)
                if self.function.bits(inst.args[2]) != Some(0) =>
            {
                Source::Progress
            }
            Op::Load(access) => {
                let mut stores_there = |inner: &Inst| inner.op.writes() == Some(access.place());
                match (access.space, access.array) {
                    (_, Some(array)) if self.read_only[array.0 as usize] => Source::Invariant,
                    (Space::Global | Space::Shared, _) if !self.body.any(&mut stores_there) => {
                        Source::Poll
                    }
                    _ => Source::Progress,
                }
            }
            _ => Source::Poll,
        }
    }
}
