//! What the compiler writes for people to read.

use std::{env, fs};

use warpforth_core::{Listing, explain, word_reference};

use crate::{check, list, options};

crate::tests![
    the_word_reference_is_current,
    explain_describes_a_word_or_says_why_not,
    the_stack_listing_follows_each_line,
    the_syntax_tree_shows_structure,
    columns_are_right_after_tabs_and_wide_characters,
    a_very_long_line_is_not_quoted,
];

fn the_word_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/words.md");
    if env::var_os("WARPFORTH_BLESS").is_some() {
        fs::write(path, word_reference()).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().replace("\r\n", "\n") == word_reference();
    assert!(
        is_current,
        "docs/words.md is stale: run this test with WARPFORTH_BLESS=1"
    );
}

fn explain_describes_a_word_or_says_why_not() {
    let text = "OVER ( x1 x2 -- x1 x2 x1 )\n\nCopies the second cell.\n\nExample:\n  1 2 OVER  \\ leaves 1 2 1\n";
    assert_eq!(explain("over").unwrap(), text);
    assert!(
        explain("SWPA")
            .unwrap_err()
            .ends_with("did you mean `SWAP`?")
    );
    assert!(
        explain("recurse")
            .unwrap_err()
            .contains("every call is inlined")
    );
    assert!(explain("(select)").is_err());
}

fn the_stack_listing_follows_each_line() {
    let expected = "\
\\! kernel k
\\! param X f32[N]
: halve       \\ ( X+n r )
  0.5 F* ;    \\ ( X+n r )
X N 1- TH     \\ ( X+n )
DUP F32@      \\ ( X+n r )
DUP F0< IF    \\ ( X+n r )
  halve TRUE  \\ ( X+n r -1 )
ELSE 0 THEN   \\ ( X+n r flag )
DROP DROP     \\ ( X+n )
";
    let source: Vec<&str> = expected
        .lines()
        .map(|line| line.split("  \\ ").next().unwrap())
        .collect();
    assert_eq!(
        list(&source.join("\n"), Listing::Stack, &options())
            .value
            .unwrap(),
        expected
    );
}

fn the_syntax_tree_shows_structure() {
    let source = "2 3 * CONSTANT six\n\\! kernel k\n\\! block 32\n: f { x } x IF six THEN ;\nBEGIN 0 f UNTIL";
    let expected = "\
constant six = 6
kernel k
  block 32
  definition f
    bind x
    local x
    if
      six
  body
    loop #1
      0
      f
      if
        break #1
";
    assert_eq!(
        list(source, Listing::Ast, &options()).value.unwrap(),
        expected
    );
}

fn columns_are_right_after_tabs_and_wide_characters() {
    let expected = "\
error: unknown word `SWPA`
 --> test.forth:2:9
  |
2 |     ( 日本 ) SWPA
  |              ^^^^
  |
  = help: did you mean `SWAP`?

";
    assert_eq!(check("\\! kernel k\n\t( 日本 ) SWPA").to_string(), expected);
}

fn a_very_long_line_is_not_quoted() {
    let filler = "( é ) ".repeat(3000);
    let text = check(&format!("\\! kernel k\n7 {filler}FSIN {filler}")).to_string();
    assert!(
        text.contains("test.forth:2:18003") && text.contains("test.forth:2:1\n"),
        "{text}"
    );
    assert!(
        text.contains("FSIN") && text.contains("`7` this is the integer 7") && text.len() < 1000,
        "{text}"
    );
}
