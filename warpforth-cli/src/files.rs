//! Input and output, where `-` means the standard streams.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use same_file::Handle;

/// Whether a path stands for standard input or output.
pub(crate) fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// How messages call an input.
pub(crate) fn name(path: &Path) -> String {
    match is_standard(path) {
        true => "<stdin>".to_owned(),
        false => path.display().to_string(),
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = if is_standard(path) {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        fs::read(path)
    };
    bytes.with_context(|| format!("cannot read `{}`", name(path)))
}

/// Writes to standard output. A reader that has seen enough, as `head` does, is no error.
pub(crate) fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes to standard error, without colours unless that is a terminal.
pub(crate) fn eprint(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Writes a whole file, or leaves the old one as it was.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    match is_standard(path) {
        true => print(bytes),
        false => replace(path, bytes.as_ref())
            .with_context(|| format!("cannot write `{}`", path.display())),
    }
}

/// Refuses an output that is the input under any name, or the file that standard input comes from.
pub(crate) fn ensure_distinct(input: &Path, output: &Path) -> Result<()> {
    // Opening a pipe could wait for ever.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let input = match is_standard(input) {
        true => Handle::stdin().ok(),
        false => open(input),
    };
    let replaces_it = !is_standard(output) && input.is_some() && input == open(output);
    ensure!(
        !replaces_it,
        "the output would replace the source `{}`",
        output.display()
    );
    Ok(())
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = path.metadata().ok();
    // A device or a pipe must stay what it is.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut new = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    new.write_all(bytes)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.persist(&path)?;
    Ok(())
}
