//! A parsed module and its entries.

use std::fmt;
use std::sync::Arc;

use crate::kernel::{Kernel, Param, Statics};
use crate::syntax::ParseError;
use crate::{Launch, Outcome, parse, run};

/// A PTX module, decoded and ready to launch from any thread.
///
/// Its `.global` variables keep their values from one launch to the next.
#[derive(Debug)]
pub struct Module {
    entries: Vec<Entry>,
}

/// A kernel.
pub struct Entry {
    kernel: Kernel,
    statics: Arc<Statics>,
}

impl Module {
    /// Parses and decodes every entry of `ptx`.
    pub fn parse(ptx: &str) -> Result<Self, ParseError> {
        let (kernels, statics) = parse::parse(ptx)?;
        let statics = Arc::new(statics);
        let entry = |kernel| Entry {
            kernel,
            statics: Arc::clone(&statics),
        };
        Ok(Self {
            entries: kernels.into_iter().map(entry).collect(),
        })
    }

    /// The entries, in the order of the text.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry called `name`.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name() == name)
    }
}

impl Entry {
    /// The name in the PTX.
    pub fn name(&self) -> &str {
        &self.kernel.name
    }

    /// The parameters, in order.
    pub fn params(&self) -> &[Param] {
        &self.kernel.params
    }

    /// Runs the kernel and waits for it.
    pub fn launch(&self, launch: &Launch<'_>) -> Outcome {
        run::launch(&self.kernel, &self.statics, launch)
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("name", &self.name())
            .field("params", &self.params())
            .finish_non_exhaustive()
    }
}
