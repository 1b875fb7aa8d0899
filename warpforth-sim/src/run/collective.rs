//! Instructions that lanes of a warp carry out together: shuffles, votes and reductions.

use super::atomic::combine;
use super::interpreter::Interpreter;
use super::tensor;
use crate::finding::Checked;
use crate::lanes::{self, Mask, WARP, for_all_lanes, vectorised};
use crate::program::{AtomicOp, Pc, Shuffle, Vote, WarpOp};
use crate::registers::{NarrowRow, Registers, Slot};
use crate::types::{Class, Type};

impl Interpreter<'_, '_> {
    /// Whether all that `lanes` need for the warp instruction at `pc` are here. If not, they wait.
    pub(super) fn gather_members(&mut self, pc: Pc, slots: &[Slot], lanes: Mask) -> bool {
        let warp = &mut *self.warp;
        if lanes == warp.flow.present() {
            return true;
        }
        let members = warp.members(slots, lanes);
        // A GPU does not wait for lanes that have exited, but their values are missing.
        let needed = if self.sanitizer.is_some() {
            members
        } else {
            members & warp.flow.live()
        };
        if needed & !lanes == 0 {
            return true;
        }

        warp.flow.wait_at_warp_op(lanes, pc);
        let arrived = warp.flow.at_warp_op() & warp.flow.at(pc);
        if arrived != lanes && warp.members(slots, arrived) & warp.flow.live() & !arrived == 0 {
            warp.flow.retry_warp_op(arrived);
        }
        false
    }

    pub(super) fn warp_op(&mut self, op: WarpOp, slots: &[Slot], lanes: Mask) -> Checked {
        let (slots, masks) = slots.split_at(slots.len() - 1);
        let masks: NarrowRow = *self.warp.registers.row(masks[0]);
        self.meet(&masks, lanes);

        let registers = &mut self.warp.registers;
        match op {
            WarpOp::Sync => {}
            WarpOp::Shuffle(mode) => shuffle(registers, mode, slots, lanes),
            WarpOp::Vote(mode) => {
                teams(&masks, lanes).for_each(|team| vote(registers, mode, slots, team))
            }
            WarpOp::Reduce(op, ty) => {
                teams(&masks, lanes).for_each(|team| reduce(registers, op, ty, slots, team))
            }
            WarpOp::Match(class) => {
                teams(&masks, lanes).for_each(|team| match_any(registers, class, slots, team))
            }
            WarpOp::Elect => {
                for team in teams(&masks, lanes) {
                    let leader = lanes::first(team);
                    registers.write(slots[0], &[leader as u32; WARP], team);
                    registers.write::<Mask>(slots[1], &(1 << leader), team);
                }
            }
            WarpOp::Wgmma(wgmma) => self.start_product(wgmma, slots, lanes)?,
            WarpOp::WgmmaCommit => self.warp.products.commit(),
            WarpOp::SetRegisterCount(count) => {
                self.join_warpgroup(lanes, ([count.into(); 2], false))?
            }
            WarpOp::WgmmaWait(newest) => {
                self.join_warpgroup(lanes, ([newest.into(); 2], false))?;
                self.wait_for_products(newest)?;
                self.meet(&masks, lanes);
            }
            WarpOp::StoreMatrix {
                address,
                transposed,
            } => {
                self.store_matrix(address, transposed, slots, lanes)?;
                self.meet(&masks, lanes);
            }
            WarpOp::Mma(Type::S8) => tensor::mma_bytes(registers, slots, lanes),
            WarpOp::Mma(ty) => tensor::mma(registers, ty, slots, lanes),
            WarpOp::LoadMatrix {
                address,
                transposed,
            } => {
                self.load_matrix(address, transposed, slots, lanes)?;
                // No lane goes on before the rows that it named are read.
                self.meet(&masks, lanes);
            }
        }
        Ok(())
    }

    fn meet(&mut self, masks: &NarrowRow, lanes: Mask) {
        if let Some(sanitizer) = &mut self.sanitizer {
            for team in teams(masks, lanes) {
                sanitizer.meet(self.warp.index, team, team == self.warp.flow.live());
            }
        }
    }
}

/// Splits `lanes` into those that name each other in their member masks.
fn teams(masks: &NarrowRow, mut lanes: Mask) -> impl Iterator<Item = Mask> {
    std::iter::from_fn(move || {
        let leader = lanes::each(lanes).next()?;
        let team = lanes & masks[leader] | 1 << leader;
        lanes &= !team;
        Some(team)
    })
}

vectorised! {
    fn shuffle(registers: &mut Registers, mode: Shuffle, slots: &[Slot], lanes: Mask) {
        let row = |index: usize| registers.row::<NarrowRow>(slots[index]);
        let (values, offsets, bounds) = (row(2), row(3), row(4));
        let mut results = [0; WARP];
        let mut in_range: Mask = 0;
        for_all_lanes!(|lane| {
            let (own, offset) = (lane as i32, offsets[lane] as i32 & 31);
            // The bits of `segment` are the same in a lane and the one that it reads.
            let segment = (bounds[lane] >> 8) as i32 & 31;
            let bound = own & segment | bounds[lane] as i32 & 31 & !segment;
            let source = match mode {
                Shuffle::Up => own - offset,
                Shuffle::Down => own + offset,
                Shuffle::Butterfly => own ^ offset,
                Shuffle::Index => own & segment | offset & !segment,
            };
            let valid = if let Shuffle::Up = mode { source >= bound } else { source <= bound };
            results[lane] = values[if valid { source } else { own } as usize % WARP];
            in_range |= (valid as Mask) << lane;
        });
        registers.write(slots[0], &results, lanes);
        registers.write(slots[1], &in_range, lanes);
    }
}

fn vote(registers: &mut Registers, mode: Vote, slots: &[Slot], team: Mask) {
    let ayes = registers.row::<Mask>(slots[1]) & team;
    let carried = match mode {
        Vote::Ballot => return registers.write(slots[0], &[ayes; WARP], team),
        Vote::All => ayes == team,
        Vote::Any => ayes != 0,
        Vote::Uniform => ayes == team || ayes == 0,
    };
    registers.write(slots[0], &if carried { team } else { 0 }, team);
}

fn match_any(registers: &mut Registers, class: Class, slots: &[Slot], team: Mask) {
    let values = registers.widened(class, slots[1]);
    let peers: NarrowRow = std::array::from_fn(|own| {
        let alike = lanes::each(team).filter(|&lane| values[lane] == values[own]);
        alike.fold(0, |mask, lane| mask | 1 << lane)
    });
    registers.write(slots[0], &peers, team);
}

fn reduce(registers: &mut Registers, op: AtomicOp, ty: Type, slots: &[Slot], team: Mask) {
    let values = registers.widened(Class::Narrow, slots[1]);
    let total = lanes::each(team)
        .map(|lane| values[lane])
        .reduce(|a, b| combine(op, ty, a, b));
    registers.write(slots[0], &[total.unwrap_or(0) as u32; WARP], team);
}
