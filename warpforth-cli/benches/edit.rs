//! How long the language server takes to answer an edit, for each kernel file of the examples.
//!
//! The time runs from sending the new text to holding its diagnostics, hints and colours.

#[path = "../tests/cli/lsp/editor.rs"]
mod editor;

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use editor::Editor;
use walkdir::WalkDir;

const EDITS: usize = 41;
const TARGET: Duration = Duration::from_millis(50);

fn main() -> ExitCode {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("examples");
    let mut editor = Editor::new(&examples);
    let mut rows = Vec::new();
    for entry in WalkDir::new(&examples) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&examples).unwrap().display().to_string();
        let text = fs::read_to_string(&path).unwrap_or_default();
        if name.ends_with(".forth") || name.ends_with(".rs") && text.contains("forth_kernel! {") {
            rows.push((median_time(&mut editor, &name, text), name));
        }
    }
    editor.quit();

    rows.sort();
    for (time, name) in &rows {
        println!("{:8.1} ms  {name}", time.as_secs_f64() * 1e3);
    }
    match rows.last() {
        Some((slowest, _)) if *slowest <= TARGET => ExitCode::SUCCESS,
        _ => {
            eprintln!("an edit should be answered within {TARGET:?}");
            ExitCode::FAILURE
        }
    }
}

fn median_time(editor: &mut Editor, name: &str, mut text: String) -> Duration {
    let mut times = [Duration::ZERO; EDITS];
    for time in &mut times {
        text.insert(0, ' ');
        let start = Instant::now();
        editor.write(name, &text);
        let diagnostics = editor.diagnostics(name);
        editor.ask("inlayHint", name);
        editor.ask("semanticTokens/full", name);
        *time = start.elapsed();
        // An error would cut the work short.
        assert!(diagnostics.is_empty(), "{name}: {diagnostics:?}");
    }
    editor.close(name);
    times.sort();
    times[EDITS / 2]
}
