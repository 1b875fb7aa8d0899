//! `warpforth run`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use warpforth::__private::{Kernel, start_profile, take_profile};
use warpforth::{Device, DeviceKind, Launch};
use warpforth_abi::{Geometry, Signature};

use crate::compiler_flags::CompilerFlags;
use crate::files;
use crate::input::Input;
use crate::launch::{LaunchFlags, bind, printing, profile, tables};

/// Compile a kernel, run it with its checks on, and print an array
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Run {
    /// The Forth source
    file: PathBuf,

    /// The kernel to run, if there are several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,

    /// An argument: NAME=1,2,3 or NAME=FILE; or the next in order, as in i64[]:1,2,3
    ///
    /// A file holds such a list, or is an .npy file. An array must have its declared length,
    /// unless it ends in `...`, which pads it with zeros. One that is written can be left out. A
    /// table takes an array from each row, as in NAME=[[1,2],[3]].
    #[arg(
        short,
        long = "param",
        value_name = "ARGUMENT",
        allow_hyphen_values = true
    )]
    params: Vec<String>,

    /// The parameter to print, by name or number from 0 [default: the first that is written]
    #[arg(long, value_name = "PARAM")]
    output_param: Option<String>,

    #[command(flatten)]
    launch: LaunchFlags,

    /// Run on the CPU, and print what each line would cost a GPU to standard error
    #[arg(long)]
    profile: bool,

    /// Run on the CPU, and fail once a block has run this many instructions of a warp
    #[arg(long, value_name = "STEPS")]
    step_budget: Option<u64>,

    /// On the CPU, do not look for races, unwritten memory and divergent barriers
    #[arg(long)]
    no_sanitizer: bool,

    #[command(flatten)]
    compiler: CompilerFlags,
}

const EXAMPLES: &str = "\
Examples:
  warpforth run saxpy.forth -p a=3 -p x=1,2,3 -p y=10,20,30
  warpforth run blur.forth -p image=in.npy -p w=640 -p h=480 -o out.npy
  warpforth run scale.forth --param 'f64[]:1,2,3' --param f64:2 --block 3 --profile";

impl Run {
    pub(crate) fn execute(self) -> Result<()> {
        let mut input = Input::open(
            &self.file,
            self.compiler.options(),
            &self.compiler.libraries,
        )?;
        let (compiled, report) = input.kernel(self.kernel.as_deref())?;
        input.ensure_distinct(&self.launch.output)?;
        let signature = &compiled.declaration.signature;
        let mut arguments = bind::arguments(signature, &self.params)?;
        let output = bind::output(signature, self.output_param.as_deref())?;

        let device = self.device()?;
        if let Some(steps) = self.step_budget {
            device.set_step_budget(steps);
        }
        if self.no_sanitizer {
            device.set_sanitizer(false);
        }
        // SAFETY: the three parts come from one compilation, by the runtime's own compiler.
        let kernel = unsafe { Kernel::new(compiled.ptx, compiled.info, compiled.spirv, None) };
        if self.profile {
            tables::around_launch(&kernel, &mut arguments, &device, |launch| {
                let explanation = self.with_geometry(launch, signature)?.explain(&device)?;
                files::eprint(&format!("{explanation}\n"));
                Ok(())
            })?;
        }
        tables::around_launch(&kernel, &mut arguments, &device, |launch| {
            printing::launch(self.with_geometry(launch, signature)?, &device)
        })?;

        if self.profile {
            // An empty launch leaves no profile.
            let profile = take_profile(&device).unwrap_or_default();
            files::eprint(&profile::table(&profile, report.sources()));
        }
        match output {
            Some(index) => self.launch.write(arguments.swap_remove(index)),
            None => Ok(()),
        }
    }

    fn device(&self) -> Result<Device> {
        if !self.profile && self.step_budget.is_none() {
            return self.launch.device();
        }
        let device = Device::open(self.launch.device.as_deref().unwrap_or("cpu"))?;
        ensure!(
            device.kind() == DeviceKind::Cpu,
            "only the CPU device takes --profile and --step-budget"
        );
        if self.profile {
            start_profile(&device);
        }
        Ok(device)
    }

    /// The flags come first, then what the kernel declares, then one thread.
    fn with_geometry<'a>(
        &self,
        mut launch: Launch<'a>,
        signature: &Signature,
    ) -> Result<Launch<'a>> {
        let Geometry::Grid { grid, block } = &signature.geometry else {
            let name = &signature.name;
            ensure!(
                !self.launch.has_geometry(),
                "`{name}` declares `threads`, so it takes no --grid or --block"
            );
            return Ok(launch);
        };
        if grid.is_empty() {
            launch = launch.grid(1);
        }
        if block.is_none() {
            launch = launch.block(1);
        }
        Ok(self.launch.apply_geometry(launch))
    }
}
