//! One cargo feature turns on SPIR-V for the macro and the build script alike.

use std::collections::BTreeSet;

use crate::project::{BUILD_SCRIPT, Project, SHARED_FEATURES};

#[test]
fn the_feature_vulkan_reaches_every_build_of_the_compiler() {
    let project = Project::new("features", 2024);
    project.edit_manifest(|manifest| manifest.split(SHARED_FEATURES).next().unwrap().into());
    project.write("build.rs", BUILD_SCRIPT);
    project.write("src/lib.rs", "");
    let compilers_with_spirv = |features: &str| {
        let command = format!("tree --prefix=none --format={{lib}}:{{f}} --features={features}");
        let tree = project.cargo(&command).success().stdout;
        let compilers = tree
            .lines()
            .filter(|line| line.starts_with("warpforth_core:"));
        compilers
            .map(|line| line.contains("spirv"))
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(compilers_with_spirv(""), [false].into());
    assert_eq!(compilers_with_spirv("warpforth/vulkan"), [true].into());
}
