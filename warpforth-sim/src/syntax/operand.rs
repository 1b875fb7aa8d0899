//! The operands of an instruction, as written.

use super::error::{At, Parsed};
use super::lexer::{Kind, Tokens};
use super::literal::Literal;

#[derive(Debug)]
pub(crate) struct Operand<'a> {
    pub form: Form<'a>,
    pub at: At,
}

#[derive(Debug)]
pub(crate) enum Form<'a> {
    Literal(Literal),
    /// `name` or `name+offset`
    Name(&'a str, i64),
    /// `!name`
    Not(&'a str),
    /// `[name+offset]` or `[offset]`
    Address(Option<&'a str>, i64),
    /// `[map, {x, y}]`
    Tensor(&'a str, Vec<Operand<'a>>),
    /// `{a, b}` or `(a, b)`
    List(Vec<Operand<'a>>),
    /// `a|b`
    Pair(Box<[Operand<'a>; 2]>),
}

impl<'a> Operand<'a> {
    /// The items of a list; anything else is a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.form {
            Form::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The two sides of `a|b`; anything else has only a first.
    pub fn sides(&self) -> (&Self, Option<&Self>) {
        match &self.form {
            Form::Pair(pair) => (&pair[0], Some(&pair[1])),
            _ => (self, None),
        }
    }
}

impl<'a> Tokens<'a> {
    pub fn operand(&mut self) -> Parsed<Operand<'a>> {
        let at = self.peek().at;
        let form = if self.eat("{")? {
            Form::List(self.list("}", Self::simple_operand)?)
        } else if self.eat("(")? {
            Form::List(self.list(")", Self::simple_operand)?)
        } else if self.eat("[")? {
            self.address()?
        } else {
            let first = self.simple_operand()?;
            if !self.eat("|")? {
                return Ok(first);
            }
            Form::Pair(Box::new([first, self.simple_operand()?]))
        };
        Ok(Operand { form, at })
    }

    pub fn simple_operand(&mut self) -> Parsed<Operand<'a>> {
        let token = self.peek();
        let form = match (token.kind, token.text) {
            (Kind::Word, _) => Form::Name(self.advance()?.text, self.offset()?),
            (Kind::Number, _) | (_, "-") => Form::Literal(self.literal()?),
            _ if self.eat("!")? => Form::Not(self.name()?.text),
            _ => return self.unexpected("an operand"),
        };
        Ok(Operand { form, at: token.at })
    }

    fn address(&mut self) -> Parsed<Form<'a>> {
        let form = match self.peek().kind {
            Kind::Word => Form::Address(Some(self.advance()?.text), self.offset()?),
            _ => Form::Address(None, self.integer()?),
        };
        let form = match form {
            Form::Address(Some(map), 0) if self.eat(",")? => {
                self.expect("{")?;
                Form::Tensor(map, self.list("}", Self::simple_operand)?)
            }
            form => form,
        };
        self.expect("]")?;
        Ok(form)
    }
}
