//! Words that are given as PTX on registers, each with a Forth body for devices that lack it.
//!
//! The text is taken apart and never pasted, so it can name nothing but its own registers. Each is
//! written before it is read, since the assembler need not give an undefined value consistently.

use warpforth_abi::Element;

use super::{Function, Type};
use crate::diagnostic::{is_among, quote};

/// The instructions of PTX 7.0 that read and write nothing but their operands and the carry flag.
const COMPUTING: &str = "abs add addc and bfe bfi bfind brev clz cnot copysign cos cvt div \
    dp2a dp4a ex2 fma fns lg2 lop3 mad mad24 madc max min mov mul mul24 neg not or popc prmt rcp \
    rem rsqrt sad selp set setp shf shl shr sin slct sqrt sub subc tanh testp xor";

/// Those that do so for a whole warp.
const COLLECTIVE: &str = "match redux";

/// All that may follow their names in that version.
const MODIFIERS: &str = "b16 b32 b64 bf16 bf16x2 f16 f16x2 f32 f64 pred s2 s4 s8 s16 s32 s64 tf32 \
    u2 u4 u8 u16 u32 u64 rm rmi rn rna rni rp rpi rz rzi approx full ftz NaN relu sat cc hi lo wide \
    clamp l r shiftamt wrap b4e ecl ecr f4e rc8 rc16 pack eq equ ge geu gt gtu hs le leu ls lt ltu \
    nan ne neu num finite infinite normal notanumber number subnormal add all and any max min or \
    sync xor";

const MOST_REGISTERS: usize = 64;

const FORM: &str =
    "PTX must start by declaring its registers, as in `{ a:b32 b:b32 | spare:pred -- sum:b32 }`";

#[derive(Clone, Debug)]
pub(crate) struct InlinePtx {
    pub template: Template,
    /// The Forth body. Its region takes the inputs and yields the outputs, and holds no access,
    /// check or [`Input`](super::Input).
    pub fallback: Function,
}

/// The text of `PTX"`, checked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Template {
    pub text: String,
    /// The first target that has its instructions, as in 80; zero for any.
    pub target: u32,
    /// The inputs, then the temporaries, then the outputs.
    pub registers: Vec<Register>,
    pub instructions: Vec<Vec<Piece>>,
    pub is_collective: bool,
    input_count: usize,
    first_output: usize,
}

/// What a register is declared to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Register {
    Predicate,
    /// 16 bits, which only a temporary can have.
    Short,
    /// A cell goes in and out as it would to an element of this type.
    Scalar(Element),
    /// Two floats of 16 bits.
    Pair(Element),
}

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(String),
    /// An index into [`Template::registers`].
    Register(usize),
}

impl Register {
    fn named(name: &str) -> Option<Register> {
        Some(match name {
            "pred" => Register::Predicate,
            "b16" => Register::Short,
            "b32" | "u32" => Register::Scalar(Element::U32),
            "s32" => Register::Scalar(Element::I32),
            "b64" | "u64" | "s64" => Register::Scalar(Element::I64),
            "f32" => Register::Scalar(Element::F32),
            "f64" => Register::Scalar(Element::F64),
            "f16x2" => Register::Pair(Element::F16),
            "bf16x2" => Register::Pair(Element::Bf16),
            _ => return None,
        })
    }

    pub fn ty(self) -> Type {
        match self {
            Register::Predicate => Type::Bool,
            Register::Scalar(element) => Type::holding(element),
            Register::Short | Register::Pair(_) => Type::I32,
        }
    }

    pub fn types(registers: &[Register]) -> Vec<Type> {
        registers.iter().map(|register| register.ty()).collect()
    }
}

impl Template {
    /// The error is a whole message.
    pub fn parse(text: &str) -> Result<Template, String> {
        let (target, rest) = text.split_once('{').ok_or(FORM)?;
        let (list, code) = rest.split_once('}').ok_or(FORM)?;
        let target = match target.trim() {
            "" => Some(0),
            name => name.strip_prefix("sm_").and_then(|rest| rest.parse().ok()),
        };
        let mut reader = Reader {
            template: Template {
                text: text.into(),
                target: target.ok_or(FORM)?,
                ..Template::default()
            },
            ..Reader::default()
        };
        reader.declare(list)?;
        for instruction in code.split(';').map(str::trim) {
            if !instruction.is_empty() {
                reader.instruction(instruction)?;
            }
        }
        let mut outputs = reader.template.first_output..reader.names.len();
        match outputs.find(|&index| !reader.is_written[index]) {
            Some(index) => Err(format!("this PTX never writes `{}`", reader.names[index])),
            None => Ok(reader.template),
        }
    }

    pub fn inputs(&self) -> &[Register] {
        &self.registers[..self.input_count]
    }

    pub fn outputs(&self) -> &[Register] {
        &self.registers[self.first_output..]
    }
}

#[derive(Default)]
struct Reader<'t> {
    template: Template,
    names: Vec<&'t str>,
    is_written: Vec<bool>,
    /// Once the carry flag is set, whether a subtraction set it.
    carry_is_borrow: Option<bool>,
}

impl<'t> Reader<'t> {
    fn declare(&mut self, list: &'t str) -> Result<(), String> {
        let (before, outputs) = list.split_once("--").ok_or(FORM)?;
        let (inputs, temporaries) = before.split_once('|').unwrap_or((before, ""));
        self.declare_each(inputs)?;
        self.template.input_count = self.names.len();
        self.declare_each(temporaries)?;
        self.template.first_output = self.names.len();
        self.declare_each(outputs)?;

        let template = &self.template;
        self.is_written = vec![true; template.input_count];
        self.is_written.resize(self.names.len(), false);
        let mut cells = template.inputs().iter().chain(template.outputs());
        if cells.any(|&register| register == Register::Short) {
            return Err("only a temporary register, after `|`, can be `b16`".into());
        }
        match template.outputs() {
            [] => Err("this PTX has no output, and can have no other effect".into()),
            _ => Ok(()),
        }
    }

    fn declare_each(&mut self, list: &'t str) -> Result<(), String> {
        for item in list.split_whitespace() {
            let is_name =
                |name: &str| name.starts_with(char::is_alphabetic) && name.chars().all(is_in_word);
            let (name, ty) = item.split_once(':').ok_or(FORM)?;
            if !is_name(name) || self.names.contains(&name) {
                return Err(format!("{} is not a new register's name", quote(name)));
            }
            if self.names.len() == MOST_REGISTERS {
                return Err(format!("PTX can have at most {MOST_REGISTERS} registers"));
            }
            let register = Register::named(ty).ok_or_else(|| {
                let known = "pred, b16, b32, s32, b64, f32, f64, f16x2 or bf16x2";
                format!("a register is {known}, and not {}", quote(ty))
            })?;
            self.names.push(name);
            self.template.registers.push(register);
        }
        Ok(())
    }

    fn instruction(&mut self, text: &str) -> Result<(), String> {
        let (opcode, operands) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        self.opcode(opcode, operands)?;
        let mut pieces = vec![Piece::Text(format!("{opcode} "))];
        let (mut written, mut is_destination, mut is_in_braces) = (Vec::new(), true, false);
        let mut rest = operands.trim_start();
        while let Some(first) = rest.chars().next() {
            let length = match is_in_word(first) {
                true => rest.find(|next| !is_in_word(next) && next != '.'),
                false => Some(first.len_utf8()),
            };
            let token;
            (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
            match first {
                'a'..='z' | 'A'..='Z' => {
                    let index = self.register(token, is_destination)?;
                    written.extend(is_destination.then_some(index));
                    pieces.push(Piece::Register(index));
                    continue;
                }
                '{' | '}' if is_in_braces == (first == '}') => is_in_braces = !is_in_braces,
                ',' => is_destination &= is_in_braces,
                '0'..='9' | ' ' | '\t' | '|' | '!' | '-' => {}
                _ if token == "_" => {}
                _ => {
                    let rule = "PTX operands are declared registers and numbers";
                    return Err(format!("{rule}, and cannot hold {}", quote(token)));
                }
            }
            pieces.push(Piece::Text(token.into()));
        }
        for index in written {
            self.is_written[index] = true;
        }
        self.template.instructions.push(pieces);
        Ok(())
    }

    fn opcode(&mut self, opcode: &str, operands: &str) -> Result<(), String> {
        let name = opcode.split('.').next().unwrap_or(opcode);
        let modifiers = || opcode.split('.').skip(1);
        let is_plain = modifiers().all(|modifier| is_among(modifier, MODIFIERS));
        let is_collective = is_among(name, COLLECTIVE);
        if !is_plain || !is_collective && !is_among(name, COMPUTING) {
            let rule = "PTX can only compute on registers, without memory, branches or guards, in instructions of version 7.0";
            return Err(format!("{rule}, so {} is refused", quote(opcode)));
        }
        if is_collective && operands.rsplit(',').next().map(str::trim) != Some("-1") {
            return Err(format!("the member mask of `{name}` must be `-1`"));
        }
        let borrows = is_among(name, "sub subc");
        if is_among(name, "addc subc madc") && self.carry_is_borrow != Some(borrows) {
            // A GPU keeps the inverse of a borrow, so a chain cannot both add and subtract.
            let flag = if borrows { "borrow" } else { "carry" };
            return Err(format!("`{name}` reads a {flag} that this PTX has not set"));
        }
        if modifiers().any(|modifier| modifier == "cc") {
            self.carry_is_borrow = Some(borrows);
        }
        self.template.is_collective |= is_collective;
        self.template.target = self.template.target.max(first_target(name, opcode));
        Ok(())
    }

    fn register(&self, name: &str, is_destination: bool) -> Result<usize, String> {
        let problem = match self.names.iter().position(|known| *known == name) {
            None => "is not among this PTX's registers",
            Some(index) if is_destination && index < self.template.input_count => {
                "is an input, and cannot be written"
            }
            Some(index) if !is_destination && !self.is_written[index] => {
                "is read before it is written"
            }
            Some(index) => return Ok(index),
        };
        Err(format!("{} {problem}", quote(name)))
    }
}

/// The first target that has an instruction, or zero for any.
fn first_target(name: &str, opcode: &str) -> u32 {
    let has = |list| opcode.split('.').skip(1).any(|it| is_among(it, list));
    match name {
        "cvt" if has("bf16 bf16x2") && !opcode.ends_with(".f32") => 90,
        "cvt" if has("tf32") && !has("rna") => 90,
        _ if has("bf16 bf16x2") && !is_among(name, "abs cvt fma max min neg") => 90,
        _ if has("bf16 bf16x2 tf32 relu NaN") => 80,
        "max" | "min" if has("f16 f16x2") => 80,
        "cvt" if has("f16x2") => 80,
        "redux" => 80,
        "ex2" if has("f16 f16x2") => 75,
        "cvt" if has("pack") => 75,
        "tanh" => 75,
        _ => 0,
    }
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
