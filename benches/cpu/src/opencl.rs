//! PoCL, through the OpenCL loader.

use std::ffi::{CString, c_char, c_void};
use std::marker::PhantomData;
use std::path::Path;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, ensure};
use libloading::Library;

use crate::problem::{Contestant, Number, Problem, Scalar, widen};

type Handle = *mut c_void;

const PLATFORM_NAME: u32 = 0x0902;
const DEVICE_TYPE_CPU: u64 = 1 << 1;
const MEM_COPY_HOST_PTR: u64 = 1 << 5;

macro_rules! functions {
    ($($name:ident($($argument:ty),*) -> $result:ty;)*) => {
        #[expect(non_snake_case)]
        struct Api {
            $($name: unsafe extern "system" fn($($argument),*) -> $result,)*
        }

        impl Api {
            /// The library is never unloaded, since PoCL's threads outlive its context.
            fn load(path: &Path) -> Result<Self> {
                // SAFETY: this is an OpenCL loader, and the signatures are those of `CL/cl.h`.
                unsafe {
                    let library = Box::leak(Box::new(Library::new(path)?));
                    Ok(Self { $($name: *library.get(stringify!($name))?,)* })
                }
            }
        }
    };
}

functions! {
    clGetPlatformIDs(u32, *mut Handle, &mut u32) -> i32;
    clGetPlatformInfo(Handle, u32, usize, *mut u8, *mut usize) -> i32;
    clGetDeviceIDs(Handle, u64, u32, &mut Handle, *mut u32) -> i32;
    clCreateContext(*const isize, u32, &Handle, Handle, Handle, &mut i32) -> Handle;
    clCreateCommandQueue(Handle, Handle, u64, &mut i32) -> Handle;
    clCreateProgramWithSource(Handle, u32, &*const u8, &usize, &mut i32) -> Handle;
    clBuildProgram(Handle, u32, &Handle, *const c_char, Handle, Handle) -> i32;
    clCreateKernel(Handle, *const c_char, &mut i32) -> Handle;
    clCreateBuffer(Handle, u64, usize, *const c_void, &mut i32) -> Handle;
    clReleaseMemObject(Handle) -> i32;
    clSetKernelArg(Handle, u32, usize, *const c_void) -> i32;
    clEnqueueNDRangeKernel(
        Handle, Handle, u32, *const usize, &[usize; 2], &[usize; 2], u32, Handle, Handle
    ) -> i32;
    clEnqueueReadBuffer(Handle, Handle, u32, usize, usize, *mut c_void, u32, Handle, Handle) -> i32;
    clFinish(Handle) -> i32;
}

/// Calls a function that returns a status.
macro_rules! call {
    ($api:expr, $name:ident($($argument:expr),*)) => {
        check(stringify!($name), ($api.$name)($($argument),*))?
    };
}

/// Calls a function that returns a handle, and a status through its last argument.
macro_rules! create {
    ($api:expr, $name:ident($($argument:expr),*)) => {{
        let mut status = 0;
        let handle = ($api.$name)($($argument,)* &mut status);
        check(stringify!($name), status)?;
        handle
    }};
}

fn check(function: &str, status: i32) -> Result<()> {
    ensure!(status == 0, "{function} failed with {status}");
    Ok(())
}

/// PoCL's CPU device, with the ten kernels built for it.
pub struct Pocl {
    api: Api,
    context: Handle,
    queue: Handle,
    program: Handle,
    method: &'static str,
}

impl Pocl {
    /// `method` is one of PoCL's ways to turn a work-group into loops.
    pub fn open(loader: &Path, method: &'static str) -> Result<Self> {
        const SOURCE: &str = include_str!("../peers/kernels.cl");
        choose_method(method);
        let api = Api::load(loader)?;
        let platform = find_platform(&api)?.context("OpenCL has no platform of PoCL's")?;
        let (mut device, none) = (null_mut(), null_mut());
        // SAFETY: each handle comes from an earlier call, and each count is that of its array.
        unsafe {
            call!(
                api,
                clGetDeviceIDs(platform, DEVICE_TYPE_CPU, 1, &mut device, null_mut())
            );
            let context = create!(api, clCreateContext(null(), 1, &device, none, none));
            let queue = create!(api, clCreateCommandQueue(context, device, 0));
            let (text, len) = (SOURCE.as_ptr(), SOURCE.len());
            let program = create!(api, clCreateProgramWithSource(context, 1, &text, &len));
            call!(api, clBuildProgram(program, 1, &device, null(), none, none));
            Ok(Self {
                api,
                context,
                queue,
                program,
                method,
            })
        }
    }

    /// PoCL finishes compiling in the first run, which must come before another `prepare`.
    pub fn prepare<I: Number, O: Number>(&self, problem: &Problem<I, O>) -> Result<Call<'_, O>> {
        choose_method(self.method);
        let name = CString::new(problem.name)?;
        let mut call = Call {
            pocl: self,
            // SAFETY: the program is built, and the name ends in a NUL.
            kernel: unsafe { create!(self.api, clCreateKernel(self.program, name.as_ptr())) },
            arguments: 0,
            buffers: Vec::new(),
            threads: [0, 1].map(|axis| problem.grid[axis] * problem.block[axis]),
            block: problem.block,
            output_len: problem.output.len(),
            output: PhantomData,
        };
        for scalar in &problem.scalars {
            match *scalar {
                Scalar::Size(size) => call.push(size as i32),
                Scalar::F32(number) => call.push(number),
                Scalar::F64(number) => call.push(number),
            }?;
        }
        for input in &problem.inputs {
            call.push_array(input)?;
        }
        call.push_array(&problem.output)?;
        Ok(call)
    }
}

fn choose_method(method: &str) {
    // SAFETY: the only other threads are those of the devices, which sleep between launches.
    unsafe { std::env::set_var("POCL_WORK_GROUP_METHOD", method) };
}

fn find_platform(api: &Api) -> Result<Option<Handle>> {
    let (mut platforms, mut count) = ([null_mut(); 16], 0);
    // SAFETY: the array has room for 16.
    unsafe {
        call!(
            api,
            clGetPlatformIDs(16, platforms.as_mut_ptr(), &mut count)
        )
    };
    for platform in platforms.into_iter().take(count as usize) {
        let mut name = [0; 256];
        let text = name.as_mut_ptr();
        // SAFETY: the platform is the loader's, and the name has room for 256.
        unsafe {
            call!(
                api,
                clGetPlatformInfo(platform, PLATFORM_NAME, 256, text, null_mut())
            )
        };
        if name.starts_with(b"Portable Computing Language") {
            return Ok(Some(platform));
        }
    }
    Ok(None)
}

/// An OpenCL kernel with its arguments.
pub struct Call<'a, O> {
    pocl: &'a Pocl,
    kernel: Handle,
    arguments: u32,
    /// The inputs, and then the output.
    buffers: Vec<Handle>,
    threads: [usize; 2],
    block: [usize; 2],
    output_len: usize,
    output: PhantomData<O>,
}

impl<O> Call<'_, O> {
    fn push<T>(&mut self, value: T) -> Result<()> {
        let (api, value) = (&self.pocl.api, (&raw const value).cast());
        // SAFETY: OpenCL checks the size against the parameter's, and copies the value.
        unsafe {
            call!(
                api,
                clSetKernelArg(self.kernel, self.arguments, size_of::<T>(), value)
            )
        };
        self.arguments += 1;
        Ok(())
    }

    fn push_array<T: Number>(&mut self, array: &[T]) -> Result<()> {
        let Pocl { api, context, .. } = self.pocl;
        let (bytes, start) = (size_of_val(array), array.as_ptr().cast());
        // SAFETY: with this flag the array is only read, and only during the call.
        let buffer = unsafe {
            create!(
                api,
                clCreateBuffer(*context, MEM_COPY_HOST_PTR, bytes, start)
            )
        };
        self.buffers.push(buffer);
        self.push(buffer)
    }
}

impl<O: Number> Contestant for Call<'_, O> {
    fn run(&mut self) -> Result<()> {
        let Pocl { api, queue, .. } = self.pocl;
        let (threads, block, none) = (&self.threads, &self.block, null_mut());
        // SAFETY: each problem's arrays have the lengths that its scalars and geometry say.
        unsafe {
            call!(
                api,
                clEnqueueNDRangeKernel(
                    *queue,
                    self.kernel,
                    2,
                    null(),
                    threads,
                    block,
                    0,
                    none,
                    none
                )
            );
            call!(api, clFinish(*queue));
        }
        Ok(())
    }

    fn output(&self) -> Result<Vec<f64>> {
        let Pocl { api, queue, .. } = self.pocl;
        let mut output = vec![O::zeroed(); self.output_len];
        let (bytes, start) = (size_of_val(&*output), output.as_mut_ptr().cast());
        let (buffer, none) = (self.buffers[self.buffers.len() - 1], null_mut());
        // SAFETY: the read blocks, and fills exactly the vector.
        unsafe {
            call!(
                api,
                clEnqueueReadBuffer(*queue, buffer, 1, 0, bytes, start, 0, none, none)
            )
        };
        Ok(widen(&output))
    }
}

impl<O> Drop for Call<'_, O> {
    fn drop(&mut self) {
        for &buffer in &self.buffers {
            // SAFETY: each buffer is released once, and its kernel is not run again.
            unsafe { (self.pocl.api.clReleaseMemObject)(buffer) };
        }
    }
}
