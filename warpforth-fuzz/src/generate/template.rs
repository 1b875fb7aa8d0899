//! Forth with choices left open.
//!
//! | Written | Becomes |
//! |---|---|
//! | `(a\|b\|c)` | One of these |
//! | `(a~b~c)` | `a`, or as a slip one of the others |
//! | `{integer}` and so on | Forth of that kind |
//! | `{again}` | What the last `{…}` became |

use super::Generator;
use super::kind::Kind::{Float, Integer};

/// Templates with their weights. The first is never muted, and always fits.
pub(super) type Templates = [(u32, &'static str)];

impl Generator {
    pub(super) fn expand_one(&mut self, templates: &Templates) -> String {
        self.choose_by(templates, |g, template| g.expand(template))
    }

    /// `None` if the template needs something that is not to be had here.
    fn expand(&mut self, mut template: &str) -> Option<String> {
        let (mut text, mut filled) = (String::new(), String::new());
        while let Some(start) = template.find(['(', '{']) {
            let end = template.find([')', '}']).expect("brackets are closed");
            let inside = &template[start + 1..end];
            text += &template[..start];
            if template[start..].starts_with('(') {
                text += self.alternative(inside);
            } else {
                filled = if inside == "again" {
                    filled
                } else {
                    self.fill(inside)?
                };
                text += &filled;
            }
            template = &template[end + 1..];
        }
        Some(text + template)
    }

    pub(super) fn alternative<'a>(&mut self, choices: &'a str) -> &'a str {
        match choices.split_once('~') {
            Some((right, wrong)) => self.or_slip(right, &wrong.split('~').collect::<Vec<_>>()),
            None => self.pick(&choices.split('|').collect::<Vec<_>>()),
        }
    }

    fn fill(&mut self, hole: &str) -> Option<String> {
        Some(match hole {
            "integer" => self.integer(),
            "leaf" => self.integer_leaf(),
            "constant" => self.constant().to_string(),
            "odd" => (self.constant() | 1).to_string(),
            "step" => self.step(Integer),
            "operator" => self.operator(Integer).into(),
            "comparison" => self.comparison().into(),
            "divisor" => self.divisor(),
            "shift" => self.shift_count().to_string(),
            "dot-product" => self.dot_product(),
            "condition" => self.condition(),
            "count" => self.declared.count.to_string(),
            "index" => self.any_index(),
            "affine" => self.affine(),
            "load" => self.load(Integer)?,
            "call" => self.call(Integer)?,
            "quoted-call" => self.quoted_call(),
            // With a stack in memory, `PICK` by a run-time count makes addresses lose their arrays.
            "fixed-stack" => (!self.declared.has_dynamic_stack).then(String::new)?,
            "has-philox" => self.declared.has_philox.then(String::new)?,
            _ if !self.declared.has_floats => return None,
            // Only makes sure that there are floats.
            "floats" => String::new(),
            "float" => self.float(),
            "float-leaf" => self.float_leaf(),
            "float-step" => self.step(Float),
            "float-operator" => self.operator(Float).into(),
            "finite" => self.float() + " 1000.0 FMINNUM -1000.0 FMAXNUM",
            "tame" => self.float() + " FABS 0.03125 FMAXNUM 40.0 FMINNUM",
            "inexact" => self.inexact(),
            "quoted-float" => self.quotation(Generator::float),
            "float-load" => self.load(Float)?,
            "float-call" => self.call(Float)?,
            _ => panic!("no hole is called `{hole}`"),
        })
    }
}
