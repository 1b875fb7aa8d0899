use super::*;

fn formatted(text: &str, language: Language) -> String {
    String::from_utf8(apply(text.as_bytes(), &edits(text, language))).unwrap()
}

const CANONICAL: &str = r#"\! kernel every-structure
: walk { n -- x }
  \ Two loops that start on one line share a step.
  n 0 DO  n 0 DO
    I J = IF
      1  ." IF  in a string"
    ELSE
      CASE
        1 OF  2  ENDOF
        2 OF
          [CHAR] ; [: ( a DO )
            DUP
          ;] EXECUTE
        ENDOF
      ENDCASE
    THEN
  2 +LOOP  LOOP
  BEGIN
    DUP
  WHILE
    1-
  REPEAT ;

1 [IF]
  : if { then -- }
    0 ;
[THEN]
"#;

#[test]
fn any_indentation_gives_the_same_file() {
    for indent in ["", "\t", "\t    "] {
        let lines = CANONICAL.lines();
        let lines = lines.map(|line| format!("{indent}{}  ", line.trim()));
        let text = lines.collect::<Vec<_>>().join("\n");
        assert_eq!(formatted(&text, Language::Forth), CANONICAL, "{indent:?}");
        let windows = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        assert_eq!(
            formatted(&windows(&text), Language::Forth),
            windows(CANONICAL)
        );
    }
}

#[test]
fn what_the_author_has_aligned_stays() {
    for text in [
        ": a\n  b IF    1\n    ELSE  2  THEN ;\n",
        ": a\n  x  1 +\n     2 +\n     3 + ;\n",
        "    : a\n      1 ;\n\\     ^\n\\ all of it has a margin\n    a\n",
        "BEGIN a WHILE b WHILE REPEAT\n  1\nELSE\n  2\nTHEN\n",
        "1 \\ one\n  \\ more\n",
        ": a\n  1\n\\ 2\n  3 ;\n",
        "BEGIN\n  a  b UNTIL\nBEGIN\n  a\nb UNTIL\n",
        "( one\n      two  \n   three ) 1\n",
    ] {
        assert_eq!(formatted(text, Language::Forth), text);
    }
}

#[test]
fn unmatched_code_stays_and_the_rest_is_formatted() {
    for unmatched in [
        ": a\n IF\n     1 ;\n",
        ": a\n   1\n",
        "1\n   THEN\n",
        &("1 IF\n".repeat(2000) + &"THEN\n".repeat(2000)),
        ": a { b\n   1 ;\n",
    ] {
        let text = format!("{unmatched}: b\n1 ;\n");
        assert_eq!(
            formatted(&text, Language::Forth),
            format!("{unmatched}: b\n  1 ;\n")
        );
    }
}

#[test]
fn a_macro_keeps_its_rust_and_has_its_forth_formatted() {
    let canonical = r##"forth_kernel! {
    : half ( r -- r )
        0.5 F* ;

    fn a(x: &mut [f32],
       y: f32) {
        // Rust's comments.
        y F0> IF
            /* one
  two */
            y half x 0 TH!
        THEN
    }
    fn b() {}
}
forth_kernel!(r#"
    \! kernel c
    1 IF
      2 DROP
    THEN
"#);
"##;
    let mut text = canonical.to_owned();
    for line in ["0.5 F*", "// Rust's", "y half", "2 DROP"] {
        text = text.replace(&format!("   {line}"), line);
    }
    assert_ne!(text, canonical);
    assert_eq!(formatted(&text, Language::Rust), canonical);
}

#[test]
fn formatting_keeps_every_word_and_settles_at_once() {
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<_> = CANONICAL.split_whitespace().collect();
    for _ in 0..2_000 {
        let mut text = String::from("0\n");
        let start = random.usize(..words.len());
        for word in &words[start * random.usize(..2)..] {
            text += word;
            text += random
                .choice([" ", " ", "  ", "\n", "\n  ", "\n    ", " \n\t"])
                .unwrap();
        }
        let once = formatted(&text, Language::Forth);
        assert!(
            once.split_whitespace().eq(text.split_whitespace()),
            "{text}"
        );
        assert_eq!(formatted(&once, Language::Forth), once, "{text}");
    }
}
