//! Arrays on the device: OpenACC's data clauses, with ownership in place of reference counts.

mod allocation;
mod buffer;
mod mapped;
mod methods;
mod view;

pub(crate) use allocation::{Allocation, Contents, Span, allocate};
pub use buffer::Buffer;
pub use mapped::Mapped;
pub(crate) use methods::check_copy;
pub use view::{View, ViewMut};
