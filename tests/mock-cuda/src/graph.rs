//! Graphs of kernels and copies.

use crate::context::FIRST_CONTEXT;
use crate::driver::{Handle, current_gpu};
use crate::kernel::{Launch, RawLaunch, reserve_private_memory};
use crate::row_copy::RowCopy;

/// A node's handle is one more than its index.
#[derive(Default)]
pub struct Graph {
    nodes: Vec<(Node, Vec<Handle>)>,
}

#[derive(Clone)]
pub enum Node {
    Kernel(Launch),
    Copy(RowCopy),
}

api! { driver;
    fn cuGraphCreate(graph: &mut Handle, _flags: u32) {
        *graph = driver.graphs.add(Graph::default());
        Ok(())
    }

    fn cuGraphDestroy(graph: Handle) {
        driver.graphs.remove(graph);
        Ok(())
    }

    fn cuGraphAddKernelNode(
        node: &mut Handle,
        graph: Handle,
        dependencies: *const Handle,
        count: usize,
        params: &RawLaunch,
    ) {
        // SAFETY: the caller has a pointer for each parameter.
        let launch = unsafe { driver.copy_launch(params) }?;
        // SAFETY: the caller has that many dependencies.
        *node = unsafe { driver.graphs.get(graph).add(Node::Kernel(launch), dependencies, count) };
        Ok(())
    }

    fn cuGraphAddMemcpyNode(
        node: &mut Handle,
        graph: Handle,
        dependencies: *const Handle,
        count: usize,
        copy: &RowCopy,
        context: Handle,
    ) {
        if context != FIRST_CONTEXT + current_gpu() as Handle {
            misuse!("a copy is recorded for another context");
        }
        let copy = Node::Copy(copy.checked()?);
        // SAFETY: the caller has that many dependencies.
        *node = unsafe { driver.graphs.get(graph).add(copy, dependencies, count) };
        Ok(())
    }

    fn cuGraphInstantiateWithFlags(executable: &mut Handle, graph: Handle, _flags: u64) {
        let order = driver.graphs.get(graph).schedule();
        *executable = driver.executables.add(order);
        Ok(())
    }

    fn cuGraphExecDestroy(executable: Handle) {
        driver.executables.remove(executable);
        Ok(())
    }

    fn cuGraphLaunch(executable: Handle, stream: Handle) {
        reserve_private_memory()?;
        for node in driver.executables.get(executable).clone() {
            driver.submit(stream, move |driver| match node {
                Node::Kernel(launch) => driver.run(&launch),
                Node::Copy(copy) => copy.run(driver),
            });
        }
        Ok(())
    }
}

impl Graph {
    /// # Safety
    ///
    /// `dependencies` points to `count` handles.
    unsafe fn add(&mut self, node: Node, dependencies: *const Handle, count: usize) -> Handle {
        // SAFETY: the caller's promise.
        let after = (0..count).map(|index| unsafe { dependencies.add(index).read() });
        self.nodes.push((node, after.collect()));
        self.nodes.len()
    }

    /// Always takes the newest node that may run, so that a missing dependency shows.
    fn schedule(&self) -> Vec<Node> {
        let mut done: Vec<Handle> = Vec::new();
        while done.len() < self.nodes.len() {
            let is_ready = |node: &Handle| {
                let after = &self.nodes[node - 1].1;
                !done.contains(node) && after.iter().all(|earlier| done.contains(earlier))
            };
            match (1..=self.nodes.len()).rfind(is_ready) {
                Some(node) => done.push(node),
                None => misuse!("a node depends on one that is not in its graph"),
            }
        }
        done.into_iter()
            .map(|node| self.nodes[node - 1].0.clone())
            .collect()
    }
}
