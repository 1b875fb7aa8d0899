//! The native back end: a kernel as Rust that runs each block on the SIMD lanes of one CPU core.
//!
//! A block's threads are run a [`gang`] at a time. [`shapes`] finds what the lanes of a gang have in
//! common, so that most addresses and branches stay scalar. The code calls `warpforth-native`, and
//! the user's own rustc compiles it.

mod accesses;
mod address;
mod control;
mod entry;
mod gang;
mod indices;
mod machine;
mod memory;
mod operations;
mod shapes;
mod support;
mod versions;
mod waits;
mod writer;

use std::fmt::Write;
use std::mem::take;

use warpforth_abi::KernelInfo;

use crate::ir::Kernel;
use crate::legalize::without_ptx;
use crate::pipeline::Optimised;
use machine::Cpu;

/// The kernel's native code and its entries, or why only the interpreter can run it.
pub(crate) fn compile(optimised: &Optimised) -> Result<(String, KernelInfo), &'static str> {
    let mut optimised = optimised.clone();
    optimised.body = without_ptx(take(&mut optimised.body), &optimised.kernel);
    support::check(&optimised.kernel, &optimised.body)?;
    let cpu = Cpu::new(&optimised.kernel, &optimised.body);
    let finished = optimised.specialise(&cpu);
    let mut code = table(&finished.kernel);
    let mut entries = Vec::new();
    for (number, function) in finished.functions.iter().enumerate() {
        let gang = cpu.gang(&finished.info.entries[number].symbol);
        let items = entry::write(&finished.kernel, function, gang);
        let _ = writeln!(code, "mod entry{number} {{\n{items}}}");
        entries.push(format!("entry{number}::ENTRY"));
    }
    let entries = entries.join(", ");
    let _ = writeln!(code, "pub const ENTRIES: &[lanes::Entry] = &[{entries}];");
    Ok((code, finished.info))
}

fn table(kernel: &Kernel) -> String {
    match kernel.table_data.escape_ascii().to_string() {
        bytes if bytes.is_empty() => bytes,
        bytes => format!("static TABLE: &[u8] = b\"{bytes}\";\n"),
    }
}
