//! Writes `if`, blocks and loops as branches.
//!
//! Values leave a region through variables. A block is a loop that runs once, since only a loop can
//! be broken out of, and only the innermost. So a break that goes further notes its destination in
//! `bound_for`, and each loop on the way is followed by a test that passes it on.

use spirv::Op as Spv;

use super::module::{Id, Val};
use super::writer::{Frame, Writer};
use crate::analysis::uniformity::Construct;
use crate::ir::{Inst, Label, Op, Region, Target, Trips};

impl Writer<'_> {
    pub fn construct(&mut self, inst: &Inst, args: &[Val]) -> Vec<Val> {
        let facts = self.constructs[self.next_construct];
        self.next_construct += 1;
        let results = self.result_variables(inst);
        let frame = Frame {
            label: inst.op.label(),
            end: 2 * self.next_construct as u64,
            yields: match inst.op {
                Op::Loop(..) => args
                    .iter()
                    .map(|&initial| self.code.variable(initial))
                    .collect(),
                _ => results.clone(),
            },
            results: results.clone(),
            predicated: facts.has_divergent_barrier,
            ..Frame::default()
        };
        if self.is_predicated() && !facts.has_divergent_barrier {
            self.unless_parked(|writer| writer.enter(frame, inst, args, facts));
        } else {
            self.enter(frame, inst, args, facts);
        }
        self.get_all(&results)
    }

    fn enter(&mut self, frame: Frame, inst: &Inst, args: &[Val], facts: Construct) {
        self.frames.push(frame);
        match inst.op {
            Op::If if facts.has_divergent_barrier => self.predicated_if(args[0], &inst.regions),
            Op::If => self.branching_if(args[0], &inst.regions),
            Op::Loop(..) if facts.has_divergent_barrier => self.predicated_loop(&inst.regions[0]),
            Op::Loop(_, trips) => self.branching_loop(trips, &inst.regions[0], facts),
            _ if facts.broken_to && !facts.has_divergent_barrier => {
                self.branching_block(&inst.regions[0])
            }
            _ => self.region(&inst.regions[0]),
        }
        let frame = self.frames.pop().expect("it was pushed above");
        if frame.awaited {
            self.resume_at(frame.end);
        }
        // Under predication, threads that are bound for further on simply stay parked.
        if frame.passed_through && !self.is_predicated() {
            self.break_if_bound_elsewhere();
        }
    }

    fn branching_if(&mut self, condition: Val, arms: &[Region]) {
        let selection = self.code.begin_if(condition);
        self.region(&arms[0]);
        self.code.begin_else(&selection);
        self.region(&arms[1]);
        self.code.end_else(selection);
    }

    fn branching_block(&mut self, body: &Region) {
        let once = self.code.begin_loop();
        self.frame().merge = Some(once.merge);
        self.region(body);
        self.code.end_once(once);
    }

    fn branching_loop(&mut self, trips: Trips, body: &Region, facts: Construct) {
        let open = self.code.begin_loop();
        self.frame().merge = Some(open.merge);
        if facts.has_barrier {
            self.leave_together_after_fault(open.merge);
        } else {
            self.leave_after_fault(open.merge);
            if trips == Trips::Unbounded {
                self.keep_loop();
            }
        }
        self.region(body);
        self.code.end_loop(open);
    }

    /// Writes a region of the innermost construct.
    pub fn region(&mut self, region: &Region) {
        if !region.params.is_empty() {
            let variables = self.frame().yields.clone();
            let params = self.get_all(&variables);
            self.define(&region.params, &params);
        }
        self.instructions(&region.insts);
        let values = self.values(&region.exit.values);
        match region.exit.target {
            Target::Yield if values.is_empty() => {}
            Target::Yield => self.if_running(|writer| {
                let variables = writer.frame().yields.clone();
                writer.set_all(&variables, &values);
            }),
            Target::Break(label) => self.if_running(|writer| writer.break_to(label, &values)),
            // Parked threads do get here, and so do those that left a loop after a fault.
            Target::Unreachable => {}
        }
    }

    fn break_to(&mut self, label: Label, values: &[Val]) {
        let is_target = |frame: &Frame| frame.label == Some(label);
        let depth = self
            .frames
            .iter()
            .rposition(is_target)
            .expect("a break is inside its target");
        let results = self.frames[depth].results.clone();
        self.set_all(&results, values);

        let (outer, inner) = self.frames.split_at_mut(depth + 1);
        let target = &mut outer[depth];
        let mut direct = !target.predicated;
        for frame in inner {
            frame.passed_through = frame.merge.is_some() || frame.predicated;
            direct &= !frame.passed_through;
        }
        if !direct {
            target.awaited = true;
            self.code.set_bits(self.bound_for, target.end);
        }
        if !self.is_predicated() {
            self.code.branch(self.innermost_merge());
        }
    }

    pub fn break_if_bound_elsewhere(&mut self) {
        let bound_for = self.code.get(self.bound_for);
        let elsewhere = self.code.compare_with(Spv::INotEqual, bound_for, 0);
        self.code.break_if(elsewhere, self.innermost_merge());
    }

    /// Lets the threads that are bound for this point run again.
    pub fn resume_at(&mut self, resume_point: u64) {
        let bound_for = self.code.get(self.bound_for);
        let arrived = self.code.compare_with(Spv::IEqual, bound_for, resume_point);
        let bound_for = self.code.replace_if(arrived, 0, bound_for);
        self.code.set(self.bound_for, bound_for);
    }

    fn innermost_merge(&self) -> Id {
        let mut frames = self.frames.iter().rev();
        frames
            .find_map(|frame| frame.merge)
            .expect("a break is inside a loop")
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a construct is open")
    }
}
