//! The three peers, with their targets and whichever of their builds are installed.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::library::Library;
use crate::opencl::Pocl;
use crate::problem::{Contestant, Number, Problem};

pub struct Peer {
    pub name: &'static str,
    /// The most that our time may be of its time: in the geometric mean, and for any one kernel.
    pub targets: [f64; 2],
    /// Its time is that of the fastest. There are none if it is not installed.
    pub builds: Vec<Build>,
}

pub enum Build {
    Library(Library),
    Pocl(Pocl),
}

impl Build {
    pub fn prepare<I: Number, O: Number>(
        &self,
        problem: &Problem<I, O>,
    ) -> Result<Box<dyn Contestant + '_>> {
        Ok(match self {
            Self::Library(library) => Box::new(library.prepare(problem)?),
            Self::Pocl(pocl) => Box::new(pocl.prepare(problem)?),
        })
    }
}

/// Builds each peer, from the tools under `prefix` or else the system's.
pub fn all(prefix: Option<&Path>) -> Result<[Peer; 3]> {
    let find = |folder: &str, file: &str| match prefix {
        Some(prefix) => prefix.join(folder).join(file),
        None => PathBuf::from(file),
    };
    let ispc = ISPC_TARGETS.iter();
    let ispc = ispc.map(|target| Library::ispc(&find("bin", "ispc"), target).map(Build::Library));
    let pocl = ["loopvec", "cbs"].into_iter();
    let pocl =
        pocl.map(|method| Pocl::open(&find("lib", "libOpenCL.so.1"), method).map(Build::Pocl));
    let rust = vec![Build::Library(Library::plain_rust()?)];
    Ok([
        peer("ISPC", [2.0, 4.0], ispc.collect()),
        peer("PoCL", [0.35, 1.1], pocl.collect()),
        peer("Rust", [0.6, 3.0], Ok(rust)),
    ])
}

const ISPC_TARGETS: [&str; 2] = match cfg!(target_arch = "aarch64") {
    true => ["neon-i32x4", "neon-i32x8"],
    false => ["avx2-i32x8", "avx2-i32x16"],
};

fn peer(name: &'static str, targets: [f64; 2], builds: Result<Vec<Build>>) -> Peer {
    let builds = builds.unwrap_or_else(|why| {
        println!("{name} is not installed, or does not work, so it is left out: {why:#}\n");
        Vec::new()
    });
    Peer {
        name,
        targets,
        builds,
    }
}
