//! Running a pair's contestants side by side.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use cudarc::driver::{CudaContext, CudaStream};
use warpforth::{Device, DeviceKind};

use crate::library::{Library, build_cub, time_pytorch};
use crate::scores::{PUBLIC, SAFE, UNCHECKED, VULKAN};
use crate::timing::Effort;
use crate::{Answer, Contestant, Data, Pair, Role, Scores, Table, overheads, toolkit};

/// The devices that contestants run on.
pub struct Arena {
    device: Device,
    /// The queue of `device`, if that is a CUDA device.
    stream: Option<Arc<CudaStream>>,
    vulkan: Option<Device>,
    small: bool,
}

impl Arena {
    /// Opens the best device, and Vulkan's if one of `pairs` runs there. With `small`, they run
    /// briefly and at a test's size, which tries the harness and measures nothing of worth.
    pub fn open(pairs: &[Pair], small: bool) -> Result<Self> {
        let mut device = Device::best()?;
        let mut stream = None;
        if device.kind() == DeviceKind::Native {
            // The twins are PTX, and so are kernels that are compiled here.
            device = Device::cpu();
        }
        if device.kind() == DeviceKind::Cuda {
            // The libraries need the device's stream.
            let shared = CudaContext::new(0)?.new_stream()?;
            device = Device::from_stream(shared.clone())?;
            stream = Some(shared);
        }
        let mut vulkan = None;
        if device.kind() != DeviceKind::Vulkan && pairs.iter().any(|pair| pair.on_vulkan) {
            vulkan = optional(VULKAN, open_vulkan(small));
        }
        Ok(Self {
            device,
            stream,
            vulkan,
            small,
        })
    }

    /// The device of all contestants but the one on Vulkan.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Whether the device is an H100 or H200, or the CPU device, which runs their code too.
    pub fn is_hopper(&self) -> Result<bool> {
        Ok(self.device.kind() != DeviceKind::Vulkan && self.target()? == 90)
    }

    /// Compiles the twins and libraries of all `pairs` at once, so that the GPU need not wait for
    /// each in turn. What fails here fails again, and is reported, when its pair runs.
    pub fn compile_ahead(&self, pairs: &[Pair]) -> Result<()> {
        let target = self.target()?;
        let uses_cub = |pair: &Pair| {
            let library = pair.yardstick.map(|yardstick| yardstick.library);
            matches!(library, Some(Library::Cub(_)))
        };
        thread::scope(|scope| {
            if self.stream.is_some() && pairs.iter().any(uses_cub) {
                scope.spawn(|| drop(build_cub(target)));
            }
            for pair in pairs {
                for twin in &pair.twins {
                    scope.spawn(|| drop(twin.ptx(&pair.forth, target)));
                }
            }
        });
        Ok(())
    }

    /// Checks every contestant of `pair` that this machine can run, and times those that pass.
    pub fn run(&self, pair: &Pair) -> Result<Scores> {
        let size = if self.small { pair.small[0] } else { pair.full };
        let case = (pair.case)(size);
        let mut failures = Vec::new();
        let mut data = vec![Data::new(&self.device, &case)?];
        if let Some(vulkan) = self.vulkan.as_ref().filter(|_| pair.on_vulkan) {
            data.extend(unless_failed(
                VULKAN,
                Data::new(vulkan, &case),
                &mut failures,
            ));
        }
        let answer = case.answer();
        let mut entrants = forth_entrants(pair, &mut data)?;
        entrants.extend(self.twin_entrants(pair, size, &mut data[0], &mut failures)?);
        entrants.extend(self.library_entrant(pair, size, &data[0], &answer)?);

        // Nothing runs unchecked unless the safe launch shows that the arguments fit the kernel.
        data[0].check(&answer, &entrants[0].enqueue)?;
        entrants.retain(|entrant| {
            if entrant.label == SAFE {
                return true;
            }
            let checked = data[entrant.place].check(&answer, &entrant.enqueue);
            unless_failed(entrant.label, checked, &mut failures).is_some()
        });

        let medians = self.effort().medians(entrants.len(), |index, runs| {
            entrants[index].time(&mut data[entrants[index].place], runs)
        })?;
        let labels = entrants.iter().map(|entrant| entrant.label);
        let times = labels
            .zip(medians)
            .chain(self.pytorch(pair, size))
            .collect();
        Ok(Scores {
            pair: pair.clone(),
            times,
            failures,
        })
    }

    /// What launches and transfers cost on the host, beside cudarc's own.
    pub fn overheads(&self) -> Result<Table> {
        overheads::measure(&self.device, self.stream.as_ref(), self.effort())
    }

    fn twin_entrants(
        &self,
        pair: &Pair,
        size: &[usize],
        data: &mut Data<'_>,
        failures: &mut Vec<String>,
    ) -> Result<Vec<Entrant>> {
        let mut entrants = Vec::new();
        let takes_ptx = self.device.kind() != DeviceKind::Vulkan;
        if takes_ptx
            && !pair.twins.is_empty()
            && optional("CUDA C", toolkit::version("nvcc")).is_some()
        {
            for twin in &pair.twins {
                let label = twin.role.label();
                let built = Contestant::twin(pair, twin, self.target()?, size, data);
                let built = unless_failed(label, built, failures);
                entrants.extend(built.map(|contestant| Entrant::new(label, contestant)));
            }
        }
        Ok(entrants)
    }

    fn library_entrant(
        &self,
        pair: &Pair,
        size: &[usize],
        data: &Data<'_>,
        answer: &Answer,
    ) -> Result<Option<Entrant>> {
        let (Some(yardstick), Some(stream)) = (pair.yardstick, &self.stream) else {
            return Ok(None);
        };
        let label = yardstick.library.name();
        let call = yardstick.library.prepare(
            stream,
            self.target()?,
            size,
            data.addresses(),
            &answer.inputs,
        );
        let Some(call) = optional(label, call).flatten() else {
            return Ok(None);
        };
        Ok(Some(Entrant {
            label,
            place: 0,
            enqueue: Box::new(move |_| call()),
        }))
    }

    fn pytorch(&self, pair: &Pair, size: &[usize]) -> Option<(&'static str, f64)> {
        let library = self.stream.as_ref().and(pair.yardstick)?.library;
        let (Library::PyTorch(operation) | Library::Cudnn(operation)) = library else {
            return None;
        };
        let time = optional(library.name(), time_pytorch(operation, size))?;
        Some((library.name(), time))
    }

    fn effort(&self) -> Effort {
        match self.small {
            true => Effort::TOKEN,
            false => Effort::FULL,
        }
    }

    /// The compute capability that twins are compiled for.
    fn target(&self) -> Result<u32> {
        let Some(stream) = &self.stream else {
            return Ok(90);
        };
        let (major, minor) = stream.context().compute_capability()?;
        Ok((10 * major + minor) as u32)
    }
}

/// Queues one run on the data.
type Enqueue = Box<dyn Fn(&mut Data<'_>) -> Result<()>>;

/// A kernel or a library's routine in a contest.
struct Entrant {
    label: &'static str,
    /// Which copy of the data it runs on: the main device's, or after that Vulkan's.
    place: usize,
    enqueue: Enqueue,
}

impl Entrant {
    fn new(label: &'static str, contestant: Contestant) -> Self {
        Self {
            label,
            place: 0,
            enqueue: Box::new(move |data| contestant.enqueue(data)),
        }
    }

    /// The device's time over `runs` launches, back to back.
    fn time(&self, data: &mut Data<'_>, runs: u32) -> Result<Duration> {
        let mut queued = Ok(());
        let time = data.device.clone().time(|| {
            queued = (0..runs).try_for_each(|_| (self.enqueue)(data));
            Ok(())
        })?;
        queued.map(|()| time)
    }
}

/// The safe launch comes first.
fn forth_entrants(pair: &Pair, data: &mut [Data<'_>]) -> Result<Vec<Entrant>> {
    let compiled = pair.forth.compile()?;
    let safe = Contestant::safe(&compiled);
    safe.check_version(&pair.forth, &mut data[0])?;
    let mut entrants = vec![
        Entrant::new(SAFE, safe),
        Entrant::new(UNCHECKED, Contestant::unchecked(&compiled)),
    ];
    if data.len() > 1 {
        entrants.push(Entrant {
            place: 1,
            ..Entrant::new(VULKAN, Contestant::safe(&compiled))
        });
    }
    if pair.twins.iter().any(|twin| twin.role == Role::WideIndex) {
        entrants.push(Entrant::new(PUBLIC, Contestant::public(&compiled)?));
    }
    Ok(entrants)
}

/// The first Vulkan device. Mesa's software driver is good only for trying the harness.
fn open_vulkan(small: bool) -> Result<Device> {
    let device = Device::open("vulkan")?;
    ensure!(
        small || !device.to_string().contains("llvmpipe"),
        "{device} is no GPU"
    );
    Ok(device)
}

/// Notes one contestant's failure, which must not cost the others their results.
fn unless_failed<T>(label: &str, result: Result<T>, failures: &mut Vec<String>) -> Option<T> {
    let note = |error| failures.push(format!("{label}: {error:#}"));
    result.map_err(note).ok()
}

/// Says why a contestant that needs other software is left out.
fn optional<T>(name: &str, result: Result<T>) -> Option<T> {
    let report = |error| eprintln!("leaving out {name}: {error:#}");
    result.map_err(report).ok()
}
