//! Binds extents to the sizes of arrays, and checks each array against its declared shape.

use smallvec::{SmallVec, smallvec};
use warpforth_abi::{Extent, Param, ParamKind, Signature, Slot};

use super::extent::evaluate;
use crate::arguments::{Arg, Value};
use crate::error::{Error, Result, invalid};

/// The compiler counts on no extent being greater.
const LONGEST: usize = 1 << 48;

/// The value of each bound extent, once `scalars` holds the parameters' slots.
///
/// An array gives those that stand alone on its axes: all of them if it has a shape or one axis, and
/// otherwise the only one that is still unknown.
pub(super) fn bound_extents(
    signature: &Signature,
    args: &[Arg<'_>],
    scalars: &[i64],
) -> Result<SmallVec<[i64; 8]>> {
    let present = || {
        let all = signature.params.iter().zip(args);
        all.filter(|(_, arg)| !matches!(arg.value, Value::Absent))
    };
    let mut known: SmallVec<[Option<(usize, &Param)>; 8]> = smallvec![None; signature.bound.len()];
    for (param, arg) in present() {
        let length = [elements(param, arg)];
        let sizes = match (shape(param, arg), param.extents()) {
            (Some(shape), _) => shape,
            (None, [_]) => &length[..],
            (None, _) => continue,
        };
        for (extent, &size) in param.extents().iter().zip(sizes) {
            if let Extent::Bound(bound) = *extent {
                let (first, by) = *known[bound as usize].get_or_insert((size, param));
                if first != size {
                    return Err(disagreement(signature, bound, (size, param), (first, by)));
                }
            }
        }
    }
    while known.contains(&None) {
        let solved = present().filter_map(|(param, arg)| {
            let (bound, others) = lone_unknown(param, scalars, &known)?;
            Some((bound, elements(param, arg).checked_div(others), param))
        });
        // An array with an empty axis says nothing about the others, so it is asked last.
        match solved.min_by_key(|(_, size, _)| size.is_none()) {
            Some((bound, size, param)) => known[bound] = Some((size.unwrap_or(0), param)),
            None => break,
        }
    }
    let value = |(bound, known): (usize, &Option<(usize, &Param)>)| {
        let name = &signature.bound[bound];
        let needs_it =
            |(param, _): &(&Param, _)| param.extents().contains(&Extent::Bound(bound as u32));
        match (*known, present().find(needs_it)) {
            (Some((size @ ..=LONGEST, _)), _) => Ok(size as i64),
            (Some((size, _)), _) => Err(invalid!("`{name}` is {size}, which is past 2^48")),
            (None, None) => Ok(0),
            (None, Some((param, _))) => Err(invalid!(
                "`{name}` is not known, since `{}` has a length but no shape: make `{name}` a \
                 parameter, or pass a `Tensor` or an ndarray",
                param.name
            )),
        }
    };
    known.iter().enumerate().map(value).collect()
}

/// The one axis whose extent is an unknown name, as that name's position and the product of the rest.
fn lone_unknown(
    param: &Param,
    scalars: &[i64],
    known: &[Option<(usize, &Param)>],
) -> Option<(usize, usize)> {
    let value = |bound: u32| known[bound as usize].map(|(size, _)| size as i64);
    let (mut unknown, mut product) = (None, 1_usize);
    for extent in param.extents() {
        match *extent {
            Extent::Bound(bound) if unknown.is_none() && value(bound).is_none() => {
                unknown = Some(bound as usize);
            }
            _ if extent.uses_bound(&|bound| value(bound).is_none()) => return None,
            _ => {
                let size = extent.evaluate(&|slot| match slot {
                    Slot::Bound(bound) => value(bound).unwrap_or(0),
                    Slot::Param(index) => scalars[index as usize],
                    _ => unreachable!("an extent names only parameters and bound extents"),
                });
                // `visible_length` explains an extent that makes no sense.
                product = product.saturating_mul(size.unwrap_or(0).max(0) as usize);
            }
        }
    }
    Some((unknown?, product))
}

fn disagreement(
    signature: &Signature,
    bound: u32,
    (size, param): (usize, &Param),
    (first, by): (usize, &Param),
) -> Error {
    let (name, other, extent) = (&param.name, &by.name, &signature.bound[bound as usize]);
    match (param.extents(), by.extents()) {
        ([_], [_]) => invalid!(
            "`{name}` has {size} elements and `{other}` has {first}, but both must have `{extent}`"
        ),
        _ => invalid!("`{extent}` is {size} in `{name}`, but {first} in `{other}`"),
    }
}

/// How many elements of memory, from the lowest on, the kernel may use.
pub(super) fn visible_length(
    signature: &Signature,
    param: &Param,
    arg: &Arg<'_>,
    slots: &[i64],
) -> Result<usize> {
    let (name, length, extents) = (&param.name, elements(param, arg), param.extents());
    if matches!(param.kind, ParamKind::Reduce(_)) && length != 1 {
        return Err(invalid!(
            "`{name}` reduces into one element, but got {length}"
        ));
    } else if extents.is_empty() {
        return Ok(length);
    }
    let declared = || signature.spell_type(param);
    let mut sizes = SmallVec::<[usize; 8]>::new();
    let mut bytes = Some(i64::from(param.ty.size()));
    for extent in extents {
        let size = evaluate(signature, extent, slots, format_args!("`{name}`"))?;
        bytes = bytes.and_then(|bytes| bytes.checked_mul(size as i64));
        sizes.push(size as usize);
    }
    let bytes =
        bytes.ok_or_else(|| invalid!("the size of `{name}`, `{}`, overflows", declared()))?;
    let needed = bytes as u64 / u64::from(param.ty.size());

    // A flat array may stand for any shape, and any array for a flat one.
    let axes = arg.axes.filter(|axes| {
        param.is_strided() && !axes.is_row_major() || axes.shape.len().min(extents.len()) > 1
    });
    match axes {
        _ if matches!(arg.value, Value::Absent) => Ok(0),
        Some(axes) if axes.shape != &sizes[..] => Err(invalid!(
            "`{name}` has the shape {:?}, but `{}` is {sizes:?}",
            axes.shape,
            declared()
        )),
        Some(axes) if param.is_strided() && !axes.is_row_major() => Ok(axes.span()),
        _ if needed == length as u64 => Ok(length),
        _ if needed < length as u64 && !must_fit_exactly(signature, param, arg) => {
            Ok(needed as usize)
        }
        _ => Err(invalid!(
            "`{name}` has {length} elements, but `{}` needs {needed}",
            declared()
        )),
    }
}

/// Whether a flat array has a say in some bound extent, so that a longer one is a mistake.
fn must_fit_exactly(signature: &Signature, param: &Param, arg: &Arg<'_>) -> bool {
    let has_rows = arg.element.size() != param.ty.size() as usize;
    param.extents().iter().any(|extent| {
        let is_a_length = |other: &Param| other.extents() == std::slice::from_ref(extent);
        matches!(extent, Extent::Bound(_))
            && (has_rows || !signature.params.iter().any(is_a_length))
    })
}

/// An argument's extents, if it has one for each of the parameter's.
fn shape<'a>(param: &Param, arg: &Arg<'a>) -> Option<&'a [usize]> {
    let shape = arg.axes?.shape;
    (shape.len() == param.extents().len()).then_some(shape)
}

/// The number of the parameter's elements in an argument, whose own may be whole rows of them.
fn elements(param: &Param, arg: &Arg<'_>) -> usize {
    arg.len() * (arg.element.size() / param.ty.size() as usize)
}
