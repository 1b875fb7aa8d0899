//! Files as people save them, includes, and overridden constants.

use std::io;

use warpforth_abi::{Element, Extent, ParamKind};
use warpforth_core::{DebugInfo, Listing, Loader, NoFiles, Outcome, Source};

use crate::{assert_says, list, options};

crate::tests![
    every_way_of_saving_gives_the_same_code,
    a_file_is_included_once_and_serves_every_kernel,
    private_names_stay_in_their_file,
    paths_may_hold_spaces_and_accents,
    bad_includes_are_errors_at_the_path,
    constants_can_be_overridden,
    a_constant_can_name_an_element_type,
    bound_extents_are_numbered_by_first_use,
    the_comment_above_a_kernel_is_its_documentation,
];

const CLEAN: &str = "\
\\! kernel scale
\\! param DATA f64[4]
\\! param FACTOR f64
: scaled ( r -- r )  FACTOR F* ;  \\ café
DATA GLOBAL-ID TH@ scaled  DATA GLOBAL-ID TH!
";

fn every_way_of_saving_gives_the_same_code() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{CLEAN}")
            .encode_utf16()
            .flat_map(unit)
            .collect()
    };
    let texts = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(' ', "\t"),
        CLEAN.replace(' ', "\u{A0}"),
        CLEAN.replace('\n', "  \n\n"),
        CLEAN.replace("f64[4]", "f64 [4]"),
        CLEAN.replace("f64[4]", "F64[ 4 ]  -- the data"),
        CLEAN.replace("f64\n", "f64  \\ the factor\n"),
        CLEAN.replace("f64\n", "f64  ( the factor )\n"),
        CLEAN.replace("\\! ", "  \\!"),
        CLEAN.trim_end().into(),
        format!("\u{FEFF}{CLEAN}"),
        format!("{CLEAN}\u{1A}"),
        format!("\\ Scaling\n( by a factor )\n{CLEAN}"),
        format!("Add a factor to each element, then do it again\n=====\n\n{CLEAN}"),
        format!("Variable block sizes : a constant value for each\n: unused ;\n{CLEAN}"),
        format!("Adds 1 to the value given\n1 CONSTANT one  one CONSTANT uno\n{CLEAN}"),
    ];
    let latin1 = CLEAN.chars().map(|character| character as u8).collect();
    let encodings = [latin1, utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];

    let mut options = options();
    (options.debug_info, options.opt_level) = (DebugInfo::None, 0);
    let ptx = |bytes: &[u8]| {
        let outcome = warpforth_core::list(
            Source::from_bytes("a.forth", bytes),
            Listing::Ptx,
            &options,
            &mut NoFiles,
        );
        outcome
            .value
            .unwrap_or_else(|| panic!("{}", outcome.report))
    };
    let expected = ptx(CLEAN.as_bytes());
    for bytes in texts.map(String::into_bytes).into_iter().chain(encodings) {
        assert!(
            ptx(&bytes) == expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Loader for Files<'_> {
    fn load(&mut self, _: &Source, path: &str) -> io::Result<Source> {
        let file = self
            .0
            .iter()
            .find(|file| file.0 == path)
            .ok_or(io::ErrorKind::NotFound)?;
        Ok(Source::new(file.0, file.1))
    }
}

/// The stack listing of the first file.
fn with_files(files: &[(&str, &str)]) -> Outcome<String> {
    warpforth_core::list(
        Source::new(files[0].0, files[0].1),
        Listing::Stack,
        &options(),
        &mut Files(files),
    )
}

fn a_file_is_included_once_and_serves_every_kernel() {
    let outcome = with_files(&[
        (
            "main.fs",
            "\\! kernel first\nsix\n\\! kernel second\nINCLUDE six.fs  INCLUDE three.fs\nthree\n",
        ),
        ("six.fs", "INCLUDE three.fs  : six three 2* ;"),
        ("three.fs", "3 CONSTANT three"),
    ]);
    assert_eq!(outcome.report.to_string(), "");
    assert_eq!(outcome.report.sources().len(), 3);
    let listing = outcome.value.unwrap();
    assert!(
        listing.contains("six    \\ ( 6 )") && listing.contains("three  \\ ( 3 )"),
        "{listing}"
    );
}

fn paths_may_hold_spaces_and_accents() {
    for include in [
        "INCLUDE mes données/un.forth \\ one.fs",
        "INCLUDE \"mes données/un.forth\"",
    ] {
        let main = format!("{include}\n\\! kernel k\none");
        let outcome = with_files(&[("main.fs", &main), ("mes données/un.forth", ": one 1 ;")]);
        assert_eq!(outcome.report.to_string(), "");
    }
}

fn bad_includes_are_errors_at_the_path() {
    let says = |files: &[(&str, &str)], expected| assert_says(&with_files(files).report, expected);
    says(
        &[("a.fs", "INCLUDE b.fs"), ("b.fs", "INCLUDE a.fs")],
        "`a.fs` includes `b.fs` includes `a.fs`",
    );
    says(
        &[("a.fs", "INCLUDE b.fs\n\\! kernel k\nfrom-b")],
        "a.fs:1:9",
    );
    says(
        &[("a.fs", "INCLUDE b.fs"), ("b.fs", "\\! kernel k")],
        "an included file cannot hold a kernel",
    );
    says(
        &[
            ("a.fs", "INCLUDE b.fs\n\\! kernel k\n1 2"),
            ("b.fs", ": open 1"),
        ],
        "b.fs:1:1",
    );
    says(
        &[("a.fs", "INCLUDE warpforth/randon.forth")],
        "did you mean `warpforth/random.forth`?",
    );
    says(
        &[("a.fs", "INCLUDE b.fs"), ("b.fs", ":\0 \0x\0")],
        "`b.fs` is not text",
    );

    let chain: Vec<_> = (0..100)
        .map(|n| (format!("{n}.fs"), format!("INCLUDE {}.fs", n + 1)))
        .collect();
    let chain: Vec<_> = chain
        .iter()
        .map(|(name, text)| (name.as_str(), text.as_str()))
        .collect();
    says(&chain, "includes are nested past the limit of 64");
}

fn constants_can_be_overridden() {
    let text = "\\! const TILE-SIZE 4\n\\! const AREA TILE-SIZE*TILE-SIZE\n\\! const GAIN 0.5\n\\! kernel k\nAREA GAIN";
    let with = |name: &str, value: &str| {
        let mut options = options();
        options.constants.push((name.into(), value.into()));
        list(text, Listing::Stack, &options)
    };
    assert!(
        with("tile_size", "$10")
            .value
            .unwrap()
            .contains("( 256 0.5 )")
    );
    assert!(with("GAIN", "2").value.unwrap().contains("( 16 2.0 )"));
    assert_says(&with("TILE-SIZE", "1.5").report, "which is not an integer");
    assert_says(&with("GIAN", "1").report, "did you mean `GAIN`?");
}

fn a_constant_can_name_an_element_type() {
    let text =
        "\\! const T f32\n\\! kernel k\n\\! param X T[4]\n\\! shared S T[4]\nX DROP  S DROP  T";
    let with = |value: &str| {
        let mut options = options();
        options.constants.push(("T".into(), value.into()));
        list(text, Listing::Stack, &options)
    };
    assert_eq!(interface(text).signature.params[0].element(), Element::F32);
    assert!(with("f16").value.unwrap().contains("( 2 )"));
    assert_says(&with("7").report, "`7`, which is not an element type");
}

fn interface(text: &str) -> warpforth_core::Declaration {
    let outcome = warpforth_core::interface(Source::new("a.fs", text), &options(), &mut NoFiles);
    outcome
        .value
        .unwrap_or_else(|| panic!("{}", outcome.report))
        .kernels
        .remove(0)
}

fn bound_extents_are_numbered_by_first_use() {
    let signature = interface("\\! kernel k\n\\! param A f32[M,ROW-LENGTH]\n\\! param X f32[ROW-LENGTH]\n\\! param Y f32[M]\nunchecked body").signature;
    assert_eq!(signature.bound, ["M", "ROW-LENGTH"]);
    let ParamKind::Array { extents, .. } = &signature.params[1].kind else {
        panic!("X is an array");
    };
    assert_eq!(extents, &[Extent::Bound(1)]);
}

fn the_comment_above_a_kernel_is_its_documentation() {
    let kernel = interface("\\ A licence.\n\n\\ Adds.\r\n\\\r\n\\   Twice.\r\n  \\! kernel k");
    assert_eq!(kernel.doc, "Adds.\n\n  Twice.");
}

fn private_names_stay_in_their_file() {
    struct Libraries;
    impl Loader for Libraries {
        fn load(&mut self, _: &Source, path: &str) -> io::Result<Source> {
            let number = if path == "one" { 1 } else { 2 };
            let text = format!("PRIVATE {number} CONSTANT N  : low32 N ; PUBLIC : {path} low32 ;");
            Ok(Source::new(path, &text))
        }
    }
    let constants = |text: &str| {
        let text = format!("INCLUDE one\nINCLUDE two\n\\! kernel k\n{text}");
        warpforth_core::compile(Source::new("k.forth", &text), &options(), &mut Libraries)
    };
    let kernels = constants("one 10 * two + CONSTANT BOTH").value.unwrap();
    let both = ("BOTH".to_owned(), warpforth_core::Constant::Integer(12));
    assert_eq!(kernels[0].declaration.constants, [both]);
    let report = constants("low32 DROP").report.to_string();
    assert!(report.contains("private to its file"), "{report}");
}
