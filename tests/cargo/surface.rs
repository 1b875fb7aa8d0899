//! The public API is listed in `tests/surface`, so that a change to it shows in review.
//!
//! Stable rustdoc writes only HTML, so the listing is the declarations on its pages.

use std::fs;
use std::path::Path;

use crate::listing;
use crate::project::{Project, target_folder};

#[test]
fn the_listings_of_the_public_api_are_current() {
    let project = Project::new("surface", 2024);
    project.write("src/lib.rs", "");
    // Cargo documents no build-dependency.
    project.edit_manifest(|manifest| manifest.replace("[build-dependencies]", ""));
    let packages = "-p surface -p warpforth -p warpforth-build";
    let features = "--features warpforth/vulkan,warpforth/cudarc-0-19";
    project
        .cargo(&format!("doc --no-deps {packages} {features}"))
        .success();

    for name in ["warpforth", "warpforth-build"] {
        let folder = target_folder().join("doc").join(name.replace('-', "_"));
        listing::assert_current(name, &list_crate(&folder));
    }
}

fn list_crate(folder: &Path) -> String {
    let index = fs::read_to_string(folder.join("all.html")).unwrap();
    let items = index.split_once("class=\"all-items\"").unwrap().1;
    // `f16` and `bf16` are the crate `half`'s, which may add to them.
    let pages = between(items, "<li><a href=\"", "\"").filter(|page| !page.ends_with("f16.html"));
    let pages = pages.map(|page| fs::read_to_string(folder.join(page)).unwrap());
    pages
        .map(|html| list_item(&html))
        .collect::<Vec<_>>()
        .join("\n")
}

/// An item's declaration, its methods, and the traits that are implemented for it or by it.
fn list_item(html: &str) -> String {
    let declaration = between(html, "item-decl\">", "</pre>").next().unwrap();
    let mut text = without_markup(declaration) + "\n";
    let own = html.split("id=\"blanket-implementations\"").next().unwrap();
    let (written, automatic) = own
        .split_once("id=\"synthetic-implementations\"")
        .unwrap_or((own, ""));
    // The other automatic traits come and go with Rust's versions.
    let is_promised = |line: &String| line.contains("Send for") || line.contains("Sync for");
    for line in headers(written).chain(headers(automatic).filter(is_promised)) {
        text += &format!("    {line}\n");
    }
    text
}

fn headers(html: &str) -> impl Iterator<Item = String> {
    between(html, "class=\"code-header\">", "</h")
        .map(|header| without_markup(&header.replace("<div", " <div")))
        .map(|header| header.split_whitespace().collect::<Vec<_>>().join(" "))
        .map(|header| header.replace("( ", "(").replace(", )", ")"))
        .filter(|header| header.starts_with("pub ") || header.starts_with("impl"))
}

fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    let starts = text.split(open).skip(1);
    starts.filter_map(move |rest| Some(rest.split_once(close)?.0))
}

fn without_markup(html: &str) -> String {
    // A long declaration is folded behind a label.
    let labels = between(html, "<summary", "</summary>");
    let html = labels.fold(html.to_owned(), |html, label| html.replace(label, ">"));
    let pieces = html
        .split('<')
        .map(|piece| piece.rsplit('>').next().unwrap());
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&#39;", "'"), ("&amp;", "&")];
    let decode = |text: String, (entity, character)| text.replace(entity, character);
    entities.into_iter().fold(pieces.collect(), decode)
}
