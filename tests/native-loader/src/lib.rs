//! Gives native code to kernels that a test compiles while it runs.
//!
//! A user's kernels are compiled with the program. Here rustc makes a library of each, which is
//! loaded and stays so. `WARPFORTH_NATIVE_OPT_LEVEL` sets how hard rustc optimises.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::{env, fs};

use libloading::{Library, library_filename};
use warpforth::__private::Kernel;
use warpforth::__private::lanes::Entry;

type Entries = &'static [Entry];

/// A kernel that can be launched, with its native code if the compiler made any.
///
/// # Panics
///
/// If rustc refuses that code.
pub fn load(compiled: warpforth_core::Kernel) -> Kernel {
    let native = (compiled.native.ok()).map(|native| (native.info, entries(native.code)));
    // SAFETY: all of these come from one compilation.
    unsafe { Kernel::new(compiled.ptx, compiled.info, compiled.spirv, native) }
}

fn entries(code: String) -> Entries {
    static LOADED: LazyLock<Mutex<HashMap<String, Arc<OnceLock<Entries>>>>> =
        LazyLock::new(Mutex::default);
    let known = LOADED
        .lock()
        .unwrap()
        .entry(code.clone())
        .or_default()
        .clone();
    known.get_or_init(|| build(&code))
}

fn build(code: &str) -> Entries {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let (lanes, library) = (
        folder.path().join(LANES_FILE),
        folder.path().join(library_filename("kernel")),
    );
    fs::write(&lanes, &*LANES).expect("the folder is writable");
    let source = format!(
        "{code}\n#[unsafe(no_mangle)] pub static ALL_ENTRIES: &[lanes::Entry] = ENTRIES;\n\
         use warpforth_native as lanes;"
    );
    let mut command = rustc("cdylib", &library);
    command.arg(format!("--extern=warpforth_native={}", lanes.display()));
    let mut child = (command.arg("-").stdin(Stdio::piped()).spawn()).expect("rustc starts");
    let sent = child
        .stdin
        .take()
        .map(|mut input| input.write_all(source.as_bytes()));
    let output = child.wait_with_output().expect("rustc ends");
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "rustc refused: {complaints}{sent:?}"
    );
    // SAFETY: the library is the one just built, by the compiler that built this program, and is
    // never unloaded.
    unsafe {
        let library = Box::leak(Box::new(Library::new(&library).expect("the library loads")));
        **library
            .get::<*const Entries>("ALL_ENTRIES")
            .expect("it has entries")
    }
}

const LANES_FILE: &str = "libwarpforth_native.rlib";

/// The crate that the code calls, as a library.
static LANES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let root = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../warpforth-native/src/lib.rs"
    );
    let library = folder.path().join(LANES_FILE);
    let mut command = rustc("rlib", &library);
    let output = command
        .args(["--crate-name=warpforth_native", root])
        .output();
    let output = output.expect("rustc starts");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    fs::read(library).expect("rustc wrote it")
});

fn rustc(crate_type: &str, output: &Path) -> Command {
    let level = env::var("WARPFORTH_NATIVE_OPT_LEVEL").unwrap_or("1".into());
    let mut command = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    command.args([
        "--edition=2024",
        "--cap-lints=allow",
        "-Ccodegen-units=1",
        "-Cpanic=abort",
    ]);
    command.args([
        format!("--crate-type={crate_type}"),
        format!("-Copt-level={level}"),
    ]);
    command
        .args(["-Cstrip=debuginfo", "-o"])
        .arg(output)
        .stderr(Stdio::piped());
    command
}
