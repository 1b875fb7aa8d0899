//! How types, inputs and operations are spelled in the IR's text, for the printer and the parser.

use warpforth_abi::{Element, ExtentOp, Mode, ReduceOp};

use super::{
    Access, ArrayId, AtomicOp, Binary, Check, Compare, Convert, Counting, HopperOp, Input, Label,
    MatrixOp, MmaShape, Op, Order, Print, PtxId, Pure, ShuffleMode, Space, TextId, Trips, Type,
    Unary, Vote,
};

/// An enum whose every variant has one spelling.
pub(super) trait Spelled: Copy + 'static {
    const ALL: &[Self];

    fn spelling(self) -> &'static str;

    fn spelled(text: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|each| each.spelling() == text)
    }
}

macro_rules! spell {
    ($name:ident { $($variant:ident $text:literal),* $(,)? }) => {
        impl Spelled for $name {
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),*
                }
            }
        }
    };
}

spell!(Type { Bool "bool", I32 "i32", I64 "i64", F32 "f32", F64 "f64" });
spell!(Space { Global "global", Shared "shared", Private "private", Table "table" });
spell!(Mode { In "in", Out "out", InOut "inout" });
spell!(ExtentOp { Add "+", Sub "-", Mul "*", Div "/" });
spell!(ReduceOp { Add "add", Mul "mul", Min "min", Max "max", And "and", Or "or", Xor "xor" });
spell!(Counting { Crossing "do", Ascending "do.ascending", Unrollable "do.unrollable" });
spell!(ShuffleMode { Index "index", Up "up", Down "down", Xor "xor" });
spell!(Vote { Ballot "ballot", Any "any", All "all" });
spell!(MmaShape {
    M16N8K16F16 "m16n8k16.f16", M16N8K16Bf16 "m16n8k16.bf16", M16N8K8Tf32 "m16n8k8.tf32",
    M16N8K32S8 "m16n8k32.s8",
});
spell!(Unary {
    Not "not", Popcount "popcount", Clz "clz", FNeg "fneg", FAbs "fabs", Sqrt "sqrt",
    Floor "floor", Ceil "ceil", Round "round", Trunc "trunc",
    ApproxExp2 "approx.exp2", ApproxLog2 "approx.log2", ApproxSin "approx.sin",
    ApproxCos "approx.cos", ApproxTanh "approx.tanh", ApproxSqrt "approx.sqrt",
    ApproxRsqrt "approx.rsqrt", ApproxRcp "approx.rcp",
});
spell!(Binary {
    Add "add", Sub "sub", Mul "mul", MulHi "mulhi", UMulHi "umulhi",
    Div "div", Rem "rem", UDiv "udiv", URem "urem",
    And "and", Or "or", Xor "xor", Shl "shl", Shr "shr", Sar "sar",
    Min "min", Max "max", UMin "umin", UMax "umax",
    FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv",
    FMin "fmin", FMax "fmax", FMinNum "fminnum", FMaxNum "fmaxnum",
    FusableAdd "fadd.fusable", FusableSub "fsub.fusable", FusableMul "fmul.fusable",
    PackF16 "pack.f16", PackBf16 "pack.bf16",
});
spell!(Compare {
    Eq "eq", Ne "ne", Lt "lt", Le "le", ULt "ult", ULe "ule",
    FEq "feq", FNe "fne", FLt "flt", FLe "fle",
});
spell!(Convert {
    SignExtend "sext", ZeroExtend "zext", Truncate "cut", Bitcast "bitcast",
    IntToFloat "itof", UintToFloat "utof", FloatToInt "ftoi", Resize "resize",
    FromF16 "from_f16", ToF16 "to_f16", ToBf16 "to_bf16", ToTf32 "to_tf32",
});

/// The word that starts an instruction. A label, an array, a text or a number that belongs to the
/// operation is written after it.
pub(super) fn mnemonic(op: Op) -> String {
    let direction = |write| if write { "write" } else { "read" };
    match op {
        Op::Pure(Pure::Unary(op)) => op.spelling().into(),
        Op::Pure(Pure::Binary(op)) => op.spelling().into(),
        Op::Pure(Pure::Compare(op)) => op.spelling().into(),
        Op::Pure(Pure::Convert(op, to)) => format!("{}.{}", op.spelling(), to.spelling()),
        Op::Pure(Pure::Select) => "select".into(),
        Op::Pure(Pure::Fma) => "fma".into(),
        Op::If => "if".into(),
        Op::Block(_) => "block".into(),
        Op::Loop(..) => "loop".into(),
        Op::Do(_, counting) => counting.spelling().into(),
        Op::Load(access) => with_access("load", access),
        Op::Store(access) => with_access("store", access),
        Op::Atomic(AtomicOp::Combine(op), access) => {
            with_access(&format!("atomic.{}", op.spelling()), access)
        }
        Op::Atomic(AtomicOp::Swap, access) => with_access("atomic.swap", access),
        Op::Atomic(AtomicOp::CompareSwap, access) => with_access("atomic.cas", access),
        Op::Atomic(AtomicOp::Acquire, access) => with_access("atomic.acquire", access),
        Op::Atomic(AtomicOp::Release, access) => with_access("atomic.release", access),
        Op::Ptx { .. } => "ptx".into(),
        Op::Clear(_) => "clear".into(),
        Op::Contribute(_) => "contribute".into(),
        Op::Check(Check::Bounds { write, in_row }) => {
            let row = if in_row { "column." } else { "" };
            format!("check.{row}{}", direction(write))
        }
        Op::Check(Check::Reach) => "check.reach".into(),
        Op::Check(Check::Aligned(_)) => "check.aligned".into(),
        Op::Check(Check::Likely) => "likely".into(),
        Op::Check(Check::Found { write }) => format!("check.found.{}", direction(write)),
        Op::Check(Check::Holds(_)) => "check.holds".into(),
        Op::Check(Check::Lowered(_)) => "check.site".into(),
        Op::Barrier => "barrier".into(),
        Op::WarpBarrier => "barrier.warp".into(),
        Op::Fence(Order::Sequential) => "fence".into(),
        Op::Fence(Order::AcquireRelease) => "fence.acq_rel".into(),
        Op::Shuffle(mode) => format!("shuffle.{}", mode.spelling()),
        Op::Vote(vote) => format!("vote.{}", vote.spelling()),
        Op::Matrix(MatrixOp::Load { count, transposed }) => {
            format!(
                "ldmatrix.x{count}{}",
                if transposed { ".transposed" } else { "" }
            )
        }
        Op::Matrix(MatrixOp::Mma(shape)) => format!("mma.{}", shape.spelling()),
        Op::Matrix(MatrixOp::CopyAsync { bytes }) => format!("copy.async.{bytes}"),
        Op::Matrix(MatrixOp::CopyCommit) => "copy.commit".into(),
        Op::Matrix(MatrixOp::CopyWait(_)) => "copy.wait".into(),
        Op::Hopper(op) => op.spelling().0.into(),
        Op::Print(Print::Text(_)) => "print.text".into(),
        Op::Print(Print::Integer) => "print.integer".into(),
        Op::Print(Print::Float) => "print.float".into(),
    }
}

fn with_access(verb: &str, access: Access) -> String {
    let scalar = format!(
        "{verb}.{}.{}",
        access.space.spelling(),
        access.element.name()
    );
    match access.lanes {
        1 => scalar,
        lanes => format!("{scalar}.x{lanes}"),
    }
}

/// One operation for each mnemonic, with zeros for whatever is written after the mnemonic.
pub(super) fn all_ops() -> Vec<Op> {
    let (label, text) = (Label(0), TextId(0));
    let mut pure = vec![Pure::Select, Pure::Fma];
    pure.extend(
        each(Pure::Unary)
            .chain(each(Pure::Binary))
            .chain(each(Pure::Compare)),
    );
    pure.extend(
        Type::ALL
            .iter()
            .flat_map(|&to| each(move |op| Pure::Convert(op, to))),
    );

    let mut checks = vec![
        Check::Aligned(0),
        Check::Holds(text),
        Check::Likely,
        Check::Reach,
        Check::Lowered(0),
    ];
    let mut matrix = vec![MatrixOp::CopyCommit, MatrixOp::CopyWait(0)];
    matrix.extend(each(MatrixOp::Mma).chain([4, 8, 16].map(|bytes| MatrixOp::CopyAsync { bytes })));
    for flag in [false, true] {
        let write = flag;
        checks.extend([false, true].map(|in_row| Check::Bounds { write, in_row }));
        checks.push(Check::Found { write });
        matrix.extend([1, 2, 4].map(|count| MatrixOp::Load {
            count,
            transposed: flag,
        }));
    }

    let mut ops = vec![
        Op::If,
        Op::Block(label),
        Op::Loop(label, Trips::Unknown),
        Op::Clear(ArrayId(0)),
        Op::Ptx {
            id: PtxId(0),
            is_collective: false,
        },
    ];
    ops.extend([Op::Contribute(0), Op::Barrier, Op::WarpBarrier]);
    ops.extend([Order::AcquireRelease, Order::Sequential].map(Op::Fence));
    ops.extend(each(|counting| Op::Do(label, counting)));
    ops.extend(each(Op::Shuffle).chain(each(Op::Vote)));
    ops.extend([Print::Text(text), Print::Integer, Print::Float].map(Op::Print));
    ops.extend(pure.into_iter().map(Op::Pure));
    ops.extend(checks.into_iter().map(Op::Check));
    ops.extend(matrix.into_iter().map(Op::Matrix));
    ops.extend(HopperOp::all(0).into_iter().map(Op::Hopper));
    for &space in Space::ALL {
        for element in Element::ALL {
            let access = |lanes| Access {
                space,
                array: None,
                element,
                lanes,
            };
            ops.extend([1, 2, 4].map(|lanes| Op::Load(access(lanes))));
            ops.extend([1, 2, 4].map(|lanes| Op::Store(access(lanes))));
            let atomics = each(AtomicOp::Combine).chain([
                AtomicOp::Swap,
                AtomicOp::CompareSwap,
                AtomicOp::Acquire,
                AtomicOp::Release,
            ]);
            ops.extend(atomics.map(|op| Op::Atomic(op, access(1))));
        }
    }
    ops
}

fn each<T: Spelled, U>(wrap: impl Fn(T) -> U) -> impl Iterator<Item = U> {
    T::ALL.iter().copied().map(wrap)
}

/// The spelling of an input. A slot is better written by its name.
pub(super) fn input_name(input: Input) -> String {
    let on_axis = |name: &str, axis: u8| match axis {
        0..3 => format!("{name}.{}", char::from(b'x' + axis)),
        _ => format!("{name}.{axis}"),
    };
    match input {
        Input::Slot(position) => format!("slot.{position}"),
        Input::ThreadId(axis) => on_axis("tid", axis),
        Input::BlockId(axis) => on_axis("bid", axis),
        Input::BlockDim(axis) => on_axis("bdim", axis),
        Input::GridDim(axis) => on_axis("gdim", axis),
        Input::Lane => "lane".into(),
        Input::Index(axis) => on_axis("index", axis),
        Input::Derived(position) => format!("derived.{position}"),
    }
}

/// The input other than a slot that has this spelling.
pub(super) fn input_named(text: &str) -> Option<Input> {
    if let Some(position) = text.strip_prefix("derived.") {
        return position.parse().ok().map(Input::Derived);
    }
    let kinds = [
        Input::ThreadId,
        Input::BlockId,
        Input::BlockDim,
        Input::GridDim,
        Input::Index,
    ];
    let with_axes = kinds.into_iter().flat_map(|kind| [0, 1, 2].map(kind));
    with_axes
        .chain([Input::Lane])
        .find(|&input| input_name(input) == text)
}

/// Whether a name or a number may hold this character without quotes.
pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '-')
}
