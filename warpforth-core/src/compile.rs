//! The compiler's entry points. Each is safe to call on a small stack.

use warpforth_abi::{HopperVersion, KernelInfo};

use crate::diagnostic::{Diagnostic, Report};
use crate::front_end::{Declaration, Parsed};
use crate::gpu::Gpu;
use crate::ir::{self, Locations};
use crate::lower::{Lowered, StackListing};
use crate::options::{DebugInfo, Options, Target};
use crate::pipeline::{self, Finished};
use crate::source::{Loader, Source};
use crate::user_pass::{Schedule, Stage, operations};
use crate::{hopper, limits, ptx, syntax};

/// Compiles every kernel of a source. A file of definitions alone has none, which is no error.
pub fn compile(source: Source, options: &Options, loader: &mut dyn Loader) -> Outcome<Vec<Kernel>> {
    run(|report| {
        let kernels = finish(source.clone(), options, loader, report)?.into_iter();
        let mut kernels: Vec<_> = kernels
            .map(|kernel| (kernel.asks_for_hopper, emit(kernel, options)))
            .collect();
        let has_room = options.target.is_none_or(|target| target < Target::HOPPER);
        if has_room
            && kernels
                .iter()
                .any(|(asks, kernel)| *asks && !kernel.info.needs_hopper)
        {
            let kernels = kernels.iter_mut().map(|(_, kernel)| kernel);
            add_hopper_versions(kernels, source, options, loader, report)?;
        }
        Some(kernels.into_iter().map(|(_, kernel)| kernel).collect())
    })
}

/// Compiles the source again with `HOPPER?` true, for the kernels that then use Hopper's words.
fn add_hopper_versions<'a>(
    kernels: impl Iterator<Item = &'a mut Kernel>,
    source: Source,
    options: &Options,
    loader: &mut dyn Loader,
    report: &mut Report,
) -> Option<()> {
    let options = Options {
        target: Some(Target::HOPPER),
        native: false,
        ..options.clone()
    };
    let mut second = Report::default();
    let versions = finish(source, &options, loader, &mut second);
    report.absorb(second);
    let versions = versions?;
    for kernel in kernels.filter(|kernel| !kernel.info.needs_hopper) {
        let signature = &kernel.info.signature;
        let Some(Specialised {
            declaration,
            finished: version,
            ..
        }) = versions.iter().find(|version| {
            let info = &version.finished.info;
            info.needs_hopper && info.signature.name == signature.name
        })
        else {
            continue;
        };
        if version.info.signature.params != signature.params
            || declaration.variants != kernel.declaration.variants
        {
            let message = "this kernel's parameters and variants must not depend on `HOPPER?`";
            report.add(Diagnostic::error(kernel.declaration.name_span, message));
        }
        kernel.info.hopper = Some(Box::new(HopperVersion {
            ptx: ptx::module(&[version], options.debug_info),
            info: version.info.clone(),
        }));
    }
    Some(())
}

/// Reads a source's declarations without compiling or checking its kernels' bodies.
///
/// An override of a constant that the source lacks is an error only in [`compile`].
pub fn interface(source: Source, options: &Options, loader: &mut dyn Loader) -> Outcome<Interface> {
    run(|report| {
        let parsed = Parsed::read(source, options, loader, report)?;
        Some(Interface {
            kernels: parsed.declarations(),
            constants: parsed.constants().map(String::from).collect(),
        })
    })
}

/// Writes out a stage of compilation, for reading.
///
/// The stack listing is given even if there are errors, which it helps to explain.
pub fn list(
    source: Source,
    listing: Listing,
    options: &Options,
    loader: &mut dyn Loader,
) -> Outcome<String> {
    let mut stacks = None;
    let outcome = run(|report| match listing {
        Listing::Ast => {
            let parsed = Parsed::read(source, options, loader, report)?;
            parsed.check_names(options, report);
            Some(syntax::outline(&parsed.program, report))
        }
        Listing::Stack => {
            let parsed = Parsed::read(source, options, loader, report)?;
            let mut listing = StackListing::of(0);
            parsed.lower(options, Some(&mut listing), report);
            stacks = Some(listing.finish().listing(&report.sources[0]));
            None
        }
        Listing::Ir => {
            let kernels = finish(source, options, loader, report)?;
            let locations = match options.debug_info {
                DebugInfo::Full => Locations::Shown,
                _ => Locations::Hidden,
            };
            let texts = kernels.iter().flat_map(|Specialised { finished, .. }| {
                finished
                    .functions
                    .iter()
                    .map(|function| ir::print(&finished.kernel, function, locations))
            });
            Some(texts.collect::<Vec<_>>().join("\n"))
        }
        Listing::Ptx => {
            let kernels = finish(source, options, loader, report)?;
            let kernels: Vec<&Finished> = kernels.iter().map(|kernel| &kernel.finished).collect();
            Some(ptx::module(&kernels, options.debug_info))
        }
    });
    Outcome {
        value: outcome.value.or(stacks),
        ..outcome
    }
}

/// Runs some work on a thread whose stack is deep enough for all that the limits allow.
pub(crate) fn run<T: Send>(work: impl FnOnce(&mut Report) -> Option<T> + Send) -> Outcome<T> {
    let mut report = Report::default();
    let result = std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(limits::THREAD_STACK_BYTES);
        let thread = builder
            .name("warpforth".into())
            .spawn_scoped(scope, || work(&mut report))?;
        std::io::Result::Ok(
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        )
    });
    let value = result.unwrap_or_else(|cause| {
        report.add(Diagnostic::unplaced(format!(
            "cannot start the compiler's thread: {cause}"
        )));
        None
    });
    report.sort();
    Outcome {
        value: value.filter(|_| !report.has_errors()),
        report,
    }
}

/// A kernel that is ready for the GPU's back ends, with its native code.
struct Specialised {
    declaration: Declaration,
    finished: Finished,
    native: Result<Native, &'static str>,
    /// Whether its source has the word `HOPPER?`.
    asks_for_hopper: bool,
}

/// Takes every kernel as far as the back ends.
fn finish(
    source: Source,
    options: &Options,
    loader: &mut dyn Loader,
    report: &mut Report,
) -> Option<Vec<Specialised>> {
    Schedule::drive(options, report, |passes, report| {
        let parsed = Parsed::read(source.clone(), options, loader, report)?;
        let program = &parsed.program;
        passes.run(Stage::Early, &parsed, report, |index, report| {
            operations::as_written(program, &program.kernels[index], report)
        })?;
        let lowered = parsed.lower(options, None, report)?;
        passes.run(Stage::AfterInlining, &parsed, report, |index, report| {
            operations::in_function(&lowered[index].kernel, &lowered[index].body, report)
        })?;
        let kernels = specialise(&parsed, lowered, options, report)?;
        passes.run(Stage::Last, &parsed, report, |index, report| {
            let kernel = match options.only_kernel {
                Some((only, _)) => kernels.first().filter(|_| only as usize == index),
                None => kernels.get(index),
            };
            kernel.map_or_else(Vec::new, |it| {
                operations::when_finished(&it.finished, report)
            })
        })?;
        Some(kernels)
    })
}

fn specialise(
    parsed: &Parsed,
    kernels: Vec<Lowered>,
    options: &Options,
    report: &mut Report,
) -> Option<Vec<Specialised>> {
    let asks_for_hopper = parsed.program.dictionary.mentions("HOPPER?");
    let kernels = (0..).zip(parsed.declarations().into_iter().zip(kernels));
    let kernels =
        kernels.filter_map(|(index, kernel)| options.wants_kernel(index).then_some(kernel));
    let specialised = kernels.map(|(declaration, lowered)| {
        if hopper::is_needed(&lowered.kernel, &lowered.body) {
            let finished = hopper::finish(lowered.kernel, lowered.body, options);
            let finished = finished.map_err(|error| report.add(*error)).ok()?;
            report.log += &finished.log;
            return Some(Specialised {
                declaration,
                finished,
                native: Err("it uses tensor cores or asynchronous copies"),
                asks_for_hopper,
            });
        }
        let gpu = Gpu::new(&lowered.kernel, &lowered.body, options);
        let optimised = pipeline::optimise(lowered.kernel, lowered.body, options);
        let native = match options.native {
            #[cfg(feature = "native")]
            true => crate::native::compile(&optimised).map(|(code, info)| Native { code, info }),
            _ => Err("it was built without native code, as in a debug build"),
        };
        let finished = optimised.specialise(&gpu);
        report.log += &finished.log;
        Some(Specialised {
            declaration,
            finished,
            native,
            asks_for_hopper,
        })
    });
    specialised.collect()
}

fn emit(kernel: Specialised, options: &Options) -> Kernel {
    let finished = kernel.finished;
    let ptx = ptx::module(&[&finished], options.debug_info);
    #[cfg(not(feature = "spirv"))]
    let (spirv, info) = (Vec::new(), finished.info);
    #[cfg(feature = "spirv")]
    let (spirv, info) = {
        let (words, spirv) = crate::spirv::compile(&finished);
        (
            words,
            KernelInfo {
                spirv,
                ..finished.info
            },
        )
    };
    Kernel {
        declaration: kernel.declaration,
        ptx,
        spirv,
        info,
        native: kernel.native,
        variant: Vec::new(),
        other_variants: Vec::new(),
    }
}

/// A result, and what the compiler had to say on the way.
#[derive(Clone, Debug)]
pub struct Outcome<T> {
    /// The result; `None` only when the report has errors.
    pub value: Option<T>,
    /// The diagnostics, and the files that were read.
    pub report: Report,
}

/// A compiled kernel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernel {
    /// What the source declares.
    pub declaration: Declaration,
    /// A PTX module with all the kernel's entries.
    pub ptx: String,
    /// A SPIR-V module with the kernel's private entries. It is empty without the feature `spirv`,
    /// or if `info.spirv.unsupported` says why Vulkan cannot run the kernel.
    pub spirv: Vec<u32>,
    /// What the runtime needs beside the code.
    pub info: KernelInfo,
    /// The kernel for the CPU or, as a clause, why the native device must interpret it.
    pub native: Result<Native, &'static str>,
    /// The values of its `variants`. Only [`compile_instances`](crate::compile_instances) gives these.
    pub variant: Vec<(String, i64)>,
    /// For the default variant, each other one that compiles.
    pub other_variants: Vec<Kernel>,
}

/// A kernel as Rust.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Native {
    /// Items that know the crate `warpforth-native` as `lanes`, and define its `ENTRIES`.
    pub code: String,
    /// What the runtime needs beside those, which are not the GPU's entries.
    pub info: KernelInfo,
}

/// What a source declares.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Interface {
    /// Its kernels, in order.
    pub kernels: Vec<Declaration>,
    /// The names of its `\! const` directives, which options may override.
    pub constants: Vec<String>,
}

/// A stage that [`list`] can write out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// The syntax tree.
    Ast,
    /// The source, with the stack after each line.
    Stack,
    /// The IR, after the passes that the options ask for.
    Ir,
    /// One PTX module with all the kernels.
    Ptx,
}
