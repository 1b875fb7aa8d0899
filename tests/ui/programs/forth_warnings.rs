use warpforth::forth_kernel;

#[deny(deprecated)]
mod kernels {
    super::forth_kernel! {
        fn warned(x: &mut [i64; 1]) {
            x S@ x !
        }

        #[allow(access_space)]
        fn allowed(x: &mut [i64; 1]) {
            x S@ x !
        }
    }
}

fn main() {}
