//! A compiled kernel, as generated code embeds it.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use warpforth_abi::{Entry, KernelInfo, Param, Signature, Wire};

use super::winners::Winners;
use crate::arguments::Arg;
use crate::backend::DeviceKind;
use crate::error::{Error, Result};
use crate::program::Program;

type MachineCode = &'static [warpforth_native::Entry];

/// A kernel's code and description.
#[derive(Debug)]
pub struct Kernel {
    ptx: &'static str,
    encoded_info: &'static [u8],
    spirv: &'static [u32],
    /// The native version's encoded description, and its entries; or why there is none.
    native: Result<(&'static [u8], MachineCode), &'static str>,
    /// Which variant it is, and for the default, all the others.
    pub(super) constants: &'static [(&'static str, i64)],
    other_variants: &'static [&'static Kernel],
    pub(super) winners: Winners,
    /// Decoded at the first launch; `None` if there was nothing to decode.
    program: OnceLock<Option<Arc<Program>>>,
}

impl Kernel {
    /// A kernel for a `static`. `spirv` may be empty. With an empty `encoded_info` it is a stub,
    /// whose every launch is an error.
    ///
    /// # Safety
    ///
    /// The three come from one compilation, by the compiler of this crate's version.
    pub const unsafe fn embedded(
        ptx: &'static str,
        encoded_info: &'static [u8],
        spirv: &'static [u32],
    ) -> Self {
        Self {
            ptx,
            encoded_info,
            spirv,
            native: Err(""),
            constants: &[],
            other_variants: &[],
            winners: Winners::new(),
            program: OnceLock::new(),
        }
    }

    /// Adds the native version to an embedded kernel.
    ///
    /// # Safety
    ///
    /// It comes from the same compilation.
    pub const unsafe fn with_native(
        mut self,
        encoded_info: &'static [u8],
        code: MachineCode,
    ) -> Self {
        self.native = Ok((encoded_info, code));
        self
    }

    /// Says why an embedded kernel has no native version.
    pub const fn interpreted(mut self, why: &'static str) -> Self {
        self.native = Err(why);
        self
    }

    /// Says which variant an embedded kernel is. The default also has the others.
    pub const fn variant(
        mut self,
        constants: &'static [(&'static str, i64)],
        others: &'static [&'static Kernel],
    ) -> Self {
        (self.constants, self.other_variants) = (constants, others);
        self
    }

    /// A kernel that was compiled at run time. Devices unload it some time after it is dropped.
    ///
    /// # Safety
    ///
    /// As for [`Kernel::embedded`]. The native version, which the caller has built and loaded, comes
    /// from that compilation too.
    pub unsafe fn new(
        ptx: String,
        info: KernelInfo,
        spirv: Vec<u32>,
        native: Option<(KernelInfo, MachineCode)>,
    ) -> Self {
        Self::of(Program::new(ptx.into(), info, spirv.into()).with_native(native))
    }

    /// The entry `symbol` of anybody's PTX, taken to have one parameter for each of `args`. It has
    /// no safe version, so only an unchecked launch runs it.
    pub fn bare(ptx: String, symbol: &str, args: &[Arg<'_>], dynamic_shared_bytes: u32) -> Self {
        let params = args.iter().enumerate().map(|(index, arg)| Param {
            name: format!("parameter {index}"),
            ty: arg.bare_type(),
            kind: arg.bare_kind(),
        });
        let info = KernelInfo {
            signature: Signature {
                name: symbol.to_owned(),
                params: params.collect(),
                ..Signature::default()
            },
            entries: vec![Entry {
                symbol: symbol.to_owned(),
                ..Entry::default()
            }],
            dynamic_shared_bytes,
            ..KernelInfo::default()
        };
        Self::of(Program::new(ptx.into(), info, Cow::Borrowed(&[])))
    }

    fn of(program: Program) -> Self {
        Self {
            ptx: "",
            encoded_info: &[],
            spirv: &[],
            native: Err("it was compiled while the program ran"),
            constants: &[],
            other_variants: &[],
            winners: Winners::new(),
            program: OnceLock::from(Some(Arc::new(program))),
        }
    }

    /// The default comes first.
    pub(super) fn variants(&self) -> impl Iterator<Item = &Kernel> {
        let others = self.other_variants.iter().copied();
        [self].into_iter().chain(others)
    }

    /// Why the native device interprets the kernel, if it does.
    pub(crate) fn why_interpreted(&self) -> Option<&'static str> {
        match self.native {
            _ if self.program().is_ok_and(|program| program.native.is_some()) => None,
            Ok(_) => Some("this processor lacks the vector instructions"),
            Err(why) => Some(why),
        }
    }

    /// The version that a kind of device runs.
    pub(crate) fn program_for(&self, kind: DeviceKind) -> Result<&Arc<Program>> {
        let program = self.program()?;
        let native = program
            .native
            .as_ref()
            .filter(|_| kind == DeviceKind::Native);
        Ok(native.unwrap_or(program))
    }

    pub(crate) fn program(&self) -> Result<&Arc<Program>> {
        let decode = || {
            let info = KernelInfo::decode(self.encoded_info)?;
            let native = self
                .native
                .ok()
                .and_then(|(info, code)| Some((KernelInfo::decode(info)?, code)));
            let program = Program::new(self.ptx.into(), info, self.spirv.into());
            Some(Arc::new(program.with_native(native)))
        };
        self.program.get_or_init(decode).as_ref().ok_or_else(|| {
            Error::Unsupported(
                "this kernel has no code: its macro was expanded for an editor, which cannot see \
                 where Forth words end; build it with cargo"
                    .to_owned(),
            )
        })
    }
}
