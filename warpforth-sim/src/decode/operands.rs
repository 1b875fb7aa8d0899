//! Binds operands to virtual registers, and checks their classes.

use super::Decoder;
use super::scopes::Meaning;
use crate::program::{Address, Guard, Preset, Special, Virtual, VirtualRegister};
use crate::syntax::{At, Form, Literal, Operand, Parsed, Variable};
use crate::types::{Class, Type};
use crate::{Space, alu};

impl<'a> Decoder<'a, '_> {
    /// A register to write. `_` is one that nothing reads.
    pub(super) fn output(&mut self, operand: &Operand<'a>, class: Class) -> Parsed<Virtual> {
        match operand.form {
            Form::Name("_", 0) => Ok(self.temporary(class)),
            Form::Name(name, 0) => self.register(name, class, operand.at),
            _ => operand.at.fail("expected a register"),
        }
    }

    /// A value of type `ty`: a register, a number, a special register or a variable's address.
    pub(super) fn input(&mut self, operand: &Operand<'a>, ty: Type) -> Parsed<Virtual> {
        let (class, at) = (ty.class(), operand.at);
        let preset = match operand.form {
            Form::Literal(literal) => {
                let bits = literal.bits(ty);
                Preset::Constant(
                    bits.ok_or_else(|| at.error("this number is not of the instruction's type"))?,
                )
            }
            Form::Not(name) if ty == Type::Pred => {
                let predicate = self.register(name, class, at)?;
                return Ok(self.negate(predicate));
            }
            Form::Name(name, offset) => match (self.find(name), builtin(name)) {
                (Some(Meaning::Variable(variable)), _) => self.address_of(variable, offset)?.1,
                (Some(Meaning::Param(word, _)), _) if offset == 0 => {
                    Preset::Constant(8 * word as u64)
                }
                _ if offset != 0 => return at.fail("only a variable's address takes an offset"),
                (None, Some(preset)) => preset,
                (meaning, _) => return self.as_register(meaning, name, class, at),
            },
            _ => return at.fail("expected a register or a number"),
        };
        Ok(self.preset(preset, class))
    }

    pub(super) fn outputs(
        &mut self,
        operands: &[Operand<'a>],
        class: Class,
    ) -> Parsed<Vec<Virtual>> {
        operands
            .iter()
            .map(|operand| self.output(operand, class))
            .collect()
    }

    pub(super) fn inputs(&mut self, operands: &[Operand<'a>], ty: Type) -> Parsed<Vec<Virtual>> {
        operands
            .iter()
            .map(|operand| self.input(operand, ty))
            .collect()
    }

    pub(super) fn guard(&mut self, operand: &Operand<'a>) -> Parsed<Guard> {
        let (name, negated) = match operand.form {
            Form::Name(name, 0) => (name, false),
            Form::Not(name) => (name, true),
            _ => return operand.at.fail("expected a predicate"),
        };
        Ok(Guard {
            predicate: self.register(name, Class::Predicate, operand.at)?,
            negated,
        })
    }

    /// `[…]` in `space`, or generic: how to form the address, and from which register.
    pub(super) fn address(
        &mut self,
        operand: &Operand<'a>,
        mut space: Option<Space>,
    ) -> Parsed<(Address, Virtual)> {
        let Form::Address(name, offset) = operand.form else {
            return operand.at.fail("expected an address in brackets");
        };
        let base = match name.map(|name| (name, self.find(name))) {
            None => self.preset(Preset::Constant(0), Class::Wide),
            Some((name, Some(Meaning::Variable(variable)))) => {
                let (home, preset) = self.address_of(variable, 0)?;
                if *space.get_or_insert(home) != home {
                    return operand.at.fail(format!("`{name}` is in {home} memory"));
                }
                self.preset(preset, Class::Wide)
            }
            Some((_, Some(Meaning::Register(register))))
                if self.registers[register].class == Class::Narrow
                    && space.is_some_and(|space| space != Space::Global) =>
            {
                register
            }
            Some((name, meaning)) => self.as_register(meaning, name, Class::Wide, operand.at)?,
        };
        Ok((
            Address {
                space,
                class: self.registers[base].class,
                offset,
            },
            base,
        ))
    }

    /// A whole number that must be written out.
    pub(super) fn immediate(operand: &Operand<'a>) -> Parsed<u32> {
        match operand.form {
            Form::Literal(Literal::Integer(value)) if value <= u32::MAX.into() => Ok(value as u32),
            _ => operand.at.fail("expected a small whole number"),
        }
    }

    /// The class of an operand that is a register.
    pub(super) fn class_of(&mut self, operand: &Operand<'a>) -> Option<Class> {
        let Form::Name(name, _) = operand.form else {
            return None;
        };
        match self.find(name)? {
            Meaning::Register(register) => Some(self.registers[register].class),
            _ => None,
        }
    }

    pub(super) fn temporary(&mut self, class: Class) -> Virtual {
        push(&mut self.registers, class, None)
    }

    pub(super) fn preset(&mut self, preset: Preset, class: Class) -> Virtual {
        let create = || push(&mut self.registers, class, Some(preset));
        *self.presets.entry((preset, class)).or_insert_with(create)
    }

    pub(super) fn constant(&mut self, value: u32) -> Virtual {
        self.preset(Preset::Constant(value.into()), Class::Narrow)
    }

    pub(super) fn negate(&mut self, predicate: Virtual) -> Virtual {
        let negated = self.temporary(Class::Predicate);
        self.emit_alu(&alu::not(), negated, vec![predicate]);
        negated
    }

    pub(super) fn find(&mut self, name: &'a str) -> Option<Meaning> {
        let inner = self
            .scopes
            .find(name, |class| push(&mut self.registers, class, None));
        inner.or_else(|| {
            self.module_variables
                .get(name)
                .copied()
                .map(Meaning::Variable)
        })
    }

    pub(super) fn register(&mut self, name: &'a str, class: Class, at: At) -> Parsed<Virtual> {
        let meaning = self.find(name);
        self.as_register(meaning, name, class, at)
    }

    fn as_register(
        &self,
        meaning: Option<Meaning>,
        name: &str,
        class: Class,
        at: At,
    ) -> Parsed<Virtual> {
        let wanted = match class {
            Class::Predicate => "a predicate",
            Class::Narrow => "a register of up to 32 bits",
            Class::Wide => "a 64-bit register",
        };
        match meaning {
            Some(Meaning::Register(register)) if self.registers[register].class == class => {
                Ok(register)
            }
            Some(_) => at.fail(format!("`{name}` is not {wanted}")),
            None => at.fail(format!("`{name}` is not declared")),
        }
    }

    fn address_of(&mut self, variable: Variable, offset: i64) -> Parsed<(Space, Preset)> {
        let from = |start: u32| u64::from(start).wrapping_add_signed(offset);
        Ok(match variable {
            Variable::Placed(Space::Global, start) => (Space::Global, Preset::Global(from(start))),
            Variable::Placed(space, start) => (space, Preset::Constant(from(start))),
            Variable::Unplaced(space, shape) => {
                if !self.placed.contains_key(&shape.at) {
                    let used = match space {
                        Space::Shared => &mut self.frame.static_shared,
                        _ => &mut self.frame.local,
                    };
                    self.placed.insert(shape.at, shape.place(space, used)?);
                }
                (space, Preset::Constant(from(self.placed[&shape.at])))
            }
            Variable::DynamicShared(align) => {
                self.frame.dynamic_align = self.frame.dynamic_align.max(align);
                (Space::Shared, Preset::DynamicShared(from(0)))
            }
        })
    }
}

fn push(registers: &mut Vec<VirtualRegister>, class: Class, preset: Option<Preset>) -> Virtual {
    registers.push(VirtualRegister { class, preset });
    registers.len() - 1
}

/// The value of a name that needs no declaration.
fn builtin(name: &str) -> Option<Preset> {
    let lanes = |below, at, above| Special::LaneMask { below, at, above };
    let (name, axis) = match name.as_bytes() {
        [name @ .., b'.', axis @ b'x'..=b'z'] => (name, Some(usize::from(axis - b'x'))),
        name => (name, None),
    };
    Some(Preset::Special(match (name, axis) {
        (b"WARP_SZ", None) => return Some(Preset::Constant(crate::lanes::WARP as u64)),
        (b"%tid", Some(axis)) => Special::Thread(axis),
        (b"%ntid", Some(axis)) => Special::BlockSize(axis),
        (b"%ctaid", Some(axis)) => Special::Block(axis),
        (b"%nctaid", Some(axis)) => Special::GridSize(axis),
        (b"%cluster_ctarank", None) => Special::ClusterRank,
        (b"%laneid", None) => Special::Lane,
        (b"%warpid", None) => Special::Warp,
        (b"%lanemask_lt", None) => lanes(true, false, false),
        (b"%lanemask_le", None) => lanes(true, true, false),
        (b"%lanemask_eq", None) => lanes(false, true, false),
        (b"%lanemask_ge", None) => lanes(false, true, true),
        (b"%lanemask_gt", None) => lanes(false, false, true),
        (b"%dynamic_smem_size", None) => Special::DynamicSharedSize,
        _ => return None,
    }))
}
