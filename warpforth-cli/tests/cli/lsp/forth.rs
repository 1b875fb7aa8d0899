//! Each feature, in Forth files.

use serde_json::json;

use super::{Editor, bytes, edited, list, string, tests, unhinted};
use crate::shell::Shell;

tests![
    hints_show_the_stack_after_each_line,
    a_mistake_is_reported_and_fixed,
    positions_count_utf_16_units,
    hover_gives_the_meaning_and_the_stacks,
    completion_offers_what_is_in_scope,
    completion_knows_directives_and_paths,
    definitions_are_found_in_every_kind_of_file,
    an_included_file_is_checked_with_its_includer,
    references_and_rename_reach_closed_files,
    rename_refuses_to_change_a_meaning,
    the_outline_nests_what_a_kernel_has,
    words_are_highlighted_by_meaning,
    formatting_is_that_of_fmt,
];

pub(super) const HINTED: &str = "\
\\ Clamps from below.
: at-least { r floor -- r } «( X n )»
  r floor FMAX ; «( X n r )»

\\! kernel clamp
\\! const FLOOR-BITS 2
\\! param X f32[N]
\\! threads N
X GLOBAL-ID «( X n )»  \\ where
2DUP TH@ { old -- } «( X n )»
old F0< IF «( X n )»
  old 0.5 at-least { raised -- } «( X n )»
  raised «( X n r )»
ELSE «( X n )»
  old «( X n r )»
THEN «( X n r )»
-ROT TH! «( )»
";

fn kernel() -> String {
    unhinted(HINTED)
}

fn hints_show_the_stack_after_each_line(_: &Shell, editor: &mut Editor) {
    editor.write("a.forth", &kernel());
    assert_eq!(editor.problems("a.forth"), [""; 0]);
    assert_eq!(editor.hinted("a.forth"), HINTED);
}

fn a_mistake_is_reported_and_fixed(_: &Shell, editor: &mut Editor) {
    let wrong = kernel().replace("2DUP", "2DPU");
    editor.write("a.forth", &wrong);
    assert_eq!(editor.problems("a.forth"), ["2DPU: unknown word `2DPU`"]);
    let fixes = editor.ask("codeAction", "a.forth");
    assert_eq!(fixes[0]["title"], "Replace `2DPU` with `2DUP`");
    let fixed = edited(&wrong, &fixes[0]["edit"]["changes"][editor.uri("a.forth")]);
    assert_eq!(fixed, kernel());
    editor.write("a.forth", &fixed);
    assert_eq!(editor.problems("a.forth"), [""; 0]);

    editor.write("a.forth", "\\! kernel k\n\\! param UNUSED i64\n");
    let warning = &editor.diagnostics("a.forth")[0];
    assert_eq!(
        (&warning["severity"], &warning["code"]),
        (&json!(2), &json!("unused-parameter"))
    );
    editor.close("a.forth");
    assert!(editor.diagnostics("a.forth").is_empty());
}

fn positions_count_utf_16_units(_: &Shell, editor: &mut Editor) {
    let name = "größe 𝔸 #1.forth";
    editor.write(
        name,
        "\u{FEFF}: 𝔸é ( -- n ) 1 ;\r\n\\! kernel k\r\n( 日本😀 ) 𝔸é . SWPA\r\n",
    );
    assert_eq!(editor.problems(name), ["SWPA: unknown word `SWPA`"]);
    assert!(
        editor
            .definition(name, ") 𝔸‸é")
            .ends_with(": «𝔸é» ( -- n ) 1 ;")
    );
    let renamed = editor.rename(name, ") ‸𝔸é", "one").unwrap();
    assert!(renamed[0].contains(": one (") && renamed[0].contains("😀 ) one ."));
}

fn hover_gives_the_meaning_and_the_stacks(_: &Shell, editor: &mut Editor) {
    editor.write("a.forth", &kernel());
    for (place, parts) in [
        (
            "2D‸UP",
            &[
                "2DUP ( x1 x2 -- x1 x2 x1 x2 )",
                "Copies the top pair.",
                "before ( X n )\nafter  ( X n X n )",
            ][..],
        ),
        (
            "0.5 ‸at-least",
            &[
                ": at-least { r floor -- r }",
                "Clamps from below.",
                "before ( X n r 0.5 )",
            ],
        ),
        (
            "F0< I‸F",
            &["IF ( flag -- )", "before ( X n flag )\nafter  ( X n )"],
        ),
        ("‸X GLOBAL", &["\\! param X f32[N]"]),
        ("threads ‸N", &["f32[N]"]),
    ] {
        let hover = editor.hover("a.forth", place);
        assert!(parts.iter().all(|part| hover.contains(part)), "{hover}");
    }
    assert_eq!(editor.hover("a.forth", "wh‸ere"), "");
}

fn completion_offers_what_is_in_scope(_: &Shell, editor: &mut Editor) {
    editor.write(
        "a.forth",
        &(kernel() + "\\! kernel other\n\\! param Y i32\nY GLOBAL-"),
    );
    for (place, offered, hidden) in [
        (
            "\n  rai‸sed",
            "raised old X N FLOOR-BITS at-least TH@ IF",
            "floor Y clamp",
        ),
        ("ELSE\n  ‸", "old", "raised"),
        ("r floor ‸FMAX", "floor r", "old X"),
        ("Y GLOBAL-‸", "Y at-least GLOBAL-ID", "X old"),
        ("\\ whe‸re", "", "DUP"),
    ] {
        let labels = editor.completions("a.forth", place);
        let has = |word: &str| labels.iter().any(|label| label == word);
        assert!(
            offered.split_terminator(' ').all(has),
            "{place}: {labels:?}"
        );
        assert!(!hidden.split(' ').any(has), "{place}: {labels:?}");
    }
    let items = editor
        .ask_at("completion", "a.forth", "Y GLOBAL-‸", json!({}))
        .unwrap();
    let text = editor.text("a.forth");
    assert_eq!(
        &text[bytes(&text, &items[0]["textEdit"]["range"])],
        "GLOBAL-"
    );
}

fn completion_knows_directives_and_paths(shell: &Shell, editor: &mut Editor) {
    shell.write("words.forth", "");
    let text =
        "INCLUDE wor\n\\! kernel k\n\\! const TILE 4\n\\! param A f32[TI] o\n\\! allow \n\\! thr\n";
    editor.write("a.forth", text);
    for (place, offered) in [
        ("wor‸", "words.forth"),
        ("wor‸", "warpforth/random.forth"),
        ("thr‸", "threads"),
        ("A f3‸", "bf16"),
        ("[TI‸", "TILE"),
        ("] o‸", "optional"),
        ("allow ‸", "unused-parameter"),
    ] {
        let labels = editor.completions("a.forth", place);
        let has = |word: &str| labels.iter().any(|label| label == word);
        assert!(has(offered) && !has("DUP"), "{place}: {labels:?}");
    }
}

const WORDS: &str = ": twice ( n -- n )  2 * ;\n";
const USER: &str = "INCLUDE words.forth\n\\! kernel a\n3 twice .\n";

fn definitions_are_found_in_every_kind_of_file(shell: &Shell, editor: &mut Editor) {
    shell.write("words.forth", WORDS);
    let more = "INCLUDE warpforth/random.forth\n1 scramble { x -- }  x 1+ IF THEN\n";
    editor.write("a.forth", &format!("{USER}{more}"));
    for (place, found) in [
        ("‸x 1+", "a.forth: 1 scramble { «x» -- }"),
        ("tw‸ice", "words.forth: : «twice» ("),
        ("wor‸ds.forth", "words.forth: «»: twice"),
        ("scr‸amble", "random.forth: : «scramble» ("),
        ("1‸+", "integers.forth: : «1+» ("),
        ("I‸F", "control.forth: SYNTAX «IF» ("),
    ] {
        let definition = editor.definition("a.forth", place);
        assert!(definition.starts_with(found), "{definition}");
    }
}

fn an_included_file_is_checked_with_its_includer(shell: &Shell, editor: &mut Editor) {
    let (words, user) = (
        ": scaled ( n -- n )  SCALE * ;\n",
        "\\! const SCALE 2\nINCLUDE words.forth\n\\! kernel a\n3 scaled .\n",
    );
    shell.write("words.forth", words);
    shell.write("a.forth", user);
    editor.write("a.forth", user);
    assert_eq!(editor.problems("a.forth"), [""; 0]);
    editor.write("words.forth", words);
    assert_eq!(editor.problems("words.forth"), [""; 0]);
    assert!(editor.hinted("words.forth").contains("; «( 6 )»"));

    // Not saved, and yet the includer knows.
    editor.write("words.forth", &words.replace('*', "TIMES"));
    assert_eq!(
        editor.problems("words.forth"),
        ["TIMES: unknown word `TIMES`"]
    );
    assert_eq!(
        editor.problems("a.forth"),
        ["words.forth: words.forth:1: unknown word `TIMES`"]
    );
}

fn references_and_rename_reach_closed_files(shell: &Shell, editor: &mut Editor) {
    let rust = "forth_kernel! { INCLUDE words.forth\nfn b() { 4 TWICE . } }\n";
    shell.write("words.forth", WORDS);
    shell.write("Cargo.toml", "");
    shell.write("b.rs", rust);
    shell.write(
        "unrelated.forth",
        ": twice 2 * ;\n\\! kernel c\n5 twice .\n",
    );
    editor.write("a.forth", USER);
    assert_eq!(
        editor.references("a.forth", "tw‸ice"),
        ["a.forth: 3 «twice» .", "b.rs: fn b() { 4 «TWICE» . } }"]
    );
    let renamed = [WORDS, USER, rust].map(|it| it.replace("twice", "2x").replace("TWICE", "2x"));
    assert_eq!(editor.rename("a.forth", "tw‸ice", "2x").unwrap(), renamed);

    editor.write("a.forth", &kernel());
    let renamed = editor.rename("a.forth", "threads ‸N", "COUNT").unwrap();
    assert_eq!(
        renamed,
        [kernel()
            .replace("[N]", "[COUNT]")
            .replace("threads N", "threads COUNT")]
    );
}

fn rename_refuses_to_change_a_meaning(_: &Shell, editor: &mut Editor) {
    editor.write("a.forth", &kernel());
    for (place, name, reason) in [
        ("{ ‸raised", "old", None),
        ("{ ‸old", "at-least", Some("is taken")),
        (": ‸at-least", "2DUP", Some("is taken")),
        (": ‸at-least", "0.5", Some("is taken")),
        ("{ ‸old", "(", Some("cannot be a name")),
        ("{ ‸old", "two words", Some("one word")),
        ("‸2DUP", "pair", Some("ships with the compiler")),
    ] {
        match (editor.rename("a.forth", place, name), reason) {
            (Ok(texts), None) => assert_eq!(texts.len(), 1),
            (Err(message), Some(reason)) => assert!(message.contains(reason), "{message}"),
            (result, _) => panic!("{name}: {result:?}"),
        }
    }
}

fn the_outline_nests_what_a_kernel_has(_: &Shell, editor: &mut Editor) {
    let text = kernel();
    editor.write("a.forth", &text);
    let outline = editor.ask("documentSymbol", "a.forth");
    let names = |symbols| {
        list(symbols)
            .iter()
            .map(|it| string(&it["name"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(names(&outline), ["at-least", "clamp"]);
    assert_eq!(names(&outline[1]["children"]), ["FLOOR-BITS", "X", "N"]);
    assert!(text[bytes(&text, &outline[0]["range"])].ends_with("FMAX ;"));
    assert!(text[bytes(&text, &outline[1]["range"])].ends_with("-ROT TH!"));
}

fn words_are_highlighted_by_meaning(_: &Shell, editor: &mut Editor) {
    let text = "\\! kernel k\n\\! param K i32[N] in -- é\nK @ { dup } ( a\nb ) dup 1 IF .\" x\" THEN \\ end\n";
    editor.write("a.forth", text);
    assert_eq!(
        editor.highlighted("a.forth"),
        "macro«\\! kernel» fn«k» macro«\\! param» param«K» type«i32» param«N» key«in» \
         comment«-- é» param«K» fn«@» key«{» var«dup» key«}» comment«( a» comment«b )» var«dup» \
         num«1» key«IF» key«.\"» str«x\"» key«THEN» comment«\\ end»"
    );
}

fn formatting_is_that_of_fmt(shell: &Shell, editor: &mut Editor) {
    let flat = kernel().replace("\n  ", "\n");
    editor.write("a.forth", &flat);
    assert_eq!(
        edited(&flat, &editor.ask("formatting", "a.forth")),
        kernel()
    );

    shell.write("a.forth", &flat);
    let check = shell.run("warpforth fmt --check a.forth");
    assert_eq!(check.code, Some(1));
    assert_eq!(
        check.stdout,
        "a.forth:3\na.forth:12\na.forth:13\na.forth:15\n"
    );
    assert_eq!(
        shell.stdout("warpforth fmt - < a.forth"),
        kernel().trim_end()
    );
    assert_eq!(shell.read("a.forth"), flat.as_bytes());

    shell.write("latin-1.4th", b": a \\ \xE9\r\n1 ;");
    shell.write("shader.fs", "void main() {\n        }");
    shell.stdout("warpforth fmt");
    shell.stdout("warpforth fmt --check");
    assert_eq!(shell.read("a.forth"), kernel().as_bytes());
    assert_eq!(shell.read("latin-1.4th"), b": a \\ \xE9\r\n  1 ;\r\n");
    assert_eq!(shell.read("shader.fs"), b"void main() {\n        }");

    shell.write("wide.forth", b"\xFF\xFE1\0");
    shell.assert_fails("warpforth fmt wide.forth", "save it as UTF-8");
    shell.assert_fails("warpforth fmt missing.forth", "cannot read");
}
