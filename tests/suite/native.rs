//! What is particular to the native device. With `WARPFORTH_TEST_DEVICES=native`, the other modules'
//! tests run on it too.

use std::thread;

use warpforth::__private::transfers;
use warpforth::{Device, DeviceKind, Error, forth_kernel};

use crate::support::{Outcome, Suite, TestKernel, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.test: best_is_the_sanitizer_in_a_debug_build_and_native_in_a_release_build);
    tests!(suite.on_native:
        the_macro_embeds_native_code,
        host_arrays_are_used_in_place_unless_the_launch_can_fault,
        an_out_array_starts_as_zeros,
        a_misaligned_host_array_passes_the_checks_that_a_copy_would,
        a_fault_names_its_line_block_and_thread,
        a_fault_ends_the_other_blocks,
        a_racing_index_stays_inside_its_array,
        shared_memory_shows_nothing_of_an_earlier_launch,
        warps_and_barriers_work_in_blocks_of_any_shape,
        lanes_part_and_meet_as_threads_do,
        guesses_about_indices_are_tested,
        linear_values_may_wrap_among_the_lanes,
        what_cannot_run_natively_is_interpreted_and_explained,
        every_kind_of_wait_is_interpreted,
        an_atomic_sum_flushes_denormals_as_a_gpu_does,
        loops_that_need_no_other_thread_run_natively,
        several_threads_share_the_device,
    );
}

forth_kernel! {
    #[threads(n)]
    #[native]
    fn triple(x: &mut [i32; n]) {
        x GLOBAL-ID TH@ 3 *  x GLOBAL-ID TH!
    }
}

#[track_caller]
fn compile_natively(text: &str) -> TestKernel {
    let kernel = compile(text);
    assert_eq!(kernel.why_interpreted(), None);
    kernel
}

fn best_is_the_sanitizer_in_a_debug_build_and_native_in_a_release_build() -> Outcome {
    assert_eq!(Device::open("native")?.kind(), DeviceKind::Native);
    let other = match cfg!(debug_assertions) {
        true => DeviceKind::Native,
        false => DeviceKind::Cpu,
    };
    assert!(std::env::var_os("WARPFORTH_DEVICE").is_some() || Device::best()?.kind() != other);
    Ok(())
}

fn the_macro_embeds_native_code(device: &Device) -> Outcome {
    let mut x: Vec<i32> = (0..100_003).collect();
    assert_eq!(triple(&mut x).explain(device)?.passed_over, []);
    triple(&mut x).launch(device)?;
    assert!(x.into_iter().eq((0..100_003).map(|x| 3 * x)));
    Ok(())
}

fn host_arrays_are_used_in_place_unless_the_launch_can_fault(device: &Device) -> Outcome {
    let mut x = [1, 2, 3];
    triple(&mut x).launch(device)?;
    assert_eq!((x, transfers(device)), ([3, 6, 9], Default::default()));

    let scatter = compile_natively(
        r"\! kernel scatter
        \! param PLACES i32[N] in
        \! param X i32[]
        \! threads N
        7 X PLACES GLOBAL-ID TH@ TH!",
    );
    let mut places = [0; 1000];
    places[999] = 3;
    assert_error!(scatter.call(args![&places, &mut x]).launch(device), Fault);
    assert_eq!(x, [3, 6, 9]);
    assert_eq!(transfers(device).uploaded_bytes, size_of_val(&x) as u64);
    Ok(())
}

fn an_out_array_starts_as_zeros(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel odd
        \! param X i32[N] out
        \! threads N
        GLOBAL-ID 1 AND IF  1 X GLOBAL-ID TH!  THEN",
    );
    let mut x = [9; 3];
    kernel.call(args![&mut x]).launch(device)?;
    assert_eq!(x, [0, 1, 0]);
    Ok(())
}

fn a_misaligned_host_array_passes_the_checks_that_a_copy_would(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel reverse
        \! param X i32[4] in
        \! param Y i32[4] out
        \! threads 1
        X 0 TH4@ { a b c d -- }  d c b a Y 0 TH4!",
    );
    let x: Vec<i32> = (0..8).collect();
    for start in 0..4 {
        let mut y = [0; 8];
        let (from, to) = (&x[start..][..4], &mut y[start..][..4]);
        kernel.call(args![from, &mut *to]).launch(device)?;
        assert!(to.iter().eq(from.iter().rev()));
    }
    Ok(())
}

fn a_fault_names_its_line_block_and_thread(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel probe
        \! param X i32[]
        TID-X 11 =  TID-Y 2 = AND  BID-Y 3 = AND  BID-X 1 = AND IF
          1 X TID-X TH!
        THEN",
    );
    let mut x = [0; 5];
    let launch = kernel.call(args![&mut x]).grid((2, 5)).block((13, 3));
    let Err(Error::Fault(fault)) = launch.launch(device) else {
        return Err("it should fault".into());
    };
    let place = (fault.line(), fault.block(), fault.thread());
    assert_eq!(place, (4, [1, 3, 0], [11, 2, 0]));
    assert!(fault.to_string().contains("11"), "{fault}");
    Ok(())
}

/// Neither the long loops nor the blocks that have yet to start would end in anyone's lifetime.
fn a_fault_ends_the_other_blocks(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel endless
        \! param X i64[]
        \! block 8
        BID-X BID-Y OR IF  1  1 62 LSHIFT 0 DO  DUP * I +  LOOP  X 0 TH!  THEN
        0 X X 1 TH@ TH!",
    );
    let mut x = [0_i64, 2];
    let launch = kernel.call(args![&mut x]).grid((1 << 30, 60_000));
    assert_error!(launch.launch(device), Fault);
    Ok(())
}

fn a_racing_index_stays_inside_its_array(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel race
        \! param INDEX i64[32]
        \! param X i32[]
        \! block 32
        \! grid 64
        2000 0 DO
          I BID-X + 1 AND 8 *  INDEX TID-X TH!
          INDEX TID-X TH@  DUP 4 U< IF  1 X ROT TH!  ELSE  DROP  THEN
          INDEX I 31 AND TH@  DUP 4 U< IF  1 X ROT TH!  ELSE  DROP  THEN
        LOOP",
    );
    let (mut index, mut x) = (device.create::<i64>(32)?, device.create::<i32>(16)?);
    let (mut head, _) = x.split_at_mut(4)?;
    kernel.call(args![&mut index, &mut head]).launch(device)?;
    assert_eq!(x.to_vec()?[1..], [0; 15]);
    Ok(())
}

fn shared_memory_shows_nothing_of_an_earlier_launch(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel peek
        \! param X i32[64] out
        \! shared S i32[64]
        \! block 64
        \! grid 1
        S 63 TID-X - TH@ X TID-X TH!  BARRIER  77 S TID-X TH!",
    );
    for _ in 0..2 {
        let mut x = [1; 64];
        kernel.call(args![&mut x]).launch(device)?;
        assert_eq!(x, [0; 64]);
    }
    Ok(())
}

/// Runs a kernel that fills `X` on both devices, and compares them.
fn agrees_with_the_interpreter(device: &Device, kernel: &TestKernel, block: [u32; 3]) -> Outcome {
    let run = |device| {
        let mut x = vec![0_i64; 2 * block.iter().product::<u32>() as usize];
        let launch = kernel.call(args![&mut x]).grid(2).block(block);
        launch.launch(device).map(|()| x)
    };
    assert_eq!(
        run(device)?,
        run(&Device::cpu())?,
        "in a block of {block:?}"
    );
    Ok(())
}

fn warps_and_barriers_work_in_blocks_of_any_shape(device: &Device) -> Outcome {
    const BODY: &str = r"
        \! param X i64[]
        \! shared S i64[1024]
        BDIM-X BDIM-Y * BDIM-Z * { threads -- }
        TID-Z BDIM-Y * TID-Y + BDIM-X * TID-X + { me -- }
        me 7 * LANE-ID + 40 LSHIFT BID-X +
        3 0 DO
          DUP S me TH!  BARRIER
          S me I + 1+ threads MOD TH@ +  BARRIER
          DUP 5 SHFL-XOR XOR  DUP I 1+ SHFL-DOWN +  me 3 MOD 0= BALLOT +
        LOOP
        X BID-X threads * me + TH!";
    let undeclared = compile_natively(&format!("\\! kernel any{BODY}"));
    for block in [[1, 1, 1], [64, 2, 1], [45, 1, 1], [5, 7, 3], [1024, 1, 1]] {
        agrees_with_the_interpreter(device, &undeclared, block)?;
    }
    for block @ [x, y, z] in [[1, 1, 1], [12, 1, 1], [16, 6, 1], [32, 2, 2]] {
        let declared = compile_natively(&format!("\\! kernel one\n\\! block {x},{y},{z}{BODY}"));
        agrees_with_the_interpreter(device, &declared, block)?;
    }
    Ok(())
}

fn lanes_part_and_meet_as_threads_do(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel wander
        \! param X i64[]
        \! private SEEN u8[16]
        : steps { n -- count }
          0  BEGIN  n 1 >  WHILE
            n 1 AND IF  n 3 * 1+  ELSE  n 2/  THEN TO n
            1+  DUP SEEN n 15 AND TH!
            n 15 AND 0 ?DO
              SEEN I TH@ 40 > IF  I + UNLOOP EXIT  THEN
              I TID-X = IF  LEAVE  THEN
            LOOP
          REPEAT ;
        GLOBAL-ID steps  X GLOBAL-ID TH!",
    );
    [[100, 1, 1], [3, 1, 1]]
        .into_iter()
        .try_for_each(|block| agrees_with_the_interpreter(device, &kernel, block))
}

fn guesses_about_indices_are_tested(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel shift
        \! param WIDTH i32
        \! param ROWS i32[N] in
        \! param PAIRS i32[N,2] in
        \! param QUADS i32[N,4] in
        \! param X i32[N] out
        \! threads N
        GLOBAL-ID WIDTH /MOD { column row -- }
        row WIDTH *  column 1+ WIDTH MOD +  N 1- MIN { next -- }
        ROWS row TH@  ROWS next TH@ 3 * +  PAIRS next 0 AT@ +  PAIRS next 1 AT@ -
        QUADS next 0 AT 0 TH4@ - + - +  X GLOBAL-ID TH!",
    );
    let rows: Vec<i32> = (0..1000).map(|at| at * at).collect();
    let pairs: Vec<i32> = (0..2000).map(|at| at * at % 1009).collect();
    let quads: Vec<i32> = (0..1000)
        .flat_map(|at| [5 * at, at, 3 * at, 2 * at])
        .collect();
    for width in [1, 7, 100, 2000] {
        let mut x = vec![0; rows.len()];
        let launch = kernel.call(args![width as i32, &rows, &pairs, &quads, &mut x]);
        launch.launch(device)?;
        for (at, &found) in x.iter().enumerate() {
            let next = (at / width * width + (at + 1) % width).min(999);
            let expected =
                rows[at / width] + 3 * rows[next] + pairs[2 * next] - pairs[2 * next + 1];
            let expected = expected + 3 * next as i32;
            assert_eq!(found, expected, "at {at} of rows of {width}");
        }
    }
    Ok(())
}

fn linear_values_may_wrap_among_the_lanes(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel wrap
        \! param X i64[]
        : tests { n -- bits }
          n 0< 1 AND  n 9 U< 2 AND OR  n -3 = 4 AND OR  5 n < 8 AND OR
          n 32 LSHIFT 0< 16 AND OR  n $FFFFFFFF AND 7 RSHIFT 32 * OR ;
        0  4 0 DO
          I 61 LSHIFT 2* 1 31 LSHIFT BID-X * + 20 - { start -- }
          start TID-X + tests XOR 3 *  start 40 + TID-X 3 * - tests +
        LOOP  X GLOBAL-ID TH!",
    );
    agrees_with_the_interpreter(device, &kernel, [40, 1, 1])
}

fn what_cannot_run_natively_is_interpreted_and_explained(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel relay
        \! param X i32[2]
        \! block 64
        \! grid 1
        TID-X 0= IF  BEGIN  X 0 TH ATOMIC@  UNTIL  5 X 1 TH!  THEN
        TID-X 63 = IF  1 X 0 TH ATOMIC!  THEN",
    );
    let mut x = [0, 0];
    let explanation = kernel.call(args![&mut x]).explain(device)?.to_string();
    assert!(explanation.contains("not `native code`"), "{explanation}");
    assert!(
        kernel
            .why_interpreted()
            .is_some_and(|why| why.contains("wait"))
    );
    kernel.call(args![&mut x]).launch(device)?;
    assert_eq!(x, [1, 5]);

    let printer = compile("\\! kernel printer\n\\! threads 1\n1 .");
    assert_eq!(printer.why_interpreted(), Some("it prints"));
    Ok(())
}

fn every_kind_of_wait_is_interpreted(_: &Device) -> Outcome {
    for wait in [
        "BEGIN  0 1 X ATOMIC-CAS 0=  UNTIL",
        "BEGIN  1 X ATOMIC-SWAP 0=  UNTIL",
        "BEGIN  1 X ATOMIC+  WHILE  -1 X ATOMIC+ DROP  REPEAT",
        "BEGIN  X ATOMIC@ { v -- }  v 1 AND IF  FALSE  ELSE  v v 1+ X ATOMIC-CAS v =  THEN  UNTIL",
        "BEGIN  X ATOMIC@ -2 AND { v -- }  v v 1+ X ATOMIC-CAS v =  UNTIL",
        "0  BEGIN  X OVER TH ATOMIC@ IF  1+  THEN  DUP 64 =  UNTIL  DROP",
        "1 0 DO  X ATOMIC@ 1 AND  +LOOP",
        "BEGIN  TID-X 0= IF  X ATOMIC@ S !  THEN  BARRIER  S @ GDIM-X =  BARRIER  UNTIL",
    ] {
        let head = "\\! kernel wait\n\\! param X i32[64]\n\\! shared S i64";
        let why = compile(&format!("{head}\n{wait}  0 X ATOMIC!")).why_interpreted();
        assert!(why.is_some_and(|why| why.contains("wait")), "{wait}");
    }
    Ok(())
}

fn an_atomic_sum_flushes_denormals_as_a_gpu_does(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel add
        \! param TERMS f32[N] in
        \! param SUMS f32[N]
        \! threads N
        TERMS GLOBAL-ID TH@  SUMS GLOBAL-ID TH ATOMIC+ DROP",
    );
    let (terms, mut sums) = ([1e-40_f32, 1.5e-38, 1.0], [0.0_f32, -1.4e-38, 2.0]);
    kernel.call(args![&terms, &mut sums]).launch(device)?;
    assert_eq!(sums, [0.0, 0.0, 3.0]);
    Ok(())
}

fn loops_that_need_no_other_thread_run_natively(device: &Device) -> Outcome {
    let kernel = compile_natively(
        r"\! kernel queue
        \! param NEXT i32[1]
        \! param TOTAL i32[1]
        \! block 32
        \! grid 8
        : add { n -- }
          0  BEGIN { old -- }
            old  old n +  TOTAL 0 TH ATOMIC-CAS  DUP old =
          UNTIL  DROP ;
        BEGIN  1 NEXT 0 TH ATOMIC+  DUP 1000 <  WHILE  add  REPEAT  DROP",
    );
    let (mut next, mut total) = ([0], [0]);
    kernel.call(args![&mut next, &mut total]).launch(device)?;
    assert_eq!((next, total), ([1256], [499_500]));
    Ok(())
}

fn several_threads_share_the_device(device: &Device) -> Outcome {
    let work = |length: usize| {
        let mut x = vec![1; length];
        for _ in 0..10 {
            triple(&mut x).launch(device).unwrap();
        }
        assert!(x.iter().all(|&x| x == 59_049));
    };
    thread::scope(|scope| {
        for length in [10, 20_000, 200_000] {
            scope.spawn(move || work(length));
        }
    });
    Ok(())
}
