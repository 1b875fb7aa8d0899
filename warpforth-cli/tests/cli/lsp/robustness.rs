//! Half-typed code, wrong messages, and the repository's own files.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::json;

use super::{Editor, bytes, list, tests};
use crate::shell::Shell;

tests![
    what_stops_the_parser_leaves_the_other_hints,
    a_wrong_message_costs_only_its_answer,
    damaged_files_get_every_answer,
    the_repository_is_clean_and_formatted,
];

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn what_stops_the_parser_leaves_the_other_hints(shell: &Shell, editor: &mut Editor) {
    shell.write("broken.forth", ": a ( n --");
    for half_typed in [
        "INCLUDE",
        "INCLUDE wor",
        "INCLUDE broken.forth",
        ": a ( n --",
        "\\! para",
        ": a 1 IF",
        "\\! kernel b\n{ x",
    ] {
        editor.write(
            "a.forth",
            &format!("{half_typed}\n\\! kernel k\n1 2\n+ .\n"),
        );
        assert_ne!(editor.problems("a.forth"), [""; 0]);
        let hinted = editor.hinted("a.forth");
        assert!(hinted.contains(" 1 2 )»"), "{hinted}");
    }
}

fn a_wrong_message_costs_only_its_answer(_: &Shell, editor: &mut Editor) {
    editor.notify("textDocument/didOpen", json!({ "textDocument": 1 }));
    editor.notify("$/cancelRequest", json!({ "id": 1 }));
    assert!(editor.request("textDocument/moniker", json!({})).is_err());
    assert!(editor.request("textDocument/hover", json!({})).is_err());
    let far = json!({ "line": 99, "character": 99 });
    let params = json!({ "textDocument": { "uri": editor.uri("a.forth") }, "position": far });
    let closed = editor.request("textDocument/hover", params.clone());
    assert!(closed.unwrap_err().contains("is not open"));
    editor.write("a.forth", "\\! kernel k\n1 .");
    let hover = editor.request("textDocument/hover", params).unwrap();
    assert!(hover.to_string().contains("before ( 1 )"));
}

/// `WARPFORTH_FUZZ_SECONDS` makes this run on after its first 60 files.
fn damaged_files_get_every_answer(_: &Shell, editor: &mut Editor) {
    const FRAGMENTS: &str =
        "( ) { } [ ] \" ' \\ \\! : ; IF THEN DO INCLUDE é 😀 \n \r\n /* // # , fn r#\" 1e .\"";
    let seconds = env::var("WARPFORTH_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let samples = [
        ("a.forth", super::forth::HINTED),
        ("a.rs", super::rust::HINTED),
    ];
    let fragments: Vec<_> = FRAGMENTS.split(' ').chain([" ", " "]).collect();
    let mut random = fastrand::Rng::with_seed(1);

    for (name, sample) in (0..)
        .take_while(|&n| n < 60 || Instant::now() < deadline)
        .map(|n| samples[n % 2])
    {
        let mut text: Vec<char> = super::unhinted(sample).chars().collect();
        let mut at = 0;
        for _ in 0..random.usize(1..4) {
            at = random.usize(..=text.len());
            let removed = random.choice([0, 0, 1, 5, 1000]).unwrap();
            let inserted = random.choice(&fragments).unwrap().chars();
            text.splice(at..text.len().min(at + removed), inserted);
        }
        let before: String = text[..at].iter().collect();
        let text: String = text.into_iter().collect();
        editor.write(name, &text);

        // `bytes` panics on a position that the text lacks. It knows no line that ends in a lone CR.
        let diagnostics = editor.diagnostics(name);
        if !text.replace("\r\n", "").contains('\r') {
            diagnostics
                .iter()
                .for_each(|it| _ = bytes(&text, &it["range"]));
            editor.hinted(name);
            editor.highlighted(name);
            let edits = editor.ask("formatting", name);
            assert!(
                list(&edits)
                    .iter()
                    .all(|it| text[bytes(&text, &it["range"])].trim().is_empty())
            );
        }
        for method in ["codeAction", "documentSymbol"] {
            editor.ask(method, name);
        }
        for method in ["hover", "completion", "definition", "references", "rename"] {
            let answer = editor.ask_at(
                method,
                name,
                &format!("{before}‸"),
                json!({ "newName": "z" }),
            );
            assert!(
                !answer.is_err_and(|error| error.contains("bug")),
                "{method} at {at} of\n{text}"
            );
        }
    }
}

/// The files that are there to be wrong.
const MISTAKEN: [&str; 3] = ["mistakes", "diagnostics", "wrong-answers"];

fn the_repository_is_clean_and_formatted(shell: &Shell, editor: &mut Editor) {
    let is_source = |entry: &walkdir::DirEntry| {
        !["target", "node_modules", ".git"].contains(&&*entry.file_name().to_string_lossy())
    };
    let entries = walkdir::WalkDir::new(repository())
        .into_iter()
        .filter_entry(is_source);
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let paths: Vec<_> = paths
        .filter(|it| it.extension().is_some_and(|it| it == "forth"))
        .collect();
    let names = paths.iter().map(|path| path.to_str().unwrap());
    let check = shell.run(&format!(
        "warpforth fmt --check {}",
        shlex::try_join(names).unwrap()
    ));
    assert_eq!(
        (&*check.stdout, check.code),
        ("", Some(0)),
        "run `warpforth fmt`"
    );

    let mut problems = Vec::new();
    for path in &paths {
        let inside = path.strip_prefix(repository()).unwrap();
        if !inside
            .iter()
            .any(|folder| MISTAKEN.iter().any(|it| folder == *it))
        {
            let name = path.to_str().unwrap();
            editor.write(name, &warpforth_core::decode(&fs::read(path).unwrap()));
            // Some of the original's programs rely on the stack in memory that `warpforthc` adds.
            let is_expected = |message: &String| {
                inside.starts_with("tests/conformance") && message.contains("stack dynamic")
            };
            let first = editor
                .diagnostics(name)
                .first()
                .map(|it| it["message"].to_string());
            problems.extend(first.filter(|it| !is_expected(it)).map(|it| (inside, it)));
            editor.close(name);
        }
    }
    assert!(paths.len() > 100 && problems.is_empty(), "{problems:#?}");
}
