//! Borrowed parts of an array on the device.

use std::marker::PhantomData;

use super::allocation::Span;

/// Some elements of an array on a device, for reading. Made by `slice`.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    span: Span<'a>,
    element: PhantomData<T>,
}

/// Some elements of an array on a device, for reading and writing. Made by `slice_mut` and
/// `split_at_mut`.
pub struct ViewMut<'a, T> {
    span: Span<'a>,
    element: PhantomData<T>,
}

impl<'a, T> View<'a, T> {
    pub(crate) fn new(span: Span<'a>) -> Self {
        let element = PhantomData;
        Self { span, element }
    }

    pub(crate) fn span(&self) -> Span<'a> {
        self.span
    }
}

impl<'a, T> ViewMut<'a, T> {
    /// The caller keeps all other handles to `span` borrowed for `'a`.
    pub(crate) fn new(span: Span<'a>) -> Self {
        let element = PhantomData;
        Self { span, element }
    }

    pub(crate) fn span(&self) -> Span<'a> {
        self.span
    }
}
