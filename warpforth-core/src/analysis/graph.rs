//! Ranges as formulas of a launch's numbers, and the guard that collects assumptions about them.
//!
//! Each node is evaluated three ways. Over every possible launch, it proves things outright. Over
//! a few sample launches, it tells whether an assumption is likely to hold. And the nodes that
//! assumptions use go into the entry's guard, for the host to evaluate on the real launch. Only
//! the first and the last bear on safety.

use warpforth_abi::{
    Derived, Element, Guard, Node, NodeId, Range, RangeOp, Requirement, Slot, Source, Tiling,
};

use super::guard::{Subject, is_narrowing, nodes_of, with_nodes};
use super::samples::{self, Sample};
use crate::ir::{Access, Array, Check, Function, Kernel, Space};

/// No array has more elements than a 48-bit address space has bytes.
const LENGTHS: Range = Range::between(0, 1 << 48);

const MOST_BLOCKS: [i64; 3] = [i32::MAX as i64, 65_535, 65_535];
const MOST_THREADS: [i64; 3] = [1024, 1024, 64];

/// What loaded data looks like in a sample: too large to be assumed a valid index.
const SAMPLE_DATA: Range = Range::between(0, 1 << 24);

/// A formula this deep is dropped for its range in every launch, which bounds the walks over it.
const TALLEST: u32 = 1000;

#[derive(Clone, Copy)]
struct Formula {
    node: Node,
    /// The nodes on the longest way from this one to a leaf.
    height: u32,
}

#[derive(Clone)]
pub(crate) struct Graph {
    /// Each node's formula, if it says more about one launch than `always` does.
    formulas: Vec<Option<Formula>>,
    /// Each node's range over every launch.
    always: Vec<Range>,
    slots: Vec<Range>,
    /// For each array that is a table of integers, its element and the range of its entries.
    tables: Vec<Option<(Element, Range)>>,
    block: Option<[u32; 3]>,
    /// Each sample with the ranges found in it so far. With none, nothing is assumed.
    samples: Vec<(Sample, Vec<Option<Range>>)>,
    /// Whether the last sample has arrays of more than 2^31 elements. It only ever rules things out.
    has_large_sample: bool,
    /// Whether assumptions must suit that sample too, and `LIKELY` counts for nothing.
    is_general: bool,
    requirements: Vec<(Requirement, Subject)>,
    /// The instruction that the walk has reached.
    pub(super) subject: Subject,
    /// A node that is zero, or empty in a launch that surely does not reach that instruction.
    pub(super) reach: Option<NodeId>,
    /// The value, as a node, that each pair of derived arguments divides by.
    divisors: Vec<NodeId>,
}

impl Graph {
    /// A graph that assumes nothing, for an entry with this tiling.
    pub fn new(kernel: &Kernel, tiling: Option<Tiling>) -> Graph {
        let slots = kernel.signature.slots().into_iter();
        Graph {
            formulas: Vec::new(),
            always: Vec::new(),
            slots: slots.map(|slot| slot_range(kernel, slot)).collect(),
            tables: kernel
                .arrays
                .iter()
                .map(|array| table_range(kernel, array))
                .collect(),
            block: kernel.signature.geometry.block(tiling),
            samples: Vec::new(),
            has_large_sample: false,
            is_general: false,
            requirements: Vec::new(),
            subject: Subject::KERNEL,
            reach: None,
            divisors: Vec::new(),
        }
    }

    /// A graph that assumes what is likely of the launches of `function`.
    pub fn assuming(kernel: &Kernel, function: &Function, tiling: Option<Tiling>) -> Graph {
        let (usual, large) = samples::launches(kernel, function, tiling);
        Graph {
            has_large_sample: large.is_some(),
            samples: (usual.into_iter().chain(large))
                .map(|sample| (sample, Vec::new()))
                .collect(),
            ..Graph::new(kernel, tiling)
        }
    }

    /// The same, but for assumptions about `LIKELY` conditions and those that large arrays break.
    pub fn generally(self) -> Graph {
        Graph {
            is_general: true,
            ..self
        }
    }

    /// Whether a condition that is marked `LIKELY` may be assumed.
    pub fn trusts_hints(&self) -> bool {
        !self.is_general
    }

    /// Whether a graph made [`generally`](Graph::generally) would admit more launches, which would
    /// otherwise need the checks that this one's guard stands for.
    pub fn is_too_particular(&mut self) -> bool {
        let checks = || self.requirements.iter().filter_map(|each| each.1.check());
        if checks().any(|check| check == Check::Likely) {
            return true;
        }
        checks().next().is_some()
            && (0..self.requirements.len()).any(|at| self.fails_if_large(self.requirements[at].0))
    }

    pub fn known(&mut self, range: Range) -> NodeId {
        self.add(None, range)
    }

    pub fn number(&mut self, number: i64) -> NodeId {
        self.known(Range::exactly(number))
    }

    /// What a load gives, if that says more than its register's type. Samples take narrow data for
    /// wider than it is, so that a guard does not demand that an array be long enough for any such
    /// index.
    pub fn loaded(&mut self, access: Access) -> Option<NodeId> {
        let table = access.array.and_then(|array| self.tables[array.0 as usize]);
        match table.filter(|&(element, _)| element == access.element) {
            Some((_, entries)) => Some(self.known(entries)),
            None if access.element.size() < 4 => {
                let range = element_range(access.element);
                Some(self.formula(Node::Known(range), 1, range))
            }
            None => None,
        }
    }

    pub fn launch(&mut self, source: Source) -> NodeId {
        let range = match (source, self.block) {
            (Source::Slot(position), _) => self.slots[position as usize],
            (Source::Grid(axis), _) => Range::between(1, MOST_BLOCKS[axis as usize]),
            (Source::Block(axis), None) => Range::between(1, MOST_THREADS[axis as usize]),
            (Source::Block(axis), Some(block)) => Range::exactly(block[axis as usize].into()),
        };
        self.formula(Node::Launch(source), 1, range)
    }

    pub fn apply(&mut self, op: RangeOp, a: NodeId, b: NodeId) -> NodeId {
        let range = op.apply(self.always[a as usize], self.always[b as usize]);
        let below = match (self.formulas[a as usize], self.formulas[b as usize]) {
            (None, None) => return self.known(range),
            (Some(one), None) | (None, Some(one)) => one.height,
            (Some(a), Some(b)) => a.height.max(b.height),
        };
        self.formula(Node::Apply(op, a, b), below + 1, range)
    }

    pub fn apply_with(&mut self, op: RangeOp, a: NodeId, b: Range) -> NodeId {
        let b = self.known(b);
        self.apply(op, a, b)
    }

    /// Applies an operation whose second operand is one number.
    pub fn apply_number(&mut self, op: RangeOp, a: NodeId, b: i64) -> NodeId {
        self.apply_with(op, a, Range::exactly(b))
    }

    /// Clamps a node to its range over all launches, which one with a `Confirm` in it can exceed in
    /// a single launch. A candidate invariant must be clamped, since `fit` and others simplify
    /// formulas on the strength of that range.
    pub fn capped(&mut self, node: NodeId) -> NodeId {
        self.apply_with(RangeOp::Intersect, node, self.always(node))
    }

    /// A node's range over every launch.
    pub fn always(&self, node: NodeId) -> Range {
        self.always[node as usize]
    }

    /// Whether a requirement holds in every launch.
    pub fn surely(&self, requirement: Requirement) -> bool {
        requirement.holds(&self.always)
    }

    /// Whether the entry can count on all of these: they always hold, or its guard now tests them.
    pub fn require(&mut self, requirements: &[Requirement]) -> bool {
        let mut open = Vec::new();
        for &requirement in requirements {
            if !self.surely(requirement) {
                open.push(requirement);
            }
        }
        if open.is_empty() {
            return true;
        }
        let usual = self.samples.len() - usize::from(self.has_large_sample);
        let is_likely = (0..usual).any(|sample| {
            open.iter()
                .all(|&each| self.holds_in(sample, each) == Some(true))
        }) && !(self.is_general
            && open.iter().any(|&each| self.fails_if_large(each)));
        if is_likely {
            for requirement in open {
                let requirement = self.where_reached(requirement);
                self.requirements.push((requirement, self.subject));
            }
        }
        is_likely
    }

    /// A requirement that is also met by any launch that does not reach the current instruction.
    fn where_reached(&mut self, requirement: Requirement) -> Requirement {
        let Some(reach) = self.reach else {
            return requirement;
        };
        let [a, b] = nodes_of(requirement);
        with_nodes(
            requirement,
            [self.apply_unfolded(RangeOp::Add, a, reach), b],
        )
    }

    fn fails_if_large(&mut self, requirement: Requirement) -> bool {
        self.has_large_sample
            && is_narrowing(requirement)
            && self.holds_in(self.samples.len() - 1, requirement) == Some(false)
    }

    /// Notes that the code from here on runs only if `op` leaves some of `a`.
    pub(super) fn reached_only_if(&mut self, op: RangeOp, a: NodeId, b: NodeId) {
        if self.samples.is_empty() {
            return;
        }
        let (left, zero) = (self.apply_unfolded(op, a, b), self.number(0));
        let reach = self.apply_unfolded(RangeOp::Mul, left, zero);
        self.reach = Some(match self.reach {
            Some(outer) => self.apply_unfolded(RangeOp::Add, outer, reach),
            None => reach,
        });
    }

    /// As `apply`, but keeps the formula of a single number, since a launch may find it empty.
    fn apply_unfolded(&mut self, op: RangeOp, a: NodeId, b: NodeId) -> NodeId {
        let height_of = |id: NodeId| self.formulas[id as usize].map_or(0, |of| of.height);
        let (node, height) = (Node::Apply(op, a, b), height_of(a).max(height_of(b)) + 1);
        let always = op.apply(self.always(a), self.always(b));
        self.add(
            (height < TALLEST).then_some(Formula { node, height }),
            always,
        )
    }

    /// The positions of the derived multiplier and shift for a divisor that is one number in each
    /// launch. `None` if the entry cannot count on that.
    pub fn reciprocal(&mut self, divisor: NodeId) -> Option<[u32; 2]> {
        // The arguments serve every division by this divisor, wherever it stands.
        let reach = self.reach.take();
        let is_usable = !self.samples.is_empty()
            && self.require(&[
                Requirement::Within(divisor, 1, i32::MAX.into()),
                Requirement::AtMost(divisor, divisor),
            ]);
        self.reach = reach;
        is_usable.then(|| {
            self.divisors.push(divisor);
            let pair = self.divisors.len() as u32 - 1;
            [2 * pair, 2 * pair + 1]
        })
    }

    /// The guard that tests all that was assumed, and the arguments derived from it.
    pub fn into_guard(self, kernel: &Kernel) -> (Guard, Vec<Derived>) {
        let node = |id: NodeId| match self.formulas[id as usize] {
            Some(formula) => formula.node,
            None => Node::Known(self.always(id)),
        };
        super::guard::assemble(kernel, &node, &self.requirements, &self.divisors)
    }

    /// Adds a node that is worth its formula only if launches can tell it from `always`.
    fn formula(&mut self, node: Node, height: u32, always: Range) -> NodeId {
        if always.lo < always.hi && height < TALLEST && !self.samples.is_empty() {
            self.add(Some(Formula { node, height }), always)
        } else {
            self.known(always)
        }
    }

    fn add(&mut self, formula: Option<Formula>, always: Range) -> NodeId {
        self.formulas.push(formula);
        self.always.push(always);
        self.always.len() as NodeId - 1
    }

    /// Whether a requirement holds in a sample; `None` if it is in code that the sample does not run.
    fn holds_in(&mut self, sample: usize, requirement: Requirement) -> Option<bool> {
        self.samples[sample].1.resize(self.always.len(), None);
        let [a, b] = nodes_of(requirement);
        let ranges = [self.in_sample(sample, a), self.in_sample(sample, b)];
        let runs = !ranges[0].is_empty() && !ranges[1].is_empty();
        runs.then(|| with_nodes(requirement, [0, 1]).holds(&ranges))
    }

    fn in_sample(&mut self, sample: usize, node: NodeId) -> Range {
        let position = node as usize;
        let Some(formula) = self.formulas[position] else {
            return self.always[position];
        };
        if let Some(range) = self.samples[sample].1[position] {
            return range;
        }
        let range = match formula.node {
            Node::Known(range) => RangeOp::Union.apply(range, SAMPLE_DATA),
            Node::Launch(source) => self.samples[sample].0.range(source, self.always[position]),
            Node::Apply(op, a, b) => op.apply(self.in_sample(sample, a), self.in_sample(sample, b)),
        };
        self.samples[sample].1[position] = Some(range);
        range
    }
}

/// What the runtime, or the entry ABI, promises of an argument.
fn slot_range(kernel: &Kernel, slot: Slot) -> Range {
    match (slot, kernel.scalar_element(slot)) {
        (_, Some(element)) => element_range(element),
        (Slot::Param(index), None) => {
            let align = kernel.signature.params[index as usize].ty.align();
            RangeOp::Mul.apply(Range::ANY, Range::exactly(align.into()))
        }
        (Slot::Stride(..), None) => Range::between(-LENGTHS.hi, LENGTHS.hi),
        (Slot::SharedStart(index), None) => {
            let align = i64::from(kernel.signature.shared[index as usize].align);
            let steps = Range::between(0, crate::limits::SHARED_BYTES / align);
            RangeOp::Mul.apply(steps, Range::exactly(align))
        }
        _ => LENGTHS,
    }
}

/// The entries of a table of integers, as their registers hold them.
fn table_range(kernel: &Kernel, array: &Array) -> Option<(Element, Range)> {
    let element = array.element;
    if array.space != Space::Table || element.is_float() {
        return None;
    }
    let spare_bits = 64 - 8 * element.size();
    let entry = |bytes: &[u8]| {
        let bits = (bytes.iter().rev()).fold(0, |bits, &byte| bits << 8 | i64::from(byte));
        let is_signed = element.is_signed() || element.size() >= 4;
        Range::exactly(if is_signed {
            bits << spare_bits >> spare_bits
        } else {
            bits
        })
    };
    let data = kernel
        .table_data
        .get(array.offset as usize..)?
        .get(..array.bytes as usize)?;
    let entries = data.chunks(element.size() as usize).map(entry);
    Some((
        element,
        entries.reduce(|all, one| RangeOp::Union.apply(all, one))?,
    ))
}

/// The integers that an element can be, extended to 64 bits as its sign says.
fn element_range(element: Element) -> Range {
    match 8 * element.size() {
        64 => Range::ANY,
        bits if element.is_signed() => Range::between(-1 << (bits - 1), (1 << (bits - 1)) - 1),
        bits => Range::between(0, (1 << bits) - 1),
    }
}
