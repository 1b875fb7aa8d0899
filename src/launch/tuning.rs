//! Which of a kernel's variants a launch takes: the one that it names, or the fastest.

use std::time::Duration;

use warpforth_abi::Mode;

use super::bind::bind;
use super::plan::Settings;
use super::scratch::Scratch;
use super::winners::Case;
use super::{Kernel, Launch};
use crate::device::Device;
use crate::error::{Result, invalid};
use crate::queue::Work;

/// How often each variant runs. Its least time counts, which leaves out that of cold caches.
const TRIALS: usize = 4;

impl<'a> Launch<'a> {
    /// Any cudarc slice among the arguments must be leased.
    pub(super) fn wanted_variant(&self, device: &Device) -> Result<&'a Kernel> {
        let mut candidates = self.named_variants()?;
        if !self.wish.is_tuned || candidates.len() == 1 {
            return Ok(candidates[0]);
        }
        let program = candidates[0].program_for(device.kind())?;
        let (signature, geometry) = (&program.info.signature, &self.settings.geometry);
        let binding = bind(program, &self.args, device)?;
        let Some(work) = Work::new(signature, &binding.slots, geometry, device.limits())? else {
            return Ok(candidates[0]);
        };
        // The caller's grid could leave part of the work undone by a variant that expects another.
        let has_geometry = geometry.grid.is_some() || geometry.block.is_some();
        candidates.retain(|other| {
            let other = other.program().map(|other| &other.info.signature.geometry);
            !has_geometry || other.is_ok_and(|other| *other == signature.geometry)
        });

        let case = Case {
            device: device.to_string(),
            lengths: binding.lengths.to_vec(),
            work,
            wish: self.wish.clone(),
            is_portable: self.settings.portable,
            has_geometry,
        };
        if let Some(&winner) = self.kernel.winners.lock().get(&case) {
            return Ok(candidates[winner]);
        }
        let mut times = Vec::new();
        for (position, candidate) in candidates.iter().enumerate() {
            times.extend(self.try_out(candidate, device)?.zip(Some(position)));
        }
        // If none can run, the launch itself says why.
        let Some((_, winner)) = times.into_iter().min() else {
            return Ok(candidates[0]);
        };
        Ok(candidates[*self.kernel.winners.lock().entry(case).or_insert(winner)])
    }

    /// At least one.
    fn named_variants(&self) -> Result<Vec<&'a Kernel>> {
        let plain = |name: &str| name.to_uppercase().replace('-', "_");
        let fits = |variant: &&Kernel| {
            self.wish.constants.iter().all(|(name, value)| {
                let mut own = variant.constants.iter();
                own.any(|own| own.1 == *value && plain(own.0) == plain(name))
            })
        };
        let fitting = Vec::from_iter(self.kernel.variants().filter(fits));
        if !fitting.is_empty() {
            return Ok(fitting);
        }
        let wanted = describe(&self.wish.constants);
        if self.kernel.constants.is_empty() {
            return Err(invalid!("it has no variants, so none with {wanted}"));
        }
        let all = self.kernel.variants().map(|it| describe(it.constants));
        let all = Vec::from_iter(all).join("; ");
        Err(invalid!("it has no variant with {wanted}, only {all}"))
    }

    /// A variant's time on copies of the arguments, unless it cannot run them.
    fn try_out(&self, variant: &Kernel, device: &Device) -> Result<Option<Duration>> {
        let params = &variant.program()?.info.signature.params;
        let mut least = Duration::MAX;
        for _ in 0..TRIALS {
            let copies = (params.iter().zip(&self.args))
                .map(|(param, arg)| Scratch::new(arg, param.mode() != Mode::In, device));
            let mut copies = copies.collect::<Result<Vec<_>>>()?;
            let mut trial = variant.call(copies.iter_mut().map(Scratch::lend));
            trial.settings = Settings {
                geometry: self.settings.geometry,
                portable: self.settings.portable,
                ..Settings::default()
            };
            match trial.time(device) {
                Ok(time) => least = least.min(time),
                Err(_) => return Ok(None),
            }
        }
        Ok(Some(least))
    }
}

fn describe(constants: &[(impl AsRef<str>, i64)]) -> String {
    let settings = constants.iter();
    let settings = settings.map(|(name, value)| format!("{} = {value}", name.as_ref()));
    Vec::from_iter(settings).join(", ")
}
