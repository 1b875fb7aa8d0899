//! Guesses what was meant by a word that has no meaning.

use super::habits;
use super::look_alike::look_alike;
use crate::diagnostic::{Diagnostic, Report, closest, quote};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::Local;
use crate::syntax::{
    Body, Entity, EntryId, Meaning, Name, NotANumber, Program, Scope, parse_number,
};
use crate::words;

/// The words that must be followed by a space, and those that must follow one.
pub(super) const OPENERS: [&str; 6] = ["\\", "(", "{:", "{", "[:", ".\""];
pub(super) const CLOSERS: [&str; 4] = [";]", ";", ":}", "}"];

/// The words that have no meaning, as far as a report has room for them.
pub(crate) fn unknown_words(program: &Program) -> Vec<&(Name, Span)> {
    let is_unknown =
        |each: &&(Name, Span)| matches!(program.dictionary.resolve(each.0), Meaning::Unknown);
    program
        .usage
        .names
        .iter()
        .filter(is_unknown)
        .take(limits::DIAGNOSTICS)
        .collect()
}

pub(super) fn explain(name: Name, span: Span, program: &Program, report: &Report) -> Diagnostic {
    let word = Unknown {
        name,
        span,
        text: report.text(span),
        program,
        report,
    };
    word.out_of_sight()
        .or_else(|| word.run_into_punctuation())
        .or_else(|| look_alike(word.text, span))
        .or_else(|| Some(word.error().help(word.stack_comment_help()?)))
        .or_else(|| word.local_elsewhere())
        .or_else(|| word.foreign_habit())
        .or_else(|| word.unsupported())
        .or_else(|| word.bad_number())
        .unwrap_or_else(|| word.misspelt())
}

struct Unknown<'a> {
    name: Name,
    span: Span,
    text: &'a str,
    program: &'a Program,
    report: &'a Report,
}

impl Unknown<'_> {
    fn error(&self) -> Diagnostic {
        Diagnostic::error(self.span, format!("unknown word {}", quote(self.text)))
    }

    /// A name that exists, but not here.
    fn out_of_sight(&self) -> Option<Diagnostic> {
        let dictionary = &self.program.dictionary;
        if let Some(private) = dictionary
            .find_private(self.text)
            .map(|id| dictionary.entry(id))
            && private.span.file != self.name.file
        {
            let error = self
                .error()
                .label(private.span, "this is private to its file");
            return Some(error.help("move its definition out of the `PRIVATE` section"));
        }
        if let Some(id) = dictionary.find(self.text, self.name.scope) {
            let error = self
                .error()
                .label(dictionary.entry(id).span, "defined here");
            return Some(match id == self.name.horizon {
                true => error
                    .note("a word cannot call itself, as every call is inlined")
                    .help("use a loop"),
                false => error.help("a definition can use only earlier ones: move it up"),
            });
        }
        let mut kernels = (0..self.program.kernels.len() as u32).map(Scope::Kernel);
        if let Some(id) = kernels.find_map(|scope| dictionary.find(self.text, scope)) {
            let error = self
                .error()
                .label(dictionary.entry(id).span, "this belongs to one kernel");
            return Some(
                error.help("pass it on the stack, or define it before the first `\\! kernel`"),
            );
        }
        let local = self
            .locals()
            .rfind(|local| local.span < self.span && local.name.eq_ignore_ascii_case(self.text))?;
        let error = self.error().label(local.span, "this local is out of scope");
        Some(error.note("a local lasts to the end of the control structure that holds it"))
    }

    /// A local of the kernel's body in a definition, or of a definition anywhere else.
    fn local_elsewhere(&self) -> Option<Diagnostic> {
        let kernels = (0..).zip(&self.program.kernels);
        let kernels = kernels
            .filter(|(index, _)| [Scope::File, Scope::Kernel(*index)].contains(&self.name.scope))
            .map(|(_, kernel)| (None, &kernel.body));
        let entries = self.program.dictionary.entries().iter();
        let definitions = entries.filter_map(|entry| match &entry.entity {
            Entity::Colon(body) if entry.serves(self.name.scope) => Some((Some(&entry.name), body)),
            _ => None,
        });
        let is_meant =
            |local: &&Local| local.span.file == self.span.file && local.name == self.text;
        let (owner, local) = (kernels.chain(definitions))
            .filter(|(_, body)| !self.body().is_some_and(|own| std::ptr::eq(own, *body)))
            .find_map(|(owner, body)| Some((owner, body.locals.iter().find(is_meant)?)))?;
        let fact = match owner {
            Some(name) => format!(
                "this is a local of {}, which no other code can see",
                quote(name)
            ),
            None => "this is a local of the kernel's body, which a definition cannot see".into(),
        };
        let word = quote(&format!(": {} … ;", self.text));
        let help = format!("pass it on the stack, or define it as a word: {word}");
        Some(self.error().label(local.span, fact).help(help))
    }

    /// A name that has taken in what follows it, as in `{ a, b }` or `\! param X: f32`.
    fn run_into_punctuation(&self) -> Option<Diagnostic> {
        let entries = self.program.dictionary.entries().iter();
        let entries = entries.filter(|entry| entry.serves(self.name.scope));
        let locals = self.locals().map(|local| (&local.name, local.span));
        let (name, span) = locals
            .chain(entries.map(|entry| (&entry.name, entry.span)))
            .find(|(name, _)| {
                name.split_at_checked(self.text.len())
                    .is_some_and(|(head, tail)| {
                        tail.starts_with([',', ':', ';', '=', '(', '[', '{'])
                            && head.eq_ignore_ascii_case(self.text)
                    })
            })?;
        let error = self
            .error()
            .label(span, format!("this name is {}", quote(name)));
        Some(error.note("only white space ends a name"))
    }

    fn stack_comment_help(&self) -> Option<&str> {
        let comment = self.report.text(self.body()?.promise?.span);
        let mut names = comment.split_whitespace().filter(|&name| name != "--");
        let is_named = self.text.starts_with(char::is_alphabetic)
            && names.any(|name| name.eq_ignore_ascii_case(self.text));
        is_named
            .then_some("a stack comment only describes cells: name the inputs with `{ a b -- }`")
    }

    fn locals(&self) -> std::slice::Iter<'_, Local> {
        self.body()
            .map(|body| body.locals.iter())
            .unwrap_or_default()
    }

    /// The definition or the kernel's body that holds the word.
    fn body(&self) -> Option<&Body> {
        if let (EntryId::END, Scope::Kernel(kernel)) = (self.name.horizon, self.name.scope) {
            return Some(&self.program.kernels[kernel as usize].body);
        }
        match &self
            .program
            .dictionary
            .entries()
            .get(self.name.horizon.index())?
            .entity
        {
            Entity::Colon(body) => Some(body),
            _ => None,
        }
    }

    fn foreign_habit(&self) -> Option<Diagnostic> {
        let error = self.error().help(habits::help(self.text)?);
        let own = habits::translation(self.text).or(habits::without_suffix(self.text));
        Some(own.into_iter().fold(error, Diagnostic::replace_with))
    }

    fn unsupported(&self) -> Option<Diagnostic> {
        let (reason, help) = words::unsupported(self.text)?;
        let message = format!("{} is not available: {reason}", quote(self.text));
        Some(Diagnostic::error(self.span, message).help(help))
    }

    fn bad_number(&self) -> Option<Diagnostic> {
        let is_numeric = |character: char| character.is_ascii_digit() || ".,".contains(character);
        let unsigned = self.text.strip_prefix('-').unwrap_or(self.text);
        let (problem, help) = match parse_number(self.text).err()? {
            NotANumber::IntegerTooLarge => (
                "does not fit in 64 bits",
                "for a float, add a point or an exponent",
            ),
            NotANumber::FloatTooLarge => {
                ("is beyond the largest float", "write `FINF` for infinity")
            }
            NotANumber::Malformed
                if unsigned.contains(|c: char| c.is_ascii_digit())
                    && unsigned.chars().all(is_numeric) =>
            {
                (
                    "is a malformed number",
                    "write it as in `1000`, `0.5` or `1.5e-3`",
                )
            }
            NotANumber::Malformed => return None,
        };
        Some(Diagnostic::error(self.span, format!("{} {problem}", quote(self.text))).help(help))
    }

    fn misspelt(&self) -> Diagnostic {
        let locals = self.locals().map(|local| local.name.as_str());
        let own: Vec<&str> =
            (locals.chain(self.program.dictionary.names_in(self.name.scope))).collect();
        // Built-in words are written in capitals, so a typo without any is of the user's own name.
        let is_own = !self.text.contains(char::is_uppercase);
        let nearest = (closest(self.text, own.iter().copied()).filter(|_| is_own)).or_else(|| {
            closest(
                self.text,
                own.into_iter().chain(words::public().map(|word| word.name)),
            )
        });
        let error = self
            .misplaced_punctuation()
            .or_else(|| self.run_together(nearest.is_some()))
            .unwrap_or_else(|| self.error().suggest(self.text, nearest));
        match self.text.chars().find(|each| !each.is_ascii()) {
            Some(odd) if nearest.is_none_or(str::is_ascii) => error.note(format!(
                "`{odd}` is U+{:04X}, which is not ASCII",
                odd as u32
            )),
            _ => error,
        }
    }

    fn misplaced_punctuation(&self) -> Option<Diagnostic> {
        let help = |help: &str| self.error().help(help);
        if self.text == ")" {
            return Some(help(
                "a comment ends at its first `)`, so comments do not nest",
            ));
        }
        if CLOSERS.contains(&self.text) {
            return Some(help("nothing is open that it could close"));
        }
        if let Some(opener) = OPENERS
            .iter()
            .find(|opener| self.text.starts_with(**opener))
        {
            let spaced = format!("{opener} {}", &self.text[opener.len()..]);
            return Some(help(&format!("put a space after the `{opener}`")).replace_with(spaced));
        }
        let closer = CLOSERS
            .iter()
            .find(|closer| self.text.ends_with(**closer))?;
        let spaced = format!("{} {closer}", self.text.strip_suffix(closer)?);
        Some(help(&format!("put a space before the `{closer}`")).replace_with(spaced))
    }

    /// Words that have run together. Where a misspelling is as likely, one must be a symbol.
    fn run_together(&self, may_be_misspelt: bool) -> Option<Diagnostic> {
        let is_operand = |text: &str| {
            parse_number(text).is_ok()
                || self
                    .program
                    .dictionary
                    .find(text, self.name.scope)
                    .is_some()
                || self
                    .locals()
                    .any(|local| local.name.eq_ignore_ascii_case(text))
        };
        let is_word = |text: &str| is_operand(text) || words::find_public(text).is_some();
        let is_symbol = |text: &str| text.bytes().all(|byte| byte.is_ascii_punctuation());
        let text = Some(self.text).filter(|text| text.len() < 64)?;

        for (offset, operator) in text.match_indices(['+', '-', '*', '/', '<', '>', '=']) {
            let (left, right) = (&text[..offset], &text[offset + 1..]);
            if is_operand(left) && is_operand(right) {
                let postfix = format!("{left} {right} {operator}");
                let help = format!("an operator comes last, and stands apart: `{postfix}`");
                return Some(self.error().help(help).replace_with(postfix));
            }
        }
        let mut splits = text
            .char_indices()
            .skip(1)
            .map(|(offset, _)| text.split_at(offset));
        let (left, right) = splits.find(|(left, right)| {
            is_word(left)
                && is_word(right)
                && (!may_be_misspelt || is_symbol(left) || is_symbol(right))
        })?;
        let spaced = format!("{left} {right}");
        let help = format!("words are separated by spaces: did you mean `{spaced}`?");
        Some(self.error().help(help).replace_with(spaced))
    }
}
