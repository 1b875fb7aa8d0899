//! Checks a launch's arguments against the kernel's signature, and works out the entry's slots.

use smallvec::SmallVec;
use warpforth_abi::{DataType, Mode, Param, ParamKind, Slot};

use super::extent::evaluate;
use super::shape::{bound_extents, visible_length};
use crate::arguments::{Arg, Value, extend};
use crate::device::Device;
use crate::element::Erased;
use crate::error::{Result, invalid};
use crate::program::Program;

/// The values of an entry's parameters. All but huge kernels stay off the heap.
type Slots = SmallVec<[i64; 32]>;

/// Arguments that fit their signature.
#[derive(Clone, Debug)]
pub(super) struct Binding {
    /// One for each of the signature's slots. A host array has no address yet.
    pub slots: Slots,
    /// For each parameter, how many of its argument's elements the kernel sees.
    pub lengths: SmallVec<[usize; 12]>,
    /// All the shared memory that a block uses.
    pub shared_bytes: u64,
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
        check_order(param, arg)?;
        slots.push(slot_value(param, arg, device)?);
    }
    slots.extend(bound_extents(signature, args, &slots)?);
    let mut lengths = SmallVec::new();
    for (param, arg) in signature.params.iter().zip(args) {
        lengths.push(visible_length(signature, param, arg, &slots)?);
    }
    let mut binding = Binding {
        slots,
        lengths,
        shared_bytes: program.shared_bytes.into(),
    };
    for &slot in &program.slots[binding.slots.len()..] {
        let value = binding.later_slot(program, slot, args)?;
        binding.slots.push(value);
    }
    Ok(binding)
}

impl Binding {
    /// The value of a slot that follows the parameters' own and the bound extents.
    fn later_slot(&mut self, program: &Program, slot: Slot, args: &[Arg<'_>]) -> Result<i64> {
        let signature = &program.info.signature;
        let axes = |param: u32| (args[param as usize].axes).filter(|axes| !axes.is_row_major());
        Ok(match slot {
            Slot::Length(param) => self.lengths[param as usize] as i64,
            Slot::Field(param, offset, element) => args[param as usize].field(offset, element),
            Slot::Origin(param) => axes(param).map_or(0, |axes| axes.origin() as i64),
            Slot::Stride(param, axis) => match axes(param) {
                Some(axes) => axes.stride(axis as usize) as i64,
                None => self.row_major_stride(program, param, axis),
            },
            Slot::SharedStart(index) => {
                let array = &signature.shared[index as usize];
                let mut bytes = u64::from(array.element_size);
                for extent in &array.extents {
                    let what = format_args!("`{}`", array.name);
                    bytes = bytes.saturating_mul(evaluate(signature, extent, &self.slots, what)?);
                }
                let start = self.shared_bytes.next_multiple_of(array.align.into());
                // No device has so much, and the launch will say so.
                self.shared_bytes = start + bytes.min(1 << 48);
                start as i64
            }
            Slot::Param(_) | Slot::Bound(_) => unreachable!("these come first"),
        })
    }

    /// Has a `strided` parameter take a packed copy of so many elements in place of its argument.
    pub fn make_row_major(&mut self, program: &Program, param: usize, length: usize) {
        self.lengths[param] = length;
        for (position, &slot) in program.slots.iter().enumerate() {
            self.slots[position] = match slot {
                Slot::Origin(index) if index as usize == param => 0,
                Slot::Stride(index, axis) if index as usize == param => {
                    self.row_major_stride(program, index, axis)
                }
                _ => continue,
            };
        }
    }

    fn row_major_stride(&self, program: &Program, param: u32, axis: u32) -> i64 {
        if self.lengths[param as usize] == 0 {
            return 0;
        }
        let signature = &program.info.signature;
        let later = &signature.params[param as usize].extents()[axis as usize + 1..];
        let sizes = (later.iter()).map(|extent| signature.evaluate(extent, &self.slots));
        sizes.flatten().product()
    }
}

/// Typed launches cannot fail this, but for rows in a tensor.
fn check_kind(param: &Param, arg: &Arg<'_>) -> Result<()> {
    let (name, element) = (&param.name, param.ty.name());
    let is_scalar = matches!(arg.value, Value::Scalar(_) | Value::Struct(_));
    let is_array = !is_scalar && !matches!(arg.value, Value::Table { .. } | Value::Absent);
    let (fits, wanted) = match param.kind {
        ParamKind::Scalar => (is_scalar, "a scalar"),
        ParamKind::Reduce(_) => (is_array, "an accumulator"),
        ParamKind::Table(_) => (matches!(arg.value, Value::Table { .. }), "a table"),
        ParamKind::Array { optional, .. } => {
            let left_out = optional && matches!(arg.value, Value::Absent);
            (is_array || left_out, "an array")
        }
    };
    let size = param.ty.size() as usize;
    let has_type = match (arg.element, &param.ty) {
        (Erased::Number(_), DataType::Struct(_)) => false,
        (Erased::Number(number), ty) => number == ty.element(),
        (Erased::Compound(bytes), DataType::Struct(_)) if bytes == size => true,
        (Erased::Compound(row), _) => {
            param.extents().len() > 1 && row.is_multiple_of(size) && arg.axes.is_none()
        }
    };
    if !fits || !has_type {
        return Err(invalid!("`{name}` must be {wanted} of {element}"));
    }
    if param.mode() != Mode::In && !arg.is_writable() {
        return Err(invalid!(
            "`{name}` is written, but its argument is read-only"
        ));
    }
    Ok(())
}

fn check_order(param: &Param, arg: &Arg<'_>) -> Result<()> {
    let name = &param.name;
    match arg.axes.filter(|axes| !axes.is_row_major()) {
        Some(axes) if param.mode() != Mode::In && !axes.is_injective() => Err(invalid!(
            "`{name}` is written, but its strides {:?} may put two elements in one place",
            axes.strides
        )),
        Some(_) if !param.is_strided() && !arg.is_on_host() => Err(invalid!(
            "`{name}` is on the device and not in row-major order: declare it `strided`"
        )),
        _ => Ok(()),
    }
}

fn slot_value(param: &Param, arg: &Arg<'_>, device: &Device) -> Result<i64> {
    let (name, ty) = (&param.name, &param.ty);
    let address = match &arg.value {
        &Value::Scalar(value @ ..0) if *ty == DataType::Usize => {
            return Err(invalid!(
                "`{name}` is {}, but a kernel's `usize` is below 2^63: declare it `u64`",
                value as u64
            ));
        }
        Value::Scalar(value) => return Ok(*value),
        Value::Struct(bytes) => return Ok(extend(ty.first_element(), bytes)),
        Value::Absent | Value::Host(_) | Value::HostMut(_) | Value::Scattered(_) => 0,
        Value::Device { span, .. } | Value::Table { entries: span, .. } => {
            span.check_device(device, format_args!("`{name}`"))?;
            span.address
        }
        Value::Cudarc(foreign) => foreign.address,
    };
    match address.is_multiple_of(ty.align().into()) {
        true => Ok(address as i64),
        false => Err(invalid!("`{name}` is not aligned for {}", ty.name())),
    }
}
