//! Sources that grow in one way each, to see whether compile time and memory keep in step.

use std::time::Duration;

use warpforth_core::{NoFiles, Options, Source};

use crate::usage;

const HEADER: &str =
    "\\! kernel big\n\\! param X i64[N] in\n\\! param Y i64[N]\n\\! param P i64\n\\! threads N\n";

/// A way in which a source can be large.
pub struct Growth {
    /// What there are many of.
    pub name: &'static str,
    /// How many the smaller source has. The larger has ten times as many.
    pub small: usize,
    /// Forth that changes the top cell.
    body: fn(usize) -> String,
}

/// Every way that is measured.
pub const GROWTHS: &[Growth] = &[
    Growth {
        name: "words",
        small: 1000,
        body: |n| repeat(n / 10, |i| format!("DUP {i} + * P XOR DUP 3 RSHIFT +")),
    },
    Growth {
        name: "more-words",
        small: 10_000,
        body: |n| (GROWTHS[0].body)(n),
    },
    Growth {
        name: "definitions",
        small: 500,
        body: |n| repeat(n, |i| format!(": w{i} {i} + P XOR ; w{i}")),
    },
    Growth {
        name: "call-depth",
        small: 500,
        body: call_chain,
    },
    Growth {
        name: "nesting",
        small: 100,
        body: |n| repeat(n, |i| format!("DUP {i} > IF P XOR")) + &"1+ THEN ".repeat(n),
    },
    Growth {
        name: "loop-nesting",
        small: 50,
        body: |n| "P 0 ?DO I XOR ".repeat(n) + &"3 * LOOP ".repeat(n),
    },
    Growth {
        name: "loops",
        small: 100,
        body: |n| repeat(n, |i| format!("P 0 ?DO X I TH@ {i} + XOR LOOP")),
    },
    Growth {
        name: "branches",
        small: 300,
        body: |n| {
            repeat(n, |i| {
                format!("DUP {i} AND IF DUP Y GLOBAL-ID TH! 3 * THEN")
            })
        },
    },
    Growth {
        name: "exits",
        small: 100,
        body: |n| repeat(n, |i| format!("DUP {i} = IF DROP EXIT THEN P XOR 1+")),
    },
    Growth {
        name: "locals",
        small: 300,
        body: |n| {
            repeat(n, |i| {
                format!("{{ v{i} -- }} v{i} P < IF v{i} 3 * TO v{i} THEN v{i}")
            })
        },
    },
    Growth {
        name: "carried",
        small: 200,
        body: |n| {
            let declare = repeat(n, |i| format!("P {i} + {{ v{i} -- }}"));
            let rotate = repeat(n, |i| format!("v{i} SWAP I + TO v{i}"));
            let combine = repeat(n, |i| format!("v{i} XOR"));
            format!("{declare}P 0 ?DO\n{rotate}LOOP\n{combine}")
        },
    },
    // What is true of the last cell reaches the first only after a trip for each.
    Growth {
        name: "chain",
        small: 200,
        body: |n| {
            let declare = repeat(n, |i| format!("P {i} + {{ v{i} -- }}"));
            let shift = repeat(n, |i| format!("v{} I XOR TO v{i}", i + 1));
            format!("{declare}0 {{ v{n} -- }} P 0 ?DO\n{shift}DUP TO v{n} LOOP v0 XOR")
        },
    },
    Growth {
        name: "variables",
        small: 300,
        body: |n| {
            repeat(n, |i| {
                format!("VARIABLE v{i} DUP {i} > IF DUP v{i} ! THEN v{i} @ XOR")
            })
        },
    },
    Growth {
        name: "accesses",
        small: 200,
        body: |n| {
            repeat(n, |i| {
                format!("X GLOBAL-ID {i} + TH@ XOR DUP Y GLOBAL-ID TH!")
            })
        },
    },
];

/// What one compilation took.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// CPU time.
    pub time: Duration,
    /// The peak of the process's resident memory, in bytes; zero where that is not known.
    pub memory: u64,
}

impl Growth {
    /// Compiles the source of a size with the default options. The memory means something only in
    /// a process that has done nothing else.
    pub fn measure(&self, size: usize) -> Result<Cost, String> {
        let text = format!(
            "{HEADER}X GLOBAL-ID TH@\n{}\nY GLOBAL-ID TH!\n",
            (self.body)(size)
        );
        let start = usage::cpu_time();
        let outcome = warpforth_core::compile(
            Source::new("big.forth", text),
            &Options::default(),
            &mut NoFiles,
        );
        let cost = Cost {
            time: usage::cpu_time() - start,
            memory: usage::peak_memory().unwrap_or(0),
        };
        outcome
            .value
            .map(|_| cost)
            .ok_or_else(|| outcome.report.to_string())
    }
}

fn repeat(count: usize, line: fn(usize) -> String) -> String {
    (0..count).map(|i| line(i) + "\n").collect()
}

fn call_chain(depth: usize) -> String {
    let chain = repeat(depth, |i| format!(": w{} {i} + w{i} P XOR ;", i + 1));
    format!(": w0 1+ ;\n{chain}w{depth}")
}
