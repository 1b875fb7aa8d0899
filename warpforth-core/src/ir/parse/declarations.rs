//! Reads the lines before a kernel's code.

use warpforth_abi::{
    DataType, Element, Extent, ExtentOp, Geometry, Mode, Param, ParamKind, ReduceOp, SizedShared,
    Struct,
};

use super::tokens::{Parsed, Tokens, error};
use crate::diagnostic::quote;
use crate::ir::names::Spelled;
use crate::ir::{Array, Kernel, Space};
use crate::limits;
use crate::source::Span;

const MOST_THREADS: u32 = 1024;

pub(super) fn parse(tokens: &mut Tokens) -> Parsed<Kernel> {
    let mut kernel = Kernel::default();
    kernel.signature.name = "main".into();
    kernel.signature.params = scan_params(*tokens)?;
    let mut reader = Reader {
        kernel,
        params_read: 0,
        terms: 0,
    };
    tokens.skip_blank_lines();
    while tokens.peek() != "{" {
        reader.declaration(tokens)?;
        tokens.end_line()?;
    }
    let mut kernel = reader.kernel;
    add_implied_arrays(&mut kernel);
    if kernel.space_bytes(Space::Table) as usize > kernel.table_data.len() {
        return error(
            tokens.here(),
            "the `data` lines are shorter than the tables",
        );
    }
    Ok(kernel)
}

/// Each parameter's name, element and rough kind, since an extent may name a later parameter. All
/// but the scalars count as tables until [`Reader::param`] reads their lines.
fn scan_params(mut tokens: Tokens) -> Parsed<Vec<Param>> {
    let mut params: Vec<Param> = Vec::new();
    while !matches!(tokens.peek(), "" | "{") {
        if tokens.eat("param") {
            let span = tokens.here();
            let (name, ty) = (tokens.name()?, data_type(&mut tokens, 0)?);
            if params.iter().any(|param| param.name == name) {
                return error(span, format!("{} is declared twice", quote(&name)));
            } else if params.len() == limits::ARGUMENTS {
                return error(span, "the kernel has too many parameters");
            }
            let is_scalar = tokens.at_line_end();
            let kind = if is_scalar {
                ParamKind::Scalar
            } else {
                ParamKind::Table(Mode::In)
            };
            params.push(Param { name, ty, kind });
        }
        while !matches!(tokens.take(), "" | "\n") {}
    }
    Ok(params)
}

/// Gives an array to each array parameter that no `array` line names.
fn add_implied_arrays(kernel: &mut Kernel) {
    for (index, param) in (0..).zip(&kernel.signature.params) {
        if let ParamKind::Array { mode, .. } = param.kind
            && !kernel.arrays.iter().any(|array| array.param == Some(index))
        {
            let array = Array::global(&param.name, param.element(), Some(index), mode != Mode::In);
            kernel.arrays.push(array.holding(&param.ty));
        }
    }
}

fn element(tokens: &mut Tokens) -> Parsed<Element> {
    tokens.read("an element type", Element::from_name)
}

/// `depth` counts the structs around it.
fn data_type(tokens: &mut Tokens, depth: u32) -> Parsed<DataType> {
    if depth == Struct::MOST_DEPTH || !tokens.eat("struct") {
        return tokens.read("an element type", DataType::from_name);
    }
    let (span, name) = (tokens.here(), tokens.name()?);
    let align = tokens.number(1, Struct::MOST_ALIGN)?;
    tokens.expect("(")?;
    let fields = tokens.list(|tokens| {
        let (name, ty) = (tokens.name()?, data_type(tokens, depth + 1)?);
        if !tokens.eat("[") {
            return Ok((name, ty, Vec::new()));
        }
        let extents = tokens.list(|tokens| tokens.number(1, Struct::MOST_BYTES))?;
        tokens.expect("]")?;
        Ok((name, ty, extents))
    })?;
    tokens.expect(")")?;
    match Struct::new(&name, align, fields) {
        Ok(layout) => Ok(DataType::Struct(layout.into())),
        Err(cause) => error(span, cause.message),
    }
}

/// Whether an unknown name in an extent is bound to an array's length, or is an error.
#[derive(Clone, Copy, PartialEq)]
enum NewNames {
    Bind,
    Refuse,
}

struct Reader {
    kernel: Kernel,
    params_read: usize,
    /// The size of the current declaration's extents so far.
    terms: usize,
}

impl Reader {
    fn declaration(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let start = *tokens;
        self.terms = 0;
        match tokens.take() {
            "kernel" => self.kernel.signature.name = tokens.name()?,
            "param" => self.param(tokens)?,
            "array" => self.array(tokens)?,
            "sized" => self.sized_shared(tokens)?,
            "data" => {
                let row = tokens.read("hexadecimal bytes", bytes)?;
                self.kernel.table_data.extend(row);
            }
            "threads" => {
                self.kernel.signature.geometry = Geometry::Threads(self.axes(tokens, 3)?);
            }
            "grid" => {
                let extents = self.axes(tokens, 3)?;
                *self.grid(start.here())?.0 = extents;
            }
            "block" => *self.grid(start.here())?.1 = Some(block(tokens)?),
            "target" => self.kernel.target = tokens.number(1, 999)?,
            "min-blocks" => self.kernel.min_blocks = Some(tokens.number(1, MOST_THREADS)?),
            _ => return start.expected("a declaration or `{`"),
        }
        Ok(())
    }

    fn param(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        // `scan_params` has kept the name and the type.
        tokens.take();
        data_type(tokens, 0)?;
        let kind = if tokens.eat("reduce") {
            ParamKind::Reduce(tokens.read("a way to reduce, such as `add`", ReduceOp::spelled)?)
        } else if tokens.eat("[") {
            self.array_param(tokens)?
        } else {
            ParamKind::Scalar
        };
        self.kernel.signature.params[self.params_read].kind = kind;
        self.params_read += 1;
        Ok(())
    }

    fn array_param(&mut self, tokens: &mut Tokens) -> Parsed<ParamKind> {
        let mode = |tokens: &mut Tokens| tokens.accept(Mode::spelled).unwrap_or(Mode::InOut);
        let extents = match tokens.peek() {
            "]" => Vec::new(),
            _ => tokens.list(|tokens| self.extent(tokens, NewNames::Bind))?,
        };
        tokens.expect("]")?;
        if extents.is_empty() && tokens.eat("[") {
            tokens.expect("]")?;
            return Ok(ParamKind::Table(mode(tokens)));
        }
        Ok(ParamKind::Array {
            extents,
            mode: mode(tokens),
            optional: tokens.eat("optional"),
            strided: tokens.eat("strided"),
        })
    }

    fn sized_shared(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let (name, element_size) = (tokens.name()?, tokens.number(1, Struct::MOST_BYTES)?);
        tokens.expect("[")?;
        let extents = tokens.list(|tokens| self.extent(tokens, NewNames::Refuse))?;
        tokens.expect("]")?;
        tokens.expect("align")?;
        self.kernel.signature.shared.push(SizedShared {
            name,
            extents,
            element_size,
            align: tokens.number(1, 1 << 16)?,
        });
        Ok(())
    }

    fn array(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let span = tokens.here();
        let name = tokens.name()?;
        if self.kernel.arrays.iter().any(|array| array.name == name) {
            return error(span, format!("{} is declared twice", quote(&name)));
        }
        let space = tokens.read("a memory space", Space::spelled)?;
        let element = element(tokens)?;
        let most_bytes = match space {
            Space::Global => 0,
            Space::Shared => limits::SHARED_BYTES,
            Space::Private => limits::PRIVATE_BYTES,
            Space::Table => limits::TABLE_BYTES,
        } as u32;
        let first_free = self.kernel.space_bytes(space).next_multiple_of(16);
        let mut array = Array {
            offset: first_free.min(most_bytes),
            writable: false,
            ..Array::local(&name, space, element, 0, element.size())
        };
        while !tokens.at_line_end() {
            let start = *tokens;
            match tokens.take() {
                "param" if space == Space::Global => array.param = Some(self.pointer(tokens)?),
                "offset" => array.offset = tokens.number(0, most_bytes)?,
                "bytes" => array.bytes = tokens.number(0, most_bytes)?,
                "align" => array.align = tokens.number(1, 1 << 16)?,
                "struct" => array.struct_size = Some(tokens.number(1, Struct::MOST_BYTES)?),
                "writable" => array.writable = true,
                _ => return start.expected("an attribute of the array"),
            }
        }
        if array.offset + array.bytes > most_bytes {
            return error(span, "the array does not fit in its memory space");
        } else if !array.align.is_power_of_two() || !array.offset.is_multiple_of(array.align) {
            return error(
                span,
                "an alignment is a power of two that divides the offset",
            );
        }
        self.kernel.arrays.push(array);
        Ok(())
    }

    /// The index of a parameter that is passed as an address.
    fn pointer(&self, tokens: &mut Tokens) -> Parsed<u32> {
        let start = *tokens;
        match self.param_named(&tokens.name()?) {
            Some((index, param)) if param.kind != ParamKind::Scalar => Ok(index),
            _ => start.expected("a parameter that is passed as an address"),
        }
    }

    fn param_named(&self, name: &str) -> Option<(u32, &Param)> {
        (0..)
            .zip(&self.kernel.signature.params)
            .find(|(_, param)| param.name == name)
    }

    fn grid(&mut self, span: Span) -> Parsed<(&mut Vec<Extent>, &mut Option<[u32; 3]>)> {
        match &mut self.kernel.signature.geometry {
            Geometry::Grid { grid, block } => Ok((grid, block)),
            Geometry::Threads(_) => error(span, "a `threads` kernel has no grid or block"),
        }
    }

    fn axes(&mut self, tokens: &mut Tokens, most: usize) -> Parsed<Vec<Extent>> {
        let start = tokens.here();
        let extents = tokens.list(|tokens| self.extent(tokens, NewNames::Refuse))?;
        if extents.len() > most {
            return error(
                tokens.since(start),
                format!("there are at most {most} axes"),
            );
        }
        Ok(extents)
    }

    fn extent(&mut self, tokens: &mut Tokens, new_names: NewNames) -> Parsed<Extent> {
        let start = *tokens;
        self.terms += 1;
        if self.terms > 3 * limits::EXTENT_TERMS {
            return error(start.here(), "these extents are too long");
        }
        if let Some(number) = tokens.accept(|token| token.parse().ok()) {
            return Ok(Extent::Number(number));
        }
        if tokens.eat("(") {
            let left = self.extent(tokens, new_names)?;
            let op = tokens.read("an operator", ExtentOp::spelled)?;
            let right = self.extent(tokens, new_names)?;
            tokens.expect(")")?;
            return Ok(Extent::Binary(op, left.into(), right.into()));
        }
        let name = tokens.name()?;
        if let Some((index, param)) = self.param_named(&name) {
            let is_integer = param.kind == ParamKind::Scalar && param.ty.is_integer();
            return if is_integer {
                Ok(Extent::Param(index))
            } else {
                start.expected("an integer")
            };
        }
        let bound = &mut self.kernel.signature.bound;
        let known = bound.iter().position(|other| *other == name);
        if known.is_none() && (new_names == NewNames::Refuse || bound.len() == limits::ARGUMENTS) {
            return start.expected("a parameter, or the extent of one");
        }
        let index = known.unwrap_or_else(|| {
            bound.push(name);
            bound.len() - 1
        });
        Ok(Extent::Bound(index as u32))
    }
}

fn block(tokens: &mut Tokens) -> Parsed<[u32; 3]> {
    let start = tokens.here();
    let sizes = tokens.list(|tokens| tokens.number(1, MOST_THREADS))?;
    if sizes.len() > 3 || sizes.iter().product::<u32>() > MOST_THREADS {
        let message = format!("a block has at most 3 axes and {MOST_THREADS} threads");
        return error(tokens.since(start), message);
    }
    Ok([0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

fn bytes(digits: &str) -> Option<Vec<u8>> {
    let byte = |start| u8::from_str_radix(digits.get(start..start + 2)?, 16).ok();
    (0..digits.len()).step_by(2).map(byte).collect()
}
