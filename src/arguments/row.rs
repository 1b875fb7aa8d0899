//! What an array may hold where the parameter's rows have a constant shape.

use crate::element::Element;

/// The elements of an argument whose parameter has rows of the type `R`, made of `T`s: either `T`
/// or whole rows. So `&[[f32; 3]; n]` takes a `Vec<f32>` or a `Vec<[f32; 3]>`.
#[diagnostic::on_unimplemented(
    message = "the kernel takes rows of `{R}`, or a flat array of `{T}`, and not an array of `{Self}`"
)]
pub trait Row<T, R>: Element {}

impl<T: Element, R> Row<T, R> for T {}

macro_rules! rows {
    ($([$($extent:ident),*] $part:ty => $row:ty;)*) => {$(
        impl<T: Element, $(const $extent: usize),*> Row<T, $row> for $part {}
    )*};
}

rows! {
    [A] [T; A] => [T; A];
    [A, B] [T; A] => [[T; A]; B];
    [A, B] [[T; A]; B] => [[T; A]; B];
    [A, B, C] [T; A] => [[[T; A]; B]; C];
    [A, B, C] [[T; A]; B] => [[[T; A]; B]; C];
    [A, B, C] [[[T; A]; B]; C] => [[[T; A]; B]; C];
}
