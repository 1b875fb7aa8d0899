//! Shuffles and votes among 32 lanes, and the vote of a whole block.
//!
//! Where subgroups are not warps, each thread posts a word in shared memory and reads its
//! neighbours' after a barrier of the whole block. `predication` sees to it that every thread comes
//! to that barrier, even if only one warp has anything to say.

use spirv::{Op as Spv, Scope, StorageClass};

use super::module::Val;
use super::pointer::Pointer;
use super::writer::{Board, Scratch, Writer};
use crate::ir::{ShuffleMode, Type, Vote};

/// Lanes in a warp.
pub(super) const WARP: u64 = 32;

impl Scratch {
    /// The bytes that do not depend on the block's size.
    pub fn fixed_bytes(&self) -> u32 {
        self.ballot_box.map_or(0, |_| size_of::<u32>() as u32)
    }
}

impl Writer<'_> {
    pub fn shuffle(&mut self, mode: ShuffleMode, value: Val, distance: Val) -> Val {
        let lane = self.lane();
        let n = self.code.binary_with(Spv::BitwiseAnd, distance, WARP - 1);
        let source = match mode {
            ShuffleMode::Index => n,
            ShuffleMode::Up => self.code.binary(Spv::ISub, lane, n),
            ShuffleMode::Down => self.code.binary(Spv::IAdd, lane, n),
            ShuffleMode::Xor => self.code.binary(Spv::BitwiseXor, lane, n),
        };
        let lanes = self.lanes();
        let exists = self.code.compare(Spv::ULessThan, source, lanes);
        let source = self.code.select(exists, source, lane);

        let bits = self.code.bits(value);
        let received = if bits.ty == Type::I64 {
            let halves = self
                .code
                .split(bits)
                .map(|half| self.word_from(source, half));
            self.code.join(halves)
        } else {
            self.word_from(source, bits)
        };
        self.code.reinterpret(value.ty, received)
    }

    pub fn vote(&mut self, vote: Vote, flag: Val) -> Val {
        let flag = if vote == Vote::All {
            self.code.not(flag)
        } else {
            flag
        };
        let running = self.running();
        let flag = self.code.and(flag, running);
        let ballot = if self.environment.warps {
            self.subgroup_ballot(flag)
        } else {
            self.posted_ballot(flag)
        };
        match vote {
            Vote::Ballot => ballot,
            Vote::Any => self.code.compare_with(Spv::INotEqual, ballot, 0),
            Vote::All => self.code.compare_with(Spv::IEqual, ballot, 0),
        }
    }

    /// Whether the flag is set in any thread of the block, all of which must come here.
    pub fn any_in_block(&mut self, flag: Val) -> Val {
        let code = &mut self.code;
        let id = *self.scratch.ballot_box.get_or_insert_with(|| {
            let word = code.module.scalar(Type::I32);
            code.shared(word)
        });
        let ballot_box = Pointer {
            id,
            class: StorageClass::Workgroup,
            ty: Type::I32,
        };
        let is_first = code.compare_with(Spv::IEqual, self.inputs.position, 0);
        for (writes, word) in [(is_first, 0), (flag, 1)] {
            let selection = code.begin_if(writes);
            let word = code.u32(word);
            ballot_box.atomic_store(code, word);
            code.end_if(selection);
            code.barrier(Scope::Workgroup);
        }
        let word = ballot_box.load(code);
        code.barrier(Scope::Workgroup);
        code.compare_with(Spv::INotEqual, word, 0)
    }

    /// The `word` of the lane `source`, which exists. If that lane has left a loop after a fault,
    /// any bits may come; no check is ever removed on the strength of a shuffled value.
    fn word_from(&mut self, source: Val, word: Val) -> Val {
        if self.environment.warps {
            let scope = self.code.u32(Scope::Subgroup as u32);
            let operands = [scope.id, word.id, source.id];
            return self
                .code
                .op(Spv::GroupNonUniformShuffle, Type::I32, &operands);
        }
        self.post(word);
        self.posted_by(source).load(&mut self.code)
    }

    fn subgroup_ballot(&mut self, flag: Val) -> Val {
        let code = &mut self.code;
        let word = code.module.scalar(Type::I32);
        let four_words = code.module.vector(word, 4);
        let scope = code.u32(Scope::Subgroup as u32);
        let ballot = code.raw(Spv::GroupNonUniformBallot, four_words, &[scope.id, flag.id]);
        code.op(Spv::CompositeExtract, Type::I32, &[ballot, 0])
    }

    fn posted_ballot(&mut self, flag: Val) -> Val {
        let (own_lane, lanes) = (self.lane(), self.lanes());
        let [zero, one] = [0, 1].map(|number| self.code.u32(number));
        let own_bit = self.code.select(flag, one, zero);
        let own_bit = self.code.binary(Spv::ShiftLeftLogical, own_bit, own_lane);
        self.post(own_bit);

        let [ballot, next_lane] = [zero, zero].map(|initial| self.code.variable(initial));
        let each_lane = self.code.begin_loop();
        let lane = self.code.get(next_lane);
        let done = self.code.compare(Spv::UGreaterThanEqual, lane, lanes);
        self.code.break_if(done, each_lane.merge);
        let bit = self.posted_by(lane).load(&mut self.code);
        let so_far = self.code.get(ballot);
        let so_far = self.code.binary(Spv::BitwiseOr, so_far, bit);
        self.code.set(ballot, so_far);
        let lane = self.code.binary(Spv::IAdd, lane, one);
        self.code.set(next_lane, lane);
        self.code.end_loop(each_lane);
        self.code.get(ballot)
    }

    /// Writes this thread's word in the other row of the board, and waits for everyone's.
    fn post(&mut self, word: Val) {
        let board = self.board();
        let old_row = self.code.get(board.row);
        let new_row = self.code.binary(Spv::ISub, self.threads(), old_row);
        self.code.set(board.row, new_row);
        let lane = self.lane();
        self.posted_by(lane).store(&mut self.code, word);
        self.code.barrier(Scope::Workgroup);
    }

    /// The word of a lane of this warp, in the row last written.
    fn posted_by(&mut self, lane: Val) -> Pointer {
        let (board, first) = (self.board(), self.first_of_warp());
        let row = self.code.get(board.row);
        let thread = self.code.binary(Spv::IAdd, first, lane);
        let index = self.code.binary(Spv::IAdd, row, thread);
        Pointer::element(
            &mut self.code,
            StorageClass::Workgroup,
            board.words,
            Type::I32,
            index,
        )
    }

    fn board(&mut self) -> Board {
        let code = &mut self.code;
        *self.scratch.board.get_or_insert_with(|| {
            let module = &mut *code.module;
            module.needs.shared_bytes_per_thread = 2 * size_of::<u32>() as u32;
            let array = module.board_type.unwrap_or_else(|| {
                let word = module.scalar(Type::I32);
                let doubling = [Spv::IAdd as u32, module.threads, module.threads];
                let length = module.global(Spv::SpecConstantOp, word, &doubling);
                module.declare(Spv::TypeArray, &[word, length])
            });
            module.board_type = Some(array);

            code.swap_prologue();
            let row = code.zeroed(Type::I32);
            code.swap_prologue();
            Board {
                words: code.shared(array),
                row,
            }
        })
    }

    /// How many lanes this warp has: fewer than 32 only in a block's last.
    fn lanes(&mut self) -> Val {
        let whole = self.code.u32(WARP as u32);
        if self.environment.warps {
            return whole;
        }
        let first = self.first_of_warp();
        let remaining = self.code.binary(Spv::ISub, self.threads(), first);
        self.code
            .glsl(spirv::GlslStd450Op::UMin, &[remaining, whole])
    }

    fn first_of_warp(&mut self) -> Val {
        self.code
            .binary_with(Spv::BitwiseAnd, self.inputs.position, !(WARP - 1))
    }

    pub fn threads(&self) -> Val {
        Val::i32(self.code.module.threads)
    }
}
