//! Makes an entry's guard from what was assumed: only the nodes that it needs, and each once.

use warpforth_abi::{Assumption, Derived, Guard, Node, NodeId, Requirement};

use crate::hash::Map;
use crate::ir::{ArrayId, Check, Function, Inst, Kernel, Loc, Op};

/// The instruction for whose sake something is assumed.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    loc: Loc,
    op: Op,
    /// The array that a check is about.
    array: Option<ArrayId>,
}

impl Subject {
    /// Stands in until a walk has reached an instruction.
    pub(super) const KERNEL: Subject = Subject {
        loc: Loc(0),
        op: Op::If,
        array: None,
    };

    pub fn of(function: &Function, inst: &Inst) -> Subject {
        let array = match inst.op {
            Op::Check(Check::Bounds { .. } | Check::Reach | Check::Aligned(_)) => {
                let number = function.bits(inst.args[inst.args.len() - 1]);
                number.map(|number| ArrayId(number as u32))
            }
            Op::Load(access) | Op::Store(access) => access.array,
            _ => None,
        };
        Subject {
            loc: inst.loc,
            op: inst.op,
            array,
        }
    }

    pub(super) fn check(self) -> Option<Check> {
        match self.op {
            Op::Check(check) => Some(check),
            _ => None,
        }
    }
}

/// What a requirement means to the kernel's author.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    Passes(Check, Option<ArrayId>),
    Aligned(u8, Option<ArrayId>),
    Fits32Bits,
    ReachesLimit,
    Natural,
    HasRoom,
}

impl Claim {
    fn of(requirement: Requirement, subject: Subject) -> Claim {
        match (requirement, subject.op) {
            (Requirement::Aligned(_, zeros), _) => Claim::Aligned(zeros, subject.array),
            _ if is_narrowing(requirement) => Claim::Fits32Bits,
            (_, Op::Check(check)) => Claim::Passes(check, subject.array),
            (_, Op::Do(..)) => Claim::ReachesLimit,
            (Requirement::Within(_, 0, i64::MAX), _) => Claim::Natural,
            _ => Claim::HasRoom,
        }
    }

    fn text(self, kernel: &Kernel) -> String {
        let name = |array: Option<ArrayId>| {
            let array = array.and_then(|id| kernel.arrays.get(id.0 as usize));
            array.map_or("an array".into(), |array| format!("`{}`", array.name))
        };
        match self {
            Claim::Passes(Check::Likely, _) => "the `LIKELY` condition holds".into(),
            Claim::Passes(Check::Holds(text), _) => {
                format!("no thread can fault with {:?}", kernel.text(text))
            }
            Claim::Passes(Check::Bounds { in_row: true, .. }, array) => {
                format!("the column is within a row of {}", name(array))
            }
            Claim::Passes(_, array) => format!("the access is within {}", name(array)),
            Claim::Aligned(zeros, array) => {
                format!(
                    "the access to {} is aligned to {} bytes",
                    name(array),
                    1_u64 << zeros
                )
            }
            Claim::Fits32Bits => "an index or a size fits 32 bits".into(),
            Claim::ReachesLimit => "the loop steps toward its limit".into(),
            Claim::Natural => "the dividend is not negative".into(),
            Claim::HasRoom => "the arithmetic does not overflow".into(),
        }
    }
}

/// Whether a requirement lets a value be kept in 32 bits.
pub(super) fn is_narrowing(requirement: Requirement) -> bool {
    matches!(requirement, Requirement::Within(_, _, hi) if (1..=u32::MAX.into()).contains(&hi))
}

/// The guard that tests `requirements`, and the arguments derived from each of `divisors`.
pub(super) fn assemble(
    kernel: &Kernel,
    node: &dyn Fn(NodeId) -> Node,
    requirements: &[(Requirement, Subject)],
    divisors: &[NodeId],
) -> (Guard, Vec<Derived>) {
    let mut kept = Kept {
        node,
        nodes: Vec::new(),
        by_old_number: Vec::new(),
        by_formula: Map::default(),
    };
    let (mut guard, mut seen, mut origins) = (Guard::default(), Map::default(), Map::default());
    for &(old, subject) in requirements {
        let [a, b] = nodes_of(old);
        let new = with_nodes(old, [kept.number(a), kept.number(b)]);
        if seen.insert(new, ()).is_some() {
            continue;
        }
        let (claim, location) = (Claim::of(old, subject), kernel.location(subject.loc));
        let origin = origins.entry((claim, location.file, location.line));
        guard.requirements.push(new);
        guard.origins.push(*origin.or_insert_with(|| {
            guard.assumptions.push(Assumption {
                claim: claim.text(kernel),
                file: (kernel.files.get(location.file as usize).cloned()).unwrap_or_default(),
                line: location.line,
            });
            guard.assumptions.len() as u32 - 1
        }));
    }
    let mut derived = Vec::new();
    for &old in divisors {
        let divisor = kept.number(old);
        derived.extend([Derived::Multiplier(divisor), Derived::Shift(divisor)]);
    }
    guard.nodes = kept.nodes;
    (guard, derived)
}

/// The nodes of a guard, each after its operands.
struct Kept<'a> {
    /// The graph's node with an old number.
    node: &'a dyn Fn(NodeId) -> Node,
    nodes: Vec<Node>,
    by_old_number: Vec<Option<NodeId>>,
    by_formula: Map<Node, NodeId>,
}

impl Kept<'_> {
    /// The new number of a node, which is kept from now on.
    fn number(&mut self, old: NodeId) -> NodeId {
        let position = old as usize;
        if position >= self.by_old_number.len() {
            self.by_old_number.resize(2 * position + 1, None);
        }
        if let Some(new) = self.by_old_number[position] {
            return new;
        }
        let node = match (self.node)(old) {
            Node::Apply(op, a, b) => Node::Apply(op, self.number(a), self.number(b)),
            leaf => leaf,
        };
        let new = *self.by_formula.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as NodeId - 1
        });
        self.by_old_number[position] = Some(new);
        new
    }
}

pub(super) fn nodes_of(requirement: Requirement) -> [NodeId; 2] {
    match requirement {
        Requirement::AtMost(a, b) => [a, b],
        Requirement::Within(node, ..) | Requirement::Aligned(node, _) => [node, node],
    }
}

pub(super) fn with_nodes(requirement: Requirement, [a, b]: [NodeId; 2]) -> Requirement {
    match requirement {
        Requirement::AtMost(..) => Requirement::AtMost(a, b),
        Requirement::Within(_, lo, hi) => Requirement::Within(a, lo, hi),
        Requirement::Aligned(_, zeros) => Requirement::Aligned(a, zeros),
    }
}
