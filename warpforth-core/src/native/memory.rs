//! Loads, stores and atomics.
//!
//! Elements that lie side by side are moved as vectors, if every lane is running, and words and
//! cells also under a mask. Other words and cells are loaded by a gather. The rest go lane by lane,
//! through the spare memory.

use warpforth_abi::{Element, ReduceOp};

use super::address::Address;
use super::writer::{Lanes, Writer, emit};
use crate::ir::{Access, AtomicOp, Inst, Space};
use crate::legalize::operation;

/// The farthest apart that four words of neighbouring lanes are still moved in place.
const WIDEST_QUAD_STEP: i64 = 64;

/// What is moved for each lane at once.
#[derive(Clone, Copy)]
struct Piece {
    /// The Rust type.
    ty: &'static str,
    bytes: i64,
    /// Whether a block on another core may be writing it.
    racy: bool,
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
        let piece @ Piece { ty, racy, .. } = self.piece(access, true);
        if self.shapes.is_uniform(inst.results[0]) {
            for (address, &result) in address.each(piece.bytes).zip(&inst.results) {
                let (first, width) = (address.first(), self.width(result));
                self.define(
                    result,
                    &format!("read::<{ty}, {racy}>({first}) as u{width}"),
                );
            }
        } else if access.is_quad() {
            self.look_ahead(access, inst, &address, piece.quad());
            let (source, step) = self.source(&address, piece.quad());
            let words = self.temporary(&format!("load_quads::<{racy}>({source}, {step})"));
            for (position, &result) in inst.results.iter().enumerate() {
                self.define(result, &format!("{words}[{position}]"));
            }
        } else {
            for (address, &result) in address.each(piece.bytes).zip(&inst.results) {
                let loaded = self.load_piece(&address, piece, access.space);
                self.define(result, &loaded);
            }
        }
    }

    /// A warp that reads neighbouring quads is nearly always streaming through an array.
    fn look_ahead(&mut self, access: Access, inst: &Inst, address: &Address, piece: Piece) {
        let streams = access.space == Space::Global && self.gang.is_warp() && self.gang.is_guarded;
        let Some(Dense { first, step, .. }) = self.dense(address, piece).filter(|_| streams) else {
            return;
        };
        let [base, offset] = [0, 1].map(|at| self.function.split_constant(inst.args[at]).1);
        let nth = base.wrapping_add(offset).rem_euclid(step) / piece.bytes;
        emit!(self, "look_ahead({first}, {step}, {nth});");
    }

    fn load_piece(&mut self, address: &Address, piece: Piece, space: Space) -> String {
        let Piece { ty, racy, bytes } = piece;
        let (width, flags) = (8 * bytes, format!("flags({})", self.running()));
        let gather = |base, indices: &str, scale| {
            format!("gather{width}::<{scale}, {racy}>({base}, {indices}, {flags})")
        };
        let masked = match address {
            // The idle lanes have private words too.
            Address::Strided(first, _) if space == Space::Private => {
                return format!("load_u32::<false>({first})");
            }
            Address::Strided(first, stride) if bytes >= 4 && *stride == bytes => {
                format!("load_some_{ty}::<{racy}>({first}, {flags})")
            }
            Address::Strided(first, stride) if bytes >= 4 => {
                gather(first, &format!("run32(0, {stride})"), 1)
            }
            Address::Indexed(base, indices, scale, Some(0))
                if bytes >= 4 && self.has_all_lanes() =>
            {
                let same = format!("splat{width}(read::<{ty}, {racy}>({}))", address.first());
                let apart = gather(base, indices, *scale);
                return format!("if is_run({indices}, 0) {{ {same} }} else {{ {apart} }}");
            }
            Address::Indexed(base, indices, scale, _) if bytes >= 4 => {
                gather(base, indices, *scale)
            }
            _ => return format!("load_{ty}::<{racy}>({})", self.source(address, piece).0),
        };
        match self.dense(address, piece) {
            Some(dense) => dense.or(&format!("load_{ty}::<{racy}>({})", dense.first), &masked),
            None => masked,
        }
    }

    /// Where a whole gang's pieces can be loaded from, and how far apart they are there.
    fn source(&self, address: &Address, piece: Piece) -> (String, i64) {
        let dense = self.dense(address, piece);
        let step = dense.as_ref().map_or(piece.bytes, |dense| dense.step);
        let fetch = self.lane_by_lane("fetch", address, piece, step);
        match dense {
            Some(dense) => (dense.or(&dense.first, &fetch), step),
            None => (fetch, step),
        }
    }

    /// The call that moves each lane's piece between its address and the spare memory.
    fn lane_by_lane(&self, function: &str, address: &Address, piece: Piece, step: i64) -> String {
        let is_rare = self.lanes == Lanes::Fewer || self.dense(address, piece).is_some();
        let is_in_loop = self.open.iter().any(|open| open.inst.op.is_loop());
        let prefix = match is_rare && is_in_loop && self.gang.is_guarded {
            true => "",
            false => "call_",
        };
        let (Piece { ty, racy, .. }, running, lanes) = (piece, self.running(), address.lanes());
        format!("{prefix}{function}::<{ty}, {racy}>(spare, {step}, {running}, {lanes})")
    }

    pub fn store(&mut self, access: Access, inst: &Inst) {
        let (address, values) = (self.address(access, inst), &inst.args[2..]);
        let piece @ Piece { ty, racy, .. } = self.piece(access, false);
        let is_scalar = matches!(address, Address::Strided(_, 0))
            && values.iter().all(|&value| self.shapes.is_uniform(value));
        if access.is_quad() && !is_scalar {
            let words: Vec<_> = values.iter().map(|&value| self.vector(value)).collect();
            let words = words.join(", ");
            let store =
                |target: &str, step| format!("store_quads::<{racy}>({target}, {step}, [{words}]);");
            return self.store_piece(&address, piece.quad(), &store);
        }
        for (address, &value) in address.each(piece.bytes).zip(values) {
            if is_scalar {
                let (first, value) = (address.first(), self.kept(value));
                emit!(self, "write::<{ty}, {racy}>({first}, {value} as _);");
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
                        "store_u32::<false>({at}, select32(flags(m), {values}, load_u32::<false>({at})));"
                    );
                }
                Address::Strided(first, stride) if piece.bytes >= 4 && *stride == piece.bytes => {
                    let whole = format!("store_{ty}::<{racy}>({first}, {values})");
                    let masked = format!("store_some_{ty}::<{racy}>({first}, flags(m), {values})");
                    match self.dense(&address, piece) {
                        Some(dense) => emit!(self, "{};", dense.or(&whole, &masked)),
                        None => emit!(self, "{masked};"),
                    }
                }
                _ => {
                    let store =
                        |target: &str, _| format!("store_{ty}::<{racy}>({target}, {values});");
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
        let deliver = self.lane_by_lane("deliver", address, piece, step) + ";";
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
        let combine = match op {
            AtomicOp::Combine(ReduceOp::Add)
                if (access.space, access.element) == (Space::Global, Element::F32) =>
            {
                "s::fadd_flushing".into()
            }
            AtomicOp::Combine(op) => {
                format!("s::{:?}{width}", operation(op, access.element)).to_lowercase()
            }
            AtomicOp::Swap | AtomicOp::CompareSwap => "s::second".into(),
            AtomicOp::Acquire | AtomicOp::Release => unreachable!("`without_ptx` spells it out"),
        };
        let expected = (op == AtomicOp::CompareSwap).then(|| inst.args[2]);
        let call = |function: &str, constants: &str, args: &str| {
            let [alone, racy] = [false, true]
                .map(|racy| format!("{function}::<u{width}, {racy}{constants}>({args})"));
            match access.space {
                Space::Global => format!("if b.is_alone {{ {alone} }} else {{ {racy} }}"),
                _ => alone,
            }
        };
        if self.gang.lanes == 1 {
            let mut changed = format!("{combine}(old, {})", self.kept(new));
            if let Some(expected) = expected {
                let expected = self.kept(expected);
                changed = format!("if old == {expected} {{ {changed} }} else {{ old }}");
            }
            let args = format!("{}, |old| {changed}", address.first());
            return self.define(result, &call("update", "", &args));
        }
        let (is_wanted, values) = (self.is_used[result.index()], self.vector(new));
        emit!(self, "store_u{width}::<false>(spare, {values});");
        let args = format!(
            "spare, {}, {}",
            self.running(),
            self.temporary(&address.lanes())
        );
        let statement = match expected.map(|expected| self.vector(expected)) {
            Some(expected) => format!(
                "store_u{width}::<false>(spare + EXPECTED_OFFSET, {expected}); {}",
                call("compare_swap", "", &args)
            ),
            None => call(
                "atomic",
                &format!(", {is_wanted}"),
                &format!("{args}, {combine}"),
            ),
        };
        emit!(self, "{statement};");
        if is_wanted {
            self.define(result, &format!("load_u{width}::<false>(spare)"));
        }
    }

    fn piece(&self, access: Access, is_loaded: bool) -> Piece {
        let ty = match (access.element.size(), access.element) {
            (_, Element::I8) if is_loaded => "i8",
            (_, Element::I16) if is_loaded => "i16",
            (1, _) => "u8",
            (2, _) => "u16",
            (4, _) => "u32",
            _ => "u64",
        };
        let is_read_only = (access.array).is_some_and(|array| self.read_only[array.0 as usize]);
        Piece {
            ty,
            bytes: access.element.size().into(),
            racy: access.space == Space::Global && !is_read_only,
        }
    }

    fn dense(&self, address: &Address, piece: Piece) -> Option<Dense> {
        let mut conditions = match self.lanes {
            Lanes::All => Vec::new(),
            Lanes::Any => vec!["m == ALL".to_owned()],
            Lanes::Fewer => return None,
        };
        let step = match address {
            Address::Strided(_, stride) => *stride,
            Address::Indexed(_, indices, scale, Some(stride)) => {
                conditions.push(format!("is_run({indices}, {stride})"));
                stride * scale
            }
            _ => return None,
        };
        let widest = match piece.bytes {
            16 => WIDEST_QUAD_STEP,
            bytes => bytes,
        };
        (piece.bytes..=widest).contains(&step).then(|| Dense {
            condition: conditions.join(" && "),
            first: address.first(),
            step,
        })
    }
}

impl Dense {
    /// An expression that is `dense` if the condition holds.
    fn or(&self, dense: &str, otherwise: &str) -> String {
        match self.condition.as_str() {
            "" => dense.into(),
            condition => format!("if {condition} {{ {dense} }} else {{ seldom(); {otherwise} }}"),
        }
    }
}

impl Piece {
    fn quad(self) -> Piece {
        Piece {
            ty: "Quad",
            bytes: 16,
            ..self
        }
    }
}

impl Access {
    pub(super) fn is_quad(self) -> bool {
        self.lanes == 4 && self.element.size() == 4
    }
}
