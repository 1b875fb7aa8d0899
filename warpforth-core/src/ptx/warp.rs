//! What a warp does together: shuffles and votes.

use super::AXES;
use super::writer::{Operand, Writer, emit};
use crate::ir::{Inst, ShuffleMode, Type, Vote};

impl Writer<'_> {
    pub fn shuffle(&mut self, mode: ShuffleMode, inst: &Inst) {
        let (name, clamp) = match mode {
            ShuffleMode::Index => ("idx", self.last_lane()),
            ShuffleMode::Up => ("up", Operand::Immediate(Type::I32, 0)),
            ShuffleMode::Down => ("down", self.last_lane()),
            ShuffleMode::Xor => ("bfly", self.last_lane()),
        };
        let (value, lane) = (self.register(inst.args[0]), self.operand(inst.args[1]));
        let result = self.operand(inst.results[0]);
        if self.function.ty(inst.args[0]).width() == 32 {
            return emit!(
                self,
                "shfl.sync.{name}.b32 {result}, {value}, {lane}, {clamp}, -1"
            );
        }
        let (low, high) = (self.scratch(Type::I32), self.scratch(Type::I32));
        emit!(self, "mov.b64 {{{low}, {high}}}, {value}");
        for half in [low, high] {
            emit!(
                self,
                "shfl.sync.{name}.b32 {half}, {half}, {lane}, {clamp}, -1"
            );
        }
        emit!(self, "mov.b64 {result}, {{{low}, {high}}}");
    }

    /// The warp's last lane. A shuffle from beyond it gives the lane's own value.
    fn last_lane(&mut self) -> Operand {
        if (self.block).is_some_and(|block| block.iter().product::<u32>() % 32 == 0) {
            return Operand::Immediate(Type::I32, 31);
        }
        if let Some(known) = self.last_lane {
            return known;
        }
        let [last, thread, threads, id, size] = [Type::I32; 5].map(|ty| self.scratch(ty));
        self.up_front(|writer| {
            emit!(writer, "mov.u32 {thread}, 0");
            emit!(writer, "mov.u32 {threads}, 1");
            for axis in AXES {
                emit!(writer, "mov.u32 {id}, %tid.{axis}");
                emit!(writer, "mov.u32 {size}, %ntid.{axis}");
                emit!(writer, "mad.lo.u32 {thread}, {id}, {threads}, {thread}");
                emit!(writer, "mul.lo.u32 {threads}, {threads}, {size}");
            }
            emit!(writer, "and.b32 {thread}, {thread}, -32");
            emit!(writer, "sub.u32 {last}, {threads}, {thread}");
            emit!(writer, "min.u32 {last}, {last}, 32");
            emit!(writer, "sub.u32 {last}, {last}, 1");
        });
        *self.last_lane.insert(last)
    }

    pub fn vote(&mut self, vote: Vote, inst: &Inst) {
        let name = match vote {
            Vote::Ballot => "ballot.b32",
            Vote::Any => "any.pred",
            Vote::All => "all.pred",
        };
        let (result, flag) = (self.operand(inst.results[0]), self.operand(inst.args[0]));
        emit!(self, "vote.sync.{name} {result}, {flag}, -1");
    }
}
