//! What each library's `prepare` gives.

/// Queues one run of a library's routine.
pub(super) type Call = Box<dyn Fn() -> anyhow::Result<()>>;
