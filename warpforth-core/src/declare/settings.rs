//! The directives that declare no name: geometry, floats and the like.

use warpforth_abi::{Element, Extent, Geometry};

use super::arguments::Arguments;
use super::{Declarer, extent};
use crate::diagnostic::{Diagnostic, Lint, quote};
use crate::ir::{Space, Type};
use crate::options::{Math, Target};
use crate::source::Span;
use crate::syntax::Directive;

const BLOCK_THREADS: i64 = 1024;
const BLOCK_DEPTH: i64 = 64;

/// What the directives so far have said, where that depends on the others.
#[derive(Default)]
pub(super) struct Settings {
    seen: Vec<(String, Span)>,
    threads: Vec<Extent>,
    grid: Vec<Extent>,
    block: Option<[u32; 3]>,
    float: Option<Type>,
    math: Option<Math>,
}

impl Settings {
    pub fn span_of(&self, keyword: &str) -> Option<Span> {
        self.seen
            .iter()
            .find(|seen| seen.0 == keyword)
            .map(|seen| seen.1)
    }
}

impl Declarer<'_> {
    pub fn setting(
        &mut self,
        keyword: &str,
        directive: &Directive,
        settings: &mut Settings,
    ) -> Result<(), Diagnostic> {
        let arguments = &mut self.arguments(directive);
        if keyword == "allow" {
            return self.allow(arguments);
        }
        if let Some(first) = settings.span_of(keyword) {
            let message = format!("the kernel has two `{keyword}` directives");
            return Err(
                Diagnostic::error(directive.keyword, message).label(first, "the first is here")
            );
        }
        settings.seen.push((keyword.into(), directive.keyword));
        match keyword {
            "threads" => settings.threads = self.axes(arguments, keyword, 3)?.0,
            "grid" => settings.grid = self.axes(arguments, keyword, 3)?.0,
            "block" => settings.block = Some(self.block(arguments)?),
            "persistent" => self.declarations.is_persistent = true,
            "pad" => self.pad(arguments)?,
            "cluster" => self.cluster(arguments)?,
            "min-blocks" => self.declarations.min_blocks = Some(self.min_blocks(arguments)?),
            "float" => {
                settings.float = Some(
                    arguments.choose("float width", &[("f32", Type::F32), ("f64", Type::F64)])?,
                )
            }
            "math" => settings.math = Some(parse(arguments, "`strict`, `contract` or `fast`")?),
            "target" => {
                self.declarations.target =
                    parse::<Target>(arguments, "a target, such as `sm_80`")?.number()
            }
            _ => {
                self.declarations.has_dynamic_stack =
                    arguments.choose("stack", &[("dynamic", true)])?
            }
        }
        arguments.end()
    }

    fn allow(&mut self, arguments: &mut Arguments) -> Result<(), Diagnostic> {
        let mut next = Some(arguments.expect_word("the name of a warning")?);
        while let Some((word, span)) = next {
            for name in word.split_terminator(',') {
                let mut known = self
                    .options
                    .user_passes
                    .iter()
                    .map(|pass| pass.name())
                    .chain(Lint::NAMES);
                if !known.any(|known| known.eq_ignore_ascii_case(name)) {
                    return Err(Diagnostic::error(
                        span,
                        format!("unknown warning {}", quote(name)),
                    )
                    .note(format!("the warnings are `{}`", Lint::NAMES.join(" ")))
                    .suggest(name, Lint::NAMES));
                }
                self.declarations.allowed.push(name.into());
            }
            next = arguments.word();
        }
        Ok(())
    }

    fn axes(
        &mut self,
        arguments: &mut Arguments,
        keyword: &str,
        most: usize,
    ) -> Result<(Vec<Extent>, Span), Diagnostic> {
        let (text, span) = arguments.rest("a size for each axis, as in `16,16`")?;
        let extents = self.extents(text, span)?;
        if extents.len() > most {
            return Err(Diagnostic::error(
                span,
                format!("`{keyword}` has at most {most} axes"),
            ));
        }
        match extents
            .iter()
            .any(|each| matches!(each, Extent::Number(..0)))
        {
            true => Err(Diagnostic::error(
                span,
                format!("`{keyword}` cannot be negative"),
            )),
            false => Ok((extents, span)),
        }
    }

    fn block(&mut self, arguments: &mut Arguments) -> Result<[u32; 3], Diagnostic> {
        let (extents, span) = self.axes(arguments, "block", 3)?;
        let mut block = [1; 3];
        for (size, each) in block.iter_mut().zip(&extents) {
            *size = extent::positive(each, span, "a block's size")?;
        }
        if block.into_iter().fold(1, i64::saturating_mul) > BLOCK_THREADS || block[2] > BLOCK_DEPTH
        {
            let message =
                format!("a block has at most {BLOCK_THREADS} threads, and {BLOCK_DEPTH} along z");
            return Err(Diagnostic::error(span, message));
        }
        Ok(block.map(|size| size as u32))
    }

    fn min_blocks(&self, arguments: &mut Arguments) -> Result<u32, Diagnostic> {
        let (text, span) = arguments.rest("a number of blocks")?;
        match extent::constant(text, span, self.dictionary, self.scope)? {
            count @ 1..=32 => Ok(count as u32),
            _ => Err(Diagnostic::error(
                span,
                "a multiprocessor holds from 1 to 32 blocks",
            )),
        }
    }

    /// Checks the directives against one another, and fills in the defaults.
    pub fn settle(&mut self, settings: Settings) {
        let float = match settings.span_of("float") {
            Some(_) => settings.float.unwrap_or(Type::F64),
            None => self.default_float(),
        };
        let default_math = if float == Type::F32 {
            Math::Contract
        } else {
            Math::Strict
        };
        self.declarations.float = float;
        self.declarations.math = self.options.math.or(settings.math).unwrap_or(default_math);

        if let (Some(span), None) = (settings.span_of("persistent"), settings.span_of("block")) {
            self.errors.push(Diagnostic::error(
                span,
                "`persistent` needs a declared `block`",
            ));
        }
        self.declarations.threads = settings.span_of("threads");
        if let Some(threads) = self.declarations.threads {
            self.refuse_blocks(threads, &settings);
        }
        self.declarations.signature.geometry = match self.declarations.threads {
            Some(_) => Geometry::Threads(settings.threads),
            None => Geometry::Grid {
                grid: settings.grid,
                block: settings.block,
            },
        };
    }

    fn default_float(&mut self) -> Type {
        let first = |test: fn(Element) -> bool| {
            let (_, id) = self.elements().find(|&(ty, _)| ty.holds(&test))?;
            Some(self.dictionary.entry(id).span)
        };
        let wide = first(|element| element == Element::F64);
        let narrow = first(|element| element.is_float() && element != Element::F64);
        if let (Some(wide), Some(narrow)) = (wide, narrow) {
            let error = Diagnostic::error(
                wide.max(narrow),
                "the width of this kernel's floats is not clear",
            )
            .label(wide, "this is f64")
            .label(narrow, "this is narrower")
            .help("add `\\! float f32` or `\\! float f64`");
            self.errors.push(error);
        }
        if narrow.is_some() && wide.is_none() {
            Type::F32
        } else {
            Type::F64
        }
    }

    fn refuse_blocks(&mut self, threads: Span, settings: &Settings) {
        let shared = self
            .declarations
            .arrays
            .iter()
            .find(|local| local.array.space == Space::Shared);
        let conflicts = [
            ("`grid`", settings.span_of("grid")),
            ("`block`", settings.span_of("block")),
            (
                "a shared array",
                shared.map(|local| self.dictionary.entry(local.entry).span),
            ),
        ];
        for (what, span) in conflicts {
            self.errors
                .extend(span.map(|span| needs_grid(what, span, threads)));
        }
    }
}

/// A word that the options can also give.
fn parse<T: std::str::FromStr<Err = String>>(
    arguments: &mut Arguments,
    what: &str,
) -> Result<T, Diagnostic> {
    let (word, span) = arguments.expect_word(what)?;
    word.parse()
        .map_err(|message: String| Diagnostic::error(span, message))
}

/// The error for something that has no meaning under `threads`.
pub(crate) fn needs_grid(what: &str, span: Span, threads: Span) -> Diagnostic {
    Diagnostic::error(span, format!("{what} cannot be used with `threads`"))
        .label(threads, "this leaves blocks and threads to the compiler")
        .help("declare `block` and `grid` in place of `threads`, or work from `GLOBAL-ID` alone")
}
