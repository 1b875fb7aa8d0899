//! Words that are given as PTX.

use super::writer::{Operand, Writer, emit};
use crate::ir::{Inst, Piece, PtxId, Register};

impl Writer<'_> {
    pub fn inline_ptx(&mut self, id: PtxId, inst: &Inst) {
        let template = &self.kernel.ptx(id).template;
        let mut registers: Vec<Operand> = inst.args.iter().map(|&arg| self.register(arg)).collect();
        // A result may share an operand's register, so each output has its own until the end.
        for &register in &template.registers[inst.args.len()..] {
            registers.push(match register {
                Register::Short => self.scratch16(),
                _ => self.scratch(register.ty()),
            });
        }
        for pieces in &template.instructions {
            let spell = |piece: &Piece| match piece {
                Piece::Text(text) => text.clone(),
                Piece::Register(index) => registers[*index].to_string(),
            };
            emit!(self, "{}", pieces.iter().map(spell).collect::<String>());
        }
        let outputs = &registers[registers.len() - inst.results.len()..];
        for (&result, &output) in inst.results.iter().zip(outputs) {
            let register = self.operand(result);
            self.copy(self.function.ty(result), register, output);
        }
    }
}
