//! Radix sorts, from the lowest digit of the keys' codes to the highest.

/// Evaluates `$body` with `$kernels` as the module that sorts `$K`s with `$V`s: one of the four
/// that are listed, for keys of 32 bits with each width of value and then for keys of 64.
macro_rules! by_widths {
    ($K:ty, $V:ty, $kernels:ident => $body:expr) => {
        by_widths!($K, $V, $kernels in [of_u32_u32, of_u32_u64, of_u64_u32, of_u64_u64] => $body)
    };
    ($K:ty, $V:ty, $kernels:ident in [$a:ident, $b:ident, $c:ident, $d:ident] => $body:expr) => {
        match (size_of::<$K>(), size_of::<$V>()) {
            (4, 4) => by_widths!($kernels = $a => $body),
            (4, _) => by_widths!($kernels = $b => $body),
            (_, 4) => by_widths!($kernels = $c => $body),
            _ => by_widths!($kernels = $d => $body),
        }
    };
    ($kernels:ident = $module:ident => $body:expr) => {{
        use $crate::kernels::$module as $kernels;
        $body
    }};
}

mod cpu;
mod gpu;
mod pairs;

use warpforth::{ArrayMut, Device, Result};

use crate::check::{named, same_length};
use crate::number::Number;
use crate::plan::Plan;
use pairs::Pairs;

/// Sorts the keys into ascending order. Floats are ordered as by `total_cmp`.
///
/// It needs about as much memory again on the device.
pub fn sort<K: Number>(device: &Device, keys: &mut (impl ArrayMut<K> + ?Sized)) -> Result<()> {
    named("sort", || {
        let values = None;
        device.present_mut(keys, |keys| {
            Plan::new(device).sort::<K, u32>(Pairs { keys, values })
        })
    })
}

/// As [`sort`], and each value moves with its key. Pairs with equal keys keep their order.
pub fn sort_pairs<K: Number, V: Number>(
    device: &Device,
    keys: &mut (impl ArrayMut<K> + ?Sized),
    values: &mut (impl ArrayMut<V> + ?Sized),
) -> Result<()> {
    named("sort_pairs", || Plan::new(device).sort_pairs(keys, values))
}

impl Plan<'_> {
    /// [`sort_pairs`], by this plan.
    pub fn sort_pairs<K: Number, V: Number>(
        self,
        keys: &mut (impl ArrayMut<K> + ?Sized),
        values: &mut (impl ArrayMut<V> + ?Sized),
    ) -> Result<()> {
        same_length(("keys", keys.length()), ("values", values.length()))?;
        self.device.present_mut(keys, |keys| {
            self.device.present_mut(values, |values| {
                let values = Some(values);
                self.sort(Pairs { keys, values })
            })
        })
    }

    fn sort<K: Number, V: Number>(self, pairs: Pairs<'_, K, V>) -> Result<()> {
        let len = pairs.keys.len();
        if len < 2 {
            return Ok(());
        }
        let values_len = pairs.values.as_ref().map(|values| values.len());
        let mut keys = self.device.scratch(len)?;
        let mut values = values_len.map(|len| self.device.scratch(len)).transpose()?;
        let spare = Pairs {
            keys: keys.slice_mut(..)?,
            values: values.as_mut().map(|all| all.slice_mut(..)).transpose()?,
        };
        match self.is_for_cpu {
            true => cpu::sort(self.device, pairs, spare),
            false => gpu::sort(self, pairs, spare),
        }
    }
}
