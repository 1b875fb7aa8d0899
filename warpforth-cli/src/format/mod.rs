//! The formatter. It changes only the white space at the start and the end of a line.
//!
//! A line is indented one step further than the line that opened the structure around it. Line
//! breaks and the spaces between words are how a Forth author marks phrases, so they stay. So does
//! a paragraph whose structures do not match, since its right indentation is unknown.

#[cfg(test)]
mod tests;

use std::ops::Range;

use warpforth_core::ide::TokenKind;

use crate::snippet::structure::{self, Role, Structure};
use crate::snippet::{self, Form, Language, Region, Snippet, Snippets};

/// The words whose argument may stand before them on a line that closes or divides a loop.
const TAKE_AN_ARGUMENT: [&str; 3] = ["+LOOP", "UNTIL", "WHILE"];

/// The compiler refuses deeper nesting, whose indentation would grow with the square of its depth.
const DEEPEST_NESTING: usize = 1024;
/// Nothing further along a line is aligned with.
const WIDEST_ALIGNMENT: usize = 256;

/// White space, and what to write in its place.
#[derive(Clone, PartialEq)]
pub(crate) struct Edit {
    pub(crate) bytes: Range<usize>,
    pub(crate) text: String,
}

/// The edits that format a file, in order.
pub(crate) fn edits(host: &str, language: Language) -> Vec<Edit> {
    let mut edits = Vec::new();
    let snippets = Snippets::of(host, language).snippets;
    for snippet in snippets.iter().filter(|snippet| !snippet.has_gaps) {
        for region in &snippet.regions {
            edits.extend(Formatter::new(host, snippet, region).run());
        }
    }
    if language == Language::Forth && !host.is_empty() && !host.ends_with(['\n', '\r']) {
        let text = if host.contains("\r\n") { "\r\n" } else { "\n" }.to_owned();
        let bytes = host.len()..host.len();
        edits.push(Edit { bytes, text });
    }
    // The definitions before a macro's first kernel are in each of its snippets.
    edits.sort_by_key(|edit| edit.bytes.start);
    edits.dedup();
    edits
}

pub(crate) fn apply(file: &[u8], edits: &[Edit]) -> Vec<u8> {
    let (mut edited, mut copied) = (Vec::new(), 0);
    for edit in edits {
        edited.extend(&file[copied..edit.bytes.start]);
        edited.extend(edit.text.as_bytes());
        copied = edit.bytes.end;
    }
    edited.extend(&file[copied..]);
    edited
}

/// A token of the region.
#[derive(Clone)]
struct Word<'a> {
    text: &'a str,
    /// In the host.
    bytes: Range<usize>,
    role: Option<Role>,
    starts_kernel: bool,
}

/// A line that holds more than white space.
#[derive(Clone, Copy)]
struct Line<'a> {
    /// Without its indentation.
    text: &'a str,
    /// Where that text starts in the host.
    start: usize,
    old_indent: usize,
    indent: usize,
    /// How many structures are open where it starts.
    depth: usize,
    /// Whether it stands under a phrase of an earlier line.
    is_aligned: bool,
}

impl<'a> Line<'a> {
    fn new(host: &'a str, bytes: Range<usize>) -> Option<Self> {
        let unmarked = host[bytes.clone()].trim_start_matches('\u{FEFF}');
        let text = unmarked.trim_start_matches([' ', '\t']);
        let old_indent = unmarked.len() - text.len();
        (!text.is_empty()).then_some(Line {
            text,
            start: bytes.end - text.len(),
            old_indent,
            indent: old_indent,
            depth: 0,
            is_aligned: false,
        })
    }

    fn old_column(&self, offset: usize) -> usize {
        let before = self.text[..offset - self.start].chars();
        self.old_indent + before.take(WIDEST_ALIGNMENT).count()
    }

    /// Where something that was in a column of this line has gone.
    fn moved(&self, old_column: usize) -> usize {
        old_column + self.indent - self.old_indent
    }

    /// Whether the next line is in the same column and the same structure as this line of code.
    fn is_level_with(&self, next: Line) -> bool {
        let is_code = !self.text.starts_with(['\\', '/']);
        is_code && (self.old_indent, self.depth) == (next.old_indent, next.depth)
    }

    /// Whether a phrase or a comment starts in this column, after at least two spaces.
    fn has_phrase_at(&self, old_column: usize) -> bool {
        let Some(before) = old_column.checked_sub(self.old_indent + 2) else {
            return false;
        };
        let around: String = self.text.chars().skip(before).take(3).collect();
        around.starts_with("  ") && !around.ends_with(' ') || around.ends_with(" \\")
    }
}

/// A structure that is not closed yet.
#[derive(Clone, Copy)]
struct Open<'a> {
    structure: Structure,
    line: Line<'a>,
    /// The old column of its first word.
    old_column: usize,
    dividers: usize,
}

struct Formatter<'a> {
    host: &'a str,
    region: &'a Region,
    form: Form,
    words: Vec<Word<'a>>,
    open: Vec<Open<'a>>,
    above: Option<Line<'a>>,
    code_above: Option<Line<'a>>,
    /// The paragraph's edits, and whether its structures match so far.
    pending: Vec<Edit>,
    is_matched: bool,
    edits: Vec<Edit>,
}

impl<'a> Formatter<'a> {
    fn new(host: &'a str, snippet: &'a Snippet, region: &'a Region) -> Self {
        let tokens = snippet.tokens.iter().zip(structure::roles(snippet));
        let words = tokens.map(|(token, role)| Word {
            text: snippet.text(token),
            bytes: match token.kind {
                TokenKind::Unclosed(')') => token.bytes.start..snippet.forth.len(),
                _ => token.bytes.clone(),
            },
            role,
            starts_kernel: snippet.starts_kernel(token),
        });
        let words = words.map(|word| Word {
            bytes: snippet.to_host(word.bytes.clone()),
            ..word
        });
        Self {
            host,
            region,
            form: snippet.form,
            words: (words.filter(|word| region.host.contains(&word.bytes.start))).collect(),
            open: Vec::new(),
            above: None,
            code_above: None,
            pending: Vec::new(),
            is_matched: true,
            edits: Vec::new(),
        }
    }

    fn run(mut self) -> Vec<Edit> {
        let Range { start, end } = self.region.host;
        let first = snippet::line_start(self.host, start);
        let lines = snippet::lines(&self.host[first..]);
        let lines = lines.map(|line| first + line.start..first + line.end);

        let all = std::mem::take(&mut self.words);
        let (mut rest, mut last_end) = (&all[..], 0);
        for bytes in lines.take_while(|line| line.start < end) {
            let words;
            (words, rest) = rest.split_at(rest.partition_point(|w| w.bytes.start < bytes.end));
            let is_ours = bytes.start >= start && last_end <= bytes.start;
            last_end = words.last().map_or(last_end, |word| word.bytes.end);
            if (start..=end).contains(&bytes.end) && last_end <= bytes.end {
                self.trim(bytes.clone());
            }
            match Line::new(self.host, bytes) {
                Some(line) => self.format(line, words, is_ours),
                None if self.open.is_empty() => self.end_paragraph(),
                None => {}
            }
        }
        self.end_paragraph();
        self.edits
    }

    /// A line's indentation is not ours if it starts in Rust, or inside a comment.
    fn format(&mut self, mut line: Line<'a>, words: &[Word], is_ours: bool) {
        if words
            .first()
            .is_some_and(|word| self.starts_paragraph(word, line))
        {
            self.end_paragraph();
        }
        line.depth = self.open.len();
        let is_comment = line.text.starts_with('\\') || line.text.starts_with("//");
        if is_ours && self.is_matched && (is_comment || !words.is_empty()) {
            line.indent = self.indent(line, words);
            line.is_aligned = line.indent > self.inner();
            let old = line.start - line.old_indent..line.start;
            self.replace(old, " ".repeat(line.indent));
        }
        words.iter().for_each(|word| self.nest(word, line));
        self.above = Some(line);
        if !words.is_empty() {
            self.code_above = Some(line);
        }
    }

    fn step(&self) -> usize {
        match self.form {
            Form::File | Form::String => 2,
            Form::Tokens => 4,
        }
    }

    /// The indentation inside the innermost structure.
    fn inner(&self) -> usize {
        match self.open.last() {
            Some(open) => open.line.indent.max(self.region.indent) + self.step(),
            None => self.region.indent,
        }
    }

    fn indent(&self, line: Line, words: &[Word]) -> usize {
        let inner = self.inner();
        let structural = words.iter().position(|word| word.role.is_some());
        if let (Some(open), Some(index)) = (self.open.last(), structural)
            && let Some(Role::Closes(structure) | Role::Divides(structure)) = words[index].role
            && structure == open.structure
        {
            let text = words[index].text.to_ascii_uppercase();
            let ends_its_test =
                TAKE_AN_ARGUMENT.contains(&&*text) && line.old_indent <= open.line.old_indent;
            if index == 0 && line.old_indent == open.old_column {
                return open.line.moved(open.old_column);
            } else if index == 0 || ends_its_test {
                return inner - self.step();
            }
        }
        // Code that is commented out, or a marker that points into the line above.
        let is_indented = |code: Line| code.old_indent.min(code.indent) > 0;
        let stands_out = self.code_above.is_none_or(is_indented) && self.form != Form::Tokens;
        match self.above {
            _ if words.is_empty() && line.old_indent == 0 && stands_out => 0,
            Some(above) if above.has_phrase_at(line.old_indent) => {
                above.moved(line.old_indent).max(inner)
            }
            Some(above) if above.is_aligned && above.is_level_with(line) => above.indent,
            _ => inner,
        }
    }

    /// Whether a line's first word starts a kernel or a definition, and so ends all but an `[IF]`.
    fn starts_paragraph(&self, word: &Word, line: Line) -> bool {
        let is_outside = |open: &Open| {
            !open.structure.is_conditional() && line.old_indent <= open.line.old_indent
        };
        (word.starts_kernel || word.text == ":" && word.role.is_some())
            && self.open.last().is_none_or(is_outside)
    }

    fn nest(&mut self, word: &Word, line: Line<'a>) {
        let (structure, closes) = match word.role {
            None => return,
            Some(Role::Opens(_)) if self.open.len() == DEEPEST_NESTING => {
                return self.is_matched = false;
            }
            Some(Role::Opens(structure)) => {
                let old_column = line.old_column(word.bytes.start);
                return self.open.push(Open {
                    structure,
                    line,
                    old_column,
                    dividers: 0,
                });
            }
            Some(Role::Divides(structure)) => (structure, false),
            Some(Role::Closes(structure)) => (structure, true),
        };
        let index = self.open.iter().rposition(|it| it.structure == structure);
        self.is_matched &= index.is_some_and(|index| index + 1 == self.open.len());
        let Some(index) = index else { return };
        if !closes {
            return self.open[index].dividers += 1;
        }
        let closed = self.open[index];
        self.open.truncate(index);
        // `REPEAT` ends one `WHILE`, and a `THEN` must end each of the others.
        if structure == Structure::BEGIN {
            let repeats = usize::from(word.text.eq_ignore_ascii_case("REPEAT"));
            let exit = Open {
                structure: Structure::IF,
                ..closed
            };
            self.open.extend((repeats..closed.dividers).map(|_| exit));
        }
    }

    fn end_paragraph(&mut self) {
        if self.is_matched && self.open.is_empty() {
            self.edits.append(&mut self.pending);
        }
        self.pending.clear();
        self.open.clear();
        self.is_matched = true;
    }

    fn trim(&mut self, line: Range<usize>) {
        let kept = self.host[line.clone()].trim_end_matches([' ', '\t']);
        // In a Rust string, a backslash that ended the line would swallow the line break.
        if line.start + kept.len() < line.end
            && !(self.form == Form::String && kept.ends_with('\\'))
        {
            let (bytes, text) = (line.start + kept.len()..line.end, String::new());
            self.edits.push(Edit { bytes, text });
        }
    }

    fn replace(&mut self, bytes: Range<usize>, text: String) {
        if self.host[bytes.clone()] != text {
            self.pending.push(Edit { bytes, text });
        }
    }
}
