//! Loops that wait on a plain load, which a GPU's assembler makes once, or deletes with the loop.

use super::Audit;
use crate::diagnostic::{Diagnostic, Lint};
use crate::hash::Map;
use crate::ir::{AliasSet, Inst, Loc, Op, Region, Space, Target, Value};
use crate::lower::report::Reporter;

/// Why a value may differ from one trip to the next. One that cannot has no source.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// Only by another thread's store, which the load at this place would have to see.
    Poll(Loc),
    /// By the loop's own work.
    Progress,
}

fn join(first: Option<Source>, second: Option<Source>) -> Option<Source> {
    match second {
        Some(Source::Progress) => second,
        _ => first.or(second),
    }
}

impl Audit<'_> {
    pub(super) fn plain_waits(&self, reporter: &mut Reporter) {
        self.function.body.walk(&mut |inst| {
            if let Op::Loop(..) = inst.op
                && let Some(load) = awaited_load(&inst.regions[0])
            {
                self.report(Lint::PlainWait, load, reporter, |span, word| {
                    let message = format!("a loop waits for what this {word} loads to change");
                    Diagnostic::refusal(Lint::PlainWait, span, message)
                        .note("a plain load need never see another thread's store")
                        .help("load it with `ATOMIC@`, and store it with `ATOMIC!`")
                });
            }
        });
    }
}

/// The load on which every way out of a loop depends, if nothing else can end it.
fn awaited_load(body: &Region) -> Option<Loc> {
    let mut written = Vec::new();
    let may_see_stores = body.any(&mut |inst| {
        written.extend(inst.op.writes().filter(|set| !written.contains(set)));
        inst.op.is_loop() || inst.op.synchronizes()
    });
    if may_see_stores || !body.yields() {
        return None;
    }
    let mut trip = Trip {
        written,
        sources: (body.params.iter().map(|&param| (param, Source::Progress))).collect(),
        exits: None,
    };
    // The first walk finds the carried values that owe nothing to the trip before.
    trip.walk(body, None);
    let carried = |(&param, next): (&Value, &Value)| {
        let source = trip.sources.get(next).filter(|_| *next != param)?;
        Some((param, *source))
    };
    trip.sources = (body
        .params
        .iter()
        .zip(&body.exit.values)
        .filter_map(carried))
    .collect();
    trip.exits = None;
    trip.walk(body, None);
    match trip.exits {
        Some(Source::Poll(load)) => Some(load),
        _ => None,
    }
}

struct Trip {
    written: Vec<AliasSet>,
    sources: Map<Value, Source>,
    /// The source of all the conditions that lead to a break.
    exits: Option<Source>,
}

impl Trip {
    /// `control` is the source of the conditions that lead here. Gives that of what it yields.
    fn walk(&mut self, region: &Region, control: Option<Source>) -> Option<Source> {
        for inst in &region.insts {
            let condition = self.of(&inst.args);
            let mut source = join(condition, self.own_source(inst));
            for inner in &inst.regions {
                source = join(source, self.walk(inner, join(control, condition)));
            }
            if let Some(source) = source {
                (self.sources).extend(inst.results.iter().map(|&result| (result, source)));
            }
        }
        if let Target::Break(_) = region.exit.target {
            self.exits = join(self.exits, control);
        }
        self.of(&region.exit.values)
    }

    fn own_source(&self, inst: &Inst) -> Option<Source> {
        let is_written = |(space, array): AliasSet| {
            let overlaps = |other: &AliasSet| other.1 == array || other.1.and(array).is_none();
            (self.written.iter()).any(|other| other.0 == space && overlaps(other))
        };
        match (inst.op, inst.op.info().reads) {
            // What its breaks give is not followed.
            (Op::Block(_), _) => Some(Source::Progress),
            (_, Some(set)) if is_written(set) => Some(Source::Progress),
            (_, Some((Space::Global | Space::Shared, _))) => Some(Source::Poll(inst.loc)),
            _ => None,
        }
    }

    fn of(&self, values: &[Value]) -> Option<Source> {
        let sources = values.iter().map(|value| self.sources.get(value).copied());
        sources.fold(None, join)
    }
}
