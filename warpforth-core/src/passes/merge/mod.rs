//! Joins loads, or stores, of neighbouring elements into one vector access.
//!
//! Loads move up to the first of their group and stores down to the last, which aliasing must
//! allow. Global addresses are assumed aligned only in an entry that has another to fall back on.

mod records;

use std::ops::ControlFlow;

use super::{Context, Rewrite, Rewriter};
use crate::analysis::{Aliasing, Linear};
use crate::ir::{Access, Binary, Exit, Function, Inst, Op, Region, Space, Value};

/// How far along a region to look for an access's neighbours.
const WINDOW: usize = 256;

/// How many elements apart the members of a group can be.
const REACH: usize = 7;

/// In bytes.
const WIDEST_ACCESS: u32 = 16;

pub(super) fn run(mut function: Function, context: &mut Context) -> Function {
    if context.expects_alignment && context.exclusive {
        function = records::run(function, context);
    }
    let is_aligned = |rw: &mut Rewriter, lowest: &Inst, bytes| {
        (rw.ranges()).require_aligned(lowest.args[0], lowest.args[1], bytes)
    };
    let includes_global = context.expects_alignment;
    merge_where(&function, context, includes_global, &is_aligned).unwrap_or(function)
}

/// Whether a group may be one access, given its member with the lowest address, and its bytes.
type Test<'a> = &'a dyn Fn(&mut Rewriter, &Inst, u32) -> bool;

/// Merges the groups that pass a test. `None` if no access could be in one.
pub(crate) fn merge_where(
    function: &Function,
    context: &mut Context,
    includes_global: bool,
    may_join: Test,
) -> Option<Function> {
    let mut pass = Merge {
        aliasing: Aliasing::new(context.kernel, function, context.exclusive),
        includes_global,
        may_join,
    };
    let has_candidate = (function.body).any(&mut |inst| pass.candidate(inst).is_some());
    has_candidate.then(|| Rewriter::with_ranges(function, context).run(&mut pass))
}

struct Merge<'a> {
    aliasing: Aliasing,
    includes_global: bool,
    may_join: Test<'a>,
}

/// Accesses to consecutive elements, as their positions in a region, in the order of addresses.
type Group = Vec<usize>;

/// An instruction's part in a group.
#[derive(Clone)]
enum Role {
    Undecided,
    /// Another of its group stands for it.
    Absorbed,
    Leads(Group),
}

/// A region, and what has been decided about it.
struct Walk<'a> {
    insts: &'a [Inst],
    /// The offset of each access that could join a group.
    offsets: Vec<Option<Linear>>,
    roles: Vec<Role>,
}

impl Walk<'_> {
    /// The offset of an access that could still join a group.
    fn free_offset(&self, position: usize) -> Option<&Linear> {
        let is_free = matches!(self.roles[position], Role::Undecided);
        self.offsets[position].as_ref().filter(|_| is_free)
    }

    /// How many bytes after one free access another lies, if they differ in nothing else.
    fn distance(&self, from: usize, to: usize) -> Option<i64> {
        let (to_offset, from_offset) = (self.free_offset(to)?, self.free_offset(from)?);
        let (from, to) = (&self.insts[from], &self.insts[to]);
        let are_alike =
            from.op == to.op && from.args[0] == to.args[0] && from_offset.terms == to_offset.terms;
        are_alike.then(|| to_offset.constant.wrapping_sub(from_offset.constant))
    }

    /// Has the first load of a group, or its last store, stand for all of it.
    fn join(&mut self, group: Group, first: usize) {
        let mut last = first;
        for &member in &group {
            self.roles[member] = Role::Absorbed;
            last = last.max(member);
        }
        let is_load = matches!(self.insts[first].op, Op::Load(_));
        self.roles[if is_load { first } else { last }] = Role::Leads(group);
    }
}

impl Rewrite for Merge<'_> {
    fn region(&mut self, rw: &mut Rewriter, region: &Region) -> Exit {
        let mut walk = Walk {
            insts: &region.insts,
            offsets: region
                .insts
                .iter()
                .map(|inst| self.offset(rw.old, inst))
                .collect(),
            roles: vec![Role::Undecided; region.insts.len()],
        };
        for (position, inst) in region.insts.iter().enumerate() {
            rw.arrive_at(inst);
            if let Some(group) = self.group(rw, &walk, position) {
                walk.join(group, position);
            }
            match &walk.roles[position] {
                Role::Absorbed => {}
                Role::Leads(group) => emit(rw, walk.insts, group, position),
                Role::Undecided => {
                    if let ControlFlow::Break(exit) = rw.visit(self, inst) {
                        return exit;
                    }
                }
            }
        }
        rw.exit(&region.exit)
    }
}

impl Merge<'_> {
    fn candidate(&self, inst: &Inst) -> Option<Access> {
        let (Op::Load(access) | Op::Store(access)) = inst.op else {
            return None;
        };
        let is_wanted = access.space == Space::Shared
            || (access.space == Space::Global && self.includes_global);
        (is_wanted && access.lanes == 1).then_some(access)
    }

    fn offset(&self, function: &Function, inst: &Inst) -> Option<Linear> {
        self.candidate(inst)
            .map(|_| Linear::of(function, inst.args[1]))
    }

    /// The widest group that the access at `first` forms with later ones.
    fn group(&self, rw: &mut Rewriter, walk: &Walk, first: usize) -> Option<Group> {
        walk.free_offset(first)?;
        let size = self.candidate(&walk.insts[first])?.element.size();
        let around = self.neighbours(walk, first, size.into());
        for lanes in [8, 4, 2] {
            let bytes = lanes as u32 * size;
            if bytes > WIDEST_ACCESS {
                continue;
            }
            for lowest in REACH + 1 - lanes..=REACH {
                let members = around[lowest..lowest + lanes].iter().copied();
                if let Some(group) = members.collect::<Option<Group>>()
                    && (self.may_join)(rw, &walk.insts[group[0]], bytes)
                {
                    return Some(group);
                }
            }
        }
        None
    }

    /// For each element within `REACH` of the one that `first` accesses, the position of an access
    /// to it; `first` is in the middle. The search ends at an instruction that they cannot move
    /// past.
    fn neighbours(&self, walk: &Walk, first: usize, size: i64) -> [Option<usize>; 2 * REACH + 1] {
        let mut around = [None; 2 * REACH + 1];
        around[REACH] = Some(first);
        for later in first + 1..walk.insts.len().min(first + WINDOW) {
            let slot = walk
                .distance(first, later)
                .filter(|distance| distance % size == 0)
                .and_then(|distance| (REACH as u64).checked_add_signed(distance / size))
                .and_then(|slot| around.get_mut(usize::try_from(slot).ok()?));
            match slot {
                Some(slot @ None) => *slot = Some(later),
                _ if self.can_pass(&walk.insts[first], &walk.insts[later]) => {}
                _ => break,
            }
        }
        around
    }

    /// Whether `access` and its neighbours can move past `other`.
    fn can_pass(&self, access: &Inst, other: &Inst) -> bool {
        let (Op::Load(moved) | Op::Store(moved)) = access.op else {
            return false;
        };
        match other.op {
            Op::Pure(_) => true,
            Op::Load(_) if matches!(access.op, Op::Load(_)) => true,
            Op::Load(other) | Op::Store(other) => !self
                .aliasing
                .may_conflict(moved.alias_set(), other.alias_set()),
            _ => false,
        }
    }
}

/// Emits a group where its member at `position` stood, whose operands are the ones at hand.
fn emit(rw: &mut Rewriter, insts: &[Inst], group: &[usize], position: usize) {
    let (Op::Load(access) | Op::Store(access)) = insts[position].op else {
        unreachable!("groups are of loads or of stores");
    };
    let lane = group
        .iter()
        .position(|&member| member == position)
        .expect("the leader is a member");
    let mut args = rw.values(&insts[position].args[..2]);
    let bytes_before = lane as i64 * i64::from(access.element.size());
    args[1] = rw.b.binary_with(Binary::Sub, args[1], bytes_before);
    let members = group.iter().map(|&member| &insts[member]);
    let lanes = group.len() as u8;
    if let Op::Load(_) = insts[position].op {
        let old: Vec<Value> = members.map(|member| member.results[0]).collect();
        let loaded = rw.b.load_elements(Access { lanes, ..access }, args);
        rw.bind(&old, &loaded);
    } else {
        let values: Vec<Value> = members.map(|member| rw.value(member.args[2])).collect();
        rw.b.store_elements(Access { lanes, ..access }, args, &values);
    }
}
