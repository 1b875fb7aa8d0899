fn main() -> warpforth::Result<()> {
    let device = warpforth::Device::cpu();
    let mut host = vec![1, 2];
    let mapped = device.copy(&mut host)?;
    host[0] = 3;
    mapped.finish()?;

    // This one writes back when it is dropped, which is after the read.
    let _mapped = device.copyout(&mut host)?;
    assert_eq!(host[0], 0);
    Ok(())
}
