//! What went wrong with a case, in a form that tells one bug from another.

use std::fmt;

use warpforth::Device;

use crate::case::Case;
use crate::setting::Setting;

/// A case that was not compiled or run as the language says.
#[derive(Clone, Debug)]
pub struct Failure {
    pub(crate) case: Case,
    pub(crate) setting: Setting,
    pub(crate) device: Device,
    pub(crate) mismatch: Mismatch,
}

impl Failure {
    pub(crate) fn new(
        case: Case,
        setting: &Setting,
        device: &Device,
        mismatch: Mismatch,
    ) -> Box<Failure> {
        Box::new(Failure {
            case,
            setting: setting.clone(),
            device: device.clone(),
            mismatch,
        })
    }

    /// What kind of thing went wrong.
    pub fn symptom(&self) -> &str {
        &self.mismatch.symptom
    }
}

/// A case that can be replayed, with what went wrong in its last lines.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Mismatch { symptom, detail } = &self.mismatch;
        write!(
            f,
            "{}\\ On {} with {}: {symptom}",
            self.case, self.device, self.setting
        )?;
        detail.lines().try_for_each(|line| write!(f, "\n\\ {line}"))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    /// The same for all the cases that show one bug, as far as can be told.
    pub symptom: String,
    pub detail: String,
}

impl Mismatch {
    const REFUSAL: &str = "a refusal";

    pub fn new(symptom: &str, detail: impl ToString) -> Mismatch {
        Mismatch {
            symptom: symptom.into(),
            detail: detail.to_string(),
        }
    }

    /// The compiler gave this error.
    pub fn refusal(message: impl ToString) -> Mismatch {
        Mismatch::from_message(Mismatch::REFUSAL, message)
    }

    pub fn panic(message: impl ToString) -> Mismatch {
        Mismatch::from_message("a panic", message)
    }

    /// The runtime gave an error that is not a fault.
    pub fn error(message: impl ToString) -> Mismatch {
        Mismatch::from_message("an error", message)
    }

    pub fn is_refusal(&self) -> bool {
        self.symptom.starts_with(Mismatch::REFUSAL)
    }

    /// Whether the compiler saw that a constant index or divisor must fault, which it may refuse.
    pub fn is_foreseen_fault(&self) -> bool {
        let signs = ["elements are counted from 0", "by zero", "always fails"];
        self.is_refusal() && signs.iter().any(|sign| self.detail.contains(sign))
    }

    /// Takes the symptom from the start of a message, without the parts in which cases differ.
    fn from_message(kind: &str, message: impl ToString) -> Mismatch {
        let detail = message.to_string();
        let first_line = detail.lines().next().unwrap_or_default();
        let outside_quotes = first_line.split('`').step_by(2);
        let words = outside_quotes.flat_map(str::split_whitespace);
        let gist: Vec<&str> = words
            .filter(|word| word.chars().all(char::is_alphabetic))
            .take(8)
            .collect();
        Mismatch {
            symptom: format!("{kind} ({})", gist.join(" ")),
            detail,
        }
    }
}
