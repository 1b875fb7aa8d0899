//! The listings in `tests/surface`, of what users may rely on. `docs/words.md` is that of the words.

use std::path::Path;
use std::{env, fs};

/// Compares `NAME.txt` there with what it should hold; `WARPFORTH_BLESS=1` rewrites it first.
#[track_caller]
pub fn assert_current(name: &str, current: &str) {
    let roots = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let mut folders = roots.map(|root| root.join("tests/surface"));
    let folder = folders.find(|folder| folder.is_dir()).unwrap();
    assert_holds(&folder.join(name).with_extension("txt"), current);
}

/// The same for any file.
#[track_caller]
pub fn assert_holds(path: &Path, current: &str) {
    if env::var_os("WARPFORTH_BLESS").is_some() {
        fs::write(path, current).unwrap();
    }
    let listed = fs::read_to_string(path).unwrap();
    assert!(
        listed.lines().eq(current.lines()),
        "{} is stale: run this test with WARPFORTH_BLESS=1, and review the change to\n{current}",
        path.display()
    );
}
