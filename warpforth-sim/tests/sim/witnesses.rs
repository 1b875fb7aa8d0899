//! Triton's kernels for Hopper, and what the sanitizer says when one is damaged.

#[path = "../witnesses/witness.rs"]
mod witness;

use std::path::PathBuf;

use serde_json::Value;
use warpforth_sim::{Error, Launch, Module, Region, ReportKind, TensorMap};

use crate::support::Buffer;
use witness::{Witness, names, numbers};

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/witnesses")
}

fn encode_map(map: &Value, address: u64) -> [u64; 16] {
    let map = TensorMap {
        address,
        element_bytes: map["element_bytes"].as_u64().unwrap(),
        sizes: numbers(&map["global_dim"]),
        strides: numbers(&map["global_strides"]),
        box_sizes: numbers(&map["box_dim"]),
        swizzle_bytes: map["swizzle_bytes"].as_u64().unwrap(),
    };
    map.encode().unwrap()
}

impl Witness {
    /// Launches it, and gives every array afterwards.
    fn run(&self, sanitize: bool) -> Result<Vec<Vec<u8>>, Error> {
        let buffer = |bytes: Vec<u8>| {
            let mut buffer = Buffer::new(&vec![0; bytes.len() / 4]);
            buffer.bytes().copy_from_slice(&bytes);
            buffer
        };
        let mut buffers = Vec::from_iter(self.inputs().into_iter().map(buffer));
        let regions: Vec<Region> = (self.list("arrays").iter().zip(&mut buffers))
            .map(|(array, buffer)| match array["role"] == "out" {
                true => Region::writable("out", buffer.bytes()),
                false => Region::read_only("in", buffer.bytes()),
            })
            .collect();
        let addresses = Vec::from_iter(regions.iter().map(Region::address));
        let params = self.params(&addresses, encode_map).concat();
        let mut launch = Launch::new(self.axes("grid"), self.axes("block"), &params, &regions);
        launch.dynamic_shared_bytes = self.shared_bytes();
        launch.options.sanitize = sanitize;
        let module = Module::parse(&self.ptx).unwrap_or_else(|error| panic!("{error}"));
        module.entries()[0].launch(&launch).result?;
        Ok(buffers.iter_mut().map(|it| it.bytes().to_vec()).collect())
    }

    /// The same kernel with each `old` replaced.
    fn damaged(name: &str, old: &str, new: &str) -> Self {
        let mut witness = Self::read(&folder(), name);
        assert!(witness.ptx.contains(old), "{name} has no `{old}`");
        witness.ptx = witness.ptx.replace(old, new);
        witness
    }
}

#[test]
fn every_witness_gives_its_stated_result() {
    let (names, mut failures) = (names(&folder()), Vec::new());
    for name in &names {
        let witness = Witness::read(&folder(), name);
        match witness.run(true).map(|arrays| witness.errors(&arrays)) {
            Ok(0) => {}
            Ok(errors) => failures.push(format!("{name}: {errors} wrong elements")),
            Err(error) => failures.push(format!("{name}: {error}")),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert_eq!(names.len(), 34);
}

#[test]
fn the_sanitizer_finds_each_missing_wait_and_fence() {
    use ReportKind::*;
    let (ring, plain) = ("gemm_specialised", "gemm_mn_wide_64");
    let (cluster, wait) = ("gemm_cluster_ring", "wgmma.wait_group.sync.aligned");
    let cases = [
        // A tile is read without a wait for its load.
        (
            plain,
            "mbarrier.try_wait.parity.shared::cta.b64 complete,",
            "setp.eq.u32 complete, 0, 0; //",
            UnfinishedCopy,
        ),
        // The sums are stored while the last product is in flight.
        (
            ring,
            &format!("{wait} 0"),
            &format!("{wait} 1"),
            UnfinishedProduct,
        ),
        // A stage is released while its product is in flight.
        (ring, &format!("{wait} 1"), &format!("{wait} 2"), Race),
        // One warp releases a stage for all, without meeting them.
        (ring, "bar.sync \t0, 256;", "", Race),
        (ring, "fence.proxy.async.shared::cta;", "", MissingFence),
        (
            ring,
            "cp.async.bulk.wait_group.read \t0;",
            "",
            AbandonedCopy,
        ),
        (ring, "], 32768;", "], 32784;", EndlessLoop),
        (plain, "mbarrier.init", "// ", UnwrittenRead),
        (cluster, "[%r7], 2;", "[%r7], 3;", EndlessLoop),
        (cluster, "%rs1, 3;", "%rs1, 7;", AbsentBlock),
    ];
    for (name, old, new, kind) in cases {
        match Witness::damaged(name, old, new).run(true) {
            Err(Error::Report(report)) => assert_eq!(report.kind, kind, "`{old}`: {report}"),
            other => panic!("`{old}` gave {:?}", other.err()),
        }
    }
}

#[test]
fn a_product_ends_as_late_as_it_may() {
    let wait = "wgmma.wait_group.sync.aligned";
    let witness = Witness::damaged(
        "gemm_specialised",
        &format!("{wait} 0"),
        &format!("{wait} 1"),
    );
    assert_ne!(witness.errors(&witness.run(false).unwrap()), 0);
}
