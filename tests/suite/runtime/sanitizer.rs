//! What the CPU device reports, and what it must not.

use std::env;
use std::process::Command;
use std::time::Duration;

use warpforth::__private::{
    capture_output, forget_faults, set_notice_delay, start_profile, take_output, take_profile,
};
use warpforth::{Device, Result};

use crate::support::{Outcome, Suite, compile, compile_at};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_cpu:
        a_shared_race_names_the_array_both_lines_and_both_threads,
        a_race_between_blocks_is_reported,
        a_race_between_neighbouring_indices_is_reported,
        a_read_of_unwritten_shared_memory_is_reported,
        a_barrier_that_some_threads_miss_is_reported,
        a_warp_word_that_some_lanes_miss_is_reported,
        correct_kernels_get_no_report,
        the_sanitizer_can_be_turned_off,
        a_read_of_an_out_array_before_its_write_is_reported,
        a_loop_that_repeats_its_state_is_reported,
        the_step_budget_stops_a_loop_and_can_be_raised,
        a_finding_of_an_enqueued_launch_is_pending,
        an_unchecked_launch_still_cannot_corrupt_the_host,
        prints_are_captured,
        a_profile_counts_sectors_by_line,
    );
    tests!(suite.test: a_long_launch_says_once_where_it_is_and_goes_on);
    // Other systems do not all enforce a limit on a process's address space.
    #[cfg(target_os = "linux")]
    tests!(suite.test: a_sanitizer_without_memory_gives_an_error);
}

/// A kernel whose body starts on line 6.
fn with_body(body: &str) -> String {
    format!(
        "\\! kernel suspect\n\\! param DATA i32[128]\n\\! shared TILE i32[64]\n\\! block 64\n\\! grid 2\n{body}"
    )
}

fn run(device: &Device, body: &str) -> Result<()> {
    compile(&with_body(body))
        .call(args![&mut [1; 128]])
        .launch(device)
}

/// The last thread reads what the first writes, with no barrier between.
const SHARED_RACE: &str = "0 TILE TID-X TH!  BARRIER
TID-X 0= IF  5 TILE 3 TH!  THEN
TID-X 63 = IF  TILE 3 TH@  DATA BID-X TH!  THEN";

fn a_shared_race_names_the_array_both_lines_and_both_threads(device: &Device) -> Outcome {
    assert_error!(
        run(device, SHARED_RACE),
        Sanitizer,
        "kernel `suspect` has a data race at element 3 of shared `TILE`",
        "test.forth:7:",
        "thread (0,0,0) writes",
        "test.forth:8:",
        "thread (63,0,0) reads",
    );
    Ok(())
}

/// On a GPU, one thread would run all four.
fn a_race_between_neighbouring_indices_is_reported(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel racy
        \! param X i32[N] in
        \! param TOTAL i32[1]
        \! threads N
        X GLOBAL-ID TH@  TOTAL 0 TH@ +  TOTAL 0 TH!",
    );
    let result = kernel.call(args![&[1, 2, 3, 4], &mut [0]]).launch(device);
    assert_error!(result, Sanitizer, "data race at element 0 of `TOTAL`");
    Ok(())
}

fn a_race_between_blocks_is_reported(device: &Device) -> Outcome {
    let result = run(device, "TID-X 0= IF  BID-X 5 + DATA 9 TH!  THEN");
    assert_error!(
        result,
        Sanitizer,
        "race at element 9 of `DATA`",
        "block (0,0,0)",
        "block (1,0,0)"
    );
    Ok(())
}

fn a_read_of_unwritten_shared_memory_is_reported(device: &Device) -> Outcome {
    let body =
        "TID-X 20 <> IF  1 TILE TID-X TH!  THEN  BARRIER\nTILE TID-X TH@  DATA GLOBAL-ID TH!";
    assert_error!(
        run(device, body),
        Sanitizer,
        "unwritten",
        "element 20 of shared `TILE`",
        ":7:"
    );
    Ok(())
}

fn a_barrier_that_some_threads_miss_is_reported(device: &Device) -> Outcome {
    let result = run(device, "TID-X 40 < IF\nBARRIER THEN  1 DATA GLOBAL-ID TH!");
    assert_error!(
        result,
        Sanitizer,
        "barrier that not all threads",
        "test.forth:7:1"
    );
    Ok(())
}

fn a_warp_word_that_some_lanes_miss_is_reported(device: &Device) -> Outcome {
    let result = run(
        device,
        "TID-X 1 AND IF\nTID-X 1 SHFL-XOR  DATA GLOBAL-ID TH!  THEN",
    );
    assert_error!(result, Sanitizer, "not all lanes", "test.forth:7:");
    Ok(())
}

fn correct_kernels_get_no_report(device: &Device) -> Outcome {
    run(device, "1 DATA ATOMIC+ DROP")?;
    run(device, "5 DATA 0 TH!  5 TILE 0 TH!")?;
    run(
        device,
        "TID-X TILE TID-X TH!  BARRIER  TILE 63 TID-X - TH@  DATA GLOBAL-ID TH!",
    )?;
    Ok(run(
        device,
        "TID-X BLOCK-SUM  BLOCK-SUM  DATA GLOBAL-ID TH!",
    )?)
}

fn the_sanitizer_can_be_turned_off(device: &Device) -> Outcome {
    device.clone().set_sanitizer(false);
    run(device, SHARED_RACE)?;
    assert_error!(run(device, "1 DATA GLOBAL-ID 1+ TH!"), Fault);
    device.set_sanitizer(true);
    assert_error!(run(device, SHARED_RACE), Sanitizer);
    Ok(())
}

/// A host array would give zeros, and a buffer its old values.
fn a_read_of_an_out_array_before_its_write_is_reported(device: &Device) -> Outcome {
    let launch = |body: &str| {
        let kernel = compile(&with_body(body).replace("i32[128]", "i32[128] out"));
        let on_host = kernel.call(args![&mut [1; 128]]).launch(device);
        let on_device = kernel
            .call(args![&mut device.create::<i32>(128)?])
            .launch(device);
        assert_eq!(on_host.is_ok(), on_device.is_ok());
        on_host
    };
    for body in [
        "DATA GLOBAL-ID TH@ 1+  DATA GLOBAL-ID TH!",
        "1 DATA GLOBAL-ID TH ATOMIC+ DROP",
        "DATA GLOBAL-ID TH 1 ERASE  DATA GLOBAL-ID TH@ 1+  DATA GLOBAL-ID TH!",
    ] {
        assert_error!(
            launch(body),
            Sanitizer,
            "unwritten memory at element 0 of `DATA`",
            ":6:",
            "write the element first, or remove the `out`"
        );
    }
    Ok(launch(
        "1 DATA GLOBAL-ID TH!  BARRIER  1 DATA GLOBAL-ID 1 XOR TH ATOMIC+ DROP",
    )?)
}

fn a_loop_that_repeats_its_state_is_reported(device: &Device) -> Outcome {
    // A cycle that is missed fails the test, rather than hangs it.
    device.set_step_budget(1 << 23);
    for endless in [
        "0 BEGIN  DATA SWAP TH@  DUP 0< UNTIL  DATA GLOBAL-ID TH!",
        "0 BEGIN  1+ 3 MOD  DUP DATA GLOBAL-ID TH!  DUP 5 = UNTIL DROP",
        "BEGIN  BARRIER  DATA DATA 0 TH@ TH@ 0= UNTIL",
        "BEGIN  0 DATA DATA 0 TH@ TH ATOMIC+ 0= UNTIL",
    ] {
        let kernel = compile(&with_body(&format!("TID-X TILE TID-X TH!\n{endless}")));
        let result = kernel.call(args![&mut [1; 128]]).launch(device);
        assert_error!(
            result,
            Sanitizer,
            "kernel `suspect` has a loop that never ends",
            ":7:"
        );
    }
    Ok(())
}

/// Set in a process that runs one test for its parent.
const IS_CHILD: &str = "WARPFORTH_TEST_IS_CHILD";

/// Runs a test in a process of its own, after a line of shell, and gives its standard error.
fn run_alone(prelude: &str, test: &str) -> Result<String, libtest_mimic::Failed> {
    let mut command = Command::new(env::current_exe()?);
    if !prelude.is_empty() {
        command = Command::new("sh");
        command
            .arg("-c")
            .arg(format!(r#"{prelude} && exec "$0" "$@""#))
            .arg(env::current_exe()?);
    }
    let output = command
        .args([test, "--test-threads=1"])
        .env(IS_CHILD, "1")
        .output()?;
    let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8);
    let (stdout, stderr) = (stdout?, stderr?);
    assert!(stdout.contains("ok. 1 passed"), "{stdout}{stderr}");
    Ok(stderr)
}

fn a_long_launch_says_once_where_it_is_and_goes_on() -> Outcome {
    if env::var_os(IS_CHILD).is_none() {
        let printed = run_alone("", "a_long_launch_says_once")?;
        let notice = "kernel `suspect` is still running after 0 seconds\n  --> test.forth:7:";
        assert_eq!(printed.matches(notice).count(), 1, "{printed}");
        return Ok(());
    }
    let (device, mut data) = (Device::cpu(), [200_000; 128]);
    let body = "1\nDATA GLOBAL-ID TH@ 0 ?DO  5 *  LOOP\nDATA GLOBAL-ID TH!";
    let kernel = compile(&with_body(body));
    kernel.call(args![&mut [50_000; 128]]).launch(&device)?;
    set_notice_delay(&device, Duration::ZERO);
    kernel.call(args![&mut data]).launch(&device)?;
    assert_eq!(data, [5_i32.wrapping_pow(200_000); 128]);
    Ok(())
}

/// The record of one byte in each 1,024 takes twenty times the array's size.
#[cfg(target_os = "linux")]
fn a_sanitizer_without_memory_gives_an_error() -> Outcome {
    if env::var_os(IS_CHILD).is_none() {
        return run_alone("ulimit -v 400000", "a_sanitizer_without_memory").map(drop);
    }
    let kernel = compile(
        "\\! kernel sparse\n\\! param DATA u8[N]\n\\! threads N/1024\n1 DATA GLOBAL-ID 1024 * TH!",
    );
    let device = Device::cpu();
    let mut data = device.create::<u8>(64 << 20)?;
    let result = kernel.call(args![&mut data]).launch(&device);
    assert_error!(
        result,
        OutOfMemory,
        "the sanitizer",
        "`sparse`",
        "set_sanitizer"
    );
    assert_error!(data.slice(..1)?.to_vec(), OutOfMemory);
    device.set_sanitizer(false);
    data.zero()?;
    kernel.call(args![&mut data]).launch(&device)?;
    assert_eq!(data.slice(1024..1026)?.to_vec()?, [1, 0]);
    Ok(())
}

fn the_step_budget_stops_a_loop_and_can_be_raised(device: &Device) -> Outcome {
    let counting = "1\nBEGIN  DATA GLOBAL-ID TH@ +  DUP 5000 > UNTIL\nDATA GLOBAL-ID TH!";
    device.set_step_budget(2000);
    assert_error!(
        run(device, counting),
        Sanitizer,
        "step budget",
        ":7:",
        "set_step_budget"
    );
    device.set_step_budget(1 << 20);
    Ok(run(device, counting)?)
}

fn a_finding_of_an_enqueued_launch_is_pending(device: &Device) -> Outcome {
    let mut data = device.create::<i32>(128)?;
    compile(&with_body(SHARED_RACE))
        .call(args![&mut data])
        .enqueue(device)?;
    assert_error!(data.to_vec(), Sanitizer, "data race");
    Ok(device.synchronize()?)
}

fn an_unchecked_launch_still_cannot_corrupt_the_host(device: &Device) -> Outcome {
    let poke = compile_at(0, super::POKE);
    let mut buffer = device.create::<i32>(4)?;
    let mut front = buffer.slice_mut(..2)?;
    // SAFETY: the interpreter checks every address by itself.
    let stray = unsafe { poke.call(args![&mut front, 2_i64]).unchecked() };
    assert_error!(stray.launch(device), Sanitizer, "out of bounds", "`DATA`");
    forget_faults(device)?;
    assert_eq!(buffer.to_vec()?, [0; 4]);
    Ok(())
}

fn prints_are_captured(device: &Device) -> Outcome {
    capture_output(device);
    run(device, r#"TID-X 0= IF  ." block " BID-X . CR  THEN"#)?;
    assert_eq!(take_output(device), "block 0 \nblock 1 \n");
    assert_eq!(take_output(device), "");
    Ok(())
}

fn a_profile_counts_sectors_by_line(device: &Device) -> Outcome {
    start_profile(device);
    run(device, "5 DATA GLOBAL-ID TH!\n5 DATA TID-X 2* TH!")?;
    let profile = take_profile(device).ok_or("there is no profile")?;
    let lines = profile.by_line(|_| true);
    let sectors = |line| {
        (
            lines[&("test.forth", line)].sectors,
            lines[&("test.forth", line)].ideal_sectors,
        )
    };
    // Each of four warps stores 128 bytes, which the second line spreads over 256.
    assert_eq!([sectors(6), sectors(7)], [(16, 16), (32, 16)]);
    Ok(())
}
