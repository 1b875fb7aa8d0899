//! The vendor's code that pairs are measured against. All of it is loaded at run time.

mod call;
mod cub;
mod cublas;
mod cublas_lt;

use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use cudarc::driver::CudaStream;

pub use cub::build_cub;
pub use cublas::Routine;
pub use cublas_lt::Matmul;

use crate::case::Arrays;
use crate::{root, toolkit};
use call::Call;

/// A library, and which of its routines does a pair's job.
#[derive(Clone, Copy, Debug)]
pub enum Library {
    /// Run in this process, on the pair's arrays.
    Cublas(Routine),
    /// Likewise.
    CublasLt(Matmul),
    /// A function of `libraries/cub.cu`, run in this process on the pair's arrays.
    Cub(&'static str),
    /// An operation of `libraries/pytorch.py`, which checks and times it on data of its own.
    PyTorch(&'static str),
    /// One of those for which PyTorch may use only cuDNN.
    Cudnn(&'static str),
}

impl Library {
    /// What reports call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cublas(_) => "cuBLAS",
            Self::CublasLt(_) => "cuBLASLt",
            Self::Cub(_) => "CUB",
            Self::PyTorch(_) => "PyTorch",
            Self::Cudnn(_) => "cuDNN",
        }
    }

    /// Binds the routine to the `arrays` of its pair's case of this `size`, which must outlive the
    /// call and will hold `inputs`. `None` if it does not run in this process.
    pub(crate) fn prepare(
        self,
        stream: &Arc<CudaStream>,
        target: u32,
        size: &[usize],
        arrays: Vec<u64>,
        inputs: &Arrays,
    ) -> Result<Option<Call>> {
        match self {
            Self::Cublas(routine) => routine.prepare(stream, size, arrays).map(Some),
            Self::CublasLt(matmul) => matmul.prepare(stream, size, arrays, inputs).map(Some),
            Self::Cub(symbol) => cub::prepare(symbol, stream, target, size[0], arrays).map(Some),
            Self::PyTorch(_) | Self::Cudnn(_) => Ok(None),
        }
    }
}

/// PyTorch's time for an operation, in µs.
pub(crate) fn time_pytorch(operation: &str, size: &[usize]) -> Result<f64> {
    let mut python = Command::new("python3");
    python
        .arg(root().join("libraries/pytorch.py"))
        .arg(operation);
    let output = toolkit::run(python.args(size.iter().map(usize::to_string)))?;
    let time = output.lines().next().and_then(|line| line.parse().ok());
    time.with_context(|| format!("expected a time, not {output:?}"))
}
