//! Writes the instructions that `select` has chosen. Only the last of a sequence writes the result.

use super::select::{Idiom, Kind, Permutation};
use super::writer::{Operand, Writer, emit};
use crate::ir::{Type, Value};

const ZERO: Operand = Operand::Immediate(Type::I32, 0);

impl Writer<'_> {
    pub fn idiom(&mut self, idiom: &Idiom, root: Value) {
        let (ty, result) = (self.function.ty(root), self.operand(root));
        let values = &idiom.operands[..];
        match idiom.kind {
            Kind::WideningProduct { signed } => {
                let (b, a) = (self.operand(values[1]), self.operand(values[0]));
                emit!(self, "mul.wide.{}32 {result}, {a}, {b}", sign(signed));
            }
            Kind::FunnelShift(count) => self.funnel_shift(result, values[0], values[1], count),
            Kind::Rotate { left } => {
                let (x, count) = (self.register(values[0]), self.operand(values[1]));
                let direction = if left { 'l' } else { 'r' };
                emit!(self, "shf.{direction}.wrap.b32 {result}, {x}, {x}, {count}");
            }
            Kind::Permute(ref permutations) => self.permute(result, values, permutations),
            Kind::DotProducts(ref signs) => self.dot_products(result, values, signs),
            Kind::Carry { adds } => {
                let [x, y, high] = [0, 1, 2].map(|position| self.operand(values[position]));
                let (low, width) = (self.scratch(ty), ty.width());
                let name = if adds { "add" } else { "sub" };
                emit!(self, "{name}.cc.u{width} {low}, {x}, {y}");
                emit!(self, "{name}c.u{width} {result}, {high}, 0");
            }
        }
    }

    fn funnel_shift(&mut self, result: Operand, high: Value, low: Value, count: u32) {
        let words = [self.words(low), self.words(high)].concat();
        let size = words.len() / 2;
        // Whole words of the count only change which words are taken.
        let lowest = size - count.div_ceil(32) as usize;
        self.word_by_word(result, size, |writer, at, word| {
            let (below, above) = (words[lowest + at], words[lowest + at + 1]);
            match count % 32 {
                0 => writer.copy(Type::I32, word, below),
                bits => emit!(writer, "shf.l.wrap.b32 {word}, {below}, {above}, {bits}"),
            }
        });
    }

    fn permute(&mut self, result: Operand, values: &[Value], permutations: &[Permutation]) {
        let words: Vec<Vec<Operand>> = values.iter().map(|&value| self.words(value)).collect();
        self.word_by_word(result, permutations.len(), |writer, at, word| {
            let Permutation {
                words: from,
                selector,
            } = permutations[at];
            let [a, b] = from.map(|from| from.map_or(ZERO, |(value, half)| words[value][half]));
            emit!(writer, "prmt.b32 {word}, {a}, {b}, {selector:#x}");
        });
    }

    fn dot_products(&mut self, result: Operand, values: &[Value], signs: &[[bool; 2]]) {
        let (factors, terms) = values.split_at(2 * signs.len());
        let (total, mut sum) = (self.scratch(Type::I32), ZERO);
        for &term in terms {
            let term = self.operand(term);
            if sum == ZERO {
                sum = term;
            } else {
                emit!(self, "add.s32 {total}, {sum}, {term}");
                sum = total;
            }
        }
        for (position, (pair, signed)) in factors.chunks(2).zip(signs).enumerate() {
            let (a, b) = (self.register(pair[0]), self.register(pair[1]));
            let [first, second] = signed.map(sign);
            let to = if position + 1 == signs.len() {
                result
            } else {
                total
            };
            emit!(self, "dp4a.{first}32.{second}32 {to}, {a}, {b}, {sum}");
            sum = to;
        }
    }

    /// A value's 32-bit words, lowest first.
    fn words(&mut self, value: Value) -> Vec<Operand> {
        let whole = self.register(value);
        if self.function.ty(value) == Type::I32 {
            return vec![whole];
        }
        let [low, high] = [Type::I32; 2].map(|ty| self.scratch(ty));
        emit!(self, "mov.b64 {{{low}, {high}}}, {whole}");
        vec![low, high]
    }

    /// Makes a result of one or two words. `write` is given each one's position and register.
    fn word_by_word(
        &mut self,
        result: Operand,
        words: usize,
        mut write: impl FnMut(&mut Self, usize, Operand),
    ) {
        if words == 1 {
            return write(self, 0, result);
        }
        let [low, high] = [Type::I32; 2].map(|ty| self.scratch(ty));
        write(self, 0, low);
        write(self, 1, high);
        emit!(self, "mov.b64 {result}, {{{low}, {high}}}");
    }
}

fn sign(signed: bool) -> char {
    if signed { 's' } else { 'u' }
}
