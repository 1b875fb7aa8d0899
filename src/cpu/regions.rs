//! The memory that a launch may touch, so that the interpreter can refuse everything else.

use std::borrow::Cow;

use warpforth_abi::{Mode, ParamKind};
use warpforth_sim::Region;

use super::memory::pointer;
use crate::backend::Dispatch;

/// A named range of the device's memory, which stays allocated during the launch.
pub(super) struct Area<'a> {
    pub name: Cow<'a, str>,
    pub element_size: u32,
    address: u64,
    len: usize,
    mode: Mode,
}

pub(super) fn of_arguments<'a>(dispatch: &Dispatch<'a>) -> Vec<Area<'a>> {
    let mut areas = Vec::new();
    for (index, param) in dispatch.program.info.signature.params.iter().enumerate() {
        let (address, len) = (dispatch.args[index] as u64, dispatch.lengths[index]);
        let array = |name, address, len| Area {
            name,
            element_size: param.ty.size(),
            address,
            len,
            mode: param.mode(),
        };
        match param.kind {
            ParamKind::Scalar => {}
            ParamKind::Array { .. } | ParamKind::Reduce(_) => {
                areas.push(array(Cow::from(&param.name), address, len));
            }
            ParamKind::Table(_) => {
                let entries = pointer(address).cast::<[u64; 2]>();
                for member in 0..len {
                    // SAFETY: the argument is a live table of `len` entries, which nothing writes.
                    let [address, len] = unsafe { entries.add(member).read() };
                    let name = format!("{}[{member}]", param.name);
                    areas.push(array(name.into(), address, len as usize));
                }
                areas.push(Area {
                    element_size: size_of::<[u64; 2]>() as u32,
                    mode: Mode::In,
                    ..array(Cow::from(&param.name), address, len)
                });
            }
        }
    }
    for (map, shape) in dispatch.maps() {
        if shape.address != dispatch.args[map.param as usize] as u64 {
            let array = &dispatch.program.info.signature.params[map.param as usize];
            areas.push(Area {
                name: format!("the padded copy of {}", array.name).into(),
                element_size: map.element_size,
                address: shape.address,
                len: (shape.strides[1] * shape.sizes[2]) as usize / map.element_size as usize,
                mode: array.mode(),
            });
        }
    }
    areas.retain(|area| area.len > 0);
    areas
}

impl Area<'_> {
    /// Memory through which a kernel reports its fault.
    pub fn internal(address: u64, bytes: usize) -> Self {
        Self {
            name: Cow::Borrowed("the fault record"),
            element_size: 1,
            address,
            len: bytes,
            mode: Mode::InOut,
        }
    }

    pub fn region(&self) -> Region<'_> {
        let bytes = self.len * self.element_size as usize;
        let (start, is_writable) = (pointer(self.address), self.mode != Mode::In);
        // SAFETY: device memory is zeroed when it is allocated, and is used only under the queue's
        // lock, which the launch holds.
        let region = unsafe { Region::from_raw(&self.name, start, bytes, is_writable) };
        match self.mode {
            Mode::Out => region.unwritten(),
            Mode::In | Mode::InOut => region,
        }
    }
}
