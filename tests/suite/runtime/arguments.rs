//! What a launch accepts, and what it refuses before anything runs.

use warpforth::__private::{Arg, Kernel, Transfers, transfers};
use warpforth::{Absent, Device, DeviceKind, Launch, Number};

use super::{AXPY, SUM};
use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices_and_mock:
        scalars_of_every_width_arrive,
        geometry_is_declared_or_given,
        an_empty_launch_does_nothing,
        wrong_lengths_name_the_parameter,
        bad_extents_are_refused,
        bad_geometry_is_refused,
        a_buffer_of_another_device_is_refused,
        enqueue_refuses_host_memory,
        too_much_shared_memory_is_unsupported,
        every_entry_gives_the_same_result,
        a_remembered_entry_serves_only_its_own_launch,
        launches_are_timed,
    );
    tests!(suite.on_cpu: untyped_arguments_are_checked, a_stub_fails_loudly);
}

/// Counts its threads, with the geometry that `directives` declares.
fn counter(directives: &str) -> String {
    format!(
        "\\! kernel count\n\\! param N i64\n\\! param COUNT i32[1]\n{directives}\nN DROP  1 COUNT ATOMIC+ DROP"
    )
}

fn scalars_of_every_width_arrive(device: &Device) -> Outcome {
    fn arrives<T: Number>(device: &Device, name: &str, value: T) -> Outcome {
        let kernel = compile(&format!(
            r"\! kernel echo
            \! param BEFORE u8
            \! param VALUE {name}
            \! param OUT {name}[2] out
            \! threads 1
            VALUE OUT BEFORE TH!"
        ));
        let mut out = [T::default(); 2];
        kernel
            .call([
                Arg::scalar(1_u8),
                Arg::scalar(value),
                Arg::array_mut(&mut out),
            ])
            .launch(device)?;
        assert_eq!(out, [T::default(), value]);
        Ok(())
    }
    arrives(device, "i8", -128_i8)?;
    arrives(device, "u16", 65_535_u16)?;
    arrives(device, "i32", -2_i32)?;
    arrives(device, "u64", u64::MAX - 1)?;
    #[cfg(feature = "half")]
    arrives(device, "f16", warpforth::f16::from_f32(-1.5))?;
    #[cfg(feature = "half")]
    arrives(device, "bf16", warpforth::bf16::from_f32(3.0e20))?;
    arrives(device, "f32", -0.1_f32)?;
    arrives(device, "f64", 0.1_f64)
}

fn geometry_is_declared_or_given(device: &Device) -> Outcome {
    let mut count = [0];
    let free = compile(&counter(""));
    free.call(args![0_i64, &mut count])
        .grid((2, 3_usize))
        .block((4_u32, 1, 5))
        .launch(device)?;
    assert_eq!(count, [120]);

    let declared = compile(&counter("\\! block 16,2\n\\! grid N/16,2"));
    declared.call(args![33_i64, &mut count]).launch(device)?;
    assert_eq!(count, [120 + 3 * 2 * 32]);
    declared
        .call(args![33_i64, &mut count])
        .grid(1)
        .block((16, 2))
        .launch(device)?;
    assert_eq!(count, [312 + 32]);
    Ok(())
}

fn an_empty_launch_does_nothing(device: &Device) -> Outcome {
    let mut count = [5];
    let free = compile(&counter(""));
    free.call(args![0_i64, &mut count])
        .grid((4, 0))
        .block(32)
        .launch(device)?;
    free.call(args![0_i64, &mut count])
        .grid(4)
        .block(0)
        .launch(device)?;
    compile(&counter("\\! threads 8,N"))
        .call(args![0_i64, &mut count])
        .launch(device)?;
    compile(SUM)
        .call(args![&[0; 0], &mut count[0]])
        .launch(device)?;
    assert_eq!((count, transfers(device)), ([5], Transfers::default()));
    Ok(())
}

fn wrong_lengths_name_the_parameter(device: &Device) -> Outcome {
    let unequal = compile(AXPY)
        .call(args![1, &[0; 3], &mut [0; 4]])
        .launch(device);
    assert_error!(
        unequal,
        InvalidArgument,
        "`axpy`",
        "`Y` has 4 elements and `X` has 3",
        "`N`"
    );

    let matrix = compile(
        r"\! kernel corner
        \! param M i32
        \! param A i32[M+1,4]
        \! threads 1
        1 A M 3 AT!",
    );
    let short = matrix.call(args![2, &mut [0; 11]]).launch(device);
    assert_error!(
        short,
        InvalidArgument,
        "`A` has 11 elements, but `i32[M+1,4]` needs 12"
    );

    let mut pair = device.create::<i32>(2)?;
    let two = compile(SUM)
        .call(args![&[1], Arg::reduce(&mut pair)])
        .launch(device);
    assert_error!(
        two,
        InvalidArgument,
        "`TOTAL` reduces into one element, but got 2"
    );
    assert_eq!(transfers(device), Transfers::default());
    Ok(())
}

fn bad_extents_are_refused(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel shaped
        \! param M i64
        \! param K i64
        \! param A i32[M,K]
        \! param B i8[M*M/K]
        \! threads 1
        1 A 0 TH!  1 B 0 TH!",
    );
    let launch = |m: i64, k: i64| {
        kernel
            .call(args![m, k, &mut [0; 4], &mut [0_i8; 4]])
            .launch(device)
    };
    launch(2, 2)?;
    assert_error!(
        launch(-2, -2),
        InvalidArgument,
        "`M` of `A` is negative: -2"
    );
    assert_error!(
        launch(1 << 32, 1 << 32),
        InvalidArgument,
        "size of `A`",
        "overflows"
    );
    // The number of elements fits in 64 bits, and their bytes would wrap to zero.
    assert_error!(
        launch(1 << 31, 1 << 31),
        InvalidArgument,
        "size of `A`",
        "overflows"
    );
    assert_error!(
        launch(1, 0),
        InvalidArgument,
        "`(M*M)/K` of `B`",
        "divides by zero"
    );

    let threads = compile(&counter("\\! threads N,N"));
    let launch = |n: i64| threads.call(args![n, &mut [0]]).launch(device);
    assert_error!(launch(-1), InvalidArgument, "`N` of `threads` is negative");
    assert_error!(
        launch(1 << 32),
        InvalidArgument,
        "number of threads",
        "overflows"
    );
    Ok(())
}

fn bad_geometry_is_refused(device: &Device) -> Outcome {
    let free = compile(&counter(""));
    let mut count = device.create::<i32>(1)?;
    let mut launch = |grid: (i64, i64), block: (i32, i32, i32)| {
        free.call(args![0_i64, &mut count])
            .grid(grid)
            .block(block)
            .launch(device)
    };
    assert_error!(
        launch((-1, 1), (1, 1, 1)),
        InvalidArgument,
        "grid (-1,1,1) is negative"
    );
    assert_error!(
        launch((1 << 32, 1), (1, 1, 1)),
        InvalidArgument,
        "grid (4294967296,1,1) exceeds"
    );
    assert_error!(
        launch((1, 1), (1025, 1, 1)),
        InvalidArgument,
        "block (1025,1,1) exceeds"
    );
    assert_error!(launch((1, 1), (32, 32, 2)), InvalidArgument, "2048 threads");

    let no_grid = free.call(args![0_i64, &mut count]).block(1).launch(device);
    assert_error!(no_grid, InvalidArgument, "`.grid(…)`");
    let no_block = free.call(args![0_i64, &mut count]).grid(1).launch(device);
    assert_error!(no_block, InvalidArgument, "`.block(…)`");
    let declared = compile(&counter("\\! block 64"));
    let other = declared
        .call(args![0_i64, &mut count])
        .grid(1)
        .block(32)
        .launch(device);
    assert_error!(other, InvalidArgument, "(64,1,1)", "(32,1,1)");
    let threads = compile(&counter("\\! threads N"));
    let needless = threads
        .call(args![1_i64, &mut count])
        .block(32)
        .launch(device);
    assert_error!(needless, InvalidArgument, "`threads`");
    assert_eq!(count.to_vec()?, [0]);
    Ok(())
}

fn a_buffer_of_another_device_is_refused(device: &Device) -> Outcome {
    let x = Device::cpu().copyin(&[1])?;
    let result = compile(AXPY).call(args![1, &x, &mut [0]]).launch(device);
    assert_error!(result, InvalidArgument, "`X` belongs to another device");
    Ok(())
}

fn enqueue_refuses_host_memory(device: &Device) -> Outcome {
    let (sum, x) = (compile(SUM), device.copyin(&[1])?);
    let mut total = device.create::<i32>(1)?;
    let array = sum
        .call(args![&[1], Arg::reduce(&mut total)])
        .enqueue(device);
    assert_error!(array, InvalidArgument, "`X` is in host memory");
    let variable = sum.call(args![&x, &mut 0]).enqueue(device);
    assert_error!(variable, InvalidArgument, "`TOTAL` is in host memory");
    Ok(())
}

fn too_much_shared_memory_is_unsupported(device: &Device) -> Outcome {
    let bare = Kernel::bare(String::new(), "greedy", &[], 1 << 20);
    // SAFETY: it is refused.
    let result = unsafe { bare.call([]).grid(1).block(1).unchecked() }.launch(device);
    assert_error!(
        result,
        Unsupported,
        "`greedy` needs 1048576 bytes of shared memory"
    );
    Ok(())
}

fn every_entry_gives_the_same_result(device: &Device) -> Outcome {
    let axpy = compile(AXPY);
    let x: Vec<i32> = (0..4096).collect();
    let expected: Vec<i32> = x.iter().map(|x| 3 * x + 1).collect();
    let entries = &axpy.info_here().entries;
    let usable = |&index: &usize| entries[index].private || device.kind() != DeviceKind::Vulkan;
    for index in (0..entries.len()).filter(usable) {
        let mut y = vec![1; x.len()];
        // SAFETY: every index is in range.
        let launch = unsafe { axpy.call(args![3, &x, &mut y]).unchecked() };
        let ran = launch.__only_entry(index).__launch_traced(device)?;
        assert_eq!(ran.map(|ran| ran.entry), Some(index));
        assert_eq!(y, expected, "{}", entries[index].symbol);
    }
    if device.kind() == DeviceKind::Native {
        assert!(entries.iter().all(|entry| entry.safe));
        return Ok(());
    }
    let unsafe_entry = entries.iter().position(|entry| !entry.safe);
    let mut y = vec![1; x.len()];
    let forced = axpy
        .call(args![3, &x, &mut y])
        .__only_entry(unsafe_entry.ok_or("none is unchecked")?);
    assert_error!(
        forced.launch(device),
        InvalidArgument,
        "cannot run this launch"
    );
    Ok(())
}

/// The entry, and the multiplier that stands for the division, both depend on the arguments.
fn a_remembered_entry_serves_only_its_own_launch(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel quotients
        \! param DIVISOR i32
        \! param COUNT i32
        \! param Y i32[]
        \! threads COUNT
        GLOBAL-ID DIVISOR /  Y GLOBAL-ID TH!",
    );
    let mut y = device.create::<i32>(40)?;
    // More launches than are remembered, so that some share a place.
    for divisor in (1..=300).chain(1..=10) {
        kernel.call(args![divisor, 40, &mut y]).launch(device)?;
        assert_eq!(
            y.to_vec()?,
            (0..40).map(|n| n / divisor).collect::<Vec<_>>()
        );
    }
    assert_error!(kernel.call(args![10, 41, &mut y]).launch(device), Fault);
    assert_error!(
        kernel
            .call(args![10, 40, &mut y.slice_mut(..39)?])
            .launch(device),
        Fault
    );
    Ok(())
}

fn launches_are_timed(device: &Device) -> Outcome {
    let (axpy, x) = (compile(AXPY), device.copyin(&[1; 5000])?);
    let mut y = device.create::<i32>(5000)?;
    let clock = std::time::Instant::now();
    let one = axpy.call(args![1, &x, &mut y]).time(device)?;
    let more =
        device.time(|| (0..3).try_for_each(|_| axpy.call(args![1, &x, &mut y]).enqueue(device)))?;
    assert!(!one.is_zero() && !more.is_zero() && one + more <= clock.elapsed());
    assert_eq!(y.to_vec()?, [4; 5000]);
    Ok(())
}

fn untyped_arguments_are_checked(device: &Device) -> Outcome {
    let axpy = compile(AXPY);
    let refused = |launch: Launch<'_>, why: &str| {
        assert_error!(launch.launch(device), InvalidArgument, why);
    };
    let absent = Arg::optional::<i32>(Absent);
    refused(axpy.call(args![1, &[0]]), "takes 3 arguments, but got 2");
    refused(
        axpy.call(args![1.0_f32, &[0], &mut [0]]),
        "`A` must be a scalar of i32",
    );
    refused(
        axpy.call(args![1, 0, &mut [0]]),
        "`X` must be an array of i32",
    );
    refused(
        axpy.call(args![1, absent, &mut [0]]),
        "`X` must be an array",
    );
    refused(axpy.call(args![1, &[0], &[0]]), "`Y` is written, but");
    Ok(())
}

fn a_stub_fails_loudly(device: &Device) -> Outcome {
    // SAFETY: it has no code.
    static STUB: Kernel = unsafe { Kernel::embedded("", &[], &[]) };
    assert_error!(STUB.call([]).launch(device), Unsupported, "has no code");
    Ok(())
}
