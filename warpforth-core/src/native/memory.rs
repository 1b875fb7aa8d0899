//! Loads, stores and atomics.
//!
//! Elements that lie side by side are moved as vectors, if every lane is running. Other words and
//! cells are loaded by a gather. The rest go lane by lane, through the spare memory.
//!
//! Private memory holds each word of a thread beside that of the next lane, so that a uniform
//! offset is one vector.

use warpforth_abi::Element;

use super::shapes::Shapes;
use super::writer::{Writer, emit};
use crate::ir::{Access, AtomicOp, Binary, Convert, Function, Inst, Space, Value};
use crate::legalize::operation;

/// The farthest apart that four words of neighbouring lanes are still moved in place.
const WIDEST_QUAD_STEP: i64 = 64;

/// The lanes' addresses, as expressions.
#[derive(Clone)]
enum Address {
    /// The first lane's, and the bytes from each to the next.
    Strided(String, i64),
    /// A base, a vector of indices, their scale, and their likely stride.
    Indexed(String, String, i64, Option<i64>),
    Listed(String),
}

/// What is moved for each lane at once.
#[derive(Clone, Copy)]
struct Piece {
    /// The Rust type.
    ty: &'static str,
    bytes: i64,
}

/// How a piece can be moved without going lane by lane.
struct Dense {
    /// What must hold at run time; empty if nothing need.
    condition: String,
    first: String,
    step: i64,
}

impl Writer<'_> {
    pub fn load(&mut self, access: Access, inst: &Inst) {
        let address = self.address(access, inst);
        let piece = Piece::of(access.element);
        if self.shapes.is_uniform(inst.results[0]) {
            let may_race = access.space == Space::Global
                && access
                    .array
                    .is_none_or(|array| self.kernel.array(array).writable);
            let read = if may_race { "read" } else { "read_plain" };
            for (address, &result) in address.each(piece).zip(&inst.results) {
                let (first, width) = (address.first(), self.width(result));
                self.define(
                    result,
                    &format!("s::{read}::<{}>({first}) as u{width}", piece.ty),
                );
            }
        } else if access.is_quad() {
            let (source, step) = self.source(&address, Piece::QUAD);
            let words = self.temporary(&format!("load_quads({source}, {step})"));
            for (position, &result) in inst.results.iter().enumerate() {
                self.define(result, &format!("{words}[{position}]"));
            }
        } else {
            for (address, &result) in address.each(piece).zip(&inst.results) {
                let loaded = self.load_piece(&address, piece, access.space);
                self.define(result, &loaded);
            }
        }
    }

    fn load_piece(&mut self, address: &Address, piece: Piece, space: Space) -> String {
        let can_gather = piece.bytes >= 4 && self.dense(address, piece).is_none();
        let gather = |base, indices: &str, scale| {
            let (width, running) = (8 * piece.bytes, self.running());
            format!("gather{width}::<{scale}>({base}, {indices}, flags({running}))")
        };
        match address {
            Address::Strided(first, _) if space == Space::Private => format!("load_u32({first})"),
            Address::Strided(first, stride) if can_gather => {
                gather(first, &format!("run32(0, {stride})"), 1)
            }
            Address::Indexed(base, indices, scale, _) if can_gather => {
                gather(base, indices, *scale)
            }
            _ => format!("load_{}({})", piece.ty, self.source(address, piece).0),
        }
    }

    /// Where a whole gang's pieces can be loaded from, and how far apart they are there.
    fn source(&self, address: &Address, piece: Piece) -> (String, i64) {
        let dense = self.dense(address, piece);
        let step = dense.as_ref().map_or(piece.bytes, |dense| dense.step);
        let (ty, running, lanes) = (piece.ty, self.running(), address.lanes());
        let fetch = format!("fetch::<{ty}>(spare, {step}, {running}, {lanes})");
        let source = match dense {
            None => fetch,
            Some(dense) if dense.condition.is_empty() => dense.first,
            Some(Dense {
                condition, first, ..
            }) => format!("if {condition} {{ {first} }} else {{ seldom(); {fetch} }}"),
        };
        (source, step)
    }

    pub fn store(&mut self, access: Access, inst: &Inst) {
        let (address, values) = (self.address(access, inst), &inst.args[2..]);
        let piece = Piece::of(access.element).unsigned();
        let is_scalar = matches!(address, Address::Strided(_, 0))
            && values.iter().all(|&value| self.shapes.is_uniform(value));
        if access.is_quad() && !is_scalar {
            let words: Vec<_> = values.iter().map(|&value| self.vector(value)).collect();
            let words = words.join(", ");
            let store = |target: &str, step| format!("store_quads({target}, {step}, [{words}]);");
            return self.store_piece(&address, Piece::QUAD, &store);
        }
        for (address, &value) in address.each(piece).zip(values) {
            if is_scalar {
                let (first, value) = (address.first(), self.kept(value));
                emit!(self, "s::write({first}, {value} as {});", piece.ty);
                continue;
            }
            let values = self.vector(value);
            match &address {
                // No other thread sees the idle lanes' words being written back.
                Address::Strided(at, _)
                    if access.space == Space::Private && !self.has_all_lanes() =>
                {
                    emit!(
                        self,
                        "store_u32({at}, select32(flags(m), {values}, load_u32({at})));"
                    );
                }
                _ => {
                    let store =
                        |target: &str, _| format!("store_{}({target}, {values});", piece.ty);
                    self.store_piece(&address, piece, &store);
                }
            }
        }
    }

    /// `store` gives the statement that stores a whole gang's pieces at an address and a step.
    fn store_piece(
        &mut self,
        address: &Address,
        piece: Piece,
        store: &dyn Fn(&str, i64) -> String,
    ) {
        let dense = self.dense(address, piece);
        let step = dense.as_ref().map_or(piece.bytes, |dense| dense.step);
        let (ty, running, lanes) = (piece.ty, self.running(), address.lanes());
        let deliver = format!("deliver::<{ty}>(spare, {step}, {running}, {lanes});");
        match dense {
            None => emit!(self, "{} {deliver}", store("spare", step)),
            Some(dense) if dense.condition.is_empty() => {
                emit!(self, "{}", store(&dense.first, step))
            }
            Some(Dense {
                condition, first, ..
            }) => {
                let is_dense = self.temporary(&condition);
                let target = format!("if {is_dense} {{ {first} }} else {{ spare }}");
                emit!(
                    self,
                    "{} if !{is_dense} {{ seldom(); {deliver} }}",
                    store(&target, step)
                );
            }
        }
    }

    pub fn atomic(&mut self, op: AtomicOp, access: Access, inst: &Inst) {
        let (address, result) = (self.address(access, inst), inst.results[0]);
        let (new, width) = (inst.args[inst.args.len() - 1], self.width(result));
        let kind = format!("u{width}, {}", access.space == Space::Global);
        let combine = match op {
            AtomicOp::Combine(op) => {
                format!("s::{:?}{width}", operation(op, access.element)).to_lowercase()
            }
            AtomicOp::Swap | AtomicOp::CompareSwap => "s::second".into(),
        };
        let expected = (op == AtomicOp::CompareSwap).then(|| inst.args[2]);
        if self.gang.lanes == 1 {
            let mut changed = format!("{combine}(old, {})", self.kept(new));
            if let Some(expected) = expected {
                changed = format!(
                    "if old == {} {{ {changed} }} else {{ old }}",
                    self.kept(expected)
                );
            }
            let first = address.first();
            return self.define(
                result,
                &format!("update::<{kind}>({first}, |old| {changed})"),
            );
        }
        let (running, lanes) = (self.running(), address.lanes());
        emit!(self, "store_u{width}(spare, {});", self.vector(new));
        if let Some(expected) = expected {
            emit!(
                self,
                "store_u{width}(spare + EXPECTED_OFFSET, {});",
                self.vector(expected)
            );
            emit!(self, "compare_swap::<{kind}>(spare, {running}, {lanes});");
        } else {
            emit!(
                self,
                "atomic::<{kind}>(spare, {running}, {lanes}, {combine});"
            );
        }
        if self.is_used[result.index()] {
            self.define(result, &format!("load_u{width}(spare)"));
        }
    }

    fn dense(&self, address: &Address, piece: Piece) -> Option<Dense> {
        let mut conditions = Vec::new();
        if !self.has_all_lanes() {
            conditions.push("m == ALL".to_owned());
        }
        let (first, step) = match address {
            Address::Strided(first, stride) => (first.clone(), *stride),
            Address::Indexed(base, indices, scale, Some(stride)) => {
                conditions.push(format!("is_run({indices}, {stride})"));
                let first = format!("s::mul64(s::sign_extend(first32({indices})), {scale})");
                (format!("s::add64({base}, {first})"), stride * scale)
            }
            _ => return None,
        };
        let widest = match piece.bytes {
            16 => WIDEST_QUAD_STEP,
            bytes => bytes,
        };
        (piece.bytes..=widest).contains(&step).then(|| Dense {
            condition: conditions.join(" && "),
            first,
            step,
        })
    }

    fn address(&mut self, access: Access, inst: &Inst) -> Address {
        let (base, offset) = (inst.args[0], inst.args[1]);
        let in_space = |address: String| match access.space {
            Space::Global => address,
            Space::Shared => format!("s::add64(shared, {address})"),
            _ => format!("s::add64(table, {address})"),
        };
        if access.space == Space::Private {
            return self.private_address(offset);
        }
        let strides = [base, offset].map(|part| self.shapes.get(part).stride());
        if let [Some(of_base), Some(of_offset)] = strides {
            let first = format!("s::add64({}, {})", self.kept(base), self.kept(offset));
            return Address::Strided(self.temporary(&in_space(first)), of_base + of_offset);
        }
        let Some((index, scale)) = index_of(self.function, &self.shapes, inst) else {
            let sum = format!("add64({}, {})", self.vector(base), self.vector(offset));
            return Address::Listed(match access.space {
                Space::Global => sum,
                _ => format!("add64({sum}, splat64({}))", in_space("0".into())),
            });
        };
        let likely = self.shapes.get(index).likely_stride();
        Address::Indexed(in_space(self.kept(base)), self.vector(index), scale, likely)
    }

    fn private_address(&mut self, offset: Value) -> Address {
        let lanes = self.gang.lanes;
        if self.shapes.is_uniform(offset) {
            let first = format!("private + {} as u64 * {lanes}", self.kept(offset));
            return Address::Strided(self.temporary(&first), if lanes == 1 { 0 } else { 4 });
        }
        let indices = format!(
            "add32(mul32({}, splat32({lanes})), run32(0, 4))",
            self.vector(offset)
        );
        Address::Indexed("private".into(), indices, 1, None)
    }
}

impl Address {
    /// This address, and those of the pieces that follow it.
    fn each(self, piece: Piece) -> impl Iterator<Item = Address> {
        (0..).map(
            move |position| match (self.clone(), position * piece.bytes) {
                (address, 0) => address,
                (Address::Strided(first, stride), bytes) => {
                    Address::Strided(format!("s::add64({first}, {bytes})"), stride)
                }
                (Address::Indexed(base, indices, scale, likely), bytes) => {
                    Address::Indexed(format!("s::add64({base}, {bytes})"), indices, scale, likely)
                }
                (Address::Listed(all), bytes) => {
                    Address::Listed(format!("add64({all}, splat64({bytes}))"))
                }
            },
        )
    }

    fn first(&self) -> &str {
        match self {
            Address::Strided(first, _) => first,
            _ => unreachable!("a scalar access has a uniform address"),
        }
    }

    /// The addresses as the functions that go lane by lane take them.
    fn lanes(&self) -> String {
        match self {
            Address::Strided(first, stride) => format!("Strided({first}, {stride})"),
            Address::Indexed(base, indices, scale, _) => {
                format!("indexed::<{scale}>(spare, {base}, {indices})")
            }
            Address::Listed(all) => format!("listed(spare, {all})"),
        }
    }
}

impl Piece {
    const QUAD: Piece = Piece {
        ty: "Quad",
        bytes: 16,
    };

    fn of(element: Element) -> Piece {
        let ty = match (element.size(), element) {
            (_, Element::I8) => "i8",
            (_, Element::I16) => "i16",
            (1, _) => "u8",
            (2, _) => "u16",
            (4, _) => "u32",
            _ => "u64",
        };
        let bytes = element.size().into();
        Piece { ty, bytes }
    }

    fn unsigned(self) -> Piece {
        match self.ty {
            "i8" => Piece::of(Element::U8),
            "i16" => Piece::of(Element::U16),
            _ => self,
        }
    }
}

impl Access {
    fn is_quad(self) -> bool {
        self.lanes == 4 && self.element.size() == 4
    }
}

/// The 32-bit index and the scale of an offset that has the form which a gather takes.
pub(super) fn scaled_index(function: &Function, offset: Value) -> Option<(Value, i64)> {
    let (wide, scale) = (function.with_constant(Binary::Mul, offset)).unwrap_or((offset, 1));
    let index = function.converted(Convert::SignExtend, wide)?;
    matches!(scale, 1 | 2 | 4 | 8).then_some((index, scale))
}

/// The same for an access that has a uniform base, and an offset that is not linear.
fn index_of(function: &Function, shapes: &Shapes, inst: &Inst) -> Option<(Value, i64)> {
    let (base, offset) = (inst.args[0], inst.args[1]);
    let is_indexed = shapes.is_uniform(base) && shapes.get(offset).stride().is_none();
    scaled_index(function, offset).filter(|_| is_indexed)
}

/// The values that the code of an instruction names.
pub(super) fn operands(function: &Function, shapes: &Shapes, inst: &Inst) -> Vec<Value> {
    let mut operands = inst.args.to_vec();
    if !inst.op.info().addresses.is_empty()
        && let Some((index, _)) = index_of(function, shapes, inst)
    {
        operands[1] = index;
    }
    operands
}
