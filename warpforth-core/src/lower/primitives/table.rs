//! Says what each `CODE` word of the prelude does.

use super::elements::Index;
use super::threads::Coordinate;
use crate::ir::{
    AtomicOp, Binary, Compare, Convert, HopperOp, MmaShape, Op, Order, ShuffleMode, Unary, Vote,
};
use crate::lower::lowerer::{Lowerer, Step};
use crate::options::Math;
use crate::source::Span;
use crate::words::{self, Effect, Word};
use std::sync::OnceLock;
use warpforth_abi::{Element, ReduceOp};

pub(super) enum Action {
    /// The input behind each output.
    Shuffle(Vec<usize>),
    /// Moves so many cells to the return stack. Like a shuffle, it passes poison on.
    ToReturns(usize),
    Access {
        element: Element,
        is_store: bool,
        is_shared: bool,
    },
    /// A word that runs an execution token, and so needs to know its own node.
    Call(fn(&mut Lowerer, Span) -> Step),
    Other(fn(&mut Lowerer) -> Step),
}

pub(super) fn action(word: &Word) -> &'static Action {
    static ACTIONS: OnceLock<Vec<OnceLock<Action>>> = OnceLock::new();
    let actions = ACTIONS.get_or_init(|| words::all().iter().map(|_| OnceLock::new()).collect());
    actions[word.index]
        .get_or_init(|| find_action(word).unwrap_or_else(|| panic!("nothing implements {word:?}")))
}

fn find_action(word: &Word) -> Option<Action> {
    let tables = [
        stack_word,
        integer_word,
        float_word,
        array_word,
        thread_word,
        device_word,
        hopper_word,
    ];
    match word.name {
        "EXECUTE" => Some(Action::Call(|this, site| this.execute(site))),
        ">R" => Some(Action::ToReturns(1)),
        "2>R" => Some(Action::ToReturns(2)),
        "IN-F32" => Some(Action::Call(|this, site| this.execute_in_f32(site))),
        "FAST-MATH" => Some(Action::Call(|this, site| {
            this.execute_under(Math::Fast, site)
        })),
        "STRICT-MATH" => Some(Action::Call(|this, site| {
            this.execute_under(Math::Strict, site)
        })),
        "(in-f64)" => Some(Action::Call(|this, site| this.execute_in_f64(site))),
        name => tables
            .into_iter()
            .find_map(|table| table(name))
            .map(Action::Other)
            .or_else(|| access(name))
            .or_else(|| shuffle(word.effect())),
    }
}

fn shuffle(effect: &Effect) -> Option<Action> {
    let source = |name| effect.inputs.iter().position(|input| input.name == name);
    let sources: Option<Vec<usize>> = effect
        .outputs
        .iter()
        .map(|output| source(output.name))
        .collect();
    let is_plain = effect.is_fixed
        && !effect.inputs.is_empty()
        && effect
            .inputs
            .iter()
            .all(|input| input.name.starts_with(['x', 'r']));
    sources.filter(|_| is_plain).map(Action::Shuffle)
}

/// A load or a store is named by an optional `S`, the element, and `@` or `!`.
fn access(name: &str) -> Option<Action> {
    let (stem, is_store) = (name.strip_suffix(['@', '!'])?, name.ends_with('!'));
    let element = match stem.trim_start_matches('S') {
        "" => Element::I64,
        "F" => Element::F64,
        "HF" => Element::F16,
        "BF" => Element::Bf16,
        name => Element::from_name(name)?,
    };
    Some(Action::Access {
        element,
        is_store,
        is_shared: stem.starts_with('S'),
    })
}

type Run = fn(&mut Lowerer) -> Step;

fn stack_word(name: &str) -> Option<Run> {
    Some(match name {
        "PICK" => |this| this.pick(false),
        "ROLL" => |this| this.pick(true),
        "?DUP" => |this| this.dup_if_nonzero(),
        "DEPTH" => |this| this.depth(),
        "R>" => |this| this.fetch_returns(1, true),
        "2R>" => |this| this.fetch_returns(2, true),
        "R@" => |this| this.fetch_returns(1, false),
        "2R@" => |this| this.fetch_returns(2, false),
        "I" => |this| this.push(this.calls.loop_index(0)?),
        "J" => |this| this.push(this.calls.loop_index(1)?),
        "K" => |this| this.push(this.calls.loop_index(2)?),
        "LITERAL" => |this| this.insist_on_constant(),
        "(select)" => |this| this.select(),
        "(surely?)" => |this| this.is_surely_true(),
        _ => return None,
    })
}

fn integer_word(name: &str) -> Option<Run> {
    Some(match name {
        "+" => |this| this.add(),
        "-" => |this| this.subtract(),
        "*" => |this| this.multiply(),
        "/" => |this| this.divide(Binary::Div),
        "MOD" => |this| this.divide(Binary::Rem),
        "U/" => |this| this.divide(Binary::UDiv),
        "UMOD" => |this| this.divide(Binary::URem),
        "MIN" => |this| this.integer_binary(Binary::Min),
        "MAX" => |this| this.integer_binary(Binary::Max),
        "UMIN" => |this| this.integer_binary(Binary::UMin),
        "UMAX" => |this| this.integer_binary(Binary::UMax),
        "(high*)" => |this| this.integer_binary(Binary::MulHi),
        "(unsigned-high*)" => |this| this.integer_binary(Binary::UMulHi),
        "AND" => |this| this.logic(Binary::And),
        "OR" => |this| this.logic(Binary::Or),
        "XOR" => |this| this.logic(Binary::Xor),
        "INVERT" => |this| this.invert(),
        "LSHIFT" => |this| this.integer_binary(Binary::Shl),
        "RSHIFT" => |this| this.integer_binary(Binary::Shr),
        "ARSHIFT" => |this| this.integer_binary(Binary::Sar),
        "POPCOUNT" => |this| this.count_bits(Unary::Popcount),
        "CLZ" => |this| this.count_bits(Unary::Clz),
        "TRUE" => |this| this.push_flag(true),
        "FALSE" => |this| this.push_flag(false),
        "=" => |this| this.compare(Compare::Eq),
        "<>" => |this| this.compare(Compare::Ne),
        "<" => |this| this.compare(Compare::Lt),
        "<=" => |this| this.compare(Compare::Le),
        "U<" => |this| this.compare(Compare::ULt),
        "U<=" => |this| this.compare(Compare::ULe),
        "0=" => |this| this.test_zero(Compare::Eq),
        "0<>" => |this| this.test_zero(Compare::Ne),
        _ => return None,
    })
}

fn float_word(name: &str) -> Option<Run> {
    Some(match name {
        "F+" => |this| this.float_arithmetic(Binary::FAdd),
        "F-" => |this| this.float_arithmetic(Binary::FSub),
        "F*" => |this| this.float_arithmetic(Binary::FMul),
        "F/" => |this| this.float_divide(),
        "FMIN" => |this| this.float_arithmetic(Binary::FMin),
        "FMAX" => |this| this.float_arithmetic(Binary::FMax),
        "FMINNUM" => |this| this.float_arithmetic(Binary::FMinNum),
        "FMAXNUM" => |this| this.float_arithmetic(Binary::FMaxNum),
        "FMA" => |this| this.fma(),
        "FSQRT" => |this| this.square_root(),
        "FNEGATE" => |this| this.float_unary(Unary::FNeg),
        "FABS" => |this| this.float_unary(Unary::FAbs),
        "FLOOR" => |this| this.float_unary(Unary::Floor),
        "FCEIL" => |this| this.float_unary(Unary::Ceil),
        "FROUND" => |this| this.float_unary(Unary::Round),
        "FTRUNC" => |this| this.float_unary(Unary::Trunc),
        "(ex2)" => |this| this.float_unary(Unary::ApproxExp2),
        "(lg2)" => |this| this.float_unary(Unary::ApproxLog2),
        "(sin)" => |this| this.float_unary(Unary::ApproxSin),
        "(cos)" => |this| this.float_unary(Unary::ApproxCos),
        "(tanh)" => |this| this.float_unary(Unary::ApproxTanh),
        "(rsqrt)" => |this| this.float_unary(Unary::ApproxRsqrt),
        "(rcp)" => |this| this.float_unary(Unary::ApproxRcp),
        "F=" => |this| this.float_compare(Compare::FEq),
        "F<>" => |this| this.float_compare(Compare::FNe),
        "F<" => |this| this.float_compare(Compare::FLt),
        "F<=" => |this| this.float_compare(Compare::FLe),
        "S>F" => |this| this.integer_to_float(Convert::IntToFloat),
        "U>F" => |this| this.integer_to_float(Convert::UintToFloat),
        "F>BITS" => |this| this.float_to_bits(),
        "BITS>F" => |this| this.bits_to_float(),
        "F>S" => |this| this.float_to_integer(),
        "PACK-F16" => |this| this.pack(Element::F16),
        "PACK-BF16" => |this| this.pack(Element::Bf16),
        "UNPACK-F16" => |this| this.unpack(Element::F16),
        "UNPACK-BF16" => |this| this.unpack(Element::Bf16),
        "(f32?)" => |this| this.push_is_f32(),
        "(fast?)" => |this| this.push_is_fast(),
        "(widen)" => |this| this.widen_float(),
        "(narrow)" => |this| this.narrow_float(),
        _ => return None,
    })
}

fn array_word(name: &str) -> Option<Run> {
    Some(match name {
        "TH" => |this| this.element_address(Index::Flat),
        "AT" => |this| this.element_address(Index::RowAndColumn),
        "TH@" => |this| this.load_elements(Index::Flat, 1),
        "TH2@" => |this| this.load_elements(Index::Flat, 2),
        "TH4@" => |this| this.load_elements(Index::Flat, 4),
        "TH8@" => |this| this.load_elements(Index::Flat, 8),
        "AT@" => |this| this.load_elements(Index::RowAndColumn, 1),
        "TH!" => |this| this.store_elements(Index::Flat, 1),
        "TH2!" => |this| this.store_elements(Index::Flat, 2),
        "TH4!" => |this| this.store_elements(Index::Flat, 4),
        "TH8!" => |this| this.store_elements(Index::Flat, 8),
        "AT!" => |this| this.store_elements(Index::RowAndColumn, 1),
        "RAW4@" => |this| this.load_raw(),
        "RAW4!" => |this| this.store_raw(),
        "(load-byte)" => |this| this.load_byte(),
        "(store-byte)" => |this| this.store_byte(),
        "(holds-floats?)" => |this| this.holds_floats(),
        "SUBARRAY" => |this| this.subarray(),
        "STRUCT-COPY" => |this| this.copy_struct(),
        "LENGTH" => |this| this.length(),
        "ATOMIC+" => |this| this.atomic(AtomicOp::Combine(ReduceOp::Add)),
        "ATOMIC-MIN" => |this| this.atomic(AtomicOp::Combine(ReduceOp::Min)),
        "ATOMIC-MAX" => |this| this.atomic(AtomicOp::Combine(ReduceOp::Max)),
        "ATOMIC-AND" => |this| this.atomic(AtomicOp::Combine(ReduceOp::And)),
        "ATOMIC-OR" => |this| this.atomic(AtomicOp::Combine(ReduceOp::Or)),
        "ATOMIC-XOR" => |this| this.atomic(AtomicOp::Combine(ReduceOp::Xor)),
        "ATOMIC-SWAP" => |this| this.atomic(AtomicOp::Swap),
        "ATOMIC-CAS" => |this| this.atomic(AtomicOp::CompareSwap),
        "ATOMIC@" => |this| this.atomic(AtomicOp::Acquire),
        "ATOMIC!" => |this| this.atomic(AtomicOp::Release),
        "FENCE" => |this| this.bare(Op::Fence(Order::Sequential)),
        _ => return None,
    })
}

fn thread_word(name: &str) -> Option<Run> {
    Some(match name {
        "TID-X" => |this| this.coordinate(Coordinate::Thread, 0),
        "TID-Y" => |this| this.coordinate(Coordinate::Thread, 1),
        "TID-Z" => |this| this.coordinate(Coordinate::Thread, 2),
        "BID-X" => |this| this.coordinate(Coordinate::Block, 0),
        "BID-Y" => |this| this.coordinate(Coordinate::Block, 1),
        "BID-Z" => |this| this.coordinate(Coordinate::Block, 2),
        "BDIM-X" => |this| this.coordinate(Coordinate::BlockSize, 0),
        "BDIM-Y" => |this| this.coordinate(Coordinate::BlockSize, 1),
        "BDIM-Z" => |this| this.coordinate(Coordinate::BlockSize, 2),
        "GDIM-X" => |this| this.coordinate(Coordinate::GridSize, 0),
        "GDIM-Y" => |this| this.coordinate(Coordinate::GridSize, 1),
        "GDIM-Z" => |this| this.coordinate(Coordinate::GridSize, 2),
        "LANE-ID" => |this| this.coordinate(Coordinate::Lane, 0),
        "GLOBAL-ID" => |this| this.global_id(),
        "GLOBAL-X" => |this| this.push_global(0),
        "GLOBAL-Y" => |this| this.push_global(1),
        "GLOBAL-Z" => |this| this.push_global(2),
        "BARRIER" => |this| this.barrier(),
        "WARP-BARRIER" => |this| this.warp_barrier(),
        "SHFL" => |this| this.shuffle_lanes(ShuffleMode::Index),
        "SHFL-UP" => |this| this.shuffle_lanes(ShuffleMode::Up),
        "SHFL-DOWN" => |this| this.shuffle_lanes(ShuffleMode::Down),
        "SHFL-XOR" => |this| this.shuffle_lanes(ShuffleMode::Xor),
        "BALLOT" => |this| this.vote(Vote::Ballot),
        "ANY?" => |this| this.vote(Vote::Any),
        "ALL?" => |this| this.vote(Vote::All),
        "(post)" => |this| this.post(),
        "(posted)" => |this| this.posted(),
        "(uniform)" => |this| this.mark_uniform(),
        _ => return None,
    })
}

fn device_word(name: &str) -> Option<Run> {
    Some(match name {
        "LDMATRIX-X1" => |this| this.load_matrices(1, false),
        "LDMATRIX-X2" => |this| this.load_matrices(2, false),
        "LDMATRIX-X4" => |this| this.load_matrices(4, false),
        "LDMATRIX-X1-TRANS" => |this| this.load_matrices(1, true),
        "LDMATRIX-X2-TRANS" => |this| this.load_matrices(2, true),
        "LDMATRIX-X4-TRANS" => |this| this.load_matrices(4, true),
        "MMA-M16N8K16-F16" => |this| this.mma(MmaShape::M16N8K16F16),
        "MMA-M16N8K16-BF16" => |this| this.mma(MmaShape::M16N8K16Bf16),
        "MMA-M16N8K8-TF32" => |this| this.mma(MmaShape::M16N8K8Tf32),
        "MMA-M16N8K32-S8" => |this| this.mma(MmaShape::M16N8K32S8),
        "F>TF32" => |this| this.round_to_tf32(),
        "COPY-ASYNC" => |this| this.copy_async(),
        "COPY-COMMIT" => |this| this.copy_commit(),
        "COPY-WAIT" => |this| this.copy_wait(),
        "." => |this| this.print_integer(),
        "F." => |this| this.print_float(),
        "EMIT" => |this| this.print_character(),
        ".S" => |this| this.print_stack(),
        "ASSERT" => |this| this.assert(),
        "LIKELY" => |this| this.likely(),
        _ => return None,
    })
}

fn hopper_word(name: &str) -> Option<Run> {
    Some(match name {
        "HOPPER?" => |this| this.push_flag(this.input.dictionary.is_for_hopper),
        "(warpgroups)" => |this| this.push_warpgroups(),
        "CLUSTER-SIZE" => |this| this.push_cluster_size(),
        "WARPGROUP-BARRIER" => |this| this.warpgroup_barrier(),
        "(consumer-registers)" => |this| this.share_registers(true),
        "(producer-registers)" => |this| this.share_registers(false),
        "TILE-AT" => |this| this.tile_at(),
        "TILE-SHAPE" => |this| this.tile_shape(),
        "(begin-fill)" => |this| this.begin_fill(),
        "(end-fill)" => |this| this.bare(Op::Hopper(HopperOp::EndFill)),
        "RING-TAKE" => |this| this.take_stage(),
        "RING-RELEASE" => |this| this.release_stage(),
        "TILE@" => |this| this.load_tile(),
        "TILE!" => |this| this.store_tile(),
        "TILE-WAIT" => |this| this.wait_for_groups(HopperOp::AwaitStores),
        "TILE-FENCE" => |this| this.fence_tiles(),
        "STMATRIX-X4" => |this| this.store_matrices(false),
        "STMATRIX-X4-TRANS" => |this| this.store_matrices(true),
        "WGMMA" => |this| this.start_product(false),
        "WGMMA-TRANS" => |this| this.start_product(true),
        "WGMMA-WAIT" => |this| this.wait_for_groups(HopperOp::AwaitProducts),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::WordKind;

    #[test]
    fn every_primitive_has_an_action() {
        for word in words::all()
            .iter()
            .filter(|word| word.kind == WordKind::Primitive)
        {
            assert!(find_action(word).is_some(), "{word:?}");
        }
    }
}
