//! The `variants` directive.

use super::arguments::Arguments;
use super::{Declarer, VariedConstant, overriding};
use crate::diagnostic::{Diagnostic, Report, quote};
use crate::limits;
use crate::options::Options;
use crate::source::Span;
use crate::syntax::{Directive, Entity, Literal, Scope, parse_number};

/// What a name that `\! variants` declares stands for: its override, or its first value.
pub(crate) fn chosen_variant(
    name: Span,
    list: Span,
    scope: Scope,
    options: &Options,
    report: &Report,
) -> Result<Entity, Diagnostic> {
    let values = values(&mut Arguments::new(report.text(list), list, name))?;
    let value = match overriding(report.text(name), scope, options) {
        None => values[0],
        Some(text) => integer(text.trim()).ok_or_else(|| {
            let (quoted, text) = (quote(report.text(name)), quote(text));
            let message = format!("{quoted} is overridden with {text}, which is not an integer");
            Diagnostic::error(name, message)
        })?,
    };
    Ok(Entity::Constant(Literal::Integer(value)))
}

fn integer(text: &str) -> Option<i64> {
    parse_number(text).ok()?.integer()
}

fn values(arguments: &mut Arguments) -> Result<Vec<i64>, Diagnostic> {
    let mut values = Vec::new();
    for (text, span) in arguments.list("its values, as in `\\! variants TILE 64 128`")? {
        let problem = match integer(text) {
            None => "is not an integer",
            Some(value) if values.contains(&value) => "is listed twice",
            Some(_) if values.len() == limits::VARIANTS => "is past the limit on variants",
            Some(value) => {
                values.push(value);
                continue;
            }
        };
        let message = format!("{} {problem}", quote(text));
        return Err(Diagnostic::error(span, message));
    }
    Ok(values)
}

impl Declarer<'_> {
    /// Notes a `variants` directive, unless an override has settled it or the parser has refused it.
    pub fn variants(&mut self, directive: &Directive) -> Result<(), Diagnostic> {
        let Some(entry) = directive.entry.map(|id| self.dictionary.entry(id)) else {
            return Ok(());
        };
        let Entity::Constant(default) = entry.entity else {
            return Ok(());
        };
        let (name, span) = (entry.name.clone(), directive.arguments);
        let mut values = values(&mut Arguments::new(
            self.report.text(span),
            span,
            directive.keyword,
        ))?;
        if overriding(&name, self.scope, self.options).is_some() {
            return Ok(());
        }
        let refuse = |problem: String| Err(Diagnostic::error(span, problem));
        let Some(first) = values.iter().position(|&n| Some(n) == default.integer()) else {
            return refuse(format!("the list must hold {}'s own value", quote(&name)));
        };
        values[..=first].rotate_right(1);
        let lists = &mut self.declarations.variants;
        if lists.iter().any(|list| list.name == name) {
            return refuse(format!("{} has its variants already", quote(&name)));
        }
        let count = lists.iter().fold(values.len(), |n, it| n * it.values.len());
        if count > limits::VARIANTS {
            let limit = limits::VARIANTS;
            return refuse(format!(
                "these lists make {count} variants, past the limit of {limit}"
            ));
        }
        lists.push(VariedConstant { name, values });
        Ok(())
    }
}
