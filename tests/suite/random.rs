//! `warpforth/random.forth`, at the ends of its range.

use warpforth::Device;

use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: fractions_stay_below_one);
}

fn fractions_stay_below_one(device: &Device) -> Outcome {
    const STEP: u64 = 0x9E37_79B9_7F4A_7C15;
    /// The state of SplitMix64 whose output has every bit set.
    const ALL_ONES: u64 = 0xCF9A_04AF_FA6B_ADC0;
    let kernel = compile(
        r"INCLUDE warpforth/random.forth
        \! kernel draw
        \! param SEED u64
        \! param COUNTER u64
        \! param BITS u64[1] out
        \! param FRACTION f32[1] out
        \! threads 1
        SEED COUNTER random BITS 0 TH!  SEED COUNTER random-fraction FRACTION 0 TH!",
    );
    for counter in [0, i64::MAX as u64, u64::MAX] {
        for (state, expected) in [(0, (0, 0.0)), (ALL_ONES, (u64::MAX, 1_f32.next_down()))] {
            let seed = state.wrapping_sub(counter.wrapping_add(1).wrapping_mul(STEP));
            let (mut bits, mut fraction) = ([1_u64], [1_f32]);
            kernel
                .call(args![seed, counter, &mut bits, &mut fraction])
                .launch(device)?;
            assert_eq!((bits[0], fraction[0]), expected);
        }
    }
    Ok(())
}
