//! The words for bits, bytes and double cells, which the compiler gives as PTX, and `philox`.

use super::Step;
use super::op::Primitive;
use super::state::Machine;

pub(super) fn word(name: &str) -> Option<Primitive> {
    Some(match name {
        "ROTL" => |m| apply(m, |[x, count]| x.rotate_left(count as u32)),
        "ROTR" => |m| apply(m, |[x, count]| x.rotate_right(count as u32)),
        "ROTL32" => |m| apply(m, |[x, n]| (x as u32).rotate_left(n as u32).into()),
        "ROTR32" => |m| apply(m, |[x, n]| (x as u32).rotate_right(n as u32).into()),
        "BSWAP" => |m| apply(m, |[x]| x.swap_bytes()),
        "BSWAP32" => |m| apply(m, |[x]| (x as u32).swap_bytes().into()),
        "BREV" => |m| apply(m, |[x]| x.reverse_bits()),
        "BREV32" => |m| apply(m, |[x]| (x as u32).reverse_bits().into()),
        "PRMT" => |m| apply(m, permute),
        "DP4A" => |m| apply(m, |all| dot(all, |byte| (byte as i8).into()) as i32 as i64),
        "UDP4A" => |m| apply(m, |all| dot(all, i64::from) as u32 as i64),
        "D+" => |m| doubles(m, i128::wrapping_add),
        "D-" => |m| doubles(m, i128::wrapping_sub),
        "philox" => philox,
        _ => return None,
    })
}

fn apply<const N: usize>(machine: &mut Machine, operation: fn([i64; N]) -> i64) -> Step {
    let operands = machine.integers()?;
    machine.push_integer(operation(operands))
}

fn permute([low, high, digits]: [i64; 3]) -> i64 {
    let bytes = [low, high].map(|word| (word as u32).to_le_bytes());
    let pick = |at| {
        let digit = (digits >> (4 * at)) as usize;
        match bytes.as_flattened()[digit & 7] {
            byte if digit & 8 == 0 => byte,
            0x80.. => 0xFF,
            _ => 0,
        }
    };
    u32::from_le_bytes([0, 1, 2, 3].map(pick)).into()
}

fn dot([a, b, sum]: [i64; 3], extend: fn(u8) -> i64) -> i64 {
    let bytes = a.to_le_bytes().into_iter().zip(b.to_le_bytes()).take(4);
    bytes.fold(sum, |sum, (a, b)| sum.wrapping_add(extend(a) * extend(b)))
}

fn doubles(machine: &mut Machine, operation: fn(i128, i128) -> i128) -> Step {
    let join = |low: i64, high: i64| i128::from(high) << 64 | i128::from(low as u64);
    let [a_low, a_high, b_low, b_high] = machine.integers()?;
    let result = operation(join(a_low, a_high), join(b_low, b_high));
    machine.push_integer(result as i64)?;
    machine.push_integer((result >> 64) as i64)
}

/// Philox4x32-10, as Salmon and others define it.
fn philox(machine: &mut Machine) -> Step {
    let [mut key, low, high] = (machine.integers()?).map(|cell| [cell as u32, (cell >> 32) as u32]);
    let mut counter = [low[0], low[1], high[0], high[1]];
    for _ in 0..10 {
        let first = u64::from(counter[0]) * 0xD251_1F53;
        let second = u64::from(counter[2]) * 0xCD9E_8D57;
        counter = [
            (second >> 32) as u32 ^ counter[1] ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ counter[3] ^ key[1],
            first as u32,
        ];
        key = [
            key[0].wrapping_add(0x9E37_79B9),
            key[1].wrapping_add(0xBB67_AE85),
        ];
    }
    counter
        .into_iter()
        .try_for_each(|word| machine.push_integer(word.into()))
}
