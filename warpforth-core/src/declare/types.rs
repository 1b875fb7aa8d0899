//! The `types` directive, and the types that other directives name.

use warpforth_abi::Element;

use super::arguments::Arguments;
use super::{Declarer, TypeParam, overriding};
use crate::diagnostic::{Diagnostic, Report, quote};
use crate::options::Options;
use crate::source::Span;
use crate::syntax::{Directive, Entity, Scope};

/// What the name of a `\! types` stands for in this compilation: its override, or its first choice.
pub(crate) fn chosen_type(
    name: Span,
    list: Span,
    scope: Scope,
    options: &Options,
    report: &Report,
) -> Result<Entity, Diagnostic> {
    let choices = choices(&mut Arguments::new(report.text(list), list, name))?;
    let Some(text) = overriding(report.text(name), scope, options) else {
        return Ok(Entity::Type(choices[0]));
    };
    let chosen = Element::from_name(text.trim()).filter(|chosen| choices.contains(chosen));
    chosen.map(Entity::Type).ok_or_else(|| {
        let (name, text) = (quote(report.text(name)), quote(text));
        let message = format!("{name} is overridden with {text}, which is not one of these types");
        Diagnostic::error(list, message).help("choose one of them, or add it to the list")
    })
}

fn choices(arguments: &mut Arguments) -> Result<Vec<Element>, Diagnostic> {
    let mut choices = Vec::new();
    for (name, span) in arguments.list("its types, as in `\\! types T f32 f64`")? {
        let problem = match Element::from_name(name) {
            Some(element) if choices.contains(&element) => "is listed twice",
            Some(element) => {
                choices.push(element);
                continue;
            }
            None => "is not a number of a fixed width",
        };
        let all = Element::ALL.map(Element::name).join(" ");
        return Err(
            Diagnostic::error(span, format!("{} {problem}", quote(name)))
                .help(format!("list some of `{all}`")),
        );
    }
    Ok(choices)
}

impl Declarer<'_> {
    /// Notes a `types` directive, unless an override has settled it or the parser has refused it.
    pub fn type_param(&mut self, directive: &Directive) -> Result<(), Diagnostic> {
        let Some(entry) = directive.entry.map(|id| self.dictionary.entry(id)) else {
            return Ok(());
        };
        let is_open = overriding(&entry.name, self.scope, self.options).is_none();
        if !is_open || !matches!(entry.entity, Entity::Type(_)) {
            return Ok(());
        }
        let name = entry.name.clone();
        let choices = choices(&mut self.arguments(directive))?;
        let types = &mut self.declarations.types;
        let count = types
            .iter()
            .fold(choices.len(), |n, it| n * it.choices.len());
        if count > crate::limits::INSTANCES {
            let limit = crate::limits::INSTANCES;
            let message = format!("these lists make {count} kernels, past the limit of {limit}");
            return Err(Diagnostic::error(directive.arguments, message));
        }
        types.push(TypeParam {
            name,
            choices,
            params: Vec::new(),
        });
        Ok(())
    }
}
