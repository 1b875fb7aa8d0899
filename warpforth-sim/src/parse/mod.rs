//! Reads a module's directives, and hands each instruction to the decoder.

mod entry;

use std::collections::HashMap;

use crate::Space;
use crate::kernel::{Kernel, Statics};
use crate::memory::Arena;
use crate::syntax::{
    DebugInfo, Declaration, Kind, Parsed, Tokens, Variable, declared_twice, unsupported,
};

pub(crate) fn parse(source: &str) -> Parsed<(Vec<Kernel>, Statics)> {
    let mut parser = Parser {
        tokens: Tokens::new(source)?,
        debug: DebugInfo::default(),
        variables: HashMap::new(),
        globals: Image::default(),
        constants: Image::default(),
    };
    parser.header()?;
    let kernels = parser.items()?;
    let statics = Statics {
        debug: parser.debug,
        globals: parser.globals.into_arena(),
        constants: parser.constants.into_arena(),
    };
    Ok((kernels, statics))
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    debug: DebugInfo,
    variables: HashMap<&'a str, Variable>,
    globals: Image,
    constants: Image,
}

impl Parser<'_> {
    fn header(&mut self) -> Parsed<()> {
        self.tokens.expect(".version")?;
        self.tokens.literal()?;
        self.tokens.expect(".target")?;
        self.tokens.name()?;
        while self.tokens.eat(",")? {
            self.tokens.name()?;
        }
        self.tokens.expect(".address_size")?;
        self.tokens.expect("64")
    }

    fn items(&mut self) -> Parsed<Vec<Kernel>> {
        let mut kernels = Vec::new();
        let mut names = HashMap::new();
        while self.tokens.peek().kind != Kind::End {
            let external = self.tokens.eat(".extern")?;
            let directive = self.tokens.expect_kind(Kind::Directive, "a directive")?;
            match directive.text {
                ".visible" | ".weak" => {}
                ".file" => self.debug.parse_file(&mut self.tokens)?,
                ".section" => self.debug.parse_section(&mut self.tokens)?,
                ".pragma" => self.tokens.skip_past(";")?,
                // Only `vprintf` can be called, and its signature is known.
                ".func" if external => self.tokens.skip_past(";")?,
                ".entry" => {
                    let name = self.tokens.name()?;
                    if names.insert(name.text, ()).is_some() {
                        return declared_twice(name.text, name.at);
                    }
                    kernels.push(entry::parse(
                        name.text,
                        &mut self.tokens,
                        &mut self.debug,
                        &self.variables,
                    )?);
                }
                text => match Space::from_directive(text) {
                    Some(space) => self.variable(space, external)?,
                    None => return unsupported(directive),
                },
            }
        }
        Ok(kernels)
    }

    fn variable(&mut self, space: Space, external: bool) -> Parsed<()> {
        let declaration = self.tokens.declaration(space)?;
        let Declaration { name, shape, .. } = declaration;
        let variable = match (space, external) {
            (Space::Shared, true) => Variable::DynamicShared(shape.align),
            (_, true) => return shape.at.fail("only shared memory can be `.extern`"),
            (Space::Global, _) => self.globals.add(declaration)?,
            (Space::Const, _) => self.constants.add(declaration)?,
            (Space::Shared | Space::Local, _) => Variable::Unplaced(space, shape),
        };
        match self.variables.insert(name, variable) {
            Some(_) => declared_twice(name, shape.at),
            None => Ok(()),
        }
    }
}

/// The variables of a space that the whole module shares.
#[derive(Default)]
struct Image {
    bytes: u32,
    contents: Vec<(u32, Vec<u8>)>,
}

impl Image {
    fn add(&mut self, declaration: Declaration<'_>) -> Parsed<Variable> {
        let offset = declaration
            .shape
            .place(declaration.space, &mut self.bytes)?;
        self.contents.push((offset, declaration.initial));
        Ok(Variable::Placed(declaration.space, offset))
    }

    fn into_arena(self) -> Arena {
        Arena::with_contents(self.bytes as usize, &self.contents)
    }
}
