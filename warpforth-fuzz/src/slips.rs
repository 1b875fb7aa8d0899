//! Plants one mix-up of an integer and a float in a correct program. The compiler must refuse the
//! result, unless it does just what the correct program does.

use fastrand::Rng;
use warpforth_core::{Listing, NoFiles, Options, Source};

use crate::generate;
use crate::oracle::Oracle;

/// How many launches a slip that compiles is tried with.
const LAUNCHES: usize = 3;

/// What came of a slip.
#[derive(Debug, PartialEq, Eq)]
pub enum Slip {
    /// The program has no place for one, or is itself refused.
    NotPlanted,
    /// The compiler refuses it.
    Refused,
    /// It compiles, and changes no result.
    Harmless,
    /// This program compiles, and gives other results.
    Missed(String),
}

/// Plants a slip in the program of a seed.
pub fn plant_slip(seed: u64) -> Slip {
    let (program, mut rng) = (generate::program(seed), Rng::with_seed(!seed));
    let source = &program.source;
    // What comes before is the same in every program.
    let mut start = source.find(": twice").unwrap_or(0);
    let mut places = Vec::new();
    for word in source[start..].split([' ', '\n']) {
        // Nothing is known of a cell that is picked at run time.
        let rest_of_line = source[start..].lines().next().unwrap_or_default();
        if !rest_of_line.contains(" ROLL") && !rest_of_line.contains(" PICK") {
            places.extend(slip_for(word).map(|forms| (start..start + word.len(), forms)));
        }
        start += word.len() + 1;
    }
    let Some((place, forms)) = rng.choice(places) else {
        return Slip::NotPlanted;
    };
    let [meant, written] =
        forms.map(|form| [&source[..place.start], &form, &source[place.end..]].concat());
    if is_refused(&meant) {
        return Slip::NotPlanted;
    }
    if is_refused(&written) {
        return Slip::Refused;
    }

    let [meant, slipped] =
        [&meant, &written].map(|text| Oracle::new(text).expect("it is well formed"));
    let is_harmless = (0..LAUNCHES).all(|_| {
        let Ok(arguments) = generate::random_arguments(&program, &meant, &mut rng) else {
            return true;
        };
        let outcome = |oracle: &Oracle| {
            let prediction = oracle.predict(&arguments).ok()?;
            let bytes: Vec<Vec<u8>> = prediction
                .after
                .into_iter()
                .map(|array| array.bytes)
                .collect();
            Some((bytes, prediction.fault_lines))
        };
        outcome(&meant).is_none_or(|right| outcome(&slipped) == Some(right))
    });
    if is_harmless {
        Slip::Harmless
    } else {
        Slip::Missed(written)
    }
}

/// What is meant in a word's place, and what is written there by mistake.
fn slip_for(word: &str) -> Option<[String; 2]> {
    let wrong = match word {
        // A missing `F>S` is not among them, since bit operations and `!` may take a float.
        "S>F" | "U>F" => "",
        "F+" | "F-" | "F*" | "F/" | "F<" | "F>" | "F<=" | "F>=" | "F=" | "F<>" | "F0=" | "F0<"
        | "FMIN" | "FMAX" | "FABS" => &word[1..],
        _ => {
            let number = word
                .parse::<f64>()
                .ok()
                .filter(|_| word.contains(['.', 'e']))? as i32;
            return Some([format!("{number}.0"), number.to_string()]);
        }
    };
    Some([word.into(), wrong.into()])
}

fn is_refused(text: &str) -> bool {
    let source = Source::new("slip.forth", text);
    let report =
        warpforth_core::list(source, Listing::Stack, &Options::default(), &mut NoFiles).report;
    report.diagnostics().iter().any(|each| each.is_error())
}
