//! From text to IR: parses, declares, checks names, and lowers each kernel.

use std::collections::BTreeSet;

use warpforth_abi::{DataType, Signature};

use crate::declare::{self, Constant, Declarations, TypeParam, VariedConstant};
use crate::diagnostic::{Diagnostic, Lint, Report, quote};
use crate::hash::Map;
use crate::lower::{self, Lowered, StackListing, Unit, Work};
use crate::options::Options;
use crate::source::{Loader, Source, Span};
use crate::syntax::{self, DeclaredStruct, Entity, EntryId, Literal, Program, Scope, Slip};
use crate::{ir, pipeline, ptx};

/// A kernel as its callers see it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name, parameters and geometry.
    pub signature: Signature,
    /// The comment lines right above `\! kernel`, without their backslashes.
    pub doc: String,
    /// Where its name is written.
    pub name_span: Span,
    /// Where each parameter's name is written.
    pub param_spans: Vec<Span>,
    /// Its `types`, less those that an override has settled.
    pub types: Vec<TypeParam>,
    /// The same of its `variants`.
    pub(crate) variants: Vec<VariedConstant>,
    /// The structs that its own file declares or its parameters need, each after those that it holds.
    pub structs: Vec<DeclaredStruct>,
    /// The constants that its own file defines for it, and every `\! const` that it can see.
    pub constants: Vec<(String, Constant)>,
}

/// A program with its kernels' declarations. It may have errors.
pub(crate) struct Parsed {
    pub program: Program,
    kernels: Vec<Declarations>,
}

impl Parsed {
    /// Gives `None` only after an error that makes the rest of the source meaningless.
    ///
    /// A source with slips is read again as it was probably meant, and the shorter report is kept.
    pub fn read(
        source: Source,
        options: &Options,
        loader: &mut dyn Loader,
        report: &mut Report,
    ) -> Option<Parsed> {
        let mut read = |source, slips: &mut [Slip], report: &mut Report| {
            Parsed::read_once(source, slips, options, loader, report)
        };
        let first = read(source, &mut [], report)?;
        let mut slips = syntax::find_slips(&first.program, report);
        let mut shorter = report.for_rereading();
        if !slips.is_empty()
            && let Some(second) = read(report.sources[0].clone(), &mut slips, &mut shorter)
            && shorter.has_errors()
            && second.errors(&shorter) <= first.errors(report)
        {
            *report = shorter;
            return Some(second);
        }
        Some(first)
    }

    fn read_once(
        source: Source,
        slips: &mut [Slip],
        options: &Options,
        loader: &mut dyn Loader,
        report: &mut Report,
    ) -> Option<Parsed> {
        if let Err(message) = pipeline::check_options(options) {
            report.add(Diagnostic::unplaced(message));
        }
        let mut program = syntax::parse(source, options, slips, loader, report)?;
        let kernels = declare::declare(&mut program, options, report);
        let parsed = Parsed { program, kernels };
        parsed.check_kernel_names(report);
        Some(parsed)
    }

    /// How many errors there are before any kernel is lowered.
    fn errors(&self, report: &Report) -> usize {
        let is_reported = |span| {
            report
                .diagnostics()
                .iter()
                .any(|each| each.span() == Some(span))
        };
        let unknown = syntax::unknown_words(&self.program).into_iter();
        report.diagnostics().len() + unknown.filter(|word| !is_reported(word.1)).count()
    }

    pub fn declarations(&self) -> Vec<Declaration> {
        let dictionary = &self.program.dictionary;
        let kernels = (0..).zip(self.program.kernels.iter().zip(&self.kernels));
        let declarations = kernels.map(|(index, (text, declared))| Declaration {
            types: declared.types.clone(),
            variants: declared.variants.clone(),
            structs: self.structs_of(declared),
            constants: self.constants_of(Scope::Kernel(index), declared),
            signature: declared.signature.clone(),
            doc: text.doc.clone(),
            name_span: text.name_span,
            param_spans: declared
                .params
                .iter()
                .map(|&id| dictionary.entry(id).span)
                .collect(),
        });
        declarations.collect()
    }

    fn structs_of(&self, kernel: &Declarations) -> Vec<DeclaredStruct> {
        let all: Vec<&DeclaredStruct> = self.program.dictionary.structs().collect();
        let name = |ty: &DataType| Some(ty.as_struct()?.name.clone());
        let params = kernel.signature.params.iter();
        let mut needed: BTreeSet<String> = params.filter_map(|param| name(&param.ty)).collect();
        let mut structs = Vec::new();
        for declared in all.into_iter().rev() {
            if declared.span.file == 0 || needed.contains(&declared.layout.name) {
                needed.extend(
                    declared
                        .layout
                        .fields
                        .iter()
                        .filter_map(|field| name(&field.ty)),
                );
                structs.push(declared.clone());
            }
        }
        structs.reverse();
        structs
    }

    fn constants_of(&self, scope: Scope, kernel: &Declarations) -> Vec<(String, Constant)> {
        let dictionary = &self.program.dictionary;
        let is_own = |&(id, entry): &(EntryId, &syntax::Entry)| {
            matches!(entry.entity, Entity::Constant(_) | Entity::Type(_))
                && entry.serves(scope)
                && (entry.is_declared || entry.span.file == 0)
                && dictionary.find(&entry.name, scope) == Some(id)
        };
        let entries = (0..).map(EntryId).zip(dictionary.entries()).filter(is_own);
        let constants = entries.filter_map(|(_, entry)| {
            let value = match entry.entity {
                Entity::Type(element) => Constant::Type(element),
                Entity::Constant(Literal::Float { single, .. })
                    if kernel.float == ir::Type::F32 =>
                {
                    Constant::F32(single)
                }
                Entity::Constant(Literal::Float { double, .. }) => Constant::F64(double),
                Entity::Constant(literal) => Constant::Integer(literal.integer()?),
                _ => return None,
            };
            Some((entry.name.clone(), value))
        });
        constants.collect()
    }

    /// Whether a kernel silences the warning with this name.
    pub fn allows(&self, kernel: usize, warning: &str) -> bool {
        self.kernels[kernel].allows(warning)
    }

    /// The names of the `\! const` directives.
    pub fn constants(&self) -> impl Iterator<Item = &str> {
        let entries = self.program.dictionary.entries().iter();
        let constants = entries.filter(|entry| {
            entry.is_declared
                && !entry.name.starts_with('.')
                && matches!(
                    entry.entity,
                    Entity::Constant(_) | Entity::Type(_) | Entity::Invalid
                )
        });
        constants.map(|entry| entry.name.as_str())
    }

    pub fn check_names(&self, options: &Options, report: &mut Report) {
        for (name, _) in &options.constants {
            if !self
                .constants()
                .any(|declared| declare::same_name(name, declared))
            {
                let error = Diagnostic::unplaced(format!(
                    "there is no constant {} to override",
                    quote(name)
                ));
                report.add(
                    error
                        .help("declare it with `\\! const NAME VALUE`")
                        .suggest(name, self.constants()),
                );
            }
        }
        syntax::check_names(&self.program, &self.kernels, report);
    }

    /// Gives every kernel's IR, unless there is an error. That of an unwanted kernel is empty.
    pub fn lower(
        &self,
        options: &Options,
        mut listing: Option<&mut StackListing>,
        report: &mut Report,
    ) -> Option<Vec<Lowered>> {
        let mut kernels = Vec::new();
        let mut is_called = vec![false; self.program.dictionary.entries().len()];
        let mut budget = Work::FILE;
        for (index, declarations) in self.kernels.iter().enumerate() {
            if !options.wants_kernel(index) {
                is_called.fill(true);
                kernels.push(Lowered::default());
                continue;
            }
            let unit = Unit {
                program: &self.program,
                index,
                declarations,
                sources: report.sources(),
                options,
                budget,
            };
            let mut lowered = lower::lower(&unit, listing.as_deref_mut());
            budget = budget.less(lowered.work);
            lowered
                .diagnostics
                .drain(..)
                .for_each(|diagnostic| report.add(diagnostic));
            if lowered.is_past_limit {
                is_called.fill(true);
                break;
            }
            is_called
                .iter_mut()
                .zip(&lowered.is_called)
                .for_each(|(known, new)| *known |= new);
            kernels.push(lowered);
        }
        self.check_uncalled(is_called, options, listing, report);
        self.check_names(options, report);
        if report.has_errors() {
            // The word at fault may be the store.
            let nothing_stored = Some(Lint::NothingStored.name());
            report
                .diagnostics
                .retain(|each| each.name.as_deref() != nothing_stored);
            return None;
        }
        for lowered in kernels.iter().filter(|_| options.verify) {
            if let Err(reason) = ir::verify(&lowered.kernel, &lowered.body) {
                panic!("lowering made invalid IR: {reason}");
            }
        }
        Some(kernels)
    }

    fn check_uncalled(
        &self,
        is_called: Vec<bool>,
        options: &Options,
        listing: Option<&mut StackListing>,
        report: &mut Report,
    ) {
        // With a stack in memory, a definition need not have one effect.
        if options.dynamic_stack_fallback
            || self.kernels.iter().any(|kernel| kernel.has_dynamic_stack)
        {
            return;
        }
        for diagnostic in lower::check_uncalled(
            &self.program.dictionary,
            report.sources(),
            is_called,
            listing,
        ) {
            let name = diagnostic.name.as_deref();
            if !name.is_some_and(|name| self.kernels.iter().any(|kernel| kernel.allows(name))) {
                report.add(diagnostic);
            }
        }
    }

    /// Kernels share a module, so their names must differ even once they are spelt for PTX.
    fn check_kernel_names(&self, report: &mut Report) {
        let mut seen = Map::default();
        for kernel in &self.program.kernels {
            if let Some(first) = seen.insert(ptx::entry_symbol(&kernel.name).to_uppercase(), kernel)
            {
                let message = match first.name.eq_ignore_ascii_case(&kernel.name) {
                    true => format!("the kernel {} is declared twice", quote(&kernel.name)),
                    false => format!(
                        "the kernels {} and {} would have one name in PTX",
                        quote(&first.name),
                        quote(&kernel.name)
                    ),
                };
                report.add(
                    Diagnostic::error(kernel.name_span, message)
                        .label(first.name_span, "the first is here"),
                );
            }
        }
    }
}
