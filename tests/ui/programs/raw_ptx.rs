use warpforth::__private::Kernel;

static KERNEL: Kernel = Kernel::embedded("any PTX", &[], &[]);

fn main() {}
