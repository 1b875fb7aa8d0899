//! The runtime's modules import each other in one direction only.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    tests!(suite.test: each_layer_imports_only_those_that_are_declared_before_it);
}

fn each_layer_imports_only_those_that_are_declared_before_it() -> Outcome {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs"))?;
    let declared = root.lines().filter_map(|line| line.strip_prefix("mod "));
    let layers: Vec<_> = declared.filter_map(|rest| rest.strip_suffix(';')).collect();
    assert!(layers.contains(&"launch"), "found only {layers:?}");

    for (height, layer) in layers.iter().enumerate() {
        for file in files_of(&source.join(layer))? {
            let text = fs::read_to_string(&file)?;
            let code = text.lines().filter(|line| !line.trim().starts_with("//"));
            for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                let module = path.split(|c: char| !c.is_alphanumeric()).next();
                let is_allowed = module.is_some_and(|module| layers[..=height].contains(&module));
                assert!(is_allowed, "{} uses crate::{path}", file.display());
            }
        }
    }
    Ok(())
}

fn files_of(module: &Path) -> std::io::Result<Vec<PathBuf>> {
    match module.is_dir() {
        true => fs::read_dir(module)?.map(|file| Ok(file?.path())).collect(),
        false => Ok(vec![module.with_extension("rs")]),
    }
}
