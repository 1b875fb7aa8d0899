//! Feeds damaged Forth and IR to the compiler, which must answer promptly and not panic.

mod corpus;
mod exercise;
mod mutate;

use std::fmt;
use std::time::Duration;

use fastrand::Rng;
use warpforth_core::Source;

use self::mutate::Mutator;
use crate::{panics, usage};

/// How soon a refusal must come, in CPU time.
const PATIENCE: Duration = Duration::from_secs(2);

/// A few bytes can ask for as much code as the limits allow, which is then verified after each pass.
const PATIENCE_WITH_ACCEPTED: Duration = Duration::from_secs(20);

/// How the complaint about a slow input starts.
const SLOW: &str = "the compiler takes";

pub use corpus::Language;

/// Tests the input of one seed after another.
pub struct TextFuzzer {
    language: Language,
    corpus: Vec<String>,
    /// The passes that can run on one function.
    passes: Vec<&'static str>,
    /// Whether an input that takes too long is a finding, which depends on the build.
    pub is_timed: bool,
}

/// An input that the compiler mishandled.
#[derive(Debug)]
pub struct Finding {
    seed: u64,
    input: Vec<u8>,
    complaint: String,
}

impl Finding {
    /// The same for all the findings of one bug, as far as can be told.
    pub fn kind(&self) -> String {
        self.complaint
            .chars()
            .filter(|letter| letter.is_alphabetic())
            .take(30)
            .collect()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, for this input:\n{}",
            self.complaint,
            String::from_utf8_lossy(&self.input)
        )
    }
}

impl TextFuzzer {
    /// A fuzzer that damages the workspace's files in the language, and some generated programs.
    pub fn new(language: Language) -> TextFuzzer {
        let mut passes = warpforth_core::pass_names();
        passes.retain(|pass| {
            let outcome = warpforth_core::optimise_ir(Source::new("", "{}"), &[pass]);
            outcome.value.is_some()
        });
        TextFuzzer {
            language,
            corpus: corpus::gather(language),
            passes,
            is_timed: false,
        }
    }

    /// The input that a seed stands for, as long as the corpus stays the same.
    pub fn input(&self, seed: u64) -> Vec<u8> {
        let mut rng = Rng::with_seed(seed);
        let sound = &self.corpus[rng.usize(..self.corpus.len())];
        Mutator {
            rng,
            corpus: &self.corpus,
        }
        .input(sound)
    }

    /// Tests a seed's input, and tells whether it had no error.
    pub fn test(&self, seed: u64) -> Result<bool, Finding> {
        let (input, start) = (self.input(seed), usage::cpu_time());
        let verdict = self.judge(&input, seed).and_then(|is_accepted| {
            let patience = if is_accepted {
                PATIENCE_WITH_ACCEPTED
            } else {
                PATIENCE
            };
            match usage::cpu_time() - start {
                time if self.is_timed && time > patience => Err(format!("{SLOW} {time:.1?}")),
                _ => Ok(is_accepted),
            }
        });
        verdict.map_err(|complaint| Finding {
            seed,
            input,
            complaint,
        })
    }

    /// Whether the input is accepted, or else what went wrong.
    fn judge(&self, input: &[u8], seed: u64) -> Result<bool, String> {
        let (source, mut rng) = (Source::from_bytes("fuzz", input), Rng::with_seed(!seed));
        panics::catch(|| match self.language {
            Language::Forth => exercise::forth(source, &mut rng),
            Language::Ir => exercise::ir(source, &self.passes, &mut rng),
        })
    }

    /// Takes out ever shorter runs of bytes, for as long as the kind of finding stays the same.
    pub fn shrink(&self, mut finding: Finding) -> Finding {
        // Each attempt on a slow input would be slow too.
        if finding.complaint.starts_with(SLOW) {
            return finding;
        }
        let (seed, mut length) = (finding.seed, finding.input.len());
        while length > 0 {
            let mut start = 0;
            while start + length <= finding.input.len() {
                let input = [&finding.input[..start], &finding.input[start + length..]].concat();
                let verdict = panics::quietly(|| self.judge(&input, seed));
                let smaller = verdict.err().map(|complaint| Finding {
                    seed,
                    input,
                    complaint,
                });
                match smaller {
                    Some(smaller) if smaller.kind() == finding.kind() => finding = smaller,
                    _ => start += length.div_ceil(8),
                }
            }
            length = length * 3 / 4;
        }
        finding
    }
}
