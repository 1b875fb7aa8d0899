//! Checks a launch's arguments against the kernel's signature, and works out the entry's slots.

use smallvec::SmallVec;
use warpforth_abi::{Extent, Mode, Param, ParamKind, Signature, Slot};

use super::extent::{evaluate, spell};
use crate::arguments::{Arg, Value};
use crate::device::Device;
use crate::error::{Result, invalid};
use crate::program::Program;

/// The values of an entry's parameters. All but huge kernels stay off the heap.
type Slots = SmallVec<[i64; 32]>;

/// Arguments that fit their signature.
#[derive(Debug)]
pub(super) struct Binding {
    /// One for each of the signature's slots. A host array has no address yet.
    pub slots: Slots,
    /// For each parameter, how many of its argument's elements the kernel sees.
    pub lengths: SmallVec<[usize; 12]>,
}

/// Errors do not name the kernel.
pub(super) fn bind(program: &Program, args: &[Arg<'_>], device: &Device) -> Result<Binding> {
    let signature = &program.info.signature;
    let (expected, given) = (signature.params.len(), args.len());
    if expected != given {
        return Err(invalid!("it takes {expected} arguments, but got {given}"));
    }
    let mut slots = Slots::new();
    for (param, arg) in signature.params.iter().zip(args) {
        check_kind(param, arg)?;
        slots.push(slot_value(param, arg, device)?);
    }
    for bound in 0..signature.bound.len() {
        slots.push(bound_extent(signature, bound, args)?);
    }
    let mut lengths = SmallVec::new();
    for (param, arg) in signature.params.iter().zip(args) {
        lengths.push(visible_length(signature, param, arg, &slots)?);
    }
    for slot in &program.slots[slots.len()..] {
        if let Slot::Length(param) = *slot {
            slots.push(lengths[param as usize] as i64);
        }
    }
    Ok(Binding { slots, lengths })
}

/// Typed launches cannot fail this.
fn check_kind(param: &Param, arg: &Arg<'_>) -> Result<()> {
    let (name, element) = (&param.name, param.element.name());
    let is_array = !matches!(
        arg.value,
        Value::Scalar(_) | Value::Table { .. } | Value::Absent
    );
    let (fits, wanted) = match param.kind {
        ParamKind::Scalar => (matches!(arg.value, Value::Scalar(_)), "a scalar"),
        ParamKind::Reduce(_) => (is_array, "an accumulator"),
        ParamKind::Table(_) => (matches!(arg.value, Value::Table { .. }), "a table"),
        ParamKind::Array { optional, .. } => {
            let left_out = optional && matches!(arg.value, Value::Absent);
            (is_array || left_out, "an array")
        }
    };
    if !fits || param.element != arg.element {
        return Err(invalid!("`{name}` must be {wanted} of {element}"));
    }
    if param.mode() != Mode::In && !arg.is_writable() {
        return Err(invalid!(
            "`{name}` is written, but its argument is read-only"
        ));
    }
    Ok(())
}

fn slot_value(param: &Param, arg: &Arg<'_>, device: &Device) -> Result<i64> {
    match &arg.value {
        Value::Scalar(value) => Ok(*value),
        Value::Absent | Value::Host(_) | Value::HostMut(_) => Ok(0),
        Value::Device { span, .. } | Value::Table { entries: span, .. } => {
            span.check_device(device, format_args!("`{}`", param.name))?;
            Ok(span.address as i64)
        }
        Value::Cudarc(foreign) => Ok(foreign.address as i64),
    }
}

/// The common length of the arrays that have this extent alone in their brackets.
fn bound_extent(signature: &Signature, bound: usize, args: &[Arg<'_>]) -> Result<i64> {
    let alone = [Extent::Bound(bound as u32)];
    let mut binders = signature.params.iter().zip(args).filter(|(param, arg)| {
        matches!(&param.kind, ParamKind::Array { extents, .. } if *extents == alone)
            && !matches!(arg.value, Value::Absent)
    });
    let Some((first, length)) = binders.next().map(|(param, arg)| (param, arg.len())) else {
        return Ok(0);
    };
    match binders.find(|(_, arg)| arg.len() != length) {
        None => Ok(length as i64),
        Some((other, arg)) => Err(invalid!(
            "`{}` has {} elements and `{}` has {length}, but both must have `{}`",
            other.name,
            arg.len(),
            first.name,
            signature.bound[bound]
        )),
    }
}

fn visible_length(
    signature: &Signature,
    param: &Param,
    arg: &Arg<'_>,
    slots: &[i64],
) -> Result<usize> {
    let (name, length) = (&param.name, arg.len());
    let extents = match &param.kind {
        ParamKind::Reduce(_) if length != 1 => {
            return Err(invalid!(
                "`{name}` reduces into one element, but got {length}"
            ));
        }
        ParamKind::Array { extents, .. } if !extents.is_empty() => extents,
        _ => return Ok(length),
    };
    let shape = || {
        let spelled: Vec<_> = extents
            .iter()
            .map(|extent| spell(signature, extent))
            .collect();
        format!("{}[{}]", param.element.name(), spelled.join(","))
    };
    let mut bytes = Some(i64::from(param.element.size()));
    for extent in extents {
        let extent = evaluate(signature, extent, slots, format_args!("`{name}`"))?;
        bytes = bytes.and_then(|bytes| bytes.checked_mul(extent as i64));
    }
    let bytes = bytes.ok_or_else(|| invalid!("the size of `{name}`, `{}`, overflows", shape()))?;
    let needed = bytes as u64 >> param.element.size().trailing_zeros();
    match arg.value {
        Value::Absent => Ok(0),
        _ if needed <= length as u64 => Ok(needed as usize),
        _ => Err(invalid!(
            "`{name}` has {length} elements, but `{}` needs {needed}",
            shape()
        )),
    }
}
