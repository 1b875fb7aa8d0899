//! What cargo and a build script tell each other. Each line of output is an instruction, so no text
//! from a file or a file's name may start one.

use std::env;
use std::path::{Path, PathBuf};

use crate::Error;

/// The folder that cargo names in a variable.
pub(crate) fn folder(variable: &str) -> Result<PathBuf, Error> {
    let unset = || {
        Error::new(format!(
            "{variable} is not set: call this from a build script"
        ))
    };
    env::var_os(variable).map(PathBuf::from).ok_or_else(unset)
}

/// Asks for a rebuild when a file changes, or anything in a folder.
pub(crate) fn watch(path: &Path) {
    if let Some(path) = nearest_printable(path) {
        println!("cargo::rerun-if-changed={path}");
    }
}

pub(crate) fn watch_variable(name: &str) {
    println!("cargo::rerun-if-env-changed={name}");
}

/// Gives cargo a list of folders, after an instruction such as `metadata=key=`.
pub(crate) fn list_folders(instruction: &str, folders: &[PathBuf]) -> Result<(), Error> {
    let list = env::join_paths(folders)
        .ok()
        .and_then(|list| list.into_string().ok());
    let list = list.filter(|list| !list.contains(char::is_control));
    let list =
        list.ok_or_else(|| Error::new(format!("cargo cannot pass on the paths {folders:?}")))?;
    println!("cargo::{instruction}{list}");
    Ok(())
}

/// Shows text among cargo's warnings.
pub(crate) fn warn(text: &str) {
    print!("{}", warning_lines(text));
}

/// The path or, if cargo would misread it, the nearest folder around it that cargo can read.
fn nearest_printable(path: &Path) -> Option<&str> {
    let mut texts = path.ancestors().filter_map(Path::to_str);
    texts.find(|text| !text.contains(char::is_control) && text.trim() == *text)
}

fn warning_lines(text: &str) -> String {
    let instruction = |line| format!("cargo::warning={line}\n");
    text.lines().map(instruction).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_start_an_instruction() {
        let path = Path::new("/kernels/a\ncargo::rustc-cfg=x/b.forth");
        assert_eq!(nearest_printable(path), Some("/kernels"));
        assert_eq!(
            warning_lines("a\ncargo::rustc-cfg=x"),
            "cargo::warning=a\ncargo::warning=cargo::rustc-cfg=x\n"
        );
    }
}
