//! The atomics that order accesses, and those on 16-bit floats.

use warpforth::Device;

use super::check_stack;
use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    for device in ["cpu", "cuda"] {
        suite.on_device(device, "language::atomics::halves_add", halves_add);
        let name = "language::atomics::a_flag_hands_data_over";
        suite.on_device(device, name, a_flag_hands_data_over);
    }
}

fn halves_add(device: &Device) -> Outcome {
    for element in ["f16", "bf16"] {
        let body = format!(
            "\\! shared A {element}[3]\n\\! block 96\n\\! float f64
            TID-X 3 < IF  1.0 A TID-X TH!  THEN  BARRIER
            TID-X 3 MOD S>F  A TID-X 3 MOD TH ATOMIC+ DROP  BARRIER
            3 0 DO  A I TH@  LOOP  BARRIER
            TID-X IF  0.0  ELSE  0.5 A 2 TH ATOMIC+  THEN"
        );
        check_stack(device, 3, &body, "1.0 33.0 65.0 65.0")?;
    }
    Ok(())
}

fn a_flag_hands_data_over(device: &Device) -> Outcome {
    let body = "\\! param A i64[2]\n\\! block 64
        TID-X 63 = IF  7 A 1 TH!  1 A ATOMIC!  THEN
        TID-X IF  0  ELSE  BEGIN  A ATOMIC@ UNTIL  A 1 TH@  THEN";
    Ok(check_stack(device, 3, body, "7")?)
}
