//! Slips that hide a program's structure: a missing space, a misspelt `THEN`, a comment from C.
//!
//! Each is one unknown word, but leads to many errors. Whether a word is unknown is clear only when
//! the whole source has been read, so the source is then read again as it was probably meant.

use super::habits;
use super::unknown::{self, CLOSERS, OPENERS, unknown_words};
use crate::diagnostic::{Report, closest};
use crate::source::Span;
use crate::syntax::Program;
use crate::syntax::lexer::{Repair, Slip};
use crate::words::{self, WordKind};

/// A longer source is generated, and is not worth the time of a second reading.
const MOST_WORDS: usize = 100_000;

pub(crate) fn find_slips(program: &Program, report: &Report) -> Vec<Slip> {
    let mut slips = Vec::new();
    if program.usage.names.len() > MOST_WORDS {
        return slips;
    }
    for &(name, mut span) in unknown_words(program) {
        let word = span;
        if is_in_stack_comment(word, report) {
            continue;
        }
        // What follows a missing space may lack another, as in `{i}`.
        while let Some(repair) = repair(report.text(span), span == word) {
            slips.push(Slip {
                span,
                text: report.text(span).into(),
                repair,
                error: unknown::explain(name, word, program, report),
                is_met: false,
            });
            match repair {
                Repair::EndAfter(length) if span == word => span.start += length as u32,
                _ => break,
            }
        }
    }
    slips
}

/// Whether a word is the `--` of a stack comment that was never opened, and so starts no comment.
fn is_in_stack_comment(word: Span, report: &Report) -> bool {
    let source = report.source(word);
    let line_end = source.line_range(word.start as usize).end;
    report.text(word) == "--" && source.text()[word.end as usize..line_end].contains(')')
}

fn repair(word: &str, is_whole: bool) -> Option<Repair> {
    if let Some(closer) = habits::comment_closer(word) {
        return Some(Repair::SkipPast(closer));
    }
    if let Some(opener) = OPENERS.iter().find(|opener| word.starts_with(**opener)) {
        return (word.len() > opener.len()).then_some(Repair::EndAfter(opener.len()));
    }
    if let Some(head) = CLOSERS.iter().find_map(|closer| word.strip_suffix(closer)) {
        return (!head.is_empty()).then_some(Repair::EndAfter(head.len()));
    }
    let names = words::public().map(|word| word.name);
    let meant = habits::translation(word).or_else(|| closest(word, names))?;
    let is_structural =
        words::find(meant)?.kind == WordKind::Syntax && meant.ends_with(char::is_alphabetic);
    (is_whole && is_structural).then_some(Repair::ReadAs(meant))
}
