//! A kernel with its arguments, and the ways to run it.
//!
//! Every way takes the same steps: [`bind`] checks the arguments, [`geometry`] the threads, and
//! [`plan`] picks the fastest entry whose guard holds. Only a launch that waits has [`staging`].

mod bind;
mod dimensions;
mod extent;
mod footprint;
mod geometry;
mod hopper;
mod kernel;
mod leases;
mod padding;
mod plan;
pub(crate) mod recording;
mod scratch;
mod shape;
mod staging;
mod tuning;
mod winners;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use smallvec::SmallVec;

pub use dimensions::Dimensions;
pub use kernel::Kernel;
use plan::{Checked, Settings};
use staging::Staging;
use winners::Wish;

use crate::arguments::Arg;
use crate::backend::DeviceKind;
use crate::device::Device;
use crate::error::{Error, Result, invalid};
use crate::memory::Allocation;
use crate::program::Program;
use crate::queue::{Explanation, PassedOver, Plan};

/// A kernel and the arguments that it borrows, ready to run.
///
/// A safe launch cannot touch memory outside its arguments, or write through `&`. Wrong lengths, a
/// bad geometry or another device's buffer give [`Error::InvalidArgument`] before anything runs.
///
/// ```
/// warpforth::forth_kernel! {
///     fn count(x: &mut [i32]) {
///         1 x GLOBAL-ID TH ATOMIC+ DROP
///     }
/// }
///
/// let device = warpforth::Device::best()?;
/// let mut x = device.create(64)?;
/// count(&mut x).grid(2).block(32).enqueue(&device)?;
/// count(&mut x).grid(1).block(64).launch(&device)?;
/// assert_eq!(x.to_vec()?, [2; 64]);
/// # Ok::<(), warpforth::Error>(())
/// ```
#[must_use = "nothing runs until `.launch(&device)` or `.enqueue(&device)`"]
pub struct Launch<'a> {
    kernel: &'a Kernel,
    args: SmallVec<[Arg<'a>; 12]>,
    settings: Settings,
    wish: Wish,
    /// What kept it from the kernel's version for Hopper, on a device that could run that.
    obstacle: Option<PassedOver>,
    /// Room for the padded copies of its arrays.
    padding: Option<Arc<Allocation>>,
}

/// What a launch that was not empty ran.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// Whether it was code for sm_90a.
    pub is_hopper: bool,
    /// An index into that code's entries.
    pub entry: usize,
    /// The number of blocks.
    pub grid: [u32; 3],
    /// The number of threads in each.
    pub block: [u32; 3],
    elapsed: Duration,
}

impl Kernel {
    /// A launch with one argument for each declared parameter. They are checked when it runs.
    #[inline]
    pub fn call<'a>(&'a self, args: impl IntoIterator<Item = Arg<'a>>) -> Launch<'a> {
        Launch {
            kernel: self,
            args: args.into_iter().collect(),
            settings: Settings::default(),
            wish: Wish::default(),
            obstacle: None,
            padding: None,
        }
    }
}

impl<'a> Launch<'a> {
    /// Sets the number of blocks, in place of the grid that the kernel declares. A grid with no
    /// blocks does nothing.
    pub fn grid(mut self, blocks: impl Dimensions) -> Self {
        self.settings.geometry.grid = Some(blocks.axes());
        self
    }

    /// Sets the number of threads in a block. A kernel that declares its block accepts no other.
    pub fn block(mut self, threads: impl Dimensions) -> Self {
        self.settings.geometry.block = Some(threads.axes());
        self
    }

    /// Runs the code that every other GPU would, even where the kernel has a version for Hopper.
    pub fn portable(mut self) -> Self {
        self.settings.portable = true;
        self
    }

    /// Allows only the kernel's variants in which the constant `name` has this value. Unless the
    /// launch is [`tuned`](Launch::tuned), it takes the first of them.
    pub fn variant(mut self, name: &str, value: i64) -> Self {
        self.wish.constants.push((name.to_owned(), value));
        self
    }

    /// Takes the fastest of the kernel's variants.
    ///
    /// The first such launch for a device and a size times each one on copies of what it writes, and
    /// waits for that. Later ones remember the choice.
    pub fn tuned(mut self) -> Self {
        self.wish.is_tuned = true;
        self
    }

    /// Runs without bounds checks. Lengths, geometry and devices are still checked.
    ///
    /// # Safety
    ///
    /// A safe launch with these arguments would not fault.
    pub unsafe fn unchecked(mut self) -> Self {
        self.settings.unchecked = true;
        self
    }

    /// Runs the kernel and waits for it. Host arrays are copied in and out as their clauses say.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] if this launch faults, or reads an array that an earlier fault has spoiled.
    /// Host arrays are then as they were, and the device arrays that it could write are spoiled.
    pub fn launch(mut self, device: &Device) -> Result<()> {
        self.run(device, false).map(drop)
    }

    /// Does what [`launch`](Launch::launch) does, and gives the time of the kernel alone, without
    /// loading or copies to and from the host. On CUDA that is by the GPU's own clock.
    pub fn time(mut self, device: &Device) -> Result<Duration> {
        let outcome = self.run(device, true)?;
        Ok(outcome.map_or(Duration::ZERO, |outcome| outcome.elapsed))
    }

    /// Queues the kernel, and does not wait. Every array must be on the device.
    ///
    /// A fault spoils the arrays that the launch could write, and all that is made from them.
    /// Reading those returns it, and so does [`Device::synchronize`] if nothing else has.
    pub fn enqueue(mut self, device: &Device) -> Result<()> {
        self.named(device, |launch, program| {
            launch.refuse_host_arrays(program, "enqueued")?;
            let _leases = leases::take(program, &mut launch.args, device)?;
            let Some(checked) = Checked::new(program, &launch.args, &launch.settings, device)?
            else {
                return Ok(());
            };
            let mut queue = device.queue();
            let mut plan = checked.plan(&mut queue, launch.padding.as_ref())?;
            queue.enqueue(program, &mut plan)?;
            launch.mark_written(program);
            queue.backend.flush()
        })
    }

    /// Tells which entry the launch would take, and what rules out each faster one. Nothing runs,
    /// but for the trials of a [`tuned`](Launch::tuned) launch.
    ///
    /// ```
    /// warpforth::forth_kernel! {
    ///     #[threads(N)]
    ///     fn double(x: &mut [f32; N]) {
    ///         x GLOBAL-ID TH@ 2.0 F*  x GLOBAL-ID TH!
    ///     }
    /// }
    ///
    /// let device = warpforth::Device::cpu();
    /// let mut x = device.create::<f32>(5000)?;
    /// let (_, mut misaligned) = x.split_at_mut(1)?;
    /// let explanation = double(&mut misaligned).explain(&device)?;
    /// assert_eq!(explanation.entry.as_deref(), Some("double$fast"));
    /// assert!(explanation.passed_over[0].reason.contains("aligned to 16 bytes"));
    /// # Ok::<(), warpforth::Error>(())
    /// ```
    pub fn explain(mut self, device: &Device) -> Result<Explanation> {
        self.named(device, |launch, program| {
            let _leases = leases::take(program, &mut launch.args, device)?;
            match Checked::new(program, &launch.args, &launch.settings, device)? {
                Some(checked) => {
                    let mut explanation =
                        checked.explain(&mut device.queue(), launch.padding.as_ref())?;
                    let why = launch.kernel.why_interpreted();
                    if let (DeviceKind::Native, Some(why)) = (device.kind(), why) {
                        explanation
                            .passed_over
                            .insert(0, PassedOver::native_code(why));
                    }
                    explanation.passed_over.splice(..0, launch.obstacle.take());
                    explanation.variant = launch.kernel.constants;
                    Ok(explanation)
                }
                None => Ok(Explanation {
                    entry: None,
                    variant: launch.kernel.constants,
                    passed_over: Vec::new(),
                    padded: Vec::new(),
                }),
            }
        })
    }

    /// Allows only the entry with this index, which must still be able to run the launch.
    #[doc(hidden)]
    pub fn __only_entry(mut self, index: usize) -> Self {
        self.settings.only_entry = Some(index);
        self
    }

    /// Does what `launch` does, and tells what ran.
    #[doc(hidden)]
    pub fn __launch_traced(mut self, device: &Device) -> Result<Option<Outcome>> {
        self.run(device, false)
    }

    /// Plans the launch for later, and adds the memory that it uses to `memory`, with whether it is
    /// written.
    fn record(
        mut self,
        device: &Device,
        memory: &mut Vec<(Arc<Allocation>, bool)>,
    ) -> Result<Option<(Arc<Program>, Plan)>> {
        self.named(device, |launch, program| {
            launch.refuse_host_arrays(program, "recorded")?;
            leases::refuse_recording(program, &launch.args)?;
            let spans = || footprint::spans(&program.info, &launch.args);
            if spans().any(|(span, _)| span.allocation.has_pinned()) {
                return Err(invalid!(
                    "a replay could not keep out of the host's way in a pinned array: pass a buffer"
                ));
            }
            if spans().any(|(span, _)| span.allocation.has_borrowed()) {
                return Err(invalid!(
                    "a recording cannot keep alive an array that `present` borrows: pass a buffer"
                ));
            }
            let Some(checked) = Checked::new(program, &launch.args, &launch.settings, device)?
            else {
                return Ok(None);
            };
            let plan = checked.plan(&mut device.queue(), launch.padding.as_ref())?;
            memory.extend(launch.padding.take().map(|padding| (padding, true)));
            memory.extend(spans().map(|(span, written)| (span.allocation.clone(), written)));
            Ok(Some((program.clone(), plan)))
        })
    }

    fn run(&mut self, device: &Device, timed: bool) -> Result<Option<Outcome>> {
        self.named(device, |launch, program| {
            let _leases = leases::take(program, &mut launch.args, device)?;
            let checked = Checked::new(program, &launch.args, &launch.settings, device)?;
            let Some(mut checked) = checked else {
                return Ok(None);
            };
            let mut queue = device.queue();
            // Code that the device refuses should cost no copies.
            queue.kernel(program)?;
            let staging = Staging::new(&mut queue, &mut checked, &mut launch.args)?;
            let mut plan = checked.plan(staging.queue, launch.padding.as_ref())?;
            let elapsed = staging.queue.run(program, &mut plan, timed)?;
            staging.copy_back()?;
            launch.mark_written(program);
            Ok(Some(Outcome {
                is_hopper: program.info.needs_hopper,
                entry: plan.entry,
                grid: plan.layout.grid,
                block: plan.layout.block,
                elapsed,
            }))
        })
    }

    /// Runs `step`, and names the kernel in what it says against the arguments.
    fn named<T>(
        &mut self,
        device: &Device,
        step: impl FnOnce(&mut Self, &'a Arc<Program>) -> Result<T>,
    ) -> Result<T> {
        let program = self.kernel.program_for(device.kind())?;
        self.in_wanted_variant(program, device, step)
            .map_err(|error| match error {
                Error::InvalidArgument(why) => {
                    invalid!("cannot launch `{}`: {why}", program.name())
                }
                other => other,
            })
    }

    fn in_wanted_variant<T>(
        &mut self,
        default: &'a Arc<Program>,
        device: &Device,
        step: impl FnOnce(&mut Self, &'a Arc<Program>) -> Result<T>,
    ) -> Result<T> {
        if self.wish.is_empty() {
            return self.in_best_version(default, device, step);
        }
        let _leases = leases::take(default, &mut self.args, device)?;
        self.kernel = self.wanted_variant(device)?;
        self.in_best_version(self.kernel.program_for(device.kind())?, device, step)
    }

    fn mark_written(&self, program: &Program) {
        let spans = footprint::spans(&program.info, &self.args);
        for (span, _) in spans.filter(|&(span, written)| written && span.bytes > 0) {
            span.allocation.mark_written();
        }
    }

    fn refuse_host_arrays(&self, program: &Program, how: &str) -> Result<()> {
        let mut args = program.info.signature.params.iter().zip(&self.args);
        match args.find(|(_, arg)| arg.is_on_host()) {
            None => Ok(()),
            Some((param, _)) => Err(invalid!(
                "`{}` is in host memory, which a launch that is {how} cannot use: pass a buffer \
                 from `copyin`, or call `launch`",
                param.name
            )),
        }
    }
}

impl fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.kernel.program().map_or("", |program| program.name());
        f.debug_struct("Launch")
            .field("kernel", &name)
            .finish_non_exhaustive()
    }
}
