//! Whether a launch can take a kernel's version for Hopper, and has room for padded copies.

use std::sync::Arc;

use super::plan::Checked;
use super::{Launch, leases};
use crate::backend::DeviceKind;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::memory::{Allocation, Contents};
use crate::program::Program;
use crate::queue::PassedOver;

impl<'a> Launch<'a> {
    /// Runs `step` with the program's version for Hopper if nothing rules that out, or else with the
    /// program itself.
    pub(super) fn in_best_version<T>(
        &mut self,
        program: &'a Arc<Program>,
        device: &Device,
        step: impl FnOnce(&mut Self, &'a Arc<Program>) -> Result<T>,
    ) -> Result<T> {
        let settings = &self.settings;
        let is_wanted =
            device.limits().is_hopper && !settings.portable && settings.only_entry.is_none();
        let hopper = program.hopper.as_ref().filter(|_| is_wanted);
        // Only tensor cores, which the other devices lack, gain enough to pay for the copies.
        let wants_padding = program.info.signature.padding.is_some()
            && matches!(device.kind(), DeviceKind::Cuda | DeviceKind::Cpu);
        let needs_padding = !program.info.maps.is_empty();
        if hopper.is_none() && !wants_padding && !needs_padding {
            return step(self, program);
        }
        // The choice depends on addresses, which a cudarc slice has only once it is lent.
        let _leases = leases::take(program, &mut self.args, device)?;
        if let Some(hopper) = hopper {
            self.obstacle = self.try_hopper(program, hopper, device)?;
            if self.obstacle.is_none() {
                return step(self, hopper);
            }
        }
        if (wants_padding || needs_padding)
            && let Some(checked) = Checked::new(program, &self.args, &self.settings, device)?
        {
            self.padding = match self.room_to_pad(checked, device) {
                Err(Error::OutOfMemory(_)) if !needs_padding => None,
                room => room?,
            };
        }
        step(self, program)
    }

    /// Readies the launch for `hopper`, or tells what keeps it from that.
    fn try_hopper(
        &mut self,
        portable: &Program,
        hopper: &Arc<Program>,
        device: &Device,
    ) -> Result<Option<PassedOver>> {
        let because = |reason| {
            Ok(Some(PassedOver {
                entry: hopper.info.entries[0].symbol.clone(),
                reason,
                line: None,
            }))
        };
        let geometry = &self.settings.geometry;
        let is_given = geometry.grid.is_some() || geometry.block.is_some();
        if is_given && hopper.info.signature.geometry != portable.info.signature.geometry {
            return because("it has a grid and a block of its own".to_owned());
        }
        let checked = match Checked::new(hopper, &self.args, &self.settings, device) {
            Ok(Some(checked)) => checked,
            Ok(None) => return because("its grid is empty".to_owned()),
            Err(error) => return because(error.to_string()),
        };
        let mut queue = device.queue();
        if let Some(refusal) = queue.refusal(hopper) {
            return because(refusal);
        }
        match checked.obstacle(&mut queue) {
            Ok(None) => drop(queue),
            Ok(obstacle) => return Ok(obstacle),
            Err(error) => return because(queue.refusal(hopper).ok_or(error)?),
        }
        match self.room_to_pad(checked, device) {
            Ok(padding) => self.padding = padding,
            Err(Error::InvalidArgument(rule)) => return because(rule),
            Err(Error::OutOfMemory(why)) => {
                return because(format!("it needs padded copies of its arrays: {why}"));
            }
            Err(error) => return Err(error),
        }
        Ok(None)
    }

    /// Memory for the launch's padded copies, if it has any.
    fn room_to_pad(&self, checked: Checked, device: &Device) -> Result<Option<Arc<Allocation>>> {
        let signature = &checked.program.info.signature;
        let staged = (0..signature.params.len())
            .filter(|&index| self.args[index].is_on_host())
            .map(|index| {
                checked.binding.lengths[index] * signature.params[index].ty.size() as usize
            })
            .sum();
        let contents = match checked.scratch_bytes()? as usize {
            0 => return Ok(None),
            bytes if signature.padding.is_some() => Contents::Zeros(bytes),
            bytes => Contents::Unspecified(bytes),
        };
        // The host's arrays are staged later, when it is too late to do without the copies.
        let _kept_free = Allocation::new(device, Contents::Unspecified(staged), &[])?;
        Allocation::new(device, contents, &[]).map(Some)
    }
}
