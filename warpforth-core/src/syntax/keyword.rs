//! The built-in words that the parser acts on.

use super::{Assignment, Start};
use crate::words::{Word, WordKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Control(Control),
    Colon,
    Semicolon,
    OpenQuotation,
    CloseQuotation,
    Nameless,
    Constant,
    Value {
        is_float: bool,
    },
    Variable {
        is_float: bool,
    },
    /// A list of locals, with the word that closes it.
    Locals(&'static str),
    To(Assignment),
    Create,
    Allot,
    Tick,
    Char,
    Print {
        has_escapes: bool,
    },
    Abort {
        has_escapes: bool,
    },
    Ptx,
    Include,
    /// `PRIVATE` or `PUBLIC`.
    Section {
        is_private: bool,
    },
    Scratch,
    CompileIf,
    CompileElse,
    CompileThen,
    Defined(bool),
    /// The lexer deals with it.
    Comment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Control {
    If,
    Else,
    Then,
    Begin,
    While,
    Repeat,
    Until,
    Again,
    Unrolled,
    Do(Start),
    Loop { takes_step: bool },
    Leave,
    Unloop,
    Exit,
    Case,
    Of,
    EndOf,
    EndCase,
    OpenBracket,
    CloseBracket,
}

impl Keyword {
    pub fn of(word: &Word) -> Option<Keyword> {
        if word.kind != WordKind::Syntax {
            return None;
        }
        Some(match word.name {
            ":" => Keyword::Colon,
            ";" => Keyword::Semicolon,
            "[:" => Keyword::OpenQuotation,
            ";]" => Keyword::CloseQuotation,
            ":NONAME" => Keyword::Nameless,
            "CONSTANT" | "FCONSTANT" => Keyword::Constant,
            "VALUE" => Keyword::Value { is_float: false },
            "FVALUE" => Keyword::Value { is_float: true },
            "VARIABLE" => Keyword::Variable { is_float: false },
            "FVARIABLE" => Keyword::Variable { is_float: true },
            "{" => Keyword::Locals("}"),
            "{:" => Keyword::Locals(":}"),
            "LOCALS|" => Keyword::Locals("|"),
            "TO" => Keyword::To(Assignment::Set),
            "+TO" => Keyword::To(Assignment::Add),
            "INTO" => Keyword::To(Assignment::Combine),
            "CREATE" => Keyword::Create,
            "ALLOT" => Keyword::Allot,
            "'" | "[']" => Keyword::Tick,
            "CHAR" | "[CHAR]" => Keyword::Char,
            ".\"" => Keyword::Print { has_escapes: false },
            ".\\\"" => Keyword::Print { has_escapes: true },
            "ABORT\"" => Keyword::Abort { has_escapes: false },
            "ABORT\\\"" => Keyword::Abort { has_escapes: true },
            "PTX\"" => Keyword::Ptx,
            "INCLUDE" | "REQUIRE" => Keyword::Include,
            "PRIVATE" => Keyword::Section { is_private: true },
            "PUBLIC" => Keyword::Section { is_private: false },
            "SCRATCH" => Keyword::Scratch,
            "[IF]" => Keyword::CompileIf,
            "[ELSE]" => Keyword::CompileElse,
            "[THEN]" => Keyword::CompileThen,
            "[DEFINED]" => Keyword::Defined(true),
            "[UNDEFINED]" => Keyword::Defined(false),
            "(" | "\\" => Keyword::Comment,
            name => Keyword::Control(Control::named(name)?),
        })
    }
}

impl Control {
    fn named(name: &str) -> Option<Control> {
        Some(match name {
            "IF" => Control::If,
            "ELSE" => Control::Else,
            "THEN" | "ENDIF" => Control::Then,
            "BEGIN" => Control::Begin,
            "WHILE" => Control::While,
            "REPEAT" => Control::Repeat,
            "UNTIL" => Control::Until,
            "AGAIN" => Control::Again,
            "UNROLLED" => Control::Unrolled,
            "DO" => Control::Do(Start::Always),
            "?DO" => Control::Do(Start::IfUnequal),
            "+DO" => Control::Do(Start::IfLess),
            "LOOP" => Control::Loop { takes_step: false },
            "+LOOP" => Control::Loop { takes_step: true },
            "LEAVE" => Control::Leave,
            "UNLOOP" => Control::Unloop,
            "EXIT" => Control::Exit,
            "CASE" => Control::Case,
            "OF" => Control::Of,
            "ENDOF" => Control::EndOf,
            "ENDCASE" => Control::EndCase,
            "[" => Control::OpenBracket,
            "]" => Control::CloseBracket,
            _ => return None,
        })
    }
}
