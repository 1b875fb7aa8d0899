fn main() -> warpforth::Result<()> {
    let device = warpforth::Device::cpu();
    let table = {
        let row = device.copyin(&[1, 2])?;
        device.attach([&row])?
    };
    assert_eq!(table.len(), 1);

    let mut row = device.copyin(&[1, 2])?;
    let table = device.attach([&row])?;
    row.zero()?;
    assert_eq!(table.len(), 1);
    Ok(())
}
