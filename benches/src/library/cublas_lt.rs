//! cuBLASLt, whose matrices are column-major. So it is asked for Cᵀ = Bᵀ·Aᵀ: our B is its first
//! operand, and its bias, which has an element for each row, is ours for each column.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cudarc::cublas::sys::cublasOperation_t::CUBLAS_OP_T;
use cudarc::cublaslt::result as lt;
use cudarc::cublaslt::sys::cublasLtMatmulDescAttributes_t::{
    self as Attribute, CUBLASLT_MATMUL_DESC_BIAS_POINTER, CUBLASLT_MATMUL_DESC_EPILOGUE,
    CUBLASLT_MATMUL_DESC_TRANSA,
};
use cudarc::cublaslt::sys::cublasLtMatmulPreferenceAttributes_t::CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES;
use cudarc::cublaslt::sys::cudaDataType::{CUDA_R_8F_E4M3, CUDA_R_16BF, CUDA_R_16F, CUDA_R_32F};
use cudarc::cublaslt::sys::{self, cublasLtEpilogue_t::CUBLASLT_EPILOGUE_GELU_BIAS};
use cudarc::driver::{CudaStream, DevicePtr};
use warpforth::f16;

use super::Call;
use crate::case::Arrays;

/// What NVIDIA recommends for Hopper.
const WORKSPACE_BYTES: usize = 32 << 20;

/// A product of size `rows, cols, inner` that sums in f32. Each takes its pair's arrays in the
/// order given here.
#[derive(Clone, Copy, Debug)]
pub enum Matmul {
    /// `a, b, bias, c`. GELU(A·B + bias) in f16, where GELU is the form with tanh.
    Dense,
    /// `a, b, c`. This multiple of A·Bᵀ, from `f8e4m3` into bf16. Fast accumulation is off, as it
    /// is in the Forth kernel.
    F8(f32),
}

impl Matmul {
    /// Takes the algorithm that the library's heuristic puts first. The handle and the descriptors
    /// are never freed.
    pub(super) fn prepare(
        self,
        stream: &Arc<CudaStream>,
        size: &[usize],
        arrays: Vec<u64>,
        inputs: &Arrays,
    ) -> Result<Call> {
        // SAFETY: loading cuBLASLt runs only NVIDIA's initialisers.
        let is_present = unsafe { sys::is_culib_present() };
        ensure!(is_present, "libcublasLt is not on the library path");
        let handle = lt::create_handle()?;
        let operation =
            lt::create_matmul_desc(sys::cublasComputeType_t::CUBLAS_COMPUTE_32F, CUDA_R_32F)?;
        let (rows, cols, inner) = (size[0] as u64, size[1] as u64, size[2] as u64);
        let layout = |element, rows, cols| lt::create_matrix_layout(element, cols, rows, cols as _);

        let mut buffers = vec![stream.alloc_zeros::<u8>(WORKSPACE_BYTES)?];
        let (scale, a, b, c) = match self {
            Self::Dense => {
                // The library's bias has the result's type, where the kernel's is f32.
                let to_bytes = |&value| f16::from_f64(value).to_le_bytes();
                let bytes: Vec<u8> = inputs[2].iter().flat_map(to_bytes).collect();
                let bias = stream.clone_htod(&bytes)?;
                let (address, epilogue) = (bias.device_ptr(stream).0, CUBLASLT_EPILOGUE_GELU_BIAS);
                set(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, address)?;
                set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue)?;
                buffers.push(bias);
                let a = layout(CUDA_R_16F, rows, inner)?;
                let b = layout(CUDA_R_16F, inner, cols)?;
                (1.0, a, b, layout(CUDA_R_16F, rows, cols)?)
            }
            Self::F8(scale) => {
                // This is "TN", the only form that it has for 8-bit operands.
                set(operation, CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T)?;
                let a = layout(CUDA_R_8F_E4M3, rows, inner)?;
                let b = layout(CUDA_R_8F_E4M3, cols, inner)?;
                (scale, a, b, layout(CUDA_R_16BF, rows, cols)?)
            }
        };

        let preference = lt::create_matmul_pref()?;
        // SAFETY: every handle is live, and the attribute is a `u64`.
        let best = unsafe {
            lt::set_matmul_pref_attribute(
                preference,
                CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                ptr::from_ref(&(WORKSPACE_BYTES as u64)).cast(),
                size_of::<u64>(),
            )?;
            lt::get_matmul_algo_heuristic(handle, operation, b, a, c, c, preference)
        };
        let best = best.context("it offers no algorithm")?;

        let (stream, workspace) = (stream.clone(), buffers[0].device_ptr(stream).0);
        Ok(Box::new(move || {
            let array = |index: usize| arrays[index] as *mut c_void;
            let result = array(arrays.len() - 1);
            // SAFETY: the sizes and arrays are those of the pair that names this product, and the
            // closure owns the workspace and the bias.
            Ok(unsafe {
                lt::matmul(
                    handle,
                    operation,
                    ptr::from_ref::<f32>(&scale).cast(),
                    ptr::from_ref(&0.0_f32).cast(),
                    array(1),
                    b,
                    array(0),
                    a,
                    result,
                    c,
                    result,
                    c,
                    &best.algo,
                    workspace as *mut c_void,
                    buffers[0].len(),
                    stream.cu_stream().cast(),
                )
            }?)
        }))
    }
}

fn set<T>(operation: sys::cublasLtMatmulDesc_t, attribute: Attribute, value: T) -> Result<()> {
    let value = ptr::from_ref(&value).cast();
    // SAFETY: no descriptor is ever freed, and the library refuses a value of the wrong size.
    Ok(unsafe { lt::set_matmul_desc_attribute(operation, attribute, value, size_of::<T>()) }?)
}
