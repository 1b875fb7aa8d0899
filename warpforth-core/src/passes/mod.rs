//! The optimiser's passes, one to a file, and `rewrite`, on which most are built. `pipeline` puts
//! them in order.

mod address;
mod bounds;
mod context;
mod contract;
mod dce;
mod divide;
mod forward;
mod hoist_checks;
mod if_convert;
mod join_branches;
mod licm;
mod merge;
mod narrow;
mod narrow_shuffles;
mod promote;
mod prove;
mod retype;
mod rewrite;
mod shrink;
mod unroll;
mod unroll_partly;

pub(crate) use bounds::{LARGEST_UNIT, valid_indices};
pub(crate) use context::Context;
pub(crate) use contract::forbid as forbid_contraction;
use rewrite::Without;
pub(crate) use rewrite::{Flow, GO_ON, Rewrite, Rewriter, Unchanged};
#[cfg(feature = "native")]
pub(crate) use {merge::merge_where, narrow::narrow_where};

use crate::ir::{Function, Rules};

/// An optimisation that has a name.
pub(crate) struct Pass {
    pub name: &'static str,
    /// The lowest level at which it runs.
    pub level: u8,
    pub run: fn(Function, &mut Context) -> Function,
}

macro_rules! passes {
    ($($constant:ident: $name:literal, $level:literal, $run:expr;)*) => {
        $(pub(crate) const $constant: Pass = Pass { name: $name, level: $level, run: $run };)*
        pub(crate) const PASSES: &[Pass] = &[$($constant),*];
    };
}

passes! {
    CONTRACT: "contract", 0, contract::run;
    SIMPLIFY: "simplify", 1, simplify;
    CSE: "cse", 1, share;
    DCE: "dce", 1, dce::run;
    UNROLL: "unroll", 2, unroll::run;
    PROMOTE: "promote", 1, promote::run;
    RETYPE: "retype", 1, retype::run;
    IF_CONVERT: "if-convert", 2, if_convert::run;
    PROVE: "prove", 1, prove::run;
    JOIN_BRANCHES: "join-branches", 2, join_branches::run;
    FORWARD: "forward", 2, forward::run;
    MERGE: "merge", 3, merge::run;
    HOIST_CHECKS: "hoist-checks", 3, hoist_checks::run;
    UNROLL_PARTLY: "unroll-partly", 3, unroll_partly::run;
    LICM: "licm", 2, licm::run;
    ADDRESS: "address", 2, address::run;
    NARROW: "narrow", 2, narrow::run;
    DIVIDE: "divide", 2, divide::run;
    SHRINK: "shrink", 2, shrink::run;
}

/// `simplify` and `cse` are the builder's rules, so they also act within every other pass.
fn simplify(function: Function, context: &mut Context) -> Function {
    let rules = Rules {
        simplify: true,
        ..context.rules
    };
    Rewriter::new(&function, rules).run(&mut Unchanged)
}

fn share(function: Function, context: &mut Context) -> Function {
    let rules = Rules {
        share: true,
        ..context.rules
    };
    Rewriter::new(&function, rules).run(&mut Unchanged)
}
