//! Maps the indices of a `threads` kernel to real threads.
//!
//! Indices are independent, so a thread may run several, in a loop or interleaved.

use warpforth_abi::{Geometry, Tiling};

use super::Reductions;
use super::interleave::interleave;
use crate::ir::{
    Binary, Builder, Compare, Convert, Counting, Def, Exit, Function, Input, Inst, Kernel, Op,
    Region, Rules, Type, Value,
};
use crate::passes::{Flow, GO_ON, Rewrite, Rewriter};

/// How an entry's threads get their indices.
#[derive(Clone, Copy)]
pub(crate) struct IndexMapping {
    /// `None` if the caller chooses the block, and each thread has one index.
    pub tiling: Option<Tiling>,
    /// How many of a thread's indices are neighbours. Unless the tiling is strided, that is one or
    /// all of them.
    pub run: u32,
}

impl IndexMapping {
    pub const BY_CALLER: IndexMapping = IndexMapping {
        tiling: None,
        run: 1,
    };

    /// The tiling, if a thread runs several indices of a tile together.
    pub fn coarsened_tiling(self) -> Option<Tiling> {
        (self.tiling).filter(|tiling| tiling.tile != tiling.block && !tiling.contiguous)
    }
}

/// A row of a tile that has several indices for each thread.
#[derive(Clone, Copy)]
struct Share {
    threads: i64,
    /// Indices for each thread.
    count: i64,
    /// How many of those are neighbours. The block's threads take turns at such runs.
    run: i64,
}

impl Share {
    /// How far a thread's `nth` index is from its first.
    fn distance(self, nth: i64) -> i64 {
        nth / self.run * self.threads * self.run + nth % self.run
    }
}

/// The code of a whole thread, from that of one index. Other kernels only have `reduce` lowered.
pub(crate) fn map_indices(
    function: &Function,
    kernel: &Kernel,
    reductions: &Reductions,
    mapping: IndexMapping,
    rules: Rules,
) -> Function {
    let extents = match &kernel.signature.geometry {
        Geometry::Grid { .. } if reductions.is_empty() => return function.clone(),
        Geometry::Grid { .. } => &[][..],
        Geometry::Threads(extents) => extents,
    };
    let mut rw = Rewriter::new(function, rules);
    let extents = extents
        .iter()
        .map(|extent| rw.b.extent(kernel, extent))
        .collect();
    let mut mapper = Mapper {
        rw,
        reductions,
        mapping,
        extents,
        z: Value::NONE,
    };
    let totals = reductions.identities(&mut mapper.rw.b);
    let geometry = &kernel.signature.geometry;
    let exit = match geometry {
        Geometry::Grid { .. } => mapper.one_index([Value::NONE; 2], totals),
        Geometry::Threads(_) => mapper.planes(totals),
    };
    let mut rw = mapper.rw;
    if !exit.is_yield() {
        return rw.finish(exit);
    }
    rw.b.loc = Default::default();
    reductions.finish(&mut rw.b, exit.values, geometry.block(mapping.tiling));
    rw.finish(Exit::default())
}

/// Each method that takes a thread's `reduce` totals yields their new values, if it can end.
struct Mapper<'a> {
    rw: Rewriter<'a>,
    reductions: &'a Reductions,
    mapping: IndexMapping,
    extents: Vec<Value>,
    /// The index along the third axis, if there is one.
    z: Value,
}

impl Mapper<'_> {
    fn planes(&mut self, totals: Vec<Value>) -> Exit {
        let tiling = self.mapping.tiling;
        let mut plane = |mapper: &mut Self, z, totals| {
            mapper.z = z;
            match tiling {
                Some(tiling) if tiling.contiguous => mapper.rectangle(tiling, totals),
                _ => mapper.rows(totals),
            }
        };
        let Some(&depth) = self.extents.get(2) else {
            return plane(self, Value::NONE, totals);
        };
        let (first, stride) = match tiling {
            None => self.position(2, 1, 1),
            Some(tiling) if tiling.contiguous => {
                let steps = self.own_steps(2, 1);
                return self.each_step(2, 1, steps, totals, &mut plane);
            }
            Some(tiling) => {
                let b = &mut self.rw.b;
                let stride = tiling.strided.then(|| special(b, Input::GridDim(2)));
                (special(b, Input::BlockId(2)), stride)
            }
        };
        self.each(first, depth, stride, totals, &mut plane)
    }

    /// Runs the block's own rectangle of indices, in the order in which they lie in memory.
    fn rectangle(&mut self, tiling: Tiling, totals: Vec<Value>) -> Exit {
        let [across, down] = tiling.block;
        let columns = self.own_steps(0, across);
        let mut row = |mapper: &mut Self, y, totals| {
            let mut one = |mapper: &mut Self, x, totals| mapper.one_index([x, y], totals);
            mapper.each_step(0, across, columns, totals, &mut one)
        };
        if self.extents.len() == 1 {
            let y = self.rw.b.i64(0);
            return row(self, y, totals);
        }
        let rows = self.own_steps(1, down);
        self.each_step(1, down, rows, totals, &mut row)
    }

    /// The start and end of the block's equal share of an axis, in steps of `threads` indices.
    /// Counting steps, not indices, keeps the sums from wrapping.
    fn own_steps(&mut self, axis: u8, threads: u32) -> [Value; 2] {
        let b = &mut self.rw.b;
        let [block, blocks] = [Input::BlockId, Input::GridDim].map(|input| special(b, input(axis)));
        let last_index = b.binary_with(Binary::Add, self.extents[axis as usize], -1);
        let last_index = b.binary_with(Binary::Max, last_index, 0);
        let last_step = b.binary_with(Binary::Sar, last_index, threads.ilog2().into());
        let share = b.binary(Binary::Div, last_step, blocks);
        let share = b.binary_with(Binary::Add, share, 1);
        let start = b.binary(Binary::Mul, block, share);
        let end = b.binary(Binary::Add, start, share);
        let steps = b.binary_with(Binary::Add, last_step, 1);
        [
            b.binary_with(Binary::Max, start, 0),
            b.binary(Binary::Min, end, steps),
        ]
    }

    /// Runs `body` for this thread's index in each of these steps along an axis, if it exists.
    fn each_step(
        &mut self,
        axis: u8,
        threads: u32,
        [start, end]: [Value; 2],
        totals: Vec<Value>,
        body: &mut dyn FnMut(&mut Self, Value, Vec<Value>) -> Exit,
    ) -> Exit {
        let one = self.rw.b.i64(1);
        self.each(
            start,
            end,
            Some(one),
            totals,
            &mut |mapper, step, totals| {
                let b = &mut mapper.rw.b;
                let mut index = b.binary_with(Binary::Mul, step, threads.into());
                if threads > 1 {
                    let thread = special(b, Input::ThreadId(axis));
                    index = b.binary(Binary::Add, index, thread);
                }
                mapper.each(index, mapper.extents[axis as usize], None, totals, body)
            },
        )
    }

    fn rows(&mut self, totals: Vec<Value>) -> Exit {
        let Some(&height) = self.extents.get(1) else {
            let y = self.rw.b.i64(0);
            return self.row(y, totals);
        };
        let (first, stride) = self.position(1, 1, 1);
        self.each(first, height, stride, totals, &mut Self::row)
    }

    fn row(&mut self, y: Value, totals: Vec<Value>) -> Exit {
        let Some(tiling) = self.mapping.coarsened_tiling() else {
            let (first, stride) = self.position(0, 1, 1);
            return self.one_by_one([first, y], stride, totals);
        };
        let share = Share {
            threads: tiling.block[0].into(),
            count: (tiling.tile[0] / tiling.block[0]).into(),
            run: self.mapping.run.into(),
        };
        match tiling.strided {
            true => self.many_tiles(share, y, totals),
            false => self.one_tile(share, y, totals),
        }
    }

    /// Whole tiles first, and then what is left of the row, one index at a time.
    fn many_tiles(&mut self, share: Share, y: Value, totals: Vec<Value>) -> Exit {
        let (width, tile) = (self.extents[0], share.threads * share.count);
        let whole = self.rw.b.binary_with(Binary::And, width, -tile);
        let (first, stride) = self.position(0, share.count, 0);
        let thread = special(&mut self.rw.b, Input::ThreadId(0));
        let within = self.rw.b.binary_with(Binary::Mul, thread, share.run);
        let mut whole_tile = |mapper: &mut Self, start, totals| {
            let x = mapper.rw.b.binary(Binary::Add, start, within);
            mapper.interleaved(share, [x, y], totals)
        };
        let totals = self
            .each(first, whole, stride, totals, &mut whole_tile)
            .values;

        let (first, stride) = self.position(0, 1, 1);
        let left_over = self.rw.b.binary(Binary::Add, whole, first);
        self.one_by_one([left_over, y], stride, totals)
    }

    /// A thread's whole share together, unless the row ends within it.
    fn one_tile(&mut self, share: Share, y: Value, totals: Vec<Value>) -> Exit {
        let (x, _) = self.position(0, share.count, share.run);
        let last = self
            .rw
            .b
            .binary_with(Binary::Add, x, share.distance(share.count - 1));
        let all_exist = self.rw.b.compare(Compare::Lt, last, self.extents[0]);
        let step = self.rw.b.i64(share.distance(1));
        let arms = [
            self.region(&[], |mapper, _| {
                mapper.interleaved(share, [x, y], totals.clone())
            }),
            self.region(&[], |mapper, _| {
                mapper.one_by_one([x, y], Some(step), totals)
            }),
        ];
        self.rw.branch(all_exist, arms)
    }

    /// Runs an index, and those at every `step` after it, as far as its row goes.
    fn one_by_one(
        &mut self,
        [first, y]: [Value; 2],
        step: Option<Value>,
        totals: Vec<Value>,
    ) -> Exit {
        let mut one = |mapper: &mut Self, x, totals| mapper.one_index([x, y], totals);
        self.each(first, self.extents[0], step, totals, &mut one)
    }

    /// A thread's first position along an axis, where a block covers `count` for each of its
    /// threads and neighbouring threads are `apart`; and the stride, if the entry loops.
    fn position(&mut self, axis: u8, count: i64, apart: i64) -> (Value, Option<Value>) {
        let b = &mut self.rw.b;
        let tile = match self.mapping.tiling {
            Some(tiling) => b.i64(i64::from(tiling.block[axis as usize]) * count),
            None => special(b, Input::BlockDim(axis)),
        };
        let mut block = special(b, Input::BlockId(axis));
        if axis == 1 && self.mapping.tiling.is_some_and(|tiling| tiling.layered) {
            let [layer, rows] = [Input::BlockId(2), Input::GridDim(1)].map(|id| special(b, id));
            let above = b.binary(Binary::Mul, layer, rows);
            block = b.binary(Binary::Add, above, block);
        }
        let thread = special(b, Input::ThreadId(axis));
        let start = b.binary(Binary::Mul, block, tile);
        let within = b.binary_with(Binary::Mul, thread, apart);
        let loops = self.mapping.tiling.is_some_and(|tiling| tiling.strided);
        let stride = loops.then(|| {
            let blocks = special(b, Input::GridDim(axis));
            b.binary(Binary::Mul, blocks, tile)
        });
        (b.binary(Binary::Add, start, within), stride)
    }

    /// Runs `body` for `first` and every `step` after it, as far as they are below `end`.
    fn each(
        &mut self,
        first: Value,
        end: Value,
        step: Option<Value>,
        totals: Vec<Value>,
        body: &mut dyn FnMut(&mut Self, Value, Vec<Value>) -> Exit,
    ) -> Exit {
        let is_inside = self.rw.b.compare(Compare::Lt, first, end);
        let skipped = Region::yielding(totals.clone());
        let taken = self.region(&[], |mapper, _| {
            let Some(step) = step else {
                return body(mapper, first, totals);
            };
            let types: Vec<Type> = [first]
                .iter()
                .chain(&totals)
                .map(|&value| mapper.rw.b.ty(value))
                .collect();
            let trip = mapper.region(&types, |mapper, params| {
                let mut exit = body(mapper, params[0], params[1..].to_vec());
                if exit.is_yield() {
                    exit.values.insert(0, step);
                }
                exit
            });
            let op = Op::Do(mapper.rw.b.label(), Counting::Ascending);
            let args = [vec![first, end], totals].concat();
            Exit::yielding(mapper.rw.b.control(op, args, vec![trip], &types[1..]))
        });
        self.rw.branch(is_inside, [taken, skipped])
    }

    fn region(
        &mut self,
        types: &[Type],
        build: impl FnOnce(&mut Self, Vec<Value>) -> Exit,
    ) -> Region {
        let params = self.rw.b.begin(types);
        let exit = build(self, params);
        self.rw.b.loc = Default::default();
        self.rw.b.end(exit)
    }

    fn one_index(&mut self, index: [Value; 2], totals: Vec<Value>) -> Exit {
        self.set_index(index);
        let (reductions, body) = (self.reductions, &self.rw.old.body);
        let mut pass = Contributions { reductions, totals };
        let exit = self.rw.contents(&mut pass, body);
        if exit.is_yield() {
            Exit::yielding(pass.totals)
        } else {
            exit
        }
    }

    fn set_index(&mut self, [x, y]: [Value; 2]) {
        let index = [x, y, self.z];
        for value in self.rw.old.values() {
            if let Def::Input(Input::Index(axis)) = self.rw.old.def(value) {
                self.rw.map[value.index()] = index[axis as usize];
            }
        }
    }

    /// Runs a body that has no loops and no breaks for a thread's share, from its first index.
    fn interleaved(&mut self, share: Share, [first, y]: [Value; 2], totals: Vec<Value>) -> Exit {
        let mut maps = Vec::new();
        for nth in 0..share.count {
            let x = self
                .rw
                .b
                .binary_with(Binary::Add, first, share.distance(nth));
            self.set_index([x, y]);
            maps.push(self.rw.map.clone());
        }
        let (reductions, body) = (self.reductions, &self.rw.old.body);
        let mut pass = Contributions { reductions, totals };
        interleave(&mut self.rw, &mut pass, body, &mut maps);
        Exit::yielding(pass.totals)
    }
}

fn special(b: &mut Builder, input: Input) -> Value {
    let narrow = b.input(input, Type::I32);
    b.convert(Convert::ZeroExtend, Type::I64, narrow)
}

/// Copies a body, with what it contributes going into the thread's totals.
struct Contributions<'a> {
    reductions: &'a Reductions,
    totals: Vec<Value>,
}

impl Rewrite for Contributions<'_> {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        let Op::Contribute(param) = inst.op else {
            return rw.copy(self, inst);
        };
        let value = rw.value(inst.args[0]);
        self.reductions
            .accumulate(&mut rw.b, &mut self.totals, param, value);
        GO_ON
    }
}
