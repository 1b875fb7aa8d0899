//! Completes Hopper's operations, once a kernel's whole IR is there.
//!
//! Each load of a tile gets the barrier of the `RING-FILL` around it, which in turn counts its
//! bytes, so no phase can wait for bytes that never come. Accesses to the arrays that products use
//! become accesses to registers.

use super::proxies;
use crate::diagnostic::Diagnostic;
use crate::ir::{ArrayId, Function, HopperOp, Inst, Kernel, Loc, Op, Region, Space, Type, Values};
use crate::source::Span;

/// What a barrier's phase can count.
const MOST_BYTES: u32 = (1 << 20) - 1;

/// Gives the first rule that the kernel breaks.
pub(super) fn complete(kernel: &Kernel, function: &mut Function) -> Result<(), Box<Diagnostic>> {
    if let Some((loc, rule)) = proxies::global_conflict(kernel, function) {
        return Err(kernel.error_at(loc, rule).into());
    }
    let fenced_rings = proxies::rings_with_plain_accesses(kernel, function);
    let mut fragments = Vec::new();
    function.body.walk(&mut |inst| {
        if let Op::Hopper(HopperOp::Multiply { index, .. }) = inst.op {
            fragments.extend(kernel.products[index as usize].fragments());
        }
    });
    let mut body = std::mem::take(&mut function.body);
    let mut completion = Completion {
        kernel,
        function,
        fragments,
        fenced_rings,
        register_changes: 0,
    };
    let result = completion.region(&mut body, false);
    function.body = body;
    result.map_err(|(loc, message)| kernel.error_at(loc, message).into())
}

impl Kernel {
    /// An error at a word, with the calls that lead there.
    pub fn error_at(&self, loc: Loc, message: &str) -> Diagnostic {
        let locs = std::iter::successors(Some(loc), |&loc| self.location(loc).caller);
        let spans: Vec<Span> = locs
            .map(|loc| self.location(loc))
            .map(|at| Span::new(at.file, at.bytes.start as usize..at.bytes.end as usize))
            .collect();
        crate::diagnostic::trace_calls(Diagnostic::error(spans[0], message), &spans[1..])
    }
}

type Broken = (Loc, &'static str);

struct Completion<'a> {
    kernel: &'a Kernel,
    function: &'a Function,
    fragments: Vec<ArrayId>,
    fenced_rings: Vec<u32>,
    register_changes: u32,
}

impl Completion<'_> {
    fn region(&mut self, region: &mut Region, repeats: bool) -> Result<(), Broken> {
        // The arrival that began the current fill, and the bytes since.
        let mut fill: Option<(usize, u32)> = None;
        for index in 0..region.insts.len() {
            let (before, [inst, ..]) = region.insts.split_at_mut(index) else {
                break;
            };
            match (inst.op, &mut fill) {
                (Op::Hopper(HopperOp::Arrive { .. }), None) => fill = Some((index, 0)),
                (Op::Hopper(HopperOp::Arrive { .. }), Some(_)) => {
                    return Err((inst.loc, "one `RING-FILL` cannot hold another"));
                }
                (
                    Op::Hopper(HopperOp::LoadTile {
                        map, is_multicast, ..
                    }),
                    Some((arrival, bytes)),
                ) => {
                    let map = &self.kernel.maps[usize::from(map)];
                    let shares = self.kernel.cluster.filter(|_| is_multicast).unwrap_or(1);
                    *bytes += shares * map.box_rows * map.box_bytes;
                    if *bytes > MOST_BYTES {
                        return Err((inst.loc, "one `RING-FILL` loads less than 1 MiB"));
                    }
                    let barrier = &before[*arrival].args;
                    inst.args = Values::of(&[&inst.args[..2], barrier, &inst.args[2..]].concat());
                    before[*arrival].op = Op::Hopper(HopperOp::Arrive { bytes: *bytes });
                }
                (Op::Hopper(HopperOp::LoadTile { .. }), None) => {
                    let rule = "`TILE@` must be inside `RING-FILL`, with no run-time branch or loop between them";
                    return Err((inst.loc, rule));
                }
                (Op::Hopper(HopperOp::EndFill), _) => fill = None,
                (Op::Hopper(HopperOp::BeginRelease(ring)), _)
                    if self.fenced_rings.contains(&ring) =>
                {
                    inst.op = Op::Hopper(HopperOp::ProxyFence);
                }
                (Op::Hopper(HopperOp::SetRegisters { .. }), _) => {
                    self.register_changes += 1;
                    if repeats || self.register_changes > 2 {
                        return Err((inst.loc, "a kernel can `SPECIALIZE` only once"));
                    }
                }
                _ => self.use_fragment(inst)?,
            }
            let repeats = repeats || inst.op.is_loop();
            for inner in &mut inst.regions {
                self.region(inner, repeats)?;
            }
        }
        (region.insts).retain(|inst| {
            !matches!(
                inst.op,
                Op::Hopper(HopperOp::EndFill | HopperOp::BeginRelease(_))
            )
        });
        Ok(())
    }

    fn use_fragment(&self, inst: &mut Inst) -> Result<(), Broken> {
        let access = match inst.op {
            Op::Clear(array) if self.fragments.contains(&array) => {
                inst.op = Op::Hopper(HopperOp::ClearFragments(array));
                return Ok(());
            }
            Op::Load(access) | Op::Store(access) if access.space == Space::Private => access,
            _ => return Ok(()),
        };
        let may_be_fragment = |id: &ArrayId| access.array.is_none_or(|array| array == *id);
        if !self.fragments.iter().any(may_be_fragment) {
            return Ok(());
        }
        let [base, offset] = [0, 1].map(|position| self.function.integer(inst.args[position]));
        let (Some(base), Some(offset), Some(_), 4) = (base, offset, access.array, access.size())
        else {
            let rule = "the private arrays of `WGMMA` are registers, so each access must be to one element, at a constant index";
            return Err((inst.loc, rule));
        };
        let offset = base.wrapping_add(offset) as u32;
        inst.op = Op::Hopper(match inst.op {
            Op::Store(_) => HopperOp::WriteFragment { offset },
            _ => HopperOp::ReadFragment {
                offset,
                is_float: Type::holding(access.element).is_float(),
            },
        });
        inst.args = Values::of(&inst.args[2..]);
        Ok(())
    }
}
