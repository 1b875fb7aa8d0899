//! Writes one entry: its parameters, its declarations and its instructions.

use std::fmt::Write;

use warpforth_abi::Entry;

use super::debug_tables::Tables;
use super::select::Selection;
use super::writer::{Handler, Writer, emit};
use super::{inputs, line_to, spaces};
use crate::ir::{Function, Inst, Op};
use crate::pipeline::Finished;

pub(super) fn write(
    out: &mut String,
    finished: &Finished,
    entry: &Entry,
    function: &Function,
    debug: &mut Tables,
) {
    let selection = Selection::of(function);
    let mut writer = Writer::new(finished, entry, function, &selection, debug);
    if function.has_checks() {
        writer.faults = Some(Handler::new(&mut writer));
    }
    writer.body();
    writer.fault_handler();
    writer.fetch_inputs();

    line_to!(out, "\n.visible .entry {}(", entry.symbol);
    inputs::declare_arguments(out, &finished.kernel, entry);
    out.push_str(")\n");
    declare_block(out, &writer);
    out.push_str("{\n");
    writer.declare_registers(out);
    super::hopper::declare_fragments(out, &finished.kernel);
    spaces::declare_in_entry(out, finished, &writer);
    for part in [&writer.prologue, &writer.text, &writer.cold] {
        out.push_str(part);
    }
    out.push_str("}\n");
}

/// Tells the assembler the block's size, which bounds the registers that it may use.
fn declare_block(out: &mut String, writer: &Writer) {
    if let Some([x, y, z]) = writer.block {
        line_to!(out, ".reqntid {x}, {y}, {z}");
        if let Some(blocks) = writer.kernel.cluster {
            line_to!(out, ".explicitcluster\n.reqnctapercluster {blocks}");
        }
        if let Some(count) = writer.kernel.registers {
            line_to!(out, ".maxnreg {count}");
        } else if let Some(blocks) = writer.kernel.min_blocks {
            line_to!(out, ".minnctapersm {blocks}");
        }
    }
}

impl<'a> Writer<'a> {
    pub fn inst(&mut self, inst: &'a Inst) {
        if self.selection.is_absorbed(inst) {
            return;
        }
        self.locate(inst.loc);
        match inst.op {
            Op::Pure(op) => match self.selection.idiom(inst) {
                Some(idiom) => self.idiom(idiom, inst.results[0]),
                None => self.pure(op, inst),
            },
            Op::If => self.branch(inst),
            Op::Block(label) => self.block(label, inst),
            Op::Loop(label, trips) => self.repeat(label, trips, inst),
            Op::Load(access) => self.load(access, inst),
            Op::Store(access) => self.store(access, inst),
            Op::Atomic(op, access) => self.atomic(op, access, inst),
            Op::Check(check) => self.check(check, inst),
            // Unlike `bar.sync`, this is defined when the lanes of a warp reach it apart.
            Op::Barrier => emit!(self, "barrier.sync 0"),
            Op::WarpBarrier => emit!(self, "bar.warp.sync -1"),
            Op::Fence(_) => emit!(self, "membar.gl"),
            Op::Shuffle(mode) => self.shuffle(mode, inst),
            Op::Vote(vote) => self.vote(vote, inst),
            Op::Matrix(op) => self.matrix(op, inst),
            Op::Ptx { id, .. } => self.inline_ptx(id, inst),
            Op::Hopper(op) => self.hopper(op, inst),
            Op::Print(print) => self.print(print, inst),
            Op::Do(..) | Op::Clear(_) | Op::Contribute(_) => {
                unreachable!("lowered by the pipeline")
            }
        }
        self.name_locals(inst);
    }
}
