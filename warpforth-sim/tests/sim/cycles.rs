//! Loops that never end are reported, and those that do end are never stopped.

use std::num::NonZeroUsize;

use warpforth_sim::ReportKind;

use crate::support::{Kernel, kernel};

/// Far more than any of these needs, so that a missed cycle fails rather than hangs.
const BUDGET: u64 = 1 << 25;

fn watched(grid: u32, block: u32, host_threads: usize, body: &str) -> Kernel {
    kernel(grid, block, body).with(|kernel| {
        kernel.items = ".global .u32 flag;".to_owned();
        kernel.options.step_budget = Some(BUDGET);
        kernel.options.host_threads = NonZeroUsize::new(host_threads);
    })
}

#[test]
fn a_block_that_repeats_its_state_is_reported_in_any_grid() {
    let loops = [
        "LOOP: bra LOOP;",
        "LOOP: bar.sync 0; bra LOOP;",
        "LOOP: add.u32 %r0, %r0, 1; rem.u32 %r0, %r0, 7; bra LOOP;",
        "LOOP: ld.global.u32 %r0, [%own]; xor.b32 %r0, %r0, 1; st.global.u32 [%own], %r0; bra LOOP;",
        "st.shared.u32 [%slot], 0; LOOP: red.shared.xor.b32 [%slot], 1; bra LOOP;",
        ".local .u32 own; LOOP: st.local.u32 [own], %t; bra LOOP;",
        "setp.lt.u32 %p0, %t, 5; @%p0 bra TWO; ONE: bra ONE; TWO: not.b32 %r0, %r0; bra TWO;",
    ];
    for body in loops {
        let report = watched(1_000_000, 40, 1, body).report();
        assert_eq!(report.kind, ReportKind::EndlessLoop, "{body}");
    }
}

const WAIT: &str =
    "WAIT: ld.volatile.global.u32 %r0, [flag]; setp.eq.u32 %p0, %r0, 0; @%p0 bra WAIT;";

#[test]
fn blocks_that_all_wait_for_each_other_are_reported() {
    let some_leave = format!("setp.lt.u32 %p0, %b, 2; @%p0 ret; {WAIT}");
    // The last grid is larger than a GPU holds.
    for (grid, body) in [(1, WAIT), (5, WAIT), (5, &some_leave), (1_000_000, WAIT)] {
        for host_threads in [1, 3] {
            let report = watched(grid, 32, host_threads, body).report();
            assert_eq!(report.kind, ReportKind::EndlessLoop, "{grid} blocks");
        }
    }
    let flipping = "LOOP: atom.global.xor.b32 %r0, [flag], 1; add.u32 %r1, %r0, 1; bra LOOP;";
    assert_eq!(
        watched(1, 1, 1, flipping).report().kind,
        ReportKind::EndlessLoop
    );
}

#[test]
fn a_block_may_wait_long_for_another() {
    for setter in [0, 2] {
        let body = format!(
            "setp.ne.u32 %p0, %b, {setter}; @%p0 bra WAIT;
            WORK: add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 400000; @%p0 bra WORK;
            st.volatile.global.u32 [flag], 1;
            {WAIT} st.global.u32 [%own], 1;"
        );
        for host_threads in [1, 3] {
            assert_eq!(watched(3, 1, host_threads, &body).run()[..3], [1; 3]);
        }
    }
}

/// At each backward branch, the registers are the same.
#[test]
fn a_loop_may_count_in_memory_alone() {
    for (space, address) in [("global", "%own"), ("shared", "%slot"), ("local", "own")] {
        let body = format!(
            ".local .u32 own; st.{space}.u32 [{address}], 0;
            LOOP: ld.{space}.u32 %r0, [{address}]; add.u32 %r0, %r0, 1;
            st.{space}.u32 [{address}], %r0;
            shr.u32 %r0, %r0, 18; setp.eq.u32 %p0, %r0, 0; @%p0 bra LOOP;
            st.global.u32 [%own], %r0;"
        );
        assert_eq!(watched(1, 1, 1, &body).run()[0], 1, "{space}");
    }
}

/// The first lanes would take every turn for a long time.
#[test]
fn lanes_may_wait_long_for_others_of_their_warp() {
    let body = "setp.ne.u32 %p0, %t, 0; @%p0 bra WORK;
        SPIN: ld.shared.u32 %r0, [%tile]; setp.eq.u32 %p0, %r0, 0; @%p0 bra SPIN;
        st.global.u32 [%data], %r0; ret;
        WORK: add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 4000; @%p0 bra WORK;
        st.shared.u32 [%tile], 7;";
    let racy = watched(1, 2, 1, body).with(|kernel| kernel.options.sanitize = false);
    assert_eq!(racy.run()[0], 7);
}
