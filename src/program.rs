//! A kernel as the devices see it.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use warpforth_abi::{FaultKind, KernelInfo, Slot};
use warpforth_native::Entry;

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
    /// The shared memory that a block uses, less the arrays that are sized at launch.
    pub shared_bytes: u32,
    /// The same kernel as the native device runs it, with entries and guards of its own.
    pub native: Option<Arc<Program>>,
    /// The same kernel for sm_90a, likewise.
    pub hopper: Option<Arc<Program>>,
    /// For a native program, the code of each entry.
    pub machine_code: &'static [Entry],
    /// For a native program, the alignment that lets a host array be used where it is. A copy would
    /// pass each of the kernel's checks of alignment, so the array itself must.
    pub alignment_in_place: Option<usize>,
}

impl Program {
    pub fn new(ptx: Cow<'static, str>, mut info: KernelInfo, spirv: Cow<'static, [u32]>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let hopper = (info.hopper.take())
            .map(|version| Self::new(version.ptx.into(), version.info, Cow::Borrowed(&[])));
        let ends = info.shared.iter().map(|array| array.offset + array.bytes);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            ptx,
            spirv,
            slots: info.signature.slots(),
            shared_bytes: ends.fold(info.dynamic_shared_bytes, u32::max),
            info: Arc::new(info),
            native: None,
            hopper: hopper.map(Arc::new),
            machine_code: &[],
            alignment_in_place: None,
        }
    }

    /// Adds the native version, if there is one and this processor can run it.
    pub fn with_native(self, native: Option<(KernelInfo, &'static [Entry])>) -> Self {
        let program = |(info, machine_code)| {
            let bare = Self::new("".into(), info, Cow::Borrowed(&[]));
            let checked = bare.info.sites.iter().map(|site| match site.kind {
                FaultKind::Misaligned(alignment) => alignment as usize,
                _ => 1,
            });
            Arc::new(Self {
                machine_code,
                alignment_in_place: Some(checked.max().unwrap_or(1)),
                ..bare
            })
        };
        let native = native.filter(|_| warpforth_native::is_supported());
        Self {
            native: native.map(program),
            ..self
        }
    }

    /// Of all the shared memory that a block uses, what PTX is given by its launch.
    pub fn dynamic_shared_bytes(&self, all: u32) -> u32 {
        match self.info.signature.shared.is_empty() {
            true => self.info.dynamic_shared_bytes,
            false => all,
        }
    }

    pub fn is_native(&self) -> bool {
        !self.machine_code.is_empty()
    }

    pub fn name(&self) -> &str {
        &self.info.signature.name
    }
}
