//! Gathers a `\! struct` and its `\! field` lines, and defines the fields' words.

use super::Parser;
use super::cursor::Cursor;
use super::sections::{take_word, without_comment};
use crate::declare::{self, Line};
use crate::diagnostic::{Diagnostic, quote};
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::{Entity, FieldUse, Scope};

/// Each field is compared with the others, so their number has a limit of its own.
const MOST_FIELDS: usize = 256;

impl Parser<'_> {
    /// A struct serves all kernels, wherever it stands.
    pub fn structure(&mut self, keyword: Token, mut rest: Token, cursor: &mut Cursor) {
        let header = take_word(&mut rest).map(|name| line(name, rest));
        let mut fields = self.fields(cursor);
        let declared = match header {
            _ if keyword.is("field") => {
                fields.extend(header);
                let message = "`field` must come right after a `\\! struct` or another field";
                Err(Diagnostic::error(keyword.span, message))
            }
            None => Err(Diagnostic::error(
                keyword.span,
                "`struct` must be followed by a name",
            )),
            Some(header) => self.declare_struct(header, &fields),
        };
        for field in fields.iter().take(MOST_FIELDS) {
            self.define_field(*field, declared.is_ok());
        }
        if let Err(error) = declared {
            self.report
                .add(declare::blame_look_alike(error, self.report));
        }
    }

    fn fields(&mut self, cursor: &mut Cursor) -> Vec<Line> {
        let mut fields = Vec::new();
        while let Some(next) = cursor.rest().iter().position(|it| it.kind != Kind::Comment) {
            let token = cursor.rest()[next];
            let mut rest = without_comment(token);
            let keyword =
                take_word(&mut rest).filter(|it| token.kind == Kind::Directive && it.is("field"));
            let Some(keyword) = keyword else {
                break;
            };
            cursor.skip(next + 1);
            match take_word(&mut rest) {
                Some(name) => fields.push(line(name, rest)),
                None => {
                    let message = "`field` must be followed by a name and a type";
                    self.report.add(Diagnostic::error(keyword.span, message));
                }
            }
        }
        fields
    }

    fn declare_struct(&mut self, header: Line, fields: &[Line]) -> Result<(), Diagnostic> {
        let (dictionary, name) = (&mut self.program.dictionary, self.report.text(header.name));
        let declared = match (dictionary.find_struct(name), fields.get(MOST_FIELDS)) {
            (Some(first), _) => {
                let error =
                    Diagnostic::error(header.name, format!("{} is declared twice", quote(name)));
                return Err(first.into_iter().fold(error, |error, first| {
                    error.label(first.span, "first declared here")
                }));
            }
            (None, Some(extra)) => {
                let message = format!("this is past the limit of {MOST_FIELDS} fields");
                Err(Diagnostic::error(extra.name, message)
                    .help("group some in a struct or an array"))
            }
            (None, None) => declare::structure(header, fields, dictionary, self.scope, self.report),
        };
        dictionary.add_struct(name, declared.as_ref().ok().cloned());
        declared.map(drop)
    }

    fn define_field(&mut self, field: Line, is_valid: bool) {
        for action in FieldUse::ALL {
            let word = format!(".{}{}", self.report.text(field.name), action.suffix());
            let dictionary = &mut self.program.dictionary;
            let earlier = dictionary
                .find(&word, Scope::File)
                .map(|id| dictionary.entry(id));
            match earlier {
                Some(entry) if matches!(entry.entity, Entity::Field(_) | Entity::Invalid) => {}
                Some(entry) => {
                    let message = format!("this field needs the word {}", quote(&word));
                    let error = Diagnostic::error(field.name, message);
                    self.report
                        .add(error.label(entry.span, "it is defined here"));
                }
                None => {
                    let entity = if is_valid {
                        Entity::Field(action)
                    } else {
                        Entity::Invalid
                    };
                    dictionary.declare(&word, field.name, Scope::File, entity);
                }
            }
        }
    }
}

fn line(name: Token, rest: Token) -> Line {
    Line {
        name: name.span,
        rest: rest.span,
    }
}
