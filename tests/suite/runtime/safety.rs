//! A safe launch cannot touch memory outside its arguments, or write through `&`.
//!
//! Each kernel reaches an element at a given index in its own way. It must work for an index that is
//! inside, fault for any other, and work again afterwards.

use warpforth::__private::{Arg, forget_faults};
use warpforth::{Absent, Device, Result};

use crate::support::{Outcome, Suite, compile_at};

/// Each is outside an array of four, though some are inside once cut to 32 bits or scaled to bytes
/// in 32 bits, or in 64.
const OUTSIDE: [i64; 10] = [
    4,
    -1,
    1 << 30,
    1 << 31,
    1 << 32,
    (1 << 32) + 1,
    -(1 << 32),
    1 << 40,
    (1 << 53) - 1,
    (1 << 62) + 1,
];

/// A name, what is declared beside the usual parameters, a body that stores 7 in `OUT` if `INDEX` is
/// 3, and what the fault says otherwise. `A` and `B` hold four 7s each, and only `B` is writable.
const ACCESSES: &[(&str, &str, &str, &str)] = &[
    ("global_load", "", "A INDEX TH@", "of `A`"),
    ("global_store", "", "7 B INDEX TH!  B 3 TH@", "of `B`"),
    ("scaled_by_hand", "", "A INDEX 4 * + I32@", "of `A`"),
    ("atomic", "", "1 B INDEX TH ATOMIC+", "of `B`"),
    ("vector", "", "A INDEX 3 - 4 * TH4@  NIP NIP NIP", "of `A`"),
    (
        "shared_load",
        "shared S i32[4]",
        "7 S 3 TH!  S INDEX TH@",
        "of `S`",
    ),
    (
        "shared_store",
        "shared S i32[4]",
        "0 S 3 TH!  7 S INDEX TH!  S 3 TH@",
        "of `S`",
    ),
    (
        "private_load",
        "private P i32[4]",
        "7 P 3 TH!  P INDEX TH@",
        "of `P`",
    ),
    (
        "private_store",
        "private P i32[4]",
        "7 P INDEX TH!  P 3 TH@",
        "of `P`",
    ),
    (
        "constant_table",
        "table T i32 1 3 5 7",
        "T INDEX TH@",
        "of `T`",
    ),
    (
        "met_in_a_branch",
        "",
        "INDEX 1 AND IF A ELSE B THEN  INDEX TH@",
        "read",
    ),
    (
        "met_across_spaces",
        "shared S i32[4]",
        "7 S 3 TH!  INDEX 1 AND IF S ELSE A THEN  INDEX 4 * + I32@",
        "read",
    ),
    (
        "swapped_in_a_loop",
        "",
        "A B  A 0 TH@ 0 DO SWAP LOOP  DROP INDEX TH@",
        "of `B`",
    ),
    (
        "walked_in_a_loop",
        "",
        "A  BEGIN 4 +  DUP A INDEX 4 * + = OVER I32@ 0= OR UNTIL I32@",
        "of `A`",
    ),
    ("filled", "", "B INDEX 4 * + 4 0 FILL  7", "of `B`"),
    ("moved", "", "A INDEX 4 * +  B 4 MOVE  B 0 TH@", "of `A`"),
];

pub fn register(suite: &mut Suite) {
    for &(name, directive, body, blame) in ACCESSES {
        for level in [0, 3] {
            let name = format!("runtime::safety::{name}::O{level}");
            suite.on_devices(&name, move |device| {
                only_inside(device, level, directive, body, blame)
            });
        }
    }
    tests!(suite.at_both_levels:
        a_view_ends_before_its_buffer,
        an_array_ends_where_it_is_declared_to,
        an_address_from_memory_stays_in_the_arguments,
        nothing_is_written_through_a_shared_borrow,
        a_table_checks_its_entries_and_their_arrays,
        empty_and_absent_arrays_have_no_elements,
        a_misaligned_access_faults,
        a_misaligned_view_gives_the_right_result,
        division_by_zero_faults,
        a_failed_assertion_faults,
        a_fault_before_a_barrier_ends_the_kernel,
        a_fault_ends_a_loop_that_would_not_end,
        a_fault_ends_other_threads_loops,
    );
}

fn only_inside(device: &Device, level: u8, directive: &str, body: &str, blame: &str) -> Outcome {
    let directive = if directive.is_empty() {
        String::new()
    } else {
        format!("\\! {directive}")
    };
    let kernel = compile_at(
        level,
        &format!(
            r"\! kernel reach
            \! param A i32[] in
            \! param B i32[]
            \! param INDEX i64
            \! param OUT i32[1] out
            \! block 1
            \! grid 1
            {directive}
            {body}  OUT 0 TH!"
        ),
    );
    let launch = |index: i64| -> Result<i32> {
        let mut out = [0];
        kernel
            .call(args![&[7; 4], &mut [7; 4], index, &mut out])
            .launch(device)?;
        Ok(out[0])
    };
    assert_eq!(launch(3)?, 7);
    for index in OUTSIDE {
        // That body's own arithmetic would wrap.
        let index = if body.contains("TH4@") {
            index.min(1 << 50)
        } else {
            index
        };
        let blame = if index > 1 << 54 {
            "far outside"
        } else {
            blame
        };
        assert_error!(launch(index), Fault, blame);
    }
    assert_eq!(launch(3)?, 7);
    Ok(())
}

fn a_view_ends_before_its_buffer(device: &Device, level: u8) -> Outcome {
    let poke = compile_at(level, super::POKE);
    let mut buffer = device.create::<i32>(12)?;
    for index in OUTSIDE {
        assert_error!(
            poke.call(args![&mut buffer.slice_mut(4..8)?, index])
                .launch(device),
            Fault
        );
        forget_faults(device)?;
    }
    assert_eq!(buffer.to_vec()?, [0; 12]);
    Ok(())
}

fn an_array_ends_where_it_is_declared_to(device: &Device, level: u8) -> Outcome {
    let poke = compile_at(level, &super::POKE.replace("i32[]", "i32[2,2]"));
    let mut buffer = device.create::<i32>(6)?;
    poke.call(args![&mut buffer, 3_i64]).launch(device)?;
    assert_error!(
        poke.call(args![&mut buffer, 4_i64]).launch(device),
        Fault,
        "element 4 of 4"
    );
    forget_faults(device)?;
    assert_eq!(buffer.to_vec()?, [0, 0, 0, 7, 0, 0]);
    Ok(())
}

/// Loads from one address and stores to another, both of which it finds in memory.
const INDIRECT: &str = r"\! kernel indirect
\! param ADDRESSES u64[2] in
\! param READ i32[] in
\! param WRITTEN i32[]
\! threads 1
ADDRESSES 0 TH@ I32@  ADDRESSES 1 TH@ I32!";

fn an_address_from_memory_stays_in_the_arguments(device: &Device, level: u8) -> Outcome {
    let kernel = compile_at(level, INDIRECT);
    let mut buffer = device.copyin(&[0, 1, 2, 3, 4, 5, 6, 7])?;
    let base = buffer.address();
    let mut copy = |from: u64, to: u64| {
        let (front, mut back) = buffer.split_at_mut(4)?;
        let (read, mut written) = (front.slice(1..3)?, back.slice_mut(1..3)?);
        let addresses = [from, to].map(|index| base.wrapping_add(index.wrapping_mul(4)));
        let launch = kernel.call(args![&addresses, &read, &mut written]);
        launch.launch(device).and(forget_faults(device))
    };
    for stray in [
        0,
        3,
        4,
        7,
        u64::MAX,
        (1 << 30) + 5,
        (base / 4).wrapping_neg(),
    ] {
        assert_error!(copy(1, stray), Fault, "wrote to address");
        assert_error!(copy(stray, 5), Fault, "read from address");
    }
    copy(2, 5)?;
    copy(5, 6)?;
    assert_eq!(buffer.to_vec()?, [0, 1, 2, 3, 4, 2, 2, 7]);
    Ok(())
}

fn nothing_is_written_through_a_shared_borrow(device: &Device, level: u8) -> Outcome {
    let (read, mut written) = (device.copyin(&[1])?, device.copyin(&[2])?);
    let addresses = [written.address(), read.address()];
    let indirect = compile_at(level, INDIRECT);
    assert_error!(
        indirect
            .call(args![&addresses, &read, &mut written])
            .launch(device),
        Fault
    );
    forget_faults(device)?;

    let offset = compile_at(
        level,
        r"\! kernel offset
        \! param READ i32[] in
        \! param WRITTEN i32[]
        \! threads 1
        9  WRITTEN  READ WRITTEN - +  I32!",
    );
    assert_error!(
        offset.call(args![&read, &mut written]).launch(device),
        Fault
    );
    assert_eq!(read.to_vec()?, [1]);
    Ok(())
}

fn a_table_checks_its_entries_and_their_arrays(device: &Device, level: u8) -> Outcome {
    let kernel = compile_at(
        level,
        r"\! kernel rows
        \! param ROWS i32[][]
        \! param ROW i64
        \! param COLUMN i64
        \! threads 1
        7  ROWS ROW TH@  COLUMN TH!",
    );
    let mut buffer = device.create::<i32>(8)?;
    let (mut first, mut second) = buffer.split_at_mut(4)?;
    let mut rows = device.attach_mut([&mut first, &mut second])?;
    let mut launch = |row: i64, column: i64| {
        let launch = kernel.call(args![Arg::table_mut(&mut rows), row, column]);
        launch.launch(device).and(forget_faults(device))
    };
    for index in OUTSIDE {
        assert_error!(launch(0, index), Fault, "`ROWS[…]`");
        assert_error!(launch(index, 0), Fault, "`ROWS`");
    }
    assert_error!(launch(2, 0), Fault, "`ROWS`");
    launch(1, 2)?;
    assert_eq!(buffer.to_vec()?, [0, 0, 0, 0, 0, 0, 7, 0]);
    Ok(())
}

fn empty_and_absent_arrays_have_no_elements(device: &Device, level: u8) -> Outcome {
    for declaration in ["i32[] optional", "i32[4] optional"] {
        let poke = compile_at(level, &super::POKE.replace("i32[]", declaration));
        let absent = Arg::optional_mut::<i32>(Absent);
        assert_error!(
            poke.call(args![absent, 0_i64]).launch(device),
            Fault,
            "element 0 of 0"
        );
    }
    let poke = compile_at(level, super::POKE);
    assert_error!(
        poke.call(args![&mut [0; 0], 0_i64]).launch(device),
        Fault,
        "element 0 of 0"
    );
    let mut buffer = device.create::<i32>(2)?;
    assert_error!(
        poke.call(args![&mut buffer.slice_mut(1..1)?, 0_i64])
            .launch(device),
        Fault
    );
    assert_eq!(buffer.to_vec()?, [0; 2]);
    Ok(())
}

fn a_misaligned_access_faults(device: &Device, level: u8) -> Outcome {
    let kernel = compile_at(
        level,
        r"\! kernel wide
        \! param DATA i32[]
        \! param BYTES i64
        \! threads 1
        1 2 3 4  DATA BYTES +  0 TH4!",
    );
    let mut buffer = device.create::<i32>(12)?;
    let mut launch = |start: usize, bytes: i64| {
        kernel
            .call(args![&mut buffer.slice_mut(start..)?, bytes])
            .launch(device)
            .and(forget_faults(device))
    };
    for (start, bytes) in [(0, 1), (0, 8), (1, 0), (2, 16)] {
        assert_error!(
            launch(start, bytes),
            Fault,
            "misaligned access to `DATA`",
            "multiple of 16"
        );
    }
    launch(1, 12)?;
    assert_eq!(buffer.to_vec()?, [0, 0, 0, 0, 1, 2, 3, 4, 0, 0, 0, 0]);
    Ok(())
}

/// The compiler merges accesses only where the real addresses allow it.
fn a_misaligned_view_gives_the_right_result(device: &Device, level: u8) -> Outcome {
    let axpy = compile_at(level, super::AXPY);
    let numbers: Vec<i32> = (0..2100).collect();
    let x = device.copyin(&numbers)?;
    for (x_start, y_start) in [(0, 0), (1, 0), (0, 2), (3, 3)] {
        let mut y = device.create::<i32>(2100)?;
        let (from, mut to) = (
            x.slice(x_start..x_start + 2050)?,
            y.slice_mut(y_start..y_start + 2050)?,
        );
        axpy.call(args![1, &from, &mut to]).launch(device)?;
        let mut expected = vec![0; 2100];
        expected[y_start..][..2050].copy_from_slice(&numbers[x_start..][..2050]);
        assert_eq!(y.to_vec()?, expected);
    }
    Ok(())
}

/// Runs `body` on one block of 64 threads, which must fault for an `N` of 0 and not for 1.
fn faults_on_zero(device: &Device, level: u8, body: &str, blame: &str) -> Outcome {
    let kernel = compile_at(
        level,
        &format!(
            r"\! kernel trouble
            \! param N i64
            \! param DATA i64[]
            \! shared TILE i64[64]
            \! block 64
            \! grid 1
            {body}"
        ),
    );
    assert_error!(
        kernel.call(args![0_i64, &mut [1_i64; 64]]).launch(device),
        Fault,
        blame
    );
    Ok(kernel.call(args![1_i64, &mut [1_i64; 64]]).launch(device)?)
}

fn division_by_zero_faults(device: &Device, level: u8) -> Outcome {
    for division in [
        "N /",
        "N MOD",
        "N /MOD +",
        "3 N */",
        "0 N UM/MOD +",
        "N / DROP 0",
    ] {
        let body = format!("TID-X {division}  DATA TID-X TH!");
        faults_on_zero(device, level, &body, "divided by zero")?;
    }
    Ok(())
}

fn a_failed_assertion_faults(device: &Device, level: u8) -> Outcome {
    faults_on_zero(device, level, "TID-X 40 <> N OR ASSERT", "thread (40,0,0)")?;
    faults_on_zero(device, level, r#"N 0= ABORT" no rows""#, "no rows")
}

fn a_fault_before_a_barrier_ends_the_kernel(device: &Device, level: u8) -> Outcome {
    let body = "10 0 DO
        DATA TID-X 1+ N - TH@  TILE TID-X TH!  BARRIER
        TILE 63 TID-X - TH@  BLOCK-SUM  DATA TID-X TH!  BARRIER
    LOOP";
    faults_on_zero(device, level, body, "thread (63,0,0)")
}

fn a_fault_ends_a_loop_that_would_not_end(device: &Device, level: u8) -> Outcome {
    let search = "0 BEGIN  1+  DATA OVER TH@ N =  OVER 64 < AND UNTIL DROP";
    faults_on_zero(device, level, search, "element 64 of 64")?;
    let counted = "N IF 64 ELSE $7FFFFFFFFFFFFFFF THEN  0 DO  2 DATA I TH!  LOOP";
    faults_on_zero(device, level, counted, "wrote past the end")?;
    let with_barrier = "0 BEGIN  1+  BARRIER  DATA OVER TH@ DROP  N UNTIL DROP";
    faults_on_zero(device, level, with_barrier, "element 64 of 64")
}

/// The threads wait for a flag that the faulting one would have set.
fn a_fault_ends_other_threads_loops(device: &Device, level: u8) -> Outcome {
    let body = "TID-X 0= IF  5 DATA N 1- TH!  THEN  BARRIER
        BEGIN  0 DATA ATOMIC+ 5 =  UNTIL";
    faults_on_zero(device, level, body, "element -1 of 64")
}
