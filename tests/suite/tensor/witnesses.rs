//! Triton's kernels on a real card, which confirms the reading that the interpreter is held to.

#[path = "../../../warpforth-sim/tests/witnesses/witness.rs"]
mod witness;

use std::ffi::{CString, c_void};
use std::path::PathBuf;
use std::ptr::{null_mut, without_provenance_mut};

use serde_json::Value;
use warpforth::Device;
use warpforth::cudarc_0_19::driver::sys::CUjit_option::{
    CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
};
use warpforth::cudarc_0_19::driver::sys::{self, CUfunction_attribute, CUresult};
use warpforth::cudarc_0_19::driver::{DevicePtr, result};

use crate::support::{Outcome, Suite};
use witness::{Witness, names, numbers};

pub fn register(suite: &mut Suite) {
    suite.on_device_if("cuda", "tensor::witnesses", true, |device: &Device| {
        let names = names(&folder());
        assert!(!names.is_empty());
        names.iter().try_for_each(|name| run(device, name))
    });
    // The interpreter's own tests run them all. This one tries the launcher.
    suite.on_mock_device_with(
        "tensor::witnesses",
        &[("MOCK_CUDA_PTX", "86")],
        |device: &Device| run(device, "gemm_mn_32"),
    );
}

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("warpforth-sim/tests/witnesses")
}

fn run(device: &Device, name: &str) -> Outcome {
    let witness = Witness::read(&folder(), name);
    let stream = device.stream_0_19().expect("it is a CUDA device");
    stream.context().bind_to_thread()?;
    let inputs = witness.inputs();
    let arrays = inputs.iter().map(|bytes| stream.clone_htod(bytes));
    let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
    let addresses = Vec::from_iter(arrays.iter().map(|array| array.device_ptr(stream).0));
    let mut params = witness.params(&addresses, encode_map);
    let mut params = Vec::from_iter(params.iter_mut().map(|it| it.as_mut_ptr().cast::<c_void>()));
    let ptx = CString::new(witness.ptx.as_str())?;
    let entry = CString::new(witness.json["entry"].as_str().unwrap())?;
    let (grid, block) = (witness.axes("grid").into(), witness.axes("block").into());
    let shared = witness.shared_bytes();
    // SAFETY: the JSON describes the entry's parameters, and a launch that stays in its arrays.
    unsafe {
        let (mut module, image) = (null_mut(), ptx.as_ptr().cast());
        let mut log = [0_u8; 4096];
        let mut keys = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), without_provenance_mut(log.len())];
        let status = sys::cuModuleLoadDataEx(
            &mut module,
            image,
            2,
            keys.as_mut_ptr(),
            values.as_mut_ptr(),
        );
        let log = String::from_utf8_lossy(&log).replace('\0', "");
        status
            .result()
            .map_err(|error| format!("{name}: {error}: {log}"))?;
        let function = result::module::get_function(module, entry)?;
        let most = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        result::function::set_function_attribute(function, most, shared as i32)?;
        result::launch_kernel(
            function,
            grid,
            block,
            shared,
            stream.cu_stream(),
            &mut params,
        )?;
        stream.synchronize()?;
        result::module::unload(module)?;
    }
    let results = arrays.iter().map(|array| stream.clone_dtoh(array));
    let results = results.collect::<Result<Vec<_>, _>>()?;
    assert_eq!(witness.errors(&results), 0, "{name} has wrong elements");
    Ok(())
}

/// `CUtensorMap`
#[repr(C, align(128))]
struct Encoded([u64; 16]);

#[rustfmt::skip]
type Encode = unsafe extern "C" fn(
    *mut Encoded, u32, u32, u64, *const u64, *const u64, *const u32, *const u32, u32, u32, u32, u32,
) -> CUresult;

/// `CUtensorMapDataType` and `CUtensorMapSwizzle`, in order.
const TYPES: &str = "UINT8 UINT16 UINT32 INT32 UINT64 INT64 FLOAT16 FLOAT32 FLOAT64 BFLOAT16";
const SWIZZLES: [u64; 4] = [0, 32, 64, 128];

fn encode_map(map: &Value, address: u64) -> [u64; 16] {
    let data_type = TYPES.split(' ').position(|it| map["data_type"] == it);
    let swizzle = SWIZZLES.iter().position(|&it| map["swizzle_bytes"] == it);
    let (sizes, strides) = (numbers(&map["global_dim"]), numbers(&map["global_strides"]));
    let sides = Vec::from_iter(numbers(&map["box_dim"]).into_iter().map(|side| side as u32));
    let mut encoded = Encoded([0; 16]);
    // SAFETY: that is the function's type in cuda.h, and each list has an item for each dimension.
    let status = unsafe {
        let encode = sys::culib().get::<Encode>(b"cuTensorMapEncodeTiled\0");
        encode.unwrap()(
            &mut encoded,
            data_type.unwrap() as u32,
            sizes.len() as u32,
            address,
            sizes.as_ptr(),
            strides.as_ptr(),
            sides.as_ptr(),
            [1; 5].as_ptr(),
            0,
            swizzle.unwrap() as u32,
            0,
            0,
        )
    };
    status.result().unwrap();
    encoded.0
}
