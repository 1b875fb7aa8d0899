//! Choosing pairs on a command line, and sweeping their constants.

use anyhow::{Context, Result, bail, ensure};

use crate::Pair;

/// Those of `pairs` that `args` name, or all if they name none. An argument such as `STAGES=3,4` makes a
/// version of each pair for each value, and several of them make every combination.
pub fn select(mut pairs: Vec<Pair>, args: &[String]) -> Result<Vec<Pair>> {
    let (sweeps, names): (Vec<_>, Vec<_>) = args.iter().partition(|arg| arg.contains('='));
    let known: Vec<&str> = pairs.iter().map(|pair| pair.name.as_str()).collect();
    for name in &names {
        ensure!(
            known.contains(&name.as_str()),
            "no pair is called `{name}`: {}",
            known.join(", ")
        );
    }
    pairs.retain(|pair| names.is_empty() || names.contains(&&pair.name));

    for (constant, values) in sweeps.iter().filter_map(|sweep| sweep.split_once('=')) {
        let mut versions = Vec::new();
        for pair in &pairs {
            for value in values.split(',') {
                versions.push(with_constant(pair, constant, value)?);
            }
        }
        pairs = versions;
    }
    Ok(pairs)
}

fn with_constant(pair: &Pair, constant: &str, value: &str) -> Result<Pair> {
    let number = value
        .parse()
        .with_context(|| format!("`{value}` is no value for `{constant}`"))?;
    let mut version = pair.clone();
    let constants = &mut version.forth.constants;
    match constants.iter_mut().find(|(name, _)| *name == constant) {
        Some((_, slot)) => *slot = number,
        // With no twin to keep in step, any constant may vary. The compiler refuses an unknown one.
        None if pair.twins.is_empty() => constants.push((String::leak(constant.into()), number)),
        None => bail!("`{}` has no constant `{constant}`", pair.name),
    }
    version.name = format!("{} {constant}={value}", pair.name);
    Ok(version)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{hopper_pairs, pairs};

    fn select_from(line: &str) -> Result<Vec<Pair>> {
        select(
            pairs(),
            &line.split(' ').map(str::to_owned).collect::<Vec<_>>(),
        )
    }

    #[test]
    fn sweeps_make_every_combination() {
        let versions = select_from("SLAB=32,64 gemm-f16 STAGES=2,3").unwrap();
        assert_eq!(versions.len(), 4);
        assert_eq!(versions[2].name, "gemm-f16 SLAB=64 STAGES=2");
        assert!(
            versions[2]
                .forth
                .constants
                .ends_with(&[("SLAB", 64), ("STAGES", 2)])
        );
    }

    #[test]
    fn a_pair_without_twins_sweeps_any_constant() {
        let args = ["dense-4096", "BAND=4,16"].map(str::to_owned);
        let versions = select(hopper_pairs(), &args).unwrap();
        assert_eq!(versions[1].forth.constants, [("BAND", 16)]);
    }

    #[test]
    fn a_wrong_argument_is_named() {
        for (line, culprit) in [
            ("gemm", "`gemm`"),
            ("sum SLAB=8", "`SLAB`"),
            ("gemm-f16 SLAB=x", "`x`"),
        ] {
            let error = select_from(line).unwrap_err().to_string();
            assert!(error.contains(culprit), "{error}");
        }
    }
}
