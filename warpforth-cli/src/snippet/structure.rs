//! How words nest, by their spelling alone, which works on code that does not compile.

use warpforth_core::ide::TokenKind;

use super::Snippet;

/// The words that open a structure, those that divide it, and those that close it.
const STRUCTURES: [[&[&str]; 3]; 11] = [
    [&[":", ":NONAME"], &[], &[";"]],
    [&["IF"], &["ELSE"], &["THEN", "ENDIF"]],
    [&["DO", "?DO", "+DO"], &[], &["LOOP", "+LOOP"]],
    [&["BEGIN"], &["WHILE"], &["UNTIL", "REPEAT", "AGAIN"]],
    [&["CASE"], &[], &["ENDCASE"]],
    [&["OF"], &[], &["ENDOF"]],
    [&["[:"], &[], &[";]"]],
    [&["["], &[], &["]"]],
    [&["[IF]"], &["[ELSE]"], &["[THEN]"]],
    [&["{"], &[], &["}"]],
    [&["{:"], &[], &[":}"]],
];

/// The words that take the next as a name, whatever it is.
const QUOTING: &str = ": CONSTANT FCONSTANT VALUE FVALUE VARIABLE FVARIABLE CREATE TO +TO INTO \
    ' ['] CHAR [CHAR] [DEFINED] [UNDEFINED] INCLUDE REQUIRE SCRATCH SYNTAX";

/// A row of [`STRUCTURES`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Structure(usize);

impl Structure {
    pub(crate) const DEFINITION: Self = Self(0);
    pub(crate) const IF: Self = Self(1);
    pub(crate) const BEGIN: Self = Self(3);

    /// Whether it is `[IF]`, which alone may hold a definition.
    pub(crate) fn is_conditional(self) -> bool {
        STRUCTURES[self.0][0] == ["[IF]"]
    }

    /// Whether it is a list of locals, inside which no word means anything.
    pub(crate) fn is_list(self) -> bool {
        STRUCTURES[self.0][0][0].starts_with('{')
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Opens(Structure),
    Divides(Structure),
    Closes(Structure),
}

/// Each token's part in a structure, if it has one.
pub(crate) fn roles(snippet: &Snippet) -> Vec<Option<Role>> {
    let (mut is_quoted, mut list) = (false, None);
    let roles = snippet.tokens.iter().map(|token| {
        if token.kind != TokenKind::Word || std::mem::take(&mut is_quoted) {
            return None;
        }
        let word = snippet.text(token).to_ascii_uppercase();
        let role = role(&word);
        let ends_list = matches!(&*word, ":" | ";") || role == list.map(Role::Closes);
        if list.is_some() && !ends_list {
            return None;
        }
        list = match role {
            Some(Role::Opens(structure)) if structure.is_list() => Some(structure),
            _ => None,
        };
        is_quoted = QUOTING.split(' ').any(|quoting| quoting == word);
        role
    });
    roles.collect()
}

fn role(word: &str) -> Option<Role> {
    STRUCTURES.iter().enumerate().find_map(|(row, columns)| {
        let column = columns.iter().position(|words| words.contains(&word))?;
        Some([Role::Opens, Role::Divides, Role::Closes][column](
            Structure(row),
        ))
    })
}
