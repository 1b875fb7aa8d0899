//! Each of OpenACC's data clauses, with its transfers counted, so that a needless copy fails.

use warpforth::__private::{Arg, Transfers, transfers};
use warpforth::{Absent, Buffer, Device, DeviceKind};

use super::{AXPY, POKE, SUM};
use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices_and_mock:
        host_arrays_travel_as_their_clauses_say,
        only_the_declared_part_of_a_host_array_travels,
        copyin_create_and_present,
        copy_writes_back_when_finished_or_dropped,
        copyout_sends_nothing,
        discard_writes_nothing_back,
        updates_move_only_their_range,
        views_are_arguments,
        no_create,
        deviceptr,
        attach,
        reduction,
        private_and_firstprivate,
    );
}

/// Tells what has been transferred since it was last asked.
struct Meter<'a>(&'a Device, Transfers);

impl<'a> Meter<'a> {
    fn new(device: &'a Device) -> Self {
        Self(device, transfers(device))
    }

    /// Takes the size in bytes of each transfer.
    #[track_caller]
    fn expect(&mut self, uploads: &[u64], downloads: &[u64]) {
        self.1.uploads += uploads.len() as u64;
        self.1.uploaded_bytes += uploads.iter().sum::<u64>();
        self.1.downloads += downloads.len() as u64;
        self.1.downloaded_bytes += downloads.iter().sum::<u64>();
        let found = transfers(self.0);
        // Native code uses host arrays where they are.
        if self.0.kind() == DeviceKind::Native {
            assert!(found.uploads <= self.1.uploads && found.downloads <= self.1.downloads);
            self.1 = found;
        }
        assert_eq!(found, self.1);
    }
}

fn host_arrays_travel_as_their_clauses_say(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel three
        \! param READ i8[] in
        \! param WRITTEN i16[] out
        \! param BOTH i32[]
        \! threads 1
        READ 0 TH@  DUP WRITTEN 1 TH!  BOTH 0 TH@ +  BOTH 0 TH!",
    );
    let mut meter = Meter::new(device);
    let (mut written, mut both) = (vec![9_i16; 3], [10, 20]);
    kernel
        .call(args![&[5_i8], &mut written, &mut both])
        .launch(device)?;
    meter.expect(&[1, 8], &[6, 8]);
    assert_eq!((written, both), (vec![0, 5, 0], [15, 20]));
    Ok(())
}

fn only_the_declared_part_of_a_host_array_travels(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel front
        \! param DATA i32[2] out
        \! threads 1
        DATA LENGTH  DATA 0 TH!",
    );
    let mut meter = Meter::new(device);
    let mut data = [9; 4];
    kernel.call(args![&mut data]).launch(device)?;
    meter.expect(&[], &[8]);
    assert_eq!(data, [2, 0, 9, 9]);
    Ok(())
}

fn copyin_create_and_present(device: &Device) -> Outcome {
    let (axpy, mut meter) = (compile(AXPY), Meter::new(device));
    let x = device.copyin(&[1, 2, 3])?;
    meter.expect(&[12], &[]);
    let mut y = device.create::<i32>(3)?;
    axpy.call(args![10, &x, &mut y]).launch(device)?;
    axpy.call(args![100, &x, &mut y]).enqueue(device)?;
    device.synchronize()?;
    meter.expect(&[], &[]);
    assert_eq!(y.to_vec()?, [110, 220, 330]);
    drop((x, y));
    meter.expect(&[], &[12]);
    Ok(())
}

fn copy_writes_back_when_finished_or_dropped(device: &Device) -> Outcome {
    let (axpy, x) = (compile(AXPY), device.copyin(&[1, 2])?);
    let mut meter = Meter::new(device);
    let mut host = [10, 20];
    let mut y = device.copy(&mut host)?;
    axpy.call(args![1, &x, &mut y]).enqueue(device)?;
    meter.expect(&[8], &[]);
    y.finish()?;
    meter.expect(&[], &[8]);
    assert_eq!(host, [11, 22]);

    axpy.call(args![1, &x, &mut device.copy(&mut host)?])
        .enqueue(device)?;
    meter.expect(&[8], &[8]);
    assert_eq!(host, [12, 24]);
    Ok(())
}

fn copyout_sends_nothing(device: &Device) -> Outcome {
    let (poke, mut meter) = (compile(POKE), Meter::new(device));
    let mut host = [9; 3];
    let mut data = device.copyout(&mut host)?;
    poke.call(args![&mut data, 1_i64]).enqueue(device)?;
    data.finish()?;
    meter.expect(&[], &[12]);
    assert_eq!(host, [0, 7, 0]);
    Ok(())
}

fn discard_writes_nothing_back(device: &Device) -> Outcome {
    let (poke, mut meter) = (compile(POKE), Meter::new(device));
    let mut host = [9; 3];
    let mut data = device.copy(&mut host)?;
    poke.call(args![&mut data, 1_i64]).enqueue(device)?;
    data.discard();
    meter.expect(&[12], &[]);
    assert_eq!(host, [9; 3]);
    Ok(())
}

fn updates_move_only_their_range(device: &Device) -> Outcome {
    let (axpy, ones) = (compile(AXPY), device.copyin(&[1; 4])?);
    let mut host = [10, 20, 30, 40];
    let mut y = device.copy(&mut host)?;
    let mut meter = Meter::new(device);
    axpy.call(args![1, &ones, &mut y]).enqueue(device)?;
    y.update_host(1..3)?;
    meter.expect(&[], &[8]);
    assert_eq!(y.host(), [10, 21, 31, 40]);

    y.host_mut().fill(5);
    y.update_device(3..)?;
    meter.expect(&[4], &[]);
    y.finish()?;
    assert_eq!(host, [11, 21, 31, 5]);
    Ok(())
}

fn views_are_arguments(device: &Device) -> Outcome {
    let (axpy, mut buffer) = (compile(AXPY), device.copyin(&[0, 1, 2, 30, 40, 50])?);
    let mut meter = Meter::new(device);
    let (front, mut back) = buffer.split_at_mut(3)?;
    axpy.call(args![2, &front.slice(1..)?, &mut back.slice_mut(..2)?])
        .launch(device)?;
    meter.expect(&[], &[]);
    assert_eq!(buffer.to_vec()?, [0, 1, 2, 32, 44, 50]);
    Ok(())
}

fn no_create(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel bias
        \! param BIAS i32[N] in optional
        \! param COPY i32[] out optional
        \! param Y i32[N]
        \! threads N
        Y GLOBAL-ID TH@
        COPY LENGTH IF  DUP COPY GLOBAL-ID TH!  THEN
        BIAS LENGTH IF  BIAS GLOBAL-ID TH@ +  ELSE  NEGATE  THEN
        Y GLOBAL-ID TH!",
    );
    let (bias, mut y) = (device.copyin(&[10, 20])?, device.copyin(&[1, 2])?);
    let mut meter = Meter::new(device);
    let absent = || Arg::optional_mut::<i32>(Absent);
    kernel
        .call(args![Arg::optional(&bias), absent(), &mut y])
        .enqueue(device)?;
    meter.expect(&[], &[]);

    let mut copy = [0; 2];
    let no_bias = Arg::optional(None::<&Buffer<i32>>);
    kernel
        .call(args![no_bias, Arg::optional_mut(Some(&mut copy)), &mut y])
        .launch(device)?;
    meter.expect(&[], &[8]);
    assert_eq!((copy, y.to_vec()?), ([11, 22], vec![-11, -22]));
    Ok(())
}

fn deviceptr(device: &Device) -> Outcome {
    let (poke, owner) = (compile(POKE), device.create::<i32>(4)?);
    let mut meter = Meter::new(device);
    // SAFETY: `owner` outlives the buffer, and is not used meanwhile.
    let mut tail = unsafe { Buffer::<i32>::from_raw(device, owner.address() + 8, 2) }?;
    poke.call(args![&mut tail, 1_i64]).launch(device)?;
    assert_error!(poke.call(args![&mut tail, -1_i64]).launch(device), Fault);
    drop(tail);
    meter.expect(&[], &[]);
    assert_eq!(owner.to_vec()?, [0, 0, 0, 7]);
    // SAFETY: it fails, and so makes no buffer.
    let misaligned = unsafe { Buffer::<i32>::from_raw(device, owner.address() + 2, 1) };
    assert_error!(misaligned, InvalidArgument, "not aligned for i32");
    Ok(())
}

fn attach(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel last-of-each
        \! param SOURCES i32[][] in
        \! param TARGETS i32[][]
        \! threads 1
        : last ( array -- array i )  DUP LENGTH 1- ;
        SOURCES LENGTH 0 ?DO  SOURCES I TH@ last TH@  TARGETS I TH@ last TH!  LOOP",
    );
    let (a, b) = (device.copyin(&[1, 2, 3])?, device.copyin(&[4])?);
    let (mut c, mut d) = (device.create::<i32>(1)?, device.create::<i32>(2)?);
    let mut meter = Meter::new(device);
    let sources = device.attach([&a, &b])?;
    let mut targets = device.attach_mut([&mut c, &mut d])?;
    meter.expect(&[32, 32], &[]);
    kernel
        .call([Arg::table(&sources), Arg::table_mut(&mut targets)])
        .enqueue(device)?;
    meter.expect(&[], &[]);
    assert_eq!((c.to_vec()?, d.to_vec()?), (vec![3], vec![0, 4]));
    Ok(())
}

fn reduction(device: &Device) -> Outcome {
    let numbers: Vec<i32> = (1..=1000).collect();
    let (sum, x) = (compile(SUM), device.copyin(&numbers)?);
    let mut totals = device.copyin(&[1, 2])?;
    let mut meter = Meter::new(device);
    let mut total = 7;
    sum.call(args![&x, &mut total]).launch(device)?;
    meter.expect(&[4], &[4]);
    assert_eq!(total, 500_507);

    sum.call(args![&x, Arg::reduce(&mut totals.slice_mut(1..)?)])
        .enqueue(device)?;
    meter.expect(&[], &[]);
    assert_eq!(totals.to_vec()?, [1, 500_502]);
    Ok(())
}

fn private_and_firstprivate(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel own
        \! param START i32
        \! param Y i32[N] out
        \! private MINE i32[2]
        \! threads N
        GLOBAL-ID +TO START
        MINE 1 TH@ START +  MINE 1 TH!
        MINE 1 TH@  Y GLOBAL-ID TH!",
    );
    let mut y = device.create::<i32>(100)?;
    let mut meter = Meter::new(device);
    kernel.call(args![5, &mut y]).launch(device)?;
    meter.expect(&[], &[]);
    assert_eq!(y.to_vec()?, (5..105).collect::<Vec<_>>());
    Ok(())
}
