//! Stream compaction.

use warpforth::{Array, ArrayMut, Buffer, Device, Result, View, ViewMut};

use crate::check::{invalid, named, same_length};
use crate::kernels::count_flags;
use crate::look_back::LookBack;
use crate::number::Number;
use crate::plan::{Plan, Spans};
use crate::sizes;

/// Copies the elements of `input` whose flags are not zero to the start of `output`, in order, and
/// gives their number. The rest of `output` stays as it was.
///
/// `output` may be shorter than `input`, at the cost of one more pass over the flags. It is an error
/// if the selected elements do not fit.
pub fn select<T: Number>(
    device: &Device,
    input: &(impl Array<T> + ?Sized),
    flags: &(impl Array<u8> + ?Sized),
    output: &mut (impl ArrayMut<T> + ?Sized),
) -> Result<usize> {
    named("select", || Plan::new(device).select(input, flags, output))
}

impl Plan<'_> {
    /// [`select`], by this plan.
    pub fn select<T: Number>(
        self,
        input: &(impl Array<T> + ?Sized),
        flags: &(impl Array<u8> + ?Sized),
        output: &mut (impl ArrayMut<T> + ?Sized),
    ) -> Result<usize> {
        same_length(("input", input.length()), ("flags", flags.length()))?;
        self.device.present(input, |input| {
            self.device.present(flags, |flags| {
                self.device
                    .present_mut(output, |output| match self.is_for_cpu {
                        true => self.select_chunks(input, flags, output),
                        false => self.select_tiles(input, flags, output),
                    })
            })
        })
    }

    fn select_chunks<T: Number>(
        self,
        input: View<'_, T>,
        flags: View<'_, u8>,
        mut output: ViewMut<'_, T>,
    ) -> Result<usize> {
        let spans = Spans::with_least(input.len(), 4096);
        let (counts, total) = self.count_flags(flags, spans, output.len())?;
        by_width!(T, kernels => {
            let (input, mut output) = (input.cast()?, output.cast_mut()?);
            kernels::select_chunks(&input, &flags, &mut output, spans.chunk(), &counts)
                .enqueue(self.device)?
        });
        Ok(total)
    }

    fn select_tiles<T: Number>(
        self,
        input: View<'_, T>,
        flags: View<'_, u8>,
        mut output: ViewMut<'_, T>,
    ) -> Result<usize> {
        if output.len() < input.len() {
            self.count_flags(flags, Spans::of(input.len()), output.len())?;
        }
        let tile = sizes::tile(sizes::select_items(size_of::<T>()));
        let words = input.len().div_ceil(tile) * sizes::SELECT_PIECES;
        let mut look_back = LookBack::new(self.device, words)?;
        let (mut ticket, mut slots) = look_back.cleared()?;
        let (mut count, patience) = (self.device.create(1)?, self.patience);
        by_width!(T, kernels => {
            let (x, mut y) = (input.cast()?, output.cast_mut()?);
            kernels::select_tiles(&x, &flags, &mut y, &mut count, patience, &mut ticket, &mut slots)
                .enqueue(self.device)?
        });
        Ok(count.to_vec()?[0] as usize)
    }

    /// How many flags are set in each block's part, and in all, which must fit in `room`.
    fn count_flags(
        self,
        flags: View<'_, u8>,
        spans: Spans,
        room: usize,
    ) -> Result<(Buffer<u64>, usize)> {
        let mut counts = self.device.scratch(spans.blocks)?;
        count_flags(&flags, spans.span, &mut counts).enqueue(self.device)?;
        let total = counts.to_vec()?.iter().sum::<u64>() as usize;
        if total > room {
            return Err(invalid(format_args!(
                "{total} flags are set, but `output` has only {room} elements"
            )));
        }
        Ok((counts, total))
    }
}
