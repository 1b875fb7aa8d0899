//! Conversions to and from the 8-bit floats, made of operations that every machine has.

use warpforth_abi::Float8;

use super::{Binary, Builder, Compare, Convert, Type, Unary, Value};

impl Builder {
    /// The F32 that these bits stand for.
    pub fn widen_float8(&mut self, bits: Value, format: Float8) -> Value {
        if format == Float8::E5M2 {
            let half = self.binary_with(Binary::Shl, bits, 8);
            return self.convert(Convert::FromF16, Type::F32, half);
        }
        // As an f16, whose exponent's bias is 8 more, it is 256 times too small.
        let (sign, magnitude) = (
            self.binary_with(Binary::And, bits, 0x80),
            self.binary_with(Binary::And, bits, 0x7F),
        );
        let (sign, placed) = (
            self.binary_with(Binary::Shl, sign, 8),
            self.binary_with(Binary::Shl, magnitude, 7),
        );
        let (is_nan, nan) = (
            self.compare_with(Compare::Eq, magnitude, 0x7F),
            self.i32(0x7FFF),
        );
        let number = self.binary(Binary::Or, sign, placed);
        let half = self.select(is_nan, nan, number);
        let (small, scale) = (
            self.convert(Convert::FromF16, Type::F32, half),
            self.float(Type::F32, 256.0),
        );
        self.binary(Binary::FMul, small, scale)
    }

    /// As [`Float8::encode`], for an F32 or an F64.
    pub fn narrow_float8(&mut self, value: Value, format: Float8) -> Value {
        let ty = self.ty(value);
        let (word, fraction_bits, bias) = match ty {
            Type::F32 => (Type::I32, 23, 127),
            _ => (Type::I64, 52, 1023),
        };
        let dropped = fraction_bits - i64::from(format.fraction_bits());
        let least_exponent = i64::from(format.least_exponent());
        let (magnitude, most) = (
            self.unary(Unary::FAbs, value),
            self.float(ty, format.largest()),
        );
        let magnitude = self.binary(Binary::FMinNum, magnitude, most);
        let bits = self.reinterpret(magnitude, word);

        // Rounds to nearest even. A carry runs on into the exponent, as it should.
        let odd = self.binary_with(Binary::Shr, bits, dropped);
        let odd = self.binary_with(Binary::And, odd, 1);
        let rebias = (bias + least_exponent - 1) << fraction_bits;
        let raised = self.binary_with(Binary::Add, bits, (1 << (dropped - 1)) - 1 - rebias);
        let raised = self.binary(Binary::Add, raised, odd);
        let normal = self.binary_with(Binary::Shr, raised, dropped);

        // This number's last bit weighs as much as a subnormal's, so the addition does the rounding.
        let anchor = self.float(ty, 2f64.powi((least_exponent + dropped) as i32));
        let sum = self.binary(Binary::FAdd, magnitude, anchor);
        let sum = self.reinterpret(sum, word);
        let subnormal = self.binary_with(Binary::And, sum, 0x7F);

        let is_subnormal = self.compare_with(Compare::ULt, bits, rebias + (1 << fraction_bits));
        let code = self.select(is_subnormal, subnormal, normal);
        let sign = self.reinterpret(value, word);
        let sign = self.binary_with(Binary::Shr, sign, i64::from(word.width()) - 8);
        let sign = self.binary_with(Binary::And, sign, 0x80);
        let code = self.binary(Binary::Or, code, sign);
        let (code, nan) = (self.resize(code, Type::I32), self.i32(Float8::NAN.into()));
        let is_number = self.compare(Compare::FEq, value, value);
        self.select(is_number, code, nan)
    }
}
