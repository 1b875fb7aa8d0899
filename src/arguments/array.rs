//! What each kind of parameter accepts.

use super::arg::Arg;
use crate::element::{self, Element, Erased, Number};

/// An array that a kernel can read: a host slice, array or `Vec`, a [`Buffer`](crate::Buffer), a
/// [`Mapped`](crate::Mapped), a view or a [`Tensor`](crate::Tensor). The features `cudarc-0-19` and
/// `ndarray` add those crates' arrays and views.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array of `{T}`",
    label = "the kernel takes an array of `{T}` here"
)]
pub trait Array<T: Element>: Lend<T> {
    /// The number of elements, for code that takes any kind of array.
    fn length(&self) -> usize {
        self.lend().len()
    }
}

/// An [`Array`] that a kernel can write.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a writable array of `{T}`",
    label = "the kernel writes an array of `{T}` here"
)]
pub trait ArrayMut<T: Element>: Array<T> + LendMut<T> {}

/// What a `reduce` parameter combines its values into: a `T`, or a device array of one element.
#[diagnostic::on_unimplemented(
    message = "cannot reduce into `{Self}`",
    label = "the kernel takes a `&mut {T}` or a buffer of one `{T}` here"
)]
pub trait Accumulator<T: Element>: LendMut<T> {}

/// What an `optional` parameter that is only read accepts: `&array`, [`Absent`], or an `Option`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a borrowed array of `{T}` nor `Absent`"
)]
pub trait Optional<'a, T: Element>: Offer<'a, T> {}

/// What an `optional` parameter that is written accepts: `&mut array`, [`Absent`], or an `Option`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a mutably borrowed array of `{T}` nor `Absent`"
)]
pub trait OptionalMut<'a, T: Element>: Offer<'a, T> {}

/// No array, for an `optional` parameter. The kernel sees one of length 0.
///
/// ```
/// warpforth::forth_kernel!(r"
///     \! kernel measure
///     \! param x f32[] in optional
///     \! param count i64[1] out
///     \! threads 1
///     x LENGTH  count 0 TH!
/// ");
///
/// let (device, mut count) = (warpforth::Device::best()?, [9]);
/// measure(warpforth::Absent, &mut count).launch(&device)?;
/// assert_eq!(count, [0]);
/// measure(&[0.5, 1.5], &mut count).launch(&device)?;
/// assert_eq!(count, [2]);
/// # Ok::<(), warpforth::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Absent;

/// Seals [`Array`].
pub trait Lend<T> {
    /// The array as an argument that is only read.
    fn lend(&self) -> Arg<'_>;
}

/// Seals [`ArrayMut`] and [`Accumulator`].
pub trait LendMut<T> {
    /// The array as an argument that may be written.
    fn lend_mut(&mut self) -> Arg<'_>;
}

/// Seals [`Optional`] and [`OptionalMut`].
pub trait Offer<'a, T> {
    /// The array, or its absence, as an argument.
    fn offer(self) -> Arg<'a>;
}

/// For generated code.
impl<'a> Arg<'a> {
    /// For an `in` array.
    pub fn array<T: Element>(array: &'a (impl Array<T> + ?Sized)) -> Self {
        array.lend()
    }

    /// For an `out` or `inout` array.
    pub fn array_mut<T: Element>(array: &'a mut (impl ArrayMut<T> + ?Sized)) -> Self {
        array.lend_mut()
    }

    /// For an `optional` array that is `in`.
    pub fn optional<T: Element>(array: impl Optional<'a, T>) -> Self {
        array.offer()
    }

    /// For an `optional` array that is `out` or `inout`.
    pub fn optional_mut<T: Element>(array: impl OptionalMut<'a, T>) -> Self {
        array.offer()
    }

    /// For a `reduce` scalar.
    pub fn reduce<T: Element>(accumulator: &'a mut (impl Accumulator<T> + ?Sized)) -> Self {
        accumulator.lend_mut()
    }
}

macro_rules! host_arrays {
    ($([$($generics:tt)*] $array:ty),*) => {$(
        impl<T: Element, $($generics)*> Array<T> for $array {}

        impl<T: Element, $($generics)*> ArrayMut<T> for $array {}

        impl<T: Element, $($generics)*> Lend<T> for $array {
            fn lend(&self) -> Arg<'_> {
                Arg::host_bytes(Erased::of::<T>(), element::bytes(self))
            }
        }

        impl<T: Element, $($generics)*> LendMut<T> for $array {
            fn lend_mut(&mut self) -> Arg<'_> {
                Arg::host_bytes_mut(Erased::of::<T>(), element::bytes_mut(self))
            }
        }
    )*};
}

host_arrays!([] [T], [const N: usize] [T; N], [] Vec<T>, [] Box<[T]>);

// With these, `&x` works where `x` is already a reference, as it does for a plain slice parameter.
macro_rules! references {
    ($($reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Element, A: Array<T> + ?Sized> Array<T> for $reference {}

        impl<T, A: Lend<T> + ?Sized> Lend<T> for $reference {
            fn lend(&self) -> Arg<'_> {
                A::lend(self)
            }
        }
    )*};
}

references!(&A, &mut A);

impl<T: Number> Accumulator<T> for T {}

impl<T: Number> LendMut<T> for T {
    fn lend_mut(&mut self) -> Arg<'_> {
        std::slice::from_mut(self).lend_mut()
    }
}

impl<T: Element> Optional<'_, T> for Absent {}

impl<T: Element> OptionalMut<'_, T> for Absent {}

impl<'a, T: Element> Offer<'a, T> for Absent {
    fn offer(self) -> Arg<'a> {
        Arg::absent(Erased::of::<T>())
    }
}

impl<'a, T: Element, A: Array<T> + ?Sized> Optional<'a, T> for &'a A {}

impl<'a, T: Element, A: Array<T> + ?Sized> Offer<'a, T> for &'a A {
    fn offer(self) -> Arg<'a> {
        A::lend(self)
    }
}

impl<'a, T: Element, A: ArrayMut<T> + ?Sized> OptionalMut<'a, T> for &'a mut A {}

impl<'a, T: Element, A: ArrayMut<T> + ?Sized> Offer<'a, T> for &'a mut A {
    fn offer(self) -> Arg<'a> {
        A::lend_mut(self)
    }
}

impl<'a, T: Element, O: Optional<'a, T>> Optional<'a, T> for Option<O> {}

impl<'a, T: Element, O: OptionalMut<'a, T>> OptionalMut<'a, T> for Option<O> {}

impl<'a, T: Element, O: Offer<'a, T>> Offer<'a, T> for Option<O> {
    fn offer(self) -> Arg<'a> {
        self.map_or(Arg::absent(Erased::of::<T>()), O::offer)
    }
}
