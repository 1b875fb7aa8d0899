//! The interpreter against what an H200 did. `../recorded/README.md` gives the formats.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use serde_json::Value;
use warpforth_sim::{Error, Launch, Module, Options, Region, ReportKind};

use crate::support::{Buffer, kernel};

fn recorded(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "recorded", name]
        .iter()
        .collect()
}

/// The PTX of each recorded kernel, with its path.
pub fn kernels() -> Vec<(PathBuf, String)> {
    let mut paths: Vec<_> = fs::read_dir(recorded("kernels"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().unwrap() == "ptx");
    paths.sort();
    paths
        .into_iter()
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// The columns of each row: instruction, inputs, output, status.
fn rows(table: &str) -> Vec<[&str; 4]> {
    let lines = table.lines().skip(1);
    lines
        .map(|line| line.split('\t').collect::<Vec<_>>().try_into().unwrap())
        .collect()
}

/// Lone threads take an instruction's lane-by-lane loop, and warps its vector loop.
#[test]
fn every_instruction_matches() {
    let table = fs::read_to_string(recorded("instructions.tsv")).unwrap();
    let rows = rows(&table);
    assert_eq!(rows.len(), 5615);
    let mut failures = String::new();
    for form in rows.chunk_by(|a, b| a[0] == b[0]) {
        let parse = |hex| u64::from_str_radix(hex, 16).unwrap();
        let inputs = form
            .iter()
            .map(|row| row[1].split(',').map(parse).collect());
        let inputs: Vec<Vec<u64>> = inputs
            .cycle()
            .take(form.len().next_multiple_of(32))
            .collect();
        for block in [1, 32] {
            for (row, result) in form.iter().zip(evaluate(form[0], &inputs, block)) {
                if !acceptable(row[0], row[3], row[2], result) {
                    writeln!(failures, "{row:?}: got {result:x} in blocks of {block}").unwrap();
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn both_loops_of_every_instruction_agree_on_random_bits() {
    let table = fs::read_to_string(recorded("instructions.tsv")).unwrap();
    let mut random = Rng::with_seed(3);
    for form in rows(&table).chunk_by(|a, b| a[0] == b[0]) {
        let mut bits =
            |_| (random.u64(..) as i64 >> random.usize(..64) << random.usize(..64)) as u64;
        let mut record = |_| form[0][1].split(',').map(&mut bits).collect();
        let inputs: Vec<Vec<u64>> = (0..31 * 8).map(&mut record).collect();
        let [alone, together] = [1, 31].map(|block| evaluate(form[0], &inputs, block));
        // The host may pass on the payload of either of two f64 NaNs.
        let is_nan = |bits| form[0][0].ends_with("f64") && f64::from_bits(bits).is_nan();
        for (a, b) in alone.into_iter().zip(together) {
            assert!(
                a == b || is_nan(a) && is_nan(b),
                "{}: {a:x}, {b:x}",
                form[0][0]
            );
        }
    }
}

/// The instruction of `row` on each record of inputs. The row's digits give the registers' sizes.
fn evaluate(row: [&str; 4], inputs: &[Vec<u64>], block: u32) -> Vec<u64> {
    const RECORD_WORDS: usize = 8;
    let [instruction, sample_inputs, sample_output, _] = row;
    let mut body = format!("mad.lo.u32 %r0, %b, {block}, %t; mad.wide.u32 %own, %r0, 32, %data;");
    let mut operands = String::new();
    for (index, sample) in sample_inputs.split(',').enumerate() {
        let (name, address) = (format!("%in{index}"), format!("[%own+{}]", 8 * index));
        body += &match 4 * sample.len() {
            4 => format!(".reg .pred {name}; ld.u8 %r0, {address}; setp.ne.u32 {name}, %r0, 0;"),
            bits => format!(".reg .b{bits} {name}; ld.b{bits} {name}, {address};"),
        };
        write!(operands, ", {name}").unwrap();
    }
    let compute = format!("st.u64 [%own], 0; {instruction} %out{operands};");
    body += &match 4 * sample_output.len() {
        4 => format!(".reg .pred %out; {compute} @%out st.u8 [%own], 1;"),
        bits => format!(".reg .b{bits} %out; {compute} st.b{bits} [%own], %out;"),
    };

    let word = |record: &[u64], at: usize| {
        record
            .get(at / 2)
            .map_or(0, |bits| (bits >> (at % 2 * 32)) as u32)
    };
    let data = inputs
        .iter()
        .flat_map(|record| (0..RECORD_WORDS).map(|at| word(record, at)))
        .collect();
    let words = kernel(inputs.len() as u32 / block, block, &body)
        .with(|kernel| kernel.data = data)
        .run();
    words
        .chunks(RECORD_WORDS)
        .map(|record| u64::from(record[0]) | u64::from(record[1]) << 32)
        .collect()
}

fn acceptable(instruction: &str, status: &str, output: &str, result: u64) -> bool {
    let expected = u64::from_str_radix(output, 16).unwrap();
    let number = |bits: u64| match output.len() {
        16 => f64::from_bits(bits),
        _ => f32::from_bits(bits as u32).into(),
    };
    match status {
        "unspecified" => true,
        _ if result == expected => true,
        // Where no f64 is involved, a NaN is held to the card's very bits.
        "nan" if !instruction.contains("f64") => false,
        "nan" if instruction.contains("bf16") => result & 0x7fff > 0x7f80,
        "nan" if instruction.contains("f16") => result & 0x7fff > 0x7c00,
        "nan" => number(result).is_nan(),
        "approximate" => {
            let (result, expected) = (number(result), number(expected));
            let absolute = if matches!(&instruction[..3], "sin" | "cos" | "lg2") {
                1e-6
            } else {
                1e-44
            };
            let relative = if instruction.starts_with("tanh") {
                5e-4
            } else {
                1e-6
            };
            expected.is_finite()
                && (result - expected).abs() <= absolute + relative * expected.abs()
        }
        _ => false,
    }
}

#[test]
fn every_kernel_matches() {
    let kernels = kernels();
    assert_eq!(kernels.len(), 27);
    for (path, ptx) in kernels {
        let record: Value =
            serde_json::from_str(&fs::read_to_string(path.with_extension("json")).unwrap())
                .unwrap();
        // These two show what a card does when some threads have left. That is not relied on.
        let objection = match record["entry"].as_str().unwrap() {
            "bar_early_exit" => Some(ReportKind::DivergentBarrier),
            "activemask" => Some(ReportKind::DivergentWarp),
            _ => None,
        };
        let mut options = Options::default();
        assert_eq!(replay(&ptx, &record, options), objection, "{path:?}");
        options.sanitize = false;
        assert_eq!(replay(&ptx, &record, options), None, "{path:?}");
    }
}

/// Launches a recorded kernel, and checks its buffers unless it is reported.
fn replay(ptx: &str, record: &Value, options: Options) -> Option<ReportKind> {
    let params = record["params"].as_array().unwrap();
    let mut buffers: Vec<Buffer> = params.iter().map(initial_contents).collect();
    let mut regions = Vec::new();
    let mut values = Vec::new();
    for (param, buffer) in params.iter().zip(&mut buffers) {
        let name = param["name"].as_str().unwrap();
        let region = match param.get("output") {
            Some(_) => Region::writable(name, buffer.bytes()),
            None => Region::read_only(name, buffer.bytes()),
        };
        values.push(
            param
                .get("value")
                .map_or(region.address(), |value| hex(value).into()),
        );
        regions.push(region);
    }

    let number = |value: &Value| value.as_u64().unwrap() as u32;
    let sizes = |key: &str| [0, 1, 2].map(|axis| number(&record[key][axis]));
    let mut launch = Launch::new(sizes("grid"), sizes("block"), &values, &regions);
    launch.dynamic_shared_bytes = number(&record["dynamic_shared_bytes"]);
    launch.options = options;
    let name = record["entry"].as_str().unwrap();
    match Module::parse(ptx)
        .unwrap()
        .entry(name)
        .unwrap()
        .launch(&launch)
        .result
    {
        Err(Error::Report(report)) => return Some(report.kind),
        result => result.unwrap(),
    }
    for (param, buffer) in params.iter().zip(&mut buffers) {
        check_buffer(name, param, &buffer.words());
    }
    None
}

fn initial_contents(param: &Value) -> Buffer {
    let unset = || vec![0xdead_beef; param["words"].as_u64().unwrap_or(0) as usize];
    Buffer::new(&words(&param["input"]).unwrap_or_else(unset))
}

fn check_buffer(kernel: &str, param: &Value, actual: &[u32]) {
    let unspecified = param["unspecified"].as_array().cloned().unwrap_or_default();
    for (index, (expected, &actual)) in words(&param["output"])
        .into_iter()
        .flatten()
        .zip(actual)
        .enumerate()
    {
        let is_close = (f32::from_bits(expected) - f32::from_bits(actual)).abs() < 1e-5;
        assert!(
            actual == expected
                || unspecified.contains(&index.into())
                || param["approximate"] == true && is_close,
            "{kernel}: word {index} of {} is {actual:08x}, not {expected:08x}",
            param["name"]
        );
    }
}

fn words(list: &Value) -> Option<Vec<u32>> {
    Some(list.as_array()?.iter().map(hex).collect())
}

fn hex(word: &Value) -> u32 {
    u32::from_str_radix(word.as_str().unwrap(), 16).unwrap()
}
