//! Replaces a loop by a copy of its body for each trip, when the trips are few and known.
//!
//! A loop that indexes a private array may grow much larger than others, since only constant
//! indices let the array live in registers. All growth comes out of one budget for the function.

mod simulate;

use std::ops::ControlFlow;

use super::{Context, Flow, Rewrite, Rewriter};
use crate::ir::{Binary, Exit, Function, Inst, Op, Region, Space, Value};
use simulate::simulated_trips;

const MOST_TRIPS: u64 = 32;
const LARGEST_RESULT: u64 = 768;

/// The same limits for a loop that indexes a private array.
const MOST_TRIPS_FOR_PRIVATE: u64 = 256;
const LARGEST_RESULT_FOR_PRIVATE: u64 = 16_384;

/// Instructions that a function may gain in all.
const GROWTH: u64 = 40_000;

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    if !function.body.any(&mut |inst| inst.op.is_loop()) {
        return function;
    }
    let mut pass = Unroll {
        weights: vec![Weight::default(); function.label_count()],
        budget: GROWTH,
    };
    pass.weigh(&function, &function.body);
    Rewriter::new(&function, context.rules).run(&mut pass)
}

/// What one trip of a loop holds.
#[derive(Clone, Copy, Default)]
struct Weight {
    /// Instructions as they stand.
    size: u64,
    /// Instructions other than checks, once inner loops with constant bounds are unrolled.
    unrolled: u64,
    indexes_private: bool,
}

struct Unroll {
    weights: Vec<Weight>,
    budget: u64,
}

impl Rewrite for Unroll {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        let (Op::Loop(label, _) | Op::Do(label, _)) = inst.op else {
            return rw.copy(self, inst);
        };
        let args = rw.values(&inst.args);
        let trips = match inst.op {
            Op::Do(..) => inst
                .step()
                .and_then(|step| rw.b.counted_trips(args[0], args[1], rw.old.integer(step)?)),
            _ => simulated_trips(rw, inst, &args, MOST_TRIPS),
        };
        let weight = self.weights[label.index()];
        let growth = |trips: u64| (trips - 1) * weight.size;
        match trips {
            Some(trips) if is_worthwhile(trips, weight) && growth(trips) <= self.budget => {
                self.budget -= growth(trips);
                self.unroll(rw, inst, args, trips)
            }
            _ => rw.copy(self, inst),
        }
    }
}

impl Unroll {
    fn weigh(&mut self, function: &Function, region: &Region) -> Weight {
        let mut total = Weight::default();
        for inst in &region.insts {
            total.size += 1;
            total.unrolled += u64::from(!matches!(inst.op, Op::Check(_)));
            if let Op::Load(access) | Op::Store(access) = inst.op {
                total.indexes_private |=
                    access.space == Space::Private && function.bits(inst.args[1]).is_none();
            }
            for region in &inst.regions {
                let (inner, mut copies) = (self.weigh(function, region), 1);
                if let Op::Loop(label, _) | Op::Do(label, _) = inst.op {
                    self.weights[label.index()] = inner;
                }
                if let (Op::Do(..), Some(step)) = (inst.op, region.exit.values.first()) {
                    let trips = function
                        .integer(*step)
                        .and_then(|step| function.counted_trips(inst.args[0], inst.args[1], step));
                    copies = trips
                        .filter(|&trips| is_worthwhile(trips, inner))
                        .unwrap_or(1);
                }
                total.size += inner.size;
                total.unrolled += inner.unrolled * copies;
                total.indexes_private |= inner.indexes_private;
            }
        }
        total
    }

    fn unroll(
        &mut self,
        rw: &mut Rewriter,
        inst: &Inst,
        mut params: Vec<Value>,
        trips: u64,
    ) -> Flow {
        let label = rw.relabel(inst.op.label().expect("a loop has a label"));
        let is_counted = matches!(inst.op, Op::Do(..));
        if is_counted {
            params.remove(1);
        }
        rw.b.begin(&[]);
        let ended = (0..trips).try_for_each(|_| {
            rw.bind(&inst.regions[0].params, &params);
            let mut exit = rw.inline(self, inst, 0);
            if !exit.is_yield() {
                return ControlFlow::Break(exit);
            }
            if is_counted {
                exit.values[0] = rw.b.binary(Binary::Add, params[0], exit.values[0]);
            }
            params = exit.values;
            ControlFlow::Continue(())
        });
        let exit = ended.break_value().unwrap_or_else(|| {
            assert!(is_counted, "the last trip that was simulated takes an exit");
            Exit::yielding(params.split_off(1))
        });
        let body = rw.b.end(exit);
        let exit = rw.block(label, body, &rw.old_types(&inst.results));
        rw.continue_after(inst, exit)
    }
}

fn is_worthwhile(trips: u64, weight: Weight) -> bool {
    let (most_trips, largest) = match weight.indexes_private {
        true => (MOST_TRIPS_FOR_PRIVATE, LARGEST_RESULT_FOR_PRIVATE),
        false => (MOST_TRIPS, LARGEST_RESULT),
    };
    trips == 1 || (trips <= most_trips && trips * weight.unrolled <= largest)
}
