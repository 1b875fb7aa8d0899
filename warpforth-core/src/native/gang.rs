//! How a block's threads are grouped into gangs, each of which fills the SIMD lanes.

use warpforth_abi::{Extent, Geometry, ParamKind};

use crate::ir::{Convergence, Def, Function, Input, Inst, Kernel};

/// The lanes of one vector register, and so of the narrowest gang.
const UNIT: u32 = 8;

const WARP: u32 = 32;

/// Code up to this size, without loops, is bound by memory and by the cost of starting a gang.
const LARGEST_BODY_FOR_FOUR_UNITS: usize = 60;

/// Beyond this, code has independent work enough for a core, and wants its registers.
const LARGEST_BODY_FOR_TWO_UNITS: usize = 400;

#[derive(Clone, Copy)]
pub(super) struct Gang {
    /// 8, 16 or 32; or 1 for a block of one thread, in which every value is a scalar.
    pub lanes: u32,
    /// The block's size, if it is known.
    pub block: Option<[u32; 3]>,
    /// Whether gangs follow the block's row-major order, as warps do. Otherwise each row starts a
    /// new gang, so that only `TID-X` differs among its lanes.
    pub spans_rows: bool,
    /// Whether every gang has a thread in each lane. Without a declared block, the guard tests it.
    pub is_full: bool,
    /// Whether it is for the guarded entry. The fallback should above all compile quickly.
    pub is_guarded: bool,
}

impl Gang {
    pub fn choose(kernel: &Kernel, body: &Function, is_guarded: bool) -> Gang {
        let signature = &kernel.signature;
        let preferred = if is_guarded { width_for(body) } else { UNIT };
        if let Geometry::Threads(extents) = &signature.geometry {
            let lanes = match extents[0] {
                Extent::Number(width @ ..32) => fitted(width as u32, preferred),
                _ => preferred,
            };
            return Gang::of_block([lanes, 1, 1], lanes, false, is_guarded);
        }
        let uses = |input| (body.values()).any(|value| body.def(value) == Def::Input(input));
        let reduces =
            (signature.params.iter()).any(|param| matches!(param.kind, ParamKind::Reduce(_)));
        let mut is_warp_word = |inst: &Inst| inst.op.info().convergence == Convergence::Warp;
        let has_warps = reduces || body.body.any(&mut is_warp_word);
        let needs_order = has_warps || uses(Input::Lane);

        let Some(block @ [width, height, depth]) = signature.geometry.block(None) else {
            return Gang {
                lanes: match has_warps {
                    true => WARP,
                    // Square blocks are seldom wider.
                    false if uses(Input::ThreadId(1)) => preferred.min(16),
                    false => preferred,
                },
                block: None,
                spans_rows: needs_order && !is_guarded,
                is_full: needs_order && is_guarded,
                is_guarded,
            };
        };
        let threads = width * height * depth;
        let lanes = match threads {
            1 => 1,
            _ if has_warps => fitted(threads, WARP),
            _ if width % UNIT == 0 || threads > width => {
                (1 << width.trailing_zeros()).clamp(UNIT, preferred)
            }
            _ => fitted(width, preferred),
        };
        let is_ragged = threads > width && width % lanes != 0;
        Gang::of_block(
            block,
            lanes,
            is_ragged && (needs_order || width < UNIT),
            is_guarded,
        )
    }

    fn of_block(block: [u32; 3], lanes: u32, spans_rows: bool, is_guarded: bool) -> Gang {
        let row = match spans_rows {
            true => block.iter().product(),
            false => block[0],
        };
        Gang {
            lanes,
            block: Some(block),
            spans_rows,
            is_full: row % lanes == 0,
            is_guarded,
        }
    }

    /// The mask that has every lane.
    pub fn all(self) -> u32 {
        u32::MAX >> (WARP - self.lanes)
    }

    pub fn is_warp(self) -> bool {
        self.lanes == WARP
    }

    /// The module of `warpforth-native` that has its operations.
    pub fn module(self) -> String {
        format!("x{}", self.lanes.max(UNIT))
    }
}

/// A wider gang hides the latency of dependent operations, and shares scalar work among more lanes.
fn width_for(body: &Function) -> u32 {
    let has_loops = body.body.any(&mut |inst| inst.op.is_loop());
    match body.body.size() {
        ..=LARGEST_BODY_FOR_FOUR_UNITS if !has_loops => 4 * UNIT,
        ..=LARGEST_BODY_FOR_TWO_UNITS => 2 * UNIT,
        _ => UNIT,
    }
}

/// The narrowest gang, of at most `most` lanes, that holds this many threads.
fn fitted(threads: u32, most: u32) -> u32 {
    threads.next_power_of_two().clamp(UNIT, most)
}
