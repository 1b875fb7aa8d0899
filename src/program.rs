//! A kernel as the devices see it.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use warpforth_abi::{KernelInfo, Slot};

/// What a device loads and a launch is checked against.
#[derive(Debug)]
pub(crate) struct Program {
    /// Unique in the process. It is also the tag by which a fault report names its kernel.
    pub id: u64,
    pub ptx: Cow<'static, str>,
    #[cfg_attr(not(feature = "vulkan"), expect(dead_code))]
    pub spirv: Cow<'static, [u32]>,
    pub info: Arc<KernelInfo>,
    pub slots: Vec<Slot>,
    /// All the shared memory that a block uses.
    pub shared_bytes: u32,
}

impl Program {
    pub fn new(ptx: Cow<'static, str>, info: KernelInfo, spirv: Cow<'static, [u32]>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let ends = info.shared.iter().map(|array| array.offset + array.bytes);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            ptx,
            spirv,
            slots: info.signature.slots(),
            shared_bytes: ends.fold(info.dynamic_shared_bytes, u32::max),
            info: Arc::new(info),
        })
    }

    pub fn name(&self) -> &str {
        &self.info.signature.name
    }
}
