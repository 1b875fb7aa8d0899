//! The names of lints.

/// A kind of code that has a meaning and is almost surely wrong. `\! allow` accepts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lint {
    FloatOnInteger,
    IntegerOnFloat,
    SignedOnUnsigned,
    MissingFetch,
    AccessType,
    AccessSpace,
    UnscaledIndex,
    SwappedStore,
    NanTest,
    ReduceOperation,
    NothingStored,
    DivergentBarrier,
    HiddenIndex,
    HiddenName,
    EndlessLoop,
    PlainWait,
    SwappedBounds,
    UnusedParameter,
    StackComment,
    DynamicStack,
    IgnoredText,
    UnclosedComment,
}

impl Lint {
    /// Every lint's name, in the order of the variants.
    pub(crate) const NAMES: [&str; 22] = [
        "float-on-integer",
        "integer-on-float",
        "signed-on-unsigned",
        "missing-fetch",
        "access-type",
        "access-space",
        "unscaled-index",
        "swapped-store",
        "nan-test",
        "reduce-operation",
        "nothing-stored",
        "divergent-barrier",
        "hidden-index",
        "hidden-name",
        "endless-loop",
        "plain-wait",
        "swapped-bounds",
        "unused-parameter",
        "stack-comment",
        "dynamic-stack",
        "ignored-text",
        "unclosed-comment",
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}
