//! How the ranks exchange data: by NCCL from GPU to GPU, or by MPI through the hosts.

use std::fmt;

use anyhow::{Context, Error, Result, anyhow, ensure};
use cudarc::nccl::result::NcclError;
use cudarc::nccl::{Comm, Id, ReduceOp, group_end, group_start};
use mpi::collective::SystemOperation;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};
use warpforth::{Buffer, Device};

use crate::slab::Edge;

pub enum Link<'a> {
    Mpi(&'a SimpleCommunicator),
    Nccl(Comm),
}

impl<'a> Link<'a> {
    /// NCCL if every rank's device is a CUDA GPU. Every rank must call it.
    pub fn new(world: &'a SimpleCommunicator, device: &Device) -> Result<Self> {
        let (stream, mut gpus) = (device.stream_0_19(), 0);
        world.all_reduce_into(
            &i32::from(stream.is_some()),
            &mut gpus,
            SystemOperation::sum(),
        );
        let Some(stream) = stream.filter(|_| gpus == world.size()) else {
            return Ok(Self::Mpi(world));
        };
        // SAFETY: NCCL is made to be loaded at run time. cudarc would panic without it.
        let is_installed = unsafe { cudarc::nccl::sys::is_culib_present() };
        ensure!(is_installed, "the NCCL library was not found");

        let mut id = match world.rank() {
            0 => *Id::new().map_err(failure)?.internal(),
            _ => [0; 128],
        };
        world.process_at_rank(0).broadcast_into(&mut id[..]);
        // A communicator belongs to the GPU that is current when it is made.
        stream.context().bind_to_thread()?;
        let (rank, ranks) = (world.rank() as usize, world.size() as usize);
        let comm = Comm::from_rank(stream.clone(), rank, ranks, Id::uninit(id)).map_err(failure);
        Ok(Self::Nccl(comm.context(
            "cannot start NCCL, which needs a GPU for each rank",
        )?))
    }

    /// Sends each edge row to its neighbour, and fills each halo.
    pub fn swap(&self, edges: Vec<Edge>) -> Result<()> {
        match self {
            Self::Mpi(world) => swap_through_hosts(world, edges),
            Self::Nccl(comm) => swap_between_gpus(comm, edges),
        }
    }

    /// The greatest of the ranks' numbers.
    pub fn greatest(&self, number: &mut Buffer<f32>) -> Result<f32> {
        match self {
            Self::Mpi(world) => {
                let mut greatest = 0.0;
                world.all_reduce_into(&number.to_vec()?[0], &mut greatest, SystemOperation::max());
                Ok(greatest)
            }
            Self::Nccl(comm) => {
                comm.all_reduce_in_place(&mut number.lend_mut_0_19()?.view_mut(), &ReduceOp::Max)
                    .map_err(failure)?;
                Ok(number.to_vec()?[0])
            }
        }
    }
}

/// Even ranks start with their lower neighbour and odd ones with their upper, so no chain of waits forms.
fn swap_through_hosts(world: &SimpleCommunicator, mut edges: Vec<Edge>) -> Result<()> {
    if world.rank() % 2 == 0 {
        edges.reverse();
    }
    for Edge {
        peer,
        row,
        mut halo,
    } in edges
    {
        let (peer, mut theirs) = (world.process_at_rank(peer), vec![0.0; halo.len()]);
        send_receive_into(&row.to_vec()?[..], &peer, &mut theirs[..], &peer);
        halo.copy_from(&theirs)?;
    }
    Ok(())
}

/// It is all enqueued on the device's own stream, so the host does not wait.
fn swap_between_gpus(comm: &Comm, mut edges: Vec<Edge>) -> Result<()> {
    // NCCL enqueues a group's calls only at its end, so the loans last until then.
    let mut loans = Vec::new();
    for Edge { peer, row, halo } in &mut edges {
        loans.push((*peer, row.lend_0_19()?, halo.lend_mut_0_19()?));
    }
    // Outside a group, each rank's send would wait for ever for its neighbour's receive.
    group_start().map_err(failure)?;
    for (peer, row, halo) in &mut loans {
        comm.send(&row.view(), *peer).map_err(failure)?;
        comm.recv(&mut halo.view_mut(), *peer).map_err(failure)?;
    }
    group_end().map_err(failure)?;
    Ok(())
}

fn failure(NcclError(code): NcclError) -> Error {
    anyhow!("NCCL gave {code:?}")
}

impl fmt::Display for Link<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mpi(_) => "MPI",
            Self::Nccl(_) => "NCCL",
        })
    }
}
