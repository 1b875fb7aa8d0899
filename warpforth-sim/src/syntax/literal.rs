//! Numbers and strings.

use super::error::Parsed;
use super::lexer::{Kind, Tokens};
use crate::types::Type;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Literal {
    /// In two's complement.
    Integer(u64),
    /// `0f…`, kept as bits so that a NaN's survive.
    Single(u32),
    Double(f64),
}

impl Literal {
    /// The bits of this literal as a value of type `ty`, if it can be one.
    pub fn bits(self, ty: Type) -> Option<u64> {
        match (self, ty.bytes()) {
            (Self::Integer(bits), _) => (!matches!(ty, Type::F32 | Type::F64)).then_some(bits),
            (Self::Single(bits), 4) => Some(bits.into()),
            (Self::Single(bits), 8) => Some(f64::from(f32::from_bits(bits)).to_bits()),
            (Self::Double(value), 4) => Some((value as f32).to_bits().into()),
            (Self::Double(value), 8) => Some(value.to_bits()),
            _ => None,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let integer = |digits: &str, radix| {
            let digits = digits.strip_suffix('U').unwrap_or(digits);
            u64::from_str_radix(digits, radix).ok()
        };
        Some(match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => Self::Integer(integer(&text[2..], 16)?),
            [b'0', b'b' | b'B', ..] => Self::Integer(integer(&text[2..], 2)?),
            [b'0', b'f' | b'F', digits @ ..] if digits.len() == 8 => {
                Self::Single(integer(&text[2..], 16)? as u32)
            }
            [b'0', b'd' | b'D', digits @ ..] if digits.len() == 16 => {
                Self::Double(f64::from_bits(integer(&text[2..], 16)?))
            }
            _ if text.contains(['.', 'e', 'E']) => Self::Double(text.parse().ok()?),
            [b'0', ..] => Self::Integer(integer(text, 8)?),
            _ => Self::Integer(integer(text, 10)?),
        })
    }

    fn negated(self) -> Self {
        match self {
            Self::Integer(bits) => Self::Integer(bits.wrapping_neg()),
            Self::Single(bits) => Self::Single(bits ^ 1 << 31),
            Self::Double(value) => Self::Double(-value),
        }
    }
}

impl Tokens<'_> {
    pub fn literal(&mut self) -> Parsed<Literal> {
        let negative = self.eat("-")?;
        let token = self.expect_kind(Kind::Number, "a number")?;
        match Literal::parse(token.text) {
            Some(literal) if negative => Ok(literal.negated()),
            Some(literal) => Ok(literal),
            None => token
                .at
                .fail(format!("`{:.40}` is not a 64-bit number", token.text)),
        }
    }

    pub fn integer(&mut self) -> Parsed<i64> {
        let at = self.peek().at;
        match self.literal()? {
            Literal::Integer(bits) => Ok(bits as i64),
            _ => at.fail("expected an integer"),
        }
    }

    pub fn count(&mut self) -> Parsed<u32> {
        let at = self.peek().at;
        u32::try_from(self.integer()?).or_else(|_| at.fail("expected a number from 0 to 2³² − 1"))
    }

    /// An optional `+ 4`, `+ -4` or `- 4`.
    pub fn offset(&mut self) -> Parsed<i64> {
        if self.eat("+")? || self.peek().text == "-" {
            self.integer()
        } else {
            Ok(0)
        }
    }

    /// A string, without its quotes and with C's octal, `\\` and `\"` escapes undone.
    pub fn string(&mut self) -> Parsed<String> {
        let quoted = self.expect_kind(Kind::String, "a string")?.text.as_bytes();
        let mut rest = &quoted[1..quoted.len() - 1];
        let mut bytes = Vec::new();
        loop {
            let (byte, tail) = match rest {
                [] => return Ok(String::from_utf8_lossy(&bytes).into_owned()),
                [
                    b'\\',
                    a @ b'0'..=b'3',
                    b @ b'0'..=b'7',
                    c @ b'0'..=b'7',
                    tail @ ..,
                ] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, tail),
                [b'\\', byte @ (b'\\' | b'"'), tail @ ..] | [byte, tail @ ..] => (*byte, tail),
            };
            bytes.push(byte);
            rest = tail;
        }
    }

    /// A type, as in `.b32`.
    pub fn ty(&mut self) -> Parsed<Type> {
        match self.peek().text.strip_prefix('.').and_then(Type::from_name) {
            Some(ty) => self.advance().map(|_| ty),
            None => self.unexpected("a type"),
        }
    }
}
