//! Turns a kernel's directives into its signature, its arrays and its settings.

mod arguments;
mod arrays;
mod constants;
mod extent;
mod hopper;
mod params;
mod settings;
mod structs;
mod types;
mod variants;

use warpforth_abi::{DataType, Extent, Geometry, Param, ParamKind, Signature};

use crate::diagnostic::{Diagnostic, Report};
use crate::ir::{self, Type};
use crate::options::{Math, Options};
use crate::source::Span;
use crate::syntax::{Dictionary, Directive, EntryId, Program, Scope, look_alike};
use arguments::Arguments;
use constants::overriding;
use types::{data_type, fixed_extents};

pub(crate) use arrays::{LocalArray, scratch_array};
pub(crate) use constants::constant;
pub use constants::{Constant, same_name};
pub(crate) use hopper::{DeclaredMap, DeclaredRing, NEEDS_WARPGROUPS};
pub(crate) use params::REDUCTIONS;
pub use structs::{DeclaredStruct, ExistingType};
pub(crate) use structs::{Line, structure};
pub use types::TypeParam;
pub(crate) use types::chosen_type;
pub(crate) use variants::{VariedConstant, chosen_variant};

/// The keyword of every directive.
pub(crate) const DIRECTIVES: [&str; 23] = [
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
    "persistent",
    "cluster",
    "min-blocks",
    "float",
    "math",
    "target",
    "stack",
    "allow",
];

/// What one kernel declares.
#[derive(Clone)]
pub(crate) struct Declarations {
    pub signature: Signature,
    /// The entry of each parameter, and of each bound extent.
    pub params: Vec<EntryId>,
    pub bound: Vec<EntryId>,
    /// The parameters that another declaration depends on.
    pub used_in_extents: Vec<EntryId>,
    /// The `types` that no override has settled.
    pub types: Vec<TypeParam>,
    /// The same of its `variants`.
    pub variants: Vec<VariedConstant>,
    /// The shared and private arrays and the tables.
    pub arrays: Vec<LocalArray>,
    pub maps: Vec<DeclaredMap>,
    pub rings: Vec<DeclaredRing>,
    pub is_persistent: bool,
    /// The blocks in a cluster, if there are several.
    pub cluster: Option<u32>,
    pub float: Type,
    pub math: Math,
    /// The declared floor, as in 80; zero if there is none.
    pub target: u32,
    pub min_blocks: Option<u32>,
    pub has_dynamic_stack: bool,
    /// Where `threads` is written, if it is.
    pub threads: Option<Span>,
    allowed: Vec<String>,
}

impl Declarations {
    /// What holds for a word that is lowered apart from its kernel: only the lints' settings.
    pub fn of_a_word_in(kernel: &Declarations) -> Declarations {
        Declarations {
            allowed: kernel.allowed.clone(),
            ..Declarations::default()
        }
    }

    pub fn allows(&self, warning: &str) -> bool {
        self.allowed
            .iter()
            .any(|name| name.eq_ignore_ascii_case(warning))
    }

    /// Each parameter, with its number and its entry.
    pub fn each_param(&self) -> impl Iterator<Item = (u32, &Param, EntryId)> {
        let params = self.signature.params.iter().zip(&self.params);
        (0..)
            .zip(params)
            .map(|(index, (param, &id))| (index, param, id))
    }

    /// The parameter that an entry is.
    pub fn param(&self, id: EntryId) -> Option<&Param> {
        let index = self.params.iter().position(|&param| param == id)?;
        Some(&self.signature.params[index])
    }

    /// Whether an entry is a scalar parameter or a bound extent.
    pub fn is_scalar(&self, id: EntryId) -> bool {
        match self.param(id) {
            Some(param) => param.kind == ParamKind::Scalar && param.ty.as_struct().is_none(),
            None => self.bound.contains(&id),
        }
    }

    /// How many warpgroups the block has, if it is declared as a row of them.
    pub fn warpgroups(&self) -> Option<u32> {
        match self.block()? {
            [threads, 1, 1] if threads.is_multiple_of(128) => Some(threads / 128),
            _ => None,
        }
    }

    pub fn block(&self) -> Option<[u32; 3]> {
        match self.signature.geometry {
            Geometry::Grid { block, .. } => block,
            Geometry::Threads(_) => None,
        }
    }
}

impl Default for Declarations {
    fn default() -> Declarations {
        Declarations {
            signature: Signature::default(),
            params: Vec::new(),
            bound: Vec::new(),
            used_in_extents: Vec::new(),
            types: Vec::new(),
            variants: Vec::new(),
            arrays: Vec::new(),
            maps: Vec::new(),
            rings: Vec::new(),
            is_persistent: false,
            cluster: None,
            float: Type::F64,
            math: Math::Strict,
            target: 0,
            min_blocks: None,
            has_dynamic_stack: false,
            threads: None,
            allowed: Vec::new(),
        }
    }
}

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

/// The error for something that has no meaning under `threads`.
pub(crate) fn needs_grid(what: &str, span: Span, threads: Span) -> Diagnostic {
    Diagnostic::error(span, format!("{what} cannot be used with `threads`"))
        .label(threads, "this leaves blocks and threads to the compiler")
        .help("declare `block` and `grid` in place of `threads`, or work from `GLOBAL-ID` alone")
}

struct Declarer<'a> {
    dictionary: &'a mut Dictionary,
    scope: Scope,
    report: &'a Report,
    options: &'a Options,
    declarations: Declarations,
    /// The arrays so far, laid out to see whether they fit.
    layout: ir::Kernel,
    errors: Vec<Diagnostic>,
}

impl<'a> Declarer<'a> {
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
        let cluster = settings.place("cluster");
        self.settle(settings);
        self.settle_rings();
        self.settle_cluster(cluster);
    }

    fn refuse(&mut self, directive: &Directive, error: Diagnostic) {
        self.errors.push(error);
        let span = directive.keyword.to(directive.arguments);
        let span = Span {
            start: directive.keyword.end,
            ..span
        };
        self.dictionary
            .excuse_names(self.report.text(span), span, self.scope);
    }

    fn arguments(&self, directive: &Directive) -> Arguments<'a> {
        let before = directive
            .entry
            .map_or(directive.keyword, |id| self.dictionary.entry(id).span);
        Arguments::new(
            self.report.text(directive.arguments),
            directive.arguments,
            before,
        )
    }

    fn element(&self, name: &str) -> Option<DataType> {
        data_type(name, self.dictionary, self.scope)
    }

    /// Parses extents that may use the kernel's integer parameters and bound extents.
    fn extents(&mut self, text: &str, span: Span) -> Result<Vec<Extent>, Diagnostic> {
        let declarations = &mut self.declarations;
        extent::list(text, span, self.dictionary, self.scope, &mut |id| {
            if let Some(index) = declarations.bound.iter().position(|&bound| bound == id) {
                return Some(Extent::Bound(index as u32));
            }
            let index = declarations.params.iter().position(|&param| param == id)?;
            let param = &declarations.signature.params[index];
            declarations.used_in_extents.push(id);
            (param.kind == ParamKind::Scalar && param.ty.is_integer())
                .then_some(Extent::Param(index as u32))
        })
    }

    /// Every declared element type, with the name that has it.
    fn elements(&self) -> impl Iterator<Item = (&DataType, EntryId)> {
        let declarations = &self.declarations;
        let params = declarations
            .each_param()
            .map(|(_, param, id)| (&param.ty, id));
        let arrays = declarations
            .arrays
            .iter()
            .map(|local| (&local.ty, local.entry));
        params.chain(arrays)
    }
}
