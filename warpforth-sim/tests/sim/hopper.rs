//! Numbered barriers, `mbarrier` and tensor maps, where the witnesses do not reach.

use warpforth_sim::{ReportKind, TensorMap};

use crate::support::kernel;

/// Each thread writes its slot, waits at `barrier`, and reads that of thread `%t ^ distance`.
fn exchange(barrier: &str, distance: u32) -> String {
    format!(
        "shr.u32 %r0, %t, 6; add.u32 %r0, %r0, 1;
        st.shared.u32 [%slot], %t;
        {barrier}
        xor.b32 %slot, %slot, {};
        ld.shared.u32 %r1, [%slot];
        st.global.u32 [%own], %r1;",
        4 * distance
    )
}

#[test]
fn a_counted_barrier_orders_its_own_warps_and_no_others() {
    let data = kernel(1, 128, &exchange("bar.sync %r0, 64;", 32)).run();
    assert!((0..128).all(|thread| data[thread as usize] == thread ^ 32));
    let report = kernel(1, 128, &exchange("bar.sync %r0, 64;", 64)).report();
    assert_eq!(report.kind, ReportKind::Race);
}

#[test]
fn barriers_with_different_numbers_do_not_release_each_other() {
    for barrier in ["bar.sync %r0;", "bar.sync %r0, 128;"] {
        for sanitize in [true, false] {
            let kernel = kernel(1, 128, &exchange(barrier, 32));
            let report = kernel.with(|it| it.options.sanitize = sanitize).report();
            assert_eq!(report.kind, ReportKind::DivergentBarrier);
        }
    }
}

/// The same, through an `mbarrier` that expects `count` arrivals.
fn through_mbarrier(count: u32, arrival: &str) -> String {
    let barrier = format!(
        "{arrival}
        wait: mbarrier.try_wait.parity.shared.b64 %p1, [tile+8192], 0;
        @!%p1 bra wait;"
    );
    format!(
        "setp.eq.u32 %p0, %t, 0;
        @%p0 mbarrier.init.shared.b64 [tile+8192], {count};
        bar.sync 0;
        {}",
        exchange(&barrier, 32)
    )
}

#[test]
fn an_mbarrier_orders_the_threads_that_arrive() {
    let arrive = "mbarrier.arrive.shared.b64 _, [tile+8192];";
    let data = kernel(1, 64, &through_mbarrier(64, arrive)).run();
    assert!((0..64).all(|thread| data[thread as usize] == thread ^ 32));

    let kind = |count, arrival: &str| {
        kernel(1, 64, &through_mbarrier(count, arrival))
            .report()
            .kind
    };
    // Only the last thread arrives, so the others' stores are not ordered.
    assert_eq!(
        kind(1, &format!("setp.eq.u32 %p0, %t, 63; @%p0 {arrive}")),
        ReportKind::Race
    );
    assert_eq!(kind(65, arrive), ReportKind::EndlessLoop);
    let too_many = "@%p0 mbarrier.arrive.shared.b64 _, [tile+8192], 2;";
    assert_eq!(kind(1, too_many), ReportKind::BadBarrier);
}

#[test]
fn a_map_that_the_driver_would_refuse_names_the_rule() {
    let refusal = |change: fn(&mut TensorMap)| {
        let mut map = TensorMap {
            address: 256,
            element_bytes: 2,
            sizes: vec![72, 5],
            strides: vec![144],
            box_sizes: vec![64, 8],
            swizzle_bytes: 128,
        };
        change(&mut map);
        map.encode().err().unwrap_or_default()
    };
    assert_eq!(refusal(|_| {}), "");
    assert!(refusal(|map| map.address = 8).contains("address"));
    assert!(refusal(|map| map.strides[0] = 140).contains("strides"));
    assert!(refusal(|map| map.sizes[1] = 0).contains("sizes"));
    assert!(refusal(|map| map.box_sizes[1] = 257).contains("256"));
    assert!(refusal(|map| map.swizzle_bytes = 64).contains("swizzle"));
}
