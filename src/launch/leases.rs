//! The cudarc slices among a launch's arguments.

use smallvec::SmallVec;

use crate::arguments::{Arg, Value};
use crate::cuda::Lease;
use crate::device::Device;
use crate::error::{Result, invalid};
use crate::program::Program;

/// Makes the device's stream wait for earlier uses of each cudarc argument, and notes its address.
pub(super) fn take<'a, 'arg: 'a>(
    program: &Program,
    args: &mut [Arg<'arg>],
    device: &'a Device,
) -> Result<SmallVec<[Lease<'a>; 4]>> {
    let mut leases = SmallVec::new();
    for (param, arg) in program.info.signature.params.iter().zip(args) {
        if let Value::Cudarc(foreign) = &mut arg.value
            && let Some(slice) = foreign.slice.take()
        {
            let (address, lease) = Lease::new(slice, &param.name, device.cuda_stream(), device)?;
            foreign.address += address;
            leases.push(lease);
        }
    }
    Ok(leases)
}

pub(super) fn refuse_recording(program: &Program, args: &[Arg<'_>]) -> Result<()> {
    let mut args = program.info.signature.params.iter().zip(args);
    match args.find(|(_, arg)| matches!(arg.value, Value::Cudarc(_))) {
        None => Ok(()),
        Some((param, _)) => Err(invalid!(
            "`{}` is a cudarc slice, which a recording cannot keep alive: pass a buffer",
            param.name
        )),
    }
}
