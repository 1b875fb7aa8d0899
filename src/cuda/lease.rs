//! Orders a launch with whatever else uses its cudarc arguments.
//!
//! cudarc's events are not enough for that. It uses none while it knows of only one stream, and a
//! slice has one event for all its readers, so a second reader hides the first from the next write
//! or free. So the slice's own stream is joined with the device's, before the launch and after it.

use std::fmt;
use std::sync::Arc;

use cudarc::driver::{CudaStream, SyncOnDrop};

use crate::error::{Doing, Result, invalid};

/// A cudarc slice or view that is an argument.
pub(crate) struct Foreign<'a> {
    /// Known once the slice is leased, which takes it.
    pub address: u64,
    pub bytes: usize,
    pub writable: bool,
    pub slice: Option<Borrowed<'a>>,
}

#[cfg_attr(not(feature = "cudarc-0-19"), expect(dead_code))]
pub(crate) enum Borrowed<'a> {
    Shared(&'a (dyn Slice + Sync)),
    Exclusive(&'a mut (dyn SliceMut + Send)),
}

/// cudarc's `DevicePtr`, without the element type.
pub(crate) trait Slice {
    /// The stream on which the slice is allocated and freed.
    fn home(&self) -> &Arc<CudaStream>;

    fn read_on<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>);
}

/// cudarc's `DevicePtrMut`, without the element type.
pub(crate) trait SliceMut: Slice {
    fn write_on<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>);
}

/// The use of one slice on the device's stream. It is dropped once the launch is queued.
pub(crate) struct Lease<'a> {
    /// Records the slice's event when it is dropped.
    guard: SyncOnDrop<'a>,
    stream: &'a CudaStream,
    home: Arc<CudaStream>,
}

impl<'a> Lease<'a> {
    /// Makes `stream`, that of `device`, wait for earlier uses of the slice, and gives its address.
    pub fn new<'arg: 'a>(
        slice: Borrowed<'arg>,
        name: &str,
        stream: Option<&'a Arc<CudaStream>>,
        device: &dyn fmt::Display,
    ) -> Result<(u64, Self)> {
        let home = match &slice {
            Borrowed::Shared(slice) => slice.home().clone(),
            Borrowed::Exclusive(slice) => slice.home().clone(),
        };
        let stream = stream.filter(|ours| ours.context() == home.context());
        let Some(stream) = stream else {
            let gpu = home.context().ordinal();
            return Err(invalid!(
                "`{name}` belongs to another device: a CUDA context of GPU {gpu}, not {device}"
            ));
        };
        if *stream != home {
            stream
                .join(&home)
                .doing(format_args!("wait for the stream of `{name}`"))?;
        }
        let (address, guard) = match slice {
            Borrowed::Shared(slice) => slice.read_on(stream),
            Borrowed::Exclusive(slice) => slice.write_on(stream),
        };
        // cudarc keeps the failure of a wait for later, but the launch must not go on without it.
        stream
            .context()
            .check_err()
            .doing(format_args!("wait for `{name}`"))?;
        Ok((
            address,
            Self {
                guard,
                stream,
                home,
            },
        ))
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let context = self.stream.context();
        // The guard asks only our context object whether events are in use, which may be another
        // object than the slice's.
        if let SyncOnDrop::Record(Some((event, _))) = &self.guard
            && tracks_events(&self.home)
            && !tracks_events(self.stream)
        {
            context.record_err(event.record(self.stream));
        }
        if *self.stream != *self.home {
            context.record_err(self.home.join(self.stream));
        }
    }
}

fn tracks_events(stream: &CudaStream) -> bool {
    stream.context().is_managing_stream_synchronization()
}

impl fmt::Debug for Foreign<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a cudarc slice of {} bytes", self.bytes)
    }
}
