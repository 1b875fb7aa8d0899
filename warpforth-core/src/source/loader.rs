//! How the compiler gets the files that `INCLUDE` names.

use std::env;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Source;
use crate::limits;

/// The environment variable that lists folders of libraries, as `PATH` lists those of programs.
pub const INCLUDE_PATH: &str = "WARPFORTH_INCLUDE_PATH";

/// Finds included files. The compiler does no other input or output.
pub trait Loader: Send {
    /// The file that `INCLUDE path` names in `including`.
    ///
    /// Two sources are one file if their paths are equal or, having none, their names are.
    fn load(&mut self, including: &Source, path: &str) -> io::Result<Source>;
}

/// A loader that has no files.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl Loader for NoFiles {
    fn load(&mut self, _including: &Source, _path: &str) -> io::Result<Source> {
        Err(io::Error::other("this source cannot include files"))
    }
}

/// A loader that reads the file system.
#[derive(Clone, Debug)]
pub struct DiskLoader {
    root: PathBuf,
    /// Where a file is looked for that is not beside the one that includes it.
    libraries: Vec<PathBuf>,
    requested: Vec<PathBuf>,
}

impl DiskLoader {
    /// A loader that names files relative to `root`, where it also looks for the includes of a
    /// source that is not a file. It finds libraries through [`INCLUDE_PATH`].
    pub fn new(root: impl Into<PathBuf>) -> DiskLoader {
        let root = root.into();
        let listed = env::var_os(INCLUDE_PATH).unwrap_or_default();
        let listed = env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty());
        let loader = DiskLoader {
            root: root.canonicalize().unwrap_or(root),
            libraries: Vec::new(),
            requested: Vec::new(),
        };
        loader.searching(listed)
    }

    /// Looks for libraries in these folders first, which are relative to the root.
    pub fn searching(mut self, folders: impl IntoIterator<Item = PathBuf>) -> DiskLoader {
        let folders = folders.into_iter().map(|folder| self.root.join(folder));
        let folders: Vec<_> = folders.map(|it| it.canonicalize().unwrap_or(it)).collect();
        self.libraries.splice(..0, folders);
        self
    }

    /// Reads the file at `path`, which is relative to the root unless it is absolute.
    pub fn open(&mut self, path: impl AsRef<Path>) -> io::Result<Source> {
        let path = self.root.join(path);
        self.requested.push(path.clone());
        let real_path = path.canonicalize()?;

        // This much is past the limit in any encoding, so the compiler refuses a file that is cut.
        let mut bytes = Vec::new();
        let most = 2 * limits::SOURCE_BYTES as u64 + 4;
        File::open(&real_path)?.take(most).read_to_end(&mut bytes)?;

        let mut folders = [&self.root].into_iter().chain(&self.libraries);
        let shown = folders.find_map(|folder| real_path.strip_prefix(folder).ok());
        let shown = shown
            .or(path.strip_prefix(&self.root).ok())
            .unwrap_or(&path);
        let name = shown
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        Ok(Source::from_bytes(name, &bytes).with_path(real_path))
    }

    /// Every path that was asked for, found or not: what a rebuild depends on.
    pub fn requested(&self) -> &[PathBuf] {
        &self.requested
    }
}

impl Loader for DiskLoader {
    fn load(&mut self, including: &Source, path: &str) -> io::Result<Source> {
        let folder = including.path().and_then(Path::parent);
        let beside = folder.unwrap_or(&self.root).join(path);
        let in_libraries = self.libraries.iter().map(|folder| folder.join(path));
        let mut candidates = [beside.clone()].into_iter().chain(in_libraries);
        let path = candidates.find(|path| path.exists()).unwrap_or(beside);
        // Opening a pipe or a terminal would wait for ever.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        self.open(path)
    }
}
