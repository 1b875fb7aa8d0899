//! When a fault is returned, what it says, and what it leaves behind.

use warpforth::{Device, Error};

use super::{AXPY, POKE};
use crate::support::{Outcome, Suite, compile, message};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices_and_mock:
        a_fault_names_the_array_the_word_and_the_thread,
        host_arrays_are_left_as_they_were,
        an_enqueued_fault_is_returned_once,
        the_first_enqueued_fault_names_its_kernel,
        a_launch_returns_only_its_own_fault,
        a_read_returns_the_fault_and_copies_nothing,
        mapped_data_is_not_written_back_over_a_fault,
        a_dropped_kernel_still_reports,
    );
    tests!(suite.on_cpu:
        each_check_claims_the_fault_before_it_joins_the_others,
        a_fault_takes_the_whole_warp_from_a_tensor_core,
        a_tensor_core_refuses_a_partial_warp,
    );
}

fn a_fault_names_the_array_the_word_and_the_thread(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel blur
\! param image f32[] in
\! param result f32[] out
: neighbour ( i -- r )  1+ image SWAP TH@ ;
GLOBAL-ID neighbour  result GLOBAL-ID TH!",
    );
    let mut result = [0.0_f32; 128];
    let launch = kernel
        .call(args![&[0.0_f32; 128], &mut result])
        .grid(4)
        .block(32);
    let Err(Error::Fault(fault)) = launch.launch(device) else {
        return Err("there was no fault".into());
    };
    let expected = "kernel `blur` read past the end of `image`: element 128 of 128\n  \
                    --> test.forth:4:39, in `neighbour`, block (3,0,0), thread (31,0,0)";
    assert_eq!(fault.to_string(), expected);
    assert_eq!((fault.kernel(), fault.array()), ("blur", Some("image")));
    assert_eq!(
        (fault.file(), fault.line(), fault.column()),
        ("test.forth", 4, 39)
    );
    assert_eq!((fault.block(), fault.thread()), ([3, 0, 0], [31, 0, 0]));
    Ok(())
}

fn host_arrays_are_left_as_they_were(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel spill
        \! param BOTH i32[]
        \! param WRITTEN i32[] out
        \! param TOTAL i32 reduce +
        \! threads 5
        1 +TO TOTAL  1 WRITTEN GLOBAL-ID TH!  1 BOTH GLOBAL-ID TH!",
    );
    let (mut both, mut written, mut total) = ([9; 4], [9; 5], 9);
    assert_error!(
        kernel
            .call(args![&mut both, &mut written, &mut total])
            .launch(device),
        Fault
    );
    assert_eq!((both, written, total), ([9; 4], [9; 5], 9));
    Ok(())
}

fn an_enqueued_fault_is_returned_once(device: &Device) -> Outcome {
    let (poke, mut data) = (compile(POKE), device.create::<i32>(2)?);
    for index in [2_i64, 3] {
        poke.call(args![&mut data, index]).enqueue(device)?;
        assert_error!(
            device.synchronize(),
            Fault,
            &format!("element {index} of 2")
        );
        device.synchronize()?;
    }
    data.zero()?;
    poke.call(args![&mut data, 1_i64]).enqueue(device)?;
    assert_eq!(data.to_vec()?, [0, 7]);
    Ok(())
}

fn the_first_enqueued_fault_names_its_kernel(device: &Device) -> Outcome {
    let [first, second, third] =
        ["first", "second", "third"].map(|name| compile(&POKE.replace("poke", name)));
    let mut data = device.create::<i32>(2)?;
    first.call(args![&mut data, 0_i64]).enqueue(device)?;
    second.call(args![&mut data, -1_i64]).enqueue(device)?;
    third.call(args![&mut data, 2_i64]).enqueue(device)?;
    assert_error!(
        device.synchronize(),
        Fault,
        "kernel `second` wrote before the start of `DATA`"
    );
    Ok(device.synchronize()?)
}

fn a_launch_returns_only_its_own_fault(device: &Device) -> Outcome {
    let (poke, mut data) = (compile(POKE), device.create::<i32>(2)?);
    poke.call(args![&mut data, 20_i64]).enqueue(device)?;
    let mut y = [0; 1000];
    compile(AXPY)
        .call(args![2, &[1; 1000], &mut y])
        .launch(device)?;
    assert_eq!(y, [2; 1000]);
    assert_error!(
        poke.call(args![&mut data, 30_i64]).launch(device),
        Fault,
        "element 30"
    );
    assert_error!(device.synchronize(), Fault, "element 20");
    Ok(())
}

fn a_read_returns_the_fault_and_copies_nothing(device: &Device) -> Outcome {
    let (poke, mut data) = (compile(POKE), device.create::<i32>(2)?);
    let mut host = [9; 2];
    poke.call(args![&mut data, 2_i64]).enqueue(device)?;
    for _ in 0..2 {
        assert_error!(data.copy_to(&mut host), Fault);
    }
    assert_eq!(host, [9; 2]);
    Ok(device.synchronize()?)
}

fn mapped_data_is_not_written_back_over_a_fault(device: &Device) -> Outcome {
    let poke = compile(POKE);
    let mut host = [9; 2];
    let spoil = |data: &mut warpforth::Mapped<'_, i32>| {
        poke.call(args![&mut *data, 0_i64]).enqueue(device)?;
        poke.call(args![data, 2_i64]).enqueue(device)
    };
    let mut finished = device.copy(&mut host)?;
    spoil(&mut finished)?;
    let returned = message(finished.finish());

    spoil(&mut device.copy(&mut host)?)?;
    assert_eq!(host, [9; 2]);
    assert_eq!(
        message(device.synchronize()),
        returned,
        "a drop must leave the fault pending"
    );
    Ok(())
}

fn a_dropped_kernel_still_reports(device: &Device) -> Outcome {
    let mut data = device.create::<i32>(2)?;
    compile(POKE)
        .call(args![&mut data, 2_i64])
        .enqueue(device)?;
    // Loading this one unloads the first.
    compile(AXPY)
        .call(args![1, &[1], &mut [1]])
        .launch(device)?;
    assert_error!(device.synchronize(), Fault, "kernel `poke`");
    Ok(())
}

/// On the chip a lane may wait at a join for the others, here forever unless they see its claim.
fn each_check_claims_the_fault_before_it_joins_the_others(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel chase
        \! param X i32[] in
        \! param Y i32[]
        \! grid 1
        \! block 2
        TID-X BEGIN  X SWAP TH@  Y SWAP TH@  DUP 0< UNTIL  Y 0 TH!",
    );
    let mut y = [0, 9];
    let launch = kernel.call(args![&[0, 1], &mut y]);
    assert_error!(launch.launch(device), Fault, "`X`: element 9 of 2");

    let checked = kernel.ptx.split("chase$checked").nth(1).unwrap();
    let (_, after_return) = checked.split_once("\tret;").unwrap();
    let claims = after_return.matches(":\n\tatom.global.cas").count();
    assert_eq!(claims, 3, "one for each access:\n{after_return}");
    Ok(())
}

/// Reads `X` at the lane's number, and multiplies with it.
const MULTIPLY: &str = r"\! kernel multiply
\! param X u32[] in
\! param Y f32[] out
\! grid 1
X LANE-ID TH@  DUP DUP DUP DUP DUP  0e 0e 0e 0e  MMA-M16N8K16-F16  F+ F+ F+  Y TID-X TH!";

fn a_fault_takes_the_whole_warp_from_a_tensor_core(device: &Device) -> Outcome {
    let (kernel, mut y) = (compile(MULTIPLY), [0.0_f32; 32]);
    let launch = kernel.call(args![&[0_u32; 31], &mut y]).block(32);
    assert_error!(launch.launch(device), Fault, "element 31 of 31");
    // The chip would not complain, so the code itself must show that the lanes are counted.
    let checked = kernel.ptx.split("multiply$checked").nth(1).unwrap();
    let before_mma = checked.split("mma.sync").next().unwrap();
    assert!(before_mma.contains("vote.sync.ballot"));
    Ok(())
}

fn a_tensor_core_refuses_a_partial_warp(device: &Device) -> Outcome {
    let (kernel, mut y) = (compile(MULTIPLY), [1.0_f32; 64]);
    let launch = kernel.call(args![&[0_u32; 32], &mut y]).block(48);
    assert_error!(launch.launch(device), InvalidArgument, "whole warps");
    let launch = kernel.call(args![&[0_u32; 32], &mut y]).block(64);
    launch.launch(device)?;
    assert_eq!(y, [0.0; 64]);
    Ok(())
}
