//! Graphs of kernel nodes.

use crate::driver::Handle;
use crate::kernel::{Launch, RawLaunch, reserve_private_memory};

/// A node's handle is one more than its index.
#[derive(Default)]
pub struct Graph {
    nodes: Vec<(Launch, Vec<Handle>)>,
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
        let after = (0..count).map(|index| unsafe { dependencies.add(index).read() });
        let nodes = &mut driver.graphs.get(graph).nodes;
        nodes.push((launch, after.collect()));
        *node = nodes.len();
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
        let launches = driver.executables.get(executable).clone();
        driver.submit(stream, move |driver| launches.iter().for_each(|launch| driver.run(launch)));
        Ok(())
    }
}

impl Graph {
    /// Always takes the newest node that may run, so that a missing dependency shows.
    fn schedule(&self) -> Vec<Launch> {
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
