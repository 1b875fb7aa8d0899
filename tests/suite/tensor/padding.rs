//! Padded copies: for maps whose rows are misaligned, and for the directive `pad`.

use warpforth::DeviceKind;

use super::*;

pub fn register(suite: &mut Suite) {
    let name = "padded_maps_serve_every_launch";
    on_path(suite, name, Path::Hopper, padded_maps_serve_every_launch);
    suite.on_mock_device(&format!("tensor::{name}"), padded_maps_serve_every_launch);
    tests!(suite.on_cpu: only_stored_maps_are_copied_back, an_extent_stays_within_its_type);
    tests!(suite.on_cpu: hopper_code_keeps_the_given_extents);
    tests!(suite.on_devices: rounded_extents_serve_every_launch);
    tests!(suite.on_mock_device: rounded_extents_serve_every_launch);
    suite.on_mock_device(
        "tensor::padding::no_room_means_the_portable_code",
        no_room_means_the_portable_code,
    );
}

/// Moves the first 8 rows of one plane to another array's, and the first element plainly.
const MOVE: &str = r"
    \! kernel move
    \! param COLS i32
    \! param FROM i16[2,9,COLS] in
    \! param TO i16[2,9,COLS]
    \! param FIRST i16[1,COLS]
    \! map FROM-MAP FROM box 8,16
    \! map TO-MAP TO box 8,16
    \! shared TILE i16[8,16] swizzle 32
    \! ring R 1 readers 1
    \! block 128
    \! grid 1
    R [: DROP  FROM-MAP 1 PLANE 0 0 TILE TILE@ ;] RING-FILL  R RING-TAKE DROP
    TID-X 0= IF  TILE TO-MAP 1 PLANE 0 0 TILE!  FROM 0 TH@ FIRST 0 TH!  THEN";

fn padded_maps_serve_every_launch(device: &Device) -> Outcome {
    let kernel = kernel(MOVE, &[]);
    for (cols, start) in [(3, 0), (8, 1), (13, 5)] {
        let numbers = Vec::from_iter(1..=(start + 18 * cols + 1) as i16);
        let (from, nothing) = (device.copyin(&numbers)?, vec![-1_i16; numbers.len()]);
        let (from, moved) = (from.slice(start..)?, start + 9 * cols..start + 17 * cols);
        let mut expected = nothing.clone();
        expected[moved.clone()].copy_from_slice(&numbers[moved]);
        let (cols, mut first) = (cols as i32, device.create::<i16>(cols)?);

        let (host, mut to) = (&numbers[start..], nothing.clone());
        (kernel.call(args![cols, host, &mut to[start..], &mut first])).launch(device)?;
        assert_eq!((&to, first.to_vec()?[0]), (&expected, host[0]));

        let mut to = device.copyin(&nothing)?;
        (kernel.call(args![cols, &from, &mut to.slice_mut(start..)?, &mut first]))
            .enqueue(device)?;
        assert_eq!(to.to_vec()?, expected);

        let mut recording = device.record(to, |recorder, to| {
            recorder.add(kernel.call(args![cols, &from, &mut to.slice_mut(start..)?, &mut first]))
        })?;
        recording.state_mut().copy_from(&nothing)?;
        recording.replay()?;
        assert_eq!(recording.state().to_vec()?, expected);
    }
    Ok(())
}

fn only_stored_maps_are_copied_back(device: &Device) -> Outcome {
    let (from, mut to, mut first) = ([7_i16; 54], [0_i16; 54], [0_i16; 3]);
    let with_map = |map: &str| MOVE.replace(r"\! shared", &format!("\\! map {map}\n\\! shared"));
    let idle = format!("{}  M DROP", with_map("M FIRST box 8,16"));
    (kernel(&idle, &[]).call(args![3, &from, &mut to, &mut first])).launch(device)?;
    assert_eq!(first, [7, 0, 0]);

    let constant = MOVE.replace(",COLS]", ",3]");
    (kernel(&constant, &[]).call(args![0, &from, &mut to, &mut first])).launch(device)?;
    assert_eq!(to[26..], [[0].as_slice(), &[7; 24], &[0; 3]].concat());

    let twice = with_map("M TO box 8,16").replace("THEN", "TILE M 0 0 TILE!  THEN");
    let launched = (kernel(&twice, &[]).call(args![3, &from, &mut to, &mut first])).launch(device);
    assert_error!(
        launched,
        InvalidArgument,
        "`TO-MAP`",
        "multiple of 16 bytes"
    );
    Ok(())
}

/// Each row of `B` grows to 16 bytes, and the mock has 1 GiB.
fn no_room_means_the_portable_code(device: &Device) -> Outcome {
    let (zeros, mut c) = (device.create::<f16>(1 << 26)?, [f16::ZERO]);
    let launch = GEMM_F16.call(args![1, 1, 1 << 26, &zeros, &zeros, &mut c]);
    let explanation = launch.explain(device)?.to_string();
    let why = "not `gemm_f16$hopper`: it needs padded copies of its arrays: cannot allocate";
    assert!(explanation.contains(why), "{explanation}");
    // Nor is there room for what `pad` asks, which a launch can do without.
    assert!(!explanation.contains("with a padded copy"), "{explanation}");
    Ok(())
}

/// Adds each row's sum to those of its elements that are not 9, and tells the extents that it was given.
const ADD_SUMS: &str = r"
    \! kernel add-sums
    \! param COLS u8
    \! param X i32[ROWS,COLS] in
    \! param Y i32[ROWS,COLS] out
    \! param SEEN i32[2] out
    \! pad ROWS, COLS to 4
    \! block 1
    \! grid 1
    ROWS SEEN 0 TH!  COLS SEEN 1 TH!
    ROWS 0 +DO
      0  COLS 0 +DO  X J I AT@ +  LOOP
      COLS 0 +DO  X J I AT@ 9 <> IF  DUP X J I AT@ +  Y J I AT!  THEN  LOOP  DROP
    LOOP";

fn rounded_extents_serve_every_launch(device: &Device) -> Outcome {
    let (kernel, x) = (kernel(ADD_SUMS, &[]), [1, 2, 9, 4, 5, 9]);
    let is_padded = matches!(device.kind(), DeviceKind::Cuda | DeviceKind::Cpu);
    let extents = if is_padded { [4, 4] } else { [2, 3] };

    let (mut y, mut seen) = ([-1; 6], [0; 2]);
    let explanation = (kernel.call(args![3_u8, &x, &mut y, &mut seen])).explain(device)?;
    assert_eq!(explanation.padded == ["X", "Y"], is_padded);
    (kernel.call(args![3_u8, &x, &mut y, &mut seen])).launch(device)?;
    assert_eq!((y, seen), ([13, 14, 0, 22, 23, 0], extents));

    // What the kernel does not write stays, as does what follows the array.
    let (x, mut seen) = (device.copyin(&x)?, device.create::<i32>(2)?);
    let (mut y, expected) = (device.copyin(&[-1; 7])?, [13, 14, -1, 22, 23, -1, -1]);
    (kernel.call(args![3_u8, &x, &mut y.slice_mut(..6)?, &mut seen])).enqueue(device)?;
    assert_eq!(y.to_vec()?, expected);

    let mut recording = device.record(y, |recorder, y| {
        recorder.add(kernel.call(args![3_u8, &x, &mut y.slice_mut(..6)?, &mut seen]))
    })?;
    for _ in 0..2 {
        recording.state_mut().copy_from(&[-1; 7])?;
        recording.replay()?;
        assert_eq!(recording.state().to_vec()?, expected);
    }
    Ok(())
}

fn an_extent_stays_within_its_type(device: &Device) -> Outcome {
    let kernel = kernel(ADD_SUMS, &[]);
    for (cols, extents) in [(249_u8, [4, 252]), (253, [1, 253])] {
        let (x, mut y, mut seen) = (vec![1; cols.into()], vec![0; cols.into()], [0; 2]);
        (kernel.call(args![cols, &x, &mut y, &mut seen])).launch(device)?;
        assert_eq!((y, seen), (vec![i32::from(cols) + 1; cols.into()], extents));
    }
    Ok(())
}

fn hopper_code_keeps_the_given_extents(device: &Device) -> Outcome {
    let text = r"
        \! kernel copy
        \! param X i32[N] in
        \! param Y i32[] out
        \! pad N to 8
        \! block 128
        \! grid 1
        TILE-FENCE  TID-X N < IF  X TID-X TH@  Y TID-X TH!  THEN";
    let mut y = [0; 3];
    (kernel(text, &[]).call(args![&[1, 2, 3], &mut y])).launch(device)?;
    assert_eq!(y, [1, 2, 3]);
    Ok(())
}
