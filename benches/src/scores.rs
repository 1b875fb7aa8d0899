//! Contestants' times, held against the targets.

use crate::{Pair, Role, Table};

pub(crate) const SAFE: &str = "Forth";
pub(crate) const UNCHECKED: &str = "Forth, unchecked";
pub(crate) const PUBLIC: &str = "Forth, public entry";
pub(crate) const VULKAN: &str = "Forth on Vulkan";

/// What came of running a pair.
#[derive(Debug)]
pub struct Scores {
    pub(crate) pair: Pair,
    /// The label and the time in µs of each contestant whose result was right.
    pub(crate) times: Vec<(&'static str, f64)>,
    /// What went wrong with each of the others.
    pub failures: Vec<String>,
}

impl Scores {
    /// A row for each comparison, and for each contestant that is held against no other.
    pub fn table(all: &[Self]) -> Table {
        let mut table = Table::new(&["Pair", "Contestant", ">µs", "Against", ">Ratio", "Target"]);
        for scores in all {
            for &(label, time) in &scores.times {
                let mut endings = scores.compare(label, time);
                endings.resize_with(endings.len().max(1), Default::default);
                for [rival, ratio, verdict] in endings {
                    let (name, time) = (scores.pair.name.clone(), format!("{time:.1}"));
                    table.push([name, label.to_owned(), time, rival, ratio, verdict]);
                }
            }
        }
        table
    }

    /// Each rival of a contestant that ran too, the ratio of their times, and the verdict.
    fn compare(&self, label: &str, time: f64) -> Vec<[String; 3]> {
        let mut comparisons = Vec::new();
        for (contestant, rival, limit) in targets(&self.pair) {
            let rival_time = self.times.iter().find(|(each, _)| *each == rival);
            if let Some((_, rival_time)) = rival_time.filter(|_| contestant == label) {
                let ratio = time / rival_time;
                let verdict = limit.map_or(String::new(), |limit| verdict(ratio, limit));
                comparisons.push([rival.to_owned(), format!("{ratio:.3}"), verdict]);
            }
        }
        comparisons
    }
}

/// Whose time is divided by whose, and the most that the ratio may be.
fn targets(pair: &Pair) -> Vec<(&'static str, &'static str, Option<f64>)> {
    let mut all = vec![(SAFE, UNCHECKED, Some(1.03)), (VULKAN, SAFE, Some(1.15))];
    all.extend(pair.twins.iter().map(|twin| match twin.role {
        Role::Expert => (SAFE, twin.role.label(), Some(1.05)),
        Role::OneElement => (SAFE, twin.role.label(), Some(1.0 / 1.2)),
        Role::WideIndex => (PUBLIC, twin.role.label(), None),
        Role::Reproducible => (SAFE, twin.role.label(), None),
    }));
    if let Some(yardstick) = pair.yardstick {
        let library = yardstick.library.name();
        all.push((SAFE, library, yardstick.forth_limit));
        all.push((Role::Expert.label(), library, yardstick.twin_limit));
    }
    all
}

/// Whether a measured value is within its limit, as in `≤ 1.05: met`.
pub(crate) fn verdict(value: f64, limit: f64) -> String {
    let outcome = if value <= limit { "met" } else { "MISSED" };
    format!("≤ {limit:.2}: {outcome}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{pairs, select};

    #[test]
    fn each_ratio_meets_or_misses_its_own_target() {
        let scores = Scores {
            pair: select(pairs(), &["sgemm".to_owned()]).unwrap().remove(0),
            times: vec![(SAFE, 3120.0), ("CUDA C", 3000.0), ("cuBLAS", 2600.0)],
            failures: Vec::new(),
        };
        let expected = "\
| Pair  | Contestant |     µs | Against | Ratio | Target         |
|-------|------------|-------:|---------|------:|----------------|
| sgemm | Forth      | 3120.0 | CUDA C  | 1.040 | ≤ 1.05: met    |
| sgemm | Forth      | 3120.0 | cuBLAS  | 1.200 | ≤ 1.14: MISSED |
| sgemm | CUDA C     | 3000.0 | cuBLAS  | 1.154 | ≤ 1.10: MISSED |
| sgemm | cuBLAS     | 2600.0 |         |       |                |
";
        assert_eq!(Scores::table(&[scores]).to_string(), expected);
    }
}
