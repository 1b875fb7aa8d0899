//! Finds the private arrays that can live in registers, and gives each element a register.

use std::collections::{BTreeMap, BTreeSet};

use warpforth_abi::Element;

use crate::ir::{Access, ArrayId, Function, Inst, Op, Space, Type};

/// Beyond this, an array would spill from the registers anyway.
const MOST_REGISTERS: usize = 512;

/// The registers of the arrays that can be promoted.
pub(super) struct Registers {
    /// For each such array, its registers by offset.
    arrays: Vec<Option<BTreeMap<i64, usize>>>,
    pub types: Vec<Type>,
}

impl Registers {
    pub fn find(function: &Function, array_count: usize) -> Option<Registers> {
        let mut layouts: Vec<Option<BTreeMap<i64, Element>>> =
            vec![Some(BTreeMap::new()); array_count];
        let mut is_private = vec![false; array_count];
        function.body.walk(&mut |inst| match inst.op {
            Op::Clear(array) => is_private[array.0 as usize] = true,
            Op::Load(access) | Op::Store(access) if access.space == Space::Private => {
                match access.array {
                    None => layouts.fill(None),
                    Some(ArrayId(array)) => {
                        is_private[array as usize] = true;
                        let layout = &mut layouts[array as usize];
                        *layout = layout
                            .take()
                            .and_then(|layout| with_access(layout, function, inst, access));
                    }
                }
            }
            op => {
                for (_, array) in op.info().alias_sets().filter(|set| set.0 == Space::Private) {
                    match array {
                        Some(array) => layouts[array.0 as usize] = None,
                        None => layouts.fill(None),
                    }
                }
            }
        });
        let mut types = Vec::new();
        let mut number = |layout: BTreeMap<i64, Element>| {
            let first = types.len();
            types.extend(layout.values().map(|&element| Type::holding(element)));
            layout.into_keys().zip(first..).collect()
        };
        let promoted = layouts
            .into_iter()
            .zip(is_private)
            .map(|(layout, is_private)| layout.filter(|_| is_private).map(&mut number));
        let arrays: Vec<_> = promoted.collect();
        arrays
            .iter()
            .any(Option::is_some)
            .then_some(Registers { arrays, types })
    }

    /// The registers that an instruction reads or writes, lane by lane, if its array is promoted.
    pub fn of(&self, function: &Function, inst: &Inst) -> Option<Vec<usize>> {
        match inst.op {
            Op::Clear(array) => {
                let registers = self.arrays[array.0 as usize].as_ref()?;
                Some(registers.values().copied().collect())
            }
            Op::Load(access) | Op::Store(access) => {
                let registers = self.arrays[access.array?.0 as usize].as_ref()?;
                let offsets = lane_offsets(function, inst, access)?;
                Some(offsets.map(|offset| registers[&offset]).collect())
            }
            _ => None,
        }
    }

    pub fn stored_in(&self, function: &Function, inst: &Inst) -> Vec<usize> {
        let mut stored = BTreeSet::new();
        for region in &inst.regions {
            region.walk(&mut |inner| {
                if inner.op.writes().is_some() {
                    stored.extend(self.of(function, inner).unwrap_or_default());
                }
            });
        }
        stored.into_iter().collect()
    }
}

fn lane_offsets(
    function: &Function,
    inst: &Inst,
    access: Access,
) -> Option<impl Iterator<Item = i64> + use<>> {
    let first = function
        .integer(inst.args[0])?
        .wrapping_add(function.integer(inst.args[1])?);
    let size = i64::from(access.element.size());
    // An offset far outside the array never runs, and must not upset the arithmetic here.
    (0..1 << 32)
        .contains(&first)
        .then(|| (0..i64::from(access.lanes)).map(move |lane| first + lane * size))
}

/// A layout with one more access, unless that is not constant or overlaps a register of another
/// size.
fn with_access(
    mut layout: BTreeMap<i64, Element>,
    function: &Function,
    inst: &Inst,
    access: Access,
) -> Option<BTreeMap<i64, Element>> {
    let size = i64::from(access.element.size());
    for offset in lane_offsets(function, inst, access)? {
        if let Some((&other, element)) = layout.range(..offset + size).next_back() {
            let other_size = i64::from(element.size());
            if other + other_size > offset && (other, other_size) != (offset, size) {
                return None;
            }
        }
        layout.entry(offset).or_insert(access.element);
    }
    (layout.len() <= MOST_REGISTERS).then_some(layout)
}
