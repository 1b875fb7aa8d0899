//! The options of a build.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use warpforth_core::{DebugInfo, KernelView, Math, Options, Stage, UserPass};

use crate::{Error, session};

/// A compilation with options.
///
/// ```no_run
/// use warpforth_build::{Build, Math};
///
/// Build::new()
///     .math(Math::Fast)
///     .constant("TILE", 64)
///     .compile("kernels/")?;
/// # Ok::<(), warpforth_build::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Build {
    options: Options,
    /// Checked by `compile`, which can return an error.
    target: Option<String>,
    module: Option<String>,
    libraries: Vec<PathBuf>,
}

impl Default for Build {
    fn default() -> Self {
        Self::new()
    }
}

impl Build {
    /// The default options. The code for GPUs is the same in debug and release builds.
    pub fn new() -> Self {
        Self {
            options: Options::for_cargo(),
            target: None,
            module: None,
            libraries: Vec::new(),
        }
    }

    /// Sets whether the kernels are also compiled for the native device, which otherwise interprets
    /// them. By default they are in release builds. It needs `warpforth`'s feature `native`.
    pub fn native(&mut self, enabled: bool) -> &mut Self {
        self.options.native = enabled;
        self
    }

    /// Sets how hard to optimise, from 0 to 3. The default is 3.
    pub fn opt_level(&mut self, level: u8) -> &mut Self {
        self.options.opt_level = level;
        self
    }

    /// Sets the oldest GPU that the code must run on, as in `"sm_80"`. A kernel may need a newer
    /// one. The default is the oldest that can run each kernel.
    pub fn target(&mut self, target: &str) -> &mut Self {
        self.target = Some(target.to_owned());
        self
    }

    /// Sets how exactly floats are computed, in place of each kernel's `\! math`.
    pub fn math(&mut self, math: Math) -> &mut Self {
        self.options.math = Some(math);
        self
    }

    /// Sets how much the PTX says about the source. The default is [`DebugInfo::Lines`].
    pub fn debug_info(&mut self, level: DebugInfo) -> &mut Self {
        self.options.debug_info = level;
        self
    }

    /// Overrides `\! const name` in every file that has it. At least one must.
    ///
    /// The value is a number or an element type, such as `"f16"`. Letter case does not matter in
    /// the name, and `_` may stand for `-`.
    pub fn constant(&mut self, name: &str, value: impl Display) -> &mut Self {
        let constant = (name.to_owned(), value.to_string());
        self.options.constants.push(constant);
        self
    }

    /// Puts the kernels in a module, as if their files were in a folder of this name. So one file
    /// can be compiled several times, with other constants.
    ///
    /// ```no_run
    /// for tile in [32, 64] {
    ///     warpforth_build::Build::new()
    ///         .constant("TILE", tile)
    ///         .module(&format!("tile{tile}"))
    ///         .compile("kernels/gemm.forth")?;
    /// }
    /// # Ok::<(), warpforth_build::Error>(())
    /// ```
    pub fn module(&mut self, name: &str) -> &mut Self {
        self.module = Some(name.to_owned());
        self
    }

    /// Adds a folder in which `INCLUDE` looks for a file that is not beside the including one. Those
    /// that dependencies [`export`](crate::export) come after it, and need no call.
    pub fn include_dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.libraries.push(folder.as_ref().to_owned());
        self
    }

    /// Leaves out a pass, of the optimiser or of your own.
    ///
    /// `warpforth build --help` lists the optimiser's passes, which may change with any release.
    pub fn disable_pass(&mut self, name: &str) -> &mut Self {
        self.options.disabled_passes.push(name.to_owned());
        self
    }

    /// Adds a pass of your own, which is given each kernel at `stage`. It can walk the operations,
    /// report on them, and replace a word by Forth text.
    ///
    /// Its warnings bear `name`, which `\! allow` and [`disable_pass`](Self::disable_pass) take
    /// too. The passes of one stage run in the order in which they were added.
    ///
    /// ```no_run
    /// use warpforth_build::{Build, OperationKind, Stage};
    ///
    /// Build::new()
    ///     .pass("checked-loop", Stage::Last, |kernel| {
    ///         for operation in kernel.operations() {
    ///             if operation.kind() == OperationKind::Check && operation.loop_depth() > 0 {
    ///                 kernel.warn(&operation, "this is checked on every trip");
    ///             }
    ///         }
    ///     })
    ///     .compile("kernels/")?;
    /// # Ok::<(), warpforth_build::Error>(())
    /// ```
    pub fn pass(
        &mut self,
        name: &str,
        stage: Stage,
        run: impl Fn(&mut KernelView) + Send + Sync + 'static,
    ) -> &mut Self {
        let pass = UserPass::new(name, stage, run);
        self.options.user_passes.push(pass);
        self
    }

    /// Shows the IR after a pass, among cargo's warnings.
    pub fn print_after(&mut self, name: &str) -> &mut Self {
        self.options.print_after.push(name.to_owned());
        self
    }

    /// Shows the time that each pass took, among cargo's warnings.
    pub fn time_passes(&mut self, enabled: bool) -> &mut Self {
        self.options.time_passes = enabled;
        self
    }

    /// Compiles a Forth file, or those under a folder, for `warpforth::include_kernels!`. The path
    /// starts from the crate's root. Each call adds its kernels to those of the calls before.
    ///
    /// # Errors
    ///
    /// Those of all the files. What earlier calls and builds generated stays as it was.
    pub fn compile(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let mut options = self.options.clone();
        let target = self.target.as_deref().map(str::parse).transpose();
        options.target = target.map_err(Error::new)?;
        session::run(
            path.as_ref(),
            self.module.as_deref(),
            &self.libraries,
            &options,
        )
    }
}
