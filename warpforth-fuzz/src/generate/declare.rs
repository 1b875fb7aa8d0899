//! A random kernel's parameters, memory and geometry.

use fastrand::Rng;

use super::kind::Kind;
use super::size::Size;
use crate::numbers::pick;
use crate::oracle::Element;

/// The most threads in a block that the kernel does not declare.
pub(super) const LARGEST_BLOCK: i64 = 64;

/// The odd things that programs do on purpose. They never mix up integers and floats.
const ALLOWED: &str =
    "signed-on-unsigned access-type unscaled-index nan-test endless-loop swapped-bounds";

const INTEGERS: &[&str] = &[
    "i64", "i64", "i32", "i32", "u32", "u64", "i16", "u16", "i8", "u8",
];
const FLOATS: &[&str] = &["f32", "f32", "f32", "f64", "f64", "f16", "bf16"];
const WIDE_INTEGERS: &[&str] = &["i64", "i32", "u32", "u64"];

pub(super) struct Declared {
    pub shape: Shape,
    /// How many indices there are to work on: `N`, or `H` rows of `W`.
    pub count: Size,
    pub scalars: Vec<Scalar>,
    pub arrays: Vec<Array>,
    pub has_floats: bool,
    /// The width of floats.
    pub float: &'static str,
    math: &'static str,
    pub has_philox: bool,
    /// Whether numbers are mixed into `SUM`, which is stored at the end, so that none is dead.
    pub has_checksum: bool,
    /// Whether every array has elements of 16 bits or fewer, so that a thread may take eight.
    is_narrow: bool,
    /// Whether the threads of a block meet.
    pub cooperates: bool,
    pub has_dynamic_stack: bool,
    /// How many elements of the shared array each thread fills.
    pub tile_width: i64,
    pub atomic_word: &'static str,
    /// The one float that is added atomically, so that rounding is the same in any order. Without
    /// it, small counts are.
    pub atomic_addend: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Threads {
        is_flat: bool,
    },
    Grid {
        is_flat: bool,
        block: Option<[i64; 2]>,
    },
}

impl Shape {
    pub fn is_threads(self) -> bool {
        matches!(self, Shape::Threads { .. })
    }

    pub fn is_flat(self) -> bool {
        matches!(
            self,
            Shape::Threads { is_flat: true } | Shape::Grid { is_flat: true, .. }
        )
    }
}

#[derive(Clone)]
pub(super) struct Scalar {
    pub name: &'static str,
    pub element: &'static str,
    pub role: ScalarRole,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScalarRole {
    /// A small count.
    Size,
    /// Any number of its type.
    Any,
    Reduce(&'static str),
}

#[derive(Clone)]
pub(super) struct Array {
    pub name: String,
    pub element: &'static str,
    /// Empty for `T[]`, whose length is fitted to what each launch touches.
    pub extents: Vec<Size>,
    pub role: ArrayRole,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ArrayRole {
    Input,
    /// Each index has some elements to itself.
    Output {
        layout: Layout,
        is_read: bool,
    },
    /// A `T[][]`.
    Rows,
    /// Any thread updates any element, atomically.
    Counters,
    Private,
    Shared,
    Table,
}

/// Which elements of an output belong to an index.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Rows(i64),
    /// One element in each of this many planes.
    Planes(i64),
    Shifted(i64),
    Reversed,
    Transposed,
}

impl Array {
    pub fn kind(&self) -> Kind {
        kind_of(self.element)
    }

    pub fn element_size(&self) -> i64 {
        Element::named(self.element).map_or(0, Element::size) as i64
    }

    pub fn length(&self) -> Size {
        let product = self.extents.iter().cloned().reduce(|a, b| a.times(&b));
        product.unwrap_or_else(|| Size::Named(format!("{} LENGTH", self.name)))
    }

    /// Whether any thread may read any element at any time.
    pub fn is_free_to_read(&self) -> bool {
        matches!(
            self.role,
            ArrayRole::Input | ArrayRole::Private | ArrayRole::Table
        )
    }

    fn directive(&self) -> String {
        let extents: Vec<String> = self.extents.iter().map(Size::extent).collect();
        let typed = format!("{} {}[{}]", self.name, self.element, extents.join(","));
        match self.role {
            ArrayRole::Input => format!("param {typed} in"),
            ArrayRole::Rows => format!("param {typed}[] in"),
            ArrayRole::Output { is_read: false, .. } => format!("param {typed} out"),
            ArrayRole::Output { .. } | ArrayRole::Counters => format!("param {typed}"),
            ArrayRole::Private => format!("private {typed}"),
            ArrayRole::Shared => format!("shared {typed}"),
            ArrayRole::Table => format!("table {} {} 3 1 4 127 5 9 0 6", self.name, self.element),
        }
    }
}

pub(super) fn kind_of(element: &str) -> Kind {
    if FLOATS.contains(&element) {
        Kind::Float
    } else {
        Kind::Integer
    }
}

impl Declared {
    pub fn random(rng: &mut Rng) -> Declared {
        let is_flat = rng.u8(..3) > 0;
        let blocks: &[_] = if is_flat {
            &[[32, 1], [64, 1], [8, 1], [40, 1]]
        } else {
            &[[8, 4], [4, 3]]
        };
        let block = rng.bool().then(|| pick(rng, blocks));
        let shape = if rng.u8(..5) < 3 {
            Shape::Threads { is_flat }
        } else {
            Shape::Grid { is_flat, block }
        };
        let is_narrow = shape.is_threads() && rng.u8(..6) == 0;
        let mut declared = Declared {
            shape,
            is_narrow,
            count: if is_flat {
                Size::named("N")
            } else {
                Size::named("H").times(&Size::named("W"))
            },
            scalars: Vec::new(),
            arrays: Vec::new(),
            has_floats: rng.u8(..5) < 2,
            has_checksum: !is_narrow && rng.u8(..4) > 0,
            cooperates: !shape.is_threads() && rng.u8(..3) == 0,
            has_dynamic_stack: rng.u8(..25) == 0,
            tile_width: pick(rng, &[1, 1, 2, 4]),
            atomic_word: pick(
                rng,
                &[
                    "ATOMIC+",
                    "ATOMIC+",
                    "ATOMIC-MIN",
                    "ATOMIC-MAX",
                    "ATOMIC-XOR",
                ],
            ),
            atomic_addend: pick(rng, &[None, None, Some("0.1"), Some("-2049.0")]),
            float: pick(rng, &["f32", "f64"]),
            math: pick(rng, &["strict", "strict", "strict", "contract"]),
            has_philox: rng.u8(..8) == 0,
        };
        declared.add_scalars(rng);
        declared.add_inputs(rng);
        declared.add_outputs(rng);
        declared.add_scratch(rng);
        declared
    }

    pub fn directives(&self) -> Vec<String> {
        let scalars = self.scalars.iter().map(|scalar| match scalar.role {
            ScalarRole::Reduce(op) => {
                format!("param {} {} reduce {op}", scalar.name, scalar.element)
            }
            _ => format!("param {} {}", scalar.name, scalar.element),
        });
        let geometry = match self.shape {
            Shape::Threads { is_flat: true } => Some("threads N".into()),
            Shape::Threads { is_flat: false } => Some("threads W,H".into()),
            Shape::Grid { block, .. } => block.map(|[x, y]| format!("block {x},{y}")),
        };
        let all = (["kernel fuzz".into()].into_iter().chain(scalars))
            .chain(self.arrays.iter().map(Array::directive))
            .chain(geometry)
            .chain(self.has_dynamic_stack.then(|| "stack dynamic".into()))
            .chain([format!("allow {ALLOWED}")])
            .chain([
                format!("float {}", self.float),
                format!("math {}", self.math),
            ]);
        all.map(|directive| format!("\\! {directive}")).collect()
    }

    pub fn block_size(&self, axis: usize) -> Size {
        match self.shape {
            Shape::Grid {
                block: Some(block), ..
            } => Size::Number(block[axis]),
            _ => Size::named(["BDIM-X", "BDIM-Y"][axis]),
        }
    }

    fn add_scalars(&mut self, rng: &mut Rng) {
        let mut add = |name, element, role| {
            self.scalars.push(Scalar {
                name,
                element,
                role,
            })
        };
        let sizes: &[_] = if self.shape.is_flat() {
            &["P"]
        } else {
            &["P", "W", "H"]
        };
        for name in sizes {
            add(name, pick(rng, WIDE_INTEGERS), ScalarRole::Size);
        }
        add("E", "i64", ScalarRole::Any);
        add("Q", pick(rng, INTEGERS), ScalarRole::Any);
        if self.has_floats {
            add("A", pick(rng, FLOATS), ScalarRole::Any);
        }
        if rng.u8(..3) == 0 {
            let op = pick(rng, &["+", "+", "*", "min", "max", "and", "or", "xor"]);
            add("TOTAL", pick(rng, WIDE_INTEGERS), ScalarRole::Reduce(op));
        }
        if self.has_floats && rng.u8(..3) == 0 {
            let op = pick(rng, &["+", "min", "max"]);
            add("FTOTAL", pick(rng, &["f32", "f64"]), ScalarRole::Reduce(op));
        }
    }

    fn add_inputs(&mut self, rng: &mut Rng) {
        let [p, w, h] = ["P", "W", "H"].map(Size::named);
        let whole = if self.shape.is_flat() {
            vec![self.count.clone()]
        } else {
            vec![h.clone(), w.clone()]
        };
        let first = self.element(rng);
        self.add("X", first, whole.clone(), ArrayRole::Input);
        for name in ["Y", "Z"].into_iter().take(rng.usize(..3)) {
            let shapes = [
                whole.clone(),
                vec![],
                vec![],
                vec![self.count.plus(rng.i64(1..5))],
                vec![self.count.times(&Size::Number(pick(rng, &[2, 3, 4, 8])))],
                vec![Size::Number(pick(rng, &[8, 16, 12, 64]))],
                vec![self.count.clone(), p.clone()],
                if self.shape.is_flat() {
                    vec![p.clone()]
                } else {
                    vec![h.plus(2), w.plus(2)]
                },
            ];
            let element = if rng.bool() { first } else { self.element(rng) };
            self.add(name, element, pick(rng, &shapes), ArrayRole::Input);
        }
        if rng.u8(..12) == 0 {
            self.add("ROWS", self.element(rng), vec![], ArrayRole::Rows);
        }
    }

    fn add_outputs(&mut self, rng: &mut Rng) {
        use Layout::*;
        for name in ["OUT", "AUX"].into_iter().take(rng.usize(1..3)) {
            let crossed = if self.shape.is_flat() {
                Reversed
            } else {
                Transposed
            };
            let unusual = [
                Rows(2),
                Rows(3),
                Rows(4),
                Rows(4),
                Planes(2),
                Shifted(1),
                Shifted(4),
                Reversed,
                crossed,
            ];
            let layout = if rng.bool() {
                Rows(1)
            } else {
                pick(rng, &unusual)
            };
            let extent = match layout {
                Rows(each) | Planes(each) => self.count.times(&Size::Number(each)),
                Shifted(extra) => self.count.plus(extra),
                Reversed | Transposed => self.count.clone(),
            };
            let extents = if rng.u8(..5) == 0 {
                vec![]
            } else {
                vec![extent]
            };
            let role = ArrayRole::Output {
                layout,
                is_read: rng.bool(),
            };
            self.add(name, self.element(rng), extents, role);
        }
        if self.has_checksum {
            let role = ArrayRole::Output {
                layout: Rows(1),
                is_read: false,
            };
            self.add("CHECK", "i64", vec![self.count.clone()], role);
        }
        if rng.u8(..6) == 0 {
            let length = Size::Number(pick(rng, &[4, 10]));
            let element = match self.has_floats && rng.u8(..4) > 0 {
                true => pick(rng, &["f16", "f16", "bf16", "bf16", "f32", "f64"]),
                false => pick(rng, WIDE_INTEGERS),
            };
            self.add("BINS", element, vec![length], ArrayRole::Counters);
        }
    }

    fn add_scratch(&mut self, rng: &mut Rng) {
        for name in ["MINE", "SPARE"]
            .into_iter()
            .take(pick(rng, &[0, 0, 1, 1, 2]))
        {
            let shapes: [&[i64]; 6] = [&[1], &[3], &[4], &[8], &[2, 4], &[16]];
            let extents = pick(rng, &shapes)
                .iter()
                .copied()
                .map(Size::Number)
                .collect();
            self.add(name, self.element(rng), extents, ArrayRole::Private);
        }
        if rng.u8(..6) == 0 {
            self.add(
                "LOOKUP",
                pick(rng, INTEGERS),
                vec![Size::Number(8)],
                ArrayRole::Table,
            );
        }
        if self.cooperates {
            let length = match self.block_size(0).times(&self.block_size(1)) {
                Size::Number(threads) => Size::Number(threads),
                _ => Size::Number(LARGEST_BLOCK),
            };
            self.add(
                "TILE",
                self.element(rng),
                vec![length.times(&Size::Number(self.tile_width))],
                ArrayRole::Shared,
            );
        }
    }

    fn element(&self, rng: &mut Rng) -> &'static str {
        let choices = if self.has_floats && rng.u8(..3) > 0 {
            FLOATS
        } else {
            INTEGERS
        };
        let fits = |name: &&str| {
            !self.is_narrow || Element::named(name).is_some_and(|element| element.size() <= 2)
        };
        pick(
            rng,
            &choices.iter().copied().filter(fits).collect::<Vec<_>>(),
        )
    }

    fn add(&mut self, name: &str, element: &'static str, extents: Vec<Size>, role: ArrayRole) {
        self.arrays.push(Array {
            name: name.into(),
            element,
            extents,
            role,
        });
    }
}
