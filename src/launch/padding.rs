//! Padded copies of a launch's arrays, in scratch memory.
//!
//! Each is made before the kernel, and copied back after it if the kernel writes it. A tensor map
//! needs one where its rows do not all start on multiples of 16 bytes. The kernel cannot tell: the
//! compiler lets nothing else write an array that `TILE@` reads, nor touch one that `TILE!` writes.
//! The directive `pad` asks for them too, and its kernel is given the larger extents.

use warpforth_abi::{Extent, KernelInfo, MapShape, Mode, Signature, TensorMap};

use super::bind::Binding;
use crate::backend::{ALIGNMENT, RowCopy};
use crate::queue::PaddedCopies;

const ROW_ALIGNMENT: u64 = 16;

/// Longer rows are padded to whole lines of the cache.
const CACHE_LINE: u64 = 128;

/// No device has more, and sums of such sizes cannot overflow.
const MOST_BYTES: u64 = 1 << 48;

/// The copies that a launch needs, laid out from the address `scratch` on.
#[derive(Default)]
pub(super) struct Padded {
    scratch: u64,
    pub scratch_bytes: u64,
    /// The parameter behind each copy.
    pub params: Vec<usize>,
    pub copies: PaddedCopies,
    pub map_shapes: Vec<MapShape>,
}

impl Padded {
    /// Fails with the rule that a map would break.
    pub fn for_maps(info: &KernelInfo, binding: &Binding, scratch: u64) -> Result<Self, String> {
        let mut padded = Self {
            scratch,
            ..Self::default()
        };
        for map in &info.maps {
            let length = binding.lengths[map.param as usize];
            (map.shape(&info.signature, &binding.slots, length))
                .and_then(|shape| padded.add_map(info, map, shape))
                .map_err(|rule| format!("it has the map `{}`, and {rule}", map.name))?;
        }
        Ok(padded)
    }

    /// The copies that `pad` asks for, and the arguments that have the kernel use them. `None` if it
    /// has no `pad`, or if the larger sizes are too large.
    pub fn for_extents(
        signature: &Signature,
        given: &Binding,
        scratch: u64,
    ) -> Option<(Self, Binding)> {
        let mut binding = with_rounded_extents(signature, given)?;
        let mut padded = Self {
            scratch,
            ..Self::default()
        };
        for (index, param) in signature.params.iter().enumerate() {
            let sizes = |slots: &[i64]| -> Option<Vec<u64>> {
                let size = |extent| Some(signature.evaluate(extent, slots)? as u64);
                param.extents().iter().map(size).collect()
            };
            let (old, new) = (sizes(&given.slots)?, sizes(&binding.slots)?);
            if old == new {
                continue;
            }
            let (size, last) = (u64::from(param.ty.size()), old.len() - 1);
            let bytes = (new.iter()).try_fold(size, |bytes, &axis| bytes.checked_mul(axis))?;
            let pitch = new[last].checked_mul(size)?;
            if pitch > RowCopy::MOST_PITCH || bytes > MOST_BYTES {
                return None;
            }
            let from = (given.slots[index] as u64, old[last] * size);
            let rows = (given.lengths[index] as u64).checked_div(old[last]);
            let is_written = param.mode() != Mode::In;
            let address = padded.add(index, from, rows.unwrap_or(0), pitch, bytes, is_written);
            binding.slots[index] = address as i64;
            binding.lengths[index] = (bytes / size) as usize;
        }
        Some((padded, binding))
    }

    fn add_map(
        &mut self,
        info: &KernelInfo,
        map: &TensorMap,
        mut shape: MapShape,
    ) -> Result<(), &'static str> {
        let bytes = shape.strides[0];
        if !(shape.address | bytes).is_multiple_of(ROW_ALIGNMENT) {
            let alignment = bytes.next_power_of_two().clamp(ROW_ALIGNMENT, CACHE_LINE);
            let pitch = bytes.next_multiple_of(alignment);
            // Copying back would undo what the other map stored.
            let is_rival = |other: &&TensorMap| other.param == map.param && other.is_stored;
            let has_rival = map.is_stored && info.maps.iter().filter(is_rival).count() > 1;
            if has_rival || pitch > RowCopy::MOST_PITCH {
                return Err("each of its rows must start on a multiple of 16 bytes");
            }
            let (param, rows) = (map.param as usize, shape.sizes[1] * shape.sizes[2]);
            let from = (shape.address, bytes);
            shape.address = self.add(param, from, rows, pitch, pitch * rows, map.is_stored);
            shape.strides = [pitch, pitch * shape.sizes[1]];
        }
        self.map_shapes.push(shape);
        Ok(())
    }

    /// Sets `bytes` aside for a copy of the rows at `from`, an address and a row's size, and gives
    /// the copy's address.
    fn add(
        &mut self,
        param: usize,
        from: (u64, u64),
        rows: u64,
        pitch: u64,
        bytes: u64,
        is_written: bool,
    ) -> u64 {
        let to = (self.scratch + self.scratch_bytes, pitch);
        self.scratch_bytes += bytes.next_multiple_of(ALIGNMENT as u64);
        self.params.push(param);
        let copy = |to, source| RowCopy {
            to,
            from: source,
            rows,
            bytes: from.1,
        };
        if rows > 0 {
            // Even an array that is only written starts as a copy, since it may be written in part.
            self.copies.before.push(copy(to, from));
            self.copies.after.extend(is_written.then(|| copy(from, to)));
        }
        to.0
    }
}

/// `None` if one no longer fits its parameter's type.
fn with_rounded_extents(signature: &Signature, given: &Binding) -> Option<Binding> {
    let (padding, mut binding) = (signature.padding.as_ref()?, given.clone());
    for extent in &padding.extents {
        let (slot, greatest) = match *extent {
            Extent::Param(index) => {
                let element = signature.params[index as usize].element();
                let bits = 8 * element.size() - u32::from(element.is_signed());
                (index as usize, i64::MAX >> 63_u32.saturating_sub(bits))
            }
            Extent::Bound(index) => (signature.params.len() + index as usize, i64::MAX),
            _ => unreachable!("`pad` takes only names"),
        };
        let rounded = (given.slots[slot] as u64).checked_next_multiple_of(padding.multiple.into());
        binding.slots[slot] = rounded.filter(|&size| size <= greatest as u64)? as i64;
    }
    Some(binding)
}
