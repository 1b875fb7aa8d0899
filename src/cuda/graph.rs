//! A recording as a CUDA graph.
//!
//! The graph is built node by node. Capturing a stream would swallow the work of an application
//! that shares it, and would fail whenever another thread synchronized the context.

use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys;

use super::module::{Module, PrivateMemory};
use super::row_copy;
use super::stream::Stream;
use crate::backend::{Dispatch, Graph, Opaque, RowCopy, downcast};
use crate::error::{Doing, Result};

pub(super) struct CudaGraph {
    stream: Stream,
    graph: sys::CUgraph,
    last_node: Option<sys::CUgraphNode>,
    /// The most that any of its kernels has, and that kernel's name.
    private: (PrivateMemory, String),
    /// Null until the graph is finished.
    executable: sys::CUgraphExec,
}

// SAFETY: a graph may be used from any thread, by one at a time, which `&mut self` ensures.
unsafe impl Send for CudaGraph {}
// SAFETY: nothing can be done through a shared reference.
unsafe impl Sync for CudaGraph {}

impl CudaGraph {
    pub fn new(stream: &Stream) -> Result<Self> {
        stream.context.enter()?;
        let mut graph = ptr::null_mut();
        // SAFETY: the pointer is to a live handle.
        unsafe { sys::cuGraphCreate(&mut graph, 0) }
            .result()
            .doing("create a graph")?;
        Ok(Self {
            stream: stream.clone(),
            graph,
            last_node: None,
            private: Default::default(),
            executable: ptr::null_mut(),
        })
    }

    /// What the next node follows.
    fn dependencies(&self) -> (*const sys::CUgraphNode, usize) {
        (self.last_node.as_ref()).map_or((ptr::null(), 0), |last| (ptr::from_ref(last), 1))
    }

    fn check(&self, status: sys::CUresult, verb: &str) -> Result<()> {
        let (private, name) = &self.private;
        match status {
            sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY => status
                .result()
                .doing(format_args!("{verb} `{name}`{private}")),
            _ => status
                .result()
                .doing(format_args!("{verb} a graph of launches")),
        }
    }
}

impl Graph for CudaGraph {
    fn add(&mut self, module: &mut Opaque, dispatch: &Dispatch<'_>) -> Result<()> {
        self.stream.context.enter()?;
        let add_node = self.stream.context.driver.graph_add_kernel_node;
        let mut node = ptr::null_mut();
        let module = downcast::<Arc<Module>>(module);
        let private = module.private_memory(dispatch.entry);
        if private >= self.private.0 {
            self.private = (private, dispatch.program.name().to_owned());
        }
        let (after, count) = self.dependencies();
        module.with_params(dispatch, |params| {
            // SAFETY: `after` is a node of this graph, and the driver copies the parameters.
            unsafe { add_node(&mut node, self.graph, after, count, params) }
        })?;
        self.last_node = Some(node);
        Ok(())
    }

    fn add_copy(&mut self, copy: &RowCopy) -> Result<()> {
        self.stream.context.enter()?;
        // A graph may refuse managed memory as "unified", and a recording has no pinned arrays.
        let copy = row_copy::describe(copy, sys::CUmemorytype::CU_MEMORYTYPE_DEVICE);
        let context = self.stream.context.cudarc.cu_ctx();
        let (mut node, (after, count)) = (ptr::null_mut(), self.dependencies());
        // SAFETY: as in `add`.
        unsafe { sys::cuGraphAddMemcpyNode(&mut node, self.graph, after, count, &copy, context) }
            .result()
            .doing("record a copy of an array's rows")?;
        self.last_node = Some(node);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.stream.context.enter()?;
        let mut executable = ptr::null_mut();
        // SAFETY: the graph is alive.
        let status = unsafe { sys::cuGraphInstantiateWithFlags(&mut executable, self.graph, 0) };
        self.check(status, "record")?;
        self.executable = executable;
        Ok(())
    }

    fn launch(&mut self) -> Result<()> {
        self.stream.submit(|stream| {
            // SAFETY: the recording keeps the kernels loaded and their memory allocated.
            self.check(
                unsafe { sys::cuGraphLaunch(self.executable, stream) },
                "replay",
            )
        })
    }
}

impl Drop for CudaGraph {
    fn drop(&mut self) {
        if self.stream.context.enter().is_err() {
            return;
        }
        if !self.executable.is_null() {
            // SAFETY: the driver puts this off until a replay that is in flight has ended.
            let _ = unsafe { sys::cuGraphExecDestroy(self.executable) };
        }
        // SAFETY: nothing uses the graph any more.
        let _ = unsafe { sys::cuGraphDestroy(self.graph) };
    }
}
