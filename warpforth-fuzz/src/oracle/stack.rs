//! Words that move cells and do not look at them.

use super::machine::taken;
use super::memory::Cell;
use super::op::Primitive;
use super::state::Machine;
use super::{Step, malformed, unspecified};

pub(super) fn word(name: &str) -> Option<Primitive> {
    Some(match name {
        "DUP" | "FDUP" => |m| shuffle(m, |[a]| [a, a]),
        "DROP" | "FDROP" => |m| shuffle(m, |[_]| []),
        "SWAP" | "FSWAP" => |m| shuffle(m, |[a, b]| [b, a]),
        "OVER" | "FOVER" => |m| shuffle(m, |[a, b]| [a, b, a]),
        "ROT" | "FROT" => |m| shuffle(m, |[a, b, c]| [b, c, a]),
        "-ROT" => |m| shuffle(m, |[a, b, c]| [c, a, b]),
        "NIP" => |m| shuffle(m, |[_, b]| [b]),
        "TUCK" => |m| shuffle(m, |[a, b]| [b, a, b]),
        "2DUP" => |m| shuffle(m, |[a, b]| [a, b, a, b]),
        "2DROP" => |m| shuffle(m, |[_, _]| []),
        "2SWAP" => |m| shuffle(m, |[a, b, c, d]| [c, d, a, b]),
        "2OVER" => |m| shuffle(m, |[a, b, c, d]| [a, b, c, d, a, b]),
        "PICK" => |m| {
            let position = deep_position(m)?;
            m.push(m.thread.stack[position])
        },
        "ROLL" => |m| {
            let position = deep_position(m)?;
            m.thread.stack[position..].rotate_left(1);
            Ok(())
        },
        "DEPTH" => |m| m.push_integer(m.thread.stack.len() as i64),
        ">R" => |m| m.pop().map(|cell| m.thread.return_stack.push(cell)),
        "R>" => |m| taken(m.thread.return_stack.pop()).and_then(|cell| m.push(cell)),
        "R@" => |m| m.push(*taken(m.thread.return_stack.last())?),
        "I" => |m| loop_index(m, 0),
        "J" => |m| loop_index(m, 1),
        "K" => |m| loop_index(m, 2),
        "UNLOOP" => |m| taken(m.thread.loops.pop()).map(drop),
        "EXECUTE" => |m| match m.pop()? {
            Cell::Token(start) => {
                m.call(start);
                Ok(())
            }
            _ => malformed("a number is executed"),
        },
        _ => return None,
    })
}

fn shuffle<const IN: usize, const OUT: usize>(
    machine: &mut Machine,
    rearrange: fn([Cell; IN]) -> [Cell; OUT],
) -> Step {
    let cells = rearrange(machine.pops()?);
    machine.thread.stack.extend(cells);
    Ok(())
}

/// Takes the index of `PICK` or `ROLL`, and finds that cell.
fn deep_position(machine: &mut Machine) -> Step<usize> {
    let index = machine.integer()? as usize;
    match machine.thread.stack.len() {
        depth if index < depth => Ok(depth - 1 - index),
        _ => unspecified("`PICK` or `ROLL` reaches below the stack"),
    }
}

fn loop_index(machine: &mut Machine, outward: usize) -> Step {
    machine.push(taken(machine.thread.loops.iter().nth_back(outward))?.0)
}
