//! Compiles each kernel for the element types that it serves, into a module for each.

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/sizes.rs"]
mod sizes;

use std::env;

use warpforth_build::{Build, Error};

fn main() -> Result<(), Error> {
    for (ty, bytes, is_float) in [("u32", 4, 0), ("u64", 8, 0), ("f32", 4, 1), ("f64", 8, 1)] {
        let number = |file| Kernels::new(file, ty).with("IS-FLOAT", is_float);
        number("sum").compile()?;
        number("cpu/scan").compile()?;
        number("gpu/scan")
            .with("ITEMS", sizes::scan_items(bytes))
            .with("PIECES", sizes::scan_pieces(bytes))
            .compile()?;
    }
    for (ty, bytes) in [("u32", 4), ("u64", 8)] {
        for file in [
            "greatest",
            "histogram-integers",
            "cpu/select",
            "gpu/count-digits",
        ] {
            Kernels::new(file, ty).compile()?;
        }
        Kernels::new("gpu/select", ty)
            .with("ITEMS", sizes::select_items(bytes))
            .with("PIECES", sizes::SELECT_PIECES)
            .compile()?;
        sort(ty, bytes)?;
    }
    for ty in ["f32", "f64"] {
        Kernels::new("histogram-floats", ty).compile()?;
    }
    for file in ["count-flags", "histogram-bytes", "gpu/digit-starts"] {
        Kernels(Build::new(), file).compile()?;
    }
    if env::var_os("CARGO_FEATURE_MATMUL").is_some() {
        matmul()?;
    }
    Ok(())
}

fn sort(key: &str, key_bytes: usize) -> Result<(), Error> {
    Kernels::new("cpu/count-digit", key).compile()?;
    for (value, value_bytes) in [("u32", 4), ("u64", 8)] {
        let module = format!("of_{key}_{value}");
        let pairs = |file| Kernels::new(file, key).with("V", value).within(&module);
        pairs("cpu/split").compile()?;
        pairs("cpu/sort").compile()?;
        for (by_votes, folder) in [(true, ""), (false, "_without_votes")] {
            pairs("gpu/sort")
                .with("WIDER", key.max(value))
                .with("BY-VOTES", u8::from(by_votes))
                .with("ITEMS", sizes::sort_items(key_bytes, value_bytes, by_votes))
                .within(&format!("{module}{folder}"))
                .compile()?;
        }
    }
    Ok(())
}

fn matmul() -> Result<(), Error> {
    for (ty, sum, width) in [
        ("f16", "f32", 16),
        ("bf16", "f32", 16),
        ("f32", "f32", 16),
        ("f64", "f64", 8),
    ] {
        let product = |file| Kernels::new(file, ty).with("SUM", sum);
        Kernels::new("matvec", ty).compile()?;
        product("cpu/matmul").with("WIDTH", width).compile()?;
        product("gpu/matmul").with("PATCHES", 1).compile()?;
    }
    let large = Kernels::new("gpu/matmul", "f32").with("PATCHES", 2);
    large.within("large_f32").compile()?;
    for (ty, is_bf16) in [("f16", 0), ("bf16", 1)] {
        let tensor = Kernels::new("gpu/matmul-tensor", ty);
        tensor.with("IS-BF16", is_bf16).compile()?;
    }
    Ok(())
}

/// A file of `kernels/`, and its options.
struct Kernels(Build, &'static str);

impl Kernels {
    /// With `ty` as the element type `T`, in the module `of_{ty}`.
    fn new(file: &'static str, ty: &str) -> Self {
        let kernels = Self(Build::new(), file);
        kernels.with("T", ty).within(&format!("of_{ty}"))
    }

    fn with(mut self, constant: &str, value: impl std::fmt::Display) -> Self {
        self.0.constant(constant, value);
        self
    }

    fn within(mut self, module: &str) -> Self {
        self.0.module(module);
        self
    }

    fn compile(self) -> Result<(), Error> {
        let Self(mut build, file) = self;
        if file.starts_with("gpu/") {
            build.native(false);
        }
        build.compile(format!("kernels/{file}.forth"))
    }
}
