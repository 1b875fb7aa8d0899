//! Arrays with a shape and strides, and those of the host whose elements do not lie in order.

use std::marker::PhantomData;
use std::{ptr, slice};

use smallvec::{SmallVec, smallvec};

use crate::error::{Error, Result};

/// An array's extents, and how many elements its neighbours along each are apart. All its elements
/// lie in one allocation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes<'a> {
    pub shape: &'a [usize],
    /// May be empty if the array is row-major.
    pub strides: &'a [isize],
}

impl Axes<'_> {
    pub fn count(self) -> usize {
        match self.shape.contains(&0) {
            true => 0,
            false => self.shape.iter().product(),
        }
    }

    /// A stride, or zero if no two elements are that far apart.
    pub fn stride(self, axis: usize) -> isize {
        match self.shape[axis] > 1 && self.count() > 0 {
            true => self.strides[axis],
            false => 0,
        }
    }

    /// How many elements lie in memory before the first.
    pub fn origin(self) -> usize {
        let backwards = self.steps().filter(|&(_, stride)| stride < 0);
        backwards.map(reach).sum()
    }

    /// The elements of memory from the lowest to the highest, with any gaps.
    pub fn span(self) -> usize {
        self.steps().map(reach).sum::<usize>() + self.count().min(1)
    }

    pub fn is_row_major(self) -> bool {
        let mut expected = 1;
        self.steps().rev().all(|(count, stride)| {
            let fits = stride == expected as isize;
            expected *= count;
            fits
        })
    }

    /// Whether each axis steps past all that the finer ones reach, so that no two indices meet.
    pub fn is_injective(self) -> bool {
        let mut steps: SmallVec<[_; 8]> = self.steps().collect();
        steps.sort_by_key(|&(_, stride)| stride.unsigned_abs());
        let mut covered = 0;
        steps.into_iter().all(|step| {
            let is_clear = step.1.unsigned_abs() > covered;
            covered += reach(step);
            is_clear
        })
    }

    /// The extent and the stride of each axis that has more than one index.
    fn steps(self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        let is_empty = self.shape.contains(&0);
        let all = self.shape.iter().copied().zip(self.strides.iter().copied());
        all.filter(move |&(count, _)| count > 1 && !is_empty)
    }

    /// Visits each element's distance from the lowest, in row-major order.
    fn for_each(self, mut visit: impl FnMut(usize)) {
        let mut indices: SmallVec<[usize; 8]> = smallvec![0; self.shape.len()];
        let mut position = self.origin();
        for _ in 0..self.count() {
            visit(position);
            for (axis, index) in indices.iter_mut().enumerate().rev() {
                let stride = self.strides[axis];
                if *index + 1 < self.shape[axis] {
                    *index += 1;
                    position = position.wrapping_add_signed(stride);
                    break;
                }
                position = position.wrapping_sub(index.wrapping_mul(stride as usize));
                *index = 0;
            }
        }
    }
}

fn reach((count, stride): (usize, isize)) -> usize {
    (count - 1) * stride.unsigned_abs()
}

/// A host array that is not row-major. The memory between its elements may be somebody else's, so
/// no slice can stand for it.
#[derive(Debug)]
pub(crate) struct Scattered<'a> {
    /// That of the lowest element.
    pub address: usize,
    pub writable: bool,
    axes: Axes<'a>,
    element_size: usize,
    elements: PhantomData<&'a mut [u8]>,
}

impl<'a> Scattered<'a> {
    /// # Safety
    ///
    /// The elements that `axes` reach from `lowest` are plain data that is borrowed for `'a`,
    /// mutably if they are `writable`.
    pub unsafe fn new(
        lowest: *const u8,
        axes: Axes<'a>,
        element_size: usize,
        writable: bool,
    ) -> Self {
        Self {
            address: lowest.expose_provenance(),
            writable,
            axes,
            element_size,
            elements: PhantomData,
        }
    }

    /// The size of the elements alone.
    fn bytes(&self) -> usize {
        self.axes.count().saturating_mul(self.element_size)
    }

    /// Whether the elements fill their span, as those of a transposed or reversed array do.
    pub fn is_dense(&self) -> bool {
        self.axes.span() == self.axes.count() && self.axes.is_injective()
    }

    /// A dense array's memory.
    pub fn into_bytes(self) -> &'a [u8] {
        assert!(self.is_dense());
        // SAFETY: every byte of the span belongs to a borrowed element.
        unsafe { slice::from_raw_parts(self.pointer(0), self.bytes()) }
    }

    /// A dense and writable array's memory.
    pub fn into_bytes_mut(self) -> &'a mut [u8] {
        assert!(self.is_dense() && self.writable);
        // SAFETY: as above, and the borrow is mutable.
        unsafe { slice::from_raw_parts_mut(self.pointer(0), self.bytes()) }
    }

    /// A copy of the elements, in row-major order.
    pub fn pack(&self) -> Result<Vec<u8>> {
        let (mut packed, bytes) = (Vec::new(), self.bytes());
        packed.try_reserve_exact(bytes).map_err(|_| {
            Error::OutOfMemory(format!(
                "the host has no room to put {bytes} bytes in order"
            ))
        })?;
        self.axes.for_each(|position| {
            // SAFETY: the element is borrowed, and is plain data.
            let element =
                unsafe { slice::from_raw_parts(self.pointer(position), self.element_size) };
            packed.extend_from_slice(element);
        });
        Ok(packed)
    }

    /// Overwrites the elements in row-major order, with `packed` again and again.
    pub fn scatter(&mut self, packed: &[u8]) {
        assert!(self.writable);
        let mut sources = packed.chunks_exact(self.element_size).cycle();
        self.axes.for_each(|position| {
            let source = sources.next().expect("there is an element to copy");
            // SAFETY: the element is borrowed mutably, and any bytes are a value of it.
            unsafe {
                (self.pointer(position)).copy_from_nonoverlapping(source.as_ptr(), source.len())
            };
        });
    }

    pub fn zero(&mut self) {
        self.scatter(&vec![0; self.element_size]);
    }

    fn pointer(&self, position: usize) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.address + position * self.element_size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reversed_and_stepped_view_is_walked_in_logical_order() {
        let (shape, strides) = (&[2, 1, 3][..], &[-1, 99, 4][..]);
        let axes = Axes { shape, strides };
        let mut positions = Vec::new();
        axes.for_each(|position| positions.push(position));
        assert_eq!(positions, [1, 5, 9, 0, 4, 8]);
        assert_eq!((axes.origin(), axes.span(), axes.stride(1)), (1, 10, 0));
        assert!(axes.is_injective() && !axes.is_row_major());
    }

    #[test]
    fn indices_that_meet_are_found() {
        let shape = &[2, 3][..];
        let is_injective = |strides| Axes { shape, strides }.is_injective();
        assert!(is_injective(&[3, 1]) && is_injective(&[1, -2]));
        assert!(!is_injective(&[2, 1]) && !is_injective(&[0, 1]));
    }
}
