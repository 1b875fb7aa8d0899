//! Which of the threads that wait at barriers may go on.

use super::warp::Warp;
use crate::lanes::{self, Mask, WARP};
use crate::program::{BarrierReduction, Op, Pc, Program};
use crate::types::Class;

/// What a thread waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Barrier {
    /// Every thread of the block, at the barrier with this number.
    Block(u32),
    /// This many threads, at the barrier with this number.
    Counted { number: u32, threads: u32 },
    /// Every thread of the cluster.
    Cluster,
}

impl Warp {
    /// The barrier at which all the warp's live lanes wait, if there is one.
    pub fn barrier(&self, program: &Program) -> Option<Barrier> {
        let (mut waiting, mut common) = (self.flow.at_barrier(), None);
        if waiting != self.flow.live() {
            return None;
        }
        while waiting != 0 {
            let lane = lanes::first(waiting);
            let instruction = &program.code[self.flow.pc(lane) as usize];
            let barrier = match *program.slots(instruction) {
                [.., number, threads] => {
                    match [number, threads].map(|slot| self.registers.get(slot, lane)) {
                        [number, 0] => Barrier::Block(number),
                        [number, threads] => Barrier::Counted { number, threads },
                    }
                }
                _ => Barrier::Cluster,
            };
            if *common.get_or_insert(barrier) != barrier {
                return None;
            }
            waiting &= !self.flow.at(self.flow.pc(lane));
        }
        common
    }
}

/// The barrier at which all live threads of a block wait, if there is one.
pub(super) fn common_barrier(warps: &[Warp], program: &Program) -> Option<Barrier> {
    let live = warps.iter().filter(|warp| warp.flow.live() != 0);
    let mut barriers = live.map(|warp| warp.barrier(program));
    let first = barriers.next()??;
    barriers.all(|other| other == Some(first)).then_some(first)
}

/// The warps at some counted barrier that has its count. Each warp counts as 32 threads.
pub(super) fn complete_team(warps: &[Warp], program: &Program) -> Option<Vec<usize>> {
    warps.iter().find_map(|leader| {
        let barrier @ Barrier::Counted { threads, .. } = leader.barrier(program)? else {
            return None;
        };
        let wanted = (threads as usize).div_ceil(WARP);
        let members = warps
            .iter()
            .filter(|warp| warp.barrier(program) == Some(barrier));
        let team: Vec<usize> = members.map(|warp| warp.index).take(wanted).collect();
        (team.len() == wanted).then_some(team)
    })
}

/// Gives the threads at `pc` the result of its `bar.red`, if it is one.
pub(super) fn reduce(warps: &mut [Warp], program: &Program, pc: Pc) {
    let instruction = &program.code[pc as usize];
    let (Op::Barrier(Some(reduction)), &[result, predicate, ..]) =
        (instruction.op, program.slots(instruction))
    else {
        return;
    };
    let waiting = |warp: &Warp| warp.flow.live() & warp.flow.at(pc);
    let agreeing = |warp: &Warp| waiting(warp) & warp.registers.row::<Mask>(predicate);
    let count: u32 = warps.iter().map(|warp| agreeing(warp).count_ones()).sum();
    let (class, value) = match reduction {
        BarrierReduction::Count => (Class::Narrow, count.into()),
        BarrierReduction::Any => (Class::Predicate, u64::from(count != 0)),
        BarrierReduction::All => {
            let all_agree = warps.iter().all(|warp| agreeing(warp) == waiting(warp));
            (Class::Predicate, all_agree.into())
        }
    };
    for warp in warps {
        for lane in lanes::each(waiting(warp)) {
            warp.registers.set_bits(class, result, lane, value);
        }
    }
}
