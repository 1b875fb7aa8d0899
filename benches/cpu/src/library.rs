//! The peers that are built as shared libraries: plain Rust and ISPC.

use std::env::{self, consts::DLL_SUFFIX};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use anyhow::{Context, Result, ensure};

use crate::problem::{Contestant, Number, Problem, Scalar, widen};

/// A peer's kernel. An input that the problem lacks is null.
type Entry<I, O> = unsafe extern "C" fn(&[f64; 4], *const I, *const I, *mut O);

/// One build of a peer's ten kernels.
pub struct Library(libloading::Library);

impl Library {
    pub fn plain_rust() -> Result<Self> {
        let flags = "--edition=2024 --crate-type=cdylib -Copt-level=3 -Ctarget-cpu=native";
        let source = ("plain.rs", include_str!("../peers/plain.rs"));
        Self::build(Path::new("rustc"), flags, source, Ok)
    }

    pub fn ispc(program: &Path, target: &str) -> Result<Self> {
        let flags = format!("-O3 --pic --wno-perf --werror --target={target}");
        let source = ("kernels.ispc", include_str!("../peers/kernels.ispc"));
        Self::build(program, &flags, source, |object| {
            let linked = object.with_extension("linked");
            let mut linker = Command::new("cc");
            run(linker.arg("-shared").arg(object).arg("-o").arg(&linked))?;
            Ok(linked)
        })
    }

    /// Compiles and links a source, unless an earlier run has left the result beside this program.
    fn build(
        compiler: &Path,
        flags: &str,
        (name, text): (&str, &str),
        link: impl FnOnce(PathBuf) -> Result<PathBuf>,
    ) -> Result<Self> {
        let mut hasher = DefaultHasher::new();
        (run(Command::new(compiler).arg("--version"))?, flags, text).hash(&mut hasher);
        let folder = env::current_exe()?.with_file_name("cpu-peers");
        let path = folder.join(format!("{:016x}{DLL_SUFFIX}", hasher.finish()));
        if !path.exists() {
            let scratch = folder.join(process::id().to_string());
            let (source, output) = (scratch.join(name), scratch.join("output.o"));
            fs::create_dir_all(&scratch)?;
            fs::write(&source, text)?;
            let mut command = Command::new(compiler);
            command.args(flags.split(' ')).arg(source);
            run(command.arg("-o").arg(&output))?;
            fs::rename(link(output)?, &path)?;
            fs::remove_dir_all(scratch)?;
        }
        // SAFETY: the library is built from the peer's source, which has no initialisers.
        Ok(Self(unsafe { libloading::Library::new(path) }?))
    }

    pub fn prepare<I: Number, O: Number>(&self, problem: &Problem<I, O>) -> Result<Call<'_, I, O>> {
        let mut scalars = [0.0; 4];
        for (slot, scalar) in scalars.iter_mut().zip(&problem.scalars) {
            *slot = match *scalar {
                Scalar::Size(size) => size as f64,
                Scalar::F32(number) => number.into(),
                Scalar::F64(number) => number,
            };
        }
        Ok(Call {
            // SAFETY: the peers export each kernel as an `Entry` of its problem's types.
            entry: unsafe { self.0.get(format!("peer_{}", problem.name)) }?,
            scalars,
            inputs: problem.inputs.iter().map(|x| Aligned::new(x)).collect(),
            output: Aligned::new(&problem.output),
        })
    }
}

/// A peer's kernel with its arguments.
pub struct Call<'a, I, O> {
    entry: libloading::Symbol<'a, Entry<I, O>>,
    scalars: [f64; 4],
    inputs: Vec<Aligned<I>>,
    output: Aligned<O>,
}

impl<I: Number, O: Number> Contestant for Call<'_, I, O> {
    fn run(&mut self) -> Result<()> {
        let input = |index: usize| {
            let array = self.inputs.get(index);
            array.map_or(std::ptr::null(), |array| array.elements().as_ptr())
        };
        let output = self.output.storage[self.output.start..].as_mut_ptr();
        // SAFETY: each problem's arrays have the lengths that its scalars say.
        unsafe { (self.entry)(&self.scalars, input(0), input(1), output) };
        Ok(())
    }

    fn output(&self) -> Result<Vec<f64>> {
        Ok(widen(self.output.elements()))
    }
}

/// An array that starts a cache line, as a device's buffers do.
struct Aligned<T> {
    storage: Vec<T>,
    start: usize,
}

impl<T: Number> Aligned<T> {
    const CACHE_LINE: usize = 64;

    fn new(elements: &[T]) -> Self {
        let mut storage = Vec::<T>::with_capacity(elements.len() + Self::CACHE_LINE);
        let start = storage.as_ptr().align_offset(Self::CACHE_LINE);
        storage.resize(start, T::zeroed());
        storage.extend_from_slice(elements);
        Self { storage, start }
    }

    fn elements(&self) -> &[T] {
        &self.storage[self.start..]
    }
}

/// Runs a command to its end, and gives its standard output.
pub fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output();
    let output = output.with_context(|| format!("cannot run `{program}`"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program}` failed:\n{complaint}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
