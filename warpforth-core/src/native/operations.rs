//! Pure operations, shuffles and votes.

use super::shapes::Shape;
use super::writer::Writer;
use crate::ir::{Binary, Compare, Convert, Inst, Pure, ShuffleMode, Type, Unary, Value, Vote};

impl Writer<'_> {
    pub fn pure(&mut self, op: Pure, inst: &Inst) {
        let result = inst.results[0];
        if !self.is_used[result.index()] {
            return;
        }
        let (name, args) = self.function_for(op, &inst.args);
        let expression = match (op, self.shapes.get(result)) {
            (Pure::Convert(Convert::Bitcast, _), _) => self.like(args[0], result),
            (Pure::Compare(order), Shape::Mask) => self.compare_run(order, args[0], args[1]),
            (_, shape) => {
                let is_vector = matches!(shape, Shape::Varying { .. });
                let args: Vec<_> = args.iter().map(|&arg| self.like(arg, result)).collect();
                let module = if is_vector { "" } else { "s::" };
                format!("{module}{name}({})", args.join(", "))
            }
        };
        self.define(result, &expression);
    }

    /// The function of `warpforth-native` that does an operation, and its arguments.
    fn function_for(&self, op: Pure, args: &[Value]) -> (String, Vec<Value>) {
        let last = args[args.len() - 1];
        let (ty, width) = (self.function.ty(last), self.width(last));
        let mut args = args.to_vec();
        let name = match op {
            Pure::Unary(op) => unary(op, width),
            Pure::Binary(
                op @ (Binary::FMin | Binary::FMax | Binary::FMinNum | Binary::FMaxNum),
            ) if self.is_ordinary_constant(last) => {
                // The plain instruction gives its second operand if the first is a NaN.
                if matches!(op, Binary::FMin | Binary::FMax) {
                    args.reverse();
                }
                match op {
                    Binary::FMin | Binary::FMinNum => format!("lesser{width}"),
                    _ => format!("greater{width}"),
                }
            }
            Pure::Binary(Binary::PackF16) => "pack_f16".into(),
            Pure::Binary(Binary::PackBf16) => "pack_bf16".into(),
            Pure::Binary(op) => format!("{op:?}{width}").to_lowercase(),
            Pure::Compare(op) => format!("{op:?}{width}").to_lowercase(),
            Pure::Convert(op, to) => conversion(op, ty, to),
            Pure::Select => format!("select{width}"),
            Pure::Fma => format!("fma{width}"),
        };
        (name, args)
    }

    /// Whether a float is a constant that is neither a zero nor a NaN.
    fn is_ordinary_constant(&self, value: Value) -> bool {
        self.function
            .bits(value)
            .is_some_and(|bits| match self.function.ty(value) {
                Type::F32 => f32::from_bits(bits as u32).abs() > 0.0,
                _ => f64::from_bits(bits).abs() > 0.0,
            })
    }

    /// Compares a linear value with a uniform one, without making their lanes.
    fn compare_run(&mut self, order: Compare, a: Value, b: Value) -> String {
        let is_swapped = self.shapes.is_uniform(a);
        let (run, limit) = if is_swapped { (b, a) } else { (a, b) };
        // As signed 64-bit numbers that have the same order, and wrap at the same lane.
        let shift = 64 - self.width(run);
        let bias = match order {
            Compare::ULt | Compare::ULe => " ^ i64::MIN",
            _ => "",
        };
        let [first, limit] =
            [run, limit].map(|side| format!("({} as i64) << {shift}{bias}", self.kept(side)));
        let stride = self.shapes.get(run).stride().expect("it is linear") << shift;
        let below = |inclusive| format!("below({first}, {stride}, {limit}, {inclusive})");
        let inclusive = matches!(order, Compare::Le | Compare::ULe);
        match order {
            Compare::Eq => format!("{} ^ {}", below(true), below(false)),
            Compare::Ne => format!("!({} ^ {})", below(true), below(false)),
            _ if is_swapped => format!("!{}", below(!inclusive)),
            _ => below(inclusive),
        }
    }

    pub fn shuffle(&mut self, mode: ShuffleMode, inst: &Inst) {
        let (value, count, result) = (inst.args[0], inst.args[1], inst.results[0]);
        let expression = if self.shapes.is_uniform(value) {
            self.kept(value)
        } else if self.shapes.is_uniform(result) {
            let (width, values) = (self.width(value), self.vector(value));
            format!("pick{width}(spare, {values}, {})", self.kept(count))
        } else {
            let (function, sources) = self.permutation(mode, count);
            match (self.width(value), self.vector(value)) {
                (32, values) => format!("{function}({values}{sources})"),
                (_, values) => {
                    let low = format!("{function}(truncate({values}){sources})");
                    let high =
                        format!("{function}(truncate(shr64({values}, splat64(32))){sources})");
                    format!("or64(zero_extend({low}), shl64(zero_extend({high}), splat64(32)))")
                }
            }
        };
        self.define(result, &expression);
    }

    /// The function that moves words between lanes, and what follows its first argument.
    fn permutation(&mut self, mode: ShuffleMode, count: Value) -> (String, String) {
        let constant = self.function.bits(count).map(|count| count % 32);
        if let (ShuffleMode::Xor, Some(bits), true) = (mode, constant, self.has_all_lanes())
            && bits < self.gang.lanes.into()
        {
            return (format!("butterfly::<{bits}>"), String::new());
        }
        let count = format!("and32({}, splat32(31))", self.vector(count));
        let sources = match mode {
            ShuffleMode::Index => count,
            ShuffleMode::Up => format!("sub32(run32(0, 1), {count})"),
            ShuffleMode::Down => format!("add32(run32(0, 1), {count})"),
            ShuffleMode::Xor => format!("xor32(run32(0, 1), {count})"),
        };
        let sources = self.temporary(&format!("present_or_own({sources}, {})", self.running()));
        ("shuffle".into(), format!(", {sources}"))
    }

    pub fn vote(&mut self, vote: Vote, inst: &Inst) {
        let (flags, running) = (self.mask(inst.args[0]), self.running());
        let expression = match vote {
            Vote::Ballot => format!("{flags} & {running}"),
            Vote::Any => format!("s::ne32({flags} & {running}, 0)"),
            Vote::All => format!("s::eq32(!{flags} & {running}, 0)"),
        };
        self.define(inst.results[0], &expression);
    }
}

fn unary(op: Unary, width: u32) -> String {
    let approximate = match op {
        Unary::ApproxExp2 => "approx_exp2",
        Unary::ApproxLog2 => "approx_log2",
        Unary::ApproxSin => "approx_sin",
        Unary::ApproxCos => "approx_cos",
        Unary::ApproxTanh => "approx_tanh",
        Unary::ApproxSqrt => "sqrt32",
        Unary::ApproxRsqrt => "approx_rsqrt",
        Unary::ApproxRcp => "approx_rcp",
        _ => return format!("{op:?}{width}").to_lowercase(),
    };
    approximate.into()
}

fn conversion(op: Convert, from: Type, to: Type) -> String {
    let (from, to) = (from.width(), to.width());
    match op {
        Convert::SignExtend => "sign_extend".into(),
        Convert::ZeroExtend => "zero_extend".into(),
        Convert::Truncate => "truncate".into(),
        Convert::Bitcast => String::new(),
        Convert::IntToFloat => format!("i{from}_to_f{to}"),
        Convert::UintToFloat => format!("u{from}_to_f{to}"),
        Convert::FloatToInt => format!("f{from}_to_i{to}"),
        Convert::Resize => format!("f{from}_to_f{to}"),
        Convert::FromF16 => "f16_to_f32".into(),
        Convert::ToF16 => format!("f{from}_to_f16"),
        Convert::ToBf16 => format!("f{from}_to_bf16"),
        Convert::ToTf32 => "f32_to_tf32".into(),
    }
}
