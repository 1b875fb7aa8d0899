//! Turns a kernel's directives into its signature, its arrays and its settings.

mod arguments;
mod arrays;
mod constants;
mod declarations;
mod declarer;
mod extent;
mod hopper;
mod padding;
mod params;
mod settings;
mod structs;
mod types;
mod variants;

use crate::diagnostic::{Diagnostic, Report};
use crate::ir;
use crate::options::Options;
use crate::syntax::{Directive, Program, Scope, look_alike};
use arguments::data_type;
use constants::overriding;
use declarer::Declarer;
use extent::fixed_extents;

pub(crate) use arrays::scratch_array;
pub(crate) use constants::constant;
pub use constants::{Constant, same_name};
pub use declarations::TypeParam;
pub(crate) use declarations::{
    Declarations, DeclaredMap, DeclaredRing, LocalArray, VariedConstant,
};
pub(crate) use hopper::NEEDS_WARPGROUPS;
pub(crate) use params::REDUCTIONS;
pub(crate) use settings::needs_grid;
pub(crate) use structs::{Line, structure};
pub(crate) use types::chosen_type;
pub(crate) use variants::chosen_variant;

/// The keyword of every directive.
pub(crate) const DIRECTIVES: [&str; 24] = [
    "kernel",
    "param",
    "shared",
    "private",
    "table",
    "map",
    "ring",
    "const",
    "types",
    "variants",
    "struct",
    "field",
    "threads",
    "block",
    "grid",
    "pad",
    "persistent",
    "cluster",
    "min-blocks",
    "float",
    "math",
    "target",
    "stack",
    "allow",
];

/// Reads the directives of every kernel. A name whose directive has an error is left undeclared.
pub(crate) fn declare(
    program: &mut Program,
    options: &Options,
    report: &mut Report,
) -> Vec<Declarations> {
    let mut kernels = Vec::new();
    for (index, kernel) in program.kernels.iter().enumerate() {
        let mut declarer = Declarer {
            dictionary: &mut program.dictionary,
            scope: Scope::Kernel(index as u32),
            report,
            options,
            declarations: Declarations::default(),
            layout: ir::Kernel::default(),
            errors: Vec::new(),
        };
        declarer.declarations.signature.name = kernel.name.clone();
        declarer.kernel(&[&program.directives[..], &kernel.directives].concat());
        let Declarer {
            declarations,
            errors,
            ..
        } = declarer;
        // One kernel's variant of a constant need not suit the file's others.
        for error in errors.into_iter().filter(|_| options.wants_kernel(index)) {
            report.add(blame_look_alike(error, report));
        }
        kernels.push(declarations);
    }
    kernels
}

/// The error for a typographic character in the text that an error points at, or else that error.
pub(crate) fn blame_look_alike(error: Diagnostic, report: &Report) -> Diagnostic {
    let span = error.span();
    span.and_then(|span| look_alike(report.text(span), span))
        .unwrap_or(error)
}

impl Declarer<'_> {
    fn kernel(&mut self, directives: &[Directive]) {
        let report = self.report;
        let is = |directive: &Directive, keyword| {
            report.text(directive.keyword).eq_ignore_ascii_case(keyword)
        };
        let (params, others): (Vec<&Directive>, _) =
            directives.iter().partition(|each| is(each, "param"));
        for directive in directives.iter().filter(|each| is(each, "types")) {
            if let Err(error) = self.type_param(directive) {
                self.refuse(directive, error);
            }
        }
        self.params(&params);

        let mut settings = settings::Settings::default();
        for directive in others {
            let keyword = report.text(directive.keyword).to_ascii_lowercase();
            self.dictionary.current_file = directive.keyword.file;
            let result = match (keyword.as_str(), directive.entry) {
                ("const" | "types", _) => Ok(()),
                ("variants", _) => self.variants(directive),
                ("map", Some(entry)) => self.map(entry, directive),
                ("ring", Some(entry)) => self.ring(entry, directive),
                (_, Some(entry)) => self.local_array(&keyword, entry, directive),
                (_, None) => self.setting(&keyword, directive, &mut settings),
            };
            if let Err(error) = result {
                self.refuse(directive, error);
            }
        }
        self.dictionary.current_file = 0;
        let (cluster, pad) = (settings.span_of("cluster"), settings.span_of("pad"));
        self.settle(settings);
        self.settle_rings();
        self.settle_cluster(cluster);
        self.settle_padding(pad);
    }
}
