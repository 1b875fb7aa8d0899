//! Turns a kernel's fault report into words.

use std::fmt;

use warpforth_abi::{FaultKind, FaultReport, FaultSite, KernelInfo};

/// The first check that failed in a launch.
///
/// ```text
/// kernel `blur` read past the end of `image`: element 1048576 of 1048576
///   --> kernels/blur.forth:14:22, in `neighbour`, block (4095,0,0), thread (255,0,0)
/// ```
///
/// ```
/// warpforth::forth_kernel! {
///     #[threads(1)]
///     fn poke(x: &mut [i32], index: i32) {
///         7 x index TH!
///     }
/// }
///
/// match poke(&mut [0; 4], 4).launch(&warpforth::Device::best()?) {
///     Err(warpforth::Error::Fault(fault)) => assert_eq!(fault.array(), Some("x")),
///     other => panic!("expected a fault, not {other:?}"),
/// }
/// # Ok::<(), warpforth::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fault {
    kernel: String,
    array: Option<String>,
    /// What the kernel did, as a phrase that follows its name.
    deed: String,
    site: FaultSite,
    block: [u32; 3],
    thread: [u32; 3],
}

impl Fault {
    /// The fault that `report` describes, or `None` if it names no check of this kernel.
    pub(crate) fn new(info: &KernelInfo, report: &FaultReport) -> Option<Self> {
        let site = info.sites.get(report.site.checked_sub(1)? as usize)?;
        let array = match site.kind {
            FaultKind::OutOfBounds { .. }
            | FaultKind::BadColumn { .. }
            | FaultKind::FarIndex
            | FaultKind::Misaligned(_) => info.arrays.get(report.array as usize),
            FaultKind::StrayAddress { .. } | FaultKind::Other(_) => None,
        };
        Some(Self {
            kernel: info.signature.name.clone(),
            array: array.map(|(name, _)| name.clone()),
            deed: describe(&site.kind, array, report.operands),
            site: site.clone(),
            block: report.block,
            thread: report.thread,
        })
    }

    /// The kernel's name, as written.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The array that was accessed wrongly, if the fault concerns one.
    pub fn array(&self) -> Option<&str> {
        self.array.as_deref()
    }

    /// The file that holds the faulting word.
    pub fn file(&self) -> &str {
        &self.site.file
    }

    /// The line of the faulting word, from 1.
    pub fn line(&self) -> u32 {
        self.site.line
    }

    /// The column of the faulting word, from 1.
    pub fn column(&self) -> u32 {
        self.site.column
    }

    /// The faulting block's position in the grid.
    pub fn block(&self) -> [u32; 3] {
        self.block
    }

    /// The faulting thread's position in its block.
    pub fn thread(&self) -> [u32; 3] {
        self.thread
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "kernel `{}` {}", self.kernel, self.deed)?;
        write!(f, "  --> {}:{}:{}", self.file(), self.line(), self.column())?;
        if !self.site.definition.is_empty() {
            write!(f, ", in `{}`", self.site.definition)?;
        }
        let (block, thread) = (Triple(self.block), Triple(self.thread));
        write!(f, ", block {block}, thread {thread}")
    }
}

/// Prints a position or a size as `(x,y,z)`.
pub(crate) struct Triple<T>(pub [T; 3]);

impl<T: fmt::Display> fmt::Display for Triple<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = &self.0;
        write!(f, "({x},{y},{z})")
    }
}

fn describe(kind: &FaultKind, array: Option<&(String, u32)>, operands: [i64; 2]) -> String {
    let (name, element_size) = match array {
        Some((name, size)) => (format!("`{name}`"), (*size).max(1)),
        None => ("an array".to_owned(), 1),
    };
    let [offset, length] = operands;
    match *kind {
        FaultKind::OutOfBounds { write, size, scale } => {
            let offset = offset.wrapping_mul(scale.into());
            let verb = if write { "wrote" } else { "read" };
            let side = if offset < 0 {
                "before the start"
            } else {
                "past the end"
            };
            let place = describe_access(offset, size, length, element_size);
            format!("{verb} {side} of {name}: {place}")
        }
        FaultKind::BadColumn { .. } => {
            format!("indexed outside an axis of {name}: index {offset} of {length}")
        }
        FaultKind::FarIndex if offset == i64::MIN => {
            format!("indexed far outside {name}: index {offset}, which `F>S` gives for a NaN")
        }
        FaultKind::FarIndex => format!("indexed far outside {name}: index {offset}"),
        FaultKind::Misaligned(alignment) => format!(
            "made a misaligned access to {name}: the address of byte {offset} is not a multiple \
             of {alignment}"
        ),
        FaultKind::StrayAddress { write: true } => {
            format!(
                "wrote to address {offset:#x}, which is in none of the arrays that it may write"
            )
        }
        FaultKind::StrayAddress { write: false } => {
            format!("read from address {offset:#x}, which is in none of its arrays")
        }
        FaultKind::Other(ref phrase) => phrase.clone(),
    }
}

/// Counts in elements where the access covers whole ones, and otherwise in bytes.
fn describe_access(offset: i64, size: u32, length: i64, element_size: u32) -> String {
    // A part of a struct counts as that struct.
    if element_size > 8 && size < element_size {
        let size = i64::from(element_size);
        return format!("element {} of {}", offset.div_euclid(size), length / size);
    }
    let in_elements = offset % i64::from(element_size) == 0 && size.is_multiple_of(element_size);
    let (unit, scale) = match in_elements {
        true => ("element", i64::from(element_size)),
        false => ("byte", 1),
    };
    let (first, count, length) = (offset / scale, i64::from(size) / scale, length / scale);
    if count <= 1 {
        return format!("{unit} {first} of {length}");
    }
    let last = i128::from(first) + i128::from(count - 1);
    format!("{unit}s {first} to {last} of {length}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accesses_are_counted_in_the_unit_that_fits() {
        assert_eq!(describe_access(40, 4, 40, 4), "element 10 of 10");
        assert_eq!(describe_access(-4, 4, 40, 4), "element -1 of 10");
        assert_eq!(describe_access(32, 16, 40, 4), "elements 8 to 11 of 10");
        assert_eq!(describe_access(84, 4, 80, 8), "bytes 84 to 87 of 80");
        assert_eq!(describe_access(48, 0, 40, 4), "element 12 of 10");
        assert_eq!(
            describe_access(i64::MAX, 2, 8, 8),
            "bytes 9223372036854775807 to 9223372036854775808 of 8"
        );
    }
}
