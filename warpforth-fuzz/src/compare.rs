//! Compiles a program, runs every entry that a launch could use, and holds each to a prediction.

use std::slice;

use warpforth::__private::abi::Entry;
use warpforth::__private::{Kernel, forget_faults};
use warpforth::{Device, DeviceKind, Error, Fault};
use warpforth_core::{NoFiles, Outcome, Source};

use crate::case::{Arguments, Case};
use crate::failure::{Failure, Mismatch};
use crate::launch::Staged;
use crate::oracle::{Header, Oracle, Prediction, little_endian};
use crate::panics;
use crate::param::Contents;
use crate::setting::Setting;

/// What came of a case.
#[derive(Debug)]
pub enum Verdict {
    /// Every entry did as predicted.
    Agrees,
    /// The interpreter predicts nothing, for this reason.
    SetAside(String),
    /// Something went wrong.
    Fails(Box<Failure>),
}

/// Checks one case.
pub fn replay(case: &Case, setting: &Setting, device: &Device) -> Verdict {
    let Case { source, arguments } = case;
    let predicted = Oracle::new(source).and_then(|oracle| Ok((oracle.predict(arguments)?, oracle)));
    let (prediction, oracle) = match predicted {
        Ok(predicted) => predicted,
        Err(stop) => return Verdict::SetAside(format!("{stop:?}")),
    };
    if !can_judge(device, &prediction) {
        return Verdict::SetAside("Vulkan does not promise these floats".into());
    }
    let trial = Trial {
        header: &oracle.header,
        arguments,
        prediction: &prediction,
    };
    let run = |compiled| trial.run(&compiled, device).map(drop);
    match Compiled::new(source, setting, slice::from_ref(device)).and_then(run) {
        Ok(()) => Verdict::Agrees,
        Err(mismatch) if mismatch.is_foreseen_fault() => Verdict::SetAside(mismatch.detail),
        Err(mismatch) => Verdict::Fails(Failure::new(case.clone(), setting, device, mismatch)),
    }
}

/// Whether the device promises all that the prediction rests on.
pub(crate) fn can_judge(device: &Device, prediction: &Prediction) -> bool {
    device.kind() != DeviceKind::Vulkan || !prediction.needs_ieee
}

pub(crate) struct Compiled {
    kernel: Kernel,
    entries: Vec<Entry>,
    /// `None` if the native device would interpret the others.
    native_entries: Option<Vec<Entry>>,
    /// Vulkan refuses these, with a message.
    has_16_bit_atomics: bool,
}

impl Compiled {
    pub fn new(source: &str, setting: &Setting, devices: &[Device]) -> Result<Compiled, Mismatch> {
        let (source, mut options) = (Source::new("fuzz.forth", source), setting.options());
        options.native = (devices.iter()).any(|device| device.kind() == DeviceKind::Native);
        let compile = || warpforth_core::compile(source, &options, &mut NoFiles);
        let Outcome { value, report } = panics::catch(compile).map_err(Mismatch::panic)?;
        let Some(compiled) = value.and_then(|mut kernels| kernels.pop()) else {
            let error = report.diagnostics().iter().find(|each| each.is_error());
            let rendered = error.map(|error| report.render(error, false));
            return Err(Mismatch::refusal(rendered.unwrap_or_default()));
        };
        let native = compiled.native.as_ref().ok();
        Ok(Compiled {
            entries: compiled.info.entries.clone(),
            has_16_bit_atomics: (compiled.info.spirv.unsupported.as_ref())
                .is_some_and(|reason| reason.contains("atomics on 16-bit floats")),
            native_entries: native.map(|native| native.info.entries.clone()),
            kernel: panics::catch(|| warpforth_native_loader::load(compiled))
                .map_err(Mismatch::panic)?,
        })
    }

    /// The entries that a device runs by its own means.
    fn entries_for(&self, device: &Device) -> &[Entry] {
        match device.kind() {
            DeviceKind::Native => self.native_entries.as_deref().unwrap_or_default(),
            DeviceKind::Vulkan if self.has_16_bit_atomics => &[],
            _ => &self.entries,
        }
    }
}

/// A launch, and what must come of it.
pub(crate) struct Trial<'a> {
    pub header: &'a Header,
    pub arguments: &'a Arguments,
    pub prediction: &'a Prediction,
}

impl Trial<'_> {
    /// Runs each entry whose guard holds, and gives their symbols.
    pub fn run<'c>(
        &self,
        compiled: &'c Compiled,
        device: &Device,
    ) -> Result<Vec<&'c str>, Mismatch> {
        let mut runs = Vec::new();
        let entries = compiled.entries_for(device);
        for (entry, Entry { symbol, safe, .. }) in entries.iter().enumerate() {
            if !safe && !self.prediction.fault_lines.is_empty() {
                continue;
            }
            let is_last = entry + 1 == entries.len();
            let run = || self.run_entry(&compiled.kernel, entry, is_last, device);
            let outcome = panics::catch(run).unwrap_or_else(|panic| Err(Mismatch::panic(panic)));
            let has_run = outcome.map_err(|mismatch| Mismatch {
                detail: format!("entry {entry}, `{symbol}`: {}", mismatch.detail),
                ..mismatch
            })?;
            runs.extend(has_run.then_some(symbol.as_str()));
        }
        Ok(runs)
    }

    /// Tells whether the entry's guard let it run.
    fn run_entry(
        &self,
        kernel: &Kernel,
        entry: usize,
        must_run: bool,
        device: &Device,
    ) -> Result<bool, Mismatch> {
        let before = &self.prediction.before;
        let mut staged =
            Staged::new(device, self.header, self.arguments, before).map_err(Mismatch::error)?;
        // SAFETY: `run` takes an entry without checks only if the interpreter found no fault.
        match unsafe { staged.launch(kernel, entry) } {
            Ok(()) => self.check_fault(None)?,
            Err(Error::Fault(fault)) => self.check_fault(Some(&fault))?,
            Err(Error::InvalidArgument(_)) if !must_run => return Ok(false),
            Err(other) => return Err(Mismatch::error(other)),
        }
        forget_faults(device).map_err(Mismatch::error)?;
        for (position, param) in &staged.params {
            if let Some(contents) = param.read_back().map_err(Mismatch::error)? {
                self.check_memory(*position, &contents)?;
            }
        }
        Ok(true)
    }

    fn check_fault(&self, fault: Option<&Fault>) -> Result<(), Mismatch> {
        let lines = &self.prediction.fault_lines;
        let is_expected = |line| self.prediction.threads_met || lines.contains(&line);
        match (fault, lines.first()) {
            (None, None) => Ok(()),
            (None, Some(line)) => Err(Mismatch::new("no fault", format!("line {line} faults"))),
            (Some(fault), None) => Err(Mismatch::new("a false fault", fault)),
            (Some(fault), Some(_)) if is_expected(fault.line()) => Ok(()),
            (Some(fault), Some(line)) => {
                let detail = format!("line {line} faults first, but {fault}");
                Err(Mismatch::new("a fault on the wrong line", detail))
            }
        }
    }

    /// After a fault, only the margins are known.
    fn check_memory(&self, position: usize, written: &Contents) -> Result<(), Mismatch> {
        let name = &self.header.declarations[position].name;
        if !written.has_clean_margins {
            return Err(Mismatch::new(
                "a stray write",
                format!("it is beside `{name}`"),
            ));
        }
        let expected = &self.prediction.after[position];
        let difference = expected.first_difference(&written.bytes);
        let Some(offset) = difference.filter(|_| self.prediction.fault_lines.is_empty()) else {
            return Ok(());
        };
        let (element, size) = (expected.element, expected.element.size());
        let show = |bytes: &[u8]| match little_endian(&bytes[offset / size * size..][..size]) {
            bits if element.is_float() => format!("{:?} ({bits:#x})", element.decode(bits)),
            bits => format!("{} ({bits:#x})", element.extend(bits)),
        };
        let (actual, expected) = (show(&written.bytes), show(&expected.bytes));
        let detail = format!(
            "element {} of `{name}` is {actual}, not {expected}",
            offset / size
        );
        Err(Mismatch::new("a wrong result", detail))
    }
}
