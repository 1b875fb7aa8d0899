//! The benchmark runs, and its kernels agree with whichever peers are installed.

#![cfg(target_os = "linux")]

use std::process::Command;

fn benchmark(args: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpforth-bench-cpu"));
    let output = command.args(args).env("WARPFORTH_DEVICE", "cpu").output();
    let output = output.unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn results_agree() {
    let report = benchmark(&["--rounds", "0"]);
    assert_eq!(report.matches("the results agree").count(), 10, "{report}");
}

#[test]
fn absent_peers_are_named_and_get_no_verdict() {
    let empty = env!("CARGO_MANIFEST_DIR");
    let report = benchmark(&["--rounds", "1", "--peers", empty, "sum"]);
    for absent in ["ISPC", "PoCL"] {
        assert!(
            report.contains(&format!("{absent} is not installed")),
            "{report}"
        );
        assert!(!report.contains(&format!("Against {absent}")), "{report}");
    }
    assert!(report.contains("Against Rust: mean of 1 "), "{report}");
}
