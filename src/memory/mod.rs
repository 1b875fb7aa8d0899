//! Arrays on the device: OpenACC's data clauses, with ownership in place of reference counts.

mod allocation;
mod buffer;
#[cfg(feature = "cudarc-0-19")]
mod loan;
mod mapped;
mod methods;
mod peer;
mod pinned;
mod view;

pub(crate) use allocation::{Allocation, Contents, Span, allocate};
pub use buffer::Buffer;
#[cfg(feature = "cudarc-0-19")]
pub use loan::{Loan, LoanMut};
pub use mapped::Mapped;
pub(crate) use methods::check_copy;
pub use pinned::Pinned;
pub use view::{View, ViewMut};
