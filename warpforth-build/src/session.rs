//! One call of `compile`: from a path to the generated file.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use warpforth_core::bindings::{GENERATED_FILE, ModuleTree};
use warpforth_core::{DiskLoader, Options, Outcome, Report, Source, same_name};

use crate::discover::{EXTENSIONS, Found, discover};
use crate::{Error, cargo, library};

/// The kernels of this build script's earlier calls, since all go into one file.
static COMPILED: Mutex<Option<ModuleTree>> = Mutex::new(None);

pub(crate) fn run(
    path: &Path,
    module: Option<&str>,
    libraries: &[PathBuf],
    options: &Options,
) -> Result<(), Error> {
    let root = cargo::folder("CARGO_MANIFEST_DIR")?;
    let output = cargo::folder("OUT_DIR")?.join(GENERATED_FILE);
    let shown = path.display();

    cargo::watch_variable(warpforth_core::INCLUDE_PATH);
    // Only by watching the whole folder does cargo see a file appear.
    cargo::watch(&root.join(path));
    let mut files = discover(&root.join(path))
        .map_err(|error| Error::new(format!("cannot read `{shown}`: {error}")))?;
    if files.is_empty() {
        let extensions = EXTENSIONS.join(", ");
        cargo::warn(&format!(
            "`{shown}` holds no Forth file; their extensions are {extensions}"
        ));
    }
    for file in &mut files {
        file.folders.splice(..0, module.map(str::to_owned));
    }

    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut session = Session {
        options,
        loader: DiskLoader::new(&root).searching([libraries, &library::of_dependencies()].concat()),
        tree: compiled.clone().unwrap_or_default(),
        unused_constants: options.constants.iter().map(|(name, _)| name).collect(),
        errors: Vec::new(),
        warnings: Vec::new(),
    };
    files.iter().for_each(|file| session.compile(file));
    let tree = session.finish(&files).map_err(|details| Error {
        summary: format!("could not compile the kernels of `{shown}`"),
        details,
    })?;

    let code = format!("__warpforth_generated! {{\n{tree}}}\n");
    write_whole(&output, &code)?;
    *compiled = Some(tree);
    Ok(())
}

/// What one call gathers from its files.
struct Session<'a> {
    options: &'a Options,
    loader: DiskLoader,
    tree: ModuleTree,
    unused_constants: Vec<&'a String>,
    errors: Vec<String>,
    warnings: Vec<String>,
}

impl Session<'_> {
    fn compile(&mut self, file: &Found) {
        let source = match self.loader.open(&file.path) {
            Ok(source) => source,
            Err(error) => {
                let path = file.path.display();
                let message = format!("error: cannot read `{path}`: {error}");
                return self.errors.push(message);
            }
        };
        let options = self.options_for(&source);
        let Outcome { value, mut report } =
            warpforth_core::compile_instances(source, &options, &mut self.loader);
        for instances in value.iter().flatten() {
            let (folders, declaration) = (&file.folders, &instances[0].declaration);
            self.tree
                .add(folders, None, declaration, instances, &mut report);
        }
        self.collect(&report);
        cargo::warn(report.log());
    }

    fn collect(&mut self, report: &Report) {
        for diagnostic in report.diagnostics() {
            let text = report.render(diagnostic, false);
            let seen = match diagnostic.is_error() {
                true => &mut self.errors,
                false => &mut self.warnings,
            };
            // A mistake in a shared file is found again by each file that includes it.
            if !seen.contains(&text) {
                seen.push(text);
            }
        }
    }

    /// The options, less the constants that this file does not have.
    fn options_for(&mut self, source: &Source) -> Options {
        let mut options = self.options.clone();
        if options.constants.is_empty() {
            return options;
        }
        let outcome = warpforth_core::interface(source.clone(), &options, &mut self.loader);
        let declared = outcome.value.map(|interface| interface.constants);
        let is_declared = |name: &str| match &declared {
            Some(declared) => declared.iter().any(|each| same_name(name, each)),
            // The file is broken, perhaps by one of the constants, and `compile` will say how.
            None => true,
        };
        options.constants.retain(|(name, _)| is_declared(name));
        self.unused_constants.retain(|name| !is_declared(name));
        options
    }

    /// Tells cargo of the files and the warnings, and gives the kernels or else the errors.
    fn finish(mut self, files: &[Found]) -> Result<ModuleTree, Vec<String>> {
        let mut inputs = self.loader.requested().to_vec();
        inputs.sort();
        inputs.dedup();
        // The rest are watched already, and a failed build would list them all above its errors.
        inputs.retain(|path| files.iter().all(|file| file.path != *path));
        inputs.iter().for_each(|path| cargo::watch(path));
        self.warnings.iter().for_each(|text| cargo::warn(text));
        for name in self.unused_constants {
            let message = format!("error: no file has a `\\! const {name}` to override");
            self.errors.push(message);
        }
        match self.errors.is_empty() {
            true => Ok(self.tree),
            false => Err(self.errors),
        }
    }
}

/// Replaces a file in one step, so that an editor never reads half of it.
fn write_whole(path: &Path, text: &str) -> Result<(), Error> {
    let partial = path.with_extension("partial");
    fs::write(&partial, text)
        .and_then(|()| fs::rename(&partial, path))
        .map_err(|error| Error::new(format!("cannot write `{}`: {error}", path.display())))
}
