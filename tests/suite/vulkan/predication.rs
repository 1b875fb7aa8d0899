//! Barriers and warp words inside control flow that threads take differently.
//!
//! Random programs are judged by the CPU device, whose warps are real.
//! `WARPFORTH_PREDICATION_PROGRAMS` asks for more of them.

use std::env;

use fastrand::Rng;
use warpforth::{Device, Error};

use crate::support::{Outcome, Suite, TestKernel, compile, compile_at};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: warps_vote_apart_and_the_last_is_partial);
    tests!(suite.on_vulkan: warps_take_their_own_ways, blocks_take_their_own_ways);
    tests!(suite.on_vulkan: threads_may_leave_before_a_barrier);
    tests!(suite.test: only_divergent_barriers_cost_anything);
}

fn warps_vote_apart_and_the_last_is_partial(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel votes
        \! param OUT i64[75,4] out
        \! grid 1
        \! block 5,5,3
        TID-Z 5 * TID-Y + 5 * TID-X + { t -- }
        WARP-ID 1 <> IF
          t 3 MOD 0= BALLOT  OUT t 0 AT!
          t 70 = ANY?  OUT t 1 AT!
          t 5 <> ALL?  OUT t 2 AT!
        ELSE
          t 40 LSHIFT  3 SHFL-DOWN  OUT t 3 AT!
        THEN",
    );
    let mut out = [0_i64; 300];
    kernel.call(args![&mut out]).launch(device)?;
    for (thread, row) in (0_i64..).zip(out.chunks(4)) {
        let (warp, first) = (thread / 32, thread / 32 * 32);
        let voters = (first..75.min(first + 32)).filter(|voter| voter % 3 == 0);
        let ballot = voters.map(|voter| 1 << (voter - first)).sum();
        let source = if thread + 3 < 64 { thread + 3 } else { thread };
        let expected = match warp {
            0 => [ballot, 0, 0, 0],
            1 => [0, 0, 0, source << 40],
            _ => [ballot, -1, -1, 0],
        };
        assert_eq!(row, expected, "thread {thread}");
    }
    Ok(())
}

/// CUDA tolerates this, so programs do it. The CPU device reports it.
fn threads_may_leave_before_a_barrier(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel reverse
        \! param DATA i32[N]
        \! shared TILE i32[64]
        \! grid 1
        \! block 64
        TID-X N >= IF EXIT THEN
        DATA TID-X TH@  TILE TID-X TH!  BARRIER
        TILE N 1- TID-X - TH@  DATA TID-X TH!",
    );
    let mut data: Vec<i32> = (0..37).collect();
    kernel.call(args![&mut data]).launch(device)?;
    assert!(data.into_iter().eq((0..37).rev()));
    Ok(())
}

/// A predicated loop votes, which shows as a word of shared memory.
fn only_divergent_barriers_cost_anything() -> Outcome {
    let votes = |body: &str| {
        let header = "\\! kernel k\n\\! param N i64\n\\! param OUT i64[32]\n\\! block 32\n";
        compile(&format!("{header}{body}"))
            .info
            .spirv
            .portable
            .shared_bytes
            > 0
    };
    assert!(!votes(
        "N BID-X DO BARRIER LOOP  TID-X IF EXIT THEN  1 OUT !"
    ));
    assert!(!votes("TID-X N DO 1 OUT +! LOOP  N 0 DO BARRIER LOOP"));
    assert!(votes("OUT @ 0 DO BARRIER LOOP"));
    assert!(votes("N 0 DO  BARRIER  I TID-X = IF LEAVE THEN  LOOP"));
    assert!(votes(
        "0 BEGIN  BARRIER  DUP N < WHILE  TID-X +  REPEAT DROP"
    ));
    Ok(())
}

fn warps_take_their_own_ways(device: &Device) -> Outcome {
    let exchanges = ["5 SHFL-XOR", "3 SHFL-UP", "1 AND BALLOT", "DUP SHFL"];
    compare_with_the_cpu(device, "WARP-ID 7 * BID-X +", &exchanges)
}

fn blocks_take_their_own_ways(device: &Device) -> Outcome {
    let exchanges = ["TILE TID-X TH!  BARRIER  TILE 95 TID-X - TH@  BARRIER"];
    compare_with_the_cpu(device, "SEEDS BID-X TH@", &exchanges)
}

/// `group` is a number that is the same in all the threads that an exchange needs.
fn compare_with_the_cpu(device: &Device, group: &str, exchanges: &[&str]) -> Outcome {
    let count = env::var("WARPFORTH_PREDICATION_PROGRAMS").map_or(Ok(4), |count| count.parse())?;
    for seed in 0..count {
        let mut writer = Writer {
            random: Rng::with_seed(seed),
            exchanges,
            checks: seed % 2 == 1,
        };
        let text = format!(
            "\\! kernel walk\n\\! param SEEDS i64[4] in\n\\! param OUT i64[384]\n\
             \\! param VICTIM i64\n\\! shared TILE i64[96]\n\\! grid 4\n\\! block 96\n\
             : walk  GLOBAL-ID  {group}  BID-X {{ x group block -- }}\n{} x ;\n\
             walk  OUT GLOBAL-ID TH +!",
            writer.statements(2, 0)
        );
        let kernel = compile_at(if seed % 4 < 2 { 3 } else { 0 }, &text);
        for victim in [-1, 40, 383] {
            let expected = run(&kernel, &Device::cpu(), victim)?;
            assert!(
                run(&kernel, device, victim)? == expected,
                "victim {victim} of\n{text}"
            );
        }
    }
    Ok(())
}

/// The output, or the text of a fault.
fn run(
    kernel: &TestKernel,
    device: &Device,
    victim: i64,
) -> Result<Result<Vec<i64>, String>, Error> {
    let mut out = vec![0_i64; 384];
    match kernel
        .call(args![&[5_i64, 18, 43, 60], &mut out, victim])
        .launch(device)
    {
        Err(Error::Fault(fault)) => Ok(Err(fault.to_string())),
        launched => launched.map(|()| Ok(out)),
    }
}

/// Writes statements over three locals: `x` is a thread's own, `group` is shared by the threads of
/// an exchange though the compiler cannot tell, and `block` is plainly the same in a whole block.
struct Writer<'a> {
    random: Rng,
    exchanges: &'a [&'a str],
    /// Whether to write checks that the thread `VICTIM` fails.
    checks: bool,
}

impl Writer<'_> {
    fn statements(&mut self, depth: u32, loops: usize) -> String {
        let count = 2 + self.random.usize(..2);
        (0..count)
            .map(|_| self.statement(depth, loops) + "\n")
            .collect()
    }

    fn statement(&mut self, depth: u32, loops: usize) -> String {
        let number = self.random.usize(..100);
        let local = self.random.choice(["group", "block"]).unwrap();
        let next = format!("{local} 5 * {number} + 61 MOD DUP TO {local}");
        let checks = self.checks;
        let mut inner = |loops| self.statements(depth.saturating_sub(1), loops);
        match number % if depth == 0 { 7 } else { 14 } {
            0 if loops > 0 => format!("{next} 3 AND 0= IF LEAVE THEN"),
            1 => format!("{next} 7 AND 0= IF {} x EXIT THEN", "UNLOOP ".repeat(loops)),
            2 => format!("x 3 AND 0 ?DO  x {number} + I * 1+ TO x  LOOP"),
            3 if checks => "GLOBAL-ID VICTIM <> ASSERT".to_owned(),
            4 => "x OUT GLOBAL-ID TH +!".to_owned(),
            7 | 8 => format!("{next} 1 AND IF\n{}THEN", inner(loops)),
            9 | 10 => format!(
                "{next} 1 AND IF\n{}ELSE\n{}THEN",
                inner(loops),
                inner(loops)
            ),
            11.. => format!("{next} 3 AND 0 ?DO\n{}LOOP", inner(loops + 1)),
            _ => format!(
                "x {}  x 3 * + TO x",
                *self.random.choice(self.exchanges).unwrap()
            ),
        }
    }
}
