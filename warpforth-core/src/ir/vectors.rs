//! Elements of 8 or 16 bits side by side in 32-bit words, which is how many are moved at once.

use warpforth_abi::Element;

use super::{Access, Binary, Builder, Convert, Op, Type, Value};

/// The type and the number of lanes that move `count` elements in one access. Narrow elements move
/// as words whenever they fill some.
pub(crate) fn vector_layout(element: Element, count: u32) -> (Element, u32) {
    let bytes = element.size() * count;
    match element.size() < 4 && bytes >= 4 {
        true => (Element::U32, bytes / 4),
        false => (element, count),
    }
}

impl Builder {
    /// Loads `access.lanes` elements, of at most 16 bytes together, from a base and an offset.
    pub fn load_elements(&mut self, access: Access, address: Vec<Value>) -> Vec<Value> {
        let moved = as_moved(access);
        let types = vec![Type::holding(moved.element); moved.lanes.into()];
        let loaded = self.effect(Op::Load(moved), address, &types);
        if moved == access {
            return loaded;
        }
        let split = |word| self.split_word(word, access.element);
        loaded.into_iter().flat_map(split).collect()
    }

    /// Stores as `load_elements` loads.
    pub fn store_elements(&mut self, access: Access, mut address: Vec<Value>, elements: &[Value]) {
        let moved = as_moved(access);
        for parts in elements.chunks(elements.len() / usize::from(moved.lanes)) {
            address.push(match *parts {
                [whole] => whole,
                _ => self.word_of(parts, access.element),
            });
        }
        self.effect(Op::Store(moved), address, &[]);
    }

    /// The narrow elements of a word, lowest first, as loads would give them.
    pub fn split_word(&mut self, word: Value, element: Element) -> Vec<Value> {
        let bits = 8 * i64::from(element.size());
        let part = |shift| match element.is_signed() {
            true => {
                let top = self.binary_with(Binary::Shl, word, 32 - bits - shift);
                self.binary_with(Binary::Sar, top, 32 - bits)
            }
            false => {
                let bottom = self.binary_with(Binary::Shr, word, shift);
                self.reloaded(bottom, element)
            }
        };
        shifts(element).map(part).collect()
    }

    /// The word that narrow elements fill, lowest first.
    pub fn word_of(&mut self, parts: &[Value], element: Element) -> Value {
        for (rounding, pack) in [
            (Convert::ToF16, Binary::PackF16),
            (Convert::ToBf16, Binary::PackBf16),
        ] {
            let float = |part| {
                self.converted(rounding, part)
                    .filter(|&float| self.ty(float) == Type::F32)
            };
            if let [low, high] = *parts
                && let (Some(low), Some(high)) = (float(low), float(high))
            {
                return self.binary(pack, low, high);
            }
        }
        let mut word = self.i32(0);
        for (&part, shift) in parts.iter().zip(shifts(element)) {
            let bits = self.binary_with(Binary::And, part, (1 << (8 * element.size())) - 1);
            let placed = self.binary_with(Binary::Shl, bits, shift);
            word = self.binary(Binary::Or, word, placed);
        }
        word
    }
}

fn as_moved(access: Access) -> Access {
    let (element, lanes) = vector_layout(access.element, access.lanes.into());
    Access {
        element,
        lanes: lanes as u8,
        ..access
    }
}

/// Where each element of a word starts, in bits.
fn shifts(element: Element) -> impl Iterator<Item = i64> {
    (0..32).step_by(8 * element.size() as usize)
}
