//! Decodes loads, stores, atomics, fences and asynchronous copies.

use super::scopes::Meaning;
use super::{Decoder, Statement};
use crate::Space;
use crate::program::{Access, AtomicOp, Op, Preset, Virtual};
use crate::syntax::{Form, Opcode, Operand, Parsed};
use crate::types::{Class, Type};

const SPACES: &[(&str, Space)] = &[
    ("global", Space::Global),
    ("shared", Space::Shared),
    ("shared::cta", Space::Shared),
    ("local", Space::Local),
    ("const", Space::Const),
];

pub(super) const ATOMIC_OPS: &[(&str, AtomicOp)] = &[
    ("add", AtomicOp::Add),
    ("min", AtomicOp::Min),
    ("max", AtomicOp::Max),
    ("and", AtomicOp::And),
    ("or", AtomicOp::Or),
    ("xor", AtomicOp::Xor),
    ("inc", AtomicOp::Increment),
    ("dec", AtomicOp::Decrement),
    ("exch", AtomicOp::Exchange),
    ("cas", AtomicOp::CompareAndSwap),
];

const ORDERINGS: &[&str] = &["volatile", "relaxed", "acquire", "release", "acq_rel", "sc"];
const SCOPES: &[&str] = &["cta", "gpu", "gl", "sys"];
const CACHE_HINTS: &[&str] = &["weak", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"];

impl Opcode<'_> {
    pub(super) fn take_space(&mut self) -> Option<Space> {
        self.take_from(SPACES)
    }

    fn drop_cache_hints(&mut self) {
        let is_hint = |hint: &str| {
            let by_level = hint.starts_with("L1::") || hint.starts_with("L2::");
            (by_level || CACHE_HINTS.contains(&hint)).then_some(())
        };
        while self.take_with(is_hint).is_some() {}
    }
}

impl<'a> Decoder<'a, '_> {
    pub(super) fn load(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        let [data, address] = statement.exactly()?;
        if opcode.take("param") {
            return self.load_param(memory_type(opcode, statement)?, data, address);
        }
        let (access, base) = self.access(opcode, statement, data, address)?;
        let outputs = self.outputs(data.items(), access.class)?;
        self.emit(Op::Load(access), outputs, vec![base]);
        Ok(())
    }

    pub(super) fn store(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        let [address, data] = statement.exactly()?;
        if opcode.take("param") {
            let ty = memory_type(opcode, statement)?;
            let (to, from) = (self.call_param(address, ty)?, self.input(data, ty)?);
            self.emit_copy(to, from);
            return Ok(());
        }
        let (access, base) = self.access(opcode, statement, data, address)?;
        let held_as = if access.class == access.ty.class() {
            access.ty
        } else {
            Type::B64
        };
        let mut inputs = self.inputs(data.items(), held_as)?;
        inputs.push(base);
        self.emit(Op::Store(access), Vec::new(), inputs);
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        self.ordering(opcode);
        opcode.drop_cache_hints();
        let op = statement.known(opcode.take_from(ATOMIC_OPS))?;
        let keeps_subnormals = opcode.take("noftz");
        let ty = statement.known(opcode.take_type().filter(|&ty| match ty {
            Type::F32 | Type::F64 => op == AtomicOp::Add,
            Type::F16 => op == AtomicOp::Add && keeps_subnormals,
            _ => {
                ty.is_integer()
                    && (ty.bytes() >= 4 || ty == Type::B16 && op == AtomicOp::CompareAndSwap)
            }
        }))?;

        let results = usize::from(opcode.name == "atom");
        let wanted = results + if op == AtomicOp::CompareAndSwap { 3 } else { 2 };
        if statement.operands.len() != wanted {
            return Err(statement.wrong_count(wanted));
        }
        let (old, rest) = statement.operands.split_at(results);
        let (address, base) = self.address(&rest[0], opcode.take_space())?;
        let outputs = self.outputs(old, ty.class())?;
        let values = self.inputs(&rest[1..], ty)?;
        let access = Access {
            address,
            ty,
            class: ty.class(),
            strong: true,
        };
        self.emit(
            Op::Atomic(access, op),
            outputs,
            vec![values[0], values[values.len() - 1], base],
        );
        Ok(())
    }

    pub(super) fn fence(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        let [] = statement.exactly()?;
        if opcode.take("proxy") {
            statement.known(opcode.require(&["async"]))?;
            opcode.take("shared::cta");
            self.emit_bare(Op::ProxyFence);
            return Ok(());
        }
        opcode.take_any(ORDERINGS);
        if opcode.take("mbarrier_init") {
            return statement.known(opcode.require(&["cluster"]));
        }
        statement.known(opcode.take_any(SCOPES))?;
        self.emit_bare(Op::Fence);
        Ok(())
    }

    pub(super) fn copy_async(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["async"]))?;
        if opcode.take("bulk") {
            return self.copy_bulk(opcode, statement);
        }
        match opcode.take_any(&["commit_group", "wait_group", "wait_all"]) {
            None => self.start_copy(opcode, statement)?,
            Some("wait_group") => {
                let [in_flight] = statement.exactly()?;
                self.emit_bare(Op::CopyWait(Self::immediate(in_flight)?));
            }
            Some(name) => {
                let [] = statement.exactly()?;
                self.emit_bare(Op::CopyCommit);
                if name == "wait_all" {
                    self.emit_bare(Op::CopyWait(0));
                }
            }
        }
        Ok(())
    }

    fn start_copy(&mut self, opcode: &mut Opcode<'a>, statement: &Statement<'a>) -> Parsed<()> {
        let sizes: &[u32] =
            statement.known(opcode.take_from(&[("ca", &[4, 8, 16][..]), ("cg", &[16])]))?;
        opcode.drop_cache_hints();
        let spaces = (opcode.take_space(), opcode.take_space());
        statement.known((spaces == (Some(Space::Shared), Some(Space::Global))).then_some(()))?;
        let (to, from, size, source_size) = match &statement.operands[..] {
            [to, from, size] => (to, from, size, size),
            [to, from, size, source_size] => (to, from, size, source_size),
            _ => return Err(statement.wrong_count(3)),
        };

        let bytes = Self::immediate(size)?;
        if !sizes.contains(&bytes) {
            return size
                .at
                .fail(format!("this copy's size must be one of {sizes:?}"));
        }
        let (destination, to) = self.address(to, spaces.0)?;
        let (source, from) = self.address(from, spaces.1)?;
        let inputs = vec![self.input(source_size, Type::U32)?, from, to];
        self.emit(
            Op::CopyAsync {
                source,
                destination,
                bytes: bytes as u8,
            },
            Vec::new(),
            inputs,
        );
        Ok(())
    }

    /// What `ld` and `st` have in common.
    fn access(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
        data: &Operand<'a>,
        address: &Operand<'a>,
    ) -> Parsed<(Access, Virtual)> {
        let strong = self.ordering(opcode);
        opcode.drop_cache_hints();
        let ty = memory_type(opcode, statement)?;
        let count = opcode.take_from(&[("v2", 2), ("v4", 4)]).unwrap_or(1);
        if data.items().len() != count {
            return data.at.fail(format!("expected {count} elements"));
        }
        // An integer may be held in a register that is wider than it.
        let held_in = data.items().iter().find_map(|item| self.class_of(item));
        let class = if held_in == Some(Class::Wide) && ty.is_integer() {
            Class::Wide
        } else {
            ty.class()
        };
        let (address, base) = self.address(address, opcode.take_space())?;
        Ok((
            Access {
                address,
                ty,
                class,
                strong,
            },
            base,
        ))
    }

    /// Takes a memory ordering, and says whether the access may meet others without a race. A
    /// release is a fence first.
    fn ordering(&mut self, opcode: &mut Opcode<'a>) -> bool {
        let scope = opcode.take_any(SCOPES);
        let ordering = opcode.take_any(ORDERINGS);
        if matches!(ordering, Some("release" | "acq_rel")) {
            self.emit_bare(Op::Fence);
        }
        // The compiler uses this form to keep a plain load from being repeated. It can still race.
        let is_plain = opcode.name == "ld" && (ordering, scope) == (Some("relaxed"), Some("cta"));
        ordering.is_some() && !is_plain
    }

    fn load_param(&mut self, ty: Type, data: &Operand<'a>, address: &Operand<'a>) -> Parsed<()> {
        let (class, value) = if let Form::Address(Some(name), offset) = address.form
            && let Some(Meaning::Param(index, declared)) = self.find(name)
        {
            if !(0..=i64::from(declared.bytes()) - i64::from(ty.bytes())).contains(&offset) {
                return address
                    .at
                    .fail(format!("this reads past the end of `{name}`"));
            }
            let class = if self.class_of(data) == Some(Class::Wide) {
                Class::Wide
            } else {
                ty.class()
            };
            (
                class,
                self.preset(
                    Preset::Param {
                        index,
                        offset: offset as u32,
                        ty,
                    },
                    class,
                ),
            )
        } else {
            (ty.class(), self.call_param(address, ty)?)
        };
        let destination = self.output(data, class)?;
        self.emit_copy(destination, value);
        Ok(())
    }

    /// The register that stands for an argument or the result of a call.
    fn call_param(&mut self, address: &Operand<'a>, ty: Type) -> Parsed<Virtual> {
        match address.form {
            Form::Address(Some(name), 0) => self.register(name, ty.class(), address.at),
            _ => address.at.fail("expected a parameter's name in brackets"),
        }
    }
}

fn memory_type(opcode: &mut Opcode<'_>, statement: &Statement<'_>) -> Parsed<Type> {
    let is_storable = |ty: &Type| ty.is_integer() || matches!(ty, Type::F32 | Type::F64);
    statement.known(opcode.take_type().filter(is_storable))
}
