//! The types of inputs, and of the operands and results of every operation that holds no region.

use warpforth_abi::{Element, Geometry, ParamKind, ReduceOp, Slot};

use super::Type::{Bool, F32, F64, I32, I64};
use super::names::Spelled;
use super::{
    Access, AtomicOp, Binary, Check, Compare, Convert, HopperOp, InlinePtx, Input, Kernel,
    MatrixOp, MmaShape, Op, Print, Pure, Register, Space, Type, Unary, Vote,
};

const INTEGERS: &[Type] = &[I64, I32];
const FLOATS: &[Type] = &[F64, F32];
const BITS: &[Type] = &[I64, I32, Bool];
const NUMBERS: &[Type] = &[I64, I32, F64, F32];

/// The types of an operation's results, or why it cannot take operands of these types.
pub(super) fn results(kernel: &Kernel, op: Op, given: &[Type]) -> Result<Vec<Type>, String> {
    let (operands, results) = signature(kernel, op, given)?;
    expect("takes", &operands, given)?;
    Ok(results)
}

pub(super) fn region_count(op: Op) -> usize {
    match op {
        Op::If => 2,
        _ => usize::from(op.label().is_some()),
    }
}

/// The type of an input, if the kernel has it.
pub(super) fn input_type(kernel: &Kernel, slots: &[Slot], input: Input) -> Option<Type> {
    match input {
        Input::Slot(position) => slots
            .get(position as usize)
            .map(|&slot| kernel.slot_type(slot)),
        Input::ThreadId(axis) | Input::BlockId(axis) => (axis < 3).then_some(Type::I32),
        Input::BlockDim(axis) | Input::GridDim(axis) => (axis < 3).then_some(Type::I32),
        Input::Lane | Input::Derived(_) => Some(Type::I32),
        Input::Index(axis) => match &kernel.signature.geometry {
            Geometry::Threads(extents) if usize::from(axis) < extents.len() => Some(Type::I64),
            _ => None,
        },
    }
}

/// Compares two lists of types; `verb` says what the instruction does with the first.
pub(super) fn expect(verb: &str, expected: &[Type], given: &[Type]) -> Result<(), String> {
    let list = |types: &[Type]| {
        types
            .iter()
            .map(|ty| ty.spelling())
            .collect::<Vec<_>>()
            .join(", ")
    };
    if expected == given {
        return Ok(());
    }
    Err(format!(
        "it {verb} ({}), not ({})",
        list(expected),
        list(given)
    ))
}

/// The type of the operand at `position` if it is allowed, and otherwise one that is.
pub(super) fn choose(given: &[Type], position: usize, allowed: &[Type]) -> Type {
    match given.get(position) {
        Some(ty) if allowed.contains(ty) => *ty,
        _ => allowed[0],
    }
}

/// The operands and results of the form of an operation that best fits the given operands.
fn signature(kernel: &Kernel, op: Op, given: &[Type]) -> Result<(Vec<Type>, Vec<Type>), String> {
    Ok(match op {
        Op::Pure(op) => {
            let operands = pure_operands(op, given)?;
            let result = op.result_type(operands[operands.len() - 1]);
            (operands, vec![result])
        }
        Op::Load(access) => (address(access.space, given), lanes(access)?),
        Op::Store(access) => (
            [address(access.space, given), lanes(access)?].concat(),
            vec![],
        ),
        Op::Atomic(op, access) => {
            check_atomic(op, access)?;
            let ty = Type::holding(access.element);
            let (values, results) = op.arity();
            let operands = [address(access.space, given), vec![ty; values]].concat();
            (operands, vec![ty; results])
        }
        Op::Ptx { id, is_collective } => match kernel.inline_ptx.get(id.0 as usize) {
            Some(InlinePtx { template, .. }) if template.is_collective == is_collective => (
                Register::types(template.inputs()),
                Register::types(template.outputs()),
            ),
            _ => return Err("its PTX does not exist".into()),
        },
        Op::Contribute(index) => match kernel.signature.params.get(index as usize) {
            Some(param) if matches!(param.kind, ParamKind::Reduce(_)) => {
                (vec![Type::holding(param.element())], vec![])
            }
            _ => return Err("it does not name a `reduce` parameter".into()),
        },
        Op::Check(check) => (check_operands(check)?, vec![]),
        Op::Shuffle(_) => {
            let ty = choose(given, 0, NUMBERS);
            (vec![ty, I32], vec![ty])
        }
        Op::Vote(Vote::Ballot) => (vec![Bool], vec![I32]),
        Op::Vote(Vote::Any | Vote::All) => (vec![Bool], vec![Bool]),
        Op::Matrix(MatrixOp::Load {
            count: count @ (1 | 2 | 4),
            ..
        }) => (address(Space::Shared, given), vec![I32; count.into()]),
        Op::Hopper(op) => hopper_signature(op, given),
        Op::Matrix(MatrixOp::Mma(MmaShape::M16N8K32S8)) => (vec![I32; 10], vec![I32; 4]),
        Op::Matrix(MatrixOp::Mma(_)) => ([&[I32; 6][..], &[F32; 4]].concat(), vec![F32; 4]),
        Op::Matrix(MatrixOp::CopyAsync { bytes: 4 | 8 | 16 }) => (
            [address(Space::Shared, given), vec![I64, I64, I32]].concat(),
            vec![],
        ),
        Op::Matrix(MatrixOp::Load { .. } | MatrixOp::CopyAsync { .. }) => {
            return Err("the hardware has no such size".into());
        }
        Op::Print(Print::Integer) => (vec![I64], vec![]),
        Op::Print(Print::Float) => (vec![choose(given, 0, FLOATS)], vec![]),
        Op::Clear(_)
        | Op::Barrier
        | Op::WarpBarrier
        | Op::Fence(_)
        | Op::Matrix(MatrixOp::CopyCommit | MatrixOp::CopyWait(_))
        | Op::Print(Print::Text(_)) => (vec![], vec![]),
        Op::If | Op::Block(_) | Op::Loop(..) | Op::Do(..) => {
            unreachable!("the regions of {op:?} give its types")
        }
    })
}

fn hopper_signature(op: HopperOp, given: &[Type]) -> (Vec<Type>, Vec<Type>) {
    let address_types = |index| [choose(given, 2 * index, INTEGERS); 2];
    let mut operands: Vec<Type> = (0..op.addresses()).flat_map(address_types).collect();
    operands.extend(match op {
        HopperOp::ReadFragment { is_float, .. } => {
            return (vec![], vec![if is_float { F32 } else { I32 }]);
        }
        HopperOp::WriteFragment { .. } => vec![choose(given, 0, &[F32, I32])],
        HopperOp::LoadTile { .. } | HopperOp::StoreTile { .. } => {
            vec![I32; given.len().saturating_sub(operands.len()).clamp(2, 3)]
        }
        HopperOp::ArriveInBlock | HopperOp::AwaitPhase | HopperOp::WarpgroupBarrier => vec![I32],
        HopperOp::StoreMatrices { .. } => vec![I32; 4],
        HopperOp::Multiply { .. } => vec![Bool],
        _ => vec![],
    });
    (operands, vec![])
}

fn pure_operands(op: Pure, given: &[Type]) -> Result<Vec<Type>, String> {
    let allowed = match op {
        Pure::Select => {
            let ty = choose(given, 1, Type::ALL);
            return Ok(vec![Bool, ty, ty]);
        }
        Pure::Unary(op) => unary_types(op),
        Pure::Binary(op) => binary_types(op),
        Pure::Compare(op) => compare_types(op),
        Pure::Convert(op, to) => source_types(op, to).ok_or("it cannot give that type")?,
        Pure::Fma => FLOATS,
    };
    Ok(vec![choose(given, 0, allowed); op.arity()])
}

fn unary_types(op: Unary) -> &'static [Type] {
    use Unary::*;
    match op {
        Not => BITS,
        Popcount | Clz => INTEGERS,
        FNeg | FAbs | Sqrt | Floor | Ceil | Round | Trunc => FLOATS,
        ApproxExp2 | ApproxLog2 | ApproxSin | ApproxCos | ApproxTanh | ApproxSqrt | ApproxRsqrt
        | ApproxRcp => &[F32],
    }
}

fn binary_types(op: Binary) -> &'static [Type] {
    use Binary::*;
    match op {
        And | Or | Xor => BITS,
        Add | Sub | Mul | MulHi | UMulHi | Div | Rem | UDiv | URem | Shl | Shr | Sar | Min
        | Max | UMin | UMax => INTEGERS,
        FAdd | FSub | FMul | FDiv | FMin | FMax | FMinNum | FMaxNum | FusableAdd | FusableSub
        | FusableMul => FLOATS,
        PackF16 | PackBf16 => &[F32],
    }
}

/// Bools have no comparisons, since PTX has none and ranges take every compared value for a number.
fn compare_types(op: Compare) -> &'static [Type] {
    use Compare::*;
    match op {
        Eq | Ne | Lt | Le | ULt | ULe => INTEGERS,
        FEq | FNe | FLt | FLe => FLOATS,
    }
}

fn source_types(op: Convert, to: Type) -> Option<&'static [Type]> {
    use Convert::*;
    Some(match (op, to) {
        (SignExtend | ZeroExtend, I64) | (Bitcast | FromF16, F32) => &[I32],
        (Truncate, I32) | (Bitcast, F64) => &[I64],
        (Bitcast | ToTf32, I32) | (Resize, F64) => &[F32],
        (Bitcast, I64) | (Resize, F32) => &[F64],
        (IntToFloat | UintToFloat, F32 | F64) => INTEGERS,
        (FloatToInt, I64) | (ToF16 | ToBf16, I32) => FLOATS,
        _ => return None,
    })
}

fn check_operands(check: Check) -> Result<Vec<Type>, String> {
    Ok(match check {
        Check::Bounds { .. } => vec![I64, I64, I64, I32],
        Check::Reach => vec![I64, I64, I32],
        Check::Aligned(bytes) if bytes.is_power_of_two() => vec![I64, I64, I32],
        Check::Aligned(_) => return Err("an alignment is a power of two".into()),
        Check::Found { .. } => vec![Bool, I64],
        Check::Holds(_) | Check::Likely => vec![Bool],
        Check::Lowered(_) => vec![Bool, I64, I64, I32],
    })
}

fn check_atomic(op: AtomicOp, access: Access) -> Result<(), String> {
    let is_bitwise = matches!(
        op,
        AtomicOp::Combine(ReduceOp::And | ReduceOp::Or | ReduceOp::Xor)
    );
    let narrowest = match op {
        AtomicOp::Combine(ReduceOp::Add) if access.element.is_float() => Element::F16,
        AtomicOp::CompareSwap => Element::U16,
        _ => Element::U32,
    };
    if !matches!(access.space, Space::Global | Space::Shared) {
        Err("atomics work on global and shared memory only".into())
    } else if access.lanes != 1 || access.element.size() < narrowest.size() {
        Err("atomics work on one element of 32 or 64 bits".into())
    } else if is_bitwise && access.element.is_float() {
        Err("bitwise atomics work on integers only".into())
    } else {
        Ok(())
    }
}

/// The types of a base and an offset.
fn address(space: Space, given: &[Type]) -> Vec<Type> {
    let allowed = if space == Space::Global {
        &[I64]
    } else {
        INTEGERS
    };
    vec![choose(given, 0, allowed); 2]
}

fn lanes(access: Access) -> Result<Vec<Type>, String> {
    if !matches!(access.lanes, 1 | 2 | 4) || access.size() > 16 {
        return Err("an access has 1, 2 or 4 lanes, and at most 16 bytes".into());
    }
    Ok(vec![Type::holding(access.element); access.lanes.into()])
}
