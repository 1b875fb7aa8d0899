//! Mutated PTX causes no panic, no hang and no write outside its region.
//!
//! `WARPFORTH_FUZZ_SECONDS` runs for that long instead of a fixed few thousand cases, and
//! `WARPFORTH_FUZZ_SEED` says which case is first.

use std::panic;
use std::time::{Duration, Instant};

use fastrand::Rng;
use warpforth_sim::{Launch, Module, Region, Type};

use crate::recorded;
use crate::support::{Buffer, HEADER};

const QUICK_CASES: u64 = 4000;
const GUARD: u32 = 0x5a5a_5a5a;

/// What the recorded kernels lack.
const SAMPLE: &str = r#"
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.global .b8 format[] = {37, 46, 57, 103, 37, 115, 37, 48, 53, 108, 108, 100, 0};
.const .align 8 .f64 table[2] = {1.5, 0d4000000000000000};
.file 1 "a\303\251.forth"
.entry sample(.param .u64 data, .param .s8 small) .maxntid 128, 1, 1 {
    .reg .pred %p<2>; .reg .b32 %r<4>; .reg .b64 %rd<4>; .local .align 8 .b8 values[24];
    .loc 1 2 3
    ld.param.u64 %rd0, [data]; ld.param.s8 %r0, [small]; mov.u32 %r1, %tid.x;
LOOP:
    .loc 1 4 5, function_name name+1, inlined_at 1 2 3
    atom.global.cas.b32 %r2, [%rd0], 0, 1; membar.gl;
    ld.const.f64 %rd1, [table+8]; fma.rz.f64 %rd1, %rd1, %rd1, 0.1; cvt.rzi.sat.s8.f64 %r3, %rd1;
    mov.b64 {%r2, %r3}, %rd1; bfe.s32 %r2, %r3, %r1, 9; div.s32 %r2, %r2, %r0;
    add.u32 %r1, %r1, 17; setp.lt.or.u32 %p0|%p1, %r1, 90, %p1; @!%p1 bra STUB;
    cvta.global.u64 %rd2, format; cvta.local.u64 %rd3, values; st.v2.b64 [%rd3], {%rd1, %rd2};
    { .param .b32 count; call (count), vprintf, (%rd2, %rd3); }
    ret;
STUB:
    ld.volatile.global.u32 %r2, [%rd0+4];
    @%p0 bra LOOP;
    exit;
}
.section .debug_str { name: .b8 97, 98, 0 }
"#;

const ODDITIES: &[&str] = &[
    "0",
    "1",
    "-1",
    "31",
    "33",
    "65536",
    "0x7fffffff",
    "0xffffffff",
    "0x8000000000000000",
    "1e999",
    "0f7fc00000",
    "_",
    "{",
    "}",
    "[",
    "]",
    "!",
    "|",
    "\"",
    "/*",
    "é",
    "\0",
    "pred",
    "b8",
    "s16",
    "f16",
    "bf16x2",
    "tf32",
    "s64",
    "v4",
    "local",
    "const",
    "ftz",
    "sat",
    "rm",
    "rpi",
    "approx",
    "wide",
    "hi",
    "shl",
    "rem",
    "prmt",
    "sqrt",
    "trap",
];

#[test]
fn mutants_are_refused_or_contained() {
    let setting = |name| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().expect("a whole number"))
    };
    let first = setting("WARPFORTH_FUZZ_SEED").unwrap_or(0);
    let deadline = setting("WARPFORTH_FUZZ_SECONDS")
        .map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let goes_on = |seed: &u64| {
        deadline.map_or(seed - first < QUICK_CASES, |deadline| {
            Instant::now() < deadline
        })
    };

    let mut corpus: Vec<String> = recorded::kernels()
        .into_iter()
        .map(|(_, ptx)| ptx)
        .collect();
    corpus.extend(std::iter::repeat_n(format!("{HEADER}{SAMPLE}"), 8));
    let corpus: Vec<Vec<&str>> = corpus.iter().map(|ptx| pieces(ptx)).collect();

    let (mut cases, mut parsed) = (0, 0);
    for seed in (first..).take_while(goes_on) {
        let mut random = Rng::with_seed(seed);
        let ptx = mutate(&corpus, &mut random);
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| exercise(&ptx, &mut random)));
        parsed += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed} fails:\n{ptx}")));
        cases += 1;
    }
    println!("{cases} mutants, of which {parsed} parsed and were launched");
    assert!(parsed > cases / 10, "too few mutants get past the parser");
}

/// Splits text into names, numbers and single other characters.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let len = text
            .find(|c| !is_name(c))
            .unwrap_or(text.len())
            .max(first.len_utf8());
        pieces.push(&text[..len]);
        text = &text[len..];
    }
    pieces
}

fn is_name(character: char) -> bool {
    character.is_alphanumeric() || "%_".contains(character)
}

fn mutate(corpus: &[Vec<&str>], random: &mut Rng) -> String {
    let mut mutant = pick(random, corpus).clone();
    for _ in 0..=random.usize(..3) {
        let donor = if random.usize(..2) == 0 {
            mutant.clone()
        } else {
            pick(random, corpus).clone()
        };
        let names: Vec<usize> = (0..mutant.len())
            .filter(|&at| mutant[at].starts_with(is_name))
            .collect();
        let at = *pick(random, &names);
        match random.usize(..16) {
            0 => return mutant[..at].concat(),
            1 => _ = mutant.remove(random.usize(..mutant.len())),
            2 => _ = mutant.splice(at + 1..=at, [".", *pick(random, ODDITIES)]),
            3..6 => mutant[at] = *pick(random, ODDITIES),
            6..8 => _ = mutant.drain(line_at(&mutant, at)),
            8..12 => {
                let (line, before) = (
                    line_at(&donor, random.usize(..donor.len())),
                    line_at(&mutant, at).start,
                );
                mutant.splice(before..before, donor[line].iter().copied());
            }
            // A piece that starts alike is likely to be of the same kind, and so to parse.
            _ => {
                let start = mutant[at].chars().next();
                let alike: Vec<&str> = donor
                    .iter()
                    .copied()
                    .filter(|piece| piece.chars().next() == start)
                    .collect();
                if !alike.is_empty() {
                    mutant[at] = *pick(random, &alike);
                }
            }
        }
    }
    mutant.concat()
}

fn line_at(pieces: &[&str], at: usize) -> std::ops::Range<usize> {
    let start = pieces[..at]
        .iter()
        .rposition(|&piece| piece == "\n")
        .map_or(0, |end| end + 1);
    let len = pieces[start..]
        .iter()
        .position(|&piece| piece == "\n")
        .map_or(pieces.len() - start, |end| end + 1);
    start..start + len
}

/// Launches every entry on memory between guard zones. Returns whether `ptx` parsed.
fn exercise(ptx: &str, random: &mut Rng) -> bool {
    let module = match Module::parse(ptx) {
        Ok(module) => module,
        Err(error) => {
            assert!(
                (1..=ptx.split('\n').count()).contains(&(error.line as usize)),
                "{error}"
            );
            return false;
        }
    };
    for entry in module.entries() {
        let mut words = vec![GUARD; 64 + 4096 + 64];
        words[64..][..4096].fill_with(|| random.u64(..) as u32 >> random.usize(..32));
        let mut buffer = Buffer::new(&words);
        let len = *pick(random, &[16384, 16384, 16384, 1023, 0]);
        let regions = [Region::writable("data", &mut buffer.bytes()[256..][..len])];
        let value = |(index, ty): (u64, Type)| match ty {
            Type::U64 => regions[0].address() + 4096 * index,
            _ => random.usize(..100) as u64,
        };
        let params: Vec<u64> = (0..)
            .zip(entry.params().iter().map(|param| param.ty))
            .map(value)
            .collect();

        let block = *pick(
            random,
            &[
                [1, 1, 1],
                [8, 1, 1],
                [32, 1, 1],
                [32, 1, 1],
                [40, 1, 1],
                [5, 4, 3],
            ],
        );
        let mut launch = Launch::new(
            [1 + random.usize(..2) as u32, 1, 1],
            block,
            &params,
            &regions,
        );
        launch.dynamic_shared_bytes = *pick(random, &[0, 101]);
        launch.options.sanitize = random.usize(..2) == 0;
        launch.options.profile = random.usize(..2) == 0;
        launch.options.step_budget = Some(2000);
        if let Err(error) = entry.launch(&launch).result {
            assert!(!error.to_string().is_empty());
        }

        let (before, after) = (Buffer::new(&words).bytes().to_vec(), buffer.bytes());
        assert!(before[..256] == after[..256] && before[256 + len..] == after[256 + len..]);
    }
    true
}

fn pick<'a, T>(random: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[random.usize(..choices.len())]
}
