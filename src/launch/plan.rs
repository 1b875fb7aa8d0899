//! From a checked launch to the one entry that runs it.

use std::sync::Arc;

use super::bind::{Binding, bind};
use super::footprint;
use super::geometry::{Request, by};
use super::padding::Padded;
use crate::arguments::Arg;
use crate::backend::{DeviceKind, Limits};
use crate::device::Device;
use crate::error::{Error, Result, invalid};
use crate::memory::Allocation;
use crate::program::Program;
use crate::queue::{Accesses, Demand, Explanation, PassedOver, Plan, Queue, Usage, Work};

/// A native block that needs more bytes than this may well be refused them.
const MODEST_SCRATCH: usize = 1 << 20;

/// What the caller said of a launch, beside its arguments.
#[derive(Debug, Default)]
pub(super) struct Settings {
    pub geometry: Request,
    pub unchecked: bool,
    pub only_entry: Option<usize>,
    /// Whether to leave a version for Hopper aside.
    pub portable: bool,
}

/// A launch whose arguments and geometry have been checked.
pub(super) struct Checked<'a> {
    pub program: &'a Arc<Program>,
    pub binding: Binding,
    accesses: Accesses,
    demand: Demand,
    limits: &'a Limits,
}

impl<'a> Checked<'a> {
    /// `None` for an empty launch.
    pub fn new(
        program: &'a Arc<Program>,
        args: &[Arg<'_>],
        settings: &Settings,
        device: &'a Device,
    ) -> Result<Option<Self>> {
        let limits = device.limits();
        let binding = bind(program, args, device)?;
        let work = Work::new(
            &program.info.signature,
            &binding.slots,
            &settings.geometry,
            limits,
        )?;
        check_support(program, binding.shared_bytes, device)?;
        if let Some(Work::Blocks(layout)) = work {
            if program.info.needs_whole_warps {
                layout.check_whole_warps()?;
            }
            layout.check_whole_clusters(program.info.cluster.unwrap_or(1))?;
        }
        Ok(work.map(|work| Self {
            program,
            accesses: footprint::accesses(&program.info, args, &binding.lengths, work),
            binding,
            demand: Demand {
                work,
                unchecked: settings.unchecked,
                only_entry: settings.only_entry,
                show_races: false,
            },
            limits,
        }))
    }

    /// Whether a native launch could fail: by a fault, its own or its input's, or for lack of memory.
    pub fn may_fail(&self, queue: &mut Queue) -> Result<bool> {
        let reads_spoiled = queue.meets_spoiled(&self.accesses);
        let chooser = queue.chooser(self.program, self.binding.shared_bytes as u32)?;
        let choice = chooser.choose(
            &self.program.info,
            self.limits,
            self.demand,
            &self.binding.slots,
        );
        let is_risky = choice.is_none_or(|choice| {
            let code = &self.program.machine_code[choice.entry];
            code.can_fault || code.scratch_bytes(choice.layout.block, 0) > MODEST_SCRATCH
        });
        Ok(reads_spoiled || is_risky)
    }

    /// Whether the launch stores every element of a parameter, and reads none.
    pub fn overwrites(&self, param: usize) -> bool {
        let length = self.binding.lengths[param];
        footprint::usage(&self.program.info, param, length, self.demand.work) == Usage::Overwrite
    }

    /// How much memory the launch's padded copies would take.
    pub fn scratch_bytes(mut self) -> Result<u64> {
        Ok(self.pad(Some(0))?.scratch_bytes)
    }

    /// Lays out padded copies from the address `scratch` on, and has the kernel use them. Maps get
    /// scratch memory whenever they need it, while `pad` can do without.
    fn pad(&mut self, scratch: Option<u64>) -> Result<Padded> {
        let info = &self.program.info;
        // Hopper code is chosen for the caller's extents, and has no entry for any others.
        let for_extents = scratch.filter(|_| !info.needs_hopper);
        match for_extents
            .and_then(|start| Padded::for_extents(&info.signature, &self.binding, start))
        {
            Some((padded, binding)) => {
                self.binding = binding;
                Ok(padded)
            }
            None => Padded::for_maps(info, &self.binding, scratch.unwrap_or(0))
                .map_err(Error::InvalidArgument),
        }
    }

    /// What keeps the launch from code for Hopper, which has no entry for every launch.
    pub fn obstacle(&self, queue: &mut Queue) -> Result<Option<PassedOver>> {
        let (info, slots) = (&self.program.info, &self.binding.slots);
        let chooser = queue.chooser(self.program, self.binding.shared_bytes as u32)?;
        Ok(
            match chooser.choose(info, self.limits, self.demand, slots) {
                Some(_) => None,
                None => chooser.first_refusal(info, self.limits, self.demand, slots),
            },
        )
    }

    fn refuse_obstacle(&self, queue: &mut Queue) -> Result<()> {
        if self.program.info.needs_hopper
            && let Some(PassedOver { reason, .. }) = self.obstacle(queue)?
        {
            return Err(invalid!("{reason}"));
        }
        Ok(())
    }

    /// Picks the entry. Guards see addresses, so every array must have its own by now.
    pub fn plan(mut self, queue: &mut Queue, scratch: Option<&Arc<Allocation>>) -> Result<Plan> {
        let padded = self.pad(scratch.map(|memory| memory.span().address))?;
        self.refuse_obstacle(queue)?;
        let (info, slots) = (&self.program.info, &mut self.binding.slots);
        self.demand.show_races = queue.backend.looks_for_races();
        let chooser = queue.chooser(self.program, self.binding.shared_bytes as u32)?;
        let Some(choice) = chooser.choose(info, self.limits, self.demand, slots) else {
            return Err(no_entry(self.demand));
        };
        if info.entries[choice.entry].private {
            // The queue fills in the fault slot.
            slots.extend([0, self.program.id as i64]);
            slots.extend(choice.derived.iter().map(|&value| i64::from(value)));
        }
        Ok(Plan {
            entry: choice.entry,
            layout: choice.layout,
            args: self.binding.slots,
            lengths: self.binding.lengths,
            map_shapes: padded.map_shapes,
            copies: padded.copies,
            shared_bytes: self.binding.shared_bytes as u32,
            accesses: self.accesses,
        })
    }

    /// What `plan` would pick. A host array's address is still zero, which is as well aligned as its
    /// copy's will be.
    pub fn explain(
        mut self,
        queue: &mut Queue,
        scratch: Option<&Arc<Allocation>>,
    ) -> Result<Explanation> {
        let padded = self
            .pad(scratch.map(|memory| memory.span().address))?
            .params;
        self.refuse_obstacle(queue)?;
        self.demand.show_races = queue.backend.looks_for_races();
        let info = &self.program.info;
        let chooser = queue.chooser(self.program, self.binding.shared_bytes as u32)?;
        let explanation = chooser.explain(info, self.limits, self.demand, &self.binding.slots);
        let name = |param: usize| info.signature.params[param].name.clone();
        Ok(Explanation {
            padded: padded.into_iter().map(name).collect(),
            ..explanation.ok_or_else(|| no_entry(self.demand))?
        })
    }
}

fn no_entry(demand: Demand) -> Error {
    match (demand.only_entry, demand.work) {
        (Some(only), _) => invalid!("its entry {only} cannot run this launch"),
        (None, Work::Indices(extents)) => {
            invalid!("{} threads exceed the device's largest grid", by(extents))
        }
        (None, Work::Blocks(_)) => invalid!("it has no checked version"),
    }
}

fn check_support(program: &Program, shared_bytes: u64, device: &Device) -> Result<()> {
    let (info, limits) = (&program.info, device.limits());
    let beyond_vulkan = info
        .spirv
        .unsupported
        .as_ref()
        .filter(|_| device.kind() == DeviceKind::Vulkan);
    let need = if let Some(what) = beyond_vulkan {
        format!("{what}, which no Vulkan device supports")
    } else if info.needs_hopper && !limits.is_hopper {
        format!("a Hopper GPU with CUDA 12 or later, which {device} is not")
    } else if info.target > limits.target {
        let reason = match info.target_reason.as_str() {
            "" => String::new(),
            reason => format!(" for {reason}"),
        };
        format!(
            "sm_{}{reason}, but {device} is sm_{}",
            info.target, limits.target
        )
    } else if shared_bytes > limits.shared_bytes.into() {
        let (needed, most) = (shared_bytes, limits.shared_bytes);
        format!("{needed} bytes of shared memory, but {device} gives a block at most {most}")
    } else {
        return Ok(());
    };
    Err(Error::Unsupported(format!(
        "kernel `{}` needs {need}",
        program.name()
    )))
}
