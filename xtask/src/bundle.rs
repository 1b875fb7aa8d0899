//! `cargo xtask bundle`: the tests and benchmarks, for a GPU machine with no cargo and no network.
//!
//! Test programs find their data, and each other, by paths that cargo fixes when it builds them. So
//! they are built through a link at [`HOME`], which the bundle's script makes again where it runs.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use warpforth_bench::toolkit::run as run_tool;

use crate::workspace;

/// Where the programs believe the checkout to be.
const HOME: &str = "/tmp/warpforth-bundle";

/// Cargo's output, within the checkout.
const BUILD: &str = "target/bundle-build";

const MOST_BYTES: u64 = 60 << 20;

/// Vulkan's loader, and the OpenGL loaders that NVIDIA's Vulkan driver opens, by Debian package.
const LOADERS: [(&str, &str); 7] = [
    ("libvulkan1", "libvulkan.so.1"),
    ("libegl1", "libEGL.so.1"),
    ("libglvnd0", "libGLdispatch.so.0"),
    ("libopengl0", "libOpenGL.so.0"),
    ("libgl1", "libGL.so.1"),
    ("libglx0", "libGLX.so.0"),
    ("libgles2", "libGLESv2.so.2"),
];

/// These need a Rust toolchain where they run, or have no use there.
const LEFT_BEHIND: [&str; 3] = ["benches/cpu", "tests/ui", "xtask"];

/// Writes `target/bundle`: the script `run`, and the archive that it unpacks.
pub fn run(rehearsal: bool) -> Result<()> {
    let loaders = copy_loaders()?;
    run_tool(Command::new("ln").arg("-sfnT").arg(workspace()).arg(HOME))?;
    let built = build(rehearsal);
    fs::remove_file(HOME)?;
    let programs = built?;

    let mut tests = String::new();
    for Program { path, test_folder } in &programs {
        if let Some(folder) = test_folder {
            writeln!(tests, "./{} {}", folder.display(), path.display())?;
        }
    }
    let test_list = Path::new(BUILD).join("tests.txt");
    fs::write(workspace().join(&test_list), tests)?;

    let sources = run_tool(
        Command::new("git")
            .current_dir(workspace())
            .args(["ls-files", "-z"]),
    )?;
    let files = sources.split_terminator('\0').map(PathBuf::from);
    let files = files
        .chain(programs.into_iter().map(|program| program.path))
        .chain([test_list, loaders]);

    let folder = workspace().join("target/bundle");
    fs::create_dir_all(&folder)?;
    let archive = folder.join("files.tar.xz");
    run_tool(
        Command::new("tar")
            .current_dir(workspace())
            // Most programs hold the compiler, which so large a dictionary stores about once.
            .arg("--use-compress-program=xz --lzma2=preset=1,dict=128MiB")
            .arg("-cf")
            .arg(&archive)
            .args(files),
    )?;
    fs::copy(workspace().join("xtask/run-bundle"), folder.join("run"))?;

    let bytes = fs::metadata(archive)?.len();
    let mebibytes = bytes as f64 / f64::from(1 << 20);
    ensure!(
        bytes < MOST_BYTES,
        "the bundle has {mebibytes:.1} MiB, which is too much to carry"
    );
    println!(
        "Wrote {} ({mebibytes:.1} MiB). Start it with its `run`.",
        folder.display()
    );
    Ok(())
}

/// Copies this machine's loaders into a folder, and gives its path within the checkout.
fn copy_loaders() -> Result<PathBuf> {
    let folder = Path::new(BUILD).join("loaders");
    fs::create_dir_all(workspace().join(&folder))?;
    let system = PathBuf::from(format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH));
    let packages = LOADERS.map(|(package, _)| package).join(" ");
    for (_, file) in LOADERS {
        fs::copy(system.join(file), workspace().join(&folder).join(file))
            .with_context(|| format!("cannot carry {file}: install Debian's {packages}"))?;
    }
    Ok(folder)
}

/// Something that cargo linked. The paths are within the checkout.
struct Program {
    path: PathBuf,
    /// For a test, the folder to run it in.
    test_folder: Option<PathBuf>,
}

/// Builds the tests as `cargo test` does, and the benchmark harness optimised.
fn build(rehearsal: bool) -> Result<Vec<Program>> {
    let mut programs = cargo(&["test", "--workspace", "--no-run"])?;
    programs.extend(cargo(&["test", "--workspace", "--no-run", "--test=gpt2"])?);
    if !rehearsal {
        programs.extend(cargo(&["build", "--release", "-p", "warpforth-bench"])?);
    }
    // The tests that have most to say of a GPU run first.
    let is_suite = |program: &Program| program.path.to_string_lossy().contains("/suite-");
    programs.sort_by_key(|program| !is_suite(program));
    Ok(programs)
}

fn cargo(args: &[&str]) -> Result<Vec<Program>> {
    let home = Path::new(HOME);
    let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(args)
        .args([
            "--message-format=json-render-diagnostics",
            "--config=profile.dev.debug=false",
        ])
        .args([
            "--config=profile.dev.strip=true",
            "--config=profile.release.strip=true",
        ])
        .arg("--manifest-path")
        .arg(home.join("Cargo.toml"))
        .arg("--target-dir")
        .arg(home.join(BUILD))
        .env("CARGO_INCREMENTAL", "0")
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "`cargo {}` failed", args.join(" "));

    let mut programs = Vec::new();
    for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        programs.extend(program(&message?)?);
    }
    Ok(programs)
}

/// The program that one of cargo's messages announces, if it is needed at run time.
fn program(message: &Value) -> Result<Option<Program>> {
    let within_home = |path: &Value| -> Result<PathBuf> {
        let path = Path::new(path.as_str().context("cargo's message lacks a path")?);
        Ok(path
            .strip_prefix(HOME)
            .context("cargo did not keep to the link")?
            .to_owned())
    };
    let path = match message["target"]["kind"][0].as_str() {
        // The last two need the toolchain: for its shared `std`, and to build crates.
        Some("example" | "proc-macro") => return Ok(None),
        Some("test") if message["target"]["name"] == "cargo" => return Ok(None),
        Some("cdylib") if message["executable"].is_null() => &message["filenames"][0],
        _ if message["executable"].is_null() => return Ok(None),
        _ => &message["executable"],
    };
    let manifest = within_home(&message["manifest_path"])?;
    if LEFT_BEHIND
        .iter()
        .any(|folder| manifest.starts_with(folder))
    {
        return Ok(None);
    }
    let is_test = message["profile"]["test"] == true;
    let test_folder = manifest.parent().filter(|_| is_test).map(Path::to_owned);
    Ok(Some(Program {
        path: within_home(path)?,
        test_folder,
    }))
}
