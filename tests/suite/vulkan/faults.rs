//! Faults where a thread cannot simply exit.

use warpforth::__private::forget_faults;
use warpforth::Device;

use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: endless_loops_with_barriers_end, a_faulted_thread_stores_nothing);
    tests!(suite.on_devices: a_load_that_no_thread_reaches_is_not_made);
    tests!(suite.on_vulkan: a_fault_ends_a_grid_that_would_take_years);
    tests!(suite.on_vulkan: blocks_that_start_after_a_fault_do_nothing);
}

/// No thread has a loop, in which it would poll.
fn blocks_that_start_after_a_fault_do_nothing(device: &Device) -> Outcome {
    const BLOCKS: i32 = 1 << 16;
    for barrier in ["", "BARRIER"] {
        let kernel = compile(&format!(
            "\\! kernel count\n\\! param RAN i32[1]\n\\! block 8\n\\! grid {BLOCKS}\n\
             TID-X 0= IF  1 RAN ATOMIC+ 0< ASSERT  THEN  {barrier}"
        ));
        let mut ran = device.create::<i32>(1)?;
        assert_error!(kernel.call(args![&mut ran]).launch(device), Fault);
        forget_faults(device)?;
        let ran = ran.to_vec()?[0];
        assert!((1..BLOCKS / 2).contains(&ran), "{ran} blocks ran");
    }
    Ok(())
}

/// The first thread fails, and the others would go round for ever without its store.
fn endless_loops_with_barriers_end(device: &Device) -> Outcome {
    for endless in [
        "FOREVER 0 DO  FOREVER 0 DO  BARRIER  LOOP  LOOP",
        "BEGIN  BARRIER  DONE @  BARRIER  UNTIL",
        "WARP-ID IF  BEGIN  0 DONE ATOMIC+ ANY?  UNTIL  THEN",
        "0 BEGIN  1+  0 DONE ATOMIC+ UNTIL  0 DO  BARRIER  LOOP",
    ] {
        let kernel = compile(&format!(
            "\\! kernel wait\n\\! param DONE i64[1]\n\\! param FOREVER i64\n\\! grid 2\n\
             \\! block 64\nGLOBAL-ID 0= IF  FOREVER 0< ASSERT  1 DONE !  THEN  BARRIER\n{endless}"
        ));
        let launched = kernel.call(args![&mut [0_i64], i64::MAX]).launch(device);
        assert_error!(launched, Fault, "block (0,0,0), thread (0,0,0)");
    }
    Ok(())
}

/// The one check lets the compiler drop the others, so a thread that runs on must not trust them.
fn a_faulted_thread_stores_nothing(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel scatter
        \! param PLACES i64[4] in
        \! param DATA i64[4]
        \! grid 1
        \! block 4
        DATA PLACES TID-X TH@ TH { place -- }
        place @  BARRIER  1+ place !  BARRIER  1 place ATOMIC+ DROP",
    );
    let mut memory = device.create::<i64>(8)?;
    let (mut data, _) = memory.split_at_mut(4)?;
    let launched = kernel
        .call(args![&[0_i64, 1, 5, 3], &mut data])
        .launch(device);
    assert_error!(launched, Fault, "element 5 of 4");
    assert_eq!(memory.slice(4..)?.to_vec()?, [0; 4]);
    Ok(())
}

/// The condition proves the access, so no check stands between a driver and a wild address.
fn a_load_that_no_thread_reaches_is_not_made(device: &Device) -> Outcome {
    for (declaration, array) in [
        ("", "DATA"),
        (
            "\\! shared TILE i64[512]\n0 TILE TID-X TH!  BARRIER",
            "TILE",
        ),
        ("\\! private OWN i64[512]\n1 OWN TID-X TH!", "OWN"),
    ] {
        let kernel = compile(&format!(
            "\\! kernel peek\n\\! param DATA i64[512]\n\\! param AT i64\n\\! grid 1\n\\! block 4\n\
             {declaration}\nAT 512 U< IF  {array} AT TH@  ELSE  7  THEN  DATA TID-X TH!"
        ));
        for at in [(1_i64 << 28) - 1, 1 << 44] {
            let mut data = [0_i64; 512];
            kernel.call(args![&mut data, at]).launch(device)?;
            assert_eq!(data[..5], [7, 7, 7, 7, 0]);
        }
    }
    Ok(())
}

fn a_fault_ends_a_grid_that_would_take_years(device: &Device) -> Outcome {
    let kernel =
        compile("\\! kernel vast\n\\! param DATA i64[]\n\\! block 4\n1 DATA BID-X BID-Y + TH!");
    let mut data = [0_i64; 70_000];
    let launch = kernel.call(args![&mut data]).grid((i32::MAX, 65_535));
    assert_error!(launch.launch(device), Fault, "of 70000");
    Ok(kernel.call(args![&mut data]).grid(70_000).launch(device)?)
}
