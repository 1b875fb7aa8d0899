//! The description of one comparison.

use anyhow::{Context, Result, bail};
use warpforth_core::{DiskLoader, Kernel, Math, Options};

use crate::library::Library;
use crate::{Case, root, toolkit};

/// A Forth kernel, and what it is measured against.
#[derive(Clone, Debug)]
pub struct Pair {
    /// What reports call it.
    pub name: String,
    /// The kernel.
    pub forth: Forth,
    /// The same algorithm in CUDA C.
    pub twins: Vec<Twin>,
    /// The vendor's code for the same job.
    pub yardstick: Option<Yardstick>,
    /// Whether its time on Vulkan is held against its time on CUDA.
    pub on_vulkan: bool,
    /// The arguments and the right result for a size.
    pub case: fn(&[usize]) -> Case,
    /// The size that is measured.
    pub full: &'static [usize],
    /// Sizes for tests: the first takes the same path as `full`, and the others are ragged.
    pub small: &'static [&'static [usize]],
    /// Which instructions are counted.
    pub hot: Hot,
}

/// A Forth kernel, and how to compile it.
#[derive(Clone, Debug)]
pub struct Forth {
    /// A file with one kernel, relative to `kernels/`.
    pub file: &'static str,
    /// In place of what the file declares.
    pub math: Option<Math>,
    /// Overrides of `\! const`, which twins get as macros. These are what can be swept.
    pub constants: Vec<(&'static str, i64)>,
    /// Whether indices come from data, so that even the fastest safe entry has checks.
    pub checks_data: bool,
    /// Whether it is the kernel's version for Hopper that is measured.
    pub for_hopper: bool,
}

impl Forth {
    /// The kernel as its file declares it.
    pub const fn file(file: &'static str) -> Self {
        Self {
            file,
            math: None,
            constants: Vec::new(),
            checks_data: false,
            for_hopper: false,
        }
    }

    /// The same, for a kernel whose indices come from data.
    pub fn checking_data(file: &'static str) -> Self {
        Self {
            checks_data: true,
            ..Self::file(file)
        }
    }

    /// Compiles it with the default options. A warning is an error. A version for Hopper is kept
    /// only if it is wanted, since a launch would prefer it.
    pub fn compile(&self) -> Result<Kernel> {
        let mut options = Options::default();
        options.math = self.math;
        let constants = self.constants.iter();
        options.constants = constants
            .map(|(name, n)| (name.to_string(), n.to_string()))
            .collect();

        let mut loader = DiskLoader::new(root());
        let path = root().join("kernels").join(self.file);
        let source = loader
            .open(&path)
            .with_context(|| format!("cannot read {}", self.file))?;
        let outcome = warpforth_core::compile(source, &options, &mut loader);
        if !outcome.report.diagnostics().is_empty() {
            bail!("{}", outcome.report);
        }
        let kernel = outcome.value.and_then(|mut kernels| kernels.pop());
        let mut kernel = kernel.with_context(|| format!("{} has no kernel", self.file))?;
        kernel.info.hopper.take_if(|_| !self.for_hopper);
        Ok(kernel)
    }
}

/// A kernel of `twins/`. It takes the Forth kernel's arguments, and then its bound extents.
#[derive(Clone, Copy, Debug)]
pub struct Twin {
    /// What it is there to show.
    pub role: Role,
    /// Its source.
    pub file: &'static str,
    /// Its `extern "C"` name.
    pub symbol: &'static str,
    /// Flags for nvcc, beside `-O3`.
    pub flags: &'static [&'static str],
    /// How it is launched.
    pub shape: Shape,
}

impl Twin {
    /// The twin proper, with a geometry of its own.
    pub const fn new(
        file: &'static str,
        symbol: &'static str,
        grid: fn(&[usize]) -> [usize; 3],
        block: [usize; 3],
    ) -> Self {
        Self {
            shape: Shape::Own(grid, block),
            ..Self::shaped_as_forth(file, symbol)
        }
    }

    /// The twin proper, of a kernel whose geometry follows from its constants.
    pub const fn shaped_as_forth(file: &'static str, symbol: &'static str) -> Self {
        Self {
            role: Role::Expert,
            file,
            symbol,
            flags: &[],
            shape: Shape::AsForth,
        }
    }

    /// Its file's PTX, with the constants of `forth`, for a compute capability such as 90.
    pub fn ptx(&self, forth: &Forth, target: u32) -> Result<String> {
        let mut flags = vec!["-ptx".to_owned(), format!("-arch=sm_{target}")];
        flags.extend(self.flags.iter().map(|flag| flag.to_string()));
        flags.extend(
            forth
                .constants
                .iter()
                .map(|(name, value)| format!("-D{name}={value}")),
        );
        let built = toolkit::nvcc(&root().join("twins").join(self.file), &flags)?;
        Ok(std::fs::read_to_string(built)?)
    }
}

/// The geometry of a twin's launch.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// The grid for a size, and the block.
    Own(fn(&[usize]) -> [usize; 3], [usize; 3]),
    /// The Forth kernel's grid and block, and as much dynamic shared memory as its arrays take. A
    /// size then starts with that kernel's first parameters.
    AsForth,
}

/// Why a twin is in a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The same algorithm as an expert would write it, which a safe launch must match.
    Expert,
    /// One element to a thread, which a `threads` kernel must beat.
    OneElement,
    /// With 64-bit indices and no `__restrict__`, which the public entry must match.
    WideIndex,
    /// With only correctly rounded operations, as `math contract` has. It sets no target.
    Reproducible,
}

impl Role {
    /// What reports call a twin in this role.
    pub fn label(self) -> &'static str {
        match self {
            Self::Expert => "CUDA C",
            Self::OneElement => "CUDA C, one element to a thread",
            Self::WideIndex => "CUDA C, 64-bit indices",
            Self::Reproducible => "CUDA C, correctly rounded",
        }
    }
}

/// A library, and how near to it the others must come.
#[derive(Clone, Copy, Debug)]
pub struct Yardstick {
    /// The routine.
    pub library: Library,
    /// The most that a safe launch may take, as a multiple of its time.
    pub forth_limit: Option<f64>,
    /// The most that the twin may take; a slower twin is too weak to compare with.
    pub twin_limit: Option<f64>,
}

/// How to find the hot instructions of a kernel, and how much work they do.
#[derive(Clone, Copy, Debug)]
pub struct Hot {
    /// Where to look.
    pub region: Region,
    /// The opcodes that no version can do with less of. A load or a store counts as its bytes, and
    /// any other instruction as one.
    pub markers: &'static [&'static str],
    /// How much of them makes one unit of work.
    pub per_unit: u32,
    /// What a unit is called.
    pub unit: &'static str,
}

/// A part of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// One trip of the innermost loop that does the work.
    Loop,
    /// A thread's whole run.
    Kernel,
}
