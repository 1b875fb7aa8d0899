//! Kernels in each form of `forth_kernel!`, launched through their generated functions.

use warpforth::{Absent, Device, Error, Result, forth_kernel};

forth_kernel! {
    /// A doc comment on a definition is only a comment.
    : square ( n -- n*n )  DUP * ;

    #[threads(k, m)]
    fn transpose(m: i32, k: i32, from: &[[i16; k]; m], #[out] into: &mut [[i16; m]; k]) {
        from GLOBAL-Y GLOBAL-X AT@  into GLOBAL-X GLOBAL-Y AT!
    }

    #[const(WIDTH = 4, OFFSET = -1)]
    #[block(WIDTH)]
    #[grid(n / WIDTH)]
    #[min_blocks(2)]
    #[shared(tile: [i32; WIDTH] align 32)]
    #[private(scratch: [i32; 2])]
    #[table(weights: [i32; 4] = [1, 10, 100, -1000])]
    pub(crate) fn reverse_and_weigh(x: &mut [i32; n]) {
        x GLOBAL-ID TH@  tile TID-X TH!
        BARRIER
        tile WIDTH OFFSET + TID-X - TH@  scratch 1 TH!
        scratch 1 TH@  weights TID-X TH@ *  x GLOBAL-ID TH!
    }

    #[block(1)]
    #[grid(1)]
    #[pad(rows, cols to 2)]
    fn padded_length(rows: u8, cols: u8, x: &[[i8; cols]; rows], #[out] seen: &mut [i64; 1]) {
        x LENGTH  seen 0 TH!
    }

    #[threads(1)]
    fn every_kind(extra: Option<&[u8]>, rows: &[&[i32]], #[reduce(*)] r#type: &mut i64) {
        extra LENGTH 1+ square  rows 1 TH@ 0 TH@ *  TO type
    }

    #[cfg(any())]
    fn transpose() { NO-SUCH-WORD }
}

#[test]
fn a_signature_gives_the_parameters() -> Result<()> {
    let device = Device::best()?;
    let mut turned = [0; 6];
    transpose(2, 3, &[1, 2, 3, 4, 5, 6], &mut turned).launch(&device)?;
    assert_eq!(turned, [1, 4, 2, 5, 3, 6]);

    let (first, second) = (device.copyin(&[0])?, device.copyin(&[5])?);
    let rows = device.attach([&first, &second])?;
    let mut product = 2;
    every_kind(Absent, &rows, &mut product).launch(&device)?;
    assert_eq!(product, 2 * 5);
    every_kind(&[0, 0], &rows, &mut product).launch(&device)?;
    assert_eq!(product, 10 * 9 * 5);
    Ok(())
}

#[test]
fn attributes_give_the_other_directives() -> Result<()> {
    let mut x = [1, 2, 3, 4, 5, 6, 7, 8];
    reverse_and_weigh(&mut x).launch(&Device::best()?)?;
    assert_eq!(x, [4, 30, 200, -1000, 8, 70, 600, -5000]);
    Ok(())
}

#[test]
fn the_token_form_takes_options() {
    forth_kernel! {
        #[opt_level(0)]
        #[target(sm_89)]
        #[math(strict)]
        #[debug_info(none)]
        fn plain(x: &mut [f32; 1]) { x 0 TH@ DUP F* 1.0 F+ x 0 TH! }
    }
    assert!(plain::PTX.contains(".target sm_89"));
    assert!(!plain::PTX.contains("fma") && !plain::PTX.contains(".loc"));
    assert!(plain::PTX.contains(plain::SIGNATURE) && plain::SIGNATURE.contains("plain("));
}

#[test]
fn the_string_form_takes_options_and_constants() -> Result<()> {
    forth_kernel!(
        r"\! kernel main
          \! const TILE-M 1
          \! const SCALE 1.0
          \! const TARGET 0
          \! param X f32[1]
          \! threads 1
          X 0 TH@ SCALE F*  TILE-M TARGET + S>F F+  X 0 TH!",
        name = affine,
        "TILE-M" = -8,
        "target" = 5,
        scale = 0.5,
        opt_level = 2,
        target = "sm_80",
        math = strict,
        debug_info = none,
        disable_pass = simplify,
    );
    let mut x = [8.0];
    affine(&mut x).launch(&Device::best()?)?;
    assert_eq!(x, [1.0]);
    assert!(affine::PTX.contains(".target sm_80"));
    assert!(!affine::PTX.contains("fma") && !affine::PTX.contains(".loc"));
    Ok(())
}

#[test]
fn the_file_form_names_main_after_its_file() -> Result<()> {
    forth_kernel!(file = "tests/conformance/comments-and-layout.forth");
    let mut out = [0; 2];
    let launch = comments_and_layout(&mut out, 6).grid(1).block(1);
    launch.launch(&Device::best()?)?;
    assert_eq!(out, [12, 7]);
    Ok(())
}

#[test]
fn words_survive_macro_rules() -> Result<()> {
    macro_rules! elementwise {
        ($(#[$attribute:meta])* $visibility:vis $name:ident: $element:ty => $($word:tt)*) => {
            forth_kernel! {
                $(#[$attribute])*
                $visibility fn $name(x: &mut [$element; n]) {
                    x GLOBAL-ID TH@  $($word)*  x GLOBAL-ID TH!
                }
            }
        };
    }
    elementwise!(#[threads(n)] odd: i32 => 2* 1+);
    let mut x = [1, 2];
    odd(&mut x).launch(&Device::best()?)?;
    assert_eq!(x, [3, 5]);
    Ok(())
}

#[test]
fn a_word_may_hold_a_metavariable() -> Result<()> {
    macro_rules! stepping {
        ($tree:tt, $literal:literal, $name:ident) => {
            forth_kernel! {
                #[threads(1)]
                fn step(x: &mut [i32; 4]) {
                    100 -$tree +  100 -$literal +  100 3 - $tree +  x $name@
                    x 0 TH4!
                }
            }
        };
    }
    stepping!(5, 7, I32);
    let mut x = [9, 0, 0, 0];
    step(&mut x).launch(&Device::best()?)?;
    assert_eq!(x, [95, 93, 102, 9]);
    Ok(())
}

forth_kernel! {
    #[threads(1)]
    fn in_tokens(at: i64, x: &mut [i64; 1]) {
        /* größe */ 1 x at TH! // the store in tokens
    }
}

forth_kernel!(
    r"\! kernel in-raw-string
      \! param AT i64
      \! param X i64[1]
      \! threads 1
      1 X AT TH! \ the store in a raw string
    "
);

forth_kernel!(
    "\\! kernel in-string\n\\! param AT i64\n\\! param X i64[1]\n\\! threads 1\n\
     1\tX AT TH! \\ the store in a string"
);

#[test]
fn faults_and_line_info_point_into_the_rust_file() -> Result<()> {
    let mut arrays = [[0]; 3];
    let [a, b, c] = &mut arrays;
    for (launch, ptx, form) in [
        (in_tokens(1, a), in_tokens::PTX, "tokens"),
        (in_raw_string(1, b), in_raw_string::PTX, "a raw string"),
        (in_string(1, c), in_string::PTX, "a string"),
    ] {
        let (line, column) = place_of_store(form);
        let Err(Error::Fault(fault)) = launch.launch(&Device::best()?) else {
            panic!("the store in {form} should fault");
        };
        let place = format!("--> tests/macros.rs:{line}:{column}");
        assert!(fault.to_string().contains(&place), "{fault}");
        assert!(ptx.contains("\"tests/macros.rs\""));
        let is_store =
            |text: &str| text.contains(".loc") && text.contains(&format!(" {line} {column}"));
        assert!(ptx.lines().any(is_store), "{ptx}");
    }
    Ok(())
}

/// The line and column, in this file, of the `TH!` that a comment marks.
fn place_of_store(form: &str) -> (usize, usize) {
    let mark = format!("the store in {form}");
    let mut lines = include_str!("macros.rs").lines().zip(1..);
    let (text, line) = lines.find(|(text, _)| text.contains(&mark)).unwrap();
    let before = text.split("TH!").next().unwrap();
    (line, before.chars().count() + 1)
}

/// As a crate does that builds on WarpForth.
mod facade {
    pub use warpforth::forth_kernel as kernels;
}

facade::kernels! {
    #[derive(Debug, Default, PartialEq)]
    #[repr(align(16))]
    struct Sample { at: [f32; 3], r#type: u32 }

    /// A type whose fields cannot be named.
    #[bind(Lanes, opaque)]
    struct Quad { x: f32, y: f32, z: f32, w: f32 }

    #[const(AXES = 3, GAIN = 0.5)]
    #[threads(n)]
    fn sample(points: &[[f32; AXES]; n], shift: Quad, is_marked: bool, kind: usize, samples: &mut [Sample; n]) {
        samples GLOBAL-ID TH { s -- }
        AXES 0 DO  points GLOBAL-ID I AT@ GAIN F* shift .w@ F+  s .at I TH!  LOOP
        kind is_marked AND  s .type!
    }

    #[types(From = [i8, u32], To = [f32, f64])]
    #[threads(n)]
    fn convert<From, To>(scale: To, x: &[From; n], #[out] y: &mut [To; n]) {
        x GLOBAL-ID TH@ S>F scale F*  y GLOBAL-ID TH!
    }
}

type Lanes = [f32; 4];

forth_kernel!(
    r"
    \! struct RAY-HIT
    \! field DEPTH f32
    \! field MATERIAL-ID u32
    \! kernel first-depth
    \! param hits RAY-HIT[] in
    \! param depth f32[1] out
    \! threads 1
    hits .depth@ depth 0 TH!

    \! kernel size-of
    \! types T u8 f64
    \! param x T[1] in
    \! param size i32[1] out
    \! threads 1
    T CONSTANT BYTES  x DROP  BYTES size 0 TH!
"
);

#[test]
fn structs_rows_and_constants_have_rust_types() -> Result<()> {
    let (device, mut samples) = (Device::cpu(), [Sample::default()]);
    let (rows, shift) = (vec![[2.0; sample::AXES]], [0.0, 0.0, 0.0, 4.0]);
    sample(&rows, shift, true, 7, &mut samples).launch(&device)?;
    assert_eq!(
        samples,
        [Sample {
            at: [2.0 * sample::GAIN + 4.0; 3],
            r#type: 7
        }]
    );
    sample(&[0.0, 2.0, 4.0], shift, false, 7, &mut samples).launch(&device)?;
    assert_eq!(
        samples,
        [Sample {
            at: [4.0, 5.0, 6.0],
            r#type: 0
        }]
    );

    let mut depth = [0.0];
    first_depth(
        &[RayHit {
            depth: 1.5,
            material_id: 0,
        }],
        &mut depth,
    )
    .launch(&device)?;
    assert_eq!(depth, [1.5]);
    Ok(())
}

#[test]
fn a_generic_kernel_runs_the_instance_of_its_types() -> Result<()> {
    let (device, mut singles, mut doubles, mut size) = (Device::cpu(), [0_f32], [0_f64], [0]);
    convert(0.5, &[-3_i8], &mut singles).launch(&device)?;
    convert(1.0, &[u32::MAX], &mut doubles).launch(&device)?;
    assert_eq!((singles, doubles), ([-1.5], [u32::MAX.into()]));
    convert(1.0, &[u32::MAX], &mut singles).launch(&device)?;
    assert_eq!(singles, [u32::MAX as f32]);
    assert!(convert::i8_f64::SIGNATURE.contains("double scale, const int8_t *x"));

    size_of(&[0_f64], &mut size).launch(&device)?;
    assert_eq!((size, size_of::u8::BYTES), ([8], 1));
    Ok(())
}

#[test]
fn an_attribute_can_pad() -> Result<(), warpforth::Error> {
    let mut length = [0];
    padded_length(1, 3, &[0; 3], &mut length).launch(&Device::cpu())?;
    assert_eq!(length, [8]);
    Ok(())
}
