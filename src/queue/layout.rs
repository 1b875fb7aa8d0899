//! How an entry's blocks and threads cover the work of a launch.

use warpforth_abi::{Entry, Tiling};

use crate::backend::Limits;

/// The blocks and threads that an entry is launched with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Layout {
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

/// The work of a launch that is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Work {
    /// The width, height and depth of a `threads` kernel.
    Indices([u64; 3]),
    Blocks(Layout),
}

impl Work {
    /// How `entry` covers the work, or `None` if that does not fit the device. An entry that loops
    /// over tiles has `most_blocks`.
    pub fn layout(
        self,
        entry: &Entry,
        most_blocks: Option<u32>,
        limits: &Limits,
    ) -> Option<Layout> {
        match self {
            Self::Blocks(mut layout) => {
                layout.grid[0] = layout.grid[0].min(most_blocks.unwrap_or(u32::MAX));
                Some(layout)
            }
            Self::Indices(extents) => Layout::tile(extents, entry.tiling?, most_blocks, limits),
        }
    }
}

impl Layout {
    fn tile(
        extents: [u64; 3],
        tiling: Tiling,
        most_blocks: Option<u32>,
        limits: &Limits,
    ) -> Option<Self> {
        let [mut across, mut down] =
            [0, 1].map(|axis| extents[axis].div_ceil(tiling.tile[axis].into()));
        let mut deep = extents[2];
        if let Some(blocks) = most_blocks {
            let blocks = u64::from(limits.grid.into_iter().fold(blocks, u32::min));
            if tiling.contiguous {
                deep = deep.min(blocks);
                down = down.min(blocks / deep);
                across = across.min(blocks / (deep * down));
            } else {
                across = across.min(blocks);
                down = down.min(blocks / across);
                deep = deep.min(blocks / (across * down));
            }
        }
        let layers = match tiling.layered {
            true => down.div_ceil(limits.grid[1].into()),
            false => 1,
        };
        down = down.div_ceil(layers);
        // A kernel with three axes is not layered.
        let layers = layers.max(deep);
        let [width, height] = tiling.block;
        let fits = across <= limits.grid[0].into()
            && down <= limits.grid[1].into()
            && layers <= limits.grid[2].into()
            && width * height <= limits.threads_per_block;
        fits.then_some(Self {
            grid: [across as u32, down as u32, layers as u32],
            block: tiling.full_block(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid([width, height]: [u64; 2], tile: [u32; 2], strided: bool) -> Option<[u32; 3]> {
        let tiling = Tiling {
            block: [32, 8],
            tile,
            strided,
            contiguous: false,
            layered: false,
        };
        let layout = Layout::tile(
            [width, height, 1],
            tiling,
            strided.then_some(64),
            &Limits::HOPPER,
        );
        layout.map(|layout| layout.grid)
    }

    #[test]
    fn tiles_cover_the_extents() {
        assert_eq!(grid([1025, 17], [128, 8], false), Some([9, 3, 1]));
    }

    #[test]
    fn a_strided_entry_gets_no_more_blocks_than_it_needs_or_the_device_holds() {
        assert_eq!(grid([1025, 17], [128, 8], true), Some([9, 3, 1]));
        assert_eq!(grid([1 << 50, 1], [128, 8], true), Some([64, 1, 1]));
        assert_eq!(grid([1025, 1 << 40], [128, 8], true), Some([9, 7, 1]));
    }

    #[test]
    fn a_layered_entry_takes_more_rows_than_one_axis_holds() {
        let tiling = Tiling {
            block: [32, 8],
            tile: [32, 8],
            strided: false,
            contiguous: false,
            layered: true,
        };
        let layout = Layout::tile([33, 65_535 * 8 + 1, 1], tiling, None, &Limits::HOPPER);
        assert_eq!(layout.map(|layout| layout.grid), Some([2, 32_768, 2]));
    }

    #[test]
    fn a_grid_that_the_device_cannot_hold_is_no_layout() {
        assert_eq!(grid([1, 65_535 * 8], [128, 8], false), Some([1, 65_535, 1]));
        assert_eq!(grid([1, 65_535 * 8 + 1], [128, 8], false), None);
    }
}
