//! Writes random kernels that are well formed, and that mostly stay in bounds and do not race.
//!
//! Each construct is one entry of a weighted table. A program mutes a random part of every
//! table, so that it dwells on the rest: features meet far more often that way than in an even mix.

mod arguments;
mod declare;
mod expression;
mod index;
mod kind;
mod loops;
mod memory;
mod program;
mod ptx;
mod scope;
mod size;
mod statement;
mod team;
mod template;
mod words;

use fastrand::Rng;

pub(crate) use self::arguments::random_arguments;
use self::declare::Declared;
use self::kind::Kind;
pub(crate) use self::program::Program;
use self::scope::{Exit, Scope, Word};
use crate::numbers::pick;

/// The program that a seed stands for.
pub(crate) fn program(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator {
        declared: Declared::random(&mut rng),
        muting: rng.u64(..),
        slips: pick(&mut rng, &[0, 0, 0, 8, 30]),
        is_straight: rng.u8(..4) == 0,
        budget: pick(&mut rng, &[6, 6, 12, 12, 25, 40, 70]),
        rng,
        lines: Vec::new(),
        indent: 0,
        depth: 0,
        names: 0,
        scope: Scope::default(),
        words: Vec::new(),
    };
    generator.kernel();
    Program {
        source: generator.lines.join("\n") + "\n",
        declared: generator.declared,
    }
}

/// Ways to write some lines, with their weights. A way that does not fit the place writes nothing
/// and gives `None`. The first is never muted, and always fits.
type Table = [(u32, fn(&mut Generator) -> Option<()>)];

struct Generator {
    rng: Rng,
    declared: Declared,
    /// Decides which entries of each table this program does without.
    muting: u64,
    /// The percentage of indices, guards and loop limits that are off by one.
    slips: u32,
    /// Whether there are no loops or early exits, so that a thread may run several indices at once.
    is_straight: bool,
    /// How many more constructs may be begun.
    budget: i32,
    lines: Vec<String>,
    indent: usize,
    /// How many expressions enclose the one being written.
    depth: u32,
    names: u32,
    scope: Scope,
    words: Vec<Word>,
}

impl Generator {
    fn kernel(&mut self) {
        self.lines = self.declared.directives();
        self.scope = self.declared.scope();
        self.globals();
        if self.chance(15) {
            self.ptx_definition();
        }
        for _ in 0..self.pick(&[0, 0, 0, 0, 1, 1, 2, 3]) {
            self.definition();
        }
        if self.declared.shape.is_threads() {
            self.scope.exit = Some(Exit::default());
            self.work();
        } else if self.declared.cooperates {
            self.teamwork();
            self.claim_work();
        } else {
            self.scope.exit = Some(Exit::default());
            self.claim_work();
        }
    }

    /// What a thread does for an index of its own.
    fn work(&mut self) {
        self.scoped(|g| {
            g.statements(6);
            g.store_result();
            g.observe_state();
            if g.declared.has_checksum {
                g.line(format!(
                    "SUM CHECK {} TH!",
                    g.scope.own.as_deref().unwrap_or("0")
                ));
            }
        });
    }

    fn choose(&mut self, table: &Table) {
        self.choose_by(table, |g, write| write(g));
    }

    /// Tries weighted entries at random until one fits.
    fn choose_by<E: Copy, T>(
        &mut self,
        table: &[(u32, E)],
        attempt: impl Fn(&mut Generator, E) -> Option<T>,
    ) -> T {
        let mut muting = Rng::with_seed(self.muting ^ table.len() as u64);
        let weight = |(position, &(weight, _))| match position == 0 || muting.u8(..3) > 0 {
            true => weight,
            false => 0,
        };
        let weights: Vec<u32> = table.iter().enumerate().map(weight).collect();
        self.budget -= 1;
        loop {
            let mut ticket = self.rng.u32(..weights.iter().sum::<u32>());
            let mut position = 0;
            while ticket >= weights[position] {
                ticket -= weights[position];
                position += 1;
            }
            if let Some(written) = attempt(self, table[position].1) {
                return written;
            }
        }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.rng, choices)
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// `right`, unless this is one of the program's slips.
    fn or_slip<T: Clone>(&mut self, right: T, wrong: &[T]) -> T {
        if self.chance(self.slips) {
            self.pick(wrong)
        } else {
            right
        }
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, text: impl AsRef<str>) {
        let words: Vec<&str> = text.as_ref().split_whitespace().collect();
        self.lines.push("  ".repeat(self.indent) + &words.join(" "));
    }

    /// Forgets afterwards whatever `write` adds to the scope.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Generator) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    /// The inside of a control structure.
    fn indented(&mut self, write: impl FnOnce(&mut Generator)) {
        self.indent += 1;
        self.scoped(write);
        self.indent -= 1;
    }

    fn any_kind(&mut self) -> Kind {
        if self.declared.has_floats && self.chance(50) {
            Kind::Float
        } else {
            Kind::Integer
        }
    }
}

/// An item, more likely a late one, so that values are computed from one another.
fn recent<'a, T>(rng: &mut Rng, items: &'a [T]) -> Option<&'a T> {
    let position = (0..2).filter_map(|_| rng.choice(0..items.len())).max()?;
    Some(&items[position])
}
