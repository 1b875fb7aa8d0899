//! Passes as users name them: in options, and to run on one function.

use super::{COARSEN, HIGHEST_LEVEL, VERSION, context};
use crate::analysis::Graph;
use crate::ir::{Function, Kernel, Rules};
use crate::options::Options;
use crate::passes::{CSE, PASSES, SIMPLIFY};

/// Runs the pass with this name, as for a private entry that assumes nothing.
pub(crate) fn run_named(
    kernel: &Kernel,
    function: Function,
    name: &str,
) -> Result<Function, String> {
    check_pass_name(name)?;
    let Some(pass) = PASSES.iter().find(|pass| pass.name == name) else {
        return Err(format!(
            "`{name}` chooses a kernel's entries, and cannot run on one function"
        ));
    };
    let is_a_rule = [SIMPLIFY.name, CSE.name].contains(&name);
    let rules = Rules {
        simplify: !is_a_rule,
        share: !is_a_rule,
    };
    let mut context = context(kernel, rules, Graph::new(kernel, None), true);
    Ok((pass.run)(function, &mut context))
}

/// Says what is wrong with the options' level or pass names, if anything is.
pub(crate) fn check_options(options: &Options) -> Result<(), String> {
    if options.opt_level > HIGHEST_LEVEL {
        return Err(format!(
            "the optimisation level is {}, but must be from 0 to {HIGHEST_LEVEL}",
            options.opt_level
        ));
    }
    options
        .disabled_passes
        .iter()
        .filter(|name| options.user_passes.iter().all(|pass| pass.name() != *name))
        .chain(&options.print_after)
        .try_for_each(|name| check_pass_name(name))
}

/// The names of the passes.
pub fn pass_names() -> Vec<&'static str> {
    PASSES
        .iter()
        .map(|pass| pass.name)
        .chain([VERSION.name, COARSEN.name])
        .collect()
}

fn check_pass_name(name: &str) -> Result<(), String> {
    let names = pass_names();
    if names.contains(&name) {
        return Ok(());
    }
    Err(format!(
        "unknown pass `{name}`: expected one of {}",
        names.join(", ")
    ))
}
