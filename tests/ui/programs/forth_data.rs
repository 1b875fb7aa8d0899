use warpforth::bytemuck::{Pod, Zeroable};
use warpforth::forth_kernel;

const WIDTH: usize = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "warpforth::bytemuck")]
#[repr(C)]
struct Pair {
    key: u32,
    weight: f32,
}

forth_kernel! {
    #[bind(Pair)]
    struct Swapped { weight: f32, key: u32 }

    #[bind(Pair, opaque)]
    struct Short { key: u32 }

    #[bind(Pair)]
    struct Retyped { key: i32, weight: f32 }

    #[thread(n)]
    fn misspelt_attribute(x: &mut [i32; n]) { 0 x GLOBAL-ID TH! }

    #[threads(1)]
    fn misspelt_field(pair: Retyped, x: &mut [f32; 1]) { pair .wieght@ x 0 TH! }

    #[threads(1)]
    fn constant_as_extent(x: &mut [i32; WIDTH]) { 0 x 0 TH! }

    #[threads(1)]
    fn constant_in_body(x: &mut [i32; 1]) { WIDTH x 0 TH! }

    #[types(T = [f32, f64])]
    #[threads(1)]
    fn generic<T>(x: &mut [[T; 3]; n]) { 0.0 x 0 0 AT! }

    #[threads(1)]
    fn unlisted<T>(x: &mut [f32; 1]) { 0.0 x 0 TH! }
}

forth_kernel! {
    struct Padded { flag: u8, value: f64 }
}

fn main() {
    let _ = generic::<i32, i32>(&mut [0]);
    let _ = generic::<f32, _>(&mut [[0_f32; 4]]);
}
