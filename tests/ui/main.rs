//! The programs in `programs/` do not compile, and the `.stderr` file beside each has rustc's words.
//!
//! `TRYBUILD=overwrite` rewrites those files.

#[test]
fn rustc_explains_each_program() {
    trybuild::TestCases::new().compile_fail("programs/*.rs");
}
