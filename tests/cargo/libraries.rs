//! Forth that one crate ships and another includes, where WarpForth has another name.

use crate::project::{Project, REPOSITORY};

#[test]
fn a_dependency_ships_words_and_structs() {
    let project = Project::new("libraries", 2024);
    project.edit_manifest(|manifest| {
        let renamed = "words = { path = \"words\" }\ngpu = { package = \"warpforth\",";
        manifest.replace("warpforth = {", renamed)
    });
    let manifest = format!(
        "[package]\nname = \"words\"\nedition = \"2024\"\nlinks = \"words\"\n\n\
         [build-dependencies]\nwarpforth-build = {{ path = \"{REPOSITORY}/warpforth-build\" }}\n"
    );
    project.write("words/Cargo.toml", &manifest);
    project.write(
        "words/build.rs",
        r#"fn main() { warpforth_build::export("forth"); }"#,
    );
    project.write("words/src/lib.rs", "");
    project.write(
        "words/forth/words/halves.forth",
        "PRIVATE  : low32 $FFFFFFFF AND ;  PUBLIC  : fold DUP low32 SWAP 32 RSHIFT + ;
         \\! struct Pair\n\\! field key u32\n\\! field value u32\n",
    );

    let script = r#"fn main() { warpforth_build::import(); warpforth_build::compile("kernels"); }"#;
    project.write("build.rs", script);
    project.write(
        "kernels/pairs/fill.forth",
        "INCLUDE words/halves.forth\n: low32 7 ;
         \\! kernel fill\n\\! param pairs Pair[n]\n\\! threads n
         low32 pairs GLOBAL-ID TH .key!",
    );
    project.write(
        "src/main.rs",
        r"gpu::include_kernels!();
        gpu::forth_kernel! {
            INCLUDE words/halves.forth
            #[threads(1)]
            fn folded(pairs: &mut [Pair; 1]) { 0x200000003 fold pairs .value! }
        }
        fn main() -> gpu::Result<()> {
            let (device, mut all) = (gpu::Device::cpu(), [Pair::default()]);
            pairs::fill(&mut all).launch(&device)?;
            folded(&mut all).launch(&device)?;
            assert_eq!(all, [Pair { key: 7, value: 5 }]);
            Ok(())
        }",
    );
    project.cargo("run").success();
}
