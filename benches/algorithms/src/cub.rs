//! The cases on a CUDA device, against CUB on the same buffers and stream.

use std::ffi::c_int;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use libloading::Library;
use warpforth::Device;
use warpforth::cudarc_0_19::driver::sys::CUstream;

use crate::cases::{Arrays, CASES, Data};
use crate::timing::{Least, ROUNDS};

/// The most of CUB's time that ours may take.
const TARGET: f64 = 1.1;

/// `Arrays` of `cub.cu`.
#[repr(C)]
struct Addresses {
    keys: u64,
    values: u64,
    flags: u64,
    spare: u64,
    len: c_int,
    stream: CUstream,
}

type Theirs = unsafe extern "C" fn(u64, &mut usize, &Addresses) -> c_int;

pub fn compare(device: &Device, data: &Data) -> Result<()> {
    let (library, len) = (build()?, data.keys.len());
    let (mut keys, mut values) = (device.copyin(&data.keys)?, device.copyin(&data.values)?);
    let (flags, spare) = (
        device.copyin(&data.flags)?,
        device.create::<u32>(2 * len + 256)?,
    );
    let fresh = [device.copyin(&data.keys)?, device.copyin(&data.values)?];
    let addresses = Addresses {
        keys: keys.address(),
        values: values.address(),
        flags: flags.address(),
        spare: spare.address(),
        len: len.try_into()?,
        stream: device.stream_0_19().context("it is CUDA's")?.cu_stream(),
    };
    println!(
        "| Algorithm | Ours, ms | CUB, ms | Ratio | Target of {TARGET} |\n|---|--:|--:|--:|---|"
    );
    for case in CASES {
        // SAFETY: every function of our own source has this type.
        let function = unsafe { *library.get::<Theirs>(format!("case_{}", case.name).as_bytes())? };
        let call = |scratch, mut bytes| {
            // SAFETY: the arrays are as long as `cub.cu` says, and `scratch` as CUB asked, or null.
            let status = unsafe { function(scratch, &mut bytes, &addresses) };
            ensure!(
                status == 0,
                "CUB's `{}` gave CUDA error {status}",
                case.name
            );
            Ok(bytes)
        };
        let scratch = device.create::<u8>(call(0, 0)?.max(1))?;
        let mut expected = data.clone();
        let expected_number = (case.plain)(&mut expected);

        let mut times = [Least::default(); 2];
        for round in 0..2 * ROUNDS {
            let is_ours = round % 2 == 0;
            keys.copy_from(&fresh[0])?;
            values.copy_from(&fresh[1])?;
            device.synchronize()?;
            let number = times[round % 2].time(|| -> Result<_> {
                let number = if is_ours {
                    let (keys, values, flags) = (&mut keys, &mut values, &flags);
                    (case.ours)(
                        device,
                        Arrays {
                            keys,
                            values,
                            flags,
                        },
                    )?
                } else {
                    call(scratch.address(), scratch.len())?;
                    let first = expected_number.map(|_| spare.slice(..1)?.to_vec());
                    first.transpose()?.map(|first| first[0])
                };
                device.synchronize()?;
                Ok(number)
            })?;
            let is_right = number == expected_number
                && (round >= 2
                    || keys.to_vec()? == expected.keys && values.to_vec()? == expected.values);
            ensure!(
                is_right,
                "{} `{}` is wrong",
                if is_ours { "our" } else { "CUB's" },
                case.name
            );
        }
        let [ours, theirs] = times.map(|least| least.wall_ms);
        let (name, ratio) = (case.name, ours / theirs);
        let verdict = if ratio <= TARGET { "met" } else { "missed" };
        println!("| `{name}` | {ours:.3} | {theirs:.3} | {ratio:.2} | {verdict} |");
    }
    Ok(())
}

fn build() -> Result<Library> {
    let folder = tempfile::tempdir()?;
    let (source, library) = (folder.path().join("cub.cu"), folder.path().join("cub.so"));
    std::fs::write(&source, include_str!("../cub.cu"))?;
    let mut nvcc = Command::new("nvcc");
    nvcc.args(["-O3", "-shared", "-Xcompiler=-fPIC", "-arch=native", "-o"]);
    let status = nvcc.args([&library, &source]).status();
    ensure!(
        status.context("cannot run `nvcc`")?.success(),
        "`nvcc` failed"
    );
    // SAFETY: it is our own source.
    Ok(unsafe { Library::new(library) }?)
}
