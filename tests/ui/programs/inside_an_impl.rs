struct Solver;

impl Solver {
    warpforth::forth_kernel! {
        #[threads(n)]
        fn clear(x: &mut [i32; n]) { 0 x GLOBAL-ID TH! }
    }
}

fn main() {}
