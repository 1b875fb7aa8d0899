//! The registers of a word that is given as PTX. The interpreter runs the word's Forth body, on
//! cells that are as those registers would hold them.

use super::machine::taken;
use super::memory::Cell;
use super::op::Register;
use super::state::Machine;
use super::{Element, Step};

/// The inputs and the outputs, from the words of the string after `PTX"`.
pub(super) fn read_registers<'a>(
    words: &mut impl Iterator<Item = &'a str>,
) -> Option<[Vec<Register>; 2]> {
    let text: Vec<&str> = words.take_while(|&word| word != "\"").collect();
    let between = |opening: &str, closing: &[&str]| {
        let rest = text.iter().skip_while(|&&word| word != opening).skip(1);
        let items = rest.take_while(|word| !closing.contains(word));
        items
            .map(|item| named(item.split_once(':')?.1))
            .collect::<Option<_>>()
    };
    Some([between("{", &["|", "--"])?, between("--", &["}"])?])
}

fn named(name: &str) -> Option<Register> {
    Some(match name {
        "pred" => Register::Predicate,
        "b32" => Register::Number(Element::Unsigned(4)),
        "s32" => Register::Number(Element::Signed(4)),
        "b64" => Register::Number(Element::CELL),
        _ => Register::Number(Element::named(name)?),
    })
}

impl Machine<'_, '_> {
    /// Passes the cell below `depth` others through a register.
    pub fn convert(&mut self, depth: usize, register: Register) -> Step {
        let position = taken(self.thread.stack.len().checked_sub(depth + 1))?;
        let above = self.thread.stack.split_off(position + 1);
        let cell = match register {
            Register::Predicate => Cell::Bits(-i64::from(self.integer()? != 0)),
            Register::Number(element) if element.is_float() => {
                self.pop_rounded(element, self.world.header.float)?
            }
            Register::Number(element) => Cell::Bits(element.extend(self.integer()?)),
        };
        self.thread.stack.push(cell);
        self.thread.stack.extend(above);
        Ok(())
    }
}
