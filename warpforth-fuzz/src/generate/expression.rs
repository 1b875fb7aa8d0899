//! Forth that pushes one cell.

use super::Generator;
use super::kind::Kind;
use super::template::Templates;
use crate::numbers::{edge_float, edge_integer};

const DEEPEST: u32 = 4;

#[rustfmt::skip]
const INTEGER: &Templates = &[
    (16, "{leaf}"),
    (20, "{integer} {step}"),
    (20, "{integer} {integer} {operator}"),
    (20, "{load}"),
    (6, "{affine}"),
    (6, "{condition}"),
    (3, "{condition} IF {integer} ELSE {integer} THEN"),
    (2, "{integer} {condition} IF {step} THEN"),
    (1, "{integer} {condition} ?DUP IF + THEN"),
    (2, "{integer} 3 AND CASE (0|1) OF {integer} ENDOF (1|2) OF {leaf} ENDOF {leaf} SWAP ENDCASE"),
    (10, "{call}"),
    (2, "{quoted-call}"),
    (2, "{integer} {leaf} {leaf} (ROT|-ROT|2 ROLL|2 PICK +|TUCK *|2DUP < NIP) - {operator}"),
    (1, "{integer} {leaf} {leaf} (DUP 2SWAP XOR|DUP 2OVER - NIP *|>R SWAP R@ + R>|2>R 1+ 2R>) - *"),
    (1, "{fixed-stack} {integer} {leaf} {leaf} {leaf} 1 AND 1+ PICK XOR - {operator}"),
    (2, "{integer} {integer} (M*|UM*) (NIP|XOR)"),
    (1, "{leaf} S>D {leaf} ABS 1 OR (SM/REM|FM/MOD) XOR"),
    // Carries, borrows, funnel shifts and dot products of bytes, which PTX has instructions for.
    (1, "{leaf} {integer} {leaf} TUCK + (U>|SWAP U<|U<) (-|+|1 AND +|1 AND -)"),
    (1, "{leaf} {integer} {leaf} U< (+|-|1 AND -)"),
    (1, "{integer} (20|40) LSHIFT {integer} (44|24) RSHIFT (OR|XOR)"),
    (1, "{leaf} {leaf} {dot-product}"),
    // Words that are given as PTX. A product makes a plain integer of packed floats.
    (1, "{integer} {leaf} (ROTL|ROTR|ROTL32|ROTR32)"),
    (1, "{integer} (BSWAP|BSWAP32|BREV|BREV32)"),
    (1, "{integer} {leaf} {leaf} (PRMT|DP4A|UDP4A)"),
    (1, "{integer} {leaf} {leaf} {leaf} (D+|D-|DROP M+) XOR"),
    (1, "{integer} 2080340991 AND {leaf} 3154099199 AND (F16X2+|F16X2-|F16X2*|OVER F16X2-FMA|BF16X2+|BF16X2-|BF16X2*|OVER BF16X2-FMA) 1 *"),
    (4, "{has-philox} {leaf} {integer} {leaf} philox (XOR - +|2DROP DROP|NIP NIP NIP)"),
    (6, "{float} F>S"),
    (2, "{floats} {integer} S>F F>BITS"),
];

/// Changes the integer on top of the stack.
#[rustfmt::skip]
const INTEGER_STEP: &Templates = &[
    (5, "{constant} {operator}"),
    (4, "(1+|1-|2*|2/|NEGATE|ABS|INVERT|CELLS)"),
    (1, "(POPCOUNT|CLZ|CTZ|0=|0<|DUP *|DUP +)"),
    (4, "{divisor} (/|MOD|/|MOD|/MOD XOR)"),
    (3, "{shift} (LSHIFT|RSHIFT|ARSHIFT)"),
    (1, "{integer} (LSHIFT|RSHIFT|63 AND ARSHIFT)"),
    (1, "{integer} 127 AND (LSHIFT|RSHIFT)"),
    (2, "(1|7|255|-4|65535|2147483647|4294967295|8589934591) AND"),
    (1, "{constant} MAX {constant} MIN"),
    (1, "{shift} LSHIFT {again} (RSHIFT|ARSHIFT)"),
    (1, "{divisor} / {again} *"),
    (1, "DUP (7|-8|P 1-|E) AND (-|XOR)"),
    (1, "DUP {divisor} MOD -"),
    // Rotations and byte swaps, and some that only look like them.
    (1, "DUP {shift} LSHIFT SWAP 64 {again} - RSHIFT (OR|XOR|+)"),
    (1, "4294967295 AND DUP {shift} RSHIFT SWAP 32 {again} - LSHIFT OR (4294967295 AND|)"),
    (1, "4294967295 AND DUP {leaf} 31 AND LSHIFT SWAP (32|32|31) {again} 31 AND - RSHIFT OR 4294967295 AND"),
    (1, "DUP (24|16) RSHIFT 255 AND OVER (8|16) RSHIFT 65280 AND OR SWAP (65280|255) AND (8|16) LSHIFT OR"),
    (1, "(56|48|40|32) LSHIFT (56|48) (ARSHIFT|RSHIFT)"),
];

/// A constant, a number that the launch fixes, or one that varies. Only a slip is ever zero.
const DIVISOR: &Templates = &[
    (4, "(2|3|4|5|7|8|10|32|641|1|-1|-2|-7|-8)"),
    (2, "{odd}"),
    (1, "{count}"),
    (1, "P (1+~)"),
    (2, "{integer} (1 OR~~ABS)"),
];

#[rustfmt::skip]
const CONDITION: &Templates = &[
    (8, "{integer} {leaf} {comparison}"),
    (4, "{index} (0|1|2|3|5|7) {comparison}"),
    (2, "{integer} (0=|0<|0>|0<>)"),
    (2, "{integer} (1|2|3) AND"),
    (3, "{condition} {condition} (AND|OR|XOR)"),
    (1, "{condition} (0=|NOT)"),
    (1, "{integer} {leaf} {leaf} WITHIN"),
    (3, "{float} {float} (F<|F>|F<=|F>=|F=|F<>)"),
    (1, "{float} (F0=|F0<|FDUP F=|FNAN?)"),
    (1, "{float} {float-leaf} [: (F<|F=|F>=) ;] IN-F32"),
    (2, "{float} (FABS|FDUP F*|FSQRT|1.5 FMAXNUM) (0.0|1.5) (F<|F<=|F=)"),
    (2, "{float} (FABS|FDUP F*|FSQRT|1.5 FMAXNUM) {float-leaf} (|FABS) {float-operator} (0.0|1.5) (F<|F<=|F=)"),
];

#[rustfmt::skip]
const FLOAT: &Templates = &[
    (6, "{float-leaf}"),
    (10, "{float} {float} {float-operator}"),
    (3, "{float} {float-step}"),
    (2, "{float} {float} F* {float} (F+|F-|FSWAP F-)"),
    (1, "{float} {float} {float} FMA"),
    (1, "{float} {float-leaf} [: (F+|F-|F/|FMAX) ;] (IN-F32|IN-F32|STRICT-MATH)"),
    (2, "{quoted-float} (IN-F32|IN-F32|STRICT-MATH)"),
    (1, "{float} {float-leaf} [: (F+|F-|FMAX|FDROP 4.0 F* 1.0 F+) ;] FAST-MATH"),
    // Rounding to 16 bits nearly always leaves one possible result.
    (2, "{inexact} 0.0 PACK-BF16 UNPACK-BF16 FDROP"),
    (1, "{finite} {finite} PACK-F16 {finite} 0.1 PACK-F16 (F16X2+|F16X2-|F16X2*|OVER F16X2-FMA) UNPACK-F16 {float-operator}"),
    (1, "{finite} {finite} PACK-BF16 {finite} 0.1 PACK-BF16 (BF16X2+|BF16X2-|BF16X2*|OVER BF16X2-FMA) UNPACK-BF16 {float-operator}"),
    (12, "{float-load}"),
    (3, "{integer} (S>F|S>F|U>F)"),
    (2, "{condition} IF {float} ELSE {float} THEN"),
    (1, "{float} {condition} IF {float-step} THEN"),
    (1, "{integer} 3 AND CASE (0|1) OF {float} ENDOF {float-leaf} SWAP ENDCASE"),
    (4, "{float-call}"),
    (1, "{integer} BITS>F {float-leaf} F+"),
];

/// Floats that are known only to within some ulps.
#[rustfmt::skip]
const INEXACT: &Templates = &[
    (4, "{float} (FCBRT|FERFC|FEXP|FRSQRT)"),
    (2, "{float} {float} FHYPOT"),
    (2, "{float} [: (FCBRT|FERFC|FEXP|1.5 FHYPOT) ;] IN-F32"),
    (3, "{tame} [: (FSQRT|FRSQRT|FEXP|3.0 F/|3.0 FSWAP F/) ;] FAST-MATH"),
    (1, "{tame} {tame} [: [: (F/|FDROP FEXP) ;] FAST-MATH ;] IN-F32"),
    (1, "{float} [: [: (FSQRT|FEXP|3.0 F/) ;] STRICT-MATH ;] FAST-MATH"),
];

/// Changes the float on top of the stack. Some of these only look as if they did nothing.
const FLOAT_STEP: &Templates = &[
    (4, "(FNEG|FABS|FLOOR|FROUND|FTRUNC|FDUP F*|F>S S>F)"),
    (1, "(FABS FSQRT|FSQRT)"),
    (1, "(4.0|3.0) F/"),
    (1, "(F2*|F2/)"),
    (1, "{float-leaf} FMOD"),
    (3, "(0.0 F+|0.0 F*|1.0 F*|-1.0 F*|FDUP F-|0.0 FSWAP F-)"),
];

impl Generator {
    pub(super) fn expression(&mut self, kind: Kind) -> String {
        match kind {
            Kind::Integer => self.integer(),
            Kind::Float => self.float(),
        }
    }

    pub(super) fn integer(&mut self) -> String {
        self.nested(INTEGER).unwrap_or_else(|| self.integer_leaf())
    }

    pub(super) fn float(&mut self) -> String {
        self.nested(FLOAT).unwrap_or_else(|| self.float_leaf())
    }

    pub(super) fn inexact(&mut self) -> String {
        self.expand_one(INEXACT)
    }

    /// Mostly a flag, and sometimes just a number to test.
    pub(super) fn condition(&mut self) -> String {
        self.nested(CONDITION)
            .unwrap_or_else(|| self.expand_one(&[(1, "{leaf} {leaf} {comparison}")]))
    }

    /// One of the templates, unless the expression or the program is large enough already.
    pub(super) fn nested(&mut self, templates: &Templates) -> Option<String> {
        let deepest = if self.budget > 0 { DEEPEST } else { 1 };
        if self.depth >= deepest || self.chance(self.depth * 15) {
            return None;
        }
        self.depth += 1;
        let written = self.expand_one(templates);
        self.depth -= 1;
        Some(written)
    }

    pub(super) fn step(&mut self, kind: Kind) -> String {
        self.expand_one(match kind {
            Kind::Integer => INTEGER_STEP,
            Kind::Float => FLOAT_STEP,
        })
    }

    pub(super) fn operator(&mut self, kind: Kind) -> &'static str {
        self.alternative(match kind {
            Kind::Integer => "+|+|+|-|-|*|*|AND|OR|XOR|MIN|MAX",
            Kind::Float => "F+|F+|F+|F-|F*|F*|F/|FMIN|FMAX|FMINNUM|FMAXNUM",
        })
    }

    pub(super) fn comparison(&mut self) -> &'static str {
        self.alternative("<|<|>|<=|>=|=|<>|U<|U>")
    }

    pub(super) fn divisor(&mut self) -> String {
        self.expand_one(DIVISOR)
    }

    /// Replaces two cells by the sum of the products of their low four bytes.
    pub(super) fn dot_product(&mut self) -> String {
        let [first, second] = [(); 2].map(|()| self.pick(&["ARSHIFT", "RSHIFT"]));
        let product =
            |up: u32| format!("2 PICK {up} LSHIFT 56 {first} 2 PICK {up} LSHIFT 56 {second} * +");
        let last = self.pick(&[32, 32, 32, 40]);
        format!(
            "0 {} NIP NIP 4294967295 AND",
            [56, 48, 40, last].map(product).join(" ")
        )
    }

    pub(super) fn shift_count(&mut self) -> i64 {
        self.pick(&[0, 1, 1, 2, 3, 5, 8, 16, 29, 30, 31, 32, 33, 48, 62, 63])
    }

    pub(super) fn integer_leaf(&mut self) -> String {
        match self.rng.u8(..10) {
            0..4 => self
                .name_of(Kind::Integer)
                .unwrap_or_else(|| self.any_index()),
            4..8 => self.any_index(),
            _ => self.constant().to_string(),
        }
    }

    pub(super) fn float_leaf(&mut self) -> String {
        match self.rng.u8(..20) {
            0..12 => self.name_of(Kind::Float).unwrap_or_else(|| "1.5".into()),
            12..17 => format!("{:?}", f64::from(self.rng.i8(-8..16)) / 4.0),
            17 => "FINF".into(),
            _ => format!("{:?}", edge_float(&mut self.rng)),
        }
    }

    pub(super) fn constant(&mut self) -> i64 {
        match self.rng.u8(..10) {
            0..6 => self.rng.i64(-3..10),
            6 => self.pick(&[16, 31, 100, 1000, 65_537, 1_000_000_007, 2_654_435_761]),
            _ => edge_integer(&mut self.rng),
        }
    }

    pub(super) fn small(&mut self) -> i64 {
        self.rng.i64(0..8)
    }

    fn name_of(&mut self, kind: Kind) -> Option<String> {
        let names = self.scope.names.iter();
        let fitting: Vec<_> = names.filter(|name| name.kind == kind).collect();
        super::recent(&mut self.rng, &fitting).map(|name| name.text.clone())
    }
}
