//! Keeps the record that a thread works on in registers, and moves it 16 bytes at a time.
//!
//! A kernel reads and writes some fields of a record, often under branches, so those accesses do
//! not merge by themselves. Reading the other fields too is harmless. Writing them back is harmless
//! if no other thread can touch the record.

use std::ops::{ControlFlow, RangeInclusive};

use warpforth_abi::{Element, Extent, ExtentOp, Geometry, Mode, ParamKind, Requirement};

use crate::analysis::Linear;
use crate::ir::{
    Access, ArrayId, Binary, Convert, Def, Exit, Function, Input, Inst, Kernel, Op, Region, Space,
    Type, Value,
};
use crate::passes::{Context, Flow, GO_ON, Rewrite, Rewriter};

const GROUP_BYTES: i64 = 16;

pub(super) fn run(mut function: Function, context: &mut Context) -> Function {
    for array in (0..context.kernel.arrays.len() as u32).map(ArrayId) {
        if let Some(mut record) = Record::find(context.kernel, &function, array) {
            function = Rewriter::with_ranges(&function, context).run(&mut record);
        }
    }
    function
}

/// All the accesses to one array, which differ only in their constant offsets.
struct Record<'a> {
    array: ArrayId,
    /// The innermost region that holds them all, and its instructions from the first to the last.
    region: &'a Region,
    span: RangeInclusive<usize>,
    base: Value,
    terms: Vec<(Value, i64)>,
    /// How a group is moved.
    access: Access,
    /// Set if the record is written, which needs each thread to have its own: the thread's id in
    /// its block, and the number of records per block, which that id must be below.
    owner: Option<(Value, i64)>,
    groups: Vec<Group>,
}

/// Sixteen aligned bytes that are kept in registers.
struct Group {
    offset: i64,
    is_stored: bool,
    /// The bits of each field, as new values. Empty outside the span.
    fields: Vec<Value>,
}

/// One of the accesses.
struct Use {
    offset: i64,
    is_store: bool,
    is_conditional: bool,
}

impl<'a> Record<'a> {
    fn find(kernel: &Kernel, function: &'a Function, array: ArrayId) -> Option<Record<'a>> {
        let element = whole_groups(kernel, array)?;
        let (region, span) = enclosing(&function.body, array)?;
        let (mut uses, mut shape) = (Vec::new(), None);
        for outer in &region.insts[span.clone()] {
            let mut is_in_the_way = |inst: &Inst| match inst.op {
                Op::Load(access) | Op::Store(access) if touches(inst, array) => {
                    let Linear { terms, constant } = Linear::of(function, inst.args[1]);
                    uses.push(Use {
                        offset: constant,
                        is_store: matches!(inst.op, Op::Store(_)),
                        is_conditional: !outer.regions.is_empty(),
                    });
                    let own = (inst.args[0], terms);
                    (access.array, access.lanes, access.size()) != (Some(array), 1, element.size())
                        || *shape.get_or_insert_with(|| own.clone()) != own
                }
                Op::If => !inst.regions.iter().all(Region::yields),
                // An access after a check may be valid only because of it.
                op => {
                    touches(inst, array) || !inst.regions.is_empty() || matches!(op, Op::Check(_))
                }
            };
            if outer.any(&mut is_in_the_way) {
                return None;
            }
        }
        let (base, terms) = shape?;
        let is_from_start =
            function.def(base) == Def::Input(Input::Slot(kernel.array(array).param?));
        let groups = groups(&uses, element);
        if !is_from_start || groups.is_empty() || terms.iter().any(|term| term.1 % GROUP_BYTES != 0)
        {
            return None;
        }
        let owner = match uses.iter().any(|each| each.is_store) {
            true => Some(owner(kernel, function, &terms, &uses)?),
            false => None,
        };
        let access = Access {
            space: Space::Global,
            array: Some(array),
            element,
            lanes: (GROUP_BYTES / i64::from(element.size())) as u8,
        };
        Some(Record {
            array,
            region,
            span,
            base,
            terms,
            access,
            owner,
            groups,
        })
    }

    /// Whether the entry can count on what the record needs of a launch.
    fn is_usable(&self, rw: &mut Rewriter) -> bool {
        let ranges = rw.ranges();
        let aligned = Requirement::Aligned(ranges.node(self.base), GROUP_BYTES.ilog2() as u8);
        (self.owner).is_none_or(|(thread, threads)| ranges.always(thread).hi < threads)
            && ranges.graph.require(&[aligned])
    }

    fn address(&self, rw: &mut Rewriter, offset: i64) -> Vec<Value> {
        let mut sum = rw.b.i64(offset);
        for &(term, factor) in &self.terms {
            let term = rw.value(term);
            let product = rw.b.binary_with(Binary::Mul, term, factor);
            sum = rw.b.binary(Binary::Add, sum, product);
        }
        vec![rw.value(self.base), sum]
    }

    fn in_registers(&mut self, rw: &mut Rewriter, span: &[Inst]) -> Flow {
        for at in 0..self.groups.len() {
            let address = self.address(rw, self.groups[at].offset);
            self.groups[at].fields = rw.b.load_elements(self.access, address);
        }
        span.iter().try_for_each(|inst| rw.visit(self, inst))?;
        for group in std::mem::take(&mut self.groups) {
            if group.is_stored {
                let address = self.address(rw, group.offset);
                rw.b.store_elements(self.access, address, &group.fields);
            }
        }
        GO_ON
    }

    /// The register that stands for what an instruction accesses, if there is one.
    fn field(&mut self, function: &Function, inst: &Inst) -> Option<&mut Value> {
        let offset =
            touches(inst, self.array).then(|| Linear::of(function, inst.args[1]).constant)?;
        let start = offset & -GROUP_BYTES;
        let group = self.groups.iter_mut().find(|group| group.offset == start)?;
        (group.fields).get_mut((offset - start) as usize / self.access.element.size() as usize)
    }

    fn fields(&mut self) -> impl Iterator<Item = &mut Value> {
        self.groups.iter_mut().flat_map(|group| &mut group.fields)
    }

    fn set_fields(&mut self, values: &[Value]) {
        self.fields()
            .zip(values)
            .for_each(|(field, &value)| *field = value);
    }

    /// Copies a branch, which also yields the fields.
    fn branch(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        let before: Vec<Value> = self.fields().map(|field| *field).collect();
        let arms = [0, 1].map(|arm| {
            self.set_fields(&before);
            rw.b.begin(&[]);
            let mut exit = rw.inline(self, inst, arm);
            exit.values.extend(self.fields().map(|field| *field));
            rw.b.end(exit)
        });
        let condition = rw.value(inst.args[0]);
        let exit = rw.branch(condition, arms);
        self.set_fields(&exit.values[inst.results.len()..]);
        rw.continue_after(inst, exit)
    }
}

impl Rewrite for Record<'_> {
    fn region(&mut self, rw: &mut Rewriter, region: &Region) -> Exit {
        if !std::ptr::eq(region, self.region) {
            return rw.contents(self, region);
        }
        let (first, last) = (*self.span.start(), *self.span.end());
        let mut rewrite = || {
            (region.insts[..first].iter()).try_for_each(|inst| rw.visit(self, inst))?;
            rw.arrive_at(&region.insts[first]);
            let mut rest = &region.insts[first..];
            if self.is_usable(rw) {
                self.in_registers(rw, &region.insts[first..=last])?;
                rest = &region.insts[last + 1..];
            }
            rest.iter().try_for_each(|inst| rw.visit(self, inst))
        };
        match rewrite() {
            ControlFlow::Break(exit) => exit,
            ControlFlow::Continue(()) => rw.exit(&region.exit),
        }
    }

    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        if inst.op == Op::If && self.fields().next().is_some() {
            return self.branch(rw, inst);
        }
        let bits = Type::holding(self.access.element);
        match (inst.op, self.field(rw.old, inst)) {
            (Op::Load(access), Some(field)) => {
                let value = rw.b.reloaded(*field, access.element);
                rw.replace(inst, value)
            }
            (Op::Store(_), Some(field)) => {
                let value = rw.value(inst.args[2]);
                *field = rw.b.reinterpret(value, bits);
                GO_ON
            }
            _ => rw.copy(self, inst),
        }
    }
}

/// Whether an instruction itself may read or write an array.
fn touches(inst: &Inst, array: ArrayId) -> bool {
    let mut sets = inst.op.info().alias_sets();
    sets.any(|(space, known)| space == Space::Global && known.is_none_or(|known| known == array))
}

/// The unsigned type of an array's element size, if the kernel may read the array and its length is
/// always a multiple of `GROUP_BYTES`.
fn whole_groups(kernel: &Kernel, array: ArrayId) -> Option<Element> {
    fn zeros(extent: &Extent) -> u32 {
        match extent {
            Extent::Number(number) => number.trailing_zeros(),
            Extent::Binary(ExtentOp::Mul, left, right) => zeros(left) + zeros(right),
            _ => 0,
        }
    }
    let param = &kernel.signature.params[kernel.array(array).param? as usize];
    let ParamKind::Array {
        extents,
        mode: Mode::In | Mode::InOut,
        strided: false,
        ..
    } = &param.kind
    else {
        return None;
    };
    let size = param.ty.first_element().size();
    let count_zeros: u32 = extents.iter().map(zeros).sum();
    let is_whole = param.ty.size().trailing_zeros() + count_zeros >= GROUP_BYTES.ilog2();
    [Element::U32, Element::U64]
        .into_iter()
        .find(|bits| is_whole && bits.size() == size)
}

/// The innermost region with every access to an array, and its instructions that hold them.
fn enclosing(region: &Region, array: ArrayId) -> Option<(&Region, RangeInclusive<usize>)> {
    let holds_access = |inst: &Inst| inst.any(&mut |inner| touches(inner, array));
    let first = region.insts.iter().position(holds_access)?;
    let last = region.insts.iter().rposition(holds_access)?;
    let mut inner =
        (region.insts[first].regions.iter()).filter_map(|inner| enclosing(inner, array));
    match (first == last).then(|| (inner.next(), inner.next())) {
        Some((Some(only), None)) => Some(only),
        _ => Some((region, first..=last)),
    }
}

/// The groups that every thread loads from, if that saves accesses.
fn groups(uses: &[Use], element: Element) -> Vec<Group> {
    let mut starts: Vec<i64> = uses.iter().map(|each| each.offset & -GROUP_BYTES).collect();
    starts.sort_unstable();
    starts.dedup();
    let group = |offset| {
        let inside = || {
            uses.iter()
                .filter(move |each| each.offset & -GROUP_BYTES == offset)
        };
        let always =
            |is_store| inside().any(|each| each.is_store == is_store && !each.is_conditional);
        let is_stored = inside().any(|each| each.is_store);
        let is_worthwhile = always(false)
            && always(true) == is_stored
            && inside().count() > 1 + usize::from(is_stored)
            && inside().all(|each| each.offset % i64::from(element.size()) == 0);
        is_worthwhile.then_some(Group {
            offset,
            is_stored,
            fields: Vec::new(),
        })
    };
    starts.into_iter().filter_map(group).collect()
}

/// For offsets within the record at `block * threads + thread`: the thread's id, and `threads`.
fn owner(
    kernel: &Kernel,
    function: &Function,
    terms: &[(Value, i64)],
    uses: &[Use],
) -> Option<(Value, i64)> {
    let term = |input| {
        let is_input = |value| function.def(value) == Def::Input(input);
        let extended = |term: &&(Value, i64)| {
            function
                .converted(Convert::ZeroExtend, term.0)
                .is_some_and(is_input)
        };
        terms.iter().find(extended).copied()
    };
    let ((thread, size), (_, block_size)) = (term(Input::ThreadId(0))?, term(Input::BlockId(0))?);
    let is_owned = matches!(&kernel.signature.geometry, Geometry::Threads(extents) if extents.len() == 1)
        && terms.len() == 2
        && (1..1 << 32).contains(&block_size)
        && uses.iter().all(|each| (0..size).contains(&each.offset));
    is_owned.then(|| (thread, block_size / size))
}
