//! The body of a `grid` kernel: how threads share out the indices, and how they cooperate.

use super::declare::ArrayRole;
use super::kind::Kind::{self, Float, Integer};
use super::size::Size;
use super::{Generator, Table};

/// Steps that all the threads of a block take together.
const TEAMWORK: &Table = &[
    (5, Generator::exchange),
    (2, Generator::reduce_in_tree),
    (4, Generator::collective),
    (2, Generator::reduce_groups),
    (2, Generator::repeat_together),
    (2, Generator::work_apart),
];

/// Associative ways to combine two groups of cells of these kinds. Most do not commute.
#[rustfmt::skip]
const COMBINERS: &[(&[Kind], &str)] = &[
    (&[Integer], "NIP"),
    // The first of the greatest, with its companion.
    (&[Integer, Integer], "3 PICK 2 PICK < IF 2SWAP THEN 2DROP"),
    (&[Float, Integer], "3 PICK 2 PICK F< IF 2SWAP THEN 2DROP"),
    // One affine map after another.
    (&[Integer, Integer], ">R TUCK * R> + >R * R>"),
    (&[Integer, Float, Integer], "{ na xa ma nb xb mb -- } na nb + xa xb FMIN ma"),
];

impl Generator {
    /// Gives each index to one thread, and does the work for it.
    pub(super) fn claim_work(&mut self) {
        let count = self.declared.count.clone();
        let (below, beyond) = self.or_slip(("<", ">="), &[("<=", ">")]);
        if !self.declared.shape.is_flat() {
            self.line("GLOBAL-ID  BID-Y BDIM-Y * TID-Y +  { col row -- }");
            self.line(format!(
                "col W < row H {below} AND IF  row W * col + {{ id -- }}"
            ));
            self.indented(|g| g.work_on("id"));
            return self.line("THEN");
        }
        match self.rng.u8(..4) {
            0 if self.scope.exit.is_some() => {
                self.line(format!("GLOBAL-ID {count} {beyond} IF EXIT THEN"));
                self.work_on("GLOBAL-ID");
            }
            1 => self.counted(
                &format!("{count} GLOBAL-ID +DO"),
                "GDIM-X BDIM-X *",
                |g, _| {
                    g.line("I { id -- }");
                    g.work_on("id");
                },
            ),
            _ => {
                self.line(format!("GLOBAL-ID {count} {below} IF"));
                self.indented(|g| g.work_on("GLOBAL-ID"));
                self.line("THEN");
            }
        }
    }

    pub(super) fn teamwork(&mut self) {
        for _ in 0..self.rng.u8(1..3) {
            self.choose(TEAMWORK);
        }
    }

    pub(super) fn block_threads(&self) -> Size {
        self.declared
            .block_size(1)
            .times(&self.declared.block_size(0))
    }

    fn work_on(&mut self, index: &str) {
        self.declared.own(&mut self.scope, index, ["col", "row"]);
        self.work();
    }

    /// The thread's row-major position in its block.
    fn rank(&self) -> &'static str {
        if self.declared.shape.is_flat() {
            "TID-X"
        } else {
            "TID-Y BDIM-X * TID-X +"
        }
    }

    /// Fills the shared array, and gives the kind of its elements.
    fn fill_tile(&mut self) -> Option<Kind> {
        let tile = self.array_where(|_, array| array.role == ArrayRole::Shared)?;
        let width = self.declared.tile_width;
        self.store_each(&tile, width, &format!("{} {width} *", self.rank()));
        self.line("BARRIER");
        Some(tile.kind())
    }

    fn work_apart(&mut self) -> Option<()> {
        self.block();
        Some(())
    }

    fn exchange(&mut self) -> Option<()> {
        let kind = self.fill_tile()?;
        self.indented(|g| {
            g.scope.can_read_tile = true;
            g.scope.know(g.rank(), &g.block_threads());
            let index = g.index(&g.block_threads());
            g.observe(kind, &format!("TILE {index} TH@"));
            g.statements(2);
        });
        self.line("BARRIER");
        Some(())
    }

    fn reduce_in_tree(&mut self) -> Option<()> {
        let kind = self.fill_tile()?;
        let (rank, operator, threads) = (self.rank(), self.operator(kind), self.block_threads());
        self.line(format!("{threads} 2/ BEGIN DUP WHILE  {rank} OVER < IF"));
        self.line(format!(
            "TILE OVER {rank} + TH@  TILE {rank} TH@ {operator}  TILE {rank} TH!"
        ));
        self.line("THEN BARRIER 2/ REPEAT DROP");
        self.observe(kind, "TILE 0 TH@");
        self.line("BARRIER");
        Some(())
    }

    fn collective(&mut self) -> Option<()> {
        let cell = self.integer();
        let words = [
            "BLOCK-SUM",
            "WARP-SUM",
            "BALLOT",
            "ANY?",
            "ALL?",
            "0 SHFL",
            "LANE-ID 2/ SHFL",
            "1 SHFL-XOR",
            "MATCH-ANY",
            "3 AND 31 LSHIFT MATCH-ANY",
        ];
        let (word, name) = (self.pick(&words), self.fresh("v"));
        self.line(format!("{cell} {word} {{ {name} -- }}"));
        self.observe(Integer, &name);
        self.scope.name(&name, Integer, true);
        Some(())
    }

    fn reduce_groups(&mut self) -> Option<()> {
        let (kinds, combiner) = self.pick(COMBINERS);
        (self.declared.has_floats || !kinds.contains(&Float)).then_some(())?;
        for &kind in kinds {
            let cell = self.expression(kind);
            // With NaNs, comparing is not associative.
            self.line(cell + if kind == Float { " FINF FMINNUM" } else { "" });
        }
        let word = self.pick(&["WARP-NREDUCE", "BLOCK-NREDUCE"]);
        self.line(format!("[: {combiner} ;] {} {word}", kinds.len()));
        for &kind in kinds.iter().rev() {
            let name = self.fresh("v");
            self.line(format!("{{ {name} -- }}"));
            self.observe(kind, &name);
            self.scope.name(&name, kind, true);
        }
        Some(())
    }

    fn repeat_together(&mut self) -> Option<()> {
        self.room().filter(|()| self.scope.loops == 0)?;
        let trips = self.pick(&[Size::Number(2), Size::named("P")]);
        self.counted(&format!("{trips} 0 ?DO"), "1", |g, index| {
            g.scope.can_leave = false;
            g.scope.know(index, &trips);
            g.teamwork();
        });
        Some(())
    }
}
