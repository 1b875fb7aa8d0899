//! Turns a warp's addresses into host memory. All the crate's raw memory accesses are here.
//!
//! A [`Window`] is a piece of host memory that is known to be valid. Checking addresses against one
//! gives a [`Span`], and only a span can read or write.

mod host;
mod request;
mod span;
mod window;

pub(crate) use host::ALLOWS_RACES;
pub(crate) use request::Request;
pub(crate) use span::Span;
pub(crate) use window::{Arena, Window};

use crate::lanes::{self, Mask};
use crate::registers::WideRow;
use crate::{NamedAddress, Region, ReportKind, Space, sort};

/// An access that a GPU would fault on.
pub(crate) struct Fault {
    pub kind: ReportKind,
    pub lane: usize,
    pub space: Space,
    /// Within `space`.
    pub address: u64,
}

/// The regions of a launch.
#[derive(Default)]
pub(crate) struct GlobalMemory<'a> {
    /// In order of address. A window's `region` is its index here.
    windows: Vec<Window<'a>>,
    regions: Vec<Region<'a>>,
    /// The furthest end of each window and those before it, since they may overlap.
    reach: Vec<u64>,
}

impl<'a> GlobalMemory<'a> {
    pub fn new(regions: &[Region<'a>]) -> Self {
        let (mut memory, mut reach) = (Self::default(), 0);
        for index in sort::indices_by_key(regions, |region| (region.start, region.len)) {
            let region = &regions[index];
            let window = Window::global(region, memory.windows.len());
            reach = region.start.saturating_add(region.len).max(reach);
            memory.windows.push(window);
            memory.regions.push(*region);
            memory.reach.push(reach);
        }
        memory
    }

    /// In the order of the windows.
    pub fn regions(&self) -> &[Region<'a>] {
        &self.regions
    }

    /// Reads a value, if it is in bounds and aligned.
    pub fn peek(&self, address: u64, bytes: u64) -> Option<u64> {
        let request = Request::read(Some(Space::Global), bytes);
        Span::peek(*self.window(address, request)?, 0, address, bytes).ok()
    }

    /// Names the region that holds `address`, or that ends shortly before it.
    pub fn place(&self, address: u64) -> NamedAddress {
        const NEARBY: u64 = 4096;
        let holder = self.window(address, Request::read(None, 1));
        let before = || self.windows[..self.starting_by(address)].last();
        let nearby = |window: &&Window<'_>| address - window.start() < window.len() + NEARBY;
        let window = holder.or_else(|| before().filter(nearby));
        NamedAddress {
            space: Space::Global,
            name: window.map(|window| self.regions[window.region()].name.to_owned()),
            offset: address - window.map_or(0, Window::start),
        }
    }

    /// A window that holds the request, and if possible allows it.
    #[inline]
    fn window(&self, address: u64, request: Request) -> Option<&Window<'a>> {
        let mut found = None;
        let mut index = self.starting_by(address);
        while index > 0 && self.reach[index - 1] > address {
            index -= 1;
            let window = &self.windows[index];
            if window.holds(address, request.bytes) {
                found = Some(window);
                if window.is_writable() || !request.write {
                    break;
                }
            }
        }
        found
    }

    /// How many windows start at or before `address`.
    #[inline]
    fn starting_by(&self, address: u64) -> usize {
        self.windows
            .partition_point(|window| window.start() <= address)
    }
}

/// All the memory that one warp can see.
pub(crate) struct WarpMemory<'a> {
    pub global: &'a GlobalMemory<'a>,
    pub constant: Window<'a>,
    pub shared: Window<'a>,
    pub local: Window<'a>,
}

impl<'a> WarpMemory<'a> {
    /// The span of the lowest of `lanes` and of all others whose addresses are in the same window.
    #[inline]
    pub fn locate<'s>(
        &self,
        request: Request,
        addresses: &'s WideRow,
        lanes: Mask,
    ) -> Result<Span<'s>, Fault>
    where
        'a: 's,
    {
        let lane = lanes::first(lanes);
        let window = self
            .window(addresses[lane], request)
            .map_err(|kind| fault(kind, lane, request, addresses[lane]))?;
        Span::new(window, request, addresses, lanes)
            .map_err(|(kind, lane)| fault(kind, lane, request, addresses[lane]))
    }

    /// Reads one value from a generic address.
    pub fn peek(&self, lane: usize, address: u64, bytes: u64) -> Result<u64, Fault> {
        let request = Request::read(None, bytes);
        self.window(address, request)
            .and_then(|window| Span::peek(window, lane, address, bytes))
            .map_err(|kind| fault(kind, lane, request, address))
    }

    #[inline]
    fn window(&self, address: u64, request: Request) -> Result<Window<'a>, ReportKind> {
        let window = match request.space.unwrap_or_else(|| generic_space(address)) {
            Space::Global => *self
                .global
                .window(address, request)
                .ok_or(ReportKind::OutOfBounds)?,
            Space::Shared => self.shared,
            Space::Local => self.local,
            Space::Const => self.constant,
        };
        Ok(if request.space.is_none() {
            window.generic()
        } else {
            window
        })
    }
}

fn generic_space(address: u64) -> Space {
    [Space::Shared, Space::Local, Space::Const]
        .into_iter()
        .find(|space| address >> 32 == space.generic_base() >> 32)
        .unwrap_or(Space::Global)
}

#[cold]
fn fault(kind: ReportKind, lane: usize, request: Request, address: u64) -> Fault {
    let (space, base) = match request.space {
        Some(space) => (space, 0),
        None => (
            generic_space(address),
            generic_space(address).generic_base(),
        ),
    };
    Fault {
        kind,
        lane,
        space,
        address: address - base,
    }
}
