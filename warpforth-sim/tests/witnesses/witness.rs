//! A witness's inputs, parameters and stated result, for the interpreter's tests and a GPU's.

use std::fs;
use std::path::Path;

use serde_json::Value;

pub fn numbers(list: &Value) -> Vec<u64> {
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

pub struct Witness {
    pub ptx: String,
    pub json: Value,
}

/// The witnesses in a folder.
pub fn names(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let names =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".ptx")?.into()));
    names.collect()
}

impl Witness {
    pub fn read(folder: &Path, name: &str) -> Self {
        let text = |extension| fs::read_to_string(folder.join(name).with_extension(extension));
        Self {
            ptx: text("ptx").unwrap(),
            json: serde_json::from_str(&text("json").unwrap()).unwrap(),
        }
    }

    pub fn list(&self, key: &str) -> &[Value] {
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
        self.json["entry"]
            .as_str()
            .unwrap()
            .starts_with("attention")
    }

    /// The grid or the block.
    pub fn axes(&self, key: &str) -> [u32; 3] {
        [0, 1, 2].map(|axis| numbers(&self.json[key])[axis] as u32)
    }

    pub fn shared_bytes(&self) -> u32 {
        self.json["dynamic_shared_bytes"].as_u64().unwrap() as u32
    }

    /// The bytes of each array, which hold small whole numbers or quarters of them.
    pub fn inputs(&self) -> Vec<Vec<u8>> {
        let mut random = fastrand::Rng::with_seed(90);
        let unit = if self.is_attention() { 0.25 } else { 1.0 };
        let fill = |array: &Value| {
            let element = array["element"].as_str().unwrap();
            let count: u64 = numbers(&array["shape"]).iter().product();
            let bits = (0..count).map(|_| encode(element, f64::from(random.i8(-3..=3)) * unit));
            let size = format_of(element).0;
            Vec::from_iter(bits.flat_map(|bits| bits.to_le_bytes().into_iter().take(size)))
        };
        self.list("arrays").iter().map(fill).collect()
    }

    /// The words of each parameter. `encode_map` takes a map's description and its array's address.
    pub fn params(
        &self,
        addresses: &[u64],
        encode_map: impl Fn(&Value, u64) -> [u64; 16],
    ) -> Vec<Vec<u64>> {
        let address = |name: &Value| {
            let mut arrays = self.list("arrays").iter();
            addresses[arrays.position(|each| each["name"] == *name).unwrap()]
        };
        let words = |param: &Value| {
            if let Some(map) = param.get("tensor_map") {
                encode_map(map, address(&map["array"])).to_vec()
            } else if let Some(array) = param.get("address_of") {
                vec![address(array)]
            } else if param["type"] == "f32" {
                vec![(param["value"].as_f64().unwrap() as f32).to_bits().into()]
            } else {
                vec![param["value"].as_i64().unwrap() as u64]
            }
        };
        self.list("parameters").iter().map(words).collect()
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

    /// How many elements of the output are not as stated, given every array after a launch.
    pub fn errors(&self, arrays: &[Vec<u8>]) -> usize {
        let read = |(array, bytes): (&Value, &Vec<u8>)| {
            let (shape, element) = (numbers(&array["shape"]), array["element"].as_str().unwrap());
            let elements = bytes.chunks(format_of(element).0);
            Matrices {
                rows: shape[shape.len() - 2] as usize,
                cols: shape[shape.len() - 1] as usize,
                values: elements.map(|bytes| decode(element, bytes)).collect(),
            }
        };
        let arrays = &Vec::from_iter(self.list("arrays").iter().zip(arrays).map(read));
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
}
