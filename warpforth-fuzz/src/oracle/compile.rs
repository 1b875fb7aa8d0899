//! Turns the words of a program into threaded code, as a classic Forth does.
//!
//! No word recurses, so every local has one slot in its thread, as every other name has.

use std::collections::HashMap;

use super::header::Header;
use super::memory::Cell;
use super::op::{Code, Op, Register};
use super::registers::read_registers;
use super::{Element, Step, malformed};
use super::{access, atomics, bits, floats, inexact, integers, modes, packed, stack, team};

pub(super) fn compile(source: &str, header: &Header) -> Step<Code> {
    let mut compiler = Compiler {
        code: Code {
            ops: Vec::new(),
            slots: 0,
        },
        float: header.float,
        line: 0,
        names: HashMap::new(),
        open: Vec::new(),
    };
    for declaration in &header.declarations {
        compiler.slot(&declaration.name, declaration.element.is_float());
    }
    for name in &header.bound {
        compiler.slot(name, false);
    }
    for (line, text) in (1..).zip(source.lines()) {
        compiler.line = line;
        let mut words = text
            .split_whitespace()
            .take_while(|word| !word.starts_with('\\'));
        while let Some(word) = words.next() {
            if compiler.word(word, &mut words).is_none() {
                return malformed(format!("cannot read `{word}` on line {line}"));
            }
        }
    }
    if !compiler.open.is_empty() {
        return malformed("a control structure is not closed");
    }
    compiler.emit(Op::Return);
    Ok(compiler.code)
}

#[derive(Clone, Copy)]
enum Meaning {
    Slot { index: usize, is_float: bool },
    Word(usize),
}

/// An entry of the control-flow stack.
enum Open {
    /// A jump that waits for its target.
    Origin(usize),
    /// The target of a jump to come.
    Destination(usize),
    /// The loop's first operation, and the jumps to its end.
    Do(usize, Vec<usize>),
    Case,
    /// The jump over a definition.
    Definition(usize),
}

struct Compiler {
    code: Code,
    float: Element,
    line: u32,
    names: HashMap<String, Meaning>,
    open: Vec<Open>,
}

impl Compiler {
    fn word<'a>(&mut self, word: &str, rest: &mut impl Iterator<Item = &'a str>) -> Option<()> {
        match (word, self.names.get(word).copied()) {
            (_, Some(Meaning::Slot { index, .. })) => self.emit(Op::Get(index)),
            (_, Some(Meaning::Word(start))) => self.emit(Op::Call(start)),
            (":", _) => {
                self.control("[:")?;
                self.names
                    .insert(rest.next()?.into(), Meaning::Word(self.here()));
            }
            ("'" | "[']", _) => match *self.names.get(rest.next()?)? {
                Meaning::Word(start) => self.emit(Op::Push(Cell::Token(start))),
                Meaning::Slot { .. } => return None,
            },
            ("{", _) => {
                let names: Vec<&str> = rest.by_ref().take_while(|&name| name != "--").collect();
                rest.next().filter(|&closing| closing == "}")?;
                names.iter().rev().for_each(|name| self.define(name, false));
            }
            ("PTX\"", _) => self.wrap_forth_body(read_registers(rest)?)?,
            // The one library word that programs use is built in.
            ("INCLUDE", _) => rest.next().map(drop)?,
            ("CONSTANT" | "VALUE", _) => self.define(rest.next()?, false),
            ("FCONSTANT" | "FVALUE", _) => self.define(rest.next()?, true),
            ("VARIABLE" | "FVARIABLE", _) => {
                let slot = self.slot(rest.next()?, false);
                self.emit(Op::Variable(slot));
            }
            ("TO" | "+TO", _) => {
                let Meaning::Slot { index, is_float } = *self.names.get(rest.next()?)? else {
                    return None;
                };
                if word == "+TO" {
                    self.emit(Op::Get(index));
                    self.built_in(if is_float { "(wide-sum)" } else { "+" })?;
                }
                self.emit(Op::Set(index));
            }
            _ => self.built_in(word).or_else(|| self.control(word))?,
        }
        Some(())
    }

    /// Calls the rest of the definition, with its inputs and outputs converted.
    fn wrap_forth_body(&mut self, [inputs, outputs]: [Vec<Register>; 2]) -> Option<()> {
        self.convert(&inputs);
        self.built_in("(as-ptx)")?;
        let call = self.here();
        self.emit(Op::Call(0));
        self.built_in("(leave-mode)")?;
        self.convert(&outputs);
        self.emit(Op::Return);
        self.code.ops[call].0 = Op::Call(self.here());
        Some(())
    }

    fn convert(&mut self, registers: &[Register]) {
        for (depth, &register) in registers.iter().rev().enumerate() {
            self.emit(Op::Convert { depth, register });
        }
    }

    fn built_in(&mut self, word: &str) -> Option<()> {
        if let Some(phrase) = phrase(word) {
            return phrase
                .split(' ')
                .try_for_each(|word| self.word(word, &mut std::iter::empty()));
        }
        let tables = [
            stack::word,
            integers::word,
            bits::word,
            floats::word,
            inexact::word,
            packed::word,
            modes::word,
            atomics::word,
        ];
        let primitive = tables
            .iter()
            .find_map(|table| table(word))
            .map(Op::Primitive);
        let op = primitive
            .or_else(|| access::word(word))
            .or_else(|| team::word(word));
        self.emit(op.or_else(|| self.number(word).map(|bits| Op::Push(Cell::Bits(bits))))?);
        Some(())
    }

    fn number(&self, word: &str) -> Option<i64> {
        match self.float {
            _ if !word.contains(['.', 'e']) => word.parse().ok(),
            Element::Float(4) => Some(word.parse::<f32>().ok()?.to_bits().into()),
            _ => Some(word.parse::<f64>().ok()?.to_bits() as i64),
        }
    }

    fn control(&mut self, word: &str) -> Option<()> {
        let here = self.here();
        match word {
            "IF" => self.jump_ahead(Op::JumpIfZero(0), Open::Origin),
            "ELSE" => {
                self.jump_ahead(Op::Jump(0), Open::Origin);
                self.swap_open()?;
                self.control("THEN")?;
            }
            "BEGIN" => self.open.push(Open::Destination(here)),
            "WHILE" => {
                self.control("IF")?;
                self.swap_open()?;
            }
            "CASE" => self.open.push(Open::Case),
            "DO" | "?DO" | "+DO" => {
                let skips = match word {
                    "DO" => |_| false,
                    "?DO" => std::cmp::Ordering::is_eq,
                    _ => std::cmp::Ordering::is_ge,
                };
                self.emit(Op::Do { skips, end: 0 });
                self.open.push(Open::Do(here + 1, vec![here]));
            }
            "LEAVE" => {
                self.built_in("UNLOOP")?;
                self.emit(Op::Jump(0));
                let jumps = self.open.iter_mut().rev().find_map(|open| match open {
                    Open::Do(_, jumps) => Some(jumps),
                    _ => None,
                })?;
                jumps.push(here + 1);
            }
            "EXIT" => self.emit(Op::Return),
            "UNROLLED" => {}
            "[:" => self.jump_ahead(Op::Jump(0), Open::Definition),
            _ => self.close(word)?,
        }
        Some(())
    }

    fn close(&mut self, word: &str) -> Option<()> {
        match (word, self.open.pop()?) {
            ("THEN", Open::Origin(jump)) => self.land(jump),
            ("UNTIL", Open::Destination(start)) => self.emit(Op::JumpIfZero(start)),
            ("AGAIN", Open::Destination(start)) => self.emit(Op::Jump(start)),
            ("+LOOP", Open::Do(start, jumps)) => {
                self.emit(Op::Loop(start));
                jumps.into_iter().for_each(|jump| self.land(jump));
            }
            ("ENDCASE", Open::Case) => self.built_in("DROP")?,
            ("ENDCASE", Open::Origin(jump)) => {
                self.close(word)?;
                self.land(jump);
            }
            (";" | ";]", Open::Definition(jump)) => {
                self.emit(Op::Return);
                self.land(jump);
                if word == ";]" {
                    self.emit(Op::Push(Cell::Token(jump + 1)));
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn jump_ahead(&mut self, jump: Op, open: fn(usize) -> Open) {
        self.open.push(open(self.here()));
        self.emit(jump);
    }

    fn land(&mut self, jump: usize) {
        let here = self.here();
        if let Op::Jump(end) | Op::JumpIfZero(end) | Op::Do { end, .. } = &mut self.code.ops[jump].0
        {
            *end = here;
        }
    }

    fn swap_open(&mut self) -> Option<()> {
        self.open.last_chunk_mut::<2>().map(|pair| pair.reverse())
    }

    /// Makes a name for the top cell.
    fn define(&mut self, name: &str, is_float: bool) {
        let slot = self.slot(name, is_float);
        self.emit(Op::Set(slot));
    }

    fn slot(&mut self, name: &str, is_float: bool) -> usize {
        let index = self.code.slots;
        self.code.slots += 1;
        self.names
            .insert(name.into(), Meaning::Slot { index, is_float });
        index
    }

    fn emit(&mut self, op: Op) {
        self.code.ops.push((op, self.line));
    }

    fn here(&self) -> usize {
        self.code.ops.len()
    }
}

/// Words that mean other words.
fn phrase(word: &str) -> Option<&'static str> {
    Some(match word {
        "REPEAT" => "AGAIN THEN",
        "LOOP" => "1 +LOOP",
        "OF" => "OVER = IF DROP",
        "ENDOF" => "ELSE",
        "?DUP" => "DUP IF DUP THEN",
        "2>R" => "SWAP >R >R",
        "2R>" => "R> R> SWAP",
        "TRUE" => "-1",
        "FALSE" => "0",
        "STRICT-MATH" => "(strict) EXECUTE (leave-mode)",
        "FAST-MATH" => "(fast) EXECUTE (leave-mode)",
        "IN-F32" => "(f32) EXECUTE (leave-mode)",
        "(wide-sum)" => "(kernel-width) F+ (leave-mode)",
        // The token is associative, so one thread can combine the groups from the last.
        "WARP-NREDUCE" => "DUP >R SWAP >R (gather-warp) (combine) R> (share-warp)",
        "BLOCK-NREDUCE" => "DUP >R SWAP >R (gather-block) (combine) R> (share-block)",
        "(combine)" => "0 ?DO R@ EXECUTE LOOP R> DROP",
        "M+" => "S>D D+",
        "1+" => "1 +",
        "1-" => "1 -",
        "CELL+" => "8 +",
        "CELLS" => "8 *",
        "0=" => "0 =",
        "0<" => "0 <",
        "0>" => "0 >",
        "0<>" => "0 <>",
        "/MOD" => "2DUP MOD -ROT /",
        "WITHIN" => "OVER - >R - R> U<",
        "S>D" => "DUP 0<",
        "FNAN?" => "FDUP F= 0=",
        "F2*" => "2.0 F*",
        "F2/" => "0.5 F*",
        "F0=" => "0.0 F=",
        "F0<" => "0.0 F<",
        "TH@" => "TH (@)",
        "TH!" => "TH (!)",
        "AT@" => "AT (@)",
        "AT!" => "AT (!)",
        "+!" => "TUCK @ + SWAP !",
        "2@" => "DUP CELL+ @ SWAP @",
        "2!" => "TUCK ! CELL+ !",
        _ => return None,
    })
}
