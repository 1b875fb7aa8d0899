//! Loops of every kind.

use super::declare::{Array, ArrayRole};
use super::kind::Kind;
use super::memory::access_word;
use super::scope::loop_index;
use super::size::Size;
use super::{Generator, Table};
use crate::numbers::edge_integer;

const DEEPEST: usize = 3;

const LOOP: &Table = &[
    (10, Generator::count_up),
    (4, Generator::count_down),
    (3, Generator::count_between),
    (4, Generator::count_at_edge),
    (2, Generator::count_in_tiles),
    (4, Generator::count_alongside),
    (3, Generator::count_to_edge),
    (3, Generator::accumulate_in_memory),
    (5, Generator::loop_while),
    (2, Generator::loop_until),
    (2, Generator::search),
    (3, Generator::bisect),
    (2, Generator::walk),
    (1, Generator::ping_pong),
    (1, Generator::pile_up),
];

impl Generator {
    pub(super) fn any_loop(&mut self) -> Option<()> {
        self.room()
            .filter(|()| self.scope.loops < DEEPEST && !self.is_straight)?;
        self.choose(LOOP);
        Some(())
    }

    /// Writes a `DO` loop, whose index `inside` gets as a [`loop_index`].
    pub(super) fn counted(
        &mut self,
        opening: &str,
        step: &str,
        inside: impl FnOnce(&mut Generator, &str),
    ) {
        self.line(opening);
        self.indented(|g| {
            let index = loop_index(g.scope.counted_loops.len());
            g.scope.counted_loops.push(g.scope.held.len());
            g.scope.loops += 1;
            g.scope.can_leave = true;
            inside(g, &index);
        });
        self.line(if step == "1" {
            "LOOP".into()
        } else {
            format!("{step} +LOOP")
        });
    }

    /// The body of a loop in which an index is below a size.
    fn body_over(&mut self, index: &str, size: &Size) {
        self.scope.know(index, size);
        if self.chance(60) {
            self.use_index(index, size);
        }
        let (stride, offset) = (self.pick(&[1, 1, 2, 3]), self.affine());
        self.read_open_array(&format!("{index} {stride} * {offset} +"));
        // Some passes take only loops that are short and straight.
        if self.chance(70) {
            self.statements(3);
        }
    }

    /// Reads a `T[]`, if there is one: a launch fits its length to what is read.
    fn read_open_array(&mut self, index: &str) {
        let is_open = |_: &Generator, array: &Array| {
            array.role == ArrayRole::Input && array.extents.is_empty()
        };
        if let Some(array) = self.array_where(is_open) {
            let cell = format!("{} {} TH@", array.name, self.scope.spell(index));
            self.observe(array.kind(), &cell);
        }
    }

    /// How often a loop runs. Inner loops are kept short.
    fn trips(&mut self) -> Size {
        match (self.rng.u8(..5), self.some_length()) {
            (2, _) => {
                let (name, cell) = (self.fresh("trips"), self.integer());
                let bound = self.pick(&[
                    "7 AND",
                    "9 MOD ABS",
                    "6 MIN 0 MAX",
                    "DUP 9 U> IF 3 AND THEN",
                ]);
                self.line(format!("{cell} {bound} {{ {name} -- }}"));
                Size::Named(name)
            }
            (0, _) => Size::Number(self.pick(&[1, 2, 3, 4, 5, 8, 17])),
            (1, _) => Size::named("P"),
            (_, Size::Number(length)) if length <= 16 => Size::Number(length),
            (_, length) if self.scope.loops == 0 => length,
            _ => Size::Number(3),
        }
    }

    fn positive_step(&mut self) -> String {
        self.pick(&[
            "1",
            "1",
            "1",
            "1",
            "2",
            "3",
            "4",
            "P 1+",
            "I 1 AND 1+",
            "E 1 MAX",
        ])
        .into()
    }

    fn count_up(&mut self) -> Option<()> {
        let size = self.trips();
        let step = self.positive_step();
        let (start, margin) = self.pick(&[(0, 0), (0, 0), (0, 0), (1, 0), (0, 1), (1, 1)]);
        let limit = size.plus(self.or_slip(-margin, &[1 - margin]));
        let word = match limit {
            Size::Number(limit) if start < limit && step == "1" => {
                self.pick(&["DO", "DO", "UNROLLED DO"])
            }
            _ if start + margin == 0 => self.pick(&["?DO", "+DO"]),
            _ => "+DO",
        };
        self.counted(&format!("{limit} {start} {word}"), &step, |g, index| {
            let shift = g.pick(&[0, -start, margin]);
            g.body_over(&format!("{index} {shift} +").replace(" 0 +", ""), &size);
        });
        Some(())
    }

    /// A negative step ends the loop after its limit, not before it.
    fn count_down(&mut self) -> Option<()> {
        let size = self.trips();
        let step = self.pick(&["-1", "-1", "-2", "-3", "-1 P -"]);
        let (limit, less) = (self.or_slip(0, &[-1]), self.or_slip("1-", &[""]));
        self.line(format!("{size} IF"));
        self.counted(&format!("{limit} {size} {less} DO"), step, |g, index| {
            g.body_over(index, &size)
        });
        self.line("THEN");
        Some(())
    }

    fn count_between(&mut self) -> Option<()> {
        let size = self.trips();
        let (limit, start) = (self.index(&size), self.index(&size));
        let (opening, step) = match self.rng.u8(..3) {
            0 => (format!("{size} {start} +DO"), self.positive_step()),
            1 => (format!("{limit} 1+ 0 DO"), self.positive_step()),
            _ => {
                let sign = self.fresh("step");
                self.line(format!(
                    "{limit} {start} 2DUP > IF 1 ELSE -1 THEN {{ {sign} -- }}"
                ));
                ("DO".into(), sign)
            }
        };
        self.counted(&opening, &step, |g, index| g.body_over(index, &size));
        Some(())
    }

    /// A few trips at the end of some type's range, or huge strides across it.
    fn count_at_edge(&mut self) -> Option<()> {
        let edge = edge_integer(&mut self.rng).to_string();
        let start = self.pick(&[&edge, &edge, "E", "Q"]);
        let stride: i64 = self.pick(&[
            1,
            1,
            1,
            2,
            3,
            1 << 29,
            1 << 30,
            (1 << 31) - 1,
            1 << 32,
            1 << 61,
        ]);
        let step = stride * self.pick(&[1, 1, -1]);
        let span = step.wrapping_mul(self.rng.i64(1..4)) + self.pick(&[0, 0, step.signum()]);
        let word = self.pick(&["DO", "?DO", "+DO"]);
        self.counted(
            &format!("{start} {span} + {start} {word}"),
            &step.to_string(),
            |g, index| {
                let use_of_index = format!("I {}", g.step(Kind::Integer));
                g.observe(Kind::Integer, &use_of_index);
                g.body_over(&format!("{index} {start} - {step} /"), &Size::Number(5));
            },
        );
        Some(())
    }

    /// A counted loop that carries a second index, which grows or flips on each trip.
    fn count_alongside(&mut self) -> Option<()> {
        let (trips, carried) = (self.trips(), self.fresh("k"));
        let (change, size) = match self.rng.u8(..5) {
            0 => (self.pick(&["1 XOR", "1 SWAP -"]), Size::Number(2)),
            1 => ("I E XOR 1 AND IF 1+ THEN", trips.clone()),
            2 => ("P +", trips.times(&Size::named("P"))),
            3 => ("2 +", trips.times(&Size::Number(2))),
            _ => ("1+", trips.clone()),
        };
        let start = self.or_slip(0, &[1, -1]);
        self.line(format!("{start} {{ {carried} -- }}"));

        self.counted(&format!("{trips} 0 ?DO"), "1", |g, _| {
            // By itself, it alone decides whether an array is long enough.
            match g.rng.bool() {
                true => g.read_open_array(&carried),
                false => g.body_over(&carried, &size),
            }
            g.line(format!("{carried} {change} TO {carried}"));
        });
        Some(())
    }

    /// As `count_at_edge`, with trips that the compiler cannot count.
    fn count_to_edge(&mut self) -> Option<()> {
        let limit = self.pick(&[i32::MAX.into(), u32::MAX.into(), i64::MAX]) - self.rng.i64(0..3);
        let step = self.pick(&["1", "2", "3", "P 1+"]);
        self.counted(&format!("{limit} DUP P - +DO"), step, |g, index| {
            g.observe(Kind::Integer, "I");
            g.body_over(&format!("{limit} {index} - 1-"), &Size::named("P"));
        });
        Some(())
    }

    /// Stores an element, and then reads and rewrites it, or one that may be it, on every trip.
    fn accumulate_in_memory(&mut self) -> Option<()> {
        let array = self.array_where(|g, array| g.can_read(array) && g.can_write(array))?;
        let (kind, place, trips) = (array.kind(), self.fresh("place"), self.trips());
        let (index, first) = (self.element_index(&array), self.expression(kind));
        self.line(format!("{index} {{ {place} -- }}"));
        let element = format!("{} {place} TH", array.name);
        self.line(format!("{first} {element}!"));
        self.counted(&format!("{trips} 0 ?DO"), "1", |g, index| {
            g.scope.know(index, &trips);
            let target = if g.chance(60) {
                format!("{element}!")
            } else {
                g.access(&array, "!")
            };
            let change = format!("{} {}", g.expression(kind), g.operator(kind));
            g.line(format!("{element}@ {change} {target}"));
        });
        self.observe(kind, &format!("{element}@"));
        Some(())
    }

    fn count_in_tiles(&mut self) -> Option<()> {
        (self.scope.loops + 1 < DEEPEST).then_some(())?;
        let (size, tile) = (self.trips(), self.pick(&["2", "4"]));
        self.counted(&format!("{size} 0 ?DO"), tile, |g, outer| {
            let rest = g.or_slip(format!("{size} I - MIN"), &[String::new()]);
            g.counted(&format!("{tile} {rest} 0 DO"), "1", |g, inner| {
                g.body_over(&format!("{outer} {inner} +"), &size);
            });
        });
        Some(())
    }

    fn loop_while(&mut self) -> Option<()> {
        let (size, counter) = (self.trips(), self.fresh("k"));
        let (start, test, change) = match self.rng.u8(..5) {
            0 => (format!("{size} 1-"), "0 >=".into(), "1-"),
            1 => (format!("{size} 2/"), "0>".into(), "2/"),
            2 => ("1".into(), format!("{size} <"), "2*"),
            3 => ("0".into(), format!("{size} <>"), "1+"),
            _ => (
                "0".into(),
                format!("{size} {}", self.or_slip("<", &["<="])),
                self.pick(&["1+", "3 +"]),
            ),
        };
        self.line(format!("{start} {{ {counter} -- }}"));
        self.line(format!("BEGIN {counter} {test} WHILE"));
        self.uncounted(|g| {
            // A slip moves the counter on before it is used.
            let is_early = g.chance(g.slips);
            let advance = format!("{counter} {change} TO {counter}");
            if is_early {
                g.line(&advance);
            }
            g.body_over(&counter, &size);
            if !is_early {
                g.line(&advance);
            }
        });
        self.line("REPEAT");
        self.scope.name(&counter, Kind::Integer, false);
        Some(())
    }

    fn loop_until(&mut self) -> Option<()> {
        let (size, counter) = (self.trips(), self.fresh("k"));
        let condition = self.condition();
        self.line(format!("{condition} IF 0 {{ {counter} -- }} BEGIN"));
        let done = format!("{counter} {size} {}", self.or_slip(">=", &[">"]));
        let mut closing = format!("{done} UNTIL");
        self.uncounted(|g| {
            g.scoped(|g| g.body_over(&counter, &size));
            g.line(format!("1 +TO {counter}"));
            if g.chance(30) && g.escape_if(&done).is_some() {
                closing = "AGAIN".into();
            }
        });
        self.line(closing + " THEN");
        Some(())
    }

    /// A loop with two or three ways out, each of which goes on differently.
    fn search(&mut self) -> Option<()> {
        let (size, counter) = (self.trips(), self.fresh("k"));
        let extra_exits = self.rng.u8(1..3);
        self.line(format!("0 {{ {counter} -- }}"));
        self.line(format!("BEGIN {counter} {size} < WHILE"));
        for _ in 0..extra_exits {
            self.uncounted(|g| {
                g.scope.know(&counter, &size);
                let condition = g.condition();
                g.line(format!("{condition} WHILE"));
            });
        }
        self.uncounted(|g| g.body_over(&counter, &size));
        self.line(format!("1 +TO {counter} REPEAT"));
        for _ in 0..extra_exits {
            self.indented(|g| g.body_over(&counter, &size));
            if self.chance(50) {
                self.line("ELSE");
                self.block();
            }
            self.line("THEN");
        }
        self.scope.name(&counter, Kind::Integer, false);
        Some(())
    }

    /// Two ends that close in on each other, as in a binary search.
    fn bisect(&mut self) -> Option<()> {
        let size = self.some_length();
        let [low, high, middle] = ["low", "high", "middle"].map(|stem| self.fresh(stem));
        let (last, test, lowered) = self.pick(&[("", "<", ""), ("1-", "<=", "1-")]);
        let (first, last) = (self.or_slip(0, &[-1, -2]), self.or_slip(last, &["", "1+"]));
        self.line(format!("{first} {size} {last} {{ {low} {high} -- }}"));
        self.line(format!("BEGIN {low} {high} {test} WHILE"));
        self.uncounted(|g| {
            let between = g.pick(&["+ 2/", "OVER - 2/ +", "DROP"]);
            g.line(format!("{low} {high} {between} {{ {middle} -- }}"));
            g.use_index(&middle, &size);
            g.read_open_array(&middle);
            let (raised, side) = (
                g.or_slip("1+", &["2 +", "5 +"]),
                g.pick(&["1 AND", "P <", "E >"]),
            );
            g.line(format!("{middle} {side} IF {middle} {raised} TO {low}"));
            let lowered = g.or_slip(lowered, &["2 -", "5 -"]);
            g.line(format!("ELSE {middle} {lowered} TO {high} THEN"));
        });
        self.line("REPEAT");
        self.read_open_array(&low);
        self.scope.name(&low, Kind::Integer, false);
        self.scope.name(&high, Kind::Integer, false);
        Some(())
    }

    /// Moves an address along an array.
    fn walk(&mut self) -> Option<()> {
        let array = self
            .array_where(|_, array| matches!(array.role, ArrayRole::Input | ArrayRole::Private))?;
        let (name, size, load) = (
            &array.name,
            array.element_size(),
            access_word(array.element) + "@",
        );
        let length = format!("{} {} 9 MIN", array.length(), self.or_slip("", &["1+"]));
        let (opening, closing) = match self.rng.u8(..3) {
            0 if array.role == ArrayRole::Input => (
                format!("{name} {length} TH {name} ?DO I"),
                format!("{size} +LOOP"),
            ),
            1 => (
                format!("{name} {length} TH {name} BEGIN 2DUP U> WHILE DUP"),
                "1 TH REPEAT 2DROP".into(),
            ),
            _ => (
                format!("{name} {length} 0 ?DO DUP"),
                format!("{size} + LOOP DROP"),
            ),
        };
        self.line(opening);
        self.line(format!("{load} {} {closing}", array.kind().mixer()));
        Some(())
    }

    /// Two arrays that change places on every trip.
    fn ping_pong(&mut self) -> Option<()> {
        let first = self
            .array_where(|_, array| matches!(array.role, ArrayRole::Input | ArrayRole::Private))?;
        let second = self
            .array_where(|_, other| other.role == first.role && other.element == first.element)?;
        let (trips, less) = (self.pick(&["3", "P"]), self.or_slip("1-", &[""]));
        self.line(format!("{} {} {trips} 0 ?DO", first.name, second.name));
        self.line(format!("OVER DUP LENGTH {less} I MIN TH@"));
        if first.role == ArrayRole::Private {
            self.line("2DUP SWAP DUP LENGTH 1- I 1+ MIN TH!");
        }
        self.line(format!("{} SWAP LOOP 2DROP", first.kind().mixer()));
        Some(())
    }

    /// A loop that leaves a cell on each trip, and so has to be unrolled.
    fn pile_up(&mut self) -> Option<()> {
        let (kind, trips) = (self.any_kind(), self.rng.i64(2..5));
        self.counted(&format!("{trips} 0 DO"), "1", |g, index| {
            g.scope.know(index, &Size::Number(trips));
            let cell = g.expression(kind);
            g.line(cell);
        });
        let operator = self.operator(kind);
        self.observe(kind, &format!("{trips} 1 DO {operator} LOOP"));
        Some(())
    }

    /// The inside of a `BEGIN` loop.
    fn uncounted(&mut self, inside: impl FnOnce(&mut Generator)) {
        self.indented(|g| {
            g.scope.loops += 1;
            inside(g);
        });
    }
}
