//! Lines of Forth that leave the stack as deep as they found it.

use super::declare::{ArrayRole, ScalarRole, kind_of};
use super::kind::Kind;
use super::scope::Name;
use super::size::Size;
use super::{Generator, Table};

const DEEPEST: usize = 4;

const STATEMENT: &Table = &[
    (4, Generator::store_anything),
    (10, Generator::store),
    (12, Generator::interleave),
    (12, Generator::update_record),
    (2, Generator::compare_twice),
    (8, Generator::local),
    (8, Generator::assign),
    (20, Generator::change_held),
    (5, Generator::hold),
    (6, Generator::branch),
    (5, Generator::guard),
    (1, Generator::select_case),
    (12, Generator::any_loop),
    (3, Generator::escape),
    (6, Generator::reduce),
    (4, Generator::count_atomically),
    (3, Generator::update_variable),
    (1, Generator::move_bytes),
    (1, Generator::access_indirectly),
    (1, Generator::assertion),
    (1, Generator::roll),
    (2, Generator::name_array),
    (3, Generator::store_inexact),
    (10, Generator::pile_up_dynamically),
];

impl Generator {
    /// At least one statement, and then whatever keeps the locals that they made alive.
    pub(super) fn statements(&mut self, most: u32) {
        let older_names = self.scope.names.len();
        for written in 0..self.rng.u32(1..=most) {
            if written == 0 || self.budget > 0 {
                self.choose(STATEMENT);
            }
        }
        let newer_names = self.scope.names[older_names..].to_vec();
        for name in newer_names {
            if self.chance(70) {
                self.observe(name.kind, &name.text);
            }
        }
    }

    pub(super) fn block(&mut self) {
        self.indented(|g| g.statements(3));
    }

    /// Makes a cell count towards the kernel's results.
    pub(super) fn observe(&mut self, kind: Kind, cell: &str) {
        let sink = match self.declared.has_checksum {
            true => kind.mixer().into(),
            false => self.output(kind).unwrap_or("DROP".into()),
        };
        self.line(format!("{cell} {sink}"));
    }

    pub(super) fn store_result(&mut self) {
        let kind = self.any_kind();
        let cell = self.expression(kind);
        match self.output(kind) {
            Some(store) => self.line(format!("{cell} {store}")),
            None => self.observe(kind, &cell),
        }
    }

    /// Observes some of what the thread's variables and private arrays hold.
    pub(super) fn observe_state(&mut self) {
        if !self.declared.has_checksum {
            return;
        }
        for name in self
            .scope
            .names
            .clone()
            .iter()
            .filter(|name| name.is_assignable)
        {
            self.observe(name.kind, &name.text);
        }
        for array in self.declared.arrays.clone() {
            if array.role == ArrayRole::Private {
                let cell = format!("{} 0 DO {} I TH@", array.length(), array.name);
                self.observe(array.kind(), &cell);
                self.line("LOOP");
            }
        }
    }

    /// Whether there is room for another control structure.
    pub(super) fn room(&self) -> Option<()> {
        (self.indent < DEEPEST && self.budget > 0).then_some(())
    }

    /// Leaves the loop or the word if a condition holds.
    pub(super) fn escape_if(&mut self, condition: &str) -> Option<()> {
        (!self.is_straight).then_some(())?;
        let held = self.scope.held.clone();
        let leaves = self.scope.can_leave && (self.scope.exit.is_none() || self.chance(60));
        let (kept, results, word) = match self.scope.counted_loops.last() {
            Some(&kept) if leaves => (kept, Vec::new(), "LEAVE".into()),
            _ => {
                let unloops = "UNLOOP ".repeat(self.scope.counted_loops.len());
                (0, self.scope.exit.clone()?.results, unloops + "EXIT")
            }
        };
        self.line(format!("{condition} IF"));
        self.indented(|g| {
            for &kind in held[kept..].iter().rev() {
                g.observe(kind, "");
            }
            if let Some(own) = g
                .scope
                .own
                .clone()
                .filter(|_| g.declared.has_checksum && !leaves)
            {
                g.line(format!("SUM CHECK {own} TH!"));
            }
            let results: Vec<String> = results.iter().map(|&kind| g.expression(kind)).collect();
            g.line(format!("{} {word}", results.join(" ")));
        });
        self.line("THEN");
        Some(())
    }

    fn store_anything(&mut self) -> Option<()> {
        self.store_result();
        Some(())
    }

    /// Stores a float that is known only to within some ulps, where nothing reads it again.
    fn store_inexact(&mut self) -> Option<()> {
        let array = self.array_where(|g, array| {
            array.kind() == Kind::Float && g.can_write(array) && !g.can_read(array)
        })?;
        let line = format!("{} {}", self.inexact(), self.access(&array, "!"));
        self.line(line);
        Some(())
    }

    fn local(&mut self) -> Option<()> {
        let (kind, name) = (self.any_kind(), self.fresh("v"));
        if self.chance(30) {
            let size = self.some_length();
            let index = self.index(&size);
            self.line(format!("{index} {{ {name} -- }}"));
            self.scope.know(name, &size);
            return Some(());
        }
        let cell = self.expression(kind);
        self.line(format!("{cell} {{ {name} -- }}"));
        self.scope.name(&name, kind, true);
        Some(())
    }

    fn assign(&mut self) -> Option<()> {
        let assignable: Vec<&Name> = self
            .scope
            .names
            .iter()
            .filter(|name| name.is_assignable)
            .collect();
        let Name { text, kind, .. } = self.rng.choice(assignable)?.clone();
        let line = match self.rng.u8(..4) {
            0 if kind == Kind::Integer => format!("{} +TO {text}", self.integer()),
            0 | 1 => format!("{text} {} TO {text}", self.step(kind)),
            2 => format!(
                "{text} {} {} TO {text}",
                self.expression(kind),
                self.operator(kind)
            ),
            _ => format!("{} TO {text}", self.expression(kind)),
        };
        self.line(line);
        Some(())
    }

    /// Keeps cells on the stack across statements, so that branches and loops carry them.
    fn hold(&mut self) -> Option<()> {
        self.room()?;
        let kinds = vec![self.any_kind(); self.rng.usize(1..4)];
        let cells: Vec<String> = kinds.iter().map(|&kind| self.expression(kind)).collect();
        self.line(cells.join(" "));
        self.scoped(|g| {
            g.scope.held.extend(&kinds);
            g.any_loop();
            g.statements(2);
        });
        kinds.iter().for_each(|&kind| self.observe(kind, ""));
        Some(())
    }

    fn change_held(&mut self) -> Option<()> {
        let &kind = self.scope.held.last()?;
        let alike = self
            .scope
            .held
            .iter()
            .rev()
            .take_while(|&&other| other == kind)
            .count();
        let line = match self.rng.usize(..2 + alike.min(3)) {
            0 | 1 => format!("{} {}", self.expression(kind), self.operator(kind)),
            2 => self.step(kind),
            3 => format!(
                "{} {}",
                self.pick(&["SWAP OVER", "TUCK", "OVER"]),
                self.operator(kind)
            ),
            _ => self.pick(&["ROT", "-ROT", "SWAP"]).into(),
        };
        self.line(line);
        Some(())
    }

    fn branch(&mut self) -> Option<()> {
        self.room()?;
        let condition = self.condition();
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            self.line(format!("{condition} IF"));
            self.block();
            if self.chance(50) {
                self.line("ELSE");
                self.block();
            }
            self.line("THEN");
        }
        Some(())
    }

    /// Tests that a number is in range, and then indexes with it.
    fn guard(&mut self) -> Option<()> {
        self.room()?;
        let (name, size, number) = (self.fresh("t"), self.some_length(), self.wild_index());
        self.line(format!("{number} {{ {name} -- }}"));
        let index = format!(
            "{name} {}",
            self.pick(&["", "", "", "1+", "1-", "2*", "P +"])
        );
        let inside = self.is_inside(&index, &size);
        if self.chance(30) && self.escape_if(&format!("{inside} 0=")).is_some() {
            self.scope.know(index, &size);
            return Some(());
        }
        let (opening, closing) = match self.rng.u8(..4) {
            0 => (
                format!("{inside} 0= IF {} DROP ELSE", self.integer_leaf()),
                "THEN",
            ),
            1 => (
                format!(
                    "{index} 0 >= IF {index} {size} {} IF",
                    self.or_slip("<", &["<="])
                ),
                "THEN THEN",
            ),
            _ => (format!("{inside} IF"), "THEN"),
        };
        self.line(opening);
        self.indented(|g| {
            g.scope.know(&index, &size);
            g.use_index(&index, &size);
            g.statements(2);
        });
        self.line(closing);
        if self.chance(self.slips) {
            self.use_index(&index, &size);
        }
        Some(())
    }

    /// Compares two numbers again, a step apart: the first test settles the second unless one wraps.
    fn compare_twice(&mut self) -> Option<()> {
        self.room()?;
        let [x, y] = self.pick(&[["E", "Q"], ["Q", "E"], ["E", "P"], ["P", "E"]]);
        let mut test = || {
            let step = self.pick(&["", "1+", "1-", "2 +", "2 -"]);
            format!("{x} {step} {y} {}", self.pick(&["<", "<=", ">", ">="]))
        };
        let (outer, inner) = (test(), test());
        self.line(format!("{outer} IF"));
        self.indented(|g| g.observe(Kind::Integer, &inner));
        self.line("THEN");
        Some(())
    }

    /// Reads an array of this length, if there is one.
    pub(super) fn use_index(&mut self, index: &str, length: &Size) {
        let found =
            self.array_where(|_, array| array.is_free_to_read() && array.length() == *length);
        if let Some(array) = found {
            self.observe(
                array.kind(),
                &format!("{} {} TH@", array.name, self.scope.spell(index)),
            );
        }
    }

    fn select_case(&mut self) -> Option<()> {
        self.room()?;
        let selector = self.wild_index();
        self.line(format!("{selector} CASE"));
        for _ in 0..self.rng.u8(1..4) {
            let label = self.small();
            self.line(format!("{label} OF"));
            self.block();
            self.line("ENDOF");
        }
        self.observe(Kind::Integer, "DUP");
        self.line("ENDCASE");
        Some(())
    }

    fn escape(&mut self) -> Option<()> {
        let condition = self.condition();
        self.escape_if(&condition)
    }

    fn reduce(&mut self) -> Option<()> {
        let reductions = self
            .declared
            .scalars
            .iter()
            .filter_map(|scalar| match scalar.role {
                ScalarRole::Reduce(op) => Some((scalar.name, scalar.element, op)),
                _ => None,
            });
        let (name, element, op) = self.rng.choice(reductions.collect::<Vec<_>>())?;
        let (cell, word) = (self.expression(kind_of(element)), op.to_uppercase());
        self.line(match (element, op) {
            ("f32" | "f64", "+") => format!("{cell} F>S 15 AND S>F +TO {name}"),
            ("f32" | "f64", _) => format!("{cell} {name} F{word}NUM TO {name}"),
            ("i64" | "u64", "+") => format!("{cell} +TO {name}"),
            ("i64" | "u64", _) => format!("{cell} {name} {word} TO {name}"),
            ("i32", _) => format!("{cell} {name} {word} 32 LSHIFT 32 ARSHIFT TO {name}"),
            _ => format!("{cell} {name} {word} 4294967295 AND TO {name}"),
        });
        Some(())
    }

    fn update_variable(&mut self) -> Option<()> {
        self.scope.names.iter().find(|name| name.text == "VAR @")?;
        let line = format!("{} VAR {}", self.integer(), self.pick(&["!", "+!"]));
        self.line(line);
        Some(())
    }

    /// Whether this is the body, where no caller's address lies on the stack to lose its array.
    fn in_body(&self) -> Option<()> {
        self.scope
            .exit
            .as_ref()
            .filter(|exit| exit.results.is_empty())
            .map(drop)
    }

    fn pile_up_dynamically(&mut self) -> Option<()> {
        self.in_body()
            .filter(|()| self.declared.has_dynamic_stack)?;
        let (count, cell) = (self.fresh("count"), self.integer());
        self.line(format!("{cell} 7 AND {{ {count} -- }}"));
        let (first, step) = (self.integer(), self.step(Kind::Integer));
        self.line(format!(
            "{first} 0 BEGIN DUP {count} < WHILE OVER {step} SWAP 1+ REPEAT DROP"
        ));
        self.observe(Kind::Integer, &format!("{count} 0 ?DO 3 * - LOOP"));
        Some(())
    }

    fn roll(&mut self) -> Option<()> {
        self.in_body()?;
        let cells = [(); 4].map(|()| self.integer()).join(" ");
        self.observe(Kind::Integer, &format!("{cells} 3 MOD ABS ROLL - *"));
        Some(())
    }

    fn assertion(&mut self) -> Option<()> {
        let size = self.some_length();
        let index = self.index(&size);
        self.line(format!("{index} {size} U< ASSERT"));
        Some(())
    }
}
