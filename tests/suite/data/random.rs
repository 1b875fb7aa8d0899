//! Random programs over random structs and strides, against a model that works on plain bytes.
//!
//! Each index reads fields of its neighbours in one tensor and of a struct by value, and stores
//! fields of its own element of another. One program in five reaches one step too far.

use std::fmt::Write;
use std::time::{Duration, Instant};

use fastrand::Rng;
use warpforth::__private::Arg;
use warpforth::{Device, Error, Tensor};

use crate::support::{Outcome, Suite, compile_at};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: programs_agree_with_the_model);
}

fn programs_agree_with_the_model(device: &Device) -> Outcome {
    let seconds = std::env::var("WARPFORTH_FUZZ_SECONDS").map_or(Ok(0), |text| text.parse())?;
    let end = Instant::now() + Duration::from_secs(seconds);
    let mut seeds = (0..).take_while(|&seed| seed < 12 || Instant::now() < end);
    seeds.try_for_each(|seed| match seed % 3 {
        0 => check::<6>(device, seed),
        1 => check::<20>(device, seed),
        _ => check::<32>(device, seed),
    })
}

/// An integer, or an array of them, somewhere in a struct.
#[derive(Clone)]
struct Leaf {
    /// The words that lead to it from the struct.
    path: String,
    offset: usize,
    size: usize,
    is_signed: bool,
    count: usize,
}

/// Declares a struct of exactly so many bytes, aligned to at most `align`.
fn declare(
    random: &mut Rng,
    name: &str,
    bytes: usize,
    align: usize,
    text: &mut String,
) -> Vec<Leaf> {
    let (mut leaves, mut fields, mut offset) = (Vec::new(), String::new(), 0);
    let usual = 1 << random.usize(..4);
    while offset < bytes {
        let widest = 1 << (offset | align | 8).trailing_zeros();
        let size = if random.bool() {
            usual
        } else {
            1 << random.usize(..4)
        }
        .min(widest);
        let count = random.usize(1..=((bytes - offset) / size).min(4));
        let field = format!("f{offset}");
        if count > 1 && name.len() < 3 && random.u8(..3) == 0 {
            let inner = format!(
                "{name}{}",
                char::from(b'A' + fields.lines().count() as u8 % 26)
            );
            let parts = declare(random, &inner, size * count, size, text);
            leaves.extend(parts.into_iter().map(|leaf| Leaf {
                path: format!(".{field} {}", leaf.path),
                offset: offset + leaf.offset,
                ..leaf
            }));
            let _ = writeln!(fields, r"\! field {field} {inner}");
        } else {
            let (is_signed, path) = (size == 8 || random.bool(), format!(".{field}"));
            let ty = format!("{}{}", if is_signed { 'i' } else { 'u' }, 8 * size);
            let brackets = if count > 1 {
                format!("[{count}]")
            } else {
                String::new()
            };
            let _ = writeln!(fields, r"\! field {field} {ty}{brackets}");
            leaves.push(Leaf {
                path,
                offset,
                size,
                is_signed,
                count,
            });
        }
        offset += size * count;
    }
    let _ = write!(text, "\\! struct {name}\n{fields}");
    leaves
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// The source's element so many steps further along an axis, which wraps unless it `strays`.
    Neighbour {
        axis: usize,
        steps: usize,
        strays: bool,
    },
    Value,
    Target,
}

/// A load into the running sum, or a store of it.
struct Step {
    owner: Owner,
    leaf: Leaf,
    /// The index into the leaf, unless the first index of the tensor chooses it.
    element: Option<usize>,
    stores: bool,
}

const INDICES: [&str; 3] = ["GLOBAL-X", "GLOBAL-Y", "GLOBAL-Z"];

impl Step {
    fn forth(&self, rank: usize) -> String {
        let mut text = String::from(match self.owner {
            Owner::Neighbour { .. } => "source",
            Owner::Value => "value",
            Owner::Target => "target",
        });
        if self.owner != Owner::Value {
            for own in 0..rank {
                let _ = write!(text, " {}", INDICES[rank - 1 - own]);
                let _ = match self.owner {
                    Owner::Neighbour {
                        axis, strays: true, ..
                    } if axis == own => write!(text, " 1+"),
                    Owner::Neighbour { axis, steps, .. } if axis == own => {
                        write!(text, " {steps} + n{axis} MOD")
                    }
                    _ => Ok(()),
                };
            }
            text += [" TH", " AT", " AT3"][rank - 1];
        }
        let Leaf { path, count, .. } = &self.leaf;
        let sigil = if self.stores { '!' } else { '@' };
        let access = match self.element {
            Some(_) if *count == 1 => format!("{text} {path}{sigil}"),
            Some(element) => format!("{text} {path} {element} TH{sigil}"),
            None => format!("{text} {path} {} {count} MOD TH{sigil}", INDICES[rank - 1]),
        };
        match self.stores {
            true => format!("DUP {access}\n"),
            false => format!("31 * {access} +\n"),
        }
    }

    fn apply(&self, sum: &mut i64, first_index: usize, bytes: &mut [u8]) {
        let Leaf {
            offset,
            size,
            is_signed,
            count,
            ..
        } = self.leaf;
        let bytes =
            &mut bytes[offset + size * self.element.unwrap_or(first_index % count)..][..size];
        if self.stores {
            return bytes.copy_from_slice(&sum.to_le_bytes()[..size]);
        }
        let mut all = [if is_signed && bytes[size - 1] > 127 {
            0xFF
        } else {
            0
        }; 8];
        all[..size].copy_from_slice(bytes);
        *sum = sum.wrapping_mul(31).wrapping_add(i64::from_le_bytes(all));
    }
}

/// A tensor's place in its memory.
struct View<const N: usize> {
    memory: Vec<[u8; N]>,
    first: usize,
    strides: Vec<isize>,
}

impl<const N: usize> View<N> {
    /// Unless it is `plain`, its axes are shuffled, and some are stepped or reversed.
    fn new(random: &mut Rng, shape: &[usize], is_plain: bool) -> Self {
        let mut order: Vec<usize> = (0..shape.len()).rev().collect();
        let (mut strides, mut first, mut span) = (vec![0; shape.len()], random.usize(..3), 1);
        if !is_plain {
            random.shuffle(&mut order);
        }
        for axis in order {
            let step = if is_plain {
                1
            } else {
                [1, 1, -1, 2, -3][random.usize(..5)]
            };
            strides[axis] = span as isize * step;
            first += usize::from(step < 0) * (shape[axis] - 1) * strides[axis].unsigned_abs();
            span *= shape[axis] * step.unsigned_abs();
        }
        let memory = (0..span + 3)
            .map(|_| [0; N].map(|_| random.u8(..)))
            .collect();
        Self {
            memory,
            first,
            strides,
        }
    }

    fn at(&self, indices: &[usize]) -> usize {
        let steps = indices
            .iter()
            .zip(&self.strides)
            .map(|(&index, stride)| index as isize * stride);
        self.first.wrapping_add_signed(steps.sum())
    }
}

fn check<const N: usize>(device: &Device, seed: u64) -> Outcome {
    let random = &mut Rng::with_seed(seed);
    let mut text = String::new();
    let leaves = declare(random, "S", N, 1 << N.trailing_zeros(), &mut text);
    let rank = random.usize(1..=3);
    let shape = Vec::from_iter(
        (0..rank).map(|axis| random.usize(1..if axis + 1 == rank { 40 } else { 5 })),
    );
    let (is_on_device, strays, copies) = (random.bool(), random.u8(..5) == 0, random.u8(..4) == 0);
    let is_strided = [random.bool(), random.bool()];

    let mut step = |owner: Option<Owner>| {
        let leaf = leaves[random.usize(..leaves.len())].clone();
        let (axis, steps) = (random.usize(..rank), random.usize(..3));
        let neighbour = Owner::Neighbour {
            axis,
            steps,
            strays: false,
        };
        let owner = owner.unwrap_or([neighbour, Owner::Value, Owner::Target][random.usize(..3)]);
        let element = (random.u8(..4) > 0).then(|| random.usize(..leaf.count));
        let stores = !matches!(owner, Owner::Neighbour { .. }) && random.bool();
        Step {
            owner,
            leaf,
            element,
            stores,
        }
    };
    let mut steps = Vec::from_iter((0..12).map(|_| step(None)));
    steps.push(step(Some(Owner::Neighbour {
        axis: seed as usize % rank,
        steps: 0,
        strays,
    })));
    steps.push(Step {
        stores: true,
        ..step(Some(Owner::Target))
    });

    let extents = Vec::from_iter((0..rank).map(|axis| format!("n{axis}")));
    let (axes, clauses) = (
        extents.join(","),
        is_strided.map(|it| if it { "strided" } else { "" }),
    );
    let _ = writeln!(
        text,
        "\\! kernel random\n\\! param value S\n\\! allow unused-parameter"
    );
    let _ = writeln!(text, r"\! param source S[{axes}] in {}", clauses[0]);
    let _ = writeln!(text, r"\! param target S[{axes}] {}", clauses[1]);
    let _ = writeln!(
        text,
        "\\! threads {}",
        Vec::from_iter(extents.into_iter().rev()).join(",")
    );
    if copies {
        let own = Vec::from_iter(INDICES[..rank].iter().rev().copied()).join(" ");
        let _ = writeln!(
            text,
            "value target {own} {} STRUCT-COPY",
            ["TH", "AT", "AT3"][rank - 1]
        );
    }
    text += "1\n";
    text.extend(steps.iter().map(|step| step.forth(rank)));
    text += "DROP";

    let value = [0; N].map(|_| random.u8(..));
    let [mut source, mut target] =
        is_strided.map(|is_strided| View::<N>::new(random, &shape, is_on_device && !is_strided));
    let mut expected = target.memory.clone();
    for position in (0..shape.iter().product()).filter(|_| !strays) {
        let index =
            |axis: usize| position / shape[axis + 1..].iter().product::<usize>() % shape[axis];
        let own = Vec::from_iter((0..rank).map(index));
        let (mut sum, mut value, element) = (1, value, &mut expected[target.at(&own)]);
        if copies {
            *element = value;
        }
        for step in &steps {
            let bytes = match step.owner {
                Owner::Neighbour { axis, steps, .. } => {
                    let mut near = own.clone();
                    near[axis] = (near[axis] + steps) % shape[axis];
                    let at = source.at(&near);
                    &mut source.memory[at]
                }
                Owner::Value => &mut value,
                Owner::Target => &mut *element,
            };
            step.apply(&mut sum, own[0], bytes);
        }
    }

    let kernel = compile_at([0, 1, 2, 3, 3, 3][random.usize(..6)], &text);
    macro_rules! launch {
        ($from:expr, $to:expr) => {{
            let from = Tensor::strided($from, source.first, &shape, &source.strides)?;
            let mut to = Tensor::strided($to, target.first, &shape, &target.strides)?;
            kernel
                .call(args![Arg::scalar(value), &from, &mut to])
                .launch(device)
        }};
    }
    let outcome = if is_on_device {
        let (from, mut to) = (
            device.copyin(&source.memory)?,
            device.copyin(&target.memory)?,
        );
        let outcome = launch!(&from, &mut to);
        outcome.and_then(|()| to.copy_to(&mut target.memory))
    } else {
        launch!(&source.memory, &mut target.memory)
    };
    match outcome {
        Err(Error::Fault(fault)) if strays => assert_eq!(fault.array(), Some("source")),
        Ok(()) if !strays => {}
        other => panic!("seed {seed} gave {other:?}:\n{text}"),
    }
    assert!(
        target.memory == expected,
        "seed {seed} differs from the model:\n{text}"
    );
    Ok(())
}
