//! The addresses of a gang's access, in the cheapest form that their shape allows.
//!
//! Private memory holds each word of a thread beside that of the next lane, so that a uniform
//! offset is one vector.

use super::indices::index_of;
use super::writer::Writer;
use crate::ir::{Access, Inst, Space, Value};

/// The lanes' addresses, as expressions.
#[derive(Clone)]
pub(super) enum Address {
    /// The first lane's, and the bytes from each to the next.
    Strided(String, i64),
    /// A base, a vector of indices, their scale, and their likely stride.
    Indexed(String, String, i64, Option<i64>),
    Listed(String),
}

impl Writer<'_> {
    pub fn address(&mut self, access: Access, inst: &Inst) -> Address {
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
        let address =
            Address::Indexed(in_space(self.kept(base)), self.vector(index), scale, likely);
        match likely.filter(|_| self.known_runs.contains(&index)) {
            Some(stride) => Address::Strided(self.temporary(&address.first()), stride * scale),
            None => address,
        }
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
    /// This address, and those of the elements of this size that follow it.
    pub fn each(self, bytes: i64) -> impl Iterator<Item = Address> {
        (0..).map(move |position| match (self.clone(), position * bytes) {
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
        })
    }

    /// The first lane's address.
    pub fn first(&self) -> String {
        match self {
            Address::Strided(first, _) => first.clone(),
            Address::Indexed(base, indices, scale, _) => {
                format!("s::add64({base}, s::mul64(s::sign_extend(first32({indices})), {scale}))")
            }
            Address::Listed(_) => unreachable!("such lanes are never moved together"),
        }
    }

    /// The addresses as the functions that go lane by lane take them.
    pub fn lanes(&self) -> String {
        match self {
            Address::Strided(first, stride) => format!("Strided({first}, {stride})"),
            Address::Indexed(base, indices, scale, _) => {
                format!("indexed::<{scale}>(spare, {base}, {indices})")
            }
            Address::Listed(all) => format!("listed(spare, {all})"),
        }
    }
}
