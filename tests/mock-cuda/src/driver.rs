//! The mock's state, and the frame around every exported function.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex};

use crate::graph::{Graph, Node};
use crate::kernel::Function;
use crate::memory::Allocation;
use crate::pool::Pool;
use crate::stream::{Event, Stream};

/// A `CUresult` other than success.
pub type Code = u32;
pub type Status = Result<(), Code>;

pub const INVALID_VALUE: Code = 1;
pub const OUT_OF_MEMORY: Code = 2;
pub const NO_DEVICE: Code = 100;
pub const INVALID_DEVICE: Code = 101;
pub const INVALID_PTX: Code = 218;
pub const UNSUPPORTED_PTX_VERSION: Code = 222;
pub const NOT_FOUND: Code = 500;
pub const NOT_READY: Code = 600;

/// Any of the driver's opaque pointers.
pub type Handle = usize;

/// Aborts, since an error code could be ignored, as it is in destructors.
macro_rules! misuse {
    ($($message:tt)*) => {{
        eprintln!("mock libcuda: {}", format_args!($($message)*));
        std::process::abort()
    }};
}

/// Exports functions of the driver's API. An out-parameter is an `&mut`, and is only assigned to.
/// Each body gets the state under the name before the semicolon.
macro_rules! api {
    ($driver:ident; $(fn $name:ident($($param:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($param: $type),*) -> $crate::driver::Code {
            $crate::driver::enter(stringify!($name), |#[allow(unused)] $driver| $body)
        }
    )*};
}

#[derive(Default)]
pub struct Driver {
    pub initialised: bool,
    /// How often each GPU's primary context is retained.
    pub retains: BTreeMap<i32, u32>,
    /// How often the host has waited for a stream or an event.
    pub host_waits: u64,
    /// How many copies between GPUs have gone through the host.
    pub staged_peer_copies: u64,
    /// By address.
    pub memory: Table<Allocation>,
    pub pools: Table<Pool>,
    pub streams: Table<Stream>,
    pub events: Table<Event>,
    pub modules: Table<warpforth_sim::Module>,
    pub functions: Table<Function>,
    pub graphs: Table<Graph>,
    pub executables: Table<Vec<Node>>,
}

pub fn enter(function: &str, body: impl FnOnce(&mut Driver) -> Status) -> Code {
    static DRIVER: LazyLock<Mutex<Driver>> = LazyLock::new(Mutex::default);
    let mut driver = DRIVER.lock().expect("a panic has already aborted");
    if !driver.initialised && !["cuInit", "cuGetErrorName", "cuGetErrorString"].contains(&function)
    {
        misuse!("{function} before cuInit");
    }
    body(&mut driver).err().unwrap_or(0)
}

/// The number in the variable `MOCK_CUDA_{name}`.
pub fn setting(name: &str, default: i32) -> i32 {
    let text = std::env::var(format!("MOCK_CUDA_{name}"));
    text.map_or(default, |text| text.parse().expect("a setting is a number"))
}

thread_local! {
    /// The GPU whose context is current.
    pub static CURRENT: Cell<Option<i32>> = const { Cell::new(None) };
}

pub fn current_gpu() -> i32 {
    CURRENT
        .get()
        .unwrap_or_else(|| misuse!("this thread has no current context"))
}

/// Live objects of one kind, each with the GPU that it belongs to.
pub struct Table<T> {
    entries: BTreeMap<Handle, (i32, T)>,
    next: Handle,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        let entries = BTreeMap::new();
        Self {
            entries,
            next: 0x1000,
        }
    }
}

impl<T> Table<T> {
    /// Adds an object of the current context, under a handle that is never used again.
    pub fn add(&mut self, object: T) -> Handle {
        self.next += 1;
        self.insert(self.next, object)
    }

    pub fn insert(&mut self, handle: Handle, object: T) -> Handle {
        self.entries.insert(handle, (current_gpu(), object));
        handle
    }

    pub fn contains(&self, handle: Handle) -> bool {
        self.entries.contains_key(&handle)
    }

    pub fn get(&mut self, handle: Handle) -> &mut T {
        let kind = std::any::type_name::<T>();
        match self.entries.get_mut(&handle) {
            Some((gpu, object)) if *gpu == current_gpu() => object,
            Some((gpu, _)) => misuse!("{kind} {handle:#x} belongs to the context of GPU {gpu}"),
            None => misuse!("{kind} {handle:#x} is not alive"),
        }
    }

    pub fn remove(&mut self, handle: Handle) -> T {
        self.get(handle);
        self.entries.remove(&handle).expect("`get` found it").1
    }

    /// Removes an object that belongs to its GPU and needs no current context.
    pub fn remove_anywhere(&mut self, handle: Handle) {
        if self.entries.remove(&handle).is_none() {
            misuse!("{} {handle:#x} is not alive", std::any::type_name::<T>());
        }
    }

    /// The objects of the current context.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Handle, &T)> {
        let here = self
            .entries
            .iter()
            .filter(|(_, (gpu, _))| *gpu == current_gpu());
        here.map(|(&handle, (_, object))| (handle, object))
    }
}
