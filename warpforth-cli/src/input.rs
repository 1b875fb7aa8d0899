//! The way from a source file's name to its code, or to its printed errors.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use warpforth_core::{
    DiskLoader, Kernel, Listing, Options, Outcome, Report, Source, entry_symbol, ide,
};

use crate::files;

/// A source file, and how to compile it.
pub(crate) struct Input {
    /// As the user gave it.
    name: String,
    path: PathBuf,
    source: Source,
    loader: DiskLoader,
    options: Options,
}

impl Input {
    pub(crate) fn open(path: &Path, options: Options, libraries: &[PathBuf]) -> Result<Self> {
        for folder in libraries {
            ensure!(
                folder.is_dir(),
                "-I {}: there is no such folder",
                folder.display()
            );
        }
        let name = files::name(path);
        // Reading these as Forth would bury the mistake under a hundred errors.
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("rs") => bail!("`{name}` is Rust; `cargo check` reports on its kernels"),
            Some("ptx") => bail!("`{name}` is PTX, which `warpforth-runner` can launch"),
            _ => {}
        }
        let mut loader = DiskLoader::new(".").searching(libraries.to_vec());
        let source = match files::is_standard(path) {
            true => Source::from_bytes(&name, &files::read(path)?),
            false => loader
                .open(path)
                .with_context(|| format!("cannot read `{name}`"))?,
        };
        Ok(Self {
            name,
            path: path.to_owned(),
            source,
            loader,
            options,
        })
    }

    /// Finds the errors and warnings. The optimiser has none, so it runs only to report on itself.
    pub(crate) fn check(&mut self) -> Outcome<()> {
        let report = match self.options.time_passes || !self.options.print_after.is_empty() {
            true => self.compile().report,
            false => ide::check(self.source.clone(), &self.options, &mut self.loader),
        };
        let value = (!report.has_errors()).then_some(());
        Outcome { value, report }
    }

    fn compile(&mut self) -> Outcome<Vec<Kernel>> {
        warpforth_core::compile(self.source.clone(), &self.options, &mut self.loader)
    }

    pub(crate) fn list(&mut self, stage: Listing) -> Outcome<String> {
        warpforth_core::list(self.source.clone(), stage, &self.options, &mut self.loader)
    }

    /// Reads the file as IR, and runs these passes on it.
    pub(crate) fn optimise(&self, passes: &[&str]) -> Outcome<String> {
        warpforth_core::optimise_ir(self.source.clone(), passes)
    }

    /// Prints an outcome's diagnostics, and fails if any is an error.
    pub(crate) fn accept<T>(&self, Outcome { value, report }: Outcome<T>) -> Result<(T, Report)> {
        files::eprint(report.log());
        for diagnostic in report.diagnostics() {
            files::eprint(&format!("{}\n\n", report.render(diagnostic, true)));
        }
        Ok((value.with_context(|| self.failure())?, report))
    }

    pub(crate) fn failure(&self) -> String {
        format!("could not compile `{}`", self.name)
    }

    /// Compiles the file, and picks the kernel that `--kernel` names, or else its only one.
    pub(crate) fn kernel(&mut self, name: Option<&str>) -> Result<(Kernel, Report)> {
        let outcome = self.compile();
        let (mut kernels, report) = self.accept(outcome)?;
        self.ensure_kernel()?;
        let names: Vec<_> = kernels.iter().map(|k| &*k.info.signature.name).collect();
        let (file, list) = (&self.name, names.join(", "));
        let index = match name {
            None if names.len() == 1 => 0,
            None => bail!("`{file}` has several kernels; choose with --kernel: {list}"),
            Some(name) => (names.iter())
                .position(|each| same_name(each, name) || entry_symbol(each) == name)
                .with_context(|| format!("`{file}` has no kernel `{name}`; it has {list}"))?,
        };
        Ok((kernels.swap_remove(index), report))
    }

    /// Refuses an output that is one of the files read so far, an included one too.
    pub(crate) fn ensure_distinct(&self, output: &Path) -> Result<()> {
        let mut sources = self.loader.requested().iter().chain([&self.path]);
        sources.try_for_each(|source| files::ensure_distinct(source, output))
    }

    /// Refuses a file that holds only definitions.
    pub(crate) fn ensure_kernel(&mut self) -> Result<()> {
        let source = self.source.clone();
        let outcome = warpforth_core::interface(source, &self.options, &mut self.loader);
        ensure!(
            outcome.value.is_none_or(|found| !found.kernels.is_empty()),
            "`{}` has no kernel; start one with `\\! kernel NAME`",
            self.name
        );
        Ok(())
    }
}

/// Forth's names ignore letter case.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.to_uppercase() == b.to_uppercase()
}
