//! Tensor-core instructions, and the copies that feed them.

use super::writer::{Writer, emit};
use crate::ir::{Inst, MatrixOp, MmaShape, Space, Value};

impl Writer<'_> {
    pub fn matrix(&mut self, op: MatrixOp, inst: &Inst) {
        if inst.op.needs_whole_warp() {
            self.leave_if_lanes_faulted();
        }
        match op {
            MatrixOp::Load { count, transposed } => self.load_matrices(count, transposed, inst),
            MatrixOp::Mma(shape) => self.multiply_matrices(shape, inst),
            MatrixOp::CopyAsync { bytes } => self.copy_async(bytes, &inst.args),
            MatrixOp::CopyCommit => emit!(self, "cp.async.commit_group"),
            MatrixOp::CopyWait(groups) => emit!(self, "cp.async.wait_group {groups}"),
        }
    }

    fn load_matrices(&mut self, count: u8, transposed: bool, inst: &Inst) {
        let address = self.address(Space::Shared, inst.args[0], inst.args[1]);
        let results = self.vector(&inst.results);
        let layout = if transposed { ".trans" } else { "" };
        emit!(
            self,
            "ldmatrix.sync.aligned.m8n8.x{count}{layout}.shared.b16 {results}, {address}"
        );
    }

    fn multiply_matrices(&mut self, shape: MmaShape, inst: &Inst) {
        let (size, types) = match shape {
            MmaShape::M16N8K16F16 => ("m16n8k16", "f32.f16.f16.f32"),
            MmaShape::M16N8K16Bf16 => ("m16n8k16", "f32.bf16.bf16.f32"),
            MmaShape::M16N8K8Tf32 => ("m16n8k8", "f32.tf32.tf32.f32"),
            MmaShape::M16N8K32S8 => ("m16n8k32", "s32.s8.s8.s32"),
        };
        let (d, args) = (self.vector(&inst.results), &inst.args);
        let [a, b, c] = [&args[..4], &args[4..6], &args[6..]].map(|part| self.vector(part));
        emit!(
            self,
            "mma.sync.aligned.{size}.row.col.{types} {d}, {a}, {b}, {c}"
        );
    }

    fn copy_async(&mut self, bytes: u8, args: &[Value]) {
        let to = self.address(Space::Shared, args[0], args[1]);
        let from = self.address(Space::Global, args[2], args[3]);
        // Only the widest copy can bypass the first-level cache.
        let cache = if bytes == 16 { "cg" } else { "ca" };
        let valid = match self.function.integer(args[4]) {
            Some(valid) if valid == i64::from(bytes) => String::new(),
            _ => format!(", {}", self.register(args[4])),
        };
        emit!(
            self,
            "cp.async.{cache}.shared.global {to}, {from}, {bytes}{valid}"
        );
    }
}
