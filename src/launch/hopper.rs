//! Whether a launch can take a kernel's version for Hopper.

use std::sync::Arc;

use super::plan::{Checked, Settings};
use crate::arguments::Arg;
use crate::device::Device;
use crate::error::Result;
use crate::program::Program;
use crate::queue::PassedOver;

/// The Hopper version of a program, if the device can run it and the caller has not ruled it out.
pub(super) fn candidate<'a>(
    program: &'a Program,
    settings: &Settings,
    device: &Device,
) -> Option<&'a Arc<Program>> {
    let is_wanted =
        device.limits().is_hopper && !settings.portable && settings.only_entry.is_none();
    program.hopper.as_ref().filter(|_| is_wanted)
}

/// What keeps a launch from `hopper`, if anything does.
pub(super) fn obstacle(
    portable: &Program,
    hopper: &Arc<Program>,
    args: &[Arg<'_>],
    settings: &Settings,
    device: &Device,
) -> Result<Option<PassedOver>> {
    let is_given = settings.geometry.grid.is_some() || settings.geometry.block.is_some();
    let reason = if is_given && hopper.info.signature.geometry != portable.info.signature.geometry {
        "it has a grid and a block of its own".to_owned()
    } else {
        match Checked::new(hopper, args, settings, device) {
            Ok(Some(checked)) => {
                let mut queue = device.queue();
                match queue.refusal(hopper) {
                    Some(refusal) => refusal,
                    None => match checked.obstacle(&mut queue) {
                        Ok(obstacle) => return Ok(obstacle),
                        Err(error) => queue.refusal(hopper).ok_or(error)?,
                    },
                }
            }
            Ok(None) => "its grid is empty".to_owned(),
            Err(error) => error.to_string(),
        }
    };
    Ok(Some(PassedOver {
        entry: hopper.info.entries[0].symbol.clone(),
        reason,
        line: None,
    }))
}
