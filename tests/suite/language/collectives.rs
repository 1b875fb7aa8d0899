//! Reductions and scans, in blocks of every size.

use fastrand::Rng;
use warpforth::{Device, DeviceKind};

use crate::support::{Outcome, Suite, TestKernel, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_cpu: blocks_of_any_size);
    tests!(suite.on_devices: blocks_of_several_axes, declared_blocks);
}

/// `then-map` composes maps `x -> a x + b`, with `a` and `b` in the halves of a cell. It is
/// associative but not commutative, so the order of the threads shows.
const KERNEL: &str = r"
\! kernel collectives
\! param X i64[N] in
\! param OUT i64[N,10] out
\! float f32
: then-map { f g }
  f 32 RSHIFT g 32 RSHIFT * 32 LSHIFT  f g 32 RSHIFT * g + $FFFFFFFF AND  OR ;
: halves  DUP 32 RSHIFT  SWAP $FFFFFFFF AND ;
: whole  SWAP 32 LSHIFT OR ;
: then-pair  whole -ROT whole SWAP then-map halves ;
TID-Z BDIM-Y * TID-Y + BDIM-X * TID-X + { rank }
X rank TH@ { x }  x 255 AND S>F { small }
x ' then-map WARP-REDUCE   x ' then-map WARP-SCAN   x WARP-SUM
small WARP-FSUM F>S   small WARP-FMAX F>S
x ' then-map BLOCK-REDUCE  x ' then-map BLOCK-SCAN  x BLOCK-SUM
small BLOCK-FSUM F>S  small BLOCK-FMAX F>S
x halves ' then-pair 2 WARP-NREDUCE whole  10 PICK = ASSERT
x halves ' then-pair 2 BLOCK-NREDUCE whole  5 PICK = ASSERT
0 9 DO  OUT rank I AT!  -1 +LOOP
";

fn then_map(f: i64, g: i64) -> i64 {
    let halves = |map: i64| ((map >> 32) as u32, map as u32);
    let ((a, b), (c, d)) = (halves(f), halves(g));
    i64::from(a.wrapping_mul(c)) << 32 | i64::from(b.wrapping_mul(c).wrapping_add(d))
}

/// What each thread of a warp or a block should get.
fn expected(group: &[i64]) -> Vec<[i64; 5]> {
    const IDENTITY: i64 = 1 << 32;
    let whole = group.iter().copied().fold(IDENTITY, then_map);
    let sum = group.iter().copied().fold(0, i64::wrapping_add);
    let small = || group.iter().map(|x| x & 255);
    let (small_sum, small_max) = (small().sum(), small().max().unwrap());
    let results = group.iter().scan(IDENTITY, |prefix, &x| {
        *prefix = then_map(*prefix, x);
        Some([whole, *prefix, sum, small_sum, small_max])
    });
    results.collect()
}

fn check(kernel: &TestKernel, device: &Device, block: (u32, u32, u32)) -> Outcome {
    let threads = (block.0 * block.1 * block.2) as usize;
    let mut random = Rng::with_seed(threads as u64);
    // With odd factors, no map forgets those before it.
    let x: Vec<i64> = (0..threads).map(|_| random.i64(..) | 1 << 32).collect();
    let mut out = vec![0_i64; 10 * threads];
    kernel
        .call(args![&x, &mut out])
        .grid(1)
        .block(block)
        .launch(device)?;

    let wanted = x.chunks(32).flat_map(expected).zip(expected(&x));
    for (thread, (got, (in_warp, in_block))) in out.chunks(10).zip(wanted).enumerate() {
        assert_eq!(
            got,
            [in_warp, in_block].concat(),
            "thread {thread} of {block:?}"
        );
    }
    Ok(())
}

fn blocks_of_any_size(device: &Device) -> Outcome {
    let kernel = compile(KERNEL);
    // The step is coprime to 32, so the larger sizes still have every size of last warp.
    let mut sizes = (1..=129).chain((130..1023).step_by(19)).chain([1023, 1024]);
    sizes.try_for_each(|size| check(&kernel, device, (size, 1, 1)))
}

fn blocks_of_several_axes(device: &Device) -> Outcome {
    let kernel = compile(KERNEL);
    let blocks = [
        (1, 1, 1),
        (1, 33, 1),
        (5, 7, 1),
        (16, 16, 1),
        (31, 33, 1),
        (32, 32, 1),
        (3, 5, 7),
    ];
    affordable(device, blocks).try_for_each(|block| check(&kernel, device, block))
}

/// Lavapipe takes seconds to compile this kernel for each block, so Vulkan gets only the fifth.
fn affordable<T>(device: &Device, blocks: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let (skipped, taken) = match device.kind() {
        DeviceKind::Vulkan => (4, 1),
        _ => (0, usize::MAX),
    };
    blocks.into_iter().skip(skipped).take(taken)
}

/// A declared block picks shorter code: for one warp, for whole warps, and for many of them.
fn declared_blocks(device: &Device) -> Outcome {
    let blocks = [
        (1, 1, 1),
        (20, 1, 1),
        (32, 1, 1),
        (11, 3, 1),
        (16, 16, 1),
        (288, 1, 1),
        (1000, 1, 1),
        (32, 32, 1),
    ];
    affordable(device, blocks).try_for_each(|block| {
        let kernel = compile(&format!(
            "{KERNEL}\\! block {},{},{}",
            block.0, block.1, block.2
        ));
        check(&kernel, device, block)
    })
}
