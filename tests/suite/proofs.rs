//! What proofs of safety lean on, judged by what drivers' compilers make of our code.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use fastrand::Rng;
use libtest_mimic::Failed;
use warpforth::Device;

use crate::support::{Outcome, Suite, compile, compile_at};

pub fn register(suite: &mut Suite) {
    suite.with_tool(
        "cuobjdump",
        "proofs::the_assembler_keeps_endless_loops",
        the_assembler_keeps_endless_loops,
    );
    suite.with_tool(
        "cuobjdump",
        "proofs::an_index_that_can_race_is_loaded_once",
        an_index_that_can_race_is_loaded_once,
    );
    tests!(suite.on_vulkan: endless_loops_never_return, unwritten_shared_memory_is_zero);
    tests!(suite.at_both_levels: a_missing_lane_gives_the_own_value, a_wide_shift_proves_no_false_index);
    for device in ["cpu", "cuda"] {
        suite.on_device(
            device,
            "proofs::a_sum_keeps_denormals",
            a_sum_keeps_denormals,
        );
    }
}

/// A kernel that stores 7 in `Y` at the index in `SLOT`, once a loop has found that index valid.
/// The loop has no side effect, and never ends if the index is 64.
fn endless_program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let wanted = random
        .choice(["SLOT 0 TH@", "SLOT 0 TH@ 255 AND", "SLOT TID-X TH@ 0 MAX"])
        .unwrap();
    let is_valid = random
        .choice(["4 U<", "0 4 WITHIN", "DUP 0>= SWAP 3 <= AND"])
        .unwrap();
    let wait = random
        .choice([
            "0 BEGIN  DROP wanted  DUP valid? UNTIL",
            "BEGIN  wanted DUP valid? 0= WHILE  DROP REPEAT",
            "wanted DUP valid? 0= IF  BEGIN AGAIN  THEN",
            "wanted BEGIN  DUP valid? IF EXIT THEN  DUP 3 * 1+ 64 OR NIP  AGAIN",
            "wanted BEGIN  DUP valid? 0= WHILE  2 XOR REPEAT",
            "wanted 0 BEGIN  2 +  OVER valid?  OVER 7 = OR  2 PICK valid? AND UNTIL DROP",
            "1 0 DO  wanted DUP valid? IF UNLOOP EXIT THEN DROP  0 +LOOP  0",
            "BEGIN  4 0 DO  wanted DUP I = IF UNLOOP EXIT THEN DROP  LOOP AGAIN",
        ])
        .unwrap();
    let store = random
        .choice(["7 Y place TH!", "7 Y place TH ATOMIC-SWAP DROP"])
        .unwrap();
    format!(
        "\\! kernel k\n\\! param SLOT i32[1] in\n\\! param Y i32[4]\n\\! block 1\n\\! grid 1
         \\! allow plain-wait endless-loop
         : wanted {wanted} ;  : valid? {is_valid} ;  : wait {wait} ;
         wait {{ place -- }}  {store}"
    )
}

/// How many programs are tried: more if `WARPFORTH_FUZZ_SECONDS` asks for a long run.
fn endless_seeds(usual: u64) -> std::ops::Range<u64> {
    let seconds = env::var("WARPFORTH_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    0..usual.max(seconds)
}

fn the_assembler_keeps_endless_loops() -> Outcome {
    let mut lost_in_unsafe_entries = 0;
    for seed in endless_seeds(24) {
        let source = endless_program(seed);
        let kernel = compile(&source);
        let chip = ["sm_75", "sm_90", "sm_120"][seed as usize % 3];
        let listing = sass("endless", &kernel.ptx, chip)?;
        for entry in &kernel.info.entries {
            let loops = has_loop(function(&listing, &entry.symbol));
            assert!(
                loops || !entry.safe,
                "`{}` on {chip}:\n{source}",
                entry.symbol
            );
            lost_in_unsafe_entries += u32::from(!loops);
        }
    }
    assert!(
        lost_in_unsafe_entries > 0,
        "the assembler deleted no loop, so this judges nothing"
    );
    Ok(())
}

fn an_index_that_can_race_is_loaded_once() -> Outcome {
    let kernel = compile(
        r"\! kernel k
        \! param PLACES i32[32]
        \! param Y f32[32]
        \! block 32
        \! grid 1
        Y TID-X TH@  Y PLACES TID-X TH@ TH!  0 PLACES 0 TH!",
    );
    let listing = sass("racing", &kernel.ptx, "sm_90")?;
    for entry in kernel.info.entries.iter().filter(|entry| entry.safe) {
        let code = function(&listing, &entry.symbol);
        // The other load is of a float that no address depends on.
        assert_eq!(code.matches("LDG.E.STRONG.SM").count(), 1, "{code}");
    }
    Ok(())
}

fn sass(name: &str, ptx: &str, chip: &str) -> Result<String, Failed> {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.ptx"));
    let binary = source.with_extension("cubin");
    fs::write(&source, ptx)?;
    let assembled = Command::new("ptxas")
        .args(["-arch", chip, "-o"])
        .args([&binary, &source])
        .status()?;
    assert!(assembled.success());
    let listing = Command::new("cuobjdump")
        .arg("-sass")
        .arg(&binary)
        .output()?;
    Ok(String::from_utf8(listing.stdout)?)
}

fn function<'a>(listing: &'a str, symbol: &str) -> &'a str {
    let is_named = |code: &&str| code.lines().next() == Some(symbol);
    listing
        .split("Function : ")
        .find(is_named)
        .expect("every entry is listed")
}

/// Whether a branch goes backward, other than the one that pads the end of every function.
fn has_loop(code: &str) -> bool {
    let goes_back = |line: &str| {
        let (address, text) = line.trim().strip_prefix("/*")?.split_once("*/")?;
        let target = text
            .split_once(';')?
            .0
            .split_once("BRA")?
            .1
            .split_once("0x")?
            .1;
        let [from, to] = [address, target.trim()].map(|hex| u32::from_str_radix(hex, 16).ok());
        Some(to? <= from?)
    };
    code.lines()
        .filter(|line| goes_back(line) == Some(true))
        .count()
        > 1
}

/// Set in a child process to the seed of the program that it runs.
const ENDLESS_SEED: &str = "WARPFORTH_TEST_ENDLESS_SEED";

/// Each program runs in a process of its own, since nothing else can end it.
fn endless_loops_never_return(device: &Device) -> Outcome {
    if let Ok(seed) = env::var(ENDLESS_SEED) {
        // Whatever becomes of the parent, this process must not spin for ever.
        thread::spawn(|| {
            thread::sleep(Duration::from_secs(120));
            process::abort()
        });
        let (kernel, mut y) = (compile(&endless_program(seed.parse()?)), [0_i32; 4]);
        kernel.call(args![&[2_i32], &mut y]).launch(device)?;
        assert_eq!(y, [0, 0, 7, 0]);
        eprintln!("compiled");
        return Ok(kernel.call(args![&[64_i32], &mut y]).launch(device)?);
    }
    // A real GPU would have to be reset.
    if !device.to_string().contains("llvmpipe") {
        return Ok(());
    }
    for seed in endless_seeds(6) {
        let mut child = Command::new(env::current_exe()?)
            .args(["--exact", "proofs::endless_loops_never_return::vulkan"])
            .env(ENDLESS_SEED, seed.to_string())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()?;
        let mut lines = BufReader::new(child.stderr.take().expect("it is piped")).lines();
        let has_started = lines.any(|line| line.is_ok_and(|line| line == "compiled"));
        thread::sleep(Duration::from_millis(300));
        let has_ended = child.try_wait()?.is_some();
        child.kill()?;
        child.wait()?;
        assert!(has_started && !has_ended, "{}", endless_program(seed));
    }
    Ok(())
}

fn unwritten_shared_memory_is_zero(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel k
        \! param SEEN i64[N]
        \! shared TILE i64[1000]
        \! block 50
        \! grid N/50
        0  1000 TID-X DO  TILE I TH@ OR  -1 TILE I TH!  50 +LOOP  SEEN GLOBAL-ID TH!",
    );
    let mut seen = [1_i64; 400];
    kernel.call(args![&mut seen]).launch(device)?;
    assert_eq!(seen, [0; 400]);
    Ok(())
}

fn a_missing_lane_gives_the_own_value(device: &Device, level: u8) -> Outcome {
    for declaration in ["\\! block 37", ""] {
        let kernel = compile_at(
            level,
            &format!(
                "\\! kernel k\n\\! param X i64[37,3] out\n\\! grid 1\n{declaration}
                 TID-X 2 SHFL-DOWN X TID-X 0 AT!  TID-X 1 SHFL-XOR X TID-X 1 AT!
                 TID-X 9 SHFL X TID-X 2 AT!"
            ),
        );
        let mut x = [0_i64; 111];
        kernel.call(args![&mut x]).block(37).launch(device)?;
        for (thread, seen) in (0..).zip(x.chunks(3)) {
            let warp = thread / 32 * 32..(thread / 32 * 32 + 32).min(37);
            let sources = [thread + 2, thread ^ 1, warp.start + 9];
            assert_eq!(
                seen,
                sources.map(|from| if warp.contains(&from) { from } else { thread })
            );
        }
    }
    Ok(())
}

/// The proof takes a shift by 64 or more to give zero. SPIR-V leaves it undefined, and most hardware
/// would shift by the count modulo 64.
fn a_wide_shift_proves_no_false_index(device: &Device, level: u8) -> Outcome {
    let kernel = compile_at(
        level,
        r"\! kernel k
        \! param COUNT i64[1] in
        \! param Y i32[4]
        \! threads 1
        7 Y  -1 COUNT 0 TH@ 62 MAX RSHIFT  TH!",
    );
    for (count, expected) in [(62_i64, 3), (64, 0), (1 << 32, 0)] {
        let mut y = [0_i32; 4];
        kernel.call(args![&[count], &mut y]).launch(device)?;
        assert_eq!(y[expected], 7, "{count}");
    }
    Ok(())
}

/// The hardware's atomic addition flushes them.
fn a_sum_keeps_denormals(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel k
        \! param X f32[N] in
        \! param TOTAL f32 reduce +
        \! threads N
        X GLOBAL-ID TH@ +TO TOTAL",
    );
    for term in [0, 1, 3000] {
        let (x, mut total) = ([f32::from_bits(term); 2000], f32::from_bits(5));
        kernel.call(args![&x, &mut total]).launch(device)?;
        assert_eq!(total.to_bits(), 5 + 2000 * term);
    }
    Ok(())
}
