//! What a cell holds.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Integer,
    Float,
}

impl Kind {
    /// The word that mixes a cell of this kind into the checksum.
    pub fn mixer(self) -> &'static str {
        match self {
            Kind::Integer => "mix",
            Kind::Float => "fmix",
        }
    }
}
