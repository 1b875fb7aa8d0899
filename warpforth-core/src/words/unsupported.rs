//! Standard words that a kernel cannot have, with the reason and what to use.

use crate::diagnostic::is_among;

/// Why a word is missing, and what to do instead.
pub(crate) fn unsupported(name: &str) -> Option<(&'static str, &'static str)> {
    let &(_, reason, help) = GROUPS.iter().find(|group| is_among(name, group.0))?;
    Some((reason, help))
}

const GROUPS: &[(&str, &str, &str)] = &[
    (
        "RECURSE",
        "every call is inlined, so a word cannot call itself",
        "use a loop, with a `\\! private` array if it needs a stack",
    ),
    (
        "EVALUATE FIND WORD PARSE PARSE-NAME SOURCE SOURCE-ID >IN REFILL SAVE-INPUT \
         RESTORE-INPUT >NUMBER >FLOAT ENVIRONMENT? QUIT",
        "a GPU has no text interpreter",
        "to pass code to a word, use a quotation: `[: … ;]`",
    ),
    (
        "ALLOCATE FREE RESIZE",
        "a kernel has no heap",
        "pass an array as a parameter, or declare one with `\\! private` or `\\! shared`",
    ),
    (
        ", C, F, HERE ALIGN FALIGN SFALIGN DFALIGN BUFFER: PAD UNUSED >BODY 2VARIABLE",
        "a kernel has no data space to grow",
        "make an array with `CREATE name 8 CELLS ALLOT`, or data with `\\! table NAME TYPE 1 2 3`",
    ),
    (
        "DOES> IMMEDIATE POSTPONE COMPILE, [COMPILE] STATE MARKER (LOCAL)",
        "programs cannot extend the compiler",
        "words are inlined and constants folded, so an ordinary word does what a macro would",
    ),
    (
        "DEFER IS DEFER! DEFER@ ACTION-OF",
        "every call is resolved at compile time",
        "pass an execution token on the stack, from `'` or `[: … ;]`",
    ),
    (
        "KEY KEY? ACCEPT",
        "a kernel has no keyboard",
        "pass the data as a parameter",
    ),
    (
        "S\" S\\\" C\" .( TYPE COUNT <# # #S #> HOLD HOLDS SIGN REPRESENT",
        "a kernel has no strings",
        "print text with `.\" text\"`, and numbers with `.` or `F.`",
    ),
    (
        ".R U.R D. FE. FS. PRECISION SET-PRECISION",
        "a kernel prints numbers in one format",
        "use `.` or `F.`",
    ),
    (
        "BASE HEX",
        "numbers are always read in decimal",
        "give a number its base, as in `$FF` or `%101`",
    ),
    (
        "CATCH THROW",
        "a kernel cannot unwind",
        "raise a fault with `ASSERT` or `ABORT\" text\"`, or return a flag",
    ),
    ("FDEPTH", "floats share the data stack", "use `DEPTH`"),
    (
        "2CONSTANT 2VALUE 2LITERAL",
        "a name holds one cell",
        "use two names",
    ),
    (
        "INCLUDED REQUIRED",
        "a kernel has no strings",
        "write `INCLUDE path`",
    ),
];
