//! What Vulkan leaves undefined or lacks, and the back end or the runtime makes up for.

mod arithmetic;
mod drivers;
mod faults;
mod fences;
mod limits;
mod memory;
mod predication;
#[cfg(feature = "vulkan")]
mod queue;

use crate::support::Suite;

pub fn register(suite: &mut Suite) {
    arithmetic::register(suite);
    drivers::register(suite);
    faults::register(suite);
    fences::register(suite);
    limits::register(suite);
    predication::register(suite);
    memory::register(suite);
    #[cfg(feature = "vulkan")]
    queue::register(suite);
}
