//! The programs of `examples/`, checked against plain Rust on every device.
//!
//! A kernel's warning is a use of something deprecated, so none passes here. The CPU device's
//! sanitizer is on, and anything that it finds is an error.

#![deny(deprecated)]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod barriers;
mod data;
mod results;

#[path = "../../examples"]
mod example {
    pub mod all_gpus;
    pub mod bitonic_sort;
    pub mod dot_product;
    pub mod gguf;
    pub mod heat;
    pub mod histogram;
    pub mod layer_norm;
    #[expect(dead_code, reason = "`main` would leave a file behind")]
    #[path = "mandelbrot/src/main.rs"]
    pub mod mandelbrot;
    pub mod monte_carlo_pi;
    pub mod nbody;
    pub mod particles;
    pub mod prefix_sum;
    pub mod ray_tracer;
    pub mod softmax;
    #[cfg(feature = "ndarray")]
    pub mod stencil3d;
    pub mod streaming;
    #[path = "tensor/main.rs"]
    pub mod tensor;
    pub mod transpose;
}

use example::*;
use support::Suite;

fn main() -> std::process::ExitCode {
    let mut suite = Suite::default();
    results::register(&mut suite);
    data::register(&mut suite);
    barriers::register(&mut suite);
    suite.test("programs_run", || {
        let mains = [
            all_gpus::main,
            bitonic_sort::main,
            dot_product::main,
            gguf::main,
            heat::main,
            histogram::main,
            layer_norm::main,
            monte_carlo_pi::main,
            nbody::main,
            particles::main,
            prefix_sum::main,
            ray_tracer::main,
            softmax::main,
            #[cfg(feature = "ndarray")]
            stencil3d::main,
            streaming::main,
            tensor::main,
            transpose::main,
        ];
        Ok(mains.iter().try_for_each(|main| main())?)
    });
    suite.run()
}
