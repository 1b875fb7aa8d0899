//! The standard integer, stack and control words against gforth, on edge values.
//!
//! Each phrase is compiled twice: with its operands as literals, which the compiler folds, and
//! with them in memory, which the device computes. Where the standard leaves a result open (a zero
//! divisor, a quotient that overflows) gforth throws, and that case is left out.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use libtest_mimic::Failed;
use warpforth::Device;
use warpforth_core::{NoFiles, Options, Source};

use crate::support::{Outcome, Suite, TestKernel};

#[rustfmt::skip]
const EDGES: [i64; 14] = [
    0, 1, -1, 2, 7, -10, 63, i32::MAX as i64, i32::MIN as i64, u32::MAX as i64, 1 << 32,
    i64::MAX, i64::MIN, i64::MIN + 1,
];

/// How many sets of operands a phrase gets, when there are too many to try them all.
const SAMPLES: usize = 100;

/// gforth floors its division, so these words are given their other standard meaning.
const TRUNCATING: &str = "
    warnings off
    : /MOD >R S>D R> SM/REM ;    : / /MOD NIP ;    : MOD /MOD DROP ;
    : */MOD >R M* R> SM/REM ;    : */ */MOD NIP ;";

/// Phrases that take the same number of operands.
struct Group {
    name: &'static str,
    operands: usize,
    phrases: &'static [&'static str],
}

#[rustfmt::skip]
static GROUPS: [Group; 8] = [
    Group { name: "unary", operands: 1, phrases: &[
        "1+", "1-", "2*", "2/", "NEGATE", "ABS", "INVERT", "0=", "0<", "0>", "0<>", "S>D", "CELLS",
        "CELL+", "TRUE AND", "FALSE OR", "0 LSHIFT", "31 LSHIFT", "32 RSHIFT", "63 RSHIFT",
    ] },
    Group { name: "literal_divisors", operands: 1, phrases: &[
        "1 /MOD", "2 /MOD", "-2 /MOD", "3 /MOD", "7 /MOD", "-7 /MOD", "1024 /MOD",
        "4294967296 /MOD", "4294967297 /MOD", "9223372036854775807 /MOD",
        "-9223372036854775808 /MOD", "S>D 8 FM/MOD", "S>D -7 FM/MOD", "0 10 UM/MOD", "3 7 */",
    ] },
    Group { name: "binary", operands: 2, phrases: &[
        "+", "-", "*", "AND", "OR", "XOR", "MIN", "MAX", "=", "<>", "<", ">", "<=", ">=", "U<",
        "U>", "63 AND LSHIFT", "63 AND RSHIFT", "UM*", "M*",
    ] },
    Group { name: "division", operands: 2, phrases: &[
        "/", "MOD", "/MOD", ">R S>D R> FM/MOD", ">R S>D R> SM/REM", "0 SWAP UM/MOD",
    ] },
    Group { name: "ternary", operands: 3, phrases: &[
        "WITHIN", "*/", "*/MOD", "UM/MOD", "SM/REM", "FM/MOD", ">R M* R> FM/MOD",
        ">R UM* R> UM/MOD",
    ] },
    Group { name: "stack", operands: 4, phrases: &[
        "DUP", "DROP", "SWAP", "OVER", "ROT", "-ROT", "NIP", "TUCK", "2DUP", "2DROP", "2SWAP",
        "2OVER", "3 PICK", "3 ROLL", "0 ROLL", "3 AND 2 MIN PICK", "3 AND 2 MIN ROLL", "DEPTH",
        ">R SWAP R@ R>", "2>R SWAP 2R@ 2R>", "2>R R> R>", "{ a b c } c a b  a b + TO c  c",
    ] },
    Group { name: "branches", operands: 2, phrases: &[
        "IF 1+ THEN",
        "IF NEGATE ELSE 2* THEN",
        "?DUP IF XOR ELSE NEGATE THEN",
        "2DUP < IF NEGATE EXIT THEN 0< IF 1 ELSE 2 THEN",
        "CASE 0 OF 10 ENDOF -1 OF 20 ENDOF OVER OF 30 ENDOF DUP 1+ SWAP ENDCASE",
        "['] + EXECUTE",
        "DROP 0 SWAP BEGIN SWAP 1+ SWAP 8 RSHIFT DUP 0= UNTIL",
        "BEGIN DUP WHILE 16 RSHIFT SWAP 1+ SWAP REPEAT",
        "BEGIN DUP WHILE DUP 1 AND 0= WHILE 4 RSHIFT REPEAT 1 ELSE 2 THEN",
        "BEGIN DUP 255 U< IF EXIT THEN 12 RSHIFT SWAP 1- SWAP AGAIN",
    ] },
    // Each loop leaves a trace of its indices, and its number of trips, which is at most 5.
    Group { name: "counted_loops", operands: 3, phrases: &[
        "DROP 0 0 2SWAP DO  SWAP 3 * I + SWAP 1+ DUP 5 = IF LEAVE THEN  LOOP",
        "DROP 0 0 2SWAP ?DO  SWAP 3 * I + SWAP 1+ DUP 5 = IF LEAVE THEN  LOOP",
        "DROP 0 0 2SWAP +DO  SWAP 3 * I + SWAP 1+ DUP 5 = IF LEAVE THEN  LOOP",
        "DROP 0 0 2SWAP DO  SWAP 3 * I + SWAP 1+ DUP 5 = IF LEAVE THEN  -1 +LOOP",
        "{ by } 0 0 2SWAP DO  SWAP 3 * I + SWAP 1+ DUP 5 = IF LEAVE THEN  by +LOOP",
        "{ by } 0 0 2SWAP ?DO  SWAP 3 * I + SWAP 1+ DUP 5 = IF UNLOOP EXIT THEN  by +LOOP",
        "DUP 3 + SWAP DO  3 * I +  LOOP",
        "DUP 5 - SWAP DO  3 * I +  -2 +LOOP",
        "3 AND 0 ?DO  I 1+ 0 DO  3 * I + J XOR  LOOP LOOP",
    ] },
];

pub fn register(suite: &mut Suite) {
    for group in &GROUPS {
        suite.with_tool("gforth", &format!("gforth::{}", group.name), move || {
            let devices = Device::all()?;
            let check = |phrase: &&str| agrees(&devices, group, phrase);
            group.phrases.iter().try_for_each(check)
        });
    }
}

/// A set of operands, and the stack that gforth leaves.
struct Case {
    operands: Vec<i64>,
    results: Vec<i64>,
}

fn agrees(devices: &[Device], group: &Group, phrase: &str) -> Outcome {
    let cases = ask_gforth(group, phrase)?;
    let depth = cases
        .first()
        .ok_or("gforth answered no case")?
        .results
        .len();
    let operands: Vec<i64> = cases
        .iter()
        .flat_map(|case| case.operands.clone())
        .collect();

    let start = kernel_start(phrase, depth);
    let folded = format!("{start}{}", with_literals(&cases));
    let computed = format!("{start}{}", loading_operands(group.operands, cases.len()));
    let kernels = [
        ("folded", compile(3, &folded)?),
        ("computed at level 0", compile(0, &computed)?),
        ("computed at level 3", compile(3, &computed)?),
    ];
    for (how, kernel) in &kernels {
        for device in devices {
            let mut results = vec![0_i64; cases.len() * depth];
            let launch = kernel.call(args![&operands, &mut results]).launch(device);
            launch.map_err(|error| format!("`{phrase}`, {how}: {error}"))?;
            for (case, results) in cases.iter().zip(results.chunks(depth)) {
                let operands = &case.operands;
                assert_eq!(
                    results, case.results,
                    "{operands:?} `{phrase}`, {how} on {device}"
                );
            }
        }
    }
    Ok(())
}

/// Leaves out the verifier and `ptxas`, which would take most of the time of so many kernels.
fn compile(level: u8, text: &str) -> Result<TestKernel, Failed> {
    let mut options = Options::default();
    options.opt_level = level;
    options.native = crate::support::runs_natively();
    let outcome =
        warpforth_core::compile(Source::new("phrase.forth", text), &options, &mut NoFiles);
    let kernel = outcome.value.and_then(|mut kernels| kernels.pop());
    let kernel = TestKernel::new(kernel.ok_or(outcome.report)?);
    crate::support::vulkan::validate(&kernel)?;
    Ok(kernel)
}

/// Declares the kernel, and a word that runs the phrase and stores its results in a row.
fn kernel_start(phrase: &str, depth: usize) -> String {
    let stores = (0..depth)
        .rev()
        .map(|cell| format!("RESULTS R@ {depth} * {cell} + TH! "));
    format!(
        "\\! kernel compare\n\\! param OPERANDS i64[] in\n\\! param RESULTS i64[] out
         : phrase {phrase} ;
         : try >R phrase {} R> DROP ;\n",
        stores.collect::<String>()
    )
}

fn with_literals(cases: &[Case]) -> String {
    let mut body = "\\! allow unused-parameter\n\\! threads 1\n".to_owned();
    for (row, case) in cases.iter().enumerate() {
        let _ = writeln!(body, "{} {row} try", spaced(&case.operands));
    }
    body
}

fn loading_operands(count: usize, rows: usize) -> String {
    let loads = (0..count).map(|cell| format!("OPERANDS GLOBAL-ID {count} * {cell} + TH@ "));
    format!(
        "\\! threads {rows}\n{} GLOBAL-ID try",
        loads.collect::<String>()
    )
}

/// The cases on which the phrase does not throw.
fn ask_gforth(group: &Group, phrase: &str) -> Result<Vec<Case>, Failed> {
    let operand_sets = operand_sets(group.operands);
    let mut program = format!(
        "{TRUNCATING}
         : phrase {phrase} ;
         : try  ['] phrase CATCH IF CLEARSTACK THEN  DEPTH 0 ?DO DEPTH 1- ROLL . LOOP CR ;\n"
    );
    for operands in &operand_sets {
        let _ = writeln!(program, "{} try", spaced(operands));
    }
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.fs", group.name));
    fs::write(&file, program + "BYE\n")?;
    let output = Command::new("gforth").arg(&file).output()?;
    let answers = String::from_utf8(output.stdout)?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        answers.lines().count(),
        operand_sets.len(),
        "`{phrase}`: {complaint}"
    );

    let mut cases = Vec::new();
    for (operands, answer) in operand_sets.into_iter().zip(answers.lines()) {
        let results = answer.split_whitespace().map(str::parse);
        let results: Vec<i64> = results.collect::<Result<_, _>>()?;
        if !results.is_empty() {
            cases.push(Case { operands, results });
        }
    }
    Ok(cases)
}

fn operand_sets(count: usize) -> Vec<Vec<i64>> {
    let mut random = Rng::with_seed(94);
    let mut pick = || (0..count).map(|_| random.choice(EDGES).unwrap()).collect();
    match count {
        1 => EDGES.map(|x| vec![x]).to_vec(),
        2 => EDGES
            .into_iter()
            .flat_map(|x| EDGES.map(|y| vec![x, y]))
            .collect(),
        3 => (0..SAMPLES).map(|_| pick()).collect(),
        // Shuffles hardly depend on the values.
        _ => (0..SAMPLES / 5).map(|_| pick()).collect(),
    }
}

fn spaced(numbers: &[i64]) -> String {
    numbers.iter().map(|number| format!("{number} ")).collect()
}
