//! The function that runs a block: its inputs, and its loop over the gangs.

use super::control::holds_barrier;
use super::gang::Gang;
use super::shapes::Shape;
use super::writer::{Writer, emit};
use crate::ir::{Def, Function, Input, Kernel, Space, Value};

/// Each part of a block's scratch memory is a multiple of this.
const CACHE_LINE: u32 = 64;

/// The items of a module that defines `ENTRY`.
pub(super) fn write(kernel: &Kernel, function: &Function, gang: Gang) -> String {
    let has_barriers = holds_barrier(&function.body);
    let private_words = kernel.space_bytes(Space::Private).div_ceil(4);
    let private_bytes = (4 * private_words * gang.lanes).next_multiple_of(CACHE_LINE);

    let mut writer = Writer::new(kernel, function, gang);
    writer.prologue();
    if has_barriers {
        emit!(
            writer,
            "let mut is_first = true;\nloop {{\nlet mut is_waiting = false;"
        );
    }
    emit!(writer, "let mut private = shared + b.shared_bytes;");
    let axes = writer.begin_gang();
    if has_barriers {
        emit!(
            writer,
            "let f = &mut *((private + {private_bytes}) as *mut Frame);\n\
             let mut state = 0;\n\
             if !is_first {{ state = f.state; m = f.m; }}\n\
             'pieces: loop {{ match state {{\n0 => {{"
        );
    }
    writer.region(&function.body, &|_| {});
    if has_barriers {
        emit!(
            writer,
            "f.state = u32::MAX; break 'gang; }}\n_ => break 'gang,\n}} }}\n\
             }}\nprivate += ENTRY.gang_bytes as u64;"
        );
    } else {
        emit!(writer, "}}");
    }
    for axis in axes.into_iter().rev() {
        let step = if axis == 0 { gang.lanes } else { 1 };
        emit!(writer, "t{axis} += {step}; }}");
    }
    if has_barriers {
        emit!(
            writer,
            "if !is_waiting {{ return; }}\nis_first = false;\n}}"
        );
    }

    writer.lines.retain(|line| !line.is_empty());
    let (body, frame) = (writer.lines.join("\n"), writer.frame.join(", "));
    let (module, can_fault) = (gang.module(), writer.can_fault);
    let (lanes, spans_rows) = (gang.lanes, gang.spans_rows);
    format!(
        "use super::lanes::{{Block, Entry, lanewise::*, scalar as s, simd, {module}::*}};\n\
         pub const ENTRY: Entry = Entry {{ run, can_fault: {can_fault}, \
             has_barriers: {has_barriers}, spans_rows: {spans_rows}, lanes: {lanes}, \
             gang_bytes: {private_bytes} + ::core::mem::size_of::<Frame>() }};\n\
         #[repr(align({CACHE_LINE}))]\n\
         struct Frame {{ state: u32, m: u32, {frame} }}\n\
         simd! {{ #[allow(unreachable_code)] unsafe extern \"C\" fn run(b: &mut Block<'_>) {{ unsafe {{\n{body}\n}} }} }}\n"
    )
}

impl Writer<'_> {
    /// Defines what the whole block has in common.
    fn prologue(&mut self) {
        emit!(self, "align_stack();");
        emit!(
            self,
            "let (spare, shared) = (b.scratch, b.scratch + Entry::SHARED_OFFSET as u64);"
        );
        if !self.kernel.table_data.is_empty() {
            emit!(self, "let table = super::TABLE.as_ptr() as u64;");
        }
        match self.gang.block {
            Some(block) => emit!(self, "let size: [u32; 3] = {block:?};"),
            None => emit!(self, "let size = b.size;"),
        }
        // The fault slot and the tag come between the slots and the derived arguments.
        let first_derived = self.kernel.signature.slots().len() as u32 + 2;
        for (value, input) in self.inputs() {
            let expression = match input {
                Input::Slot(position) => format!("b.arg({position}) as u{}", self.width(value)),
                Input::Derived(position) => format!("b.arg({}) as u32", first_derived + position),
                Input::BlockId(axis) => format!("b.id[{axis}]"),
                Input::BlockDim(axis) => format!("size[{axis}]"),
                Input::GridDim(axis) => format!("b.grid[{axis}]"),
                Input::ThreadId(_) | Input::Lane => continue,
                Input::Index(_) => unreachable!("the pipeline maps indices to threads"),
            };
            emit!(self, "let v{} = {expression};", value.0);
        }
    }

    /// Opens the loops over a block's gangs and the code of one. Gives the loops' axes.
    fn begin_gang(&mut self) -> Vec<usize> {
        let Gang {
            lanes,
            block,
            spans_rows,
            ..
        } = self.gang;
        match spans_rows {
            true => emit!(
                self,
                "let (d0, d1, d2) = (size[0] * size[1] * size[2], 1, 1);"
            ),
            false => emit!(self, "let [d0, d1, d2] = size;"),
        }
        emit!(self, "let (t0, t1, t2) = (0u32, 0u32, 0u32);");
        let needs_loop = |&axis: &usize| match (axis, block) {
            (0, _) => true,
            (_, block) => !spans_rows && block.is_none_or(|block| block[axis] > 1),
        };
        let axes: Vec<usize> = (0..3).rev().filter(needs_loop).collect();
        for axis in &axes {
            emit!(self, "let mut t{axis} = 0u32; while t{axis} < d{axis} {{");
        }
        emit!(self, "'gang: {{\nlet thread = t0 + d0 * (t1 + d1 * t2);");
        emit!(
            self,
            "let mut m = {:#x}u32 >> (t0 + {lanes}).saturating_sub(d0);",
            self.gang.all()
        );
        for (value, input) in self.inputs() {
            let expression = match (input, self.shapes.get(value)) {
                (Input::ThreadId(axis), Shape::Varying { .. }) => {
                    format!("thread_ids(thread, size)[{axis}]")
                }
                (Input::ThreadId(axis), _) if !spans_rows => format!("t{axis}"),
                (Input::Lane, _) if !self.gang.is_warp() => "thread % 32".into(),
                (Input::ThreadId(_) | Input::Lane, _) => "0u32".into(),
                _ => continue,
            };
            emit!(self, "let v{} = {expression};", value.0);
        }
        axes
    }

    fn inputs(&self) -> Vec<(Value, Input)> {
        let used = self
            .function
            .values()
            .filter(|value| self.is_used[value.index()]);
        let input = |value| match self.function.def(value) {
            Def::Input(input) => Some((value, input)),
            _ => None,
        };
        used.filter_map(input).collect()
    }
}
