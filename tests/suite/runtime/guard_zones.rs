//! Throws random indices, lengths and geometries at kernels whose arrays lie between guard zones.
//! Each launch is right, or faults exactly when a model in Rust leaves an array. No guard changes.

use fastrand::Rng;
use warpforth::__private::forget_faults;
use warpforth::{Device, DeviceKind, Error, Launch};

use crate::support::{Outcome, Suite, TestKernel, compile_at};

const CASES: u64 = 150;
const GUARD: usize = 64;
const GUARD_VALUE: i32 = 0x5A5A_5A5A;

const PARAMETERS: &str = r"\! kernel wander
\! param FROM i32[] in
\! param TO-ARRAY i32[]
\! param PICKS i64[] in
\! param COUNT i64
\! param STRIDE i64
\! param OFFSET i64
: copy ( from to -- )  SWAP FROM SWAP TH@  TO-ARRAY ROT TH! ;
";

/// A way to copy `COUNT` elements.
struct Pattern {
    name: &'static str,
    body: &'static str,
    /// The indices from which and to which the `i`th is copied.
    indices: fn(&Case, i: i64) -> (i128, i128),
}

const PATTERNS: &[Pattern] = &[
    Pattern {
        name: "strided_load",
        body: "\\! threads COUNT\nGLOBAL-ID STRIDE * OFFSET +  GLOBAL-ID copy",
        indices: |case, i| (case.affine(i), i.into()),
    },
    Pattern {
        name: "shifted_store",
        body: "\\! threads COUNT\nGLOBAL-ID  GLOBAL-ID OFFSET + copy",
        indices: |case, i| (i.into(), i128::from(i) + i128::from(case.offset)),
    },
    Pattern {
        name: "gather",
        body: "\\! threads COUNT\nPICKS GLOBAL-ID TH@  GLOBAL-ID copy",
        indices: |case, i| (case.picks[i as usize].into(), i.into()),
    },
    Pattern {
        name: "grid_stride_loop",
        body: "GLOBAL-ID COUNT < IF
            COUNT GLOBAL-ID DO  I STRIDE * OFFSET +  I copy  BDIM-X GDIM-X * +LOOP
        THEN",
        indices: |case, i| (case.affine(i), i.into()),
    },
    Pattern {
        name: "backward_loop",
        body: "GLOBAL-ID 0= COUNT 0> AND IF  0 COUNT 1- DO  I OFFSET +  I copy  -1 +LOOP  THEN",
        indices: |case, i| (i128::from(i) + i128::from(case.offset), i.into()),
    },
];

pub fn register(suite: &mut Suite) {
    for pattern in PATTERNS {
        for level in [0, 3] {
            let name = format!("runtime::guard_zones::{}::O{level}", pattern.name);
            suite.on_devices(&name, move |device| try_cases(device, level, pattern));
        }
    }
}

#[derive(Debug)]
struct Case {
    count: i64,
    stride: i64,
    offset: i64,
    picks: Vec<i64>,
    /// Where each array lies in the one buffer.
    from: std::ops::Range<usize>,
    to: std::ops::Range<usize>,
    grid: usize,
    block: usize,
}

impl Case {
    /// Most numbers lie near an edge, where a check that is off by one shows.
    fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let longest = random.choice([6, 70, 1100]).unwrap();
        let count = random.usize(..longest);
        let stride = random
            .choice([1, 1, 1, 1, 2, 3, 0, -1, 1 << 30, 1 << 32])
            .unwrap();
        let near = [0, 0, 0, 0, 0, 1, 4, -1, count as i64 - 1];
        let offset = if random.usize(..10) > 0 {
            random.choice(near).unwrap()
        } else {
            wild(random)
        };
        let needed = count * stride.clamp(1, 3) as usize;
        let mut array = |start: usize, length: usize| {
            let start = start + GUARD + random.choice([0, 0, 1, 2]).unwrap();
            start
                ..start
                    + length.saturating_add_signed(random.choice([-1, 0, 0, 0, 1, 4, 4]).unwrap())
        };
        let from = array(0, needed);
        let to = array(from.end.next_multiple_of(4), count);
        let mut picks: Vec<_> = (0..count)
            .map(|_| random.usize(..from.len().max(1)) as i64)
            .collect();
        if count > 0 && random.usize(..2) == 0 {
            let stray = [from.len() as i64, wild(random)];
            picks[random.usize(..count)] = random.choice(stray).unwrap();
        }
        let (grid, block) = (1 + random.usize(..5), 1 + random.usize(..96));
        Self {
            count: count as i64,
            stride,
            offset,
            picks,
            from,
            to,
            grid,
            block,
        }
    }

    fn affine(&self, i: i64) -> i128 {
        i128::from(i) * i128::from(self.stride) + i128::from(self.offset)
    }

    /// The memory after the launch, or `None` if it must fault.
    fn model(&self, pattern: &Pattern, before: &[i32]) -> Option<Vec<i32>> {
        let mut after = before.to_vec();
        for i in 0..self.count {
            let (from, to) = (pattern.indices)(self, i);
            let value = before[self.from.clone()].get(usize::try_from(from).ok()?)?;
            *after[self.to.clone()].get_mut(usize::try_from(to).ok()?)? = *value;
        }
        Some(after)
    }

    fn with_geometry<'a>(&self, pattern: &Pattern, launch: Launch<'a>) -> Launch<'a> {
        match pattern.body.contains("threads") {
            true => launch,
            false => launch.grid(self.grid).block(self.block),
        }
    }
}

fn wild(random: &mut Rng) -> i64 {
    random
        .choice([
            -1,
            1 << 30,
            1 << 31,
            1 << 32,
            -(1 << 32),
            1 << 40,
            (1 << 60) + 1,
        ])
        .unwrap()
}

fn try_cases(device: &Device, level: u8, pattern: &Pattern) -> Outcome {
    let kernel = compile_at(level, &format!("{PARAMETERS}{}", pattern.body));
    let mut faults = 0;
    for seed in 0..CASES {
        let mut case = Case::new(seed);
        // A Vulkan driver compiles the kernel again for each size of block.
        if device.kind() == DeviceKind::Vulkan {
            case.block = [1, 7, 32, 75][case.block % 4];
        }
        // The sanitizer keeps a short launch from the entries that merge accesses.
        device.set_sanitizer(seed % 4 == 0);
        let faulted = try_case(device, &kernel, pattern, &case);
        faults += u64::from(faulted.map_err(|why| format!("seed {seed}: {why}"))?);
    }
    assert!(
        (CASES / 5..CASES * 4 / 5).contains(&faults),
        "{faults} faults test only one side"
    );
    Ok(())
}

/// Gives whether the launch faulted.
fn try_case(
    device: &Device,
    kernel: &TestKernel,
    pattern: &Pattern,
    case: &Case,
) -> Result<bool, Box<dyn std::error::Error>> {
    let mut before = vec![GUARD_VALUE; case.to.end + GUARD];
    for index in case.from.clone().chain(case.to.clone()) {
        before[index] = index as i32;
    }
    let mut buffer = device.copyin(&before)?;
    let (front, mut back) = buffer.split_at_mut(case.to.start)?;
    let (from, mut to) = (
        front.slice(case.from.clone())?,
        back.slice_mut(..case.to.len())?,
    );
    let args = args![
        &from,
        &mut to,
        &case.picks,
        case.count,
        case.stride,
        case.offset
    ];
    let result = case
        .with_geometry(pattern, kernel.call(args))
        .launch(device);

    forget_faults(device)?;
    let mut after = buffer.to_vec()?;
    let faulted = result.is_err();
    let expected = match (result, case.model(pattern, &before)) {
        (Ok(()), Some(expected)) => expected,
        (Err(Error::Fault(_)), None) => {
            if after[case.to.clone()].contains(&GUARD_VALUE) {
                return Err("a guard zone was read".into());
            }
            after[case.to.clone()].copy_from_slice(&before[case.to.clone()]);
            before
        }
        (Ok(()), None) => return Err("a stray access did not fault".into()),
        (Err(error), _) => return Err(error.into()),
    };
    match after
        .iter()
        .zip(&expected)
        .position(|(after, expected)| after != expected)
    {
        None => Ok(faulted),
        Some(index) => Err(format!("element {index} is wrong; the target is {:?}", case.to).into()),
    }
}
