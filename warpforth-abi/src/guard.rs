//! The assumptions of an entry, as a small program over ranges that the host runs at launch.

use crate::wire::{wire_enum, wire_struct};
use crate::{Range, RangeOp};

/// An index into [`Guard::nodes`].
pub type NodeId = u32;

/// Conditions on a launch's arguments and geometry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guard {
    /// Each node uses only earlier ones.
    pub nodes: Vec<Node>,
    /// What must hold of the nodes' ranges.
    pub requirements: Vec<Requirement>,
    /// For each requirement, its index in `assumptions`.
    pub origins: Vec<u32>,
    /// What the requirements mean to the kernel's author.
    pub assumptions: Vec<Assumption>,
}

/// Something that an entry counts on, and the line of the source that needs it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    /// A clause, such as "the access is within `X`".
    pub claim: String,
    /// The source file, never as an absolute path.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
}

impl Guard {
    /// Gives the first assumption that the launch breaks, if any. Leaves each node's range in `ranges`.
    ///
    /// `slots` has one value for each of the signature's slots: an address, an integer extended to
    /// 64 bits as its type says, or a float's bits. Those count too, since a kernel may index by them.
    pub fn test(
        &self,
        slots: &[i64],
        grid: [u32; 3],
        block: [u32; 3],
        ranges: &mut Vec<Range>,
    ) -> Result<(), &Assumption> {
        ranges.clear();
        for node in &self.nodes {
            let range = node.evaluate(ranges, |source| {
                Range::exactly(match source {
                    Source::Slot(index) => slots[index as usize],
                    Source::Grid(axis) => grid[axis as usize].into(),
                    Source::Block(axis) => block[axis as usize].into(),
                })
            });
            ranges.push(range);
        }
        match (self.requirements.iter()).position(|each| !each.holds(ranges)) {
            Some(failed) => Err(&self.assumptions[self.origins[failed] as usize]),
            None => Ok(()),
        }
    }
}

/// The values that something in the kernel can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Known when the kernel was compiled.
    Known(Range),
    /// Known at launch.
    Launch(Source),
    /// Follows from two earlier nodes.
    Apply(RangeOp, NodeId, NodeId),
}

impl Node {
    /// The node's range, given those of earlier nodes.
    pub fn evaluate(self, earlier: &[Range], launch: impl FnOnce(Source) -> Range) -> Range {
        match self {
            Self::Known(range) => range,
            Self::Launch(source) => launch(source),
            Self::Apply(op, a, b) => op.apply(earlier[a as usize], earlier[b as usize]),
        }
    }
}

/// A number that a launch supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The argument at this position among the signature's slots.
    Slot(u32),
    /// Blocks along an axis.
    Grid(u8),
    /// A block's threads along an axis.
    Block(u8),
}

/// A condition on ranges. An empty range belongs to code that does not run, and meets any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Requirement {
    /// No value of the first node exceeds any of the second.
    AtMost(NodeId, NodeId),
    /// Every value lies between these two, inclusive.
    Within(NodeId, i64, i64),
    /// Every value ends in this many zero bits.
    Aligned(NodeId, u8),
}

impl Requirement {
    /// Whether the condition is met.
    pub fn holds(self, ranges: &[Range]) -> bool {
        match self {
            Self::AtMost(a, b) => {
                let (a, b) = (ranges[a as usize], ranges[b as usize]);
                a.is_empty() || b.is_empty() || a.hi <= b.lo
            }
            Self::Within(node, lo, hi) => ranges[node as usize].is_within(lo, hi),
            Self::Aligned(node, zeros) => ranges[node as usize].zeros >= zeros,
        }
    }
}

wire_struct!(Guard {
    nodes,
    requirements,
    origins,
    assumptions
});
wire_struct!(Assumption { claim, file, line });
wire_enum!(Node { 0 Known(range), 1 Launch(source), 2 Apply(op, a, b) });
wire_enum!(Source { 0 Slot(index), 1 Grid(axis), 2 Block(axis) });
wire_enum!(Requirement { 0 AtMost(a, b), 1 Within(node, lo, hi), 2 Aligned(node, zeros) });
