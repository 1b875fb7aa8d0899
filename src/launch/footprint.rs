//! The device memory that a launch uses.

use warpforth_abi::{KernelInfo, Mode};

use crate::arguments::{Arg, Value};
use crate::memory::Span;
use crate::queue::{Access, Accesses, Home, Usage, Work};

/// The accesses to the first `lengths` elements of each argument that is on the device.
pub(super) fn accesses(
    info: &KernelInfo,
    args: &[Arg<'_>],
    lengths: &[usize],
    work: Work,
) -> Accesses {
    let mut accesses = Accesses::new();
    for (index, (arg, &length)) in args.iter().zip(lengths).enumerate() {
        let usage = || usage(info, index, length, work);
        let bytes = length * info.signature.params[index].ty.size() as usize;
        match arg.value {
            Value::Device { span, .. } => accesses.extend(Span { bytes, ..span }.access(usage())),
            Value::Table { entries, .. } => {
                let (members, usage) = (entries.allocation.members(), usage());
                accesses.extend(entries.access(Usage::Read));
                accesses.extend(members.filter_map(|member| member.access(usage)));
            }
            Value::Cudarc(ref slice) if bytes > 0 => accesses.push(Access {
                start: slice.address,
                end: slice.address + bytes as u64,
                usage: usage(),
                home: Home::Cudarc,
            }),
            _ => {}
        }
    }
    accesses
}

/// The device arrays and tables among the arguments, each with whether it may be written.
pub(super) fn spans<'a>(
    info: &KernelInfo,
    args: &[Arg<'a>],
) -> impl Iterator<Item = (Span<'a>, bool)> {
    let params = info.signature.params.iter();
    params.zip(args).filter_map(|(param, arg)| match arg.value {
        Value::Device { span, .. } | Value::Table { entries: span, .. } => {
            Some((span, param.mode() != Mode::In))
        }
        _ => None,
    })
}

pub(super) fn usage(info: &KernelInfo, index: usize, length: usize, work: Work) -> Usage {
    let param = &info.signature.params[index];
    if param.mode() == Mode::In {
        return Usage::Read;
    }
    let mut write_only = info.write_only.iter();
    match (write_only.find(|array| array.param as usize == index), work) {
        (None, _) => Usage::Update,
        (Some(array), Work::Indices(extents))
            if array.stored_by_each_index && extents.iter().product::<u64>() == length as u64 =>
        {
            Usage::Overwrite
        }
        (Some(_), _) => Usage::Write(param.ty.size() as u8),
    }
}
