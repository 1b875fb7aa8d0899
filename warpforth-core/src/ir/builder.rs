//! Makes functions, folding, simplifying and sharing pure operations as they are added.

use std::ops::Deref;

use super::interner::Interner;
use super::{
    Def, Exit, Function, Input, Inst, Label, Loc, Op, Pure, Region, TextId, Type, Value, Values,
    algebra, fold,
};

/// What a builder does beyond folding constants, which it always does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rules {
    /// Apply the identities of `algebra.rs`.
    pub simplify: bool,
    /// Reuse a visible value with the same definition.
    pub share: bool,
}

/// A function under construction. It dereferences to the function, to ask about values.
pub(crate) struct Builder {
    /// The location given to new instructions.
    pub loc: Loc,
    function: Function,
    rules: Rules,
    /// The regions that have begun and not ended, outermost first.
    open: Vec<OpenRegion>,
    homes: Vec<Home>,
    /// The innermost open region.
    here: Home,
    regions_begun: u32,
    interner: Interner,
}

/// The region that defines a value.
#[derive(Clone, Copy)]
struct Home {
    depth: u32,
    serial: u32,
}

impl Home {
    /// The function's body, which is the first region to begin.
    const BODY: Home = Home {
        depth: 0,
        serial: 1,
    };
}

struct OpenRegion {
    serial: u32,
    region: Region,
}

impl Deref for Builder {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.function
    }
}

impl Builder {
    /// Starts a function, with its body open.
    pub fn new(rules: Rules) -> Builder {
        Builder::with_capacity(rules, 64)
    }

    /// As `new`, for a function of about this many values.
    pub fn with_capacity(rules: Rules, values: usize) -> Builder {
        let mut builder = Builder {
            loc: Loc::default(),
            function: Function {
                values: Vec::with_capacity(values),
                ..Function::default()
            },
            rules,
            open: Vec::new(),
            homes: Vec::with_capacity(values),
            here: Home::BODY,
            regions_begun: 0,
            interner: Interner::new(values),
        };
        builder.begin(&[]);
        builder
    }

    /// Ends the body.
    pub fn finish(mut self, exit: Exit) -> Function {
        self.function.body = self.end(exit);
        debug_assert!(self.open.is_empty(), "a region was never ended");
        self.function
    }

    /// Opens a region inside the current one, and gives its parameters.
    pub fn begin(&mut self, param_types: &[Type]) -> Vec<Value> {
        self.resume(Region::default());
        let params = self.opaque_values(param_types);
        self.current().params = params.clone();
        params
    }

    /// Opens an ended region again, to add to it or to give it another exit.
    pub fn resume(&mut self, region: Region) {
        self.regions_begun += 1;
        self.open.push(OpenRegion {
            serial: self.regions_begun,
            region,
        });
        self.note_innermost();
    }

    /// Closes the current region, which can then be given to `control`, resumed or dropped.
    pub fn end(&mut self, exit: Exit) -> Region {
        let mut region = self.open.pop().expect("a region is open").region;
        self.note_innermost();
        region.exit = exit;
        region
    }

    /// Adds the instructions of an ended region to the current one, and gives its exit.
    pub fn splice(&mut self, region: Region) -> Exit {
        for inst in &region.insts {
            for result in &inst.results {
                self.homes[result.index()] = self.here;
            }
        }
        self.current().insts.extend(region.insts);
        region.exit
    }

    pub fn label(&mut self) -> Label {
        self.function.label_count += 1;
        Label(self.function.label_count - 1)
    }

    /// Records that a value is that of a local.
    pub fn name(&mut self, value: Value, name: TextId) {
        self.function.names.push((value, name));
    }

    /// Adds an instruction that is neither pure nor holds regions, and gives its results.
    pub fn effect(&mut self, op: Op, args: Vec<Value>, result_types: &[Type]) -> Vec<Value> {
        self.control(op, args, Vec::new(), result_types)
    }

    /// Adds an instruction that holds regions, and gives its results.
    pub fn control(
        &mut self,
        op: Op,
        args: Vec<Value>,
        regions: Vec<Region>,
        result_types: &[Type],
    ) -> Vec<Value> {
        let results = self.opaque_values(result_types);
        let inst = Inst {
            op,
            args: Values::Listed(args),
            results: Values::of(&results),
            regions,
            loc: self.loc,
        };
        self.current().insts.push(inst);
        results
    }

    /// The value of a pure operation, which needs a new instruction only if no rule applies.
    pub fn pure(&mut self, op: Pure, args: &[Value]) -> Value {
        let (mut padded, last) = match *args {
            [a] => ([a, Value::NONE, Value::NONE], a),
            [a, b] => ([a, b, Value::NONE], b),
            [a, b, c] => ([a, b, c], c),
            _ => unreachable!("a pure operation has one to three operands"),
        };
        let ty = op.result_type(self.ty(last));
        if let Some(bits) = fold::constant(&self.function, op, args) {
            return self.constant(ty, bits);
        }
        if self.rules.simplify
            && let Some(simpler) = algebra::simplify(self, op, &mut padded)
        {
            return simpler;
        }
        let key = (ty, Def::Pure(op, padded));
        let value = Value(self.function.values.len() as u32);
        if self.rules.share {
            let slot = self.interner.slot(&self.function.values, &key);
            if *slot != Value::NONE {
                let Home { depth, serial } = self.homes[slot.index()];
                if matches!(self.open.get(depth as usize), Some(open) if open.serial == serial) {
                    return *slot;
                }
            }
            *slot = value;
        }
        self.function.values.push(key);
        self.homes.push(self.here);
        let inst = Inst {
            op: Op::Pure(op),
            args: match padded {
                [a, Value::NONE, _] => Values::One([a]),
                [a, b, Value::NONE] => Values::Two([a, b]),
                all => Values::Three(all),
            },
            results: Values::One([value]),
            regions: Vec::new(),
            loc: self.loc,
        };
        self.current().insts.push(inst);
        value
    }

    /// The constant with these bits, cut to the type's width.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.everywhere((ty, Def::Const(bits & ty.mask())))
    }

    pub fn input(&mut self, input: Input, ty: Type) -> Value {
        self.everywhere((ty, Def::Input(input)))
    }

    /// This function's form of a constant or an input of another.
    pub fn adopt(&mut self, other: &Function, value: Value) -> Value {
        let key = other.values[value.index()];
        debug_assert!(
            matches!(key.1, Def::Const(_) | Def::Input(_)),
            "{value:?} is not yet defined"
        );
        self.everywhere(key)
    }

    /// Builds a region with parameters of these types.
    pub fn region(
        &mut self,
        param_types: &[Type],
        build: impl FnOnce(&mut Builder, Vec<Value>) -> Exit,
    ) -> Region {
        let params = self.begin(param_types);
        let exit = build(self, params);
        self.end(exit)
    }

    /// Adds code that runs only if `condition` holds.
    pub fn when(&mut self, condition: Value, build: impl FnOnce(&mut Builder) -> Exit) {
        let taken = self.region(&[], |b, _| build(b));
        self.control(Op::If, vec![condition], vec![taken, Region::default()], &[]);
    }

    /// Adds an `if` with no results, whose second region is the one built.
    pub fn unless(&mut self, condition: Value, build: impl FnOnce(&mut Builder) -> Exit) {
        let taken = self.region(&[], |b, _| build(b));
        self.control(Op::If, vec![condition], vec![Region::default(), taken], &[]);
    }

    /// How many open regions lie between the body and the one that defines a visible value.
    pub fn depth_of(&self, value: Value) -> usize {
        self.homes[value.index()].depth as usize
    }

    /// How many regions are open inside the body.
    pub fn depth(&self) -> usize {
        self.open.len() - 1
    }

    /// Runs `build` at the end of the open region at this depth: before the control instructions
    /// that are under construction there.
    pub fn at_depth<T>(&mut self, depth: usize, build: impl FnOnce(&mut Builder) -> T) -> T {
        if depth == self.depth() {
            return build(self);
        }
        let inner = self.open.split_off(depth + 1);
        self.note_innermost();
        let built = build(self);
        self.open.extend(inner);
        self.note_innermost();
        built
    }

    fn everywhere(&mut self, key: (Type, Def)) -> Value {
        let slot = self.interner.slot(&self.function.values, &key);
        if *slot == Value::NONE {
            *slot = Value(self.function.values.len() as u32);
            self.function.values.push(key);
            self.homes.push(Home::BODY);
        }
        *slot
    }

    fn opaque_values(&mut self, types: &[Type]) -> Vec<Value> {
        let mut values = Vec::with_capacity(types.len());
        for &ty in types {
            values.push(Value(self.function.values.len() as u32));
            self.function.values.push((ty, Def::Opaque));
            self.homes.push(self.here);
        }
        values
    }

    fn note_innermost(&mut self) {
        if let Some(open) = self.open.last() {
            self.here = Home {
                depth: self.open.len() as u32 - 1,
                serial: open.serial,
            };
        }
    }

    fn current(&mut self) -> &mut Region {
        &mut self.open.last_mut().expect("a region is open").region
    }
}
