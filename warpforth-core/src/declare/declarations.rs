//! What a kernel's directives come to.

use warpforth_abi::{DataType, Element, Extent, Geometry, Param, ParamKind, Signature, TensorMap};

use crate::ir::{Array, Type};
use crate::options::Math;
use crate::source::Span;
use crate::syntax::EntryId;

/// What one kernel declares.
#[derive(Clone)]
pub(crate) struct Declarations {
    pub signature: Signature,
    /// The entry of each parameter, and of each bound extent.
    pub params: Vec<EntryId>,
    pub bound: Vec<EntryId>,
    /// The parameters that another declaration depends on.
    pub used_in_extents: Vec<EntryId>,
    /// The `types` that no override has settled.
    pub types: Vec<TypeParam>,
    /// The same of its `variants`.
    pub variants: Vec<VariedConstant>,
    /// The shared and private arrays and the tables.
    pub arrays: Vec<LocalArray>,
    pub maps: Vec<DeclaredMap>,
    pub rings: Vec<DeclaredRing>,
    pub is_persistent: bool,
    /// The blocks in a cluster, if there are several.
    pub cluster: Option<u32>,
    pub float: Type,
    pub math: Math,
    /// The declared floor, as in 80; zero if there is none.
    pub target: u32,
    pub min_blocks: Option<u32>,
    pub has_dynamic_stack: bool,
    /// Where `threads` is written, if it is.
    pub threads: Option<Span>,
    pub(super) allowed: Vec<String>,
}

impl Declarations {
    /// What holds for a word that is lowered apart from its kernel: only the lints' settings.
    pub fn of_a_word_in(kernel: &Declarations) -> Declarations {
        Declarations {
            allowed: kernel.allowed.clone(),
            ..Declarations::default()
        }
    }

    pub fn allows(&self, warning: &str) -> bool {
        self.allowed
            .iter()
            .any(|name| name.eq_ignore_ascii_case(warning))
    }

    /// Each parameter, with its number and its entry.
    pub fn each_param(&self) -> impl Iterator<Item = (u32, &Param, EntryId)> {
        let params = self.signature.params.iter().zip(&self.params);
        (0..)
            .zip(params)
            .map(|(index, (param, &id))| (index, param, id))
    }

    /// The parameter that an entry is.
    pub fn param(&self, id: EntryId) -> Option<&Param> {
        let index = self.params.iter().position(|&param| param == id)?;
        Some(&self.signature.params[index])
    }

    /// Whether an entry is a scalar parameter or a bound extent.
    pub fn is_scalar(&self, id: EntryId) -> bool {
        match self.param(id) {
            Some(param) => param.kind == ParamKind::Scalar && param.ty.as_struct().is_none(),
            None => self.bound.contains(&id),
        }
    }

    /// How many warpgroups the block has, if it is declared as a row of them.
    pub fn warpgroups(&self) -> Option<u32> {
        match self.block()? {
            [threads, 1, 1] if threads.is_multiple_of(128) => Some(threads / 128),
            _ => None,
        }
    }

    pub fn block(&self) -> Option<[u32; 3]> {
        match self.signature.geometry {
            Geometry::Grid { block, .. } => block,
            Geometry::Threads(_) => None,
        }
    }
}

impl Default for Declarations {
    fn default() -> Declarations {
        Declarations {
            signature: Signature::default(),
            params: Vec::new(),
            bound: Vec::new(),
            used_in_extents: Vec::new(),
            types: Vec::new(),
            variants: Vec::new(),
            arrays: Vec::new(),
            maps: Vec::new(),
            rings: Vec::new(),
            is_persistent: false,
            cluster: None,
            float: Type::F64,
            math: Math::Strict,
            target: 0,
            min_blocks: None,
            has_dynamic_stack: false,
            threads: None,
            allowed: Vec::new(),
        }
    }
}

/// An array that is not a parameter.
#[derive(Clone)]
pub(crate) struct LocalArray {
    pub entry: EntryId,
    pub array: Array,
    pub ty: DataType,
    pub extents: Vec<Extent>,
    /// Its position among the signature's shared arrays, if the launch gives its size.
    pub sized_at_launch: Option<u32>,
    /// A table's contents.
    pub data: Vec<u8>,
}

#[derive(Clone)]
pub(crate) struct DeclaredMap {
    pub entry: EntryId,
    pub map: TensorMap,
    /// The bytes in a row of the declared box, which may take several of the hardware's.
    pub row_bytes: u32,
    /// Whether each block of a cluster loads a share of the box's rows for all. `map` then has one
    /// share for its box.
    pub is_multicast: bool,
}

#[derive(Clone)]
pub(crate) struct DeclaredRing {
    pub entry: EntryId,
    pub stages: u32,
    /// The warpgroups that release each stage.
    pub readers: u32,
    /// For each stage, one that says that it is full; then one for each that says that it is free.
    pub barriers: Array,
}

/// A name that stands for each of several types, for which the kernel is compiled in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeParam {
    /// The name as written.
    pub name: String,
    /// The types, of which a single compilation takes the first.
    pub choices: Vec<Element>,
    /// The positions of the parameters that have this type, or arrays of it.
    pub params: Vec<usize>,
}

/// A constant for each of whose values a kernel is compiled.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct VariedConstant {
    pub name: String,
    /// The default comes first.
    pub values: Vec<i64>,
}
