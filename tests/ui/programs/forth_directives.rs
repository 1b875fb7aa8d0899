use warpforth::forth_kernel;

forth_kernel! {
    #[threads(m)]
    fn unknown_extent(x: &mut [i64; n]) { 1 x ! }

    #[math(quick)]
    fn unknown_mode() {}

    #[shared(tile: [f32; 0])]
    fn empty_tile() {}

    #[table(primes: [i32; 4] = [2, 3, 5])]
    fn short_table() {}

    #[opt_level(7)]
    fn bad_level() {}

    fn read_only(x: &[i64; 1]) { 1 x ! }
}

fn main() {}
