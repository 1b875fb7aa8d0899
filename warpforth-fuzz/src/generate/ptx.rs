//! Words that are given as random PTX, each with a Forth body that does the same.

use super::Generator;
use super::kind::Kind;
use super::scope::Word;

/// An instruction; the types of its destination and its sources, or a number for a source; and
/// Forth that takes those sources that are registers.
type Instruction = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const INTEGER: &[Instruction] = &[
    ("add.u32", "b32 b32 b32", "+ 4294967295 AND"),
    ("mul.hi.u32", "b32 b32 b32", "* 32 RSHIFT"),
    ("lop3.b32", "b32 b32 b32 b32 0xE8", ">R 2DUP AND -ROT OR R> AND OR"),
    ("min.s32", "s32 s32 s32", "MIN"),
    ("shr.s32", "s32 s32 3", "3 ARSHIFT"),
    ("sad.s32", "b32 s32 s32 0", "- ABS"),
    ("mul.wide.s32", "b64 s32 s32", "*"),
    ("cvt.s32.s64", "s32 b64", "32 LSHIFT 32 ARSHIFT"),
    ("xor.b64", "b64 b64 b64", "XOR"),
    ("popc.b32", "b32 b32", "0 SWAP BEGIN DUP WHILE DUP 1- AND SWAP 1+ SWAP REPEAT DROP"),
    ("setp.lt.s32", "pred s32 s32", "<"),
    ("setp.lt.u64", "pred b64 b64", "U<"),
    ("selp.b64", "b64 b64 b64 pred", "IF DROP ELSE NIP THEN"),
    ("xor.pred", "pred pred pred", "XOR"),
];

const FLOAT: &[Instruction] = &[
    ("add.rn.f32", "f32 f32 f32", "[: F+ ;] IN-F32"),
    ("mul.rn.f32", "f32 f32 f32", "[: F* ;] IN-F32"),
    ("cvt.rn.f32.s32", "f32 s32", "[: S>F ;] IN-F32"),
    ("setp.lt.f32", "pred f32 f32", "F<"),
];

/// In an f32 kernel, a body cannot keep these results.
const WIDE_FLOAT: &[Instruction] = &[
    ("sub.rn.f64", "f64 f64 f64", "F-"),
    ("mul.rn.f64", "f64 f64 f64", "F*"),
    ("cvt.f64.f32", "f64 f32", ""),
];

/// The body has a local of the same name.
#[derive(Clone)]
struct Register {
    name: String,
    ty: &'static str,
}

#[derive(Default)]
struct Draft {
    inputs: Vec<Register>,
    results: Vec<Register>,
    ptx: String,
    forth: String,
}

impl Generator {
    /// Defines such a word, on one line, and another that calls it and leaves one cell.
    pub(super) fn ptx_definition(&mut self) {
        let mut draft = Draft::default();
        for _ in 0..self.rng.u8(1..5) {
            self.add_instruction(&mut draft);
        }
        let Draft {
            inputs,
            results,
            ptx,
            forth,
        } = draft;
        let first_output = results.len().saturating_sub(self.rng.usize(1..3));
        let (temporaries, outputs) = results.split_at(first_output);
        // A kernel for a lower target gets the body.
        let target = self.pick(&["", "", "sm_120"]);
        let [taken, spare, left] = [&inputs[..], temporaries, outputs].map(declarations);
        let (name, [taken_names, left_names]) =
            (self.fresh("ptx"), [&inputs[..], outputs].map(names));
        self.line(format!(
            ": {name} PTX\" {target} {{ {taken} | {spare} -- {left} }} {ptx} \" \
             {{ {taken_names} -- }} {forth} {left_names} ;"
        ));

        let kinds: Vec<Kind> = outputs.iter().map(Register::kind).collect();
        let join = match kinds[..] {
            [Kind::Integer, Kind::Float] => "F>S -",
            [Kind::Float, Kind::Integer] => "S>F F-",
            [Kind::Integer, Kind::Integer] => "-",
            [Kind::Float, Kind::Float] => "F-",
            _ => "",
        };
        let word = Word {
            name: self.fresh("word"),
            inputs: inputs.iter().map(Register::kind).collect(),
            result: kinds[0],
        };
        self.line(format!(": {} {name} {join} ;", word.name));
        self.words.push(word);
    }

    fn add_instruction(&mut self, draft: &mut Draft) {
        let choices = match self.any_kind() {
            Kind::Integer => INTEGER,
            Kind::Float if self.declared.float == "f64" && self.rng.bool() => WIDE_FLOAT,
            Kind::Float => FLOAT,
        };
        let (opcode, operands, forth) = self.pick(choices);
        let operands: Vec<&str> = operands.split(' ').collect();
        let result = self.register(operands[0]);
        draft.ptx += &format!(" {opcode} {}", result.name);
        for &operand in &operands[1..] {
            if operand.starts_with(|first: char| first.is_ascii_digit()) {
                draft.ptx += &format!(", {operand}");
            } else {
                let source = self.source(draft, operand);
                draft.ptx += &format!(", {source}");
                draft.forth += &format!(" {source}");
            }
        }
        draft.ptx.push(';');
        draft.forth += &format!(" {forth} {{ {} -- }}", result.name);
        draft.results.push(result);
    }

    /// The name of an earlier register of this type, or of a new input.
    fn source(&mut self, draft: &mut Draft, ty: &'static str) -> String {
        let earlier = draft.inputs.iter().chain(&draft.results);
        let fitting: Vec<&Register> = earlier.filter(|register| register.ty == ty).collect();
        match super::recent(&mut self.rng, &fitting) {
            Some(register) if self.chance(60) => register.name.clone(),
            _ => {
                let input = self.register(ty);
                draft.inputs.push(input.clone());
                input.name
            }
        }
    }

    fn register(&mut self, ty: &'static str) -> Register {
        let name = self.fresh("r");
        Register { name, ty }
    }
}

impl Register {
    fn kind(&self) -> Kind {
        super::declare::kind_of(self.ty)
    }
}

fn declarations(registers: &[Register]) -> String {
    let declare = |Register { name, ty }: &Register| format!("{name}:{ty} ");
    registers.iter().map(declare).collect()
}

fn names(registers: &[Register]) -> String {
    let name = |register: &Register| format!("{} ", register.name);
    registers.iter().map(name).collect()
}
