//! `cargo xtask sass`: the yardstick for speed where there is no GPU.
//!
//! Both sides of a pair go through the same `ptxas` and the same search for their hot path.

mod assemble;
pub mod hopper;
mod hot;
mod listing;
mod measure;
mod sectors;

use std::fs;

use anyhow::{Context, Result, ensure};
use warpforth_bench::{Contestant, Pair, Role, Table, pairs, safe_entry, select};

use measure::Measured;

pub use measure::LIMIT;

/// The compute capability that is measured.
const TARGET: u32 = 90;

/// What stands in for [`LIMIT`] on instructions, where indices that come from data must be checked.
const LIMIT_WITH_CHECKS: f64 = 1.25;

/// Prints the table for the pairs with these names, or for all.
pub fn run(names: &[String], dump: bool) -> Result<()> {
    let (mut comparisons, mut failures) = (Vec::new(), 0);
    for pair in select(pairs(), names)? {
        match compare(&pair) {
            Ok(more) => comparisons.extend(more),
            Err(error) => {
                eprintln!("{}: {error:#}", pair.name);
                failures += 1;
            }
        }
    }
    print!("{}", table(&comparisons));
    if names.is_empty() {
        print!("\n{}", hopper::table()?);
    }
    if dump {
        let folder = crate::workspace().join("target/sass");
        comparisons
            .iter()
            .try_for_each(|comparison| comparison.dump(&folder))?;
        println!(
            "\nThe listings are in {}, with `>` on the hot path.",
            folder.display()
        );
    }
    ensure!(
        failures == 0,
        "{failures} of the pairs could not be measured"
    );
    Ok(())
}

/// A Forth entry and its twin.
pub struct Comparison {
    pub name: String,
    unit: &'static str,
    forth: Measured,
    twin: Measured,
    /// Forth's sectors for each of the twin's.
    sectors: f64,
    checks_data: bool,
}

/// Measures a pair against each twin that does the same work in a thread.
pub fn compare(pair: &Pair) -> Result<Vec<Comparison>> {
    let compiled = pair.forth.compile()?;
    let safe = safe_entry(pair, &compiled)?;
    let public = compiled.info.entries.iter().find(|entry| !entry.private);
    let (mut comparisons, target) = (Vec::new(), TARGET.to_string());
    for twin in &pair.twins {
        let (entry, suffix) = match twin.role {
            Role::Expert => (safe, ""),
            Role::Reproducible => (safe, "-exact-twin"),
            Role::WideIndex => (public.context("there is no public entry")?, "-public"),
            Role::OneElement => continue,
        };
        let ours = sectors::count(pair, |_, _| Contestant::entry(&compiled, &entry.symbol))?;
        let theirs = sectors::count(pair, |size, data| {
            Contestant::twin(pair, twin, TARGET, size, data)
        })?;
        comparisons.push(Comparison {
            sectors: ours as f64 / theirs as f64,
            checks_data: pair.forth.checks_data,
            name: format!("{}{suffix}", pair.name),
            unit: pair.hot.unit,
            forth: Measured::new(compiled.ptx.clone(), &entry.symbol, &target, pair.hot)?,
            twin: Measured::new(
                twin.ptx(&pair.forth, TARGET)?,
                twin.symbol,
                &target,
                pair.hot,
            )?,
        });
    }
    Ok(comparisons)
}

/// A row for each comparison. A cell with two figures has Forth's and then the twin's.
pub fn table(comparisons: &[Comparison]) -> Table {
    let mut table = Table::new(&[
        "Pair",
        "Unit",
        ">Instructions per unit",
        ">Ratio",
        ">Sectors",
        "Target",
        ">Hot path",
        ">Whole entry",
        ">Registers",
        ">Spilled bytes",
        ">Stack bytes",
    ]);
    for comparison in comparisons {
        let both = |figure: fn(&Measured) -> String| {
            format!(
                "{} / {}",
                figure(&comparison.forth),
                figure(&comparison.twin)
            )
        };
        table.push([
            comparison.name.clone(),
            comparison.unit.to_owned(),
            both(|side| format!("{:.2}", side.per_unit)),
            format!("{:.2}", comparison.ratio()),
            format!("{:.2}", comparison.sectors),
            comparison.verdict().to_owned(),
            both(|side| side.path.instructions.len().to_string()),
            both(|side| side.code.instructions.len().to_string()),
            both(|side| side.code.registers.to_string()),
            both(|side| side.code.spilled_bytes.to_string()),
            both(|side| side.code.stack_bytes.to_string()),
        ]);
    }
    table
}

impl Comparison {
    /// Forth's instructions for each of the twin's.
    pub fn ratio(&self) -> f64 {
        self.forth.per_unit / self.twin.per_unit
    }

    pub fn is_met(&self) -> bool {
        let limit = if self.checks_data {
            LIMIT_WITH_CHECKS
        } else {
            LIMIT
        };
        self.ratio() <= limit && self.sectors <= LIMIT && self.forth.code.spilled_bytes == 0
    }

    fn verdict(&self) -> &'static str {
        if self.is_met() { "met" } else { "missed" }
    }

    fn dump(&self, folder: &std::path::Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        for (side, measured) in [("forth", &self.forth), ("twin", &self.twin)] {
            let stem = format!("{}.{side}", self.name);
            fs::write(folder.join(format!("{stem}.ptx")), &measured.ptx)?;
            fs::write(folder.join(format!("{stem}.sass")), measured.listing()?)?;
        }
        Ok(())
    }
}
