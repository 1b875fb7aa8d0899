use warpforth::forth_kernel;

forth_kernel!(
    r"
    \! kernel typo
    \! param X i64[1]
    1 DPU + X !
    "
);
forth_kernel!(r"\! kernel main");
forth_kernel!(r"\! kernel tiled", TILE = 64);
forth_kernel!(r"\! kernel quick", math = quick);
forth_kernel!(": square DUP * ;");
forth_kernel!("\\! kernel a-b\n\\! kernel a_b");
forth_kernel!("kernels/saxpy.forth");

fn main() {}
