//! A CPU as a machine: which entries a kernel gets there, and which passes pay.

use warpforth_abi::{Geometry, Requirement, Source, Tiling};

use super::accesses;
use super::gang::Gang;
use super::indices::scaled_index;
use super::shapes::{Shape, Shapes};
use crate::ir::{Binary, Function, Inst, Kernel, Op, Pure};
use crate::legalize::IndexMapping;
use crate::passes::*;
use crate::pipeline::{Allowed, Machine, Plan, Role};

/// A block of a `threads` kernel is worth starting for about this many operations on single lanes.
const OPERATIONS_FOR_A_BLOCK: usize = 1 << 17;

const FALLBACK: &str = "$checked";

pub(super) struct Cpu {
    guarded: Gang,
    fallback: Gang,
}

impl Cpu {
    pub fn new(kernel: &Kernel, body: &Function) -> Cpu {
        Cpu {
            guarded: Gang::choose(kernel, body, true),
            fallback: Gang::choose(kernel, body, false),
        }
    }

    /// The gang of the entry with this symbol.
    pub fn gang(&self, symbol: &str) -> Gang {
        match symbol.ends_with(FALLBACK) {
            true => self.fallback,
            false => self.guarded,
        }
    }
}

impl Machine for Cpu {
    const PROVING: &[Pass] = &[PROVE, JOIN_BRANCHES, FORWARD];
    const GROWING: &[Pass] = &[HOIST_CHECKS, DCE];
    const TUNING: &[Pass] = &[DCE, DIVIDE, DCE, SHRINK, LICM, DCE];

    fn plans(&self, kernel: &Kernel, body: &Function, allowed: Allowed) -> Vec<Plan> {
        let guarded = Role::Guarded {
            unchecked_copy: false,
        };
        let plan = |suffix: &str, role: Role| {
            let symbol = format!("{}{suffix}", kernel.signature.name);
            let tiling = tiling(kernel, body, self.gang(&symbol));
            Plan {
                symbol,
                role,
                mapping: IndexMapping { tiling, run: 1 },
                tiling,
            }
        };
        let fast = allowed.guards.then(|| plan("$fast", guarded));
        (fast.into_iter().chain([plan(FALLBACK, Role::Fallback)])).collect()
    }

    fn legalize(&self, plan: &Plan, mut function: Function, context: &mut Context) -> Function {
        let gang = self.gang(&plan.symbol);
        if gang.is_full && gang.block.is_none() {
            let width = context.graph.launch(Source::Block(0));
            let whole_gangs = Requirement::Aligned(width, gang.lanes.ilog2() as u8);
            let is_tested = context.graph.require(&[whole_gangs]);
            assert!(is_tested, "a sample's block is whole warps");
        }
        // Once narrowed, a division by a power of two is a shift, which may leave no lanes apart.
        let divides = |_: &Function, inst: &Inst| {
            matches!(inst.op, Op::Pure(Pure::Binary(Binary::Div | Binary::Rem)))
        };
        function = narrow_varying(function, context, gang, &divides);
        if gang.is_guarded {
            function = merge_fields(&function, context, gang).unwrap_or(function);
        }
        function = accesses::legalize(&function, context, gang);
        function = (DCE.run)(function, context);
        narrow_varying(function, context, gang, &|function, inst| {
            scaled_index(function, inst.results[0]).is_none()
        })
    }
}

/// Merges a thread's accesses to the fields of its own record, at any alignment. In a stencil they
/// stay apart, since there the neighbouring lanes' elements already lie together.
fn merge_fields(function: &Function, context: &mut Context, gang: Gang) -> Option<Function> {
    let shapes = Shapes::of(function, gang);
    merge_where(function, context, true, &|_, lowest, bytes| {
        let stride = shapes.get(lowest.args[1]).likely_stride();
        stride.is_none_or(|stride| stride.unsigned_abs() >= bytes.into())
    })
}

/// Narrows the chosen operations that need a vector, which holds twice as many 32-bit lanes. A
/// scalar would gain nothing, and a linear value might then wrap among its lanes.
fn narrow_varying(
    function: Function,
    context: &mut Context,
    gang: Gang,
    is_chosen: &dyn Fn(&Function, &Inst) -> bool,
) -> Function {
    let shapes = Shapes::of(&function, gang);
    narrow_where(&function, context, &|inst| {
        matches!(inst.op, Op::Pure(_))
            && matches!(shapes.get(inst.results[0]), Shape::Varying { .. })
            && is_chosen(&function, inst)
    })
}

/// Each block of a `threads` kernel is one gang, which walks a rectangle of indices.
fn tiling(kernel: &Kernel, body: &Function, gang: Gang) -> Option<Tiling> {
    let Geometry::Threads(_) = kernel.signature.geometry else {
        return None;
    };
    let indices = match body.body.any(&mut |inst| inst.op.is_loop()) {
        true => 1,
        false => OPERATIONS_FOR_A_BLOCK / body.body.size().max(1),
    };
    Some(Tiling {
        block: [gang.lanes, 1],
        tile: [
            (indices as u32)
                .next_multiple_of(gang.lanes)
                .max(gang.lanes),
            1,
        ],
        strided: true,
        contiguous: true,
        layered: false,
    })
}
