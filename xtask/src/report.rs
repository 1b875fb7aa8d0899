//! `cargo xtask report`: rewrites the generated parts of `docs/performance.md`.

use std::fs;

use anyhow::{Context, Result};
use warpforth_bench::pairs;

use crate::{chart, sass, workspace};

/// Refreshes the instruction counts and their chart, and takes the timings from the files `times`.
pub fn run(times: &[String]) -> Result<()> {
    let page_path = workspace().join("docs/performance.md");
    let mut page = fs::read_to_string(&page_path)?;
    if !times.is_empty() {
        let read = |path| fs::read_to_string(path).with_context(|| format!("cannot read {path}"));
        let texts: Vec<_> = times.iter().map(read).collect::<Result<_>>()?;
        page = replace_part(&page, "times", &texts.join("\n"))?;
    }

    let mut comparisons = Vec::new();
    for pair in pairs() {
        comparisons.extend(sass::compare(&pair).with_context(|| pair.name.clone())?);
    }
    page = replace_part(&page, "sass", &sass::table(&comparisons).to_string())?;
    page = replace_part(&page, "hopper", &sass::hopper::table()?.to_string())?;
    fs::write(page_path.with_extension("svg"), chart::draw(&comparisons)?)?;
    Ok(fs::write(page_path, page)?)
}

/// Puts `text` between the comments `<!-- name -->` and `<!-- /name -->`.
fn replace_part(page: &str, name: &str, text: &str) -> Result<String> {
    let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
    let (before, rest) = page
        .split_once(&open)
        .with_context(|| format!("{open} is missing"))?;
    let (_, after) = rest
        .split_once(&close)
        .with_context(|| format!("{close} is missing"))?;
    Ok(format!(
        "{before}{open}\n\n{}\n\n{close}{after}",
        text.trim()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_marked_part_is_replaced() {
        let page = "top\n<!-- a -->old<!-- /a -->\n<!-- b -->kept";
        let replaced = replace_part(page, "a", "new\n").unwrap();
        assert_eq!(
            replaced,
            "top\n<!-- a -->\n\nnew\n\n<!-- /a -->\n<!-- b -->kept"
        );
        assert!(replace_part(page, "b", "new").is_err());
    }
}
