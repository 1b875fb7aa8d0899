//! An application's own cudarc streams and slices.

use std::sync::Arc;
use std::thread;

use warpforth::__private::{Arg, Transfers, transfers};
use warpforth::Device;
use warpforth::cudarc_0_19::driver::{CudaContext, CudaStream, DriverError};

use super::{AXPY, POKE, SUM};
use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_cuda:
        slices_and_views_are_used_in_place,
        slices_of_another_stream_are_ordered,
        a_second_reader_does_not_hide_the_first,
        a_recording_works_on_the_default_stream,
        the_per_thread_stream_is_one_queue_on_every_thread,
        a_slice_of_the_per_thread_stream_is_ordered,
        a_queue_on_an_applications_stream_shares_buffers,
        a_slice_is_spoiled_only_until_the_fault_is_returned,
        buffers_lend_themselves_to_cudarc,
        a_fault_passes_between_arrays_that_are_lent_together,
    );
    tests!(suite.on_mock_device: a_slice_of_another_gpu_is_refused);
}

fn slices_and_views_are_used_in_place(_: &Device) -> Outcome {
    let stream = CudaContext::new(0)?.new_stream()?;
    let device = Device::from_stream(stream.clone())?;
    assert_eq!(device.stream_0_19(), Some(&stream));
    let x = stream.clone_htod(&[1, 2, 3])?;
    let mut y = stream.clone_htod(&[10, 20, 30])?;
    let mut total = stream.alloc_zeros::<i32>(1)?;
    compile(AXPY)
        .call(args![2, &x.slice(1..), &mut y.slice_mut(..2)])
        .enqueue(&device)?;
    compile(SUM)
        .call(args![&y, Arg::reduce(&mut total)])
        .enqueue(&device)?;
    assert_eq!(
        (stream.clone_dtoh(&y)?, stream.clone_dtoh(&total)?),
        (vec![14, 26, 30], vec![70])
    );
    assert_eq!(transfers(&device), Transfers::default());

    let stray = compile(POKE)
        .call(args![&mut y.slice_mut(..2), 2_i64])
        .launch(&device);
    assert_error!(stray, Fault, "element 2 of 2");
    Ok(())
}

/// cudarc uses events only in a context object that has made a stream, and each side has its own.
fn slices_of_another_stream_are_ordered(_: &Device) -> Outcome {
    let axpy = compile(AXPY);
    let stream = |own: bool| -> Result<Arc<CudaStream>, DriverError> {
        let context = CudaContext::new(0)?;
        if own {
            context.new_stream()
        } else {
            Ok(context.default_stream())
        }
    };
    for (ours_is_own, theirs_is_own) in [(true, true), (true, false), (false, true), (false, false)]
    {
        let (device, theirs) = (
            Device::from_stream(stream(ours_is_own)?)?,
            stream(theirs_is_own)?,
        );
        let x = theirs.clone_htod(&[1, 2])?;
        let mut y = theirs.clone_htod(&[10, 20])?;
        axpy.call(args![1, &x, &mut y]).enqueue(&device)?;
        drop(x);
        assert_eq!(theirs.clone_dtoh(&y)?, [11, 22]);
    }
    Ok(())
}

/// A slice has one event for all its readers, and the application's read records it last.
fn a_second_reader_does_not_hide_the_first(device: &Device) -> Outcome {
    let (axpy, theirs) = (compile(AXPY), CudaContext::new(0)?.new_stream()?);
    let (mut x, mut y) = (theirs.clone_htod(&[1, 2])?, device.create::<i32>(2)?);
    axpy.call(args![1, &x, &mut y]).enqueue(device)?;
    assert_eq!(theirs.clone_dtoh(&x)?, [1, 2]);
    theirs.memcpy_htod(&[30, 40], &mut x)?;
    theirs.synchronize()?;
    assert_eq!(y.to_vec()?, [1, 2]);
    Ok(())
}

fn a_recording_works_on_the_default_stream(_: &Device) -> Outcome {
    let stream = CudaContext::new(0)?.default_stream();
    let device = Device::from_stream(stream.clone())?;
    let (poke, mut slice) = (compile(POKE), stream.alloc_zeros::<i32>(1)?);
    let mut recording = device.record(device.create::<i32>(1)?, |recorder, buffer| {
        let foreign = recorder.add(poke.call(args![&mut slice, 0_i64]));
        assert_error!(foreign, InvalidArgument, "`DATA` is a cudarc slice");
        recorder.add(poke.call(args![buffer, 0_i64]))
    })?;
    recording.replay()?;
    assert_eq!(recording.state().to_vec()?, [7]);
    Ok(())
}

fn the_per_thread_stream_is_one_queue_on_every_thread(_: &Device) -> Outcome {
    let (axpy, stream) = (compile(AXPY), CudaContext::new(0)?.per_thread_stream());
    let device = Device::from_stream(stream.clone())?;
    let (x, mut y) = (device.copyin(&[1, 2])?, device.create::<i32>(2)?);
    let mut z = device.create::<i32>(2)?;
    for _ in 0..3 {
        let mut step = || {
            axpy.call(args![1, &x, &mut y]).enqueue(&device)?;
            axpy.call(args![1, &y, &mut z]).enqueue(&device)
        };
        thread::scope(|scope| scope.spawn(&mut step).join().unwrap())?;
    }
    assert_eq!(z.to_vec()?, [6, 12]);

    let mut slice = stream.clone_htod(&[10, 20])?;
    axpy.call(args![1, &z, &mut slice]).enqueue(&device)?;
    assert_eq!(stream.clone_dtoh(&slice)?, [16, 32]);
    Ok(())
}

fn a_slice_of_the_per_thread_stream_is_ordered(device: &Device) -> Outcome {
    let stream = CudaContext::new(0)?.per_thread_stream();
    let (x, mut y) = (stream.clone_htod(&[1, 2])?, stream.clone_htod(&[10, 20])?);
    let axpy = compile(AXPY);
    axpy.call(args![1, &x, &mut y]).enqueue(device)?;
    assert_eq!(stream.clone_dtoh(&y)?, [11, 22]);
    let on_cpu = axpy.call(args![1, &x, &mut y]).launch(&Device::cpu());
    assert_error!(on_cpu, InvalidArgument, "`X` belongs to another device");
    Ok(())
}

fn a_queue_on_an_applications_stream_shares_buffers(device: &Device) -> Outcome {
    let (axpy, stream) = (compile(AXPY), CudaContext::new(0)?.per_thread_stream());
    let queue = device.new_queue_on(stream.clone())?;
    let (weights, mut y) = (device.copyin(&[1, 2])?, stream.clone_htod(&[10, 20])?);
    let mut doubled = device.create::<i32>(2)?;
    axpy.call(args![2, &weights, &mut doubled])
        .enqueue(device)?;
    axpy.call(args![1, &doubled, &mut y]).enqueue(&queue)?;
    assert_eq!(stream.clone_dtoh(&y)?, [12, 24]);
    assert_error!(
        Device::cpu().new_queue_on(stream),
        InvalidArgument,
        "another device"
    );
    Ok(())
}

/// cudarc may have overwritten or freed the slice since.
fn a_slice_is_spoiled_only_until_the_fault_is_returned(device: &Device) -> Outcome {
    let (axpy, stream) = (compile(AXPY), device.stream_0_19().unwrap());
    let (mut x, mut y) = (stream.clone_htod(&[1, 2])?, device.create::<i32>(2)?);
    compile(POKE).call(args![&mut x, 2_i64]).enqueue(device)?;
    axpy.call(args![1, &x, &mut y]).enqueue(device)?;
    assert_error!(device.synchronize(), Fault);
    assert_error!(y.to_vec(), Fault);

    stream.memcpy_htod(&[3, 4], &mut x)?;
    y.zero()?;
    axpy.call(args![1, &x, &mut y]).enqueue(device)?;
    assert_eq!(y.to_vec()?, [3, 4]);
    Ok(())
}

fn buffers_lend_themselves_to_cudarc(device: &Device) -> Outcome {
    let (axpy, other) = (compile(AXPY), device.new_queue()?);
    let ours = device.stream_0_19().unwrap();
    for stream in [ours.clone(), ours.context().new_stream()?] {
        let (x, mut y) = (device.copyin(&[1, 2])?, device.copyin(&[10, 20])?);
        let mut z = device.create::<i32>(3)?;
        let before = transfers(device);
        axpy.call(args![1, &x, &mut y]).enqueue(&other)?;
        let mut back = z.slice_mut(1..)?;
        stream.memcpy_dtod(
            &y.lend_0_19()?.view(),
            &mut back.lend_mut_0_19()?.view_mut(),
        )?;
        drop(y);
        axpy.call(args![100, &x, &mut back]).enqueue(&other)?;
        assert_eq!(transfers(device), before);
        assert_eq!(z.to_vec()?, [0, 111, 222]);
    }

    let mut spoiled = device.create::<i32>(1)?;
    let stray = compile(POKE)
        .call(args![&mut spoiled, 1_i64])
        .launch(device);
    assert_error!(stray, Fault);
    assert_error!(spoiled.lend_0_19(), Fault);
    assert_error!(
        Device::cpu().copyin(&[1])?.lend_0_19(),
        InvalidArgument,
        "cudarc cannot use"
    );
    Ok(())
}

fn a_fault_passes_between_arrays_that_are_lent_together(device: &Device) -> Outcome {
    let (poke, stream) = (compile(POKE), device.stream_0_19().unwrap());
    for is_target_first in [false, true] {
        let (mut x, mut y) = (device.create::<i32>(1)?, device.create::<i32>(1)?);
        let (good, mut later) = (device.copyin(&[5])?, device.create::<i32>(1)?);
        poke.call(args![&mut x, 3_i64]).enqueue(device)?;
        let (from, mut to) = if is_target_first {
            let to = y.lend_mut_0_19()?;
            (x.lend_0_19()?, to)
        } else {
            (x.lend_0_19()?, y.lend_mut_0_19()?)
        };
        stream.memcpy_dtod(&from.view(), &mut to.view_mut())?;
        drop((from, to));
        stream.memcpy_dtod(
            &good.lend_0_19()?.view(),
            &mut later.lend_mut_0_19()?.view_mut(),
        )?;
        assert_eq!(later.to_vec()?, [5]);
        assert_error!(y.to_vec(), Fault, "element 3");
    }
    Ok(())
}

fn a_slice_of_another_gpu_is_refused(device: &Device) -> Outcome {
    let mut slice = CudaContext::new(1)?
        .default_stream()
        .alloc_zeros::<i32>(1)?;
    let result = compile(POKE).call(args![&mut slice, 0_i64]).launch(device);
    assert_error!(
        result,
        InvalidArgument,
        "`DATA` belongs to another device",
        "GPU 1"
    );
    Ok(())
}
