//! The main loops of the examples' Hopper versions, against kernels that Triton made for their tiles.

use std::fs;

use anyhow::{Context, Result, ensure};
use warpforth_bench::{Hot, Pair, Table, hopper_pairs};

use super::{LIMIT, Measured};

const TARGET: &str = "90a";

/// How the name of a row's pair starts, any cluster, and its twin among the interpreter's witnesses.
const ROWS: [(&str, Option<i64>, &str); 7] = [
    ("gemm-f16", None, "twin_gemm"),
    ("gemm-f16", Some(2), "twin_gemm"),
    ("gemm-bf16", None, "twin_gemm"),
    ("dense", None, "twin_gemm"),
    ("gemm-f8", None, "twin_gemm_f8"),
    ("attention-64", None, "twin_attention_64"),
    ("attention-128", None, "twin_attention_128"),
];

/// A row for each kernel. One that spills, or whose products `ptxas` serialises, is an error.
pub fn table() -> Result<Table> {
    let mut table = Table::new(&["Kernel", ">Instructions per `GMMA`", ">Ratio", "Target"]);
    for (name, cluster, twin) in ROWS {
        let pair = hopper_pairs()
            .into_iter()
            .find(|pair| pair.name.starts_with(name));
        let mut pair = pair.with_context(|| format!("there is no pair for {name}"))?;
        pair.forth
            .constants
            .extend(cluster.map(|blocks| ("CLUSTER", blocks)));
        let forth = measure_forth(&pair).context(name)?;
        let twin = measure_twin(twin, pair.hot).context(twin)?;
        let ratio = forth.per_unit / twin.per_unit;
        table.push([
            cluster.map_or(name.to_owned(), |blocks| {
                format!("{name}, cluster of {blocks}")
            }),
            format!("{:.2} / {:.2}", forth.per_unit, twin.per_unit),
            format!("{ratio:.2}"),
            if ratio <= LIMIT { "met" } else { "missed" }.to_owned(),
        ]);
    }
    Ok(table)
}

fn measure_forth(pair: &Pair) -> Result<Measured> {
    let version = pair.forth.compile()?.info.hopper;
    let version = version.context("it has no version for Hopper")?;
    let measured = Measured::new(
        version.ptx,
        &version.info.entries[0].symbol,
        TARGET,
        pair.hot,
    )?;
    ensure!(measured.code.spilled_bytes == 0, "it spills");
    ensure!(!measured.code.is_serialised, "ptxas gives a `(C75…)` line");
    Ok(measured)
}

fn measure_twin(name: &str, hot: Hot) -> Result<Measured> {
    let stem = crate::workspace()
        .join("warpforth-sim/tests/witnesses")
        .join(name);
    let launch: serde_json::Value =
        serde_json::from_slice(&fs::read(stem.with_extension("json"))?)?;
    let symbol = launch["entry"].as_str().context("it names no entry")?;
    let ptx = fs::read_to_string(stem.with_extension("ptx"))?;
    Measured::new(ptx, symbol, TARGET, hot)
}
