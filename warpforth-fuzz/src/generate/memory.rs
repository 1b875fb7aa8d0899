//! Loads and stores, in each of the ways that a program can spell them.

use super::Generator;
use super::declare::{Array, ArrayRole, Layout};
use super::kind::Kind;
use super::size::Size;

impl Generator {
    pub(super) fn load(&mut self, kind: Kind) -> Option<String> {
        let array = self.array_where(|g, array| array.kind() == kind && g.can_read(array))?;
        let name = &array.name;
        Some(match self.rng.u8(..20) {
            0..3 => {
                let (lanes, index) = self.vector_index(&array)?;
                let operators: Vec<&str> = (1..lanes).map(|_| self.operator(kind)).collect();
                format!("{name} {index} TH{lanes}@ {}", operators.join(" "))
            }
            3 | 4 => self.load_from_either(&array)?,
            7 | 8 => {
                let (lanes, index) = self.vector_index(&array)?;
                let loads = self
                    .shuffled(lanes)
                    .into_iter()
                    .map(|lane| format!("{name} {index} {lane} + TH@"));
                loads.reduce(|sum, load| format!("{sum} {load} {}", self.operator(kind)))?
            }
            5 if kind == Kind::Integer => {
                format!("{} {}@", self.address(&array), self.other_width(&array))
            }
            6 if array.is_free_to_read() => {
                let (number, length) = (self.wild_index(), array.length());
                let (test, other) = (self.or_slip("U<", &["<"]), self.expression(kind));
                format!("{number} DUP {length} {test} IF {name} SWAP TH@ ELSE DROP {other} THEN")
            }
            _ => self.access(&array, "@"),
        })
    }

    pub(super) fn store(&mut self) -> Option<()> {
        let array = self.array_where(Generator::can_write)?;
        let kind = array.kind();
        let line = match self.rng.u8(..10) {
            0 | 1 => {
                let (lanes, index) = self.vector_index(&array)?;
                let values: Vec<String> = (0..lanes).map(|_| self.expression(kind)).collect();
                format!("{} {} {index} TH{lanes}!", values.join(" "), array.name)
            }
            5 => {
                let (lanes, index) = self.vector_index(&array)?;
                self.store_each(&array, lanes, &index);
                return Some(());
            }
            2 if kind == Kind::Integer => {
                let store = store_word(&self.other_width(&array));
                format!("{} {} {store}", self.integer(), self.address(&array))
            }
            3 | 4 if self.can_read(&array) => {
                let (address, word) = (self.address(&array), access_word(array.element));
                let change = format!("{} {}", self.expression(kind), self.operator(kind));
                format!("{address} DUP {word}@ {change} SWAP {}", store_word(&word))
            }
            _ => format!("{} {}", self.expression(kind), self.access(&array, "!")),
        };
        self.line(line);
        Some(())
    }

    /// Stores neighbouring elements one by one, for the compiler to merge.
    pub(super) fn store_each(&mut self, array: &Array, lanes: i64, first: &str) {
        for lane in self.shuffled(lanes) {
            let cell = self.expression(array.kind());
            self.line(format!("{cell} {} {first} {lane} + TH!", array.name));
        }
    }

    /// Accesses neighbouring elements around one that may be either, which must keep them apart.
    pub(super) fn interleave(&mut self) -> Option<()> {
        let array = self.array_where(|g, array| g.can_read(array) && g.can_write(array))?;
        let ArrayRole::Output {
            layout: Layout::Rows(each @ (2 | 4)),
            ..
        } = array.role
        else {
            return None;
        };
        let (own, kind) = (self.scope.own.clone()?, array.kind());
        let either = format!("{} 1 AND", self.integer_leaf());
        let outer_are_loads = self.rng.bool();
        for (lane, is_outer) in [("0", true), (&either, false), ("1", true)] {
            let element = format!("{} {own} {each} * {lane} + TH", array.name);
            if is_outer == outer_are_loads {
                self.observe(kind, &format!("{element}@"));
            } else {
                let cell = self.expression(kind);
                self.line(format!("{cell} {element}!"));
            }
        }
        Some(())
    }

    /// Reads and writes some fields of the index's own record, and one of them under a branch.
    pub(super) fn update_record(&mut self) -> Option<()> {
        let layout = Layout::Rows(4);
        let role = ArrayRole::Output {
            layout,
            is_read: true,
        };
        let array = self.array_where(|g, array| array.role == role && g.can_write(array))?;
        let (own, kind) = (self.scope.own.clone()?, array.kind());
        let field = |lane: i64| format!("{} {own} 4 * {lane} + TH", array.name);
        for lane in [0, 1, self.rng.i64(0..4)] {
            let (source, operator) = (field(self.rng.i64(0..4)), self.operator(kind));
            self.line(format!("{0}@ {source}@ {operator} {0}!", field(lane)));
        }
        let (tested, changed) = (field(self.rng.i64(0..4)), field(self.rng.i64(0..4)));
        let is_negative = if kind == Kind::Float { "F0<" } else { "0<" };
        self.line(format!(
            "{tested}@ {is_negative} IF {tested}@ {changed}! THEN"
        ));
        Some(())
    }

    /// Names a row of a table, or one of two arrays, for the statements that follow.
    pub(super) fn name_array(&mut self) -> Option<()> {
        let first =
            self.array_where(|_, array| matches!(array.role, ArrayRole::Input | ArrayRole::Rows))?;
        let address = if first.role == ArrayRole::Rows {
            format!("{} {} TH@", first.name, self.index(&first.length()))
        } else {
            let second = self.array_where(|_, other| {
                other.role == first.role && other.element == first.element
            })?;
            format!(
                "{} IF {} ELSE {} THEN",
                self.condition(),
                first.name,
                second.name
            )
        };
        let name = self.fresh("array");
        self.line(format!("{address} {{ {name} -- }}"));
        let extents = vec![Size::Named(format!("{name} LENGTH"))];
        let array = Array {
            name,
            extents,
            role: ArrayRole::Input,
            ..first
        };
        let cell = self.access(&array, "@");
        self.observe(array.kind(), &cell);
        self.scope.arrays.push(array);
        Some(())
    }

    /// Forth that stores the cell on top of the stack in an output.
    pub(super) fn output(&mut self, kind: Kind) -> Option<String> {
        let array =
            self.array_where(|g, array| array.role != ArrayRole::Private && g.can_write(array))?;
        let conversion = match (kind, array.kind()) {
            (Kind::Integer, Kind::Float) => "S>F",
            (Kind::Float, Kind::Integer) => "F>S",
            _ => "",
        };
        Some(format!("{conversion} {}", self.access(&array, "!")))
    }

    pub(super) fn count_atomically(&mut self) -> Option<()> {
        let array = self.array_where(|_, array| array.role == ArrayRole::Counters)?;
        let (operand, word) = match (array.kind(), self.declared.atomic_addend) {
            (Kind::Integer, _) => (self.integer() + " 65535 AND", self.declared.atomic_word),
            (Kind::Float, None) => (self.integer() + " 3 AND S>F", "ATOMIC+"),
            (Kind::Float, Some(addend)) => (addend.into(), "ATOMIC+"),
        };
        let address = self.address(&array);
        self.line(format!("{operand} {address} {word} DROP"));
        Some(())
    }

    /// `FILL` or `MOVE`, on a few bytes of private memory.
    pub(super) fn move_bytes(&mut self) -> Option<()> {
        let is_scratch = |_: &Generator, array: &Array| {
            array.role == ArrayRole::Private && array.kind() == Kind::Integer
        };
        let (to, from) = (self.array_where(is_scratch)?, self.array_where(is_scratch)?);
        let count = self.index(&Size::Number(
            to.element_size().min(from.element_size()) + 1,
        ));
        let line = match self.rng.bool() {
            true => format!("{} {count} {} FILL", self.address(&to), self.integer()),
            false => format!("{} {} {count} MOVE", self.address(&from), self.address(&to)),
        };
        self.line(line);
        Some(())
    }

    /// Reads or writes through an address that has been kept in a variable.
    pub(super) fn access_indirectly(&mut self) -> Option<()> {
        let array = self.array_where(|_, array| array.is_free_to_read())?;
        let (first, second) = (self.address(&array), self.address(&array));
        let condition = self.condition();
        self.line(format!(
            "{first} POINTER !  {condition} IF {second} POINTER ! THEN"
        ));
        let word = access_word(array.element);
        if array.role == ArrayRole::Private && self.chance(50) {
            let cell = self.expression(array.kind());
            self.line(format!("POINTER @ {cell} SWAP {}", store_word(&word)));
        } else {
            self.observe(array.kind(), &format!("POINTER @ {word}@"));
        }
        Some(())
    }

    pub(super) fn array_where(
        &mut self,
        fits: impl Fn(&Generator, &Array) -> bool,
    ) -> Option<Array> {
        let fitting: Vec<&Array> = self
            .scope
            .arrays
            .iter()
            .filter(|array| fits(self, array))
            .collect();
        self.rng.choice(fitting).cloned()
    }

    /// A load or a store of one element, as `mark` is `@` or `!`.
    pub(super) fn access(&mut self, array: &Array, mark: &str) -> String {
        let name = &array.name;
        let is_visible = matches!(array.role, ArrayRole::Output { .. } | ArrayRole::Shared);
        match (self.rng.u8(..4), &array.extents[..]) {
            (3, _) if is_visible && array.element_size() >= 4 && self.chance(25) => {
                format!("{} ATOMIC{mark}", self.address(array))
            }
            (0, _) => {
                let word = access_word(array.element);
                let word = if mark == "!" {
                    store_word(&word)
                } else {
                    word + mark
                };
                format!("{} {word}", self.address(array))
            }
            (1 | 2, [rows, columns]) => {
                format!(
                    "{name} {} {} AT{mark}",
                    self.index(rows),
                    self.index(columns)
                )
            }
            _ => format!("{name} {} TH{mark}", self.element_index(array)),
        }
    }

    fn address(&mut self, array: &Array) -> String {
        let (name, index, size) = (&array.name, self.element_index(array), array.element_size());
        match self.rng.u8(..6) {
            0 => format!("{index} {size} * {name} +"),
            1 => format!("{name} {index} {} LSHIFT +", size.trailing_zeros()),
            2 => format!(
                "{name} {index} 1+ TH {} -",
                self.or_slip(size, &[1, size + 1])
            ),
            _ => format!("{name} {index} TH"),
        }
    }

    pub(super) fn element_index(&mut self, array: &Array) -> String {
        match array.role {
            ArrayRole::Output { layout, .. } => self.own_element(layout),
            ArrayRole::Shared => self.index(&self.readable_length(array)),
            _ if array.extents.is_empty() && self.chance(80) => self.affine(),
            _ => self.index(&array.length()),
        }
    }

    /// It has no slips, which would only be races.
    fn own_element(&mut self, layout: Layout) -> String {
        let slips = std::mem::take(&mut self.slips);
        let (own, count) = (
            self.scope.own.clone().unwrap_or_default(),
            self.declared.count.clone(),
        );
        let element = match layout {
            Layout::Rows(1) => own,
            Layout::Rows(each) => format!("{own} {each} * {} +", self.index(&Size::Number(each))),
            Layout::Planes(each) => {
                format!("{} {count} * {own} +", self.index(&Size::Number(each)))
            }
            Layout::Shifted(extra) => format!("{own} {extra} +"),
            Layout::Reversed => format!("{count} 1- {own} -"),
            Layout::Transposed => format!("{own} W MOD H * {own} W / +"),
        };
        self.slips = slips;
        element
    }

    fn shuffled(&mut self, lanes: i64) -> Vec<i64> {
        let mut order: Vec<i64> = (0..lanes).collect();
        self.rng.shuffle(&mut order);
        order
    }

    /// A number of lanes, and an index that is a multiple of it.
    fn vector_index(&mut self, array: &Array) -> Option<(i64, String)> {
        let lanes = self.pick(&[2, 4, 4, 8]).min(16 / array.element_size());
        let group = match array.role {
            ArrayRole::Output {
                layout: Layout::Rows(each),
                ..
            } if each == lanes => self.scope.own.clone()?,
            ArrayRole::Input if array.extents.is_empty() => self.affine(),
            ArrayRole::Input | ArrayRole::Private | ArrayRole::Shared => {
                self.index(&self.readable_length(array).over(lanes)?)
            }
            _ => return None,
        };
        let scale = if array.role == ArrayRole::Input {
            self.or_slip(lanes, &[1])
        } else {
            lanes
        };
        Some((lanes, format!("{group} {scale} *")))
    }

    /// A load through an address that depends on the path taken.
    fn load_from_either(&mut self, first: &Array) -> Option<String> {
        let second =
            self.array_where(|g, other| other.element == first.element && g.can_read(other))?;
        let condition = self.condition();
        let is_input = |array: &Array| array.role == ArrayRole::Input;
        if is_input(first) && is_input(&second) && self.chance(50) {
            let (number, a, b) = (self.wild_index(), &first.name, &second.name);
            let clamp = format!("OVER LENGTH {} MIN 0 MAX", self.or_slip("1-", &[""]));
            return Some(format!(
                "{condition} IF {a} ELSE {b} THEN {number} {clamp} TH@"
            ));
        }
        let (a, b, word) = (
            self.address(first),
            self.address(&second),
            access_word(first.element),
        );
        Some(format!("{condition} IF {a} ELSE {b} THEN {word}@"))
    }

    /// The start of an integer access word that is no wider than an element, unless it is a slip.
    fn other_width(&mut self, array: &Array) -> String {
        let size = self.pick(&[1, 2, 4]).min(array.element_size());
        let size = if array.role == ArrayRole::Input {
            self.or_slip(size, &[4])
        } else {
            size
        };
        format!("{}{}", self.pick(&["I", "U"]), 8 * size)
    }

    /// The shared array may be longer than the part that a block fills.
    fn readable_length(&self, array: &Array) -> Size {
        match array.role {
            ArrayRole::Shared => self
                .block_threads()
                .times(&Size::Number(self.declared.tile_width)),
            _ => array.length(),
        }
    }

    pub(super) fn can_read(&self, array: &Array) -> bool {
        match array.role {
            ArrayRole::Output { is_read, .. } => is_read && self.scope.own.is_some(),
            ArrayRole::Shared => self.scope.can_read_tile,
            ArrayRole::Counters | ArrayRole::Rows => false,
            ArrayRole::Input | ArrayRole::Private | ArrayRole::Table => true,
        }
    }

    pub(super) fn can_write(&self, array: &Array) -> bool {
        match array.role {
            ArrayRole::Output { .. } => self.scope.own.is_some() && array.name != "CHECK",
            role => role == ArrayRole::Private,
        }
    }
}

/// What stands before the `@` of the word that loads an element.
pub(super) fn access_word(element: &str) -> String {
    match element {
        "i64" | "u64" => String::new(),
        "f64" => "F".into(),
        "f16" => "HF".into(),
        "bf16" => "BF".into(),
        _ => element.to_uppercase(),
    }
}

/// The word that stores what the one with this before its `@` loads. No store is unsigned.
fn store_word(access_word: &str) -> String {
    access_word.replace('U', "I") + "!"
}
