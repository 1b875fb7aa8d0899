//! The program under `mpirun`, with every rank on this machine.

#![cfg(target_os = "linux")]

use std::env;
use std::os::unix::fs::symlink;
use std::process::Command;

use tempfile::TempDir;

fn mpirun(ranks: u32, arguments: &str) -> Command {
    let mut command = Command::new("mpirun");
    command.args([
        "-n",
        &ranks.to_string(),
        env!("CARGO_BIN_EXE_warpforth-cluster"),
        "--check",
    ]);
    command.args(arguments.split_whitespace());
    command.env("WARPFORTH_DEVICE", "cpu");
    command
}

/// Gives the ranks so many mock GPUs, and the mock NCCL. Cargo builds both beside this test.
fn on_mock_gpus(command: &mut Command, gpus: u32) -> TempDir {
    let (folder, test) = (TempDir::new().unwrap(), env::current_exe().unwrap());
    for name in ["cuda", "nccl"] {
        let mock = test.with_file_name(format!("libwarpforth_mock_{name}.so"));
        symlink(mock, folder.path().join(format!("lib{name}.so"))).unwrap();
    }
    command
        .env_remove("WARPFORTH_DEVICE")
        .env("LD_LIBRARY_PATH", folder.path())
        .env("MOCK_NCCL_FOLDER", folder.path())
        .env("MOCK_CUDA_GPUS", gpus.to_string());
    folder
}

#[track_caller]
fn assert_says(command: &mut Command, succeeds: bool, parts: &[&str]) {
    let output = command.output().expect("`mpirun` is installed");
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.success(), succeeds, "{text}");
    for part in parts {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}

const EQUAL: &str = "the result equals one device's";

#[test]
fn three_ranks_equal_one_device() {
    assert_says(&mut mpirun(3, ""), true, &["3 ranks over MPI", EQUAL]);
}

#[test]
fn a_rank_may_have_a_single_row() {
    let mut command = mpirun(3, "--height 4 --width 30 --steps 7");
    assert_says(&mut command, true, &["7 steps", EQUAL]);
}

#[test]
fn three_gpus_equal_one() {
    let mut command = mpirun(3, "");
    let _mocks = on_mock_gpus(&mut command, 3);
    assert_says(&mut command, true, &["3 ranks over NCCL", EQUAL]);
}

#[test]
fn a_rank_that_fails_stops_them_all() {
    let mut command = mpirun(3, "");
    let _mocks = on_mock_gpus(&mut command, 2);
    assert_says(&mut command, false, &["needs a GPU for each rank"]);
    assert_says(
        &mut mpirun(3, "--height 2"),
        false,
        &["2 rows are too few for 3 ranks"],
    );
}
