//! Copies of rows that lie a pitch apart.

use crate::driver::{Code, Driver, Handle, INVALID_VALUE};

const DEVICE: u32 = 2;
const UNIFIED: u32 = 4;

/// `CU_DEVICE_ATTRIBUTE_MAX_PITCH`
const MOST_PITCH: usize = i32::MAX as usize;

/// `CUDA_MEMCPY3D`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RowCopy {
    from: Side,
    to: Side,
    bytes: usize,
    rows: usize,
    depth: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Side {
    corner: [usize; 3],
    level_of_detail: usize,
    memory_type: u32,
    _host: usize,
    address: usize,
    _array: usize,
    reserved: usize,
    pitch: usize,
    height: usize,
}

api! { driver;
    fn cuMemcpy3DAsync_v2(copy: &RowCopy, stream: Handle) {
        let copy = copy.checked()?;
        driver.submit(stream, move |driver| copy.run(driver));
        Ok(())
    }
}

impl RowCopy {
    /// Applies the rules of `cuda.h`.
    pub fn checked(self) -> Result<Self, Code> {
        for side in [self.from, self.to] {
            if (side.corner, self.depth) != ([0; 3], 1)
                || ![DEVICE, UNIFIED].contains(&side.memory_type)
            {
                misuse!(
                    "only copies of one plane, between device or unified addresses, are mocked"
                );
            }
            if (side.level_of_detail, side.reserved) != (0, 0)
                || !(self.bytes..=MOST_PITCH).contains(&side.pitch)
                || (1..self.rows).contains(&side.height)
            {
                return Err(INVALID_VALUE);
            }
        }
        Ok(self)
    }

    pub fn run(self, driver: &Driver) {
        let [from, to] = [self.from, self.to]
            .map(|side| driver.checked(side.address, (self.rows - 1) * side.pitch + self.bytes));
        for row in 0..self.rows {
            // SAFETY: `checked` gives live bytes as far as the last row's end.
            unsafe {
                (to.add(row * self.to.pitch)).copy_from(from.add(row * self.from.pitch), self.bytes)
            };
        }
    }
}
