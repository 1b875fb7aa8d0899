//! The GPU as a machine: which entries a kernel gets there, for PTX and SPIR-V alike.

use warpforth_abi::{Extent, Geometry, KernelInfo, ParamKind, Tiling};

use crate::ir::{Function, Inst, Kernel, Op, Space};
use crate::legalize::IndexMapping;
use crate::options::Options;
use crate::passes::*;
use crate::pipeline::{Allowed, Machine, Plan, Role};
use crate::ptx;

/// Indices that a thread runs in lockstep: four f32s make the widest access.
const LOCKSTEP: u32 = 4;

/// The same where every element has 16 bits or fewer, in a body half as large.
const NARROW_LOCKSTEP: u32 = 8;

/// A larger body has work enough for a thread, and would only lose threads and registers.
const LARGEST_LOCKSTEP_BODY: usize = 400;

/// A short reduction takes this many runs of indices at a time, to keep more loads under way.
const RUNS: u32 = 4;
const LARGEST_BODY_FOR_RUNS: usize = 32;

/// What a kernel needs of a GPU.
pub(crate) struct Gpu {
    target: u32,
    target_reason: &'static str,
    needs_whole_warps: bool,
}

impl Gpu {
    /// Takes the code before it is optimised, so that every level needs the same GPU.
    pub fn new(kernel: &Kernel, body: &Function, options: &Options) -> Gpu {
        let requested = options.target.map_or(0, |target| target.number());
        let (target, target_reason) = ptx::lowest_target(body, kernel.target.max(requested));
        Gpu {
            target,
            target_reason,
            needs_whole_warps: body.body.any(&mut |inst| inst.op.needs_whole_warp()),
        }
    }
}

impl Machine for Gpu {
    const PROVING: &[Pass] = &[PROVE, JOIN_BRANCHES, FORWARD, MERGE];
    const GROWING: &[Pass] = &[HOIST_CHECKS, DCE, UNROLL_PARTLY];
    const TUNING: &[Pass] = &[LICM, ADDRESS, DCE, NARROW, DIVIDE, DCE, SHRINK, LICM, DCE];

    fn plans(&self, kernel: &Kernel, body: &Function, allowed: Allowed) -> Vec<Plan> {
        let signature = &kernel.signature;
        let symbol = ptx::entry_symbol(&signature.name);
        let reduces =
            (signature.params.iter()).any(|param| matches!(param.kind, ParamKind::Reduce(_)));
        let guarded = Role::Guarded {
            unchecked_copy: true,
        };
        let plan = |suffix, role, count, run, strided| {
            let tiling = tiling(kernel, body, count, strided);
            Plan {
                symbol: format!("{symbol}{suffix}"),
                role,
                mapping: IndexMapping { tiling, run },
                tiling,
            }
        };
        let mut plans = Vec::new();
        let in_lockstep = allowed.guards && allowed.lockstep && gains_from_lockstep(kernel, body);
        // A reduction pays for each block at its end, so it wants few blocks that loop.
        if in_lockstep {
            let is_one_row =
                matches!(&signature.geometry, Geometry::Threads(extents) if extents.len() == 1);
            let runs = if reduces && is_one_row && body.body.size() <= LARGEST_BODY_FOR_RUNS {
                RUNS
            } else {
                1
            };
            let run = if is_narrow(body) {
                NARROW_LOCKSTEP
            } else {
                LOCKSTEP
            };
            plans.push(plan("$wide", guarded, runs * run, run, reduces));
        }
        if allowed.guards {
            let count = if in_lockstep && !reduces { LOCKSTEP } else { 1 };
            plans.push(plan("$fast", guarded, count, 1, reduces));
        }
        plans.push(Plan {
            mapping: IndexMapping::BY_CALLER,
            ..plan("", Role::Public, 1, 1, false)
        });
        plans.push(plan("$checked", Role::Fallback, 1, 1, true));
        plans
    }

    fn describe(&self, kernel: &Kernel, info: &mut KernelInfo) {
        info.target = self.target;
        info.target_reason = self.target_reason.to_owned();
        info.needs_whole_warps = self.needs_whole_warps;
        let shared_bytes = kernel.space_bytes(Space::Shared);
        if shared_bytes > ptx::STATIC_SHARED_BYTES {
            info.dynamic_shared_bytes = shared_bytes;
        }
    }
}

/// How a `threads` kernel's entry is launched, with `count` indices for each thread at a time.
fn tiling(kernel: &Kernel, body: &Function, count: u32, strided: bool) -> Option<Tiling> {
    let Geometry::Threads(extents) = &kernel.signature.geometry else {
        return None;
    };
    // Threads that loop run long, and smaller blocks share them out more evenly.
    let threads: u32 = if body.body.any(&mut |inst| inst.op.is_loop()) {
        128
    } else {
        256
    };
    let width = match extents[..] {
        [_] => threads,
        [Extent::Number(narrow @ 1..32), _] => (narrow as u32).div_ceil(count).next_power_of_two(),
        _ => 32,
    };
    let height = threads / width;
    Some(Tiling {
        block: [width, height],
        tile: [width * count, height],
        strided,
        contiguous: false,
    })
}

/// Whether the body is short, straight code whose time goes on global memory.
fn gains_from_lockstep(kernel: &Kernel, body: &Function) -> bool {
    let (mut touches_memory, mut is_plain) = (false, true);
    body.body.walk(&mut |inst| match inst.op {
        Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => {
            touches_memory |= access.space == Space::Global;
            is_plain &= access.space != Space::Private;
        }
        Op::Pure(_) | Op::If | Op::Check(_) | Op::Contribute(_) => {}
        _ => is_plain = false,
    });
    matches!(kernel.signature.geometry, Geometry::Threads(_))
        && touches_memory
        && is_plain
        && body.body.size() <= LARGEST_LOCKSTEP_BODY
}

fn is_narrow(body: &Function) -> bool {
    let mut is_wide =
        |inst: &Inst| matches!(inst.op, Op::Load(access) | Op::Store(access) if access.size() > 2);
    2 * body.body.size() <= LARGEST_LOCKSTEP_BODY && !body.body.any(&mut is_wide)
}
