//! Addresses in a `T[][]` parameter that have lost their array.

use warpforth::__private::{Arg, forget_faults};
use warpforth::Device;

use crate::support::{Outcome, Suite, compile_at};

pub fn register(suite: &mut Suite) {
    tests!(suite.at_both_levels: a_lost_address_reaches_rows_but_no_entry_is_written_or_split);
}

fn a_lost_address_reaches_rows_but_no_entry_is_written_or_split(
    device: &Device,
    level: u8,
) -> Outcome {
    let mut buffer = device.create::<i64>(4)?;
    let (mut first, mut second) = buffer.split_at_mut(1)?;
    let mut rows = device.attach_mut([&mut first, &mut second])?;
    let mut run = |body: &str| {
        let header = "\\! kernel k\n\\! param ROWS i64[][]\n\\! threads 1\n";
        let kernel = compile_at(level, &format!("{header}: lost 0 XOR ;\n{body}"));
        let launch = kernel.call(args![Arg::table_mut(&mut rows)]);
        launch.launch(device).and(forget_faults(device))
    };
    run("ROWS 1 TH@ LENGTH  ROWS 1 TH@ 2 TH lost !")?;
    assert_error!(run("7 ROWS 1 TH@ 3 TH lost !"), Fault, "none of the arrays");
    assert_error!(run("7 ROWS lost !"), Fault, "none of the arrays");
    assert_error!(run("7 ROWS 8 + 0 TH@ !"), Fault, "`ROWS`", "align");
    assert_eq!(buffer.to_vec()?, [0, 0, 0, 3]);
    Ok(())
}
