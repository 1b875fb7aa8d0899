//! Replaces a load by the value that was last loaded from or stored to its address.
//!
//! What is known of an array is dropped when anything may have written to it, which includes
//! other threads wherever this one synchronises. A load from a table at a constant offset is folded.

use std::collections::BTreeMap;

use super::{Context, Flow, GO_ON, Rewrite, Rewriter};
use crate::analysis::Aliasing;
use crate::ir::{Access, AliasSet, Exit, Function, Inst, Kernel, Op, Region, Space, Type, Value};

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    if !has_repeated_address(&function) {
        return function;
    }
    let mut pass = Forward {
        kernel: context.kernel,
        aliasing: Aliasing::new(context.kernel, &function, context.exclusive),
        known: BTreeMap::new(),
        learned: Vec::new(),
        clock: 0,
        written: Writes {
            arrays: vec![0; context.kernel.arrays.len()],
            spaces: [0; 4],
            unknown: [0; 4],
        },
    };
    Rewriter::new(&function, context.rules).run(&mut pass)
}

/// A quick test of whether there may be anything to do.
fn has_repeated_address(function: &Function) -> bool {
    let (mut seen, mut repeats) = (Vec::new(), false);
    function.body.walk(&mut |inst| {
        if let Op::Load(access) | Op::Store(access) = inst.op {
            let address = (inst.args[0], function.split_constant(inst.args[1]));
            let is_load = matches!(inst.op, Op::Load(_));
            repeats = repeats
                || access.lanes > 1
                || access.space == Space::Table
                || seen.len() > 64
                || (is_load && seen.contains(&address));
            seen.push(address);
        }
    });
    repeats
}

/// The address of one element, in new values: `base + variable + constant`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Address {
    base: Value,
    variable: Option<Value>,
    constant: i64,
    size: u32,
    space: u8,
}

/// When each kind of write last happened.
struct Writes {
    arrays: Vec<u32>,
    /// To anything in each space.
    spaces: [u32; 4],
    /// To a part of each space that could be any array.
    unknown: [u32; 4],
}

struct Forward<'a> {
    kernel: &'a Kernel,
    aliasing: Aliasing,
    /// What is at an address, and when that was learned.
    known: BTreeMap<Address, (Value, u32)>,
    /// The addresses learned in the open regions, whose values go out of sight with them.
    learned: Vec<Address>,
    clock: u32,
    written: Writes,
}

impl Rewrite for Forward<'_> {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        match inst.op {
            Op::Load(access) => return self.load(rw, inst, access),
            Op::Store(access) => {
                self.note_writes(inst.op);
                let args = rw.values(&inst.args);
                self.learn(addresses(&rw.b, access, &args), &args[2..]);
            }
            // A loop that waits for another thread must look again each time.
            Op::Loop(..) => {
                self.note_others_writes();
                inst.regions[0].walk(&mut |inner| self.note_writes(inner.op));
            }
            Op::Do(..) => inst.regions[0].walk(&mut |inner| self.note_writes(inner.op)),
            op => self.note_writes(op),
        }
        rw.copy(self, inst)
    }

    fn region(&mut self, rw: &mut Rewriter, region: &Region) -> Exit {
        let outside = self.learned.len();
        let exit = rw.contents(self, region);
        for address in self.learned.drain(outside..) {
            self.known.remove(&address);
        }
        exit
    }
}

impl Forward<'_> {
    fn load(&mut self, rw: &mut Rewriter, inst: &Inst, access: Access) -> Flow {
        let args = rw.values(&inst.args);
        let addresses = addresses(&rw.b, access, &args);
        let last_write = self.last_write(access.alias_set());
        let values: Option<Vec<Value>> = addresses
            .iter()
            .map(|address| match self.known.get(address) {
                Some(&(value, learned_at)) if learned_at >= last_write => Some(value),
                _ => self.table_entry(rw, access, address),
            })
            .collect();
        let values = match values {
            Some(values) => values
                .into_iter()
                .map(|value| rw.b.reloaded(value, access.element))
                .collect(),
            None => {
                let loaded = rw.b.effect(inst.op, args, &rw.old_types(&inst.results));
                self.learn(addresses, &loaded);
                loaded
            }
        };
        rw.bind(&inst.results, &values);
        GO_ON
    }

    fn table_entry(&self, rw: &mut Rewriter, access: Access, address: &Address) -> Option<Value> {
        if access.space != Space::Table || address.variable.is_some() {
            return None;
        }
        let start = rw.b.integer(address.base)?.checked_add(address.constant)?;
        let rest = self.kernel.table_data.get(usize::try_from(start).ok()?..)?;
        let bytes = rest.get(..address.size as usize)?;
        let bits = bytes
            .iter()
            .rev()
            .fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Some(rw.b.constant(Type::holding(access.element), bits))
    }

    fn learn(&mut self, addresses: Vec<Address>, values: &[Value]) {
        for (address, &value) in addresses.into_iter().zip(values) {
            self.known.insert(address, (value, self.clock));
            self.learned.push(address);
        }
    }

    fn note_writes(&mut self, op: Op) {
        if let Some(set) = op.writes() {
            self.note_write(set);
        }
        if op.synchronizes() {
            self.note_others_writes();
        }
    }

    fn note_others_writes(&mut self) {
        self.note_write((Space::Global, None));
        self.note_write((Space::Shared, None));
    }

    fn note_write(&mut self, set: AliasSet) {
        self.clock += 1;
        self.written.spaces[set.0 as usize] = self.clock;
        match self.aliasing.separate_array(set) {
            Some(array) => self.written.arrays[array.0 as usize] = self.clock,
            None => self.written.unknown[set.0 as usize] = self.clock,
        }
    }

    fn last_write(&self, set: AliasSet) -> u32 {
        match self.aliasing.separate_array(set) {
            _ if self.aliasing.never_changes(set) => 0,
            Some(array) => {
                self.written.arrays[array.0 as usize].max(self.written.unknown[set.0 as usize])
            }
            None => self.written.spaces[set.0 as usize],
        }
    }
}

/// The address of each lane of an access with these new operands.
fn addresses(function: &Function, access: Access, args: &[Value]) -> Vec<Address> {
    let (variable, constant) = function.split_constant(args[1]);
    let size = access.element.size();
    let lane_address = |lane| Address {
        base: args[0],
        variable,
        constant: constant.wrapping_add(i64::from(lane) * i64::from(size)),
        size,
        space: access.space as u8,
    };
    (0..access.lanes).map(lane_address).collect()
}
