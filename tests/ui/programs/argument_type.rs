warpforth::forth_kernel! {
    #[threads(n)]
    fn scale(a: f32, x: &mut [f32; n]) {
        x GLOBAL-ID TH@ a F*  x GLOBAL-ID TH!
    }
}

fn main() {
    let _ = scale(2, &mut [1.0_f32]);
    let _ = scale(2.0, &mut [1.0_f64]);
}
