//! The `shared`, `private` and `table` directives.

use warpforth_abi::{DataType, Element, Extent, SizedShared};

use super::arguments::{Arguments, TypeText};
use super::{Declarer, LocalArray, data_type, extent, fixed_extents};
use crate::diagnostic::{Diagnostic, Report, quote};
use crate::ir::{Array, Half, Space};
use crate::limits;
use crate::source::Span;
use crate::syntax::{
    Dictionary, Directive, Entity, EntryId, Literal, Scope, Scratch, parse_number,
};

const DEFAULT_ALIGN: u32 = 16;

/// Every swizzle starts afresh at a multiple of this.
const SWIZZLE_ALIGN: u32 = 1024;

impl Declarer<'_> {
    pub fn local_array(
        &mut self,
        keyword: &str,
        entry: EntryId,
        directive: &Directive,
    ) -> Result<(), Diagnostic> {
        let mut arguments = self.arguments(directive);
        let ty = arguments.type_text(|name| self.element(name))?;
        ty.refuse_bool()?;
        let (space, limit, owner) = match keyword {
            "shared" => (Space::Shared, limits::SHARED_BYTES, "any GPU gives a block"),
            "private" => (Space::Private, limits::PRIVATE_BYTES, "a thread can have"),
            _ => (Space::Table, limits::TABLE_BYTES, "tables can have"),
        };
        let size = i64::from(ty.element.size());
        let has_tiles = space == Space::Shared && arguments.starts_with("swizzle");
        let (data, align) = match space {
            _ if has_tiles => (Vec::new(), SWIZZLE_ALIGN),
            Space::Table => (self.table_data(&ty, &mut arguments)?, DEFAULT_ALIGN),
            _ => (Vec::new(), self.alignment(&ty, &mut arguments)?),
        };
        let extents = match ty.brackets[..] {
            [] | [""] if space == Space::Table => vec![Extent::Number(data.len() as i64 / size)],
            _ => match ty.sizes()? {
                Some(inside) => self.extents(inside, ty.span)?,
                None => vec![Extent::Number(1)],
            },
        };
        // Only the launch can judge a size that it gives.
        let is_known = |each: &&Extent| space != Space::Shared || matches!(each, Extent::Number(_));
        let shape = (extents.iter().filter(is_known))
            .map(|each| extent::positive(each, ty.span, "this array's size"))
            .collect::<Result<Vec<_>, _>>()?;
        let bytes = shape
            .iter()
            .fold(size, |bytes, &count| bytes.saturating_mul(count));
        if space == Space::Table && bytes != data.len() as i64 {
            let message = format!(
                "this type has {} elements, but {} follow",
                bytes / size,
                data.len() as i64 / size
            );
            return Err(Diagnostic::error(ty.span, message));
        }

        let offset = self.layout.next_offset(space, align);
        let total = bytes.saturating_add(offset.into());
        if total > limit {
            let message = format!("this takes the kernel's {keyword} memory to {total} bytes");
            return Err(Diagnostic::error(ty.span, message)
                .note(format!("the most that {owner} is {limit} bytes"))
                .help("work on a smaller part at a time, or pass the array as a parameter"));
        }
        let name = &self.dictionary.entry(entry).name;
        let align = align.max(ty.element.align());
        let sized = &mut self.declarations.signature.shared;
        let sized_at_launch = (shape.len() < extents.len()).then_some(sized.len() as u32);
        if sized_at_launch.is_some() {
            sized.push(SizedShared {
                name: name.clone(),
                extents: extents.clone(),
                element_size: ty.element.size(),
                align,
            });
            if self.declarations.signature.slots().len() == limits::ARGUMENTS + 1 {
                let limit = limits::ARGUMENTS;
                let message = format!("this takes the kernel past the limit of {limit} arguments");
                return Err(Diagnostic::error(ty.span, message));
            }
        }
        let bytes = sized_at_launch.map_or(bytes as u32, |_| 0);
        let mut array = Array::local(name, space, Element::U8, bytes, align).holding(&ty.element);
        if has_tiles {
            if sized_at_launch.is_some() {
                let message = "the size of swizzled tiles must be known at compile time";
                return Err(Diagnostic::error(ty.span, message));
            }
            arguments.word();
            array.tiles = Some(self.tile_layout(&ty, &shape, &mut arguments)?);
        }
        self.layout.add_array(array.clone());
        self.declarations.arrays.push(LocalArray {
            entry,
            array,
            ty: ty.element,
            extents,
            sized_at_launch,
            data,
        });
        Ok(())
    }

    fn alignment(&self, ty: &TypeText, arguments: &mut Arguments) -> Result<u32, Diagnostic> {
        if !arguments.starts_with("align") {
            return arguments.end().map(|()| DEFAULT_ALIGN);
        }
        arguments.word();
        let (text, span) = arguments.rest("a number of bytes")?;
        let align = extent::constant(text, span, self.dictionary, self.scope)?;
        match align.count_ones() == 1 && (ty.element.align().into()..=1024).contains(&align) {
            true => Ok(align as u32),
            false => Err(Diagnostic::error(
                span,
                "an alignment must be a power of two, from the element's size to 1024",
            )),
        }
    }

    fn table_data(&self, ty: &TypeText, arguments: &mut Arguments) -> Result<Vec<u8>, Diagnostic> {
        let DataType::Number(element) = ty.element else {
            let message = "a table holds numbers of a fixed width";
            return Err(Diagnostic::error(ty.span, message).help("pass the data as a parameter"));
        };
        let mut data = Vec::new();
        let mut next = Some(arguments.expect_word("the table's numbers, as in `i32 1 2 3`")?);
        // Where spaces alone separate numbers, a comma inside a word is part of a number.
        let (mut has_bare_space, mut inner_comma) = (false, None);
        while let Some((word, span)) = next {
            next = arguments.word();
            has_bare_space |= next.is_some() && !word.ends_with(',');
            if word.trim_end_matches(',').contains(',') {
                inner_comma = inner_comma.or(Some(span));
            }
            let has_thousands = word.split(',').skip(1).any(extent::looks_like_thousands);
            if let Some(span) = inner_comma.filter(|_| has_bare_space || has_thousands) {
                return Err(
                    Diagnostic::error(span, "it is not clear whether this is one number").help(
                        "write numbers as in `0.5` or `1_000`, with spaces or commas between all",
                    ),
                );
            }
            for item in word.split_terminator(',') {
                let bits = encode(self.literal(item, span)?, element).ok_or_else(|| {
                    Diagnostic::error(
                        span,
                        format!("{} does not fit in {}", quote(item), ty.element.name()),
                    )
                })?;
                data.extend(&bits.to_le_bytes()[..ty.element.size() as usize]);
                if data.len() as i64 > limits::TABLE_BYTES {
                    let message = format!(
                        "this table is past the limit of {} bytes",
                        limits::TABLE_BYTES
                    );
                    return Err(
                        Diagnostic::error(ty.span, message).help("pass the data as a parameter")
                    );
                }
            }
        }
        Ok(data)
    }

    fn literal(&self, word: &str, span: Span) -> Result<Literal, Diagnostic> {
        match self
            .dictionary
            .find(word, self.scope)
            .map(|id| &self.dictionary.entry(id).entity)
        {
            Some(&Entity::Constant(literal)) => Ok(literal),
            _ => parse_number(word).map_err(|_| {
                Diagnostic::error(
                    span,
                    format!("{} is not a number or a constant", quote(word)),
                )
            }),
        }
    }
}

/// The array of `SCRATCH name type`.
pub(crate) fn scratch_array(
    name: Span,
    ty: Span,
    dictionary: &Dictionary,
    scope: Scope,
    report: &Report,
) -> Result<Scratch, Diagnostic> {
    let mut arguments = Arguments::new(report.text(ty), ty, name);
    let ty = arguments.type_text(|name| data_type(name, dictionary, scope))?;
    arguments.end()?;
    ty.refuse_bool()?;
    let mut extents = fixed_extents(&ty, dictionary, scope)?;
    extents.resize(extents.len().max(1), 1);
    Ok(Scratch {
        name,
        ty: ty.element,
        extents,
    })
}

/// A number's bits as an element. Hexadecimal and binary may set a signed type's top bit.
fn encode(literal: Literal, element: Element) -> Option<u64> {
    if element.is_float() {
        let Literal::Float { double, single } = literal.as_float() else {
            return None;
        };
        if let Some(format) = element.float8() {
            return (double.abs() <= format.largest()).then(|| format.encode(double).into());
        }
        let (bits, infinity) = match element {
            Element::F16 => (
                Half::F16.encode(double).into(),
                Half::F16.encode(f64::INFINITY).into(),
            ),
            Element::Bf16 => (
                Half::BF16.encode(double).into(),
                Half::BF16.encode(f64::INFINITY).into(),
            ),
            Element::F32 => (single.to_bits().into(), f32::INFINITY.to_bits().into()),
            _ => (double.to_bits(), f64::INFINITY.to_bits()),
        };
        let overflows = bits & infinity == infinity && double.is_finite();
        return (!overflows).then_some(bits);
    }
    let number = literal.integer()?;
    let spare_bits = 64 - 8 * element.size();
    let fits_signed = number << spare_bits >> spare_bits == number;
    let fits_unsigned = number.leading_zeros() >= spare_bits;
    let fits = match element.is_signed() {
        true => fits_signed || fits_unsigned && matches!(literal, Literal::Bits(_)),
        false => fits_unsigned,
    };
    fits.then_some(number as u64)
}
