//! The kernels of `tests/wrong-answers`, each of which once gave a wrong number without a word.
//!
//! `RUN:` gives the flags for `warpforth run`, and any one of the outcomes that follow is right.
//!
//! | Outcome | Means |
//! |---|---|
//! | `RIGHT: text` | It prints that. |
//! | `ERROR: text` | `warpforth check` fails, and says that. |
//! | `WARNING: text` | It compiles with a warning that says that. |
//! | `FAULT: name` | It compiles, and the launch faults on that array. |

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::shell::Shell;
use crate::trial;

pub fn trials() -> Vec<Trial> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/wrong-answers");
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let trials = paths.map(|path| {
        let name = format!("wrong_answers::{}", path.file_stem().unwrap().display());
        trial(name, move || {
            has_a_right_outcome(&fs::read_to_string(path).unwrap())
        })
    });
    trials.collect()
}

fn has_a_right_outcome(source: &str) {
    let marks: Vec<(&str, &str)> = source
        .lines()
        .filter_map(|line| line.strip_prefix("\\ ")?.split_once(": "))
        .collect();
    let flags = marks.iter().find(|mark| mark.0 == "RUN").unwrap().1;
    let shell = Shell::new();
    shell.write("case.forth", source);
    let (checked, run) = (
        shell.run("warpforth check case.forth"),
        shell.run(&format!("warpforth run case.forth {flags}")),
    );

    // The quoted lines of the source would hold any word.
    let said = checked
        .stderr
        .lines()
        .filter(|line| !line.contains(" | ") && !line.contains("could not compile"));
    let said = said.collect::<Vec<_>>().join("\n");
    let reports = |level| said.lines().filter(|line| line.starts_with(level)).count();
    let compiles = checked.code == Some(0);
    let is_right = marks.iter().any(|&(outcome, text)| match outcome {
        "RIGHT" => run.code == Some(0) && run.stdout.trim() == text,
        "ERROR" => !compiles && reports("error") == 1 && said.contains(text),
        "WARNING" => compiles && reports("warning") == 1 && said.contains(text),
        "FAULT" => compiles && run.code != Some(0) && run.stderr.contains(&format!("`{text}`")),
        _ => false,
    });
    assert!(
        is_right,
        "{}\n{}\n{}",
        checked.stderr, run.stderr, run.stdout
    );
}
