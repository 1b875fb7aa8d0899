//! What a kernel remembers of its tunings.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::queue::Work;

/// What the caller said of the variant.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wish {
    pub constants: Vec<(String, i64)>,
    pub is_tuned: bool,
}

impl Wish {
    pub fn is_empty(&self) -> bool {
        self.constants.is_empty() && !self.is_tuned
    }
}

/// The launches that one tuning serves. Other scalars, such as a seed, may differ among them.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Case {
    pub device: String,
    pub lengths: Vec<usize>,
    pub work: Work,
    pub wish: Wish,
    pub is_portable: bool,
    pub has_geometry: bool,
}

/// The position of the fastest candidate, for each case that has been tuned.
#[derive(Debug)]
pub(super) struct Winners(Mutex<BTreeMap<Case, usize>>);

impl Winners {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn lock(&self) -> MutexGuard<'_, BTreeMap<Case, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
