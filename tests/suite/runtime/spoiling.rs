//! A fault belongs to the data that it spoiled.

use std::env;
use std::process::Command;

use warpforth::__private::Arg;
use warpforth::{Buffer, Device, Result};

use super::{AXPY, POKE, SUM};
use crate::support::{Outcome, Suite, compile, compile_at};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices_and_mock:
        what_is_computed_or_copied_from_spoiled_data_is_spoiled,
        only_what_the_kernel_could_write_is_spoiled,
        a_table_passes_a_fault_to_and_from_its_arrays,
        unrelated_work_is_neither_cut_short_nor_blamed,
        each_fault_that_nobody_was_told_of_is_returned,
        a_copy_or_zeros_mend_what_they_cover,
        a_kernel_that_overwrites_an_array_mends_it,
        a_kernel_that_keeps_some_of_an_array_does_not_mend_it,
        a_launch_on_data_that_is_known_to_be_spoiled_is_left_out,
        each_replay_has_its_own_faults,
        more_launches_than_slots_keep_their_own_faults,
        a_mapping_is_written_back_only_if_good_and_written,
        timing_returns_only_the_faults_of_its_own_work,
    );
    tests!(suite.test: a_dropped_device_prints_a_fault_that_nobody_was_told_of);
}

/// A buffer of `len` elements, with a fault about element `99` on its way.
fn spoiled(device: &Device, len: usize) -> Result<Buffer<i32>> {
    let mut buffer = device.create(len)?;
    compile(POKE)
        .call(args![&mut buffer, 99_i64])
        .enqueue(device)?;
    Ok(buffer)
}

fn what_is_computed_or_copied_from_spoiled_data_is_spoiled(device: &Device) -> Outcome {
    let (axpy, x) = (compile(AXPY), spoiled(device, 4)?);
    let (mut y, mut z) = (device.create::<i32>(4)?, device.create::<i32>(4)?);
    axpy.call(args![1, &x, &mut y]).enqueue(device)?;
    z.copy_from(&y)?;
    drop((x, y));
    let mut total = 5;
    let summed = compile(SUM).call(args![&z, &mut total]).launch(device);
    assert_error!(summed, Fault, "`poke`", "element 99");
    assert_eq!(total, 5);
    assert_error!(z.to_vec(), Fault, "element 99");
    // These are likely to get the memory of the two that were dropped.
    for fresh in [device.create::<i32>(4)?, device.copyin(&[0; 4])?] {
        assert_eq!(fresh.to_vec()?, [0; 4]);
    }
    Ok(device.synchronize()?)
}

fn only_what_the_kernel_could_write_is_spoiled(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel mark
        \! param AT i32[1] in
        \! param Y i32[2]
        \! threads 1
        7 Y AT 0 TH@ TH!",
    );
    let (at, mut y) = (device.copyin(&[2])?, device.copyin(&[1, 2, 3, 4])?);
    kernel
        .call(args![&at, &mut y.slice_mut(1..)?])
        .enqueue(device)?;
    let mut copy = device.create::<i32>(4)?;
    copy.copy_from(&y)?;
    assert_eq!(at.to_vec()?, [2]);
    for array in [y, copy] {
        assert_eq!(
            [array.slice(..1)?.to_vec()?, array.slice(3..)?.to_vec()?],
            [[1], [4]]
        );
        assert_error!(array.slice(2..)?.to_vec(), Fault);
    }
    Ok(())
}

fn a_table_passes_a_fault_to_and_from_its_arrays(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel rows
        \! param FROM i32[][] in
        \! param TO i32[][]
        \! threads 1
        FROM 0 TH@ 0 TH@  TO 0 TH@ 0 TH!",
    );
    let (from, mut to) = (spoiled(device, 1)?, device.create::<i32>(1)?);
    let (source, mut target) = (device.attach([&from])?, device.attach_mut([&mut to])?);
    kernel
        .call([Arg::table(&source), Arg::table_mut(&mut target)])
        .enqueue(device)?;
    drop(target);
    assert_error!(to.to_vec(), Fault, "element 99");
    Ok(())
}

/// The loop looks for a fault many times on its way.
fn unrelated_work_is_neither_cut_short_nor_blamed(device: &Device) -> Outcome {
    let count = compile(
        r"\! kernel count
        \! param NEXT i32[] in
        \! param Y i32[1]
        \! threads 1
        0 BEGIN  DUP 1 AND NEXT SWAP TH@ +  DUP 5000 >= UNTIL  Y 0 TH!",
    );
    let (next, mut y) = (device.copyin(&[1, 1])?, device.create::<i32>(1)?);
    count.call(args![&next, &mut y]).enqueue(device)?;
    y.zero()?;
    let _other = spoiled(device, 1)?;
    count.call(args![&next, &mut y]).enqueue(device)?;
    assert_eq!(y.to_vec()?, [5000]);
    assert_error!(device.synchronize(), Fault, "element 99");
    Ok(())
}

fn each_fault_that_nobody_was_told_of_is_returned(device: &Device) -> Outcome {
    let poke = compile(POKE);
    let mut buffers = Vec::new();
    for index in [10_i64, 20, 30] {
        let mut buffer = device.create::<i32>(1)?;
        poke.call(args![&mut buffer, index]).enqueue(device)?;
        buffers.push(buffer);
    }
    assert_error!(buffers[1].to_vec(), Fault, "element 20");
    assert_error!(device.synchronize(), Fault, "element 10");
    assert_error!(device.synchronize(), Fault, "element 30");
    device.synchronize()?;
    assert_error!(buffers[0].to_vec(), Fault, "element 10");
    Ok(())
}

fn a_copy_or_zeros_mend_what_they_cover(device: &Device) -> Outcome {
    let mut data = spoiled(device, 3)?;
    data.slice_mut(..1)?.copy_from(&[1])?;
    data.slice_mut(2..)?.copy_from(&device.copyin(&[3])?)?;
    assert_error!(data.to_vec(), Fault);
    data.slice_mut(1..2)?.zero()?;
    assert_eq!(data.to_vec()?, [1, 0, 3]);
    Ok(())
}

fn with_body(geometry: &str, body: &str) -> String {
    format!(
        "\\! kernel fill\n\\! param W i32\n\\! param Y i32[6] out\n\\! allow unused-parameter access-type\n{geometry}\n{body}"
    )
}

fn a_kernel_that_overwrites_an_array_mends_it(device: &Device) -> Outcome {
    let by_index = [
        ("\\! threads 6", "5 Y GLOBAL-ID TH!"),
        (
            "\\! threads 6",
            "W 3 = IF  5 Y GLOBAL-ID TH! EXIT  ELSE  6 Y GLOBAL-ID TH!  THEN",
        ),
        ("\\! threads W,2", "5 Y GLOBAL-Y W * GLOBAL-X + TH!"),
        ("\\! threads 3,2", "5 Y GLOBAL-Y 3 * GLOBAL-X + TH!"),
    ];
    for (geometry, body) in by_index {
        let (fill, mut y) = (compile(&with_body(geometry, body)), spoiled(device, 6)?);
        fill.call(args![3, &mut y]).enqueue(device)?;
        assert_eq!(y.to_vec()?, [5; 6], "{body}");
        assert_error!(device.synchronize(), Fault);
    }

    // Only running this one shows what it writes.
    let fill = compile(&with_body(
        "\\! grid 1\n\\! block 2",
        "W 0 DO  5 Y I 2* TID-X + TH!  LOOP",
    ));
    let mut y = spoiled(device, 6)?;
    fill.call(args![3, &mut y]).launch(device)?;
    assert_eq!(y.to_vec()?, [5; 6]);
    assert_error!(device.synchronize(), Fault);
    let mut y = spoiled(device, 6)?;
    assert_error!(device.synchronize(), Fault);
    fill.call(args![3, &mut y]).enqueue(device)?;
    assert_eq!(y.to_vec()?, [5; 6]);
    Ok(())
}

fn a_kernel_that_keeps_some_of_an_array_does_not_mend_it(device: &Device) -> Outcome {
    device.set_sanitizer(false);
    for (geometry, body) in [
        ("\\! threads 5", "5 Y GLOBAL-ID TH!"),
        (
            "\\! threads 6",
            "GLOBAL-ID W <> IF  5 Y GLOBAL-ID TH!  THEN",
        ),
        (
            "\\! threads 6",
            "GLOBAL-ID W = IF EXIT THEN  5 Y GLOBAL-ID TH!",
        ),
        ("\\! threads 3,2", "5 Y GLOBAL-Y 2 * GLOBAL-X + TH!"),
        ("\\! threads 2,W", "5 Y GLOBAL-X TH!"),
        ("\\! threads 6", "5 Y GLOBAL-ID TH C!"),
        ("\\! threads 6", "5 Y GLOBAL-ID TH ATOMIC+ DROP"),
    ] {
        let (fill, mut y) = (
            compile_at(0, &with_body(geometry, body)),
            spoiled(device, 6)?,
        );
        fill.call(args![3, &mut y]).enqueue(device)?;
        assert_error!(y.to_vec(), Fault);
        let _ = fill.call(args![3, &mut y]).launch(device);
        assert_error!(y.to_vec(), Fault);
    }
    Ok(())
}

/// The list would never end at the zeros that the fault left in it.
fn a_launch_on_data_that_is_known_to_be_spoiled_is_left_out(device: &Device) -> Outcome {
    let follow = compile(
        r"\! kernel follow
        \! param NEXT i32[] in
        \! param STEPS i32[1]
        \! threads 1
        0 BEGIN  1 STEPS ATOMIC+ DROP  NEXT SWAP TH@  DUP 0< UNTIL DROP",
    );
    let (next, mut steps) = (spoiled(device, 2)?, device.create::<i32>(1)?);
    assert_error!(device.synchronize(), Fault);
    follow.call(args![&next, &mut steps]).enqueue(device)?;
    assert_error!(steps.to_vec(), Fault, "element 99");
    Ok(device.synchronize()?)
}

fn each_replay_has_its_own_faults(device: &Device) -> Outcome {
    let pick = compile(
        r"\! kernel pick
        \! param AT i32[1] in
        \! param X i32[] in
        \! param Y i32[1] out
        \! threads 1
        X AT 0 TH@ TH@  Y GLOBAL-ID TH!",
    );
    let (axpy, x) = (compile(AXPY), device.copyin(&[10, 20])?);
    let positions = device.copyin(&[0, 7, 1, 8, 0])?;
    let state = [
        device.create::<i32>(1)?,
        device.create(1)?,
        device.create(2)?,
    ];
    let mut recording = device.record(state, |recorder, [at, y, sum]| {
        recorder.add(pick.call(args![&*at, &x, y]))?;
        recorder.add(axpy.call(args![1, &x, sum]))
    })?;
    let mut results = device.create::<i32>(5)?;
    for round in 0..5 {
        recording.state_mut()[0].copy_from(&positions.slice(round..=round)?)?;
        recording.replay()?;
        results
            .slice_mut(round..=round)?
            .copy_from(&recording.state()[1])?;
    }
    let result = |round| results.slice(round..=round)?.to_vec();
    assert_eq!([result(0)?, result(2)?, result(4)?], [[10], [20], [10]]);
    assert_error!(result(1), Fault, "element 7");
    assert_error!(result(3), Fault, "element 8");
    assert_eq!(recording.state()[2].to_vec()?, [50, 100]);
    Ok(device.synchronize()?)
}

/// A queue has 2,048 slots, and a graph at most 512 launches.
fn more_launches_than_slots_keep_their_own_faults(device: &Device) -> Outcome {
    const COUNT: usize = 700;
    let is_bad = |cell: usize| cell % 233 == 1;
    let poke = compile(POKE);
    let mut recording = device.record(device.create::<i32>(COUNT)?, |recorder, cells| {
        (0..COUNT).try_for_each(|cell| {
            let index = if is_bad(cell) { cell as i64 } else { 0 };
            recorder.add(poke.call(args![&mut cells.slice_mut(cell..=cell)?, index]))
        })
    })?;
    let mut copies = Vec::new();
    for _ in 0..4 {
        recording.state_mut().zero()?;
        recording.replay()?;
        let mut copy = device.create::<i32>(COUNT)?;
        copy.copy_from(recording.state())?;
        copies.push(copy);
    }
    for copy in copies {
        for cell in (0..COUNT).filter(|&cell| is_bad(cell)) {
            assert_error!(
                copy.slice(cell..=cell)?.to_vec(),
                Fault,
                &format!("element {cell} of 1")
            );
            let good = copy.slice(cell + 1..COUNT.min(cell + 233))?.to_vec()?;
            assert!(good.iter().all(|&value| value == 7));
        }
    }
    Ok(device.synchronize()?)
}

fn a_mapping_is_written_back_only_if_good_and_written(device: &Device) -> Outcome {
    let (axpy, poke) = (compile(AXPY), compile(POKE));
    let mut host = [1, 2];
    let refused = axpy
        .call(args![1, &[1], &mut device.copyout(&mut host)?])
        .launch(device);
    assert_error!(refused, InvalidArgument);
    axpy.call(args![1, &device.copyout(&mut host)?, &mut [0; 2]])
        .launch(device)?;
    let stray = poke
        .call(args![&mut device.copyout(&mut host)?, 2_i64])
        .launch(device);
    assert_error!(stray, Fault);
    let mapped = device.copyout(&mut host)?;
    drop(device.record(mapped, |recorder, mapped| {
        recorder.add(poke.call(args![mapped, 0_i64]))
    })?);
    assert_eq!(host, [1, 2]);

    let _unrelated = spoiled(device, 1)?;
    axpy.call(args![10, &[1, 2], &mut device.copy(&mut host)?])
        .launch(device)?;
    assert_eq!(host, [11, 22]);
    let mapped = device.copy(&mut host)?;
    device
        .record(mapped, |recorder, mapped| {
            recorder.add(poke.call(args![mapped, 0_i64]))
        })?
        .replay()?;
    assert_eq!(host, [7, 22]);
    assert_error!(device.synchronize(), Fault, "element 99");
    Ok(())
}

fn timing_returns_only_the_faults_of_its_own_work(device: &Device) -> Outcome {
    let (poke, mut data) = (compile(POKE), device.create::<i32>(1)?);
    let _earlier = spoiled(device, 1)?;
    device.time(|| poke.call(args![&mut data, 0_i64]).enqueue(device))?;
    let timed = device.time(|| poke.call(args![&mut data, 5_i64]).enqueue(device));
    assert_error!(timed, Fault, "element 5");
    assert_error!(device.synchronize(), Fault, "element 99");
    Ok(())
}

fn a_dropped_device_prints_a_fault_that_nobody_was_told_of() -> Outcome {
    const IS_CHILD: &str = "WARPFORTH_TEST_DROPS_DEVICES";
    if env::var_os(IS_CHILD).is_some() {
        assert_error!(spoiled(&Device::cpu(), 1)?.to_vec(), Fault);
        return Ok(spoiled(&Device::cpu(), 2).map(drop)?);
    }
    let mut child = Command::new(env::current_exe()?);
    let output = child
        .arg("a_dropped_device_prints")
        .env(IS_CHILD, "1")
        .output()?;
    let printed = String::from_utf8(output.stderr)?;
    assert!(
        printed.contains("element 99 of 2") && !printed.contains("of 1"),
        "{printed}"
    );
    Ok(())
}
