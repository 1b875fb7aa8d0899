//! A recording as a CUDA graph.
//!
//! The graph is built node by node. Capturing a stream would swallow the work of an application
//! that shares it, and would fail whenever another thread synchronized the context.

use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys;

use super::module::Module;
use super::stream::Stream;
use crate::backend::{Dispatch, Graph, Opaque, downcast};
use crate::error::{Doing, Result};

pub(super) struct CudaGraph {
    stream: Stream,
    graph: sys::CUgraph,
    last_node: Option<sys::CUgraphNode>,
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
            executable: ptr::null_mut(),
        })
    }
}

impl Graph for CudaGraph {
    fn add(&mut self, module: &mut Opaque, dispatch: &Dispatch<'_>) -> Result<()> {
        self.stream.context.enter()?;
        let (after, count) = match &self.last_node {
            Some(last) => (ptr::from_ref(last), 1),
            None => (ptr::null(), 0),
        };
        let add_node = self.stream.context.driver.graph_add_kernel_node;
        let mut node = ptr::null_mut();
        downcast::<Arc<Module>>(module).with_params(dispatch, |params| {
            // SAFETY: `after` is a node of this graph, and the driver copies the parameters.
            unsafe { add_node(&mut node, self.graph, after, count, params) }
        })?;
        self.last_node = Some(node);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.stream.context.enter()?;
        let mut executable = ptr::null_mut();
        // SAFETY: the graph is alive.
        let status = unsafe { sys::cuGraphInstantiateWithFlags(&mut executable, self.graph, 0) };
        status.result().doing("instantiate a graph")?;
        self.executable = executable;
        Ok(())
    }

    fn launch(&mut self) -> Result<()> {
        // SAFETY: the recording keeps the kernels loaded and their memory allocated.
        self.stream.call("replay a recording", |stream| unsafe {
            sys::cuGraphLaunch(self.executable, stream)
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
