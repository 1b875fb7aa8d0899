//! Plausible launches, which tell an assumption that usually holds from one that seldom would.
//!
//! They decide only how fast a kernel is: the guard tests every assumption on the real launch.

use std::collections::BTreeSet;

use warpforth_abi::{Extent, ParamKind, Range, Signature, Slot, Source, Tiling};

use crate::ir::{Binary, Check, Convert, Def, Function, Input, Kernel, Op, Pure, Region, Value};

/// The sizes in a sample.
struct Scale {
    /// A scalar that appears in an extent.
    extent: i64,
    /// Any other scalar that counts or indexes.
    count: i64,
    /// An extent that is bound to an array's length.
    bound: i64,
    /// The length of an array that declares none.
    open: i64,
    /// The grid, where the kernel declares none.
    blocks: u32,
    /// The block, where the kernel declares none.
    threads: u32,
}

/// Large sizes, round sizes, ragged sizes, and small counts within large arrays.
const SCALES: [Scale; 4] = [
    Scale {
        extent: (1 << 14) + 8,
        count: 1 << 14,
        bound: OPEN_LENGTH - 1,
        open: OPEN_LENGTH,
        blocks: 4,
        threads: 256,
    },
    Scale {
        extent: 1024,
        count: 1024,
        bound: 4096,
        open: OPEN_LENGTH,
        blocks: 4,
        threads: 256,
    },
    Scale {
        extent: 1003,
        count: 1003,
        bound: 1003,
        open: OPEN_LENGTH,
        blocks: 4,
        threads: 256,
    },
    Scale {
        extent: 1024,
        count: 4,
        bound: OPEN_LENGTH,
        open: OPEN_LENGTH,
        blocks: 1,
        threads: 4,
    },
];

const OPEN_LENGTH: i64 = 1 << 22;

/// The bits in the number of elements of an array that fills the largest GPUs.
const LARGE_BITS: u32 = 36;

/// Aligned as a fresh allocation is.
const ADDRESS: i64 = 1 << 40;

#[derive(Clone)]
pub(super) struct Sample {
    /// `None` for a scalar that could be anything, such as a seed.
    slots: Vec<Option<i64>>,
    grid: [u32; 3],
    block: [u32; 3],
}

impl Sample {
    pub fn range(&self, source: Source, always: Range) -> Range {
        let number = match source {
            Source::Slot(position) => self.slots[position as usize],
            Source::Grid(axis) => Some(self.grid[axis as usize].into()),
            Source::Block(axis) => Some(self.block[axis as usize].into()),
        };
        number.map_or(always, |number| Range::exactly(number.min(always.hi)))
    }
}

/// The usual launches, and one with an array of more than 2^31 elements, if the kernel allows that.
pub(super) fn launches(
    kernel: &Kernel,
    function: &Function,
    tiling: Option<Tiling>,
) -> (Vec<Sample>, Option<Sample>) {
    let sampler = Sampler {
        kernel,
        tiling,
        slots: kernel.signature.slots(),
        in_extents: params_in_extents(&kernel.signature),
        counts: counting_slots(kernel, function),
    };
    let usual = SCALES.iter().map(|scale| sampler.sample(scale)).collect();
    let sized = (1..=LARGE_BITS).rev().map(Scale::large);
    let mut fitting = sized.filter_map(|scale| Some((sampler.largest_array(&scale)?, scale)));
    let large = fitting.find(|(elements, _)| *elements <= 1 << LARGE_BITS);
    let large = large.filter(|(elements, _)| *elements > 1 << 31);
    (usual, large.map(|(_, scale)| sampler.sample(&scale)))
}

impl Scale {
    /// One in which each extent has this many bits.
    fn large(bits: u32) -> Scale {
        Scale {
            extent: 1 << bits,
            count: 1 << bits,
            bound: 1 << bits,
            open: 1 << LARGE_BITS,
            blocks: 1 << (LARGE_BITS - 8),
            threads: 256,
        }
    }
}

struct Sampler<'a> {
    kernel: &'a Kernel,
    tiling: Option<Tiling>,
    slots: Vec<Slot>,
    /// For each parameter, whether an extent names it.
    in_extents: Vec<bool>,
    counts: Vec<bool>,
}

impl Sampler<'_> {
    fn number(&self, scale: &Scale, slot: Slot) -> Option<i64> {
        let number = match (slot, self.kernel.scalar_element(slot)) {
            (Slot::Param(index), Some(_)) if self.in_extents[index as usize] => scale.extent,
            (Slot::Param(index), Some(_)) => self.counts[index as usize].then_some(scale.count)?,
            (Slot::Param(_), None) => ADDRESS,
            (Slot::Bound(_), _) => scale.bound,
            (Slot::Length(_), _) => scale.open,
            (Slot::Field(..), _) => {
                let position = self.slots.iter().position(|&each| each == slot)?;
                self.counts[position].then_some(scale.count)?
            }
            (Slot::Origin(_) | Slot::SharedStart(_), _) => 0,
            // Backwards, so that no guard counts on a stride's sign.
            (Slot::Stride(..), _) => -1,
        };
        // A 32-bit size leaves room for a little to be added to it.
        let is_32_bit = (self.kernel.scalar_element(slot)).is_some_and(|ty| ty.size() <= 4);
        Some(if is_32_bit {
            number.min(1 << 30)
        } else {
            number
        })
    }

    fn size(&self, scale: &Scale, extent: &Extent) -> Option<i64> {
        extent.evaluate(&|slot| self.number(scale, slot).unwrap_or(1))
    }

    /// Its elements; `None` if they cannot be counted.
    fn largest_array(&self, scale: &Scale) -> Option<i64> {
        let times = |product: i64, extent| product.checked_mul(self.size(scale, extent)?);
        let mut largest = 0;
        for param in &self.kernel.signature.params {
            if let ParamKind::Array { extents, .. } = &param.kind {
                largest = largest.max(match extents.is_empty() {
                    true => scale.open,
                    false => extents.iter().try_fold(1, times)?,
                });
            }
        }
        Some(largest)
    }

    fn sample(&self, scale: &Scale) -> Sample {
        let signature = &self.kernel.signature;
        let mut grid = [scale.blocks, 1, 1];
        for (axis, extent) in signature.geometry.extents().iter().enumerate() {
            grid[axis] = blocks_along(axis, self.size(scale, extent).unwrap_or(1), self.tiling);
        }
        if self.tiling.is_some_and(|tiling| tiling.layered) {
            grid[2] = grid[1].div_ceil(u16::MAX.into());
        }
        let slots = self.slots.iter().copied();
        Sample {
            slots: slots.map(|slot| self.number(scale, slot)).collect(),
            grid,
            block: (signature.geometry.block(self.tiling)).unwrap_or([scale.threads, 1, 1]),
        }
    }
}

/// The blocks for an extent of the geometry, which counts indices if there is a tiling.
fn blocks_along(axis: usize, size: i64, tiling: Option<Tiling>) -> u32 {
    let tile = tiling
        .filter(|_| axis < 2)
        .map_or(1, |tiling| tiling.tile[axis]);
    let is_strided = tiling.is_some_and(|tiling| tiling.strided);
    let most = if is_strided { 2 } else { i32::MAX as u64 };
    (size.max(1) as u64).div_ceil(tile.into()).min(most) as u32
}

fn params_in_extents(signature: &Signature) -> Vec<bool> {
    let mut pending: Vec<&Extent> = signature.geometry.extents().iter().collect();
    for param in &signature.params {
        if let ParamKind::Array { extents, .. } = &param.kind {
            pending.extend(extents);
        }
    }
    pending.extend(signature.shared.iter().flat_map(|array| &array.extents));
    let mut is_used = vec![false; signature.params.len()];
    while let Some(extent) = pending.pop() {
        match extent {
            Extent::Param(index) => is_used[*index as usize] = true,
            Extent::Binary(_, left, right) => pending.extend([&**left, &**right]),
            Extent::Number(_) | Extent::Bound(_) => {}
        }
    }
    is_used
}

/// For each slot, whether plain arithmetic leads from it to an index, a limit or a comparison.
fn counting_slots(kernel: &Kernel, function: &Function) -> Vec<bool> {
    let mut counts = vec![false; function.value_count()];
    let mut indices = BTreeSet::new();
    function.body.walk(&mut |inst| {
        if let Op::Check(Check::Bounds { .. }) = inst.op {
            let scaled = function.with_constant(Binary::Mul, inst.args[0]);
            indices.insert(scaled.map_or(inst.args[0], |(index, _)| index));
        }
    });
    mark_counts(&function.body, &indices, &mut counts);
    let mut slots = vec![false; kernel.signature.slots().len()];
    for value in function.values() {
        if let Def::Input(Input::Slot(position)) = function.def(value) {
            slots[position as usize] = counts[value.index()];
        }
    }
    slots
}

fn mark_counts(region: &Region, indices: &BTreeSet<Value>, counts: &mut [bool]) {
    use Binary::{Add, Div, Max, Min, Mul, Rem, Shl, Sub, Xor};
    for inst in region.insts.iter().rev() {
        for inner in &inst.regions {
            mark_counts(inner, indices, counts);
        }
        let counted = match inst.op {
            Op::Check(Check::Bounds { .. }) | Op::Pure(Pure::Compare(_)) => &inst.args[..],
            Op::Do(..) => &inst.args[..2],
            Op::Pure(Pure::Binary(Div | Rem)) if !counts[inst.results[0].index()] => {
                &inst.args[1..]
            }
            Op::Pure(
                Pure::Binary(Add | Sub | Mul | Div | Rem | Min | Max | Shl)
                | Pure::Convert(Convert::SignExtend | Convert::ZeroExtend, _)
                | Pure::Select,
            ) if counts[inst.results[0].index()] => &inst.args[..],
            // As in a butterfly's partner. What is merely compared after an `xor` may be a hash.
            Op::Pure(Pure::Binary(Xor)) if indices.contains(&inst.results[0]) => &inst.args[..],
            _ => &[],
        };
        for value in counted {
            counts[value.index()] = true;
        }
        if inst.op.is_loop() {
            let carried = inst.carried();
            for (param, initial) in carried.params.iter().zip(carried.initial) {
                counts[initial.index()] |= counts[param.index()];
            }
        }
    }
}
