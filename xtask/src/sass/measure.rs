//! Assembles one entry, and counts the instructions on its hot path.

use std::fmt::Write;

use anyhow::{Context, Result};
use warpforth_bench::Hot;

use super::assemble::{Assembled, assemble};
use super::hot::{self, Path};

/// The most instructions and sectors that Forth may take for each of its twin's.
pub const LIMIT: f64 = 1.1;

/// One entry's machine code, and its hot path.
pub(super) struct Measured {
    pub ptx: String,
    pub symbol: String,
    pub code: Assembled,
    pub path: Path,
    /// Instructions on the path for each unit of work that it does.
    pub per_unit: f64,
}

impl Measured {
    pub fn new(ptx: String, symbol: &str, target: &str, hot: Hot) -> Result<Self> {
        let code = assemble(&ptx, symbol, target)?;
        let path = hot::find(&code.instructions, hot).with_context(|| format!("in `{symbol}`"))?;
        let units = f64::from(path.work) / f64::from(hot.per_unit);
        let per_unit = path.instructions.len() as f64 / units;
        Ok(Self {
            ptx,
            symbol: symbol.to_owned(),
            code,
            path,
            per_unit,
        })
    }

    pub fn listing(&self) -> Result<String> {
        let mut text = format!("{}:\n", self.symbol);
        for (index, instruction) in self.code.instructions.iter().enumerate() {
            let mark = if self.path.instructions.contains(&index) {
                '>'
            } else {
                ' '
            };
            writeln!(
                text,
                "{mark} {:04x}  {}",
                instruction.address, instruction.text
            )?;
        }
        Ok(text)
    }
}
