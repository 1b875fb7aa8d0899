//! Queues that share buffers, pinned arrays, and copies between devices.

use warpforth::__private::Arg;
use warpforth::Device;

use super::{AXPY, POKE};
use crate::support::{MockCounts, Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices_and_mock:
        work_on_one_array_keeps_its_order_across_queues,
        a_buffer_outlives_another_queues_use_of_it,
        the_host_waits_for_its_turn_in_a_pinned_array,
        a_fault_reaches_a_pinned_array,
        what_cannot_be_copied_or_recorded_is_refused,
        a_fault_can_be_asked_for_without_waiting,
        arrays_are_copied_to_and_from_another_kind_of_device,
    );
    tests!(suite.on_mock_device:
        queues_wait_for_each_other_and_the_host_for_none,
        a_queue_runs_only_what_it_depends_on,
        a_queue_is_told_only_of_its_own_faults,
        a_context_loads_a_kernel_once,
        arrays_are_copied_between_gpus,
        another_gpus_buffer_is_refused_by_every_queue,
    );
    suite.on_mock_device_with(
        "runtime::queues::arrays_are_copied_between_unlinked_gpus",
        &[("MOCK_CUDA_LINKED", "0")],
        |device| copy_there_and_back(device, &Device::cuda(1)?),
    );
}

fn work_on_one_array_keeps_its_order_across_queues(first: &Device) -> Outcome {
    let axpy = compile(AXPY);
    let (mut a, mut b) = (first.copyin(&[1])?, first.create::<i32>(1)?);
    b.copy_from(&a)?;
    let second = first.new_queue()?;
    for _ in 0..5 {
        axpy.call(args![1, &b, &mut a]).enqueue(&second)?;
        axpy.call(args![1, &a, &mut b]).enqueue(first)?;
    }
    // A write must also wait for another queue's read.
    let mut last = second.create::<i32>(1)?;
    second.enqueue_copy(&b, &mut last)?;
    b.zero()?;
    assert_eq!(
        [b.to_vec()?, a.to_vec()?, last.to_vec()?],
        [[0], [89], [144]]
    );
    Ok(())
}

fn a_buffer_outlives_another_queues_use_of_it(first: &Device) -> Outcome {
    let (axpy, second) = (compile(AXPY), first.new_queue()?);
    let mut y = second.create::<i32>(2)?;
    axpy.call(args![3, &first.copyin(&[1, 2])?, &mut y])
        .enqueue(&second)?;
    let mut pinned = first.pinned::<i32>(2)?;
    pinned.host_mut()?.fill(100);
    axpy.call(args![1, &pinned, &mut y]).enqueue(&second)?;
    drop(pinned);
    first.synchronize()?;
    assert_eq!(y.to_vec()?, [103, 106]);
    Ok(())
}

fn the_host_waits_for_its_turn_in_a_pinned_array(device: &Device) -> Outcome {
    let (mut pinned, mut buffer) = (device.pinned::<u16>(3)?, device.create::<u16>(6)?);
    assert_eq!(pinned.host()?, [0; 3]);
    for (start, value) in [(0, 1), (3, 2)] {
        pinned.host_mut()?.fill(value);
        buffer.slice_mut(start..start + 3)?.copy_from(&pinned)?;
    }
    pinned.copy_from(&buffer.slice(1..4)?)?;
    assert_eq!(pinned.host()?, [1, 1, 2]);
    pinned.slice_mut(..1)?.copy_from(&[9])?;
    pinned.slice_mut(1..2)?.zero()?;
    assert_eq!(
        (pinned.host()?, &*pinned.to_vec()?),
        (&[9, 0, 2][..], &[9, 0, 2][..])
    );
    assert!(device.pinned::<f64>(0)?.host_mut()?.is_empty());
    assert_error!(device.pinned::<u8>(1 << 60), OutOfMemory);
    Ok(())
}

fn a_fault_reaches_a_pinned_array(device: &Device) -> Outcome {
    let (mut pinned, mut buffer) = (device.pinned::<i32>(1)?, device.create::<i32>(1)?);
    compile(POKE)
        .call(args![&mut buffer, 4_i64])
        .enqueue(device)?;
    device.new_queue()?.enqueue_copy(&buffer, &mut pinned)?;
    assert_error!(pinned.host(), Fault, "element 4");
    assert_error!(pinned.host_mut(), Fault, "element 4");
    pinned.zero()?;
    assert_eq!(pinned.host()?, [0]);
    Ok(device.synchronize()?)
}

fn what_cannot_be_copied_or_recorded_is_refused(device: &Device) -> Outcome {
    let (poke, mut buffer) = (compile(POKE), device.copyin(&[1, 2])?);
    let (mut pinned, mut foreign) = (device.pinned::<i32>(3)?, Device::cpu().copyin(&[3, 4])?);
    assert_error!(
        device.enqueue_copy(&pinned, &mut buffer),
        InvalidArgument,
        "3 elements"
    );
    assert_error!(
        device.enqueue_copy(&[5, 6], &mut buffer),
        InvalidArgument,
        "source",
        "`pinned`"
    );
    assert_error!(
        device.enqueue_copy(&buffer, &mut [5, 6]),
        InvalidArgument,
        "target",
        "`pinned`"
    );
    assert_error!(
        device.enqueue_copy(&buffer, &mut foreign),
        InvalidArgument,
        "another device"
    );
    assert_error!(
        foreign.copy_from_peer(&pinned),
        InvalidArgument,
        "3 elements"
    );
    assert_eq!([buffer.to_vec()?, foreign.to_vec()?], [[1, 2], [3, 4]]);

    let rows =
        compile("\\! kernel rows\n\\! param ROWS i32[][]\n\\! threads 1\n1 ROWS 0 TH@ 0 TH!");
    device.record((), |recorder, ()| {
        let direct = recorder.add(poke.call(args![&mut pinned, 0_i64]));
        assert_error!(direct, InvalidArgument, "pinned");
        let mut table = device.attach_mut([&mut pinned])?;
        let listed = recorder.add(rows.call([Arg::table_mut(&mut table)]));
        assert_error!(listed, InvalidArgument, "pinned");
        Ok(())
    })?;
    Ok(())
}

fn a_fault_can_be_asked_for_without_waiting(device: &Device) -> Outcome {
    let (poke, mut data) = (compile(POKE), device.create::<i32>(1)?);
    let finish = || {
        while !device.poll()? {
            std::thread::yield_now();
        }
        Ok(())
    };
    poke.call(args![&mut data, 3_i64]).enqueue(device)?;
    assert_error!(finish(), Fault, "element 3");
    data.zero()?;
    Ok(finish()?)
}

fn arrays_are_copied_to_and_from_another_kind_of_device(device: &Device) -> Outcome {
    copy_there_and_back(device, &Device::cpu())
}

fn arrays_are_copied_between_gpus(device: &Device) -> Outcome {
    let other = Device::cuda(1)?;
    copy_there_and_back(device, &other)?;
    assert_eq!(warpforth::__private::transfers(&other).uploads, 0);
    assert_eq!(MockCounts::now().staged_peer_copies, 0);
    Ok(())
}

fn another_gpus_buffer_is_refused_by_every_queue(device: &Device) -> Outcome {
    let (axpy, other) = (compile(AXPY), Device::cuda(1)?);
    let (mut ours, mut theirs) = (device.copyin(&[1])?, other.copyin(&[2])?);
    let cause = "belongs to another device: cuda:1 (Mock GPU), not cuda:0";
    for queue in [device.clone(), device.new_queue()?] {
        let launch = axpy.call(args![1, &theirs, &mut ours]);
        assert_error!(launch.enqueue(&queue), InvalidArgument, "`X`", cause);
        assert_error!(
            queue.enqueue_copy(&theirs, &mut ours),
            InvalidArgument,
            cause,
            "`copy_from_peer`"
        );
        assert_error!(
            queue.enqueue_copy(&ours, &mut theirs),
            InvalidArgument,
            cause
        );
        let pinned = other.pinned::<i32>(1)?;
        assert_error!(
            queue.enqueue_copy(&pinned, &mut ours),
            InvalidArgument,
            cause
        );
    }
    assert_eq!([ours.to_vec()?, theirs.to_vec()?], [[1], [2]]);
    Ok(())
}

fn copy_there_and_back(device: &Device, other: &Device) -> Outcome {
    let (axpy, x) = (compile(AXPY), device.copyin(&[1, 2])?);
    let (mut here, mut there) = (device.create::<i32>(2)?, other.create::<i32>(3)?);
    axpy.call(args![5, &x, &mut here]).enqueue(device)?;
    there.slice_mut(1..)?.copy_from_peer(&here)?;
    here.copy_from_peer(&there.slice(..2)?)?;
    assert_eq!(
        (here.to_vec()?, there.to_vec()?),
        (vec![0, 5], vec![0, 5, 10])
    );

    compile(POKE)
        .call(args![&mut here, 2_i64])
        .enqueue(device)?;
    assert_error!(there.slice_mut(1..)?.copy_from_peer(&here), Fault);
    assert_error!(there.to_vec(), Fault);
    Ok(())
}

fn queues_wait_for_each_other_and_the_host_for_none(device: &Device) -> Outcome {
    let (axpy, up, down) = (compile(AXPY), device.new_queue()?, device.new_queue()?);
    let (mut input, mut output) = (device.pinned::<i32>(8)?, device.pinned::<i32>(8)?);
    input.host_mut()?.copy_from_slice(&[1, 2, 3, 4, 5, 6, 7, 8]);
    let (mut x, mut y) = (device.create::<i32>(2)?, device.create::<i32>(2)?);
    let before = MockCounts::now().host_waits;
    for start in (0..8).step_by(2) {
        up.enqueue_copy(&input.slice(start..start + 2)?, &mut x)?;
        axpy.call(args![10, &x, &mut y]).enqueue(device)?;
        down.enqueue_copy(&y, &mut output.slice_mut(start..start + 2)?)?;
    }
    assert!(!down.poll()?);
    drop((x, y));
    assert_eq!(MockCounts::now().host_waits, before);
    assert_eq!(output.host()?, [10, 20, 40, 60, 90, 120, 160, 200]);
    Ok(())
}

/// The mock runs work only when something waits for it, so pinned memory shows what has run.
fn a_queue_runs_only_what_it_depends_on(first: &Device) -> Outcome {
    let (axpy, second) = (compile(AXPY), first.new_queue()?);
    let (weights, mut halves) = (first.copyin(&[3])?, first.create::<i32>(2)?);
    let (mut front, mut back) = halves.split_at_mut(1)?;
    let mut witness = first.pinned::<i32>(1)?;
    let seen = witness.host()?.as_ptr();
    axpy.call(args![1, &weights, &mut front]).enqueue(first)?;
    witness.copy_from(&front)?;
    axpy.call(args![2, &weights, &mut back]).launch(&second)?;
    axpy.call(args![2, &front, &mut back]).launch(&second)?;
    // SAFETY: the array is alive, and the mock writes it only during a call.
    assert_eq!(unsafe { seen.read_volatile() }, 0);
    assert_eq!((witness.host()?, &*back.to_vec()?), (&[3][..], &[12][..]));
    Ok(())
}

fn a_queue_is_told_only_of_its_own_faults(first: &Device) -> Outcome {
    let (axpy, second) = (compile(AXPY), first.new_queue()?);
    let (mut x, mut y) = (first.create::<i32>(1)?, first.create::<i32>(1)?);
    compile(POKE).call(args![&mut x, 6_i64]).enqueue(first)?;
    assert_eq!(y.to_vec()?, [0]);
    second.synchronize()?;
    axpy.call(args![1, &x, &mut y]).enqueue(&second)?;
    assert_error!(second.synchronize(), Fault, "element 6");
    Ok(first.synchronize()?)
}

fn a_context_loads_a_kernel_once(first: &Device) -> Outcome {
    let axpy = compile(AXPY);
    let devices = [first.new_queue()?, Device::cuda(0)?, first.clone()];
    for device in devices {
        axpy.call(args![1, &[1], &mut [1]]).launch(first)?;
        axpy.call(args![1, &[1], &mut [1]]).launch(&device)?;
        assert_eq!(MockCounts::now().modules, 1);
    }
    Ok(())
}
