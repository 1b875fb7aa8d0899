//! The commands and flags are listed in `tests/surface`, so that a change shows in review.

use libtest_mimic::Trial;

use crate::shell::Shell;
use crate::trial;

#[path = "../../../tests/support/listing.rs"]
mod listing;

pub fn trials() -> Vec<Trial> {
    vec![trial("surface::flags", the_listing_of_flags_is_current)]
}

fn the_listing_of_flags_is_current() {
    let shell = Shell::new();
    let help = |command: &str| shell.stdout(&format!("{command} -h")) + "\n";
    let overview = help("warpforth");
    let rows = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1);
    let names = rows.map_while(|row| row.split_whitespace().next());
    let commands = names
        .filter(|name| *name != "help")
        .map(|name| format!("warpforth {name}"));
    let programs = ["warpforthc", "warpforth-runner"].map(str::to_owned);
    let pages: Vec<_> = commands
        .chain(programs)
        .map(|command| help(&command))
        .collect();
    let all = format!("{overview}\n---\n{}", pages.join("\n---\n"));
    listing::assert_current("command-line", &all.replace(".exe", ""));
}
