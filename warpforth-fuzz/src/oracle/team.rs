//! Words that tell threads apart, and words at which all the threads of a block meet.

use super::Step;
use super::machine::taken;
use super::memory::Cell;
use super::op::{Collective, Op, Primitive};
use super::state::{Machine, Thread};

const WARP: usize = 32;

pub(super) fn word(name: &str) -> Option<Op> {
    position_word(name)
        .map(Op::Primitive)
        .or_else(|| collective(name).map(Op::Meet))
}

fn position_word(name: &str) -> Option<Primitive> {
    Some(match name {
        "TID-X" => |m| m.push_integer(m.thread.position.thread[0]),
        "TID-Y" => |m| m.push_integer(m.thread.position.thread[1]),
        "BID-X" | "GLOBAL-X" => |m| m.push_integer(m.thread.position.block[0]),
        "BID-Y" | "GLOBAL-Y" => |m| m.push_integer(m.thread.position.block[1]),
        "BDIM-X" => |m| m.push_integer(m.world.block[0]),
        "BDIM-Y" => |m| m.push_integer(m.world.block[1]),
        "GDIM-X" => |m| m.push_integer(m.world.grid[0]),
        "GDIM-Y" => |m| m.push_integer(m.world.grid[1]),
        "LANE-ID" => |m| m.push_integer(i64::from(m.thread.position.party.thread) % WARP as i64),
        "WARP-ID" => |m| m.push_integer(i64::from(m.thread.position.party.thread) / WARP as i64),
        "GLOBAL-ID" => global_id,
        _ => return None,
    })
}

fn global_id(machine: &mut Machine) -> Step {
    let position = machine.thread.position;
    machine.push_integer(match machine.world.header.threads.is_empty() {
        true => position.block[0] * machine.world.block[0] + position.thread[0],
        false => position.party.block.into(),
    })
}

fn collective(name: &str) -> Option<Collective> {
    Some(match name {
        "BARRIER" => |block| {
            block
                .iter_mut()
                .for_each(|thread| thread.position.party.barriers_passed += 1);
            Ok(())
        },
        "BLOCK-SUM" => |block| agree(block, sum),
        "WARP-SUM" => |block| in_warps(block, sum),
        "ANY?" => |block| {
            in_warps(block, |flags| {
                -i64::from(flags.iter().any(|&flag| flag != 0))
            })
        },
        "ALL?" => |block| in_warps(block, |flags| -i64::from(!flags.contains(&0))),
        "BALLOT" => |block| in_warps(block, ballot),
        "MATCH-ANY" => |block| block.chunks_mut(WARP).try_for_each(match_any),
        "(gather-warp)" => |block| block.chunks_mut(WARP).try_for_each(gather),
        "(share-warp)" => |block| block.chunks_mut(WARP).try_for_each(share),
        "(gather-block)" => gather,
        "(share-block)" => share,
        "SHFL" => |block| shuffle(block, |_, source| source),
        "SHFL-XOR" => |block| shuffle(block, |lane, mask| lane ^ mask),
        _ => return None,
    })
}

fn sum(numbers: &[i64]) -> i64 {
    numbers.iter().copied().fold(0, i64::wrapping_add)
}

fn ballot(flags: &[i64]) -> i64 {
    flags
        .iter()
        .rev()
        .fold(0, |bits, &flag| bits << 1 | i64::from(flag != 0))
}

fn in_warps(block: &mut [Thread], combine: fn(&[i64]) -> i64) -> Step {
    block
        .chunks_mut(WARP)
        .try_for_each(|warp| agree(warp, combine))
}

/// Replaces each thread's top cell by what they all combine to.
fn agree(threads: &mut [Thread], combine: fn(&[i64]) -> i64) -> Step {
    let numbers: Step<Vec<i64>> = take_tops(threads)?.into_iter().map(Cell::bits).collect();
    let result = Cell::Bits(combine(&numbers?));
    threads
        .iter_mut()
        .for_each(|thread| thread.stack.push(result));
    Ok(())
}

fn match_any(warp: &mut [Thread]) -> Step {
    let numbers = take_tops(warp)?.into_iter().map(Cell::bits);
    let numbers = numbers.collect::<Step<Vec<i64>>>()?;
    for (thread, own) in warp.iter_mut().zip(&numbers) {
        let flags: Vec<i64> = numbers
            .iter()
            .map(|other| i64::from(other == own))
            .collect();
        thread.stack.push(Cell::Bits(ballot(&flags)));
    }
    Ok(())
}

/// Takes a count, and copies so many cells of each other thread to the first, in order. Each thread
/// is then told how many groups it has received.
fn gather(threads: &mut [Thread]) -> Step {
    let groups = take_groups(threads)?;
    threads[0].stack.extend(groups.concat());
    threads[0].stack.push(Cell::Bits(groups.len() as i64 - 1));
    for (thread, group) in threads.iter_mut().zip(groups).skip(1) {
        thread.stack.extend(group);
        thread.stack.push(Cell::Bits(0));
    }
    Ok(())
}

/// Takes a count, and replaces so many cells of each thread by the first thread's.
fn share(threads: &mut [Thread]) -> Step {
    let groups = take_groups(threads)?;
    threads
        .iter_mut()
        .for_each(|thread| thread.stack.extend(&groups[0]));
    Ok(())
}

fn take_groups(threads: &mut [Thread]) -> Step<Vec<Vec<Cell>>> {
    let take = |thread: &mut Thread| {
        let count = taken(thread.stack.pop())?.bits()? as usize;
        let start = taken(thread.stack.len().checked_sub(count))?;
        Ok(thread.stack.split_off(start))
    };
    threads.iter_mut().map(take).collect()
}

fn shuffle(block: &mut [Thread], source: fn(i64, i64) -> i64) -> Step {
    for warp in block.chunks_mut(WARP) {
        let (operands, cells) = (take_tops(warp)?, take_tops(warp)?);
        for ((lane, thread), operand) in (0..).zip(warp).zip(operands) {
            let from = source(lane, operand.bits()? & 31) as usize;
            thread
                .stack
                .push(*cells.get(from).unwrap_or(&cells[lane as usize]));
        }
    }
    Ok(())
}

fn take_tops(threads: &mut [Thread]) -> Step<Vec<Cell>> {
    threads
        .iter_mut()
        .map(|thread| taken(thread.stack.pop()))
        .collect()
}
