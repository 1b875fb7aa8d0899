//! Compiles Forth text while a test runs.

use std::sync::OnceLock;

use warpforth::__private::abi::KernelInfo;
use warpforth::__private::{Arg, Kernel};
use warpforth::{Array, ArrayMut, Element, Launch, Number};
use warpforth_core::{NoFiles, Options, Source};

use super::suite::runs_natively;

/// A launch's arguments: `kernel.call(args![3.0_f32, &x, &mut y, &mut total])`. Anything else is
/// given as an [`Arg`].
macro_rules! args {
    ($($arg:expr),* $(,)?) => {
        [$($crate::support::IntoArg::into_arg($arg)),*]
    };
}

/// A compiled kernel.
pub struct TestKernel {
    pub ptx: String,
    pub spirv: Vec<u32>,
    pub info: KernelInfo,
    kernel: Kernel,
    compiled: warpforth_core::Kernel,
    /// The same with native code, which rustc is asked for only once a test needs it.
    native: OnceLock<Kernel>,
}

impl TestKernel {
    /// Wraps what the compiler gave, without assembling it.
    pub fn new(compiled: warpforth_core::Kernel) -> Self {
        let (ptx, spirv, info) = (
            compiled.ptx.clone(),
            compiled.spirv.clone(),
            compiled.info.clone(),
        );
        // SAFETY: the three come from one compilation.
        let kernel = unsafe { Kernel::new(ptx.clone(), info.clone(), spirv.clone(), None) };
        Self {
            ptx,
            spirv,
            info,
            kernel,
            compiled,
            native: OnceLock::new(),
        }
    }

    /// The description of what the running test's device runs.
    pub fn info_here(&self) -> &KernelInfo {
        match &self.compiled.native {
            Ok(native) if runs_natively() => &native.info,
            _ => &self.info,
        }
    }

    /// Why the native device interprets the kernel, if it does.
    pub fn why_interpreted(&self) -> Option<&'static str> {
        self.compiled.native.as_ref().err().copied()
    }

    pub fn call<'a>(&'a self, args: impl IntoIterator<Item = Arg<'a>>) -> Launch<'a> {
        if runs_natively() {
            (self.native).get_or_init(|| warpforth_native_loader::load(self.compiled.clone()));
        }
        self.native.get().unwrap_or(&self.kernel).call(args)
    }
}

/// The one kernel of `text`, at the default level. Its file is called `test.forth`.
#[track_caller]
pub fn compile(text: &str) -> TestKernel {
    compile_at(Options::default().opt_level, text)
}

/// The one kernel of `text`, at an optimisation level.
#[track_caller]
pub fn compile_at(level: u8, text: &str) -> TestKernel {
    let mut kernels = compile_all(&options(level), text);
    assert_eq!(kernels.len(), 1, "the text should hold one kernel");
    kernels.remove(0)
}

/// Every kernel of `text`. Panics if the compiler, `ptxas` or `spirv-val` refuses one.
#[track_caller]
pub fn compile_all(options: &Options, text: &str) -> Vec<TestKernel> {
    let outcome = warpforth_core::compile(Source::new("test.forth", text), options, &mut NoFiles);
    let Some(kernels) = outcome.value else {
        panic!("{}", outcome.report);
    };
    let kernels: Vec<_> = kernels.into_iter().map(TestKernel::new).collect();
    for kernel in kernels.iter().filter(|_| !runs_natively()) {
        let hopper = kernel
            .info
            .hopper
            .as_ref()
            .map_or(Ok(()), |version| super::assemble(&version.ptx));
        if let Err(refusal) = super::assemble(&kernel.ptx)
            .and(hopper)
            .and(super::vulkan::validate(kernel))
        {
            panic!("{}", refusal.message().unwrap_or_default());
        }
    }
    kernels
}

/// The options for a level, with the IR verified after each pass.
pub fn options(level: u8) -> Options {
    let mut options = Options::default();
    options.opt_level = level;
    options.verify = true;
    options.native = runs_natively();
    options
}

/// What `args!` accepts. `Kind` only keeps the implementations apart.
pub trait IntoArg<'a, Kind> {
    fn into_arg(self) -> Arg<'a>;
}

impl<'a> IntoArg<'a, ()> for Arg<'a> {
    fn into_arg(self) -> Arg<'a> {
        self
    }
}

impl<'a, T: Number> IntoArg<'a, [T; 0]> for T {
    fn into_arg(self) -> Arg<'a> {
        Arg::scalar(self)
    }
}

impl<'a, T: Number> IntoArg<'a, [T; 1]> for &'a mut T {
    fn into_arg(self) -> Arg<'a> {
        Arg::reduce(self)
    }
}

impl<'a, T: Element, A: Array<T> + ?Sized> IntoArg<'a, Vec<T>> for &'a A {
    fn into_arg(self) -> Arg<'a> {
        Arg::array(self)
    }
}

impl<'a, T: Element, A: ArrayMut<T> + ?Sized> IntoArg<'a, Vec<T>> for &'a mut A {
    fn into_arg(self) -> Arg<'a> {
        Arg::array_mut(self)
    }
}
