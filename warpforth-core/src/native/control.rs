//! Branches, loops, barriers and checks.
//!
//! The variable `m` has the lanes that are running, and no code runs without one. Where lanes part,
//! those that are done wait in a mask of their construct, with their results already blended in, and
//! control jumps to the next place where some lane has work.

use super::shapes::Shape;
use super::writer::{Open, Point, Writer, emit};
use crate::ir::{Check, Inst, Label, Op, Region, Target, Trips, Value};

impl<'a> Writer<'a> {
    /// Writes a region, and has `on_yield` write what follows if that is how it ends.
    pub fn contents(&mut self, region: &'a Region, on_yield: &dyn Fn(&mut Self)) {
        for inst in &region.insts {
            self.instruction(inst);
        }
        match region.exit.target {
            Target::Yield => on_yield(self),
            Target::Break(label) => self.break_to(label, &region.exit.values),
            Target::Unreachable => emit!(self, "return;"),
        }
    }

    fn instruction(&mut self, inst: &'a Inst) {
        match inst.op {
            Op::Pure(op) => self.pure(op, inst),
            Op::If | Op::Block(_) | Op::Loop(..) => self.construct(inst),
            Op::Load(access) => self.load(access, inst),
            Op::Store(access) => self.store(access, inst),
            Op::Atomic(op, access) => self.atomic(op, access, inst),
            Op::Check(Check::Lowered(site)) => self.check(site, inst),
            Op::Barrier => self.barrier(),
            // A gang's lanes run together, and its accesses are made in order.
            Op::WarpBarrier => {}
            Op::Fence(_) => emit!(self, "fence();"),
            Op::Shuffle(mode) => self.shuffle(mode, inst),
            Op::Vote(vote) => self.vote(vote, inst),
            Op::Do(..) | Op::Clear(_) | Op::Contribute(_) | Op::Check(_) | Op::Ptx { .. } => {
                unreachable!("the pipeline lowers {:?}", inst.op)
            }
            Op::Matrix(_) | Op::Hopper(_) | Op::Print(_) => {
                unreachable!("the interpreter runs {:?}", inst.op)
            }
        }
    }

    fn construct(&mut self, inst: &'a Inst) {
        let has_barrier = inst.regions.iter().any(holds_barrier);
        for &value in inst.results.iter().chain(&inst.regions[0].params) {
            self.declare(value, has_barrier);
        }
        let reconverges = self.shapes.reconverges(inst);
        let before = self.lanes;
        if self.has_all_lanes() && reconverges {
            // It is so already, but rustc may have lost track of that.
            emit!(self, "m = {};", self.running());
        }
        let waiting = reconverges.then(|| self.mask_variable("0", has_barrier));
        self.open.push(Open {
            inst,
            // Set when its first region begins.
            end: Point::Label(0),
            waiting,
            is_escaped: false,
        });
        match inst.op {
            Op::If if reconverges => self.divergent_branch(inst, has_barrier),
            Op::If => self.uniform_branch(inst, has_barrier),
            Op::Loop(_, trips) => self.repeat(inst, trips, has_barrier),
            _ => {
                let end = self.begin_region(has_barrier, "");
                self.finish_region(&inst.regions[0], false);
                self.place(end);
            }
        }
        let open = self.open.pop().expect("pushed above");
        self.lanes = if open.is_escaped {
            before.reduced()
        } else {
            before
        };
        if let Some(waiting) = open.waiting {
            emit!(self, "m = {waiting};");
            if open.is_escaped {
                emit!(self, "if m == 0 {{ {} }}", self.next_work().jump());
            }
        }
        self.lines.push(String::new());
        for &result in &inst.results {
            self.complete(result);
        }
    }

    fn uniform_branch(&mut self, inst: &'a Inst, has_barrier: bool) {
        let end = self.begin_region(has_barrier, "");
        let otherwise = self.begin(has_barrier, "");
        emit!(
            self,
            "if {} == 0 {{ {} }}",
            self.kept(inst.args[0]),
            otherwise.jump()
        );
        let before = self.lanes;
        self.finish_region(&inst.regions[0], true);
        if inst.regions[0].yields() {
            emit!(self, "{}", end.jump());
        }
        self.place(otherwise);
        self.lanes = before;
        self.finish_region(&inst.regions[1], true);
        self.place(end);
    }

    fn divergent_branch(&mut self, inst: &'a Inst, has_barrier: bool) {
        // Lanes that will not come to a barrier are done before the others wait there.
        let is_reversed = holds_barrier(&inst.regions[0]);
        let (first, second) = (usize::from(is_reversed), usize::from(!is_reversed));
        let negation = if is_reversed { "" } else { "!" };
        let later = format!("m & {negation}{}", self.mask(inst.args[0]));
        let later = self.mask_variable(&later, has_barrier);
        let before = self.lanes;
        for (arm, lanes) in [(first, format!("m ^ {later}")), (second, later)] {
            let end = self.begin_region(holds_barrier(&inst.regions[arm]), "");
            emit!(self, "m = {lanes}; if m == 0 {{ {} }}", end.jump());
            self.lanes = before.reduced();
            let is_first_to_yield = arm == first || !inst.regions[first].yields();
            self.finish_region(&inst.regions[arm], is_first_to_yield);
            self.place(end);
        }
    }

    fn repeat(&mut self, inst: &'a Inst, trips: Trips, has_barrier: bool) {
        let body = &inst.regions[0];
        self.assign(&body.params, &inst.args);
        let end = self.begin_region(has_barrier, "loop");
        let start = has_barrier.then(|| self.begin(true, ""));
        start.inspect(|&start| self.place(start));
        if self.can_fault && trips != Trips::Few {
            emit!(self, "if b.is_stopped() {{ return; }}");
        }
        if self.shapes.reconverges(inst) {
            self.lanes = self.lanes.reduced();
        }
        self.region(body, &|writer| {
            writer.assign(&body.params, &body.exit.values);
            start.inspect(|start| emit!(writer, "{}", start.jump()));
        });
        self.place(end);
    }

    /// Begins a region of the innermost construct.
    fn begin_region(&mut self, has_barrier: bool, keyword: &str) -> Point {
        let end = self.begin(has_barrier, keyword);
        self.open.last_mut().expect("a construct is open").end = end;
        end
    }

    /// Writes a region whose yield ends the innermost construct.
    fn finish_region(&mut self, region: &'a Region, is_first_to_yield: bool) {
        self.region(region, &|writer| {
            writer.arrive(
                writer.open.len() - 1,
                &region.exit.values,
                is_first_to_yield,
            );
        });
    }

    fn break_to(&mut self, label: Label, values: &[Value]) {
        let is_target = |open: &Open| open.inst.op.label() == Some(label);
        let depth = (self.open.iter().rposition(is_target)).expect("a break is inside its target");
        self.arrive(depth, values, false);
        let is_partial = self.open[depth].waiting.is_some();
        for open in &mut self.open[depth + 1..] {
            open.is_escaped |= is_partial;
        }
        let next = match self.open[depth].waiting {
            Some(_) => self.next_work(),
            None => self.open[depth].end,
        };
        emit!(self, "{}", next.jump());
    }

    /// Where control goes when no lane is left running.
    fn next_work(&self) -> Point {
        let open = self.open.iter().rfind(|open| open.waiting.is_some());
        open.expect("lanes that left wait somewhere").end
    }

    /// The running lanes reach the end of an open construct, with these as its results.
    fn arrive(&mut self, depth: usize, values: &[Value], is_first: bool) {
        let results = &self.open[depth].inst.results;
        let Some(waiting) = self.open[depth].waiting.clone() else {
            return self.assign(results, values);
        };
        emit!(self, "{waiting} |= m;");
        if is_first || self.has_all_lanes() {
            return self.assign(results, values);
        }
        for (&result, &value) in results.iter().zip(values) {
            let (old, new) = (self.kept(result), self.like(value, result));
            match (self.shapes.get(result), self.width(result)) {
                (Shape::Mask, _) => emit!(self, "{old} = {old} & !m | {new} & m;"),
                (_, width) => emit!(self, "{old} = select{width}(flags(m), {new}, {old});"),
            }
        }
    }

    /// Assigns all at once, since a loop's next parameters may be its present ones.
    fn assign(&mut self, targets: &[Value], values: &[Value]) {
        let mut assignments = String::new();
        for (&target, &value) in targets.iter().zip(values).filter(|(to, from)| to != from) {
            let mut new = self.like(value, target);
            if targets.contains(&value) {
                new = self.temporary(&new);
            }
            assignments += &format!("{} = {new}; ", self.kept(target));
        }
        self.lines.push(assignments);
    }

    /// Lets the block's other gangs run as far, and then goes on.
    fn barrier(&mut self) {
        let next @ Point::Piece(state) = self.begin(true, "") else {
            unreachable!("a barrier starts a piece");
        };
        emit!(
            self,
            "f.state = {state}; f.m = m; is_waiting = true; break 'gang;"
        );
        self.place(next);
    }

    /// A failure ends the whole block, so nothing that was not checked is accessed.
    fn check(&mut self, site: u32, inst: &Inst) {
        let failing = format!("{} & !{}", self.running(), self.mask(inst.args[0]));
        let details = inst.args[1..].iter().map(|&detail| {
            let (kept, width) = (self.kept(detail), self.width(detail));
            match self.shapes.get(detail) {
                Shape::Linear { stride: 0, .. } => kept,
                Shape::Linear { stride, .. } => {
                    format!("s::add{width}({kept}, (lane as i64 * {stride}) as _)")
                }
                _ => format!("pick{width}(spare, {kept}, lane)"),
            }
        });
        let details = details.collect::<Vec<_>>().join(", ");
        let failing = self.temporary(&failing);
        emit!(
            self,
            "if {failing} != 0 {{ let lane = {failing}.trailing_zeros(); \
             return b.fail({site}, thread + lane, {details}); }}"
        );
    }
}

pub(super) fn holds_barrier(region: &Region) -> bool {
    region.any(&mut |inst| inst.op == Op::Barrier)
}
