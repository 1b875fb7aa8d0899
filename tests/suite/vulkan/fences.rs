//! What Vulkan's memory model demands of fences and loops, which a software driver would forgive.

use spirv::{Op, Scope};
use warpforth::Device;

use crate::support::{Outcome, Suite, compile};

const HEADER: &str = "\\! kernel k\n\\! param DATA i32[33]\n\\! grid 1\n\\! block 32\n";
const PUBLISH: &str = "TID-X DATA TID-X TH!  BARRIER  TID-X 0= IF  7 DATA 32 TH ATOMIC!  THEN";

pub fn register(suite: &mut Suite) {
    tests!(suite.test: a_barrier_takes_the_scope_of_a_fence, only_fence_is_sequential);
    tests!(suite.test: an_endless_loop_has_an_effect_in_the_body_of_a_ptx_word_too);
    tests!(suite.on_devices: fences_change_no_data);
}

/// The operands of each instruction of one kind.
fn instructions(body: &str, wanted: Op) -> Vec<Vec<u32>> {
    let module = compile(&format!("{HEADER}{body}")).spirv;
    let (mut rest, mut found) = (&module[5..], Vec::new());
    while let [first, ..] = *rest {
        let instruction;
        (instruction, rest) = rest.split_at(first as usize >> 16);
        found.extend((first & 0xFFFF == wanted as u32).then(|| instruction[1..].to_vec()));
    }
    found
}

fn a_barrier_takes_the_scope_of_a_fence() -> Outcome {
    for (body, scope) in [
        ("TID-X DATA TID-X TH!  BARRIER", Scope::Workgroup),
        (PUBLISH, Scope::QueueFamily),
    ] {
        let (barriers, constants) = (
            instructions(body, Op::ControlBarrier),
            instructions(body, Op::Constant),
        );
        let value = |id| constants.iter().find(|it| it[1] == id).map(|it| it[2]);
        assert_eq!(value(barriers[0][0]), Some(Scope::Workgroup as u32));
        assert_eq!(value(barriers[0][1]), Some(scope as u32), "{body}");
    }
    Ok(())
}

fn only_fence_is_sequential() -> Outcome {
    let counts = |body| !instructions(body, Op::AtomicIAdd).is_empty();
    assert!(counts("1 DATA 0 TH!  FENCE"));
    assert!(!counts(PUBLISH));
    Ok(())
}

fn an_endless_loop_has_an_effect_in_the_body_of_a_ptx_word_too() -> Outcome {
    let body = r#": spin ( x -- y )  PTX" { a:s32 -- y:s32 } mov.s32 y, a;"
        BEGIN DUP WHILE 2 + REPEAT ;
        DATA 0 TH@ spin DATA 0 TH!"#;
    assert!(!instructions(body, Op::AtomicOr).is_empty());
    Ok(())
}

fn fences_change_no_data(device: &Device) -> Outcome {
    let mut data = [0_i32; 33];
    let kernel = compile(&format!("{HEADER}{PUBLISH}  FENCE"));
    kernel.call(args![&mut data]).launch(device)?;
    assert!(data.into_iter().eq((0..32).chain([7])));
    Ok(())
}
