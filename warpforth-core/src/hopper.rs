//! Hopper as a machine, and the version of a kernel that is compiled for it alone.
//!
//! Its threads wait for one another in many ways, and copies outlive the thread that starts them,
//! so no thread may leave at a fault. Its one safe entry therefore has no checks: the guard proves
//! them all, and a launch that the guard turns away takes the kernel's other version.

use warpforth_abi::{FaultKind, KernelInfo};

use crate::diagnostic::Diagnostic;
use crate::gpu::Gpu;
use crate::ir::{Check, Feature, Function, HopperOp, Kernel, Op};
use crate::legalize::IndexMapping;
use crate::options::Options;
use crate::passes::Pass;
use crate::pipeline::{self, Allowed, Finished, Machine, Plan, Role};
use crate::ptx;

struct Hopper(Gpu);

impl Machine for Hopper {
    const PROVING: &[Pass] = Gpu::PROVING;
    const GROWING: &[Pass] = &[];
    const TUNING: &[Pass] = Gpu::TUNING;

    fn plans(&self, kernel: &Kernel, _: &Function, _: Allowed) -> Vec<Plan> {
        let symbol = ptx::entry_symbol(&kernel.signature.name);
        let guarded = Role::Guarded {
            unchecked_copy: false,
        };
        let plan = |(suffix, role)| Plan {
            symbol: format!("{symbol}{suffix}"),
            role,
            mapping: IndexMapping::BY_CALLER,
            tiling: None,
        };
        [("$hopper", guarded), ("", Role::Public)].map(plan).into()
    }

    fn describe(&self, kernel: &Kernel, info: &mut KernelInfo) {
        self.0.describe(kernel, info);
        info.target = info.target.max(90);
        info.needs_hopper = true;
        info.cluster = kernel.cluster;
        info.maps.clone_from(&kernel.maps);
    }
}

/// Whether the code runs on sm_90a alone.
pub(crate) fn is_needed(kernel: &Kernel, body: &Function) -> bool {
    !kernel.maps.is_empty()
        || (body.body).any(&mut |inst| inst.op.info().feature == Some(Feature::Hopper))
}

/// Takes such code as far as the back end. The proofs need every pass, whatever the options say.
pub(crate) fn finish(
    mut kernel: Kernel,
    body: Function,
    options: &Options,
) -> Result<Finished, Box<Diagnostic>> {
    let options = Options {
        opt_level: Options::default().opt_level,
        disabled_passes: Vec::new(),
        ..options.clone()
    };
    body.body.walk(&mut |inst| {
        if let Op::Hopper(HopperOp::StoreTile { map, .. }) = inst.op {
            kernel.maps[usize::from(map)].is_stored = true;
        }
    });
    let machine = Hopper(Gpu::new(&kernel, &body, &options));
    let finished = pipeline::optimise(kernel, body, &options).specialise(&machine);
    if finished.info.target > 90 {
        let message = "Hopper's words run on sm_90a alone, but this kernel has a later target";
        return Err(finished.kernel.error_at(Default::default(), message).into());
    }

    let mut unproved = None;
    finished.functions[0].body.walk(&mut |inst| {
        if let Op::Check(Check::Lowered(site)) = inst.op {
            unproved.get_or_insert((inst.loc, site));
        }
    });
    let Some((loc, site)) = unproved else {
        return Ok(finished);
    };
    let doubt = match &finished.info.sites[site as usize].kind {
        FaultKind::Other(phrase) => format!("it {phrase}"),
        FaultKind::Misaligned(bytes) => format!("an address is not a multiple of {bytes}"),
        _ => "an access is out of bounds".to_owned(),
    };
    let message = "a kernel with Hopper's words must be proved not to fault, and this word is not";
    let error = (finished.kernel.error_at(loc, message))
        .note(format!(
            "nothing that a launch knows rules out that {doubt}"
        ))
        .help("bound the value, as with `MIN`, `MAX`, `AND` or `IF`");
    Err(error.into())
}
