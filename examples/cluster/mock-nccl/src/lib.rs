//! A stand-in for the parts of NCCL that the example calls, for ranks on one machine.
//!
//! It holds its caller to NCCL's user guide, and gives `ncclInvalidUsage` with a message otherwise:
//!
//! - Every rank joins with the one unique id, a rank of its own, and a GPU of its own that is current.
//! - Each send meets a receive of the same count and type, and blocks until it does.
//! - A group's calls progress together, and not before the group ends.
//! - Every rank makes the same all-reduce.
//! - Buffers are used in the order of the stream that is given.
//!
//! Messages are files in the folder `MOCK_NCCL_FOLDER`. Elements are f32, and the reduction is `max`.

#![allow(non_snake_case)]

mod gpu;
mod post;

use std::cell::RefCell;
use std::error::Error;

use cudarc::driver::sys::CUstream;
use cudarc::nccl::sys::{ncclDataType_t, ncclRedOp_t, ncclResult_t, ncclUniqueId};

use gpu::Array;
use post::Post;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// A communicator.
type Comm = Post;

/// A send or a receive that waits for its group's end.
struct Transfer {
    comm: &'static Comm,
    array: Array,
    peer: i32,
    is_send: bool,
}

thread_local! {
    static GROUP: RefCell<Option<Vec<Transfer>>> = const { RefCell::new(None) };
}

fn status(call: impl FnOnce() -> Outcome) -> ncclResult_t {
    match call() {
        Ok(()) => ncclResult_t::ncclSuccess,
        Err(why) => {
            eprintln!("mock NCCL: {why}");
            ncclResult_t::ncclInvalidUsage
        }
    }
}

fn require(holds: bool, otherwise: &str) -> Outcome {
    holds.then_some(()).ok_or_else(|| otherwise.into())
}

#[unsafe(no_mangle)]
extern "C" fn ncclGetUniqueId(id: &mut ncclUniqueId) -> ncclResult_t {
    let process = std::process::id().to_le_bytes();
    id.internal = std::array::from_fn(|at| process[at % 4] as _);
    ncclResult_t::ncclSuccess
}

#[unsafe(no_mangle)]
extern "C" fn ncclCommInitRank(
    comm: &mut *mut Comm,
    ranks: i32,
    id: ncclUniqueId,
    rank: i32,
) -> ncclResult_t {
    status(|| {
        let (post, gpu) = (Post::new(rank, ranks)?, gpu::current()?);
        let id = id.internal.map(|byte| byte as u8);
        let are_alike = post.all_gather(&id)?.iter().all(|theirs| *theirs == id);
        require(
            are_alike && id != [0; 128],
            "the ranks lack a common unique id",
        )?;
        let gpus = post.all_gather(&[gpu as u8])?;
        let sharers = gpus.iter().filter(|theirs| **theirs == [gpu as u8]).count();
        require(sharers == 1, "two ranks have the same GPU")?;
        *comm = Box::into_raw(Box::new(post));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn ncclCommAbort(_comm: Box<Comm>) -> ncclResult_t {
    status(|| require(GROUP.with_borrow(Option::is_none), "a group is still open"))
}

#[unsafe(no_mangle)]
extern "C" fn ncclGroupStart() -> ncclResult_t {
    status(|| {
        require(
            GROUP.replace(Some(Vec::new())).is_none(),
            "the mock nests no groups",
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn ncclGroupEnd() -> ncclResult_t {
    status(|| complete(&GROUP.take().ok_or("no group is open")?))
}

#[unsafe(no_mangle)]
extern "C" fn ncclSend(
    from: u64,
    count: usize,
    ty: ncclDataType_t,
    peer: i32,
    comm: &'static Comm,
    stream: CUstream,
) -> ncclResult_t {
    status(|| {
        let (array, is_send) = (Array::new(from, count, ty, stream)?, true);
        start(Transfer {
            comm,
            array,
            peer,
            is_send,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn ncclRecv(
    to: u64,
    count: usize,
    ty: ncclDataType_t,
    peer: i32,
    comm: &'static Comm,
    stream: CUstream,
) -> ncclResult_t {
    status(|| {
        let (array, is_send) = (Array::new(to, count, ty, stream)?, false);
        start(Transfer {
            comm,
            array,
            peer,
            is_send,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn ncclAllReduce(
    from: u64,
    to: u64,
    count: usize,
    ty: ncclDataType_t,
    op: ncclRedOp_t,
    comm: &Comm,
    stream: CUstream,
) -> ncclResult_t {
    status(|| {
        require(op == ncclRedOp_t::ncclMax, "the mock reduces only by `max`")?;
        let array = |address| Array::new(address, count, ty, stream);
        let mut greatest = array(from)?.read()?;
        for theirs in comm.all_gather(&greatest)? {
            require(theirs.len() == greatest.len(), "the ranks' counts differ")?;
            for (ours, theirs) in greatest
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(theirs.as_chunks().0)
            {
                *ours = f32::from_ne_bytes(*ours)
                    .max(f32::from_ne_bytes(*theirs))
                    .to_ne_bytes();
            }
        }
        array(to)?.write(&greatest)
    })
}

fn start(transfer: Transfer) -> Outcome {
    GROUP.with_borrow_mut(|group| match group {
        Some(group) => {
            group.push(transfer);
            Ok(())
        }
        None => complete(&[transfer]),
    })
}

fn complete(transfers: &[Transfer]) -> Outcome {
    let sends = || transfers.iter().filter(|transfer| transfer.is_send);
    for send in sends() {
        send.comm.send(send.peer, &send.array.read()?)?;
    }
    for receive in transfers.iter().filter(|transfer| !transfer.is_send) {
        receive.array.write(&receive.comm.receive(receive.peer)?)?;
    }
    sends().try_for_each(|send| send.comm.wait_until_received(send.peer))
}
