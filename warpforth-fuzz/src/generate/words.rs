//! Variables, definitions and the ways to call them.

use super::Generator;
use super::kind::Kind;
use super::scope::{Exit, Word};

impl Generator {
    pub(super) fn globals(&mut self) {
        if self.declared.has_philox {
            self.line("INCLUDE warpforth/random.forth");
        }
        self.line("0 VALUE SUM  VARIABLE POINTER");
        self.line(": mix SUM 31 * + TO SUM ;");
        self.line(": fmix FDUP FDUP F= IF F>BITS mix ELSE FDROP THEN ;");
        self.line(": twice DUP >R EXECUTE R> EXECUTE ;");
        let [first, second] = [self.constant(), self.constant()];
        match self.rng.u8(..6) {
            0 => self.global(
                &format!("VARIABLE VAR {first} VAR !"),
                "VAR @",
                Kind::Integer,
                false,
            ),
            1 => self.global(&format!("{first} VALUE VAL"), "VAL", Kind::Integer, true),
            2 => self.global(
                &format!("{first} {second} + CONSTANT C"),
                "C",
                Kind::Integer,
                false,
            ),
            3 if self.declared.has_floats => {
                self.global("1.5 FVALUE FVAL", "FVAL", Kind::Float, true)
            }
            _ => {}
        }
    }

    pub(super) fn definition(&mut self) {
        let inputs: Vec<Kind> = (0..self.rng.u8(..3)).map(|_| self.any_kind()).collect();
        let word = Word {
            name: self.fresh("word"),
            inputs,
            result: self.any_kind(),
        };
        let body_budget = std::mem::replace(&mut self.budget, 12);
        self.line(format!(": {}", word.name));
        self.indented(|g| {
            g.scope.exit = Some(Exit {
                results: vec![word.result],
            });
            for &kind in word.inputs.iter().rev() {
                let name = g.fresh("a");
                g.line(format!("{{ {name} -- }}"));
                g.scope.name(&name, kind, true);
            }
            if g.chance(70) {
                g.statements(3);
            }
            let result = g.expression(word.result);
            g.line(result);
        });
        self.line(";");
        self.budget = body_budget;
        self.words.push(word);
    }

    pub(super) fn call(&mut self, result: Kind) -> Option<String> {
        let fitting: Vec<&Word> = self
            .words
            .iter()
            .filter(|word| word.result == result)
            .collect();
        let Word { name, inputs, .. } = self.rng.choice(fitting)?.clone();
        self.budget -= 5;
        let mut text: Vec<String> = inputs.iter().map(|&kind| self.expression(kind)).collect();
        text.push(match self.rng.u8(..6) {
            0 => format!("['] {name} EXECUTE"),
            1 if inputs == [result] => format!("['] {name} twice"),
            2 if self.declared.has_floats => {
                format!("['] {name} {}", self.alternative("IN-F32|STRICT-MATH"))
            }
            _ => name,
        });
        Some(text.join(" "))
    }

    pub(super) fn quoted_call(&mut self) -> String {
        let argument = self.integer();
        let quotation = self.quotation(|g| g.step(Kind::Integer));
        format!(
            "{argument} {quotation} {}",
            self.pick(&["EXECUTE", "twice"])
        )
    }

    /// A quotation sees neither the locals nor the loops around it.
    pub(super) fn quotation(&mut self, write: impl FnOnce(&mut Generator) -> String) -> String {
        self.scoped(|g| {
            g.scope = g.declared.scope();
            format!("[: {} ;]", write(g))
        })
    }

    fn global(&mut self, declaration: &str, text: &str, kind: Kind, is_assignable: bool) {
        self.line(declaration);
        self.scope.name(text, kind, is_assignable);
    }
}
