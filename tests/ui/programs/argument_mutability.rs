warpforth::forth_kernel! {
    #[threads(n)]
    fn scale(a: f32, x: &mut [f32; n]) {
        x GLOBAL-ID TH@ a F*  x GLOBAL-ID TH!
    }
}

fn main() {
    let x = vec![1.0];
    let _ = scale(2.0, &x);
}
