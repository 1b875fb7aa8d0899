//! The words for bits, bytes, double cells and packed floats, which the compiler gives as PTX.

use super::code::Primitive;
use super::machine::Machine;
use super::{Element, Step, unspecified};

const F16: Element = Element::Float(2);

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
        "F16X2+" => |m| pairs(m, F16, |[a, b]| a + b),
        "F16X2-" => |m| pairs(m, F16, |[a, b]| a - b),
        "F16X2*" => |m| pairs(m, F16, |[a, b]| a * b),
        // An f64 loses digits of this only far from half way between two f16s.
        "F16X2-FMA" => |m| pairs(m, F16, |[a, b, c]| a * b + c),
        "BF16X2+" => |m| pairs(m, Element::Brain, |[a, b]| a + b),
        "BF16X2-" => |m| pairs(m, Element::Brain, |[a, b]| a - b),
        "BF16X2*" => |m| pairs(m, Element::Brain, |[a, b]| a * b),
        _ => return None,
    })
}

fn integers<const N: usize>(machine: &mut Machine) -> Step<[i64; N]> {
    let mut numbers = [0; N];
    for number in numbers.iter_mut().rev() {
        *number = machine.integer()?;
    }
    Ok(numbers)
}

fn apply<const N: usize>(machine: &mut Machine, operation: fn([i64; N]) -> i64) -> Step {
    let operands = integers(machine)?;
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
    let [a_low, a_high, b_low, b_high] = integers(machine)?;
    let result = operation(join(a_low, a_high), join(b_low, b_high));
    machine.push_integer(result as i64)?;
    machine.push_integer((result >> 64) as i64)
}

fn pairs<const N: usize>(
    machine: &mut Machine,
    element: Element,
    operation: fn([f64; N]) -> f64,
) -> Step {
    machine.world.needs_ieee = true;
    let words: [i64; N] = integers(machine)?;
    let [low, high] = [0, 16].map(|at| operation(words.map(|word| element.decode(word >> at))));
    if low.is_nan() || high.is_nan() {
        return unspecified("a NaN is packed");
    }
    machine.push_integer(element.encode(low) | element.encode(high) << 16)
}
