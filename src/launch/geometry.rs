//! How many threads a launch runs, checked against the kernel and the device.

use warpforth_abi::{Extent, Geometry, Signature};

use super::extent::evaluate;
use crate::backend::Limits;
use crate::error::{Error, Result, invalid};
use crate::fault::Triple;
use crate::queue::{Layout, Work};

const WARP: u32 = 32;

/// What the caller said of the geometry.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Request {
    pub grid: Option<[i128; 3]>,
    pub block: Option<[i128; 3]>,
}

impl Work {
    /// `None` for an empty launch. Errors do not name the kernel.
    pub(super) fn new(
        signature: &Signature,
        slots: &[i64],
        request: &Request,
        limits: &Limits,
    ) -> Result<Option<Self>> {
        match &signature.geometry {
            Geometry::Threads(_) if request.grid.is_some() || request.block.is_some() => Err(
                invalid!("it declares `threads`, so its launch takes no `.grid()` or `.block()`"),
            ),
            Geometry::Threads(extents) => {
                let sizes = evaluate_all(signature, extents, slots, "threads")?.map(|n| n as u64);
                match sizes.into_iter().fold(1, u64::saturating_mul) {
                    0 => Ok(None),
                    count if count <= i64::MAX as u64 => Ok(Some(Self::Indices(sizes))),
                    _ => Err(invalid!("the number of threads, {}, overflows", by(sizes))),
                }
            }
            Geometry::Grid { grid, block: None }
                if grid.is_empty() && request.grid.is_none() && request.block.is_none() =>
            {
                Err(invalid!(
                    "it has no geometry: to run it once for each of `n` indices, declare \
                     `#[threads(n)]` or `\\! threads n`; or launch it with `.grid(…)` and `.block(…)`"
                ))
            }
            Geometry::Grid { grid, block } => {
                let block = choose_block(*block, request.block)?;
                let grid = match request.grid {
                    Some(given) => given,
                    None if grid.is_empty() => return Err(undeclared("grid")),
                    None => evaluate_all(signature, grid, slots, "grid")?,
                };
                Ok(Layout::new(grid, block, limits)?.map(Self::Blocks))
            }
        }
    }
}

impl Layout {
    fn new(grid: [i128; 3], block: [i128; 3], limits: &Limits) -> Result<Option<Self>> {
        let layout = Self {
            grid: within(grid, limits.grid, "grid")?,
            block: within(block, limits.block, "block")?,
        };
        let (threads, most) = (block.iter().product::<i128>(), limits.threads_per_block);
        if threads > most.into() {
            let block = Triple(block);
            return Err(invalid!(
                "the block {block} has {threads} threads, but the device allows {most}"
            ));
        }
        Ok((threads > 0 && !grid.contains(&0)).then_some(layout))
    }

    pub(super) fn check_whole_clusters(self, blocks: u32) -> Result<()> {
        if self.grid[0].is_multiple_of(blocks) {
            return Ok(());
        }
        let grid = Triple(self.grid);
        Err(invalid!(
            "the grid {grid} is not whole clusters of {blocks} blocks along x"
        ))
    }

    /// A partial warp would load matrices from whatever its missing lanes' registers hold.
    pub(super) fn check_whole_warps(self) -> Result<()> {
        let threads: u32 = self.block.iter().product();
        if threads.is_multiple_of(WARP) {
            return Ok(());
        }
        Err(invalid!(
            "its tensor-core words need whole warps, but the block {} has {threads} threads, which \
             is not a multiple of {WARP}",
            Triple(self.block)
        ))
    }
}

/// The extents of `threads`, as in "640 by 480".
pub(super) fn by([width, height, depth]: [u64; 3]) -> String {
    match depth {
        1 => format!("{width} by {height}"),
        _ => format!("{width} by {height} by {depth}"),
    }
}

fn evaluate_all(
    signature: &Signature,
    extents: &[Extent],
    slots: &[i64],
    directive: &str,
) -> Result<[i128; 3]> {
    let mut sizes = [1; 3];
    for (size, extent) in sizes.iter_mut().zip(extents) {
        *size = evaluate(signature, extent, slots, format_args!("`{directive}`"))?.into();
    }
    Ok(sizes)
}

fn choose_block(declared: Option<[u32; 3]>, given: Option<[i128; 3]>) -> Result<[i128; 3]> {
    match (declared.map(|block| block.map(i128::from)), given) {
        (Some(declared), Some(given)) if declared != given => Err(invalid!(
            "it declares the block {}, and cannot run with {}",
            Triple(declared),
            Triple(given)
        )),
        (declared, given) => declared.or(given).ok_or_else(|| undeclared("block")),
    }
}

fn undeclared(what: &str) -> Error {
    invalid!("it declares no {what}, so its launch needs `.{what}(…)`")
}

fn within(sizes: [i128; 3], most: [u32; 3], what: &str) -> Result<[u32; 3]> {
    if sizes.iter().any(|&size| size < 0) {
        return Err(invalid!("the {what} {} is negative", Triple(sizes)));
    }
    if sizes
        .iter()
        .zip(most)
        .any(|(&size, most)| size > most.into())
    {
        let (sizes, most) = (Triple(sizes), Triple(most));
        return Err(invalid!(
            "the {what} {sizes} exceeds the device's largest, {most}"
        ));
    }
    Ok(sizes.map(|size| size as u32))
}
