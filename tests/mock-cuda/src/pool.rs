//! Allocation in stream order, from pools that shrink at every wait unless told otherwise.

use crate::driver::{Code, Driver, Handle, INVALID_VALUE, OUT_OF_MEMORY, current_gpu, setting};
use crate::memory::Origin;

const PINNED: i32 = 1;
const ON_DEVICE: i32 = 1;
const READ_AND_WRITE: i32 = 3;
const RELEASE_THRESHOLD: u32 = 4;
const RESERVED_NOW: u32 = 5;
const POOL_OF_POINTER: u32 = 17;

#[derive(Default)]
pub struct Pool {
    release_threshold: usize,
    /// What it holds of the GPU's memory, in use or not.
    reserved: usize,
    /// The other GPUs that may reach it.
    pub peers: Vec<i32>,
}

api! { driver;
    fn cuMemPoolCreate(pool: &mut Handle, properties: &[i32; 22]) {
        let (head, reserved) = properties.split_at(4);
        if head != [PINNED, 0, ON_DEVICE, current_gpu()] || reserved != [0; 18] {
            misuse!("only plain pools on the current GPU are mocked");
        }
        check_support();
        if setting("POOLS", 1) == 2 {
            return Err(OUT_OF_MEMORY);
        }
        *pool = driver.pools.add(Pool::default());
        Ok(())
    }

    fn cuMemPoolDestroy(pool: Handle) {
        driver.pools.remove_anywhere(pool);
        Ok(())
    }

    fn cuMemPoolSetAccess(pool: Handle, access: &[i32; 3], count: usize) {
        let (&[ON_DEVICE, peer, READ_AND_WRITE], 1) = (access, count) else {
            misuse!("only full access for one GPU is mocked");
        };
        if setting("LINKED", 1) == 0 || peer == current_gpu() {
            misuse!("GPU {peer} is no peer of the pool's");
        }
        driver.pools.get(pool).peers.push(peer);
        Ok(())
    }

    fn cuMemPoolSetAttribute(pool: Handle, attribute: u32, value: &u64) {
        if attribute != RELEASE_THRESHOLD {
            misuse!("setting the attribute {attribute} of a pool is not mocked");
        }
        driver.pools.get(pool).release_threshold = *value as usize;
        Ok(())
    }

    fn cuMemPoolGetAttribute(pool: Handle, attribute: u32, value: &mut u64) {
        if attribute != RESERVED_NOW {
            misuse!("getting the attribute {attribute} of a pool is not mocked");
        }
        *value = driver.pools.get(pool).reserved as u64;
        Ok(())
    }

    fn cuPointerGetAttribute(pool: &mut Handle, attribute: u32, address: usize) {
        match (attribute, driver.memory.get(address).origin) {
            (POOL_OF_POINTER, Origin::Pool(Some(handle))) => *pool = handle,
            _ => return Err(INVALID_VALUE),
        }
        Ok(())
    }

    fn cuMemAllocAsync(address: &mut usize, bytes: usize, stream: Handle) {
        *address = driver.allocate_in_order(bytes, None, stream)?;
        Ok(())
    }

    fn cuMemAllocFromPoolAsync(address: &mut usize, bytes: usize, pool: Handle, stream: Handle) {
        *address = driver.allocate_in_order(bytes, Some(pool), stream)?;
        let used = driver.used_of(pool);
        let pool = driver.pools.get(pool);
        pool.reserved = pool.reserved.max(used);
        Ok(())
    }

    fn cuMemFreeAsync(address: usize, stream: Handle) {
        let origin @ Origin::Pool(_) = driver.memory.get(address).origin else {
            misuse!("{address:#x} is freed in stream order, but is from no pool");
        };
        driver.submit(stream, move |driver| driver.free(address, origin));
        Ok(())
    }
}

fn check_support() {
    if setting("POOLS", 1) == 0 {
        misuse!("this GPU has no memory pools");
    }
}

impl Driver {
    /// Gives back the unused memory that each pool holds beyond its threshold.
    pub fn trim_pools(&mut self) {
        let handles: Vec<_> = self.pools.iter().map(|(handle, _)| handle).collect();
        for handle in handles {
            let used = self.used_of(handle);
            let pool = self.pools.get(handle);
            pool.reserved = pool.reserved.min(pool.release_threshold).max(used);
        }
    }

    fn allocate_in_order(
        &mut self,
        bytes: usize,
        pool: Option<Handle>,
        stream: Handle,
    ) -> Result<usize, Code> {
        check_support();
        self.submit(stream, |_| {});
        self.allocate(bytes, Origin::Pool(pool))
    }

    fn used_of(&self, pool: Handle) -> usize {
        let allocations = self.memory.iter().map(|(_, allocation)| allocation);
        allocations
            .filter(|allocation| allocation.origin == Origin::Pool(Some(pool)))
            .map(|allocation| allocation.bytes)
            .sum()
    }
}
