//! The samples were saved by NumPy, and each holds `[[1, 2, 3], [4, 5, 6]]` unless its name says
//! otherwise.

use std::time::{Duration, Instant};
use std::{env, fs};

use super::*;

const MATRICES: [&str; 8] = [
    "f2",
    "f4",
    "f8-big-endian",
    "i2-fortran",
    "i8",
    "u1",
    "version-2",
    "version-3",
];

fn sample(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/npy");
    fs::read(folder.join(name).with_extension("npy")).unwrap()
}

fn shape_and_bytes(file: &[u8]) -> (Vec<usize>, Vec<u8>) {
    let Array { shape, values } = read(file).unwrap();
    (shape, values.convert(Element::U8).unwrap().bytes)
}

#[test]
fn every_way_of_saving_gives_the_same_matrix() {
    for name in MATRICES {
        let expected = (vec![2, 3], vec![1, 2, 3, 4, 5, 6]);
        assert_eq!(shape_and_bytes(&sample(name)), expected, "{name}");
        let rewritten = write(read(&sample(name)).unwrap()).unwrap();
        assert_eq!(shape_and_bytes(&rewritten), expected, "{name}");
    }
}

#[test]
fn other_shapes_are_read_in_row_major_order() {
    for (name, shape, bytes) in [
        ("scalar-7", vec![], vec![7]),
        ("empty", vec![0, 3], vec![]),
        ("true-false", vec![2], vec![1, 0]),
        ("range-fortran", vec![2, 3, 1, 4], (0..24).collect()),
    ] {
        assert_eq!(shape_and_bytes(&sample(name)), (shape, bytes), "{name}");
    }
}

#[test]
fn what_cannot_be_read_says_why() {
    let whole = sample("f4");
    for (file, reason) in [
        (sample("complex"), "not a plain integer or float"),
        (sample("records"), "records"),
        (b"PK\x03\x04".to_vec(), "an archive"),
        (b"1,2,3\n".to_vec(), "not an .npy file"),
        (whole[..40].to_vec(), "its header is damaged"),
        (
            [&whole[..20], &[b'{'; 40], &whole[60..]].concat(),
            "damaged",
        ),
        (whole[..whole.len() - 1].to_vec(), "23 bytes of data"),
    ] {
        let message = read(&file).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

/// `WARPFORTH_FUZZ_SECONDS` makes this run on after its first 2,000 files.
#[test]
fn mutated_files_are_read_or_refused() {
    let seconds = env::var("WARPFORTH_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let samples: Vec<_> = MATRICES.into_iter().chain(["range-fortran"]).collect();
    let samples: Vec<_> = samples.into_iter().map(sample).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let (mut tried, mut accepted) = (0u64, 0u64);
    while tried < 2_000 || Instant::now() < deadline {
        let mut file = samples[random.usize(..samples.len())].clone();
        for _ in 0..random.usize(1..4) {
            mutate(&mut file, &mut random);
        }
        if let Ok(array) = read(&file) {
            let count: usize = array.shape.iter().product();
            assert_eq!(array.values.len(), count, "{}", file.escape_ascii());
            accepted += 1;
        }
        tried += 1;
    }
    println!("{tried} files, of which {accepted} were read");
    assert!(0 < accepted && accepted < tried);
}

fn mutate(file: &mut Vec<u8>, random: &mut fastrand::Rng) {
    const FRAGMENTS: &str = "0 0, 1, -1 4294967296, 18446744073709551615, ( ) , ' [ L True > é";
    let at = random.usize(..=file.len().min(80));
    let fragment = match random.u8(..4) {
        0 => return file.truncate(random.usize(..=file.len())),
        1 => vec![random.u8(..)],
        _ => {
            let fragments: Vec<_> = FRAGMENTS.split(' ').collect();
            fragments[random.usize(..fragments.len())].into()
        }
    };
    // An insertion takes its room from the header's padding, so that the lengths still agree.
    let padding = file.iter().position(|&byte| byte == b'}');
    let room = match padding {
        Some(end) if end >= at && random.bool() => end + 1,
        _ => at,
    };
    file.drain(room..file.len().min(room + fragment.len()));
    file.splice(at..at, fragment);
}
