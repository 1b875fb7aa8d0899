//! Handles can be dropped in any order, forgotten, or used from many threads.

use std::any::Any;
use std::{mem, thread};

use fastrand::Rng;
use warpforth::{Buffer, Device, Error, Launch, Mapped, Recording, Result, TableMut, ViewMut};

use super::{AXPY, POKE};
use crate::support::{Outcome, Suite, compile};

const THREADS: i32 = 8;

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices_and_mock:
        handles_are_dropped_in_any_order,
        memory_outlives_the_launches_that_use_it,
        eight_threads_share_a_device,
    );
    tests!(suite.on_devices: forgetting_only_leaks);
}

const _: () = {
    const fn is_send<T: Send>() {}
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(
        Device,
        Error,
        Buffer<f32>,
        Mapped<f32>,
        ViewMut<f32>,
        TableMut<f32>,
    )>();
    is_shareable::<Recording<Buffer<f32>>>();
    is_send::<Launch>();
};

/// Each round has a device of its own, so that any handle may be the last to hold it. Work is still
/// queued when the dropping starts.
fn handles_are_dropped_in_any_order(device: &Device) -> Outcome {
    let name = format!("{:?}", device.kind());
    for seed in 0..6 {
        let (device, axpy) = (Device::open(&name)?, compile(AXPY));
        let (x, mut y) = (device.copyin(&[1; 100])?, device.create::<i32>(100)?);
        axpy.call(args![1, &x, &mut y]).enqueue(&device)?;
        let state = (device.copyin(&[1; 100])?, device.create::<i32>(100)?);
        let mut recording = device.record(state, move |recorder, (x, y)| {
            recorder.add(compile(AXPY).call(args![1, &*x, y]))
        })?;
        recording.replay()?;

        let mut handles: Vec<Box<dyn Any>> = vec![
            Box::new(device),
            Box::new(axpy),
            Box::new(x),
            Box::new(recording),
        ];
        let mut random = Rng::with_seed(seed);
        for _ in 0..random.usize(..handles.len() + 1) {
            handles.swap_remove(random.usize(..handles.len()));
        }
        assert_eq!(y.to_vec()?, [1; 100]);
        handles.push(Box::new(y));
        while !handles.is_empty() {
            handles.swap_remove(random.usize(..handles.len()));
        }
    }
    Ok(())
}

fn memory_outlives_the_launches_that_use_it(device: &Device) -> Outcome {
    let (axpy, mut y) = (compile(AXPY), device.create::<i32>(1000)?);
    let xs: Vec<_> = (1..=20)
        .map(|x| device.copyin(&[x; 1000]))
        .collect::<Result<_>>()?;
    for x in xs {
        axpy.call(args![1, &x, &mut y]).enqueue(device)?;
        drop(x);
        // This would be given the same memory, and zero it.
        device.create::<i32>(1000)?;
    }
    assert_eq!(y.to_vec()?, [210; 1000]);
    Ok(())
}

fn forgetting_only_leaks(device: &Device) -> Outcome {
    let poke = compile(POKE);
    let mut host = vec![1, 2];
    let mut mapped = device.copy(&mut host)?;
    poke.call(args![&mut mapped, 0_i64]).enqueue(device)?;
    mem::forget(mapped);
    mem::forget(poke.call(args![&mut host, 0_i64]));
    device.synchronize()?;
    assert_eq!(host, [1, 2]);

    let mut buffer = device.create::<i32>(2)?;
    mem::forget(device.attach_mut([&mut buffer])?);
    mem::forget(device.record(&mut buffer, |recorder, buffer| {
        recorder.add(poke.call(args![&mut **buffer, 0_i64]))
    })?);
    poke.call(args![&mut buffer, 1_i64]).launch(device)?;
    assert_eq!(buffer.to_vec()?, [0, 7]);
    Ok(())
}

fn eight_threads_share_a_device(device: &Device) -> Outcome {
    let (axpy, poke) = (&compile(AXPY), &compile(POKE));
    let ones = &device.copyin(&[1; 300])?;
    let work = |id: i32| -> Result<Buffer<i32>> {
        let mut y = device.create::<i32>(300)?;
        for _ in 0..10 {
            axpy.call(args![id, ones, &mut y]).enqueue(device)?;
            axpy.call(args![1, &[id; 300], &mut y]).launch(device)?;
            let stray = poke.call(args![&mut [0], i64::from(id)]).launch(device);
            assert_error!(stray, Fault, &format!("element {id} of 1"));
        }
        Ok(y)
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (1..=THREADS)
            .map(|id| scope.spawn(move || work(id)))
            .collect();
        for (id, worker) in (1..).zip(workers) {
            let y = worker.join().map_err(|_| "a thread panicked")??;
            assert_eq!(y.to_vec()?, [20 * id; 300]);
        }
        Ok(())
    })
}
