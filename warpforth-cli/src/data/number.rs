//! One number of any element type: reading, printing and storing it.

use std::fmt;

use anyhow::{Result, bail, ensure};
use half::{bf16, f16};
use warpforth::{f8e4m3, f8e5m2};
use warpforth_abi::Element;

/// The value of an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    /// Reads a number that is meant for an `element`.
    pub(crate) fn parse(text: &str, element: Element) -> Result<Self> {
        if let Some(odd) = text.chars().find(|c| !c.is_ascii_graphic()) {
            let (text, code) = (quote(text), u32::from(odd));
            match odd {
                '\u{2010}'..='\u{2015}' | '\u{2212}' => {
                    bail!("{text} has the typographic minus U+{code:04X}; type `-`")
                }
                _ => bail!("{text} has the character {odd:?} (U+{code:04X})"),
            }
        }
        let digits = text.replace('_', "");
        let as_integer = || parse_integer(&digits).map(Self::Integer);
        // Going through f64 would round an f32 twice.
        let as_float = || match (element, digits.parse::<f32>()) {
            (Element::F32, Ok(single)) if single.is_finite() => Some(Self::Float(single.into())),
            _ => digits.parse().ok().map(Self::Float),
        };
        let number = match element.is_float() {
            true => as_float().or_else(as_integer),
            false => as_integer().or_else(as_float),
        };
        match number {
            Some(Self::Float(float)) if float.is_infinite() && text.contains(char::is_numeric) => {
                bail!("{} is too large for {}", quote(text), element.name())
            }
            Some(Self::Float(float)) if !element.is_float() && float.abs() >= EXACT_INTEGERS => {
                bail!(
                    "{} may not be exact; write an integer's digits in full",
                    quote(text)
                )
            }
            Some(number) => Ok(number),
            None => bail!("{} is not a number", quote(text)),
        }
    }

    /// Whether text is a number, whatever type could hold it.
    pub(crate) fn is_one(text: &str) -> bool {
        let digits = text.replace('_', "");
        digits.parse::<f64>().is_ok() || parse_integer(&digits).is_some()
    }

    /// The number that an element's little-endian bytes hold.
    pub(crate) fn decode(element: Element, bytes: &[u8]) -> Self {
        let bits = little_endian(bytes);
        let unused = 64 - 8 * element.size();
        match element {
            Element::F16 => Self::Float(f16::from_bits(bits as u16).to_f64()),
            Element::F8E4M3 => Self::Float(f8e4m3::from_bits(bits as u8).to_f64()),
            Element::F8E5M2 => Self::Float(f8e5m2::from_bits(bits as u8).to_f64()),
            Element::Bf16 => Self::Float(bf16::from_bits(bits as u16).to_f64()),
            Element::F32 => Self::Float(f32::from_bits(bits as u32).into()),
            Element::F64 => Self::Float(f64::from_bits(bits)),
            _ if element.is_signed() => Self::Integer(((bits << unused) as i64 >> unused).into()),
            _ => Self::Integer(bits.into()),
        }
    }

    /// The bits of an element that holds this number.
    pub(crate) fn encode(self, element: Element) -> Result<u64> {
        let float = match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        };
        let bits = match element {
            Element::F16 => f16::from_f64_const(float).to_bits().into(),
            Element::F8E4M3 => f8e4m3::from_f64(float).to_bits().into(),
            Element::F8E5M2 => f8e5m2::from_f64(float).to_bits().into(),
            Element::Bf16 => bf16::from_f64_const(float).to_bits().into(),
            Element::F32 => (float as f32).to_bits().into(),
            Element::F64 => float.to_bits(),
            _ => return self.encode_integer(element),
        };
        let stored = Self::decode(element, &bits.to_le_bytes());
        let overflows = float.is_finite() && matches!(stored, Self::Float(x) if x.is_infinite());
        // These would saturate.
        let overflows =
            overflows || (element.float8()).is_some_and(|format| float.abs() > format.largest());
        ensure!(!overflows, "{float:e} is too large for {}", element.name());
        Ok(bits)
    }

    fn encode_integer(self, element: Element) -> Result<u64> {
        let name = element.name();
        let integer = match self {
            Self::Integer(integer) => integer,
            Self::Float(float) if float.fract() == 0.0 => float as i128,
            Self::Float(float) => bail!("{float} is not a whole number, as {name} needs"),
        };
        let count = 1i128 << (8 * element.size());
        let least = if element.is_signed() { -count / 2 } else { 0 };
        let greatest = least + count - 1;
        ensure!(
            (least..=greatest).contains(&integer),
            "{self} does not fit in {name}, which holds {least} to {greatest}"
        );
        Ok(integer as u64)
    }
}

/// Below this, an f64 holds every integer.
const EXACT_INTEGERS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

fn parse_integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (10, unsigned),
    };
    let sign = if text.starts_with('-') { '-' } else { '+' };
    i128::from_str_radix(&format!("{sign}{digits}"), radix).ok()
}

/// A float prints as C's `%.17g` does.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let float = match *self {
            Self::Integer(integer) => return write!(f, "{integer}"),
            Self::Float(float) => float,
        };
        let scientific = format!("{float:.16e}");
        let Some((mantissa, exponent)) = scientific.split_once('e') else {
            return f.write_str(&scientific.to_lowercase());
        };
        match exponent.parse::<i32>().map_err(|_| fmt::Error)? {
            exponent @ -4..17 => {
                let decimals = (16 - exponent) as usize;
                f.write_str(without_trailing_zeros(&format!("{float:.decimals$}")))
            }
            exponent => write!(f, "{}e{exponent:+03}", without_trailing_zeros(mantissa)),
        }
    }
}

fn without_trailing_zeros(digits: &str) -> &str {
    match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.'),
        false => digits,
    }
}

/// The number that up to eight bytes hold.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// The user's text for a message. It may come from any file, so it is cut short and made printable.
pub(super) fn quote(text: &str) -> String {
    const MOST_CHARACTERS: usize = 40;
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(MOST_CHARACTERS).collect();
    let ellipsis = characters.next().map_or("", |_| "…");
    format!("`{start}{ellipsis}`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_print_as_printf_does() {
        for (float, printed) in [
            (0.1, "0.10000000000000001"),
            (-0.0, "-0"),
            (100.0, "100"),
            (1e16, "10000000000000000"),
            (1e17, "1e+17"),
            (1e-4, "0.0001"),
            (1e-5, "1.0000000000000001e-05"),
            (5e-324, "4.9406564584124654e-324"),
            (f64::NEG_INFINITY, "-inf"),
            (f64::NAN, "nan"),
        ] {
            assert_eq!(Number::Float(float).to_string(), printed);
        }
    }

    #[test]
    fn an_f32_is_rounded_once() {
        // Just above the midpoint of 1 and the next f32, but the nearest f64 is that midpoint.
        let number = Number::parse("1.00000005960464477539062500001", Element::F32).unwrap();
        assert_eq!(number.encode(Element::F32).unwrap(), 0x3F80_0001);
    }
}
