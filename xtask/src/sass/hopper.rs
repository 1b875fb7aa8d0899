//! The main loops of the examples' Hopper versions, against kernels that Triton made for their tiles.

use std::fs;

use anyhow::{Context, Result, ensure};
use warpforth_bench::{Forth, Hot, Region, Table};

use super::{LIMIT, Measured};

const TARGET: &str = "90a";

const HOT: Hot = Hot {
    region: Region::Loop,
    markers: &["HGMMA", "QGMMA"],
    per_unit: 1,
    unit: "`GMMA`",
};

macro_rules! example {
    ($name:literal) => {
        concat!("../../examples/tensor/kernels/", $name, ".forth")
    };
}

/// A row's name, its file, any size of a head, and its twin among the interpreter's witnesses.
const ROWS: [(&str, &str, Option<i64>, &str); 6] = [
    ("gemm-f16", example!("gemm_f16"), None, "twin_gemm"),
    ("gemm-bf16", example!("gemm_bf16"), None, "twin_gemm"),
    ("dense", example!("dense"), None, "twin_gemm"),
    ("gemm-f8", example!("gemm_f8"), None, "twin_gemm_f8"),
    (
        "attention-64",
        example!("attention"),
        Some(64),
        "twin_attention_64",
    ),
    (
        "attention-128",
        example!("attention"),
        Some(128),
        "twin_attention_128",
    ),
];

/// A row for each kernel. One that spills, or whose products `ptxas` serialises, is an error.
pub fn table() -> Result<Table> {
    let mut table = Table::new(&["Kernel", ">Instructions per `GMMA`", ">Ratio", "Target"]);
    for (name, file, size, twin) in ROWS {
        let forth = measure_forth(file, size).context(name)?;
        let twin = measure_twin(twin).context(twin)?;
        let ratio = forth.per_unit / twin.per_unit;
        table.push([
            name.to_owned(),
            format!("{:.2} / {:.2}", forth.per_unit, twin.per_unit),
            format!("{ratio:.2}"),
            if ratio <= LIMIT { "met" } else { "missed" }.to_owned(),
        ]);
    }
    Ok(table)
}

fn measure_forth(file: &'static str, size: Option<i64>) -> Result<Measured> {
    let forth = Forth {
        constants: Vec::from_iter(size.map(|size| ("SIZE", size))),
        ..Forth::file(file)
    };
    let version = forth.compile()?.info.hopper;
    let version = version.context("it has no version for Hopper")?;
    let measured = Measured::new(version.ptx, &version.info.entries[0].symbol, TARGET, HOT)?;
    ensure!(measured.code.spilled_bytes == 0, "it spills");
    ensure!(!measured.code.is_serialised, "ptxas gives a `(C75…)` line");
    Ok(measured)
}

fn measure_twin(name: &str) -> Result<Measured> {
    let stem = crate::workspace()
        .join("warpforth-sim/tests/witnesses")
        .join(name);
    let launch: serde_json::Value =
        serde_json::from_slice(&fs::read(stem.with_extension("json"))?)?;
    let symbol = launch["entry"].as_str().context("it names no entry")?;
    let ptx = fs::read_to_string(stem.with_extension("ptx"))?;
    Measured::new(ptx, symbol, TARGET, HOT)
}
