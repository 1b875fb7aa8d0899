//! Each algorithm against plain Rust: on every device, and by every plan on the sanitizer.

#[macro_use]
#[path = "../../../tests/support/mod.rs"]
mod support;

#[macro_use]
mod data;

mod arguments;
mod histogram;
mod kernels;
mod matmul;
mod reduce;
mod scan;
mod select;
mod sort;

fn main() -> std::process::ExitCode {
    let mut suite = support::Suite::default();
    arguments::register(&mut suite);
    histogram::register(&mut suite);
    kernels::register(&mut suite);
    matmul::register(&mut suite);
    reduce::register(&mut suite);
    scan::register(&mut suite);
    select::register(&mut suite);
    sort::register(&mut suite);
    suite.run()
}
