warpforth::forth_kernel! {
    #[threads(n)]
    fn copy(x: &[f32; n], y: &mut [f32; n]) {
        x GLOBAL-ID TH@  y GLOBAL-ID TH!
    }
}

fn main() -> warpforth::Result<()> {
    let device = warpforth::Device::cpu();
    let mut buffer = device.create::<f32>(4)?;
    copy(&buffer, &mut buffer).launch(&device)?;
    copy(&buffer.slice(..2)?, &mut buffer.slice_mut(1..3)?).launch(&device)?;
    device.attach_mut([&mut buffer, &mut buffer])?;
    Ok(())
}
