//! Stack comments, such as `r1 r2 -- flag`.

/// What a built-in word takes and leaves, bottom first.
#[derive(Debug)]
pub(crate) struct Effect {
    pub text: &'static str,
    pub inputs: Vec<Item>,
    pub outputs: Vec<Item>,
    /// The position of each input that cannot be just any cell, and what it must be.
    pub checked_inputs: Vec<(usize, Operand)>,
    /// Whether the items tell the whole story; they do not for a word such as `EXECUTE`.
    pub is_fixed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub name: &'static str,
    pub operand: Operand,
}

/// What a word needs a cell to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Integer,
    Float,
    /// An integer, of which only whether it is zero counts.
    Flag,
    Any,
}

impl Effect {
    /// The name of an item says what it is, as in the standard: `r` is a float and `n` an integer.
    pub(super) fn of_builtin(text: &'static str) -> Effect {
        let (inputs, outputs) = text.split_once("--").unwrap_or_default();
        let items = |side: &'static str| {
            let names = side.split_whitespace().filter(|name| !is_open_ended(name));
            names
                .map(|name| Item {
                    name,
                    operand: Operand::of(name),
                })
                .collect()
        };
        let inputs: Vec<Item> = items(inputs);
        let operands = inputs.iter().map(|input| input.operand).enumerate();
        Effect {
            text,
            checked_inputs: operands
                .filter(|&(_, operand)| operand != Operand::Any)
                .collect(),
            inputs,
            outputs: items(outputs),
            is_fixed: Effect::depths(text).is_some(),
        }
    }

    /// How many cells a comment says are taken and left, if it says so plainly.
    pub fn depths(text: &str) -> Option<(usize, usize)> {
        let count = |side: &str| Effect::count(&side.split_whitespace().collect::<Vec<_>>());
        let (inputs, outputs) = text.split_once("--")?;
        Some((count(inputs)?, count(outputs)?))
    }

    /// How many cells one side of a comment names, if it names them plainly.
    pub fn count(names: &[&str]) -> Option<usize> {
        let is_cell = |name: &&&str| !name.eq_ignore_ascii_case("F:") && !name.starts_with('"');
        let is_plain = |name: &str| {
            // `d` may be a double cell, and a lone operator or a colon starts a formula or prose.
            let may_be_double = matches!(stem(name), "d" | "ud" | "xd");
            let is_prose = !name.contains(char::is_alphanumeric) || name.ends_with([':', ',', ';']);
            !is_open_ended(name) && !may_be_double && !is_prose
        };
        names
            .iter()
            .filter(is_cell)
            .try_fold(0, |count, name| is_plain(name).then_some(count + 1))
    }
}

impl Operand {
    fn of(name: &str) -> Operand {
        match stem(name) {
            "r" => Operand::Float,
            "n" | "u" | "i" | "row" | "col" => Operand::Integer,
            "flag" => Operand::Flag,
            _ => Operand::Any,
        }
    }
}

/// A name without the digits and primes that tell it from its kin.
fn stem(name: &str) -> &str {
    name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '\'')
}

fn is_open_ended(name: &str) -> bool {
    let is_repeat =
        name.ends_with("*x") && name.starts_with(['i', 'j', 'k', 'n']) && name.len() == 3;
    is_repeat || name.contains("..") || name.contains('…')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_comments_are_counted() {
        assert_eq!(Effect::depths("a b -- a*b+1"), Some((2, 1)));
        assert_eq!(Effect::depths("F: r -- "), Some((1, 0)));
        for vague in [
            "i*x xt -- j*x",
            "x -- 0 | x x",
            "a b -- a + b",
            "-- x0 … x7",
            "d -- n",
            "a b",
        ] {
            assert_eq!(Effect::depths(vague), None, "{vague}");
        }
    }
}
