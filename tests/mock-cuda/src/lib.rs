//! A mock `libcuda`, which runs kernels in the PTX interpreter.
//!
//! It is harsher than the real driver. Misuse aborts the process: a missing or wrong context, a
//! dead handle, a copy or an access outside live memory, a bad free, or anything left when a context
//! is released. New memory holds garbage. Queued work runs as late as the manual allows, so a
//! missing wait gives a wrong result every time.
//!
//! | Variable | Default | Sets |
//! |---|---|---|
//! | `MOCK_CUDA_GPUS` | 2 | The number of GPUs |
//! | `MOCK_CUDA_TARGET` | 90 | Their compute capability; `MOCK_CUDA_TARGET_0` sets the first one's |
//! | `MOCK_CUDA_LINKED` | 1 | Whether each can reach the others' memory |
//! | `MOCK_CUDA_POOLS` | 1 | Whether they allocate in stream order; at 2, no further pool can be made |
//! | `MOCK_CUDA_BLOCKS` | 8 | How many blocks of any kernel fit each of their 3 multiprocessors |
//! | `MOCK_CUDA_PRIVATE` | 0 | The bytes of private memory that a thread of any kernel has |
//! | `MOCK_CUDA_PTX` | 84 | The latest PTX version that is accepted |
//! | `MOCK_CUDA_INIT` | 0 | What `cuInit` returns |

#![allow(non_snake_case)]

#[macro_use]
mod driver;

mod context;
mod graph;
mod kernel;
mod memory;
mod pool;
mod row_copy;
mod stream;
mod tensor_map;
