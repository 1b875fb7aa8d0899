//! Makes paths start from the repository's root, as those in the examples do, which the tests include.

use std::path::Path;

fn main() {
    let package = std::env::var("CARGO_MANIFEST_DIR").unwrap();
    let root = Path::new(&package).parent().unwrap();
    println!("cargo::rustc-env=CARGO_MANIFEST_DIR={}", root.display());
    println!("cargo::rerun-if-changed=build.rs");
}
