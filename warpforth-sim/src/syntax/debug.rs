//! Source positions: `.file`, `.loc`, and the names in `.section .debug_str`.

use std::collections::HashMap;

use super::error::Parsed;
use super::lexer::{Kind, Tokens};
use crate::program::Origin;
use crate::{Frame, Location};

/// Longer chains of inlined calls are cut short.
const MAX_FRAMES: usize = 256;

/// Files and names may follow the code that refers to them, so they are looked up on demand.
#[derive(Debug, Default)]
pub(crate) struct DebugInfo {
    files: HashMap<u32, String>,
    positions: Vec<Position>,
    /// The last of `positions` at each point, which is what `inlined_at` means.
    latest: HashMap<Point, u32>,
    strings: Vec<u8>,
    /// Offsets into `strings`.
    labels: HashMap<String, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Point {
    file: u32,
    line: u32,
    column: u32,
}

#[derive(Debug)]
struct Position {
    point: Point,
    /// A label in `.debug_str`, and an offset from it.
    function: Option<(String, i64)>,
    caller: Option<u32>,
}

impl DebugInfo {
    pub fn locate(&self, origin: Origin) -> Location {
        let position = |index: Option<u32>| Some(&self.positions[index? as usize]);
        let frames =
            std::iter::successors(position(origin.position), |inner| position(inner.caller))
                .take(MAX_FRAMES)
                .map(|position| self.frame(position))
                .collect();
        Location {
            frames,
            ptx_line: origin.ptx_line,
        }
    }

    fn frame(&self, position: &Position) -> Frame {
        let Point { file, line, column } = position.point;
        let function = position.function.as_ref();
        Frame {
            file: self
                .files
                .get(&file)
                .cloned()
                .unwrap_or_else(|| format!("file {file}")),
            line,
            column,
            function: function.and_then(|(label, offset)| self.string(label, *offset)),
        }
    }

    fn string(&self, label: &str, offset: i64) -> Option<String> {
        let start = self
            .labels
            .get(label)?
            .checked_add_signed(offset as isize)?;
        let bytes = self.strings.get(start..)?.split(|&byte| byte == 0).next()?;
        Some(String::from_utf8_lossy(bytes).into_owned())
    }

    /// What follows `.file`.
    pub(crate) fn parse_file(&mut self, tokens: &mut Tokens<'_>) -> Parsed<()> {
        self.files.insert(tokens.count()?, tokens.string()?);
        // A time stamp and a size may follow.
        while tokens.eat(",")? {
            tokens.integer()?;
        }
        Ok(())
    }

    /// What follows `.loc`. Returns the value for [`Origin::position`].
    pub(crate) fn parse_loc(&mut self, tokens: &mut Tokens<'_>) -> Parsed<u32> {
        let mut position = Position {
            point: point(tokens)?,
            function: None,
            caller: None,
        };
        if tokens.eat(",")? {
            tokens.expect("function_name")?;
            let label = match tokens.peek().text {
                ".debug_str" => tokens.advance()?,
                _ => tokens.name()?,
            };
            position.function = Some((label.text.to_owned(), tokens.offset()?));
            tokens.expect(",")?;
            tokens.expect("inlined_at")?;
            let point = point(tokens)?;
            position.caller = Some(match self.latest.get(&point) {
                Some(&caller) => caller,
                None => self.push(Position {
                    point,
                    function: None,
                    caller: None,
                }),
            });
        }
        Ok(self.push(position))
    }

    fn push(&mut self, position: Position) -> u32 {
        let index = self.positions.len() as u32;
        self.latest.insert(position.point, index);
        self.positions.push(position);
        index
    }

    /// What follows `.section`.
    pub(crate) fn parse_section(&mut self, tokens: &mut Tokens<'_>) -> Parsed<()> {
        let section = tokens
            .expect_kind(Kind::Directive, "the name of a section")?
            .text;
        tokens.expect("{")?;
        if section != ".debug_str" {
            return tokens.skip_past("}");
        }
        self.labels.insert(section.to_owned(), 0);
        while !tokens.eat("}")? {
            if tokens.eat(".b8")? || tokens.eat(",")? {
                self.strings.push(tokens.integer()? as u8);
            } else {
                self.labels
                    .insert(tokens.name()?.text.to_owned(), self.strings.len());
                tokens.expect(":")?;
            }
        }
        Ok(())
    }
}

fn point(tokens: &mut Tokens<'_>) -> Parsed<Point> {
    Ok(Point {
        file: tokens.count()?,
        line: tokens.count()?,
        column: tokens.count()?,
    })
}
