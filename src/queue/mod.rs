//! What every kind of device keeps beside its backend: loaded kernels, the order between queues,
//! and which data a fault has spoiled. [`ledger`] tells how.

mod access;
mod choice;
mod copies;
mod explanation;
mod journal;
mod launches;
mod layout;
mod ledger;
mod plan;
mod probe;
mod replay;
mod spoiled;
mod state;

pub(crate) use access::{Access, Accesses, Home, Usage};
pub(crate) use choice::Demand;
pub use explanation::{Explanation, PassedOver};
pub(crate) use layout::{Layout, Work};
pub(crate) use ledger::SharedLedger;
pub(crate) use plan::{PaddedCopies, Plan};
pub(crate) use replay::Batch;
pub(crate) use spoiled::Failure;
pub(crate) use state::Queue;
pub use state::Transfers;
