//! Hopper's words for tiles, and the maps and rings that copy them.

use warpforth_abi::Element;

use crate::declare::NEEDS_WARPGROUPS;
use crate::diagnostic::{Diagnostic, quote};
use crate::ir::{Binary, Compare, Convert, HopperOp, Input, Op, TileLayout, Type, Value};
use crate::lower::cell::{Address, Cell, Kind, Sort};
use crate::lower::emit::{Handle, Pointer, Ring};
use crate::lower::lowerer::{Lowerer, Step, Stop};

/// Leaves room below 2^31 for the width of a box.
const FURTHEST_COORDINATE: i64 = (1 << 31) - (1 << 16);

/// An address in an array of swizzled tiles.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    address: Address,
    pub pointer: Pointer,
    pub element: Element,
    pub layout: TileLayout,
}

impl Lowerer<'_> {
    pub(super) fn tile_at(&mut self) -> Step {
        let [tiles, number, row, column] = self.state.pop_array();
        let Tile {
            address,
            element,
            layout,
            ..
        } = self.tile(tiles)?;
        let [number, row, column] = [number, row, column].map(|cell| self.code.bits(cell));
        let (width, ir) = (i64::from(layout.swizzle), &mut self.code.ir);
        let byte = ir.binary_with(Binary::Mul, column, element.size().into());
        let panel = ir.binary_with(Binary::Sar, byte, width.ilog2().into());
        // Address bits from 7 up flip those from 4.
        let twist = ir.binary_with(Binary::Mul, row, width / 8);
        let twist = ir.binary_with(Binary::And, twist, width - 16);
        let within = ir.binary_with(Binary::And, byte, width - 1);
        let mut offset = ir.binary(Binary::Xor, within, twist);
        for (index, stride) in [
            (row, layout.swizzle),
            (panel, layout.panel_bytes()),
            (number, layout.rows * layout.row_bytes),
        ] {
            let part = self.code.scale(index, stride);
            offset = self.code.plus(offset, part);
        }
        let address = Address::new(address.provenance, self.code.plus(address.offset, offset));
        self.push(self.cell(Kind::Address(address), Sort::Unknown))
    }

    pub(super) fn tile_shape(&mut self) -> Step {
        let cell = self.state.pop();
        let Tile {
            element, layout, ..
        } = self.tile(cell)?;
        for side in [layout.rows, layout.row_bytes / element.size()] {
            let side = self.number(side.into());
            self.push(side)?;
        }
        Ok(())
    }

    pub(super) fn load_tile(&mut self) -> Step {
        let [map, row, column, tile] = self.state.pop_array();
        self.copy_tile(map, [column, row], tile, false)
    }

    pub(super) fn store_tile(&mut self) -> Step {
        let [tile, map, row, column] = self.state.pop_array();
        self.copy_tile(map, [column, row], tile, true)?;
        self.code.stores_tiles = true;
        self.bare(Op::Hopper(HopperOp::CommitStores))
    }

    /// One copy for each panel of the map's box.
    fn copy_tile(&mut self, map: Cell, corner: [Cell; 2], cell: Cell, stores: bool) -> Step {
        let Some((Handle::Map(index, array), plane)) = self.code.handle(map) else {
            return self.wrong(map, "needs one map, declared with `\\! map`");
        };
        let (declared, tile) = (
            &self.input.declarations.maps[usize::from(index)],
            self.tile(cell)?,
        );
        let (shape, row_bytes, layout) = (&declared.map, declared.row_bytes, tile.layout);
        let blocks = (self.code.kernel.cluster).filter(|_| declared.is_multicast);
        let rows = shape.box_rows * blocks.unwrap_or(1);
        if stores && declared.is_multicast {
            return self.wrong(map, "needs a map that is not `multicast`");
        } else if tile.element != self.code.kernel.array(array).element {
            return self.wrong(cell, "needs a tile with the elements of the map's array");
        } else if layout.swizzle != shape.box_bytes {
            let problem = format!(
                "needs a tile with a swizzle of {}, for this box",
                shape.box_bytes
            );
            return self.wrong(cell, &problem);
        } else if layout.rows < rows || layout.row_bytes < row_bytes {
            return self.wrong(cell, "needs a tile that is as large as the map's box");
        } else if stores && !self.code.kernel.array(array).writable {
            return self.wrong(map, "needs a map of an array that is not `in`");
        } else if shape.extents.len() == 2 && self.code.ir.bits(plane) != Some(0) {
            return self.wrong(
                map,
                "is given a plane of a map that has only rows and columns",
            );
        }
        self.check_tile(tile, layout.reach(rows, row_bytes), !stores)?;

        let mut corner = corner.map(|cell| self.code.bits(cell)).to_vec();
        corner.extend((shape.extents.len() == 3).then_some(plane));
        let per_chunk = i64::from(16 / shape.element_size);
        let excess = self
            .code
            .ir
            .binary_with(Binary::And, corner[0], per_chunk - 1);
        let is_aligned = self.code.ir.compare_with(Compare::Eq, excess, 0);
        self.code.require(
            is_aligned,
            "copied a box whose first column is not at a multiple of 16 bytes",
        );
        for position in &mut corner {
            *position = self.coordinate_in_map(*position, stores);
        }
        let mut start = tile.pointer;
        if let Some(blocks) = blocks {
            // This block loads its own share of the rows.
            let ir = &mut self.code.ir;
            let block = ir.input(Input::BlockId(0), Type::I32);
            let rank = ir.binary_with(Binary::URem, block, blocks.into());
            let row = ir.binary_with(Binary::Mul, rank, shape.box_rows.into());
            corner[1] = ir.binary(Binary::Add, corner[1], row);
            let row = ir.convert(Convert::ZeroExtend, Type::I64, row);
            let skipped = self.code.scale(row, layout.swizzle);
            start.offset = self.code.plus(start.offset, skipped);
        }

        for byte in (0..row_bytes).step_by(layout.swizzle as usize) {
            let panel = self.code.advance(&start, layout.column_offset(byte));
            let mut args = vec![panel.base, panel.offset];
            let column = i64::from(byte / shape.element_size);
            args.push(self.code.ir.binary_with(Binary::Add, corner[0], column));
            args.extend(&corner[1..]);
            // A load gets its barrier once the kernel is lowered.
            let op = match stores {
                true => HopperOp::StoreTile { map: index, array },
                false => HopperOp::LoadTile {
                    map: index,
                    array,
                    is_multicast: blocks.is_some(),
                },
            };
            self.code.hopper(op, args);
        }
        Ok(())
    }

    fn coordinate_in_map(&mut self, position: Value, stores: bool) -> Value {
        let (least, phrase) = match stores {
            true => (
                0,
                "stored a box at a negative position, or one past 32 bits",
            ),
            false => (
                -FURTHEST_COORDINATE,
                "loaded a box from a position past 32 bits",
            ),
        };
        let [least, most] = [least, FURTHEST_COORDINATE].map(|bound| self.code.ir.i64(bound));
        for (low, high) in [(least, position), (position, most)] {
            let holds = self.code.ir.compare(Compare::Le, low, high);
            self.code.require(holds, phrase);
        }
        self.code.ir.convert(Convert::Truncate, Type::I32, position)
    }

    pub(super) fn wait_for_groups(&mut self, wait: fn(u8) -> HopperOp) -> Step {
        self.warpgroups()?;
        let cell = self.state.pop();
        match self.checker().expect_constant(cell, "a number of groups")? {
            groups @ 0..8 => self.bare(Op::Hopper(wait(groups as u8))),
            _ => self.wrong(cell, "takes from 0 to 7 groups"),
        }
    }

    pub(super) fn fence_tiles(&mut self) -> Step {
        self.warpgroups()?;
        self.bare(Op::Hopper(HopperOp::ProxyFence))
    }

    pub(super) fn begin_fill(&mut self) -> Step {
        let ring = self.pop_ring()?;
        let stage = self.code.begin_fill(ring);
        self.push_value(stage, Sort::Integer)
    }

    pub(super) fn take_stage(&mut self) -> Step {
        let ring = self.pop_ring()?;
        let stage = self.code.take_stage(ring);
        self.push_value(stage, Sort::Integer)
    }

    pub(super) fn release_stage(&mut self) -> Step {
        let ring = self.pop_ring()?;
        self.code.release_stage(ring);
        Ok(())
    }

    fn pop_ring(&mut self) -> Step<Ring> {
        let cell = self.state.pop();
        match self.code.handle(cell) {
            Some((Handle::Ring(ring), offset)) if self.code.ir.bits(offset) == Some(0) => Ok(ring),
            _ => self.wrong(cell, "needs one ring, declared with `\\! ring`"),
        }
    }

    pub(super) fn push_cluster_size(&mut self) -> Step {
        if self.input.is_alone() {
            return Err(Stop::NeedsKernel);
        }
        let blocks = self.number(self.input.declarations.cluster.unwrap_or(1).into());
        self.push(blocks)
    }

    /// How many warpgroups the block has, which must be made of them.
    pub(super) fn warpgroups(&self) -> Step<u32> {
        self.input.declarations.warpgroups().ok_or_else(|| {
            let word = quote(self.input.text(self.calls.word));
            Diagnostic::error(self.calls.word, format!("{word} {NEEDS_WARPGROUPS}")).into()
        })
    }

    pub(super) fn tile(&self, cell: Cell) -> Step<Tile> {
        let tile = cell.address().and_then(|address| {
            let array = self
                .code
                .kernel
                .array(self.code.provenance(address.provenance).class.array?);
            let address = Address::new(address.provenance, address.offset);
            Some(Tile {
                address,
                pointer: self.code.pointer_at(address),
                element: array.element,
                layout: array.tiles?,
            })
        });
        tile.map_or_else(
            || {
                self.wrong(
                    cell,
                    "needs a tile of one shared array, declared with `swizzle`",
                )
            },
            Ok,
        )
    }

    pub(super) fn check_tile(&mut self, tile: Tile, bytes: u32, writes: bool) -> Step {
        self.warpgroups()?;
        self.checker()
            .possible_access(&tile.pointer, bytes, writes)?;
        let bytes = self.code.ir.i64(bytes.into());
        self.code.check_bounds(&tile.pointer, bytes, writes);
        self.code
            .check_alignment(&tile.pointer, tile.layout.alignment());
        Ok(())
    }

    pub(super) fn wrong<T>(&self, cell: Cell, problem: &str) -> Step<T> {
        Err(self.checker().operand_error(cell, problem).into())
    }
}
