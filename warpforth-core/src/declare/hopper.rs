//! The `map`, `ring` and `cluster` directives, and a shared array's `swizzle`.

use warpforth_abi::{Extent, Geometry, ParamKind, TensorMap};

use super::arguments::{Arguments, TypeText};
use super::{DeclaredMap, DeclaredRing, Declarer, extent};
use crate::diagnostic::{Diagnostic, quote};
use crate::ir::{Array, Space, TileLayout};
use crate::limits;
use crate::source::Span;
use crate::syntax::{Directive, EntryId};

const MOST_MAPS: usize = 16;

/// A map's 128 bytes count as this many arguments.
const MAP_ARGUMENTS: usize = 16;

const MOST_STAGES: i64 = 32;

/// The most that every Hopper GPU can keep together.
const LARGEST_CLUSTER: i64 = 8;

const WIDEST_SWIZZLE: u32 = 128;

fn rule<T>(span: Span, message: &str) -> Result<T, Diagnostic> {
    Err(Diagnostic::error(span, message))
}

impl Declarer<'_> {
    /// `map NAME ARRAY [multicast] box ROWS,COLUMNS`, where the array may be followed by other extents.
    pub fn map(&mut self, entry: EntryId, directive: &Directive) -> Result<(), Diagnostic> {
        let mut arguments = self.arguments(directive);
        let (view, span) = arguments.expect_word("an array, as in `A box 128,64`")?;
        let (name, own_extents) = match view.strip_suffix(']').and_then(|rest| rest.split_once('['))
        {
            Some((name, inside)) => (name, Some(self.extents(inside, span)?)),
            None => (view, None),
        };
        let id = self.dictionary.find(name, self.scope);
        let found = (self.declarations.each_param()).find(|&(_, _, param)| Some(param) == id);
        let Some((index, param, id)) = found else {
            return rule(span, &format!("{} is not a parameter", quote(name)));
        };
        let ParamKind::Array {
            extents,
            optional: false,
            strided: false,
            ..
        } = &param.kind
        else {
            return rule(
                span,
                "a map needs an array that is neither `optional` nor `strided`",
            );
        };
        let (extents, element_size) = (own_extents.unwrap_or(extents.clone()), param.ty.size());
        self.declarations.used_in_extents.push(id);
        if !matches!(extents.len(), 2 | 3) {
            let error = Diagnostic::error(span, "a map has 2 or 3 extents");
            return Err(error.help("give it its own, as in `A[ROWS,COLUMNS]`"));
        }
        if self.declarations.maps.len() == MOST_MAPS {
            return rule(
                directive.keyword,
                &format!("a kernel has at most {MOST_MAPS} maps"),
            );
        }
        let maps = self.declarations.maps.len() + 1;
        if self.declarations.signature.slots().len() + maps * MAP_ARGUMENTS > limits::ARGUMENTS {
            let problem = format!(
                "a map counts as {MAP_ARGUMENTS} arguments, so this one is past the limit of {}",
                limits::ARGUMENTS
            );
            return rule(directive.keyword, &problem);
        }

        let is_multicast = arguments.choose("clause", &[("box", false), ("multicast", true)])?;
        if is_multicast {
            arguments.choose("clause", &[("box", ())])?;
        }
        let (text, span) = arguments.rest("rows and columns, as in `128,64`")?;
        let [rows, columns] = &self.extents(text, span)?[..] else {
            return rule(span, "a box has rows and columns, as in `128,64`");
        };
        let side = |side| extent::positive(side, span, "a box's side");
        let (rows, row_bytes) = (
            side(rows)?,
            side(columns)?.saturating_mul(element_size.into()),
        );
        if rows > 256 || rows % 8 != 0 {
            return rule(
                span,
                "a box's rows must be a multiple of 8, and at most 256",
            );
        }
        if !matches!(row_bytes, 32 | 64) && (row_bytes % 128 != 0 || row_bytes > 4096) {
            return rule(
                span,
                "a box's row must have 32 or 64 bytes, or a multiple of 128 up to 4096",
            );
        }
        self.declarations.maps.push(DeclaredMap {
            entry,
            row_bytes: row_bytes as u32,
            is_multicast,
            map: TensorMap {
                name: self.dictionary.entry(entry).name.clone(),
                param: index,
                extents,
                element_size,
                box_rows: rows as u32,
                box_bytes: WIDEST_SWIZZLE.min(row_bytes as u32),
                is_stored: false,
            },
        });
        Ok(())
    }

    /// `ring NAME STAGES readers WARPGROUPS`
    pub fn ring(&mut self, entry: EntryId, directive: &Directive) -> Result<(), Diagnostic> {
        let mut arguments = self.arguments(directive);
        let (text, span) = arguments.expect_word("its stages, as in `4 readers 2`")?;
        let stages @ 1..=MOST_STAGES = extent::constant(text, span, self.dictionary, self.scope)?
        else {
            return rule(span, &format!("a ring has from 1 to {MOST_STAGES} stages"));
        };
        arguments.choose("clause", &[("readers", ())])?;
        let (text, span) = arguments.rest("a number of warpgroups")?;
        let readers @ 1..=8 = extent::constant(text, span, self.dictionary, self.scope)? else {
            return rule(span, "a ring is read by from 1 to 8 warpgroups");
        };
        let name = &self.dictionary.entry(entry).name;
        let (element, bytes) = (warpforth_abi::Element::U64, 16 * stages as u32);
        let barriers = Array::local(name, Space::Shared, element, bytes, 8);
        self.declarations.rings.push(DeclaredRing {
            entry,
            stages: stages as u32,
            readers: readers as u32,
            barriers,
        });
        Ok(())
    }

    /// `cluster BLOCKS`
    pub fn cluster(&mut self, arguments: &mut Arguments) -> Result<(), Diagnostic> {
        let (text, span) = arguments.rest("a number of blocks")?;
        let blocks @ 1..=LARGEST_CLUSTER =
            extent::constant(text, span, self.dictionary, self.scope)?
        else {
            return rule(
                span,
                &format!("a cluster has from 1 to {LARGEST_CLUSTER} blocks"),
            );
        };
        self.declarations.cluster = (blocks > 1).then_some(blocks as u32);
        Ok(())
    }

    /// What follows `swizzle`, for a shared array of this shape.
    pub fn tile_layout(
        &self,
        ty: &TypeText,
        shape: &[i64],
        arguments: &mut Arguments,
    ) -> Result<TileLayout, Diagnostic> {
        let (text, span) = arguments.rest("a number of bytes")?;
        let swizzle @ (32 | 64 | 128) = extent::constant(text, span, self.dictionary, self.scope)?
        else {
            return rule(span, "a swizzle has 32, 64 or 128 bytes");
        };
        let ([rows, columns] | [_, rows, columns]) = *shape else {
            return rule(
                ty.span,
                "swizzled tiles are declared as `[COUNT,ROWS,COLUMNS]` or `[ROWS,COLUMNS]`",
            );
        };
        let row_bytes = columns.saturating_mul(ty.element.size().into());
        if rows % 8 != 0 || row_bytes % swizzle != 0 {
            return rule(
                ty.span,
                "a tile must have a multiple of 8 rows, each a multiple of its swizzle",
            );
        }
        Ok(TileLayout {
            rows: rows as u32,
            row_bytes: row_bytes as u32,
            swizzle: swizzle as u32,
        })
    }

    /// Checks the rings against the block, and puts their barriers after the shared arrays.
    pub fn settle_rings(&mut self) {
        let warpgroups = self.declarations.warpgroups();
        for ring in &self.declarations.rings {
            self.layout.add_array(ring.barriers.clone());
            let bytes = i64::from(self.layout.space_bytes(Space::Shared));
            let problem = match warpgroups {
                None => format!("a ring {NEEDS_WARPGROUPS}"),
                Some(count) if ring.readers > count => {
                    format!("this ring has more readers than the block has warpgroups, {count}")
                }
                _ if bytes > limits::SHARED_BYTES => format!(
                    "this ring's barriers take shared memory past the limit of {} bytes",
                    limits::SHARED_BYTES
                ),
                _ => continue,
            };
            let span = self.dictionary.entry(ring.entry).span;
            self.errors.push(Diagnostic::error(span, problem));
        }
    }

    /// Checks a cluster, whose directive is at `span`, and shares out the boxes that are multicast.
    pub fn settle_cluster(&mut self, span: Option<Span>) {
        let declarations = &mut self.declarations;
        let (Some(blocks), Some(span)) = (declarations.cluster, span) else {
            return;
        };
        let mut refuse = |span, rule: &str| self.errors.push(Diagnostic::error(span, rule));
        if declarations.rings.is_empty() {
            refuse(
                span,
                "a cluster needs a `ring`, through which its blocks work together",
            );
        }
        if let Geometry::Grid { grid, .. } = &declarations.signature.geometry
            && matches!(grid[..], [Extent::Number(n), ..] if n % i64::from(blocks) != 0)
        {
            refuse(span, "the grid must be whole clusters along x");
        }
        for declared in declarations.maps.iter_mut().filter(|it| it.is_multicast) {
            if !declared.map.box_rows.is_multiple_of(8 * blocks) {
                let rule =
                    "a multicast box must have a multiple of 8 rows for each block of the cluster";
                refuse(self.dictionary.entry(declared.entry).span, rule);
            }
            declared.map.box_rows /= blocks;
        }
    }
}

/// The rule that `Declarations::warpgroups` stands for.
pub(crate) const NEEDS_WARPGROUPS: &str =
    "needs a declared `block` with one axis, of a multiple of 128 threads";
