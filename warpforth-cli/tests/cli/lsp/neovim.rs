//! A real editor, set up as the manual says, in a terminal.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use libtest_mimic::Trial;

use crate::shell::Shell;

const MANUAL: &str = include_str!("../../../../docs/editors.md");
const PATIENCE: Duration = Duration::from_secs(60);

pub fn trial() -> Trial {
    let prints = |tool, flag| Command::new(tool).arg(flag).output().is_ok();
    let is_required = env::var_os("WARPFORTH_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    let can_run = is_required || prints("tmux", "-V") && prints("nvim", "--version");
    crate::trial("lsp::neovim", shows_hints_and_errors).with_ignored_flag(!can_run)
}

fn shows_hints_and_errors() {
    let shell = Shell::new();
    let lua = MANUAL.split("```lua").nth(1).unwrap();
    shell.write("init.lua", lua.split("```").next().unwrap());
    shell.write("a.forth", "\\! kernel a\n( é😀 ) 1 2\nSWAP\n. .\n");
    shell.write(
        "b.rs",
        "forth_kernel! {\n    fn b() {\n        3 DUP\n        . .\n    }\n}\n",
    );

    let terminal = Terminal(&shell);
    terminal.tmux(&["new-session", "-d", "nvim --clean -n -u init.lua a.forth"]);
    terminal.wait_for("1 2 ( 1 2 )");
    terminal.wait_for("SWAP ( 2 1 )");
    terminal.tmux(&["send-keys", ":%s/SWAP/SWPA/", "Enter"]);
    terminal.wait_for("unknown word `SWPA`");
    terminal.tmux(&["send-keys", ":edit! b.rs", "Enter"]);
    terminal.wait_for("3 DUP ( 3 3 )");
}

/// A tmux server of our own, in the shell's folder.
struct Terminal<'a>(&'a Shell);

impl Terminal<'_> {
    fn tmux(&self, arguments: &[&str]) -> String {
        let programs = Path::new(env!("CARGO_BIN_EXE_warpforth")).parent().unwrap();
        let path = env::var_os("PATH").unwrap_or_default();
        let path = [programs.to_owned()]
            .into_iter()
            .chain(env::split_paths(&path));
        let output = Command::new("tmux")
            .args(["-u", "-S", "socket", "-f", "/dev/null"])
            .args(arguments)
            .current_dir(self.0.path(""))
            .env("PATH", env::join_paths(path).unwrap())
            .env("SHELL", "/bin/sh")
            .env("XDG_STATE_HOME", self.0.path("state"))
            .output();
        String::from_utf8_lossy(&output.unwrap().stdout).into()
    }

    #[track_caller]
    fn wait_for(&self, text: &str) {
        let start = Instant::now();
        loop {
            let screen = self.tmux(&["capture-pane", "-p"]);
            if screen.contains(text) {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "no `{text}` in:\n{screen}");
            thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}
