//! Variables in memory: their declarations, and where they are put.

use super::error::{At, Parsed};
use super::lexer::Tokens;
use crate::Space;
use crate::types::Type;

/// A `.global`, `.const`, `.shared` or `.local` declaration.
pub(crate) struct Declaration<'a> {
    pub name: &'a str,
    pub space: Space,
    pub shape: Shape,
    /// Its first bytes; the rest are zero.
    pub initial: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub bytes: u32,
    pub align: u32,
    /// Where it is declared.
    pub at: At,
}

/// What the name of a variable stands for.
#[derive(Clone, Copy)]
pub(crate) enum Variable {
    /// At this offset among the variables of its space.
    Placed(Space, u32),
    /// Shared or local: placed by each entry that uses it.
    Unplaced(Space, Shape),
    /// `.extern .shared`, with this alignment.
    DynamicShared(u32),
}

impl Space {
    pub(crate) fn from_directive(directive: &str) -> Option<Self> {
        match directive {
            ".global" => Some(Self::Global),
            ".const" => Some(Self::Const),
            ".shared" => Some(Self::Shared),
            ".local" => Some(Self::Local),
            _ => None,
        }
    }

    /// How many bytes of variables the space holds. All but the first are a GPU's limits.
    fn capacity(self) -> u32 {
        match self {
            Self::Global => 256 << 20,
            Self::Const => 64 << 10,
            Self::Shared => 48 << 10,
            Self::Local => 512 << 10,
        }
    }
}

impl Shape {
    /// Puts a variable after the `used` bytes of `space`, and returns its offset.
    pub fn place(self, space: Space, used: &mut u32) -> Parsed<u32> {
        let offset = used.next_multiple_of(self.align);
        let capacity = space.capacity();
        if u64::from(offset) + u64::from(self.bytes) > capacity.into() {
            return self.at.fail(format!(
                "{space} variables take more than the {capacity} bytes there are"
            ));
        }
        *used = offset + self.bytes;
        Ok(offset)
    }
}

impl<'a> Tokens<'a> {
    /// What follows the directive that names `space`.
    pub fn declaration(&mut self, space: Space) -> Parsed<Declaration<'a>> {
        let align = self.alignment()?;
        let ty = self.memory_type()?;
        let name = self.name()?;
        let mut bytes = Some(ty.bytes());
        if self.eat("[")? {
            bytes = None;
            if !self.eat("]")? {
                bytes = Some(ty.bytes().saturating_mul(self.count()?));
                self.expect("]")?;
            }
        }
        let may_be_initialised = matches!(space, Space::Global | Space::Const);
        let initial = if may_be_initialised && self.eat("=")? {
            self.initialiser(ty)?
        } else {
            Vec::new()
        };
        self.expect(";")?;

        let given = u32::try_from(initial.len()).unwrap_or(u32::MAX);
        let bytes = bytes.unwrap_or(given);
        if given > bytes {
            return name
                .at
                .fail("this variable has more initial values than elements");
        }
        let shape = Shape {
            bytes,
            align: align.max(ty.bytes()),
            at: name.at,
        };
        Ok(Declaration {
            name: name.text,
            space,
            shape,
            initial,
        })
    }

    /// An optional `.align n`.
    pub fn alignment(&mut self) -> Parsed<u32> {
        if !self.eat(".align")? {
            return Ok(1);
        }
        let at = self.peek().at;
        match self.count()? {
            align if align.is_power_of_two() && align <= 1 << 16 => Ok(align),
            _ => at.fail("an alignment is a power of two, up to 65536"),
        }
    }

    pub fn memory_type(&mut self) -> Parsed<Type> {
        if self.peek().text == ".pred" {
            return self.unexpected("a type that can be in memory");
        }
        self.ty()
    }

    fn initialiser(&mut self, ty: Type) -> Parsed<Vec<u8>> {
        let element = |tokens: &mut Self| {
            let at = tokens.peek().at;
            let bits = tokens.literal()?.bits(ty);
            bits.ok_or_else(|| at.error("this number is not of the variable's type"))
        };
        let elements = if self.eat("{")? {
            self.list("}", element)?
        } else {
            vec![element(self)?]
        };
        let bytes = |bits: u64| bits.to_le_bytes().into_iter().take(ty.bytes() as usize);
        Ok(elements.into_iter().flat_map(bytes).collect())
    }
}
