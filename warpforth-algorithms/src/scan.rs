//! Running sums.

use warpforth::{Array, ArrayMut, Device, Result, View, ViewMut};

use crate::check::{named, same_length};
use crate::look_back::LookBack;
use crate::number::Number;
use crate::plan::{Plan, Spans};
use crate::reduce::sum_blocks;
use crate::sizes;

/// Sets each element of `output` to the sum of `input` up to and including that index.
///
/// Integers wrap. On a GPU, the order in which floats are added may change from run to run.
pub fn inclusive_scan<T: Number>(
    device: &Device,
    input: &(impl Array<T> + ?Sized),
    output: &mut (impl ArrayMut<T> + ?Sized),
) -> Result<()> {
    named("inclusive_scan", || {
        Plan::new(device).scan(input, output, true)
    })
}

/// As [`inclusive_scan`], but each sum stops before its index, so the first is zero.
pub fn exclusive_scan<T: Number>(
    device: &Device,
    input: &(impl Array<T> + ?Sized),
    output: &mut (impl ArrayMut<T> + ?Sized),
) -> Result<()> {
    named("exclusive_scan", || {
        Plan::new(device).scan(input, output, false)
    })
}

impl Plan<'_> {
    /// [`inclusive_scan`] or [`exclusive_scan`], by this plan.
    pub fn scan<T: Number>(
        self,
        input: &(impl Array<T> + ?Sized),
        output: &mut (impl ArrayMut<T> + ?Sized),
        is_inclusive: bool,
    ) -> Result<()> {
        same_length(("input", input.length()), ("output", output.length()))?;
        self.device.present(input, |input| {
            self.device
                .present_out(output, |output| match self.is_for_cpu {
                    true => self.scan_chunks(input, output, is_inclusive.into()),
                    false => self.scan_tiles(input, output, is_inclusive.into()),
                })
        })
    }

    fn scan_chunks<T: Number>(
        self,
        input: View<'_, T>,
        mut output: ViewMut<'_, T>,
        is_inclusive: i32,
    ) -> Result<()> {
        let spans = Spans::with_least(input.len(), 4096);
        let sums = sum_blocks(self.device, input, spans)?;
        by_arithmetic!(T, kernels => {
            let (input, mut output, sums) = (input.cast()?, output.cast_mut()?, sums.cast()?);
            kernels::scan_chunks(&input, &mut output, is_inclusive, spans.chunk(), &sums)
                .enqueue(self.device)
        })
    }

    fn scan_tiles<T: Number>(
        self,
        input: View<'_, T>,
        mut output: ViewMut<'_, T>,
        is_inclusive: i32,
    ) -> Result<()> {
        let (Self { patience, .. }, bytes) = (self, size_of::<T>());
        let tiles = input.len().div_ceil(sizes::tile(sizes::scan_items(bytes)));
        let mut look_back = LookBack::new(self.device, tiles * sizes::scan_pieces(bytes))?;
        let (mut ticket, mut slots) = look_back.cleared()?;
        by_arithmetic!(T, kernels => {
            let (input, mut output) = (input.cast()?, output.cast_mut()?);
            kernels::scan_tiles(&input, &mut output, is_inclusive, patience, &mut ticket, &mut slots)
                .enqueue(self.device)
        })
    }
}
