//! The interpreter against values worked out by hand from the language's description.

use super::{Oracle, Prediction, Step, Stop, little_endian};
use crate::case::Case;

fn predict(text: &str) -> Step<Prediction> {
    let case: Case = text.parse().unwrap();
    Oracle::new(&case.source)?.predict(&case.arguments)
}

fn first_array(prediction: &Prediction) -> Vec<i64> {
    prediction.after[0]
        .bytes
        .chunks(8)
        .map(little_endian)
        .collect()
}

#[test]
fn words_leave_what_the_language_says() {
    for (words, expected) in [
        ("-7 2 /", -3),
        ("-7 2 MOD", -1),
        ("-9223372036854775808 -1 /", i64::MIN),
        ("-7 S>D 2 FM/MOD 10 * +", -39),
        ("-1 -1 UM* NIP", -2),
        ("1 64 LSHIFT -1 -1 RSHIFT OR", 0),
        ("-1 3 5 WITHIN 4 3 5 WITHIN 2* +", -2),
        ("1 2 3 2 ROLL - -", 0),
        ("0 0 4 DO I + -2 +LOOP", 6),
        ("0 4 0 DO 10 * I + 2 +LOOP", 2),
        ("0 -9223372036854775808 9223372036854775806 DO 1+ LOOP", 2),
        ("7 3 3 ?DO 1+ LOOP 2 3 +DO 1+ LOOP", 7),
        ("0 9 0 DO I 3 = IF LEAVE THEN 2 0 DO J + LOOP LOOP", 6),
        (
            "0 BEGIN DUP 9 < WHILE DUP 4 <> WHILE 1+ REPEAT 100 + ELSE 200 + THEN",
            104,
        ),
        ("2 CASE 1 OF 10 ENDOF 2 OF 20 ENDOF 30 SWAP ENDCASE", 20),
        (
            ": f { a b -- } 9 0 DO I b = IF a I - UNLOOP EXIT THEN LOOP 0 ; 10 3 f",
            7,
        ),
        ("5 [: DUP * ;] EXECUTE", 25),
        ("0.0 0.0 F/ F>S", i64::MIN),
        ("0.0 0.0 F/ 1.0 F<>", 0),
        ("2.5 FROUND 1e30 F* F>S", i64::MAX),
        ("2049.0000001 OUT HF! OUT HF@ F>S", 2050),
        ("1.0 3.0 [: F/ ;] IN-F32 3.0 F* 1.0 F>", -1),
        ("2.0 FCBRT 0.0 PACK-BF16", 0x3FA1),
        // 1.5 times 1 + 2^-7 is a tie, which the least term breaks.
        ("16320 16257 32896 BF16X2-FMA", 0x3FC1),
        // The first of Random123's known answers.
        ("0 0 0 philox 2DROP DROP", 0x6627_E8D5),
        (
            ": f PTX\" { a:s32 -- b:b32 } \" 2/ ; 4294967294 f",
            0xFFFF_FFFF,
        ),
        ("384 OUT ! OUT I8@ OUT U8@ 2* +", 128),
    ] {
        let prediction = predict(&format!("\\! param OUT i64[1]\n{words} OUT !")).unwrap();
        assert_eq!(first_array(&prediction), [expected], "{words}");
    }
}

#[test]
fn threads_exchange_values_across_a_barrier() {
    let text = "\\! param OUT i64[3]\n\\! shared T i64[3]\n\\! block 3
        TID-X 10 * T TID-X TH!  BARRIER  T 2 TID-X - TH@  OUT TID-X TH!";
    assert_eq!(first_array(&predict(text).unwrap()), [20, 10, 0]);
    assert!(predict(&text.replace("BARRIER", "")).is_err());
}

#[test]
fn groups_are_combined_in_the_order_of_the_threads() {
    let text = "\\! param OUT i64[3]\n\\! block 3
        10 TID-X 1+ [: >R TUCK * R> + >R * R> ;] 2 BLOCK-NREDUCE +
        TID-X 1 AND MATCH-ANY 10000 * +  OUT TID-X TH!";
    assert_eq!(first_array(&predict(text).unwrap()), [51123, 21123, 51123]);
}

#[test]
fn an_inexact_result_may_be_off_by_its_stated_error_and_no_more() {
    let prediction = predict("\\! param OUT f64[1]\n-27.0 FCBRT OUT F!").unwrap();
    for ulps in -2_i64..=2 {
        let bytes = ((-3_f64).to_bits() as i64 + ulps).to_le_bytes();
        let is_accepted = prediction.after[0].first_difference(&bytes).is_none();
        assert_eq!(is_accepted, ulps.abs() <= 1, "{ulps}");
    }
}

#[test]
fn each_kind_of_fault_is_found_on_its_line() {
    for words in [
        "OUT 2 TH@",
        "OUT -1 TH@",
        "OUT 4 + @",
        "OUT 0 TH2@",
        "1 0 MOD",
        "0 ASSERT",
    ] {
        let text = format!("\\! param OUT i64[2]\n{words}\n\\ launch OUT.skew=1");
        assert_eq!(predict(&text).unwrap().fault_lines, [2], "{words}");
    }
}

#[test]
fn what_the_language_leaves_open_is_set_aside() {
    for words in [
        "GLOBAL-ID OUT !",
        "OUT 8 /",
        "0.0 0.0 F/ 1+",
        "2.0 FCBRT F>BITS",
        "BEGIN AGAIN",
    ] {
        let outcome = predict(&format!("\\! param OUT i64[1]\n\\! threads 2\n{words}"));
        assert!(matches!(outcome, Err(Stop::Unspecified(_))), "{words}");
    }
}
