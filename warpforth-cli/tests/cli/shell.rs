//! A scratch folder in which to run the programs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub struct Shell {
    folder: TempDir,
}

pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs a command with quoting as a POSIX shell has it, and perhaps `< FILE` or `> FILE` at its end.
    pub fn run(&self, line: &str) -> Output {
        let words = shlex::split(line).unwrap();
        let (program, mut arguments) = words.split_first().unwrap();
        let mut command = Command::new(locate(program));
        if let [before @ .., redirect, file] = arguments
            && ["<", ">"].contains(&redirect.as_str())
        {
            match redirect == "<" {
                true => command.stdin(File::open(self.path(file)).unwrap()),
                false => command.stdout(File::create(self.path(file)).unwrap()),
            };
            arguments = before;
        }
        command.args(arguments).current_dir(&self.folder);
        let output = command.env("NO_COLOR", "1").output().unwrap();
        Output {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// What a command prints, which must succeed without a warning.
    #[track_caller]
    pub fn stdout(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!((output.code, &*output.stderr), (Some(0), ""), "{line}");
        output.stdout.trim_end().to_owned()
    }

    #[track_caller]
    pub fn assert_fails(&self, line: &str, reason: &str) {
        let Output { code, stderr, .. } = self.run(line);
        let explained = matches!(code, Some(1 | 2)) && stderr.contains(reason);
        assert!(
            explained,
            "`{line}` gave {code:?} and no `{reason}`:\n{stderr}"
        );
    }
}

fn locate(program: &str) -> &Path {
    Path::new(match program {
        "warpforth" => env!("CARGO_BIN_EXE_warpforth"),
        "warpforthc" => env!("CARGO_BIN_EXE_warpforthc"),
        "warpforth-runner" => env!("CARGO_BIN_EXE_warpforth-runner"),
        tool => tool,
    })
}
