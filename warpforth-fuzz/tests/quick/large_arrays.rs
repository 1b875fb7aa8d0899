//! What random programs cannot reach: real accesses at 2^31 and 2^32 bytes into an array, where
//! arithmetic in 32 bits would go astray. Only the pages that are touched take up memory.

use warpforth::__private::{Arg, Kernel};
use warpforth::{Buffer, Device, Error, Number};
use warpforth_core::{NoFiles, Options, Source};

const BYTES: usize = (1 << 32) + 256;

/// Elements that a launch writes.
const COUNT: usize = 16;

/// Each stores 1, 2, 3… in `COUNT` elements of `A`, from `START` on, which `GIVEN` also holds.
const BODIES: [&str; 5] = [
    "\\! threads COUNT\n START GLOBAL-ID + mark",
    "\\! threads COUNT\n START GLOBAL-ID + COUNT /MOD COUNT * + mark",
    "\\! threads 1\n START COUNT + START DO I mark LOOP",
    "\\! threads 1\n START DUP COUNT + 1- DO I mark -1 +LOOP",
    "\\! threads 1\n GIVEN @ COUNT + GIVEN @ DO I mark LOOP",
];

#[test]
fn bytes_are_written_where_they_belong() {
    check::<u8>("u8");
}

#[test]
fn words_are_written_where_they_belong() {
    check::<i32>("i32");
}

fn check<T: Number + From<u8>>(element: &str) {
    let (device, size) = (Device::cpu(), size_of::<T>());
    let mut array = device.create::<T>(BYTES / size).unwrap();
    let around = |edge: usize| [2 * COUNT, COUNT, COUNT / 2, 0].map(|before| edge / size - before);
    let starts = [1 << 10, 1 << 31, 1 << 32].map(around).concat();
    let expected: Vec<T> = (1..=COUNT as u8).map(T::from).collect();

    let mut guarded_runs = 0;
    for body in BODIES {
        let (kernel, safe_entries) = compile(element, body);
        let mut runs = vec![0; safe_entries.len()];
        for (&entry, runs) in safe_entries.iter().zip(&mut runs) {
            for &start in &starts {
                match launch(&kernel, entry, &mut array, start, &device) {
                    Err(Error::InvalidArgument(_)) => continue,
                    outcome => outcome.unwrap(),
                }
                let mut written = array.slice_mut(start..start + COUNT).unwrap();
                let found = written.to_vec().unwrap();
                assert_eq!(found, expected, "entry {entry} from {start} of {body}");
                written.zero().unwrap();
                *runs += 1;
            }
            let too_late = array.len() - COUNT + 1;
            match launch(&kernel, entry, &mut array, too_late, &device) {
                Err(Error::InvalidArgument(_)) => {}
                Err(Error::Fault(fault)) => assert!(fault.to_string().contains("past the end")),
                other => panic!("entry {entry} of {body} gives {other:?}"),
            }
            warpforth::__private::forget_faults(&device).unwrap();
        }
        assert_eq!(
            runs.pop(),
            Some(starts.len()),
            "the last entry has no guard"
        );
        guarded_runs += runs.iter().sum::<usize>();
    }
    assert!(guarded_runs >= starts.len(), "guards refuse nearly all");
}

/// The kernel, and the positions of its safe entries.
fn compile(element: &str, body: &str) -> (Kernel, Vec<usize>) {
    let source = format!(
        "\\! kernel large
         \\! param A {element}[]
         \\! param GIVEN i64[1] in
         \\! param START i64
         \\! param COUNT i64
         : mark ( i -- )  DUP START - 1+  A ROT TH! ;
         {body}"
    );
    let source = Source::new("large.forth", source);
    let outcome = warpforth_core::compile(source, &Options::default(), &mut NoFiles);
    let Some(compiled) = outcome.value.and_then(|mut kernels| kernels.pop()) else {
        panic!("{}", outcome.report);
    };
    let entries = &compiled.info.entries;
    let safe = (0..entries.len()).filter(|&at| entries[at].safe).collect();
    // SAFETY: the three come from one compilation.
    let kernel = unsafe { Kernel::new(compiled.ptx, compiled.info, compiled.spirv, None) };
    (kernel, safe)
}

/// An entry whose guard does not hold is an `InvalidArgument`.
fn launch<T: Number>(
    kernel: &Kernel,
    entry: usize,
    array: &mut Buffer<T>,
    start: usize,
    device: &Device,
) -> warpforth::Result<()> {
    let given = [start as i64];
    let args = [
        Arg::array_mut(array),
        Arg::array(&given),
        Arg::scalar(start as i64),
        Arg::scalar(COUNT as i64),
    ];
    kernel.call(args).__only_entry(entry).launch(device)
}
