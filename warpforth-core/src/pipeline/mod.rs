//! From the front end's IR to the entries that a back end writes out.
//!
//! A kernel is optimised once, as the code of one thread or index. It is then specialised for a
//! [`Machine`]: each entry gets its own copy, and further passes run on that with what it may assume.

mod machine;
mod names;
mod runner;

use warpforth_abi::{Entry, KernelInfo, SharedArray};

use crate::analysis::Graph;
use crate::ir::{Function, Kernel, Op, Rules, Space};
use crate::legalize::{Reductions, Sites, lower_checks, lower_primitives, map_indices};
use crate::options::Options;
use crate::passes::*;
pub(crate) use machine::{Allowed, Machine, Plan, Role};
pub use names::pass_names;
pub(crate) use names::{check_options, run_named};
use runner::Runner;

/// Once for the kernel, after `contract`.
const SHARED: &[Pass] = &[PROMOTE, UNROLL, PROMOTE, FORWARD, RETYPE, DCE, IF_CONVERT];

/// What the options treat as a pass, though it chooses entries instead.
struct Switch {
    name: &'static str,
    /// The lowest level at which it is on.
    level: u8,
}

/// Whether there are guarded entries.
const VERSION: Switch = Switch {
    name: "version",
    level: 2,
};

/// Whether a thread may run several indices.
const COARSEN: Switch = Switch {
    name: "coarsen",
    level: 3,
};

const HIGHEST_LEVEL: u8 = 3;

/// A kernel that is ready for a back end.
pub(crate) struct Finished {
    pub kernel: Kernel,
    pub info: KernelInfo,
    /// The code of each of `info.entries`.
    pub functions: Vec<Function>,
    /// What `print_after` and `time_passes` asked for.
    pub log: String,
}

/// A kernel that is optimised as far as no machine matters.
#[derive(Clone)]
pub(crate) struct Optimised<'a> {
    pub kernel: Kernel,
    pub body: Function,
    runner: Runner<'a>,
}

/// The options must have passed [`check_options`].
pub(crate) fn optimise(kernel: Kernel, mut body: Function, options: &Options) -> Optimised<'_> {
    let mut runner = Runner::new(options, &kernel.signature.name);
    let mut context = context(&kernel, runner.rules(), Graph::new(&kernel, None), false);
    body = runner.step("lower", &kernel, || body);
    body = match runner.runs(&CONTRACT) {
        true => runner.run(&[CONTRACT], body, &mut context),
        false => runner.step("lower", &kernel, || forbid_contraction(body, &mut context)),
    };
    // These are the builder's rules, which have now seen all the code.
    for rules in [SIMPLIFY, CSE] {
        if runner.runs(&rules) {
            runner.show(rules.name, &kernel, &body);
        }
    }
    body = runner.run(SHARED, body, &mut context);
    Optimised {
        kernel,
        body,
        runner,
    }
}

impl Optimised<'_> {
    /// Makes the kernel's entries for a machine.
    pub fn specialise(self, machine: &impl Machine) -> Finished {
        let (mut kernel, runner) = (self.kernel, self.runner);
        let reductions = Reductions::declare(&mut kernel);
        let allowed = Allowed {
            guards: runner.is_enabled(VERSION.name, VERSION.level),
            coarsening: runner.is_enabled(COARSEN.name, COARSEN.level),
        };
        let mut entries = Entries {
            machine,
            kernel: &kernel,
            runner,
            sites: Sites::default(),
            made: Vec::new(),
            needs_general: false,
        };
        for plan in machine.plans(&kernel, &self.body, allowed) {
            entries.add_planned(&plan, &self.body, &reductions);
        }

        let (log, sites) = (entries.runner.into_log(), entries.sites.list);
        let (entries, functions) = entries.made.into_iter().unzip();
        let mut info = KernelInfo {
            entries,
            sites,
            write_only: crate::analysis::write_only_params(&kernel, &self.body),
            ..describe(&kernel)
        };
        machine.describe(&kernel, &mut info);
        Finished {
            kernel,
            info,
            functions,
            log,
        }
    }
}

/// The entries of one kernel for one machine, while they are being made.
struct Entries<'a, M> {
    machine: &'a M,
    kernel: &'a Kernel,
    runner: Runner<'a>,
    sites: Sites,
    made: Vec<(Entry, Function)>,
    /// Whether the last entry leaves launches for a [`Role::General`] one.
    needs_general: bool,
}

impl<M: Machine> Entries<'_, M> {
    fn add_planned(&mut self, plan: &Plan, body: &Function, reductions: &Reductions) {
        let is_made = self
            .made
            .iter()
            .any(|(entry, _)| entry.symbol == plan.symbol);
        if is_made || plan.role == Role::General && !self.needs_general {
            return;
        }
        let (kernel, rules, mapping) = (self.kernel, self.runner.rules(), plan.mapping);
        let entry = Entry {
            symbol: plan.symbol.clone(),
            private: plan.role != Role::Public,
            safe: plan.role != Role::Public,
            tiling: plan.tiling,
            ..Entry::default()
        };
        self.runner.entry.clone_from(&entry.symbol);
        let step = match mapping.coarsened_tiling() {
            Some(_) => COARSEN.name,
            None => "lower",
        };
        let mut function = self.runner.step(step, kernel, || {
            map_indices(body, kernel, reductions, mapping, rules)
        });
        let graph = match plan.role {
            Role::Guarded { .. } | Role::Aligned => Graph::assuming(kernel, body, mapping.tiling),
            Role::General => Graph::assuming(kernel, body, mapping.tiling).generally(),
            Role::Public | Role::Fallback => Graph::new(kernel, mapping.tiling),
        };
        let mut context = Context {
            expects_alignment: plan.role == Role::Aligned,
            ..context(kernel, rules, graph, entry.private)
        };
        if !entry.safe {
            function = without_checks(function);
        }
        function = self.runner.run(M::PROVING, function, &mut context);
        if plan.role == Role::Aligned && !self.machine.gains_from_alignment(plan, body, &function) {
            return;
        }

        if plan.role.has_unchecked_copy() && function.has_checks() {
            let unchecked = Entry {
                symbol: format!("{}$unchecked", entry.symbol),
                safe: false,
                ..entry.clone()
            };
            let function = without_checks(function.clone());
            self.add(unchecked, plan, function, context.clone());
        }
        self.add(entry, plan, function, context);
    }

    fn add(&mut self, mut entry: Entry, plan: &Plan, mut function: Function, mut context: Context) {
        let (kernel, runner) = (self.kernel, &mut self.runner);
        runner.entry.clone_from(&entry.symbol);
        if plan.role.is_guarded() {
            function = runner.run(M::GROWING, function, &mut context);
        }
        function = runner.step("lower", kernel, || {
            let function = lower_checks(function, &mut context, &mut self.sites);
            self.machine.legalize(plan, function, &mut context)
        });
        if plan.role.is_guarded() {
            function = runner.run(M::UNROLLING, function, &mut context);
        }
        function = runner.run(M::TUNING, function, &mut context);
        function = runner.step("lower", kernel, || {
            lower_primitives(function, kernel, context.rules)
        });
        runner.show(VERSION.name, kernel, &function);
        self.needs_general = context.graph.is_too_particular();
        (entry.guard, entry.derived) = context.graph.into_guard(kernel);
        self.made.push((entry, function));
    }
}

fn context(kernel: &Kernel, rules: Rules, graph: Graph, exclusive: bool) -> Context<'_> {
    Context {
        kernel,
        rules,
        graph,
        exclusive,
        expects_alignment: false,
    }
}

fn without_checks(mut function: Function) -> Function {
    function
        .body
        .retain(&|inst| !matches!(inst.op, Op::Check(_)));
    function
}

/// What the runtime needs to know of a kernel's declarations.
fn describe(kernel: &Kernel) -> KernelInfo {
    let shared = kernel
        .arrays
        .iter()
        .filter(|array| array.space == Space::Shared && array.bytes > 0);
    KernelInfo {
        signature: kernel.signature.clone(),
        is_persistent: kernel.is_persistent,
        arrays: kernel
            .arrays
            .iter()
            .map(|array| (array.name.clone(), array.element_size()))
            .collect(),
        shared: shared
            .map(|array| SharedArray {
                name: array.name.clone(),
                offset: array.offset,
                bytes: array.bytes,
                element_size: array.element_size(),
            })
            .collect(),
        ..KernelInfo::default()
    }
}
