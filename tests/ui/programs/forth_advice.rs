// Advice is spelt as the token form takes it, and each mistake gets one error of the macro's.
use warpforth::forth_kernel;

forth_kernel! { fn lint(x: &mut [f32; 1]) { x 0 TH@ 2 F* x 0 TH! } }
forth_kernel! { fn widths(a: f32, x: &mut [f64; 1]) { a x 0 TH! } }
forth_kernel! { #[threads(n)] fn length(x: &mut [f32]) { 1.0 x GLOBAL-ID TH! } }
forth_kernel! { fn rows(x: &mut [f32; 4]) { 1.0 x 0 0 AT! } }
forth_kernel! { #[shared(tile: [f32])] fn no_size() {} }
forth_kernel! { fn flags(#[out] mask: &mut [bool; 1]) { TRUE mask 0 TH! } }
forth_kernel! { fn any(#[reduce(or)] found: &mut bool) { TRUE INTO found } }

forth_kernel! {
    fn comment(x: &mut [f32; 1]) {
        1.0 x 0 TH!  \ stores a one
    }

    fn directive(x: &mut [f32; 1]) {
        \! threads 1
        1.0 x 0 TH!
    }
}

fn _caller() {
    let _ = (flags(&mut [true]), any(&mut false));
}

fn main() {}
