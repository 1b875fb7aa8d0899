//! How to compile: what the macro, the build script and the command line can ask for.

use std::str::FromStr;

use crate::user_pass::UserPass;

/// How to compile.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How hard to optimise, from 0 to 3.
    pub opt_level: u8,
    /// A floor on the target, beside any that the source declares.
    pub target: Option<Target>,
    /// The rounding rules, in place of those that the source declares.
    pub math: Option<Math>,
    /// How much the output says about the source.
    pub debug_info: DebugInfo,
    /// Overrides of `\! const`: a name, and a number as Forth writes it.
    pub constants: Vec<(String, String)>,
    /// The position of the only kernel to compile, and that of the first override which is for it alone.
    pub(crate) only_kernel: Option<(u32, usize)>,
    /// Passes to leave out; see [`pass_names`](crate::pass_names).
    pub disabled_passes: Vec<String>,
    /// Passes after which to write the IR into the log.
    pub print_after: Vec<String>,
    /// Whether to write the time that each pass took into the log.
    pub time_passes: bool,
    /// Whether to verify the IR after each pass, which is for testing the compiler.
    pub verify: bool,
    /// Whether a kernel whose stack depth is not known gets a stack in memory, not an error.
    pub dynamic_stack_fallback: bool,
    /// Whether to write Rust for the CPU too, which needs the feature `native`.
    pub native: bool,
    /// The passes that a build script adds.
    pub user_passes: Vec<UserPass>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            opt_level: 3,
            target: None,
            math: None,
            debug_info: DebugInfo::Lines,
            constants: Vec::new(),
            only_kernel: None,
            disabled_passes: Vec::new(),
            print_after: Vec::new(),
            time_passes: false,
            verify: false,
            dynamic_stack_fallback: false,
            native: false,
            user_passes: Vec::new(),
        }
    }
}

impl Options {
    /// Whether the kernel at this position is compiled.
    pub(crate) fn wants_kernel(&self, index: usize) -> bool {
        self.only_kernel
            .is_none_or(|(only, _)| only as usize == index)
    }

    /// The defaults under cargo, which builds this crate with the debug assertions of the user's
    /// profile. Only a release build gets native code, since unoptimised SIMD is not worth its time.
    pub fn for_cargo() -> Options {
        Options {
            native: !cfg!(debug_assertions),
            ..Options::default()
        }
    }
}

/// How exactly floats are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Math {
    /// Each word rounds as IEEE 754 says.
    Strict,
    /// A multiplication and an addition may round once.
    Contract,
    /// The hardware's approximate instructions may be used too.
    Fast,
}

// Hidden, since `warpforth-build` exports the type and its error is only a message.
#[doc(hidden)]
impl FromStr for Math {
    type Err = String;

    fn from_str(text: &str) -> Result<Math, String> {
        let choices = [
            ("strict", Math::Strict),
            ("contract", Math::Contract),
            ("fast", Math::Fast),
        ];
        choose("math mode", text, &choices)
    }
}

/// How much the output says about the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugInfo {
    /// Nothing. Faults still name their line.
    None,
    /// Each instruction's Forth line, for profilers and sanitizers.
    Lines,
    /// Also the names of locals, and the words that code was inlined through.
    Full,
}

#[doc(hidden)]
impl FromStr for DebugInfo {
    type Err = String;

    fn from_str(text: &str) -> Result<DebugInfo, String> {
        let choices = [
            ("none", DebugInfo::None),
            ("lines", DebugInfo::Lines),
            ("full", DebugInfo::Full),
        ];
        choose("debug level", text, &choices)
    }
}

/// A generation of NVIDIA GPUs, written as in `sm_80`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    number: u32,
    is_hopper: bool,
}

impl Target {
    /// sm_90a, for which `HOPPER?` is true.
    pub(crate) const HOPPER: Target = Target {
        number: 90,
        is_hopper: true,
    };

    /// The compute capability, as in 80.
    pub fn number(self) -> u32 {
        self.number
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Target, String> {
        let is_hopper = false;
        let named = |(number, _)| (format!("sm_{number}"), Target { number, is_hopper });
        let mut choices = crate::ptx::TARGETS.map(named).to_vec();
        choices.push(("sm_90a".into(), Target::HOPPER));
        choices.sort_by_key(|choice| choice.1);
        choose("target", text, &choices)
    }
}

fn choose<T: Copy>(what: &str, text: &str, choices: &[(impl AsRef<str>, T)]) -> Result<T, String> {
    let chosen = choices
        .iter()
        .find(|(name, _)| name.as_ref().eq_ignore_ascii_case(text));
    chosen.map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(name, _)| name.as_ref()).collect();
        format!(
            "unknown {what} `{text}`: expected one of {}",
            names.join(", ")
        )
    })
}
