use Element::*;

use super::*;
use crate::data::Array;

fn lengths(text: &str, origin: Origin) -> Vec<usize> {
    let list = parse(text, F32, origin).expect(text);
    list.rows.iter().map(Values::len).collect()
}

/// Why a list cannot be a flat array.
fn refusal(text: &str, element: Element, origin: Origin) -> String {
    match parse(text, element, origin) {
        Ok(list) => list.doubt.expect(text),
        Err(error) => format!("{error:#}"),
    }
}

#[test]
fn every_spelling_gives_the_same_list() {
    let anywhere = [
        "1,-2,30,400",
        " 1, -2, 30, 400, ",
        "[1, -2, 30, 400]",
        "(1, -2, 30, 400)",
        r#""1","-2", "30","400""#,
        "[[1, -2],\n [30, 400]]",
        "[\n  1,\n  -2,\n  30,\n  400,\n]\n",
        "[[  1  -2]\n [ 30 400]]",
        "\u{FEFF}1;-2\r\n30;400\r\n;\r\n",
        "1\t-2\r30\u{A0}400",
        "1,-2,\n30,400,\n",
        "\n\n1\n-2\n30\n400\n\n",
        "+1,-2.0,0x1E,4e2",
        "0b1,-2.,3_0,400",
    ];
    let in_files = [
        "a,b\n1,-2\n30,400\n",
        "value\n1\n-2\n30\n400\n",
        "# a b\n1 -2\n30 400\n# the end\n",
        "Run 7, 2024\n\n\"a, in m\";b\n1;-2\n30;400\n;\n",
        "[draft] Run 7\na b\n1 -2\n30 400\n",
        "Title,,,\n,,,\n,\"a\nb\",c,\n,1,-2,\n,30,400,\n,,,\n",
    ];
    let typed = anywhere.map(|text| (text, Origin::Typed));
    let saved = anywhere
        .iter()
        .chain(&in_files)
        .map(|&text| (text, Origin::File));
    for (text, origin) in saved.chain(typed) {
        let list = parse(text, I16, origin).expect(text);
        assert_eq!(list.doubt, None, "{text}");
        let values = Array::from_rows(I16, list.rows).values;
        assert_eq!(values.bytes, [1, 0, 254, 255, 30, 0, 144, 1], "{text}");
    }
}

#[test]
fn brackets_or_else_lines_make_rows() {
    for (text, expected) in [
        ("[[1, 2], [], [3]]", &[2, 0, 1][..]),
        ("{{1,2},{3}}", &[2, 1]),
        ("[1 2\n 3]", &[3]),
        ("[1,\n 2,\n 3]", &[3]),
        ("1,2,3\r\n4\r\n", &[3, 1]),
        ("", &[]),
    ] {
        assert_eq!(lengths(text, Origin::File), expected, "{text}");
    }
}

#[test]
fn no_cell_is_dropped() {
    for (text, reason) in [
        ("\u{FEFF}10.5\n\n30.5\n", "row 2, column 1: it is empty"),
        (
            "1.5,\n3.5,4.5\n,\n7.5,8.5\n",
            "row 1, column 2: it is empty",
        ),
        ("1,2\n,\n3,4\n", "row 2, column 1: it is empty"),
        ("1\t\t3\n4\t5\t6\n", "row 1, column 2: it is empty"),
        ("a,b\n1,\n3,\n", "row 2, column 2: it is empty"),
        ("a,b\n1,2\n3\n", "row 3, column 2: it is empty"),
        ("a\n\"\"\n2\n", "row 2, column 1: it is empty"),
        ("# note\n1\n\"\"\n", "row 3, column 1: it is empty"),
        ("1O.5\n2\n", "row 1, column 1: `1O.5` is not a number"),
        ("a\nNA\n2\n", "row 2, column 1: `NA` is not a number"),
        ("#DIV/0!\n2\n", "row 1, column 1"),
        ("a,b\n1,x\n3,4\n", "row 2, column 2: `x` is not a number"),
        ("1\n2\ntotal\n", "row 3, column 1: `total` is not a number"),
        (",a,b\n0,1.5,2.5\n", "`index=False`"),
    ] {
        let message = refusal(text, F32, Origin::File);
        assert!(message.contains(reason), "{text}: {message}");
    }
}

#[test]
fn a_line_that_may_be_one_number_is_doubted() {
    for (text, element, reason) in [
        ("1,234.50\n", F64, "row 1: `1,234.50` may be 2 numbers"),
        ("sum\n7.25\n-12,345,678.5\n", F64, "row 3: `-12,345,678.5`"),
        ("1,234\n987\n", I32, "thousands separators"),
        ("1 234\n12\u{202F}345\n", I32, "thousands separators"),
        ("1,5\n2\n3,25", F32, "a decimal comma"),
        ("1.234,50\n7,25", F32, "a decimal comma"),
        ("\"1,234.50\"\n", F64, "no thousands separators"),
        ("1,5;2,5", F64, "write decimals with a point"),
    ] {
        let message = refusal(text, element, Origin::File);
        assert!(message.contains(reason), "{text}: {message}");
    }
    for text in [
        "1, 234.50\n",
        "a,b\n1,234.50\n",
        "100,200,300\n",
        "[1,234.5]",
    ] {
        assert_eq!(parse(text, F64, Origin::File).unwrap().doubt, None);
    }
    assert_eq!(parse("1,234.5", F64, Origin::Typed).unwrap().doubt, None);
}

#[test]
fn a_bad_number_is_refused_with_the_reason() {
    for (text, element, reason) in [
        ("1,,2", I64, "value 2: it is empty"),
        ("x", I64, "value 1: `x` is not a number"),
        ("1,2\nx,3", I64, "row 2, column 1: `x` is not a number"),
        ("[1, 2, 3", I64, "`1, 2, 3` is not between `[` and `]`"),
        ("[[1], 2]", I64, "`2` is not between"),
        ("1, 2]", I64, "`2]` is not a number"),
        (&"z".repeat(99), I64, "zzz…`"),
        ("1,(2)", I64, "`(2)` is not a number"),
        ("1,000", I64, "thousands"),
        ("1 500,2", I64, "value 1: `1 500` is not one number"),
        (
            "1,\u{2212}2",
            I64,
            "value 2: `−2` has the typographic minus",
        ),
        ("“1”", I64, "U+201C"),
        ("1.5", I32, "not a whole number"),
        ("nan", I32, "not a whole number"),
        ("--1", I32, "not a number"),
        ("128", I8, "holds -128 to 127"),
        ("-1", U64, "does not fit in u64"),
        ("9007199254740993.0", I64, "may not be exact"),
        ("70000", F16, "too large for f16"),
        ("1e39", F32, "too large for f32"),
        ("1e999", F64, "too large for f64"),
    ] {
        let message = refusal(text, element, Origin::Typed);
        assert!(message.contains(reason), "{text}: {message}");
    }
}
