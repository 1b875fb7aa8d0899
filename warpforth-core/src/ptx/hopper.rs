//! Hopper's instructions, each in a form that Triton also emits, but for `mapa`.

use std::fmt::Write;

use warpforth_abi::Element;

use super::line_to;
use super::writer::{Operand, Writer, emit};
use crate::ir::{HopperOp, Inst, Kernel, LeftOperand, Product, Space, TileLayout, Type, Value};

/// Declares the registers that products use: one for each word of private memory.
pub(super) fn declare_fragments(out: &mut String, kernel: &Kernel) {
    if !kernel.products.is_empty() {
        let words = kernel.space_bytes(Space::Private).div_ceil(4);
        line_to!(out, "\t.reg .b32 %fragment<{words}>;");
    }
}

fn fragment(offset: u32) -> String {
    format!("%fragment{}", offset / 4)
}

fn fragments(offset: u32, count: u32) -> String {
    let names: Vec<String> = (0..count)
        .map(|index| fragment(offset + 4 * index))
        .collect();
    format!("{{{}}}", names.join(", "))
}

impl Writer<'_> {
    pub fn hopper(&mut self, op: HopperOp, inst: &Inst) {
        let (addresses, args) = inst.args.split_at(2 * op.addresses());
        if let HopperOp::Multiply { index, .. } = op {
            return self.product(&self.kernel.products[index as usize], addresses, args[0]);
        }
        let at: Vec<_> = (addresses.chunks(2))
            .map(|pair| self.address(Space::Shared, pair[0], pair[1]))
            .collect();
        match op {
            HopperOp::InitBarrier(count) => {
                emit!(self, "mbarrier.init.shared::cta.b64 {}, {count}", at[0])
            }
            HopperOp::Arrive { bytes: 0 } => {
                emit!(self, "mbarrier.arrive.shared::cta.b64 _, {}", at[0])
            }
            HopperOp::Arrive { bytes } => {
                emit!(
                    self,
                    "mbarrier.arrive.expect_tx.shared::cta.b64 _, {}, {bytes}",
                    at[0]
                );
            }
            HopperOp::ArriveInBlock => {
                let ((own, displacement), rank) = (at[0].parts(), self.operand(args[0]));
                let mapped = self.scratch(Type::I32);
                emit!(self, "mapa.shared::cluster.u32 {mapped}, {own}, {rank}");
                emit!(
                    self,
                    "mbarrier.arrive.shared::cluster.b64 _, [{mapped}+{displacement}]"
                );
            }
            HopperOp::ClusterBarrier => {
                emit!(self, "barrier.cluster.arrive.aligned");
                emit!(self, "barrier.cluster.wait.aligned");
            }
            HopperOp::AwaitPhase => {
                let (parity, is_over, again) =
                    (self.operand(args[0]), self.scratch(Type::Bool), self.mark());
                self.place(again);
                self.locate(inst.loc);
                emit!(
                    self,
                    "mbarrier.try_wait.parity.shared::cta.b64 {is_over}, {}, {parity}",
                    at[0]
                );
                emit!(self, "@!{is_over} bra {again}");
            }
            // Unless it is multicast this is the block's own memory, and older drivers have only this form.
            HopperOp::LoadTile {
                map, is_multicast, ..
            } => {
                let (rank, tensor) = (args.len(), self.tensor(map, args));
                let form = "shared::cluster.global.mbarrier::complete_tx::bytes";
                let (multicast, mask) = match self.kernel.cluster.filter(|_| is_multicast) {
                    Some(blocks) => (".multicast::cluster", format!(", {}", (1 << blocks) - 1)),
                    None => ("", String::new()),
                };
                emit!(
                    self,
                    "cp.async.bulk.tensor.{rank}d.{form}{multicast} {}, {tensor}, {}{mask}",
                    at[0],
                    at[1]
                );
            }
            HopperOp::StoreTile { map, .. } => {
                let (rank, tensor) = (args.len(), self.tensor(map, args));
                emit!(
                    self,
                    "cp.async.bulk.tensor.{rank}d.global.shared::cta.bulk_group {tensor}, {}",
                    at[0]
                );
            }
            HopperOp::CommitStores => emit!(self, "cp.async.bulk.commit_group"),
            HopperOp::AwaitStores(groups) => emit!(self, "cp.async.bulk.wait_group.read {groups}"),
            HopperOp::ProxyFence => emit!(self, "fence.proxy.async.shared::cta"),
            HopperOp::StoreMatrices { transposed } => {
                let (layout, pairs) = (if transposed { ".trans" } else { "" }, self.vector(args));
                emit!(
                    self,
                    "stmatrix.sync.aligned.m8n8.x4{layout}.shared.b16 {}, {pairs}",
                    at[0]
                );
            }
            HopperOp::AwaitProducts(groups) => {
                emit!(self, "wgmma.wait_group.sync.aligned {groups}")
            }
            HopperOp::ReadFragment { offset, .. } => {
                let result = self.operand(inst.results[0]);
                emit!(self, "mov.b32 {result}, {}", fragment(offset));
            }
            HopperOp::WriteFragment { offset } => {
                let value = self.operand(args[0]);
                emit!(self, "mov.b32 {}, {value}", fragment(offset));
            }
            HopperOp::ClearFragments(array) => {
                let array = self.kernel.array(array);
                for offset in (array.offset..array.offset + array.bytes).step_by(4) {
                    emit!(self, "mov.b32 {}, 0", fragment(offset));
                }
            }
            // CUDA 12.0 refuses a change to the count that a thread has already.
            HopperOp::SetRegisters { count, .. } if self.kernel.registers == Some(count.into()) => {
            }
            HopperOp::SetRegisters { count, grows } => {
                let direction = if grows { "inc" } else { "dec" };
                emit!(self, "setmaxnreg.{direction}.sync.aligned.u32 {count}");
            }
            // For a number in a register, the assembler would reserve all 16 barriers.
            HopperOp::WarpgroupBarrier => {
                let own = self.operand(args[0]);
                for group in 0..self.block.map_or(0, |[threads, ..]| threads / 128) {
                    let is_own = self.scratch(Type::Bool);
                    emit!(self, "setp.eq.u32 {is_own}, {own}, {group}");
                    // The block has barrier 0.
                    emit!(self, "@{is_own} bar.sync {}, 128", group + 1);
                }
            }
            HopperOp::EndFill | HopperOp::BeginRelease(_) | HopperOp::Multiply { .. } => {
                unreachable!("dealt with before")
            }
        }
    }

    /// `[map, {x, y}]`
    fn tensor(&mut self, map: u8, corner: &[Value]) -> String {
        let address = self.scratch(Type::I64);
        emit!(self, "mov.b64 {address}, $map{map}");
        emit!(self, "cvta.param.u64 {address}, {address}");
        format!("[{address}, {}]", self.vector(corner))
    }

    /// A whole group, so that nothing can come between its instructions.
    fn product(&mut self, product: &Product, addresses: &[Value], keeps_sums: Value) {
        let Product {
            element,
            columns,
            b: layout,
            ..
        } = *product;
        let depth = Product::STEP_BYTES / element.size();
        let along_row = |layout: TileLayout, step| layout.column_offset(step * Product::STEP_BYTES);
        let starts: Vec<Operand> = addresses
            .chunks(2)
            .map(|pair| self.descriptor_start(pair))
            .collect();
        let operands: Vec<String> = (0..product.steps)
            .map(|step| {
                let a = match product.a {
                    LeftOperand::Registers(a) => fragments(a.offset + 16 * step, 4),
                    LeftOperand::Tile(a) => self
                        .descriptor(starts[1], a, along_row(a, step), 0)
                        .to_string(),
                };
                let b = match product.b_is_transposed {
                    true => self.descriptor(starts[0], layout, along_row(layout, step), 0),
                    false => self.descriptor(
                        starts[0],
                        layout,
                        step * depth * layout.swizzle,
                        layout.panel_bytes(),
                    ),
                };
                format!("{a}, {b}")
            })
            .collect();

        // The hardware's B has a row for each column, so its transpose is the reverse of ours.
        let turns_b = u8::from(!product.b_is_transposed);
        let (types, scales) = match (element, product.a) {
            (Element::I8, _) => ("s32.s8.s8".into(), String::new()),
            (Element::F8E4M3, _) => ("f32.e4m3.e4m3".into(), ", 1, 1".into()),
            (Element::F8E5M2, _) => ("f32.e5m2.e5m2".into(), ", 1, 1".into()),
            (half, a) => {
                let turns_a = if matches!(a, LeftOperand::Tile(_)) {
                    " 0,"
                } else {
                    ""
                };
                (
                    format!("f32.{0}.{0}", half.name()),
                    format!(", 1, 1,{turns_a} {turns_b}"),
                )
            }
        };
        let sums = fragments(product.sums.offset, columns / 2);
        let mut keeps = match self.function.bits(keeps_sums) {
            Some(truth) => truth.to_string(),
            None => self.operand(keeps_sums).to_string(),
        };
        emit!(self, "wgmma.fence.sync.aligned");
        for operands in operands {
            let name = format!("wgmma.mma_async.sync.aligned.m64n{columns}k{depth}.{types}");
            emit!(self, "{name} {sums}, {operands}, {keeps}{scales}");
            keeps = "1".into();
        }
        emit!(self, "wgmma.commit_group.sync.aligned");
    }

    /// An address as a descriptor holds it: its 14 bits from the fifth up.
    fn descriptor_start(&mut self, address: &[Value]) -> Operand {
        let (register, displacement) = self.address(Space::Shared, address[0], address[1]).parts();
        let start = self.scratch(Type::I32);
        emit!(self, "add.s32 {start}, {register}, {displacement}");
        emit!(self, "bfe.u32 {start}, {start}, 4, 14");
        start
    }

    /// The descriptor of what lies `offset` past `start`, with `leading` bytes between its panels.
    fn descriptor(
        &mut self,
        start: Operand,
        layout: TileLayout,
        offset: u32,
        leading: u32,
    ) -> Operand {
        let mode = 8 - layout.swizzle.ilog2();
        let high = mode << 30 | layout.alignment() >> 4;
        let (low, whole) = (self.scratch(Type::I32), self.scratch(Type::I64));
        emit!(
            self,
            "add.s32 {low}, {start}, {}",
            (leading >> 4) << 16 | offset >> 4
        );
        emit!(self, "mov.b64 {whole}, {{{low}, {high:#x}}}");
        whole
    }
}
