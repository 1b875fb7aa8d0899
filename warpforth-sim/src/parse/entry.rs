//! Reads one `.entry`.

use std::collections::HashMap;

use crate::decode::{Decoder, Statement};
use crate::kernel::Kernel;
use crate::syntax::{DebugInfo, Kind, Parsed, Token, Tokens, Variable, unsupported};
use crate::{Param, Space};

/// What follows the entry's name.
pub(super) fn parse<'a>(
    name: &str,
    tokens: &mut Tokens<'a>,
    debug: &mut DebugInfo,
    variables: &HashMap<&'a str, Variable>,
) -> Parsed<Kernel> {
    let mut decoder = Decoder::new(variables);
    let mut params = Vec::new();
    if tokens.eat("(")? {
        let mut word = 0;
        for (name, param) in tokens.list(")", param)? {
            decoder.declare_param(name, word, param.ty)?;
            word += param.words;
            params.push(param);
        }
    }

    let (mut required_block, mut max_block, mut cluster) = (None, None, 1);
    while !tokens.eat("{")? {
        let directive = tokens.expect_kind(Kind::Directive, "`{`")?;
        match directive.text {
            ".reqntid" => required_block = Some(dimensions(tokens)?),
            ".maxntid" => max_block = Some(dimensions(tokens)?),
            ".minnctapersm" | ".maxnreg" => _ = tokens.count()?,
            ".explicitcluster" => {}
            ".reqnctapercluster" => match dimensions(tokens)? {
                [blocks @ 1..=8, 1, 1] => cluster = blocks,
                _ => return directive.at.fail("a cluster has up to 8 blocks, along x"),
            },
            ".pragma" => tokens.skip_past(";")?,
            _ => return unsupported(directive),
        }
    }

    let end = body(tokens, debug, &mut decoder)?;
    let (program, frame) = decoder.finish(end.at)?;
    Ok(Kernel {
        name: name.to_owned(),
        params,
        required_block,
        max_block,
        cluster,
        frame,
        program,
    })
}

fn param<'a>(tokens: &mut Tokens<'a>) -> Parsed<(Token<'a>, Param)> {
    tokens.expect(".param")?;
    tokens.alignment()?;
    let ty = tokens.memory_type()?;
    if tokens.eat(".ptr")? {
        if Space::from_directive(tokens.peek().text).is_some() {
            tokens.advance()?;
        }
        tokens.alignment()?;
    }
    let name = tokens.name()?;
    let mut words = 1;
    if tokens.eat("[")? {
        words = (tokens.count()? as usize * ty.bytes() as usize).div_ceil(8);
        tokens.expect("]")?;
    }
    Ok((
        name,
        Param {
            name: name.text.to_owned(),
            ty,
            words: words.max(1),
        },
    ))
}

fn dimensions(tokens: &mut Tokens<'_>) -> Parsed<[u32; 3]> {
    let mut dimensions = [tokens.count()?, 1, 1];
    for dimension in &mut dimensions[1..] {
        if tokens.eat(",")? {
            *dimension = tokens.count()?;
        }
    }
    Ok(dimensions)
}

/// Everything after the opening brace. Returns the closing one.
fn body<'a>(
    tokens: &mut Tokens<'a>,
    debug: &mut DebugInfo,
    decoder: &mut Decoder<'a, '_>,
) -> Parsed<Token<'a>> {
    loop {
        let token = tokens.peek();
        if !matches!(
            (token.kind, token.text),
            (Kind::Word | Kind::Directive, _) | (_, "{" | "}" | "@")
        ) {
            return tokens.unexpected("an instruction or `}`");
        }
        tokens.advance()?;
        match token.text {
            "{" => decoder.scopes.open(token.at)?,
            "}" if decoder.scopes.close() => {}
            "}" => return Ok(token),
            "@" => {
                let guard = Some(tokens.simple_operand()?);
                let (opcode, operands) = (tokens.name()?, tokens.list(";", Tokens::operand)?);
                decoder.decode(&Statement {
                    guard,
                    opcode,
                    operands,
                })?;
            }
            ".loc" => decoder.set_position(debug.parse_loc(tokens)?),
            ".pragma" => tokens.skip_past(";")?,
            // The arguments of a call are kept in registers too.
            ".reg" | ".param" => registers(tokens, decoder)?,
            _ if token.kind == Kind::Directive => variable(token, tokens, decoder)?,
            _ if tokens.eat(":")? => decoder.declare_label(token)?,
            _ => {
                let operands = tokens.list(";", Tokens::operand)?;
                decoder.decode(&Statement {
                    guard: None,
                    opcode: token,
                    operands,
                })?;
            }
        }
    }
}

fn registers<'a>(tokens: &mut Tokens<'a>, decoder: &mut Decoder<'a, '_>) -> Parsed<()> {
    tokens.alignment()?;
    let class = tokens.ty()?.class();
    tokens.list(";", |tokens| {
        let name = tokens.name()?;
        if !tokens.eat("<")? {
            return decoder.declare_register(name, class);
        }
        decoder
            .scopes
            .declare_family(name, tokens.count()?, class)?;
        tokens.expect(">")
    })?;
    Ok(())
}

fn variable<'a>(
    directive: Token<'a>,
    tokens: &mut Tokens<'a>,
    decoder: &mut Decoder<'a, '_>,
) -> Parsed<()> {
    let Some(space @ (Space::Shared | Space::Local)) = Space::from_directive(directive.text) else {
        return unsupported(directive);
    };
    let declaration = tokens.declaration(space)?;
    decoder.declare_variable(declaration.name, space, declaration.shape)
}
