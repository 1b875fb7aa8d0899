//! Sources past each limit get a clear refusal, and large ones within the limits compile.

use warpforth_core::{NoFiles, Report, Source};

use crate::{assert_says, options};

crate::tests![
    inlining_and_unrolling_are_bounded,
    evaluation_is_bounded,
    nesting_and_calls_are_bounded,
    sizes_are_bounded,
    a_whole_file_is_bounded,
    nested_loops_take_few_passes,
    a_chain_of_carried_cells_takes_few_passes,
    control_costs_only_the_cells_that_it_touches,
    deep_code_compiles_from_a_small_stack,
];

/// Checks a kernel's body. A listing would cost more than the check, so an error follows instead.
fn check_body(body: &str) -> Report {
    let text = format!(
        "\\! kernel k\n\\! param X i64[N]\n\\! allow unused-parameter nothing-stored\n{body}\n\\! kernel end\nDROP"
    );
    warpforth_core::compile(Source::new("test.forth", text), &options(), &mut NoFiles).report
}

#[track_caller]
fn assert_is_checked_to_the_end(body: &str) {
    assert_says(&check_body(body), "`DROP` needs 1 cell");
}

/// Definitions of which each has `body` with `%` for the one before, and a call of the last.
fn chain(first: &str, body: &str, length: usize) -> String {
    let link = |n: usize| format!(": w{n} {} ;\n", body.replace('%', &format!("w{}", n - 1)));
    format!(
        ": w0 {first} ;\n{} N w{length}",
        (1..=length).map(link).collect::<String>()
    )
}

fn nest(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{} {inside} {}", open.repeat(depth), close.repeat(depth))
}

fn inlining_and_unrolling_are_bounded() {
    let past = "inlining and unrolling this goes past the limit of";
    assert_says(&check_body(&chain("", "% %", 40)), past);
    assert_says(&check_body(&chain("1+", "% %", 40)), past);
    assert_says(&check_body("0 0 UNROLLED DO BARRIER LOOP"), past);
    assert_says(
        &check_body("5000 0 DO I LOOP"),
        "the stack is past the limit of 4096 cells",
    );
}

fn evaluation_is_bounded() {
    assert_says(
        &check_body("0 BEGIN 1+ AGAIN CONSTANT never"),
        "evaluating this at compile time goes past the limit",
    );
}

fn nesting_and_calls_are_bounded() {
    let past = "nested past the limit of";
    assert_says(&check_body(&nest("N IF ", "", "THEN ", 100_000)), past);
    assert_says(&check_body(&nest("[: ", "", ";] ", 100_000)), past);
    assert_says(
        &check_body(&format!("BEGIN {} REPEAT", "N WHILE ".repeat(2000))),
        past,
    );
    assert_says(&check_body(&chain("", "N IF % THEN", 2000)), past);
    assert_says(&check_body("[: DUP EXECUTE ;] DUP EXECUTE"), past);
    let extent = check_body(&format!("\\! grid {}", nest("(", "1", ")", 100_000))).to_string();
    assert!(extent.contains("past the limit of 128 terms"));
}

fn sizes_are_bounded() {
    assert_says(&check_body(&" ".repeat(2 << 20)), "past the limit of 2 MiB");
    let locals: String = (0..600).map(|n| format!("0 {{ v{n} }} ")).collect();
    let leaves: String = (0..600)
        .map(|n| format!("I TO v{n} I IF LEAVE THEN "))
        .collect();
    assert_says(
        &check_body(&format!("{locals} N 0 DO {leaves} LOOP")),
        "passing 600 cells along each of 601 ways out goes past the limit",
    );
    let params: String = (0..1000).map(|n| format!("\\! param P{n} i64\n")).collect();
    assert!(
        check_body(&params)
            .to_string()
            .contains("past the limit of 448 arguments")
    );
    assert_eq!(
        check_body(&"nonsense ".repeat(1000)).diagnostics().len(),
        100
    );
}

fn a_whole_file_is_bounded() {
    let kernel = |n| {
        format!("\\! kernel k{n}\n\\! param X i64[]\n9000 0 UNROLLED DO X I TH@ X I 1+ TH! LOOP\n")
    };
    let report = check_body(&(0..1000).map(kernel).collect::<String>());
    assert_says(&report, "the file goes past the limit of 500000 operations");
}

/// Retrying each level on its own would pass the limit on words long before these depths.
fn nested_loops_take_few_passes() {
    assert_is_checked_to_the_end(&format!("0.0 {}", nest("N 0 DO ", "1.0 F+", "LOOP ", 1000)));
    assert_is_checked_to_the_end(&nest("0 BEGIN DUP 3 < WHILE ", "", "1+ REPEAT DROP ", 1000));
    assert_is_checked_to_the_end(&nest("0 BEGIN ", "", "1+ DUP 3 = UNTIL DROP ", 500));
    assert_is_checked_to_the_end(&nest("1 0 DO ", "7", "LOOP ", 300));
}

/// That the first cell is a float would reach one more local in each pass.
fn a_chain_of_carried_cells_takes_few_passes() {
    let locals: String = (0..2000).map(|n| format!("0 {{ v{n} }} ")).collect();
    let shift: String = (0..2000).map(|n| format!("v{n} SWAP TO v{n} ")).collect();
    assert_is_checked_to_the_end(&format!("{locals} 1.0  N 0 DO {shift} LOOP"));
}

/// Following every live cell through each structure would pass the limit on words.
fn control_costs_only_the_cells_that_it_touches() {
    assert_is_checked_to_the_end(&"N { v }  v IF 1 TO v THEN ".repeat(3000));
    assert_is_checked_to_the_end(&"N { v }  N 0 DO I +TO v LOOP ".repeat(2000));
    assert_is_checked_to_the_end(&"N  DUP IF 1+ THEN ".repeat(4000));
    let values = (0..2000).map(|n| format!("0 VALUE v{n}  N TO v{n}  N IF EXIT THEN\n"));
    assert_is_checked_to_the_end(&values.collect::<String>());
}

fn deep_code_compiles_from_a_small_stack() {
    let compile = || {
        let body = format!(
            "{} {} X !",
            chain("1+", "% 1+", 10_000),
            nest("DUP IF 1- ", "", "THEN ", 100)
        );
        let source = Source::new(
            "deep.forth",
            format!("\\! kernel k\n\\! param X i64[N]\n{body}"),
        );
        assert!(
            warpforth_core::compile(source, &Default::default(), &mut NoFiles)
                .value
                .is_some()
        );
    };
    std::thread::Builder::new()
        .stack_size(64 << 10)
        .spawn(compile)
        .unwrap()
        .join()
        .unwrap();
}
