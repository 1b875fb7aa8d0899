//! The Forth files that ship inside the compiler, for `INCLUDE warpforth/NAME.forth`.

/// What the path of every such file starts with.
pub(crate) const LIBRARY_PREFIX: &str = "warpforth/";

/// Each file's path and its text, from `library/`.
const FILES: &[(&str, &str)] = &[
    (
        "warpforth/fragments.forth",
        include_str!("../../library/fragments.forth"),
    ),
    (
        "warpforth/hopper-product.forth",
        include_str!("../../library/hopper-product.forth"),
    ),
    (
        "warpforth/product.forth",
        include_str!("../../library/product.forth"),
    ),
    (
        "warpforth/random.forth",
        include_str!("../../library/random.forth"),
    ),
    (
        "warpforth/softmax.forth",
        include_str!("../../library/softmax.forth"),
    ),
    (
        "warpforth/tiles.forth",
        include_str!("../../library/tiles.forth"),
    ),
    (
        "warpforth/warpgroups.forth",
        include_str!("../../library/warpgroups.forth"),
    ),
];

pub(crate) fn library_file(path: &str) -> Option<&'static str> {
    FILES.iter().find(|file| file.0 == path).map(|file| file.1)
}

pub(crate) fn is_library(path: &str) -> bool {
    library_file(path).is_some()
}

pub(crate) fn library_paths() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|file| file.0)
}
