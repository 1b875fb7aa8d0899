//! The tensor maps of one launch.
//!
//! The hardware needs each row of a map to start on a multiple of 16 bytes. A map whose rows do not
//! views a padded copy in scratch memory, which is made before the kernel, and copied back after it
//! if the kernel stores through the map. The kernel cannot tell: the compiler lets nothing else
//! write an array that `TILE@` reads, nor touch one that `TILE!` writes.

use warpforth_abi::{KernelInfo, MapShape, TensorMap};

use crate::backend::RowCopy;

const ROW_ALIGNMENT: u64 = 16;

/// Longer rows are padded to whole lines of the cache.
const CACHE_LINE: u64 = 128;

#[derive(Debug, Default)]
pub(crate) struct Maps {
    pub shapes: Vec<MapShape>,
    /// The position of each map that views a copy, and how the copy is made.
    padded: Vec<(usize, RowCopy)>,
    pub copies_back: Vec<RowCopy>,
    pub scratch_bytes: u64,
}

impl Maps {
    /// With any copies from the address `scratch` on. Fails with the rule that a map would break.
    pub fn new(
        info: &KernelInfo,
        slots: &[i64],
        lengths: &[usize],
        scratch: u64,
    ) -> Result<Self, String> {
        let mut maps = Self::default();
        for map in &info.maps {
            (map.shape(&info.signature, slots, lengths[map.param as usize]))
                .and_then(|shape| maps.add(info, map, shape, scratch))
                .map_err(|rule| format!("it has the map `{}`, and {rule}", map.name))?;
        }
        Ok(maps)
    }

    fn add(
        &mut self,
        info: &KernelInfo,
        map: &TensorMap,
        mut shape: MapShape,
        scratch: u64,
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
            let copy = RowCopy {
                to: (scratch + self.scratch_bytes, pitch),
                from: (shape.address, bytes),
                rows: shape.sizes[1] * shape.sizes[2],
                bytes,
            };
            (shape.address, shape.strides) = (copy.to.0, [pitch, pitch * shape.sizes[1]]);
            self.scratch_bytes += (pitch * copy.rows).next_multiple_of(CACHE_LINE);
            // Even a map that is only stored through starts as a copy, since it may be stored in part.
            self.padded.push((self.shapes.len(), copy));
            self.copies_back.extend(map.is_stored.then_some(RowCopy {
                to: copy.from,
                from: copy.to,
                ..copy
            }));
        }
        self.shapes.push(shape);
        Ok(())
    }

    pub fn copies_in(&self) -> impl Iterator<Item = &RowCopy> {
        self.padded.iter().map(|(_, copy)| copy)
    }

    /// The name of the array behind each copy.
    pub fn padded_arrays(&self, info: &KernelInfo) -> Vec<String> {
        let param = |&(map, _): &(usize, _)| &info.signature.params[info.maps[map].param as usize];
        Vec::from_iter(self.padded.iter().map(|it| param(it).name.clone()))
    }
}
