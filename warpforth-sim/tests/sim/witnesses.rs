//! Triton's kernels for Hopper, and what the sanitizer says when one is damaged.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use warpforth_sim::{Error, Launch, Module, Region, ReportKind, TensorMap};

use crate::support::Buffer;

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/witnesses")
}

fn numbers(list: &Value) -> Vec<u64> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item.as_u64().unwrap()).collect()
}

/// An element type: its size and, for a float, the bits of its exponent and of its fraction.
fn format_of(element: &str) -> (usize, Option<(u32, u32)>) {
    match element {
        "s8" => (1, None),
        "s32" => (4, None),
        "e4m3" => (1, Some((4, 3))),
        "e5m2" => (1, Some((5, 2))),
        "f16" => (2, Some((5, 10))),
        "bf16" => (2, Some((8, 7))),
        "f32" => (4, Some((8, 23))),
        _ => panic!("unknown element {element}"),
    }
}

/// For a value that the type holds exactly, and as a normal number.
fn encode(element: &str, value: f64) -> u64 {
    match format_of(element) {
        (_, Some((exponent, fraction))) if value != 0.0 => {
            let magnitude = value.abs().to_bits() >> (52 - fraction);
            let rebias = (1024 - (1 << (exponent - 1))) << fraction;
            u64::from(value < 0.0) << (exponent + fraction) | (magnitude - rebias)
        }
        _ => value as i64 as u64,
    }
}

fn decode(element: &str, bytes: &[u8]) -> f64 {
    let bits = (bytes.iter().rev()).fold(0, |bits, &byte| bits << 8 | u32::from(byte));
    let Some((exponent, fraction)) = format_of(element).1 else {
        let spare = 32 - 8 * bytes.len();
        return ((bits << spare) as i32 >> spare).into();
    };
    let (power, digits) = (
        bits >> fraction & ((1 << exponent) - 1),
        bits % (1 << fraction),
    );
    let significand = digits + (u32::from(power != 0) << fraction);
    let scale = power.max(1) as i32 - (1 << (exponent - 1)) + 1 - fraction as i32;
    let sign = if bits >> (exponent + fraction) == 1 {
        -1.0
    } else {
        1.0
    };
    sign * f64::from(significand) * 2f64.powi(scale)
}

/// One matrix, or several of one size.
struct Matrices {
    rows: usize,
    cols: usize,
    values: Vec<f64>,
}

impl Matrices {
    fn at(&self, batch: usize, row: usize, col: usize) -> f64 {
        self.values[(batch * self.rows + row) * self.cols + col]
    }
}

struct Witness {
    ptx: String,
    json: Value,
}

impl Witness {
    fn read(name: &str) -> Self {
        let text = |extension| fs::read_to_string(folder().join(name).with_extension(extension));
        Self {
            ptx: text("ptx").unwrap(),
            json: serde_json::from_str(&text("json").unwrap()).unwrap(),
        }
    }

    fn list(&self, key: &str) -> &[Value] {
        self.json[key].as_array().unwrap()
    }

    fn scalar(&self, name: &str) -> f64 {
        let named = self
            .list("parameters")
            .iter()
            .find(|each| each["name"] == name);
        named.unwrap()["value"].as_f64().unwrap()
    }

    fn is_attention(&self) -> bool {
        self.json["entry"] == "attention"
    }

    /// Launches it on small whole numbers, and gives every array afterwards.
    fn run(&self, sanitize: bool) -> Result<Vec<Matrices>, Error> {
        let (arrays, mut random) = (self.list("arrays"), fastrand::Rng::with_seed(90));
        let unit = if self.is_attention() { 0.25 } else { 1.0 };
        let element = |index: usize| arrays[index]["element"].as_str().unwrap();
        let mut buffers: Vec<Buffer> = (0..arrays.len())
            .map(|index| {
                let size = format_of(element(index)).0;
                let count: u64 = numbers(&arrays[index]["shape"]).iter().product();
                let mut buffer = Buffer::new(&vec![0; count as usize * size / 4]);
                for bytes in buffer.bytes().chunks_mut(size) {
                    let bits = encode(element(index), f64::from(random.i8(-3..=3)) * unit);
                    bytes.copy_from_slice(&bits.to_le_bytes()[..size]);
                }
                buffer
            })
            .collect();

        let regions: Vec<Region> = (arrays.iter().zip(&mut buffers))
            .map(|(array, buffer)| match array["role"] == "out" {
                true => Region::writable("out", buffer.bytes()),
                false => Region::read_only("in", buffer.bytes()),
            })
            .collect();
        let params = self.params(&regions);
        let axes = |key| [0, 1, 2].map(|axis| numbers(&self.json[key])[axis] as u32);
        let mut launch = Launch::new(axes("grid"), axes("block"), &params, &regions);
        launch.dynamic_shared_bytes = self.json["dynamic_shared_bytes"].as_u64().unwrap() as u32;
        launch.options.sanitize = sanitize;
        let module = Module::parse(&self.ptx).unwrap_or_else(|error| panic!("{error}"));
        module.entries()[0].launch(&launch).result?;

        let read = |(index, buffer): (usize, &mut Buffer)| {
            let shape = numbers(&arrays[index]["shape"]);
            let elements = buffer.bytes().chunks(format_of(element(index)).0);
            Matrices {
                rows: shape[shape.len() - 2] as usize,
                cols: shape[shape.len() - 1] as usize,
                values: elements
                    .map(|bytes| decode(element(index), bytes))
                    .collect(),
            }
        };
        Ok(buffers.iter_mut().enumerate().map(read).collect())
    }

    fn params(&self, regions: &[Region]) -> Vec<u64> {
        let address = |name: &Value| {
            let index = self
                .list("arrays")
                .iter()
                .position(|each| each["name"] == *name);
            regions[index.unwrap()].address()
        };
        let mut params = Vec::new();
        for param in self.list("parameters") {
            if let Some(map) = param.get("tensor_map") {
                let map = TensorMap {
                    address: address(&map["array"]),
                    element_bytes: map["element_bytes"].as_u64().unwrap(),
                    sizes: numbers(&map["global_dim"]),
                    strides: numbers(&map["global_strides"]),
                    box_sizes: numbers(&map["box_dim"]),
                    swizzle_bytes: map["swizzle_bytes"].as_u64().unwrap(),
                };
                params.extend(map.encode().unwrap());
            } else if let Some(array) = param.get("address_of") {
                params.push(address(array));
            } else if param["type"] == "f32" {
                params.push((param["value"].as_f64().unwrap() as f32).to_bits().into());
            } else {
                params.push(param["value"].as_i64().unwrap() as u64);
            }
        }
        params
    }

    /// What the JSON says that an element of the output must be.
    fn expected(&self, arrays: &[Matrices], batch: usize, i: usize, j: usize) -> f64 {
        let (a, b) = (&arrays[0], &arrays[1]);
        let sum = |count, term: &dyn Fn(usize) -> f64| (0..count).map(term).sum::<f64>();
        match self.json["computes"].as_str().unwrap() {
            "c = a @ b" => sum(a.cols, &|k| a.at(batch, i, k) * b.at(batch, k, j)),
            "c = a @ transpose(b)" => sum(a.cols, &|k| a.at(0, i, k) * b.at(0, j, k)),
            "c = transpose(a) @ b" => sum(a.rows, &|k| a.at(0, k, i) * b.at(0, k, j)),
            "c = transpose(a @ b)" => sum(a.cols, &|k| a.at(0, j, k) * b.at(0, k, i)),
            _ => {
                let row = (self.scalar("top") as i64 + i as i64) as usize;
                let col = self.scalar("left") as usize + j;
                if row < a.rows && col < a.cols {
                    a.at(0, row, col)
                } else {
                    0.0
                }
            }
        }
    }

    fn attention(&self, arrays: &[Matrices]) -> Vec<f64> {
        let (q, k, v, scale) = (&arrays[0], &arrays[1], &arrays[2], self.scalar("scale"));
        let mut output = Vec::new();
        for i in 0..q.rows {
            let dot = |j| {
                (0..q.cols)
                    .map(|x| q.at(0, i, x) * k.at(0, j, x))
                    .sum::<f64>()
            };
            let weights: Vec<f64> = (0..=i).map(|j| (scale * dot(j)).exp2()).collect();
            let total: f64 = weights.iter().sum();
            let mean = |x| (0..=i).map(|j| weights[j] * v.at(0, j, x)).sum::<f64>() / total;
            output.extend((0..v.cols).map(mean));
        }
        output
    }

    /// How many elements of the output are not as stated.
    fn errors(&self, arrays: &[Matrices]) -> usize {
        let Matrices { rows, cols, values } = &arrays[arrays.len() - 1];
        let (expected, tolerance) = if self.is_attention() {
            (self.attention(arrays), 2f64.powi(-9))
        } else {
            let at = |n| self.expected(arrays, n / cols / rows, n / cols % rows, n % cols);
            ((0..values.len()).map(at).collect(), 0.0)
        };
        let pairs = values.iter().zip(expected);
        pairs
            .filter(|&(found, wanted)| (found - wanted).abs() > tolerance)
            .count()
    }

    /// The same kernel with each `old` replaced.
    fn damaged(name: &str, old: &str, new: &str) -> Self {
        let mut witness = Self::read(name);
        assert!(witness.ptx.contains(old), "{name} has no `{old}`");
        witness.ptx = witness.ptx.replace(old, new);
        witness
    }
}

#[test]
fn every_witness_gives_its_stated_result() {
    let (mut count, mut failures) = (0, Vec::new());
    for file in fs::read_dir(folder()).unwrap() {
        let file = file.unwrap().file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(".ptx") else {
            continue;
        };
        let witness = Witness::read(name);
        count += 1;
        match witness.run(true).map(|arrays| witness.errors(&arrays)) {
            Ok(0) => {}
            Ok(errors) => failures.push(format!("{name}: {errors} wrong elements")),
            Err(error) => failures.push(format!("{name}: {error}")),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert_eq!(count, 29);
}

#[test]
fn the_sanitizer_finds_each_missing_wait_and_fence() {
    use ReportKind::*;
    let (ring, plain) = ("gemm_specialised", "gemm_mn_wide_64");
    let wait = "wgmma.wait_group.sync.aligned";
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
