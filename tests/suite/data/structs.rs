//! Structs in every kind of array, and by value.

use warpforth::__private::Arg;
use warpforth::Device;

use super::assert_fails;
use crate::support::{Outcome, Suite, compile, compile_at};

pub fn register(suite: &mut Suite) {
    tests!(suite.at_both_levels: structs_pass_through_every_space, a_word_has_its_own_scratch_array);
    tests!(suite.on_devices: an_index_stays_inside_its_field, sizes_and_flags_are_scalars);
    tests!(suite.on_devices_and_mock: tables_and_casts_hold_structs);
    tests!(suite.test: neighbouring_fields_move_together);
}

warpforth::forth_kernel! {
    #[derive(Debug, PartialEq)]
    struct Tag { id: u16, bits: [i8; 2] }

    #[derive(Debug, PartialEq)]
    struct Body { pos: [f32; 3], tag: Tag, hits: u32 }
}

const STRUCTS: &str = r"
    \! struct Tag
    \! field id u16
    \! field bits i8[2]
    \! struct Body
    \! field pos f32[3]
    \! field tag Tag
    \! field hits u32
";

fn body(index: u8) -> Body {
    let tag = Tag {
        id: index.into(),
        bits: [1, -(index as i8)],
    };
    Body {
        pos: [index.into(), 0.5, -1.0],
        tag,
        hits: 7,
    }
}

fn structs_pass_through_every_space(device: &Device, level: u8) -> Outcome {
    let text = r"\! kernel reverse
        \! param shift Body
        \! param bodies Body[n]
        \! shared tile Body[4]
        \! private own Body
        \! block 4
        \! grid n/4
        bodies GLOBAL-ID TH  tile TID-X TH STRUCT-COPY  BARRIER
        tile 3 TID-X - TH  own STRUCT-COPY
        shift .pos TID-X 3 MOD TH@  own .pos 0 TH+!
        own .tag .bits 1 TH@  shift .tag .bits 1 TH@ *  own .tag .id!
        own  bodies GLOBAL-ID TH STRUCT-COPY
        bodies LENGTH  bodies GLOBAL-ID TH .hits ATOMIC+ DROP";
    let kernel = compile_at(level, &format!("{STRUCTS}{text}"));
    let mut bodies: Vec<Body> = (0..8).map(body).collect();
    let shift = body(3);
    kernel
        .call(args![Arg::scalar(shift), &mut bodies])
        .launch(device)?;
    for (index, actual) in (0..).zip(bodies) {
        let mut expected = Body {
            hits: 15,
            ..body(index ^ 3)
        };
        expected.pos[0] += shift.pos[usize::from(index) % 4 % 3];
        expected.tag.id *= 3;
        assert_eq!(actual, expected);
    }
    Ok(())
}

fn an_index_stays_inside_its_field(device: &Device) -> Outcome {
    let text = r"\! kernel poke
        \! param bodies Body[]
        \! param which i32
        \! param axis i32
        \! threads 1
        9.0 bodies which TH .pos axis TH!";
    let (kernel, mut bodies) = (compile(&format!("{STRUCTS}{text}")), [body(0), body(1)]);
    let mut poke =
        |which: i32, axis: i32| kernel.call(args![&mut bodies, which, axis]).launch(device);
    assert_fails(poke(0, 3), "outside an axis of `bodies`: index 3 of 3");
    assert_fails(poke(1, -1), "index -1 of 3");
    assert_fails(poke(2, 1), "wrote past the end of `bodies`: element 2 of 2");
    poke(1, 2)?;
    assert_eq!(
        bodies,
        [
            body(0),
            Body {
                pos: [1.0, 0.5, 9.0],
                ..body(1)
            }
        ]
    );
    Ok(())
}

fn tables_and_casts_hold_structs(device: &Device) -> Outcome {
    let text = r"\! kernel count
        \! param lists Tag[][]
        \! threads 2
        lists GLOBAL-ID TH@ { list -- }  list LENGTH  list .id!";
    let kernel = compile(&format!("{STRUCTS}{text}"));
    let (mut first, mut words) = (device.copyin(&[body(5).tag; 3])?, device.create::<u16>(4)?);
    let (mut first_view, mut second) = (first.slice_mut(..)?, words.cast_mut::<Tag>()?);
    let mut lists = device.attach_mut([&mut first_view, &mut second])?;
    kernel.call([Arg::table_mut(&mut lists)]).launch(device)?;
    drop(lists);
    assert_eq!(
        first.to_vec()?[0],
        Tag {
            id: 3,
            ..body(5).tag
        }
    );
    assert_eq!(words.to_vec()?, [2, 0, 0, 0]);
    assert_fails(words.cast::<Body>(), "8 bytes are not a whole number of");
    Ok(())
}

fn sizes_and_flags_are_scalars(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel mark
        \! param n usize
        \! param step isize
        \! param wanted bool
        \! param x isize[n] out
        \! threads n
        GLOBAL-ID n 1- < wanted AND  step AND  x GLOBAL-ID TH!",
    );
    for (wanted, expected) in [(1_u8, [-300, -300, 0]), (0, [0; 3])] {
        let mut x = [9_isize; 3];
        kernel
            .call(args![3_usize, -300_isize, wanted, &mut x])
            .launch(device)?;
        assert_eq!(x, expected);
    }
    let huge = kernel
        .call(args![usize::MAX, 0_isize, 0_u8, &mut [0_isize]])
        .launch(device);
    assert_fails(huge, "a kernel's `usize` is below 2^63");
    Ok(())
}

fn a_word_has_its_own_scratch_array(device: &Device, level: u8) -> Outcome {
    let kernel = compile_at(
        level,
        r": around { n xt -- n }  SCRATCH own i32[2, 2]  n own 1 n 1 AND AT 0 TH+!  xt EXECUTE
          own 2 TH@ own 3 TH@ + + ;
        \! kernel nest
        \! param x i32[n]
        \! threads n
        x GLOBAL-ID TH@ { trips -- }
        0  trips 0 +DO  I 1+ [: 100 [: 0 ;] around ;] around +  LOOP  x GLOBAL-ID TH!",
    );
    let mut x = [0, 1, 4];
    kernel.call(args![&mut x]).launch(device)?;
    assert_eq!(x, [0, 101, 410]);
    Ok(())
}

fn neighbouring_fields_move_together() -> Outcome {
    let kernel = compile(
        r"\! struct Particle
        \! field pos f32[3]
        \! field mass f32
        \! field vel f32[3]
        \! field hits u32
        \! kernel drift
        \! param ps Particle[n]
        \! threads n
        ps GLOBAL-ID TH { p -- }
        3 0 DO  p .vel I TH@ p .mass@ F*  p .pos I TH+!  LOOP  p .hits@ 1+ p .hits!",
    );
    let mut entries = kernel.ptx.split(".visible .entry ");
    let fastest = entries.find(|code| code.starts_with(&kernel.info.entries[0].symbol));
    let accesses = fastest
        .unwrap()
        .lines()
        .filter(|line| line.contains("ld.global") || line.contains("st.global"));
    let accesses: Vec<&str> = accesses.collect();
    let vectors = accesses.iter().filter(|line| line.contains(".v4."));
    assert!(accesses.len() <= 4 && vectors.count() >= 3, "{accesses:#?}");
    Ok(())
}
