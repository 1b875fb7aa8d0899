//! The GPU as a machine: which entries a kernel gets there, for PTX and SPIR-V alike.

use warpforth_abi::{Extent, Geometry, KernelInfo, ParamKind, Tiling};

use crate::analysis::Traffic;
use crate::ir::{Access, Function, Inst, Kernel, Op, Space};
use crate::legalize::{IndexMapping, without_later_ptx};
use crate::options::Options;
use crate::passes::*;
use crate::pipeline::{Allowed, Machine, Plan, Role};
use crate::ptx;

/// Indices that a coarsened thread runs together: four f32s make the widest access.
const COARSENING: u32 = 4;

/// The same where every element has 16 bits or fewer, in a body half as large.
const NARROW_COARSENING: u32 = 8;

/// A larger body has work enough for a thread, and would only lose threads and registers.
const LARGEST_COARSENED_BODY: usize = 400;

/// Unless its accesses merge, a body with more loads has enough of them under way by itself.
const MOST_LOADS_TO_COARSEN: usize = 8;

/// How much more memory neighbouring indices may ask for than the same indices in separate threads.
const MOST_EXTRA_TRAFFIC: f32 = 1.1;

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
        let (mut target, mut target_reason) =
            ptx::lowest_target(body, kernel.target.max(requested));
        // PTX that is too new for the target gives way to its Forth body, which has needs of its own.
        for ptx in &kernel.inline_ptx {
            let needed = ptx::lowest_target(&ptx.fallback, 0);
            if ptx.template.target > target && needed.0 > target {
                (target, target_reason) = needed;
            }
        }
        Gpu {
            target,
            target_reason,
            needs_whole_warps: body.body.any(&mut |inst| inst.op.needs_whole_warp()),
        }
    }
}

impl Machine for Gpu {
    const PROVING: &[Pass] = &[PROVE, JOIN_BRANCHES, FORWARD, MERGE];
    const GROWING: &[Pass] = &[HOIST_CHECKS, DCE];
    const UNROLLING: &[Pass] = &[UNROLL_PARTLY];
    const TUNING: &[Pass] = &[LICM, ADDRESS, DCE, NARROW, DIVIDE, DCE, SHRINK, LICM, DCE];

    fn plans(&self, kernel: &Kernel, body: &Function, allowed: Allowed) -> Vec<Plan> {
        let signature = &kernel.signature;
        let symbol = ptx::entry_symbol(&signature.name);
        let reduces =
            (signature.params.iter()).any(|param| matches!(param.kind, ParamKind::Reduce(_)));
        let plan = |suffix, role, count, run, strided: bool| {
            let tiling = tiling(kernel, body, count, strided).map(|tiling| Tiling {
                layered: role == Role::General
                    && !strided
                    && signature.geometry.extents().len() < 3,
                ..tiling
            });
            Plan {
                symbol: format!("{symbol}{suffix}"),
                role,
                mapping: IndexMapping { tiling, run },
                tiling,
            }
        };
        let mut plans = Vec::new();
        if allowed.guards {
            let coarsens = allowed.coarsening && gains_from_coarsening(kernel, body);
            // A reduction pays for each block at its end, so it wants few blocks that loop.
            let has_few_loads = global_loads(body) <= MOST_LOADS_TO_COARSEN;
            let count = if coarsens && has_few_loads && !reduces {
                COARSENING
            } else {
                1
            };
            if Traffic::of(body).has_records() {
                plans.push(plan("$wide", Role::Aligned, 1, 1, reduces));
            }
            if coarsens {
                let run = if is_narrow(body) {
                    NARROW_COARSENING
                } else {
                    COARSENING
                };
                let is_short = body.body.size() <= LARGEST_BODY_FOR_RUNS;
                let is_one_row = signature.geometry.extents().len() == 1;
                let runs = if reduces && is_one_row && is_short {
                    RUNS
                } else {
                    1
                };
                plans.push(plan("$wide", Role::Aligned, runs * run, run, reduces));
            }
            let unchecked_copy = true;
            plans.push(plan(
                "$fast",
                Role::Guarded { unchecked_copy },
                count,
                1,
                reduces,
            ));
            plans.push(plan("$general", Role::General, 1, 1, reduces));
        }
        plans.push(Plan {
            mapping: IndexMapping::BY_CALLER,
            ..plan("", Role::Public, 1, 1, false)
        });
        plans.push(plan("$checked", Role::Fallback, 1, 1, true));
        plans
    }

    /// Only if accesses have merged, and those that have not cost no more than before.
    fn gains_from_alignment(&self, plan: &Plan, body: &Function, proved: &Function) -> bool {
        let before = global_accesses(body);
        let has_merged = (global_accesses(proved).iter()).any(|access| !before.contains(access));
        let Some(tiling) = plan.mapping.coarsened_tiling() else {
            return has_merged;
        };
        // A loop over tiles is followed by one over the indices that are left.
        let indices = tiling.tile[0] / tiling.block[0] + u32::from(tiling.strided);
        let apart = indices as f32 * Traffic::of(body).bytes();
        has_merged && Traffic::of(proved).bytes() <= MOST_EXTRA_TRAFFIC * apart
    }

    fn legalize(&self, _: &Plan, function: Function, context: &mut Context) -> Function {
        without_later_ptx(function, context.kernel, self.target)
    }

    fn describe(&self, kernel: &Kernel, info: &mut KernelInfo) {
        info.target = self.target;
        info.target_reason = self.target_reason.to_owned();
        info.needs_whole_warps = self.needs_whole_warps;
        let shared_bytes = kernel.space_bytes(Space::Shared);
        if shared_bytes > ptx::STATIC_SHARED_BYTES || !kernel.signature.shared.is_empty() {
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
        [Extent::Number(narrow @ 1..32), ..] => (narrow as u32).div_ceil(count).next_power_of_two(),
        _ => 32,
    };
    let height = threads / width;
    Some(Tiling {
        block: [width, height],
        tile: [width * count, height],
        strided,
        contiguous: false,
        layered: false,
    })
}

/// Whether the body is short, straight code whose time goes on global memory.
fn gains_from_coarsening(kernel: &Kernel, body: &Function) -> bool {
    let (mut touches_memory, mut is_plain) = (false, true);
    body.body.walk(&mut |inst| match inst.op {
        Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => {
            touches_memory |= access.space == Space::Global;
            is_plain &= access.space != Space::Private;
        }
        Op::Pure(_) | Op::Ptx { .. } | Op::If | Op::Check(_) | Op::Contribute(_) => {}
        _ => is_plain = false,
    });
    matches!(kernel.signature.geometry, Geometry::Threads(_))
        && touches_memory
        && is_plain
        && body.body.size() <= LARGEST_COARSENED_BODY
}

fn is_narrow(body: &Function) -> bool {
    let mut is_wide =
        |inst: &Inst| matches!(inst.op, Op::Load(access) | Op::Store(access) if access.size() > 2);
    2 * body.body.size() <= LARGEST_COARSENED_BODY && !body.body.any(&mut is_wide)
}

/// Each kind of load and store of global memory that a function has.
fn global_accesses(function: &Function) -> Vec<Access> {
    let mut accesses = Vec::new();
    function.body.walk(&mut |inst| {
        if let Op::Load(access) | Op::Store(access) = inst.op
            && access.space == Space::Global
            && !accesses.contains(&access)
        {
            accesses.push(access);
        }
    });
    accesses
}

fn global_loads(function: &Function) -> usize {
    let mut count = 0;
    function.body.walk(&mut |inst| {
        count += usize::from(matches!(inst.op, Op::Load(access) if access.space == Space::Global));
    });
    count
}
