//! Where the IR's memory spaces lie in PTX. Each but the global is one block of bytes.

use std::fmt::Write;

use super::writer::{Operand, Writer, emit};
use super::{byte_list, entry_symbol, line_to};
use crate::ir::{Kernel, Space, Type};
use crate::pipeline::Finished;

/// Declares the blocks that a kernel's entries have in common.
pub(super) fn declare_in_module(out: &mut String, finished: &Finished) {
    let kernel = &finished.kernel;
    if has_dynamic_shared(finished) {
        line_to!(out, ".extern {}[];", declarator(kernel, Space::Shared));
    }
    if !kernel.table_data.is_empty() {
        let (table, size) = (declarator(kernel, Space::Table), kernel.table_data.len());
        let bytes = byte_list(kernel.table_data.iter().copied());
        line_to!(out, "{table}[{size}] = {{{bytes}}};");
    }
}

/// Declares the other blocks, if the entry's code uses them.
pub(super) fn declare_in_entry(out: &mut String, finished: &Finished, writer: &Writer) {
    let kernel = &finished.kernel;
    let is_static = !has_dynamic_shared(finished);
    for &(space, _) in &writer.space_bases {
        if space == Space::Private || (space == Space::Shared && is_static) {
            let (block, size) = (declarator(kernel, space), kernel.space_bytes(space));
            line_to!(out, "\t{block}[{size}];");
        }
    }
}

fn has_dynamic_shared(finished: &Finished) -> bool {
    finished.info.dynamic_shared_bytes > 0 || !finished.kernel.signature.shared.is_empty()
}

impl Writer<'_> {
    /// The register that holds the start of a space's block.
    pub fn space_base(&mut self, space: Space) -> Operand {
        if let Some(&(_, register)) = self.space_bases.iter().find(|(known, _)| *known == space) {
            return register;
        }
        let ty = address_type(space);
        let (register, symbol) = (self.scratch(ty), block_symbol(self.kernel, space));
        self.up_front(|writer| emit!(writer, "mov.u{} {register}, {symbol}", ty.width()));
        self.space_bases.push((space, register));
        register
    }
}

pub(super) fn state_space(space: Space) -> &'static str {
    match space {
        // Constant memory would serialise lanes that read different entries of a table.
        Space::Global | Space::Table => "global",
        Space::Shared => "shared",
        Space::Private => "local",
    }
}

pub(super) fn address_type(space: Space) -> Type {
    match space {
        Space::Global | Space::Table => Type::I64,
        Space::Shared | Space::Private => Type::I32,
    }
}

/// A block's declaration, up to its size.
fn declarator(kernel: &Kernel, space: Space) -> String {
    let (align, symbol) = (kernel.space_align(space), block_symbol(kernel, space));
    format!(".{} .align {align} .b8 {symbol}", state_space(space))
}

fn block_symbol(kernel: &Kernel, space: Space) -> String {
    let suffix = match space {
        Space::Shared => "shared",
        Space::Private => "private",
        Space::Table => "table",
        Space::Global => unreachable!("global arrays lie where the caller put them"),
    };
    format!("{}${suffix}", entry_symbol(&kernel.signature.name))
}
