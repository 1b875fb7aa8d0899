//! Control flow, scheduling and the instructions that no recording covers.

use std::num::NonZeroUsize;

use warpforth_sim::{Action, ReportKind};

use crate::support::{Kernel, kernel};

fn on_threads(count: usize) -> impl FnOnce(&mut Kernel) {
    move |kernel| kernel.options.host_threads = NonZeroUsize::new(count)
}

#[test]
fn lanes_diverge_in_loops_and_branches_and_meet_again() {
    let collatz = "
        add.u32 %r0, %t, 1; mov.u32 %r1, 0;
    LOOP:
        setp.eq.u32 %p0, %r0, 1; @%p0 bra DONE;
        and.b32 %r2, %r0, 1; setp.eq.u32 %p1, %r2, 0; @%p1 bra EVEN;
        mad.lo.u32 %r0, %r0, 3, 1; bra NEXT;
    EVEN:
        shr.u32 %r0, %r0, 1;
    NEXT:
        add.u32 %r1, %r1, 1; bra LOOP;
    DONE:
        activemask.b32 %r2;
        st.global.u32 [%own], %r1; st.global.u32 [%own+400], %r2;";
    let data = kernel(1, 70, collatz).run();
    let next = |&n: &u32| (n != 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    for thread in 0..70 {
        let steps = std::iter::successors(Some(thread as u32 + 1), next).count() - 1;
        assert_eq!(data[thread] as usize, steps);
        assert_eq!(
            data[100 + thread],
            if thread < 64 { u32::MAX } else { 0x3f }
        );
    }
}

#[test]
fn lanes_return_from_a_cold_stub_before_the_others_go_on() {
    let body = "
        mov.u32 %r0, 7; setp.lt.u32 %p0, %t, 5; @%p0 bra STUB;
    BACK:
        activemask.b32 %r1; add.u32 %r0, %r0, %r1; st.global.u32 [%own], %r0;
        ret;
    STUB:
        add.u32 %r0, %r0, %t; bra BACK;";
    assert_eq!(kernel(1, 32, body).run()[..7], [6, 7, 8, 9, 10, 6, 6]);
}

#[test]
fn registers_that_share_a_slot_keep_their_values_round_a_loop() {
    // `%r1` is last mentioned early in the loop, and `%r2` is only sometimes written.
    let body = "
        mov.u32 %r0, 0; mov.u32 %r1, 100; mov.u32 %r3, 0;
    LOOP:
        add.u32 %r3, %r3, %r1;
        setp.eq.u32 %p0, %r0, 0; @%p0 mov.u32 %r2, 5;
        add.u32 %r3, %r3, %r2;
        mul.lo.u32 %r4, %r0, 1000; mov.u32 %r5, 1; mov.u32 %r6, %r4; add.u32 %r3, %r3, %r6;
        add.u32 %r0, %r0, %r5; setp.lt.u32 %p1, %r0, 3; @%p1 bra LOOP;
        st.global.u32 [%own], %r3;";
    assert_eq!(kernel(1, 1, body).run()[0], 3315);
}

#[test]
fn every_block_runs_once_on_any_number_of_host_threads() {
    for threads in [1, 4] {
        let count = kernel(3000, 96, "red.global.add.u32 [%data], %b;").with(on_threads(threads));
        let (outcome, data) = count.launch();
        assert_eq!(data[0], 96 * (0..3000).sum::<u32>());
        assert_eq!(outcome.thread_instructions, 3000 * 96 * 9);
    }
}

#[test]
fn a_lock_is_taken_in_turn_by_lanes_warps_and_blocks() {
    let body = "
    TRY:
        atom.global.cas.b32 %r0, [%data], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra TRY;
        membar.gl;
        ld.global.u32 %r1, [%data+4]; add.u32 %r1, %r1, 1; st.global.u32 [%data+4], %r1;
        membar.gl;
        atom.global.exch.b32 %r0, [%data], 0;";
    for threads in [1, 3] {
        assert_eq!(
            kernel(100, 70, body).with(on_threads(threads)).run()[..2],
            [0, 7000]
        );
    }
}

#[test]
fn a_thread_can_wait_for_a_later_lane_warp_or_block() {
    let polls = [
        "atom.global.add.u32 %r1, [%own+4], 0;",
        "ld.volatile.global.u32 %r1, [%own+4];",
        "ld.acquire.gpu.global.u32 %r1, [%own+4];",
        "membar.gl; ld.global.u32 %r1, [%own+4];",
    ];
    for poll in polls {
        // Each thread waits for the next, and the last finds its word already set.
        let body = format!(
            "WAIT: {poll} setp.eq.u32 %p0, %r1, 0; @%p0 bra WAIT;
            add.u32 %r1, %r1, 1; st.volatile.global.u32 [%own], %r1;"
        );
        let chain = kernel(3, 34, &body).with(|kernel| {
            kernel.data[102] = 1;
            kernel.options.sanitize = !poll.starts_with("membar");
        });
        assert_eq!(chain.run()[0], 103, "{poll}");
    }
}

#[test]
fn a_plain_load_in_a_loop_does_not_starve_the_lane_that_it_waits_for() {
    let body = "
        setp.eq.u32 %p0, %t, 1; @%p0 bra SET;
    WAIT:
        ld.global.u32 %r0, [%data]; setp.eq.u32 %p0, %r0, 0; @%p0 bra WAIT;
    SET:
        st.global.u32 [%data], 9;";
    assert_eq!(
        kernel(1, 2, body)
            .with(|kernel| kernel.options.sanitize = false)
            .run()[0],
        9
    );
}

#[test]
fn a_runaway_loop_is_reported_however_it_spins() {
    let spins = [
        "LOOP: bra LOOP;",
        "LOOP: red.global.add.u32 [%data+4], 1; ld.volatile.global.u32 %r0, [%data]; bra LOOP;",
        "LOOP: bar.sync 0; bra LOOP;",
        "LOOP: bra STUB; ret; STUB: bra LOOP;",
        "LOOP: atom.global.add.u32 %r0, [%data], 0; setp.eq.u32 %p0, %r0, 0; @%p0 bra LOOP;",
    ];
    for spin in spins {
        let runaway =
            kernel(1_000_000, 64, spin).with(|kernel| kernel.options.step_budget = Some(50_000));
        let report = runaway.report();
        assert_eq!(
            (report.kind, report.event.action),
            (ReportKind::StepBudget, Action::Run),
            "{spin}"
        );
    }
}

#[test]
fn the_budget_is_for_each_block() {
    let body =
        "mov.u32 %r0, 0; LOOP: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 3000; @%p0 bra LOOP;";
    let with_budget =
        |steps| kernel(20, 32, body).with(|kernel| kernel.options.step_budget = Some(steps));
    assert_eq!(with_budget(10_000).launch().0.result, Ok(()));
    assert_eq!(with_budget(4_000).report().kind, ReportKind::StepBudget);
}

#[test]
fn the_stop_word_ends_a_launch_without_reports() {
    // Thread 40 records a fault and leaves; the rest meet without it, or never end.
    for rest in ["bar.sync 0;", "bar.warp.sync -1;", "LOOP: bra LOOP;"] {
        let body = format!(
            "setp.eq.u32 %p0, %t, 40; @%p0 bra FAULT; {rest} ret;
            FAULT: atom.global.cas.b32 %r0, [%data], 0, 1; st.global.u32 [%data+4], %t; exit;"
        );
        let faulty = kernel(1 << 30, 64, &body).with(|kernel| kernel.stop_word = Some(0));
        assert_eq!(faulty.run()[..2], [1, 40], "{rest}");
    }
}

#[test]
fn a_trap_is_reported() {
    let report = kernel(1, 32, "setp.eq.u32 %p0, %t, 3; @%p0 trap;").report();
    assert_eq!(
        (report.kind, report.event.thread),
        (ReportKind::Trap, [3, 0, 0])
    );
}

#[test]
fn a_shuffle_waits_for_lanes_that_are_further_on_in_the_text() {
    let body = "
        setp.ge.u32 %p0, %t, 16; @%p0 bra DETOUR;
    MEET:
        shfl.sync.bfly.b32 %r0, %t, 16, 31, -1; st.global.u32 [%own], %r0; exit;
    DETOUR:
        bra MEET;";
    assert_eq!(
        kernel(1, 32, body).run()[..32],
        *(16..32).chain(0..16).collect::<Vec<_>>()
    );
}

#[test]
fn parts_are_packed_and_unpacked() {
    let body = "
        .reg .b16 %h<4>;
        mov.b64 %rd0, 0x8877665544332211;
        mov.b64 {%r0, %r1}, %rd0; mov.b64 %rd1, {%r1, %r0};
        mov.b32 {%h0, %h1}, %r0; mov.b32 %r2, {%h1, %h0};
        mov.b64 {_, %r3}, %rd0;
        mov.b64 {%h0, %h1, %h2, %h3}, %rd0; mov.b64 %rd2, {%h3, %h2, %h1, %h0};
        st.global.v2.b64 [%data], {%rd1, %rd2}; st.global.v2.b32 [%data+16], {%r2, %r3};";
    let expected = [
        0x8877_6655,
        0x4433_2211,
        0x6655_8877,
        0x2211_4433,
        0x2211_4433,
        0x8877_6655,
    ];
    assert_eq!(kernel(1, 1, body).run()[..6], expected);
}

#[test]
fn setp_combines_with_another_predicate() {
    let body = "
        and.b32 %r0, %t, 1; setp.eq.u32 %p2, %r0, 1;
        setp.lt.and.u32 %p0|%p1, %t, 2, !%p2;
        selp.u32 %r0, 1, 0, %p0; selp.u32 %r1, 2, 0, %p1; or.b32 %r0, %r0, %r1;
        st.global.u32 [%own], %r0;";
    assert_eq!(kernel(1, 4, body).run()[..4], [1, 0, 2, 0]);
}

#[test]
fn inner_scopes_hide_registers_and_labels() {
    let body = "
        .pragma \"nounroll\";
        mov.u32 %r0, 1;
        {
            .reg .b32 %r0; mov.u32 %r0, 2;
            bra SKIP; mov.u32 %r0, 9; SKIP: st.global.u32 [%data], %r0;
        }
        { bra SKIP; mov.u32 %r0, 9; SKIP: st.global.u32 [%data+4], %r0; }";
    assert_eq!(kernel(1, 1, body).run()[..2], [2, 1]);
}

#[test]
fn sixteen_bit_arithmetic_wraps_and_keeps_its_sign() {
    let body = "
        .reg .b16 %h<3>;
        mov.b16 %h0, 0x7fff; add.s16 %h0, %h0, 2; mul.lo.s16 %h0, %h0, 3;
        shr.s16 %h1, %h0, 12; shr.u16 %h2, %h0, 12; st.global.v2.b16 [%data], {%h1, %h2};
        mul.wide.s16 %r0, %h0, 2; st.global.u32 [%data+4], %r0;";
    assert_eq!(kernel(1, 32, body).run()[..2], [0x0008_fff8, 0xffff_0006]);
}
