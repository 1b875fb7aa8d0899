//! `warpforth fmt`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;

use crate::snippet::{self, Language};
use crate::{files, format};

/// Indent control structures, in Forth files and in the kernels of Rust files
#[derive(Args)]
pub(crate) struct Fmt {
    /// Files, or folders to search for .forth, .fth, .4th and .rs files
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Change nothing, but list the lines that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub(crate) fn execute(self) -> Result<()> {
        let (mut unformatted, mut failed) = (0, 0);
        for file in self.files()? {
            match self.format(&file) {
                Ok(was_formatted) => unformatted += usize::from(!was_formatted),
                Err(error) => {
                    files::eprint(&format!("error: {error:#}\n"));
                    failed += 1;
                }
            }
        }
        let count = |files| format!("{files} file{}", if files == 1 { "" } else { "s" });
        ensure!(failed == 0, "could not format {}", count(failed));
        ensure!(
            !self.check || unformatted == 0,
            "`warpforth fmt` would change {}",
            count(unformatted)
        );
        Ok(())
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in &self.paths {
            if !path.is_dir() {
                files.push(path.clone());
                continue;
            }
            for file in snippet::files_under(path, usize::MAX) {
                // F# and fragment shaders have that extension too.
                let is_forth = |file: &PathBuf| {
                    !file
                        .extension()
                        .is_some_and(|it| it.eq_ignore_ascii_case("fs"))
                };
                files.extend(Some(file?).filter(is_forth));
            }
        }
        Ok(files)
    }

    /// Whether the file was formatted already.
    fn format(&self, path: &Path) -> Result<bool> {
        let name = files::name(path);
        let language = Language::of(path).or(files::is_standard(path).then_some(Language::Forth));
        let Some(language) = language else {
            bail!("`{name}` is not named as a Forth or Rust file; pipe it through `fmt -`");
        };
        let bytes = files::read(path)?;
        ensure!(
            !bytes.contains(&0),
            "`{name}` is UTF-16 or is not text; save it as UTF-8"
        );
        // A byte for a byte, so that the edits apply to a file with Latin-1 in its comments.
        let chunks = bytes.utf8_chunks();
        let text =
            chunks.map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()));
        let text: String = text.collect();

        let edits = format::edits(&text, language);
        if self.check {
            let mut starts = edits.iter().map(|edit| edit.bytes.start).peekable();
            for (line, number) in snippet::lines(&text).zip(1..) {
                if std::iter::from_fn(|| starts.next_if(|&start| start <= line.end)).count() > 0 {
                    files::print(format!("{name}:{number}\n"))?;
                }
            }
        } else if !edits.is_empty() || files::is_standard(path) {
            files::write(path, format::apply(&bytes, &edits))?;
        }
        Ok(edits.is_empty())
    }
}
