//! The Forth inside `forth_kernel!`.

use super::{Editor, edited, tests, unhinted};
use crate::shell::Shell;

tests![
    every_form_of_the_macro_has_hints,
    mistakes_are_placed_in_the_rust_file,
    advice_is_spelt_as_the_token_form_takes_it,
    names_lead_into_the_signature,
    a_half_typed_kernel_leaves_the_others,
];

pub(super) const HINTED: &str = r##"// forth_kernel! { not a call }
const TEXT: &str = "forth_kernel! { é }";
macro_rules! template { ($name:ident) => { forth_kernel! { fn $name() {} } }; }

mod kernels {
    warpforth::forth_kernel! {
        : square ( r -- r )  DUP F* ; «( r )»

        /// Größe.
        #[threads(n)]
        fn squares(x: &mut [f32; n], #[reduce(+)] total: &mut f32) {
            x GLOBAL-ID TH@ «( r )» // 😀
            square DUP +TO total «( r )»
            x GLOBAL-ID TH! «( )»
        }

        fn second(r#type: i32) {
            r#type 'a' «( n 97 )»
            + . «( )»
        }
    }
}

forth_kernel!(r#"
    \! kernel raw
    \! const STEP 1
    STEP 1+ «( 8 )»
    . «( )»
"#, STEP = 7);
forth_kernel!("\\! kernel escaped\n( \u{e9} ) 1 2 «( 1 2 )»\
    \x20+ . «( )»");
forth_kernel!(file = "other.forth");
"##;

fn every_form_of_the_macro_has_hints(_: &Shell, editor: &mut Editor) {
    for hinted in [HINTED.to_owned(), HINTED.replace('\n', "\r\n")] {
        editor.write("a.rs", &unhinted(&hinted));
        assert_eq!(editor.problems("a.rs"), [""; 0]);
        assert_eq!(editor.hinted("a.rs"), hinted);
    }
}

fn mistakes_are_placed_in_the_rust_file(_: &Shell, editor: &mut Editor) {
    let right = unhinted(HINTED);
    for (old, new, problem) in [
        (
            "GLOBAL-ID TH@",
            "GLOBAL-DI TH@",
            "GLOBAL-DI: unknown word `GLOBAL-DI`",
        ),
        ("DUP F*", "DPU F*", "DPU: unknown word `DPU`"),
        ("STEP 1+", "STPE 1+", "STPE: unknown word `STPE`"),
        ("x20+ .", "x20+ DUPP .", "DUPP: unknown word `DUPP`"),
    ] {
        let wrong = right.replace(old, new);
        editor.write("a.rs", &wrong);
        assert_eq!(editor.problems("a.rs"), [problem]);
        let fixes = editor.ask("codeAction", "a.rs");
        let fixed = edited(&wrong, &fixes[0]["edit"]["changes"][editor.uri("a.rs")]);
        assert_eq!(fixed.replace("+ DUP .", "+ ."), right);
    }
}

fn advice_is_spelt_as_the_token_form_takes_it(_: &Shell, editor: &mut Editor) {
    editor.write("a.rs", "forth_kernel! { fn f() { 1.0 2 F* F. } }");
    let message = editor.diagnostics("a.rs")[0]["message"].to_string();
    assert!(
        message.contains("`#[allow(float_on_integer)]`"),
        "{message}"
    );
}

fn names_lead_into_the_signature(_: &Shell, editor: &mut Editor) {
    let text = unhinted(HINTED);
    editor.write("a.rs", &text);
    assert!(
        editor
            .definition("a.rs", "+TO to‸tal")
            .contains("] «total»: &mut f32")
    );
    assert!(
        editor
            .definition("a.rs", "squ‸are DUP")
            .contains(": «square» (")
    );
    assert!(
        editor
            .hover("a.rs", "GLOBAL‸-ID")
            .contains("before ( x )\nafter  ( x n )")
    );
    assert_eq!(editor.hover("a.rs", "const ‸TEXT"), "");
    assert!(
        editor
            .highlighted("a.rs")
            .contains("param«x» fn«GLOBAL-ID» fn«TH@» fn«square»")
    );

    let labels = editor.completions("a.rs", "square ‸DUP");
    assert_eq!(labels[..4], ["n", "total", "x", "square"]);
    assert_eq!(editor.completions("a.rs", "const ‸TEXT"), [""; 0]);

    let renamed = text.replace("(n)", "(len)").replace("; n]", "; len]");
    assert_eq!(
        editor.rename("a.rs", "threads(‸n)", "len").unwrap(),
        [renamed]
    );
    assert!(editor.rename("a.rs", "+TO to‸tal", "grand-total").is_err());
    assert_eq!(
        editor.rename("a.rs", "fn ‸squares", "other").unwrap(),
        [""; 0]
    );
}

fn a_half_typed_kernel_leaves_the_others(_: &Shell, editor: &mut Editor) {
    for (old, new, problem) in [
        (
            "x: &mut [f32; n]",
            "x: &mut [f3; n]",
            "f3: a kernel cannot hold",
        ),
        ("square DUP", "square { a DUP", "{: this is never closed"),
        ("square DUP", "square ( a DUP", "(: this is never closed"),
        ("square DUP", "square ] DUP", "]: this closes nothing"),
        (
            "square DUP",
            "square .\" a DUP",
            "\" a DUP +TO total: this is never closed",
        ),
        (
            "square DUP",
            "square \\ DUP",
            "\\: a comment starts with `//`",
        ),
        ("square DUP", "square 1e DUP", "1e: Rust needs a digit"),
        (
            "#[threads(n)]",
            "#[shared(tile:)]",
            "): unexpected end of input",
        ),
    ] {
        editor.write("a.rs", &unhinted(HINTED).replace(old, new));
        let problems = editor.problems("a.rs");
        assert!(
            problems.len() == 1 && problems[0].starts_with(problem),
            "{new}: {problems:?}"
        );
        let hinted = editor.hinted("a.rs");
        for kept in ["TH@ «", "'a' «( n 97 )»", "1+ «( 8 )»"] {
            assert!(hinted.contains(kept), "{hinted}");
        }
    }
}
