//! Random launches: awkward lengths, misaligned views, and arrays that are only just long enough.

use fastrand::Rng;

use super::Program;
use super::declare::{ArrayRole, Declared, LARGEST_BLOCK, ScalarRole, Shape};
use super::kind::Kind;
use crate::case::Arguments;
use crate::numbers::{edge_integer, pick};
use crate::oracle::{Oracle, Step};

/// The length of a `T[]` while its real need is found.
const AMPLE: i64 = 1024;

/// Arguments for a program. Each `T[]` ends at the last element used, or one short of it.
pub(crate) fn random_arguments(
    program: &Program,
    oracle: &Oracle,
    rng: &mut Rng,
) -> Step<Arguments> {
    let declared = &program.declared;
    let mut arguments = Arguments::default();
    scalars(declared, rng, &mut arguments);
    geometry(declared, rng, &mut arguments);
    let is_aligned = rng.u8(..3) > 0;
    let mut open = Vec::new();
    for array in &declared.arrays {
        if matches!(
            array.role,
            ArrayRole::Private | ArrayRole::Shared | ArrayRole::Table
        ) {
            continue;
        }
        // A multiple of four gives small whole numbers.
        let holds_counts = array.role == ArrayRole::Counters && array.kind() == Kind::Float;
        let seed = rng.i64(0..1000) * if holds_counts { 4 } else { 1 };
        arguments.set(format!("{}.data", array.name), seed);
        if !is_aligned && rng.bool() {
            arguments.set(format!("{}.skew", array.name), pick(rng, &[1, 1, 2, 3, 4]));
        }
        if array.role == ArrayRole::Rows {
            arguments.set(&array.name, rng.i64(1..5));
        } else if array.extents.is_empty() {
            arguments.set(&array.name, AMPLE);
            open.push(&array.name);
        }
    }
    if open.is_empty() {
        return Ok(arguments);
    }
    let trial = oracle.predict(&arguments)?;
    for (declaration, array) in oracle.header.declarations.iter().zip(&trial.after) {
        if open.contains(&&declaration.name) {
            let needed = array.reach.div_ceil(array.element.size()) as i64;
            arguments.set(
                &declaration.name,
                (needed + pick(rng, &[0, 0, 0, -1, 3])).max(0),
            );
        }
    }
    Ok(arguments)
}

fn scalars(declared: &Declared, rng: &mut Rng, arguments: &mut Arguments) {
    for scalar in &declared.scalars {
        let number = match (scalar.name, scalar.role) {
            ("W", _) => pick(rng, &[1, 2, 3, 4, 4, 5, 7, 8, 8, 12, 16, 33, 36]),
            ("H", _) => pick(rng, &[1, 2, 2, 3, 3, 4, 5, 9]),
            (_, ScalarRole::Size) => pick(rng, &[0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 9]),
            _ if rng.bool() => rng.i64(-4..12),
            _ => edge_integer(rng),
        };
        arguments.set(scalar.name, number);
        arguments.set(format!("{}.data", scalar.name), rng.i64(0..250) * 4);
    }
    arguments.set("A.data", rng.i64(0..1000));
    if declared.shape.is_flat() {
        let lengths: &[i64] = match rng.u8(..20) {
            0 => &[0, 255, 256, 257, 1024, 1027, 2052],
            1..6 => &[31, 32, 33, 63, 64, 65, 100, 129],
            _ => &[1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 15, 16, 17],
        };
        arguments.set("N", pick(rng, lengths));
    }
}

fn geometry(declared: &Declared, rng: &mut Rng, arguments: &mut Arguments) {
    let Shape::Grid { is_flat, block } = declared.shape else {
        return;
    };
    let (work, blocks): (_, &[_]) = match is_flat {
        true => (
            [arguments.get("N"), 1],
            &[[1, 1], [5, 1], [32, 1], [33, 1], [LARGEST_BLOCK, 1]],
        ),
        false => (
            [arguments.get("W"), arguments.get("H")],
            &[[4, 2], [3, 5], [16, 4]],
        ),
    };
    let block = block.unwrap_or_else(|| pick(rng, blocks));
    for (axis, name) in ["x", "y"]
        .into_iter()
        .enumerate()
        .take(if is_flat { 1 } else { 2 })
    {
        let enough = (work[axis] + block[axis] - 1) / block[axis];
        arguments.set(format!("block.{name}"), block[axis]);
        arguments.set(
            format!("grid.{name}"),
            pick(rng, &[enough, enough, enough, enough + 1, 1]),
        );
    }
}
