warpforth::forth_kernel! {
    #[threads(n)]
    fn copy(x: &[f32; n], y: &mut [f32; n]) {
        x GLOBAL-ID TH@  y GLOBAL-ID TH!
    }
}

fn main() -> warpforth::Result<()> {
    let device = warpforth::Device::cpu();
    let (mut x, mut y) = (device.create(4)?, device.create(4)?);
    let mut recording = device.record((), |recorder, ()| recorder.add(copy(&x, &mut y)))?;
    x.zero()?;
    y.to_vec()?;
    recording.replay()
}
