//! Turns what the interpreter found into an error in the kernel's own terms.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::time::Duration;

use warpforth_abi::KernelInfo;
use warpforth_sim::{Event, NamedAddress, Report, ReportKind, Space};

use super::regions::Area;
use crate::error::Error;

pub(super) fn describe(
    info: &KernelInfo,
    areas: &[Area<'_>],
    error: &warpforth_sim::Error,
) -> Error {
    match error {
        warpforth_sim::Error::Report(report) => Error::Sanitizer(explain(info, areas, report)),
        warpforth_sim::Error::OutOfMemory => Error::OutOfMemory(format!(
            "the sanitizer ran out of memory in kernel `{}`: it needs 4 to 13 times the size of the \
             written arrays, and more for narrow elements\n  use smaller arrays, or turn it off with \
             `Device::set_sanitizer` or `--no-sanitizer`",
            info.signature.name
        )),
        refusal => Error::InvalidArgument(refusal.to_string()),
    }
}

/// Says on standard error where a launch that takes long is.
pub(super) fn print_notice(info: &KernelInfo, delay: Duration, event: &Event) {
    let (name, seconds) = (&info.signature.name, delay.as_secs());
    let notice = format!("kernel `{name}` is still running after {seconds} seconds");
    let _ = writeln!(io::stderr(), "warpforth: {notice}\n  --> {event}");
}

fn explain(info: &KernelInfo, areas: &[Area<'_>], report: &Report) -> String {
    let mut message = format!("kernel `{}` has {}", info.signature.name, report.kind);
    if let Some(place) = &report.place {
        let place = as_element(info, areas, place).unwrap_or_else(|| place.to_string());
        let _ = write!(message, " at {place}");
    }
    for event in [&report.event].into_iter().chain(&report.other) {
        let _ = write!(message, "\n  --> {event}");
    }
    let space = report.place.as_ref().map(|place| place.space);
    let advice = match (report.kind, space) {
        (ReportKind::StepBudget, _) => {
            "if the loop does end, raise the budget with `Device::set_step_budget` or \
             `--step-budget`"
        }
        (ReportKind::EndlessLoop, _) => "it has come back to the same registers and memory",
        (ReportKind::UnwrittenRead, Some(Space::Global)) => {
            "what an `out` array holds at first depends on the argument: write the element first, \
             or remove the `out`"
        }
        _ => return message,
    };
    format!("{message}\n  {advice}")
}

/// The place as an element of a declared array, if it is the start of one.
fn as_element(info: &KernelInfo, areas: &[Area<'_>], place: &NamedAddress) -> Option<String> {
    let name = place.name.as_deref()?;
    let (size, space) = match place.space {
        Space::Global => (
            areas.iter().find(|area| area.name == name)?.element_size,
            "",
        ),
        Space::Shared => {
            let (_, size) = info.arrays.iter().find(|array| array.0 == name)?;
            (*size, "shared ")
        }
        _ => return None,
    };
    let (index, within) = (
        place.offset / u64::from(size),
        place.offset % u64::from(size),
    );
    (within == 0).then(|| format!("element {index} of {space}`{name}`"))
}
