//! Words that combine a number into memory, where the order of the threads must not matter.

use super::memory::{Cell, Kind};
use super::op::Primitive;
use super::reduce::Combine;
use super::state::{Atomics, Machine};
use super::{Element, Step, unspecified};

pub(super) fn word(name: &str) -> Option<Primitive> {
    Some(match name {
        "ATOMIC+" => |m| atomic(m, Combine::Add),
        "ATOMIC-MIN" => |m| atomic(m, Combine::Min),
        "ATOMIC-MAX" => |m| atomic(m, Combine::Max),
        "ATOMIC-AND" => |m| atomic(m, Combine::And),
        "ATOMIC-OR" => |m| atomic(m, Combine::Or),
        "ATOMIC-XOR" => |m| atomic(m, Combine::Xor),
        _ => return None,
    })
}

/// The old value depends on the order of the threads, so it is not known. Nor is the new one if
/// an array gets different operations, which need not commute.
fn atomic(machine: &mut Machine, combine: Combine) -> Step {
    let address = machine.pop()?.address()?;
    if *machine.world.atomics.operation.get_or_insert(combine) != combine {
        return unspecified("different atomic words are mixed");
    }
    let element = machine.array(address).element;
    for offset in machine.admit(address, element, 1, Kind::Atomic)? {
        let old = machine.array(address).read(offset, element)?.bits()?;
        let new = match (element.is_float(), combine) {
            (false, _) => combine.integers(element, old, machine.integer()?)?,
            (true, Combine::Add) => {
                let addend = element.round(machine.float()?);
                let atomics = &mut machine.world.atomics;
                element.encode(atomics.add(element, element.decode(old), addend)?)
            }
            (true, _) => return unspecified("floats are compared atomically"),
        };
        machine
            .array(address)
            .write(offset, element, Cell::Bits(new));
    }
    machine.push(Cell::Unknown)
}

impl Atomics {
    /// Order is no matter while all addends are equal, or are counts whose sum the type can reach
    /// in steps of one.
    fn add(&mut self, element: Element, old: f64, addend: f64) -> Step<f64> {
        let sum = old + addend;
        let is_count = |number: f64| number >= 0.0 && number.fract() == 0.0;
        let is_exact = |number: f64| element.round(number) == number;
        let is_reached = sum < 1e7 && is_exact(sum) && is_exact(sum + 1.0);
        self.may_round |= !(is_count(old) && is_count(addend) && is_reached);
        self.addends_differ |= *self.first_addend.get_or_insert(addend) != addend;
        let is_plain = |number: f64| number == 0.0 || (number as f32).is_normal();
        if self.may_round && self.addends_differ || ![old, addend, sum].into_iter().all(is_plain) {
            return unspecified("an atomic sum of floats depends on its order, or on denormals");
        }
        Ok(sum)
    }
}
