//! All that the parser gives.

use super::{Body, Dictionary, EntryId, Name, Scope};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// A root file with all that it includes.
#[derive(Default)]
pub(crate) struct Program {
    pub dictionary: Dictionary,
    /// The directives that stand before the first kernel or in included files.
    pub directives: Vec<Directive>,
    /// The code that stands there, which gives values to `CONSTANT`s that need a kernel to run in.
    pub prologue: Body,
    pub kernels: Vec<KernelText>,
    pub usage: Usage,
}

/// The text from one `\! kernel` to the next.
pub(crate) struct KernelText {
    pub name: String,
    pub name_span: Span,
    pub doc: String,
    pub directives: Vec<Directive>,
    pub body: Body,
}

/// A directive other than `kernel`. Its arguments are read once all names are known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directive {
    pub keyword: Span,
    /// The name that it declares, if it is a directive that does.
    pub entry: Option<EntryId>,
    /// What follows the keyword and the name, without any comment.
    pub arguments: Span,
}

/// What the parser has noted for the checks that need the whole dictionary.
#[derive(Default)]
pub(crate) struct Usage {
    /// Every word that is neither a local nor a keyword.
    pub names: Vec<(Name, Span)>,
    /// What a later `\! allow` may accept.
    pub lints: Vec<(Scope, Diagnostic)>,
    pub indices: Vec<IndexUse>,
    pub locals: Vec<LocalUse>,
}

/// A local's name, in its list or in code.
pub(crate) struct LocalUse {
    pub span: Span,
    /// The name in the list.
    pub binding: Span,
    pub scope: Scope,
}

/// An `I`, `J` or `K` inside enough loops to be an index.
pub(crate) struct IndexUse {
    pub name: Name,
    pub span: Span,
    /// The `DO` whose index it would be.
    pub counted_loop: Span,
    /// The local that it names instead.
    pub local: Option<Span>,
}
