//! Memory that Vulkan gives one type, used at several; and the atomics that it lacks.

use fastrand::Rng;
use warpforth::Device;

use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: neighbours_store_bytes, mixed_atomics, floats_add_atomically);
    tests!(suite.on_devices: private_memory_and_tables_at_any_width);
    tests!(suite.on_vulkan: transfers_of_any_size_and_alignment, many_small_buffers);
}

/// Each thread stores its own byte, at once. The atomic makes the cells 64 bits wide.
fn neighbours_store_bytes(device: &Device) -> Outcome {
    for atomic in ["", "0 TILE ATOMIC+ DROP  BARRIER"] {
        let kernel = compile(&format!(
            "\\! kernel bytes\n\\! param BYTES u8[64] in\n\\! param OUT i64[8,6] out\n\
             \\! shared TILE i64[8]\n\\! grid 1\n\\! block 64\n\
             BYTES TID-X + C@  TILE TID-X + C!  BARRIER  {atomic}\n\
             TID-X 8 < IF  TILE TID-X TH {{ cell -- }}  {}  THEN",
            read_cell("cell")
        ));
        let bytes = random_bytes(64);
        let mut out = [0_i64; 48];
        kernel.call(args![&bytes, &mut out]).launch(device)?;
        assert_eq!(out, *views(&bytes));
    }
    Ok(())
}

fn private_memory_and_tables_at_any_width(device: &Device) -> Outcome {
    let bytes = random_bytes(64);
    let cell = |bytes: &[u8]| i64::from_le_bytes(bytes.try_into().unwrap()).to_string() + " ";
    let table: String = bytes.chunks(8).map(cell).collect();
    let copy = "32 0 DO  SOURCE I 2* + U16@  OWN I 2* + I16!  LOOP  OWN";
    for array in ["SOURCE", copy] {
        let kernel = compile(&format!(
            "\\! kernel widths\n\\! param OUT i64[8,6] out\n\\! table SOURCE i64 {table}\n\
             \\! private OWN i64[8]\n\\! grid 1\n\\! block 8\n\
             {array} TID-X TH {{ cell -- }}  {}",
            read_cell("cell")
        ));
        let mut out = [0_i64; 48];
        kernel.call(args![&mut out]).launch(device)?;
        assert_eq!(out, *views(&bytes));
    }
    Ok(())
}

/// Forth that reads parts of a cell into this thread's row of `OUT`.
fn read_cell(address: &str) -> String {
    let loads = ["@", "4 + I32@", "U32@", "6 + I16@", "2 + U16@", "3 + I8@"];
    let read = |(column, load)| format!("{address} {load}  OUT TID-X {column} AT!\n");
    loads.into_iter().enumerate().map(read).collect()
}

/// What `read_cell` should give for each cell of `bytes`.
fn views(bytes: &[u8]) -> Vec<i64> {
    let cells = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&cell| i64::from_le_bytes(cell));
    let parts = |cell: i64| {
        let (word, half) = (cell & 0xFFFF_FFFF, (cell >> 16) & 0xFFFF);
        [
            cell,
            cell >> 32,
            word,
            cell >> 48,
            half,
            ((cell >> 24) as i8).into(),
        ]
    };
    cells.flat_map(parts).collect()
}

fn random_bytes(count: usize) -> Vec<u8> {
    let mut random = Rng::with_seed(count as u64);
    let words: Vec<_> = (0..count.div_ceil(8))
        .map(|_| random.u64(..).to_le_bytes())
        .collect();
    words.as_flattened()[..count].to_vec()
}

/// With a 64-bit atomic in shared memory, those on 32 bits each get half a cell.
fn mixed_atomics(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel mixed
        \! param OUT i64[6] out
        \! shared WIDE i64[1]
        \! shared NARROW i32[4]
        \! shared SUM f32[1]
        \! grid 1
        \! block 100
        TID-X 0= IF  0 WIDE !  0 0 0 0 NARROW 0 TH4!  0.0 SUM 0 TH!  THEN  BARRIER
        TID-X 32 LSHIFT WIDE ATOMIC+ DROP
        -1 NARROW ATOMIC+ DROP
        50 TID-X - NARROW 1 TH ATOMIC-MIN DROP
        TID-X NARROW 2 TH ATOMIC-OR DROP
        0 7 NARROW 3 TH ATOMIC-CAS 0= IF  1 WIDE ATOMIC+ DROP  THEN
        0.5 SUM ATOMIC+ DROP  BARRIER
        TID-X 0= IF
          WIDE @ OUT !  4 0 DO  NARROW I TH@  OUT I 1+ TH!  LOOP  SUM 0 TH@ F>S  OUT 5 TH!
        THEN",
    );
    let mut out = [0_i64; 6];
    kernel.call(args![&mut out]).launch(device)?;
    assert_eq!(out, [(4950 << 32) + 1, -100, -49, 127, 7, 50]);
    Ok(())
}

/// Few devices have an instruction for f64, and without it the module for f32 does without too.
fn floats_add_atomically(device: &Device) -> Outcome {
    for double in ["0.25 DOUBLE ATOMIC+ DROP", ""] {
        let kernel = compile(&format!(
            "\\! kernel add\n\\! param SINGLE f32[1]\n\\! param DOUBLE f64[1]\n\\! float f64\n\
             \\! threads 5000\n0.5 SINGLE ATOMIC+ DROP  {double}"
        ));
        let (mut single, mut total) = ([1_f32], [2_f64]);
        kernel.call(args![&mut single, &mut total]).launch(device)?;
        assert_eq!(single, [2501.0]);
        assert_eq!(total, [if double.is_empty() { 2.0 } else { 1252.0 }]);
    }
    Ok(())
}

/// Longer than the staging memory, and with ends that are not whole words.
fn transfers_of_any_size_and_alignment(device: &Device) -> Outcome {
    let mut host = random_bytes(1021).repeat(19_000);
    let mut buffer = device.copyin(&host)?;
    for range in [1..2, 5..8, 9..15, 18..4099, 5000..5004] {
        host[range.clone()].fill(0);
        buffer.slice_mut(range)?.zero()?;
    }
    assert!(buffer.slice(3..)?.to_vec()? == host[3..]);
    Ok(())
}

/// More than the 4,096 allocations that a driver must allow, and more than one chunk's worth.
fn many_small_buffers(device: &Device) -> Outcome {
    let make = |number: u32| device.copyin(&vec![number; 1 + number as usize % 2000]);
    let mut buffers: Vec<_> = (0..4500).map(make).collect::<Result<_, _>>()?;
    for number in (0..4500).step_by(3) {
        buffers[number as usize] = make(number)?;
    }
    for (number, buffer) in (0..).zip(&buffers).step_by(41) {
        assert!(buffer.to_vec()?.iter().all(|&found| found == number));
    }
    Ok(())
}
