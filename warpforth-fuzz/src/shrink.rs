//! Makes a failing case small, by trying edits and keeping each that leaves the symptom.
//!
//! The edits know almost nothing of Forth. One that breaks the program is refused by the
//! interpreter or by the compiler, and one that makes it race is set aside by the interpreter.

use std::ops::Range;

use crate::case::Case;
use crate::compare::{Verdict, replay};
use crate::failure::Failure;
use crate::panics;
use crate::setting::{Setting, other_passes};

/// The most words that one edit removes from a line.
const LONGEST_PHRASE: usize = 24;

/// What may stand for a phrase.
const SIMPLE_WORDS: [&str; 3] = ["0", "1", "DROP"];

/// A failure with the same symptom, as small as these edits can make it.
pub fn shrink(failure: Failure) -> Failure {
    let mut shrinker = Shrinker { failure };
    panics::quietly(|| shrinker.run());
    shrinker.failure
}

struct Shrinker {
    failure: Failure,
}

impl Shrinker {
    fn run(&mut self) {
        let mut before = String::new();
        while before != self.failure.case.to_string() {
            before = self.failure.case.to_string();
            self.lower_arguments();
            self.remove_lines();
            self.unwrap_structures();
            // Most edits of words make a program that deserves to be refused.
            if !self.failure.mismatch.is_refusal() {
                self.simplify_phrases();
            }
        }
        self.disable_passes();
    }

    fn lower_arguments(&mut self) {
        for (name, number) in self.failure.case.arguments.0.clone() {
            let smaller = [0, 1, 2, 4, number / 2, number - number.signum()];
            for smaller in smaller
                .into_iter()
                .filter(|other| other.unsigned_abs() < number.unsigned_abs())
            {
                let mut case = self.failure.case.clone();
                case.arguments.set(&name, smaller);
                if self.attempt(&case, &self.failure.setting.clone()) {
                    break;
                }
            }
        }
    }

    /// Removes runs of lines, the longest first.
    fn remove_lines(&mut self) {
        let mut start = 1;
        while start < self.lines().len() {
            let lines = self.lines();
            let could_end = |&end: &usize| indent(&lines[end - 1]) <= indent(&lines[start]);
            let mut ends = (start + 1..=lines.len()).rev().filter(could_end);
            if !ends.any(|end| self.attempt_lines(&without(&lines, start..end))) {
                start += 1;
            }
        }
    }

    /// Removes the two lines around an indented part, and keeps what is between them.
    fn unwrap_structures(&mut self) {
        for start in (1..self.lines().len()).rev() {
            let lines = self.lines();
            let is_level = |&end: &usize| indent(&lines[end]) <= indent(&lines[start]);
            if let Some(end) = (start + 1..lines.len()).find(is_level) {
                self.attempt_lines(&without(&without(&lines, end..end + 1), start..start + 1));
            }
        }
    }

    fn simplify_phrases(&mut self) {
        for line in (0..self.lines().len()).rev() {
            let mut start = 0;
            while start < self.lines()[line].split_whitespace().count() {
                start += usize::from(!self.simplify_phrase(line, start));
            }
        }
    }

    /// Replaces some words, from this one on, by nothing or by one simple word.
    fn simplify_phrase(&mut self, line: usize, start: usize) -> bool {
        let mut lines = self.lines();
        let original = lines[line].clone();
        let words: Vec<&str> = original.split_whitespace().collect();
        // An edit would make a body differ from its PTX, or a reduction's token not associative.
        if original.starts_with('\\') || original.contains("PTX\"") || original.contains("NREDUCE")
        {
            return false;
        }
        for end in (start + 1..=words.len().min(start + LONGEST_PHRASE)).rev() {
            // One simple word for another would be no progress.
            let is_simple = end == start + 1 && SIMPLE_WORDS.contains(&words[start]);
            let replacements: &[&str] = if is_simple { &[] } else { &SIMPLE_WORDS };
            for replacement in [""].iter().chain(replacements) {
                let mut kept = [&words[..start], &[replacement], &words[end..]].concat();
                kept.retain(|word| !word.is_empty());
                lines[line] = " ".repeat(indent(&original)) + &kept.join(" ");
                if self.attempt_lines(&lines) {
                    return true;
                }
            }
        }
        false
    }

    /// Leaves out every pass that the failure does not need, which points at the guilty one.
    fn disable_passes(&mut self) {
        let enabled = other_passes(&self.failure.setting.disabled);
        for pass in enabled.into_iter().rev() {
            let mut setting = self.failure.setting.clone();
            setting.disabled.push(pass);
            self.attempt(&self.failure.case.clone(), &setting);
        }
    }

    fn lines(&self) -> Vec<String> {
        self.failure.case.source.lines().map(String::from).collect()
    }

    fn attempt_lines(&mut self, lines: &[String]) -> bool {
        let case = Case {
            source: lines.join("\n"),
            ..self.failure.case.clone()
        };
        self.attempt(&case, &self.failure.setting.clone())
    }

    fn attempt(&mut self, case: &Case, setting: &Setting) -> bool {
        match replay(case, setting, &self.failure.device) {
            Verdict::Fails(failure) if failure.symptom() == self.failure.symptom() => {
                self.failure = *failure;
                true
            }
            _ => false,
        }
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn without(lines: &[String], range: Range<usize>) -> Vec<String> {
    [&lines[..range.start], &lines[range.end..]].concat()
}
