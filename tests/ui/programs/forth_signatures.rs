use warpforth::forth_kernel;

forth_kernel! { fn a(n: u128) {} }
forth_kernel! { fn b(x: [f32; 4]) {} }
forth_kernel! { fn c(total: &mut f32) {} }
forth_kernel! { fn d(#[out] x: &[f32]) {} }
forth_kernel! { fn e(x: &[[f32]; 4]) {} }
forth_kernel! { fn f(x: &mut [&[f32]]) {} }
forth_kernel! { fn g() -> f32 { 1.0 } }
forth_kernel! { fn h() { DUP "text" } }
forth_kernel! { 1 2 + }
forth_kernel! { fn i(x: &Vec<f32>) {} }
forth_kernel! { fn j(x: &[String]) {} }
forth_kernel! { #[threads(x.len())] fn k(x: &[f32]) {} }
forth_kernel! { fn l() {}  : late ; }
forth_kernel! { #[threads(1)] unsafe fn m() {} }
forth_kernel! { fn type() {} }
forth_kernel! { fn n(x: *mut f32) {} }
forth_kernel! { fn o(#[reduce(+)] total: f32) {} }
forth_kernel! { fn p() { ." \0" } }

fn main() {}
