//! What passes and back ends need to know about each operation, in one exhaustive table.

use warpforth_abi::Element;

use super::{Access, AliasSet, Binary, Convert, HopperOp, MatrixOp, Op, Pure, Space, Unary};

/// The properties of an operation itself, leaving aside the regions that it holds.
#[derive(Clone, Copy)]
pub(crate) struct Info {
    /// Whether it must run even if nothing uses its results.
    pub has_effect: bool,
    pub reads: Option<AliasSet>,
    pub writes: Option<AliasSet>,
    /// Its addresses. Each takes two operands, a base and an offset, and they come first.
    pub addresses: &'static [Space],
    pub convergence: Convergence,
    /// Whether other threads' writes may become visible here.
    pub synchronizes: bool,
    pub feature: Option<Feature>,
}

/// The threads that must run an operation together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Convergence {
    Thread,
    /// The lanes that the warp has, which may be fewer than 32.
    Warp,
    /// A warp of exactly 32 lanes.
    WholeWarp,
    Block,
}

/// Something that not every machine has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Feature {
    MatrixLoads,
    TensorCores,
    AsyncCopies,
    /// All that only sm_90a has.
    Hopper,
    ApproxTanh,
    Bf16Conversion,
    Tf32Conversion,
    HalfAtomics,
    Bf16Atomics,
    Printing,
}

impl Op {
    pub fn info(self) -> Info {
        const SHARED: AliasSet = (Space::Shared, None);
        match self {
            Op::Pure(op) => Info {
                feature: op.feature(),
                ..Info::PURE
            },
            Op::If | Op::Block(_) | Op::Loop(..) | Op::Do(..) => Info::PURE,
            Op::Load(access) => Info::PURE.at(access).reading(access.alias_set()),
            Op::Store(access) => Info::EFFECT.at(access).writing(access.alias_set()),
            Op::Atomic(_, access) => Info {
                feature: match access.element {
                    Element::Bf16 => Some(Feature::Bf16Atomics),
                    element => (element.size() == 2).then_some(Feature::HalfAtomics),
                },
                ..Info::SYNCHRONIZING
                    .at(access)
                    .reading(access.alias_set())
                    .writing(access.alias_set())
            },
            Op::Clear(array) => Info::EFFECT.writing((Space::Private, Some(array))),
            Op::Contribute(_) | Op::Check(_) => Info::EFFECT,
            Op::Barrier => Info::SYNCHRONIZING.among(Convergence::Block),
            Op::WarpBarrier | Op::Shuffle(_) | Op::Vote(_) => {
                Info::SYNCHRONIZING.among(Convergence::Warp)
            }
            Op::Fence(_) => Info::SYNCHRONIZING,
            Op::Ptx { is_collective, .. } => match is_collective {
                true => Info::SYNCHRONIZING.among(Convergence::Warp),
                false => Info::PURE,
            },
            Op::Matrix(MatrixOp::Load { .. }) => Info {
                addresses: &[Space::Shared],
                ..Info::PURE
                    .reading(SHARED)
                    .among(Convergence::WholeWarp)
                    .needing(Feature::MatrixLoads)
            },
            Op::Matrix(MatrixOp::Mma(_)) => Info::PURE
                .among(Convergence::WholeWarp)
                .needing(Feature::TensorCores),
            Op::Matrix(MatrixOp::CopyAsync { .. }) => Info {
                addresses: &[Space::Shared, Space::Global],
                ..Info::EFFECT
                    .reading((Space::Global, None))
                    .writing(SHARED)
                    .needing(Feature::AsyncCopies)
            },
            Op::Matrix(MatrixOp::CopyCommit) => Info::EFFECT.needing(Feature::AsyncCopies),
            // The copies that it waits for land here at the latest.
            Op::Matrix(MatrixOp::CopyWait(_)) => {
                Info::EFFECT.writing(SHARED).needing(Feature::AsyncCopies)
            }
            Op::Hopper(op) => op.info(),
            Op::Print(_) => Info::EFFECT.needing(Feature::Printing),
        }
    }

    /// The memory that the operation itself may change.
    pub fn writes(self) -> Option<AliasSet> {
        self.info().writes
    }

    /// Whether the operation needs other threads to run it too.
    pub fn is_collective(self) -> bool {
        self.info().convergence != Convergence::Thread
    }

    /// Whether the operation is undefined in a warp that lacks some of its 32 lanes.
    pub fn needs_whole_warp(self) -> bool {
        self.info().convergence == Convergence::WholeWarp
    }

    pub fn synchronizes(self) -> bool {
        self.info().synchronizes
    }
}

impl HopperOp {
    fn info(self) -> Info {
        const SHARED: AliasSet = (Space::Shared, None);
        let together = Info::SYNCHRONIZING.among(Convergence::WholeWarp);
        let info = match self {
            // Fragments are no memory, and effects keep their order.
            Self::ReadFragment { .. } | Self::WriteFragment { .. } | Self::ClearFragments(_) => {
                Info::EFFECT
            }
            Self::InitBarrier(_) | Self::AwaitPhase => Info::SYNCHRONIZING.writing(SHARED),
            Self::LoadTile { array, .. } => Info::EFFECT
                .reading((Space::Global, Some(array)))
                .writing(SHARED),
            Self::StoreTile { array, .. } => Info::SYNCHRONIZING
                .reading(SHARED)
                .writing((Space::Global, Some(array))),
            Self::Arrive { .. }
            | Self::EndFill
            | Self::ArriveInBlock
            | Self::BeginRelease(_)
            | Self::CommitStores
            | Self::AwaitStores(_)
            | Self::ProxyFence => Info::SYNCHRONIZING,
            Self::ClusterBarrier => Info::SYNCHRONIZING.among(Convergence::Block),
            Self::StoreMatrices { .. } => together.writing(SHARED),
            Self::Multiply { .. } | Self::AwaitProducts(_) => together.reading(SHARED),
            Self::SetRegisters { .. } | Self::WarpgroupBarrier => together,
        };
        Info {
            addresses: &[Space::Shared; 2][..self.addresses()],
            ..info.needing(Feature::Hopper)
        }
    }
}

impl Pure {
    fn feature(self) -> Option<Feature> {
        match self {
            Pure::Unary(Unary::ApproxTanh) => Some(Feature::ApproxTanh),
            Pure::Convert(Convert::ToBf16, _) | Pure::Binary(Binary::PackBf16) => {
                Some(Feature::Bf16Conversion)
            }
            Pure::Convert(Convert::ToTf32, _) => Some(Feature::Tf32Conversion),
            Pure::Unary(_)
            | Pure::Binary(_)
            | Pure::Compare(_)
            | Pure::Convert(..)
            | Pure::Select
            | Pure::Fma => None,
        }
    }
}

impl Info {
    const PURE: Info = Info {
        has_effect: false,
        reads: None,
        writes: None,
        addresses: &[],
        convergence: Convergence::Thread,
        synchronizes: false,
        feature: None,
    };

    const EFFECT: Info = Info {
        has_effect: true,
        ..Info::PURE
    };

    const SYNCHRONIZING: Info = Info {
        synchronizes: true,
        ..Info::EFFECT
    };

    /// The memory that it reads, and the memory that it writes.
    pub fn alias_sets(self) -> impl Iterator<Item = AliasSet> {
        self.reads.into_iter().chain(self.writes)
    }

    fn at(mut self, access: Access) -> Info {
        self.addresses = match access.space {
            Space::Global => &[Space::Global],
            Space::Shared => &[Space::Shared],
            Space::Private => &[Space::Private],
            Space::Table => &[Space::Table],
        };
        self
    }

    fn reading(mut self, place: AliasSet) -> Info {
        self.reads = Some(place);
        self
    }

    fn writing(mut self, place: AliasSet) -> Info {
        self.writes = Some(place);
        self
    }

    fn among(mut self, convergence: Convergence) -> Info {
        self.convergence = convergence;
        self
    }

    fn needing(mut self, feature: Feature) -> Info {
        self.feature = Some(feature);
        self
    }
}
