//! Turns what the interpreter found into an error in the kernel's own terms.

use std::fmt::Write;

use warpforth_abi::KernelInfo;
use warpforth_sim::{Place, ReportKind, Space};

use super::regions::Area;
use crate::error::Error;

pub(super) fn describe(
    info: &KernelInfo,
    areas: &[Area<'_>],
    error: &warpforth_sim::Error,
) -> Error {
    let warpforth_sim::Error::Report(report) = error else {
        return Error::InvalidArgument(error.to_string());
    };
    let mut message = format!("kernel `{}` has {}", info.signature.name, report.kind);
    if let Some(place) = &report.place {
        let place = as_element(info, areas, place).unwrap_or_else(|| place.to_string());
        let _ = write!(message, " at {place}");
    }
    for event in [&report.event].into_iter().chain(&report.other) {
        let _ = write!(message, "\n  --> {event}");
    }
    if report.kind == ReportKind::StepBudget {
        message
            .push_str("\n  if the loop does end, raise the budget with `Device::set_step_budget`");
    }
    Error::Sanitizer(message)
}

/// The place as an element of a declared array, if it is the start of one.
fn as_element(info: &KernelInfo, areas: &[Area<'_>], place: &Place) -> Option<String> {
    let name = place.name.as_deref()?;
    let (size, space) = match place.space {
        Space::Global => (
            areas.iter().find(|area| area.name == name)?.element_size,
            "",
        ),
        Space::Shared => {
            let array = info.shared.iter().find(|array| array.name == name)?;
            (array.element_size, "shared ")
        }
        _ => return None,
    };
    let (index, within) = (
        place.offset / u64::from(size),
        place.offset % u64::from(size),
    );
    (within == 0).then(|| format!("element {index} of {space}`{name}`"))
}
