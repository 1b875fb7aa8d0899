//! Checks that a function is well formed. The rules:
//!
//! 1. A value is defined once, and is used only later in its own region or in one nested there.
//!    Constants and inputs are defined by no instruction.
//! 2. `Function::def` gives the operation and operands of a pure instruction's result, and `Opaque`
//!    for any other result and for a region's parameter.
//! 3. A constant fits its type. An input exists in the kernel and has its documented type.
//! 4. An instruction has the operands, results and regions that `op.rs` and `pure.rs` describe.
//! 5. A region takes and yields what its instruction says. The body takes and yields nothing.
//! 6. A label stands on one instruction. A break names an enclosing one, and gives its results.
//! 7. A region whose end is marked unreachable holds an instruction that never ends normally.
//! 8. Locations, texts and arrays exist. An access names an array of its own space, no table is
//!    written, and only private arrays are cleared.
//! 9. A `reduce` parameter is contributed to at most once, and in the body itself.

use warpforth_abi::Slot;

use super::print::Printer;
use super::typing::{self, expect, input_type, region_count};
use super::{
    ArrayId, Check, Def, Function, Inst, Kernel, Loc, Op, Print, Region, Space, Target, Type, Value,
};
use crate::diagnostic::count;

/// Describes the first broken rule, with values numbered as the printer numbers them.
pub(crate) fn verify(kernel: &Kernel, function: &Function) -> Result<(), String> {
    let Err(violation) = find_violation(kernel, function) else {
        return Ok(());
    };
    let Some(inst) = violation.inst else {
        return Err(format!("the body is invalid: {}", violation.reason));
    };
    let printer = Printer::new(kernel, function);
    let (head, location) = (printer.head(inst), printer.location(inst.loc));
    Err(format!(
        "`{head}` ({location}) is invalid: {}",
        violation.reason
    ))
}

/// A broken rule.
pub(super) struct Violation<'a> {
    /// The innermost instruction concerned, unless it is the body's own fault.
    pub inst: Option<&'a Inst>,
    pub reason: String,
}

impl From<String> for Violation<'_> {
    fn from(reason: String) -> Self {
        Violation { inst: None, reason }
    }
}

pub(super) fn find_violation<'a>(
    kernel: &'a Kernel,
    function: &'a Function,
) -> Result<(), Violation<'a>> {
    let mut verifier = Verifier {
        kernel,
        function,
        slots: kernel.signature.slots(),
        values: vec![Scope::Ahead; function.value_count()],
        labels: vec![LabelState::default(); function.label_count()],
        contributed: Vec::new(),
        depth: 0,
    };
    verifier.region(&function.body, &[], &[])
}

/// Where the walk stands relative to the code that may use a value or a label.
#[derive(Clone, Copy, Default, PartialEq)]
enum Scope {
    #[default]
    Ahead,
    Inside,
    Past,
}

#[derive(Clone, Default)]
struct LabelState {
    scope: Scope,
    results: Vec<Type>,
    has_break: bool,
}

struct Verifier<'a> {
    kernel: &'a Kernel,
    function: &'a Function,
    slots: Vec<Slot>,
    values: Vec<Scope>,
    labels: Vec<LabelState>,
    contributed: Vec<u32>,
    /// How many regions enclose the current instruction.
    depth: usize,
}

impl<'a> Verifier<'a> {
    fn region(
        &mut self,
        region: &'a Region,
        takes: &[Type],
        yields: &[Type],
    ) -> Result<(), Violation<'a>> {
        let params = self.types(&region.params)?;
        expect("has a region that takes", takes, &params)?;
        self.define(&region.params, Def::Opaque)?;
        self.depth += 1;
        let mut reaches_end = true;
        for inst in &region.insts {
            reaches_end &= self.inst(inst).map_err(|violation| Violation {
                inst: violation.inst.or(Some(inst)),
                ..violation
            })?;
        }
        self.depth -= 1;
        self.exit(region, yields, reaches_end)?;
        let results = region.insts.iter().flat_map(|inst| &inst.results);
        for value in region.params.iter().chain(results) {
            self.values[value.index()] = Scope::Past;
        }
        Ok(())
    }

    fn exit(&mut self, region: &Region, yields: &[Type], is_reached: bool) -> Result<(), String> {
        let given = self.uses(&region.exit.values, "exit value")?;
        match region.exit.target {
            Target::Yield => expect("needs a yield of", yields, &given),
            Target::Break(label) => match self.labels.get_mut(label.index()) {
                Some(state) if state.scope == Scope::Inside => {
                    state.has_break = true;
                    expect("needs a break with", &state.results, &given)
                }
                _ => Err("it breaks to a label that does not enclose it".into()),
            },
            Target::Unreachable if is_reached => {
                Err("control can reach an end that is marked unreachable".into())
            }
            Target::Unreachable => expect("needs an unreachable end with", &[], &given),
        }
    }

    /// Checks an instruction, and tells whether it can end normally.
    fn inst(&mut self, inst: &'a Inst) -> Result<bool, Violation<'a>> {
        let operands = self.uses(&inst.args, "operand")?;
        let results = self.types(&inst.results)?;
        self.references(inst.op, inst.loc)?;
        let regions = region_count(inst.op);
        if inst.regions.len() != regions {
            let expected = count(regions, "region");
            return Err(format!("it holds {expected}, not {}", inst.regions.len()).into());
        }
        let mut can_end = true;
        if regions == 0 {
            let expected = typing::results(self.kernel, inst.op, &operands)?;
            expect("gives", &expected, &results)?;
        } else {
            can_end = self.control(inst, &operands, &results)?;
        }
        self.define(&inst.results, definition(inst.op, &inst.args))?;
        Ok(can_end)
    }

    fn control(
        &mut self,
        inst: &'a Inst,
        operands: &[Type],
        results: &[Type],
    ) -> Result<bool, Violation<'a>> {
        let (expected, takes, yields) = match inst.op {
            Op::If => (vec![Type::Bool], vec![], results.to_vec()),
            Op::Loop(..) => (operands.to_vec(), operands.to_vec(), operands.to_vec()),
            Op::Do(..) => {
                let index = [typing::choose(operands, 0, &[Type::I64, Type::I32])];
                let carried = [&index, results].concat();
                ([&index, &carried[..]].concat(), carried.clone(), carried)
            }
            _ => (vec![], vec![], results.to_vec()),
        };
        expect("takes", &expected, operands)?;
        if let Some(label) = inst.op.label() {
            let state = self.labels.get_mut(label.index());
            let Some(state) = state.filter(|state| state.scope == Scope::Ahead) else {
                let reason = "its label is used twice, or is not the function's";
                return Err(reason.to_owned().into());
            };
            (state.scope, state.results) = (Scope::Inside, results.to_vec());
        }
        for region in &inst.regions {
            self.region(region, &takes, &yields)?;
        }
        let mut can_end =
            !matches!(inst.op, Op::Loop(..)) && inst.regions.iter().any(Region::yields);
        if let Some(label) = inst.op.label() {
            self.labels[label.index()].scope = Scope::Past;
            can_end |= self.labels[label.index()].has_break;
        }
        Ok(can_end)
    }

    /// Checks what an operation names in the kernel's tables.
    fn references(&mut self, op: Op, loc: Loc) -> Result<(), String> {
        if loc.0 as usize >= self.kernel.locations.len() {
            return Err("its location does not exist".into());
        }
        if let Some((Space::Table, _)) = op.writes() {
            return Err("it writes a table".into());
        }
        for (space, array) in op.info().alias_sets() {
            array.map_or(Ok(()), |array| self.array_in(array, space))?;
        }
        match op {
            Op::Check(Check::Holds(text)) | Op::Print(Print::Text(text))
                if text.0 as usize >= self.kernel.texts.len() =>
            {
                Err("its text does not exist".into())
            }
            Op::Contribute(param) if self.depth > 1 || self.contributed.contains(&param) => {
                Err("a parameter has one contribution, in the body itself".into())
            }
            Op::Contribute(param) => {
                self.contributed.push(param);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn array_in(&self, array: ArrayId, space: Space) -> Result<(), String> {
        match self.kernel.arrays.get(array.0 as usize) {
            Some(array) if array.space == space => Ok(()),
            Some(_) => Err("its array is in another space".into()),
            None => Err("its array does not exist".into()),
        }
    }

    fn define(&mut self, values: &[Value], def: Def) -> Result<(), String> {
        for &value in values {
            if self.values[value.index()] != Scope::Ahead {
                return Err("it defines a value again".into());
            }
            let recorded = self.function.def(value);
            if recorded != def {
                return Err(format!(
                    "it defines {value:?} as {def:?}, but `def` says {recorded:?}"
                ));
            }
            self.values[value.index()] = Scope::Inside;
        }
        Ok(())
    }

    /// Checks that values can be used here, and gives their types.
    fn uses(&self, values: &[Value], role: &str) -> Result<Vec<Type>, String> {
        let types = self.types(values)?;
        for (position, (&value, &ty)) in values.iter().zip(&types).enumerate() {
            let fault = match (self.function.def(value), self.values[value.index()]) {
                (Def::Const(bits), _) if bits & !ty.mask() != 0 => "does not fit its type",
                (Def::Input(input), _) => match input_type(self.kernel, &self.slots, input) {
                    None => "is an input that the kernel lacks",
                    Some(expected) if expected != ty => "is an input of the wrong type",
                    Some(_) => continue,
                },
                (Def::Const(_), _) | (_, Scope::Inside) => continue,
                (_, Scope::Ahead) => "is not defined yet",
                (_, Scope::Past) => "is defined in a region that has ended",
            };
            return Err(format!("{role} {} {fault}", position + 1));
        }
        Ok(types)
    }

    fn types(&self, values: &[Value]) -> Result<Vec<Type>, String> {
        let type_of = |value: &Value| match self.function.values.get(value.index()) {
            Some(&(ty, _)) => Ok(ty),
            None => Err(format!("{value:?} is not the function's")),
        };
        values.iter().map(type_of).collect()
    }
}

/// What `Function::def` says of an instruction's results, given the right number of operands.
pub(super) fn definition(op: Op, args: &[Value]) -> Def {
    let Op::Pure(op) = op else {
        return Def::Opaque;
    };
    let mut padded = [Value::NONE; 3];
    padded[..args.len()].copy_from_slice(args);
    Def::Pure(op, padded)
}
