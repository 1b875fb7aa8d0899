use warpforth::forth_kernel;

forth_kernel! {
    #[threads(n)]
    fn unknown_word(x: &mut [i64; n]) {
        GLOBAL-IDX x 0 TH!
    }

    #[threads(n)]
    fn underflow(x: &mut [f32; n]) {
        x GLOBAL-ID TH@ F*  x GLOBAL-ID TH!
    }

    #[threads(n)]
    fn unequal_depths(x: &mut [i64; n]) {
        GLOBAL-ID 0= IF 1 2 ELSE 3 THEN
        x GLOBAL-ID TH!
    }

    #[threads(n)]
    fn unbalanced(x: &mut [i64; n]) {
        4 0 ?DO  I x GLOBAL-ID TH!
    }
}

// A kernel with errors is still declared, so its callers add none.
fn _caller() {
    let _ = unknown_word(&mut [0]);
}

fn main() {}
