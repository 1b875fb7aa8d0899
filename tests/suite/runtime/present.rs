//! What a function needs to take any array: `present`, casts and scratch buffers.

use warpforth::__private::transfers;
use warpforth::{Array, Device, DeviceKind};

use super::{AXPY, POKE};
use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices_and_mock:
        a_host_array_is_copied_at_most_once_each_way,
        a_fault_in_a_host_array_is_returned,
        another_devices_array_is_refused,
        a_cast_needs_whole_aligned_elements,
    );
    tests!(suite.on_cpu: a_borrowed_array_cannot_be_recorded);
    #[cfg(feature = "cudarc-0-19")]
    tests!(suite.on_cuda: a_cudarc_slice_is_used_in_place);
}

#[repr(align(16))]
struct Aligned([i32; 2]);

fn a_host_array_is_copied_at_most_once_each_way(device: &Device) -> Outcome {
    let (axpy, [x, mut y, mut z]) = (compile(AXPY), [[1, 2], [10, 20], [0; 2]].map(Aligned));
    let (x, y, z) = (&x.0, &mut y.0, &mut z.0);
    assert_eq!(x.length(), 2);
    device.present(x, |x| {
        device.present_mut(y, |mut y| {
            axpy.call(args![1, &x, &mut y]).enqueue(device)?;
            axpy.call(args![2, &x, &mut y]).enqueue(device)?;
            device.present_out(z, |mut z| z.copy_from(&y))
        })
    })?;
    assert_eq!((*y, *z), ([13, 26], [13, 26]));
    let is_gpu = matches!(device.kind(), DeviceKind::Cuda | DeviceKind::Vulkan);
    let (copied, bytes) = (transfers(device), if is_gpu { 16 } else { 0 });
    assert_eq!(
        (copied.uploaded_bytes, copied.downloaded_bytes),
        (bytes, bytes)
    );
    Ok(())
}

fn a_fault_in_a_host_array_is_returned(device: &Device) -> Outcome {
    let (poke, mut data) = (compile(POKE), [1, 2]);
    let mut poke_at = |index: i64| {
        device.present_mut(&mut data, |mut data| {
            poke.call(args![&mut data, index]).enqueue(device)
        })
    };
    assert_error!(poke_at(2), Fault, "element 2 of 2");
    poke_at(1)?;
    assert_eq!(data, [1, 7]);
    Ok(())
}

fn another_devices_array_is_refused(device: &Device) -> Outcome {
    let other = Device::cpu().create::<i32>(1)?;
    let presented = device.present(&other, |_| Ok(()));
    assert_error!(presented, InvalidArgument, "another device");
    Ok(())
}

fn a_cast_needs_whole_aligned_elements(device: &Device) -> Outcome {
    let mut words = device.scratch::<u32>(3)?;
    words.cast_mut::<f32>()?.copy_from(&[1.0, 0.0, -0.0])?;
    assert_eq!(words.to_vec()?, [0x3F80_0000, 0, 0x8000_0000]);
    assert_eq!(words.slice(..2)?.cast::<u64>()?.to_vec()?, [0x3F80_0000]);
    assert_error!(words.cast::<u64>(), InvalidArgument, "whole number of u64");
    let odd = words.slice(1..)?;
    assert_error!(odd.cast::<u64>(), InvalidArgument, "not aligned for u64");
    Ok(())
}

fn a_borrowed_array_cannot_be_recorded(device: &Device) -> Outcome {
    let poke = compile(POKE);
    let recording = device.record((), |recorder, ()| {
        device.present_mut(&mut Aligned([0; 2]).0, |mut gone_by_the_replay| {
            recorder.add(poke.call(args![&mut gone_by_the_replay, 0_i64]))
        })
    });
    assert_error!(recording, InvalidArgument, "`present` borrows");
    Ok(())
}

#[cfg(feature = "cudarc-0-19")]
fn a_cudarc_slice_is_used_in_place(device: &Device) -> Outcome {
    let theirs = warpforth::cudarc_0_19::driver::CudaContext::new(0)?.new_stream()?;
    let (poke, mut slice) = (compile(POKE), theirs.clone_htod(&[1, 2])?);
    device.present_mut(&mut slice, |mut view| {
        poke.call(args![&mut view, 0_i64]).enqueue(device)
    })?;
    assert_eq!(theirs.clone_dtoh(&slice)?, [7, 2]);
    assert_eq!(transfers(device).uploads, 0);
    Ok(())
}
