//! Writes the constructs whose barriers not every thread would reach by itself.
//!
//! Here the whole block takes one path: both arms of an `if`, and as many trips of a loop as any
//! thread needs. A thread that does not belong on the path is *parked*: `bound_for` names the point
//! where it runs again. It still meets every barrier and computes pure values, which cannot fail,
//! but skips accesses, checks and the inner constructs that hold no barrier.

use spirv::Op as Spv;

use super::module::Val;
use super::writer::{Frame, Writer};
use crate::ir::Region;

impl Writer<'_> {
    pub fn predicated_if(&mut self, condition: Val, arms: &[Region]) {
        self.frame().awaited = true;
        let end = self.frame().end;
        let second_arm = end + 1;

        let fails = self.code.not(condition);
        self.park_until(second_arm, Some(fails));
        self.region(&arms[0]);
        self.park_until(end, None);
        self.resume_at(second_arm);
        self.region(&arms[1]);
    }

    pub fn predicated_loop(&mut self, body: &Region) {
        let open = self.code.begin_loop();
        self.region(body);
        self.poll_for_fault();
        let active = self.active().expect("threads can be parked");
        let needed = self.any_in_block(active);
        let done = self.code.not(needed);
        self.code.break_if(done, open.merge);
        self.code.end_loop(open);
    }

    /// Writes branching code that parked threads skip, and that a break may leave to park.
    pub fn unless_parked(&mut self, write: impl FnOnce(&mut Self)) {
        let once = self.code.begin_loop();
        self.frames.push(Frame::default());
        self.frame().merge = Some(once.merge);
        self.break_if_bound_elsewhere();
        write(self);
        self.frames.pop();
        self.code.end_once(once);
    }

    /// Writes straight-line code that parked threads skip.
    pub fn if_running(&mut self, write: impl FnOnce(&mut Self)) {
        let selection = self.running().map(|running| self.code.begin_if(running));
        write(self);
        if let Some(selection) = selection {
            self.code.end_if(selection);
        }
    }

    /// Parks the running threads, or those of them for which `condition` holds.
    fn park_until(&mut self, resume_point: u64, condition: Option<Val>) {
        let bound_for = self.code.get(self.bound_for);
        let running = self.code.compare_with(Spv::IEqual, bound_for, 0);
        let parks = self.code.and(running, condition);
        let bound_for = self.code.replace_if(parks, resume_point, bound_for);
        self.code.set(self.bound_for, bound_for);
    }

    /// Whether the thread is not parked; `None` where no parked thread comes.
    pub fn running(&mut self) -> Option<Val> {
        self.is_predicated().then(|| {
            let bound_for = self.code.get(self.bound_for);
            self.code.compare_with(Spv::IEqual, bound_for, 0)
        })
    }

    pub fn is_predicated(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.predicated)
    }
}
