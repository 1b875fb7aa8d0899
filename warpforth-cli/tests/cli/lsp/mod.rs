//! The language server, driven over the protocol.

mod editor;
mod forth;
mod neovim;
mod robustness;
mod rust;

use std::ops::Range;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::shell::Shell;
use crate::trial;
use editor::Editor;

type Test = fn(&Shell, &mut Editor);

/// The tests with these names, as a module's `TESTS`.
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub(super) const TESTS: &[(&str, super::Test)] = &[$((stringify!($name), $name)),*];
    };
}
use tests;

pub fn trials() -> Vec<Trial> {
    let tests = [forth::TESTS, rust::TESTS, robustness::TESTS].concat();
    let session = |(name, test): (&str, Test)| {
        trial(format!("lsp::{name}"), move || {
            let shell = Shell::new();
            let mut editor = Editor::new(&shell.path(""));
            test(&shell, &mut editor);
            editor.quit();
        })
    };
    tests
        .into_iter()
        .map(session)
        .chain([neovim::trial()])
        .collect()
}

/// The byte at a position, which must be one that the text has.
fn offset(text: &str, position: &Value) -> usize {
    let [line, units] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let line: Vec<u16> = text[start..]
        .lines()
        .next()
        .unwrap_or("")
        .encode_utf16()
        .collect();
    start + String::from_utf16(&line[..units]).unwrap().len()
}

fn bytes(text: &str, range: &Value) -> Range<usize> {
    offset(text, &range["start"])..offset(text, &range["end"])
}

fn list(answer: &Value) -> &[Value] {
    answer.as_array().map_or(&[], Vec::as_slice)
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn edited(text: &str, edits: &Value) -> String {
    let mut edited = text.to_owned();
    for edit in list(edits).iter().rev() {
        edited.replace_range(bytes(text, &edit["range"]), string(&edit["newText"]));
    }
    edited
}

/// The answers, as a user would see them.
impl Editor {
    /// Each diagnostic's word, and its message's first line.
    fn problems(&mut self, name: &str) -> Vec<String> {
        let (diagnostics, text) = (self.diagnostics(name), self.text(name));
        let show = |it: &Value| {
            let title = string(&it["message"]).lines().next().unwrap();
            format!("{}: {title}", &text[bytes(&text, &it["range"])])
        };
        diagnostics.iter().map(show).collect()
    }

    /// The file's text, with each hint in its place.
    fn hinted(&mut self, name: &str) -> String {
        let (hints, mut text) = (self.ask("inlayHint", name), self.text(name));
        for hint in list(&hints).iter().rev() {
            let at = offset(&text, &hint["position"]);
            text.insert_str(at, &format!(" «{}»", string(&hint["label"])));
        }
        text
    }

    fn hover(&mut self, name: &str, place: &str) -> String {
        let hover = self.ask_at("hover", name, place, json!({})).unwrap();
        hover["contents"]["value"].as_str().unwrap_or("").to_owned()
    }

    fn completions(&mut self, name: &str, place: &str) -> Vec<String> {
        let items = self.ask_at("completion", name, place, json!({})).unwrap();
        list(&items)
            .iter()
            .map(|it| string(&it["label"]).into())
            .collect()
    }

    /// The file's name, and the line with the place in brackets.
    fn show(&self, location: &Value) -> String {
        let uri = string(&location["uri"]);
        let text = self.text(uri);
        let Range { start, end } = bytes(&text, &location["range"]);
        let before = text[..start].rsplit('\n').next().unwrap().trim_start();
        let after = text[end..].lines().next().unwrap_or("");
        let name = uri.rsplit('/').next().unwrap().replace("%2E", ".");
        format!("{name}: {before}«{}»{after}", &text[start..end])
    }

    fn definition(&mut self, name: &str, place: &str) -> String {
        let location = self.ask_at("definition", name, place, json!({})).unwrap();
        self.show(&location)
    }

    fn references(&mut self, name: &str, place: &str) -> Vec<String> {
        let context = json!({ "context": { "includeDeclaration": false } });
        let found = self.ask_at("references", name, place, context).unwrap();
        let mut shown: Vec<_> = list(&found).iter().map(|it| self.show(it)).collect();
        shown.sort();
        shown
    }

    /// The new text of each file that changes.
    fn rename(&mut self, name: &str, place: &str, new: &str) -> Result<Vec<String>, String> {
        let edit = self.ask_at("rename", name, place, json!({ "newName": new }))?;
        let changes = edit["changes"].as_object().into_iter().flatten();
        let mut texts: Vec<_> = changes
            .map(|(uri, edits)| edited(&self.text(uri), edits))
            .collect();
        texts.sort();
        Ok(texts)
    }

    /// Each token's text, after its type.
    fn highlighted(&mut self, name: &str) -> String {
        const TYPES: [&str; 9] = [
            "comment", "fn", "key", "macro", "num", "param", "str", "type", "var",
        ];
        let (tokens, text) = (self.ask("semanticTokens/full", name), self.text(name));
        let numbers: Vec<usize> = serde_json::from_value(tokens["data"].clone()).unwrap();
        let (mut line, mut column) = (0, 0);
        let show = |token: &[usize]| {
            line += token[0];
            column = token[1] + if token[0] == 0 { column } else { 0 };
            let at = |column| offset(&text, &json!({ "line": line, "character": column }));
            format!(
                "{}«{}»",
                TYPES[token[3]],
                &text[at(column)..at(column + token[2])]
            )
        };
        numbers.chunks(5).map(show).collect::<Vec<_>>().join(" ")
    }
}

/// The text without its hints.
fn unhinted(hinted: &str) -> String {
    let parts = hinted.split(" «");
    parts.map(|part| part.rsplit('»').next().unwrap()).collect()
}
