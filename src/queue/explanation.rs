//! Why a launch takes one entry and not a faster one.

use std::fmt;

/// Which of a kernel's entries a launch takes, and what rules out each faster one.
///
/// It prints as a line for each entry. [`Launch::explain`](crate::Launch::explain) has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The entry that runs; `None` if the launch has no threads.
    pub entry: Option<String>,
    /// The constants of its variant; none if the kernel has no variants.
    pub variant: &'static [(&'static str, i64)],
    /// The entries that come before it, fastest first.
    pub passed_over: Vec<PassedOver>,
    /// The arrays that it copies to scratch memory, for a tensor map or for `pad`.
    pub padded: Vec<String>,
}

/// An entry that cannot run a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassedOver {
    /// Its name.
    pub entry: String,
    /// Why not, such as "it assumes that an index or a size fits 32 bits".
    pub reason: String,
    /// The file and the line that need the assumption, if the reason is one.
    pub line: Option<(String, u32)>,
}

impl PassedOver {
    /// The whole of a kernel's native version, where the interpreter runs in its place.
    pub(crate) fn native_code(reason: &str) -> Self {
        Self {
            entry: "native code".into(),
            reason: reason.into(),
            line: None,
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(entry) = &self.entry else {
            return f.write_str("the launch has no threads");
        };
        write!(f, "the launch takes `{entry}`")?;
        for (name, value) in self.variant {
            write!(f, ", {name} = {value}")?;
        }
        for array in &self.padded {
            write!(f, "\n  with a padded copy of `{array}`")?;
        }
        for PassedOver {
            entry,
            reason,
            line,
        } in &self.passed_over
        {
            write!(f, "\n  not `{entry}`: {reason}")?;
            if let Some((file, line)) = line {
                write!(f, ", at {file}:{line}")?;
            }
        }
        Ok(())
    }
}
