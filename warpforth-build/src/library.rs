//! Passes folders of Forth from a crate to those that depend on it, as `-sys` crates pass headers.

use std::env;
use std::path::{Path, PathBuf};

use warpforth_core::INCLUDE_PATH;

use crate::{Error, cargo};

/// Cargo shows it to dependent build scripts as `DEP_<links>_<key>`.
const KEY: &str = "WARPFORTH_INCLUDE";

pub(crate) fn export(folder: &Path) -> Result<(), Error> {
    if env::var_os("CARGO_MANIFEST_LINKS").is_none() {
        return Err(Error::new(
            "cargo passes a folder on only from a package with a `links` key: add \
             `links = \"its-name\"` under `[package]`",
        ));
    }
    let path = cargo::folder("CARGO_MANIFEST_DIR")?.join(folder);
    if !path.is_dir() {
        return Err(Error::new(format!(
            "`{}` is not a folder",
            folder.display()
        )));
    }
    // Its files may include those of its own dependencies.
    cargo::list_folders(
        &format!("metadata={KEY}="),
        &[vec![path], of_dependencies()].concat(),
    )
}

pub(crate) fn import() -> Result<(), Error> {
    cargo::watch_variable(INCLUDE_PATH);
    let mut folders = of_dependencies();
    folders.extend(env::var_os(INCLUDE_PATH).iter().flat_map(env::split_paths));
    cargo::list_folders(&format!("rustc-env={INCLUDE_PATH}="), &folders)
}

/// In an order that is the same in every build.
pub(crate) fn of_dependencies() -> Vec<PathBuf> {
    let is_ours = |name: &str| name.starts_with("DEP_") && name.ends_with(KEY);
    let lists = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_ours));
    let mut lists: Vec<_> = lists.collect();
    lists.sort();
    lists
        .iter()
        .flat_map(|(_, list)| env::split_paths(list))
        .collect()
}
