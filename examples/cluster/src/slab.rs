//! One rank's rows of the plate, between two halo rows that hold copies of its neighbours' edges.

use std::mem;

use warpforth::{Buffer, Device, Result, View, ViewMut, forth_kernel};

forth_kernel! {
    /// Moves each point's heat towards that of its four neighbours, and finds the greatest change.
    ///
    /// Rows count from the upper halo. The plate's edges are insulated, so a step past `top` or
    /// `bottom` goes nowhere.
    #[threads(width, rows)]
    fn diffuse(
        width: u32,
        rows: u32,
        top: u32,
        bottom: u32,
        old: &[[f32; width]; rows + 2],
        new: &mut [[f32; width]; rows + 2],
        #[reduce(max)] change: &mut f32,
    ) {
        : nearby ( dy dx -- r )  { dy dx -- }
            old  GLOBAL-Y 1+ dy + bottom MIN top MAX  GLOBAL-X dx + width 1- MIN 0 MAX  AT@ ;

        0 0 nearby { own -- }
        -1 0 nearby  1 0 nearby F+  0 -1 nearby F+  0 1 nearby F+  own 4.0 F* F-  0.2 F* { inflow -- }
        own inflow F+  new GLOBAL-Y 1+ GLOBAL-X AT!
        inflow FABS TO change
    }
}

pub struct Slab {
    width: u32,
    rows: u32,
    above: Option<i32>,
    below: Option<i32>,
    old: Buffer<f32>,
    new: Buffer<f32>,
    /// The greatest change of the latest step.
    pub change: Buffer<f32>,
}

/// A row to send to a neighbouring rank, and the halo for the row that it sends back.
pub struct Edge<'a> {
    pub peer: i32,
    pub row: View<'a, f32>,
    pub halo: ViewMut<'a, f32>,
}

impl Slab {
    /// A rank's share of a plate that starts as a chequerboard of hot and cold.
    pub fn new(
        device: &Device,
        (width, height): (u32, u32),
        rank: i32,
        ranks: i32,
    ) -> Result<Self> {
        let first_row = |rank: i32| (u64::from(height) * rank as u64 / ranks as u64) as u32;
        let rows = first_row(rank)..first_row(rank + 1);
        let halo = || (0..width).map(|_| 0.0);
        let row = |y: u32| (0..width).map(move |x| 100.0 * ((x / 13 + y / 9) % 2) as f32);
        let heat: Vec<f32> = halo()
            .chain(rows.clone().flat_map(row))
            .chain(halo())
            .collect();
        Ok(Self {
            width,
            rows: rows.len() as u32,
            above: (rank > 0).then_some(rank - 1),
            below: (rank + 1 < ranks).then_some(rank + 1),
            old: device.copyin(&heat)?,
            new: device.create(heat.len())?,
            change: device.create(1)?,
        })
    }

    /// Enqueues one step.
    pub fn step(&mut self) -> Result<()> {
        let top = u32::from(self.above.is_none());
        let bottom = self.rows + u32::from(self.below.is_some());
        let Self {
            old, new, change, ..
        } = self;
        change.zero()?;
        diffuse(self.width, self.rows, top, bottom, old, new, change).enqueue(old.device())?;
        mem::swap(old, new);
        Ok(())
    }

    /// Lends `swap` the upper edge, if there is a neighbour there, and then the lower.
    pub fn with_edges<R>(&mut self, swap: impl FnOnce(Vec<Edge>) -> R) -> Result<R> {
        let (width, own) = (self.width as usize, self.own_len());
        let (mut upper_halo, mut rest) = self.old.split_at_mut(width)?;
        let (rows, mut lower_halo) = rest.split_at_mut(own)?;
        let sides = [
            (self.above, rows.slice(..width)?, upper_halo.slice_mut(..)?),
            (
                self.below,
                rows.slice(own - width..)?,
                lower_halo.slice_mut(..)?,
            ),
        ];
        let edges = sides.into_iter().filter_map(|(peer, row, halo)| {
            Some(Edge {
                peer: peer?,
                row,
                halo,
            })
        });
        Ok(swap(edges.collect()))
    }

    /// The rank's own rows.
    pub fn to_vec(&self) -> Result<Vec<f32>> {
        let start = self.width as usize;
        self.old.slice(start..start + self.own_len())?.to_vec()
    }

    fn own_len(&self) -> usize {
        self.width as usize * self.rows as usize
    }
}
